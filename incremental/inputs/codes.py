"""The numbers that files commonly put for "missing", known at first sight."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from incremental.inputs.table import Table

_NINES = [10.0**digits - last for digits in range(3, 13) for last in (1, 0.1)]
_LIMITS = [2.0**bits - last for bits in (15, 16, 31, 32) for last in (0, 1)]
_LARGE = [*_NINES, *_LIMITS, *(float(10**digits) for digits in range(5, 39))]
CODES = np.array([-99, -99.9, *_LARGE, *np.negative(_LARGE)])
"""Runs of nines, large powers of ten, and the integer types' ends."""


def is_usual_code(numbers: NDArray) -> NDArray[np.bool_]:
    found = (numbers <= -99) | (numbers >= 999)
    if found.any():
        found[found] = np.isin(numbers[found], CODES)
    return found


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
