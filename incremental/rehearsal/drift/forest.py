"""Random trees that grow on a stream, and whose leaves forget only as rows land in them."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from incremental.rehearsal.drift.splits import Search, Splits, grouped

LEVELS = 6
"""By which one step may deepen a tree."""
INHERITED = 0.5
"""In rows: what a new leaf keeps of its parent's counts."""
SMOOTHING = 0.02
"""In rows, spread evenly over a leaf's classes."""
TOP = 4
"""The levels of a tree that splits are copied from, and the rows that pick them."""


class Habit(NamedTuple):
    """How a forest grows and forgets."""

    n_trees: int
    n_candidates: int
    """Splits tried at each leaf."""
    n_copies: int
    """Those of them that are copied from the tops of the trees. The others are random."""
    least_gain: float
    half_life: float
    """In rows that land in a leaf."""
    lifetime: int
    """In rows of the stream. The trees are replanted in turn."""


def faded_counts(counts: NDArray, arrivals: NDArray, half_life: float) -> NDArray[np.float32]:
    """Class counts (cells, C), each cell faded by its own arrivals, and with them added."""
    kept = 0.5 ** (arrivals @ np.ones((counts.shape[-1], 1)) / half_life)
    return np.asarray(kept * counts + arrivals, dtype=np.float32)


def log_counts(counts: NDArray) -> NDArray:
    """The log shares of the classes, but for a term that is the same for them all."""
    return np.asarray(np.log(counts + SMOOTHING / counts.shape[-1]))


