"""Any table that a user has, behind one way to ask for its columns."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from math import prod
from typing import Any, NamedTuple, cast

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from incremental.inputs.cells import GAPS, ONCE, cleaned, trimmed, veiled

Names = tuple[str | int, ...]

NUMBER_KINDS = "biuf"
"""The kinds of dtype that hold nothing but numbers."""

_FEW_COLUMNS = 32  # a wider frame is mostly one block of numbers, which pandas gives at once
_FEW_CELLS = 512  # up to here, one array of objects costs less than asking pandas for each column
_FEW_ROWS = 8


class Column(NamedTuple):
    """A column as its distinct values, cleaned."""

    name: str | int
    values: list[Any]
    places: NDArray[np.intp]
    """(n,) Each row's place in `values`, or -1 for a gap."""

    def by_row(self, by_value: Iterable[Any], gap: Any, dtype: Any = None) -> NDArray:
        return np.array([*by_value, gap], dtype=dtype)[self.places]


@dataclass(frozen=True)
class Frame:
    """The user's rows, not yet interpreted."""

    cells: NDArray | pd.DataFrame | sparse.csr_array
    names: Names | None
    are_records: bool = False
    """A record leaves out the key of a gap."""

    def __len__(self) -> int:
        return self.cells.shape[0]

    @property
    def n_columns(self) -> int:
        return self.cells.shape[1]

    @property
    def is_sparse(self) -> bool:
        return isinstance(self.cells, sparse.csr_array)

    @cached_property
    def dtypes(self) -> list[Any]:
        if isinstance(self.cells, pd.DataFrame):
            return self.cells.dtypes.tolist()
        return [self.cells.dtype] * self.n_columns

    def take_rows(self, rows: NDArray) -> "Frame":
        cells = self.cells.iloc if isinstance(self.cells, pd.DataFrame) else self.cells
        return replace(self, cells=cells[rows])

    def take_columns(self, source: list[int]) -> "Frame":
        """Column k was column `source[k]`, or is empty where that is -1."""
        if isinstance(self._quick, pd.DataFrame) or self._quick is not self.cells:
            numbered = pd.DataFrame(self.cells).set_axis(range(self.n_columns), axis=1)
            return Frame(numbered.reindex(columns=source), None)
        return Frame(np.column_stack([self.cells, np.full(len(self), np.nan)])[:, source], None)

    def block(self, positions: NDArray) -> NDArray:
        """The columns at these ascending positions, in whatever type holds them all."""
        cells = self._quick
        return np.asarray(cells if len(positions) == cells.shape[1] else cells.take(positions, 1))

    def column(self, position: int, name: str | int, categories: Collection[str]) -> Column:
        """A spelling of a gap is a value if it is among the column's known `categories`."""
        cells = self._quick
        cells = cells.iloc[:, position] if isinstance(cells, pd.DataFrame) else cells[:, position]
        try:
            places, distinct = _factorized(cells)
            values = [cleaned(cell) for cell in distinct]
        except (TypeError, NotImplementedError) as error:
            raise TypeError(
                f"Column {name!r}: each value of the X argument must be a string or a number, or "
                f"else a date or a duration ({error})."
            ) from None
        except ValueError as error:
            raise ValueError(f"Column {name!r} can't be read. {error}.") from None
        gaps = {None, *(gap for gap in GAPS.intersection(values) if gap not in categories)}
        if "NA" in gaps and _is_a_place({*values, *categories} - gaps):
            gaps.remove("NA")
        index: dict[Any, int] = {}
        merged = [-1 if value in gaps else index.setdefault(value, len(index)) for value in values]
        return Column(name, list(index), np.array([*merged, -1])[places])

    @cached_property
    def _quick(self) -> Any:
        X: Any = self.cells
        if not isinstance(X, pd.DataFrame) or prod(X.shape) > _FEW_CELLS:
            return X
        # For one row of mixed types, pandas' own iterator takes less than half the time.
        if len(X) == 1 and X.shape[1] <= _FEW_COLUMNS and hasattr(X, "_iter_column_arrays"):
            arrays = cast(Any, X)._iter_column_arrays()
            return np.fromiter((values[0] for values in arrays), dtype=object)[None]
        with suppress(NotImplementedError):  # pandas can't convert all of Arrow's types
            return X.to_numpy(dtype=object)
        return X


def _factorized(cells: Any) -> tuple[NDArray, Any]:
    return (np.arange(len(cells)), cells) if len(cells) <= _FEW_ROWS else pd.factorize(cells)


def _is_a_place(others: set[Any]) -> bool:
    """Whether NA is Namibia or North America, as it is among codes of two capitals."""
    named = [text for text in map(str, others) if not text.startswith(ONCE)]
    n_codes = sum(len(text) == 2 and text.isalpha() and text.isupper() for text in named)
    return 2 * n_codes > len(named) or veiled("NA") in others


def read_frame(X: Any) -> Frame:
    """Any two-dimensional input, without a copy where none is needed."""
    if not isinstance(X, pd.DataFrame | np.ndarray) and not sparse.issparse(X):
        X = _as_common_type(X)
    if isinstance(X, np.ndarray) and X.dtype.names:
        X = pd.DataFrame(X)
    if isinstance(X, pd.DataFrame):
        frame = Frame(X, read_names(X.columns.tolist()))
    elif isinstance(X, list | tuple) and X and all(isinstance(row, Mapping) for row in X):
        keys = list(dict.fromkeys(key for row in X for key in row))
        cells = np.fromiter((row.get(key) for row in X for key in keys), dtype=object)
        frame = Frame(cells.reshape(len(X), len(keys)), read_names(keys), are_records=True)
    else:
        frame = Frame(as_csr(X) if sparse.issparse(X) else _as_array(X), None)
    if frame.n_columns == 0:
        shape = frame.cells.shape
        raise ValueError(f"X has 0 feature(s) (shape={shape}) while a minimum of 1 is required.")
    return frame


