"""Drift with labels in the first batch only. Each later batch is predicted, then learned.

COMPOSE labels a batch once it has seen it, so the drifting SVM is scored in that way too.
A run of a real stream draws nine tenths of each batch, and at most 300 rows.
"""

from collections.abc import Callable
from functools import cache, partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import balanced_accuracy_score
from sklearn.preprocessing import StandardScaler

from incremental.datasets import Batch, load_gas_drift, load_table, rotating_stream
from incremental.experiments import Experiment
from incremental.experiments.beyond.unlabeled_rivals import compose
from incremental.semisupervised import SemiSupervisedSVC

drifting = SemiSupervisedSVC.drifting
LEARNERS: dict[str, Callable[..., Any]] = {
    "drifting": drifting,
    "frozen": SemiSupervisedSVC,
    "published": partial(SemiSupervisedSVC.paper, scaling="auto", gamma="auto"),
    "all labels": drifting,
    "three labels": drifting,
    "window 1": partial(drifting, window=1),
    "window 200": partial(drifting, window=200),
}


@cache
def _recorded(name: str) -> list[Batch]:
    if name == "gas-drift":
        return [Batch(batch.X.to_numpy(), batch.truth) for batch in load_gas_drift()]
    X, y = (np.asarray(part) for part in load_table(name))
    cuts = np.arange(200, len(y), 100)
    return list(map(Batch, np.split(X, cuts), np.split(y, cuts)))


def _wandering(rng: np.random.Generator) -> list[Batch]:
    """Four Gaussians in six dimensions, each on a straight course of its own."""
    starts, speeds = rng.normal(0, 1.3, (4, 6)), rng.normal(0, 0.2, (4, 6))
    labels = rng.integers(4, size=(15, 120))
    return [Batch(rng.normal(starts[y] + t * speeds[y]), y) for t, y in enumerate(labels)]


def draw(name: str, seed: int) -> list[Batch]:
    rng = np.random.default_rng(seed)
    if name == "rotating":
        return rotating_stream(rows_per_class=50, random_state=seed)
    if name == "wandering":
        return _wandering(rng)
    stream = []
    for X, y in _recorded(name):
        rows = rng.permutation(len(X))[: min(300, len(X) * 9 // 10)]
        stream.append(Batch(X[rows], np.asarray(y)[rows]))
    return stream


def _shown(name: str, truth: np.ndarray) -> np.ndarray | None:
    """The labels that this learner gets of a later batch."""
    if name == "three labels":
        return np.where(pd.Series(truth).groupby(truth).cumcount() < 3, truth, np.array(None))
    return truth if name == "all labels" else None


def run(case: str, seed: int) -> pd.DataFrame:
    (first, *later), found = draw(case, seed), {}
    for name, make in LEARNERS.items():
        model, before, after = make(random_state=seed).fit(first.X, first.truth), [], []
        for batch in later:
            before.append(model.predict(batch.X))
            if name != "frozen":
                model.partial_fit(batch.X, _shown(name, batch.truth))
            if name == "drifting":
                after.append(model.predict(batch.X))
        found[name, ""] = np.concatenate(before)
        if after:
            found["drifting, batch seen", ""] = np.concatenate(after)

    scaler = StandardScaler().fit(first.X)
    classes, y = np.unique(first.truth, return_inverse=True)
    X, *batches = (scaler.transform(batch.X) for batch in (first, *later))
    for kept, clusters in product((0.15, 0.4, 0.7, 1), (True, False)):
        labels = np.concatenate(list(compose(X, y, batches, kept, clusters)))
        found["COMPOSE", f"kept={kept}, clusters={clusters}"] = classes[labels]
    truth = np.concatenate([batch.truth for batch in later])
    rows = [(*key, balanced_accuracy_score(truth, labels)) for key, labels in found.items()]
    return pd.DataFrame(rows, columns=["estimator", "setting", "mean_recall"])


EXPERIMENT = Experiment(
    "Following drift without labels, beside COMPOSE",
    run,
    runs=5,
    cases=("rotating", "wandering", "keystroke", "gas-drift"),
    check="rotating",
)
