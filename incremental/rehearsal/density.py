"""The sketch read as a probability density: for each class, a mixture of Student's t."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from incremental.rehearsal.encoding import Encoding
from incremental.rehearsal.sketch import Clusters, Sketch, principal_axes, prior_rows

DEGREES = 8
"""Of freedom, of Student's t."""
BLUR = 0.01
"""Added to the variance in every direction."""
CLASS_PRIOR_ROWS, CLUSTER_PRIOR_ROWS = 4, 2
"""Imaginary rows, for the shares of categories and gaps."""
RANK = 32
"""The directions in which a class's covariance may exceed the shared one."""
BLOCK = 1024
"""Columns covary in blocks of this many, so that time grows only linearly with a wide table."""
DISTANCES_AT_ONCE = 2**21


def shrink(estimate: NDArray, n_rows: NDArray, prior: NDArray, prior_rows: float) -> NDArray:
    """An estimate from `n_rows` rows, mixed with `prior_rows` imaginary ones that show `prior`."""
    return np.asarray((n_rows * estimate + prior_rows * prior) / (n_rows + prior_rows))


def smoothing(n_clusters: int, n_numbers: float) -> float:
    """The share of the scatter between a class's clusters that moves into each cluster.

    It is near 0 where clusters can fill the space, and near 1, a single bell, where they can't.
    """
    return float(n_clusters ** (-4 / max(n_numbers, 1)))


def blur_units(grain: NDArray) -> NDArray[np.float32]:
    """(p,) In these units, a column's `grain` and the blur together are as large as the blur.

    A class that has always had a column's usual value would otherwise claim every row that has it.
    """
    return np.sqrt(1 + grain / BLUR, dtype=np.float32)


def student_log_density(squared_distances: NDArray, log_volumes: NDArray, p: float) -> NDArray:
    """Up to a constant, from Mahalanobis distances and half the log determinants."""
    return np.asarray(-(DEGREES + p) / 2 * np.log(1 + squared_distances / DEGREES) - log_volumes)


def blocks(n_columns: int) -> list[slice]:
    return [slice(start, start + BLOCK) for start in range(0, n_columns, BLOCK)]


class Bells(NamedTuple):
    """A class's clusters once smoothed: their centers, and the one covariance that all have."""

    centers: NDArray[np.float32]
    roots: NDArray[np.float32]
    """RᵀR is the leading part of the scatter."""
    squares: NDArray[np.float32]
    """(p,) The scatter's diagonal."""
    freedom: float

    @classmethod
    def of(cls, clusters: Clusters, units: NDArray, n_dimensions: float) -> "Bells":
        (count, p), n = clusters.variances.shape, float(clusters.rows.sum())
        shares, means = clusters.shares, clusters.means[:, :p] / units
        moved, mean = smoothing(count, n_dimensions), shares @ means
        deviations = means - mean
        between = np.sqrt(moved * shares)[:, None] * deviations
        return cls(
            centers=mean + (1 - moved) ** 0.5 * deviations,
            roots=n**0.5 * np.vstack([clusters.axes / units, between]),
            squares=n * (shares @ clusters.variances / units**2 + (between**2).sum(axis=0)),
            freedom=max(n - count + moved * (count - 1), 0.0),
        )


