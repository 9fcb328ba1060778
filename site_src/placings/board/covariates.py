"""What may decide a game besides its players, such as a seat, a faction or a shared prompt."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
from scipy.sparse.csgraph import connected_components

from placings.board.rated import Rated
from placings.errors import PlacingsError, Problem
from placings.games.names import coded_labels
from placings.games.table import GAME_FIELDS, Column, Games
from placings.rating import Category, Clusters, Covariate, Number, Results
from placings.support import limits
from placings.support.arrays import Bools, Ints, distinct_rows
from placings.support.report import Report
from placings.support.sparse import incidence
from placings.support.wording import counted, quoted

# In the order in which they are judged: of two that coincide, the first serves for both.
CATEGORIES = ("seat", "faction", "team", "size", "role")
STATS = "stats."

_MOST_SIDES = 8  # labels that meet each other
_NEARLY_ALL = 0.9


def seat_labels(name: str, games: Games, rated: Rated) -> Column:
    """For each rated seat: a field of its own or of its game, or a tag."""
    field, _, tag = name.partition(".")
    column = games.column(field)
    if tag:
        values = (tags.get(tag) if tags else None for tags in column.tolist())
        column = np.array([_text(value) for value in values], object)
    return column[rated.games[rated.results.game] if field in GAME_FIELDS else rated.seats]


def _text(value: object) -> str | None:
    """A tag's value as a label, so that `3.0` and `3` are one."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    return None if value is None else str(value)


def covariates(
    games: Games, rated: Rated, names: Collection[str], required: bool
) -> list[Covariate]:
    """The covariates with those `names` that vary in the rated games.

    Unless they are `required`, `team` is taken only where its labels are fixed sides.
    """
    found: list[Covariate] = []
    for name in (name for name in CATEGORIES if name in names):
        values = _values(name, games, rated)
        if values is None:
            continue
        if name == "team" and not required:
            values[~_are_fixed_sides(rated.results, coded_labels(values)[0])] = None
        codes, labels = coded_labels(values)
        if len(labels) > limits.EFFECT_VALUES and required:
            message = f"has {len(labels):,} values, past the limit of {limits.EFFECT_VALUES:,}"
            fix = "Check that it is the right field, or take it out of `adjust_for`."
            raise PlacingsError(Problem(message, field=name, fix=fix))
        if 2 <= len(labels) <= limits.EFFECT_VALUES:
            found.append(Category(name, labels, codes, always=name == "size"))
    for name in sorted({name for name in names if name.startswith(STATS)}):
        stat, seats = name.removeprefix(STATS), games.column("stats")[rated.seats].tolist()
        numbers = np.array([stats.get(stat) if stats else None for stats in seats], float)
        if not np.isnan(numbers).all():
            found.append(Number(name, numbers))
    return found


def _values(name: str, games: Games, rated: Rated) -> Column | None:
    """A label for each rated seat, where it can have an effect."""
    results = rated.results
    if name == "size":
        return _uneven_sizes(results) if results.has_teams else None
    if name not in games.columns:
        return None
    values = games.column(name)[rated.seats]
    if name in ("seat", "team") and "neutral" in games.columns:
        values[games.column("neutral")[rated.games].astype(bool)[results.game]] = None
    return values


def _uneven_sizes(results: Results) -> Column:
    """For each seat, the size of its side; None in a game whose sides are all one size."""
    size = np.diff(results.side_offsets)[results.side]
    uneven = np.maximum.reduceat(size, results.offsets[:-1]) * results.sides.sizes > results.sizes
    labels = np.array([None, *map(str, range(1, size.max() + 1))], object)
    return labels.take(size * uneven[results.game])