@dataclass(frozen=True)
class Forest:
    """The nodes of all trees, the roots first. A row goes to `left + (x > threshold)`."""

    column: NDArray[np.intp]
    threshold: NDArray[np.float64]
    left: NDArray[np.intp]
    """A leaf points to itself, and has an infinite threshold."""
    tree: NDArray[np.intp]
    counts: NDArray[np.float32]
    """(nodes, C) Zero but in the leaves."""

    @classmethod
    def empty(cls, n_trees: int, n_classes: int) -> "Forest":
        roots, counts = np.arange(n_trees), np.zeros((n_trees, n_classes), dtype=np.float32)
        return cls(0 * roots, np.full(n_trees, np.inf), roots, roots, counts)

    def leaves(self, X: NDArray) -> NDArray[np.intp]:
        """(trees, n) Where each row lands."""
        n_trees = self.tree.max() + 1
        nodes, rows = np.divmod(np.arange(n_trees * len(X)), len(X))
        moving = np.arange(len(nodes))
        while len(moving):
            at, starts = nodes[moving], rows[moving] * X.shape[1]
            for _ in range(LEVELS):
                at = self._below(at, X, starts)
            nodes[moving] = at
            moving = moving[self.left[at] != at]
        return nodes.reshape(n_trees, len(X))

    def opinion(self, X: NDArray) -> NDArray:
        """(n, C) The mean of the trees' logarithms, so that any of them can rule a class out.

        They have nothing against a class of which they hold less than a row each.
        """
        leaves = self.leaves(X)
        groups = np.array_split(leaves, 1 + leaves.size * self.counts.shape[1] // 2**22)
        sums = [log_counts(self.counts.take(at, axis=0)).sum(axis=0) for at in groups]
        logs = np.sum(sums, axis=0) / len(leaves)
        held = np.ones(len(self.counts), dtype=np.float32) @ self.counts
        return np.where(held < len(leaves), logs.max(axis=1, keepdims=True), logs)

    def learn(
        self,
        X: NDArray,
        labels: NDArray,
        weights: NDArray,
        habit: Habit,
        most: int,
        rng: np.random.Generator,
    ) -> "Forest":
        """Split the leaves where these rows disagree, up to `most` nodes; then count the rows."""
        forest, nodes = self, self.leaves(X).ravel()
        rows, growing = np.tile(np.arange(len(X)), habit.n_trees), np.arange(len(nodes))
        search = Search(X, labels, self._top_splits(X, habit.n_trees, rng), rng)
        for _ in range(LEVELS):
            at = nodes[growing]
            forest = forest._split(at, rows[growing], search, habit, most)
            nodes[growing] = forest._below(at, X, rows[growing] * X.shape[1])
            if not len(growing := growing[nodes[growing] != at]):
                break
        (reached, at), counts = grouped(nodes), forest.counts.copy()
        cells = at * counts.shape[1] + labels[rows]
        arrivals = np.bincount(cells, weights[rows], len(reached) * counts.shape[1])
        arrivals = arrivals.reshape(len(reached), -1)
        counts[reached] = faded_counts(counts.take(reached, axis=0), arrivals, habit.half_life)
        return replace(forest, counts=counts)

    def replanted(self, n_before: int, n_after: int, habit: Habit, most: int) -> "Forest":
        """With a bare root for each tree whose lifetime ends between these rows of the stream,
        and for those that no longer fit in `most` nodes.
        """
        turns = np.arange(habit.n_trees) * habit.lifetime // habit.n_trees
        ended = (n_after + turns) // habit.lifetime > (n_before + turns) // habit.lifetime
        if len(self.left) > most:
            ended |= np.cumsum(np.bincount(self.tree)) > most - habit.n_trees
        if not ended.any():
            return self
        roots, kept = np.flatnonzero(ended), ~ended[self.tree]
        kept[roots] = True
        threshold, counts = self.threshold[kept], self.counts[kept]
        left = (np.cumsum(kept) - 1)[self.left[kept]]
        left[roots], threshold[roots], counts[roots] = roots, np.inf, 0
        return Forest(self.column[kept], threshold, left, self.tree[kept], counts)

    def _below(self, nodes: NDArray, X: NDArray, starts: NDArray) -> NDArray[np.intp]:
        """One level down, for the rows that start at these places of the flattened X."""
        values = X.take(starts + self.column.take(nodes))
        return np.asarray(self.left.take(nodes) + (values > self.threshold.take(nodes)))

    def _top_splits(self, X: NDArray, n_trees: int, rng: np.random.Generator) -> Splits:
        """Those that some of these rows pass near the roots. Among many columns, chance alone
        would seldom find them again.
        """
        passed = [np.arange(n_trees).repeat(TOP)]
        starts = rng.integers(len(X), size=len(passed[0])) * X.shape[1]
        while len(passed) < TOP:
            passed.append(self._below(passed[-1], X, starts))
        nodes = np.concatenate(passed)
        nodes = nodes[self.left[nodes] != nodes]
        return self.column[nodes], self.threshold[nodes]

    def _split(
        self, nodes: NDArray, rows: NDArray, search: Search, habit: Habit, most: int
    ) -> "Forest":
        """With two new leaves under each of these that has a good split for its rows."""
        room = (most - len(self.left)) // 2
        if room <= 0 or not len(mixed := _in_mixed_leaves(nodes, search.labels[rows])):
            return self
        leaves, groups = grouped(nodes[mixed])
        gain, columns, cuts = search.best(rows[mixed], groups, habit.n_candidates, habit.n_copies)
        best = np.argsort(-gain, kind="stable")[: min(room, (gain >= habit.least_gain).sum())]
        parents, new = leaves[best], len(self.left) + np.arange(2 * len(best))
        heritage = self.counts[parents].repeat(2, axis=0)
        heritage *= INHERITED / np.maximum(heritage.sum(axis=1, keepdims=True), 1)
        column, threshold = np.append(self.column, 0 * new), np.append(self.threshold, new + np.inf)
        left, counts = np.append(self.left, new), np.vstack([self.counts, heritage])
        column[parents], threshold[parents] = columns[best], cuts[best]
        left[parents], counts[parents] = new[::2], 0
        tree = np.append(self.tree, self.tree[parents].repeat(2))
        return Forest(column, threshold, left, tree, counts)


def _in_mixed_leaves(nodes: NDArray, labels: NDArray) -> NDArray[np.intp]:
    some_label, is_mixed = np.empty(nodes.max() + 1, np.intp), np.zeros(nodes.max() + 1, bool)
    some_label[nodes] = labels
    is_mixed[nodes[some_label[nodes] != labels]] = True
    return np.flatnonzero(is_mixed[nodes])
