"""From format 2, for the default learner: a new one learns from the old sketch and networks.

Unlike the other migrations it runs today's code, so it puts objects in the tree, and not records.
"""

import math
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from incremental.inputs.batch import CheckedBatch
from incremental.inputs.cells import folded
from incremental.inputs.schema import Schema
from incremental.inputs.table import Table
from incremental.inputs.vocabulary import commonest
from incremental.rehearsal.budget import Budget
from incremental.rehearsal.classifier import SFLClassifier
from incremental.rehearsal.counts import pruned
from incremental.rehearsal.density import RANK, Density
from incremental.rehearsal.distillation import Answers, distilled
from incremental.rehearsal.joining import ROWS, Draws, rehearsed_short_term
from incremental.rehearsal.learner import Learner
from incremental.rehearsal.learning import ENOUGH_SCORES, Settings, learn
from incremental.rehearsal.memory import Memory
from incremental.rehearsal.network import rehearsal_targets
from incremental.rehearsal.pooling import softened
from incremental.rehearsal.recalibration import recalibrated
from incremental.rehearsal.sketch import Sketch
from incremental.storage.parts.common import REPORT, schema_from_format_2
from incremental.storage.parts.old_default import (
    category_counts,
    class_totals,
    drawn_table,
    network_answers,
)
from incremental.storage.trees import Record, Tree

_ARGUMENTS = (
    "n_hidden max_epochs prior half_life self_training unlabeled categorical_features "
    "text_features random_state verbose"
)
_REPORTED = (
    f"{REPORT} members impact_weights guessed n_declined_as_strange n_declined_as_unsure "
    "n_declined_as_surplus"
)
_MOST_ROWS, _MOST_VALUES, _LEAST_A_CLASS = 16_000, 2**23, 30  # of those that are drawn
_TRUST = 0.5  # the old networks' share in a drawn row's target
_FEW_EPOCHS, _EPOCHS = 10, 30  # without them, and with them


def from_format_2(tree: Tree) -> Tree:
    if tree.estimator != "SFLClassifier":
        return tree
    state, old = tree.state, tree.state["learned"]
    whole = Schema(**schema_from_format_2(state["schema"]).fields)
    counts = category_counts(old["sketch"], whole).sum(axis=0)
    kept = commonest(whole, counts, SFLClassifier._max_categories)
    estimator = SFLClassifier(**_arguments(state["settings"]))
    schema = whole.take_categories(kept)
    size = len(state["classes"]), schema
    while estimator.max_megabytes < 2 * estimator._least_megabytes(*size):
        estimator.max_megabytes *= 2

    rng = np.random.default_rng(state["seed"])
    rest = whole, kept, estimator._settings(*size), rng
    student = old["student"] and _relearned(old["student"], *rest)
    memory, columns = Memory(_relearned(old, *rest), student), state["schema"]
    if old["follower"] and estimator.short_term:
        draw = partial(_present_draws, memory.learner, old, schema, kept, rng)
        recent = rehearsed_short_term(memory.learner, schema, draw, estimator._bytes(*size), rng)
        memory = replace(memory, short_term=recent)
    state = state.changed(
        schema=columns.changed(
            categories=tuple(columns["categories"][code] for code in kept),
            category_columns=columns["category_columns"][kept],
            parsed=columns["parsed"][kept],
        ),
        learned=memory,
        history=tuple(map(_report, state["history"])),
        settings=estimator.get_params(),
    )
    parameters = _arguments(tree.parameters) | {"max_megabytes": estimator.max_megabytes}
    return Tree(tree.estimator, parameters, state)


def _arguments(old: dict[str, Any]) -> dict[str, Any]:
    kept = {name: old[name] for name in _ARGUMENTS.split() if name in old}
    return kept | {"short_term": old.get("half_life") is not None}


def _report(old: Record) -> Record:
    fields = {name: old[name] for name in _REPORTED.split()}
    return Record("RehearsalReport", fields | {"clusters": ()})


