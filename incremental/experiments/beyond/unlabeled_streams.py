"""Streams with few labels, for the experiments on the default semi-supervised SVM."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from sklearn import datasets

from incremental.datasets import Batch, few_labels_stream, load_table
from incremental.experiments.gao import streams as gao_streams
from incremental.experiments.steps import hold_out

TABLES = ("optdigits", "vehicle", "soybean", "splice", "page-blocks", "car", "nursery")
FRESH = ("adult", "connect-4", "diamonds", "fashion", "king-rook", "magic")
"""Tables on which the SVM was first run after its design was fixed."""
GENERATED = ("rings", "rare class")
"""Two problems made to mislead: classes that are not clusters, and one of 7% among clusters."""


@cache
def _table(name: str) -> tuple[Any, np.ndarray]:
    if name == "rings":
        return datasets.make_gaussian_quantiles(n_samples=2000, n_features=4, random_state=0)
    if name == "rare class":
        return datasets.make_classification(
            3000, 15, n_informative=8, weights=[0.93], random_state=13
        )
    X, y = load_table(name, min_class_size=10)
    return X, np.asarray(y)


def draw(name: str, seed: int, n_rows: int = 1000, n_batches: int = 4) -> tuple[list[Batch], Batch]:
    """A stream and its test set.

    A table gives ten labels a class, then up to `n_rows` unlabeled rows, and a quarter of its
    rows to test on. The images follow Gao et al.; the faces' last three batches are their test.
    """
    if name == "mstar":
        return gao_streams.mstar(seed, full_rows=True)
    if name == "faces":
        stream = gao_streams.faces(seed)[0]
        return stream[:-3], joined(stream[-3:])
    X, y = _table(name)
    train, test = hold_out(X, y, seed, test_size=min(1000, len(y) // 4))
    first, *rest = few_labels_stream(*train, n_unlabeled_batches=n_batches, random_state=seed)
    size = n_rows // n_batches
    hidden = [Batch(batch.X[:size], batch.truth[:size], hidden=True) for batch in rest]
    return [first, *hidden], test


def joined(batches: list[Batch]) -> Batch:
    """One labeled batch of all their rows."""
    parts = [batch.X for batch in batches]
    X = pd.concat(parts) if isinstance(parts[0], pd.DataFrame) else np.vstack(parts)
    return Batch(X, np.concatenate([batch.truth for batch in batches]))
