"""Each number column's map to a common scale: linear where values are dense, short across voids.

One outlier, or one batch in other units, therefore takes only a bounded part of the axis.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from incremental.inputs.arrays import ratio, rearranged
from incremental.inputs.codes import FAR, apartness, has_code, marks_a_class, may_be_code
from incremental.inputs.frozen import Frozen
from incremental.rehearsal.grouping import LEAST_ROWS

SHARES = np.array([0.005, *np.arange(1, 16) / 16, 0.995])
"""The quantiles that serve as knots."""
SHORTEST, BEND, LONGEST = 0.3, 3.0, 6.0
"""Of a step between knots, in usual steps. Beyond `BEND` it grows as a logarithm."""
VOID = 40
"""A column's gaps of this many usual ones, as among rows in other units, share one longest step."""
ROUNDING = 0.02
"""Of a cluster's mean, in half precision and after changes of scale."""

_TAIL = np.array([1, 3, 10, 100, 1e4])  # beyond the outer knots, each takes one more unit
_KNOTS_FOR_A_RANGE = 4  # fewer may lie close by chance
_LEAST_VALUE = 1e-200  # a smaller one counts as 0, since slopes would overflow


def step_lengths(gaps: NDArray) -> NDArray[np.float64]:
    """(p, Q − 1) How long each gap between a column's knots is on the common scale."""
    ordered, n_open = np.sort(gaps)[:, ::-1], (gaps > 0).sum(axis=1, keepdims=True)
    usual = np.take_along_axis(ordered, np.minimum(n_open // 2, gaps.shape[1] - 1), axis=1)
    lengths = np.clip(BEND * np.arcsinh(ratio(gaps, BEND * usual)), SHORTEST, LONGEST)
    void = gaps > VOID * usual
    return (gaps > 0) * lengths / np.where(void, void.sum(axis=1, keepdims=True), 1)


@dataclass(frozen=True)
class Scales(Frozen):
    knots: NDArray[np.float64]
    """(p, Q) Rounded quantiles, with all classes counting alike. NaN until there is a value."""
    ties: NDArray[np.bool_]
    """(p, Q) The knots that many rows have exactly, such as the zero of a count."""
    codes: NDArray[np.float64]
    """(p,) A column's standing code for a missing value, such as −999; or NaN."""

    @classmethod
    def unset(cls, n_columns: int) -> "Scales":
        knots = np.full((n_columns, len(SHARES)), np.nan)
        return cls(knots, np.zeros(knots.shape, dtype=bool), knots[:, 0])

    @cached_property
    def levels(self) -> NDArray[np.float64]:
        """(p, Q) Where the knots lie on the common scale: mean 0, and deviation about 1."""
        steps = step_lengths(np.diff(np.nan_to_num(self.knots)))
        levels = np.cumsum(np.pad(steps, ((0, 0), (1, 0))), axis=1)
        spread = np.maximum(levels.std(axis=1), levels[:, -1] / 4)
        return ratio(levels - levels.mean(axis=1, keepdims=True), spread[:, None])

    @cached_property
    def grain(self) -> NDArray[np.float64]:
        """(p,) The variance that a column would gain if each tie were spread evenly over a step."""
        return np.asarray((self.ties * _to_nearest(self.levels, 0) ** 2 / 12).mean(axis=1))

    @cached_property
    def _curves(self) -> tuple[NDArray, NDArray]:
        """The knots and their levels, with both tails. Each has the slope of its own half."""
        knots, levels = np.nan_to_num(self.knots), self.levels
        ends = [0, len(SHARES) // 2, -1]
        slopes = ratio(np.diff(knots[:, ends]), np.diff(levels[:, ends]))
        low, high = np.where(slopes > 0, slopes, slopes[:, ::-1]).T[:, :, None]
        units = (high > 0) * np.arange(1, len(_TAIL) + 1)
        x = np.hstack([knots[:, :1] - low * _TAIL[::-1], knots, knots[:, -1:] + high * _TAIL])
        return x, np.hstack([levels[:, :1] - units[:, ::-1], levels, levels[:, -1:] + units])

    @property
    def is_set(self) -> NDArray[np.bool_]:
        return ~np.isnan(self.knots[:, 0])

    def gaps(self, numbers: NDArray) -> NDArray[np.bool_]:
        """(n, p) With the codes for one."""
        return np.asarray(np.isnan(numbers) | has_code(numbers, self.codes))

    def scaled(self, numbers: NDArray) -> NDArray[np.float64]:
        """(n, p) A gap is NaN."""
        return np.where(self.gaps(numbers), np.nan, _interpolated(numbers, *self._curves))

    def unscaled(self, scaled: NDArray) -> NDArray[np.float64]:
        return np.where(self.is_set, _interpolated(scaled, *self._curves[::-1]), np.nan)

    def nearest_ties(self, scaled: NDArray) -> NDArray:
        """(n, p) The level of each value's nearest knot, or NaN if that is no tie."""
        found, tied = np.full_like(scaled, np.nan), np.flatnonzero(self.ties.any(axis=1))
        levels = self.levels[tied].astype(scaled.dtype)
        borders = np.ascontiguousarray((levels[:, 1:] + levels[:, :-1]).T / 2)
        nearest = (scaled.take(tied, axis=1) > borders[:, None]).sum(axis=0, dtype=np.int8)
        targets = np.where(self.ties[tied], levels, np.nan)
        found[:, tied] = targets.take(nearest + len(SHARES) * np.arange(len(tied)))
        return found

    def snapped(self, scaled: NDArray, noise: NDArray) -> NDArray:
        """A drawn value whose nearest knot is a tie moves to it, so that drawn counts are whole.

        It moves at most twice as far as its `noise` has. A class may have a value of its own.
        """
        ties = self.nearest_ties(scaled)
        return np.where(np.abs(ties - scaled) <= 2 * np.abs(noise) + ROUNDING, ties, scaled)

    def are_outgrown(self, numbers: NDArray, weights: NDArray) -> bool:
        """Whether a column has its first values, first varies, or has many `FAR` ones."""
        low, high, numbers = self.knots[:, 0], self.knots[:, -1], self._recognized(numbers)
        near = (low - FAR * (high - low) <= numbers) & (numbers <= high + FAR * (high - low))
        far = weights @ ~(near | self.gaps(numbers)) / weights.sum()
        return bool((far > np.where(high > low, SHARES[1], 0)).any())

    def fitted(self, numbers: NDArray, weights: NDArray, labels: NDArray | None = None) -> "Scales":
        """To a sample of all rows so far. A column that it shows no spread of keeps its scale."""
        numbers = self._recognized(numbers)
        knots, ties = _quantiles(np.where(self.gaps(numbers), np.nan, numbers), weights)
        found = _codes(knots, ties)
        if labels is not None and not np.isnan(found).all():
            found[marks_a_class(has_code(numbers, found), labels)] = np.nan
        codes = np.where(np.isnan(self.codes), found, self.codes)
        if not np.array_equal(codes, self.codes, equal_nan=True):
            knots, ties = _quantiles(np.where(has_code(numbers, codes), np.nan, numbers), weights)
        stays = (self.is_set & ~(knots[:, -1] > knots[:, 0]))[:, None]
        knots = np.where(ties, knots, _rounded(knots))
        return Scales(np.where(stays, self.knots, knots), np.where(stays, self.ties, ties), codes)

    def _recognized(self, numbers: NDArray) -> NDArray[np.float64]:
        """A value that was `_veiled` becomes its knot, or else the difference is magnified."""
        lower, middle = self.knots[:, len(SHARES) // 2 - 1], self.knots[:, len(SHARES) // 2]
        numbers, at = numbers.copy(), np.flatnonzero((lower == middle) & (middle != 0))
        numbers[:, at] = np.where(_veiled(numbers[:, at]) == middle[at], middle[at], numbers[:, at])
        return numbers

    def take(self, source: NDArray) -> "Scales":
        knots, codes = (rearranged(a, source, fill=np.nan) for a in (self.knots, self.codes))
        return Scales(knots, rearranged(self.ties, source), codes)


def _interpolated(values: NDArray, inputs: NDArray, outputs: NDArray) -> NDArray[np.float64]:
    columns = list(map(np.interp, values.T, inputs, outputs))
    return np.reshape(columns, values.shape[::-1]).T


def _quantiles(numbers: NDArray, weights: NDArray) -> tuple[NDArray, NDArray]:
    """(p, Q) The weighted quantiles, and which are ties. If all agree, the outer are extremes."""
    columns = np.ascontiguousarray(np.where(np.abs(numbers) < _LEAST_VALUE, 0, numbers).T)
    order = np.argsort(columns)
    ordered = np.take_along_axis(columns, order, axis=1)
    mass = np.where(np.isnan(ordered), 0, weights[order])
    below = np.cumsum(mass, axis=1)
    places = [(below < share * below[:, -1:]).sum(axis=1) for share in SHARES]
    knots = np.take_along_axis(ordered, np.transpose(places), axis=1)
    flat = knots[:, 0] == knots[:, -1]
    knots[flat, 0], knots[flat, -1] = ordered[flat, 0], np.fmax.reduce(ordered[flat], axis=1)
    ties = np.zeros(knots.shape, dtype=bool)
    for at, knot in enumerate(knots.T):
        equal = ordered == knot[:, None]
        shared = np.flatnonzero(equal.sum(axis=1) >= LEAST_ROWS)
        ties[shared, at] = (mass[shared] * equal[shared]).sum(axis=1) > below[shared, -1] / 32
    return knots, ties


def _codes(knots: NDArray, ties: NDArray) -> NDArray[np.float64]:
    """(p,) An outer tie that `may_be_code` and is `FAR` from the rest, if enough show a range.

    A 0 that most rows have means "off" or "none", however alike the other values are.
    """
    codes, is_sparse = np.full(len(knots), np.nan), knots[:, len(SHARES) // 2] == 0
    for end in -1, 0:
        off, span = apartness(knots.T, alike := has_code(knots.T, knots[:, end]))
        is_far = (off > FAR * span) & (span > 0) & ((~alike).sum(axis=0) >= _KNOTS_FOR_A_RANGE)
        is_code = ties[:, end] & is_far & may_be_code(knots[:, end])
        codes[is_code] = knots[is_code, end]
    return np.where(is_sparse & (codes == 0), np.nan, codes)


def _rounded(knots: NDArray) -> NDArray[np.float64]:
    """To about an eighth of the way to the next knot, since each is some row's value."""
    grid = _power_below(_to_nearest(knots, 1) / 8)
    return np.where(knots[:, :1] < knots[:, -1:], np.round(knots / grid) * grid, _veiled(knots))


def _to_nearest(points: NDArray, if_none: float) -> NDArray[np.float64]:
    """(p, Q) Each point's distance from the nearest other value in its line."""
    apart = np.abs(points[:, :, None] - points[:, None, :])
    return np.nan_to_num(np.where(apart > 0, apart, np.inf).min(axis=2), posinf=if_none)


def _veiled(values: NDArray) -> NDArray[np.float64]:
    """Three digits of each, and four bits of a hash of the rest, by which to know it again."""
    grid = _power_below(np.abs(values) / 1024)
    steps, rest = np.divmod(values, grid)
    return np.asarray((steps + pd.util.hash_array(rest) % 16 / 16) * grid)


def _power_below(values: NDArray) -> NDArray[np.float64]:
    return np.asarray(2 ** np.floor(np.log2(np.maximum(values, np.finfo(float).tiny))))
