"""Adding, dropping and matching columns: the new schema, and where each of its parts was."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from incremental.inputs import cells
from incremental.inputs.dates import FEATURES
from incremental.inputs.frames import read_names
from incremental.inputs.kinds import Kind
from incremental.inputs.reading import name_order
from incremental.inputs.schema import Schema
from incremental.inputs.table import Table

_WORDS = [Kind.EMPTY, Kind.CATEGORY, Kind.TEXT]


@dataclass(frozen=True)
class Relayout:
    """How the tables of one schema become those of another. A source of -1 is something new."""

    schema: Schema
    before: Table
    """The old layout."""
    numbers: NDArray[np.intp]
    """The source of each number column."""
    categories: NDArray[np.intp]
    coded: NDArray[np.intp]
    """The source of each column of codes."""
    places: NDArray[np.intp]
    """Where each of the old schema's columns stands in the new one. It is -1 for one that has
    gone, or that held words and no longer does."""
    columns: NDArray[np.intp]
    """The source of each column of X."""
    loses_values: bool
    """Whether a column goes, wholly or in part, that a learner has had values of."""

    @property
    def inputs(self) -> NDArray[np.intp]:
        """The sources of the numbers and then the one-hot categories."""
        shifted = self.categories + self.before.numbers.shape[1]
        return np.append(self.numbers, np.where(self.categories < 0, -1, shifted))

    def take_categories(self, kept: NDArray) -> "Relayout":
        schema = self.schema.take_categories(kept)
        return replace(self, schema=schema, categories=self.categories[kept])


def relayout(
    old: Schema, new: Schema, places: NDArray, categories: NDArray | None = None
) -> Relayout:
    """`places` is where each old column stands, or -1. The first of the new categories were the
    old `categories`: by default all of them, in their order.
    """
    kept = np.arange(len(old.categories)) if categories is None else categories
    kept = np.append(kept, np.full(len(new.categories) - len(kept), -1))
    # A place carries over if it keeps its meaning. An empty column has yet to get one.
    kinds = new.kinds[places]
    same = (kinds == old.kinds) | (old.undecided & np.isin(kinds, [Kind.NUMBER, Kind.DURATION]))
    numbers = _sources(_keys(old, np.where(same, places, -1)), _keys(new))
    coded = _sources(places[old.coded_columns], new.coded_columns)
    columns = _sources(places, np.arange(new.n_columns))
    ended = np.isin(old.kinds, _WORDS[1:]) & ~np.isin(kinds, _WORDS)
    sides = (old.number_columns, numbers), (old.coded_columns, coded)
    gone = np.concatenate([np.delete(owners, source[source >= 0]) for owners, source in sides])
    places, lost = np.where(ended, -1, places), bool((old.kinds[gone] != Kind.EMPTY).any())
    return Relayout(new, old.empty_table, numbers, kept, coded, places, columns, lost)


def _keys(schema: Schema, places: NDArray | None = None) -> NDArray:
    """A number for each place, from its column and its feature; negative if it has gone."""
    columns = schema.number_columns if places is None else places[schema.number_columns]
    return columns * 2**16 + schema.features + 1


def _sources(old: NDArray, new: NDArray) -> NDArray[np.intp]:
    there = np.flatnonzero(old >= 0)
    return np.append(there, -1)[pd.Index(old[there]).get_indexer(new)]


def confined(new: Schema, old: Schema) -> Schema:
    """For a learner whose inputs can't move: the new kinds, in the places that it has."""
    in_use = np.isin(_keys(old), _keys(new))
    coded = np.append(old.coded_columns, np.setdiff1d(new.coded_columns, old.coded_columns))
    features = np.where(in_use, old.features, -1)
    return replace(old, kinds=new.kinds, features=features, coded_columns=coded)


def added_columns(schema: Schema, columns: Any) -> Relayout:
    """With more columns at the end, whose first values will decide their kinds."""
    new = [columns] if np.isscalar(columns) else list(columns)
    if schema.sparse_width:
        wider = replace(schema, sparse_width=schema.sparse_width + len(new))
    else:
        kinds = np.append(schema.kinds, np.full(len(new), Kind.EMPTY))
        names = schema.names and read_names([*schema.names, *new])
        wider = replace(schema, names=names).with_kinds(kinds, schema.date_features)
    return relayout(schema, wider, np.arange(schema.n_columns))


