"""Who learns and who remembers: greedy selection and Lin and Tang's equation 7."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from incremental.core.metrics import confusion_counts
from incremental.sfl.weights import f_measure


def remembers_lost_classes(reserved_weights: ArrayLike, lost: ArrayLike) -> bool:
    """Lin and Tang's equation 7: every lost class keeps some weight among the reserved networks.

    Takes their impact weights (R, C) and the lost classes, as a mask or as indices. A product is
    nonzero when each factor is, and testing the factors cannot underflow.
    """
    totals = np.sum(reserved_weights, axis=0)
    return bool(np.size(lost) == 0 or np.all(totals[np.asarray(lost)] != 0))


def mean_f_measures(
    answers: list[NDArray], labels: NDArray, n_classes: int, weights: NDArray | None
) -> NDArray:
    """The mean F-measure of each (n,) set of answers, over the classes among `labels`."""
    confusions = np.array([confusion_counts(labels, own, n_classes, weights) for own in answers])
    return np.asarray(f_measure(confusions)[:, confusions[0].any(axis=1)].mean(axis=1))


def select_networks(
    outputs: NDArray,
    labels: NDArray,
    impact: NDArray,
    count: int,
    row_weights: NDArray | None = None,
) -> list[int]:
    """Up to `count` networks, each the one that makes those selected so far the worst on a batch.

    Takes the networks' outputs (M, n, C) and impact weights (M, C). It returns fewer when equation
    7 allows no more. A lost class on which no network has weight cannot be protected, and is left
    out of the constraint.
    """
    lost = (np.bincount(labels, minlength=impact.shape[1]) == 0) & impact.any(axis=0)
    selected: list[int] = []
    reserved, total = list(range(len(outputs))), np.zeros(outputs.shape[1:])
    while len(selected) < count:
        allowed = [
            network
            for network in reserved
            if remembers_lost_classes(impact[[i for i in reserved if i != network]], lost)
        ]
        if not allowed:
            break
        answers = [(total + outputs[network]).argmax(axis=1) for network in allowed]
        worst = allowed[mean_f_measures(answers, labels, outputs.shape[2], row_weights).argmin()]
        selected.append(worst)
        reserved.remove(worst)
        total += outputs[worst]
    return selected
