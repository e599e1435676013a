"""Codes for missing values and batches in other units, for the learners that are built on bins."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import make_classification

from incremental import AdditiveNB, LearnPPUDNC, PublishedSFL
from tests.estimators import each, refused

BRIEF = {"n_networks": 2, "max_epochs": 5, "random_state": 0}
BINNED = {
    "nb": AdditiveNB,
    "learnpp": partial(LearnPPUDNC, **BRIEF),
    "sfl-paper": partial(PublishedSFL, **BRIEF),
}
X, y = make_classification(400, 6, n_informative=4, n_classes=4, class_sep=2, random_state=0)
BATCHES = np.split(np.arange(400), 4)


def probabilities(model, table, batches=BATCHES):
    for rows in batches:
        model.partial_fit(table[rows], y[rows])
    return model.predict_proba(table)


@each(BINNED)
@pytest.mark.parametrize(
    "code", [-999, 9999, -32768, 1e6, np.float32(-99.9), -3.4028235e38, (777, 998)]
)
def test_a_standing_code_is_a_gap(make, code):
    rng = np.random.default_rng(0)
    holes, code = rng.random(X.shape) < 0.1, rng.choice(np.ravel(code), X.shape)
    coded, clean = (probabilities(make(), np.where(holes, value, X)) for value in (code, np.nan))
    assert_allclose(coded, clean)


@each(BINNED)
@pytest.mark.parametrize("rows", [[3], [3, 9, 20], [150], [399]], ids=str)
def test_a_few_rows_in_other_units_leave_the_bins_as_fine(make, rows):
    batches, wild = np.split(np.arange(400), [100, 200, 399]), X.copy()
    wild[rows] *= 1e4
    hits = (probabilities(make(), table, batches).argmax(axis=1) == y for table in (wild, X))
    assert np.mean(next(hits)) > np.mean(next(hits)) - 0.03


def test_far_values_that_recur_are_no_strays():
    rng = np.random.default_rng(0)
    labels, is_active = rng.integers(2, size=600), rng.random(600) < 0.2
    readings = rng.normal((100 + 100 * labels) * is_active, 0.3, (2, 600)).T
    assert AdditiveNB().fit(readings, labels).score(readings[is_active], labels[is_active]) == 1


def test_far_values_that_are_usual_for_their_classes_are_no_strays():
    sizes = np.append(np.arange(40) / 10, [500, 510, 900, 910])[:, None]
    model = AdditiveNB().fit(sizes, list("a" * 40 + "bbcc"))
    assert model.predict([[2], [505], [905]]).tolist() == list("abc")


@each(BINNED)
@pytest.mark.parametrize("first", [1, 100])
def test_one_9999_in_a_first_batch_is_a_gap(make, first):
    at, batches = np.arange(X.size).reshape(X.shape) == 2, np.split(np.arange(400), [first])
    coded, clean = (probabilities(make(), np.where(at, v, X), batches) for v in (9999, np.nan))
    assert_allclose(coded, clean)


@each(BINNED)
def test_a_code_that_most_rows_have_is_no_change_of_units(make):
    rng, model = np.random.default_rng(0), make()
    for n_contacted in 10, 0, 2, 8:
        labels, days = np.arange(100) < 10, np.full(100, 999.0)
        days[:n_contacted] = rng.integers(1, 20, n_contacted)
        model.partial_fit(np.column_stack([days, rng.normal(4 * labels)]), labels)
    assert model.predict([[999, 0], [5, 4]]).tolist() == [False, True]


def test_a_code_is_a_value_within_the_range_or_where_it_marks_a_class():
    prices = AdditiveNB().fit([[10], [400], [999], [1200], [1200], [10]], list("aabbba"))
    assert prices.predict([[999]]) == ["b"]
    plans = AdditiveNB().fit([[5], [9], [999]] * 20, list("aab") * 20)
    assert plans.predict_proba([[999]])[0, 1] > 0.9


@each(BINNED)
@pytest.mark.parametrize("factor", [1000, 0.001, [1, 1, 1000, 1, 1, 1], [1, 1, 0.001, 1, 1, 1]])
def test_a_batch_in_other_units_is_refused(make, factor):
    first, second = BATCHES[:2]
    refused(make().fit(X[first], y[first]), "2.* other units", X[second] * factor, y[second])
    refused(make().fit(X[first] * factor, y[first]), "2.* other units", X[second], y[second])


def test_new_classes_are_refused_only_if_most_columns_are_far():
    old, new = y < 2, y >= 2
    refused(AdditiveNB().fit(X[old], y[old]), "other units", 1000 * X[new], y[new])
    model = AdditiveNB().fit(X[old], y[old]).partial_fit(X[new] * [1000, 1, 1, 1, 1, 1], y[new])
    assert len(model.classes_) == 4


@pytest.mark.parametrize("size", [4, 50])
def test_heavy_tails_are_not_refused(size):
    rng = np.random.default_rng(0)
    rare = rng.pareto(0.7, X.shape) * (rng.random(X.shape) < 0.2)
    for table in rng.lognormal(y[:, None], 3, X.shape), rng.standard_cauchy(X.shape), rare:
        model = AdditiveNB()
        probabilities(model, table, np.split(np.arange(400), 400 // size))
        assert model.history_[-1].batch == 400 // size


@pytest.mark.parametrize("bin_edges", [None, {"size": [-9, 0, 9]}])
def test_dates_have_no_units_and_need_no_edges(bin_edges):
    model = AdditiveNB(bin_edges=bin_edges)
    for day in pd.date_range("1999-12-27", periods=9):
        times = day + pd.to_timedelta(np.tile([6, 18], 20), unit="h")
        rows = pd.DataFrame({"at": times, "size": X[:40, 0]})
        model.partial_fit(rows, times.hour)
    assert model.score(rows, times.hour) == 1


@each(BINNED)
def test_weights_that_sum_to_one_are_those_of_mean_one(make):
    weights = np.resize([0.5, 1, 1.5, 1], 400)
    small, usual = (make().fit(X, y, w).predict_proba(X) for w in (weights / 400, weights))
    assert_allclose(small, usual)


@pytest.mark.parametrize("factor", [1000, 0.001])
def test_models_in_other_units_are_not_merged(factor):
    rows = X + 10
    one = AdditiveNB().fit(rows[:200], y[:200])
    with pytest.raises(ValueError, match=r"column 2 .* other units"):
        one.merge(AdditiveNB().fit(rows[200:] * [1, 1, factor, 1, 1, 1], y[200:]))
    others = AdditiveNB().fit(rows[200:] * [1, 1, factor, 1, 1, 1], y[200:] + 4)
    assert len(one.merge(others).classes_) == 8  # other classes may truly differ so much
