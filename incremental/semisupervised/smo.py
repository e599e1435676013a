"""The one-against-one SVM by sequential minimal optimization, with costs that differ by pair.

libsvm gives a row one cost against all its rivals. This is its algorithm (Fan, Chen and Lin, 2005)
without that limit, and a test holds the two to the same answers.
"""

import numpy as np

from incremental.compiled import compiled
from incremental.semisupervised.kernel_svm import (
    MOST_ITERATIONS,
    KernelSVM,
    class_pairs,
    interruptible,
    walkovers,
)

_TOLERANCE = 1e-3  # of the optimality conditions, as in libsvm
_LEAST_CURVATURE = 1e-12  # between two copies of a row
_TIE = 1e-9  # a step leaves its two rows level, and rounding must not choose between them
_FEW_ROWS = 6  # in a pair of classes; so few are usually all on the margin
_LEAST_PIVOT = 1e-6  # below it two rows are nearly copies


def pair_discounts(factors: np.ndarray) -> np.ndarray:
    """Entry [c, j] multiplies the cost of class c's rows against class j: min(1, Λ_c / Λ_j).

    The class with the smaller factor is made cheaper. Making the other dearer would only fit
    its few rows more tightly.
    """
    return np.minimum(1.0, np.divide.outer(factors, factors))


def fit_pairs(
    kernel: np.ndarray, labels: np.ndarray, costs: np.ndarray, factors: np.ndarray
) -> KernelSVM:
    """As `fit_svm`, but with the costs multiplied by the `pair_discounts` of the class factors."""
    used = np.flatnonzero(costs)
    order = used[np.argsort(labels[used], kind="stable")]
    starts = np.searchsorted(labels[order], np.arange(len(factors) + 1))
    alphas, biases = np.zeros((len(labels), len(factors))), walkovers(np.diff(starts) > 0)
    problem = np.ascontiguousarray(kernel), order, starts, np.ascontiguousarray(costs, dtype=float)
    pairs, discounts = class_pairs(len(factors)), pair_discounts(factors)
    interruptible(len(used), _solve_pairs, *problem, pairs, discounts, alphas, biases)
    return KernelSVM(alphas, biases)


@compiled
def _solve_pairs(
    kernel: np.ndarray,
    order: np.ndarray,
    starts: np.ndarray,
    costs: np.ndarray,
    pairs: np.ndarray,
    discounts: np.ndarray,
    alphas: np.ndarray,
    biases: np.ndarray,
) -> None:
    """Fill in `alphas` and `biases`. Class c's rows are `order[starts[c] : starts[c + 1]]`."""
    rows, work = np.empty(len(order), dtype=np.uintp), np.empty((5, len(order)))
    low, high, signed, residuals, column = work[0], work[1], work[2], work[3], work[4]
    system = np.empty((_FEW_ROWS, _FEW_ROWS))
    for place in range(len(pairs)):
        c, j = pairs[place, 0], pairs[place, 1]
        n_own = starts[c + 1] - starts[c]
        n = n_own + starts[j + 1] - starts[j]
        if n_own == 0 or n == n_own:
            continue
        for t in range(n_own):
            rows[t] = row = order[starts[c] + t]
            low[t], high[t], signed[t], residuals[t] = 0, costs[row] * discounts[c, j], 0, 1
        for t in range(n_own, n):
            rows[t] = row = order[starts[j] + t - n_own]
            low[t], high[t], signed[t], residuals[t] = -costs[row] * discounts[j, c], 0, 0, -1
        bias = _all_on_margin(kernel, rows, n, low, high, signed, residuals, system)
        if np.isnan(bias):
            bias = _solve(kernel, rows, n, low, high, signed, residuals, column)
        biases[c, j], biases[j, c] = bias, -bias
        for t in range(n):
            alphas[rows[t], j if t < n_own else c] = abs(signed[t])


@compiled
def _all_on_margin(
    kernel: np.ndarray,
    rows: np.ndarray,
    n: int,
    low: np.ndarray,
    high: np.ndarray,
    signed: np.ndarray,
    signs: np.ndarray,
    system: np.ndarray,
) -> float:
    """`_solve`'s answer if every row has f = y, which is a linear system; else NaN, and no change.

    A thousand classes make half a million tiny problems, which this solves without a search.
    Subtracting the last row's equation removes b, and Σ α y = 0 removes the last multiplier.
    """
    if n > _FEW_ROWS:
        return np.nan
    m, last = n - 1, rows[n - 1]
    for s in range(m):
        for t in range(s + 1):
            ends = kernel[rows[s], last] + kernel[rows[t], last]
            system[s, t] = system[t, s] = kernel[rows[s], rows[t]] - ends + 1
        system[s, m] = signs[s] - signs[m]
    for s in range(m):  # Gauss and Jordan's elimination, which leaves α y in column m
        if system[s, s] < _LEAST_PIVOT:
            return np.nan
        inverse = 1 / system[s, s]
        for t in range(s + 1, n):
            system[s, t] *= inverse
            for r in range(m):
                if r != s:
                    system[r, t] -= system[r, s] * system[s, t]
    system[m, m] = 0.0
    for s in range(m):
        system[m, m] -= system[s, m]
    for s in range(n):
        if not low[s] < system[s, m] < high[s]:
            return np.nan
    bias: float = signs[m]
    for s in range(n):
        signed[s] = system[s, m]
        bias -= signed[s] * kernel[rows[s], last]
    return bias


@compiled
def _solve(
    kernel: np.ndarray,
    rows: np.ndarray,
    n: int,
    low: np.ndarray,
    high: np.ndarray,
    signed: np.ndarray,
    residuals: np.ndarray,
    column: np.ndarray,
) -> float:
    """One pair's problem on the first n `rows`, for a kernel whose diagonal is 1. Returns b.

    `signed` holds α y, from `low` to `high`, and `residuals` y − Σ α y k. Each step moves as much
    as helps from one row's multiplier to another's. Kernel values are rounded to single precision,
    as libsvm's are, so that their last bits don't steer the search.
    """
    top = bottom = 0.0
    for _ in range(MOST_ITERATIONS):
        rising, top = 0, -np.inf
        for t in range(n):
            if residuals[t] > top + _TIE and signed[t] < high[t]:
                rising, top = t, residuals[t]
        falling, bottom, best, curvature = 0, np.inf, 0.0, 1.0
        for t in range(n):
            column[t] = np.float32(kernel[rows[rising], rows[t]])
            if signed[t] > low[t]:
                bottom, gap = min(bottom, residuals[t]), max(top - residuals[t], 0.0)
                bend = max(2 - 2 * column[t], _LEAST_CURVATURE)
                if gap * gap * curvature > best * bend * (1 + _TIE):
                    falling, best, curvature = t, gap * gap, bend
        if top - bottom < _TOLERANCE:
            break
        above, below = high[rising] - signed[rising], signed[falling] - low[falling]
        step = min((top - residuals[falling]) / curvature, above, below)
        signed[rising] = high[rising] if step >= above * (1 - _TIE) else signed[rising] + step
        signed[falling] = low[falling] if step >= below * (1 - _TIE) else signed[falling] - step
        for t in range(n):
            residuals[t] -= step * (column[t] - np.float32(kernel[rows[falling], rows[t]]))
    total, n_free = 0.0, 0
    for t in range(n):
        if low[t] < signed[t] < high[t]:
            total, n_free = total + residuals[t], n_free + 1
    return total / n_free if n_free else (top + bottom) / 2
