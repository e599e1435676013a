"""Rows as vectors: the scaled numbers, and then indicators of categories and of gaps."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from incremental.inputs.arrays import rearranged
from incremental.inputs.codes import without_far_codes
from incremental.inputs.table import Table
from incremental.rehearsal.scales import Scales

SLOT_LENGTH = 4.0
"""Of a text's vector, at most. Its hundreds of slots then weigh as much as 16 numbers."""


@dataclass(frozen=True)
class Encoding:
    n_slots: int
    scales: Scales
    """Of the plain numbers, which follow the slots."""
    category_columns: NDArray[np.intp]
    """(K,) As in `Table`."""
    gappy: NDArray[np.intp]
    """The plain numbers that have had a gap, and so an indicator."""
    slot_length: float = SLOT_LENGTH

    @classmethod
    def of(cls, like: Table) -> "Encoding":
        scales = Scales.unset(like.numbers.shape[1] - like.n_slots)
        return cls(like.n_slots, scales, like.category_columns, np.zeros(0, dtype=np.intp))

    @property
    def n_numbers(self) -> int:
        return self.n_slots + len(self.scales.knots)

    @property
    def slot_worth(self) -> float:
        """What a slot counts for as a dimension: its variance, beside that at full length."""
        return (self.slot_length / SLOT_LENGTH) ** 2

    @property
    def n_dimensions(self) -> float:
        """The numbers that have had a value, each by its worth."""
        return self.n_slots * self.slot_worth + int(self.scales.is_set.sum())

    @property
    def plain(self) -> slice:
        return slice(self.n_slots, self.n_numbers)

    @property
    def flags(self) -> slice:
        """The indicators of gaps."""
        return slice(self.width - len(self.gappy), self.width)

    @property
    def width(self) -> int:
        return self.n_numbers + len(self.category_columns) + len(self.gappy)

    def without_codes(self, table: Table) -> Table:
        """For rows to be answered, which may be the first to have one."""
        ends = self.scales.knots[:, [0, -1]].T
        return without_far_codes(table, lambda: np.pad(ends, ((0, 0), (self.n_slots, 0))))

    def grown_from(self, old: "Encoding") -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The sources of its numbers and categories, where the old ones have stayed in place."""
        categories = np.arange(len(self.category_columns))
        categories[len(old.category_columns) :] = -1
        return np.arange(self.n_numbers), categories

    def vectors(self, table: Table) -> NDArray[np.float32]:
        """(n, width) A missing number is 0, and a missing category has no indicator on."""
        scaled = self.scales.scaled(table.numbers[:, self.plain])
        gaps, slots = np.isnan(scaled), self.slot_length * table.numbers[:, : self.n_slots]
        parts = slots, np.where(gaps, 0, scaled), table.one_hot(), gaps[:, self.gappy]
        return np.hstack(parts, dtype=np.float32)

    def numbers(self, vectors: NDArray) -> NDArray[np.float64]:
        """(n, p) The plain numbers of some vectors, in their own units and with their gaps."""
        numbers = self.scales.unscaled(vectors[:, self.plain].astype(float))
        levels, knots = self.scales.levels.astype(np.float32), self.scales.knots
        for column, knot in zip(*np.nonzero(self.scales.ties), strict=True):
            at_tie = vectors[:, self.n_slots + column] == levels[column, knot]
            numbers[at_tie, column] = knots[column, knot]
        gaps = vectors[:, self.flags] > 0
        numbers[:, self.gappy] = np.where(gaps, np.nan, numbers[:, self.gappy])
        return numbers

    def table(self, vectors: NDArray, like: Table) -> Table:
        """The rows that some vectors stand for, without their strings."""
        slots = vectors[:, : self.n_slots] / self.slot_length
        codes = np.full((len(vectors), like.codes.shape[1]), -1)
        rows, categories = np.nonzero(vectors[:, self.n_numbers : self.flags.start])
        codes[rows, self.category_columns[categories]] = categories
        return replace(like, numbers=np.hstack([slots, self.numbers(vectors)]), codes=codes)

    def realized(self, means: NDArray, noise: NDArray, rng: np.random.Generator) -> NDArray:
        """Vectors that rows could have, from clusters' means and noise for their numbers."""
        vectors, p = means.copy(), self.n_numbers
        vectors[:, :p] += noise
        groups = np.append(self.category_columns, -1 - np.arange(len(self.gappy)))
        order = np.argsort(groups, kind="stable")
        _, firsts, group = np.unique(groups[order], return_index=True, return_inverse=True)
        chances = means[:, p + order]
        before = np.cumsum(chances, axis=1) - chances
        lots = (before[:, firsts] + rng.random((len(vectors), len(firsts)), np.float32))[:, group]
        vectors[:, p + order] = (before <= lots) & (lots < before + chances)
        vectors[:, self.plain] = self.scales.snapped(vectors[:, self.plain], noise[:, self.plain])
        vectors[:, self.n_slots + self.gappy] *= 1 - vectors[:, self.flags]
        return vectors

    def covering(self, table: Table) -> "Encoding":
        """With an indicator for each of the table's categories and gaps."""
        has_gap = self.scales.gaps(table.numbers[:, self.plain]).any(axis=0)
        gappy = np.union1d(self.gappy, np.flatnonzero(has_gap & self.scales.is_set))
        return replace(self, category_columns=table.category_columns, gappy=gappy)

    def take(self, numbers: NDArray, like: Table) -> "Encoding":
        """For another layout, given the source of each of its number columns."""
        plain = np.maximum(numbers[like.n_slots :] - self.n_slots, -1)
        gappy = np.flatnonzero(np.isin(plain, self.gappy))
        scales = self.scales.take(plain)
        return Encoding(like.n_slots, scales, like.category_columns, gappy, self.slot_length)

    def sources(self, old: "Encoding", numbers: NDArray, categories: NDArray) -> NDArray[np.intp]:
        """(width,) Each entry's place in the old vectors, or -1; from those of the columns."""
        indicators = np.full(old.n_numbers, -1)
        indicators[old.n_slots + old.gappy] = np.arange(old.width)[old.flags]
        gaps = rearranged(indicators, numbers[self.n_slots + self.gappy], fill=-1)
        codes = np.where(categories < 0, -1, old.n_numbers + categories)
        return np.concatenate([numbers, codes, gaps])
