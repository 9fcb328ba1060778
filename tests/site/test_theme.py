"""An arena changes the look and the words without forking."""

import pytest

import placings
from placings.errors import PlacingsError
from tests.folders import contents, fill
from tests.platforms import posix
from tests.site.built import Page, build, finish

GAMES = [finish("a", "b")]


def test_accent_logo_and_css_come_from_the_settings(tmp_path):
    files = {
        "art/my logo.svg": '<svg xmlns="http://www.w3.org/2000/svg"/>',
        "extra.css": "h1{color:red}",
    }
    site = build(tmp_path, GAMES, files, accent="#006644", logo="art/my logo.svg", css="extra.css")
    card = site / "players/a"
    links = Page(card).values("href", "src")
    linked = [(card / link).read_text() for link in links if link.endswith((".css", ".svg"))]
    assert set(files.values()) <= set(linked)
    assert "--accent-light:#006644" in (card / "index.html").read_text("utf-8")


def test_a_missing_logo_is_a_clear_error(tmp_path):
    with pytest.raises(PlacingsError, match=r"logo: 'nowhere\.png' cannot be read"):
        build(tmp_path, GAMES, logo="nowhere.png")


def test_a_template_can_extend_the_one_it_replaces(tmp_path):
    base = (
        '{% extends "placings/base.html" %}{% block footer %}Run by us.{{ super() }}{% endblock %}'
    )
    files = {"templates/base.html": base, "templates/static/art/tile.png": "tile"}
    site = build(tmp_path, GAMES, files)
    assert "Run by us. Plackett-Luce ratings" in Page(site / "players/a").text
    assert (site / "assets/art/tile.png").read_text() == "tile"


def test_a_static_file_replaces_the_built_in_one(tmp_path):
    site = build(tmp_path, GAMES, {"templates/static/site.css": "body{}"})
    assert [path.read_text() for path in site.glob("assets/site*.css")] == ["body{}"]


def test_content_adds_replaces_extends_and_removes_pages(tmp_path):
    files = {
        "content/history.md": "# Our story\n\nSo far: `{{ run.games }}` game, at the café.".encode(
            "cp1252"
        ),
        "content/elo.md": "# Elo, briefly",
        "content/ranges.md": '{% include "placings/content/ranges.md" %}\n\n## House rule',
        "content/limitations.md": "",
    }
    site = build(tmp_path, GAMES, files)
    assert "So far: 1 game, at the café." in Page(site / "method/history").text
    assert "Our story" in Page(site / "method").text
    assert "Everyone starts at" not in Page(site / "method/elo").text
    assert "A rating is an estimate" in Page(site / "method/ranges").text
    assert "house-rule" in Page(site / "method/ranges").values("id")
    assert not (site / "method/limitations").exists()


def test_a_pages_address_is_its_name_in_lower_case(tmp_path):
    site = build(tmp_path, GAMES, {"content/Elo.md": "# Ours", "content/house_rules.md": "# Rules"})
    assert "Ours" in Page(site / "method/elo").text
    assert "Everyone starts at" not in Page(site / "method/elo").text
    assert "Rules" in Page(site / "method/house_rules").text
    with pytest.raises(PlacingsError, match=r"same address as house rules\.md"):
        build(tmp_path, GAMES, {"content/house rules.md": "# Again"})


def test_another_projects_folders_are_published_only_once_it_is_an_arena(tmp_path, caplog):
    private = [
        "content/plans.md",
        "templates/static/key.txt",
        "templates/data.html",
        "players/a.md",
    ]
    fill(tmp_path, {"results.csv": "game,player,place\n1,a,1\n1,b,2\n"})
    fill(tmp_path, {path: f"secret {path}" for path in private})

    def published():
        placings.build(tmp_path, tmp_path / "_site", games=tmp_path / "results.csv")
        everything = b"".join(contents(tmp_path / "_site").values())
        return [path for path in private if f"secret {path}".encode() in everything]

    caplog.set_level("INFO")
    assert published() == []
    assert "Passed over content/, templates/ and players/" in caplog.text
    fill(tmp_path, {"placings.yml": ""})
    assert published() == private


@posix
def test_a_link_to_a_file_outside_the_arena_is_not_published(tmp_path):
    arena = fill(tmp_path / "arena", {"art/tile.txt": "our own tile"})
    fill(tmp_path, {"outside.md": "# A secret"})
    links = [
        "content/a.md",
        "content/elo.md",
        "players/a.md",
        "templates/static/a.txt",
        "templates/static/site.css",
    ]
    targets = dict.fromkeys(links, tmp_path / "outside.md")
    for path, target in (targets | {"templates/static/tile.txt": arena / "art/tile.txt"}).items():
        (arena / path).parent.mkdir(parents=True, exist_ok=True)
        (arena / path).symlink_to(target)
    with pytest.warns(UserWarning, match="links to outside"):
        files = contents(build(arena, GAMES))
    assert "players/a/index.html" in files
    assert [path for path, data in files.items() if b"A secret" in data] == []
    assert files["assets/tile.txt"] == b"our own tile"


