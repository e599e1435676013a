"""Any table that a user has, behind one way to ask for its columns."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from math import prod
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from incremental.inputs.caching import cached_property

Names = tuple[str | int, ...]

NUMBER_KINDS = "biuf"
"""The kinds of dtype that hold nothing but numbers."""

PLAIN_NUMBERS = frozenset({bool, int, float})

_FEW_COLUMNS = 32  # a wider frame is mostly one block of numbers, which pandas gives at once
_FEW_CELLS = 512
"""Up to here, one array of objects costs less than asking pandas for each column."""


@dataclass(frozen=True)
class Frame:
    """The user's rows, not yet interpreted."""

    cells: NDArray | pd.DataFrame | sparse.csr_array
    names: Names | None

    def __len__(self) -> int:
        return self.cells.shape[0]

    @property
    def n_columns(self) -> int:
        return self.cells.shape[1]

    def take_rows(self, rows: NDArray) -> "Frame":
        if isinstance(self.cells, sparse.csr_array):
            return Frame(self.cells[rows], None)
        return Frame(self.cells.take(rows, axis=0), self.names)

    def take_columns(self, positions: list[int]) -> "Frame":
        names = self.names and tuple(self.names[position] for position in positions)
        return Frame(self.cells.take(positions, axis=1), names)

    @cached_property
    def dtypes(self) -> list[Any]:
        if isinstance(self.cells, pd.DataFrame):
            return self.cells.dtypes.tolist()
        return [self.cells.dtype] * self.n_columns

    def is_coded(self, position: int) -> bool:
        """Whether the column's own type says that it holds categories."""
        return isinstance(self.dtypes[position], pd.CategoricalDtype)

    @property
    def is_sparse(self) -> bool:
        return isinstance(self.cells, sparse.csr_array)

    def as_dense(self) -> "Frame":
        return (
            Frame(self.cells.toarray(), None) if isinstance(self.cells, sparse.csr_array) else self
        )

    def as_sparse(self) -> "Frame":
        return self if self.is_sparse else Frame(_as_csr(np.asarray(self.cells, dtype=float)), None)

    @cached_property
    def few_rows(self) -> list[list[Any]] | None:
        """The cells of a small table of mixed types, as Python's own values."""
        cells = self._quick
        few = isinstance(cells, np.ndarray) and cells.dtype == object and cells.size <= _FEW_CELLS
        return cells.tolist() if few else None

    def block(self, positions: NDArray | list[int]) -> NDArray:
        """The columns at these ascending positions, in whatever type holds them all."""
        cells = self.cells if isinstance(self.cells, np.ndarray) else self._quick
        return np.asarray(cells if len(positions) == cells.shape[1] else cells.take(positions, 1))

    def column(self, position: int) -> NDArray | pd.Series:
        cells = self._quick
        return cells.iloc[:, position] if isinstance(cells, pd.DataFrame) else cells[:, position]

    @cached_property
    def _quick(self) -> Any:
        small = isinstance(self.cells, pd.DataFrame) and prod(self.cells.shape) <= _FEW_CELLS
        return _as_objects(self.cells) if small else self.cells


def read_frame(X: Any) -> Frame:
    """Any two-dimensional input, without a copy where none is needed."""
    if isinstance(X, pd.DataFrame):
        frame = _named(X)
    elif isinstance(X, np.ndarray):
        frame = Frame(_as_array(X), None)
    elif sparse.issparse(X):
        frame = Frame(_as_csr(X), None)
    elif _is_record(X) or (isinstance(X, list) and len(X) == 1 and _is_record(X[0])):
        record = X if isinstance(X, dict) else X[0]
        frame = Frame(np.array([list(record.values())], dtype=object), tuple(record))
    else:
        X = _as_pandas(X)
        frame = _named(X) if isinstance(X, pd.DataFrame) else Frame(_as_array(X), None)
    if frame.n_columns == 0:
        shape = frame.cells.shape
        raise ValueError(f"X has 0 feature(s) (shape={shape}) while a minimum of 1 is required.")
    return frame


