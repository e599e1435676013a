"""What is kept of the rows: for each class, the means and variances of small groups of them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from incremental.inputs.arrays import ratio, rearranged
from incremental.rehearsal.grouping import LEAST_ROWS, SMALL, bisected, group_means, nearest

HEAVY = 4
"""A cluster this many times the aimed size, which no cut could part, is halved."""

SHARP, SHARP_ROWS = 0.35, 300
"""Well beyond this many rows, a class's draws have only this share of its clusters' variance."""

_ROWS_AT_ONCE = 8192  # bounds the distances that are held


def prior_rows(n_numbers: float) -> float:
    """Imaginary rows that show the shared covariance: more columns take more rows to learn."""
    return 5.0 + n_numbers / 2


def noise_shares(n_rows: NDArray, n_numbers: int) -> tuple[NDArray, NDArray]:
    """The shares of its own cluster's variance, and of a random other's, that a drawn row has.

    Few rows span few directions, so a small class borrows. A large one would blur its borders.
    """
    lent = prior_rows(n_numbers) / (prior_rows(n_numbers) + n_rows)
    return (1 - lent) * (SHARP * n_rows + SHARP_ROWS) / (n_rows + SHARP_ROWS), lent


def principal_axes(rows: NDArray, rank: int) -> NDArray[np.float32]:
    """At most `rank` orthogonal rows A, for which AᵀA is nearest to rowsᵀrows."""
    if len(rows) > rows.shape[1]:
        variances, axes = np.linalg.eigh(rows.T @ rows)
        return np.asarray((axes * np.sqrt(variances.clip(0))).T[::-1][:rank])
    return np.asarray(np.linalg.eigh(rows @ rows.T)[1].T[::-1][:rank] @ rows)


class Clusters(NamedTuple):
    """J groups of one class's rows. Single rows, about to join, take this form too."""

    rows: NDArray[np.float64]
    """(J,) How many each stands for."""
    weights: NDArray[np.float64]
    """(J,) Their summed sample weights."""
    means: NDArray[np.float32]
    """(J, width) The mean of an indicator is its share of the rows."""
    variances: NDArray[np.float32]
    """(J, p) Of the numbers."""
    axes: NDArray[np.float32]
    """(r, p) AᵀA is the leading part of the covariance within clusters."""

    def take(self, at: NDArray) -> "Clusters":
        rows, weights, means, variances, axes = self
        return Clusters(rows[at], weights[at], means[at], variances[at], axes)

    @classmethod
    def of_rows(
        cls, vectors: NDArray, weights: NDArray, n_numbers: int, worth: float = 1.0
    ) -> "Clusters":
        none = np.zeros((len(vectors), n_numbers), dtype=np.float32)
        return cls(np.full(len(vectors), worth), weights, vectors, none, none[:0])

    @property
    def shares(self) -> NDArray[np.float32]:
        return ratio(self.weights, self.weights.sum()).astype(np.float32)


def joined(parts: Sequence[Clusters]) -> Clusters:
    """The clusters of all, side by side."""
    total = sum(part.weights.sum() for part in parts) or 1
    parts = [p._replace(axes=float(p.weights.sum() / total) ** 0.5 * p.axes) for p in parts]
    return Clusters(*map(np.concatenate, zip(*parts, strict=True)))


def pooled(clusters: Clusters, groups: NDArray, rank: int) -> Clusters:
    """One cluster for each group. By the law of total variance, its mean and variance are exact."""
    rows, weights, means, variances, axes = clusters
    average = group_means(groups, weights)
    centers = average @ means
    deviations = (means - centers[groups])[:, : variances.shape[1]]
    between = (np.sqrt(clusters.shares)[:, None] * deviations)[np.bincount(groups)[groups] > 1]
    n_rows, masses = (np.bincount(groups, own).astype(float) for own in (rows, weights))
    axes = principal_axes(np.vstack([axes, between]), rank)
    return Clusters(n_rows, masses, centers, average @ (variances + deviations**2), axes)


def regrouped(
    clusters: Clusters, most: int, rank: int, rng: np.random.Generator, relevance: ArrayLike = 1
) -> Clusters:
    """Single rows and light clusters join the nearest of the others; then heavy ones are cut.

    In a squared distance, each column counts by its `relevance`.
    """
    rows, means = clusters.rows, np.sqrt(relevance, dtype=np.float32) * clusters.means
    size = max(LEAST_ROWS, rows.sum() / most)
    heaviest = np.argsort(-rows, kind="stable")[:most]
    seeds = heaviest[: max(1, np.count_nonzero(rows >= SMALL * size))]
    groups, loose = np.empty(len(rows), dtype=np.intp), np.delete(np.arange(len(rows)), seeds)
    groups[seeds], groups[loose] = np.arange(len(seeds)), nearest(means[loose], means[seeds])
    clusters = pooled(clusters, bisected(means, rows, groups, size, most, rng), rank)
    heavy = np.flatnonzero(clusters.rows >= HEAVY * size)
    return _halved(clusters, heavy[: most - len(clusters.rows)])


