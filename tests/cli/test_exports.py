"""`compare` in the terminal, and the board for a README or a paper."""

import csv
import json
import shutil

import msgspec
import pytest
from markdown_it import MarkdownIt

import placings
from tests.arenas import games, lines, run, shell
from tests.folders import fill
from tests.site.built import Page, build

NAMES = ["a_1 & 50%", r"\end{tabular} $x^2$ #~", "<b>|*x*[y](z)`", "=Zoë--2", "plain"]


@pytest.fixture
def arena(tmp_path):
    return fill(tmp_path, {"games.jsonl": lines(games(30, NAMES))})


def test_compare_prints_what_python_gives(arena):
    found = placings.rate(arena / "games.jsonl").compare(NAMES[1], NAMES[0])
    printed = run(arena, "compare", NAMES[1], NAMES[0], "--json").stdout
    assert json.loads(printed) == msgspec.to_builtins(found)
    text = run(arena, "compare", NAMES[1], NAMES[0], "games.jsonl").stdout
    assert all(f"{figure:+.1f}" in text for figure in (found.gap, found.low, found.high))
    assert f"{found.p:.4f}" in text


def test_markdown_keeps_names_as_text(arena):
    printed = run(arena, "rate", "--format", "markdown").stdout
    html = MarkdownIt().enable("table").render(printed)
    page = Page(fill(arena, {"index.html": html}))
    assert all(name in page.text for name in NAMES)
    assert sum(tag == "td" for tag, _ in page.elements) == 6 * len(NAMES)


def test_csv_and_json_are_the_sites(arena):
    rows = csv.reader(run(arena, "rate", "--format", "csv").stdout.splitlines())
    run(arena, "build")
    published = (arena / "_site/api/ratings.csv").read_text("utf-8-sig")
    assert list(rows) == list(csv.reader(published.splitlines()))
    assert len(json.loads(run(arena, "rate", "--format", "json").stdout)["players"]) == len(NAMES)


def test_latex_escapes_names(arena):
    table = run(arena, "rate", "--format", "latex").stdout
    assert r"a\_1 \& 50\%" in table
    assert table.count(r"\end{tabular}") == 1


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not on PATH")
def test_latex_compiles(arena):
    table = run(arena, "rate", "--format", "latex").stdout
    fill(arena, {"t.tex": rf"\documentclass{{article}}\begin{{document}}{table}\end{{document}}"})
    shell(arena, "pdflatex", "-halt-on-error", "t.tex")
    assert (arena / "t.pdf").exists()


def test_a_plot_has_each_range_and_fits_a_column(arena):
    board = placings.rate(arena / "games.jsonl")
    ax = board.plot()
    ax.figure.savefig(arena / "board.pdf")
    ends = [(start[0], end[0]) for start, end in ax.collections[0].get_segments()]
    assert ends == [(row.low, row.high) for row in board.players]
    assert [label.get_text() for label in ax.get_yticklabels()] == [p.player for p in board.players]
    assert ax.figure.get_figwidth() <= 3.35
    assert board.plot(ax) is ax


def test_the_citation_and_the_footer_have_the_runs_id(tmp_path):
    site = build(tmp_path, games(9), title="50% & more", url="https://arena.invalid/")
    run_id = json.loads((site / "api/ratings.json").read_bytes())["run"]["id"]
    assert run_id in Page(site).text
    text = Page(site / "data").text
    assert r"title = {{50\% \& more}}" in text
    assert f"@misc{{placings-{run_id}," in text
