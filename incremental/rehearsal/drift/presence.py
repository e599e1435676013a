"""Telling a class that is merely absent from one whose rows now have another label."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from incremental.inputs.arrays import ratio
from incremental.rehearsal.drift.forest import faded_counts

HALF_LIFE, OWN_ROWS = 40, 4
"""Of the latest shares: so many rows, or as many as usually bring so many of the class."""
LABELED = 0.1
"""An absent class has less than this much of its usual share of the labels."""
STRAYS, CONTRADICTED = 0.5, 4
"""Mistakes may name a class up to this much of its usual share. So many rows more contradict it."""


def contradictions(before: NDArray, named: NDArray, usual: NDArray, labeled: NDArray) -> NDArray:
    """(C,) A running sum of the rows that were `named` a class beyond what mistakes explain.

    `usual` is how many rows it would have had, and each that is `labeled` so halves the sum.
    """
    excess = before + np.minimum(named, usual + 1) - STRAYS * usual
    return np.asarray(excess.clip(0) * 0.5**labeled)


def fits(logs: NDArray, answers: NDArray) -> NDArray[np.bool_]:
    """(n,) Whether an answer is at least half as likely as any other, by `logs` of equal priors.

    A common class is named for many rows of a rare one by its share alone. But a class that has
    merely been renamed fits its rows as well as the new name does.
    """
    return np.asarray(logs[np.arange(len(logs)), answers] >= logs.max(axis=1) - np.log(2))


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
    against: NDArray[np.float64]
    """(C,) Its `contradictions`."""
    called: NDArray[np.float32]
    """(C, C) For each label, the long-term memory's answers for its own latest rows."""

    @classmethod
    def empty(cls, n_classes: int) -> "Presence":
        rows, labeled, against = np.zeros((3, n_classes))
        return cls(rows, labeled, against, np.zeros((n_classes, n_classes), dtype=np.float32))

    @property
    def usual(self) -> NDArray[np.float64]:
        """(C,) Each class's share of all rows, and never 0."""
        return np.asarray((self.rows + 1) / (self.rows + 1).sum())

    @property
    def absent(self) -> NDArray[np.bool_]:
        return np.asarray((self.labeled <= LABELED * self.usual) & (self.against <= CONTRADICTED))

    @property
    def meanings(self) -> NDArray[np.float64]:
        """(C, C) For each answer, each label's chance, as of when that label last came."""
        counts = self.called + np.eye(len(self.rows))
        joint = counts.T * self.usual / counts.sum(axis=1)
        return np.asarray(joint / joint.sum(axis=1, keepdims=True))

    def evened(self, logs: NDArray) -> NDArray[np.float64]:
        """(n, C) From the observed prior to an equal one."""
        return np.asarray(logs - np.log(self.rows.clip(1)))

    def after_answers(self, confusion: NDArray, named: NDArray) -> "Presence":
        """`confusion` (C, C) counts each answer's labels; `named` (C,), the rows that it `fits`."""
        rows = named, self.usual * confusion.sum(), confusion.sum(axis=0)
        called = faded_counts(self.called, confusion.T, HALF_LIFE)
        return replace(self, against=contradictions(self.against, *rows), called=called)

    def after_labels(self, labels: NDArray) -> "Presence":
        counts = np.bincount(labels, minlength=len(self.rows))
        counted = replace(self, rows=self.rows + counts)
        kept = 0.5 ** (len(labels) * np.minimum(1 / HALF_LIFE, counted.usual / OWN_ROWS))
        arrived = counts / max(len(labels), 1)
        return replace(counted, labeled=kept * self.labeled + (1 - kept) * arrived)
