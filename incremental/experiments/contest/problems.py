"""The contest's problems: their rows, the order in which they come, and their score."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from incremental.datasets import Batch, class_stream, load_table
from incremental.datasets.loaders import LARGE_TABLES, load_cifar
from incremental.experiments.beyond import not_forgetting_tasks as tasks
from incremental.experiments.contest import fresh
from incremental.experiments.steps import hold_out

GENERATED = (
    "moons",
    "nested shells",
    "12 noisy classes",
    "60 classes",
    "300 columns",
    "text, tails and gaps",
)
SUITES: dict[str, tuple[str, ...]] = {
    "fresh": tuple(fresh.TABLES),
    "small": tasks.TABLES,
    "generated": GENERATED,
    "large": LARGE_TABLES,
    "cards": ("cards",),
    "news": ("news",),
    "cifar": ("cifar",),
}
SMALL = (*fresh.TABLES, *tasks.TABLES, *GENERATED)
LARGE = (*LARGE_TABLES, "cards", "news", "cifar")
BY_ACCURACY = ("cards", "cifar")
"""The others are scored by mean recall."""
BATCH_ROWS = 2000
"""The most rows in a batch of a large problem."""


def split(case: str, seed: int) -> tuple[Batch, Batch]:
    """The training rows and the test rows. The ledger is tested on its last fifth."""
    if case in fresh.TABLES:
        return hold_out(*fresh.TABLES[case](), seed)
    if case not in BY_ACCURACY:
        return tasks.split(case, seed)
    if case == "cifar":
        vectors, y, test = load_cifar()
        X = pd.DataFrame(vectors)
    else:
        X, y = load_table(case)
        test = np.arange(len(y)) >= 0.8 * len(y)
    return Batch(X[~test], y[~test]), Batch(X[test], y[test])


def stream(case: str, train: Batch, seed: int) -> list[Batch]:
    """Shifting classes; but the ledger comes in time order, and the images in ten tasks."""
    if case == "cifar":
        return class_stream(*train, "disjoint", n_batches=10, random_state=seed)
    periods = [train] if case == "cards" else class_stream(*train, "shifting", random_state=seed)
    if case in SMALL:
        return periods
    return [
        Batch(X.iloc[rows], y[rows])
        for X, y in periods
        for rows in np.array_split(np.arange(len(y)), -(-len(y) // BATCH_ROWS))
    ]


def scored(case: str, predicted: NDArray, truth: NDArray) -> dict[str, float]:
    """The score, and its standard error over the test rows.

    The error counts one more hit and one more miss, or a class of one row would seem certain.
    """
    groups = np.zeros(len(truth)) if case in BY_ACCURACY else truth
    hits = pd.Series(predicted == truth).groupby(groups)
    rates = (hits.sum() + 1) / (hits.size() + 2)
    variances = rates * (1 - rates) / hits.size()
    return {"score": hits.mean().mean(), "error": np.sqrt(variances.sum()) / len(variances)}
