"""From format 2, for the default learner: a new one learns rows drawn from the old sketch.

Unlike the other migrations it runs today's code, so it puts objects in the tree, and not records.
"""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from incremental.inputs.batch import CheckedBatch
from incremental.inputs.cells import folded
from incremental.inputs.schema import Schema
from incremental.inputs.vocabulary import commonest
from incremental.rehearsal.budget import Budget
from incremental.rehearsal.classifier import SFLClassifier
from incremental.rehearsal.counts import pruned
from incremental.rehearsal.distillation import Answers, distilled
from incremental.rehearsal.learner import Learner
from incremental.rehearsal.learning import ENOUGH_SCORES, Settings, learn
from incremental.rehearsal.memory import Memory
from incremental.rehearsal.sketch import prior_rows
from incremental.storage.parts.common import REPORT, schema_from_format_2
from incremental.storage.parts.old_sketch import category_counts, class_totals, drawn_table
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
_DOUBTED_NETWORK = 0.2  # its weight if the old model had none, as for text. Draws teach little.


def from_format_2(tree: Tree) -> Tree:
    if tree.estimator != "SFLClassifier":
        return tree
    state, old = tree.state, tree.state["learned"]
    whole = Schema(**schema_from_format_2(state["schema"]).fields)
    counts = category_counts(old["sketch"], whole).sum(axis=0)
    kept = commonest(whole, counts, SFLClassifier._max_categories)
    estimator = SFLClassifier(**_arguments(state["settings"]))
    size = len(state["classes"]), whole.take_categories(kept)
    while estimator.max_megabytes < 2 * estimator._least_megabytes(*size):
        estimator.max_megabytes *= 2

    rest = whole, kept, estimator._settings(*size), np.random.default_rng(state["seed"])
    student = old["student"] and _relearned(old["student"], *rest)
    columns = state["schema"]
    state = state.changed(
        schema=columns.changed(
            categories=tuple(columns["categories"][code] for code in kept),
            category_columns=columns["category_columns"][kept],
            parsed=columns["parsed"][kept],
        ),
        learned=Memory(_relearned(old, *rest), student),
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
    a_row = 1 + 7 * rows / (rows + 10 * prior_rows(len(schema.number_columns)))
    n_drawn = np.maximum(rows * np.minimum(most / rows.sum(), a_row), _LEAST_A_CLASS).astype(int)
    table = drawn_table(old, n_drawn, schema, kept, rng)
    labels, n = np.repeat(np.arange(len(rows)), n_drawn), len(table)
    classes = np.arange(len(rows)), np.ones(len(rows), dtype=bool)
    batch = CheckedBatch(1, table, labels, np.ones(n), np.arange(n), *classes, schema)
    budget = Budget(settings.n_bytes, table, len(rows))
    blank = Learner.blank(table, len(rows), budget.n_hidden(settings.n_hidden), rng)
    learner = learn(blank, batch, settings, rng)
    # The network gains from more draws than the sketch does, and from as many of each class.
    n_each = np.full(len(rows), math.ceil(2 * most / len(rows)))
    vectors = learner.encoding.vectors(drawn_table(old, n_each, schema, kept, rng))
    truth = np.eye(len(rows), dtype=np.float32).repeat(n_each, axis=0)
    learner = distilled(learner, Answers(vectors, truth), settings.max_epochs, rng)
    if not len(old["networks"]["hidden_weights"]):
        votes = np.append(_DOUBTED_NETWORK, learner.pool.weights[1:])
        learner = replace(learner, pool=replace(learner.pool, weights=votes))

    sketch = learner.sketch.faded(rows / n_drawn)
    sketch = replace(sketch, weights=sketch.rows * (weights / rows)[sketch.classes])
    counts, tallies = category_counts(old["sketch"], whole), []
    names = np.array([folded(name) for name in whole.categories], dtype=object)
    for tally in learner.tallies:
        own = whole.coded_columns[whole.category_columns] == tally.column
        of_class, code = np.nonzero(counts * own)
        tallies.append(tally.added(names[code], of_class, counts[of_class, code]))
    return replace(
        learner.with_sketch(sketch),
        tallies=pruned(tuple(tallies), budget.n_counts, rows, rng),
        # Few, so that real rows soon outnumber them.
        reference=learner.reference[-ENOUGH_SCORES:],
        n_rows=round(rows.sum()),
    )
