"""Deal a table's rows into batches."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils import _safe_indexing, check_consistent_length, check_scalar

from incremental.datasets.batches import Batch, Seed

SHIFTING_SHARES = (0.7, 0.2, 0.1)


def class_stream(
    X: Any,
    y: ArrayLike,
    schedule: str | Mapping[Any, Sequence[int]] | pd.DataFrame = "random",
    *,
    n_batches: int = 5,
    random_state: Seed = None,
) -> list[Batch]:
    """Deal rows into labeled batches whose classes follow a schedule.

    No row is dealt twice, and the rows of a batch are shuffled.

    Parameters
    ----------
    X : DataFrame or array-like of shape (n_rows, n_features)
    y : array-like of shape (n_rows,)
    schedule : {"random", "shifting", "disjoint"}, dict or DataFrame, default="random"
        - ``"random"``: equal batches, dealt with no regard to class.
        - ``"shifting"``: each class lasts three batches, which get 70%, 20% and 10% of its
          rows in a random order. Classes start at different times, two or more at once in
          the first batch.
        - ``"disjoint"``: each class comes in one batch only, two or more in the first.
        - A table of counts, such as ``{"bus": [90, 10, 0], "van": [0, 50, 50]}``: a column
          for each class and a row for each batch. Rows that it doesn't ask for are left out.
    n_batches : int, default=5
        The length of a named schedule. With too few classes to fill it, the stream is shorter.
    random_state : int, Generator or None, default=None

    Returns
    -------
    list of Batch
    """
    labels, rng = np.asarray(y), np.random.default_rng(random_state)
    check_consistent_length(X, labels)
    check_scalar(n_batches, "n_batches", (int, np.integer), min_val=1)
    if not isinstance(schedule, str):
        groups = _deal(labels, pd.DataFrame(schedule), rng)
    elif schedule == "random":
        groups = np.array_split(rng.permutation(len(labels)), n_batches)
    elif schedule in ("shifting", "disjoint"):
        if pd.isna(labels).any():
            raise ValueError(f"y has missing labels, and {schedule!r} deals rows by their class.")
        sizes = pd.Series(labels).value_counts().sort_index().sample(frac=1, random_state=rng)
        plan = _shifting_counts if schedule == "shifting" else _disjoint_counts
        counts = pd.DataFrame(plan(sizes.to_numpy(), n_batches, rng), columns=sizes.index)
        groups = _deal(labels, counts, rng)
    else:
        raise ValueError(
            f"schedule must be 'random', 'shifting', 'disjoint' or a table of counts, "
            f"not {schedule!r}."
        )
    return [_batch(X, labels, rows) for rows in groups if len(rows)]


def few_labels_stream(
    X: Any,
    y: ArrayLike,
    *,
    labels_per_class: int = 10,
    n_unlabeled_batches: int = 10,
    random_state: Seed = None,
) -> list[Batch]:
    """Deal a few labeled rows of each class, then all the other rows with hidden labels.

    Parameters
    ----------
    X : DataFrame or array-like of shape (n_rows, n_features)
    y : array-like of shape (n_rows,)
    labels_per_class : int, default=10
        Rows of each class in the first batch. A smaller class gives all that it has.
    n_unlabeled_batches : int, default=10
        The number of equal batches that follow.
    random_state : int, Generator or None, default=None

    Returns
    -------
    list of Batch
    """
    labels, rng = np.asarray(y), np.random.default_rng(random_state)
    check_consistent_length(X, labels)
    check_scalar(labels_per_class, "labels_per_class", (int, np.integer), min_val=1)
    order = rng.permutation(len(labels))
    shown = pd.Series(order).groupby(labels[order]).cumcount().to_numpy() < labels_per_class
    # Reshuffled, since a rare class would otherwise gather at the end of the labeled rows.
    first, rest = rng.permutation(order[shown]), rng.permutation(order[~shown])
    later = np.array_split(rest, n_unlabeled_batches)
    return [_batch(X, labels, first)] + [
        _batch(X, labels, rows, hidden=True) for rows in later if len(rows)
    ]


def _shifting_counts(sizes: np.ndarray, n_batches: int, rng: np.random.Generator) -> np.ndarray:
    life = len(SHIFTING_SHARES)
    if n_batches < life:
        raise ValueError(f"The shifting schedule needs n_batches of {life} or more.")
    starts = [0, *np.linspace(0, n_batches - life, len(sizes) - 1).round().astype(int)]
    counts = np.zeros((n_batches, len(sizes)), int)
    for column, (start, size) in enumerate(zip(starts, sizes, strict=True)):
        dealt = (size * rng.permutation(SHIFTING_SHARES).cumsum()).round()
        counts[start : start + life, column] = np.diff(dealt, prepend=0)
    return counts


def _disjoint_counts(sizes: np.ndarray, n_batches: int, rng: np.random.Generator) -> np.ndarray:
    # One batch fewer than classes, so that the first batch has two to tell apart.
    n_batches = max(1, min(n_batches, len(sizes) - 1))
    counts = np.zeros((n_batches, len(sizes)), int)
    for row, columns in enumerate(np.array_split(np.arange(len(sizes)), n_batches)):
        counts[row, columns] = sizes[columns]
    return counts


def _deal(labels: np.ndarray, counts: pd.DataFrame, rng: np.random.Generator) -> list[np.ndarray]:
    if not ((counts >= 0) & (counts % 1 == 0)).all(axis=None):
        raise ValueError("A schedule's counts must be whole numbers, 0 or more.")
    batch_of_row = np.full(len(labels), -1)
    for label, wanted in counts.astype(int).items():
        rows = np.flatnonzero(labels == label)
        if wanted.sum() > len(rows):
            raise ValueError(
                f"The schedule asks for {wanted.sum()} rows of class {label!r}, "
                f"which has {len(rows)}."
            )
        chosen = rng.choice(rows, wanted.sum(), replace=False)
        batch_of_row[chosen] = np.repeat(np.arange(len(counts)), wanted)
    return [rng.permutation(np.flatnonzero(batch_of_row == t)) for t in range(len(counts))]


def _batch(X: Any, labels: np.ndarray, rows: np.ndarray, hidden: bool = False) -> Batch:
    part = _safe_indexing(X, rows) if hasattr(X, "shape") else np.asarray(X)[rows]
    return Batch(part, labels[rows], hidden)
