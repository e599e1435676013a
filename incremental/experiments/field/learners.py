"""The learners of "A map of the field", and the settings that each is tuned over."""

import pickle
from collections.abc import Sequence
from typing import Any

from incremental.baselines import (
    EWC,
    ICaRLStyle,
    LwF,
    NearestMean,
    RandomFeatureRidge,
    Replay,
    StreamingLDA,
)
from incremental.bayes.classifier import AdditiveNB
from incremental.datasets import Batch
from incremental.experiments.steps import taught
from incremental.rehearsal.classifier import SFLClassifier
from incremental.sfl import PublishedSFL

Grid = dict[str, list]

FEW_ROWS = 200
"""Twenty a class, as is usual in the papers on replay."""

# Without old rows, less training can be better. With them, more is.
_BRIEF: Grid = {"n_steps": [15, 60, 240], "learning_rate": [0.001, 0.01, 0.1]}
_LONG: Grid = {"n_steps": [100, 400, 1600], "learning_rate": [0.004, 0.02, 0.1]}
_EITHER: Grid = {"masked": [False, True], **_BRIEF}


def rows_in_the_default(stream: Sequence[Batch], seed: int) -> int:
    """How many rows, at 8 bytes a number or label, weigh as much as the final default SFL."""
    model = taught(SFLClassifier(random_state=seed), stream)
    return len(pickle.dumps(model)) // (8 * (model.n_features_in_ + 1))


def learners(stream: Sequence[Batch], seed: int) -> dict[str, tuple[Any, Grid]]:
    """Each learner with its grid. The default SFL has none, or it would not be the default."""
    as_many, every_row = rows_in_the_default(stream, seed), sum(len(batch.X) for batch in stream)
    return {
        "fine-tuning": (EWC(strength=0), _BRIEF),
        "fine-tuning, masked": (EWC(strength=0, masked=True), _BRIEF),
        "EWC": (EWC(), {"strength": [10, 100, 1000, 10_000, 100_000], **_EITHER}),
        "LwF": (LwF(), {"strength": [0.3, 1, 3, 10, 30], **_EITHER}),
        f"replay, {FEW_ROWS} rows": (Replay(n_rows=FEW_ROWS), _LONG),
        # With the setting that wins for "every row kept" on both streams.
        "replay, equal bytes": (Replay(n_rows=as_many, n_steps=1600, learning_rate=0.02), {}),
        f"iCaRL, {FEW_ROWS} rows": (ICaRLStyle(n_rows=FEW_ROWS), _LONG),
        "nearest mean": (NearestMean(), {}),
        "naive Bayes": (AdditiveNB(), {"n_bins": [8, 16, 32], "smoothing": [0.1, 1]}),
        "streaming LDA": (StreamingLDA(), {"shrinkage": [0.001, 0.01, 0.1, 0.3, 0.6]}),
        "random ridge": (RandomFeatureRidge(), {"alpha": [1e-5, 1e-4, 0.001, 0.01, 0.1, 1]}),
        "published SFL": (
            PublishedSFL(),
            {"stop_error": [0.2, 0.1, 0.05, 0.01, 0.002], "learning_rate": [0.025, 0.1, 0.4]},
        ),
        "default SFL": (SFLClassifier(), {}),
        "every row kept": (Replay(n_rows=every_row), _LONG),
    }
