"""How strange a row is, as its rank among rows of known classes that the model had not learned."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from incremental.compiled import compiled
from incremental.core.alarms import CALIBRATION_ROWS
from incremental.core.estimator import IncrementalClassifier
from incremental.core.state import Learned
from incremental.inputs.table import Table

SCORES_KEPT = 1000
"""These fix the share of known rows over 0.95 to within about a point."""
SCORES_A_BATCH = 250
"""So that no one batch is the whole record."""


def conformal_rank(scores: NDArray, known: NDArray) -> NDArray[np.float64]:
    """The rank of each score among the n `known` ones, divided by n + 1. Ties share their ranks.

    It is linear between the known scores and goes on toward 0 and 1 beyond them, so that it keeps
    the scores' order.
    """
    if not len(known):
        raise ValueError("A rank needs at least one known score.")
    return _ranks(np.asarray(scores, dtype=float), np.sort(np.asarray(known, dtype=float)))


@compiled
def _ranks(scores: NDArray, known: NDArray) -> NDArray:
    """Among `known` scores that are sorted."""
    n, found = len(known), np.empty(len(scores))
    span = known[-1] - known[0] if known[-1] > known[0] else 1.0
    for i, score in enumerate(scores):
        at = np.searchsorted(known, score)
        below, above = _rank(known, max(at - 1, 0)), _rank(known, min(at, n - 1))
        if at == 0:
            found[i] = above / (1 + (known[0] - score) / span)
        elif at == n:
            found[i] = 1 - (1 - below) / (1 + (score - known[-1]) / span)
        else:
            short = (known[at] - score) / (known[at] - known[at - 1])
            found[i] = above - short * (above - below)
    return found


@compiled
def _rank(known: NDArray, at: int) -> float:
    first = last = at
    while first > 0 and known[first - 1] == known[at]:
        first -= 1
    while last < len(known) - 1 and known[last + 1] == known[at]:
        last += 1
    return (first + last + 2) / 2 / (len(known) + 1)


@dataclass(frozen=True)
class Calibration:
    """The strangeness of the latest rows of known classes, each scored before it was learned."""

    scores: NDArray[np.float64]

    @classmethod
    def empty(cls) -> "Calibration":
        return cls(np.zeros(0))

    def __len__(self) -> int:
        return len(self.scores)

    @property
    def is_ample(self) -> bool:
        """Whether a batch's share of strangers means anything."""
        return len(self) >= CALIBRATION_ROWS

    def add(self, scores: NDArray) -> "Calibration":
        count = min(len(scores), max(SCORES_A_BATCH, SCORES_KEPT // 2 - len(self)))
        if count < len(scores):
            scores = scores[np.arange(count) * len(scores) // count]
        return Calibration(np.concatenate([self.scores, scores])[-SCORES_KEPT:])

    def latest(self, share: float) -> "Calibration":
        return Calibration(self.scores[int((1 - share) * len(self)) :])

    def novelty(self, scores: NDArray) -> NDArray[np.float64]:
        return conformal_rank(scores, self.scores)


class NoveltyMixin(IncrementalClassifier[Learned]):
    """A subclass supplies `_novelty`."""

    def _novelty(self, learned: Learned, table: Table) -> NDArray[np.float64]:
        """(n,) for one chunk of rows. It raises `ValueError` if the model can't tell yet."""
        raise NotImplementedError

    def novelty(self, X: Any) -> NDArray[np.float64]:
        """How unlike every known class each row is, from 0 to 1, of shape (n,).

        Among fresh rows of the known classes it is about uniform, so `> 0.95` flags about one in
        twenty of them.
        """
        return self._answer(self._fitted(), self._novelty, X)
