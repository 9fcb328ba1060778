"""The types of the published figures. Ratings, ranges and effects are in rating points."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from placings.games.types import Exclusion
from placings.settings.types import Attribute, EloSettings

SCHEMA = 1
METHOD = "plackett-luce-1"

Status = Literal["ranked", "provisional", "unlinked"]
Verdict = Literal["inside", "outside", "too_few"]


class RunSettings(Struct, frozen=True):
    """All that a refit of `games.jsonl` needs. Valid as a settings file."""

    rating: Literal["plackett-luce", "elo"]
    anchor: str | None
    anchor_rating: float
    since: str | None
    provisional_below: int
    prior: float
    bootstrap: int
    adjust_for: list[Attribute]
    elo: EloSettings


class Run(Struct, frozen=True):
    method: str
    refit_at: datetime
    games: int
    input_hash: str
    version: str
    settings: RunSettings


class Standing(Struct, frozen=True):
    """A player's row on the board. `group` is 0, or the number of its unlinked group."""

    player: str
    slug: str
    status: Status
    group: int
    rank: int | None
    rank_low: int | None
    rank_high: int | None
    rating: float
    low: float
    high: float
    games: int
    wins: int
    elo: float
    priced_games: int
    cost: float | None
    cost_per_game: float | None
    cost_per_win: float | None


class Check(Struct, frozen=True):
    """How often the higher-rated seat of a pair was expected to finish above, and how often it did.

    `low` and `high` are the 95% band of `actual`; `verdict` says whether `predicted` lies in it.
    """

    pairs: int
    games: int
    predicted: float | None
    actual: float | None
    low: float | None
    high: float | None
    verdict: Verdict


class Bucket(Check, frozen=True):
    """The pairs whose rating gap is from `gap[0]` up to `gap[1]`, which is null for no limit."""

    gap: tuple[int, int | None]
    held_out: Check


class Effect(Struct, frozen=True):
    effect: float
    low: float
    high: float
    seats: int


class RatingsDocument(Struct, frozen=True):
    """`api/ratings.json`."""

    schema: int
    run: Run
    excluded: dict[Exclusion, int]
    players: list[Standing]
    calibration: list[Bucket]
    effects: dict[Attribute, dict[str, Effect]]


class HistoryPoint(Struct, frozen=True):
    """A player's rating from a refit on the first `games` rated games, with its curvature range."""

    games: int
    finished_at: datetime | None
    played: int
    rating: float
    low: float
    high: float


class Swing(Struct, frozen=True):
    """About how many points a game adds to a player's rating, against a fit without that game."""

    game: str
    points: float


class Change(Struct, frozen=True):
    """The move since the previous history point: `total` is `own` plus `others`.

    `own` is the move that the player's new games make when they alone are added.
    """

    total: float
    own: float
    own_games: int
    others: float
    other_games: int


class Movement(Struct, frozen=True):
    """Why a rating is where it is. `change` is null if there is no earlier point to compare."""

    change: Change | None
    lifted: list[Swing]
    lowered: list[Swing]


class Balance(Struct, frozen=True):
    """What the games show about one attribute, whether or not the ratings adjust for it.

    `inseparable` lists the values that cannot be told apart from the players who had them; they
    get no effect. If that leaves nothing to compare, `effects` is empty and it is `confounded`.
    """

    attribute: Attribute
    adjusted: bool
    confounded: bool
    clear: bool
    effects: dict[str, Effect]
    inseparable: list[str]
