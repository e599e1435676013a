"""Standardizing inputs by the mean and spread of all rows so far."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from incremental.inputs.arrays import ratio, rearranged
from incremental.inputs.table import Table


@dataclass(frozen=True)
class Moments:
    """Each number column's count, mean and sum of squared deviations, gaps left out."""

    count: NDArray[np.float64]
    mean: NDArray[np.float64]
    squares: NDArray[np.float64]

    @classmethod
    def empty(cls, n_columns: int) -> "Moments":
        return cls(np.zeros(n_columns), np.zeros(n_columns), np.zeros(n_columns))

    def add(self, numbers: NDArray, weights: NDArray) -> "Moments":
        present = ~np.isnan(numbers)
        count = weights @ present.astype(float)
        mean = ratio(weights @ np.where(present, numbers, 0), count)
        return self.joined(
            Moments(count, mean, weights @ np.where(present, numbers - mean, 0) ** 2)
        )

    def joined(self, other: "Moments") -> "Moments":
        """The moments of both sets of rows together (Chan, Golub and LeVeque's update)."""
        shift, share = other.mean - self.mean, ratio(other.count, self.count + other.count)
        squares = self.squares + other.squares + shift**2 * self.count * share
        return Moments(self.count + other.count, self.mean + shift * share, squares)

    def take(self, source: NDArray, axis: int = 0) -> "Moments":
        """Entry k was entry `source[k]`, or is empty where that is -1."""
        parts = self.count, self.mean, self.squares
        return Moments(*(rearranged(part, source, axis) for part in parts))

    @property
    def spread(self) -> NDArray[np.float64]:
        """The standard deviation; 0 for a column that varies by rounding error alone."""
        deviation = np.sqrt(ratio(self.squares, self.count))
        return np.where(deviation > 1e-12 * np.abs(self.mean), deviation, 0)

    def inputs(self, table: Table) -> NDArray[np.float64]:
        """(n, p + K) Standardized numbers, then one-hot categories. A gap or a constant is 0."""
        spread, numbers = self.spread, table.numbers - self.mean
        numbers /= np.where(spread > 0, spread, np.inf)
        numbers[np.isnan(numbers)] = 0
        return np.hstack([numbers, table.one_hot()]) if table.n_categories else numbers

    def in_terms_of(self, newer: "Moments") -> tuple[NDArray, NDArray]:
        """The slope and offset that turn a number standardized by `newer` into one by these."""
        return ratio(newer.spread, self.spread), ratio(newer.mean - self.mean, self.spread)
