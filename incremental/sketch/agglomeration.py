"""Which components to merge: always the pair whose merger loses the least information.

Functions that call each other stay in this one file, because numba's cache does not notice
edits to another.
"""

import math

import numpy as np
from numpy.typing import NDArray

from incremental.compiled import compiled


@compiled
def merge_loss(sizes: NDArray, means: NDArray, counts: NDArray, a: int, b: int) -> float:
    """The log likelihood that the rows of components a and b lose if one describes them all.

    For the numbers, taken to have variance 1, this is Ward's criterion. For the `counts` of each
    discrete outcome it is the growth in entropy.
    """
    size = sizes[a] + sizes[b]
    distance = 0.0
    for column in range(means.shape[1]):
        distance += (means[a, column] - means[b, column]) ** 2
    loss = sizes[a] * sizes[b] / size * distance / 2
    if counts.shape[1]:
        dilution_a, dilution_b = math.log(size / sizes[a]), math.log(size / sizes[b])
        for outcome in range(counts.shape[1]):
            in_a, in_b = counts[a, outcome], counts[b, outcome]
            if in_a == sizes[a] and in_b == sizes[b]:
                continue  # what all their rows share, the merger keeps
            loss += in_a * dilution_a + in_b * dilution_b
            if in_a > 0 and in_b > 0:
                both = in_a + in_b
                loss += in_a * math.log(in_a / both) + in_b * math.log(in_b / both)
    # Text gives exact ties, which rounding error would break differently on each processor.
    return np.rint(loss * 2**24) / 2**24


@compiled
def _ward_losses(sizes: NDArray, columns: NDArray, a: int, losses: NDArray) -> None:
    """Row a of `losses`: `merge_loss` of numbers alone, for all b at once. Takes means (p, n)."""
    for b in range(len(sizes)):
        losses[a, b] = 0
    for column in range(len(columns)):
        own = columns[column, a]
        for b in range(len(sizes)):
            losses[a, b] += (own - columns[column, b]) ** 2
    for b in range(len(sizes)):
        loss = sizes[a] * sizes[b] / (sizes[a] + sizes[b]) * losses[a, b] / 2
        losses[a, b] = np.rint(loss * 2**24) / 2**24


@compiled
def _nearest(losses: NDArray, a: int) -> int:
    best, least = 0, losses[a, 0]
    for b in range(len(losses)):
        if losses[a, b] < least:
            best, least = b, losses[a, b]
    return best


@compiled
def merge_groups(
    rows: NDArray, sizes: NDArray, means: NDArray, counts: NDArray, most: int, least_rows: float
) -> NDArray:
    """Merge until at most `most` components are left, and none has fewer than `least_rows` rows.

    Returns, for each component, the one that it ends up in. Overwrites the four arrays.
    """
    n = len(rows)
    losses, group, partner = np.full((n, n), np.inf), np.arange(n), np.arange(n)
    if counts.shape[1]:
        for a in range(n):
            for b in range(a):
                losses[a, b] = losses[b, a] = merge_loss(sizes, means, counts, a, b)
    else:
        columns = np.ascontiguousarray(means.T)
        for a in range(n):
            _ward_losses(sizes, columns, a, losses)
            losses[a, a] = np.inf
    for a in range(n):
        partner[a] = _nearest(losses, a)
    for left in range(n, 1, -1):
        a, least = -1, np.inf
        for k in range(n):
            wanted = group[k] == k and (left > most or rows[k] < least_rows)
            if wanted and losses[k, partner[k]] < least:
                a, least = k, losses[k, partner[k]]
        if a < 0:
            break
        b = partner[a]
        rows[a], sizes[a] = rows[a] + rows[b], sizes[a] + sizes[b]
        for column in range(means.shape[1]):
            means[a, column] += sizes[b] / sizes[a] * (means[b, column] - means[a, column])
        for outcome in range(counts.shape[1]):
            counts[a, outcome] += counts[b, outcome]
        for k in range(n):
            losses[k, b] = np.inf
            if group[k] == b:
                group[k] = a
            if group[k] == k and k != a:
                losses[a, k] = losses[k, a] = merge_loss(sizes, means, counts, a, k)
        for k in range(n):
            if group[k] == k:
                if k == a or partner[k] == a or partner[k] == b:
                    partner[k] = _nearest(losses, k)
                elif losses[k, a] < losses[k, partner[k]]:
                    partner[k] = a
    return group


@compiled
def grouped(
    rows: NDArray,
    weights: NDArray,
    means: NDArray,
    outcomes: NDArray,
    center: NDArray,
    spread: NDArray,
    most: int,
    least_rows: float,
) -> NDArray:
    """Each component's group, numbered from 0, by `merge_groups` in the units of `spread`."""
    n, n_rows, weight = len(rows), rows.sum(), weights.sum()
    varied, n_varied = np.empty(outcomes.shape[1], dtype=np.intp), 0
    for outcome in range(outcomes.shape[1]):
        low = high = outcomes[0, outcome]
        for j in range(n):
            low, high = min(low, outcomes[j, outcome]), max(high, outcomes[j, outcome])
        if high - low > 1e-12:
            varied[n_varied], n_varied = outcome, n_varied + 1
    sizes, scaled, counts = np.empty(n), np.zeros(means.shape), np.empty((n, n_varied))
    for j in range(n):
        sizes[j] = max(weights[j] / weight * n_rows, 1e-12)
        for column in range(len(spread)):
            if spread[column]:
                scaled[j, column] = (means[j, column] - center[column]) / spread[column]
        for at in range(n_varied):
            counts[j, at] = outcomes[j, varied[at]] * sizes[j]
    found = merge_groups(rows.copy(), sizes, scaled, counts, most, least_rows)
    numbers, n_groups = np.empty(n, dtype=np.intp), 0
    for j in range(n):
        numbers[j], n_groups = n_groups, n_groups + (found[j] == j)
    for j in range(n):
        found[j] = numbers[found[j]]
    return found


@compiled
def _add_times(total: NDArray, factor: float, values: NDArray) -> None:
    for at in range(len(values)):
        total[at] += factor * values[at]


@compiled
def group_moments(
    groups: NDArray,
    rows: NDArray,
    weights: NDArray,
    means: NDArray,
    covariances: NDArray,
    shares: NDArray,
    edges: NDArray,
) -> tuple[NDArray, NDArray, NDArray, NDArray, NDArray]:
    """The five arrays of the groups' components. It stands in for `pooled_covariance` of each."""
    n, p = groups.max() + 1, means.shape[1]
    n_rows, totals, centers = np.zeros(n), np.zeros(n), np.zeros((n, p))
    pooled, mixed = np.zeros((n, covariances.shape[1])), np.zeros((n, shares.shape[1]))
    for j, group in enumerate(groups):
        n_rows[group] += rows[j]
        totals[group] += weights[j]
    for j, group in enumerate(groups):
        part = weights[j] / totals[group]
        _add_times(centers[group], part, means[j])
        _add_times(mixed[group], part, shares[j])
        if j < len(covariances):
            _add_times(pooled[group], part, covariances[j])
    gap = np.empty(p)
    for j, group in enumerate(groups):
        if rows[j] == n_rows[group] and weights[j] == totals[group]:
            continue
        part, entry = weights[j] / totals[group], 0
        for column in range(p):
            gap[column] = means[j, column] - centers[group, column]
        for block in range(len(edges) - 1):
            for column in range(edges[block], edges[block + 1]):
                _add_times(
                    pooled[group, entry:], part * gap[column], gap[column : edges[block + 1]]
                )
                entry += edges[block + 1] - column
    return n_rows, totals, centers, pooled, mixed
