"""The short-term memory, in a file."""

import numpy as np

from incremental.rehearsal.drift.folding import Folding
from incremental.rehearsal.drift.forest import Forest
from incremental.rehearsal.drift.kalman import N_WAVES, Filter
from incremental.rehearsal.drift.memory import MEMBERS, OLD, YOUNG, ShortTerm
from incremental.rehearsal.drift.presence import Presence
from incremental.rehearsal.drift.stacking import Stack
from incremental.storage.shapes import Sizes, fit, index, require

RECORDS: dict[str, tuple[type, str]] = {
    "ShortTerm": (ShortTerm, "folding confusion young old filter line stack presence n_rows"),
    "Folding": (Folding, "places width length"),
    "Forest": (Forest, "column threshold left tree counts"),
    "Filter": (Filter, "weights covariance"),
    "Presence": (Presence, "rows labeled against called"),
    "Stack": (Stack, "weights precision"),
}


def check_short_term(memory: ShortTerm, sizes: Sizes) -> None:
    width, m = memory.folding.width, 1 + len(MEMBERS)
    index(memory.folding, "places", sizes.width, width)
    fit(memory, "confusion", sizes.classes, sizes.classes, dtype=np.float32)
    fit(memory.presence, "rows labeled against", sizes.classes)
    fit(memory.presence, "called", sizes.classes, sizes.classes, dtype=np.float32)
    for own, n_waves in (memory.filter, N_WAVES), (memory.line, 0):
        require((size := len(own.weights)) <= 1 + n_waves + width, "a filter")
        fit(own, "weights", size, sizes.classes, dtype=np.float32)
        fit(own, "covariance", size, size, dtype=np.float32)
    fit(memory.stack, "weights", m)
    fit(memory.stack, "precision", m, m)
    for forest, habit in (memory.young, YOUNG), (memory.old, OLD):
        n = len(forest.left)
        index(forest, "column", n, width)
        index(forest, "left", n, n)
        index(forest, "tree", n, habit.n_trees)
        fit(forest, "threshold", n)
        fit(forest, "counts", n, sizes.classes, dtype=np.float32)
        is_leaf = (forest.left == np.arange(n)) & (forest.threshold == np.inf)
        require((is_leaf | (np.arange(n) < forest.left) & (forest.left < n - 1)).all(), "the trees")
