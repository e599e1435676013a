"""How strange a row is, as a rank among rows that the sketch and the counts had not absorbed."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from incremental.monitoring.calibration import (
    SCORES_KEPT,
    blurred,
    conformal_rank,
    scores_due,
    transported,
)

DOUBT_WEIGHT, ON_A_BORDER = 4.0, 0.2
"""Doubt's p-value is raised by the latter, since ordinary rows too may lie between two classes."""
LEAST_CHANCE = 1e-3
"""Of a value that is none of its column's categories."""
WOBBLE = 0.15
"""In nats, of either score."""
ALIKE = 1 / 4
"""The share of the rows that a score is ranked among. Without text all lengths tie, at 0."""


def strangeness(likelihoods: NDArray, opinion: NDArray) -> NDArray[np.float64]:
    """(2, n) How unlikely a row is under its best class, and how small that class's lead is."""
    ordered = np.sort(opinion, axis=1)
    doubt = np.logaddexp.reduce(ordered[:, :-1], axis=1) - ordered[:, -1]
    return np.array([-likelihoods.max(axis=1), np.maximum(doubt, -1e3)])


def unknown_surprise(unknown: NDArray, shares: NDArray, columns: NDArray) -> NDArray[np.float64]:
    """(n,) Minus the log chance of a row's `unknown` (n, q) values, which the density leaves out.

    Each has what the categories of its column leave over, from their `shares` and `columns` (K,).
    """
    left_over = 1 - np.bincount(columns, shares, unknown.shape[1])
    return np.asarray(unknown @ -np.log(left_over.clip(LEAST_CHANCE)))


def combined(distance: NDArray, doubt: NDArray) -> NDArray[np.float64]:
    """Of two ranks from 0 to 1. Doubt decides among middling ones, and distance at the extreme."""
    return np.asarray((1 + 1e-15 - distance) ** -0.5 - DOUBT_WEIGHT * np.log1p(ON_A_BORDER - doubt))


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
    """Some held-out rows, the oldest first."""

    scores: NDArray[np.float64]
    """(3, n) Both kinds of `strangeness`, and the lengths of their texts."""
    classes: NDArray[np.intp]

    @classmethod
    def empty(cls) -> "Reference":
        return cls(np.zeros((3, 0)), np.zeros(0, np.intp))

    def __len__(self) -> int:
        return len(self.classes)

    def __getitem__(self, rows: NDArray | slice) -> "Reference":
        return Reference(self.scores[:, rows].copy(), self.classes[rows])

    def __add__(self, later: "Reference") -> "Reference":
        """With a sample of the `later` rows."""
        if not len(later):
            return self
        order = np.random.default_rng(len(self)).permutation(len(later))
        later = later[order[: scores_due(len(self))]]
        scores = np.hstack([self.scores, later.scores])
        return Reference(scores, np.append(self.classes, later.classes))[-SCORES_KEPT:]

    def latest(self, shares: NDArray) -> "Reference":
        """These shares (C,) of each class's rows."""
        counts = np.bincount(self.classes, minlength=len(shares))
        places = np.argsort(np.argsort(self.classes, kind="stable"))
        n_later = counts.cumsum()[self.classes] - 1 - places
        return self[n_later + 0.5 <= (shares * counts)[self.classes]]

    def moved(self, before: NDArray, after: NDArray) -> "Reference":
        """As the `strangeness` (2, m) of some similar rows has."""
        scores = map(transported, self.scores[:2], before, after)
        return Reference(np.array([*scores, self.scores[2]]), self.classes)

    def regrouped(self, places: NDArray) -> "Reference":
        """Class k becomes `places[k]`, or goes where that is -1."""
        return Reference(self.scores, places[self.classes])[places[self.classes] >= 0]

    def novelty(self, scores: NDArray) -> NDArray[np.float64]:
        known = np.vstack([blurred(self.scores[:2], WOBBLE), self.scores[2]])
        both = combined(*ranks_by_length(np.hstack([known, scores]), known))
        return conformal_rank(both[len(self) :], both[: len(self)])