@dataclass(frozen=True)
class Density:
    """A sketch made ready to score rows. It is derived, and no part of a saved model.

    Along the axes of the shared covariance, a class's precision is a diagonal less a low rank.
    """

    n_classes: int
    n_dimensions: float
    classes: NDArray[np.intp]
    """(J,) Each cluster's, counting only those that have one."""
    present: NDArray[np.intp]
    units: NDArray
    """(p,) The `blur_units`, which all that follows is in."""
    bases: list[NDArray]
    diagonals: NDArray
    """(C, p)"""
    low_ranks: NDArray
    """(C, r, p)"""
    log_volumes: NDArray
    """(C,)"""
    pulls: NDArray
    """(J, p) The precision times each center."""
    norms: NDArray
    """(J,) Each center's squared distance from the origin."""
    log_shares: NDArray
    """(J,) Of its class."""
    log_odds: NDArray
    """(indicators, J) What an indicator adds to the log density when it is on."""

    @classmethod
    def of(cls, sketch: Sketch, encoding: Encoding) -> "Density":
        present, classes = np.unique(sketch.classes, return_inverse=True)
        clusters = [sketch[k] for k in present]
        units = blur_units(np.append(np.zeros(encoding.n_slots), encoding.scales.grain))
        bells = [Bells.of(own, units, encoding.n_dimensions) for own in clusters]
        spectrum, bases = _shared_covariance(bells)
        roots = _each_rotated([own.roots for own in bells], bases)
        centers = _each_rotated([own.centers for own in bells], bases)
        bells = [
            b._replace(centers=c, roots=r) for b, c, r in zip(bells, centers, roots, strict=True)
        ]
        prior = prior_rows(encoding.n_dimensions)
        diagonals, low_ranks, log_volumes, pulls, norms = zip(
            *(_precision(own, spectrum, prior) for own in bells), strict=True
        )
        log_odds, log_nothing = _indicator_logs(clusters, classes, encoding)
        log_shares = np.log(sketch.weights) - np.log(sketch.class_weights[sketch.classes])
        return cls(
            sketch.n_classes,
            encoding.n_dimensions,
            classes,
            present,
            units,
            bases,
            np.array(diagonals),
            np.array(low_ranks),
            np.array(log_volumes),
            np.concatenate(pulls),
            np.concatenate(norms),
            (log_shares + log_nothing).astype(np.float32),
            np.ascontiguousarray(log_odds.T),
        )

    def log_likelihoods(self, vectors: NDArray) -> NDArray[np.float64]:
        """(n, C) Up to a constant that all classes share. A class without rows has next to none."""
        logs, step = np.full((len(vectors), self.n_classes), -1e30), self._rows_at_once
        starts = self.classes.searchsorted(np.arange(len(self.present)))
        for at in range(0, len(vectors), step):
            each = self._by_cluster(vectors[at : at + step])
            best = np.maximum.reduceat(each, starts, axis=1)
            each -= best.take(self.classes, axis=1)
            np.exp(np.maximum(each, -50, out=each), out=each)
            logs[at : at + step, self.present] = best + np.log(
                np.add.reduceat(each, starts, axis=1)
            )
        return logs

    @property
    def _rows_at_once(self) -> int:
        return 1 + DISTANCES_AT_ONCE // (len(self.classes) + len(self.present) * RANK)

    def _by_cluster(self, vectors: NDArray) -> NDArray:
        n_classes, rank, p = self.low_ranks.shape
        rotated = _rotated(vectors[:, :p] / self.units, self.bases)
        excess = rotated @ self.low_ranks.reshape(n_classes * rank, p).T
        excess = excess.reshape(len(vectors), n_classes, rank)
        squares = rotated**2 @ self.diagonals.T - np.einsum("ncr,ncr->nc", excess, excess)
        distances = (-2 * rotated) @ self.pulls.T
        distances += squares.take(self.classes, axis=1)
        distances += self.norms
        log_volumes = self.log_volumes[self.classes]
        logs = student_log_density(np.maximum(distances, 0), log_volumes, self.n_dimensions)
        logs += self.log_shares
        if len(on := np.flatnonzero(vectors[:, p:].any(axis=0))):
            logs += vectors[:, p + on] @ self.log_odds[on]
        return logs


def _rotated(numbers: NDArray, bases: list[NDArray]) -> NDArray:
    parts = zip(blocks(numbers.shape[1]), bases, strict=True)
    return np.hstack([numbers[:, :0], *(numbers[:, at] @ basis for at, basis in parts)])


