"""Telling a class that is merely absent from one whose rows now have another label."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from incremental.inputs.arrays import ratio
from incremental.rehearsal.drift.forest import faded_counts

HALF_LIFE, OWN_ROWS = 40, 4
"""Of the latest shares: so many rows, or as many as usually bring so many of the class."""
LABELED, NAMED = 0.1, 0.5
"""An absent class has less than this much of its usual share, of the labels and of the answers."""
SURGE = 3
"""Beyond this many times its usual share, as in a sorted file, a class's strays count for less."""


def named_rows(confusion: NDArray, usual: NDArray) -> NDArray[np.float64]:
    """(C,) How many rows got each answer, from `confusion` (answers, labels).

    The few mistakes among very many rows of one class are no sign of another. Most of them are.
    """
    counts = confusion.sum(axis=0)
    worth = np.maximum(ratio(SURGE * usual * counts.sum(), counts), ratio(confusion, counts))
    return np.asarray((confusion * np.minimum(worth, 1)).sum(axis=1))


def with_absent_kept(
    chances: NDArray, long_term: NDArray, meanings: NDArray, absent: NDArray
) -> NDArray[np.float64]:
    """(n, C) The absent classes together get at least their `long_term` total.

    They share it by `chances` times what that answer last meant, and the others by `chances`.
    """
    theirs, others = long_term @ meanings * chances * absent, chances * ~absent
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
    called: NDArray[np.float32]
    """(C, C) For each label, the answers for its own latest rows, however long ago they came."""

    @classmethod
    def empty(cls, n_classes: int) -> "Presence":
        rows, labeled, named = np.zeros((3, n_classes))
        return cls(rows, labeled, named, np.zeros((n_classes, n_classes), dtype=np.float32))

    @property
    def usual(self) -> NDArray[np.float64]:
        """(C,) Each class's share of all rows, and never 0."""
        return np.asarray((self.rows + 1) / (self.rows + 1).sum())

    @property
    def absent(self) -> NDArray[np.bool_]:
        """(C,) If rows that look like the class still came, they would contradict it."""
        usual = ratio(self.rows, self.rows.sum())
        return np.asarray((self.labeled <= LABELED * usual) & (self.named <= NAMED * usual))

    @property
    def meanings(self) -> NDArray[np.float64]:
        """(C, C) For each answer, each label's chance, as of when that label last came."""
        counts = self.called + np.eye(len(self.rows))
        joint = counts.T * self.usual / counts.sum(axis=1)
        return np.asarray(joint / joint.sum(axis=1, keepdims=True))

    def after_answers(self, confusion: NDArray) -> "Presence":
        """`confusion` (C, C) counts the labels of the rows that got each answer."""
        named = self._latest(self.named, named_rows(confusion, self.usual), confusion.sum())
        return replace(self, named=named, called=faded_counts(self.called, confusion.T, HALF_LIFE))

    def after_labels(self, labels: NDArray) -> "Presence":
        counts = np.bincount(labels, minlength=len(self.rows))
        # The rows of a new class have had no answer, but they too make the earlier ones stale.
        named = self._latest(self.named, 0 * counts, counts[self.rows == 0].sum())
        counted = replace(self, rows=self.rows + counts, named=named)
        return replace(counted, labeled=counted._latest(self.labeled, counts, len(labels)))

    def _latest(self, shares: NDArray, counts: NDArray, n_rows: float) -> NDArray[np.float64]:
        kept = 0.5 ** (n_rows * np.minimum(1 / HALF_LIFE, self.usual / OWN_ROWS))
        return np.asarray(kept * shares + (1 - kept) * counts / (n_rows or 1))