@pytest.mark.parametrize("path", ["content/story.md", "templates/data.html"])
@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ("{{ nonsense }}", "'nonsense' is undefined"),
        ("{% if %}", "Expected an expression"),
        ("{{ 1 | nonsense }}", "No filter named"),
        ("{{ 1 / 0 }}", "ZeroDivisionError"),
        ("{{ run.games | day }}", "Expected a date"),
        ('{{ "soon" | day }}', "Expected a date"),
        ("{{ [].pop() }}", "IndexError"),
        ('{{ "{x}".format() }}', "KeyError"),
        ('{{ "a".encode("nonsense") }}', "LookupError"),
        ('{{ asset("no.css") }}', r"there is no templates/no\.css"),
        ("{{ asset(3) }}", "AttributeError"),
        ('{{ asset("x" * 5000) }}', "xxx"),
        ('{{ inline("no.js") }}', r"there is no templates/no\.js"),
        ('{{ inline("binary.dat") }}', r"binary\.dat is not text"),
        ('{% include "no.html" %}', r"there is no templates/no\.html"),
        ('{% include "binary.dat" %}', r"binary\.dat is not text"),
        ('{% include "placings/player.html" %}', "is undefined"),
        ("{% macro again() %}{{ again() }}{% endmacro %}{{ again() }}", "calls or extends itself"),
    ],
)
def test_a_mistake_in_a_template_is_reported_where_it_is(tmp_path, path, mistake, message):
    files = {
        path: f"one\n{{{{ noun }}}}\n{mistake}\n{{{{ noun }}}}",
        "templates/binary.dat": b"\x81",
    }
    with pytest.raises(PlacingsError, match=message) as raised:
        build(tmp_path, GAMES, files)
    (problem,) = raised.value.problems
    assert (problem.file, problem.line) == (str(tmp_path / path), 3)


@pytest.mark.parametrize(
    ("path", "use"),
    [
        ("content/story.md", '{% include "other.html" %}'),
        ("content/story.md", '{% from "other.html" import last %}{{ last() }}'),
        ("templates/data.html", '{% import "other.html" as other %}{{ other.last() }}'),
        ("templates/parts/footer.html", '{% extends "other.html" %}'),
    ],
)
def test_a_mistake_is_reported_in_the_file_that_holds_it(tmp_path, path, use):
    other = "{% macro last() %}\n{{ [].pop() }}\n{% endmacro %}\n"
    other += "" if "last" in use else "{{ last() }}"
    with pytest.raises(PlacingsError, match=r"other\.html, line 2: IndexError"):
        build(tmp_path, GAMES, {path: use, "templates/other.html": other})


@pytest.mark.parametrize(
    ("path", "text", "message"),
    [
        ("templates/data.html", '\n{% extends "data.html" %}', r"data\.html, line 2: .*itself"),
        ("templates/parts/lists.html", "", r"\.html, line \d+: (?s:.*)Check the files in"),
        # These fail before the first line is run, or after the last.
        ("templates/data.html", "{{ " + "(" * 5000, r"data\.html: nests too deeply"),
        ("templates/data.html", r'{{ "\ud800" }}', r"data\.html: UnicodeEncodeError"),
        ("content/story.md", r'{{ "\ud800" }}', r"story\.md: UnicodeEncodeError"),
        # Python finds these, in the code that Jinja makes.
        ("content/story.md", "{{ dict(a=1, a=2) }}", r"story\.md: keyword argument repeated"),
        ("templates/data.html", "{% macro m(a, a) %}{% endmacro %}", r"data\.html: duplicate arg"),
    ],
    ids=[
        "extends itself",
        "lacks a macro",
        "deep",
        "half a character",
        "the same in a page",
        "repeated keyword",
        "repeated argument",
    ],
)
def test_a_mistake_of_a_whole_template_names_a_file(tmp_path, path, text, message):
    with pytest.raises(PlacingsError, match=message):
        build(tmp_path, GAMES, {path: text})


def test_filters_take_the_dates_in_settings_and_missing_values(tmp_path):
    page = (
        "From {{ site.since | day }}; {{ run.settings.since | day }}; "
        "{{ site.boards[0].until | day }}; {{ site.boards[0].since | day }}; "
        "{{ board.players[0].rank | ordinal }}."
    )
    games = [finish("a", "b", finished_at="2026-10-01")]
    boards = [{"name": "Early", "until": "2026-12-01T01:00:00+02:00"}]
    site = build(tmp_path, games, {"content/a.md": page}, since="2026-09-23", boards=boards)
    assert "From 23 Sep 2026; 23 Sep 2026; 30 Nov 2026; —; —." in Page(site / "method/a").text


def test_a_page_can_use_macros_and_their_values_stay_text(tmp_path):
    page = (
        '{% from "macros.html" import quote %}{% macro own(x) %}({{ x }}){% endmacro %}'
        "{% set kept %}[{{ noun }}]{% endset %}"
        "{{ kept }} {{ quote(board.players[0].player) }} {{ own(board.players[0].player) }}"
    )
    macros = "{% macro quote(x) %}“{{ x }}”{% endmacro %}"
    name = "*a* <i>\ue0000\ue001"
    site = build(
        tmp_path, [finish(name, "b")], {"content/a.md": page, "templates/macros.html": macros}
    )
    assert f"[player] “{name}” ({name})" in Page(site / "method/a").text
