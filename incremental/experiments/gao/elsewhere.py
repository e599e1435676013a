"""The published method away from its paper: on tables with few labels, and under steady drift.

The start is the same model after the labeled batch alone. Columns that begin with `chosen_` are
for a setting from `gao_settings`: the best under that drift or, for a table, the best on images.
"""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import balanced_accuracy_score

from incremental.datasets import Batch, few_labels_stream, load_table, rotating_stream
from incremental.experiments import Experiment
from incremental.experiments.gao import choices
from incremental.experiments.steps import hold_out, taught
from incremental.semisupervised import PublishedSVC

MOST_TRAINING_ROWS = 600
MOST_TEST_ROWS = 500


def _table(name: str, seed: int) -> tuple[list[Batch], Batch]:
    X, y = load_table(name)
    n_test = min(MOST_TEST_ROWS, len(y) - MOST_TRAINING_ROWS)
    train, test = hold_out(X, y, seed, n_test, MOST_TRAINING_ROWS)
    stream = few_labels_stream(
        *train, labels_per_class=10, n_unlabeled_batches=6, random_state=seed
    )
    return stream, test


def draw(case: str, seed: int) -> tuple[list[Batch], Batch]:
    if case != "rotating":
        return _table(case, seed)
    # A half turn, in which the classes trade places.
    *stream, test = rotating_stream(rows_per_class=50, random_state=seed)
    return stream, test


def outcome(case: str, stream: list[Batch], test: Batch, **settings: Any) -> dict[str, float]:
    """Mean recall at the start and the end, and the pseudo-labels held and wrong."""
    model = PublishedSVC(scaling=None if case == "rotating" else "unit", **settings)
    start = balanced_accuracy_score(test.truth, model.fit(*stream[0]).predict(test.X))
    held = taught(model, stream[1:]).pseudo_labels_
    truth = [stream[t - 1].truth[row] for t, row in zip(held["batch"], held["row"], strict=True)]
    end = balanced_accuracy_score(test.truth, model.predict(test.X))
    wrong = np.sum(held["label"].to_numpy() != truth)
    return {"start": start, "end": end, "admitted": len(held), "wrong": wrong}


def run(case: str, seed: int) -> pd.DataFrame:
    stream, test = draw(case, seed)
    settings = choices.tuned(case) if case == "rotating" else choices.borrowed(case)
    preset, chosen = (pd.DataFrame([outcome(case, stream, test, **s)]) for s in ({}, settings))
    return preset.join(chosen.add_prefix("chosen_"))


EXPERIMENT = Experiment(
    "Gao et al.'s method on other tables, and under steady drift",
    run,
    runs=30,
    cases=("optdigits", "vehicle", "car", "splice", "rotating"),
    check="optdigits",
)
