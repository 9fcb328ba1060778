"""The distinct terms of the likelihood, as sparse matrices that any game weights can be put to."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from placings.arrays import (
    Floats,
    Ints,
    distinct_ragged_rows,
    distinct_rows,
    offsets_of,
    sorted_within,
    spans,
)
from placings.rating.choices import Choices, Ties
from placings.rating.design import Sparse, incidence


class TieBatch(NamedTuple):
    """Distinct ties of one size."""

    units: Ints  # (ties, seats in each)
    below: Ints  # (ties,) the set that finished behind
    rows: slice  # where their coefficients are


@dataclass(frozen=True, eq=False)
class Terms:
    """`coefficients @ weights` has a row for each unit, then for each set, then for each tie."""

    units: int
    offsets: Ints  # of each set's members
    members: Ints
    ties: list[TieBatch]
    coefficients: Sparse  # (rows, games)

    @property
    def sets(self) -> int:
        return len(self.offsets) - 1

    @property
    def set_rows(self) -> slice:
        return slice(self.units, self.units + self.sets)

    @cached_property
    def sizes(self) -> Ints:
        return np.diff(self.offsets)

    @cached_property
    def _indices(self) -> tuple[Ints, Ints]:
        return self.members.astype(np.int32), self.offsets.astype(np.int32)

    def matrix(self, per_member: Floats) -> Sparse:
        """(sets, units), with a value for each member of each set."""
        return sparse.csr_array((per_member, *self._indices), (self.sets, self.units))


def terms_of(choices: Choices, units: int, games: int) -> Terms:
    game, coefficient, unit = map(np.concatenate, zip(*choices.chosen, strict=True))
    entries = [(unit, game, coefficient)]

    game, coefficient, size, members = map(np.concatenate, zip(*choices.sets, strict=True))
    offsets = offsets_of(size)
    members = sorted_within(members, offsets)
    example, set_of = distinct_ragged_rows(members, offsets)
    entries.append((units + set_of, game, coefficient))

    rows, batches = units + len(example), []
    for ties in choices.ties:
        batch, tie_of = _distinct_ties(ties, set_of, rows)
        entries.append((rows + tie_of, ties.game, ties.coefficient))
        batches.append(batch)
        rows = batch.rows.stop

    row, game, coefficient = map(np.concatenate, zip(*entries, strict=True))
    return Terms(
        units,
        offsets_of(size[example]),
        members[spans(offsets[example], size[example])],
        batches,
        incidence(row, game, (rows, games), coefficient),
    )


def _distinct_ties(ties: Ties, set_of: Ints, first_row: int) -> tuple[TieBatch, Ints]:
    below = set_of[ties.below]
    example, which = distinct_rows(np.column_stack([below, ties.units]))
    rows = slice(first_row, first_row + len(example))
    return TieBatch(ties.units[example], below[example], rows), which
