"""Log-linear pooling of the members' opinions, with weights fitted before each batch is learned."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import nnls

from incremental.inputs.arrays import rearranged

KNEE = 4.0
"""Beyond this many nats, a member's lead counts by its logarithm."""
PRIOR_PRECISION = 150.0
MEMORY = 4000
"""Rows. The members improve, so an older test says little about them."""
LEAST_WEIGHT = 0.1
"""Of the first member, the network. Where only mistakes get labels, the tests would silence it."""
FEW_ROWS = 200
"""Members that have learned no more are surer than they should be, before any test can show it."""

_NEWTON_STEPS, _SETTLED = 8, 1.0  # the search ends with a step that gains fewer nats


def softened(logs: NDArray) -> NDArray[np.float64]:
    """(n, C) Each class's lag behind the best, so that no one member can rule a class out."""
    return np.asarray(-KNEE * np.log1p((logs.max(axis=1, keepdims=True) - logs) / KNEE))


def maturity(n_rows: float) -> float:
    """The factor on all weights in an answer, after this many labeled rows."""
    return float(np.sqrt(n_rows / (n_rows + FEW_ROWS)))


def pooled_logs(opinions: NDArray, weights: NDArray, offsets: NDArray | float = 0) -> NDArray:
    """(n, C) Log probabilities, from opinions (n, C, M) and the log of the classes' shares."""
    scores = opinions @ weights + offsets
    return np.asarray(scores - np.logaddexp.reduce(scores, axis=1, keepdims=True))


def loss_derivatives(
    opinions: NDArray, chances: NDArray, labels: NDArray, row_weights: NDArray
) -> tuple[NDArray, NDArray]:
    """The slope (M,) and curvature (M, M) of the log loss by the weights that gave `chances`."""
    centered = opinions - chances[:, None] @ opinions
    spread = centered * np.sqrt(row_weights[:, None] * chances)[..., None]
    slope = -row_weights @ centered[np.arange(len(labels)), labels]
    return slope, np.tensordot(spread, spread, ((0, 1), (0, 1)))


def posterior(
    mean: NDArray,
    precision: NDArray,
    opinions: NDArray,
    labels: NDArray,
    row_weights: NDArray,
    offsets: NDArray | float = 0,
) -> tuple[NDArray, NDArray]:
    """The likeliest weights, none below 0, after some rows and a Gaussian belief about them.

    Newton's method finds them. It also returns the curvature of the rows' log loss there, which
    can stand in for the rows from then on: Laplace's approximation.
    """

    def tried(weights: NDArray) -> tuple[float, NDArray]:
        logs, move = pooled_logs(opinions, weights, offsets), weights - mean
        loss = move @ precision @ move / 2 - row_weights @ logs[np.arange(len(labels)), labels]
        return loss, np.exp(logs)

    least, chances = tried(weights := mean.clip(0))
    for _ in range(_NEWTON_STEPS):
        slope, curvature = loss_derivatives(opinions, chances, labels, row_weights)
        slope += precision @ (weights - mean)
        root = np.linalg.cholesky(precision + curvature)
        step = nnls(root.T, root.T @ weights - np.linalg.solve(root, slope))[0] - weights
        while (found := tried(weights + step))[0] > least:
            step /= 2
        weights, gain, (least, chances) = weights + step, least - found[0], found
        if gain < _SETTLED:
            break
    return weights, loss_derivatives(opinions, chances, labels, row_weights)[1]


@dataclass(frozen=True)
class Pool:
    """A Gaussian belief about the members' weights."""

    weights: NDArray[np.float64]
    precision: NDArray[np.float64]
    """(M, M) What the tests so far add to the prior's."""

    def tested(
        self, opinions: NDArray, labels: NDArray, weights: NDArray, offsets: NDArray
    ) -> "Pool":
        """After rows that no member has learned. A weight of 1 is one row."""
        earlier = self.precision * np.exp(-weights.sum() / MEMORY)
        prior = self.weights, earlier + PRIOR_PRECISION * np.eye(len(earlier))
        found, curvature = posterior(*prior, opinions, labels, weights, offsets)
        return Pool(np.append(max(found[0], LEAST_WEIGHT), found[1:]), earlier + curvature)

    def take(self, source: NDArray, first_weights: NDArray) -> "Pool":
        """Member m was `source[m]`, or is new where that is -1."""
        precision = rearranged(rearranged(self.precision, source), source, axis=1)
        return Pool(
            np.where(source < 0, first_weights, rearranged(self.weights, source)), precision
        )
