"""Each player's card: places, form, opponents, partners, stats, and results by attribute."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

import numpy as np

from placings.board.board import Board
from placings.board.comparisons import Figures, figures
from placings.board.head_to_head import Meetings, Partners
from placings.board.history import elo_runs
from placings.board.schema import (
    SCHEMA,
    Card,
    Comparisons,
    Forecast,
    HistoryPoint,
    Result,
    Split,
    Stat,
)
from placings.board.stats import stat_summaries
from placings.games.names import coded_labels
from placings.rating.forecast import POINTS, tenths
from placings.support.arrays import Bools, Ints, distinct_rows, nulled, offsets_of

# These keep the cards' total size in proportion to the players, not to their square.
RECENT_GAMES = 30
MOST_OPPONENTS = 300
MOST_GAP_ERRORS = 400
MOST_SPLITS = 50


class Cards:
    """Iterating gives the board's cards in its order, one at a time."""

    def __init__(self, board: Board) -> None:
        self.board = board
        self.meetings = Meetings(board)
        results = board.rated.results
        # An appearance is one player in one game; they sort by player, then by game.
        self._seat, appearance = distinct_rows(np.column_stack([results.player, results.game]))
        self._place = np.full(len(self._seat), np.iinfo(np.int64).max)
        np.minimum.at(self._place, appearance, results.place)
        self._won, self._forfeited = (
            np.bincount(appearance, flags) > 0 for flags in (self._winner, results.forfeited)
        )
        self._dnf = np.bincount(appearance, ~board.unfinished[board.rated.seats]) == 0
        self._offsets = offsets_of(np.bincount(results.player[self._seat]))

    def __len__(self) -> int:
        return len(self.board.with_card)

    def __iter__(self) -> Iterator[Card]:
        return self.each(slice(None))

    def each(self, share: slice) -> Iterator[Card]:
        """The cards at those positions on the board."""
        board, results = self.board, self.board.rated.results
        positions, players = range(len(self))[share], self._players
        if board.fit is None or not positions:
            return
        compared = figures(board, np.array(players[share]), np.array(players[:MOST_GAP_ERRORS]))
        factions, maps, roles = map(self._splits, ("faction", "map", "role"))
        # Labels that name clubs or line-ups are no side to have a record on.
        teams = self._splits("team") if board.fixed_sides.labels else defaultdict(list)
        mean, variance = board.fit.forecaster.players
        forecasts = tenths(POINTS * np.column_stack([mean, np.sqrt(variance)])).tolist()
        partners = Partners(board) if results.has_teams else None
        runs = (
            elo_runs(board.entries, board.rated, board.elo)
            if board.settings.rating == "elo"
            else None
        )
        for row, position in enumerate(positions):
            standing, player = board.players[position], players[position]
            appearances = slice(*self._offsets[player : player + 2])
            drawn = results.draw[results.game[self._seat[appearances]]]
            places = np.bincount(self._place[appearances][~drawn]).tolist()
            yield Card(
                SCHEMA,
                stats=dict(islice(self.stats[standing.player].items(), MOST_SPLITS)),
                elo_history=runs[standing.player].points() if runs else [],
                position=position,
                standing=standing,
                places={place: count for place, count in enumerate(places) if count},
                draws=int(drawn.sum()),
                forfeits=int(self._forfeited[appearances].sum()),
                recent=self.recent(standing.player, RECENT_GAMES),
                history=board.history[standing.player],
                movement=board.movements[standing.player],
                opponents_met=self.meetings.opponents_met(player),
                opponents=self.meetings.most_met(player, MOST_OPPONENTS),
                factions=factions[player],
                maps=maps[player],
                gap_errors=nulled(compared.error[row]),
                partners_met=partners.partners_met(player) if partners else 0,
                partners=partners.most_met(player, MOST_OPPONENTS) if partners else [],
                teams=teams[player],
                roles=roles[player],
                versions=board.versions.get(standing.player, []),
                peak=_peak(board, standing.player),
                forecast=Forecast(*forecasts[player]),
                comparisons=_with_those_ahead(compared, row, position),
            )

    @cached_property
    def stats(self) -> dict[str, dict[str, Stat]]:
        return stat_summaries(self.board)

    def recent(self, name: str, most: int) -> list[Result]:
        rated = self.board.rated
        start, stop = self._offsets[rated.index_of[name] :][:2].tolist()
        appearances = np.arange(stop - 1, start - 1, -1)
        appearances = appearances[rated.in_sequence[rated.results.game[self._seat[appearances]]]][
            :most
        ]
        seats = self._seat[appearances]
        games = rated.results.game[seats]
        columns = (
            self.board.games.column("id")[rated.games[games]],
            self._place[appearances],
            rated.results.sizes[games],
            self._won[appearances],
            rated.results.draw[games],
            self._forfeited[appearances],
            tenths(self.board.elo.after[seats] - self.board.elo.before[seats]),
            rated.results.sides.sizes[games],
            self._dnf[appearances],
        )
        return list(map(Result, *(column.tolist() for column in columns)))

    def dnf_places(self, name: str) -> Counter[int]:
        """The places that a player was given for the games that it did not finish."""
        player, results = self.board.rated.index_of[name], self.board.rated.results
        appearances = slice(*self._offsets[player : player + 2])
        drawn = results.draw[results.game[self._seat[appearances]]]
        return Counter(self._place[appearances][self._dnf[appearances] & ~drawn].tolist())

    def games_named(self, share: slice) -> Ints:
        """The games that those cards list or single out, as indices into the board's games."""
        rated, games, names = self.board.rated, self.board.games, list(self.board.with_card)[share]
        stops = np.repeat(self._offsets[1:], np.diff(self._offsets))
        recent = self._seat[stops - np.arange(len(stops)) <= RECENT_GAMES]
        recent = recent[np.isin(rated.results.player[recent], self._players[share])]
        cited = {game for name in names for game in self.board.movements[name].games}
        named = np.fromiter(map(cited.__contains__, games.column("id")), bool, len(games))
        named[rated.games[rated.results.game[recent]]] = True
        return np.flatnonzero(named)

    @cached_property
    def _players(self) -> list[int]:
        return [self.board.rated.index_of[name] for name in self.board.with_card]

    @cached_property
    def _winner(self) -> Bools:
        return self.board.outcomes.winner[self.board.rated.seats]

    def _splits(self, field: str) -> defaultdict[int, list[Split]]:
        games, rated = self.board.games, self.board.rated
        splits = defaultdict[int, list[Split]](list)
        if field not in games.columns:
            return splits
        rows = rated.games[rated.results.game] if field == "map" else rated.seats
        codes, labels = coded_labels(games.column(field))
        if len(labels) < 2:
            return splits
        example, cell = distinct_rows(np.column_stack([rated.results.player, codes[rows]]))
        player, code = rated.results.player[example], codes[rows][example]
        seats, wins, places = (
            np.bincount(cell, values).astype(np.int64)
            for values in (None, self._winner, rated.results.place)
        )
        order = np.lexsort((-wins, -seats, player))
        order = order[(code[order] > 0) & np.isin(player[order], self._players)]
        order = order[
            np.arange(len(order)) - np.searchsorted(player[order], player[order]) < MOST_SPLITS
        ]
        columns = (player, code, seats, wins, np.round(places / seats, 2))
        for index, value, *totals in zip(*(c[order].tolist() for c in columns), strict=True):
            splits[index].append(Split(labels[value - 1], *totals))
        return splits


def _with_those_ahead(compared: Figures, row: int, position: int) -> Comparisons:
    """Those behind have the pair on their own cards."""
    _, margin, p, chance, games = (nulled(figure[row, :position]) for figure in compared)
    return Comparisons(
        margin, p, chance, [None if count is None else int(count) for count in games]
    )


def _peak(board: Board, name: str) -> HistoryPoint | None:
    """The earliest, so that it is at a game. A strength that is fixed has none."""
    points = board.history[name]
    changes = board.fit and board.fit.changes and len({point.rating for point in points}) > 1
    return max(points, key=lambda point: point.rating) if changes else None
