"""Dot products, and the kernels that are built from them."""

import numpy as np
from numpy.typing import ArrayLike

ROUNDING = 2e-13  # the relative error of two dot products
STRIP = 64  # rows of a large matrix that are worked out at a time, within the processor's cache


def unit_length(rows: ArrayLike) -> np.ndarray:
    """Gao et al.'s equation 20 (reconstructed): each row over its length. Zeros stay zeros."""
    rows = np.asarray(rows, dtype=float)
    lengths = np.sqrt(squared_lengths(rows))[..., None]
    return rows / np.where(lengths > 0, lengths, 1.0)


def dot_products(rows: ArrayLike, others: ArrayLike) -> np.ndarray:
    """Gao et al.'s equation 1 (reconstructed): l_ij, for row i of `rows` and j of `others`."""
    return np.asarray(rows, dtype=float) @ np.asarray(others, dtype=float).T


def squared_lengths(rows: np.ndarray) -> np.ndarray:
    """Each row's dot product with itself, l_ii."""
    return np.vecdot(rows, rows)


def squared_distances(dots: ArrayLike, row_dots: ArrayLike, column_dots: ArrayLike) -> np.ndarray:
    """l_ii + l_jj − 2 l_ij, and exactly 0 for two rows that differ only by rounding."""
    row_dots = np.asarray(row_dots, dtype=float)[:, None]
    squares = -2.0 * np.asarray(dots)
    squares += row_dots
    squares += np.array(column_dots)
    squares[squares <= ROUNDING * row_dots] = 0.0
    return squares


def rbf_kernel(
    dots: ArrayLike, row_dots: ArrayLike, column_dots: ArrayLike, gamma: float
) -> np.ndarray:
    """Gao et al.'s equation 2 (reconstructed): the main kernel, from dot products alone.

    `dots` holds l_ij, `row_dots` l_ii and `column_dots` l_jj; `gamma` is 1 / 2σ².
    """
    exponents = squared_distances(dots, row_dots, column_dots)
    exponents *= -gamma
    return np.exp(exponents, out=exponents)


def polynomial_kernel(dots: ArrayLike, degree: int) -> np.ndarray:
    """Gao et al.'s equation 3 (reconstructed): the assistant's kernel, (l_ij + 1)^degree."""
    return (np.asarray(dots, dtype=float) + 1.0) ** degree


def kernel_width(squares: np.ndarray, labels: np.ndarray | None) -> float:
    """γ from the squared distances among labeled rows.

    It is 2 over their mean, the usual rule, unless the classes lie so far apart that 1 over the
    mean within classes is larger. For rows that drift, pass no labels: it is then 1 over the
    mean, a wider kernel, which reaches to where the classes will be next.
    """
    if not (overall := _over_mean(squares)):
        return 1.0
    if labels is None:
        return overall
    return max(2 * overall, _over_mean(squares[labels[:, None] == labels]))


def _over_mean(squares: np.ndarray) -> float:
    """1 over the mean of those that are not 0, or 0 if all are."""
    count = np.count_nonzero(squares)
    return float(count / squares.sum()) if count else 0.0
