"""Dynamic sampling (DyS): whether a row is trained on. The compiled loop calls both functions."""

import math
from collections.abc import Sequence

from numpy.typing import NDArray

Vector = Sequence[float] | NDArray


def confidence(output: Vector, label: int) -> float:
    """δ: how far the true class's output is ahead of its strongest rival's."""
    rival = 0.0
    for k, value in enumerate(output):
        rival = max(rival, value * (k != label))
    return float(output[label] - rival)


def sampling_probability(output: Vector, label: int, class_shares: Vector) -> float:
    """Lin and Tang's equation 10: the chance that a row is trained on.

    Takes the ensemble's output (C,) for the row, the index of its class, and each class's share
    of the batch.
    """
    rarest = math.inf
    for share in class_shares:
        if 0 < share < rarest:
            rarest = share
    delta = confidence(output, label)
    return 1.0 if delta < 0 else math.exp(-delta * (class_shares[label] / rarest))
