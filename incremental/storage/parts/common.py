"""What every model's file holds: its state, its columns and its reports."""

from dataclasses import replace

import numpy as np
import pandas as pd

from incremental.core.reports import Report
from incremental.core.state import State
from incremental.inputs.cells import tidied, trimmed
from incremental.inputs.census import Census
from incremental.inputs.dates import Calendar
from incremental.inputs.kinds import Kind
from incremental.inputs.moments import Moments
from incremental.inputs.schema import Schema
from incremental.storage.shapes import Sizes, fit, index, require
from incremental.storage.trees import Record, Tree

REPORT = (
    "batch n_rows classes class_counts new_classes absent_classes accuracy_before "
    "recall_before log_loss_before stranger_share alarms"
)

RECORDS: dict[str, tuple[type, str]] = {
    "State": (
        State,
        "schema census classes listed learned monitor history n_batches seed weight_unit settings "
        "warned",
    ),
    "Schema": (
        Schema,
        "names kinds number_columns features coded_columns categories category_columns parsed "
        "sparse_width counts_words",
    ),
    "Census": (Census, "counts tallies patience runs calendars fingerprints"),
    "Calendar": (Calendar, "moments ahead tracks_arrival sums last_ticks telling digests of_birth"),
    "Report": (Report, REPORT),
    "Moments": (Moments, "count mean squares"),
}


def from_format_2(tree: Tree) -> Tree:
    schema = schema_from_format_2(tree.state["schema"])
    n_columns = len(schema["kinds"])
    census = {
        "counts": np.full(len(schema["categories"]), 2.0),
        "tallies": np.zeros((n_columns, 4)),
        "patience": np.where(schema["kinds"] == Kind.EMPTY, 32, 0),
        "runs": np.where(schema["kinds"][:, None] == Kind.EMPTY, np.zeros(3), np.nan),
        "calendars": (None,) * n_columns,
        "fingerprints": np.zeros(0, dtype=np.uint32),
    }
    state = tree.state.changed(schema=schema, census=Record("Census", census), weight_unit=1.0)
    return replace(tree, state=state)


def schema_from_format_2(old: Record) -> Record:
    """Format 2 told a column's kind by its places: text had many, and categories had codes."""
    numbers, coded = old["number_columns"], old["text_columns"]
    n_places = np.bincount(numbers, minlength=old["n_columns"])
    kinds = np.where(old["undecided"], Kind.EMPTY, Kind.NUMBER)
    kinds[coded] = Kind.CATEGORY
    kinds[n_places > 1] = Kind.SPARSE if old["sparse_width"] else Kind.TEXT
    features = pd.Series(numbers).groupby(numbers).cumcount().to_numpy()
    names = old["names"] and tuple(n if isinstance(n, int) else trimmed(n) for n in old["names"])
    return old.changed(
        without=("n_columns", "text_columns", "undecided", "tried"),
        names=names,
        kinds=kinds,
        features=np.where(np.isin(numbers, coded), -1, features),
        coded_columns=coded,
        categories=_tidy_categories(old["categories"], old["category_columns"].tolist()),
        counts_words=not (kinds == Kind.TEXT).any(),
    )


def _tidy_categories(categories: tuple[str, ...], columns: list[int]) -> tuple[str, ...]:
    """As cells are read now. Where two become one, the tidy or else the earlier takes the name."""
    taken, found = set(zip(columns, categories, strict=True)), []
    for column, category in zip(columns, categories, strict=True):
        found.append(category if (column, tidied(category)) in taken else tidied(category))
        taken.add((column, found[-1]))
    return tuple(found)


def check_columns(schema: Schema, census: Census) -> None:
    n_columns, numbers, coded = schema.n_columns, schema.number_columns, schema.coded_columns
    require(schema.names is None or len(schema.names) == n_columns, "the columns' names")
    index(schema, "kinds", n_columns, len(Kind))
    fit(schema, "parsed", len(schema.categories), dtype=np.bool_)
    index(schema, "number_columns", len(numbers), n_columns)
    fit(schema, "features", len(numbers), dtype=np.intp)
    index(schema, "coded_columns", len(set(coded.flat)), n_columns)
    index(schema, "category_columns", len(schema.categories), len(coded))
    due, used = schema.with_kinds(schema.kinds, schema.date_features), schema.features >= 0
    places = [set(zip(s.number_columns, s.features, strict=True)) for s in (schema, due)]
    require(places[1] <= places[0] and (due.features >= 0).sum() == used.sum(), "the places")
    require(np.array_equal(due.coded_columns, coded), "the columns of categories")
    require((schema.features[schema.places[Kind.DATE]] < 8).all(), "the dates' features")
    slots = np.isin(schema.kinds[numbers], [Kind.TEXT, Kind.SPARSE])
    require(slots[: schema.n_slots].all(), "the slots should come first")
    is_sparse = schema.kinds.tolist() == [Kind.SPARSE]
    require(schema.sparse_width >= 0 and is_sparse == bool(schema.sparse_width), "the sparse width")

    require(isinstance(census, Census) and len(census.calendars) == n_columns, "the census")
    fit(census, "counts", len(schema.categories))
    fit(census, "tallies", n_columns, 4)
    fit(census, "patience", n_columns, dtype=np.intp)
    fit(census, "runs", n_columns, 3)
    fit(census, "fingerprints", len(census.fingerprints), dtype=np.uint32)
    for calendar in filter(None, census.calendars):
        fit(calendar.moments, "count mean squares", 1)
        fit(calendar, "digests", len(calendar.digests), dtype=np.uint32)
        for name in "ahead", "sums", "last_ticks", "telling":
            blank = getattr(Calendar.blank(), name)
            fit(calendar, name, *blank.shape, dtype=blank.dtype.type)


def check_moments(moments: Moments, sizes: Sizes) -> None:
    fit(moments, "count mean squares", sizes.numbers)
