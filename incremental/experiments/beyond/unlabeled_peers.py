"""The default semi-supervised SVM against what a user would pick instead.

The peers keep every row and are fitted once, to one-hot text and standardized numbers (pixels
stay as they are). The semi-supervised ones run at several settings each. The default reads the raw
batches, one at a time.
"""

from collections.abc import Iterator
from itertools import product
from typing import Any
from warnings import catch_warnings, simplefilter

import numpy as np
import pandas as pd
from sklearn.calibration import CalibratedClassifierCV
from sklearn.decomposition import PCA
from sklearn.metrics import balanced_accuracy_score
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import StandardScaler
from sklearn.semi_supervised import LabelSpreading, SelfTrainingClassifier
from sklearn.svm import SVC

from incremental.datasets import Batch
from incremental.experiments import Experiment
from incremental.experiments.beyond.unlabeled_rivals import mixture_by_em
from incremental.experiments.beyond.unlabeled_streams import FRESH, TABLES, draw, joined
from incremental.experiments.steps import taught
from incremental.semisupervised import SemiSupervisedSVC

IMAGES = ("mstar", "faces", "optdigits", "fashion")


def _encoded(case: str, batches: list[Batch]) -> np.ndarray:
    """All rows as numbers, scaled by those of every batch but the last."""
    X = joined(batches).X
    if case in IMAGES:
        return np.asarray(X, dtype=float)
    numbers, text = X.select_dtypes("number"), X.select_dtypes(exclude="number")
    parts = [pd.get_dummies(text).to_numpy(float)] if text.shape[1] else []
    if numbers.shape[1]:
        scaler = StandardScaler().fit(numbers[: -len(batches[-1].X)])
        parts.append(np.nan_to_num(scaler.transform(numbers)))
    return np.hstack(parts)


def _peers(X: np.ndarray, y: np.ndarray, shown: np.ndarray) -> Iterator[tuple[str, str, Any]]:
    """Each peer's name, setting and predictions for the rows of X after those of `shown`."""
    n = len(shown)
    values = rbf_kernel(X, X[:n], gamma=1 / (X.shape[1] * X[:n][shown].var()))
    numbers, partial = np.arange(len(X))[:, None], np.where(shown, y[:n], -1)

    def svm(**options: Any) -> SVC:
        def look_up(rows: np.ndarray, others: np.ndarray) -> np.ndarray:
            return values[np.ix_(rows[:, 0].astype(int), others[:, 0].astype(int))]

        return SVC(C=10, kernel=look_up, **options)

    train, test = numbers[:n], numbers[n:]
    supervised = svm().fit(train[shown], y[:n][shown]).predict(test)
    yield "SVC on the labels", "", supervised
    yield "SVC on all labels", "", svm(class_weight="balanced").fit(train, y[:n]).predict(test)
    for threshold in 0.6, 0.75, 0.9:
        calibrated = CalibratedClassifierCV(svm(), cv=3, ensemble=False)
        trainer = SelfTrainingClassifier(calibrated, threshold=threshold, max_iter=3)
        yield "self-training", f"threshold={threshold}", trainer.fit(train, partial).predict(test)
    for k, alpha in product((4, 10, 25), (0.2, 0.9)):
        spreading = LabelSpreading("knn", n_neighbors=k, alpha=alpha, max_iter=200)
        with catch_warnings():
            simplefilter("ignore", RuntimeWarning)  # rows that no label reaches divide 0 by 0
            shares = spreading.fit(X[:n], partial).predict_proba(X[n:])
        # Left alone, those rows would all go to whichever class sorts first.
        predicted = np.where(np.isnan(shares).any(axis=1), supervised, shares.argmax(axis=1))
        yield "label spreading", f"k={k}, alpha={alpha}", predicted
    points = PCA(min(64, X.shape[1]), random_state=0).fit(X[:n]).transform(X)
    for axes, tied, weight in product((8, 24, 64), (True, False), (0.1, 1)):
        predicted = mixture_by_em(points[:, :axes], partial, tied, weight)
        yield "mixture by EM", f"axes={axes}, tied={tied}, weight={weight}", predicted[n:]


def _scored(name: str, model: SemiSupervisedSVC, test: Batch) -> dict[str, Any]:
    probabilities = model.predict_proba(test.X)
    return {
        "estimator": name,
        "mean_recall": balanced_accuracy_score(test.truth, model.predict(test.X)),
        "accuracy": np.mean(model.classes_[probabilities.argmax(axis=1)] == test.truth),
        "confidence": probabilities.max(axis=1).mean(),
    }


def run(case: str, seed: int) -> pd.DataFrame:
    stream, test = draw(case, seed)
    labeled = [batch for batch in stream if batch.y is not None]
    default = taught(SemiSupervisedSVC(random_state=seed), stream)
    poll = [report for report in default.history_ if report.views][-1]
    alone = taught(SemiSupervisedSVC(random_state=seed), labeled)
    rows = [
        _scored("default", default, test) | dict(zip(poll.views, poll.view_weights, strict=True)),
        _scored("default, labels only", alone, test),
    ]

    X = _encoded(case, [*stream, test])
    y = np.unique(joined([*stream, test]).truth, return_inverse=True)[1]
    shown = np.concatenate([np.full(len(batch.X), batch.y is not None) for batch in stream])
    *pieces, last = np.split(np.arange(len(y)), np.cumsum([len(batch.X) for batch in stream]))
    plain = [Batch(X[piece], y[piece], hidden=not shown[piece[0]]) for piece in pieces]
    paper = taught(SemiSupervisedSVC.paper(random_state=seed), plain)
    rows.append(_scored("published", paper, Batch(X[last], y[last])))
    for name, setting, predicted in _peers(X, y, shown):
        recall = balanced_accuracy_score(y[last], predicted)
        rows.append({"estimator": name, "setting": setting, "mean_recall": recall})
    return pd.DataFrame(rows)


EXPERIMENT = Experiment(
    "The default semi-supervised SVM against its peers, with few labels",
    run,
    runs=5,
    cases=("mstar", "faces", *TABLES, *FRESH),
    check="vehicle",
)
