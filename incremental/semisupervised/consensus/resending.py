"""A row that is sent again takes its older copy's place: it adds nothing, or corrects a label."""

import numpy as np

from incremental.semisupervised.kernel.kernels import squared_distances
from incremental.semisupervised.kernel.rows import HeldRows


def are_resent(n_copies: np.ndarray) -> bool:
    """Whether surely over half of these rows are held exactly once. By nature at most 1/e are."""
    n = len(n_copies)
    return bool(np.count_nonzero(n_copies == 1) >= n / 2 + np.sqrt(2 * n))


def superseded(held: HeldRows, rows: HeldRows, dots: np.ndarray, is_known: bool) -> np.ndarray:
    """The held copies of these rows, if those are known to be resent or seem to be."""
    copies = squared_distances(dots, rows.vectors.lengths, held.vectors.lengths) == 0
    return np.asarray(copies.any(axis=0) & (is_known or are_resent(copies.sum(axis=1))))
