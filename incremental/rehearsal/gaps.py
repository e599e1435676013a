"""Answering for rows with gaps that say nothing of their class, as when a sensor fails.

The members know little of such gaps, or have drawn false conclusions from a few. So the sketch
supplies the values.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtrc, rel_entr, softmax

from incremental.rehearsal.density import BLUR, DISTANCES_AT_ONCE
from incremental.rehearsal.encoding import Encoding
from incremental.rehearsal.grouping import group_means
from incremental.rehearsal.sketch import Sketch

LEVEL = 0.02
"""A column's gaps tell the class if chance would spread them so unevenly less often than this."""
COMMON = 1 / 4
"""Gaps in this share of the rows are well enough learned, whether they tell or not."""
NEARNESS = 8
"""A cluster's say in a missing value falls with this power of its squared distance."""


def chance_of_spread(class_rows: NDArray, shares: NDArray) -> NDArray[np.float64]:
    """(p,) By the G-test: of the classes' `shares` of gaps (C, p), had all the same rate."""
    overall = np.average(shares, 0, class_rows)
    divergence = class_rows @ (rel_entr(shares, overall) + rel_entr(1 - shares, 1 - overall))
    return np.asarray(chdtrc(max(len(class_rows) - 1, 1), 2 * divergence.clip(0)))


def likely_values(vectors: NDArray, gaps: NDArray, means: NDArray) -> NDArray:
    """The clusters' `means`, averaged for each row by how near they are in what it has."""
    known = np.where(gaps, 0, vectors)
    squares = ~gaps @ (means**2).T - 2 * known @ means.T + (known**2).sum(axis=1, keepdims=True)
    return np.asarray(softmax(-NEARNESS * np.log(squares.clip(0) + BLUR), axis=1) @ means)


@dataclass(frozen=True)
class Imputer:
    """It is derived from a sketch, and no part of a saved model."""

    encoding: Encoding
    means: NDArray[np.float32]
    """(J, width) Less the gaps' indicators."""
    learned: NDArray[np.bool_]
    """For each of those indicators, whether its gaps are common or tell the class."""

    @classmethod
    def of(cls, sketch: Sketch, encoding: Encoding) -> "Imputer":
        means, flags = np.hsplit(sketch.means.astype("f"), [encoding.flags.start])
        present, classes = np.unique(sketch.classes, return_inverse=True)
        shares = (group_means(classes, sketch.rows) @ flags).astype(float).clip(0, 1)
        telling = chance_of_spread(sketch.class_rows[present], shares) < LEVEL
        return cls(encoding, means, telling | (np.average(flags, 0, sketch.rows) >= COMMON))

    def filled(self, vectors: NDArray, numbers: NDArray) -> NDArray:
        """The vectors of these plain `numbers` (n, p). Learned gaps stay as they are.

        A code of 0 may have meant "off", which a true gap doesn't.
        """
        encoding, vectors, (n_clusters, width) = self.encoding, vectors.copy(), self.means.shape
        idle = np.zeros((len(vectors), width), dtype=bool)
        idle[:, encoding.plain] = encoding.scales.gaps(numbers)
        stays = (
            self.learned & ~(np.isnan(numbers) & (encoding.scales.codes == 0))[:, encoding.gappy]
        )
        idle[:, encoding.n_slots + encoding.gappy] &= ~stays
        vectors[:, width:] *= stays
        rows, step = np.flatnonzero(idle.any(axis=1)), 1 + DISTANCES_AT_ONCE // n_clusters
        for start in range(0, len(rows), step):
            at = rows[start : start + step]
            likely = likely_values(own := vectors[at, :width], idle[at], self.means)
            vectors[at, :width] = np.where(idle[at], likely, own)
        return vectors
