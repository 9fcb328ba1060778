"""Effects of a category or a number, and which of them can be told apart from the players."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.linalg import eigh
from scipy.sparse import diags_array, hstack
from scipy.sparse.csgraph import connected_components

from placings.rating.design import PER_UNIT, Block, category_block, number_block
from placings.rating.linalg.hessian import Hessian
from placings.rating.results import Results
from placings.support.arrays import Floats, Ints, distinct_rows
from placings.support.sparse import Sparse, incidence, means

_RIDGE = 1e-9


class Category(NamedTuple):
    name: str
    labels: list[str]
    codes: Ints  # for each seat: 0 for none, else 1 + the index of its label
    always: bool = False  # fitted even where only the prior tells it from the players


class Number(NamedTuple):
    name: str
    values: Floats  # for each seat. A game in which any is NaN has no effect of it.


Covariate = Category | Number


class Effects(NamedTuple):
    """A covariate as it is fitted. It has no `block` if none of its labels is separable."""

    block: Block | None
    seats: list[int]  # how many had each of the block's labels
    inseparable: list[str]
    levels: Sequence[str | float] = ()  # what each level from 1 stands for
    redundant: bool = False  # no block, as earlier effects cover it or it never differs in a game
    incomplete: int = 0  # games in which only some seats have the number

    @property
    def labels(self) -> Sequence[str]:
        """The labels that have an effect."""
        return self.block.labels if self.block else ()

    def comparable_groups(self) -> list[list[str]]:
        """The labels in groups. The games fix no difference between two groups."""
        if self.block is None:
            return []
        readout, labels = self.block.readout, np.array(self.labels, object)
        count, group = connected_components(readout @ readout.T, directed=False)
        return [labels[group == number].tolist() for number in range(count)]


def with_effects(
    results: Results, covariates: Sequence[Covariate]
) -> tuple[Results, dict[str, Effects]]:
    """Give the seats a level for each covariate. Each is judged given the ones before it."""
    effects, earlier = {}, list[Sparse]()
    for covariate in covariates:
        if isinstance(covariate, Category):
            found, levels = _category_effects(results, covariate, earlier)
            columns = _indicators(levels)
        else:
            found, levels = _number_effects(results, covariate, earlier)
            columns = found.block and found.block.loadings[levels]
        effects[covariate.name] = found
        if found.block:
            results = replace(results, levels=np.column_stack([results.levels, levels]))
            earlier.append(columns)
    return results, effects


def is_clear(values: Floats, covariance: Floats) -> bool:
    """Whether a Wald test at the 1% level finds that the `values` are not all zero."""
    from scipy.special import chdtri  # slow to import, and only arenas with effects need it

    return bool(values @ np.linalg.solve(covariance, values) > chdtri(len(values), 0.01))


def _category_effects(
    results: Results, category: Category, earlier: list[Sparse]
) -> tuple[Effects, Ints]:
    """Labels fall into classes. The games fix every difference within a class, and none between."""
    name, labels, codes, always = category
    free = _free_directions(results, [*earlier, _indicators(codes)], always)[-len(labels) :]
    _, signature = np.unique(np.round(free, 5), return_inverse=True)
    classes, names = distinct_rows(signature.reshape(len(free), -1)).which, np.array(labels, object)
    kept = np.bincount(classes)[classes] > 1
    fitted, seats = names[kept].tolist(), np.bincount(codes)[1:][kept].tolist()
    block = category_block(name, fitted, classes[kept]) if fitted else None
    levels = np.concatenate([[0], np.cumsum(kept) * kept])[codes]
    redundant = not block and (
        always or not _category_effects(results, category._replace(always=True), earlier)[0].block
    )
    return Effects(block, seats, names[~kept].tolist(), fitted, redundant), levels


def _number_effects(
    results: Results, number: Number, earlier: list[Sparse]
) -> tuple[Effects, Ints]:
    """The effect of a numeric attribute, and each seat's level of it.

    Only differences within a game matter, so each value counts from its game's lowest.
    """
    above = number.values - np.minimum.reduceat(number.values, results.offsets[:-1])[results.game]
    values, levels = np.unique(np.append(np.nan_to_num(above), 0), return_inverse=True)
    levels, sides = levels[:-1], results.sides
    of_sides = results.side_means(values[levels])
    deviations = of_sides - (means(sides.offsets) @ of_sides)[sides.game]
    given = np.bincount(results.game, ~np.isnan(number.values))
    incomplete = int(((given > 0) & (given < results.sizes)).sum())
    deviations = deviations[np.abs(deviations) > 1e-12 * values[-1]]
    if len(deviations):
        block = number_block(number.name, values, float(np.sqrt(np.mean(deviations**2))))
        free = _free_directions(results, [*earlier, block.loadings[levels]], always=False)
        if not np.round(free[-1], 5).any():
            seats = [int((~np.isnan(above)).sum())]
            return Effects(block, seats, [], values[1:].tolist(), incomplete=incomplete), levels
    return Effects(None, [], [PER_UNIT], (), len(deviations) == 0, incomplete), levels


def _indicators(codes: Ints) -> Sparse:
    """(seats, labels)."""
    return incidence(np.arange(len(codes)), codes, (len(codes), codes.max() + 1))[:, 1:]


def _free_directions(results: Results, columns: list[Sparse], always: bool) -> Floats:
    """(all columns, directions): changes to the effects that no game would show.

    Unless `always`, these include the changes that changes to the players can cancel.
    """
    sides, players = results.sides, 0 if always else results.players
    design = hstack([_indicators(results.player + 1)[:, :players], *columns], format="csr")
    if results.has_teams:
        design = means(results.side_offsets) @ design
    average = means(sides.offsets) @ design
    gram = design.T @ design - average.T @ (average * sides.sizes[:, None])
    unexplained = gram[players:, players:].toarray()
    if players:
        _, group = connected_components((average.T @ average)[:players, :players], directed=False)
        of_players, mixed = gram[:players, :players], gram[:players, players:].toarray()
        # Partners who never part make it singular. In this form the ridge's error is squared.
        fitted = Hessian(
            of_players + diags_array(_RIDGE * (1 + of_players.diagonal())), group
        ).solve(mixed)
        cross = mixed.T @ fitted
        unexplained += fitted.T @ (of_players @ fitted) - cross - cross.T
    size, direction = eigh(unexplained)
    free: Floats = direction[:, size < 1e-6]
    return free
