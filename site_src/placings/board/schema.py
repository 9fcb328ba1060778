"""The types of every published figure. Ratings, ranges and effects are in rating points."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from placings.games.types import Exclusion, Game
from placings.settings.types import EloSettings, Wanted

SCHEMA = 1
METHOD = "plackett-luce-3"

Status = Literal["ranked", "provisional", "inactive", "unlinked"]
# Why the drift is what it is: the settings say so; `auto` estimated it from the games; some game
# has no date; or all are of one day, or all players have versions or are the anchor.
DriftReason = Literal["set", "evidence", "undated", "nothing_to_drift"]
Verdict = Literal["inside", "outside", "too_few"]


class RunSettings(Struct, frozen=True, omit_defaults=True):
    """All that a refit of `games.jsonl` needs. Valid as a settings file."""

    rating: Literal["plackett-luce", "elo"]
    anchor: str | None
    anchor_rating: float
    since: str | None
    lower_is_better: bool
    provisional_below: int
    prior: float
    bootstrap: int
    adjust_for: list[str]
    elo: EloSettings
    drift: float
    inactive_after: str
    retired: list[str] = []
    timezone: str | None = None
    where: dict[str, Wanted] = {}
    without: list[str] = []
    ratings_by: list[str] = []
    team_score: Literal["shared", "sum"] | None = None
    resample_by: str | None = None
    equal_weight: str | None = None
    columns: list[str] | None = None  # only those that add figures to the players' rows


class Run(Struct, frozen=True):
    """`input_hash` is of the rated games. `id` is of those, the settings and the method."""

    method: str
    refit_at: datetime
    games: int
    input_hash: str
    version: str
    settings: RunSettings
    drift_reason: DriftReason
    id: str


class Strength(Struct, frozen=True):
    """A player's rating at one value of an attribute, such as one side or one map."""

    rating: float
    low: float
    high: float
    games: int


By = dict[str, dict[str, Strength]]  # by attribute, then by value


class Standing(Struct, frozen=True, omit_defaults=True):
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
    elo: float | None  # None with counted results alone
    priced_games: int
    cost: float | None
    cost_per_game: float | None
    cost_per_win: float | None
    last_played: datetime | None
    version: str | None  # the newest, which the rating is of
    mean_place: float  # over its rated seats
    by: By | None = None  # with `ratings_by`
    # With `mean_score` among the `columns`. One score has no range.
    mean_score: float | None = None
    mean_score_low: float | None = None
    mean_score_high: float | None = None


def table_fields(players: list[Standing]) -> list[str]:
    """The fields of a flat table of the rows. Mean scores are among them only if there are any."""
    has_scores = any(row.mean_score is not None for row in players)
    fields = (field for field in Standing.__struct_fields__ if field != "by")
    return [field for field in fields if has_scores or not field.startswith("mean_score")]


class Link(Struct, frozen=True):
    """One link of a cycle, with the winner's record against the loser."""

    winner: str
    loser: str
    wins: int
    losses: int


class Record(Struct, frozen=True):
    """How often one player finished above another, below it, and level with it."""

    wins: int
    losses: int
    draws: int


class Comparison(Struct, frozen=True):
    """Player `a` against player `b`.

    `low` and `high` are the 95% confidence interval of the `gap` in rating, and `p` is its
    two-sided p-value. `chance` is that of `a` finishing above `b` in their next game.
    `games_needed` more games between them would bring `p` under 0.05 four times in five, if the gap
    is as it seems. It is 0 once the gap is settled, and null if there is none.
    """

    a: str
    b: str
    gap: float
    low: float
    high: float
    p: float
    chance: float
    record: Record
    games_needed: int | None


class Comparisons(Struct, frozen=True):
    """A card's `Comparison` with the player at each index of `ratings.json` before its own.

    `margin` is the distance from the gap to either end of its interval.
    """

    margin: list[float | None]
    p: list[float | None]
    chance: list[float | None]
    games_needed: list[int | None]


class Stat(Struct, frozen=True):
    """One of a player's stats, over its rated seats that give it. `board_mean` is everyone's."""

    seats: int
    mean: float
    lowest: float
    highest: float
    board_mean: float


class EloPoint(Struct, frozen=True):
    """A player's Elo after its first `played` games, in the order in which Elo takes them."""

    played: int
    finished_at: datetime | None
    elo: float


class Check(Struct, frozen=True):
    """How often the higher-rated seat of a pair was expected to finish above, and how often it did.

    `low` and `high` are the 95% range of `actual`; `verdict` says whether `predicted` lies in it.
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


class Rival(Struct, frozen=True):
    """Another way to predict, and how far its log-loss is `behind` ours, with a 95% `margin`."""

    log_loss: float
    behind: float
    margin: float


class ForecastScores(Struct, frozen=True):
    """The mean log-loss of a held-out pair of sides. Lower is better."""

    games: int
    pairs: int
    log_loss: float
    coin: Rival
    elo: Rival | None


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
    effects: dict[str, dict[str, Effect]]
    cycle: list[Link]  # the strongest, if the games clearly show one


class HistoryPoint(Struct, frozen=True):
    """A player's rating and range from a refit on the first `games`, with no bootstrap.

    Where strengths change, it is instead the fit of all the games, at the time of that game.
    """

    games: int
    finished_at: datetime | None
    played: int
    rating: float
    low: float
    high: float


class Step(Struct, frozen=True):
    """From the version before. It is `clear` if its range leaves out zero."""

    points: float
    low: float
    high: float
    clear: bool


class Version(Struct, frozen=True):
    """`version` is null for the seats that gave none."""

    version: str | None
    first_played: datetime | None
    games: int
    rating: float
    low: float
    high: float
    step: Step | None


class Swing(Struct, frozen=True):
    """The points of a `Row`, under the latest of the player's games in it."""

    game: str
    points: float


