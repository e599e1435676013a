"""Gaps that come in disguise."""

import numpy as np

from incremental.inputs.codes import FAR, apartness, has_code, is_usual_code, may_be_code

_LEAST_ROWS = 20  # fewer can't show that a value lies apart
_APART = 10  # ranges, for a value that may well be true, as the 6 of 1, 2, 6 is


def missing_codes(numbers: np.ndarray) -> np.ndarray:
    """Each column's code for "missing", such as −999, or NaN if it shows none.

    A code is the column's least or greatest value, but not 0, and fills under half of it. The more
    it looks like one, the nearer it may lie to the others: a single range for 999, and no distance
    at all for a usual one that is the only negative value. An unusual one must come three times.
    """
    codes = np.full(numbers.shape[1], np.nan)
    if len(numbers) < _LEAST_ROWS:
        return codes
    for ends in np.fmax.reduce(numbers), np.fmin.reduce(numbers):
        if not (suspect := may_be_code(ends) & (ends != 0)).any():
            continue
        counts, usual = (numbers == ends).sum(axis=0), is_usual_code(ends)
        suspect &= (usual | (counts > 2)) & (2 * counts < len(numbers))
        end, usual, values = ends[suspect], usual[suspect], numbers[:, suspect]
        off, span = apartness(values, is_code := has_code(values, end))
        nines = usual & (np.abs(end).round() % 100 == 99)
        ranges = np.select([nines, usual | (end > 76)], [1, FAR], _APART)
        apart = (off > ranges * span) & (nines | (span > 0))
        apart |= usual & (is_code == (values < 0)).all(axis=0)
        codes[suspect] = np.where(apart, end, codes[suspect])
    return codes
