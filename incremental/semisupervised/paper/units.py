"""Refusing a batch in other units, since the method never scales a row twice."""

import numpy as np

from incremental.inputs.batch import CheckedBatch
from incremental.inputs.kinds import Kind

_LEAST_VALUES = 10  # that are not 0; fewer can't show a column's size
_SAMPLE = 32  # rows, evenly spaced
_APART = 50  # times, between two middle halves; heavy tails widen a half but don't move it so far


def usual_magnitudes(numbers: np.ndarray) -> np.ndarray:
    """(2, p) The quartiles of each column's absolute values, less zeros; NaN if it has few."""
    n = min(len(numbers), _SAMPLE)
    sample = numbers[np.arange(n) * len(numbers) // n]
    sizes = np.fmax(np.abs(sample, out=sample), 0, out=sample).T.copy()
    sizes.sort()
    counts = (sample > 0).sum(axis=0, dtype=np.int8)
    places = np.minimum(n - counts + counts * [[1], [3]] // 4, n - 1)
    quartiles = sizes.take(places + n * np.arange(len(sizes)))
    return np.where(counts >= _LEAST_VALUES, quartiles, np.nan)


def checked_magnitudes(
    earlier: np.ndarray | None, numbers: np.ndarray, batch: CheckedBatch, by_row: bool
) -> np.ndarray:
    """The magnitudes so far, this batch's included. It is refused if they have jumped.

    A new class may be of any size. With `by_row`, a factor common to all columns does no harm.
    """
    low, high = now = usual_magnitudes(numbers)
    if earlier is None:
        return now
    if batch.is_new.any():
        known = numbers[~np.append(batch.is_new, False)[batch.labels]]
        low, high = usual_magnitudes(known) if len(known) else now * np.nan
    larger, smaller = low > _APART * earlier[1], _APART * high < earlier[0]
    compared = ~np.isnan(low + earlier[0])
    compared[: batch.table.n_slots] = compared[batch.schema.places[Kind.DATE]] = False
    common = by_row and (larger[compared].all() or smaller[compared].all())
    if (jumped := np.flatnonzero((larger | smaller) & compared)).size and not common:
        column, name = jumped[0], batch.schema.name(batch.schema.number_columns[jumped[0]])
        raise ValueError(
            f"Column {name!r} seems to be in other units: its values are about {high[column]:.3g} "
            f"here, and were about {earlier[1, column]:.3g}. The published method can't rescale. "
            "Convert this batch, or fit again if the earlier ones were wrong, or use the default "
            "SemiSupervisedSVC()."
        )
    if common and jumped.size:
        return earlier
    return np.array([np.fmin(earlier[0], now[0]), np.fmax(earlier[1], now[1])])
