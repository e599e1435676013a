"""How well `novelty` picks out the rows of classes that were never taught."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import NearestNeighbors

from incremental.datasets import Batch
from incremental.experiments import Experiment
from incremental.experiments.beyond import not_forgetting_tasks as tasks
from incremental.monitoring.alarms import STRANGE
from incremental.rehearsal.classifier import SFLClassifier

LENGTHS = "short", "middling", "long"


def distance_and_doubt(model: SFLClassifier, X: pd.DataFrame) -> NDArray[np.float64]:
    """(2, n) The two scores that `novelty` combines."""
    state = model._fitted()
    learner, table = state.learned.learner, model._read(state, X)
    return learner.scores(table, learner.opinions(table))[:2]


def nearest_row_distances(train: Batch, test: Batch) -> NDArray[np.float64]:
    """Texts by TF-IDF. Numbers are standardized, with a gap at the mean; categories are 0 or 1."""
    both = pd.concat([pd.DataFrame(train.X), pd.DataFrame(test.X)], ignore_index=True)
    numbers, n = both.select_dtypes("number"), len(train.truth)
    if "text" in both:
        vectors = TfidfVectorizer(sublinear_tf=True).fit_transform(both["text"])
    else:
        both[numbers.columns] = (numbers - numbers[:n].mean()) / numbers[:n].std().replace(0, 1)
        vectors = pd.get_dummies(both).fillna(0).to_numpy(float)
    return np.asarray(NearestNeighbors().fit(vectors[:n]).kneighbors(vectors[n:], 1)[0][:, 0])


def flagged_shares(known: pd.DataFrame, novelty: NDArray) -> dict[str, float]:
    """Of all the known rows, and of each third of the texts by length."""
    flags = pd.Series(novelty > STRANGE, known.index)
    if "text" not in known:
        return {"flagged": flags.mean()}
    thirds = pd.qcut(known["text"].str.len(), len(LENGTHS), labels=LENGTHS)
    return {"flagged": flags.mean(), **flags.groupby(thirds).mean()}


def run(case: str, seed: int) -> pd.DataFrame:
    train, test = tasks.split(case, seed)
    classes = np.random.default_rng(seed).permutation(np.unique(train.truth))
    untaught = classes[: max(1, len(classes) // 4)]
    taught, is_stranger = ~np.isin(train.truth, untaught), np.isin(test.truth, untaught)
    train = Batch(train.X[taught], train.truth[taught])
    model = tasks.learn(SFLClassifier(random_state=seed), train, "shifting", seed)
    distance, doubt = distance_and_doubt(model, test.X)
    scores = {
        "novelty": model.novelty(test.X),
        "top probability": 1 - model.predict_proba(test.X).max(axis=1),
        "distance": distance,
        "doubt": doubt,
        "nearest of all rows": nearest_row_distances(train, test),
    }
    rows = [{"score": name, "auc": roc_auc_score(is_stranger, s)} for name, s in scores.items()]
    rows[0] |= flagged_shares(pd.DataFrame(test.X[~is_stranger]), scores["novelty"][~is_stranger])
    return pd.DataFrame(rows)


EXPERIMENT = Experiment(
    "How well novelty finds classes that were never taught",
    run,
    runs=5,
    cases=("news", "glosses", "car", "optdigits", "page-blocks", "soybean", "splice", "vehicle"),
)