def _halved(clusters: Clusters, heavy: NDArray) -> Clusters:
    """Rows that come one by one are too few to cut off, so places are made for them."""
    order = np.append(np.arange(len(clusters.rows)), heavy)
    rows, weights, means, variances, axes = clusters.take(order)
    halves = np.array([heavy, np.arange(len(clusters.rows), len(order))])
    rows[halves], weights[halves] = rows[heavy] / 2, weights[heavy] / 2
    if variances.shape[1]:
        widest = variances[heavy].argmax(axis=1)
        step = np.sqrt(2 / np.pi * variances[heavy, widest])  # to the mean of half a Gaussian
        means[halves, widest] += [step, -step]
        variances[halves, widest] *= 1 - 2 / np.pi
    return Clusters(rows, weights, means, variances, axes)


def drawn(clusters: Clusters, n: int, rng: np.random.Generator) -> tuple[NDArray, NDArray]:
    """The means of n random clusters; and noise with their variances and the class's axes."""
    chosen = rng.choice(len(clusters.rows), n, p=clusters.weights / clusters.weights.sum())
    axes, within = clusters.axes, clusters.shares @ clusters.variances + 1e-12
    explained = (axes**2).sum(axis=0)
    rest = (within - explained).clip(0)
    noise = rng.standard_normal((n, len(axes)), np.float32) @ axes
    noise += rng.standard_normal(noise.shape, np.float32) * np.sqrt(rest)
    return clusters.means[chosen], noise * np.sqrt(clusters.variances[chosen] / (explained + rest))


