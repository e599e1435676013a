"""Reading a call's arguments into a checked batch."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from incremental.core.state import State
from incremental.inputs import labels
from incremental.inputs.batch import CheckedBatch, read_weights, weights_as_rows
from incremental.inputs.census import Census, Rules, Survey
from incremental.inputs.frames import read_frame, some
from incremental.inputs.labels import UNLABELED
from incremental.inputs.layouts import Relayout
from incremental.inputs.reading import Reader, aligned
from incremental.inputs.schema import Schema


class Intaken(NamedTuple):
    """A batch, and what it changes in the state beside the learner's own part."""

    batch: CheckedBatch
    move: Relayout | None
    """To be made before the batch is learned."""
    census: Census
    listed: NDArray
    weight_unit: float


class Intake(NamedTuple):
    """How one estimator reads a batch."""

    owner: str
    takes_unlabeled: bool
    marker: Any
    movable: bool
    max_categories: int
    settings: Mapping[str, Any]

    def read(
        self, state: State | None, X: Any, y: Any, classes: Any, sample_weight: Any
    ) -> Intaken | None:
        """None if a fitted model has nothing to learn from the batch."""
        if state and isinstance(X, list | tuple) and not X:
            return None
        frame = read_frame(X)
        schema = state.schema if state else Schema.blank(frame)
        frame = aligned(frame, schema, self.owner)
        if y is None and not (state and self.takes_unlabeled):
            raise ValueError(
                f"{self.owner} requires y to be passed, but the target y is None"
                + (": labels must come first." if self.takes_unlabeled else ".")
            )
        column = labels.label_column(y, len(frame))
        weights = read_weights(sample_weight, len(frame))
        unit = state.weight_unit if state else None
        if sample_weight is not None:
            weights, unit = weights_as_rows(weights, unit)
        positions = weights.nonzero()[0]
        if len(positions) == 0:
            if state is None:
                raise ValueError("The first batch has no rows, or all its weights are zero.")
            return None
        if len(positions) < len(frame):
            frame, column = frame.take_rows(positions), column[positions]
        listed = self._declared(state.listed if state else None, classes)
        known, indices, is_new = self._read_labels(column, state.classes if state else None, listed)
        if listed is None or is_new.any():
            listed = known if listed is None else labels.add_classes(known, listed)

        rows, census = Reader(frame, schema), state.census if state else Census.blank(schema)
        survey = Survey(rows, schema, census, self._rules(schema, state is None))
        schema, census, move = survey.revised(indices, known, is_new)
        batch = CheckedBatch(
            number=state.n_batches + 1 if state else 1,
            table=rows.table(schema),
            labels=indices,
            weights=weights[positions],
            positions=positions,
            classes=known,
            is_new=is_new,
            schema=schema,
        )
        return Intaken(batch, move, census, listed, unit or 1.0)

    def _rules(self, schema: Schema, first: bool) -> Rules:
        """After the first batch, a name may be of a column that was dropped or is yet to come."""
        coded, text = (
            schema.chosen(self.settings.get(argument), argument if first else None)
            for argument in ("categorical_features", "text_features")
        )
        if (coded & text).any():
            both = some(map(schema.name, np.flatnonzero(coded & text).tolist()))
            raise ValueError(f"Both text_features and categorical_features name {both}.")
        named = None if self.settings.get("text_features") is None else text
        return Rules(coded, named, self.movable or first, self.max_categories)

    def _declared(self, listed: NDArray | None, declared: Any) -> NDArray | None:
        """The classes listed so far, with those of `classes=`."""
        if declared is None:
            return listed
        column = np.fromiter(declared, dtype=object)
        column = labels.label_column(column, len(column))
        column = labels.hide_marker(column, listed, self.marker)
        if not len(column := column[~pd.isna(column)]):
            return listed
        typed = labels.recognized(labels.typed_labels(column), listed, declared=True)
        return labels.add_classes(listed, typed)

    def _read_labels(
        self, column: NDArray, known: NDArray | None, listed: NDArray | None
    ) -> tuple[NDArray, NDArray, NDArray]:
        """All classes so far, each row's index among them, and which are new."""
        if known is not None and (found := labels.few_known(column, known, self.marker)):
            return known, np.array(found, dtype=np.intp), np.zeros(len(known), dtype=bool)
        column = labels.hide_marker(column, known, self.marker)
        labeled = ~pd.isna(column)
        if not labeled.all() and not self.takes_unlabeled:
            raise ValueError(
                f"y has {(~labeled).sum():,} missing labels (None or NaN) among {len(column):,}, "
                f"and {self.owner} needs a label on every row."
            )
        indices = np.full(len(column), UNLABELED, dtype=np.intp)
        if not labeled.any():
            if known is None:
                raise ValueError("The first batch has no labeled row: labels must come first.")
            return known, indices, np.zeros(len(known), dtype=bool)
        typed = labels.recognized(labels.typed_labels(column[labeled]), listed)
        classes = labels.add_classes(known, typed)
        indices[labeled] = labels.class_positions(classes, typed)
        if known is None or len(known) == len(classes):
            return classes, indices, np.full(len(classes), known is None)
        return classes, indices, labels.class_positions(known, classes) < 0
