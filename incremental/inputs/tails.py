"""A change of coordinates that is linear for usual values and logarithmic for far ones."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from incremental.compiled import compiled
from incremental.inputs.arrays import ratio, rearranged
from incremental.inputs.asinh import compressed_rows
from incremental.inputs.table import MAX_MAGNITUDE, Table

KNEE = 4
"""The logarithm takes over at this many typical deviations."""

_FEW_ROWS = 8  # a scale from this many rows is doubled


def compress(numbers: NDArray, center: NDArray, scale: NDArray) -> NDArray[np.float64]:
    """asinh((x − center) / scale). A column of scale 0 gives 0, and a gap stays a gap."""
    return np.arcsinh((numbers - center) * ratio(np.ones(1), scale))


@dataclass(frozen=True)
class Tails:
    """Each number column's center and scale. They stand until they plainly fail."""

    center: NDArray[np.float64]
    """(p,) NaN until the column has held a value."""
    scale: NDArray[np.float64]
    """(p,) 0 until it has varied. Up to then every value maps to 0, as it will afterwards."""
    revised: NDArray[np.bool_]
    """(p,) The columns whose first scale has been given up."""

    @classmethod
    def unset(cls, n_columns: int) -> "Tails":
        return cls(np.full(n_columns, np.nan), np.zeros(n_columns), np.zeros(n_columns, dtype=bool))

    def settled(self, numbers: NDArray, n_slots: int = 0) -> "Tails":
        """Set what these rows are the first to tell. A table's slots have no far values."""
        if not (n_slots or _sets_a_scale(np.ascontiguousarray(numbers), self.center, self.scale)):
            return self
        center, scale = self.center.copy(), self.scale.copy()
        center[:n_slots], scale[:n_slots] = 0, 1
        for column in np.flatnonzero(scale == 0):
            values = numbers[~np.isnan(numbers[:, column]), column]
            if len(values) and np.isnan(center[column]):
                center[column] = np.median(values)
            deviations = np.abs(values - center[column])
            rounding = max(1e-12 * abs(center[column]), 1 / MAX_MAGNITUDE)
            deviations = deviations[deviations > rounding]
            if len(deviations):
                # A few rows may be close by chance, and too wide a scale does the lesser harm.
                scale[column] = KNEE * np.median(deviations) * (1 + _FEW_ROWS / len(deviations))
        return Tails(center, scale, self.revised)

    def take(self, source: NDArray) -> "Tails":
        center = rearranged(self.center, source, fill=np.nan)
        return Tails(center, rearranged(self.scale, source), rearranged(self.revised, source))

    def into(self, other: "Tails") -> Callable[[NDArray], NDArray]:
        """The function from numbers as these compress them to numbers as the other does."""
        return lambda u: compress(self.center + self.scale * np.sinh(u), other.center, other.scale)

    def compressed(self, table: Table) -> Table:
        numbers = compressed_rows(np.ascontiguousarray(table.numbers), self.center, self.scale)
        return Table(numbers, table.codes, table.category_columns, table.n_slots)


@compiled
def _sets_a_scale(numbers: NDArray, center: NDArray, scale: NDArray) -> bool:
    for column in range(len(scale)):
        for row in range(0 if scale[column] else len(numbers)):
            if numbers[row, column] != center[column]:
                return True
    return False
