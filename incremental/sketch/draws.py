"""Drawing from discrete distributions."""

import numpy as np
from numpy.typing import NDArray

from incremental.compiled import compiled

_EDGE = 1e-7  # keeps a level clear of the next distribution, whatever the running sum's error


def spaced_choice(weights: NDArray, count: int, rng: np.random.Generator) -> NDArray[np.intp]:
    """Sorted indices drawn in proportion to `weights`, each within one of its expected count."""
    bounds = np.cumsum(weights / weights.sum())[:-1]
    return np.searchsorted(bounds, (np.arange(count) + rng.random()) / max(count, 1), side="right")


def invert_distributions(chances: NDArray, which: NDArray, levels: NDArray) -> NDArray[np.intp]:
    """The outcomes at `levels` in [0, 1] of the distributions numbered `which`, as flat indices.

    The distributions lie end to end in `chances`, so the running sum passes through the whole
    numbers at their boundaries, and one search serves them all.
    """
    targets = which + np.clip(levels, _EDGE, 1 - _EDGE)
    return np.asarray(_search(np.cumsum(chances)[:-1], targets.ravel()).reshape(targets.shape))


def matched(
    numbers: NDArray, chances: NDArray, left: NDArray, right: NDArray, rng: np.random.Generator
) -> NDArray[np.float64]:
    """It stands in for `rehearsal.match_histograms`, given the bins' chances for their counts."""
    columns = numbers.T.copy()
    jitter, bounds = rng.random(numbers.shape), np.cumsum(chances)
    _match(columns, columns.argsort(axis=1), jitter, bounds, left.ravel(), right.ravel())
    return columns.T


@compiled
def _match(
    columns: NDArray,
    order: NDArray,
    jitter: NDArray,
    bounds: NDArray,
    left: NDArray,
    right: NDArray,
) -> None:
    """In place. The levels rise with the ranks, so one walk through the bins serves them all."""
    at = 0
    for j, values in enumerate(columns):
        n = 0
        for value in values:
            n += value == value
        for rank in range(n):
            row = order[j, rank]
            target = j + min(max((rank + jitter[row, j]) / n, _EDGE), 1 - _EDGE)
            while at < len(bounds) - 1 and bounds[at] < target:
                at += 1
            values[row] = min(max(values[row], left[at]), right[at])


@compiled
def _search(bounds: NDArray, targets: NDArray) -> NDArray:
    """As `np.searchsorted`, but quick where a target mostly lies in the same place as the last."""
    found, at = np.empty(len(targets), dtype=np.intp), 0
    for i, target in enumerate(targets):
        at += at < len(bounds) and bounds[at] < target
        if (at < len(bounds) and bounds[at] < target) or (at > 0 and bounds[at - 1] >= target):
            at = np.searchsorted(bounds, target)
        found[i] = at
    return found
