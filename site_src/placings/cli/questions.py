"""In a terminal: asking what a file does not say, until it can be read."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

import click

from placings.arena import Arena
from placings.cli import check_report, terminal
from placings.readers.file import Change, changed, merged, naming
from placings.readers.headers import AND, Theirs
from placings.readers.outline import outline
from placings.readers.reading import Reading
from placings.readers.vocabulary import is_heading
from placings.support.report import Report
from placings.support.wording import listed, ordinal, quoted

_MOST_COLUMNS = 60
_MOST_WORDS = 12  # past this, a column is not one of results


def ask_until_read(arena: Arena) -> Change | None:
    """The settings that the answers come to. None if they do not read the games."""
    change: Change = {}
    while True:
        answered = replace(arena, settings=changed(arena.settings, change))
        check = check_report.checked(answered, Report())
        if check.board:
            terminal.say(f"\n{check_report.overview(check.board)}")
            if terminal.confirm("Is that right?", default=True):
                return change
            if not (check.readings and terminal.confirm("Start again from the columns?")):
                return None
            change = _players(check.readings[0])
            change = merged(change, _result(check.readings[0]) if _needs_result(change) else {})
            continue
        stopped = next((reading for reading in check.readings if reading.stopped), None)
        if stopped is None or not check.error:
            return None
        terminal.say(f"\n{check.error.problems[0]._replace(fix=None)}")
        answer = _answer(stopped)
        if answer is None or merged(change, answer) == change:
            return None
        change = merged(change, answer)


def _answer(reading: Reading) -> Change | None:
    assert reading.stopped
    faults = reading.stopped.faults
    if reading.suggestions:
        options = [*map(str, reading.suggestions), "None of these"]
        if (number := _choose("Which is right?", options)) < len(reading.suggestions):
            return reading.suggestions[number].settings
    for field, words in faults.unknown_words.items():
        if 0 < len(words) <= _MOST_WORDS:
            return _meanings(field, words)
    if faults.lacking == "id":
        return naming("id", _columns("Which columns do the rows of one game share?", reading))
    if faults.lacking == "result" or faults.unknown_words:
        return _result(reading)
    if faults.lacking or reading.suggestions:
        return _players(reading)
    return None


def _choose(question: str, options: Sequence[str]) -> int:
    terminal.say("\n".join([question, *(f"  {n}. {one}" for n, one in enumerate(options, 1))]))
    number: int = click.prompt("Number", type=click.IntRange(1, len(options)), err=True)
    return number - 1


def _columns(question: str, reading: Reading) -> list[str]:
    paths = list(outline(reading.table))[:_MOST_COLUMNS]

    def chosen(typed: str) -> list[str]:
        numbers = re.split(r"[\s,]+", typed.strip())
        if not all(n.isdecimal() and 0 < int(n) <= len(paths) for n in numbers):
            raise click.BadParameter(f"Give numbers from 1 to {len(paths)}, as in: 2 3")
        return list(dict.fromkeys(paths[int(n) - 1][0] for n in numbers))

    lines = (f"  {n}. {path}: {listed(values[:3])}" for n, (path, values) in enumerate(paths, 1))
    terminal.say("\n".join([question, *lines]))
    columns: list[str] = click.prompt("Numbers", value_proc=chosen, err=True)
    return columns


def _players(reading: Reading) -> Change:
    columns = _columns("Which columns name the players?", reading)
    ways: dict[str, Callable[[], Change]]
    if "{player}" in columns[0]:
        return _kind_of_result(columns[0])
    if len(columns) == 1 and "{" in columns[0]:
        in_order = columns[0].replace("{n}", "{place}")
        ways = {
            "The players, in no order of merit": lambda: _seats("player", columns[0]),
            "The finishing order, best first": lambda: _seats("order", in_order),
        }
    elif len(columns) == 1:
        ways = {
            "One player, and each game has several rows": lambda: _seats("player", columns[0]),
            "All the players of a game": lambda: _in_one_cell(columns[0]),
        }
    else:
        half = len(columns) // 2
        sides = [AND.join(columns[:half]), AND.join(columns[half:])]
        ways = {
            "Opponents, in no order of merit": lambda: _seats("player", columns),
            "The finishing order, best first as you listed them": lambda: _seats("order", columns),
            "Results, and the headers are the players' names": lambda: _by_header(columns, reading),
        }
        if half > 1:
            ways[f"Two sides: {sides[0]} against {sides[1]}"] = lambda: _seats("player", sides)
    return [*ways.values()][_choose("What does a row have there?", [*ways])]()


def _seats(field: str, theirs: Theirs) -> Change:
    return {"fields": {"player": None, "order": None, field: theirs}}


def _needs_result(change: Change) -> bool:
    return bool(change["fields"].get("player"))


def _in_one_cell(column: str) -> Change:
    mark = click.prompt("What stands between the names", default=",", err=True)
    return _seats("player", column + ".{n}") | {"split": {column: mark}}


def _by_header(columns: list[str], reading: Reading) -> Change:
    """Columns with usual names, such as `Date`, are still read."""
    others = [key for key in reading.table.keys if key not in columns and not is_heading(key)]
    return _kind_of_result("{player}") | {"ignore": others}


def _result(reading: Reading) -> Change:
    columns = _columns("Which columns decide the result? List them in the players' order.", reading)
    return _kind_of_result(columns[0] if len(columns) == 1 else columns)


def _kind_of_result(theirs: Theirs) -> Change:
    kinds: dict[str, tuple[str, Change]] = {
        "A score, and the highest wins": ("score", {"lower_is_better": False}),
        "A score or a time, and the lowest wins": ("score", {"lower_is_better": True}),
        "A place: 1 is the best": ("place", {}),
        "Whether that player won": ("won", {}),
        "Who won: a name, a side or a word of your own": ("winner", {}),
        "How many games that player won": ("wins", {}),
    }
    field, settings = [*kinds.values()][_choose("What is it?", [*kinds])]
    others = dict.fromkeys(name for name in ("place", "score", "won", "winner") if name != field)
    return {"fields": others | {field: theirs}} | settings


def _meanings(field: str, words: list[str]) -> Change:
    if field == "team":
        sides = {role: click.prompt(f"Which side is {quoted(role)} on", err=True) for role in words}
        return naming("team", [f"{side} = {role}" for role, side in sides.items()])
    options: dict[str, str | None]
    if field == "winner":
        options = {f"The {ordinal(n)} player or side won": str(n) for n in (1, 2)}
        options |= {"A draw": "draw", "No result": None}
        options |= {f"The {ordinal(n)} player or side won": str(n) for n in (3, 4)}
    elif field == "won":
        options = {"A win": "win", "A loss": "loss", "A draw": "draw"}
    else:
        options = {"Did not finish, and so came last": "DNF", "Did not play": "absent"}
    meanings = [*options.values()]
    labels = {w: meanings[_choose(f"What does {quoted(w)} mean?", [*options])] for w in words}
    if "absent" in labels.values():
        return {"labels": {field: labels}, "absent": ["absent"]}
    return {"labels": {field: labels}}
