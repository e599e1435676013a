"""From a frame to a table, in one pass over its columns."""

from collections.abc import Collection, Iterator
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from incremental.inputs import cells
from incremental.inputs.dates import date_features
from incremental.inputs.frames import NUMBER_KINDS, Column, Frame, Names, as_csr, some
from incremental.inputs.kinds import PARSERS, Kind, misfit
from incremental.inputs.projection import filled_columns, sparse_vectors
from incremental.inputs.schema import Schema
from incremental.inputs.table import MAX_MAGNITUDE, Table
from incremental.inputs.text import text_vectors

_SLOTS_AT_ONCE = 2**21  # 16 MB
_PLAIN = {bool, int, float, type(None), np.bool_, np.int64, np.float64}  # NumPy reads None as NaN


def aligned(frame: Frame, schema: Schema, owner: str) -> Frame:
    """The frame's columns in the schema's order: by name if both have names, else as they stand.

    Identifiers may be left out.
    """
    identifiers = schema.positions[Kind.IDENTIFIER]
    if frame.names is not None and schema.names is not None:
        if frame.names == schema.names:
            return frame
        optional = {schema.names[position] for position in identifiers}
        if frame.are_records and set(frame.names) <= set(schema.names):
            optional = set(schema.names)
        return frame.take_columns(name_order(frame.names, schema.names, optional))
    if frame.n_columns not in (schema.n_features, schema.n_features - len(identifiers)):
        raise ValueError(
            f"X has {frame.n_columns} features, but {owner} is expecting "
            f"{schema.n_features} features as input. If the source has changed, add_columns and "
            "drop_columns keep what was learned."
        )
    if isinstance(frame.cells, sparse.csr_array) and not schema.sparse_width:
        frame = Frame(frame.cells.toarray(), None)
    elif schema.sparse_width and not frame.is_sparse:
        frame = Frame(as_csr(np.asarray(frame.cells, dtype=float)), None)
    if frame.n_columns == schema.n_features:
        return frame
    given = schema.kinds != Kind.IDENTIFIER
    return frame.take_columns(np.where(given, np.cumsum(given) - 1, -1).tolist())


def name_order(names: Names, expected: Names, optional: Collection = ()) -> list[int]:
    """Where each expected column stands among `names`; -1 for an optional one that doesn't."""
    position = {name: index for index, name in enumerate(names)}
    missing = [name for name in expected if name not in position and name not in optional]
    extra = sorted(set(names) - set(expected), key=position.__getitem__)
    if missing or extra:
        faults = {"missing": missing, "unexpected": extra}
        found = "; ".join(f"{fault}: {some(which)}" for fault, which in faults.items() if which)
        raise ValueError(
            f"The columns of X differ from those learned so far ({found})."
            + " If one has gone for good, drop_columns keeps all else." * bool(missing)
            + " To learn from a new one, add_columns keeps what was learned." * bool(extra)
        )
    return [position.get(name, -1) for name in expected]


