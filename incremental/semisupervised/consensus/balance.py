"""How much each class counts, whatever number of its rows is held."""

import numpy as np
from scipy.optimize import minimize

from incremental.inputs.arrays import ratio
from incremental.semisupervised.kernel.machine import KernelSVM
from incremental.semisupervised.kernel.probabilities import (
    TEMPERATURES,
    assign_folds,
    fit_temperature,
    smoothed_total,
)

FULL_ROWS = 20
"""So many held rows of a class count in full, however rare it is. Or a new one is never named."""


def share_factors(
    shares: np.ndarray, totals: np.ndarray, held: np.ndarray, n_held: np.ndarray
) -> np.ndarray:
    """What gives each class's `held` weight the odds of its share at its last batch.

    But for its `FULL_ROWS`, none outweighs the largest of the `totals`. The weights' sum stays.
    """
    odds = shares / (1 - shares).clip(1e-12)
    least = ratio(held, n_held) * np.minimum(n_held, FULL_ROWS) * totals.sum() / held.sum()
    wanted = np.maximum(np.minimum(odds * (totals.sum() - totals), totals.max()), least)
    return ratio(wanted * held.sum(), held * wanted.sum(), 1)


def temperature_and_effect(
    scores: np.ndarray, labels: np.ndarray, factors: np.ndarray
) -> tuple[float, float]:
    """The θ and E under which softmax(score / θ − E ln Λ) best predicts the held-out labels.

    The `scores` are `held_out_scores` of an SVM whose costs were multiplied by the class factors
    Λ. So E, from 0 to 1, is how much of Λ those costs have put into its odds.
    """
    checked = assign_folds(labels) >= 0
    if not checked.any():
        return 1.0, 1.0
    scores, labels = scores[checked], labels[checked]
    scores = scores - scores.max(axis=1, keepdims=True)
    terms = np.array([scores, np.broadcast_to(-np.log(factors), scores.shape)])
    targets = np.array([smoothed_total(term, scores, labels) for term in terms])

    def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        slopes = np.array([np.exp(-point[0]), point[1]])
        odds = np.exp(np.tensordot(slopes, terms, axes=1))
        totals = odds.sum(axis=1, keepdims=True)
        gradient = np.tensordot(terms, odds / totals) - targets
        return np.log(totals).sum() - slopes @ targets, gradient * [-slopes[0], 1]

    start = [np.log(fit_temperature(scores, labels)), 0]
    best = minimize(loss, start, jac=True, bounds=[np.log(TEMPERATURES), (0, 1)]).x
    return float(np.exp(best[0])), float(best[1])


def tilted(machine: KernelSVM, factors: np.ndarray, temperature: float) -> KernelSVM:
    """The machine that gives each pair of classes its old odds times the ratio of their factors.

    A decision value f stands for the odds exp(2f / θ), so each bias moves by θ/2 ln(Λ_k / Λ_l).
    """
    shifts = temperature / 2 * np.log(factors)
    return KernelSVM(machine.alphas, machine.biases + np.subtract.outer(shifts, shifts))
