"""Two streams of ten classes that arrive in five pairs, and their twins for tuning."""

import numpy as np
from sklearn.metrics import pairwise_distances_argmin

from incremental.datasets import Batch, class_stream, load_table
from incremental.experiments.steps import hold_out

STREAMS = ("digits", "patches")

_TUNING_SEEDS = 1000  # added to a seed, so that no scored stream is tuned on
_DARKEST_PIXEL = 16


def _digits(seed: int, tuning: bool) -> tuple[Batch, Batch]:
    """Handwritten digits. The test rows are the same for every seed, and tuning never sees them."""
    X, y = load_table("optdigits")
    train, test = hold_out(X.to_numpy(float) / _DARKEST_PIXEL, y, seed=0)
    return hold_out(train.X, train.truth, seed) if tuning else (train, test)


def _patches(seed: int) -> tuple[Batch, Batch]:
    """Uniform points of an 8-dimensional cube, labeled by the nearest of 40 sites, four a class."""
    rng = np.random.default_rng(seed)
    sites, X = rng.uniform(-1, 1, (40, 8)), rng.uniform(-1, 1, (25_000, 8))
    return hold_out(X, pairwise_distances_argmin(X, sites) % 10, seed)


def draw(name: str, seed: int, tuning: bool = False) -> tuple[list[Batch], Batch]:
    """A stream and its test rows. The seed pairs the classes and orders the pairs."""
    if name not in STREAMS:
        raise ValueError(f"The streams are {' and '.join(STREAMS)}, not {name!r}.")
    seed += _TUNING_SEEDS * tuning
    train, test = _digits(seed, tuning) if name == "digits" else _patches(seed)
    return class_stream(train.X, train.truth, "disjoint", random_state=seed), test