def read_name(name: Any) -> str | int:
    return int(name) if isinstance(name, int | np.integer) else trimmed(str(name))


def read_names(given: Iterable[Any]) -> Names:
    names = tuple(map(read_name, given))
    if len(set(names)) < len(names):
        twice = pd.Index(names)[pd.Index(names).duplicated()]
        raise ValueError(f"There would be duplicated columns: {some(twice.unique())}.")
    return names


def _as_common_type(X: Any) -> Any:
    """Other libraries' frames as pandas', and any records as a list of them."""
    if isinstance(X, Mapping):
        if not (X and all(map(pd.api.types.is_list_like, X.values()))):
            return [X]
        columns = {name: _series(values) for name, values in X.items()}
        if len(lengths := set(map(len, columns.values()))) > 1:
            raise ValueError(f"The columns of X differ in length: {some(sorted(lengths))}.")
        return pd.DataFrame(columns)
    if hasattr(X, "npartitions") and hasattr(X, "columns"):
        raise TypeError("X is a Dask DataFrame. Use the functions of incremental.distributed.")
    if hasattr(X, "collect"):
        raise TypeError("X is a lazy frame. Pass X.collect().")
    frame = nw.from_native(X, eager_only=True, pass_through=True)
    if not isinstance(frame, nw.DataFrame):
        if not (hasattr(X, "__arrow_c_stream__") and hasattr(X, "schema")):
            return _named_rows(list(X) if isinstance(X, Iterator) else X)
        frame = nw.from_arrow(X, backend="pyarrow")
    return pd.DataFrame({column.name: _values(column) for column in frame.iter_columns()})


def _named_rows(X: Any) -> Any:
    """Named tuples, a database's rows and Series are matched by name, as a frame's rows are."""
    if not (isinstance(X, list | tuple) and X and all(map(_row_names, X))):
        return X
    return pd.DataFrame([_as_record(row) for row in X], dtype=object)


def _row_names(row: Any) -> list[Any]:
    """Empty for a nameless Series, and where `itertuples` has turned "unit price" into "_3"."""
    if hasattr(row, "keys") and not isinstance(row, Mapping):
        keys = list(row.keys())
        return [] if keys == list(range(len(keys))) else keys
    names = list(getattr(row, "_fields", ()))
    return [] if any(name == f"_{at}" for at, name in enumerate(names)) else names


def _as_record(row: Any) -> dict[str | int, Any]:
    names = _row_names(row)
    values = [row[name] for name in names] if hasattr(row, "keys") else row
    return dict(zip(read_names(names), values, strict=True))


def _series(values: Any) -> pd.Series:
    """Through objects, or a gap would turn whole numbers into floats and cost long codes digits."""
    if isinstance(values, pd.Series | Mapping):
        return pd.Series(values).reset_index(drop=True)
    if hasattr(values, "to_pylist"):
        values = values.to_pylist()
    return pd.Series(values, dtype=None if isinstance(values, np.ndarray) else object)


def _values(column: Any) -> Any:
    whole = column.dtype.is_integer() and column.dtype not in (nw.Int128, nw.UInt128)
    if column.dtype in (nw.Float32, nw.Float64) or (whole and not column.null_count()):
        return column.to_numpy()
    try:
        values = _series(column.to_list())
    except (ValueError, OverflowError) as error:
        raise ValueError(f"Column {column.name!r} can't be read. {error}") from None
    return values.astype("category") if column.dtype in (nw.Categorical, nw.Enum) else values


def as_csr(X: Any) -> sparse.csr_array:
    if X.ndim != 2:
        raise ValueError(f"X has shape {X.shape}. Reshape your data: X.reshape(1, -1) is one row.")
    if X.dtype.kind == "c":
        raise ValueError("Complex data not supported: X holds complex numbers.")
    matrix = sparse.csr_array(X, dtype=np.float64)
    if not matrix.has_canonical_format:
        matrix = matrix.copy()
        matrix.sum_duplicates()
    return matrix


def _as_array(X: Any) -> NDArray | pd.DataFrame:
    # Through objects, or NumPy would turn the numbers of a mixed list into text.
    array = np.array(X, dtype=object) if isinstance(X, list | tuple) else np.asarray(X)
    if array.ndim != 2:
        raise ValueError(
            f"X must be a table with rows of equal length, but has shape {array.shape}. "
            "Reshape your data: X.reshape(1, -1) is one row, X.reshape(-1, 1) one column. "
            "From a DataFrame, take one row with .iloc[[i]], and one column with X[['text']]."
        )
    if array.dtype.kind in "SUT":
        array = array.astype(object)
    if np.ma.is_masked(X) or array.dtype.kind in "mM":
        return pd.DataFrame(array).mask(np.ma.getmaskarray(X))
    return array


def some(names: Iterable[Any], most: int = 8) -> str:
    """The first few of a list, for a message."""
    shown = [repr(name) for name in names]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most} more" if shown[most:] else "")
