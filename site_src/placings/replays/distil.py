"""From a stream of events to a bounded number of frames, log lines and notes."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from placings.replays import events
from placings.replays.types import Frame, LogEntry, Note, Objective, Replay, Totals, Unit
from placings.support.wording import quoted

MOST_FRAMES = 1_000
MOST_FRAME_VALUES = 200_000
MOST_LOG_ENTRIES = 3_000
MOST_NOTES = 2_000
LONGEST_NOTE = 20_000
MOST_NOTE_CHARACTERS = 1_000_000
_MOST_SHOTS = 200
_MOST_OBJECTIVE_KINDS = 8
_LARGEST = 10**15


class Snapshot(NamedTuple):
    frame: Frame
    figures: dict[str, list[float]]  # by series, a value for each seat

    def size(self) -> int:
        pieces = len(self.frame.units) + len(self.frame.owners) + len(self.frame.shots)
        return pieces + sum(map(len, self.figures.values()))


class FrameSampler:
    """Every turn if they fit; else every 2nd, 4th, 8th and so on, and the last."""

    def __init__(self) -> None:
        self.snapshots: list[Snapshot] = []
        self.total = 0
        self._stride = 1
        self._size = 0

    def add(self, make: Callable[[], Snapshot], is_last: bool) -> None:
        if is_last or self.total % self._stride == 0:
            if len(self.snapshots) >= MOST_FRAMES or self._size > MOST_FRAME_VALUES:
                self.snapshots, self._stride = self.snapshots[::2], self._stride * 2
                self._size = sum(snapshot.size() for snapshot in self.snapshots)
            if is_last or self.total % self._stride == 0:
                self.snapshots.append(make())
                self._size += self.snapshots[-1].size()
        self.total += 1


class Log:
    """When it is full the attacks go, to leave room for kills and captures."""

    def __init__(self) -> None:
        self.entries: list[LogEntry] = []
        self.total = 0
        self._takes_attacks = True

    def add(self, entry: LogEntry) -> bool:
        self.total += 1
        if len(self.entries) >= MOST_LOG_ENTRIES and self._takes_attacks:
            self.entries = [kept for kept in self.entries if kept.kind != "attack"]
            self._takes_attacks = False
        wanted = self._takes_attacks or entry.kind != "attack"
        if kept := wanted and len(self.entries) < MOST_LOG_ENTRIES:
            self.entries.append(entry)
        return kept


class WarRoom:
    """Counts every note, and keeps none unless it is to be published."""

    def __init__(self, published: bool) -> None:
        self.notes: list[Note] | None = [] if published else None
        self.total = 0
        self._characters = 0

    def add(self, note: Note) -> bool:
        self.total += 1
        if self.notes is None:
            return False
        if len(self.notes) >= MOST_NOTES or self._characters >= MOST_NOTE_CHARACTERS:
            return False
        if len(note.text) > LONGEST_NOTE:
            note.text = f"{note.text[:LONGEST_NOTE]}…"
        self._characters += len(note.text)
        self.notes.append(note)
        return True


class BadEvent(Exception):
    """An event that contradicts the ones before it."""


class Shot(NamedTuple):
    ids: tuple[str, str]  # of the unit and its target
    seats: tuple[int, int]


@dataclass(slots=True)
class Position:
    """A turn that has been read, held until it is clear that no later event restates it."""

    round: int
    turn: events.Turn
    owners: list[int | None]
    shots: list[Shot]
    figures: dict[str, list[float]]
    earlier_turns: int = 0  # of the rounds before, if each round numbers its turns anew


class Distiller:
    def __init__(self, start: events.MatchStart, with_war_room: bool) -> None:
        self._start = start
        self._objectives = [Objective(str(o.id), o.kind, o.x, o.y) for o in start.objectives]
        self._objective_of = {o.id: index for index, o in enumerate(self._objectives)}
        if len(self._objective_of) < len(self._objectives):
            raise BadEvent("two objectives have the same id")
        self._kinds = list(dict.fromkeys(o.kind for o in self._objectives))[:_MOST_OBJECTIVE_KINDS]
        names = Counter(start.seats)
        self._seat_of: dict[int | str, int] = {seat: seat for seat in range(len(start.seats))}
        self._seat_of |= {name: seat for seat, name in enumerate(start.seats) if names[name] == 1}
        self._frames, self._log, self._war_room = FrameSampler(), Log(), WarRoom(with_war_room)
        self._figures: dict[str, list[float]] = {
            name: [0] * len(start.seats) for name in ("score", "damage", "kills")
        }
        self._round, self._turn = 1, 0
        self._owners: list[int | None] = [None] * len(self._objectives)
        self._position: Position | None = None
        self._ids_are_shared = False
        # What has happened since the last `turn` event, whose number is not known yet.
        self._undated: list[LogEntry | Note] = []
        self._attacks: dict[tuple[int, int], LogEntry] = {}
        self._shots: list[Shot] = []

    def add(self, event: events.Event) -> None:
        match event:
            case events.Attack():
                self._attack(event)
            case events.Turn():
                self._end_turn(event)
            case events.Kill():
                self._kill(event)
            case events.Capture():
                self._capture(event)
            case events.Plan() | events.Message():
                self._note(event)
            case events.RoundStart():
                self._start_round(event.round)
            case events.RoundEnd():
                if event.winner is not None:
                    self._record(LogEntry(0, 0, "round_won", self._seat(event.winner)))
                self._date_events()
            case events.MatchStart():
                raise BadEvent("a second match_start: each match needs a file of its own")

    def finish(self, game_id: str, source: str) -> Replay:
        self._date_events()
        if self._position:
            self._frames.add(partial(self._snapshot, self._position), is_last=True)
        snapshots = self._frames.snapshots
        series = {
            name: [list(line) for line in zip(*(s.figures[name] for s in snapshots), strict=True)]
            for name in (snapshots[0].figures if snapshots else ())
        }
        return Replay(
            version=1,
            game=game_id,
            source=source,
            players=self._start.seats,
            map=self._start.map,
            objectives=self._objectives,
            totals=Totals(self._frames.total, self._log.total, self._war_room.total),
            frames=[snapshot.frame for snapshot in snapshots],
            series={name: lines for name, lines in series.items() if any(map(any, lines))},
            log=self._log.entries,
            war_room=self._war_room.notes,
        )

    def _start_round(self, number: int) -> None:
        if self._position:
            self._date_events()
        self._round, self._turn = number, 0
        self._owners = [None] * len(self._objectives)

    def _end_turn(self, turn: events.Turn) -> None:
        if turn.owners is not None:
            self._owners = [None] * len(self._objectives)
            for objective, seat in turn.owners.items():
                self._owners[self._objective(objective)] = self._seat_or_none(seat)
        if turn.scores is not None:
            if len(turn.scores) != len(self._start.seats):
                raise BadEvent(
                    f"`scores` needs one number for each of {len(self._start.seats)} seats"
                )
            self._figures["score"] = turn.scores
        for seat in {unit.seat for unit in turn.units}:
            self._seat(seat)
        figures = {name: values.copy() for name, values in self._figures.items()}
        self._hold(Position(self._round, turn, self._owners.copy(), self._shots, figures))
        self._turn = turn.turn
        self._date_events()

    def _hold(self, position: Position) -> None:
        if last := self._position:
            now, then = (position.round, position.turn.turn), (last.round, last.turn.turn)
            if now < then:
                raise BadEvent("the turns go backwards: begin each round with a round_start")
            counts_anew = now[0] > then[0] and (now[1] < then[1] or now[1] == 1)
            position.earlier_turns = last.earlier_turns + last.turn.turn * counts_anew
            if now == then:
                position.shots = (last.shots + position.shots)[:_MOST_SHOTS]
            else:
                self._frames.add(partial(self._snapshot, last), is_last=False)
        self._position = position

    def _snapshot(self, position: Position) -> Snapshot:
        units = [
            Unit(str(unit.id), self._seat_of[unit.seat], unit.x, unit.y, unit.hp, unit.kind)
            for unit in position.turn.units
        ]
        figures = {**position.figures, "units": self._per_seat(unit.seat for unit in units)}
        for kind in self._kinds:
            held = zip(self._objectives, position.owners, strict=True)
            figures[f"held_{kind}"] = self._per_seat(seat for o, seat in held if o.kind == kind)
        turn = position.turn.turn
        elapsed = position.earlier_turns + turn
        self._ids_are_shared |= len({(u.id, u.seat) for u in units}) > len({u.id for u in units})
        shots = [shot.ids for shot in position.shots]
        seats = [shot.seats for shot in position.shots] if self._ids_are_shared else []
        frame = Frame(position.round, turn, elapsed, units, position.owners, shots, seats)
        return Snapshot(frame, figures)

    def _per_seat(self, seats: Iterable[int | None]) -> list[float]:
        counts = Counter(seats)
        return [counts[seat] for seat in range(len(self._start.seats))]

    def _attack(self, attack: events.Attack) -> None:
        seat, target = pair = self._seat(attack.seat), self._seat(attack.target_seat)
        if (entry := self._attacks.get(pair)) is None:
            entry = self._attacks[pair] = LogEntry(0, 0, "attack", seat, target)
            self._record(entry)
        entry.hits = (entry.hits or 0) + 1
        if attack.damage is not None:
            entry.damage = _plus(entry.damage or 0, attack.damage)
            self._figures["damage"][seat] = _plus(self._figures["damage"][seat], attack.damage)
        if None not in (attack.unit, attack.target) and len(self._shots) < _MOST_SHOTS:
            self._shots.append(Shot((str(attack.unit), str(attack.target)), pair))

    def _kill(self, kill: events.Kill) -> None:
        seat, unit = self._seat(kill.seat), None if kill.target is None else str(kill.target)
        self._figures["kills"][seat] += 1
        self._record(LogEntry(0, 0, "kill", seat, self._seat(kill.target_seat), unit))

    def _capture(self, capture: events.Capture) -> None:
        seat, name = self._seat(capture.seat), str(capture.objective)
        index = self._objective(name)
        holder = None if self._owners[index] == seat else self._owners[index]
        self._record(LogEntry(0, 0, "capture", seat, holder, name))
        self._owners[index] = seat

    def _note(self, event: events.Plan | events.Message) -> None:
        note = Note(0, 0, "plan", self._seat(event.seat), event.text)
        if isinstance(event, events.Message):
            note.kind, note.to = "message", self._seat_or_none(event.to)
        if self._war_room.add(note):
            self._undated.append(note)

    def _record(self, entry: LogEntry) -> None:
        if self._log.add(entry):
            self._undated.append(entry)

    def _date_events(self) -> None:
        for item in self._undated:
            item.round, item.turn = self._round, self._turn
        self._undated, self._attacks, self._shots = [], {}, []

    def _seat(self, seat: int | str) -> int:
        if (index := self._seat_of.get(seat)) is None:
            raise BadEvent(f"{quoted(seat)} is not one seat of match_start; they count from 0")
        return index

    def _seat_or_none(self, seat: int | str | None) -> int | None:
        return None if seat is None else self._seat(seat)

    def _objective(self, name: str) -> int:
        if (index := self._objective_of.get(name)) is None:
            raise BadEvent(f"{quoted(name)} is not an objective of match_start")
        return index


def _plus(total: float, damage: float) -> float:
    if abs(total := round(total + damage, 6)) > _LARGEST:
        raise BadEvent("the damage is too large to add up")
    return total
