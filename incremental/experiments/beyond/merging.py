"""Five sites with different classes: their merged models against one model of all their batches."""

from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin
from sklearn.metrics import balanced_accuracy_score

from incremental.experiments import Experiment
from incremental.experiments.beyond import not_forgetting_tasks as tasks
from incremental.experiments.steps import taught
from incremental.rehearsal.classifier import SFLClassifier

N_SITES = 5
CLASS_SHARE = 1 / 2
"""Of the classes, which each site has."""


def site_rows(y: NDArray, rng: np.random.Generator) -> list[NDArray]:
    """Each site draws its classes, and a class's rows are dealt among the sites that have it."""
    classes = np.unique(y)
    count = max(1, round(CLASS_SHARE * len(classes)))
    has = np.array([rng.permutation(len(classes)) < count for _ in range(N_SITES)])
    sites = np.empty(len(y), dtype=int)
    for label, among in zip(classes, has.T, strict=True):
        rows = rng.permutation(np.flatnonzero(y == label))
        owners = np.flatnonzero(among) if among.any() else rng.integers(N_SITES, size=1)
        sites[rows] = np.resize(owners, len(rows))
    return [np.flatnonzero(sites == site) for site in np.unique(sites)]


@dataclass(frozen=True)
class AveragedVotes(ClassifierMixin):
    """The obvious rival of a merge: a class's mean probability at the sites that know it."""

    models: list[SFLClassifier]

    @property
    def classes_(self) -> NDArray:
        return np.unique(np.concatenate([model.classes_ for model in self.models]))

    def predict(self, X: Any) -> NDArray:
        votes = pd.concat(pd.DataFrame(m.predict_proba(X), columns=m.classes_) for m in self.models)
        return self.classes_[votes.groupby(level=0).mean()[self.classes_].to_numpy().argmax(axis=1)]


def run(case: str, seed: int) -> pd.DataFrame:
    train, test = tasks.split(case, seed)
    X, y = pd.DataFrame(train.X), np.asarray(train.truth)
    batches = [(X.iloc[rows], y[rows]) for rows in site_rows(y, np.random.default_rng(seed))]
    sites = [SFLClassifier(random_state=seed).fit(*batch) for batch in batches]
    models: dict[str, Any] = {
        "merged": reduce(SFLClassifier.merge, sites),
        "one model": taught(SFLClassifier(random_state=seed), batches),
        "averaged votes": AveragedVotes(sites),
    }
    recalls = {
        name: balanced_accuracy_score(test.truth, model.predict(test.X))
        for name, model in models.items()
    }
    return pd.DataFrame({"estimator": list(recalls), "mean_recall": list(recalls.values())})


EXPERIMENT = Experiment(
    "Five sites' merged models against one model that saw all their batches",
    run,
    runs=3,
    cases=("car", "optdigits", "page-blocks", "soybean", "vehicle", "king-rook", "magic"),
)
