"""Self-training with one label in twenty, while classes come and go."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import product
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.semi_supervised import SelfTrainingClassifier

from incremental.datasets import Batch, class_stream
from incremental.experiments import Experiment
from incremental.experiments.beyond import not_forgetting_tasks as tasks
from incremental.experiments.beyond.unlabeled_rivals import mixture_by_em
from incremental.experiments.claims import Estimate
from incremental.experiments.steps import taught
from incremental.experiments.summaries import best_by_case
from incremental.rehearsal import guessing, self_training
from incremental.rehearsal.classifier import SFLClassifier

SHARE = 0.05
FIRST_LABELS = 3
"""Of each class, which are always shown."""
OTHERS = "wine", "breast cancer", "moons", "nested shells"
"""Problems on which no constant of the self-training was chosen."""

Stream = list[tuple[Any, Any]]


def partly_labeled(train: Batch, seed: int) -> Stream:
    """The shifting schedule, with None in place of most labels."""
    stream = class_stream(train.X, train.truth, "shifting", random_state=seed)
    y = pd.Series(np.concatenate([batch.truth for batch in stream]))
    shown = np.random.default_rng(seed).random(len(y)) < SHARE
    labels = y.to_numpy(object, copy=True)
    labels[~shown & (y.groupby(y).cumcount() >= FIRST_LABELS)] = None
    ends = np.cumsum([len(batch.truth) for batch in stream])
    return list(zip([batch.X for batch in stream], np.split(labels, ends[:-1]), strict=True))


def labels_only(stream: Stream) -> Stream:
    return [(X[pd.notna(y)], y[pd.notna(y)]) for X, y in stream if pd.notna(y).any()]


@contextmanager
def plain_pseudo_labels() -> Iterator[None]:
    """No forest and no neighbors, and a pseudo-label counts as much as a true one."""
    alone: dict[str, Any] = {
        "grown_forest": lambda *_: lambda vectors: None,
        "joint_opinion": lambda teacher, _: teacher,
        "with_neighbors": lambda vectors, chances, *_: (chances, np.zeros(len(chances))),
    }
    with patch.multiple(guessing, **alone), patch.object(self_training, "GUESS_WEIGHT", 1):
        yield


def peers(stream: Stream, test: Batch) -> Iterator[tuple[str, str, NDArray]]:
    """The predictions of each peer and setting. They get all the rows at once."""
    tables, labels = zip(*stream, strict=True)
    rows = pd.concat(map(pd.DataFrame, [*tables, test.X]), ignore_index=True)
    y, classes = pd.factorize(np.concatenate(labels))
    numbers = rows.select_dtypes("number").apply(np.arcsinh)
    rows[numbers.columns] = (numbers - numbers[: len(y)].mean()) / numbers[: len(y)].std()
    X = np.nan_to_num(pd.get_dummies(rows).to_numpy(float), posinf=0, neginf=0)
    for C in 0.1, 1, 10:
        logistic = LogisticRegression(C=C, class_weight="balanced", tol=1e-2, max_iter=500)
        model = SelfTrainingClassifier(logistic, max_iter=5).fit(X[: len(y)], y)
        yield "self-training, all rows", f"C={C}", classes[model.predict(X[len(y) :])]
    for tied, weight in product((True, False), (0.1, 1)):
        found = mixture_by_em(X, y, tied, weight)[len(y) :]
        yield "EM, all rows", f"tied={tied}, weight={weight}", classes[found]


def run(case: str, seed: int) -> pd.DataFrame:
    train, test = tasks.split(case, seed)
    stream = partly_labeled(train, seed)

    def predictions(preset: Any, batches: Stream) -> NDArray:
        return np.asarray(taught(preset(random_state=seed), batches).predict(test.X))

    found = [
        ("semisupervised", "default", predictions(SFLClassifier.semisupervised, stream)),
        ("labels only", "default", predictions(SFLClassifier, labels_only(stream))),
        *peers(stream, test),
    ]
    with plain_pseudo_labels():
        plain = predictions(SFLClassifier.semisupervised, stream)
    rows = [
        (name, setting, balanced_accuracy_score(test.truth, labels.tolist()))
        for name, setting, labels in [*found, ("plain pseudo-labels", "default", plain)]
    ]
    return pd.DataFrame(rows, columns=["estimator", "setting", "mean_recall"])


def best_scores(runs: pd.DataFrame) -> pd.DataFrame:
    """Mean recall (%) by case and learner. A peer has its best setting for each case."""
    best = best_by_case(runs, "mean_recall")
    return 100 * best.loc[runs["case"].unique()].rename_axis(index=None, columns=None)


def leads(scores: pd.DataFrame) -> pd.DataFrame:
    """Ours over each other column of `best_scores`, and the tables on which it is ahead."""
    gains = scores.drop(columns="semisupervised").rsub(scores["semisupervised"], axis=0)
    found = {name: str(Estimate.of(own, "+.1f")) for name, own in gains.items()}
    return pd.DataFrame({"our lead": found, f"ahead, of {len(gains)}": (gains > 0).sum()})


EXPERIMENT = Experiment(
    "Self-training with one label in twenty, beside peers that keep all rows",
    run,
    runs=3,
    cases=tasks.TABLES + OTHERS,
    check="wine",
)