@dataclass(frozen=True)
class Sketch:
    """The `Clusters` of all classes, in order of class, and in half precision."""

    classes: NDArray[np.intp]
    """(J,)"""
    rows: NDArray[np.float64]
    weights: NDArray[np.float64]
    means: NDArray[np.float16]
    variances: NDArray[np.float16]
    axes: NDArray[np.float16]
    """(C, r, p)"""

    @classmethod
    def empty(cls, n_classes: int, n_numbers: int, width: int) -> "Sketch":
        shapes = (0, width), (0, n_numbers), (n_classes, 0, n_numbers)
        means, variances, axes = (np.zeros(shape, dtype=np.float16) for shape in shapes)
        return cls(np.zeros(0, dtype=np.intp), np.zeros(0), np.zeros(0), means, variances, axes)

    def __getitem__(self, k: int) -> Clusters:
        at = slice(*np.searchsorted(self.classes, [k, k + 1]))
        parts = self.means[at], self.variances[at], self.axes[k]
        return Clusters(self.rows[at], self.weights[at], *(a.astype(np.float32) for a in parts))

    @property
    def n_classes(self) -> int:
        return len(self.axes)

    @property
    def class_rows(self) -> NDArray[np.float64]:
        return np.bincount(self.classes, self.rows, self.n_classes).astype(float)

    @property
    def class_weights(self) -> NDArray[np.float64]:
        return np.bincount(self.classes, self.weights, self.n_classes).astype(float)

    @property
    def n_clusters(self) -> NDArray[np.intp]:
        return np.bincount(self.classes, minlength=self.n_classes)

    @property
    def n_bytes(self) -> int:
        return sum(
            a.nbytes for a in (self.rows, self.weights, self.means, self.variances, self.axes)
        )

    def with_classes(self, changed: Iterable[tuple[int, Clusters]], rank: int) -> "Sketch":
        axes = np.zeros((self.n_classes, rank, self.axes.shape[2]), dtype=np.float16)
        axes[:, : self.axes.shape[1]] = self.axes[:, :rank]
        kept, parts = np.ones(self.n_classes, dtype=bool), []
        for k, own in changed:
            kept[k], axes[k] = False, 0
            axes[k, : len(own.axes)] = own.axes[:rank]
            halves = own.means.astype(np.float16), own.variances.astype(np.float16)
            parts.append((np.full(len(own.rows), k), own.rows, own.weights, *halves))
        return _sorted([self._clusters(kept[self.classes]), *parts], axes)

    def absorbed(
        self,
        vectors: NDArray,
        labels: NDArray,
        weights: NDArray,
        room: tuple[NDArray, int],
        rng: np.random.Generator,
        relevance: ArrayLike = 1,
        worths: ArrayLike = 1.0,
    ) -> "Sketch":
        """With these rows too. `room` is the most clusters of each class, and the most axes.

        Each stands for its class's `worths` (C,) of a row.
        """
        (most, rank), p = room, self.variances.shape[1]
        worth = np.broadcast_to(worths, self.n_classes)

        def updated(k: int) -> tuple[int, Clusters]:
            clusters, own = self[k], np.flatnonzero(labels == k)
            for at in np.array_split(own, 1 + len(own) // _ROWS_AT_ONCE):
                both = joined([clusters, Clusters.of_rows(vectors[at], weights[at], p, worth[k])])
                clusters = regrouped(both, most[k], rank, rng, relevance)
            return k, clusters

        due = np.union1d(labels, np.flatnonzero(self.n_clusters > most))
        return self.with_classes(map(updated, due.tolist()), rank)

    def draw(self, labels: NDArray, rng: np.random.Generator) -> tuple[NDArray, NDArray]:
        """For each label, a cluster's mean (n, width), and noise for its numbers (n, p)."""
        means = np.empty((len(labels), self.means.shape[1]), dtype=np.float32)
        noise = np.empty((len(labels), p := self.variances.shape[1]), dtype=np.float32)
        for k, n in zip(*np.unique(labels, return_counts=True), strict=True):
            means[labels == k], noise[labels == k] = drawn(self[k], n, rng)
        own, lent = noise_shares(self.class_rows[labels, None].astype("f"), p)
        return means, np.sqrt(own) * noise + np.sqrt(lent) * rng.permutation(noise)

    def faded(self, kept: NDArray) -> "Sketch":
        """As if each row so far had counted for this share (C,) of a row."""
        kept = np.maximum(kept[self.classes], 1e-12)
        return replace(self, rows=kept * self.rows, weights=kept * self.weights)

    def take_classes(self, source: NDArray) -> "Sketch":
        places = np.full(self.n_classes, -1)
        places[source[source >= 0]] = np.flatnonzero(source >= 0)
        moved = replace(self, classes=places[self.classes])
        return _sorted([moved._clusters(moved.classes >= 0)], rearranged(self.axes, source))

    def take_columns(self, source: NDArray, n_numbers: int) -> "Sketch":
        numbers = source[:n_numbers]
        return replace(
            self,
            means=rearranged(self.means, source, axis=1),
            variances=rearranged(self.variances, numbers, axis=1),
            axes=rearranged(self.axes, numbers, axis=2),
        )

    def carried(
        self, move: Callable[[NDArray], NDArray], columns: slice, gaps: NDArray
    ) -> "Sketch":
        """In other coordinates. A cluster follows the points one deviation to either side, which
        is exact if the move is linear. Where it gives NaN, a cluster spreads over the column.

        The share `gaps` (J, columns) of a cluster's rows stays at 0.
        """
        means, variances, axes = self.means.copy(), self.variances.copy(), self.axes.copy()
        centers, old = means[:, columns].astype(float), variances[:, columns].astype(float)
        held = 1 - gaps
        middles = ratio(centers, held)
        reach = np.sqrt((ratio(old, held) - gaps * middles**2).clip(0))
        low, high = move(middles - reach), move(middles + reach)
        middles = np.nan_to_num((low + high) / 2)
        new = held * (np.nan_to_num(((high - low) / 2) ** 2, nan=1) + gaps * middles**2)
        means[:, columns], variances[:, columns] = held * middles, new
        average = group_means(self.classes, self.weights)
        stretch = np.sqrt(ratio(average @ new, average @ old))[:, None]
        axes[: len(stretch), :, columns] = axes[: len(stretch), :, columns] * stretch
        return replace(self, means=means, variances=variances, axes=axes)

    def stretched(self, columns: slice, factor: float) -> "Sketch":
        means, variances, axes = self.means.copy(), self.variances.copy(), self.axes.copy()
        means[:, columns] *= factor
        variances[:, columns] *= factor**2
        axes[:, :, columns] *= factor
        return replace(self, means=means, variances=variances, axes=axes)

    def _clusters(self, at: NDArray) -> tuple[NDArray, ...]:
        arrays = self.classes, self.rows, self.weights, self.means, self.variances
        return tuple(array[at] for array in arrays)


def _sorted(parts: Sequence[tuple[NDArray, ...]], axes: NDArray) -> Sketch:
    arrays = list(map(np.concatenate, zip(*parts, strict=True)))
    order = np.argsort(arrays[0], kind="stable")
    classes, rows, weights, means, variances = (array[order] for array in arrays)
    return Sketch(classes, rows, weights, means, variances, axes)
