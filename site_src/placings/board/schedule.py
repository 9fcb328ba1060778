"""The games that would teach a board most, with who sits where and why."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, compress, zip_longest
from typing import Any

import numpy as np
from msgspec import Struct, to_builtins
from scipy.sparse import csr_array
from scipy.sparse.csgraph import min_weight_full_bipartite_matching

from placings.board.fitted import FittedBoard
from placings.board.lineups import Splitter, usual_shape
from placings.errors import PlacingsError, Problem
from placings.games.names import alias_targets, coded_labels, name_key, tidy
from placings.rating import Matchmaker
from placings.rating.forecast import POINTS
from placings.support import arguments, limits
from placings.support.arrays import Bools, Floats, Ints
from placings.support.parallel import single_threaded_blas
from placings.support.progress import track
from placings.support.wording import counted, listed, nearest, quoted

ANCHOR_EVERY = 10
MIXING_EVERY = 4
MOST_CANDIDATES = 1_000  # the matchmaker's work grows with their cube


class Side(Struct, frozen=True):
    team: str | None
    players: list[str]


class Table(Struct, frozen=True, omit_defaults=True):
    """`players` are in seat order, or side by side. `cost` is for those who are not `unpriced`."""

    players: list[str]
    seats: list[str] | None
    why: str
    cost: float | None
    unpriced: list[str]
    sides: list[Side] | None = None


class Schedule(Struct, frozen=True):
    tables: list[Table]


def plain_tables(
    board: FittedBoard, n: Any, seats: Any, sides: Any, only: Any, without: Any, add: Any
) -> list[dict[str, Any]]:
    """`schedule` for Python's arguments, with the tables as `next --json` prints them."""
    n = arguments.whole_number("n", n, 1, limits.TABLES)
    if seats is not None:
        seats = arguments.whole_number("seats", seats, 2, limits.SEATS_PER_GAME)
    sizes = [] if sides is None else arguments.side_sizes(sides)
    if sizes and seats not in (None, sum(sizes)):
        raise PlacingsError(f"`sides` makes {sum(sizes)} seats, but `seats` says {seats}")
    chosen, add = arguments.names("only", only), arguments.names("add", add)
    if only is not None and not (chosen or add):  # which is nobody, and not everybody
        raise arguments.unexpected("only", "some players", only)
    without = arguments.names("without", without)
    with arguments.options_as_keywords():
        planned = schedule(
            board, n, seats, chosen if only is None else chosen + add, without, add, sizes
        )
    return list(to_builtins(planned.tables))


@single_threaded_blas()
def schedule(
    board: FittedBoard,
    tables: int,
    seats: int | None = None,
    only: Sequence[str] = (),
    without: Sequence[str] = (),
    newcomers: Sequence[str] = (),
    sides: Sequence[int] = (),
) -> Schedule:
    """Choose the next games to play.

    By default every active player is available, for the arena's usual game.
    """
    names, available = _field(board, only, without, newcomers)
    if not (seats or sides or len(board.rated.games)):
        fix = "Give the table size with --seats, or the sides with --sides."
        raise PlacingsError(Problem("no game is rated yet", fix=fix))
    shape = usual_shape(board, int(available.sum()), seats, list(sides))
    seats = sum(slot.players for slot in shape)
    if available.sum() < seats:
        message = f"{counted(int(available.sum()), 'player')} cannot fill {seats} seats"
        raise PlacingsError(
            Problem(message, fix="Name more players, inactive ones too, with --add.")
        )
    has_teams = any(slot.seats > 1 or slot.team for slot in shape)
    field = _candidates(board, available)
    names, available = [names[player] for player in field.tolist()], available[field]
    splitter = Splitter(board, field, shape) if has_teams else None
    planner = _Planner(board, field, names, available, seats, splitter)
    seating = _Seating(board, field, seats)

    def next_table() -> Table:
        table, why = planner.next_table()
        if splitter:
            lineups = [
                Side(
                    slot.team, [names[p] for p in np.resize(table[splitter.side == n], slot.seats)]
                )
                for n, slot in enumerate(shape)
            ]
            players, labels = [name for side in lineups for name in side.players], None
        else:
            players = [names[player] for player in seating.arrange(table)]
            lineups, labels = None, seating.labels
        costs = {p: board.standing_of[p].cost_per_game for p in players if p in board.standing_of}
        known = [cost for cost in costs.values() if cost is not None]
        unpriced = [player for player in dict.fromkeys(players) if costs.get(player) is None]
        return Table(
            players, labels, why, round(sum(known), 6) if known else None, unpriced, lineups
        )

    return Schedule([next_table() for _ in track(range(tables), "Choosing tables", tables)])


