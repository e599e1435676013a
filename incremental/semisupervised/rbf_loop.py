"""A loop that stands in for `rbf_kernel`. NumPy's exp is vectorized on few processors."""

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
