"""Naive Bayes as counts that add."""

from dataclasses import dataclass, replace
from math import prod

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import softmax

from incremental.bayes.bins import FixedBins, Grid
from incremental.core.metrics import as_probabilities
from incremental.inputs.arrays import ratio, rearranged, summed_by
from incremental.inputs.layouts import Relayout
from incremental.inputs.table import Table

STAND_IN_ROWS = 2000
"""To `draw` where a learner has no rows: a hundred for each weight of an output node."""


def value_likelihood(
    count: NDArray, total: NDArray, n_values: NDArray, smoothing: float
) -> NDArray:
    """P(x_j | k) from counts: n(x_j, k) / n(k), with `smoothing` rows spread over the values.

    `total` counts the rows of class k that have a value in column j.
    """
    return (count + smoothing / n_values) / (total + smoothing)


def bayes_posterior(log_likelihoods: NDArray, priors: NDArray) -> NDArray[np.float64]:
    """Lin and Tang's equation 8: P(k | x), from log P(x | k) of shape (n, C) and P(k)."""
    return softmax(log_likelihoods + np.log(priors), axis=-1)


def naive_posterior(log_likelihoods: NDArray) -> NDArray[np.float64]:
    """Lin and Tang's equation 9: P(k | x) for equal priors and independent columns.

    Takes log P(x_j | k), of shape (n, J, C), with 0 for a gap.
    """
    n_classes = log_likelihoods.shape[-1]
    return bayes_posterior(log_likelihoods.sum(axis=-2), np.full(n_classes, 1 / n_classes))