def _is_record(X: Any) -> bool:
    """One dict as JSON gives it, for which pandas is not needed."""
    return (
        type(X) is dict
        and set(map(type, X)) == {str}
        and set(map(type, X.values())) <= {*PLAIN_NUMBERS, str, type(None)}
    )


def _as_objects(X: Any) -> NDArray:
    # For one row of mixed types, pandas' own iterator takes less than half the time.
    if len(X) != 1 or X.shape[1] > _FEW_COLUMNS or not hasattr(X, "_iter_column_arrays"):
        return np.asarray(X.to_numpy(dtype=object))
    cells = (
        values.item(0) if isinstance(values, np.ndarray) else values[0]
        for values in X._iter_column_arrays()
    )
    return np.fromiter(cells, dtype=object).reshape(1, -1)


def _as_csr(X: Any) -> sparse.csr_array:
    if X.ndim != 2:
        raise ValueError(f"X has shape {X.shape}. Reshape your data: X.reshape(1, -1) is one row.")
    if X.dtype.kind == "c":
        raise ValueError("Complex data not supported: X holds complex numbers.")
    matrix = sparse.csr_array(X, dtype=np.float64)
    if not matrix.has_canonical_format:
        matrix = matrix.copy()
        matrix.sum_duplicates()
    return matrix


def _as_pandas(X: Any) -> Any:
    """Records, and other libraries' frames, with their names. Anything else is left as it is."""
    if isinstance(X, Mapping):
        by_column = X and all(map(pd.api.types.is_list_like, X.values()))
        return pd.DataFrame(dict(X)) if by_column else _as_pandas([X])
    if isinstance(X, list | tuple) and X and all(isinstance(row, Mapping) for row in X):
        return pd.DataFrame(list(X), dtype=object)
    frame = nw.from_native(X, eager_only=True, pass_through=True)
    if not isinstance(frame, nw.DataFrame):
        return X
    return pd.DataFrame({column.name: _values(column) for column in frame.iter_columns()})


def _values(column: Any) -> Any:
    if column.dtype in (nw.Categorical, nw.Enum):
        return pd.Categorical(column.to_list())
    # Through NumPy, whole numbers with gaps would become floats and long codes lose digits.
    exact = column.dtype.is_integer() and column.null_count()
    return pd.array(column.to_list()) if exact else column.to_numpy()


def _named(X: pd.DataFrame) -> Frame:
    if X.columns.has_duplicates:
        raise ValueError(f"X has duplicated columns: {some(X.columns[X.columns.duplicated()])}.")
    names = X.columns.array.tolist()
    if set(map(type, names)) != {str}:
        names = [name if isinstance(name, int) else str(name) for name in X.columns.tolist()]
    return Frame(X, tuple(names))


def _as_array(X: Any) -> NDArray:
    if hasattr(X, "npartitions") and hasattr(X, "columns"):
        raise TypeError("X is a Dask DataFrame. Use the functions of incremental.distributed.")
    if hasattr(X, "collect"):
        raise TypeError("X is a lazy frame. Pass X.collect().")
    # Through objects, or NumPy would turn the numbers of a mixed list into text.
    array = np.array(X, dtype=object) if isinstance(X, list | tuple) else np.asarray(X)
    if array.ndim != 2:
        raise ValueError(
            f"X must be a table with rows of equal length, but has shape {array.shape}. "
            "Reshape your data: X.reshape(1, -1) is one row, X.reshape(-1, 1) one column. "
            "From a DataFrame, take one row with .iloc[[i]], and one column with X[['text']]."
        )
    return array.astype(object) if array.dtype.kind == "U" else array


def some(names: Iterable[Any], most: int = 8) -> str:
    """The first few of a list, for a message."""
    shown = [repr(name) for name in names]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most} more" if shown[most:] else "")
