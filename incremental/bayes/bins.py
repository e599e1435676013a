"""Equal-width bins that widen with the range and lose no count when they do."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from incremental.compiled import compiled
from incremental.inputs.arrays import rearranged
from incremental.inputs.caching import Caching, cached_property

ONE_BIN = np.array([-np.inf, np.inf])

_UNLIKE = "Only models with the same bins merge: give both one n_bins or bin_edges."


def bin_width(low: NDArray, high: NDArray, n_bins: int) -> NDArray[np.float64]:
    """The smallest power of two whose multiples cut [low, high] into at most `n_bins` bins.

    Every edge of a wider grid is an edge of the narrower ones, so bins merge whole.
    """
    # The floor keeps a constant column's bin numbers exact in floating point.
    finest = np.maximum(np.maximum(np.abs(low), np.abs(high)) * 2.0**-50, 2.0**-1000)
    width = 2.0 ** np.floor(np.log2(np.maximum((high - low) / n_bins, finest)))
    while (too_fine := np.floor(high / width) - np.floor(low / width) >= n_bins).any():
        width = np.where(too_fine, 2 * width, width)
    return width


@dataclass(frozen=True)
class Grid(Caching):
    """Bins anchored at zero that cover each column's range so far."""

    low: NDArray[np.float64]
    """(p,) NaN until the column has held a value."""
    high: NDArray[np.float64]
    n_bins: int

    @classmethod
    def empty(cls, n_columns: int, n_bins: int) -> "Grid":
        return cls(np.full(n_columns, np.nan), np.full(n_columns, np.nan), n_bins)

    @cached_property
    def width(self) -> NDArray[np.float64]:
        return bin_width(np.nan_to_num(self.low), np.nan_to_num(self.high), self.n_bins)

    @property
    def bins_used(self) -> NDArray[np.intp]:
        return np.maximum(self.locate(self.high[None])[0], 0) + 1

    def covering(self, numbers: NDArray) -> "Grid":
        if _within(np.ascontiguousarray(numbers, dtype=float), self.low, self.high):
            return self
        low = np.fmin(self.low, np.fmin.reduce(numbers, axis=0, initial=np.nan))
        high = np.fmax(self.high, np.fmax.reduce(numbers, axis=0, initial=np.nan))
        return Grid(low, high, self.n_bins)

    def take(self, columns: NDArray) -> "Grid":
        low, high = (rearranged(bound, columns, fill=np.nan) for bound in (self.low, self.high))
        return Grid(low, high, self.n_bins)

    def shared_with(self, other: "Grid | FixedBins") -> "Grid":
        if not (isinstance(other, Grid) and self.n_bins == other.n_bins):
            raise ValueError(_UNLIKE)
        return self.covering(np.array([other.low, other.high]))

    def locate(self, numbers: NDArray) -> NDArray[np.intp]:
        """(n, p) Each value's bin: the nearest if it lies outside the range, -1 for a gap."""
        return _located(np.ascontiguousarray(numbers, dtype=float), self.low, self.high, self.width)

    def representatives(self) -> NDArray[np.float64]:
        """(n_bins, p) A value inside each bin, by which a wider grid finds the bin's new place."""
        width = self.width
        left_edges = (np.floor(self.low / width) + np.arange(self.n_bins)[:, None]) * width
        return np.clip(left_edges, self.low, self.high)

    @cached_property
    def bounds(self) -> tuple[NDArray, NDArray]:
        """(p, n_bins) The least and the greatest value that each bin can hold."""
        left = np.ascontiguousarray(np.nan_to_num(self.representatives().T))
        return left, np.column_stack([left[:, 1:], np.nan_to_num(self.high)])


@compiled
def _within(numbers: NDArray, low: NDArray, high: NDArray) -> bool:
    for row in numbers:
        for j in range(len(row)):
            if row[j] == row[j] and not low[j] <= row[j] <= high[j]:
                return False
    return True


@compiled
def _located(numbers: NDArray, low: NDArray, high: NDArray, width: NDArray) -> NDArray:
    bins = np.empty(numbers.shape, dtype=np.intp)
    for i in range(len(numbers)):
        for j in range(len(low)):
            value, first = numbers[i, j], np.floor(low[j] / width[j])
            place = np.floor(min(max(value, low[j]), high[j]) / width[j]) - first
            bins[i, j] = int(place) if value == value and first == first else -1
    return bins


@dataclass(frozen=True)
class FixedBins:
    """Bins between given edges. The outermost ones also take the values beyond them."""

    edges: tuple[NDArray[np.float64], ...]

    @property
    def bins_used(self) -> NDArray[np.intp]:
        return np.array([len(edges) - 1 for edges in self.edges], dtype=np.intp)

    @property
    def n_bins(self) -> int:
        return int(self.bins_used.max(initial=1))

    def covering(self, numbers: NDArray) -> "FixedBins":
        return self

    def take(self, columns: NDArray) -> "FixedBins":
        """A new column gets one bin, which tells nothing."""
        return FixedBins(tuple(self.edges[at] if at >= 0 else ONE_BIN for at in columns))

    def shared_with(self, other: "Grid | FixedBins") -> "FixedBins":
        if not isinstance(other, FixedBins) or not all(
            theirs is ONE_BIN or np.array_equal(ours, theirs)
            for ours, theirs in zip(self.edges, other.edges, strict=True)
        ):
            raise ValueError(_UNLIKE)
        return self

    def locate(self, numbers: NDArray) -> NDArray[np.intp]:
        bins = np.empty(numbers.shape, dtype=np.intp)
        for column, edges in enumerate(self.edges):
            bins[:, column] = np.searchsorted(edges[1:-1], numbers[:, column], side="right")
        return np.where(np.isnan(numbers), -1, bins)
