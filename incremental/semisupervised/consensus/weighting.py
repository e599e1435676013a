"""How often each column counts in the SVM's kernel, which can't learn to ignore an idle one."""

import numpy as np
import pandas as pd
from scipy.stats import chi2

from incremental.inputs.arrays import ratio
from incremental.rehearsal.grouping import group_sums
from incremental.rehearsal.relevance import explained_shares
from incremental.semisupervised.kernel.rows import Vectors

BONUS = 40
"""In columns. A wide table spreads it thin: its many weak columns are better left alike."""
ODDS = 20
"""Against an idle column's getting a bonus, and one more for each column of the table."""


def column_weights(explained: np.ndarray, n_rows: int, n_classes: int) -> np.ndarray:
    """v_j = 1 + B e_j / (1 + Σ e), rounded, where e_j is a column's R² beyond chance."""
    freedom = n_classes - 1
    chance = (chi2.isf(1 / (ODDS + len(explained)), freedom) - freedom) / n_rows
    shares = (explained - chance).clip(0)
    return np.asarray(1 + np.round(BONUS * shares / (1 + shares.sum())))


def explained_by_column(vectors: Vectors, labels: np.ndarray) -> np.ndarray:
    """(p + q,) The adjusted R² of each number, and of each column of categories as a whole."""
    counts, numbers = np.bincount(labels)[:, None], vectors.numbers
    by_class = group_sums(labels, np.ones(len(labels)), len(counts))
    shares = [explained_shares(counts, by_class @ numbers, by_class @ numbers**2)]
    for codes in vectors.codes.T:
        places = pd.factorize(codes)[0]
        sums = np.zeros((len(counts), places.max() + 1))
        np.add.at(sums, (labels, places), 1)
        variances = sums.sum(axis=0) * (len(labels) - sums.sum(axis=0))
        shares.append(ratio(explained_shares(counts, sums, sums) @ variances, variances.sum()))
    return np.hstack(shares)


def fitted_weights(vectors: Vectors, labels: np.ndarray, n_slots: int) -> np.ndarray:
    """For these labeled rows. Text keeps its share of the whole, since no one slot says much."""
    size = len(labels), len(np.unique(labels))
    if n_slots == len(vectors.weights) or not size[0] > size[1] > 1:
        return np.ones(len(vectors.weights))
    weights = column_weights(explained_by_column(vectors, labels)[n_slots:], *size)
    return np.append(np.full(n_slots, weights.mean()), weights)
