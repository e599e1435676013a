"""Gaps that come in disguise."""

import numpy as np

_LEAST_ROWS = 20  # fewer can't show that a value lies apart
_APART = 10  # times the range of a column's other values
_NINES = np.array([-99, *(sign * (10**k - 1) for k in range(3, 10) for sign in (-1, 1))])


def is_code(numbers: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Equality, up to what a number suffers by being scaled and scaled back."""
    return np.asarray(np.abs(numbers - codes) <= 1e-9 * np.abs(codes))


def missing_codes(numbers: np.ndarray) -> np.ndarray:
    """Each column's code for "missing", such as −999, or NaN if it shows none.

    A code is the column's least or greatest value, fills under half of it, and lies apart from
    the others. Nines need only be farther off than the others' range, or be the one negative
    value. Any other code is negative, recurs, and lies ten ranges off.
    """
    codes = np.full(numbers.shape[1], np.nan)
    if len(numbers) < _LEAST_ROWS:
        return codes
    for ends in np.fmax.reduce(numbers), np.fmin.reduce(numbers):
        if not ((ends < 0) | (ends > 998)).any():
            continue
        counts, nines = (numbers == ends).sum(axis=0), is_code(ends[:, None], _NINES)
        suspect = (nines.any(axis=1) | ((ends < 0) & (counts > 1))) & (2 * counts < len(numbers))
        end, nines, values = ends[suspect], nines[suspect].any(axis=1), numbers[:, suspect]
        others = np.where(is_code(values, end), np.nan, values)
        low, high = np.fmin.reduce(others), np.fmax.reduce(others)
        off, span = np.maximum(low - end, end - high), high - low
        by_nines = nines & ((off > span) | ((end < 0) & (low >= 0)))
        apart = by_nines | ((off > _APART * span) & (span > 0))
        codes[suspect] = np.where(apart, end, codes[suspect])
    return codes
