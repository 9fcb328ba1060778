"""docs/games.md and docs/reading.md against the readers."""

import re

import pytest
import yaml

from placings.games.types import Game, Seat
from placings.readers import vocabulary
from placings.readers.fields import RECOMPUTED
from placings.support import limits
from tests.readers.files import ROOT, orders, read, sides

READING = (ROOT / "docs/reading.md").read_text(encoding="utf-8")
GAMES = (ROOT / "docs/games.md").read_text(encoding="utf-8")
LAYOUTS = re.findall(r"(?m)^\| (.*?) \| (`.*`) \| `(.*fields: .*)` \|$", READING)
# The manual of the last release had these. They go on working as they were printed.
RELEASED = (ROOT / "tests/releases/v2/recipes.md").read_text(encoding="utf-8")
RECIPES = dict(re.findall(r"(?s)### (.*?)\n(.*?)(?=\n##)", RELEASED + "\n##"))
EXPECTED = {
    "A row per seat": ["ash > elm > oak"],
    "A club sheet": ["ash > elm", "ash > oak", "oak > ash"],
    "A player and an opponent": ["ash > elm"],
    "Totals": ["ash > elm", "ash > elm", "elm > ash", "ash = elm"],
    "A cross-table": ["ash > elm", "ash > elm", "ash > oak", "elm = oak"],
    "An event log": ["ash > elm"],
    "Nested seats": ["ash > elm"],
    "Parallel lists": ["ash > elm > oak"],
    "Objects keyed by player": ["ash > elm > oak"],
    "A finishing order": ["ash > elm > oak", "elm > ash = oak"],
    "A column per place": ["ash > elm > oak"],
    "A group of columns per seat": ["ash > elm > oak"],
    "Columns per player": ["ash > elm", "elm > oak"],
    "Pairs with a winner": ["ash > elm", "ash = elm"],
    "Pairs with two scores": ["ash > elm"],
    "Winner only": ["ash > elm = oak"],
    "PGN": ["ash > elm"],
    "Tokens, stats and tags": ["ash > elm"],
    "Versions in names": ["ash > elm", "ash > ash"],
    "Versions in columns": ["ash > elm", "ash > ash"],
    "A column for the side": ["ash > elm & oak"],
    "A column for each partner": ["ash & elm > oak & yew", "ash & elm > oak"],
    "Partners under any headers": ["ash & elm > oak & yew"],
    "Names in one cell": ["ash & elm > oak & yew"],
    "Lists of winners and losers": ["ash & elm > oak & yew"],
    "A list of teams": ["ash & elm > oak & yew > fir"],
    "Sides that only the result shows": ["ash & elm > oak & yew", "ash & oak > elm & yew"],
    "Hidden roles": ["ash & elm > oak"],
    "A side under each name": ["ash & oak > elm"],
}


def blocks(markdown):
    return re.findall(r"(?s)```\w+\n(.*?)```", markdown)


@pytest.mark.parametrize("title", sorted(RECIPES.keys() | EXPECTED.keys()))
def test_recipe(title):
    file, *rest = blocks(RECIPES[title])
    settings = yaml.safe_load(rest[0]) if rest else {}
    found = sides(read(file, **settings), settings.get("lower_is_better", False))
    assert found == EXPECTED[title]


def test_every_layout_of_the_table_is_tried():
    table = READING.partition("| Layout |")[2].partition("\n\n")[0]
    assert len(LAYOUTS) == table.count("\n") - 1


@pytest.mark.parametrize(("layout", "file", "settings"), LAYOUTS, ids=[row[0] for row in LAYOUTS])
@pytest.mark.parametrize("guess", [False, True])
def test_ash_wins_in_each_layout(layout, file, settings, guess):
    settings = yaml.safe_load(settings)
    games = read("\n".join(re.findall("`(.*?)`", file)), guess=guess, **settings)
    winners, losers = sides(games, settings.get("lower_is_better", False))[0].split(" > ")
    assert winners in ("ash", "ash & oak") and losers in ("elm", "elm & yew")
    assert ("oak" in winners) == ("oak" in file and layout != "Columns for each player")


def test_the_format_page():
    assert orders(read(blocks(GAMES)[0])) == ["ash > elm", "ash > elm > oak"]
    assert [seat.version for seat in read(blocks(GAMES)[1])[0].seats] == ["1.10", "1.9"]
    assert sides(read(blocks(GAMES)[2])) == ["ash > elm & oak"]
    fields = {*Game.__struct_fields__, *Seat.__struct_fields__, "transcript", "replay"}
    fields -= set(RECOMPUTED)
    assert set(re.findall(r"(?m)^\| `(\w+)` \|", GAMES)) == fields


def test_usual_names_and_limits():
    table = re.findall(r"(?m)^\| `(\w+)` \| (`.*`) \|$", READING)
    assert len(table) > 5
    for field, names in table:
        assert all(vocabulary.is_usual(field, name) for name in names.split(",")), field
    for limit in (limits.BYTES, limits.LINE, limits.TEXT, limits.SEATS, limits.SHEET_CELLS):
        assert f"| {limit:,} |" in READING
