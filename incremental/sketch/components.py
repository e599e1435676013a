"""One class's rows, summed up in a bounded number of components."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from incremental.compiled import compiled
from incremental.inputs.arrays import ratio, rearranged
from incremental.inputs.caching import Caching, cached_property
from incremental.inputs.layouts import Relayout
from incremental.inputs.moments import Moments
from incremental.inputs.table import Table
from incremental.sketch import packing
from incremental.sketch.agglomeration import group_moments, grouped

LEAST_ROWS = 3
"""No component stands for fewer rows, unless its whole class does."""
MEAN_ROWS = 5
ROWS_PER_COLUMN = 0.25
"""With `MEAN_ROWS`, the rows that a component has on average, so that it is more than noise."""
COVARIANCE_BUDGET = 2**15
"""A class gets no second component that would take its covariances past this many numbers."""

CHUNK_ROWS = 256  # merging is quadratic in the rows that it takes at once


def component_limit(n_rows: float, n_numbers: int, n_texts: int, most: int) -> int:
    """How many components a class can afford: the more columns, the more rows each one needs."""
    by_rows = n_rows / max(MEAN_ROWS, ROWS_PER_COLUMN * (n_numbers + n_texts))
    by_size = COVARIANCE_BUDGET / max(1, len(packing.pairs(n_numbers)[0]))
    return max(1, int(min(most, by_rows + 1e-9, by_size)))


def pooled_covariance(weights: NDArray, means: NDArray, covariances: NDArray) -> NDArray:
    """The exact flat covariance of several components' rows together: within plus between.

    Components beyond the last of `covariances` are single rows, which have none.
    """
    shares = weights / weights.sum()
    between = packing.outer_sum(np.sqrt(shares)[:, None] * (means - shares @ means))
    return shares[: len(covariances)] @ covariances + between


def outcome_shares(shares: NDArray, table: Table) -> NDArray[np.float64]:
    """Complete `Components.shares` by what they leave out, so that each column's sum to 1.

    The outcomes are: a number is missing (p), is present (p), each category (K), and a text is
    missing (q). `shares` may date from before the table's latest categories.
    """
    n_numbers, n_texts = table.numbers.shape[1], table.codes.shape[1]
    return _outcomes(np.ascontiguousarray(shares), table.category_columns, n_numbers, n_texts)


@compiled
def _outcomes(shares: NDArray, category_columns: NDArray, p: int, q: int) -> NDArray:
    texts = 2 * p + len(category_columns)
    outcomes = np.zeros((len(shares), texts + q))
    for j in range(len(shares)):
        given, found = shares[j], outcomes[j]
        for column in range(p):
            found[column], found[p + column] = given[column], 1 - given[column]
        for column in range(q):
            found[texts + column] = 1
        for category in range(len(given) - p):
            found[2 * p + category] = given[p + category]
            found[texts + category_columns[category]] -= given[p + category]
        for outcome in range(len(found)):
            found[outcome] = 0.0 if found[outcome] < 1e-12 else found[outcome]
    return outcomes


@compiled
def _appended(
    rows: NDArray,
    weights: NDArray,
    means: NDArray,
    shares: NDArray,
    numbers: NDArray,
    codes: NDArray,
    row_weights: NDArray,
    center: NDArray,
    width: int,
) -> tuple[NDArray, NDArray, NDArray, NDArray]:
    """The first four arrays of some components, with one more component for each row."""
    n_old, n, p = len(rows), len(rows) + len(numbers), len(center)
    found = np.ones(n), np.empty(n), np.empty((n, p)), np.zeros((n, width))
    all_rows, all_weights, all_means, all_shares = found
    for j in range(n_old):
        all_rows[j], all_weights[j] = rows[j], weights[j]
        for column in range(p):
            all_means[j, column] = means[j, column]
        for column in range(shares.shape[1]):
            all_shares[j, column] = shares[j, column]
    for j in range(n_old, n):
        all_weights[j] = row_weights[j - n_old]
        for column, value in enumerate(numbers[j - n_old]):
            all_means[j, column] = value if value == value else center[column]
            all_shares[j, column] = value != value
        for code in codes[j - n_old]:
            if code >= 0:
                all_shares[j, p + code] = 1
    return found


@dataclass(frozen=True)
class Components(Caching):
    """J groups of one class's rows, of which only weighted means are kept."""

    rows: NDArray[np.float64]
    """(J,) How many rows each stands for."""
    weights: NDArray[np.float64]
    """(J,) Their summed sample weights."""
    means: NDArray[np.float64]
    """(J, p) A gap counts as the mean of its class at the time."""
    covariances: NDArray[np.float64]
    """(J, pairs) Flat, as `packing.pairs` lays them out."""
    shares: NDArray[np.float64]
    """(J, p + K) Of the rows with a gap in each number column, and of those in each category."""
    observed: Moments
    """Of the whole class, gaps left out."""

    @classmethod
    def empty(cls, n_numbers: int) -> "Components":
        flat, columns = np.zeros((0, len(packing.pairs(n_numbers)[0]))), np.zeros((0, n_numbers))
        return cls(np.zeros(0), np.zeros(0), columns, flat, columns, Moments.empty(n_numbers))

    @cached_property
    def n_rows(self) -> float:
        return math.fsum(self.rows.tolist())

    @cached_property
    def weight(self) -> float:
        return math.fsum(self.weights.tolist())

    @property
    def variances(self) -> NDArray[np.float64]:
        """(J, p)"""
        return self.covariances[:, packing.on_diagonal(self.means.shape[1])].clip(0)

    def shares_of(self, width: int) -> NDArray[np.float64]:
        """`shares`, with zeros for the categories that came after the class's last row."""
        missing = width - self.shares.shape[1]
        return np.pad(self.shares, ((0, 0), (0, missing))) if missing else self.shares

    def take(self, kept: NDArray) -> "Components":
        parts = self.rows, self.weights, self.means, self.covariances, self.shares
        rows, weights, means, covariances, shares = (part[kept] for part in parts)
        fewer = Components(rows, weights, means, covariances, shares, self.observed)
        return fewer if kept.all() else fewer.reobserved(np.ones(means.shape[1], dtype=bool))

    def take_columns(self, change: Relayout) -> "Components":
        """A new number column is a gap in every row."""
        shares = rearranged(self.shares_of(change.before.width), change.inputs, axis=1)
        shares[:, np.flatnonzero(change.numbers < 0)] = 1
        entries = packing.sources(self.means.shape[1], change.numbers)
        return replace(
            self,
            means=rearranged(self.means, change.numbers, axis=1),
            covariances=rearranged(self.covariances, entries, axis=1),
            shares=shares,
            observed=self.observed.take(change.numbers),
        )

    def reobserved(self, columns: NDArray) -> "Components":
        """With `observed` worked out from the components, in the columns of this mask."""
        present = self.weights[:, None] * (1 - self.shares[:, : len(columns)]).clip(0)
        count = present.sum(axis=0)
        mean = ratio((present * self.means).sum(axis=0), count)
        squares = (present * (self.variances + (self.means - mean) ** 2)).sum(axis=0)
        old = self.observed
        parts = np.where(columns, (count, mean, squares), (old.count, old.mean, old.squares))
        return replace(self, observed=Moments(*parts))

    def joined(self, other: "Components", like: Table, spread: NDArray, most: int) -> "Components":
        """The components of both, merged down to what their rows together can afford."""
        if not (len(self.rows) and len(other.rows)):
            return self if len(self.rows) else other
        both = Components(
            np.append(self.rows, other.rows),
            np.append(self.weights, other.weights),
            np.vstack([self.means, other.means]),
            np.vstack([self.covariances, other.covariances]),
            np.vstack([self.shares_of(like.width), other.shares_of(like.width)]),
            self.observed.joined(other.observed),
        )
        limit = component_limit(both.rows.sum(), like.numbers.shape[1], like.codes.shape[1], most)
        return both._reduced(like, spread, limit)

    def faded(self, kept: float) -> "Components":
        """As if each row had counted for only this share of a row. The shapes stay."""
        if kept == 1:
            return self
        old = self.observed
        observed = Moments(kept * old.count, old.mean, kept * old.squares)
        return replace(self, rows=kept * self.rows, weights=kept * self.weights, observed=observed)

    def collapsed(self, like: Table, spread: NDArray) -> "Components":
        """All in one."""
        if len(self.rows) < 2:
            return self
        return replace(self, shares=self.shares_of(like.width))._reduced(like, spread, 1)

    def add(self, table: Table, weights: NDArray, spread: NDArray, most: int) -> "Components":
        """Take in more rows of the class. `spread` is the unit of distance in each column."""
        n, sketch, observed = len(table), self, self.observed.add(table.numbers, weights)
        chunks = np.array_split(np.arange(n), -(-n // CHUNK_ROWS)) if n > CHUNK_ROWS else ()
        for rows, own in [(table[at], weights[at]) for at in chunks] or [(table, weights)]:
            n_rows = sketch.n_rows + len(own)
            limit = component_limit(n_rows, table.numbers.shape[1], table.codes.shape[1], most)
            sketch = sketch._with_rows(rows, own, observed)._reduced(rows, spread, limit)
        # Rows that trickle in are too few to found a component, so room is made for them.
        while n < 4 * LEAST_ROWS and len(sketch.rows) < limit:
            if sketch.rows.max() < 2 * LEAST_ROWS:
                break
            sketch = sketch._split(int(sketch.rows.argmax()), spread)
        return sketch

    def _with_rows(self, table: Table, weights: NDArray, observed: Moments) -> "Components":
        """Each row joins as a component of its own."""
        old = self.rows, self.weights, self.means, self.shares
        arrays = map(np.ascontiguousarray, (*old, *table.parts, weights, observed.mean))
        rows, weights, means, shares = _appended(*arrays, table.width)
        return Components(rows, weights, means, self.covariances, shares, observed)

    def _reduced(self, table: Table, spread: NDArray, limit: int) -> "Components":
        """Components beyond the last of `covariances` are single rows."""
        rows, weights, means, shares = self.rows, self.weights, self.means, self.shares
        if limit == 1:
            parts = weights[None] / weights.sum()
            covariance = pooled_covariance(weights, means, self.covariances)[None]
            totals = rows.sum(keepdims=True), weights.sum(keepdims=True)
            return Components(*totals, parts @ means, covariance, parts @ shares, self.observed)
        means, covariances, shares = map(np.ascontiguousarray, (means, self.covariances, shares))
        outcomes, center = outcome_shares(shares, table), self.observed.mean
        groups = grouped(rows, weights, means, outcomes, center, spread, limit, LEAST_ROWS - 1e-9)
        edges = packing.edges(len(center))
        rows, weights, means, covariances, shares = group_moments(
            groups, rows, weights, means, covariances, shares, edges
        )
        return Components(rows, weights, means, covariances, shares, self.observed)

    def _split(self, which: int, spread: NDArray) -> "Components":
        """Halve a component along its widest column. Together the halves keep its moments."""
        order, n_numbers = np.append(np.arange(len(self.rows)), which), self.means.shape[1]
        rows, weights, means = self.rows[order], self.weights[order], self.means[order]
        covariances, halves = self.covariances[order], [which, -1]
        rows[halves] /= 2
        weights[halves] /= 2
        variances = covariances[which, packing.on_diagonal(n_numbers)]
        widths = ratio(variances, spread**2)
        if widths.max(initial=0) > 1e-20:
            column, step = widths.argmax(), np.zeros(n_numbers)
            at, square = packing.blocks(n_numbers)[column // packing.BLOCK]
            step[at] = covariances[which, square[column - at.start]]
            step *= np.sqrt(2 / np.pi / variances[column])  # to the mean of half a Gaussian
            means[halves] += [step, -step]
            covariances[halves] -= packing.outer(step)
        return Components(rows, weights, means, covariances, self.shares[order], self.observed)
