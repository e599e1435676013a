"""Values for the rows that came before a column did. Left blank, those rows would stand apart."""

import numpy as np
import pandas as pd
from scipy.linalg import helmert
from sklearn.linear_model import RidgeCV

from incremental.inputs.labels import UNLABELED

_LEAST_CONTRASTS, _MOST_A_CLASS = 20, 500  # that slopes rest on


def slopes_within_classes(others: np.ndarray, values: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """(p, q) Of q late columns, gaps and all, on p others. A difference between the classes that
    have them would say nothing of a class that is absent.
    """
    given = ~np.isnan(values).all(axis=1)
    if given.sum() - len(np.unique(labels[given])) < _LEAST_CONTRASTS or not others.size:
        return np.zeros((others.shape[1], values.shape[1]))
    low, high = np.nanquantile(values, [0.25, 0.75], axis=0)
    tame = values.clip(low - 3 * (high - low), high + 3 * (high - low))
    X, Y = (_contrasts(part[given], labels[given]) for part in (others, tame))
    ridge = RidgeCV(np.logspace(-1, 4, 6), fit_intercept=False, alpha_per_target=True)
    return np.atleast_2d(ridge.fit(X, Y).coef_).T


def _contrasts(rows: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Helmert's, within each class. Deviations from its mean would give a left-out row away."""
    frame = pd.DataFrame(rows)
    deviations = (frame - frame.groupby(labels).transform("mean")).fillna(0).to_numpy()
    classes = (deviations[labels == label][:_MOST_A_CLASS] for label in np.unique(labels))
    return np.vstack([helmert(len(own)) @ own for own in classes])


def class_credit(values: np.ndarray, labels: np.ndarray) -> float:
    """James and Stein's 1 − 1/F: how much of the class means' differences is not chance."""
    _, classes, counts = np.unique(labels, return_inverse=True, return_counts=True)
    if not 1 < len(counts) < len(values) or not np.ptp(values):
        return 0.0
    means = (np.bincount(classes, values) / counts)[classes]
    within = np.sum((values - means) ** 2) / (len(values) - len(counts))
    between = np.sum((means - values.mean()) ** 2) / (len(counts) - 1)
    return float(1 - within / max(between, within))


def lent_values(
    takers: np.ndarray, donors: np.ndarray, values: np.ndarray, column: int
) -> np.ndarray:
    """For rows of the classes `takers`, values of `donors`: by the `class_credit` of their own.

    The rows of an absent class so get values of every kind, and the column says nothing of it.
    Each column draws its own donors. Rows that shared one would be twins, and new rows strangers.
    """
    order, rng = np.argsort(donors, kind="stable"), np.random.default_rng(column)
    first, stop = (donors[order].searchsorted(takers, side) for side in ("left", "right"))
    credit = class_credit(values[donors != UNLABELED], donors[donors != UNLABELED])
    own = (first < stop) & (rng.random(len(takers)) < credit)
    return values[order[rng.integers(first * own, np.where(own, stop, len(values)))]]
