"""The learners of Gao et al.'s experiments."""

from collections.abc import Callable
from itertools import product
from typing import Any, Self

import numpy as np
from sklearn.calibration import CalibratedClassifierCV
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.semi_supervised import LabelSpreading, SelfTrainingClassifier
from sklearn.svm import SVC

from incremental.baselines import EmaraStyle, KeepEveryRow
from incremental.datasets import Batch
from incremental.experiments.steps import taught
from incremental.inputs.labels import UNLABELED
from incremental.semisupervised import PublishedSVC

PUBLISHED = PublishedSVC()
LAST_BATCHES = 3
"""With no test set, the final accuracy is the mean over this many batches."""

FIRST_TUNING_SEED = 1000
"""Settings are chosen on seeds from here up, and scored on seeds from 0."""
NO_LIMIT = 1e6
"""A ρ at which every row passes the distance test."""
RHOS = 1, 1.1, 1.2, 1.5, 2, NO_LIMIT
COSTS = 10, 1, 3, 100
"""The preset's comes first, so that it wins a tie."""
RIVAL_GRIDS: dict[str, dict[str, dict[str, Any]]] = {
    "Emara-style": {
        f"C = {C}, share {share}": {"C": C, "share": share}
        for C, share in product(COSTS, (0.25, 0.5, 0.75, 0.9, 1.0))
    },
    "self-training": {
        f"C = {C}, threshold {threshold}": {"C": C, "threshold": threshold}
        for C, threshold in product(COSTS, (0.6, 0.75, 0.9))
    },
    "label spreading": {
        f"{k} neighbors, alpha {alpha}": {"n_neighbors": k, "alpha": alpha}
        for k, alpha in product((3, 5, 10, 20, 40), (0.2, 0.8, 0.95))
    },
}
"""The settings that each rival may take, by name."""

Kernel = Callable[[np.ndarray, np.ndarray], np.ndarray]
Run = tuple[list[Batch], Batch | None]
SharedRun = tuple[Kernel, list[Batch], Batch | None]


def rho_name(rho: float) -> str:
    """The name, in the results, of the tuned learner with its ρ changed to this."""
    return "ρ = ∞" if rho == NO_LIMIT else f"ρ = {rho:g}"


def labels_only_name(C: float) -> str:
    return "labels only" if C == PUBLISHED.C else f"labels only, C = {C:g}"


def svm(kernel: Kernel | str, C: float = PUBLISHED.C) -> SVC:
    return SVC(kernel=kernel, C=C, gamma=PUBLISHED.gamma)


def emara_style(kernel: Kernel, C: float, share: float) -> EmaraStyle:
    return EmaraStyle(svm(kernel, C), share=share, scaling=None)


def self_training(kernel: Kernel, C: float, threshold: float) -> KeepEveryRow:
    calibrated = CalibratedClassifierCV(svm(kernel, C), cv=3, ensemble=False)
    return KeepEveryRow(SelfTrainingClassifier(calibrated, threshold=threshold), scaling=None)


class SpreadingOrSVM(LabelSpreading):
    """Label spreading in which the SVM on the labels answers for a row that no label reaches.

    scikit-learn gives such a row no probabilities, and then names whichever class sorts first.
    """

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.svm_ = svm("rbf").fit(X[y != UNLABELED], y[y != UNLABELED])
        return super().fit(X, y)

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        with np.errstate(invalid="ignore"):
            shares = super().predict_proba(X)
        unreached = np.isnan(shares).any(axis=1)
        if unreached.any():
            shares[unreached] = self.svm_.predict(X[unreached])[:, None] == self.classes_
        return shares


def label_spreading(n_neighbors: int, alpha: float) -> KeepEveryRow:
    spreading = SpreadingOrSVM("knn", n_neighbors=n_neighbors, alpha=alpha, max_iter=1000)
    return KeepEveryRow(spreading, scaling=None)


def share_kernel(stream: list[Batch], test: Batch | None) -> SharedRun:
    """Replace each row by its number, with a kernel that looks up values computed once."""
    batches = stream if test is None else [*stream, test]
    values = rbf_kernel(
        np.vstack([batch.X for batch in batches]),
        np.vstack([batch.X for batch in stream]),
        gamma=PUBLISHED.gamma,
    )
    ends = np.cumsum([len(batch.X) for batch in batches])
    numbers = np.split(np.arange(len(values))[:, None], ends[:-1])
    numbered = [Batch(n, b.truth, b.y is None) for n, b in zip(numbers, batches, strict=True)]

    def kernel(rows: np.ndarray, others: np.ndarray) -> np.ndarray:
        return values[np.ix_(rows[:, 0].astype(int), others[:, 0].astype(int))]

    return kernel, numbered[: len(stream)], None if test is None else numbered[-1]


def rival_accuracy(name: str, settings: dict[str, Any], plain: Run, shared: SharedRun) -> float:
    """A semi-supervised rival's final accuracy. Label spreading needs the rows themselves."""
    if name == "label spreading":
        return final_accuracy(label_spreading(**settings), *plain)
    kernel, stream, test = shared
    build: Callable[..., Any] = emara_style if name == "Emara-style" else self_training
    return final_accuracy(build(kernel, **settings), stream, test)


def final_accuracy(model: Any, stream: list[Batch], test: Batch | None) -> float:
    """Accuracy on the test set at the end or, without one, on the last batches as they come."""
    early = stream if test is not None else stream[:-LAST_BATCHES]
    if isinstance(model, KeepEveryRow):
        # It keeps every row, so one fit to them all gives the same model as a fit after each batch.
        y = [np.full(len(X), None) if y is None else y.astype(object) for X, y in early]
        model.fit(np.vstack([batch.X for batch in early]), np.concatenate(y))
    else:
        taught(model, early)
    if test is not None:
        return model.score(*test)
    scores = []
    for batch in stream[-LAST_BATCHES:]:
        scores.append(model.score(batch.X, batch.truth))
        if batch is not stream[-1]:
            model.partial_fit(*batch)
    return float(np.mean(scores))
