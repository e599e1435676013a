"""Distances in the main kernel's feature space, and the radii drawn with them."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

RadiusRule = Literal["nearest", "pairs"]

_TIE = 1e-9  # on a grid of categories many distances equal the radius, up to rounding


def feature_distance(k_ii: ArrayLike, k_jj: ArrayLike, k_ij: ArrayLike) -> np.ndarray:
    """Gao et al.'s equation 8 (reconstructed): ‖φ(x_i) − φ(x_j)‖, for any kernel."""
    return np.sqrt(np.maximum(np.add(k_ii, k_jj) - 2.0 * np.asarray(k_ij), 0.0))


def kernel_distance(kernel_values: ArrayLike) -> np.ndarray:
    """Gao et al.'s equations 9 and 10 (reconstructed): D = √(2 − 2k), as k(x, x) = 1.

    Equation 9 applies it to two training rows, and equation 10 to a new row and a training row.
    """
    return feature_distance(1.0, 1.0, kernel_values)


def soft_start_radius(distances: ArrayLike) -> float:
    """Gao et al.'s equation 11 (reconstructed): the smallest distance within one class.

    `distances` is the class's square matrix. Zeros are left out, or one duplicate row would
    shut the class for good. A class with no two distinct rows has radius 0.
    """
    distances = np.asarray(distances, dtype=float)
    apart = distances[distances > 0]
    return float(apart.min()) if apart.size else 0.0


def neighbor_radius(distances: ArrayLike, rho: float, rule: RadiusRule = "nearest") -> float:
    """Gao et al.'s equation 14 (reconstructed): ρ times a class's mean distance.

    The mean is over each row's nearest neighbor or, in the rival reading `rule="pairs"`, over
    all pairs. Zeros are left out, as in equation 11.
    """
    distances = np.asarray(distances, dtype=float)
    apart = distances > 0
    if not apart.any():
        return 0.0
    if rule == "pairs":
        return float(rho * distances[apart].mean())
    nearest = distances.min(axis=1, where=apart, initial=np.inf)
    return float(rho * nearest[apart.any(axis=1)].mean())


def within(distances: ArrayLike, radius: ArrayLike) -> np.ndarray:
    """Whether each distance is at most its radius. A tie counts, however it was rounded."""
    return np.asarray(distances) <= np.asarray(radius) + _TIE


def nearest_in_class(kernel: np.ndarray, labels: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """ν: each new row's distance to the nearest training row of its predicted class."""
    return kernel_distance((kernel * (predicted[:, None] == labels)).max(axis=1, initial=0.0))
