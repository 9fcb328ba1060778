"""One game as it is stored and published: a line of `games.jsonl`."""

from datetime import datetime, time
from typing import Literal, NamedTuple

from msgspec import Struct

Exclusion = Literal["void", "before_since", "filtered", "one_player", "one_side", "no_result"]
Unread = Literal["ambiguous", "contradictory", "unknown"]
Scalar = str | int | float | bool

# The words that people write for nothing, yes and no.
NOTHING = frozenset({"", "\\n", "na", "n/a", "#n/a", "<na>", "null", "none", "-", "–", "—", "?"})
YES = frozenset({"true", "t", "yes", "y", "1", "x", "✓", "✔", "✅", "wahr", "vrai"})
NO = frozenset({"false", "f", "no", "n", "0", "✗", "❌", "falsch", "faux"})


class Wording(NamedTuple):
    label: str
    after_a_count: str
    sentence: str


EXCLUSION_WORDS: dict[str, Wording] = {
    "void": Wording("Void", "void", "The arena declared it void"),
    "before_since": Wording("Before the start", "before `since`", "It finished before the start"),
    "filtered": Wording("Filtered out", "by `where` or `without`", "The settings leave it out"),
    "one_player": Wording("No opponent", "with one player", "It had only one player"),
    "one_side": Wording("One side", "with one side", "All its players were on one side"),
    "no_result": Wording("No result", "with no result", "It has no result"),
}


def may_coincide(one: datetime | None, other: datetime | None) -> bool:
    """Whether two dates can be one game's. Midnight stands for a day with no time."""
    if one is None or other is None or one == other:
        return True
    return one.date() == other.date() and time() in (one.time(), other.time())


class Record(Struct, omit_defaults=True, gc=False):
    pass


class Usage(Record):
    """Token counts. `input_tokens` excludes those read from or written to a cache.

    One-hour and 12-hour writes are part of `cache_write_tokens`. `other_models` holds further
    tokens, billed at those models' prices. An object that could not be read has only `unread`,
    `as_given` and the names of any `unknown_counts`.
    """

    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    cache_write_1h_tokens: int = 0
    cache_write_12h_tokens: int = 0
    other_models: "dict[str, Usage] | None" = None
    unread: Unread | None = None
    as_given: dict[str, int] | None = None
    unknown_counts: list[str] | None = None


class Rates(Record):
    """A model's prices in USD per million tokens, and those of a usage's `other_models`."""

    input: float
    output: float
    cache_read: float | None = None
    cache_write: float | None = None
    cache_write_1h: float | None = None
    cache_write_12h: float | None = None
    other_models: "dict[str, Rates] | None" = None


class Turn(Record):
    """One turn of a civilization, for `scoring: civ3`."""

    land: float = 0
    happy: float = 0
    content: float = 0
    specialists: float = 0


def worth(turn: Turn | float) -> float:
    """The points of one turn of a `history`."""
    if isinstance(turn, Turn):
        return turn.land + 2 * turn.happy + turn.content + turn.specialists
    return turn


class Seat(Record):
    player: str
    place: float | None = None
    score: float | None = None
    won: bool | None = None
    round_wins: float | None = None
    eliminated_turn: float | None = None
    dropped_turn: float | None = None
    seat: str | None = None
    faction: str | None = None
    team: str | None = None
    role: str | None = None
    version: str | None = None
    stats: dict[str, float] | None = None
    history: list[Turn | float] | None = None
    model: str | None = None
    usage: Usage | None = None
    cost: float | None = None
    rates: Rates | None = None
    reported_cost: float | None = None
    dnf: bool | None = None  # did not finish, and so has no place or score of its own
    elo_before: float | None = None
    elo_after: float | None = None


class Game(Record):
    id: str | None = None
    finished_at: datetime | None = None
    turns: float | None = None
    turn_cap: float | None = None
    victory: str | None = None
    map: str | None = None
    seed: str | None = None
    url: str | None = None
    tags: dict[str, Scalar] | None = None
    void: bool | str | None = None
    neutral: bool | None = None
    weight: float | None = None
    count: float | None = None
    scores_are_times: bool | None = None  # in seconds
    excluded: Exclusion | None = None
    places_stated: bool | None = None  # its scores and other results alone would give other places
    seats: list[Seat] = []
