"""What a board's games show and use, so that its pages say only what is true of it."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import compress
from statistics import fmean
from typing import NamedTuple

import numpy as np

from placings.board.board import Board
from placings.board.games import game_views
from placings.board.schema import Change, Side, Standing, Version
from placings.board.side_names import joined, roster
from placings.games.names import name_key
from placings.games.rules import forfeits
from placings.games.types import Game
from placings.rating.forecast import tenths, win_chance
from placings.support.arrays import Floats, distinct_ragged_rows, offsets_of

_ONE_SIDED = 0.85  # the mean chance of the higher-rated in a pair


class Duel(NamedTuple):
    opponent: str
    elo: float
    expected: float
    result: float
    gain: float
    roster: list[str]  # empty if the opponent goes by its side's label


class EloExample(NamedTuple):
    """The newest rated game, as a player who came first saw it.

    In a team game `side` is the player's, `duels` are that side's, and `side_elo` is its mean.
    """

    game: Game
    number: int
    player: str
    before: float
    after: float
    k: float
    duels: list[Duel]
    sides: int
    side: list[str] | None
    side_elo: float
    on_other_sides: bool


@dataclass(frozen=True, eq=False)
class Facts:
    board: Board

    @cached_property
    def by_elo(self) -> bool:
        return self.board.settings.rating == "elo"

    @cached_property
    def shows_elo(self) -> bool:
        """False if the `columns` setting leaves it out, or it says nothing."""
        columns = self.board.settings.columns
        return (self.by_elo or columns is None or "elo" in columns) and not self.self_play

    @cached_property
    def loosely_tied(self) -> set[str]:
        """The provisional players with enough games, too few of which link them to the rest."""
        enough, players = self.board.settings.provisional_below, self.board.players
        return {s.player for s in players if s.status == "provisional" and s.games >= enough}

    @cached_property
    def is_one_sided(self) -> bool:
        """Such games tell nothing of how many it takes to separate two players who are close."""
        buckets = self.board.document.calibration
        expected = sum(bucket.pairs * (bucket.predicted or 0) for bucket in buckets)
        return expected > _ONE_SIDED * sum(bucket.pairs for bucket in buckets)

    @cached_property
    def is_over(self) -> bool:
        """Whether this is a season that had ended by the time of the build."""
        settings, now = self.board.settings, self.board.document.run.refit_at.replace(tzinfo=None)
        ends = (rule.until for rule in settings.boards if rule.name == self.board.name)
        return any(end and end.utc(settings.timezone) <= now for end in ends)

    @cached_property
    def ranked(self) -> list[Standing]:
        return [standing for standing in self.board.players if standing.status == "ranked"]

    @cached_property
    def active(self) -> list[Standing]:
        """Those on the board's own scale who still play."""
        return [s for s in self.board.players if s.status in ("ranked", "provisional")]

    @cached_property
    def inactive(self) -> list[Standing]:
        return [standing for standing in self.board.players if standing.status == "inactive"]

    @cached_property
    def retired(self) -> set[str]:
        """The inactive players whom the settings name."""
        named = set(map(name_key, self.board.document.run.settings.retired))
        return {s.player for s in self.inactive if name_key(s.player) in named}

    @cached_property
    def changes(self) -> bool:
        """Whether strengths change, by a drift or by versions."""
        return bool(self.board.fit and self.board.fit.changes)

    @cached_property
    def drift(self) -> float:
        """The setting's, unless there was nobody to drift or no time to do it in."""
        return self.board.fit.drift if self.board.fit else 0

    @cached_property
    def drifting(self) -> set[str]:
        fit = self.board.fit
        return set(compress(self.board.rated.names, fit.drifting)) if fit else set()

    @cached_property
    def lineages(self) -> dict[str, list[Version]]:
        """Of the players with two versions or more, in the board's order."""
        found = ((s.player, self.board.versions.get(s.player, [])) for s in self.board.players)
        return {name: versions for name, versions in found if len(versions) > 1}

    @cached_property
    def self_play(self) -> bool:
        """Whether every game is between versions of one player, so wins and Elo say nothing."""
        return len(self.board.players) == 1

    @cached_property
    def own_ratings(self) -> Floats:
        """By seat of a rated game: its player's rating at the time, with no effects."""
        fit, rated = self.board.fit, self.board.rated
        ratings = np.full(len(self.board.games.player), np.nan)
        if fit and fit.changes:
            ratings[rated.seats] = tenths(fit.paths.seat_ratings)
        elif fit:
            ratings[rated.seats] = tenths(fit.ratings.value)[rated.results.player]
        return ratings

    @cached_property
    def leaders(self) -> list[Standing]:
        return [standing for standing in self.ranked if standing.rank == 1]

    @cached_property
    def challengers(self) -> list[Standing]:
        """The ranked players who are not clearly worse than the first, by its rank range's test."""
        if not self.ranked or self.board.fit is None:
            return []
        ranked = np.array([self.board.rated.index_of[standing.player] for standing in self.ranked])
        (clear,) = self.board.fit.gaps.clearly_ahead(ranked[:1], ranked[1:])
        return [standing for standing, out in zip(self.ranked[1:], clear, strict=True) if not out]

    @cached_property
    def statuses(self) -> set[str]:
        return {standing.status for standing in self.board.players}

    @cached_property
    def median_games(self) -> int:
        counts = sorted(s.games for s in self.board.players if s.status != "inactive")
        return counts[len(counts) // 2] if counts else 0

    @cached_property
    def seats(self) -> tuple[int, int]:
        """The fewest and the most in a rated game."""
        sizes = self.board.rated.results.sizes
        return (int(sizes.min()), int(sizes.max())) if len(sizes) else (0, 0)

    @cached_property
    def teams(self) -> bool:
        """Whether a side of some rated game has several seats."""
        return self.board.rated.results.has_teams

    @cached_property
    def sides(self) -> tuple[int, int]:
        """The fewest and the most in a rated game."""
        sizes = self.board.rated.results.sides.sizes
        return (int(sizes.min()), int(sizes.max())) if len(sizes) else (0, 0)

    @cached_property
    def side_sizes(self) -> tuple[int, int]:
        """The fewest and the most seats on a side of a rated game."""
        sizes = np.diff(self.board.rated.results.side_offsets)
        return (int(sizes.min()), int(sizes.max())) if len(sizes) else (0, 0)

    @cached_property
    def usual_side(self) -> int:
        """The size of side that most seats with a partner were on."""
        sizes = np.diff(self.board.rated.results.side_offsets)
        return int(np.bincount(sizes, sizes * (sizes > 1)).argmax())

    @cached_property
    def summed_scores(self) -> bool:
        """Whether seats have scores of their own, rather than their side's."""
        totals = self.board.sides.column("score")[self.board.outcomes.side]
        return bool((np.abs(totals - self.board.entries.column("score")) > 0).any())

    @cached_property
    def constant_partners(self) -> dict[str, list[str]]:
        """For each player who has any, those who were on exactly the same sides."""
        results, names = self.board.rated.results, self.board.rated.names
        if not self.teams:
            return {}
        sides = results.side[np.argsort(results.player, kind="stable")]
        _, group = distinct_ragged_rows(sides, offsets_of(np.bincount(results.player)))
        groups: dict[int, list[str]] = {}
        for name, number in zip(names, group.tolist(), strict=True):
            groups.setdefault(number, []).append(name)
        together = (own for own in groups.values() if len(own) > 1)
        return {name: [n for n in own if n != name] for own in together for name in own}

    @cached_property
    def covered_effects(self) -> list[str]:
        """Of side and size, those that vary but have no effect, because another one serves."""
        effects = self.board.fit.effects if self.board.fit else {}
        return [name for name in ("team", "size") if name in effects and not effects[name].block]

    @cached_property
    def neutral_games(self) -> int:
        return int(self.board.games.column("neutral")[self.board.rated.games].astype(bool).sum())

    @cached_property
    def weights(self) -> tuple[int, float, float] | None:
        """How many rated games have a weight other than 1, and the least and most of those."""
        weights = self.board.rated.results.weight
        weights = weights[weights != 1]
        return (len(weights), float(weights.min()), float(weights.max())) if len(weights) else None

    @cached_property
    def counted_games(self) -> int:
        return int((~self.board.rated.in_sequence).sum())

    @cached_property
    def split_by(self) -> list[str]:
        """The attributes of `ratings_by` that gave ratings to active players."""
        found = {name for s in self.active if s.by for name in s.by}
        return [name for name in self.board.document.run.settings.ratings_by if name in found]

    @cached_property
    def duels(self) -> bool:
        """Whether each rated game has two sides, and is either drawn or won by the one in first."""
        results, won = self.board.rated.results, self.board.outcomes.winner[self.board.rated.seats]
        first = (results.place == 1) & ~results.draw[results.game]
        return self.sides == (2, 2) and bool((won == first).all())

    @cached_property
    def ignored_effects(self) -> list[str]:
        """The attributes that clearly matter, though the ratings do not allow for them."""
        return [b.attribute for b in self.board.balance if b.clear and not b.adjusted]

    @cached_property
    def dates(self) -> tuple[datetime, datetime] | None:
        """Of the first and the last rated game that has one."""
        dates = self.board.games.column("finished_at")[self.board.rated.games]
        dates = dates[~np.isnat(dates)]
        return (dates.min().item(), dates.max().item()) if len(dates) else None

    @cached_property
    def all_rated_are_dated(self) -> bool:
        return self.board.careers.timeline.day is not None

    @cached_property
    def is_dated(self) -> bool:
        """Whether the games are in time order. If not, the last ones need not be the latest."""
        return not np.isnat(self.board.games.column("finished_at")).any()

    @cached_property
    def has_sequence(self) -> bool:
        """Whether there are games for Elo and form, which counted results are not."""
        return bool(self.board.rated.in_sequence.any())

    @cached_property
    def fields(self) -> set[str]:
        """The fields that some game has. `place` counts only where it decides the order."""
        fields = {name for name in self.board.entries.columns if self.board.entries.has(name)}
        return fields if np.any(self.board.stated_places) else fields - {"place"}

    @cached_property
    def draws(self) -> int:
        return int(self.board.rated.results.draw.sum())

    @cached_property
    def games_with_ties(self) -> int:
        """Draws apart. Only a clear order's places add up to 1 + 2 + ... + sides."""
        results = self.board.rated.results.sides
        total = np.bincount(results.game, results.place)
        return int((2 * total != results.sizes * (results.sizes + 1)).sum()) - self.draws

    @cached_property
    def forfeits(self) -> int:
        return int(self.board.rated.results.sides.forfeited.sum())

    @cached_property
    def quitters(self) -> int:
        """The seats that dropped out of a rated game while their side played on."""
        quit_alone = forfeits(self.board.entries) & ~self.board.outcomes.forfeited
        return int(quit_alone[self.board.rated.seats].sum())

    @cached_property
    def split_players(self) -> bool:
        """Whether a player ever sat on several sides of a rated game."""
        results = self.board.rated.results
        return bool((results.first_on_side & ~results.first_seats).any())

    @cached_property
    def shared_seats(self) -> bool:
        """Whether a player ever held several seats in a rated game."""
        return not self.board.rated.results.first_seats.all()

    @cached_property
    def priced_seats(self) -> int:
        return int((~np.isnan(self.board.games.column("cost")[self.board.rated.seats])).sum())

    @cached_property
    def total_cost(self) -> float:
        return float(np.nansum(self.board.games.column("cost")[self.board.rated.seats]))

    @cached_property
    def bystander(self) -> tuple[str, Change] | None:
        """The player whom other people's games last moved most, by a point or more."""
        changes = [
            (n, m.change)
            for n, m in self.board.movements.items()
            if m.change and not m.change.revised
        ]
        moved = [(name, change) for name, change in changes if abs(change.others) >= 1]
        return max(moved, key=lambda item: abs(item[1].others), default=None)

    @cached_property
    def elo_example(self) -> EloExample | None:
        if not self.has_sequence:
            return None
        last = self.board.rated.games[self.board.rated.in_sequence][-1:]
        (view,) = game_views(self.board, last)
        game, sides, first = view.record, view.sides, view.sides[0]
        elsewhere = {player for side in sides[1:] for player in side.players}
        seats = [game.seats[index] for index in first.seats]
        seat = min(seats, key=lambda seat: seat.player in elsewhere)
        k, is_solo = self.board.settings.elo.k / (len(sides) - 1), len(sides) == len(game.seats)

        def elo(side: Side) -> float:
            return fmean(game.seats[index].elo_before or 0 for index in side.seats)

        duels, listed = [], sorted(sides, key=lambda side: side.seats)
        for own in [s for s in listed if s.players == first.players] if is_solo else [first]:
            for rival in (s for s in listed if sorted(s.players) != sorted(own.players)):
                expected = float(win_chance(elo(own) - elo(rival)))
                result = (1 + float(np.sign((rival.place or 0) - (own.place or 0)))) / 2
                sizes = len(set(own.players)), len(set(rival.players))
                gain = k * (result - expected) * min(sizes) / sizes[0]
                label = rival.name if rival.seats[2:] else None
                names = [] if label else roster(rival)
                duels.append(
                    Duel(label or joined(names), elo(rival), expected, result, gain, names)
                )
        if not duels:  # between versions of one player
            return None
        before, after = seat.elo_before or 0, seat.elo_after or 0
        side = None if is_solo else roster(first), elo(first), seat.player in elsewhere
        number = int(last[0]) + 1
        return EloExample(game, number, seat.player, before, after, k, duels, len(sides), *side)
