"""Operations on arrays that every layer needs."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

_FEW_VALUES = 4096  # counting their zeros costs less than a masked division


def ratio(numerator: NDArray, denominator: NDArray, undefined: float = 0) -> NDArray[np.float64]:
    """Elementwise division that gives `undefined` where the denominator is 0."""
    numerator, denominator = np.asarray(numerator), np.asarray(denominator)
    if denominator.size < _FEW_VALUES and np.count_nonzero(denominator) == denominator.size:
        return np.asarray(np.divide(numerator, denominator, dtype=float, order="C"))
    result = np.full(np.broadcast(numerator, denominator).shape, undefined, dtype=float)
    return np.divide(numerator, denominator, out=result, where=denominator != 0)


def medians(values: NDArray) -> NDArray[np.float64]:
    """Each column's middle value, without its gaps. NumPy's nanmedian is slow for wide tables."""
    middle = np.rint((np.count_nonzero(~np.isnan(values), axis=0) - 1) / 2).astype(np.intp)
    return np.sort(np.ascontiguousarray(values.T))[np.arange(len(middle)), middle]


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
