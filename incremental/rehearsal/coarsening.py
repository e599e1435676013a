"""Where a cluster's mean would be some row's own cell, it is kept only coarsely."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from incremental.rehearsal.encoding import Encoding
from incremental.rehearsal.scales import ROUNDING
from incremental.rehearsal.sketch import Sketch

COARSE = 1 / 8
"""On the common scale."""


def coarse(scaled: NDArray) -> NDArray:
    return np.asarray(np.round(scaled / COARSE) * COARSE)


def coarsened(sketch: Sketch, encoding: Encoding) -> Sketch:
    """A number that all rows of a cluster share, as a customer's rows share an income, is rounded.

    A tie stays, since it singles no one out, and so does the 0 of a gap.
    """
    is_shared = sketch.variances[:, encoding.plain] == 0
    if not len(rows := np.flatnonzero(is_shared.any(axis=1))):
        return sketch
    means, variances = sketch.means.copy(), sketch.variances.copy()
    cells = means[rows, encoding.plain].astype(np.float32)
    is_tie = np.abs(encoding.scales.nearest_ties(cells) - cells) <= ROUNDING
    among, columns = np.nonzero(is_shared[rows] & ~is_tie & (cells != 0))
    at = rows[among], encoding.n_slots + columns
    means[at], variances[at] = coarse(cells[among, columns]), COARSE**2 / 12
    return replace(sketch, means=means, variances=variances)