def _candidates(board: FittedBoard, available: Bools) -> Ints:
    """Everyone, or in a large field some of the available, in their own order.

    Those are the anchor, and then in turns the neediest, the leaders and the least certain.
    """
    if len(available) <= MOST_CANDIDATES:
        return np.arange(len(available))
    index_of = board.rated.index_of
    rows = [row for row in board.players if available[index_of[row.player]]]
    linked = [row for row in rows if not row.group]
    needy = [row for row in rows if row.group or row.games < board.settings.provisional_below]
    needy.sort(key=lambda row: (not row.group, row.games))
    newcomers = len(index_of) + np.flatnonzero(available[len(index_of) :])
    uncertain = sorted(linked, key=lambda row: row.low - row.high)
    neediest, leaders, loosest = (
        [index_of[row.player] for row in group] for group in (needy, linked, uncertain)
    )
    turns = zip_longest([*newcomers.tolist(), *neediest], leaders, loosest)
    anchor = board.fit.anchor if board.fit else None
    queue = dict.fromkeys(chain([anchor], *turns))
    return np.sort([p for p in queue if p is not None and available[p]][:MOST_CANDIDATES])


class _Planner:
    """Seats those who must play, and lets the matchmaker fill each table.

    Players are known by their positions in the `field`.
    """

    def __init__(
        self,
        board: FittedBoard,
        field: Ints,
        names: list[str],
        available: Bools,
        seats: int,
        splitter: Splitter | None,
    ) -> None:
        fit, self.splitter = board.fit, splitter
        self.names, self.available, self.enough = names, available, board.settings.provisional_below
        self.matchmaker = (
            fit.matchmaker(available, seats, field) if fit else Matchmaker(None, available, seats)
        )
        self.games, self.group = len(board.rated.games), len(board.rated.names) + field
        self.anchor, self.anchor_idle = None, 0
        if fit:
            results = board.rated.results
            known = field[field < results.players]
            self.group[: len(known)] = fit.group[known]
            anchor = np.flatnonzero(available & (field == fit.anchor))
            if len(anchor):
                last_game = results.game[results.player == fit.anchor][-1]
                self.anchor, self.anchor_idle = int(anchor[0]), len(results) - 1 - int(last_game)
        self._fitted_group = self.group.copy()

    @property
    def played(self) -> Floats:
        """Each player's games, counting those planned."""
        return np.diag(self.matchmaker.met)

    def next_table(self) -> tuple[Ints, str]:
        seated, reasons = [], []
        if self.anchor is not None and self.anchor_idle + 1 >= ANCHOR_EVERY:
            seated.append(self.anchor)
            reasons.append(f"keeps the anchor {self.names[self.anchor]} playing")
        linked = self.available & (self.group == self.group[self.available].min())
        needy = self._neediest(linked)
        if needy is not None and needy not in seated:
            seated.append(needy)
            reasons.insert(0, self._need(needy, bool(linked[needy])))
        self.games += 1
        partners = None if needy is None else linked
        is_mixing = self.games % MIXING_EVERY == 0
        if is_mixing:
            table = self.matchmaker.mixing_table(seated, partners)
            reasons.append("mixes those who have met least, to keep the scale true")
        else:
            table = self.matchmaker.best_table(seated, partners)
        why = "; ".join(reasons or [self._closest_call(table)])

        side = np.arange(len(table))
        if self.splitter:
            table = self.splitter.split(table, None if is_mixing else self.matchmaker.strength)
            side = self.splitter.side
        self.matchmaker.assume_played(table, side)
        self.group[np.isin(self.group, self.group[table])] = self.group[table].min()
        self.anchor_idle = 0 if self.anchor in table.tolist() else self.anchor_idle + 1
        return table, f"{why[0].upper()}{why[1:]}."

    def _neediest(self, linked: Bools) -> int | None:
        """The unlinked, then the new, then the provisional; and whoever has played least."""
        waiting = np.flatnonzero(self.available & (~linked | (self.played < self.enough)))
        played = self.played[waiting]
        order = np.lexsort((played, played == 0, linked[waiting]))
        return int(waiting[order[0]]) if len(waiting) else None

    def _need(self, player: int, linked: bool) -> str:
        name, played = self.names[player], round(self.played[player])
        if played == 0:
            return f"gives {name} a first game"
        if not linked:
            return f"links {name}'s group to the rest"
        return f"gives {name} game {played + 1} of the {self.enough} needed for a rank"

    def _closest_call(self, table: Ints) -> str:
        doubt = self.matchmaker.doubt[np.ix_(table, table)] - np.eye(len(table))
        a, b = table[list(np.unravel_index(np.argmax(doubt), doubt.shape))]
        tested = f"tests the order of {self.names[a]} and {self.names[b]}"
        if self._fitted_group[a] != self._fitted_group[b]:
            return tested
        gap = abs(self.matchmaker.strength[a] - self.matchmaker.strength[b]) * POINTS
        return f"{tested}, {counted(round(gap), 'point')} apart"


