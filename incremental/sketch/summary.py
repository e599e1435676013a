"""A bounded summary of every class: its components, and a histogram of each column."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from incremental.bayes.bins import Grid
from incremental.bayes.counts import Counts
from incremental.inputs.arrays import rearranged, summed_by
from incremental.inputs.caching import Caching, cached_property
from incremental.inputs.layouts import Relayout
from incremental.inputs.table import Table
from incremental.sketch.components import Components

HISTOGRAM_BINS = 64
"""At least half are in use, which is enough to show a threshold or a spike."""

_TRACE = 1e-6


@dataclass(frozen=True, eq=False)
class Sketch(Caching):
    """What is kept of the rows. A batch changes nothing of a class that it lacks."""

    classes: tuple[Components, ...]
    histograms: Counts
    compressed: bool
    """Whether the numbers have been through `tails.compress`."""
    apart: NDArray[np.bool_]
    """(C,) The classes that a change of scale has left far out, or squeezed together."""
    unrecorded: NDArray[np.float64]
    """(C, p) The weight of the rows from before a column was added, while that still matters."""

    @classmethod
    def empty(cls, n_numbers: int, n_classes: int, compressed: bool) -> "Sketch":
        histograms = Counts.empty(Grid.empty(n_numbers, HISTOGRAM_BINS), n_classes)
        classes, apart = (Components.empty(n_numbers),) * n_classes, np.zeros(n_classes, dtype=bool)
        return cls(classes, histograms, compressed, apart, np.zeros((n_classes, n_numbers)))

    @property
    def n_numbers(self) -> int:
        return self.histograms.in_bins.shape[1]

    @cached_property
    def usual(self) -> NDArray[np.bool_]:
        """(C,) The classes that set the units which all share."""
        return ~self.apart if False in self.apart.tolist() else self.apart

    @cached_property
    def class_rows(self) -> NDArray[np.float64]:
        return np.array([components.n_rows for components in self.classes])

    @cached_property
    def class_weights(self) -> NDArray[np.float64]:
        return np.array([components.weight for components in self.classes])

    @cached_property
    def class_means(self) -> NDArray[np.float64]:
        return np.array([components.observed.mean for components in self.classes])

    def take_classes(self, source: NDArray) -> "Sketch":
        new = Components.empty(self.n_numbers)
        return replace(
            self,
            classes=tuple(self.classes[k] if k >= 0 else new for k in source),
            histograms=self.histograms.take_classes(source),
            apart=rearranged(self.apart, source),
            unrecorded=rearranged(self.unrecorded, source),
        )

    def joined_classes(self, groups: NDArray, like: Table, spread: NDArray, most: int) -> "Sketch":
        """Class k becomes class `groups[k]`."""
        classes = [Components.empty(self.n_numbers)] * (groups.max() + 1)
        for components, group in zip(self.classes, groups, strict=True):
            classes[group] = classes[group].joined(components, like, spread, most)
        return replace(
            self,
            classes=tuple(classes),
            histograms=self.histograms.joined_classes(groups),
            apart=summed_by(~self.apart, groups) == 0,
            unrecorded=summed_by(self.unrecorded, groups),
        )

    def take_columns(self, change: Relayout) -> "Sketch":
        unrecorded = rearranged(self.unrecorded, change.numbers, axis=1)
        unrecorded[:, change.numbers < 0] = self.class_weights[:, None]
        return replace(
            self,
            classes=tuple(components.take_columns(change) for components in self.classes),
            histograms=self.histograms.take_columns(change),
            unrecorded=unrecorded,
        )

    def collapsed(self, like: Table, spread: NDArray) -> "Sketch":
        """With one component for each class."""
        return replace(self, classes=tuple(c.collapsed(like, spread) for c in self.classes))

    def faded(self, kept: NDArray) -> "Sketch":
        """With each class's past counting for the share `kept` (C,) of what it did."""
        return replace(
            self,
            classes=tuple(map(Components.faded, self.classes, kept)),
            histograms=self.histograms.faded(kept),
            unrecorded=kept[:, None] * self.unrecorded,
        )

    def thinned(self, k: int, kept: NDArray) -> "Sketch":
        """With only these components of class k. If that is none, all but a trace of it fades."""
        components, shares = self.classes[k], np.ones(len(self.classes))
        shares[k] = max(components.weights[kept].sum() / components.weights.sum(), _TRACE)
        faded = self.faded(shares)
        if not kept.any():
            return faded
        # Each bin loses the part of its weight that the other components account for.
        left, right = self.bin_edges()
        variances = components.variances[..., None] + (right - left) ** 2 + 1e-200
        gaps = (left + right) / 2 - components.means[..., None]
        logs = (
            np.log(components.weights)[:, None, None]
            - (gaps**2 / variances + np.log(variances)) / 2
        )
        in_bins = faded.histograms.in_bins
        in_bins[k] = self.histograms.in_bins[k] * (softmax(logs, axis=0)[kept].sum(axis=0) + _TRACE)
        classes = (*self.classes[:k], components.take(kept), *self.classes[k + 1 :])
        return replace(
            faded, classes=classes, histograms=replace(faded.histograms, in_bins=in_bins)
        )

    def add(
        self,
        table: Table,
        labels: NDArray,
        weights: NDArray,
        spread: NDArray,
        most: int,
        rng: np.random.Generator,
    ) -> "Sketch":
        """Add a batch, keeping at most `most` components for a class."""
        classes = list(self.classes)
        for k in sorted(set(labels.tolist())):
            own = table, weights
            if len(labels) > 1:
                rows = rng.permutation((labels == k).nonzero()[0])
                own = table[rows], weights[rows]
            classes[k] = classes[k].add(*own, spread, most)
        histograms = self.histograms.add(table, labels, weights)
        return Sketch(tuple(classes), histograms, self.compressed, self.apart, self.unrecorded)

    def histograms_of(self, k: int) -> NDArray[np.float64]:
        """(p, n_bins) In a column of which class k has had no value, those of all classes."""
        own = self.histograms.in_bins[k]
        has_values = own.any(axis=1, keepdims=True)
        return (
            own
            if has_values.all()
            else np.where(has_values, own, self.histograms.in_bins.sum(axis=0))
        )

    def bin_edges(self) -> tuple[NDArray, NDArray]:
        """(p, n_bins) The least and the greatest value that each histogram bin can hold."""
        grid = self.histograms.bins
        assert isinstance(grid, Grid)
        return grid.bounds