def _are_fixed_sides(results: Results, codes: Ints) -> Bools:
    """For each seat, whether its label is a side of the game itself, as wolves and village are.

    Labels that meet are judged together, so that each game of a mixed arena has its own. They must
    be few, with the same two in nearly every game, and players must move between them. Labels that
    name clubs or line-ups fail that. One that nearly always wins only says who won.

    This chooses what the Balance page measures unasked, and never what the ratings adjust for.
    """
    sides, label = results.sides, codes[results.side_offsets[:-1]]
    named = label > 0
    present = incidence(sides.game[named], label[named], (len(results), codes.max() + 1))
    families, family = connected_components(present.T @ present, directed=False)
    family_of_game = np.maximum.reduceat(family[label], sides.offsets[:-1])
    games = np.bincount(family_of_game, minlength=families)

    def labels_that(are: Bools) -> Ints:
        return np.bincount(family[are], minlength=families)

    is_usual = np.bincount(label) >= _NEARLY_ALL * games[family]
    is_decided = ~results.draw[sides.game]
    firsts = np.bincount(label, is_decided & (sides.place == 1))
    decided = np.bincount(family_of_game, ~results.draw, families)[family]
    always_wins = firsts > (1 + _NEARLY_ALL) / 2 * decided
    standing = (np.bincount(family) <= _MOST_SIDES) & (labels_that(is_usual) >= 2)
    standing &= (labels_that(always_wins) == 0) & _players_move(results, codes, family)
    are_standing: Bools = standing[family[codes]]
    return are_standing


def _players_move(results: Results, codes: Ints, family: Ints) -> Bools:
    """By family: whether over a third of the players with two games in it have changed label."""
    member = distinct_rows(np.column_stack([family[codes], results.player])).which
    role = distinct_rows(np.column_stack([member, codes])).which

    def games_of(holder: Ints) -> Ints:
        """For each seat."""
        appearances = distinct_rows(np.column_stack([holder, results.game])).example
        return np.bincount(holder[appearances])[holder]

    played, families = games_of(member), family.max() + 1
    regulars, movers = (
        np.bincount(
            family[codes[seats]][np.unique(member[seats], return_index=True)[1]], None, families
        )
        for seats in (played > 1, games_of(role) < played)
    )
    return 3 * movers > regulars


def equally_weighted(games: Games, rated: Rated, field: str, report: Report) -> Rated:
    """The rated games, weighted so that each value of `field` counts the same in the fit.

    The weights add up to the number of plain games that would tell as much (Kish 1965), so that a
    usual player's range needs no correction. The games with no value count as one more.
    """
    results = rated.results
    codes, labels = coded_labels(seat_labels(field, games, rated)[results.offsets[:-1]])
    totals, counts = np.bincount(codes, results.weight), np.bincount(codes)
    if not labels:
        report.warn(f"equal_weight does nothing: no rated game has {field}.")
        return rated
    if np.count_nonzero(totals) < 2:
        report.note(f"equal_weight does nothing yet: the rated games have one value of {field}.")
        return rated
    factors = np.divide(1, totals, out=np.zeros_like(totals), where=totals > 0)
    factors *= (factors @ totals) / (factors**2 @ totals)
    rarest = int(np.argmax(factors))
    report.note(
        f"Each value of {field} counts the same. The rarest is"
        f" {quoted(labels[rarest - 1]) if rarest else 'none at all'}, with"
        f" {counted(int(counts[rarest]), 'game')}: more of those would narrow the ranges most."
    )
    return replace(rated, results=replace(results, weight=results.weight * factors[codes]))


def clusters(games: Games, rated: Rated, field: str | None, report: Report) -> Clusters | None:
    """The games that share a value of `field`, or by default a seed. None if no value repeats."""
    if not (field or games.has("seed")):
        return None
    codes, labels = coded_labels(
        seat_labels(field or "seed", games, rated)[rated.results.offsets[:-1]]
    )
    if field and len(labels) < 2:
        report.warn(
            f"resample_by does nothing: the rated games have fewer than two values of {field}."
        )
    repeats = (codes > 0).sum() > len(labels) > 1
    return Clusters(codes, are_folded=bool(field)) if repeats else None
