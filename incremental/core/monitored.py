"""Test, then train: a batch is predicted, scored and shown to the monitor before it is learned."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from incremental.core.state import Learned, State
from incremental.inputs.arrays import rearranged
from incremental.inputs.batch import CheckedBatch
from incremental.inputs.labels import UNLABELED, class_positions
from incremental.inputs.layouts import relayout
from incremental.inputs.reading import as_known_to
from incremental.monitoring.alarms import STRANGE
from incremental.monitoring.monitor import Monitor

if TYPE_CHECKING:
    from incremental.core.estimator import IncrementalClassifier

_LEAST_CHANCE = 1e-15  # in the log loss


def monitored(
    learner: "IncrementalClassifier[Learned]", state: State[Learned] | None, batch: CheckedBatch
) -> tuple[Learned | None, CheckedBatch, Monitor | None, dict[str, Any]]:
    """What is learned, the batch and the monitor after the test; and the fields of its report.

    Rows that were learned before are no fair test. A batch of such rows alone is scored, but
    leaves no trace.
    """
    learned = state.learned if state else None
    if not learner._is_watched:
        return learned, batch, None, {}
    monitor = _monitor_for(state, batch)
    batch, is_fair, fingerprints = monitor.fingerprints.check(batch)
    monitor = replace(monitor, fingerprints=fingerprints)
    test = batch.take(is_fair) if batch.overlaps and is_fair.any() else batch
    tested, chances, novelty = _forecast(learner, state, test) if state else (None, None, None)
    findings = _scores(test, chances, novelty)
    if not is_fair.any():
        return learned, batch, monitor, findings
    monitor, alarms = monitor.observe(test, chances, novelty).judge(batch.schema, batch.classes)
    return tested, batch, monitor, findings | {"alarms": alarms}


def _monitor_for(state: State | None, batch: CheckedBatch) -> Monitor:
    """The state's monitor, with a place for each of the batch's classes and columns."""
    if state is None or (monitor := state.monitor) is None:
        return Monitor.empty(len(batch.classes), batch.table)
    if batch.is_new.any():
        monitor = monitor.take_classes(class_positions(state.classes, batch.classes))
    if len(batch.schema.coded_columns) > len(state.schema.coded_columns):
        places = np.arange(batch.schema.n_columns)
        monitor = monitor.take_columns(relayout(state.schema, batch.schema, places))
    return monitor


def _forecast(
    learner: "IncrementalClassifier[Learned]", state: State[Learned], batch: CheckedBatch
) -> tuple[Learned, NDArray, NDArray | None]:
    """The learner's own, which knows neither the batch's new classes nor its new categories."""
    table, labels, source = batch.table, batch.labels, None
    if batch.schema is not state.schema:
        table = as_known_to(state.schema, table)
    if batch.is_new.any():
        source = class_positions(state.classes, batch.classes)
        labels = np.where(labels == UNLABELED, UNLABELED, source[labels])
    forecast = learner._answering(state)._forecast
    learned, chances, novelty = forecast(state.learned, table, labels, batch.weights)
    return learned, chances if source is None else rearranged(chances, source, 1), novelty


def _scores(
    batch: CheckedBatch, chances: NDArray | None, novelty: NDArray | None
) -> dict[str, Any]:
    """The fields of a `Report` that say how the forecast did."""
    n_classes, rows = len(batch.classes), np.flatnonzero(batch.labels != UNLABELED)
    scores: dict[str, Any] = {"recall_before": (None,) * n_classes}
    if novelty is not None:
        scores["stranger_share"] = float(np.mean(novelty > STRANGE))
    if chances is None or not len(rows):
        return scores
    labels, weights = batch.labels[rows], batch.weights[rows]
    is_hit = chances.argmax(axis=1)[rows] == labels
    totals, hits = (np.bincount(labels, w, n_classes).tolist() for w in (weights, weights * is_hit))
    recalls = (hit / total if total else None for hit, total in zip(hits, totals, strict=True))
    scores |= {"recall_before": tuple(recalls), "accuracy_before": sum(hits) / sum(totals)}
    if (known := weights * ~batch.is_new[labels]).any():
        losses = -np.log(np.maximum(chances[rows, labels], _LEAST_CHANCE))
        scores["log_loss_before"] = float(known @ losses / known.sum())
    return scores