@dataclass(frozen=True)
class Counts:
    """How much weight each class has had in each bin and each category."""

    bins: Grid | FixedBins
    in_bins: NDArray[np.float64]
    """(C, p, n_bins)"""
    in_categories: NDArray[np.float64]
    """(C, K)"""

    @classmethod
    def empty(cls, bins: Grid | FixedBins, n_classes: int) -> "Counts":
        shape = (n_classes, len(bins.bins_used), bins.n_bins)
        return cls(bins, np.zeros(shape), np.zeros((n_classes, 0)))

    def add(self, table: Table, labels: NDArray, weights: NDArray) -> "Counts":
        old = self.rebinned(self.bins.covering(table.numbers))
        n_classes, n_columns, n_bins = old.in_bins.shape
        places, codes = old._places(table.numbers), 1 + table.codes
        in_bins = _tally(places, labels, weights, (n_classes, n_columns, 1 + n_bins))
        in_categories = _tally(codes, labels, weights, (n_classes, 1 + table.n_categories))
        in_categories[:, : old.in_categories.shape[1]] += old.in_categories
        return Counts(old.bins, old.in_bins + in_bins, in_categories)

    def rebinned(self, bins: Grid | FixedBins) -> "Counts":
        """The same counts on a grid that covers this one's range."""
        if bins is self.bins or not isinstance(self.bins, Grid):
            return self
        n_classes, n_columns, n_bins = self.in_bins.shape
        targets = np.maximum(bins.locate(self.bins.representatives()).T, 0)
        targets = (targets + n_bins * np.arange(n_columns)[:, None]).ravel()
        flat = self.in_bins.reshape(n_classes, -1)
        moved = np.empty(flat.shape)
        for k, row in enumerate(flat):
            moved[k] = np.bincount(targets, row, len(targets))
        return replace(self, bins=bins, in_bins=moved.reshape(self.in_bins.shape))

    def take_classes(self, source: NDArray) -> "Counts":
        in_categories = rearranged(self.in_categories, source)
        return Counts(self.bins, rearranged(self.in_bins, source), in_categories)

    def joined_classes(self, groups: NDArray) -> "Counts":
        return Counts(
            self.bins, summed_by(self.in_bins, groups), summed_by(self.in_categories, groups)
        )

    def take_columns(self, change: Relayout) -> "Counts":
        bins = self.bins.take(change.numbers)
        in_bins = rearranged(self.in_bins, change.numbers, axis=1)[..., : bins.n_bins].copy()
        return Counts(bins, in_bins, rearranged(self.in_categories, change.categories, axis=1))

    def joined(self, other: "Counts") -> "Counts":
        """The sum of two counts of the same classes and columns."""
        bins = self.bins.shared_with(other.bins)
        one, other = self.rebinned(bins), other.rebinned(bins)
        # With fixed edges, a model has no bins for a column that it already knows to be text.
        in_bins, shared = one.in_bins.copy(), min(one.in_bins.shape[2], other.in_bins.shape[2])
        in_bins[..., :shared] += other.in_bins[..., :shared]
        return Counts(bins, in_bins, one.in_categories + other.in_categories)

    def usual_inputs(self, like: Table) -> NDArray[np.float64]:
        """(p + K,) The mean of the networks' inputs: 0 for a number, its share for a category."""
        totals = self.in_categories.sum(axis=0)
        shares = ratio(totals, np.bincount(like.category_columns, totals)[like.category_columns])
        return np.append(np.zeros(like.numbers.shape[1]), shares)

    def draw(self, count: int, like: Table, rng: np.random.Generator) -> Table:
        """About `count` rows, equally many of each class, whose columns are independent."""
        assert isinstance(self.bins, Grid)
        labels = np.arange(max(count, len(self.in_bins))) % len(self.in_bins)

        def picks(counts: NDArray) -> NDArray[np.intp]:
            bounds = np.cumsum(as_probabilities(counts), axis=1)[labels, :-1]
            return np.asarray((rng.random((len(labels), 1)) > bounds).sum(axis=1))

        numbers, codes = (
            np.full((len(labels), part.shape[1]), -1, part.dtype) for part in like.parts
        )
        for column, lefts in enumerate(self.bins.representatives().T):
            numbers[:, column] = lefts[picks(self.in_bins[:, column])]
        for column in np.unique(like.category_columns):
            own = np.flatnonzero(like.category_columns == column)
            codes[:, column] = own[picks(self.in_categories[:, own])]
        return Table(numbers + self.bins.width / 2, codes, like.category_columns)

    def posterior(self, table: Table, smoothing: float) -> NDArray[np.float64]:
        return naive_posterior(self.evidence(table, smoothing)[:, None])

    def evidence(self, table: Table, smoothing: float) -> NDArray[np.float64]:
        """(n, C) log P(x | k). A sparse product sums the columns' terms without listing them."""
        lookup, cells = self._lookup(table, smoothing)
        starts = np.arange(len(cells) + 1) * cells.shape[1]
        picks = np.ones(cells.size), cells.ravel(), starts
        return np.asarray(csr_array(picks, (len(cells), len(lookup))) @ lookup)

    def _lookup(self, table: Table, smoothing: float) -> tuple[NDArray, NDArray]:
        """Log likelihoods for each bin and each category, or 0 for a gap; and each cell's line."""
        totals = self.in_bins.sum(axis=2, keepdims=True)
        of_bins = value_likelihood(self.in_bins, totals, self.bins.bins_used[:, None], smoothing)
        owner, n_text = table.category_columns, table.codes.shape[1]
        totals = np.array([np.bincount(owner, row, n_text) for row in self.in_categories])
        n_values = np.bincount(owner)[owner]
        of_categories = value_likelihood(self.in_categories, totals[:, owner], n_values, smoothing)
        of_bins = np.insert(of_bins, 0, 1, axis=2).reshape(len(of_bins), -1)
        likelihoods = np.hstack([of_bins, np.insert(of_categories, 0, 1, axis=1)])
        cells = np.hstack([self._places(table.numbers), of_bins.shape[1] + 1 + table.codes])
        return np.log(likelihoods.T, order="C"), cells

    def _places(self, numbers: NDArray) -> NDArray[np.intp]:
        """(n, p) Each value's place among all columns' bins, each led by one for its gaps."""
        _, n_columns, n_bins = self.in_bins.shape
        places = self.bins.locate(numbers)
        places += 1 + (1 + n_bins) * np.arange(n_columns)
        return places


def _tally(places: NDArray, labels: NDArray, weights: NDArray, shape: tuple[int, ...]) -> NDArray:
    """(C, ...) Each class's weight at each place. Gaps, first on the last axis, are dropped."""
    cells = (places + prod(shape[1:]) * labels[:, None]).ravel()
    sums = np.bincount(cells, np.repeat(weights, places.shape[1]), prod(shape))
    return sums.reshape(shape)[..., 1:].astype(float)
