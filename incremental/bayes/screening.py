"""Keeping wild numbers out of learners whose bins and scales can never narrow again.

One −999, or one batch in other units, would squeeze all other values into a single bin for good.
So a code for a missing value is read as a gap, a batch in other units is refused, and a stray
value is pulled in.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from incremental.bayes.bins import FixedBins, Grid
from incremental.bayes.counts import Counts
from incremental.core.merging import other_units
from incremental.inputs.arrays import medians, summed_by
from incremental.inputs.batch import CheckedBatch
from incremental.inputs.codes import is_usual_code, marks_a_class, without_far_codes
from incremental.inputs.frames import some
from incremental.inputs.kinds import Kind
from incremental.inputs.schema import Schema
from incremental.inputs.table import Table

LEAP = 30
"""Values this many times beyond all earlier ones, or below the usual ones, are in other units."""
ENOUGH = 10
"""The fewest values, earlier and now, that units are judged by. A stray takes twice as many."""
LONE_LEAP = 300
"""For a row's only far cell. A long tail, as in page-blocks, has true leaps of over 100."""


def screened(batch: CheckedBatch, counts: Counts) -> CheckedBatch:
    """The batch without codes and strays. It is refused if its units are not those of `counts`."""
    grid, numbers = counts.bins, batch.table.numbers
    if not isinstance(grid, Grid):
        return batch
    suspect = is_usual_code(numbers)
    if suspect.any():
        positive = suspect & (numbers > 0)  # as a value, −999 would cost too many bins
        is_value = ~suspect | (positive & marks_a_class(positive, batch.labels))
        real = np.where(is_value, numbers, np.nan)
        batch = replace(batch, table=without_codes(batch.table, grid.covering(real)))
    if len(odd := _in_other_units(batch, grid, counts.in_bins)):
        names = [batch.schema.name(at) for at in batch.schema.number_columns[odd].tolist()]
        raise ValueError(
            f"The values of column {some(names)} are over {LEAP} times larger or smaller than in "
            "earlier batches, as if in other units, and this method could not recover from that. "
            "Convert this batch; or, if the earlier ones were wrong, start again with fit."
        )
    numbers = batch.table.numbers
    if (strays := _strays(batch, grid, counts.in_bins)).any():
        grid = grid.covering(np.where(strays, np.nan, numbers))
        numbers = np.where(strays, numbers.clip(grid.low, grid.high), numbers)
        batch = replace(batch, table=replace(batch.table, numbers=numbers))
    return batch


def _strays(batch: CheckedBatch, grid: Grid, in_bins: NDArray) -> NDArray[np.bool_]:
    """(n, p) The far cells of each column in which they are rare in every class."""
    numbers, by_bin = batch.table.numbers, in_bins.sum(axis=0)
    # Values that all agree, as a count's zeros do, show no range.
    far = _beyond_a_void(numbers, grid, by_bin.sum(axis=1) - by_bin.max(axis=1))
    if far.any():
        n_far = summed_by(far.astype(int), batch.labels)
        n_rows = batch.class_counts[:, None] + in_bins.sum(axis=2)
        far &= (4 * n_far <= n_rows[: len(n_far)]).all(axis=0)
    return far


