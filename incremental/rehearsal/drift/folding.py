"""Any table as a bounded number of inputs, so that columns may come and go."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from incremental.inputs.arrays import rearranged
from incremental.inputs.layouts import Relayout
from incremental.inputs.table import MAX_MAGNITUDE, Table

MOST_INPUTS = 128


@dataclass(frozen=True)
class Folding:
    """The input of each number column and each category. Where there are many, they share."""

    places: NDArray[np.intp]
    """(p + K,)"""
    width: int
    """It never shrinks."""
    length: float
    """Of a typical row of the first table."""

    @classmethod
    def of(cls, like: Table) -> "Folding":
        length = min(max(like.numbers.shape[1] + like.codes.shape[1], 1), MOST_INPUTS) ** 0.5
        return cls(np.zeros(0, dtype=np.intp), 1, length).extended(like)

    def extended(self, like: Table) -> "Folding":
        """With the least used inputs for the numbers and categories that lack one."""
        places = np.append(self.places, np.full(like.width - len(self.places), -1))
        new = np.flatnonzero(places < 0)
        load = np.bincount(places[places >= 0], minlength=MOST_INPUTS)
        places[new] = np.resize(np.argsort(load, kind="stable"), len(new))
        return Folding(places, max(self.width, int(places.max(initial=0)) + 1), self.length)

    def take_columns(self, change: Relayout) -> "Folding":
        places = rearranged(self.extended(change.before).places, change.inputs, fill=-1)
        return replace(self, places=places).extended(change.schema.empty_table)

    def inputs(self, table: Table, scaled: NDArray) -> tuple[NDArray, NDArray]:
        """(n, width) twice. The trees get numbers as they came, with a gap below them all. The
        filter gets them `scaled`, and the sum of those that share an input.
        """
        (X, Z), p = np.zeros((2, len(table), self.width)), scaled.shape[1]
        numbers, categories = self.places[:p], np.append(self.places[p:], -1)[table.codes]
        X[:, numbers] = np.fmax(table.numbers, -10 * MAX_MAGNITUDE)
        shares = np.bincount(numbers)[numbers] ** -0.5
        Z += scaled @ csr_array((shares, numbers, np.arange(p + 1)), shape=(p, self.width))
        rows, columns = np.nonzero(categories >= 0)
        X[rows, categories[rows, columns]] = Z[rows, categories[rows, columns]] = 1
        return X, Z
