"""Loops that stand in for `rbf_kernel`, and for `dot_products` with a few rows."""

import math

import numpy as np

from incremental.compiled import compiled
from incremental.semisupervised.kernel_svm import ROUNDING

_TAYLOR = tuple(1 / math.factorial(power) for power in range(13, -1, -1))  # exact for |r| < 0.35
_LEAST = -708.0  # exponent, below which the result is 0
_BIAS, _MANTISSA = 1023, 52  # of a double's exponent; bits


def rbf(
    dots: np.ndarray, row_dots: np.ndarray, column_dots: np.ndarray, gamma: float
) -> np.ndarray:
    """NumPy's exp is vectorized on few processors."""
    return _rbf(*map(np.ascontiguousarray, (dots, row_dots, column_dots)), float(gamma), ROUNDING)


@compiled
def _rbf(
    dots: np.ndarray, row_dots: np.ndarray, column_dots: np.ndarray, gamma: float, rounding: float
) -> np.ndarray:
    """exp(z) = 2ᵏ exp(r), where r = z − k log 2 is small."""
    found = np.empty(dots.shape)
    for i, own in enumerate(row_dots):
        given, values = dots[i], found[i]
        for j in range(len(values)):
            square = own + column_dots[j] - 2 * given[j]
            z = -gamma * square if square > rounding * own else 0.0
            k = np.rint((z if z > _LEAST else 0.0) / math.log(2))
            r, power = z - k * math.log(2), 0.0
            for coefficient in _TAYLOR:
                power = power * r + coefficient
            doubling = np.int64((np.int32(k) + _BIAS) << _MANTISSA).view(np.float64)
            values[j] = power * doubling if z > _LEAST else 0.0
    return found


def few_dots(vectors: np.ndarray, block: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """`dot_products(vectors, block[chosen])`, without the copies that BLAS and the mask make."""
    return _few_dots(*map(np.ascontiguousarray, (vectors, block)), np.flatnonzero(chosen))


@compiled
def _few_dots(vectors: np.ndarray, block: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Four rows by three vectors, which fills the registers. The last ones are repeated to fit."""
    n, m = len(places), len(vectors)
    found = np.empty((m + 2, n + 3))
    for i in range(0, n, 4):
        a, b = places[i], places[min(i + 1, n - 1)]
        c, d = places[min(i + 2, n - 1)], places[min(i + 3, n - 1)]
        for j in range(0, m, 3):
            second, third = min(j + 1, m - 1), min(j + 2, m - 1)
            ax = ay = az = bx = by = bz = cx = cy = cz = dx = dy = dz = 0.0
            for k in range(block.shape[1]):
                x, y, z = vectors[j, k], vectors[second, k], vectors[third, k]
                ax, ay, az = ax + block[a, k] * x, ay + block[a, k] * y, az + block[a, k] * z
                bx, by, bz = bx + block[b, k] * x, by + block[b, k] * y, bz + block[b, k] * z
                cx, cy, cz = cx + block[c, k] * x, cy + block[c, k] * y, cz + block[c, k] * z
                dx, dy, dz = dx + block[d, k] * x, dy + block[d, k] * y, dz + block[d, k] * z
            for at, sums in enumerate(((ax, ay, az), (bx, by, bz), (cx, cy, cz), (dx, dy, dz))):
                found[j, i + at], found[j + 1, i + at], found[j + 2, i + at] = sums
    return found[:m, :n]
