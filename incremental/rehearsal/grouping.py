"""Splitting weighted points into tight groups of a few rows each."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array

LEAST_ROWS = 3
"""No group stands for fewer rows, unless its whole class does."""
SMALL = 0.6
"""A group may have this share of the rows that are aimed at."""

_POWER_STEPS = 2


def group_sums(groups: NDArray, weights: NDArray, n_groups: int) -> csc_array:
    """The matrix that takes points to their groups' weighted sums."""
    entries = weights.astype(np.float32), groups, np.arange(len(groups) + 1)
    return csc_array(entries, (n_groups, len(groups)))


def group_means(groups: NDArray, weights: NDArray) -> csc_array:
    """The same for their means."""
    totals = np.bincount(groups, weights)
    return group_sums(groups, weights / totals[groups], len(totals))


def nearest(points: NDArray, centers: NDArray) -> NDArray[np.intp]:
    return np.asarray((points @ centers.T - (centers**2).sum(axis=1) / 2).argmax(axis=1))


def bisected(
    points: NDArray,
    rows: NDArray,
    groups: NDArray,
    size: float,
    most: int,
    rng: np.random.Generator,
) -> NDArray[np.intp]:
    """Cut each group of twice `size` rows across its longest axis, until none is left to cut or
    there are `most` groups. A point stands for `rows` rows, and stays whole.
    """
    groups, stuck, least = groups.copy(), np.zeros(0, dtype=np.intp), max(LEAST_ROWS, SMALL * size)
    while True:
        totals = np.bincount(groups, rows)
        np.maximum.at(largest := np.zeros(len(totals)), groups, rows)
        totals[stuck] = totals[totals - largest < least - 1e-6] = 0
        heaviest = np.argsort(-totals, kind="stable")[: max(most - len(totals), 0)]
        if not len(cut := np.sort(heaviest[totals[heaviest] >= 2 * size])):
            return groups
        at = np.flatnonzero(np.isin(groups, cut))
        local = np.searchsorted(cut, groups[at])
        along = _along_longest_axis(points[at], rows[at], local, rng)
        beyond = _beyond_best_cut(along, rows[at], local, least)
        parted, new = np.unique(local[beyond], return_inverse=True)
        groups[at[beyond]] = len(totals) + new
        stuck = np.append(stuck, np.delete(cut, parted))


def _along_longest_axis(
    points: NDArray, rows: NDArray, groups: NDArray, rng: np.random.Generator
) -> NDArray:
    """Each point's place on its group's first principal axis, by power iteration."""
    means = group_means(groups, rows)
    deviations = points - (means @ points)[groups]
    along = rng.standard_normal(len(points), np.float32)
    for _ in range(_POWER_STEPS):
        axes = means @ (deviations * along[:, None])
        axes /= np.linalg.norm(axes, axis=1, keepdims=True) + 1e-20
        along = np.einsum("ij,ij->i", deviations, axes[groups])
    return along


def _beyond_best_cut(along: NDArray, rows: NDArray, groups: NDArray, least: float) -> NDArray:
    """The points beyond the cut that removes most of their group's scatter, if any is allowed."""
    order = np.lexsort((along, groups))
    groups, totals = groups[order], np.bincount(groups, rows)
    left = np.cumsum(rows[order]) - (np.cumsum(totals) - totals)[groups]
    right = totals[groups] - left
    # An eighth on each side keeps the cuts few, whatever the tails.
    allowed = np.minimum(left, right) >= np.maximum(least, totals[groups] / 8) - 1e-6
    moment = np.cumsum(rows[order] * along[order])
    gains = np.where(allowed, (moment**2 + 1e-9) / np.maximum(left * right, 1e-9), -1)
    best = np.lexsort((gains, groups))[np.cumsum(np.bincount(groups)) - 1][groups]
    return np.asarray((allowed[best] & (np.arange(len(order)) > best))[np.argsort(order)])
