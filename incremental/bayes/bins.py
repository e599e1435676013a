"""Equal-width bins that widen with the range and lose no count when they do."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from incremental.inputs.arrays import rearranged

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
class Grid:
    """Bins anchored at zero that cover each column's range so far.

    It keeps the edges of the outermost bins, and not the least and greatest value themselves.
    """

    low: NDArray[np.float64]
    """(p,) The left edge of the first bin. NaN until the column has held a value."""
    high: NDArray[np.float64]
    """(p,) The left edge of the last."""
    width: NDArray[np.float64]
    n_bins: int

    @classmethod
    def empty(cls, n_columns: int, n_bins: int) -> "Grid":
        unset = np.full(n_columns, np.nan)
        return cls(unset, unset, unset, n_bins)

    @property
    def bins_used(self) -> NDArray[np.intp]:
        return np.maximum(self.locate(self.high[None])[0], 0) + 1

    def covering(self, numbers: NDArray) -> "Grid":
        low = np.fmin(self.low, np.fmin.reduce(numbers, axis=0, initial=np.nan))
        high = np.fmax(self.high, np.fmax.reduce(numbers, axis=0, initial=np.nan))
        if (np.isnan(low) | ((self.low <= low) & (high - self.high < self.width))).all():
            return self
        width = np.fmax(self.width, bin_width(low, high, self.n_bins))
        low, high = np.floor([low / width, high / width]) * width
        return Grid(low, high, width, self.n_bins)

    def take(self, columns: NDArray) -> "Grid":
        parts = self.low, self.high, self.width
        low, high, width = (rearranged(part, columns, fill=np.nan) for part in parts)
        return Grid(low, high, width, self.n_bins)

    def shared_with(self, other: "Grid | FixedBins") -> "Grid":
        if not (isinstance(other, Grid) and self.n_bins == other.n_bins):
            raise ValueError(_UNLIKE)
        blank = Grid.empty(len(self.low), self.n_bins)
        coarser = replace(blank, width=np.fmax(self.width, other.width))
        return coarser.covering(np.array([self.low, self.high, other.low, other.high]))

    def locate(self, numbers: NDArray) -> NDArray[np.intp]:
        """(n, p) Each value's bin: the nearest if it lies outside the range, -1 for a gap."""
        places = np.minimum(np.maximum(numbers, self.low), self.high)
        np.floor(np.divide(places, self.width, out=places), out=places)
        places -= self.low / self.width
        return np.fmax(places, -1, out=places).astype(np.intp)

    def representatives(self) -> NDArray[np.float64]:
        """(n_bins, p) Each bin's left edge, by which a wider grid finds the bin's new place."""
        return np.minimum(self.low + np.arange(self.n_bins)[:, None] * self.width, self.high)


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
