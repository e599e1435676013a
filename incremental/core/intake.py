"""Reading a call's arguments into a checked batch, and the doubts that they raise."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from incremental.core.state import State
from incremental.inputs import labels
from incremental.inputs.batch import CheckedBatch, read_weights
from incremental.inputs.frames import read_frame
from incremental.inputs.kinds import Declared
from incremental.inputs.labels import UNLABELED
from incremental.inputs.reading import Doubts, encode, extended_schema
from incremental.inputs.schema import Schema


class Intake(NamedTuple):
    """How one estimator reads a batch."""

    owner: str
    takes_unlabeled: bool
    movable: bool
    """Whether its inputs can be laid out anew, for a column of text that is found late."""
    settings: Mapping[str, Any]

    def read(
        self, state: State | None, X: Any, y: Any, sample_weight: Any
    ) -> tuple[CheckedBatch | None, Doubts]:
        """The checked batch, or None if a fitted model has nothing to learn from it."""
        if state and isinstance(X, list | tuple) and not X:
            return None, {}
        frame, categorical = read_frame(X), self.settings.get("categorical_features")
        schema = state.schema if state else Schema.blank(frame, categorical)
        frame = schema.aligned(frame, self.owner)
        if y is None and not (state and self.takes_unlabeled):
            raise ValueError(
                f"{self.owner} requires y to be passed, but the target y is None"
                + (": labels must come first." if self.takes_unlabeled else ".")
            )
        column, weights = (
            labels.label_column(y, len(frame)),
            read_weights(sample_weight, len(frame)),
        )
        positions = weights.nonzero()[0]
        if len(positions) == 0:
            if state is None:
                raise ValueError("The first batch has no rows, or all its weights are zero.")
            return None, {}
        if len(positions) < len(frame):
            frame, column, weights = (
                frame.take_rows(positions),
                column[positions],
                weights[positions],
            )
        text = self.settings.get("text_features")
        declared = Declared.of(schema, categorical, text, first=state is None)
        schema, doubts = extended_schema(schema, frame, declared, state is None, self.movable)
        if state and categorical is not state.settings.get("categorical_features"):
            wrong = declared.categorical.copy()
            wrong[schema.coded_columns] = False
            doubts |= _doubts_of_declared(schema, wrong, "categorical_features")
        if state and declared.text is not None and text is not state.settings.get("text_features"):
            wrong = declared.text.copy()
            wrong[list(schema.slots)] = False
            doubts |= _doubts_of_declared(schema, wrong, "text_features")
        classes, indices, is_new = self._read_labels(column, state.classes if state else None)
        doubts |= labels.doubts_of_new(classes, is_new, self.marker)
        batch = CheckedBatch(
            number=state.n_batches + 1 if state else 1,
            table=encode(frame, schema),
            labels=indices,
            weights=weights,
            positions=positions,
            classes=classes,
            is_new=is_new,
            schema=schema,
        )
        return batch, doubts

    @property
    def marker(self) -> Any:
        return self.settings.get("unlabeled")

    def listed(
        self, state: State | None, classes: NDArray, declared: Any
    ) -> tuple[NDArray, Doubts]:
        """The classes so far and the declared ones, now or earlier."""
        listed = classes
        if state and len(state.listed) > len(state.classes):
            listed = labels.add_classes(classes, state.listed)
        if declared is None:
            return listed, {}
        try:
            column = np.fromiter(declared, dtype=object)
            column = labels.hide_marker(
                labels.label_column(column, len(column)), listed, self.marker
            )
            column = column[~pd.isna(column)]
            return labels.add_classes(listed, labels.typed_labels(column)) if len(
                column
            ) else listed, {}
        except (TypeError, ValueError) as error:
            return listed, {"classes": f"classes= is ignored, since it doesn't suit y. {error}"}

    def _read_labels(
        self, column: NDArray, known: NDArray | None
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
        typed = labels.typed_labels(column[labeled])
        classes = labels.add_classes(known, typed)
        indices[labeled] = labels.class_positions(classes, typed)
        if known is None or len(known) == len(classes):
            return classes, indices, np.full(len(classes), known is None)
        return classes, indices, labels.class_positions(known, classes) < 0


def _doubts_of_declared(schema: Schema, wrong: NDArray, argument: str) -> Doubts:
    return {
        f"declared {name!r}": f"{argument} names {name!r}, but a column's kind is fixed until "
        "fit. To read it so from now on, call drop_columns and add_columns."
        for name in map(schema.name, np.flatnonzero(wrong).tolist())
    }
