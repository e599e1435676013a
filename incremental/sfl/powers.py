"""For `prior="observed"`: how bold to make the vote before it meets the classes' shares.

A mean of outputs is timid, so the shares would drown it. It is raised to the power that has had
the least log loss on rows not yet learned. Under the paper's equal priors none of this is used.
"""

import numpy as np
from numpy.typing import NDArray

from incremental.core.metrics import as_probabilities

POWERS = np.array([1, 1.4, 2, 2.8, 4, 5.6, 8])
FIRST_LOSSES = 10 * np.log(POWERS / 2.8) ** 2
"""In nats: a mild belief in the middle power, before there is any evidence."""
_FLOOR = 1e-4  # so that the vote can veto no class


def weighed(votes: NDArray, power: float, shares: NDArray) -> NDArray[np.float64]:
    """(n, C) Probabilities in proportion to vote^power times share."""
    return as_probabilities((as_probabilities(votes) + _FLOOR) ** power * shares)


def log_losses(votes: NDArray, labels: NDArray, shares: NDArray) -> NDArray[np.float64]:
    """The summed log loss of these rows at each of the `POWERS`."""
    rows, votes = np.arange(len(labels)), np.asfortranarray(votes)  # sums of few columns are slow
    chances = np.array([weighed(votes, power, shares)[rows, labels] for power in POWERS])
    return np.asarray(-np.log(np.maximum(chances, _FLOOR)).sum(axis=1))
