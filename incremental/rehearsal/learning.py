"""What a labeled batch does to the default learner. Every step returns a new one."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from incremental.inputs.arrays import ratio
from incremental.inputs.batch import CheckedBatch
from incremental.monitoring.calibration import SCORES_KEPT
from incremental.monitoring.repeats import cell_checksums
from incremental.rehearsal.budget import Budget
from incremental.rehearsal.coarsening import coarse, coarsened
from incremental.rehearsal.coordinates import adapted
from incremental.rehearsal.counts import BYTES_A_COUNT, Tally, kinds_of_term, pruned
from incremental.rehearsal.grouping import LEAST_ROWS
from incremental.rehearsal.learner import Learner
from incremental.rehearsal.novelty import Reference
from incremental.rehearsal.recalibration import with_network
from incremental.rehearsal.relevance import column_relevance, joint_moments
from incremental.rehearsal.training import Rows, n_steps, rehearsed

MANY_VALUES = 64
"""A column of categories is counted once it has had this many."""
STALENESS = 8
"""A batch that adds 1% to a class drops about this percentage of its old scores."""
FOLDS = 8
"""Rows that are held out as a test are at most one in this many of their classes, on average."""
ENOUGH_SCORES = 200
"""Short of these, a batch has more of its rows held out in turn, and stale scores are kept."""


class Settings(NamedTuple):
    n_hidden: int
    max_epochs: int
    n_bytes: float
    half_life: float | None = None
    verbose: bool = False


def learn(
    learner: Learner, batch: CheckedBatch, settings: Settings, rng: np.random.Generator
) -> Learner:
    """Fit the scales, summarize the rows, count their terms, and rehearse."""
    budget = Budget(settings.n_bytes, batch.table, len(batch.classes))
    if not len(batch.table):
        return adapted(learner, batch, rng)
    learner = adapted(faded(learner, batch, settings.half_life), batch, rng)
    rows, before, fresh = encoded(learner, batch), learner.sketch.class_rows, Reference.empty()
    if not batch.is_repeat:
        learner, fresh = summarized(learner, batch, rows, budget, rng)
    known = ratio(before, learner.sketch.class_rows).clip(0, 1)
    steps = n_steps(batch.worth * len(batch.table), 1 - known.min(), settings.max_epochs)
    parts = learner.network, learner.sketch, learner.encoding
    network = rehearsed(*parts, rows, known, steps, rng, settings.verbose)
    return with_network(learner, network, steps, known, fresh)


def kept_share(n_rows: NDArray, half_life: float) -> NDArray[np.float64]:
    """(C,) What is left of a class's past, after this many more of its own rows."""
    return np.asarray(0.5 ** (n_rows / half_life))


def faded(learner: Learner, batch: CheckedBatch, half_life: float | None) -> Learner:
    if half_life is None:
        return learner
    kept = np.maximum(kept_share(batch.new_rows, half_life), 1e-12)
    tallies = tuple(tally.faded(kept) for tally in learner.tallies)
    return replace(learner.with_sketch(learner.sketch.faded(kept)), tallies=tallies)


def encoded(learner: Learner, batch: CheckedBatch) -> Rows:
    """Those of a class with too few rows to hide one are rounded."""
    vectors, plain = learner.encoding.vectors(batch.table), learner.encoding.plain
    exposed = (learner.sketch.class_rows + batch.new_rows < LEAST_ROWS)[batch.labels]
    vectors[exposed, plain] = coarse(vectors[exposed, plain])
    return Rows(vectors, batch.labels, batch.weights)


def counted(
    learner: Learner, batch: CheckedBatch, budget: Budget, rng: np.random.Generator
) -> Learner:
    schema, old = batch.schema, {(t.column, t.kind): at for at, t in enumerate(learner.tallies)}
    many = np.bincount(schema.category_columns, minlength=len(schema.coded_columns)) >= MANY_VALUES
    cells_of = batch.table.strings
    due = [
        (at, kind)
        for at in schema.coded_columns[many].tolist()
        for kind in kinds_of_term(cells_of.get(at, ()))
    ]
    due += [(at, "words") for at in np.unique(schema.number_columns[: schema.n_slots]).tolist()]
    if not (names := list(dict.fromkeys([*old, *due]))):
        return learner
    rows, masses = batch.new_rows, batch.class_totals[1]
    weights = batch.weights * ratio(rows, masses)[batch.labels]
    tallies = [*learner.tallies, *(Tally.empty(*name, len(rows)) for name in names[len(old) :])]
    for at, tally in enumerate(tallies):
        if (cells := cells_of.get(tally.column)) is not None:
            tallies[at] = tally.added(cells, batch.labels, weights)
    kept = pruned(tuple(tallies), budget.n_counts, learner.sketch.class_rows + rows, rng)
    return learner.with_tallies(kept, [old.get(name, -1) for name in names])


