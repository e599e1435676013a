"""The numbers that files put for "missing", and how they differ from a fixed amount."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from incremental.inputs.table import Table

FAR = 3
"""A value this many ranges beyond the others is not of their kind."""

_NINES = [10.0**digits - last for digits in range(3, 13) for last in (0.1, 1, 2, 3, 4)]
_ANSWERS = [float(digit * n) for digit in "78" for n in range(3, 9)]
_LIMITS = [2.0**bits - last for bits in (15, 16, 31, 32) for last in (0, 1)] + [3.4028235e38]
_LARGE = [*_NINES, *_ANSWERS, *_LIMITS, *(10.0**digits for digits in range(5, 39))]
_USUAL = np.array([-77, -88, -97, -98, -99, -99.9, *_LARGE, *np.negative(_LARGE)])
_USUAL = np.union1d(_USUAL, _USUAL.astype(np.float32))
_RARER = np.array([6, 7, 8, 9, 77, 88, 96, 97, 98, 99, 9.9, 9.99, 99.9, 99.99, 999.99, 9999.99])
_ROUNDING = 1e-12  # of a number that has been scaled and scaled back


def is_usual_code(numbers: NDArray) -> NDArray[np.bool_]:
    """Known at first sight: nines, a survey's 777 or 998, large powers of ten, a type's ends."""
    found = (numbers < -76) | (numbers > 776)
    if found.any():
        values, slack = numbers[found], _ROUNDING * np.abs(numbers[found])
        found[found] = _USUAL.searchsorted(values - slack) < _USUAL.searchsorted(values + slack)
    return found


def has_code(numbers: NDArray, codes: NDArray) -> NDArray[np.bool_]:
    """The cells that hold their column's code, if any, or a usual one near it: 997 beside 999."""
    if np.isnan(codes).all():
        return np.zeros(numbers.shape, dtype=bool)
    offsets, sizes = np.abs(numbers - codes), np.abs(codes)
    is_akin = (offsets < sizes / 3) & is_usual_code(numbers)
    return np.asarray((offsets <= _ROUNDING * sizes) | is_akin)


def apartness(numbers: NDArray, is_code: NDArray) -> tuple[NDArray, NDArray]:
    """(p,) twice: how far a column's codes lie beyond its other values, and the range of those."""
    codes, others = np.where(is_code, numbers, np.nan), np.where(is_code, np.nan, numbers)
    low, high = np.fmin.reduce(others), np.fmax.reduce(others)
    return np.maximum(low - np.fmax.reduce(codes), np.fmin.reduce(codes) - high), high - low


def may_be_code(values: NDArray) -> NDArray[np.bool_]:
    """Whether anyone would write it for "missing". −1, 0, 88 and 999 may be; 1200 is a price."""
    return np.asarray((values <= 0) | is_usual_code(values) | np.isin(values.round(3), _RARER))


def marks_a_class(has_value: NDArray, labels: NDArray) -> NDArray[np.bool_]:
    """(p,) Whether a value (n, p) is that of whole classes, as a fixed fee may be. It is no gap.

    With all classes counting alike, nine in ten of its rows are then in classes of which nine in
    ten rows have it. And some class mostly lacks it.
    """
    shares = pd.DataFrame(has_value).groupby(labels).mean().to_numpy()
    is_theirs = (shares * (shares >= 0.9)).sum(axis=0) > 0.9 * shares.sum(axis=0)
    return np.asarray(is_theirs & (shares < 0.5).any(axis=0) & (has_value.sum(axis=0) > 2))


def without_far_codes(table: Table, ranges: Callable[[], NDArray]) -> Table:
    """With a gap for each usual code that lies far outside its column's range.

    `ranges` gives the two ends (2, p), and is called only if there is a code.
    """
    if not (suspect := is_usual_code(table.numbers)).any():
        return table
    # A long tail of large values is common, and one of negative values is not.
    low, high = ranges()
    least, most = np.where(low < 0, 2 * low - high, 0), high + 4 * (high - low)
    plausible = (least <= table.numbers) & (table.numbers <= most)
    return replace(table, numbers=np.where(suspect & ~plausible, np.nan, table.numbers))
