"""The small problems that the default SFL is measured with."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn import datasets

from incremental.datasets import Batch, class_stream, load_table
from incremental.experiments.steps import hold_out, taught

TABLES = (
    "car",
    "nursery",
    "optdigits",
    "page-blocks",
    "soybean",
    "splice",
    "thyroid-allbp",
    "thyroid-allhypo",
    "thyroid-allrep",
    "vehicle",
)

_clusters = partial(datasets.make_classification, class_sep=1.5)


def _mixed() -> tuple[pd.DataFrame, NDArray]:
    """Five text columns, four with heavy tails on unlike scales, five plain; 7% gaps."""
    numbers, y = _clusters(4000, 14, n_informative=9, n_classes=5, random_state=9)
    X = pd.DataFrame(numbers)
    for column in range(5):
        X[column] = pd.qcut(X[column], 4, labels=list("abcd")).astype(str)
    for column in range(5, 9):
        X[column] = np.exp(X[column]) * 10.0 ** (column - 6)
    return X.mask(np.random.default_rng(0).random(X.shape) < 0.07), y


OTHERS: dict[str, Callable[[], tuple[Any, NDArray]]] = {
    "wine": partial(datasets.load_wine, return_X_y=True),
    "breast cancer": partial(datasets.load_breast_cancer, return_X_y=True),
    "moons": partial(datasets.make_moons, 1500, noise=0.25, random_state=7),
    "nested shells": lambda: datasets.make_gaussian_quantiles(
        n_samples=3000, n_features=6, n_classes=4, random_state=7
    ),
    "12 noisy classes": lambda: _clusters(
        5000, 30, n_informative=15, n_classes=12, flip_y=0.03, random_state=7
    ),
    "60 classes": partial(
        datasets.make_blobs, 4000, 8, centers=60, cluster_std=3.5, random_state=7
    ),
    "300 columns": lambda: _clusters(
        1500, 300, n_informative=30, n_redundant=60, n_classes=5, class_sep=2, random_state=8
    ),
    "text, tails and gaps": _mixed,
}
"""scikit-learn's tables, and generated ones."""


def split(name: str, seed: int) -> tuple[Batch, Batch]:
    """A problem's training and test rows. A table's classes of under ten rows are left out."""
    make = OTHERS.get(name)
    X, y = make() if make else load_table(name, min_class_size=10)
    return hold_out(X, y, seed)


def learn(model: Any, train: Batch, schedule: str, seed: int) -> Any:
    return taught(model, class_stream(*train, schedule, random_state=seed))
