"""Telling a class that is merely absent from one whose rows now have another label."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from incremental.inputs.arrays import ratio

HALF_LIFE, OWN_ROWS = 40, 4
"""Of the latest shares: so many rows, or as many as usually bring so many of the class."""
LABELED, NAMED = 0.1, 0.5
"""An absent class has less than this much of its usual share, of the labels and of the answers."""


def with_absent_kept(chances: NDArray, long_term: NDArray, absent: NDArray) -> NDArray[np.float64]:
    """(n, C) The absent classes together get at least what the `long_term` memory gives them.

    They share it as in `chances`, since that memory may still know them by a former meaning.
    """
    theirs, others = chances * absent, chances * ~absent
    rest = np.minimum(others.sum(axis=1), long_term @ ~absent)[:, None]
    theirs, others = (ratio(part, part.sum(axis=1, keepdims=True)) for part in (theirs, others))
    return np.asarray((1 - rest) * theirs + rest * others)


@dataclass(frozen=True)
class Presence:
    rows: NDArray[np.float64]
    """(C,) All that each class has had."""
    labeled: NDArray[np.float64]
    """(C,) Its share of the latest labels."""
    named: NDArray[np.float64]
    """(C,) Its share of the long-term memory's answers for those rows."""

    @classmethod
    def empty(cls, n_classes: int) -> "Presence":
        return cls(*np.zeros((3, n_classes)))

    @property
    def absent(self) -> NDArray[np.bool_]:
        """(C,) If rows that look like the class still came, they would contradict it."""
        usual = ratio(self.rows, self.rows.sum())
        return np.asarray((self.labeled <= LABELED * usual) & (self.named <= NAMED * usual))

    def after_answers(self, answers: NDArray) -> "Presence":
        return replace(self, named=self._latest(self.named, answers))

    def after_labels(self, labels: NDArray) -> "Presence":
        counted = replace(self, rows=self.rows + np.bincount(labels, minlength=len(self.rows)))
        return replace(counted, labeled=counted._latest(self.labeled, labels))

    def _latest(self, shares: NDArray, classes: NDArray) -> NDArray[np.float64]:
        usual = (self.rows + 1) / (self.rows + 1).sum()
        kept = 0.5 ** (len(classes) * np.minimum(1 / HALF_LIFE, usual / OWN_ROWS))
        arrived = np.bincount(classes, minlength=len(shares)) / max(len(classes), 1)
        return np.asarray(kept * shares + (1 - kept) * arrived)