class _Seating:
    """Puts each player in the seat that it has had least."""

    def __init__(self, board: FittedBoard, field: Ints, seats: int) -> None:
        results, players = board.rated.results, int(field.max()) + 1
        held, names = coded_labels(board.entries.column("seat")[board.rated.seats])
        same_size = Counter(filter(None, held[results.sizes[results.game] == seats].tolist()))
        usual = sorted(same_size, key=lambda code: (-same_size[code], code))[:seats]
        usual.sort(key=lambda code: (len(names[code - 1]), code))
        self.labels = [names[code - 1] for code in usual] if len(usual) == seats else None
        self.times = np.zeros((len(field), seats))
        if self.labels:
            for index, code in enumerate(usual):
                times_held = np.bincount(results.player[held == code], minlength=players)
                self.times[:, index] = times_held[field]
        self.played = np.bincount(results.player, minlength=players)[field]

    def arrange(self, table: Ints) -> list[int]:
        # Among equals, go round with the games played, so that separate runs also rotate.
        seats = len(table)
        wait = (np.arange(seats) - (self.played[table] + table)[:, None]) % seats
        strain = (1 + self.times[table]) * seats**2 + wait
        _, seat = min_weight_full_bipartite_matching(csr_array(strain))
        self.times[table, seat] += 1
        self.played[table] += 1
        return list(table[np.argsort(seat)].tolist())


def _inactive(board: FittedBoard) -> set[str]:
    return set(compress(board.rated.names, board.careers.inactive.tolist()))


def _field(
    board: FittedBoard, only: Sequence[str], without: Sequence[str], newcomers: Sequence[str]
) -> tuple[list[str], Bools]:
    """The rated players and then the newcomers, and which of them can play."""
    targets = alias_targets(board.settings.aliases)

    def final(name: str) -> str:
        return targets.get(name_key(name), tidy(name))

    name_of = {name_key(name): name for name in board.rated.names}
    added = [name_of.setdefault(name_key(final(n)), final(n)) for n in newcomers if tidy(n)]

    def known(name: str) -> str:
        if found := name_of.get(name_key(final(name))):
            return found
        near = nearest(name, name_of.values(), 3)
        fix = f"Did you mean {listed(near)}? " if near else ""
        raise PlacingsError(
            Problem(f"{quoted(name)} has no rated game", fix=f"{fix}Name a newcomer with --add.")
        )

    names = list(name_of.values())
    wanted = {*map(known, only), *added} if only else set(names) - (_inactive(board) - set(added))
    wanted -= set(map(known, without))
    return names, np.array([name in wanted for name in names], bool)
