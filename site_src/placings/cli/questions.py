"""In a terminal: asking what a file does not say, until it can be read."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

import click

from placings.arena import Arena
from placings.cli import check_report, terminal
from placings.readers.fields import AND, Theirs
from placings.readers.file import Change, changed, merged, naming
from placings.readers.preview import outline
from placings.readers.reading import Reading
from placings.readers.saving import for_one_source
from placings.readers.vocabulary import is_heading
from placings.settings import Settings
from placings.support.report import Report
from placings.support.wording import as_yaml, listed, quoted

_MOST_COLUMNS = 60
_MOST_WORDS = 12  # past this, a column is not one of results
_TYPED = "a number that the person types"
_OF_A_SEAT: dict[str, str | None] = {
    "Did not finish, and so came last": "DNF",
    "Did not play": "absent",
    "It stands for a number": _TYPED,
}
_MEANINGS: dict[str, dict[str, str | None]] = {
    "winner": {
        "The first player or side won": "1",
        "The second player or side won": "2",
        "A draw": "draw",
        "No result": None,
        "A later player or side won": _TYPED,
    },
    "won": {"A win": "win", "A loss": "loss", "A draw": "draw"},
    "place": _OF_A_SEAT,
    "score": _OF_A_SEAT,
}


def ask_until_read(arena: Arena) -> Change | None:
    """The settings that the answers come to. None if they do not read the games."""
    change: Change = {}
    while True:
        settings = changed(arena.settings, change)
        check = check_report.checked(replace(arena, settings=settings), Report())
        stopped = next((reading for reading in check.readings if reading.stopped), None)
        if check.board:
            terminal.say(f"\n{check_report.overview(check.board)}")
            if check.board.players and terminal.confirm("Is that right?", default=True):
                return change
            if check.board.entries.has("score") and terminal.confirm(_turned_round(settings)):
                change = merged(change, {"lower_is_better": not settings.lower_is_better})
                continue
            if not (check.readings and terminal.confirm("Start again from the columns?")):
                return None
            reading, change, settings = _file_to_redo(check.readings), {}, arena.settings
            answer: Change | None = _players_and_result(reading)
        elif stopped and check.error:
            terminal.say(f"\n{check.error.problems[0]._replace(fix=None)}")
            reading, answer = stopped, _answer(stopped)
        else:
            return None
        if answer and _has_own_layout(reading, check.readings):
            answer = for_one_source(answer, reading.source or "", settings)
        if answer is None or merged(change, answer) == change:
            return None
        change = merged(change, answer)


def _turned_round(settings: Settings) -> str:
    return f"Does the {'highest' if settings.lower_is_better else 'lowest'} score win?"


def _has_own_layout(reading: Reading, readings: list[Reading]) -> bool:
    """Whether another source has other columns, which the answers would not fit."""
    others = (other for other in readings if other.source != reading.source)
    return any(other.table.keys != reading.table.keys for other in others)


def _file_to_redo(readings: list[Reading]) -> Reading:
    files = list({reading.source: reading for reading in readings}.values())
    if len(files) == 1:
        return files[0]
    return files[_choose("Which one is wrong?", [reading.file.faults.name for reading in files])]


def _players_and_result(reading: Reading) -> Change:
    players = _players(reading)
    return merged(players, _result(reading)) if players["fields"].get("player") else players


def _answer(reading: Reading) -> Change | None:
    assert reading.stopped
    faults = reading.stopped.faults
    if reading.suggestions:
        options = [*map(str, reading.suggestions), "None of these"]
        if (number := _choose("Which is right?", options)) < len(reading.suggestions):
            return reading.suggestions[number].settings
    for field, words in faults.unknown_words.items():
        if 0 < len(words) <= _MOST_WORDS:
            return _sides_of_roles(words) if field == "team" else _meanings(field, words)
    if faults.lacking == "id":
        return naming("id", _columns("Which columns do the rows of one game share?", reading))
    if faults.lacking == "result" or faults.unknown_words:
        return _result(reading)
    if faults.lacking or reading.suggestions:
        return _players(reading)
    if faults.remedies:  # none reads the file by itself, because another question follows
        options = [as_yaml(remedy) for remedy in faults.remedies]
        return faults.remedies[_choose("Which is right?", options)]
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

    lines = [
        f"  {number}. {path}: {listed(map(str, values[:3]))}"
        for number, (path, values) in enumerate(paths, 1)
    ]
    terminal.say("\n".join([question, *lines]))
    columns: list[str] = click.prompt("Numbers", value_proc=chosen, err=True)
    return columns


def _players(reading: Reading) -> Change:
    columns = _columns("Which columns name the players?", reading)
    ways: dict[str, Callable[[], Change]]
    if "{player}" in columns[0]:
        by_seat = columns[0].replace("{player}", "{seat}")
        ways = {
            "The players' names, under the keys of their seats": lambda: _seats("player", by_seat),
            "Results, and the keys are the players' names": lambda: _kind_of_result(columns[0]),
        }
    elif len(columns) == 1 and "{" in columns[0]:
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
        "Whether that player won, in a cell for each player": ("won", {}),
        "Who won: a name, a side, the first player's W or L, or your own word": ("winner", {}),
        "How many games that player won": ("wins", {}),
    }
    field, settings = [*kinds.values()][_choose("What is it?", [*kinds])]
    others = dict.fromkeys(name for name in ("place", "score", "won", "winner") if name != field)
    return {"fields": others | {field: theirs}} | settings


def _meanings(field: str, words: list[str]) -> Change:
    labels = {word: _meaning(field, word) for word in words}
    if "absent" in labels.values():
        return {"labels": {field: labels}, "absent": ["absent"]}
    return {"labels": {field: labels}}


def _meaning(field: str, word: str) -> str | None:
    options = _MEANINGS[field]
    meaning = [*options.values()][_choose(f"What does {quoted(word)} mean?", [*options])]
    return str(click.prompt("Which number", type=int, err=True)) if meaning == _TYPED else meaning


def _sides_of_roles(roles: list[str]) -> Change:
    question = "Which side is {} on? Name it as the winner's column does"
    sides = {role: click.prompt(question.format(quoted(role)), err=True) for role in roles}
    return naming("team", [f"{side} = {role}" for role, side in sides.items()])
