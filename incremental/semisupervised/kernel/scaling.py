"""From a table to the vectors whose dot products the SVM keeps, and back."""

from dataclasses import dataclass, replace

import numpy as np

from incremental.inputs.arrays import medians, rearranged
from incremental.inputs.codes import has_code
from incremental.inputs.table import Table
from incremental.semisupervised.kernel.kernels import squared_lengths, unit_length
from incremental.semisupervised.kernel.rows import Vectors

SCALINGS = ("auto", "unit", None)

TEXT_LENGTH = 3.0
"""Of a text's vector, in spreads. Two topics are then about as far apart as a number's two ends."""

_LINEAR_UP_TO = 3.0  # spreads, which hold nearly all of a Gaussian column
_WILD = 30  # typical deviations, beyond which a value has no say in a spread
_PIECE = 2**16  # values measured at a time, which stay in the cache
_SAMPLE = 2000  # rows, which fix a median to within a thirtieth of a spread


def soft_clip(standard: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
    """3 asinh(z / 3): nearly z within three spreads of the center, and a logarithm far beyond."""
    clipped = np.multiply(standard, 1 / _LINEAR_UP_TO, out=out)
    return np.asarray(np.multiply(np.arcsinh(clipped, out=clipped), _LINEAR_UP_TO, out=clipped))


def robust_scales(numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's median, and its standard deviation with the outer twentieths pulled in.

    Wild values are left out of the spread, however many they are short of a half. A column that
    is a flag, or nearly constant, gets the spread that makes its two ends as far apart as two
    one-hot categories. A constant one gets 0, and one of gaps alone has no center.
    """
    pieces = np.array_split(numbers, 1 + numbers.size // _PIECE, axis=1)
    scales = [_scales_of(np.sort(np.ascontiguousarray(piece.T), axis=1)) for piece in pieces]
    centers, spreads = map(np.concatenate, zip(*scales, strict=True))
    return centers, spreads


def _scales_of(ordered: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Takes each column as a sorted row, gaps last."""
    counts = np.count_nonzero(ordered == ordered, axis=1)
    centers = _quantile(ordered, 0, counts, 0.5)
    deviations = np.sort(np.abs(ordered - centers), axis=1)
    # Held rows have been scaled and scaled back, so equal values may differ by rounding.
    noise = 1e-12 * np.abs(centers) + 1e-10 * _quantile(deviations, 0, counts, 1)
    ties = np.count_nonzero(deviations <= noise, axis=1)
    reach = _WILD * _quantile(deviations, ties, counts, 0.5)
    first = np.count_nonzero(ordered < centers - reach, axis=1)
    stop = counts - np.count_nonzero(ordered > centers + reach, axis=1)
    low, least, most, high = (_quantile(ordered, first, stop, q) for q in (0, 0.05, 0.95, 1))
    tame, rounding = (low <= ordered) & (ordered <= high), 1e-9 * (high - low)
    pulled, n_tame = np.where(tame, ordered.clip(least, most) - centers, 0), tame.sum(1).clip(1)
    variances = squared_lengths(pulled) / n_tame - (pulled.sum(axis=1) / n_tame) ** 2
    spreads = np.sqrt(variances.clip(0))[:, None]
    graded = ((ordered > low + rounding) & (ordered < high - rounding)).any(axis=1, keepdims=True)
    spreads = np.where(graded & (spreads > rounding), spreads, (high - low) / np.sqrt(2))
    return centers[:, 0], np.where(ties < counts, spreads[:, 0], 0)


def _quantile(
    ordered: np.ndarray, first: np.ndarray | int, stop: np.ndarray, share: float
) -> np.ndarray:
    """(p, 1) Of each sorted row's entries from `first` up to `stop`."""
    places = first + np.rint(share * (stop - 1 - first)).astype(np.intp)
    return np.take_along_axis(ordered, places.clip(0, ordered.shape[1] - 1)[:, None], axis=1)


def shared_spreads(spreads: np.ndarray) -> np.ndarray:
    """Give the median spread to every column within a factor of √p / 2 (at least 2) of it.

    Such columns, like an image's pixels, probably share a unit, and then their differences in
    spread are information. None of them can outweigh a quarter of p typical columns.
    """
    varying = spreads[spreads > 0]
    if not varying.size:
        return spreads
    typical, factor = np.exp(np.median(np.log(varying))), max(2.0, np.sqrt(varying.size) / 2)
    return np.where((spreads > typical / factor) & (spreads < typical * factor), typical, spreads)


@dataclass(frozen=True, eq=False)
class Scaler:
    """A gap takes its column's center."""

    kind: str | None
    """The estimator's `scaling`."""
    centers: np.ndarray
    """NaN until a column has had a value."""
    spreads: np.ndarray
    """For "auto"; 0 until a column varies."""
    missing: np.ndarray
    """Each column's code for a gap, or NaN."""
    late: np.ndarray
    """The columns whose first values came after other rows had been learned."""
    n_slots: int
    """The first numbers hold text or sparse input. They share a scale that is not estimated."""
    n_rows: int
    """On which the scales rest."""

    @classmethod
    def blank(cls, kind: str | None, n_numbers: int) -> "Scaler":
        unknown = np.full(n_numbers, np.nan)
        return cls(kind, unknown, np.zeros(n_numbers), unknown, np.zeros(n_numbers, bool), 0, 0)

    def unmasked(self, numbers: np.ndarray) -> np.ndarray:
        """With NaN in place of the codes for a gap."""
        if np.isnan(self.missing).all():
            return numbers
        return np.where(has_code(numbers, self.missing), np.nan, numbers)

    def fitted(self, numbers: np.ndarray, n_rows: int) -> "Scaler":
        """With the scales of this sample of `n_rows` rows, in each column where it has one."""
        plain = slice(self.n_slots, None)
        centers, spreads = np.zeros((2, len(self.centers)))
        centers[plain], spreads[plain] = robust_scales(self.unmasked(numbers)[:, plain])
        found = spreads > 0
        return replace(
            self,
            centers=np.where(found, centers, self.centers),
            spreads=np.where(found, shared_spreads(spreads), self.spreads),
            n_rows=n_rows,
        )

    def woken(self, table: Table) -> "Scaler":
        """With a scale for each column that varies for the first time. No old vector changes."""
        slots = np.arange(len(self.centers)) < table.n_slots
        centers = np.where(slots, 0, self.centers)
        spreads = np.where(slots, 1 / TEXT_LENGTH, self.spreads)
        empty, idle = np.isnan(centers), (spreads == 0) & (self.kind == "auto")
        numbers = self.unmasked(table.numbers)
        if not self.n_rows and empty.any():  # the first batch
            sample = numbers[:: 1 + len(numbers) // _SAMPLE].compress(empty, axis=1)
            if self.kind == "auto":
                centers[empty], found = robust_scales(sample)
                spreads[empty] = shared_spreads(found)
            else:
                centers[empty] = medians(sample)
            empty, idle = np.isnan(centers), idle & (spreads == 0)
        if empty.any():
            centers[empty] = medians(numbers[:, empty])
        if idle.any():
            spreads[idle] = robust_scales(np.vstack([centers[idle], numbers[:, idle]]))[1]
        return replace(
            self,
            centers=centers,
            spreads=spreads,
            late=self.late | (np.isnan(self.centers) & ~np.isnan(centers) & bool(self.n_rows)),
            n_slots=table.n_slots,
            n_rows=self.n_rows or len(numbers),
        )

    def equals(self, other: "Scaler") -> bool:
        names = "centers", "spreads", "missing", "n_slots", "n_rows"
        return all(np.array_equal(getattr(self, n), getattr(other, n), True) for n in names)

    def differs_from(self, other: "Scaler") -> bool:
        """Whether the other's scales would move the rows by much of their own spread."""
        used = (self.spreads > 0) & (other.spreads > 0)
        used[: self.n_slots] = False
        least = np.minimum(self.spreads, other.spreads)[used]
        gaps = np.hypot(2 * (self.spreads - other.spreads), self.centers - other.centers)[used]
        return bool(np.sum(np.minimum(gaps / least, 1e6) ** 2) > len(gaps))

    def take(self, source: np.ndarray, n_slots: int) -> "Scaler":
        """Column j was column `source[j]`, or is new if that is −1."""
        return replace(
            self,
            centers=rearranged(self.centers, source, fill=np.nan),
            spreads=rearranged(self.spreads, source),
            missing=rearranged(self.missing, source, fill=np.nan),
            late=rearranged(self.late, source),
            n_slots=n_slots,
        )

    def vectors(self, numbers: np.ndarray, codes: np.ndarray) -> Vectors:
        numbers, unknown = self.unmasked(numbers), np.isnan(self.centers)
        gaps, heights = np.isnan(numbers), np.ones(len(numbers))
        gaps[:, unknown] = True
        centers = np.where(unknown, 0, self.centers)
        if gaps.any():
            numbers = np.where(gaps, centers, numbers)
        if self.kind == "auto":
            slopes = (self.spreads > 0) / np.maximum(self.spreads, 1e-200)
            numbers = numbers - centers
            numbers = soft_clip(np.multiply(numbers, slopes, out=numbers), out=numbers)
        elif self.kind == "unit":
            whole = np.hstack([numbers, codes >= 0]) if codes.shape[1] else numbers
            lengths = np.sqrt(squared_lengths(whole))
            heights = 1 / np.where(lengths > 0, lengths, 1)
            numbers = unit_length(whole)[:, : numbers.shape[1]]
        weights = np.ones(numbers.shape[1] + codes.shape[1])
        return Vectors((np.ascontiguousarray(numbers),), gaps, codes, heights, weights)

    def numbers(self, vectors: Vectors) -> np.ndarray:
        """Undo the scaling. A gap is NaN again, unless a late column has lent it a value."""
        if self.kind == "auto":
            numbers = np.sinh(vectors.numbers / (_LINEAR_UP_TO * np.sqrt(vectors.number_weights)))
            numbers *= _LINEAR_UP_TO * self.spreads
            numbers += self.centers
        else:
            numbers = vectors.numbers / vectors.heights[:, None]
        numbers[vectors.gaps & ~self.late] = np.nan
        return numbers
