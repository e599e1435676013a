"""Text and its embeddings, with classes that each come in only one of ten batches."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline, make_union
from sklearn.svm import LinearSVC

from incremental.datasets import Batch, class_stream, load_table
from incremental.datasets.loaders import load_intents
from incremental.experiments import Experiment
from incremental.experiments.contest.sums import random_ridge, streaming_lda
from incremental.experiments.steps import taught
from incremental.inputs.text import text_vectors
from incremental.rehearsal.classifier import SFLClassifier


def split(case: str) -> tuple[Batch, Batch]:
    if case == "glosses":
        X, y = load_table("glosses")
        test = np.arange(len(y)) % 4 == 0
    else:
        X, y, test = load_intents(embedded=case == "embedded requests")
    return Batch(X[~test], y[~test]), Batch(X[test], y[test])


def ours(train: Batch, test: Batch, seed: int) -> dict[str, Any]:
    stream = class_stream(*train, "disjoint", n_batches=10, random_state=seed)
    model = taught(SFLClassifier(random_state=seed), stream)
    return _row("SFL", model.predict(test.X), test)


def _without_rows(train: Batch, test: Batch, seed: int) -> Iterator[dict[str, Any]]:
    known, asked = (
        text_vectors(X["text"].tolist()) if "text" in X else X.to_numpy() for X in (train.X, test.X)
    )
    peers = {
        "streaming LDA": streaming_lda(known, train.truth, asked),
        "ridge on random features": random_ridge(known, train.truth, asked, 3000, seed),
    }
    for name, answers in peers.items():
        for setting, predicted in answers:
            yield _row(name, predicted, test) | {"setting": setting}


def _with_all_rows(train: Batch, test: Batch) -> dict[str, Any]:
    known, asked = train.X, test.X
    model: Any = LogisticRegression(C=100, max_iter=300)
    if "text" in known:
        known, asked = known["text"].tolist(), asked["text"].tolist()
        words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True)
        letters = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True)
        model = make_pipeline(make_union(words, letters), LinearSVC(random_state=0))
    return _row("linear, keeps all rows", model.fit(known, train.y).predict(asked), test)


def _row(name: str, predicted: NDArray, test: Batch) -> dict[str, Any]:
    return {"estimator": name, "accuracy": np.mean(predicted == test.y), "n_test": len(test.y)}


def run(case: str, seed: int) -> pd.DataFrame:
    data = split(case)
    return pd.DataFrame([ours(*data, seed), *_without_rows(*data, seed), _with_all_rows(*data)])


EXPERIMENT = Experiment(
    "Text and embeddings of many classes, against learners whose sums add",
    run,
    runs=1,
    cases=("glosses", "requests", "embedded requests"),
)
