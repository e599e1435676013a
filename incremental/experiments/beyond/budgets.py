"""Score against bytes: the default learner, and boosting on as many rows as fit in as many."""

import gzip
from typing import Any

import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier

from incremental.baselines import KeepEveryRow
from incremental.datasets import Batch
from incremental.experiments import Experiment
from incremental.experiments.contest import problems
from incremental.experiments.contest.peers import balanced_sample
from incremental.experiments.steps import file_bytes, taught
from incremental.rehearsal.classifier import SFLClassifier

MEGABYTES = (0.15, 0.4, 8.0)
FEWER_BYTES = (10_000, 30_000)
"""Too few for the default learner, so only the reservoir is tried."""


def ours(case: str, megabytes: float, train: Batch, test: Batch, seed: int) -> dict[str, float]:
    model = SFLClassifier(max_megabytes=megabytes, random_state=seed)
    taught(model, problems.stream(case, train, seed))
    size = {"max_megabytes": megabytes, "bytes": file_bytes(model)}
    return size | problems.scored(case, model.predict(test.X), test.truth)


def packed_bytes(X: pd.DataFrame, y: Any) -> int:
    return len(gzip.compress(X.assign(label=y).to_csv(index=False).encode(), 6))


def reservoir(case: str, n_rows: int, train: Batch, test: Batch, seed: int) -> dict[str, float]:
    """The trees can be refitted from the rows, so they cost it nothing."""
    kept = balanced_sample(train.truth, n_rows, seed)
    X, y = train.X.iloc[kept], train.truth[kept]
    trees = HistGradientBoostingClassifier(l2_regularization=1, class_weight="balanced")
    predicted = KeepEveryRow(trees, random_state=seed).fit(X, y).predict(test.X)
    size = {"rows": n_rows, "bytes": packed_bytes(X, y)}
    return size | problems.scored(case, predicted, test.truth)


def run(case: str, seed: int) -> pd.DataFrame:
    train, test = problems.split(case, seed)
    models = pd.DataFrame([ours(case, size, train, test, seed) for size in MEGABYTES])
    n, sizes = len(train.truth), [*FEWER_BYTES, *models["bytes"]]
    a_row = packed_bytes(*train) / n
    counts = sorted({min(int(size / a_row), n) for size in sizes})
    kept = pd.DataFrame([reservoir(case, count, train, test, seed) for count in counts])
    return pd.concat([models.assign(estimator="ours"), kept.assign(estimator="reservoir")])


EXPERIMENT = Experiment(
    "Score against bytes, beside a reservoir of rows", run, 1, ("optdigits", "magic", "diamonds")
)
