"""A loop that stands in for `tails.compress`. NumPy's asinh is vectorized on few processors."""

import math

import numpy as np
from numpy.typing import NDArray

from incremental.compiled import compiled

_SERIES = tuple(2 / power for power in range(21, 0, -2))  # of 2 atanh(s), exact for |s| < 0.18
_ROOT_HALF = int(np.float64(0.5**0.5).view(np.int64))
_MANTISSA = 52  # bits
_HUGE = 1e100  # beyond this, x + √(x² + 1) is 2x


@compiled
def _signed_log1p(values: NDArray) -> None:
    """In place: ±log(1 + u) for ±u, where 1 + u is split into 2ᵉ m with m near 1."""
    for at in range(len(values)):
        u = abs(values[at])
        bits = np.float64(1 + u).view(np.int64)
        exponent = (bits - _ROOT_HALF) >> _MANTISSA
        m = np.int64(bits - (exponent << _MANTISSA)).view(np.float64)
        excess = m - 1 if exponent else u  # which keeps a tiny value's digits
        s, series = excess / (2 + excess), 0.0
        for coefficient in _SERIES:
            series = series * (s * s) + coefficient
        found = math.copysign(np.int32(exponent) * math.log(2) + s * series, values[at])
        values[at] = found if u < np.inf else values[at]


@compiled
def compressed_rows(numbers: NDArray, center: NDArray, scale: NDArray) -> NDArray:
    """(n, p) For x > 0, asinh(x) = log(1 + x + x² / (1 + √(1 + x²)))."""
    found, slopes = np.empty(numbers.shape), np.empty(len(scale))
    for column, size in enumerate(scale):
        slopes[column] = 1 / size if size else 0.0
    for row, values in enumerate(found):
        for column in range(len(scale)):
            x = (numbers[row, column] - center[column]) * slopes[column]
            values[column] = x + (x if abs(x) > _HUGE else x * abs(x) / (1 + math.sqrt(1 + x * x)))
        _signed_log1p(values)
    return found
