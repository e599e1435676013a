"""What one odd batch costs, with scales that recover and with scales that are frozen."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.metrics import balanced_accuracy_score

from incremental.bayes.classifier import AdditiveNB
from incremental.core.estimator import IncrementalClassifier
from incremental.datasets import Batch, class_stream
from incremental.experiments import Experiment
from incremental.experiments.beyond import not_forgetting_tasks as tasks
from incremental.semisupervised import SemiSupervisedSVC
from incremental.sfl import SFLClassifier

N_BATCHES = 6
MOST_ROWS = 1200  # of a table, which keeps the runs short


class FrozenSFL(SFLClassifier):
    """The default SFL, but for this: it keeps its first scales for life."""

    _rescaled: Any = IncrementalClassifier._rescaled


class FrozenSVC(SemiSupervisedSVC):
    """The same for the SVM."""

    _rescaled: Any = IncrementalClassifier._rescaled


def odd_streams(batches: list[Batch]) -> dict[str, list[Batch]]:
    """The stream as it is, and with each of five accidents."""
    (X, y), *later = batches
    center, spread = np.nanmean(X, axis=0), np.nanstd(X, axis=0)
    singles = [Batch(np.where(row == 1, 9999, X[[row]]), y[[row]]) for row in range(4)]
    third = Batch(1000 * batches[2].X, batches[2].y)
    return {
        "none": batches,
        "first batch × 1000": [Batch(1000 * X, y), *later],
        "first batch far away": [Batch(X + 1e5 * spread, y), *later],
        "first batch too tight": [Batch(center + 1e-6 * (X - center), y), *later],
        "9999 in four single rows": [*singles, *batches],
        "third batch × 1000": [*batches[:2], third, *later[2:]],
    }


def was_rescaled(model: Any) -> bool:
    learned = model._state.learned
    if isinstance(model, SemiSupervisedSVC):
        return bool(learned.scaler.revised_at.any())
    return isinstance(model, SFLClassifier) and bool(learned.tails.revised.any())


def run(case: str, seed: int) -> pd.DataFrame:
    train, test = tasks.split(case, seed)
    X, y = _numbers(train.X)[:MOST_ROWS], train.truth[:MOST_ROWS]
    rows = []
    streams = odd_streams(class_stream(X, y, n_batches=N_BATCHES, random_state=seed))
    for accident, stream in streams.items():
        models: dict[str, Any] = {
            "SFL": SFLClassifier(random_state=seed),
            "SFL, frozen": FrozenSFL(random_state=seed),
            "SVM": SemiSupervisedSVC(random_state=seed),
            "SVM, frozen": FrozenSVC(random_state=seed),
            "naive Bayes": AdditiveNB(),
        }
        for name, model in models.items():
            for batch in stream:
                model.partial_fit(*batch)
            predicted = model.predict(_numbers(test.X))
            rows.append(
                {
                    "accident": accident,
                    "estimator": name,
                    "mean_recall": balanced_accuracy_score(test.truth, predicted),
                    "alarmed": any(report.alarms for report in model.history_),
                    "rescaled": was_rescaled(model),
                }
            )
    return pd.DataFrame(rows)


def _numbers(X: Any) -> NDArray[np.float64]:
    return np.asarray(X, dtype=float)


EXPERIMENT = Experiment(
    "What an odd batch costs, with and without scales that recover",
    run,
    runs=3,
    cases=("wine", "breast cancer", "vehicle", "page-blocks"),
    check="wine",
)