class Expectation(Struct, frozen=True):
    """The place that the ratings before a game expected of the player's side, on average.

    With two sides, 1.3 is a 70% chance to win.
    """

    game: str
    expected: float


class Row(Struct, frozen=True):
    """The rating after a stretch of games, less the rating before it.

    The stretch is one of the player's games. On a board too large to refit after each, it may
    have several, and `other_games` of other players. `results` has those of its own that the
    card names. It `joins` if the player had no rating on today's scale before it, and one after.
    """

    points: float
    own_games: int
    other_games: int
    joins: bool
    results: list[Expectation]


class Change(Struct, frozen=True):
    """From the rating `before` some games to that of now: `total` is `own` plus `others`.

    They are the games that are new since the previous site, or else the player's latest. `own` is
    the sum of the rows, and `others` is the rest. Since a previous site, `before` is the rating
    that it showed, and the move is `revised` if more than new games made it: a voided game, a
    setting, or a number that `auto` estimates. A player with no game yet counts as at the origin.
    """

    total: float
    own: float
    own_games: int
    others: float
    other_games: int
    since_previous_site: bool
    revised: bool
    before: float
    revision: float  # the part of `others` that makes it `revised`
    rescaled: bool  # whether the player's group was on a scale of its own before


class Previous(Struct, frozen=True):
    """`api/previous.json`: what the last different site showed, and the rated games new since."""

    ratings: dict[str, float] = {}
    new_games: list[str] = []
    elo: dict[str, float] = {}  # where Elo ranks the board


class Movement(Struct, frozen=True):
    """Why a rating moved, in Elo where that ranks the board. `change` is null with no period.

    `rows` are oldest first. `games` names the latest of the player's own games in them, newest
    first. `lifted` and `lowered` have the rows again, the largest first.
    """

    change: Change | None
    lifted: list[Swing]
    lowered: list[Swing]
    games: list[str]
    rows: list[Row]


class Balance(Struct, frozen=True):
    """What the games show about one attribute, whether or not the ratings adjust for it.

    `inseparable` lists the values that cannot be told apart from the players who had them; they
    get no effect. If that leaves nothing to compare, `effects` is empty and it is `confounded`.
    It is also `redundant` if the cause is not the players: other effects cover it, or it never
    differs between the sides of a game.
    """

    attribute: str
    adjusted: bool
    confounded: bool
    redundant: bool
    clear: bool
    effects: dict[str, Effect]
    inseparable: list[str]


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


class Partner(View, frozen=True):
    """A player's rated games on one side with another.

    `actual` and `expected` are the share of opposing sides that they finished above, counted as in
    a `Meeting`.
    """

    partner: str
    games: int
    wins: int
    actual: float | None
    expected: float | None


class Split(View, frozen=True):
    """A player's rated seats with one faction, side or role, or on one map."""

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
    sides: int
    dnf: bool  # it did not finish, and so `place` is behind all who did


class Forecast(View, frozen=True):
    """A player's strength as the forecaster has it, in points above the middle, and its error.

    One finishes above another with the odds of their gap over √(1 + π(e₁² + e₂²) / (8 × 173.7²)),
    apart from any match-up between them.
    """

    strength: float
    error: float


class Card(Struct, frozen=True):
    """`position` is the player's index in `ratings.json`, and `gap_errors[i]` is the standard
    error of its gap to the player at index `i`, or null if they are not linked.

    `places` counts the games finished in each place, draws apart. `recent` is newest first. On a
    large board the lists stop short: `opponents` has the most often met of `opponents_met`,
    and `partners` likewise.
    """

    schema: int
    stats: dict[str, Stat]
    elo_history: list[EloPoint]  # where Elo ranks the board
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
    partners_met: int
    partners: list[Partner]
    teams: list[Split]
    roles: list[Split]
    versions: list[Version]
    peak: HistoryPoint | None  # of the fitted path, where strengths change
    forecast: Forecast
    comparisons: Comparisons


class Finish(View, frozen=True):
    """`seat` is an index into the game's seats; `place` is null in a game with no result.

    `place`, `won` and `forfeited` are those of the seat's side.
    """

    seat: int
    player: str
    place: int | None
    score: float | None
    won: bool
    forfeited: bool


class Side(View, frozen=True):
    """The seats of a game that have one `team`, or a seat that has none.

    `seats` are indices into the game's seats, and `players` has the name in each. `name` is the
    label that pages show: null if `team` only gives the result, numbers the sides or lists players.
    """

    team: str | None
    name: str | None
    seats: list[int]
    players: list[str]
    place: int | None
    score: float | None
    won: bool
    forfeited: bool


class Lineup(View, frozen=True):
    """A game as a list shows it: `order` may stop short of `seats`, and `sides` of `side_count`.

    A game of single players has no `sides`, unless the board rates teams.
    """

    index: int  # among the board's games
    id: str
    slug: str
    finished_at: datetime | None
    excluded: str | None
    draw: bool
    seats: int
    order: list[Finish]
    side_count: int
    sides: list[Side]


class Surprise(View, frozen=True):
    """A rated game against a forecast that was made without it, and against today's ratings.

    `ratings` and `chances` (of first place) follow the game's seats, each with its side's. The
    `favourite` is the first seat with the best chance. It is an `upset` when first place went to a
    side with under half of an even chance. Of the `pairs` of rival sides with different places, the
    lower-rated finished above in `reversed`.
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
    sides: list[Side]