def _relearned(
    old: Record, whole: Schema, kept: NDArray, settings: Settings, rng: np.random.Generator
) -> Learner:
    """It has codes for the categories that are `kept`, and counts for all."""
    schema, (rows, weights) = whole.take_categories(kept), class_totals(old["sketch"])
    most = min(_MOST_ROWS, _MOST_VALUES / schema.empty_table.width)
    # More draws than rows repeat the few directions that a wide table's rows span.
    a_row = 1 + 7 * rows / (rows + 10 * (5 + len(schema.number_columns)))
    n_drawn = np.maximum(rows * np.minimum(most / rows.sum(), a_row), _LEAST_A_CLASS).astype(int)
    table = drawn_table(old, n_drawn, schema, kept, rng)
    labels, n = np.repeat(np.arange(len(rows)), n_drawn), len(table)
    classes = np.arange(len(rows)), np.ones(len(rows), dtype=bool)
    batch = CheckedBatch(1, table, labels, np.ones(n), np.arange(n), *classes, schema)
    budget = Budget(settings.n_bytes, table, len(rows))
    blank = Learner.blank(table, len(rows), budget.n_hidden(settings.n_hidden), rng)
    first = learn(blank, batch, settings, rng)
    # Few, so that real rows soon outnumber them.
    first = replace(first, reference=first.reference[-ENOUGH_SCORES:])
    learner = _with_taught_network(first, old, math.ceil(2 * most / len(rows)), schema, kept, rng)

    sketch = learner.sketch.faded(rows / n_drawn)
    sketch = replace(sketch, weights=sketch.rows * (weights / rows)[sketch.classes])
    counts, tallies = category_counts(old["sketch"], whole), []
    names = np.array([folded(name) for name in whole.categories], dtype=object)
    for tally in learner.tallies:
        own = whole.coded_columns[whole.category_columns] == tally.column
        of_class, code = np.nonzero(counts * own)
        tallies.append(tally.added(names[code], of_class, counts[of_class, code]))
    counted = pruned(tuple(tallies), budget.n_counts, rows, rng)
    learner = replace(learner.with_sketch(sketch), tallies=counted, n_rows=round(rows.sum()))
    return recalibrated(first, learner)


def _with_taught_network(
    learner: Learner, old: Record, n: int, schema: Schema, kept: NDArray, rng: np.random.Generator
) -> Learner:
    """By n more draws of each class, and the old networks, which have had the real rows.

    Draws alone teach a network little, so without old ones, as for text, the sketch leads the vote.
    """
    rows = class_totals(old["sketch"])[0]
    table, labels = drawn_table(old, np.full(len(rows), n), schema, kept, rng), np.arange(len(rows))
    targets, weights = np.eye(len(rows), dtype=np.float32).repeat(n, axis=0), [0.2, 0.6]
    n_epochs = _FEW_EPOCHS
    if len(old["networks"]["hidden_weights"]):
        trust = _TRUST * (1 - old["untaught"][0] / rows).clip(0, 1)
        targets = rehearsal_targets(labels.repeat(n), network_answers(old, table, kept), trust)
        weights, n_epochs = [0.9, 0.35], _EPOCHS
    pool = replace(learner.pool, weights=np.append(weights, learner.pool.weights[2:]))
    answers = Answers(learner.encoding.vectors(table), targets)
    return distilled(replace(learner, pool=pool), answers, n_epochs, rng)


def _present_draws(
    learner: Learner, old: Record, schema: Schema, kept: NDArray, rng: np.random.Generator
) -> list[Draws]:
    """From the old sketches of the latest rows and of all, labeled much as the old pool would."""
    n_classes, encoding = learner.sketch.n_classes, learner.encoding
    n_each = np.full(n_classes, 2 + ROWS // n_classes)
    recent = drawn_table(old.changed(sketch=old["follower"]["latest"]), n_each, schema, kept, rng)
    labels, one_cluster_each = np.arange(n_classes).repeat(n_each), (np.ones_like(n_each), RANK)
    latest = Sketch.empty(n_classes, encoding.n_numbers, encoding.width).absorbed(
        encoding.vectors(recent), labels, np.ones(len(labels)), one_cluster_each, rng
    )
    density, log_shares = Density.of(latest, encoding), np.log(old["pool"]["masses"][0] + 1)
    *of_long_term, of_latest, of_shares, _ = old["pool"]["weights"]

    def labeled(table: Table) -> Draws:
        opinions = learner.opinions(table)
        logs = sum(of_long_term) * softened(learner.log_probabilities(opinions))
        logs += of_latest * softened(density.log_likelihoods(opinions.vectors))
        return *table.parts, (logs + of_shares * log_shares).argmax(axis=1)

    return [labeled(recent), labeled(drawn_table(old, n_each, schema, kept, rng))]
