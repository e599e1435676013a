"""Operations on arrays that every layer needs."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from incremental.compiled import compiled

_FEW_VALUES = 4096  # counting their zeros costs less than a masked division


def ratio(numerator: NDArray, denominator: NDArray, undefined: float = 0) -> NDArray[np.float64]:
    """Elementwise division that gives `undefined` where the denominator is 0."""
    numerator, denominator = np.asarray(numerator), np.asarray(denominator)
    if denominator.size < _FEW_VALUES and np.count_nonzero(denominator) == denominator.size:
        return np.asarray(np.divide(numerator, denominator, dtype=float, order="C"))
    result = np.full(np.broadcast(numerator, denominator).shape, undefined, dtype=float)
    return np.divide(numerator, denominator, out=result, where=denominator != 0)


def softmax(logs: NDArray, axis: int) -> NDArray[np.float64]:
    """As SciPy's, which is slow for few rows or few classes. The axis must be the last."""
    assert axis in (-1, logs.ndim - 1)
    if logs.ndim != 2:
        return softmax(logs.reshape(-1, logs.shape[-1]), -1).reshape(logs.shape)
    return _softmax(np.ascontiguousarray(logs, dtype=float), False)


def log_softmax(logs: NDArray) -> NDArray[np.float64]:
    """(n, C) The logarithms of `softmax`, exact where that rounds to 0."""
    return _softmax(np.ascontiguousarray(logs, dtype=float), True)


@compiled
def _softmax(logs: NDArray, as_logs: bool) -> NDArray:
    found = np.empty(logs.shape)
    for i in range(len(logs)):
        top, total = -np.inf, 0.0
        for k in range(logs.shape[1]):
            top = max(top, logs[i, k])
        for k in range(logs.shape[1]):
            power = np.exp(logs[i, k] - top)
            found[i, k], total = logs[i, k] - top if as_logs else power, total + power
        shift, divisor = (np.log(total), 1.0) if as_logs else (0.0, total)
        for k in range(logs.shape[1]):
            found[i, k] = (found[i, k] - shift) / divisor
    return found


def rearranged(array: NDArray, source: NDArray, axis: int = 0, fill: Any = 0) -> NDArray:
    """Along an axis, entry k comes from `source[k]`, or is `fill` where that is -1."""
    moved = np.moveaxis(array, axis, 0)
    taken = np.full((len(source), *moved.shape[1:]), fill, dtype=array.dtype)
    taken[source >= 0] = moved[source[source >= 0]]
    return np.ascontiguousarray(np.moveaxis(taken, 0, axis))


def summed_by(array: NDArray, groups: NDArray, axis: int = 0) -> NDArray:
    """Along an axis, entry k is the sum of those whose group is k."""
    moved = np.moveaxis(array, axis, 0)
    sums = np.zeros((groups.max() + 1, *moved.shape[1:]), dtype=array.dtype)
    np.add.at(sums, groups, moved)
    return np.ascontiguousarray(np.moveaxis(sums, 0, axis))


def column_quantiles(values: NDArray, share: float) -> NDArray[np.float64]:
    """Of each column, gaps left out. NumPy's nanquantile is too slow for wide tables."""
    if len(values) == 0:
        return np.full(values.shape[1], np.nan)
    ordered = sorted_columns(values)
    last = np.maximum((~np.isnan(ordered)).sum(axis=0) - 1, 0)
    return ordered[np.round(share * last).astype(int), np.arange(ordered.shape[1])]


def sorted_columns(values: NDArray) -> NDArray[np.float64]:
    """Each column in order, gaps last. Sorting is faster where a column's numbers lie together."""
    return np.sort(np.asfortranarray(values), axis=0)
