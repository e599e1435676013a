"""Learning from, and predicting on, the partitions of a Dask DataFrame (the `dask` extra)."""

from copy import copy
from typing import Any, TypeVar

import dask
import pandas as pd
from dask.optimization import cull
from sklearn.base import clone
from tqdm import tqdm

from incremental.bayes.classifier import AdditiveNB
from incremental.core.estimator import IncrementalClassifier
from incremental.rehearsal.classifier import SFLClassifier

Model = TypeVar("Model", bound=IncrementalClassifier)
Mergeable = TypeVar("Mergeable", AdditiveNB, SFLClassifier)

_MOST_REPEATS = 1.5  # a small table that every partition is joined with is cheaper to read again


def learn_in_order(
    model: Model, frame: Any, target: str | None = None, *, verbose: bool = False
) -> Model:
    """Give `model.partial_fit` each partition in turn, and return the model.

    The cluster prepares the partitions and the calling process learns from them, holding one at
    a time. A sorted or shuffled frame is persisted first, so that it is computed once.
    `target` names the column of labels; without it the rows are unlabeled. If any
    partition fails, the model stays as it was before the call.
    """
    _check_target(frame, target)
    learner = copy(model)
    for partition in tqdm(_partitions(frame), unit="partition", disable=not verbose):
        _learn(learner, partition.compute(), target)
    model._state = _with_rows(learner)._state
    return model


def learn_and_merge(model: Mergeable, frame: Any, target: str) -> Mergeable:
    """Learn all partitions in parallel, merge them pair by pair into `model`, and return it.

    It takes an `AdditiveNB` or an `SFLClassifier`. The partitions' order plays no
    part, so it does not suit a stream that drifts. Each is learned alone: it needs some labels, and
    a rule of weekdays or months must show within it, so shuffle a frame that is split by date.
    An `SFLClassifier` learns more from few large partitions than from many small ones. If any
    partition fails, the model stays as it was before the call.
    """
    if not isinstance(model, AdditiveNB | SFLClassifier):
        raise TypeError(f"{type(model).__name__} does not merge. Use learn_in_order.")
    _check_target(frame, target)
    blank = clone(model)
    level = [dask.delayed(_learn_anew)(blank, rows, target) for rows in frame.to_delayed()]
    while len(level) > 1:
        pairs = zip(level[::2], level[1::2], strict=False)
        level = [dask.delayed(_merge)(*pair) for pair in pairs] + level[len(level) // 2 * 2 :]
    merged: Mergeable = _merge(model, level[0].compute())
    model.__dict__.update(vars(_with_rows(merged)))  # a merge may rewrite the arguments
    return model


def predict(model: IncrementalClassifier, frame: Any) -> Any:
    """A lazy Dask Series of the model's predictions, as the model is now."""
    meta = pd.Series(model.classes_, name="prediction").iloc[:0]
    return frame.map_partitions(_predict, _sent_once(model), meta=meta)


def predict_proba(model: IncrementalClassifier, frame: Any) -> Any:
    """A lazy Dask DataFrame of probabilities, with a column for each class."""
    meta = pd.DataFrame(columns=model.classes_, dtype=float)
    return frame.map_partitions(_predict_proba, _sent_once(model), meta=meta)


def _partitions(frame: Any) -> list[Any]:
    """To compute one by one, after doing once whatever work most of them share."""
    partitions = frame.to_delayed()
    graph = dict(partitions[0].dask)
    one_by_one = len(partitions) * len(cull(graph, [partitions[-1].key])[0])
    return frame.persist().to_delayed() if one_by_one > _MOST_REPEATS * len(graph) else partitions


def _check_target(frame: Any, target: str | None) -> None:
    if target is not None and not (pd.api.types.is_scalar(target) and target in frame.columns):
        raise ValueError(f"target must be the name of a column of the frame, not {target!r}.")


def _learn(model: Model, rows: pd.DataFrame, target: str | None) -> Model:
    if len(rows) == 0:
        return model
    if target is None:
        return model.partial_fit(rows)
    return model.partial_fit(rows.drop(columns=target), rows[target])


def _learn_anew(blank: Model, rows: pd.DataFrame, target: str) -> Model:
    return _learn(copy(blank), rows, target)


def _merge(one: Mergeable, other: Mergeable) -> Mergeable:
    """A model of empty partitions is unfitted, and adds nothing."""
    if not one.__sklearn_is_fitted__():
        return other
    if not other.__sklearn_is_fitted__():
        return one
    return one.merge(other)


def _with_rows(model: Model) -> Model:
    if not model.__sklearn_is_fitted__():
        raise ValueError("The frame has no rows to learn from.")
    return model


def _sent_once(model: IncrementalClassifier) -> Any:
    return dask.delayed(copy(model), traverse=False)


def _predict(rows: pd.DataFrame, model: IncrementalClassifier) -> pd.Series:
    dtype = pd.Series(model.classes_).dtype  # which an empty partition would not show
    return pd.Series(model.predict(rows), rows.index, dtype, name="prediction")


def _predict_proba(rows: pd.DataFrame, model: IncrementalClassifier) -> pd.DataFrame:
    return pd.DataFrame(model.predict_proba(rows), rows.index, model.classes_)
