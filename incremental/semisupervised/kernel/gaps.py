"""Gaps that come in disguise."""

import numpy as np

from incremental.inputs.codes import FAR, apartness, has_code, is_usual_code, may_be_code

_LEAST_ROWS = 20  # fewer can't show that a value lies apart


def missing_codes(numbers: np.ndarray) -> np.ndarray:
    """Each column's code for "missing", such as −999, or NaN if it shows none.

    A code is the column's least or greatest value, fills under half of it, and is `FAR` from the
    others. A usual one may be nearer if it recurs or is the one negative value. Any other must
    recur, and is not 0.
    """
    codes = np.full(numbers.shape[1], np.nan)
    if len(numbers) < _LEAST_ROWS:
        return codes
    for ends in np.fmax.reduce(numbers), np.fmin.reduce(numbers):
        if not (suspect := may_be_code(ends) & (ends != 0)).any():
            continue
        counts = (numbers == ends).sum(axis=0)
        suspect &= (is_usual_code(ends) | (counts > 2)) & (2 * counts < len(numbers))
        end, recurs, values = ends[suspect], counts[suspect] > 2, numbers[:, suspect]
        off, span = apartness(values, is_code := has_code(values, end))
        are_negative = (is_code == (values < 0)).all(axis=0)
        at_sight = (off > np.where(recurs, 1, FAR) * span) | are_negative
        apart = np.where(is_usual_code(end), at_sight, (off > FAR * span) & (span > 0))
        codes[suspect] = np.where(apart, end, codes[suspect])
    return codes
