"""The types of what a player's card and a game's page show."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from placings.board.documents import HistoryPoint, Movement, Standing
from placings.games.types import Game


class View(Struct, frozen=True, gc=False):
    pass


class Meeting(View, frozen=True):
    """A player's seats against one opponent's, in rated games.

    `tied` pairs shared a place in a game that was not a draw. As in the fit they say nothing, so
    `actual` and `expected`, the share of pairs finished above, leave them out. A draw is a half.
    """

    opponent: str
    above: int
    below: int
    drawn: int
    tied: int
    actual: float | None
    expected: float | None


class Split(View, frozen=True):
    """A player's rated seats with one faction, or on one map."""

    value: str
    seats: int
    wins: int
    mean_place: float


class Result(View, frozen=True):
    """One rated game, from a player's side. With several seats, `place` is the best of them."""

    game: str
    place: int
    seats: int
    won: bool
    draw: bool
    forfeited: bool
    elo_change: float


class Card(Struct, frozen=True):
    """`position` is the player's index in `ratings.json`, and `gap_errors[i]` is the standard
    error of its gap to the player at index `i`, or null if they are not linked.

    `places` counts the games finished in each place, draws apart. `recent` is newest first. On a
    large board the lists stop short: `opponents` has the most often met of `opponents_met`.
    """

    schema: int
    position: int
    standing: Standing
    places: dict[int, int]
    draws: int
    forfeits: int
    recent: list[Result]
    history: list[HistoryPoint]
    movement: Movement
    opponents_met: int
    opponents: list[Meeting]
    factions: list[Split]
    maps: list[Split]
    gap_errors: list[float | None]


class Finish(View, frozen=True):
    """`seat` is an index into the game's seats; `place` is null in a game with no result."""

    seat: int
    player: str
    place: int | None
    score: float | None
    won: bool
    forfeited: bool


class Lineup(View, frozen=True):
    """A game as a list of games shows it: `order` may stop short of `seats`."""

    index: int  # among the board's games
    id: str
    slug: str
    finished_at: datetime | None
    excluded: str | None
    draw: bool
    seats: int
    order: list[Finish]


class Surprise(View, frozen=True):
    """A rated game against today's ratings, which were fit to it too.

    `ratings` and `chances` (of first place) follow the game's seats. Of the `pairs` of rivals
    with different places, the lower-rated finished above in `reversed`. It is an `upset` when
    first place went to a seat with under half of an even chance.
    """

    verdict: Literal["expected", "mild", "upset", "draw"]
    favourite: int
    ratings: list[float]
    chances: list[float]
    pairs: int
    reversed: int


class GameView(View, frozen=True):
    """`api/games/<slug>.json`. `record` is the game's line in `games.jsonl`."""

    schema: int
    slug: str
    record: Game
    weight: float | None
    order: list[Finish]
    surprise: Surprise | None
