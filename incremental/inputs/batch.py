"""A batch once it has been read: its table, its labels and its weights."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from incremental.inputs.labels import UNLABELED
from incremental.inputs.schema import Schema
from incremental.inputs.table import MAX_MAGNITUDE, Table

_SMALL_WEIGHT = 0.1


@dataclass(frozen=True)
class CheckedBatch:
    """One batch, ready to learn. Its arrays are copies, and rows of weight zero are gone."""

    number: int
    """From 1."""
    table: Table
    labels: NDArray[np.intp]
    """(n,) Indices into `classes`, or `UNLABELED`."""
    weights: NDArray[np.float64]
    """(n,) Positive."""
    positions: NDArray[np.intp]
    """(n,) Where each row stood in the caller's X."""
    classes: NDArray
    """(C,) Every class known, this batch's included."""
    is_new: NDArray[np.bool_]
    """(C,) The classes that arrive with this batch."""
    schema: Schema
    new_shares: NDArray[np.float64] | float = 1.0
    """(C,) Of each class's rows, those that the model has not learned before."""
    worth: float = 1.0
    """What each row counts for as evidence: under 1 if the whole batch has been made light."""

    @classmethod
    def empty(cls, schema: Schema, n_classes: int) -> "CheckedBatch":
        """No rows, of classes that have only numbers for names."""
        return cls.unlabeled(schema.empty_table, schema, np.arange(n_classes), number=0)

    @classmethod
    def unlabeled(
        cls, table: Table, schema: Schema, classes: NDArray, number: int
    ) -> "CheckedBatch":
        return cls(
            number=number,
            table=table,
            labels=np.full(len(table), UNLABELED),
            weights=np.ones(len(table)),
            positions=np.arange(len(table)),
            classes=classes,
            is_new=np.zeros(len(classes), dtype=bool),
            schema=schema,
        )

    def take(self, rows: Any) -> "CheckedBatch":
        return replace(
            self,
            table=self.table[rows],
            labels=self.labels[rows],
            weights=self.weights[rows],
            positions=self.positions[rows],
        )

    @cached_property
    def class_totals(self) -> NDArray[np.float64]:
        """(2, C) Each class's rows, and their weight."""
        shifted, size = self.labels - UNLABELED, len(self.classes) + 1
        return np.array([np.bincount(shifted, w, size)[1:] for w in (None, self.weights)], float)

    @cached_property
    def class_counts(self) -> NDArray[np.intp]:
        return self.class_totals[0].astype(np.intp)

    @property
    def new_rows(self) -> NDArray[np.float64]:
        """(C,) What the batch adds to each class's rows."""
        return self.worth * self.new_shares * self.class_totals[0]

    @property
    def overlaps(self) -> bool:
        """Whether some rows have been learned before, so that they are no test of the model."""
        return bool(np.min(self.new_shares) < 1)

    @property
    def is_repeat(self) -> bool:
        """Whether all have."""
        return not np.any(self.new_shares)

    @property
    def is_labeled(self) -> bool:
        """Whether every row is."""
        return UNLABELED not in self.labels.tolist()


def read_weights(sample_weight: Any, n_rows: int) -> NDArray[np.float64]:
    if sample_weight is None:
        return np.ones(n_rows)
    try:
        weights = np.ma.asarray(sample_weight, dtype=np.float64).filled(np.nan)
    except (TypeError, ValueError) as error:
        raise ValueError(f"sample_weight must hold numbers ({error}).") from None
    except OverflowError:
        weights = np.array(np.inf)
    if weights.ndim == 0:
        weights = np.full(n_rows, weights)
    if weights.shape != (n_rows,):
        raise ValueError(f"sample_weight has shape {weights.shape}, but X has {n_rows} rows.")
    if not (np.isfinite(weights) & (weights >= 0)).all():
        raise ValueError("sample_weight must be finite and not negative.")
    if weights.max(initial=0) > MAX_MAGNITUDE:
        raise ValueError(f"sample_weight is beyond {MAX_MAGNITUDE:g}. Divide it by its mean.")
    return weights


def weights_as_rows(weights: NDArray, unit: float | None) -> tuple[NDArray[np.float64], float]:
    """Weights of which 1 is a row; and the `unit`, which a model's first batch sets.

    Weights that sum to 1 are shares of their batch. If the first weights are all tiny, their mean
    stands for a row from then on.
    """
    if len(weights) > 1 and abs(weights.sum() - 1) < 1e-6 and weights.max() < 1:
        return weights * len(weights), unit or 1.0
    if unit is None:
        unit = float(weights.mean()) if 0 < weights.max(initial=0) < _SMALL_WEIGHT else 1.0
    return weights / unit, unit
