"""Ways to label rows from a few labeled ones, each resting on its own assumption.

All take `seeds` of shape (F, n, C): for each of F folds, the one-hot labels that the fold may
see, and zeros for every other row. All score the classes under equal priors.
"""

import numpy as np
from scipy import sparse
from scipy.special import softmax

from incremental.semisupervised.kernel.kernels import STRIP, squared_distances

NEIGHBORS = 7
"""As Zelnik-Manor and Perona advise."""
REACH = 0.97
"""The share of a label's mass that survives one step along the graph."""
STEPS = 30
DIMENSIONS = 32
"""The principal axes on which the Gaussian views work."""

_OVERSAMPLING = 8  # extra random directions, which make the leading ones accurate


def nearest_rows(dots: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """(n, k) twice: each row's k nearest others, and its squared distances to them."""
    nearest, squares = np.empty((len(dots), k), dtype=np.intp), np.empty((len(dots), k))
    lengths = dots.diagonal().copy()
    for start in range(0, len(dots), STRIP):
        at = slice(start, start + STRIP)
        strip = squared_distances(dots[at], lengths[at], lengths)
        # In single precision, so that rounding breaks no tie: the earlier row wins it.
        left, rows = np.empty(strip.shape, dtype=np.float32), np.arange(len(strip))
        np.multiply(strip, 1 / max(strip.max(), 1e-300), out=left)
        left[rows, start + rows] = np.inf
        for rank in range(k):
            nearest[at, rank] = found = left.argmin(axis=1)
            left[rows, found] = np.inf
        squares[at] = np.take_along_axis(strip, nearest[at], axis=1)
    return nearest, squares


def neighbor_graph(dots: np.ndarray, k: int = NEIGHBORS) -> sparse.csr_array:
    """W̃_ij = W_ij / √(W_i W_j), where W joins each row to its k nearest, from the dot products.

    An edge weighs exp(−2 d² / σ_i σ_j), σ being a row's distance to its kth neighbor, so dense
    and sparse regions are joined alike (Zelnik-Manor and Perona, 2004).
    """
    n, k = len(dots), min(k, len(dots) - 1)
    nearest, lengths = nearest_rows(dots, k)
    radii = np.sqrt(lengths.max(axis=1))
    weights = np.exp(-2 * lengths / np.maximum(radii[:, None] * radii[nearest], 1e-12))
    edges = sparse.csr_array((weights.ravel(), nearest.ravel(), np.arange(n + 1) * k), (n, n))
    edges = edges + edges.T
    scales = 1 / np.sqrt(edges @ np.ones(n) + 1e-12)
    edges.data *= scales.repeat(np.diff(edges.indptr)) * scales[edges.indices]
    return edges


def spread_labels(graph: sparse.csr_array, seeds: np.ndarray) -> np.ndarray:
    """Repeat G ← ω W̃ G + Y (Zhou et al., 2004), each class starting with the same mass."""
    n_folds, n, n_classes = seeds.shape
    sources = (seeds / np.maximum(seeds.sum(axis=1, keepdims=True), 1)).transpose(1, 0, 2)
    mass = sources = sources.reshape(n, -1)
    step = REACH * graph
    for _ in range(STEPS):
        mass = step @ mass + sources
    mass = mass.reshape(n, n_folds, n_classes).transpose(1, 0, 2) + 1e-12
    return mass / mass.sum(axis=2, keepdims=True)


def principal_scores(dots: np.ndarray) -> np.ndarray:
    """The rows' coordinates along their leading principal axes, from their dot products.

    A randomized Nyström approximation (Halko et al., 2011) finds them
    without a full eigendecomposition.
    """
    n = len(dots)
    basis = np.random.default_rng(0).random((n, min(n, DIMENSIONS + _OVERSAMPLING)))
    basis = _centered(np.linalg.qr(_centered(dots @ _centered(basis)))[0])
    image = _centered(dots @ basis)
    variances, axes = np.linalg.eigh(basis.T @ image)
    kept = np.flatnonzero(variances > 1e-9 * variances.max(initial=1e-9))[-DIMENSIONS:]
    return image @ (axes[:, kept] / np.sqrt(variances[kept]))


def _centered(columns: np.ndarray) -> np.ndarray:
    return columns - columns.mean(axis=0)


def gaussian_scores(
    points: np.ndarray, means: np.ndarray, covariance: np.ndarray, shrinkage: float
) -> np.ndarray:
    """Log likelihoods, up to a constant, under Gaussians that share one shrunken covariance.

    `points` is (n, r), `means` (F, C, r) and `covariance` (F, r, r). The result is (F, C, n).
    """
    r = points.shape[1]
    variance = np.trace(covariance, axis1=1, axis2=2)[:, None, None] / max(r, 1)
    shrunken = (1 - shrinkage) * covariance + (shrinkage * variance + 1e-9) * np.eye(r)
    slopes = np.linalg.solve(shrunken, means.transpose(0, 2, 1)).transpose(0, 2, 1)
    scores = np.tensordot(slopes, points, (2, 1))
    scores -= (slopes * means).sum(axis=2, keepdims=True) / 2
    return scores


def mixture_scores(
    points: np.ndarray, seeds: np.ndarray, shrinkage: float, n_steps: int
) -> np.ndarray:
    """One Gaussian a class, started from the labeled rows and moved by `n_steps` of EM.

    `points` are centered. The result is (F, n, C) log likelihoods.
    """
    n, r = points.shape
    labels = np.ascontiguousarray(seeds.transpose(0, 2, 1))
    known = labels.sum(axis=1, keepdims=True)
    total = points.T @ points / n

    def moments(shares: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        sizes = shares.sum(axis=2, keepdims=True) + 1e-9
        means = np.tensordot(shares, points, 1) / sizes
        return sizes, means, (sizes * means).transpose(0, 2, 1) @ means

    # Few labels cannot fix a covariance, so the first one borrows its shape from all the rows.
    sizes, means, between = moments(labels)
    n_known, used = known.sum(axis=2, keepdims=True), known.any(axis=(0, 1))
    scatter = (known[:, :, used] * points[used].T) @ points[used] - between
    within = scatter / np.maximum(n_known - seeds.shape[2], 1)
    size = np.trace(within, axis1=1, axis2=2)[:, None, None] / (np.trace(total) + 1e-12)
    borrowed = np.minimum(1, r / (2 * np.maximum(n_known, 1)))
    covariance = (1 - borrowed) * within + borrowed * np.maximum(size, 1e-3) * total
    scores = gaussian_scores(points, means, covariance, shrinkage)
    for _ in range(n_steps):
        shares = softmax(scores + np.log(sizes), axis=1)
        sizes, means, between = moments(labels + shares * (1 - known))
        scores = gaussian_scores(points, means, total - between / n, shrinkage)
    return scores.transpose(0, 2, 1)
