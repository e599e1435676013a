"""Edits keep what the network has learned from real rows, and the sketch has not."""

from copy import copy

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from incremental import SFLClassifier


def needle(n, seed):
    """Two of 12 columns hold the class. Clusters blur it among the ten others."""
    X = pd.DataFrame(np.random.default_rng(seed).normal(size=(n, 12))).add_prefix("x")
    y = np.digitize(X["x0"] * X["x1"], [-0.2, 0.2])
    return X.assign(mail=[f"user{seed}.{at}@example.org" for at in range(n)]), y


def taught(seed):
    return SFLClassifier(random_state=seed).fit(*needle(4000, seed))


X, y = needle(3000, 9)


@pytest.fixture(scope="module")
def model():
    model = taught(0)
    network, sketch = (model.member_outputs(X).argmax(axis=2) == y).mean(axis=1)
    assert network > sketch + 0.1
    return model


def test_dropping_an_idle_column_costs_nothing(model):
    narrower = copy(model).drop_columns("x11")
    assert narrower.score(X.drop(columns="x11"), y) > model.score(X, y) - 0.02


def test_dropping_an_identifier_and_an_empty_column_changes_no_answer(model):
    narrower = copy(model).add_columns("fax").drop_columns(["mail", "fax"])
    assert_array_equal(narrower.predict_proba(X.drop(columns="mail")), model.predict_proba(X))


def test_joined_classes_are_as_good_as_joined_answers(model):
    joined = np.mean((model.predict(X) == 1) == (y == 1))
    assert copy(model).relabel({2: 0}).score(X, y % 2) > joined - 0.02


def test_a_merge_is_as_good_as_its_sites(model):
    other = taught(1)
    sites = (model.score(X, y) + other.score(X, y)) / 2
    assert model.merge(other).score(X, y) > sites - 0.02
