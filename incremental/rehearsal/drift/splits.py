"""The search for a leaf's split, among random ones and copies of those that have served."""

import numpy as np
from numpy.typing import NDArray

Splits = tuple[NDArray[np.intp], NDArray[np.float64]]
"""Columns and thresholds."""


def gini_gain(left: NDArray, right: NDArray) -> NDArray:
    """The fall in Gini impurity, times the rows, for the class counts (C, ...) of two sides."""

    def purity(counts: NDArray) -> NDArray:
        return np.asarray((counts**2).sum(axis=0) / np.maximum(counts.sum(axis=0), 1))

    return np.asarray(purity(left) + purity(right) - purity(left + right))


def threshold_between(a: NDArray, b: NDArray, offset: NDArray) -> NDArray[np.float64]:
    """A point of a shifted grid that is half as fine as the gap, so that it tells neither value.

    Equal values have none between them, and give infinity.
    """
    step = np.ldexp(0.25, np.maximum(np.frexp(a - b)[1], -1000))
    return np.where(a == b, np.inf, (np.round((a + b) / 2 / step - offset) + offset) * step)


def grouped(nodes: NDArray) -> tuple[NDArray, NDArray]:
    """The distinct nodes, and the place of each among them. Sorting would be slower."""
    places = np.bincount(nodes)
    distinct = np.flatnonzero(places > 0)
    places[distinct] = np.arange(len(distinct))
    return distinct, places[nodes]


class Search:
    """Over the rows of one step, which come in groups: one for each leaf."""

    def __init__(
        self, X: NDArray, labels: NDArray, proven: Splits, rng: np.random.Generator
    ) -> None:
        self.X, self.proven, self.rng = X, proven, rng
        present, self.labels = grouped(labels)
        self.n_classes = len(present)
        # A column is drawn as often as rows differ in it, so rare categories crowd nothing out.
        varying = np.nonzero(X[1:] != X[:-1])[1]
        self.columns = varying if len(varying) else np.arange(1)

    def best(
        self, rows: NDArray, groups: NDArray, n: int, n_copies: int
    ) -> tuple[NDArray, NDArray, NDArray]:
        """For each group, the gain, column and threshold of the best of n splits."""
        X, (columns, cuts) = self.X, self._random(rows, groups, n)
        if len(self.proven[0]):
            copies = self.rng.integers(len(self.proven[0]), size=(len(cuts), n_copies))
            columns[:, :n_copies], cuts[:, :n_copies] = (part[copies] for part in self.proven)
        right = X.take(rows[:, None] * X.shape[1] + columns.take(groups, 0)) > cuts.take(groups, 0)
        cells = (self.labels[rows] * cuts.size + groups * n)[:, None] + np.arange(n)
        size = self.n_classes * cuts.size
        sides = np.bincount((cells + size * right).ravel(), minlength=2 * size)
        gains = gini_gain(*sides.reshape(2, self.n_classes, *cuts.shape).astype(np.float32))
        best = np.arange(len(cuts)), gains.argmax(axis=1)
        return gains[best], columns[best], cuts[best]

    def _random(self, rows: NDArray, groups: NDArray, n: int) -> Splits:
        """(groups, n) Each between two rows of its group."""
        sizes, members = np.bincount(groups), rows[np.argsort(groups, kind="stable")]
        column, first, second, offset = self.rng.random((4, len(sizes), n))
        columns = self.columns[(column * len(self.columns)).astype(int)]
        starts = (np.cumsum(sizes) - sizes)[:, None]
        pairs = (members[(starts + u * sizes[:, None]).astype(int)] for u in (first, second))
        a, b = (self.X.take(row * self.X.shape[1] + columns) for row in pairs)
        return columns, threshold_between(a, b, offset)
