"""An outside check of our Learn++.UDNC: the Optdigits schedule of the paper that introduced it."""

import numpy as np
import pandas as pd

from incremental.baselines import LearnPPUDNC
from incremental.datasets import class_stream, load_table
from incremental.experiments.runner import Experiment
from incremental.experiments.steps import hold_out

# Ditzler, Muhlbaier and Polikar (2010): each batch's rows of the digits 0 to 9, and their accuracy.
SCHEDULE = [
    [0, 257, 248, 0, 0, 248, 248, 0, 0, 252],
    [0, 0, 247, 257, 0, 0, 247, 252, 0, 0],
    [248, 0, 0, 256, 0, 0, 0, 252, 248, 0],
    [247, 256, 0, 0, 252, 247, 0, 0, 247, 252],
]
PUBLISHED = [0.486, 0.603, 0.787, 0.896]
_TEST_ROWS = 500


def run(case: str, seed: int) -> pd.DataFrame:
    train, test = hold_out(*load_table("optdigits"), seed, test_size=_TEST_ROWS)
    model = LearnPPUDNC(random_state=seed)
    stream = class_stream(*train, pd.DataFrame(SCHEDULE), random_state=seed)
    accuracy = [model.partial_fit(*batch).score(*test) for batch in stream]
    return pd.DataFrame({"batch": np.arange(len(stream)) + 1, "accuracy": accuracy})


EXPERIMENT = Experiment("Learn++.UDNC on its own paper's Optdigits batches", run, 30, check="all")
