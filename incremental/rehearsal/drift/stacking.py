"""Weights for several opinions, from their recent log loss on rows that they had not learned."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from incremental.rehearsal.pooling import posterior

HALF_LIFE = 2000
"""In rows, of the evidence for the weights."""
PULL = 0.01
"""The precision, for each row, that draws the weights back toward the first ones."""
LEAST_TOTAL = 0.6
"""Of the votes. Rows that every opinion got wrong take all the weights to 0."""
RAREST = 0.001
"""A class with a smaller share counts for little more."""


def first_weights(n_opinions: int) -> NDArray[np.float64]:
    """The long-term memory, which comes first, counts for as much as the rest together."""
    return np.append(0.6, np.full(n_opinions - 1, 0.6 / (n_opinions - 1)))


def class_factors(shares: NDArray) -> NDArray[np.float64]:
    """(C,) With these a class counts by the root of its share, so that a rare one has a say."""
    factors = (shares + RAREST) ** -0.5
    return np.asarray(factors / (shares @ factors))


@dataclass(frozen=True)
class Stack:
    weights: NDArray[np.float64]
    precision: NDArray[np.float64]
    """(m, m) The curvature of the past rows' log loss, which stands in for those rows."""

    @classmethod
    def empty(cls, n_opinions: int) -> "Stack":
        return cls(first_weights(n_opinions), np.eye(n_opinions))

    @property
    def votes(self) -> NDArray[np.float64]:
        """The weights. Any shortfall goes to the quick members, which learn such rows at once."""
        n_quick, short = len(self.weights) - 1, max(LEAST_TOTAL - self.weights.sum(), 0)
        return np.asarray(self.weights + np.append(0, np.full(n_quick, short / n_quick)))

    def learn(
        self, opinions: NDArray, labels: NDArray, row_weights: NDArray, shares: NDArray
    ) -> "Stack":
        """The weights with the least log loss on these rows and the past's, under the `PULL`.

        Rows count by the `class_factors` of these `shares`, and offsets undo that change of prior.
        """
        n_rows, factors = row_weights.sum(), class_factors(shares)
        past, pull = self.precision * 0.5 ** (n_rows / HALF_LIFE), PULL * n_rows
        precision = past + pull * np.eye(len(past))
        mean = np.linalg.solve(precision, past @ self.weights + pull * first_weights(len(past)))
        test = opinions, labels, row_weights * factors[labels], np.log(factors)
        weights, curvature = posterior(mean, precision, *test)
        return Stack(weights, past + curvature)
