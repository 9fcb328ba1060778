"""The games of a board that count, as the model takes them, and their hash."""

from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256

import msgspec
import numpy as np

from placings.board.schema import METHOD, RunSettings
from placings.games.rules import Outcomes
from placings.games.table import Games
from placings.rating import Fit, Results
from placings.rating.elo import Elo, sequential_elo
from placings.settings.types import EloSettings
from placings.support.arrays import Bools, Floats, Ints, offsets_of


@dataclass(frozen=True, eq=False)
class Rated:
    """The games that count. Its players are only those who have one, in order of name."""

    games: Ints  # indices into the board's games
    seats: Ints  # indices into the board's seats, with each side's together
    names: list[str]
    results: Results
    in_sequence: Bools  # per rated game; a counted result has no place in the order of play

    @cached_property
    def index_of(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.names)}

    def elo(self, rule: EloSettings, position: Ints, only: Bools | bool = True) -> "EloStamps":
        """`position` gives each of the board's games its index in the files' order."""
        games = np.flatnonzero(self.in_sequence & only)
        if rule.order == "file":
            games = games[np.argsort(position[self.games[games]])]
        results, seats = self.results.take(games)
        return EloStamps(sequential_elo(results, rule.start, rule.k), games, seats, len(self.seats))


@dataclass(frozen=True, eq=False)
class EloStamps:
    """Elo for each rated seat, in whatever order it took them. NaN in counted results."""

    run: Elo
    order: Ints  # the rated games that it took
    seats: Ints  # of those
    length: int

    @property
    def final(self) -> Floats:
        played = np.bincount(self.run.player, minlength=len(self.run.final)) > 0
        return np.where(played, self.run.final, np.nan)

    @cached_property
    def before(self) -> Floats:
        return self._on_rated_seats(self.run.before)

    @cached_property
    def after(self) -> Floats:
        return self._on_rated_seats(self.run.after)

    def _on_rated_seats(self, values: Floats) -> Floats:
        column = np.full(self.length, np.nan)
        column[self.seats] = values
        return column


def rated_games(games: Games, outcomes: Outcomes) -> Rated:
    kept = np.flatnonzero(outcomes.rated)
    seats = np.flatnonzero(outcomes.rated[games.game_of_seat])
    seats = seats[np.argsort(outcomes.side[seats], kind="stable")]
    player = games.player[seats]
    present = np.bincount(player, minlength=len(games.names)) > 0
    results = Results(
        players=int(present.sum()),
        offsets=offsets_of(games.sizes[kept]),
        weight=outcomes.weight[kept],
        share_played=outcomes.share_played[kept],
        player=(np.cumsum(present) - 1)[player],
        place=outcomes.place[seats],
        forfeited=outcomes.forfeited[seats],
        levels=np.zeros((len(seats), 0), np.int64),
        side_offsets=np.flatnonzero(np.diff(outcomes.side[seats], prepend=-1, append=-2)),
    )
    names = [games.names[code] for code in np.flatnonzero(present)]
    return Rated(kept, seats, names, results, np.isnan(games.column("count")[kept]))


def run_id(of_games: str, settings: RunSettings, elo: Floats) -> str:
    """SHA-256 of the method, the input hash and the settings; and of Elo, where that ranks."""
    # As they would be read back, so that 0 and 0.0 hash alike.
    settings = msgspec.json.decode(msgspec.json.encode(settings), type=RunSettings)
    form: list[object] = [METHOD, of_games, msgspec.structs.replace(settings, columns=None)]
    if settings.rating == "elo":
        form.append(elo.tolist())
    return sha256(msgspec.json.encode(form, order="sorted")).hexdigest()[:16]


def input_hash(rated: Rated, fit: Fit | None) -> str:
    """SHA-256 of the canonical form that docs/method.md sets out."""
    form: list[object] = [rated.names]
    if fit:
        form.append({name: found.levels for name, found in fit.effects.items() if found.labels})
        # Encoding each column at once keeps only one of them in memory as a list.
        form += [msgspec.Raw(msgspec.json.encode(c.tolist())) for c in fit.canonical_columns()]
    return sha256(msgspec.json.encode(form)).hexdigest()[:16]