def taken_bytes(learner: Learner, budget: Budget) -> int:
    """By the counts, and the network once it is narrow enough. The sketch may have the rest."""
    n_counts, layers = sum(len(tally.keys) for tally in learner.tallies), learner.network.layers
    network = sum(w.nbytes for w in layers) * budget.n_hidden(len(layers[-1])) // len(layers[-1])
    return BYTES_A_COUNT * n_counts + network


def room_of(learner: Learner, class_rows: NDArray, budget: Budget) -> tuple[NDArray, int]:
    return budget.room(class_rows, learner.encoding.width, taken_bytes(learner, budget))


def absorbed(
    learner: Learner,
    batch: CheckedBatch,
    rows: Rows,
    budget: Budget,
    relevance: NDArray,
    rng: np.random.Generator,
) -> Learner:
    """With a batch in the counts, and its encoded `rows` in the sketch."""
    learner = counted(learner, batch, budget, rng)
    room = room_of(learner, learner.sketch.class_rows + batch.new_rows, budget)
    shares = np.broadcast_to(batch.new_shares, len(batch.classes))
    rows = rows._replace(weights=rows.weights * shares[rows.labels])
    sketch = learner.sketch.absorbed(*rows, room, rng, relevance, batch.worth * shares)
    learner = learner.with_sketch(coarsened(sketch, learner.encoding))
    return replace(learner, n_rows=learner.n_rows + round(batch.new_rows.sum()))


def summarized(
    learner: Learner, batch: CheckedBatch, rows: Rows, budget: Budget, rng: np.random.Generator
) -> tuple[Learner, Reference]:
    """The rows are `absorbed`, and novelty's reference drops the scores that they make stale.

    The forecast has scored them already. But where a batch is over a fold of its classes, they
    then seemed stranger than the next row will, so some are scored again, in smaller folds.
    """
    before, counts = learner.sketch.class_rows, batch.new_rows
    old, news = learner.reference, ratio(counts, before + counts)
    n_folds, kept = math.ceil(FOLDS * news[rows.labels].mean()), (1 - news) ** STALENESS
    relevance = column_relevance(joint_moments(learner.sketch, rows.vectors, rows.labels))
    absorb = partial(absorbed, budget=budget, relevance=relevance, rng=rng)
    if n_folds > 1 and not batch.overlaps:
        learner = replace(learner, reference=old.latest(kept))
        return absorbed_and_scored(learner, batch, rows, n_folds, absorb, rng)
    old = old.latest(np.maximum(kept, ENOUGH_SCORES / max(len(old), 1)))
    return absorb(replace(learner, reference=old), batch, rows), Reference.empty()


def dealt(batch: CheckedBatch, n_folds: int, rng: np.random.Generator) -> NDArray[np.intp]:
    """(n,) Each row's fold, evenly by class. Copies would vouch for each other, so share one."""
    originals = pd.factorize(cell_checksums(batch.table))[0]
    lots = batch.labels + rng.random(len(originals))[originals]
    return np.unique(lots, return_inverse=True)[1] % n_folds


def absorbed_and_scored(
    learner: Learner,
    batch: CheckedBatch,
    rows: Rows,
    n_folds: int,
    absorb: Callable[[Learner, CheckedBatch, Rows], Learner],
    rng: np.random.Generator,
) -> tuple[Learner, Reference]:
    """Each fold is scored once the other rows have been absorbed, until there are enough scores.

    The network has no say in them, since it has yet to learn those rows.
    """
    class_rows, n = learner.sketch.class_rows + batch.class_counts, len(rows.labels)
    enough = ENOUGH_SCORES * class_rows[batch.class_counts > 0].sum() / class_rows.sum()
    fresh, folds = Reference.empty(), dealt(batch, n_folds, rng)
    for held in (np.flatnonzero(folds == at) for at in np.unique(folds)):
        trial, others = learner, np.delete(np.arange(n), held)
        if len(others):
            trial = absorb(learner, batch.take(others), rows.take(others))
        known = held[trial.sketch.class_rows[rows.labels[held]] > 0]
        if len(scored := rng.permutation(known)[: SCORES_KEPT // 2]):
            table = batch.table[scored]
            opinions = replace(trial, network=trial.network.silenced()).opinions(table)
            fresh += Reference(trial.scores(table, opinions), rows.labels[scored])
        if len(fresh) >= enough:
            break
    return absorb(trial, batch.take(held), rows.take(held)), fresh
