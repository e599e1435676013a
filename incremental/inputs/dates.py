"""Dates as numbers, and which of those numbers a model may see.

A stream's timestamps rise with its batches. Taken as they are, they would tell a model that a class
which is absent today belongs to the past. So each part of a date has to earn its place.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from scipy.special import fdtrc
from scipy.stats import iqr

from incremental.inputs.arrays import ratio
from incremental.inputs.moments import Moments

HOUR, DAY, YEAR = 3600, 86_400, 31_556_952

FEATURES = [0], [1, 2], [3, 4], [5, 6], [7]
"""Each part's columns of `date_features`: the date, its hour, weekday, month, and being there."""
CYCLES = np.array([24, 7, 12])
LABEL_BITS = 16

_SIGNIFICANCE = 1e-3
_FEW = 16  # rows. No batch counts for more, so that no one batch overrules the record.
_RECENT = 3 * _FEW
_DIGESTS = 1024
_UNGUESSABLE = 3  # the digest of fewer dates would give them away
_CLOCK = 251  # ticks. It goes round, so that a typo can't set it ahead for good.


def ticks(seconds: NDArray) -> NDArray[np.int64]:
    """(n, 3) The hours, days and months since 1970."""
    instants = seconds.astype(np.int64).astype("datetime64[s]")
    return np.column_stack([instants.astype(f"datetime64[{u}]").astype(np.int64) for u in "hDM"])


def date_features(seconds: NDArray) -> NDArray[np.float64]:
    """(n, 8) Decades since 2000; the hour, weekday and month, each on a circle; 0 for a gap."""
    angles = 2 * np.pi * (ticks(np.nan_to_num(seconds)) % CYCLES) / CYCLES
    circles = np.stack([np.cos(angles), np.sin(angles)], axis=2).reshape(-1, 6)
    features, gaps = np.column_stack([seconds / (10 * YEAR) - 3, circles]), np.isnan(seconds)
    return np.column_stack([np.where(gaps[:, None], np.nan, features), ~gaps])


def tells_classes_apart(sums: NDArray) -> bool:
    """An analysis of variance, from each bin's count, sum of squares and sums of observations."""
    counts, squares, totals = sums[:, 0], sums[:, 1].sum(), sums[:, 2:]
    n, n_bins = float(counts.sum()), int(np.count_nonzero(counts))
    if n_bins < 2 or n < n_bins + max(n_bins, 7):
        return False
    explained = ratio((totals**2).sum(axis=1), counts).sum()
    between, within = explained - (totals.sum(axis=0) ** 2).sum() / n, squares - explained
    f = between / (n_bins - 1) / max(within / (n - n_bins), 1e-6)
    return bool(fdtrc(n_bins - 1, n - n_bins, f) < _SIGNIFICANCE)


def observed(sums: NDArray, bins: NDArray, values: NDArray) -> NDArray[np.float64]:
    """`sums` after a batch's observations.

    A batch has its own mix of classes. Several of its observations in one bin would pass that off
    as the bin's, so such a batch is compared only with itself.
    """
    if len(np.unique(bins)) < len(bins):
        if not np.ptp(values, axis=0).any():
            return sums
        if n_earlier := sums[:, 0].sum():
            values = values - values.mean(axis=0) + sums[:, 2:].sum(axis=0) / n_earlier
    sums = sums.copy()
    np.add.at(sums, bins, np.column_stack([np.ones(len(bins)), (values**2).sum(axis=1), values]))
    return sums


def is_in_order(seconds: NDArray) -> bool:
    steps = np.sign(np.diff(seconds))
    return bool(2 * len(seconds) >= _FEW and abs(steps.sum()) > 0.8 * np.abs(steps).sum())


def starts_or_stops(filled: NDArray) -> bool:
    """Whether a batch's filled cells lie to one end of it, as when a source begins to send them."""
    sides = [np.flatnonzero(filled), np.flatnonzero(~filled)]
    return all(map(len, sides)) and bool(abs(sides[0].mean() - sides[1].mean()) > len(filled) / 4)


def is_scattered(seconds: NDArray) -> bool:
    """Dates of birth, say: no batch takes years to arrive and then comes shuffled."""
    return bool(len(seconds) >= _FEW and iqr(seconds) > 1.5 * YEAR and not is_in_order(seconds))


def rows_ahead(seconds: NDArray, earlier: Moments) -> NDArray[np.float64]:
    """(2,) Of a batch's rows, up to a few: those that seem to track arrival, and all.

    They lie after the `earlier` ones or, as a whole batch, before. A first batch has only its order
    to go by.
    """
    n = min(len(seconds), _FEW)
    if is_scattered(seconds):
        return np.array([0.0, n])
    if not earlier.count[0]:
        return np.full(2, n * float(is_in_order(seconds)))
    leads, margin = seconds - earlier.mean, earlier.spread / 2 - 1
    return n * np.array([max(np.mean(leads > margin), (n == _FEW) * np.mean(-leads > margin)), 1])


def are_successive(one: Moments, other: Moments) -> bool:
    """Whether two models' dates are periods that follow each other, as a stream's batches do."""
    spreads, counts = one.spread + other.spread, np.minimum(one.count, other.count)
    return bool((counts > 0) & (spreads < YEAR) & (abs(one.mean - other.mean) > spreads))


