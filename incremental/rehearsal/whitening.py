"""The matrix that takes the correlations out of some columns."""

import numpy as np
from numpy.typing import NDArray

_SMALL = 48


def inverse_root(covariance: NDArray) -> NDArray:
    """L⁻¹, for the lower triangle L with LLᵀ = covariance. It keeps single precision.

    SciPy's triangular solver has threads of its own, which fight NumPy's for the processor and
    double a batch's time. NumPy's inverse is slow, so a large matrix is done by halves.
    """
    if len(covariance) <= _SMALL:
        return np.linalg.inv(np.linalg.cholesky(covariance))
    half, found = len(covariance) // 2, np.zeros_like(covariance)
    found[:half, :half] = first = inverse_root(covariance[:half, :half])
    shared = covariance[half:, :half] @ first.T
    found[half:, half:] = second = inverse_root(covariance[half:, half:] - shared @ shared.T)
    found[half:, :half] = -second @ shared @ first
    return found