def _each_rotated(arrays: list[NDArray], bases: list[NDArray]) -> list[NDArray]:
    """In one product, which is several times faster than one for each."""
    return np.split(_rotated(np.vstack(arrays), bases), np.cumsum(list(map(len, arrays)))[:-1])


def _shared_covariance(bells: list[Bells]) -> tuple[NDArray, list[NDArray]]:
    """Its eigenvalues, and the eigenvectors of each block."""
    roots, squares = np.vstack([b.roots for b in bells]), np.sum([b.squares for b in bells], axis=0)
    freedom = sum(b.freedom for b in bells) + 1
    spectrum, bases = np.zeros_like(squares), []
    for at in blocks(len(squares)):
        scatter = roots[:, at].T @ roots[:, at]
        np.fill_diagonal(scatter, np.maximum(squares[at], scatter.diagonal()))
        # SciPy's is faster alone, but its threads fight NumPy's.
        spectrum[at], basis = np.linalg.eigh(scatter / freedom)
        bases.append(basis)
    return spectrum.clip(0), bases


def _precision(own: Bells, spectrum: NDArray, prior: float) -> tuple[NDArray, ...]:
    """One class's part of a `Density`: its covariance is shrunk, then inverted by Woodbury."""
    p, freedom = len(spectrum), own.freedom
    # The scatter that its axes leave out is taken to have the shared shape.
    unexplained = max(own.squares.sum() - (own.roots**2).sum(), 0) / (spectrum.sum() + 1e-12)
    diagonal = 1 / ((prior + unexplained) / (prior + freedom) * spectrum + BLUR)
    roots = own.roots * np.sqrt(diagonal / (prior + freedom))
    axes, low_rank = principal_axes(roots, RANK), np.zeros((min(RANK, p), p), dtype=np.float32)
    stretches = 1 + (axes**2).sum(axis=1)  # of the variance along each, as they are orthogonal
    low_rank[: len(axes)] = axes * np.sqrt(diagonal) / np.sqrt(stretches)[:, None]
    centers = own.centers
    pulls = centers * diagonal - centers @ low_rank.T @ low_rank
    log_volume = (np.log(stretches).sum() - np.log(diagonal).sum()) / 2
    return diagonal, low_rank, log_volume, pulls, (pulls * centers).sum(axis=1)


def _indicator_logs(
    clusters: list[Clusters], classes: NDArray, encoding: Encoding
) -> tuple[NDArray, NDArray]:
    """What each indicator adds to a cluster's log density, and what it has with none on.

    So that nothing is ruled out, a cluster is shrunk toward its class, and a class toward the mean
    of all. A column of categories is smoothed as half a number is. A missing one says nothing.
    """
    p, n_categories = encoding.n_numbers, len(encoding.category_columns)
    of_classes = np.array([own.shares @ own.means[:, p:] for own in clusters])
    class_rows = np.array([[own.rows.sum()] for own in clusters], dtype=np.float32)
    of_all = of_classes.mean(axis=0).clip(1e-4, 1 - 1e-4)
    of_classes = shrink(of_classes, class_rows, of_all, CLASS_PRIOR_ROWS)[classes]
    rows = np.concatenate([own.rows for own in clusters], dtype=np.float32)[:, None]
    shares = np.vstack([own.means[:, p:] for own in clusters])
    shares = shrink(shares, rows, of_classes, CLUSTER_PRIOR_ROWS)
    n_columns = len(np.unique(encoding.category_columns)) + len(encoding.gappy)
    moved = np.array([[smoothing(len(own.rows), n_columns / 2)] for own in clusters], dtype="f")
    shares += moved[classes] * (of_classes - shares)
    logs, no_gap = np.log(shares.clip(1e-30)), np.log((1 - shares[:, n_categories:]).clip(1e-7))
    logs[:, n_categories:] -= no_gap
    return logs, no_gap.sum(axis=1)
