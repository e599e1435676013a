"""Joining two models that have met different classes and categories."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from incremental.core.parameters import check_cells
from incremental.core.state import Learned, State
from incremental.inputs.census import joined_census
from incremental.inputs.frames import some
from incremental.inputs.labels import add_classes, check_slips, class_positions, recognized
from incremental.inputs.layouts import Relayout, common_layout
from incremental.inputs.schema import Schema
from incremental.inputs.table import MAX_CATEGORIES
from incremental.inputs.vocabulary import commonest, room_in_column
from incremental.monitoring.monitor import Monitor

Side = tuple[Learned, Relayout, np.ndarray]
"""What a model has learned, its way to the common columns, and the source of each common class."""


def merged_state(
    ours: State[Learned],
    theirs: State[Learned],
    join: Callable[[Side[Learned], Side[Learned]], Learned],
    max_categories: int = MAX_CATEGORIES,
) -> State[Learned]:
    """The state of one model that had learned the batches of both. It keeps our history."""
    our_way, their_way = common_layout(ours.schema, theirs.schema)
    their_listed = _as_ours(theirs.listed, ours.listed)
    their_known = their_listed[class_positions(theirs.listed, theirs.classes)]
    classes = add_classes(ours.classes, their_known)
    census = joined_census(ours.census.take(our_way), theirs.census.take(their_way))
    if clocks := [at for at, own in enumerate(census.calendars) if own and own.tracks_arrival]:
        our_way, their_way = common_layout(ours.schema, theirs.schema, clocks)
    room = room_in_column(our_way.schema, len(classes), max_categories)
    kept = commonest(our_way.schema, census.counts, room)
    our_way, their_way = our_way.take_categories(kept), their_way.take_categories(kept)
    check_cells(len(classes), our_way.schema.empty_table.width)
    if monitor := ours.monitor:  # what is usual for the two streams together is learned anew
        fingerprints = monitor.fingerprints.joined((theirs.monitor or monitor).fingerprints)
        monitor = Monitor.empty(len(classes), our_way.schema.empty_table)
        monitor = replace(monitor, fingerprints=fingerprints)
    our_classes, their_classes = (class_positions(c, classes) for c in (ours.classes, their_known))
    return replace(
        ours,
        schema=our_way.schema,
        census=replace(census, counts=census.counts[kept]),
        classes=classes,
        listed=add_classes(ours.listed, their_listed),
        learned=join(
            (ours.learned, our_way, our_classes), (theirs.learned, their_way, their_classes)
        ),
        monitor=monitor,
        n_batches=ours.n_batches + theirs.n_batches,
    )


def other_units(schema: Schema, numbers: np.ndarray) -> ValueError:
    """The refusal of two models that disagree on these of the table's numbers."""
    names = [schema.name(at) for at in schema.number_columns[numbers].tolist()]
    return ValueError(
        f"The values of column {some(names)} are many times larger in one model, as if in "
        "other units. Fit that one again on converted rows, or use drop_columns on both."
    )


def _as_ours(theirs: np.ndarray, ours: np.ndarray) -> np.ndarray:
    """Their labels in our spelling. What they have told apart stays apart."""
    spelled = recognized(theirs, ours, declared=True)
    only_theirs, only_ours = np.setdiff1d(spelled, ours), np.setdiff1d(ours, spelled)
    check_slips(only_theirs.tolist(), only_ours.tolist())
    if len(set(spelled.tolist())) < len(spelled):
        raise ValueError("The other model has two spellings of one label. Join them by relabel.")
    return spelled
