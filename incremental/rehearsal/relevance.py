"""How much each column counts, by how far the classes differ in it. Idle ones are mere noise."""

import numpy as np
from numpy.typing import NDArray

from incremental.inputs.arrays import ratio
from incremental.rehearsal.grouping import group_sums
from incremental.rehearsal.sketch import Sketch

SURE = 5
"""A column counts in full once its classes differ by this many deviations of what chance gives."""
LEAST_RELEVANCE = 0.2
"""A column may still matter together with others."""
SLOTS_A_COLUMN = 128
"""What this many slots explain counts as what one other column does. Beside telling columns, a
text is better left to its word counts."""
LEAST_SHARE = 0.02
"""So that the sketch keeps enough of a text for it to count again later."""


def sketch_moments(sketch: Sketch) -> NDArray[np.float64]:
    """(4, C, width) Each class's sums of its rows' 0th, 1st, 2nd and 4th powers.

    For the 4th, a cluster is taken to be Gaussian.
    """
    means, p = sketch.means.astype(np.float32), sketch.variances.shape[1]
    squares, fourths = means.copy(), means.copy()  # an indicator is its own square
    of_means = means[:, :p] ** 2
    squares[:, :p] = of_means + sketch.variances
    fourths[:, :p] = 3 * squares[:, :p] ** 2 - 2 * of_means**2
    return _summed(sketch.classes, sketch.rows, sketch.n_classes, means, squares, fourths)


def row_moments(vectors: NDArray, labels: NDArray, n_classes: int) -> NDArray[np.float64]:
    """The same of some rows."""
    squares = vectors**2
    return _summed(labels, np.ones(len(labels)), n_classes, vectors, squares, squares**2)


def joint_moments(sketch: Sketch, vectors: NDArray, labels: NDArray) -> NDArray[np.float64]:
    return np.asarray(sketch_moments(sketch) + row_moments(vectors, labels, sketch.n_classes))


def _summed(classes: NDArray, rows: NDArray, n_classes: int, *powers: NDArray) -> NDArray:
    by_class = group_sums(classes, rows, n_classes)
    counts = np.bincount(classes, rows, n_classes)[:, None]
    return np.array(np.broadcast_arrays(counts, *(by_class @ values for values in powers)), float)


def explained_shares(counts: NDArray, sums: NDArray, squares: NDArray) -> NDArray[np.float64]:
    """(width,) The share of each column's variance that the classes explain, beyond chance.

    It is the adjusted R², from each class's rows, sums and sums of squares (C, width).
    """
    n, n_classes = counts.sum(axis=0), np.count_nonzero(counts, axis=0)
    within = (squares - ratio(sums**2, counts)).sum(axis=0) / np.maximum(n - n_classes, 1)
    total = (squares.sum(axis=0) - ratio(sums.sum(axis=0) ** 2, n)) / np.maximum(n - 1, 1)
    return np.where(total > 1e-6, 1 - ratio(within, total), 0)


def beyond_chance(counts: NDArray, sums: NDArray, squares: NDArray) -> float:
    """The share of the classes' differences, in all these columns, that is more than chance."""
    explained = max(explained_shares(counts, sums, squares).sum(), 0)
    chance = sums.shape[1] * (np.count_nonzero(counts) - 1) / max(counts.sum() - 1, 1)
    return float(explained / (explained + chance)) if explained else 0.0


def column_relevance(moments: NDArray) -> NDArray[np.float32]:
    """(width,) Up to 1: how surely the classes differ in a column's mean, or in its square's."""
    counts = moments[0]
    explained = np.maximum(*(explained_shares(counts, *moments[at : at + 2]) for at in (1, 2)))
    freedom = np.maximum(np.count_nonzero(counts, axis=0) - 1, 1)
    deviations = explained * counts.sum(axis=0) / np.sqrt(2 * freedom)
    found = np.clip(deviations / SURE, LEAST_RELEVANCE, 1).astype(np.float32)
    return np.asarray(found / found.max(initial=0))


def sketch_relevance(sketch: Sketch) -> NDArray[np.float32]:
    return column_relevance(sketch_moments(sketch))


def text_share(explained: NDArray, n_slots: int) -> float:
    """The slots' part in all that the classes explain; 1 if they explain nothing else."""
    of_slots, of_others = (max(part.sum(), 0) for part in np.split(explained, [n_slots]))
    of_slots /= SLOTS_A_COLUMN
    return max(float(of_slots / (of_slots + of_others)), LEAST_SHARE) if of_others else 1.0
