"""How strange a row is, as its rank among rows of known classes that the model had not learned."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from incremental.inputs.arrays import ratio
from incremental.monitoring.alarms import CALIBRATION_ROWS

SCORES_KEPT = 1000
"""These fix the share of known rows over 0.95 to within about a point."""
SCORES_A_BATCH = 250
"""So that no one batch is the whole record."""
VOTE_WOBBLE = 0.03
"""Of a vote from 0 to 1."""


def conformal_rank(scores: NDArray, known: NDArray) -> NDArray[np.float64]:
    """The rank of each score among the n `known` ones, divided by n + 1. Ties share their ranks.

    It is linear between the known scores and goes on toward 0 and 1 beyond them, so that it keeps
    the scores' order.
    """
    if not len(known):
        raise ValueError("A rank needs at least one known score.")
    scores = np.asarray(scores, dtype=float)
    values, ties = np.unique(known, return_counts=True)
    ranks = np.interp(scores, values, (np.cumsum(ties) - (ties - 1) / 2) / (len(known) + 1))
    span = float(values[-1] - values[0]) or 1.0
    below, above = np.maximum(values[0] - scores, 0), np.maximum(scores - values[-1], 0)
    return np.asarray(1 - (1 - ranks / (1 + below / span)) / (1 + above / span))


def blurred(known: NDArray, wobble: float) -> NDArray[np.float64]:
    """With fixed noise, as large as the `wobble` that a batch gives a row's score.

    Where many rows are alike, that would otherwise lift them all past their own earlier scores.
    """
    return np.asarray(known + wobble * np.random.default_rng(0).standard_normal(known.shape))


def transported(scores: NDArray, before: NDArray, after: NDArray) -> NDArray[np.float64]:
    """(n,) Each score follows its quantile from one sample to another of the same size.

    It keeps its gap to that quantile, narrowed as far as the sample has narrowed.
    """
    ranks = np.argsort(np.argsort(scores, kind="stable"))
    at = (2 * ranks + 1) * len(before) // (2 * len(scores))
    was, now = (np.abs(sample - np.median(sample)).mean() for sample in (before, after))
    narrowing = ratio(now, was).clip(0, 1)
    return np.asarray(np.sort(after)[at] + narrowing * (scores - np.sort(before)[at]))


def scores_due(n_held: int) -> int:
    """The most that one batch adds."""
    return max(SCORES_A_BATCH, SCORES_KEPT // 2 - n_held)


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
        count = min(len(scores), scores_due(len(self)))
        if count < len(scores):
            scores = scores[np.arange(count) * len(scores) // count]
        return Calibration(np.concatenate([self.scores, scores])[-SCORES_KEPT:])

    def novelty(self, scores: NDArray) -> NDArray[np.float64]:
        return conformal_rank(scores, blurred(self.scores, VOTE_WOBBLE))
