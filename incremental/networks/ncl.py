"""Negative correlation learning (Liu and Yao, 1999), for one row."""

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Values = TypeVar("Values", float, NDArray)


def ncl_error(output: NDArray, mean: NDArray, target: NDArray, diversity: float) -> float:
    """One member's error: its squared error, less λ times its squared distance from the mean."""
    error, distance = output - target, output - mean
    return float(np.sum(error**2) - diversity * np.sum(distance**2)) / 2


def ncl_gradient(output: Values, mean: Values, target: Values, diversity: float) -> Values:
    """The derivative of `ncl_error` by the member's output, with the ensemble's mean held fixed."""
    return (output - target) - diversity * (output - mean)


def logistic(z: NDArray) -> NDArray:
    """Twice as fast as SciPy's `expit`, whose exponential is not vectorized."""
    with np.errstate(over="ignore"):
        return 1 / (1 + np.exp(-z))


def forward(
    x: NDArray, hidden_weights: NDArray, output_weights: NDArray
) -> tuple[NDArray, NDArray]:
    """One network's hidden values and outputs, for a row or for many. Last columns are biases."""
    hidden = logistic((hidden_weights[:, :-1] @ x.T).T + hidden_weights[:, -1])
    return hidden, logistic((output_weights[:, :-1] @ hidden.T).T + output_weights[:, -1])


def backpropagate(
    x: NDArray, hidden_weights: NDArray, output_weights: NDArray, output_gradient: NDArray
) -> tuple[NDArray, NDArray]:
    """An error's derivatives by both weight matrices, from its derivative by the outputs."""
    hidden, output = forward(x, hidden_weights, output_weights)
    at_output = output_gradient * output * (1 - output)
    at_hidden = (at_output @ output_weights[:, :-1]) * hidden * (1 - hidden)
    return np.outer(at_hidden, np.append(x, 1)), np.outer(at_output, np.append(hidden, 1))
