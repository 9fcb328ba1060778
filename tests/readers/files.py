"""Reading a file's text, and saying in few words what came of it."""

import json
import re
import textwrap
from pathlib import Path

import pytest
import yaml
from click.testing import CliRunner

import placings
from placings.cli import main
from placings.games.rules import outcomes_of
from placings.readers import games_from_bytes
from placings.settings import Settings, with_overrides
from placings.support.report import Report

ROOT = Path(__file__).parents[2]
CASES = ROOT / "tests/cases/inputs"


def read(content, report=None, name="results", **settings):
    data = content if isinstance(content, bytes) else content.encode()
    chosen = with_overrides(Settings(), settings)
    return games_from_bytes(data, name, chosen, report or Report())


def refusal(content, **settings):
    with pytest.raises(placings.PlacingsError) as error:
        read(content, **settings)
    return str(error.value)


def advice(message):
    """The settings of a refusal's first suggestion; None if it has none."""
    found = re.search(r"(?m)^ +1\. .*\n((?: {9}.*\n?)+)", message)
    return found and yaml.safe_load(textwrap.dedent(found[1]))


def checked(source):
    """What `placings check --json` says."""
    arguments = ["check", str(source), "--json", "-c", str(CASES)]  # a folder with no settings
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    document = json.loads(result.stdout)
    assert result.exit_code == (0 if document["ok"] else 1)
    return document


def answered(source, told=None):
    """The board that a file gives as it is or else with our first suggestion, and its settings."""
    document = checked(source)
    assert document["ok"] or document["suggestions"] or told, document["problems"]
    suggested = [suggestion["settings"] for suggestion in document["suggestions"]]
    settings = {} if document["ok"] else [*suggested, told][0]
    return placings.rate(source, bootstrap=0, provisional_below=0, **settings), settings


def sides(games, lower_is_better=False):
    """Each game as `ash & elm > oak & yew`, by the places of its sides."""
    outcomes = outcomes_of(games, Settings(lower_is_better=lower_is_better))
    seats = iter(zip(outcomes.place.tolist(), outcomes.side.tolist(), strict=True))
    found = []
    for game in games:
        by_place = {}
        for seat in game.seats:
            place, side = next(seats)
            by_place.setdefault(place, {}).setdefault(side, []).append(seat.player)
        ties = (by_place[place].values() for place in sorted(by_place))
        names = (sorted(" & ".join(sorted(side)) for side in tie) for tie in ties)
        found.append(" > ".join(map(" = ".join, names)))
    return found


def read_or_advised(content, told=None):
    """The games as the file is, or else with our first suggestion, and its settings.

    The settings that are `told` stand in only where there is no suggestion.
    """
    try:
        return read(content), {}
    except placings.PlacingsError as error:
        settings = advice(str(error)) or told
        assert settings, str(error)
        return read(content, **settings), settings


def orders(games, **settings):
    """Each game as `ash > elm = oak`, by its published places."""
    found = []
    for game in placings.rate(games, bootstrap=0, **settings).games:
        places = sorted({seat.place for seat in game.seats if seat.place})
        ties = [sorted(seat.player for seat in game.seats if seat.place == p) for p in places]
        found.append(" > ".join(map(" = ".join, ties)))
    return found
