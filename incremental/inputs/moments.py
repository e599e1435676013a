"""Standardizing inputs by the mean and spread of all rows so far."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from incremental.compiled import compiled
from incremental.inputs.arrays import ratio, rearranged
from incremental.inputs.caching import Caching, cached_property
from incremental.inputs.table import Table


@dataclass(frozen=True)
class Moments(Caching):
    """Each number column's count, mean and sum of squared deviations, gaps left out."""

    count: NDArray[np.float64]
    mean: NDArray[np.float64]
    squares: NDArray[np.float64]

    @classmethod
    def empty(cls, n_columns: int) -> "Moments":
        return cls(np.zeros(n_columns), np.zeros(n_columns), np.zeros(n_columns))

    def add(self, numbers: NDArray, weights: NDArray) -> "Moments":
        rows = np.ascontiguousarray(numbers, dtype=float), np.asarray(weights, dtype=float)
        return Moments(*_added(self.count, self.mean, self.squares, *rows))

    def joined(self, other: "Moments") -> "Moments":
        """The moments of both sets of rows together (Chan, Golub and LeVeque's update)."""
        shift, share = other.mean - self.mean, ratio(other.count, self.count + other.count)
        squares = self.squares + other.squares + shift**2 * self.count * share
        return Moments(self.count + other.count, self.mean + shift * share, squares)

    def take(self, source: NDArray, axis: int = 0) -> "Moments":
        """Entry k was entry `source[k]`, or is empty where that is -1."""
        parts = self.count, self.mean, self.squares
        return Moments(*(rearranged(part, source, axis) for part in parts))

    @cached_property
    def spread(self) -> NDArray[np.float64]:
        """The standard deviation; 0 for a column that varies by rounding error alone."""
        return _spread(self.count, self.mean, self.squares)

    def inputs(self, table: Table) -> NDArray[np.float64]:
        """(n, p + K) Standardized numbers, then one-hot categories. A gap or a constant is 0."""
        numbers = np.ascontiguousarray(table.numbers, dtype=float)
        numbers = _standardized(numbers, self.mean, self.spread)
        return np.hstack([numbers, table.one_hot()]) if table.n_categories else numbers

    def in_terms_of(self, newer: "Moments") -> tuple[NDArray, NDArray]:
        """The slope and offset that turn a number standardized by `newer` into one by these."""
        return _line(self.mean, self.spread, newer.mean, newer.spread)


@compiled
def _added(
    count: NDArray, mean: NDArray, squares: NDArray, numbers: NDArray, weights: NDArray
) -> tuple[NDArray, NDArray, NDArray]:
    """The rows' own moments, `joined` to the old ones."""
    p = len(count)
    counts, means, sums = np.zeros(p), np.zeros(p), np.zeros(p)
    for i in range(len(numbers)):
        for j in range(p):
            present = numbers[i, j] == numbers[i, j]
            counts[j] += weights[i] if present else 0.0
            means[j] += weights[i] * numbers[i, j] if present else 0.0
    for j in range(p):
        means[j] = means[j] / counts[j] if counts[j] else 0.0
    for i in range(len(numbers)):
        for j in range(p):
            gap = numbers[i, j] - means[j]
            sums[j] += weights[i] * gap**2 if gap == gap else 0.0
    for j in range(p):
        shift, total = means[j] - mean[j], count[j] + counts[j]
        share = counts[j] / total if total else 0.0
        sums[j] += squares[j] + shift**2 * (count[j] * share)
        counts[j], means[j] = total, mean[j] + shift * share
    return counts, means, sums


@compiled
def _spread(count: NDArray, mean: NDArray, squares: NDArray) -> NDArray:
    spread = np.zeros(count.shape)
    for j in np.ndindex(count.shape):
        deviation = np.sqrt(squares[j] / count[j]) if count[j] else 0.0
        spread[j] = deviation if deviation > 1e-12 * abs(mean[j]) else 0.0
    return spread


@compiled
def _standardized(numbers: NDArray, mean: NDArray, spread: NDArray) -> NDArray:
    found = np.empty(numbers.shape)
    for i in range(len(numbers)):
        for j in range(len(mean)):
            gap = numbers[i, j] - mean[j]
            found[i, j] = gap / spread[j] if gap == gap and spread[j] else 0.0
    return found


@compiled
def _line(
    mean: NDArray, spread: NDArray, new_mean: NDArray, new_spread: NDArray
) -> tuple[NDArray, NDArray]:
    slope, offset = np.zeros(len(mean)), np.zeros(len(mean))
    for j in range(len(mean)):
        if spread[j]:
            slope[j], offset[j] = new_spread[j] / spread[j], (new_mean[j] - mean[j]) / spread[j]
    return slope, offset
