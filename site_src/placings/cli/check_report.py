"""What `placings check` says: how the files were read, and what the board makes of them."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np

from placings.arena import Arena
from placings.board.board import Board
from placings.board.effects import Finding
from placings.errors import PlacingsError
from placings.games.names import name_key
from placings.publish.overview import board_lines
from placings.readers.fields import short_name
from placings.readers.file import Change, Suggestion
from placings.readers.preview import Side, result_in_words, sides_in_order
from placings.readers.reading import Reading
from placings.settings import Settings
from placings.site.formats import day
from placings.support.report import Report
from placings.support.wording import as_yaml, counted, listed, ordinal, quoted

_MOST = 10
_SHORTEST_WITH_A_TYPO = 6


class Check(NamedTuple):
    arena: Arena | None  # None if the settings could not be read
    readings: list[Reading]
    board: Board | None
    error: PlacingsError | None

    @property
    def suggestions(self) -> list[Suggestion]:
        if self.board:
            return _adjusting_for_sides(self.board)
        return [suggestion for reading in self.readings for suggestion in reading.suggestions]


def checked(arena: Arena, report: Report) -> Check:
    readings: list[Reading] = []
    try:
        games = arena.read_games(report, readings)
        return Check(
            arena, readings, arena.with_settings(bootstrap=0).boards(games, report)[0], None
        )
    except PlacingsError as error:
        return Check(arena, readings, None, error)


def findings(check: Check) -> Iterator[str]:
    """Blocks of text. The mapping comes first, and also before an error that it may explain."""
    yield from _mappings(check.readings)
    if board := check.board:
        yield board_lines(board)
        blocks = [_example(board), _look_alikes(board), _unlinked(board), _sides(board)]
        yield from filter(None, [*blocks, *map(_effect, board.balance)])


def document(check: Check, written: Change | None, report: Report) -> bytes:
    problems = [
        {
            "message": ": ".join(filter(None, [problem.field, problem.message])),
            "file": problem.file,
            "line": problem.line or None,
            "fix": problem.fix and problem.fix.partition("\n")[0],
        }
        for problem in (check.error.problems if check.error else [])
    ]
    found = {
        "ok": check.error is None,
        "problems": problems,
        "suggestions": [suggestion._asdict() for suggestion in check.suggestions],
        "written": written or None,
        "games": check.board and check.board.document.run.games,
        "players": check.board and len(check.board.players),
        "warnings": report.warnings,
        "notes": report.notes,
    }
    return json.dumps(found, indent=2).encode()


def overview(board: Board) -> str:
    """One game and the totals, by which a person can tell whether a reading is right."""
    most = sorted(board.players, key=lambda player: -player.wins)[:5]
    wins = ", ".join(f"{quoted(player.player)} {player.wins:,}" for player in most)
    totals = (
        f"{counted(board.document.run.games, 'game')}, {counted(len(board.players), 'player')}."
    )
    return "\n".join(filter(None, [_example(board), f"{totals} Most wins: {wins}."]))


def _mappings(readings: list[Reading]) -> Iterator[str]:
    files: defaultdict[str, list[str]] = defaultdict(list)
    for reading in readings:
        if reading.mapping:
            files[_mapping(reading, reading.mapping)].append(reading.file.faults.name)
    for mapping, (first, *others) in files.items():
        more = f" and {counted(len(others), 'more file')}" if others else ""
        yield f"{first}{more}: {mapping}"


def _mapping(reading: Reading, mapping: Settings) -> str:
    fields = {field: theirs for field, theirs in mapping.fields.items() if theirs}
    own = [field for field, theirs in fields.items() if short_name(theirs) == field]
    lines = [f"{reading.file.format}, {reading.layout}."]
    for field, theirs in fields.items():
        if field not in own:
            why = "from `fields`" if field in reading.file.settings.fields else "a usual name"
            lines.append(f"  {field}: {as_yaml(theirs)}  ({why})")
    lines += [f"  Under their own names: {', '.join(own)}"] if own else []
    others = ("labels", "split", "fill_down", "rows", "mirrored", "rematches", "teams")
    lines += [
        f"  {key}: {as_yaml(getattr(mapping, key))}" for key in others if getattr(mapping, key)
    ]
    return "\n".join(lines)


def _example(board: Board) -> str | None:
    """The first rated game that is not a draw, if there is one."""
    rated = board.outcomes.rated
    if not rated.any():
        return None
    index = int(np.argmax(rated * (2 - board.outcomes.draw)))
    games, game = board.games, board.games[index]
    where = games.files[games.file[index]]
    where += f", line {games.line[index]}" if games.line[index] else ""
    where += (
        f", played {day(game.finished_at, board.settings.timezone)}" if game.finished_at else ""
    )
    lines = [f"Is this the right way round? The game at {where} finished:"]
    by_place = sides_in_order(games, board.outcomes, index, board.settings)
    for place, sides in groupby(by_place[:_MOST], lambda side: side.place):
        names = list(map(_side, sides))
        lines.append(f"  {ordinal(place)}{', tied' * (len(names) > 1)}: {' and '.join(names)}")
    rest = len(by_place) - _MOST
    return "\n".join(lines + ([f"  and {rest:,} more"] if rest > 0 else []))


def _side(side: Side) -> str:
    seat = side.result
    facts = {
        "score": seat.score,
        "rounds won": seat.round_wins,
        "eliminated on turn": seat.eliminated_turn,
        "dropped on turn": seat.dropped_turn,
    }
    told = [f"{fact} {value:,.10g}" for fact, value in facts.items() if value is not None]
    told += ["marked as the winner"] if seat.won else []
    told[:0] = [f"as {quoted(side.label)}"] if side.label else []
    return " & ".join(side.names(quoted)) + (f" ({', '.join(told)})" if told else "")


def _look_alikes(board: Board) -> str | None:
    """Names that differ by punctuation, accents, a vendor's prefix or one letter, and never met."""
    from anyascii import anyascii

    names = board.entries.names
    alike: defaultdict[str, set[int]] = defaultdict(set)
    for code, name in enumerate(names):
        key = anyascii(name_key(name)).lower().rpartition("/")[2]
        key = re.sub(r"[^a-z0-9]+", "", re.sub(r"(?<=\d)[^a-z0-9]+(?=\d)", "X", key).lower())
        alike[key or name].add(code)
        # Another digit is another version, so only a letter can be a slip.
        if _SHORTEST_WITH_A_TYPO <= len(key) < 60:
            for n in range(len(key)):
                if key[n].isalpha() and not re.search(r"\d", key[max(0, n - 1) : n + 2]):
                    alike[key[:n] + key[n + 1 :]].add(code)
    pairs = sorted({tuple(sorted(codes)[:2]) for codes in alike.values() if len(codes) > 1})
    found = [[names[a], names[b]] for a, b in pairs[: 10 * _MOST] if not _met(board, a, b)]
    if not found:
        return None
    lines = [f"  {quoted(a)} and {quoted(b)}" for a, b in found[:_MOST]]
    lines += ["  and more"] if len(found) > _MOST else []
    name, alias = found[0]
    fix = f"`aliases: {{{as_yaml(name)}: [{as_yaml(alias)}]}}`"
    return "\n".join(["Names that look alike:", *lines, f"If two are one player, set {fix}."])


