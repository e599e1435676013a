"""Following drift: a window of each class's latest rows, whose pseudo-labels stand."""

import numpy as np

from incremental.inputs.table import Table
from incremental.monitoring.repeats import cell_checksums
from incremental.semisupervised.kernel.rows import ages

FAR_MISS = 0.75
"""In margins, on the wrong side of the boundary."""

_LEAST_MISTAKES = 3  # one or two may be noise in the labels


def expired(labels: np.ndarray, batches: np.ndarray, window: int) -> np.ndarray:
    """The rows that are neither of the newest batch nor among their class's `window` latest."""
    return np.asarray((ages(labels) > window) & (batches < batches.max()))


def is_stuck(table: Table) -> bool:
    """Whether most rows are copies of one, blank or not. They would fill a class's window."""
    copies = np.unique(cell_checksums(table), return_counts=True)[1]
    return bool(copies.max() > max(len(table) / 2, 1))


def lost_classes(scores: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The classes whose new rows mostly got other names, and whose names mostly went to others.

    Near misses don't count, since a user may have picked the mistakes to label.
    """
    is_far = scores[np.arange(len(labels)), labels] < -FAR_MISS
    predicted = np.where(is_far, scores.argmax(axis=1), labels)
    return np.intersect1d(_mostly_wrong(labels, predicted), _mostly_wrong(predicted, labels))


def _mostly_wrong(groups: np.ndarray, others: np.ndarray) -> np.ndarray:
    mistakes = np.bincount(groups, groups != others)
    return np.flatnonzero((mistakes >= _LEAST_MISTAKES) & (mistakes > np.bincount(groups) / 2))
