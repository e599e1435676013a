"""How much a text counts beside the other columns. An idle one would drown them in noise."""

import numpy as np
from numpy.typing import NDArray

from incremental.inputs.arrays import ratio
from incremental.inputs.batch import CheckedBatch
from incremental.rehearsal.grouping import group_means
from incremental.rehearsal.learner import Summary

SLOTS_A_COLUMN = 128
"""What this many slots explain counts as what one other column does. Beside telling columns, a
text is better left to its word counts."""
LEAST_SHARE = 0.02
"""So that the sketch keeps enough of a text for it to count again later."""


def explained_shares(counts: NDArray, means: NDArray, squares: NDArray) -> NDArray[np.float64]:
    """(width,) The share of each column's variance that the classes explain, beyond chance.

    It is the adjusted R², from each class's rows (C,), and its means and mean squares (C, width).
    """
    n, mean = counts.sum(), counts @ means / counts.sum()
    within = counts @ (squares - means**2) / max(n - np.count_nonzero(counts), 1)
    total = (counts @ squares - n * mean**2) / max(n - 1, 1)
    return np.where(total > 1e-6, 1 - ratio(within, total), 0)


def text_share(explained: NDArray, n_slots: int) -> float:
    """The slots' part in all that the classes explain; 1 if they explain nothing else."""
    of_slots, of_others = (max(part.sum(), 0) for part in np.split(explained, [n_slots]))
    of_slots /= SLOTS_A_COLUMN
    return max(float(of_slots / (of_slots + of_others)), LEAST_SHARE) if of_others else 1.0


def earned_share(summary: Summary, batch: CheckedBatch) -> float:
    """The `text_share` of the sketch's rows and the batch's together."""
    sketch, encoding = summary.sketch, summary.encoding
    classes = np.append(sketch.classes, batch.labels)
    rows = np.append(sketch.rows, np.ones(len(batch.labels)))
    means = np.vstack([sketch.means, encoding.vectors(batch.table)], dtype=np.float32)
    # An indicator is its own square.
    squares, p = means.copy(), encoding.n_numbers
    squares[:, :p] **= 2
    squares[: len(sketch.rows), :p] += sketch.variances
    by_class = group_means(classes, rows)
    moments = ((by_class @ values).astype(float) for values in (means, squares))
    return text_share(explained_shares(np.bincount(classes, rows), *moments), encoding.n_slots)