def _met(board: Board, a: int, b: int) -> bool:
    games = board.entries
    return bool(np.isin(*(games.game_of_seat[games.player == code] for code in (a, b))).any())


def _unlinked(board: Board) -> str | None:
    groups: defaultdict[int, list[str]] = defaultdict(list)
    for standing in board.players:
        if standing.status == "unlinked":
            groups[standing.group].append(standing.player)
    if not groups:
        return None
    heading = f"{counted(len(groups), 'unlinked group')}, with no chain of games to the rest:"
    return "\n".join([heading, *(f"  {listed(names)}" for names in [*groups.values()][:_MOST])])


def _adjusting_for_sides(board: Board) -> list[Suggestion]:
    """Suggest `adjust_for: [team]` if the board has fixed sides, such as wolves and village.

    It is only suggested, since only the operator knows whether those are the game's own.
    """
    if "team" in board.settings.adjust_for or not board.fixed_sides.labels:
        return []
    example = result_in_words(board.entries, board.outcomes, int(board.rated.games[0]))
    games = board.document.run.games
    return [Suggestion({"adjust_for": ["team"]}, games, len(board.players), example)]


def _sides(board: Board) -> str | None:
    if not _adjusting_for_sides(board):
        return None
    return (
        f"Players move between the sides {listed(board.fixed_sides.labels)}. To take what a side"
        " is worth out of their ratings, set `adjust_for: [team]`, or run this with --write."
    )


def _effect(balance: Finding) -> str | None:
    name = balance.attribute
    if balance.redundant:
        return None
    if balance.confounded:
        return (
            f"The {name} is confounded with the players or other effects:"
            " any edge it gives is counted in those."
        )
    lines = []
    if balance.clear and balance.extremes and not balance.adjusted:
        (best, high), (worst, low) = ((own, balance.effects[own]) for own in balance.extremes)
        lines.append(
            f"The {name} has a clear effect that the ratings do not adjust for: {quoted(best)} is"
            f" worth {high.effect - low.effect:.0f} points more than {quoted(worst)}."
            f" Add `{name}` to `adjust_for`, as in `adjust_for: [{name}]`."
        )
    if balance.inseparable:
        lines.append(f"The {name} {listed(balance.inseparable)} is confounded with who had it.")
    return "\n".join(lines)