def dropped_columns(schema: Schema, columns: Any) -> Relayout:
    kept = ~schema.chosen(columns, "drop_columns")
    if not kept.any():
        raise ValueError("drop_columns would leave the model no column.")
    places = np.where(kept, np.cumsum(kept) - 1, -1)
    names = schema.names and tuple(schema.names[at] for at in np.flatnonzero(kept))
    dates = {places[at]: found for at, found in schema.date_features.items() if kept[at]}
    moved = replace(schema, names=names, coded_columns=places[schema.coded_columns])
    categories = np.flatnonzero(kept[schema.coded_columns[schema.category_columns]])
    return relayout(schema, moved.with_kinds(schema.kinds[kept], dates), places, categories)


def common_layout(
    ours: Schema, theirs: Schema, clocks: Collection[int] = ()
) -> tuple[Relayout, Relayout]:
    """Two models' ways to one schema, which has our columns and the categories of both.

    The `clocks` are columns of dates that track arrival, so only their cycles stay.
    """
    if theirs.names is not None and ours.names is not None:
        places = np.argsort(name_order(theirs.names, ours.names))
    elif theirs.n_features != ours.n_features:
        raise ValueError(f"The models have {ours.n_features} and {theirs.n_features} columns.")
    elif theirs.sparse_width != ours.sparse_width:
        raise ValueError("One model has learned from sparse matrices and the other from dense.")
    else:
        places = np.arange(ours.n_columns)
    if ours.counts_words != theirs.counts_words:
        raise ValueError("Only one of the models learned its text in format 2. Fit that one anew.")
    kinds, dates = ours.kinds.copy(), ours.date_features
    for their_position, at in enumerate(places.tolist()):
        if theirs.kinds[their_position] != kinds[at]:
            kinds[at] = _common_kind(ours.name(at), (ours, at), (theirs, their_position))
    for position, features in theirs.date_features.items():
        dates[places[position]] = sorted({*features, *dates.get(places[position], ())})
    dates |= {at: [f for f in dates[at] if f not in FEATURES[0]] for at in clocks if at in dates}
    common = ours.with_kinds(kinds, {at: features for at, features in dates.items() if features})
    kept = np.flatnonzero(kinds[ours.coded_columns[ours.category_columns]] == Kind.CATEGORY)
    common, sources = _with_categories_of(common, theirs, places)
    our_way = relayout(ours, common, np.arange(ours.n_columns), kept)
    return our_way, relayout(theirs, common, places, sources)


def _common_kind(name: str | int, *sides: tuple[Schema, int]) -> Kind:
    """A column that has shown next to nothing in one model has the kind that the other found."""

    def firmness(side: tuple[Schema, int]) -> int:
        schema, position = side
        named = [c for c in schema.codes.get(position, ()) if not c.startswith(cells.ONCE)]
        match schema.kinds[position]:
            case Kind.EMPTY:
                return 0
            case Kind.CATEGORY if all(map(cells.is_placeholder, named)):
                return 1
            case Kind.IDENTIFIER:
                return 2
        return 3

    weak, firm = sorted(sides, key=firmness)
    lesser, kind = (Kind(schema.kinds[position]) for schema, position in (weak, firm))
    if {lesser, kind} == {Kind.NUMBER, Kind.COUNTER}:
        return Kind.COUNTER
    if firmness(weak) == 3 or (lesser is Kind.IDENTIFIER and kind not in _WORDS):
        raise ValueError(
            f"Column {name!r} is of the kind {lesser.name.lower()} in one model and "
            f"{kind.name.lower()} in the other. Name it in categorical_features= or in "
            "text_features= of both."
        )
    return kind


def _with_categories_of(schema: Schema, other: Schema, places: NDArray) -> tuple[Schema, NDArray]:
    """With the other's categories too; and the source in the other of each category, or -1."""
    names, columns = list(schema.categories), schema.category_columns.tolist()
    parsed, sources = schema.parsed.tolist(), [-1] * len(names)
    for column, (position, known) in enumerate(schema.codes.items()):
        by_digest = {cells.veiled(name): code for name, code in known.items()}
        theirs = other.codes.get(places.tolist().index(position), {})
        # Exact matches go first, so that two of theirs never get one place.
        for name in sorted(theirs, key=lambda name: name not in known):
            source = theirs[name]
            value = cells.as_number(name) if other.parsed[source] else None
            found = [known.get(name, -1), by_digest.get(cells.veiled(name), -1)]
            found += schema.find(position, [name if value is None else value])
            code = next((code for code in found if code >= 0 and sources[code] < 0), -1)
            if code < 0:
                names.append(name)
                columns.append(column)
                sources.append(source)
                parsed.append(other.parsed[source])
            else:
                names[code] = name if names[code].startswith(cells.ONCE) else names[code]
                sources[code] = source
    joined = replace(
        schema,
        categories=tuple(names),
        category_columns=np.array(columns, dtype=np.intp),
        parsed=np.array(parsed, dtype=bool),
    )
    return joined, np.array(sources, dtype=np.intp)
