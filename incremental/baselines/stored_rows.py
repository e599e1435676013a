"""Raw rows, and a scikit-learn classifier fitted to them."""

from dataclasses import dataclass, replace
from typing import Any, Self
from warnings import catch_warnings, filterwarnings

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.utils.validation import has_fit_parameter

from incremental.baselines.vectors import as_vectors
from incremental.core.metrics import as_probabilities
from incremental.inputs.batch import CheckedBatch
from incremental.inputs.labels import UNLABELED
from incremental.inputs.moments import Moments
from incremental.inputs.table import Table
from incremental.semisupervised import unit_length

SCALINGS = ("standard", "unit", None)


@dataclass(frozen=True)
class StoredRows:
    """Stored rows, unscaled."""

    table: Table
    labels: NDArray[np.intp]
    weights: NDArray[np.float64]
    sources: NDArray[np.intp]
    """(n, 2) Each row's batch, and its position there."""

    @classmethod
    def of(cls, batch: CheckedBatch) -> Self:
        sources = np.column_stack([np.full(len(batch.table), batch.number), batch.positions])
        return cls(replace(batch.table, strings={}), batch.labels, batch.weights, sources)

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, chosen: Any) -> "StoredRows":
        return StoredRows(
            self.table[chosen], self.labels[chosen], self.weights[chosen], self.sources[chosen]
        )

    def __add__(self, newer: "StoredRows") -> "StoredRows":
        """These rows and then the newer ones, which may have more text columns."""
        added = newer.table.codes.shape[1] - self.table.codes.shape[1]
        codes = np.pad(self.table.codes, ((0, 0), (0, added)), constant_values=-1)
        table = replace(
            newer.table,
            numbers=np.vstack([self.table.numbers, newer.table.numbers]),
            codes=np.vstack([codes, newer.table.codes]),
        )
        labels, weights = np.r_[self.labels, newer.labels], np.r_[self.weights, newer.weights]
        return StoredRows(table, labels, weights, np.vstack([self.sources, newer.sources]))


@dataclass(frozen=True)
class Fit:
    """A fitted classifier, and the encoding of the rows that it was given."""

    model: Any
    """None if it was given fewer than two classes."""
    present: NDArray[np.intp]
    """The index in `classes_` of each of its classes."""
    moments: Moments
    scaling: str | None
    width: int

    def vectors(self, table: Table) -> NDArray[np.float64]:
        """Scaled numbers, a gap being its column's mean, then the categories that it knows."""
        if self.scaling == "standard":
            return self.moments.inputs(table)[:, : self.width]
        vectors = as_vectors(table, self.moments)[:, : self.width]
        return unit_length(vectors) if self.scaling == "unit" else vectors

    def probabilities(self, table: Table, n_classes: int) -> NDArray[np.float64]:
        scores = np.zeros((len(table), n_classes))
        if self.model is None or not len(table):
            scores[:, self.present] = 1
        elif hasattr(self.model, "predict_proba"):
            # Label spreading divides 0 by 0 for a row that no label reaches.
            with np.errstate(invalid="ignore"):
                found = self.model.predict_proba(self.vectors(table))
            scores[:, self.present] = np.nan_to_num(found)
        else:
            scores[np.arange(len(table)), self.model.predict(self.vectors(table))] = 1
        return as_probabilities(scores)


def refit(estimator: Any, scaling: str | None, rows: StoredRows, seed: int) -> Fit:
    """A copy of the estimator, fitted to these rows. `seed` fills any `random_state` left None."""
    present = np.unique(rows.labels[rows.labels != UNLABELED])
    moments = Moments.empty(rows.table.numbers.shape[1]).add(rows.table.numbers, rows.weights)
    fit = Fit(None, present, moments, scaling, rows.table.width)
    model, weighted = clone(estimator), (rows.weights != 1).any()
    if weighted and not has_fit_parameter(model, "sample_weight"):
        raise ValueError(f"{type(model).__name__} takes no sample_weight but 0 and 1.")
    if len(present) < 2:
        return fit
    for name, value in model.get_params().items():
        if name.split("__")[-1] == "random_state" and value is None:
            model.set_params(**{name: seed})
    weights = {"sample_weight": rows.weights} if weighted else {}
    with catch_warnings():
        # Self-training says this of every first batch.
        filterwarnings("ignore", "y contains no unlabeled samples")
        return replace(fit, model=model.fit(fit.vectors(rows.table), rows.labels, **weights))


def relabeled(rows: StoredRows, source: NDArray[np.intp]) -> StoredRows:
    """The rows once class k is what class `source[k]` was, less those of dropped classes."""
    places = {old: new for new, old in enumerate(source.tolist())} | {UNLABELED: UNLABELED}
    rows = rows[np.isin(rows.labels, list(places))]
    return replace(rows, labels=np.array([places[old] for old in rows.labels], dtype=np.intp))
