"""Telling a column that only counts the rows, or the seconds, from a measurement.

Like a timestamp, it would tell a model that a class which is absent today belongs to the past.
"""

import numpy as np
from numpy.typing import NDArray

from incremental.inputs.arrays import ratio
from incremental.inputs.kinds import TRIAL
from incremental.inputs.table import MAX_MAGNITUDE

_ORDERED = 0.8  # the excess of one direction over the other, which leaves room for late rows
_MOVING = 1 / 4  # of the steps. With more ties it is a grid's axis, or a grade.
_UNIX_TIME = 1e9  # only so large a counter may have fractions


def followed(
    runs: NDArray, numbers: NDArray, counting: NDArray, timely: NDArray, of_known_class: NDArray
) -> tuple[NDArray, NDArray]:
    """The runs of these columns after a batch, and which of the columns are counters now.

    `runs` (p, 3) has the number of each column's values, their mean, and its rises less its falls;
    or NaN, for good, once it has proved a measurement. A counter's values pass the earlier ones.
    They are whole and come in order. Or they move with the batch: all its rows share one value,
    or the column has a `timely` name and none of them lies behind.
    """
    (n_earlier, mean, rises), numbers = runs.T, numbers.clip(-MAX_MAGNITUDE, MAX_MAGNITUDE)
    n, least = np.count_nonzero(~np.isnan(numbers), axis=0), np.fmin.reduce(numbers)
    whole = ~((np.floor(numbers) < numbers) & (numbers < _UNIX_TIME)).any(axis=0)
    mean = np.where(n_earlier > 0, mean, np.nan_to_num(least))
    shared = (np.fmax.reduce(numbers) == least) & (n_earlier + n >= TRIAL)
    by_batch = shared | timely & (least >= mean)
    if not (whole | by_batch | counting).any():
        return runs * np.nan, counting
    sides = np.sign(numbers - np.where(n_earlier > 0, mean, np.nan))
    steps = np.sign(np.diff(numbers, axis=0)) if len(numbers) > 1 else sides
    up, down, level = (np.count_nonzero(steps == step, axis=0) for step in (1, -1, 0))
    moving, has_moved = up + down >= _MOVING * (up + down + level), np.abs(sides) > 0
    # A new class may well have values of its own, and a clock has no usual value to return to.
    moves_known_rows = has_moved[of_known_class].any(axis=0) | ~has_moved.any(axis=0)
    by_batch &= np.where(n_earlier > 0, moves_known_rows, moving | (down == 0))
    is_flag = shared & np.isin(least, (0, 1))  # it may tell two sources apart
    leaps = np.nansum(sides, axis=0) * (by_batch & (n > 1) & ~is_flag)
    rises = np.where(counting, rises, rises + up - down + leaps)
    in_order = np.sign(rises) * (up - down) >= _ORDERED * (up + down)
    lead = np.sign(rises) * ratio(np.nansum(sides, axis=0), n)
    goes_on = np.where(counting, in_order | (lead > _ORDERED), in_order & moving & whole | by_batch)
    goes_on &= lead > -_ORDERED
    mean = mean + ratio(np.nansum(numbers - mean, axis=0), n_earlier + n)
    runs = np.where(goes_on, [n_earlier + n, mean, rises], np.nan).T
    return runs, goes_on & (counting | ((np.abs(rises) >= TRIAL) & (lead > _ORDERED)))
