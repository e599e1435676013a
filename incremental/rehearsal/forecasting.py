"""Test, then train: rows that the members have yet to learn show how far to trust each."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from incremental.inputs.batch import CheckedBatch
from incremental.inputs.labels import UNLABELED
from incremental.inputs.table import Table
from incremental.monitoring.alarms import CALIBRATION_ROWS, STRANGE
from incremental.rehearsal.copies import without_copies
from incremental.rehearsal.learner import Learner
from incremental.rehearsal.learning import FOLDS, Settings, dealt, learn
from incremental.rehearsal.memory import Memory
from incremental.rehearsal.network import class_offsets
from incremental.rehearsal.novelty import Reference
from incremental.rehearsal.recalibration import recalibrated
from incremental.rehearsal.training import batch_shares

LEAST_TEST = 25
"""Fewer rows would hardly move the weights, and teach more in the first part."""

_TESTED_VALUES = 2**19  # rows times classes, of those that the members are weighed by


def tested(learner: Learner, opinions: NDArray, labels: NDArray, weights: NDArray) -> Learner:
    """With the members weighed by their `opinions` of rows that they have not learned."""
    # As in training, a class counts by the root of its weight, so that rare ones have a say.
    total, weights = weights.sum(), weights / np.sqrt(np.bincount(labels, weights)[labels])
    masses = np.bincount(labels, weights, learner.sketch.n_classes)
    offsets = class_offsets(batch_shares(masses, len(labels), learner.sketch.class_weights))
    pool = learner.pool.tested(opinions, labels, total * weights / weights.sum(), offsets)
    return replace(learner, pool=pool)


def forecast(
    memory: Memory, table: Table, labels: NDArray, weights: NDArray
) -> tuple[Memory, NDArray, NDArray | None]:
    """The memory once these rows have tested it; and their logs under equal priors, and novelty."""
    own, logs, strangeness, kept = memory.learner, [], [], []
    known = np.flatnonzero(labels != UNLABELED)
    known = known[:: 1 + len(known) * own.sketch.n_classes // _TESTED_VALUES]
    is_tested, start = np.isin(np.arange(len(table)), known), 0
    for chunk in table.chunks():
        opinions = own.opinions(chunk)
        recent = memory.recent(chunk, opinions)
        logs.append(memory.logs(chunk, opinions, recent))
        strangeness.append(own.scores(chunk, opinions))
        rows = is_tested[start : (start := start + len(chunk))]
        kept.append((opinions.logs[rows], recent[rows]))
    scores = np.hstack(strangeness)
    novelty = own.reference.novelty(scores) if len(own.reference) >= CALIBRATION_ROWS else None
    if len(known):
        of_own, recent = map(np.vstack, zip(*kept, strict=True))
        truth = labels[known], own.worth(weights[known]) * weights[known] / weights[known].mean()
        # A batch of strangers, as in other units, says little of the members on usual rows.
        if novelty is None or np.median(novelty[known]) <= STRANGE:
            own = tested(own, of_own, *truth)
        own = replace(own, reference=own.reference + Reference(scores[:, known], labels[known]))
        memory = memory.with_short_term(lambda short_term: short_term.tested(recent, *truth))
    return replace(memory, learner=own), np.vstack(logs), novelty


def learn_and_test(
    learner: Learner, batch: CheckedBatch, settings: Settings, rng: np.random.Generator
) -> Learner:
    """A batch that dwarfs all before it, as the first does, keeps one fold back as a test.

    Or else the weights would know nothing of the members that it has made.
    """
    batch = without_copies(batch)
    if len(batch.table) > FOLDS * learner.n_rows:
        held = dealt(batch, FOLDS, rng) == FOLDS - 1
        held &= np.bincount(batch.labels, ~held)[batch.labels] >= FOLDS - 1
        if held.sum() >= LEAST_TEST:
            learner, batch = learn(learner, batch.take(~held), settings, rng), batch.take(held)
            weighed = forecast(Memory(learner), batch.table, batch.labels, batch.weights)[0].learner
            learner = recalibrated(replace(weighed, pool=learner.pool), weighed)
    return learn(learner, batch, settings, rng)
