"""The components of several classes in one set of arrays, for the compiled loops."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from incremental.inputs.table import Table
from incremental.sketch.components import Components, outcome_shares


class Gathered(NamedTuple):
    """The J components of some classes, end to end."""

    classes: Sequence[Components]
    starts: NDArray[np.intp]
    """(C + 1,) Each class's first component."""
    rows: NDArray[np.float64]
    shares: NDArray[np.float64]
    """(J,) Of their class's weight."""
    outcomes: NDArray[np.float64]
    """(J, outcomes) As `outcome_shares` gives them."""

    @classmethod
    def of(cls, classes: Sequence[Components], like: Table) -> "Gathered":
        width = like.width
        parts = [(c.rows, c.weights / c.weight, c.shares_of(width)) for c in classes]
        rows, shares, counted = map(np.concatenate, zip(*parts, strict=True))
        starts = np.array([0, *accumulate([len(c.rows) for c in classes])])
        return cls(classes, starts, rows, shares, outcome_shares(counted, like))
