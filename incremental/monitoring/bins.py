"""Eight coarse bins for each column, in which the monitor counts rows. No cell is kept."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from incremental.inputs.arrays import medians, rearranged
from incremental.inputs.cells import ONCE
from incremental.inputs.frames import some
from incremental.inputs.layouts import Relayout
from incremental.inputs.schema import Schema
from incremental.inputs.table import Table

N_BINS = 8
MIDDLE, OTHER, GAP = 3, 6, 7
INNER = slice(1, OTHER)
STEPS = np.array([1, 4, 32])
"""A number's bins end at so many units from the center, on either side."""
LEAST_VALUES = 10
"""The median of fewer would be too near to one row's cell."""

_UNITS = np.arange(-STEPS[-1], STEPS[-1] + 1)
_BINS = np.append(MIDDLE + np.sign(_UNITS) * np.digitize(abs(_UNITS), STEPS), GAP).astype(np.int8)
"""That of each whole number of units from the center, and then that of a gap."""


def round_down(values: NDArray) -> NDArray[np.float64]:
    """To 1, 2 or 5 times a power of ten. What is next to 0 becomes 0."""
    power = 10 ** np.floor(np.log10(np.maximum(values, 1e-150)))
    return np.asarray(power * np.array([0, 1, 2, 5])[np.digitize(values / power, [0.9, 2, 5])])


@dataclass(frozen=True)
class Bins:
    """Of p number columns, and then q columns of categories."""

    center: NDArray[np.float64]
    """(p,) A multiple of the unit, near the median."""
    unit: NDArray[np.float64]
    """(p,) The median distance from it, rounded. At 0 the middle bin holds one value."""
    common: NDArray[np.intp]
    """(q, 6) The categories that have a bin of their own, or -1."""
    unset: NDArray[np.bool_]
    """(p,) The columns whose next values will set their bins."""

    @classmethod
    def empty(cls, like: Table) -> "Bins":
        p, q = like.numbers.shape[1] - like.n_slots, like.codes.shape[1]
        return cls(np.zeros(p), np.zeros(p), np.full((q, OTHER), -1), np.ones(p, dtype=bool))

    @property
    def n_columns(self) -> int:
        return len(self.center) + len(self.common)

    def fitted(self, table: Table) -> "Bins":
        """With bins for the columns that lack them and have values here."""
        if not self.unset.any() and (self.common >= 0).all():
            return self
        center, unit = self.center.copy(), self.unit.copy()
        common, unset = self.common.copy(), self.unset.copy()
        numbers = table.numbers[:, table.n_slots :]
        n_values = np.count_nonzero(~np.isnan(numbers), axis=0)
        if (due := np.flatnonzero(unset & (n_values > 0))).size:
            values = numbers[:, due]
            median = medians(values)
            # A few values only move the old center, by a step as coarse as their distance from it.
            start = np.where(n_values[due] >= LEAST_VALUES, median, center[due])
            unit[due] = step = round_down(medians(np.abs(values - start)))
            center[due] = np.where(step > 0, np.round(median / (step + (step == 0))) * step, start)
            unset[due] = False
        lacking = (table.codes[..., None] != common).all(axis=2) & (table.codes >= 0)
        for j in np.flatnonzero(lacking.any(axis=0) & (common < 0).any(axis=1)):
            codes, counts = np.unique(table.codes[lacking[:, j], j], return_counts=True)
            free = np.flatnonzero(common[j] < 0)[: len(codes)]
            common[j, free] = codes[np.argsort(-counts, kind="stable")[: len(free)]]
        return Bins(center, unit, common, unset)

    def of(self, table: Table) -> NDArray[np.int8]:
        """(n, p + q) The bin of each cell."""
        units = table.numbers[:, table.n_slots :] - self.center
        bare = self.unit == 0
        units[:, bare] = np.sign(units[:, bare])
        units /= self.unit + bare
        np.fmin(units.clip(-STEPS[-1], STEPS[-1], out=units), STEPS[-1] + 1, out=units)
        of_numbers = _BINS.take(units.astype(np.int8) + np.int8(STEPS[-1]))
        matches = (table.codes[..., None] == self.common) & (self.common >= 0)
        of_codes = np.where(matches.any(axis=2), matches.argmax(axis=2), OTHER)
        of_codes[(table.codes < 0) & ~table.unknown] = GAP
        return np.hstack([of_numbers, of_codes], dtype=np.int8)

    def tails(self, shares: NDArray) -> NDArray[np.float64]:
        """(8, p + q) Shares, where a number's bin includes those beyond it: "5 or more"."""
        tails, p = shares.copy(), len(self.unit)
        for step in range(1, MIDDLE):
            tails[step, :p] += tails[step - 1, :p]
            tails[OTHER - step, :p] += tails[OTHER - step + 1, :p]
        return tails

    def are_crowded(self, counts: NDArray) -> NDArray[np.bool_]:
        """(p,) The number columns whose bins fail to tell their values apart, by their counts."""
        values = counts[:GAP, : len(self.unit)].copy()
        total = values.sum(axis=0)
        values[MIDDLE, self.unit == 0] = 0
        return np.asarray(values.max(axis=0) > 0.9 * total)

    def words(self, which: int, column: int, schema: Schema) -> str:
        """What the cells of a bin are, with those of its tail."""
        if which == GAP:
            return "empty"
        if column >= len(self.center):
            codes = self.common[column - len(self.center)]
            if which < OTHER:
                return repr(schema.categories[codes[which]])
            names = [schema.categories[code] for code in codes if code >= 0]
            names = [name for name in names if not name.startswith(ONCE)]
            return f"none of {some(names)}" if names else "a new value"
        center, unit, side = self.center[column], self.unit[column], np.sign(which - MIDDLE)
        if not unit:
            return f"{['below ', '', 'above '][side + 1]}{center + 0:.10g}"
        if not side:
            return f"between {center - unit:.10g} and {center + unit:.10g}"
        edge = center + side * unit * STEPS[abs(which - MIDDLE) - 1]
        return f"{edge:.10g} or {'more' if side > 0 else 'less'}"

    def take_columns(self, change: Relayout) -> tuple["Bins", NDArray[np.intp]]:
        """In a new layout; and the source of each of its columns, or -1."""
        numbers = change.numbers[change.schema.n_slots :] - change.before.n_slots
        numbers = np.maximum(numbers, -1)
        source = np.append(numbers, np.where(change.coded < 0, -1, change.coded + len(self.unit)))
        codes, kept = np.full(change.before.n_categories + 1, -1), change.categories >= 0
        codes[change.categories[kept]] = np.flatnonzero(kept)
        return Bins(
            rearranged(self.center, numbers),
            rearranged(self.unit, numbers),
            codes[rearranged(self.common, change.coded, fill=-1)],
            rearranged(self.unset, numbers, fill=True),
        ), source


def binned_columns(schema: Schema) -> NDArray[np.intp]:
    """(p + q,) Where each column of the bins stands in X."""
    return np.append(schema.number_columns[schema.n_slots :], schema.coded_columns)
