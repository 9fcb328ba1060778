"""Which features a board uses, and who leads it. Templates have these as `facts`."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from statistics import median_high

import numpy as np

from placings.board.board import Board
from placings.board.schema import Standing, Version
from placings.games.names import name_key
from placings.games.table import Column
from placings.settings.types import ColumnSettings, columns_of
from placings.support.arrays import Ints

# For `Facts.order_in_doubt`.
_FEW_GAMES_IN_ALL = 30
_PLENTY_OF_GAMES_EACH = 100
_SETTLED_SHARE_OF_PAIRS = 2 / 3
_MOST_PLAYERS_COMPARED = 400


@dataclass(frozen=True, eq=False)
class Facts:
    board: Board

    # The players, in the board's order

    @cached_property
    def ranked(self) -> list[Standing]:
        return [row for row in self.board.players if row.status == "ranked"]

    @cached_property
    def active(self) -> list[Standing]:
        """The players who still play, and are on the board's main scale."""
        return [row for row in self.board.players if row.status in ("ranked", "provisional")]

    @cached_property
    def retired(self) -> set[str]:
        """The inactive players whom the `retired` setting names."""
        keys = set(map(name_key, self.board.document.run.settings.retired))
        inactive = (row.player for row in self.board.players if row.status == "inactive")
        return {player for player in inactive if name_key(player) in keys}

    @cached_property
    def lineages(self) -> dict[str, list[Version]]:
        """The versions of each player that has two or more."""
        return {name: found for name, found in self.board.versions.items() if len(found) > 1}

    @cached_property
    def challengers(self) -> list[Standing]:
        """The ranked players who are not clearly worse than the first."""
        if not self.ranked or self.board.fit is None:
            return []
        indices = self._indices(self.ranked)
        (is_behind,) = self.board.fit.gaps.clearly_ahead(indices[:1], indices[1:])
        return [row for row, behind in zip(self.ranked[1:], is_behind, strict=True) if not behind]

    @cached_property
    def order_in_doubt(self) -> bool:
        """Whether the games are few, and also fail to separate many pairs of players."""
        board = self.board
        players = self.ranked if len(self.ranked) > 1 else self.active
        if board.fit is None or len(players) < 2:
            return False
        # One-sided games make `games_to_separate` vast, so it is capped.
        enough_each = min(board.games_to_separate or _PLENTY_OF_GAMES_EACH, _PLENTY_OF_GAMES_EACH)
        typical_games = median_high(row.games for row in players)
        if typical_games >= enough_each and board.document.run.games >= _FEW_GAMES_IN_ALL:
            return False
        sample = self._indices(players[:: 1 + (len(players) - 1) // _MOST_PLAYERS_COMPARED])
        clear_pairs = int(board.fit.gaps.clearly_ahead(sample, sample).sum())
        return clear_pairs < _SETTLED_SHARE_OF_PAIRS * len(sample) * (len(sample) - 1) / 2

    # The ratings

    @cached_property
    def by_elo(self) -> bool:
        return self.board.settings.rating == "elo"

    @cached_property
    def shows_elo(self) -> bool:
        """Whether pages show Elo: if it ranks the board or is a column, and says something."""
        return (self.by_elo or "elo" in self.columns) and not self.self_play

    @cached_property
    def shows_rating(self) -> bool:
        """The same for the refit rating."""
        return not self.by_elo or "rating" in self.columns

    @cached_property
    def columns(self) -> dict[str, ColumnSettings]:
        return columns_of(self.board.settings)

    @cached_property
    def anchor_rating(self) -> float | None:
        """The rating at which the anchor is held; None if the board has no anchor."""
        settings = self.board.document.run.settings
        return None if settings.anchor is None else settings.anchor_rating

    @cached_property
    def drift(self) -> float:
        """The drift, in points a year. It is 0, whatever the setting, if nobody could drift."""
        return self.board.fit.drift if self.board.fit else 0

    @cached_property
    def changes(self) -> bool:
        """Whether strengths change, by a drift or by versions."""
        return bool(self.drift or self.lineages)

    @cached_property
    def split_by(self) -> list[str]:
        """The attributes of `ratings_by` that gave ratings to active players."""
        found = {name for row in self.active for name in row.by or ()}
        return [name for name in self.board.document.run.settings.ratings_by if name in found]

    # The games

    @cached_property
    def self_play(self) -> bool:
        """Whether every game is between versions of one player, so wins and Elo say nothing."""
        return len(self.board.players) == 1

    @cached_property
    def teams(self) -> bool:
        """Whether a side of some rated game has several seats."""
        return self.board.rated.results.has_teams

    @cached_property
    def most_sides(self) -> int:
        """The most sides that any rated game has."""
        return int(self.board.rated.results.sides.sizes.max(initial=0))

    @cached_property
    def duels(self) -> bool:
        """Whether each rated game has two sides, and is either drawn or won by the one in first."""
        results, won = self.board.rated.results, self.board.outcomes.winner[self.board.rated.seats]
        came_first = (results.place == 1) & ~results.draw[results.game]
        return self.most_sides == 2 and bool((won == came_first).all())

    @cached_property
    def on_several_sides(self) -> bool:
        """Whether a player ever sat on more than one side of a rated game."""
        results = self.board.rated.results
        return bool((results.first_on_side & ~results.first_seats).any())

    @cached_property
    def draws(self) -> bool:
        """Whether all the sides of some rated game tied."""
        return bool(self.board.rated.results.draw.any())

    @cached_property
    def ties(self) -> bool:
        """Whether any sides of a rated game shared a place, in a draw or not."""
        sides = self.board.rated.results.sides
        # Without a tie, the places of n sides add up to 1 + 2 + ... + n.
        totals = np.bincount(sides.game, sides.place)
        return bool((totals != sides.sizes * (sides.sizes + 1) / 2).any())

    @cached_property
    def has_sequence(self) -> bool:
        """Whether any games have an order of play, as Elo and form need. Totals have none."""
        return bool(self.board.rated.in_sequence.any())

    @cached_property
    def has_costs(self) -> bool:
        return any(row.cost is not None for row in self.board.players)

    @cached_property
    def dates(self) -> tuple[datetime, datetime] | None:
        """The earliest and the latest date of a rated game; None if none has a date."""
        dates = self.board.games.column("finished_at")[self.board.rated.games]
        dates = dates[~np.isnat(dates)]
        return (dates.min().item(), dates.max().item()) if len(dates) else None

    @cached_property
    def is_dated(self) -> bool:
        """Whether every game has a date. If not, the last ones need not be the latest."""
        return not np.isnat(self.board.games.column("finished_at")).any()

    @cached_property
    def titles(self) -> Column:
        """By game, what was played, such as Catan: the tag `game`. None if it has no such tag."""
        tags = self.board.games.column("tags")
        titles = np.full(len(tags), None)
        for game in np.flatnonzero(tags.astype(bool)).tolist():
            if "game" in tags[game]:
                titles[game] = str(tags[game]["game"])
        return titles

    @cached_property
    def has_titles(self) -> bool:
        return bool(self.titles.astype(bool).any())

    @cached_property
    def fields(self) -> set[str]:
        """The fields that some game or seat has."""
        return set(filter(self.board.entries.has, self.board.entries.columns))

    def _indices(self, rows: list[Standing]) -> Ints:
        """The players' indices in the fit."""
        return np.array([self.board.rated.index_of[row.player] for row in rows])
