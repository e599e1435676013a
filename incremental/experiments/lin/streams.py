"""The thirteen streams of Lin and Tang's experiments. The patterns are theirs, the counts ours."""

from typing import Any

import numpy as np
import pandas as pd

from incremental.datasets import Batch, class_stream, four_gaussians, load_table, synthetic_stream
from incremental.experiments.steps import hold_out

SYNTHETIC = ("Type A", "Type B", "Type C")
AT_RANDOM = ("soybean", "splice", "thyroid-allrep", "thyroid-allbp", "thyroid-allhypo")

# The paper's text fixes only this much. Nursery's third class is rare, arrives in batch 2 and is
# lost in batch 4. In batch 2 of Optdigits the fourth class arrives rare and the eighth common,
# the second arrives too, and the first, sixth and tenth are lost.
SCHEDULES: dict[str, dict[Any, list[int]]] = {
    "car": {
        "unacc": [300, 250, 200, 200],
        "acc": [100, 30, 100, 70],
        "good": [0, 25, 30, 0],
        "vgood": [20, 0, 0, 30],
    },
    "nursery": {
        "not_recom": [1000, 500, 200, 800],
        "priority": [500, 1000, 800, 200],
        "very_recom": [0, 130, 130, 0],
        "spec_prior": [200, 500, 1000, 800],
    },
    "page-blocks": {
        1: [1000, 1000, 900, 900],
        2: [100, 20, 100, 40],
        3: [0, 10, 12, 0],
        4: [30, 0, 0, 35],
        5: [0, 0, 50, 40],
    },
    "optdigits": {
        0: [200, 0, 20, 200],
        1: [0, 200, 200, 20],
        2: [200, 200, 20, 0],
        3: [0, 20, 200, 200],
        4: [20, 200, 0, 200],
        5: [200, 0, 200, 20],
        6: [0, 0, 200, 200],
        7: [0, 200, 200, 0],
        8: [20, 200, 0, 200],
        9: [200, 0, 20, 200],
    },
    "vehicle": {
        "bus": [100, 15, 0, 45],
        "opel": [15, 100, 45, 0],
        "saab": [0, 45, 100, 15],
        "van": [45, 0, 15, 95],
    },
}
STREAMS = (*SYNTHETIC, *AT_RANDOM, *SCHEDULES)
CHANGING = (*SYNTHETIC, *SCHEDULES)
"""The streams whose classes come and go by design."""


def draw(name: str, seed: int, schedule: str | dict | None = None) -> tuple[list[Batch], Batch]:
    """A stream and its test set: a stratified fifth of a table, or 250 rows of each Gaussian.

    A class of two rows cannot be both learned and tested, and is left out. A `schedule` for
    `class_stream` replaces a table's own.
    """
    rng = np.random.default_rng(seed)
    if name in SYNTHETIC:
        return synthetic_stream(name[-1], random_state=rng), four_gaussians(250, random_state=rng)
    train, test = hold_out(*load_table(name, min_class_size=3), seed)
    return class_stream(*train, schedule or SCHEDULES.get(name, "random"), random_state=rng), test


def class_counts(stream: list[Batch]) -> pd.DataFrame:
    """The rows of each class (columns) in each batch (rows, from 1)."""
    counts = {t: pd.Series(batch.truth).value_counts() for t, batch in enumerate(stream, 1)}
    return pd.DataFrame(counts).fillna(0).astype(int).sort_index().T
