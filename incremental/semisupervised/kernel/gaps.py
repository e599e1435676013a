"""Gaps that come in disguise, and the gaps of a column that was added late."""

import numpy as np
import pandas as pd
from sklearn.linear_model import RidgeCV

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


def slopes_within_classes(others: np.ndarray, values: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """(p, q) Of q late columns, gaps and all, on p others. A difference between the classes that
    have them would say nothing of a class that is absent.
    """
    given = ~np.isnan(values).all(axis=1)
    if given.sum() < _LEAST_ROWS or not others.size:
        return np.zeros((others.shape[1], values.shape[1]))
    low, high = np.nanquantile(values, [0.25, 0.75], axis=0)
    tame = values.clip(low - 3 * (high - low), high + 3 * (high - low))
    frames = (pd.DataFrame(part[given]) for part in (others, tame))
    X, Y = ((own - own.groupby(labels[given]).transform("mean")).fillna(0) for own in frames)
    return np.atleast_2d(RidgeCV(np.logspace(-1, 4, 6), alpha_per_target=True).fit(X, Y).coef_).T


def lent_values(
    takers: np.ndarray, donors: np.ndarray, values: np.ndarray, column: int
) -> np.ndarray:
    """For rows of the classes `takers`, values of `donors` of their own class, or else of any.

    The rows of an absent class so get values of every kind, and the column says nothing of it.
    Each column draws its own donors. Rows that shared one would be twins, and new rows strangers.
    """
    lent, rng = np.empty(len(takers), values.dtype), np.random.default_rng(column)
    for label in np.unique(takers):
        own = values[donors == label]
        lent[takers == label] = rng.choice(own if len(own) else values, np.sum(takers == label))
    return lent
