"""A Kalman filter on random features: its doubt grows with time, but only rows move its weights."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import block_diag

from incremental.rehearsal.whitening import inverse_root

N_WAVES = 192
FREQUENCIES = 0.7, 3.0
"""The range of the waves', in radians over the length of a typical row."""
SLOPE, HEIGHT = 0.3, 0.2
"""The prior's standard deviations of a column's weight and of a wave's."""


@cache
def _waves(n_inputs: int) -> NDArray[np.float32]:
    """The phases, and then a direction's part in each input."""
    # This generator's stream is the same in every NumPy, so a file needn't hold the waves.
    rng = np.random.RandomState(0)
    phases = rng.uniform(0, 2 * np.pi, N_WAVES)
    directions = rng.normal(size=(n_inputs, N_WAVES)) * np.geomspace(*FREQUENCIES, N_WAVES)
    return np.vstack([phases, directions], dtype=np.float32)


def random_features(Z: NDArray, length: float) -> NDArray:
    """A constant, random Fourier features, and the inputs. `length` is that of a typical row."""
    waves = _waves(Z.shape[1])
    heights = HEIGHT * np.cos(Z @ waves[1:] / length + waves[0])
    return np.column_stack([np.ones(len(Z), dtype=np.float32), heights, SLOPE * Z])


def without_waves(features: NDArray) -> NDArray:
    return np.delete(features, slice(1, 1 + N_WAVES), axis=1)


def kalman_step(
    weights: NDArray, covariance: NDArray, features: NDArray, targets: NDArray, kept: float
) -> tuple[NDArray, NDArray]:
    """Weights and their covariance after some rows. All but the share `kept` is doubted anew."""
    covariance = kept * covariance
    covariance[np.diag_indices(len(covariance))] += 1 - kept
    reach = features @ covariance
    whitener = inverse_root(reach @ features.T + np.eye(len(features), dtype=reach.dtype))
    reach, errors = whitener @ reach, whitener @ (targets - features @ weights)
    return weights + reach.T @ errors, covariance - reach.T @ reach


@dataclass(frozen=True)
class Filter:
    weights: NDArray[np.float32]
    """(F, C) The targets are 1 for a row's class and 0 for the others."""
    covariance: NDArray[np.float32]
    """(F, F) The same for every class."""

    @classmethod
    def empty(cls, n_classes: int) -> "Filter":
        return cls(np.zeros((0, n_classes), dtype=np.float32), np.eye(0, dtype=np.float32))

    def opinion(self, features: NDArray) -> NDArray:
        """(n, C) On about the scale of log probabilities."""
        return np.asarray(4 * np.clip(features[:, : len(self.weights)] @ self.weights, -0.2, 1.2))

    def learn(
        self, features: NDArray, labels: NDArray, row_weights: NDArray, half_life: float
    ) -> "Filter":
        weights, covariance = self.weights, self.covariance
        if n_new := features.shape[1] - len(weights):
            weights = np.pad(weights, [(0, n_new), (0, 0)])
            covariance = block_diag(covariance, np.eye(n_new, dtype=np.float32))
        root = np.sqrt(row_weights, dtype=np.float32)[:, None]
        targets = root * (labels[:, None] == np.arange(weights.shape[1]))
        kept = 0.5 ** (len(labels) / half_life)
        return Filter(*kalman_step(weights, covariance, root * features, targets, kept))
