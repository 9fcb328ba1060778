"""The format of `replays/<slug>.json` and `api/replays/<slug>.json`.

Stored replays outlive the engine's files, so every later release must read this version.
"""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from placings.games.transcripts import Index, Step

LONGEST_SIDE = 512

Number = Annotated[float, Meta(ge=-1e15, le=1e15)] | Annotated[int, Meta(ge=-(10**15), le=10**15)]
Label = Annotated[str, Meta(max_length=200)]
Side = Annotated[int, Meta(ge=1, le=LONGEST_SIDE)]
Row = Annotated[str, Meta(max_length=LONGEST_SIDE)]


class Part(Struct, omit_defaults=True, gc=False):
    pass


class Map(Part):
    """A grid. `terrain` has a row of characters for each y: # rock, ~ water, ^ forest."""

    width: Side
    height: Side
    name: Label | None = None
    terrain: Annotated[list[Row], Meta(max_length=LONGEST_SIDE)] = []


class Objective(Part):
    """A place to hold. The usual kinds are victory_point, income, factory and depot."""

    id: Label
    kind: Label
    x: Number
    y: Number


class Unit(Part, array_like=True):
    id: Label
    seat: Index
    x: Number
    y: Number
    hp: Number | None = None
    kind: Label | None = None


class Frame(Part):
    """The position after a turn. `owners` has a seat, or null, for each objective."""

    round: Index
    turn: Index
    elapsed: Annotated[int, Meta(ge=0)]  # turns played, with those of earlier rounds
    units: list[Unit] = []
    owners: list[Index | None] = []
    shots: list[tuple[Label, Label]] = []  # this turn's attacks: the ids of unit and target
    shot_seats: list[tuple[Index, Index]] = []  # of each shot, where seats share units' ids


class LogEntry(Part):
    """One line of the battle log. An attack sums a turn's hits by one seat on another."""

    round: Index
    turn: Index
    kind: Literal["attack", "kill", "capture", "round_won"]
    seat: Index
    target_seat: Index | None = None  # for a capture, who held the objective before
    target: Label | None = None  # the unit that was destroyed, or the objective
    hits: Index | None = None
    damage: Number | None = None


class Note(Part):
    """What a commander planned or said. A message with no `to` went to everyone."""

    round: Index
    turn: Index
    kind: Literal["plan", "message"]
    seat: Index
    text: str
    to: Index | None = None


class Totals(Part):
    """How much the game held, and what was cut. A very long one is kept only in part."""

    turns: Index = 0
    log: Index = 0
    war_room: Index = 0
    steps: Index = 0
    shortened: Index = 0  # texts
    boards_left_out: Index = 0


class Replay(Part, kw_only=True):
    """What happened in a game. Each `seat` is an index into `players`.

    A harvest stores a battle's map, frames, series, log and war room. Its steps are made of those
    when it is published. Any other game has only steps.
    """

    version: Literal[1]
    game: str
    source: str | None = None  # a fingerprint of the engine's file; never published
    players: list[str]
    steps: list[Step] = []  # published in a file of their own
    viewer: str | None = None  # the HTML of the engine's own
    map: Map | None = None
    objectives: list[Objective] = []
    totals: Totals
    frames: list[Frame] = []
    series: dict[str, list[list[Number]]] = {}  # by name: for each seat, a value for each frame
    log: list[LogEntry] = []
    war_room: list[Note] | None = None  # None while it is held back
