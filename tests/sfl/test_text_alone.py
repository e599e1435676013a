"""A table that is one column of text is left to the mixture, however few its classes."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.feature_extraction.text import HashingVectorizer

from incremental import SFLClassifier
from incremental.datasets import load_table
from incremental.experiments.beyond.text import SFLWithNetworks
from tests.estimators import reloaded

GLOSSES, KINDS = load_table("glosses")
CHOSEN = np.flatnonzero(np.isin(KINDS, ["animal", "feeling", "time"]))
X, Y = GLOSSES.iloc[CHOSEN[::5]], KINDS[CHOSEN[::5]]
NETWORKS = ("MLP 1", "MLP 2")


def small(**arguments):
    settings = {"n_networks": 2, "rehearsal": 100, "max_epochs": 1, "random_state": 0}
    return SFLClassifier(**settings | arguments)


@pytest.mark.parametrize(
    "arguments", [{}, {"prior": "observed", "half_life": 1000}, {"self_training": True}]
)
def test_text_alone_is_learned_without_networks(arguments, tmp_path):
    model, first = small(**arguments), Y != "time"
    model.partial_fit(X[first], Y[first]).partial_fit(X[~first], Y[~first])
    assert [report.members for report in model.history_] == [("mixture",)] * 2
    asked = GLOSSES.iloc[CHOSEN[1::5]]
    assert model.score(asked, KINDS[CHOSEN[1::5]]) > 2 / 3  # twice chance
    assert_array_equal(reloaded(model, tmp_path).predict_proba(asked), model.predict_proba(asked))


@pytest.mark.parametrize(
    "table",
    [
        X.assign(length=X["text"].str.len()),
        X.assign(shelf=["upper", "lower"] * (len(X) // 2)),
        X.assign(again=X["text"]),
        HashingVectorizer(n_features=2000).transform(X["text"]),
    ],
    ids=["a number", "a category", "a second text", "a sparse matrix"],
)
def test_any_other_table_keeps_its_networks(table):
    assert small().fit(table, Y).history_[-1].trained == NETWORKS


@pytest.mark.parametrize(
    "change", [{"mixture": False}, {"rehearsal": 0}, {"sharpness": None}, {"naive_bayes": True}]
)
def test_another_kind_of_ensemble_keeps_its_networks(change):
    assert small(**change).fit(X, Y).history_[-1].trained == NETWORKS


def test_the_text_experiments_variant_keeps_its_networks():
    model = SFLWithNetworks(**small().get_params()).fit(X, Y)
    assert model.history_[-1].trained == NETWORKS
