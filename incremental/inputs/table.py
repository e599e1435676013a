"""Rows as a model sees them: numbers, and the codes of categories."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

MAX_MAGNITUDE = 1e100
"""Larger numbers are refused, since sums of their squares would overflow."""

MAX_CELLS = 1_500_000
"""Classes times columns. The summaries would take many gigabytes beyond it."""

MAX_CATEGORIES = 2048
"""Of one column, unless a learner says otherwise. Beyond it the rare ones give way."""

# A chunk this large keeps NumPy busy, and its one-hot form takes at most 64 MB.
_CHUNK_ROWS = 4096
_CHUNK_VALUES = 2**23


@dataclass(frozen=True)
class Table:
    numbers: NDArray[np.float64]
    """(n, p) NaN is a gap."""
    codes: NDArray[np.intp]
    """(n, q) Indices into the K categories; -1 is a gap or an unseen category."""
    category_columns: NDArray[np.intp]
    """(K,) The column of `codes` that each category belongs to."""
    n_slots: int = 0
    """This many of the numbers, the first, are slots: they hold text or a wide sparse matrix as
    vectors of length 1. They have no gaps, and their scale is known in advance."""
    strings: Mapping[int, NDArray[np.object_]] = field(default_factory=dict)
    """By its position in the schema, the (n,) cleaned cells of each column of `codes` in turn, and
    then of each free text or sparse row. None is a gap. No model stores these."""

    @classmethod
    def of_numbers(cls, numbers: NDArray) -> "Table":
        return cls(numbers, np.zeros((len(numbers), 0), dtype=np.intp), np.zeros(0, dtype=np.intp))

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, rows: Any) -> "Table":
        numbers, codes = self.numbers[rows], self.codes[rows]
        strings = {position: cells[rows] for position, cells in self.strings.items()}
        return Table(numbers, codes, self.category_columns, self.n_slots, strings)

    @property
    def parts(self) -> tuple[NDArray, NDArray]:
        return self.numbers, self.codes

    @property
    def n_categories(self) -> int:
        return len(self.category_columns)

    @property
    def width(self) -> int:
        """p + K. It can grow from batch to batch, at the end only."""
        return self.numbers.shape[1] + self.n_categories

    @property
    def text_lengths(self) -> NDArray[np.float64]:
        """(n,) In whole half-octaves of a row's characters; 0 in a table without slots."""
        characters = np.zeros(len(self))
        for cells in self.strings.values() if self.n_slots else ():
            characters += [len(cell or "") for cell in cells]
        return np.round(2 * np.log2(1 + characters))

    @property
    def unknown(self) -> NDArray[np.bool_]:
        """(n, q) The cells that have a value, but none of their column's categories."""
        unknown, strings = self.codes < 0, list(self.strings.values())
        for column in np.flatnonzero(unknown.any(axis=0)):
            unknown[:, column] &= pd.notna(strings[column]) if strings else False
        return unknown

    def one_hot(self) -> NDArray[np.float64]:
        """(n, K) A gap is all zeros."""
        indicators = np.zeros((len(self), self.n_categories))
        if self.codes.size:
            rows, columns = np.nonzero(self.codes >= 0)
            indicators[rows, self.codes[rows, columns]] = 1
        return indicators

    def chunks(self) -> Iterable["Table"]:
        """The rows in order, in pieces small enough to one-hot encode."""
        if len(self.numbers) == 1:
            return [self]
        size = min(max(_CHUNK_VALUES // max(self.width, 1), 1), _CHUNK_ROWS)
        return (self[start : start + size] for start in range(0, len(self), size))
