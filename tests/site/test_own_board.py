"""What an owner chooses for the board: its rating, tabs, columns and filters."""

import re
from statistics import mean

import pytest

import placings
from tests.arenas import run
from tests.folders import fill
from tests.site.built import Page, build, finish, read_json, simulated

GAMES = simulated(40, details=True)


def tabs(page):
    html = (page / "index.html").read_text("utf-8")
    nav = re.search(r'aria-label="Sections">(.*?)</nav>', html, re.DOTALL)[1]
    return [(label, link) for link, label in re.findall(r'href="(.*?)".*?>(.*?)</a>', nav)]


@pytest.mark.parametrize(
    ("settings", "shown"),
    [
        ({}, {"rating"}),
        ({"columns": "games, elo"}, {"rating", "elo"}),
        ({"rating": "elo"}, {"elo"}),
        ({"rating": "elo", "columns": "rating"}, {"rating", "elo"}),
    ],
)
def test_the_other_rating_is_shown_only_as_a_column(tmp_path, settings, shown):
    site = build(tmp_path, [finish("a", "b", id=f"g{n}") for n in range(6)], **settings)
    leader = read_json(site / "api/ratings.json")["players"][0]
    for address in ("", "players/a", "games/g5"):
        figures = {round(float(n)) for n in re.findall(r"\d+\.?\d*", Page(site / address).text)}
        assert {key for key in ("rating", "elo") if round(leader[key]) in figures} == shown


def test_a_games_page_has_the_boards_own_ratings(tmp_path):
    site = build(tmp_path, GAMES, adjust_for="faction")
    rating = {p["player"]: p["rating"] for p in read_json(site / "api/ratings.json")["players"]}
    text = Page(site / "games/g7").text
    for seat in GAMES[7]["seats"]:
        assert f"{seat['score']} {rating[seat['player']]:.0f} " in text


def test_a_numbered_seat_is_named(tmp_path):
    assert {f"Seat {n}" for n in "1234"} == set(
        re.findall(r"Seat \d", Page(build(tmp_path, GAMES) / "balance").text)
    )


def test_nav_hides_orders_renames_and_adds_tabs(tmp_path):
    nav = ["Games", {"Ladder": "board"}, "strengths", {"Rules": "method/rules/"}]
    nav.append({"<Chat>": "https://example.org/chat?a=1&b=2"})
    files = {"content/rules.md": "# Rules", "content/news.md": "---\nnav: News\n---\n# News"}
    site = build(tmp_path, GAMES, files, nav=nav)
    assert tabs(site / "players/p0") == [
        ("Games", "../../games/"),
        ("Ladder", "../../"),
        ("Rules", "../../method/rules/"),
        ("&lt;Chat&gt;", "https://example.org/chat?a=1&amp;b=2"),
        ("News", "../../method/news/"),
    ]
    assert (site / "calibration/index.html").is_file()
    assert run(tmp_path, "verify", site).exit_code == 0


def test_a_tab_that_leads_nowhere_is_a_warning(tmp_path):
    with pytest.warns(UserWarning, match="example.org/chat"):
        build(tmp_path, GAMES[:5], nav=[{"Chat": "example.org/chat"}])


@pytest.mark.parametrize(
    "line",
    [
        "accent: green",
        "columns: [games, kills]",
        "columns: [{name: games, format: '.2f'}]",
        "nav: [ladder]",
        "nav: [{Chat: 'javascript:alert(1)'}]",
    ],
)
def test_a_wrong_value_is_named_without_a_pattern(tmp_path, line):
    result = run(fill(tmp_path, {"placings.yml": line, "games.jsonl": ""}), "build")
    assert result.exit_code == 1
    assert line.partition(":")[0] in result.stderr
    assert not set("^|\\") & set(result.stderr)


def test_columns_take_a_label_a_format_and_a_games_own_numbers(tmp_path):
    games = [
        game | {"turns": 10 + n, "tags": {"luck": str(n / 100)} if n % 2 else {}}
        for n, game in enumerate(GAMES)
    ]
    columns = [
        {"name": "turns", "label": "<Length>", "format": "0.0 <t>"},
        {"name": "tags.luck", "format": "0%"},
        {"name": "stats.kills", "format": "$0.00"},
    ]
    site = build(tmp_path, games, columns=columns)
    own = [(g, seat) for g in games for seat in g["seats"] if seat["player"] == "p2"]
    turns = mean(game["turns"] for game, _ in own)
    luck = mean(float(game["tags"]["luck"]) for game, _ in own if game["tags"])
    kills = mean(seat["stats"]["kills"] for _, seat in own)
    assert "<Length> Luck Kills" in Page(site).text
    assert f"{turns:.1f} <t> {luck:.0%} ${kills:.2f}" in Page(site).text
    assert run(tmp_path, "verify", site).exit_code == 0


@pytest.mark.parametrize("column", ["tags.lucky", "tags.mood"])
def test_a_column_needs_a_number(tmp_path, column):
    games = [finish("a", "b", tags={"luck": 1, "mood": "good"})]
    with pytest.raises(placings.PlacingsError, match=column.removeprefix("tags.")):
        build(tmp_path, games, columns=[column])


def test_only_the_facts_that_filters_names_are_published(tmp_path):
    files = {
        "facts.csv": "player,Open Weights,phone\np0,yes,5551234\np1,no,5551234\n",
        "players/p2.md": "---\nopen_weights: yes\nroom: 5551234\n---\n",
    }
    site = build(tmp_path, GAMES, files, profiles="facts.csv", filters=["open weights"])
    profiles = [read_json(site / f"api/players/p{n}.json")["profile"] for n in range(3)]
    assert profiles == [{"facts": {"open weights": value}} for value in ("yes", "no", "yes")]
    assert not any(b"5551234" in file.read_bytes() for file in site.rglob("*.*"))
    assert run(tmp_path, "verify", site).exit_code == 0


def test_a_nested_bullet_keeps_its_list_whole(tmp_path):
    page = "# Rules\n\n1. One\n   - a\n   - b\n2. Two\n\n## Été, again\n\n## Été, again\n"
    built = Page(build(tmp_path, GAMES[:5], {"content/rules.md": page}) / "method/rules")
    tags = [tag for tag, _ in built.elements]
    assert tags[tags.index("h1") + 1 : tags.index("h2")] == ["ol", "li", "ul", "li", "li", "li"]
    assert {"ete-again", "ete-again_1"} <= set(built.values("id"))


def test_a_first_night_with_a_drift_verifies(tmp_path):
    site = build(tmp_path, [finish("a", "b", finished_at="2026-01-01")], drift="auto")
    assert run(tmp_path, "verify", site).exit_code == 0


def test_readers_are_told_of_equal_weight(tmp_path):
    games = [finish("a", "b", tags={"game": title}) for title in ["chess"] * 9 + ["go"]]
    site = build(tmp_path, games, equal_weight="tags.game")
    for address in ("", "compare", "method/ranges"):
        assert "Each title counts the same" in Page(site / address).text


def test_a_card_words_a_stat_as_its_column_does(tmp_path):
    site = build(tmp_path, GAMES, columns=[{"name": "stats.kills", "label": "Aim", "format": "0%"}])
    kills = read_json(site / "api/players/p0.json")["stats"]["kills"]["mean"]
    assert f"Aim {kills:.0%}" in Page(site / "players/p0").text
