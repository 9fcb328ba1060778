"""Matching each transcript to its game's seats, and giving the seats what their steps add up to."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from placings.games.ids import ID_IGNORES
from placings.games.names import alias_targets, final_key, name_key
from placings.games.table import Column, Games
from placings.games.transcripts import FaultyTranscriptError, Transcript
from placings.games.usage import summed_usage
from placings.readers.file import BadCellError, File
from placings.readers.transcripts.steps import Faulty, Packed, Speaker, Stored, Tally
from placings.readers.values.names import name_parser
from placings.support.wording import counted, listed, quoted


def with_transcripts(games: Games, names: list[str], positions: list[int], file: File) -> Games:
    """The games with their transcripts matched, or else dropped with a warning.

    `names` and `positions` give each seat's player as it is written, and its index in `seats`.
    """
    transcripts = games.column("transcript").copy()
    totals = _Totals(games)
    parse = name_parser(file.settings.player_pattern)
    aliases = alias_targets(file.settings.aliases)
    faults: dict[int, str] = {}
    unread: set[str] = set()
    for game, found in enumerate(transcripts.tolist()):
        if isinstance(found, Faulty):
            faults[game] = found.why
        elif isinstance(found, Stored):
            transcripts[game] = Stored(Path(games.files[games.file[game]]).parent / found.path)
        elif isinstance(found, Packed):
            start, stop = games.offsets[game : game + 2].tolist()
            seating = _Seating(names[start:stop], positions[start:stop], parse, aliases)
            try:
                transcripts[game] = _matched(found, seating, start, totals)
            except FaultyTranscriptError as error:
                faults[game] = str(error)
            unread |= found.unread
    transcripts[list(faults)] = None
    _report(games, faults, unread, file)
    return games.with_columns(transcript=transcripts, **totals.columns)


class _Seating:
    """One game's seats, as a step may name them."""

    def __init__(
        self,
        names: list[str],
        positions: list[int],
        parse: Callable[[Any], str],
        aliases: Mapping[str, str],
    ) -> None:
        self._names, self._parse, self._aliases = names, parse, aliases
        # A seat that did not play has gone, but the others keep their indices. Partners who were
        # read from one cell share a position, and are then counted as they come.
        if len(set(positions)) < len(positions):
            positions = list(range(len(positions)))
        self._positions = positions

    def seat_of(self, speaker: Speaker) -> int | None:
        seats = self._seats_of(speaker.name)
        if len(seats) == 1:
            return seats[0]
        if not speaker.must_be_seated:
            return None
        if seats:
            raise FaultyTranscriptError(f"{quoted(speaker.name)} has several seats: give an index")
        raise FaultyTranscriptError(
            f"{quoted(speaker.name)} is not one of {listed(self._names)}, nor an index from 0"
        )

    def _seats_of(self, name: str | int) -> list[int]:
        if isinstance(name, int):
            return [seat for seat, position in enumerate(self._positions) if position == name]
        try:
            key = name_key(self._parse(name))
        except BadCellError:
            return []
        seats = [seat for seat, player in enumerate(self._names) if name_key(player) == key]
        if not seats:
            finals = (final_key(player, self._aliases) for player in self._names)
            seats = [n for n, final in enumerate(finals) if final == final_key(key, self._aliases)]
        # JSON makes text of an object's keys.
        return self._seats_of(int(name)) if not seats and name.isdecimal() else seats


class _Totals:
    """The seats' stats and usage. One that a seat has already stands."""

    def __init__(self, games: Games) -> None:
        self._games = games
        self.columns: dict[str, Column] = {}

    def add(self, seat: int, tallies: list[Tally]) -> None:
        moves, errors = sum(t.moves for t in tallies), sum(t.errors for t in tallies)
        timed = sum(tally.timed for tally in tallies)
        stats: dict[str, float] = {}
        if moves:
            stats |= {"errors": errors, "error_rate": round(errors / moves, 4)}
        if timed:
            stats["seconds_per_move"] = round(sum(tally.seconds for tally in tallies) / timed, 3)
        given = self._games.column("stats")[seat] or {}
        added = [f"stats.{name}" for name in stats if name not in given]
        if added:
            self._column("stats")[seat] = given | stats | given

        usages = [usage for tally in tallies for usage in tally.usages]
        if usages and self._games.column("usage")[seat] is None:
            self._column("usage")[seat] = summed_usage(usages)
            added.append("usage")
        if added:  # a game's address must not depend on whether its transcript is read
            ignored = self._column(ID_IGNORES)
            ignored[seat] = (*(ignored[seat] or ()), *added)

    def _column(self, field: str) -> Column:
        if field not in self.columns:
            self.columns[field] = np.array(self._games.column(field), object)
        return self.columns[field]


def _matched(packed: Packed, seating: _Seating, first_seat: int, totals: _Totals) -> Transcript:
    seat_of = list(map(seating.seat_of, packed.speakers))
    by_seat = defaultdict(list)
    for speaker, tally in packed.tallies.items():
        by_seat[seat_of[speaker]].append(tally)
    for seat, tallies in by_seat.items():
        if seat is not None:
            totals.add(first_seat + seat, tallies)
    return replace(packed, seat_of=seat_of, tallies={})


def _report(games: Games, faults: dict[int, str], unread: set[str], file: File) -> None:
    if faults:
        first, why = next(iter(faults.items()))
        file.report.warn(
            f"{games.problem(first, None, '', '').location}: {file.label('transcript')}: {why}."
            f" Left out {counted(len(faults), 'faulty transcript')}, and kept the results."
        )
    if unread:
        file.report.note(f"Not read in the steps of transcripts: {listed(sorted(unread), 12)}.")