class Reader:
    """An aligned frame, each of whose columns is cleaned at most once."""

    def __init__(self, frame: Frame, schema: Schema) -> None:
        self.frame, self._schema, self._columns = frame, schema, dict[int, Column]()

    def column(self, position: int) -> Column:
        if position not in self._columns:
            name, known = self._schema.name(position), self._schema.codes.get(position, ())
            self._columns[position] = self.frame.column(position, name, known)
        return self._columns[position]

    def filled(self, position: int) -> NDArray[np.bool_]:
        """(n,) The cells of a column that are no gaps."""
        if self.frame.dtypes[position].kind in NUMBER_KINDS:
            return ~np.isnan(self.numbers(np.array([position]))[:, 0])
        return self.column(position).places >= 0

    def parsed(self, position: int, kind: Kind) -> NDArray[np.float64]:
        """(n,) A column of numbers, dates or durations."""
        column = self.column(position)
        parse = cells.coded_instant if kind is Kind.DATE else PARSERS[kind]
        found = [np.nan if cells.is_placeholder(v) else parse(v) for v in column.values]
        if None in found:
            raise misfit(column, kind, column.values[found.index(None)])
        if kind is Kind.DURATION and (unclear := cells.in_minutes(column.values)):
            raise misfit(column, kind, unclear)
        return column.by_row(found, np.nan, float)

    def numbers(self, positions: NDArray) -> NDArray[np.float64]:
        """(n, len(positions)) Columns of numbers, at once if none came as text."""
        block = self.frame.block(positions)
        if block.dtype.kind in NUMBER_KINDS or set(map(type, block.flat)) <= _PLAIN:
            with suppress(OverflowError):
                return np.array(block, dtype=np.float64, order="C")
        return np.column_stack([self.parsed(at, Kind.NUMBER) for at in positions.tolist()])

    def codes(self, schema: Schema) -> NDArray[np.intp]:
        """(n, q) What the schema has not seen is a gap."""
        codes = np.full((len(self.frame), len(schema.codes)), -1)
        if len(self.frame) == 1 and schema.codes:  # a known spelling needs no cleaning
            row = self.frame.block(np.arange(schema.n_columns))[0].tolist()
            by_column = schema.codes.items()
            codes[0] = [k.get(row[at], -1) if type(row[at]) is str else -1 for at, k in by_column]
        for index in np.flatnonzero((codes < 0).all(axis=0)).tolist():
            position = int(schema.coded_columns[index])
            column = self.column(position)
            codes[:, index] = column.by_row(schema.find(position, column.values), -1)
        codes[:, schema.kinds[schema.coded_columns] != Kind.CATEGORY] = -1
        return codes

    def table(self, schema: Schema) -> Table:
        """The rows as a model sees them."""
        codes, strings = self.codes(schema), {}
        for (position, _), found in zip(schema.codes.items(), codes.T, strict=True):
            strings[position] = self._strings(position, found, schema.categories)
        for position in schema.positions[Kind.TEXT].tolist():
            strings[position] = self._strings(position, np.full(len(codes), -1), ())
        if schema.sparse_width:
            strings[0] = filled_columns(self.frame.cells)
        return Table(self._inputs(schema), codes, schema.category_columns, schema.n_slots, strings)

    def _strings(self, position: int, codes: NDArray, names: tuple[str, ...]) -> NDArray:
        """A cell is spelled as its category is, if that has a name."""
        if position not in self._columns and len(codes) == 1 and codes[0] >= 0:
            return np.array([cells.folded(names[codes[0]])], dtype=object)
        column = self.column(position)
        by_value = np.full(len(column.values) + 1, -1)
        by_value[column.places] = codes
        spellings = (
            cells.spelled(value) if code < 0 or names[code].startswith(cells.ONCE) else names[code]
            for value, code in zip(column.values, by_value[:-1].tolist(), strict=True)
        )
        return column.by_row(map(cells.folded, spellings), None, object)

    def _inputs(self, schema: Schema) -> NDArray[np.float64]:
        if schema.sparse_width:
            return sparse_vectors(self.frame.cells, schema.n_slots)
        columns, places = schema.number_columns, schema.places
        plain = self.numbers(columns[places[Kind.NUMBER]])
        ends = (end.reduce(plain, axis=None, initial=0) for end in (np.fmin, np.fmax))
        if max(map(abs, ends)) > MAX_MAGNITUDE:
            row, index = np.argwhere(np.abs(plain) > MAX_MAGNITUDE)[0]
            raise ValueError(
                f"Column {schema.name(columns[places[Kind.NUMBER][index]])!r} holds "
                f"{plain[row, index]}: infinity and numbers beyond {MAX_MAGNITUDE:g} are refused. "
                "Use NaN for a gap."
            )
        inputs = plain
        if plain.shape[1] < len(columns):
            inputs = np.full((len(plain), len(columns)), np.nan)
            inputs[:, places[Kind.NUMBER]] = plain
        for kind in Kind.DURATION, Kind.DATE, Kind.TEXT:
            for position in schema.positions[kind].tolist():
                own = places[kind][columns[places[kind]] == position]
                inputs[:, own] = self._features(position, kind, schema)[:, schema.features[own]]
        return inputs

    def _features(self, position: int, kind: Kind, schema: Schema) -> NDArray[np.float64]:
        if kind is Kind.TEXT:
            column = self.column(position)
            texts = [*map(cells.spelled, column.values), *[""] * (-1 in column.places)]
            return text_vectors(texts, counted=schema.counts_words)[column.places]
        seconds = self.parsed(position, kind)
        return date_features(seconds) if kind is Kind.DATE else seconds[:, None]


def tables(frame: Frame, schema: Schema) -> Iterator[Table]:
    """An aligned frame in parts, for prediction. Slots take far more room than their text."""
    size = 1 + _SLOTS_AT_ONCE // schema.n_slots if schema.n_slots else len(frame)
    if len(frame) <= size:
        yield Reader(frame, schema).table(schema)
        return
    for start in range(0, len(frame), size):
        part = frame.take_rows(np.arange(start, min(start + size, len(frame))))
        yield Reader(part, schema).table(schema)


def as_known_to(earlier: Schema, table: Table) -> Table:
    """A table of a schema that has grown, as the earlier one would have read it."""
    codes, numbers = table.codes[:, : len(earlier.coded_columns)], table.numbers
    if earlier.undecided.any():
        numbers = np.where(earlier.undecided[earlier.number_columns], np.nan, numbers)
    codes = np.where(codes < len(earlier.categories), codes, -1)
    return Table(numbers, codes, earlier.category_columns, earlier.n_slots, table.strings)
