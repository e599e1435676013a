"""Scores on rows that a machine has not seen, and probabilities by one temperature."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize, minimize_scalar

from incremental.inputs.arrays import softmax
from incremental.semisupervised.kernel_svm import Solver, class_scores

FOLDS = 5
_ENOUGH = 400  # held-out rows
_RANGE = (0.02, 200.0)  # of temperatures: from sure at a tenth of the margin to no opinion


def tempered(scores: np.ndarray, temperature: float) -> np.ndarray:
    """The softmax of each row's scores over the temperature. It keeps the classes' order."""
    return softmax(scores / temperature, axis=-1)


def hedged(probabilities: np.ndarray, n_checked: int) -> np.ndarray:
    """Mix in 1 / (n + 2) of pure doubt: n checked rows can vouch for no smaller error rate."""
    doubt = 1 / (n_checked + 2)
    return (1 - doubt) * probabilities + doubt / probabilities.shape[-1]


def fit_temperature(scores: np.ndarray, labels: np.ndarray) -> float:
    """The temperature with the least log loss on held-out scores.

    As in Platt's method the targets are smoothed: each row gives 1 / (n + 2) of its label to its
    strongest rival, so that rows without a mistake don't drive the temperature to 0.
    """
    scores = scores - scores.max(axis=1, keepdims=True)
    target = _smoothed_total(scores, scores, labels)

    def loss(log_temperature: float) -> float:
        sharpness = np.exp(-log_temperature)
        return float(np.log(np.exp(sharpness * scores).sum(axis=1)).sum() - sharpness * target)

    return _least(loss)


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
    targets = np.array([_smoothed_total(term, scores, labels) for term in terms])

    def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        slopes = np.array([np.exp(-point[0]), point[1]])
        odds = np.exp(np.tensordot(slopes, terms, axes=1))
        totals = odds.sum(axis=1, keepdims=True)
        gradient = np.tensordot(terms, odds / totals) - targets
        return np.log(totals).sum() - slopes @ targets, gradient * [-slopes[0], 1]

    start = [np.log(fit_temperature(scores, labels)), 0]
    best = minimize(loss, start, jac=True, bounds=[np.log(_RANGE), (0, 1)]).x
    return float(np.exp(best[0])), float(best[1])


def _smoothed_total(values: np.ndarray, scores: np.ndarray, labels: np.ndarray) -> float:
    """The sum of each row's value for its label and, by 1 / (n + 2), for its strongest rival."""
    rows, doubt = np.arange(len(labels)), 1 / (len(labels) + 2)
    rivals = np.where(labels[:, None] == np.arange(scores.shape[1]), -np.inf, scores).argmax(axis=1)
    return float(((1 - doubt) * values[rows, labels] + doubt * values[rows, rivals]).sum())


def matching_temperature(scores: np.ndarray, accuracy: float) -> float:
    """The temperature at which these rows' mean top probability equals an estimated accuracy."""
    return _least(lambda log: abs(tempered(scores, np.exp(log)).max(axis=1).mean() - accuracy))


def _least(loss: Callable[[float], float]) -> float:
    """The temperature at whose logarithm the loss is least."""
    best = minimize_scalar(loss, bounds=np.log(_RANGE), method="bounded", options={"xatol": 1e-3})
    return float(np.exp(best.x))


def assign_folds(labels: np.ndarray) -> np.ndarray:
    """Deal each class's rows into folds; −1 is a row that is never held out.

    A class's only row is never held out, and later folds are dropped once 400 rows are.
    """
    folds = np.empty(len(labels), dtype=np.intp)
    folds[np.argsort(labels, kind="stable")] = np.arange(len(labels)) % FOLDS
    counts = np.bincount(labels)
    usable = (counts[labels] > 1) & (folds * len(labels) < _ENOUGH * FOLDS)
    return np.where(usable & (np.count_nonzero(counts) > 1), folds, -1)


def held_out_scores(
    kernel: np.ndarray, labels: np.ndarray, costs: np.ndarray, n_classes: int, solve: Solver
) -> np.ndarray:
    """Each row's class scores from an SVM fitted without its fold; zeros if it has no fold."""
    folds, scores = assign_folds(labels), np.zeros((len(labels), n_classes))
    for fold in range(folds.max() + 1):
        out = folds == fold
        machine = solve(kernel, labels, costs * ~out)
        scores[out] = class_scores(machine, kernel[out], labels)
    return scores


def held_out_temperature(scores: np.ndarray, labels: np.ndarray) -> float:
    """The temperature for `held_out_scores`; 1 if no row could be held out."""
    checked = assign_folds(labels) >= 0
    return fit_temperature(scores[checked], labels[checked]) if checked.any() else 1.0
