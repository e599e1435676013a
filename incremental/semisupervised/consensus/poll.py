"""Pooling the views, each by how well it predicts true labels that it was not shown."""

from dataclasses import dataclass

import numpy as np

from incremental.semisupervised.consensus import views
from incremental.semisupervised.kernel.probabilities import assign_folds, fit_temperature, tempered
from incremental.semisupervised.kernel.rows import HeldRows

PRIOR = {"svm": 3.0, "graph": 1.5, "mixture": 0.25, "discriminant": 0.25}
"""The rows' worth of credit that each view starts with."""

_GAUSSIANS = {"mixture": (0.3, 8), "discriminant": (0.01, 0)}  # shrinkage and EM steps
_GRAPH_DOUBT = 0.01  # spread over the classes, so that one which no label reaches stays possible
_STACKING_STEPS = 50  # EM on four weights has settled by then


@dataclass(frozen=True)
class Poll:
    """What the views make of all the held rows."""

    opinions: dict[str, np.ndarray]
    """Each view's (n, C) probabilities."""
    weights: dict[str, float]
    probabilities: np.ndarray
    """The weighted mean of the opinions."""
    accuracy: float
    """Of the pooled vote on the held-out anchors, by Laplace's rule of succession."""
    rows: HeldRows


def stacking_weights(likelihoods: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """The weights π that maximize Σ_i log Σ_l π_l Pr_l(y_i) + Σ_l n_0l log π_l, by EM.

    `likelihoods[l, i]` is the probability that view l gave to held-out row i's true label.
    """
    weights = prior / prior.sum()
    for _ in range(_STACKING_STEPS):
        credit = weights * (likelihoods @ (1 / (weights @ likelihoods))) + prior
        weights = credit / credit.sum()
    return weights


def hedged(probabilities: np.ndarray, n_checked: int) -> np.ndarray:
    """Mix in 1 / (n + 2) of pure doubt: n checked rows can vouch for no smaller error rate."""
    doubt = 1 / (n_checked + 2)
    return (1 - doubt) * probabilities + doubt / probabilities.shape[-1]


def opinions(
    rows: HeldRows, dots: np.ndarray, svm_scores: np.ndarray, names: tuple[str, ...]
) -> dict[str, np.ndarray]:
    """The SVM's and the named views' probabilities for each row, with its fold's labels hidden."""
    folds, (n, n_classes) = _folds(rows), svm_scores.shape
    checked = folds >= 0
    seeds = np.zeros((folds.max() + 2, n, n_classes))  # the last fold hides nothing
    seeds[:, rows.anchors, rows.labels[rows.anchors]] = 1
    seeds[folds[checked], checked] = 0
    # The SVM's temperature is not fitted: labels from one corner of a class would make it sure
    # of itself in places where it has never been tested.
    found = {"svm": tempered(svm_scores, 1 / np.log2(n_classes))}
    points = views.principal_scores(dots) if _GAUSSIANS.keys() & names else dots[:, :0]
    for name in names:
        if name == "graph":
            graph = views.neighbor_graph(dots)
            by_fold = np.log(views.spread_labels(graph, seeds) + _GRAPH_DOUBT / n_classes)
        else:
            by_fold = views.mixture_scores(points, seeds, *_GAUSSIANS[name])
        scores = by_fold[folds, np.arange(n)]
        found[name] = tempered(scores, fit_temperature(scores[checked], rows.labels[checked]))
    return {name: hedged(chances, int(checked.sum())) for name, chances in found.items()}


def pool(rows: HeldRows, opinions: dict[str, np.ndarray], prior: dict[str, float] = PRIOR) -> Poll:
    """Weigh the opinions on the true labels that were hidden from them, and average them."""
    checked, stack = _folds(rows) >= 0, np.array(list(opinions.values()))
    # Agreeing with a pseudo-label is no evidence: a view would be paid for its own past votes.
    tested = np.flatnonzero(checked & ~rows.pseudo)
    credit = np.array([prior[name] for name in opinions])
    weights = stacking_weights(stack[:, tested, rows.labels[tested]], credit)
    pooled = np.tensordot(weights, stack, axes=1)
    right = np.sum(pooled[checked].argmax(axis=1) == rows.labels[checked])
    named = dict(zip(opinions, weights.tolist(), strict=True))
    return Poll(opinions, named, pooled, float((right + 1) / (checked.sum() + 2)), rows)


def _folds(rows: HeldRows) -> np.ndarray:
    folds = np.full(len(rows), -1)
    folds[rows.anchors] = assign_folds(rows.labels[rows.anchors])
    return folds