def _beyond_a_void(numbers: NDArray, grid: Grid, n_earlier: NDArray) -> NDArray[np.bool_]:
    """(n, p) A few cells `LEAP`, or `LONE_LEAP`, times farther from the middle than all others."""
    middle, unset = (grid.low + grid.high) / 2, np.isnan(grid.low)
    middle[unset] = medians(numbers[:, unset])
    offsets, reach = np.abs(numbers - middle), np.nan_to_num(grid.high - middle)
    if not (at := (offsets > LEAP * reach).any(axis=0)).any():
        return np.zeros(numbers.shape, dtype=bool)
    ordered = np.sort(np.fmax(np.vstack([reach[at], offsets[:, at]]), reach[at]), axis=0)
    outer, bounds = ordered[-1 - max(3, len(numbers) // 50) :], np.full(len(at), np.inf)
    n_inside = n_earlier[at] + (offsets > 0).sum(axis=0)[at] - np.arange(len(outer))[:0:-1, None]
    is_void = (outer[1:] > LEAP * outer[:-1]) & (outer[:-1] > 0) & (n_inside >= 2 * ENOUGH)
    bounds[at] = np.min(outer[:-1], axis=0, where=is_void, initial=np.inf)
    far = offsets > bounds
    return np.asarray(far & ((far.sum(axis=1, keepdims=True) > 1) | (offsets > LONE_LEAP * bounds)))


def check_units(ours: Counts, theirs: Counts, schema: Schema) -> None:
    """Refuse two models whose usual values lie a `LEAP` apart in each class that both know."""
    if not (isinstance(ours.bins, Grid) and isinstance(theirs.bins, Grid)):
        return
    least, most = _usual_sizes(ours.bins, ours.in_bins)
    their_least, their_most = _usual_sizes(theirs.bins, theirs.in_bins)
    shared = (ours.in_bins.sum(axis=2) >= ENOUGH) & (theirs.in_bins.sum(axis=2) >= ENOUGH)
    far = (least > LEAP * their_most) | (their_least > LEAP * most)
    odd = np.flatnonzero(shared.any(axis=0) & (far | ~shared).all(axis=0))
    if len(odd := np.intersect1d(odd, plain_numbers(schema))):
        raise other_units(schema, odd)


def _usual_sizes(grid: Grid, in_bins: NDArray) -> tuple[NDArray, NDArray]:
    """(C, p) twice: the least and the greatest size in each class's median bin; NaN if unknown."""
    below = in_bins.cumsum(axis=2)
    width = np.where(grid.low < grid.high, grid.width, np.nan)
    left = grid.low + width * (below < below[..., -1:] / 2).sum(axis=2)
    return np.maximum(np.maximum(left, -left - width), 0), np.maximum(-left, left + width)


def without_codes(table: Table, grid: Grid | FixedBins) -> Table:
    if not isinstance(grid, Grid):
        return table
    return without_far_codes(table, lambda: np.array([grid.low, grid.high + grid.width]))


def plain_numbers(schema: Schema) -> NDArray[np.intp]:
    """The columns of `Table.numbers` that are in the user's units: not those of text or dates."""
    kinds = Kind.EMPTY, Kind.NUMBER, Kind.DURATION
    return np.sort(np.concatenate([schema.places[kind] for kind in kinds]))


def _in_other_units(batch: CheckedBatch, grid: Grid, in_bins: NDArray) -> NDArray[np.intp]:
    """The number columns whose values are mostly a `LEAP` from all that came before.

    A new class may truly differ in a column, so it counts only if most of all cells are far. So do
    a few rows.
    """
    if len(batch.table) < 3:
        return np.zeros(0, dtype=np.intp)
    sizes, known = np.abs(batch.table.numbers), ~batch.is_new[batch.labels, None]
    lefts = grid.representatives().T
    rights = lefts + grid.width[:, None]
    reach = np.maximum(-grid.low, grid.high + grid.width)
    # Counts of each class whose bins lie wholly beyond LEAP times its largest value in this batch.
    largest = np.zeros(in_bins.shape[:2])
    for k in np.unique(batch.labels):
        largest[k] = np.fmax.reduce(sizes[batch.labels == k], initial=0)
    floors, totals = np.maximum(np.maximum(lefts, -rights), 0), in_bins.sum(axis=2)
    above = (in_bins * (floors > LEAP * largest[..., None])).sum(axis=2)
    above_all = (in_bins.sum(axis=0) * (floors > LEAP * largest.max(axis=0)[:, None])).sum(axis=1)
    if not (above.any() or above_all.any() or (largest > LEAP * reach).any()):
        return np.zeros(0, dtype=np.intp)  # no cell can be far
    shrunk = np.where(known, (2 * above > totals)[batch.labels], 2 * above_all > totals.sum(axis=0))
    judged = (sizes > 0) & (totals.sum(axis=0) >= ENOUGH) & (grid.low < grid.high)
    judged &= np.isin(np.arange(len(reach)), plain_numbers(batch.schema)) & ~is_usual_code(sizes)
    far = judged & (shrunk | (sizes > LEAP * reach))
    if far.any(axis=0).sum() >= 3 and far.sum() > max(judged.sum() / 2, ENOUGH):
        return np.flatnonzero(far.any(axis=0))
    n_far, n_judged = (far & known).sum(axis=0), (judged & known).sum(axis=0)
    return np.flatnonzero((n_far >= ENOUGH) & (n_far > 0.75 * n_judged))
