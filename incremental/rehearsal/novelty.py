"""How strange a row is, as a rank among rows that the sketch and the counts had not absorbed."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from incremental.monitoring.calibration import Calibration, conformal_rank

DOUBT_WEIGHT, ON_A_BORDER = 2.0, 0.2
"""Doubt's p-value is raised by the latter, since ordinary rows too may lie between two classes."""
ALIKE = 1 / 4
"""The share of the rows that a score is ranked among. Without text all lengths tie, at 0."""


def strangeness(likelihoods: NDArray, opinion: NDArray) -> NDArray[np.float64]:
    """(2, n) How unlikely a row is under its best class, and how small that class's lead is."""
    ordered = np.sort(opinion, axis=1)
    doubt = np.logaddexp.reduce(ordered[:, :-1], axis=1) - ordered[:, -1]
    return np.array([-likelihoods.max(axis=1), np.maximum(doubt, -1e3)])


def combined(distance: NDArray, doubt: NDArray) -> NDArray[np.float64]:
    """Fisher's method, on two ranks from 0 to 1."""
    return np.asarray(-np.log1p(1e-15 - distance) - DOUBT_WEIGHT * np.log1p(ON_A_BORDER - doubt))


def ranks_by_length(scores: NDArray, known: NDArray) -> NDArray[np.float64]:
    """(2, n) Each row's two ranks, among the `known` rows whose texts are nearest in length.

    Both arguments have three lines: the two kinds of `strangeness`, and the lengths.
    """
    ranks = np.empty((2, scores.shape[1]))
    for length in np.unique(scores[2]):
        gaps, own = np.abs(known[2] - length), scores[2] == length
        alike = known[:, gaps <= np.sort(gaps)[int(ALIKE * len(gaps))]]
        ranks[:, own] = [conformal_rank(scores[at, own], alike[at]) for at in (0, 1)]
    return ranks


@dataclass(frozen=True)
class Reference:
    """Both kinds of `strangeness` of some held-out rows, and the lengths of their texts."""

    distances: Calibration
    doubts: Calibration
    lengths: Calibration

    @classmethod
    def empty(cls) -> "Reference":
        return cls(Calibration.empty(), Calibration.empty(), Calibration.empty())

    def __len__(self) -> int:
        return len(self.distances)

    @property
    def parts(self) -> tuple[Calibration, ...]:
        return self.distances, self.doubts, self.lengths

    @property
    def scores(self) -> NDArray[np.float64]:
        return np.array([part.scores for part in self.parts])

    def add(self, scores: NDArray) -> "Reference":
        """Shuffled, or the latest rows of a sorted batch would be of one class."""
        shuffled = np.random.default_rng(len(self)).permutation(scores, axis=1)
        return Reference(*map(Calibration.add, self.parts, shuffled))

    def latest(self, share: float) -> "Reference":
        return Reference(*(part.latest(share) for part in self.parts))

    def joined(self, other: "Reference") -> "Reference":
        return self.latest(0.5).add(other.scores)

    def novelty(self, scores: NDArray) -> NDArray[np.float64]:
        known = self.scores
        both = combined(*ranks_by_length(np.hstack([known, scores]), known))
        return conformal_rank(both[len(self) :], both[: len(self)])
