"""The numbers that files put for "missing", and how they differ from a fixed amount."""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from incremental.inputs.table import Table

_NINES = [10.0**digits - last for digits in range(3, 13) for last in (1, 0.1)]
_LIMITS = [2.0**bits - last for bits in (15, 16, 31, 32) for last in (0, 1)]
_LARGE = [*_NINES, *_LIMITS, *(float(10**digits) for digits in range(5, 39))]
CODES = np.array([-99, -99.9, *_LARGE, *np.negative(_LARGE)])
"""Known at first sight: runs of nines, large powers of ten, and the integer types' ends."""

_SURVEY_CODE = re.compile(r"9*[6-9]|7+|8+")


def is_usual_code(numbers: NDArray) -> NDArray[np.bool_]:
    found = (numbers <= -99) | (numbers >= 999)
    if found.any():
        found[found] = np.isin(numbers[found], CODES)
    return found


def may_be_code(value: float) -> bool:
    """Whether anyone would write it for "missing". −1, 0, 888 and 997 may be; 1200 is a price."""
    digits = f"{value:.15g}".replace(".", "")
    return value <= 0 or value in CODES or bool(_SURVEY_CODE.fullmatch(digits))


def marks_a_class(has_code: NDArray, labels: NDArray) -> NDArray[np.bool_]:
    """(p,) Whether a value (n, p) is that of whole classes, as a fixed fee may be. It is no gap.

    With all classes counting alike, nine in ten of its rows are then in classes of which nine in
    ten rows have it. And some class mostly lacks it.
    """
    shares = pd.DataFrame(has_code).groupby(labels).mean().to_numpy()
    is_theirs = (shares * (shares >= 0.9)).sum(axis=0) > 0.9 * shares.sum(axis=0)
    return np.asarray(is_theirs & (shares < 0.5).any(axis=0) & (has_code.sum(axis=0) > 2))


def without_far_codes(table: Table, ranges: Callable[[], NDArray]) -> Table:
    """With a gap for each of the `CODES` that lies far outside its column's range.

    `ranges` gives the two ends (2, p), and is called only if there is a code.
    """
    if not (suspect := is_usual_code(table.numbers)).any():
        return table
    # A long tail of large values is common, and one of negative values is not.
    low, high = ranges()
    least, most = np.where(low < 0, 2 * low - high, 0), high + 4 * (high - low)
    plausible = (least <= table.numbers) & (table.numbers <= most)
    return replace(table, numbers=np.where(suspect & ~plausible, np.nan, table.numbers))