@dataclass(frozen=True)
class Calendar:
    """What a column of dates has shown so far."""

    moments: Moments
    ahead: NDArray[np.float64]
    """(2,) The recent `rows_ahead`."""
    tracks_arrival: bool
    sums: NDArray[np.float64]
    """(5, 24, 2 + LABEL_BITS) For each part, what `tells_classes_apart` takes."""
    last_ticks: NDArray[np.int64]
    """(3,) Those of the last batch, modulo `_moduli`."""
    telling: NDArray[np.bool_]
    """(5,) The parts that have earned their place."""
    digests: NDArray[np.uint32]
    """Of the latest batches. A second pass would make any chance pattern look like a rule."""
    of_birth: bool
    """By the column's name. Such a date is always learned, and never tracks arrival."""

    @classmethod
    def blank(cls, of_birth: bool = False) -> "Calendar":
        sums, never = np.zeros((len(FEATURES), 24, 2 + LABEL_BITS)), np.full(3, -1)
        telling, digests = np.array([of_birth, *[False] * 4]), np.zeros(0, dtype=np.uint32)
        return cls(Moments.empty(1), np.zeros(2), False, sums, never, telling, digests, of_birth)

    @property
    def features(self) -> list[int]:
        parts = self.telling & [not self.tracks_arrival, *[True] * 4]
        return [feature for part in np.flatnonzero(parts) for feature in FEATURES[part]]

    def joined(self, other: "Calendar") -> "Calendar":
        both = replace(self, telling=self.telling | other.telling, last_ticks=np.full(3, -1))
        in_turn = 4 * _RECENT * are_successive(self.moments, other.moments)
        both = both._judged(other.ahead + in_turn)
        return replace(both, moments=self.moments.joined(other.moments))

    def add(self, seconds: NDArray, labels: NDArray) -> "Calendar":
        """`labels` is (n, LABEL_BITS), a signature of each row's class, or NaN if it has none."""
        filled, labeled = ~np.isnan(seconds), ~np.isnan(labels[:, 0])
        digest = crc32(np.append(np.sort(seconds[filled]), np.nansum(labels, 0)).tobytes())
        if digest in self.digests:
            return self
        new = self._dated(seconds[filled], labels[filled]) if filled.any() else self
        sums = new.sums.copy()
        if not starts_or_stops(filled):
            sums[-1] = observed(sums[-1], filled[labeled].astype(int), labels[labeled])
        kept = np.array([digest] * int(filled.sum() >= _UNGUESSABLE), dtype=np.uint32)
        telling = self.telling | list(map(tells_classes_apart, sums))
        return replace(
            new, sums=sums, telling=telling, digests=np.append(self.digests, kept)[-_DIGESTS:]
        )

    def _dated(self, seconds: NDArray, labels: NDArray) -> "Calendar":
        """After the rows that have a date."""
        tame = seconds.clip(*np.quantile(seconds, [0.1, 0.9], method="nearest"))  # of typos
        new = self._judged(rows_ahead(seconds, self.moments))
        new = replace(new, moments=self.moments.add(tame[:, None], np.ones(len(seconds))))
        labeled = ~np.isnan(labels[:, 0])
        seen = self._observations(seconds[labeled], labels[labeled], new.moments)
        sums = self.sums.copy()
        for at, own in enumerate(seen):
            sums[at] = observed(sums[at], *own)
        last = ticks(tame.max(keepdims=True))
        if self.tracks_arrival and new.tracks_arrival:
            last = np.where(self._are_new(last), last, self.last_ticks)
        return replace(new, sums=sums, last_ticks=last[0] % new._moduli)

    def _observations(
        self, seconds: NDArray, labels: NDArray, moments: Moments
    ) -> Iterator[tuple[NDArray, NDArray]]:
        """For each part but the last, the bins and values that a batch adds to its analysis."""
        deviations = ratio(seconds - moments.mean, moments.spread)
        yield np.clip(2 * deviations + 6, 0, 11).astype(int), labels
        # The rows of one day are one observation of its weekday: they may well be one batch.
        found = ticks(seconds)
        for own, new, cycle in zip(found.T, self._are_new(found).T, CYCLES, strict=True):
            distinct, rows = np.unique(own[new], return_inverse=True)
            totals = np.column_stack([np.bincount(rows, bit) for bit in labels[new].T])
            yield distinct % cycle, totals / np.bincount(rows)[:, None]

    def _judged(self, ahead: NDArray) -> "Calendar":
        """The way back has a margin, so that the date doesn't come and go."""
        ahead = ahead + self.ahead * _RECENT / max(self.ahead[1], _RECENT)
        arrives = ahead[0] > (0.5 if self.tracks_arrival else 0.6) * ahead[1]
        return replace(self, ahead=ahead, tracks_arrival=bool(arrives) and not self.of_birth)

    @property
    def _moduli(self) -> NDArray[np.int64]:
        """A stream's clock may be kept. Of any other date, no more than its place in each cycle."""
        return np.full(3, _CLOCK) if self.tracks_arrival else CYCLES

    def _are_new(self, found: NDArray) -> NDArray[np.bool_]:
        """(n, 3) In a stream, a row that comes late belongs to a tick that has been observed."""
        leads = (found - self.last_ticks) % self._moduli
        return np.asarray((self.last_ticks < 0) | ((leads > 0) & (leads <= _CLOCK // 2)))
