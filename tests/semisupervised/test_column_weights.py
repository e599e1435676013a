"""The default SVM counts a column more often the more of it the classes explain."""

import io

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_selection import f_classif
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from incremental import SemiSupervisedSVC, load, save
from incremental.semisupervised.consensus import weighting
from incremental.semisupervised.kernel.rows import Vectors


def plain(numbers, codes):
    weights = np.ones(numbers.shape[1] + codes.shape[1])
    return Vectors((numbers,), numbers > 1e9, codes, np.ones(len(numbers)), weights)


def mostly_idle(n, seed, telling="number"):
    """One column tells the class, and fifteen are noise."""
    rng = np.random.default_rng(seed)
    y = np.arange(n) % 2
    X = pd.DataFrame(rng.normal(size=(n, 12))).add_prefix("x")
    X[["a", "b", "c"]] = rng.choice(list("pqr"), (n, 3))
    X["key"] = rng.normal(3.0 * y) if telling == "number" else np.where(y, "yes", "no")
    return X, y


def weights_of(model):
    return model._state.learned.rows.vectors.weights


def test_weights_by_hand():
    # Chance may give (2 ln 25 − 2) / 44 = 0.1. The rest sum to 1, so each gets 20 times its own.
    explained = np.array([0.8, 0.39, 0.11, 0.09, -0.02])
    assert weighting.column_weights(explained, 44, 3).tolist() == [15, 7, 1, 1, 1]


def test_many_weak_columns_stay_alike():
    assert set(weighting.column_weights(np.linspace(0, 0.4, 400), 100, 2)) == {1}


def test_a_numbers_share_follows_from_its_f_statistic():
    rng, y = np.random.default_rng(0), np.arange(60) % 3
    X = rng.normal(size=(60, 3)) + np.outer(y, [0, 0.5, 2])
    expected = 1 - 59 / (2 * f_classif(X, y)[0] + 57)
    found = weighting.explained_by_column(plain(X, np.zeros((60, 0), int)), y)
    assert found == pytest.approx(expected)


def test_a_column_of_categories_is_judged_as_its_indicators_together():
    rng, y = np.random.default_rng(0), np.arange(90) % 3
    codes = np.where(rng.random(90) < 0.6, y, rng.integers(5, size=90))
    hot = pd.get_dummies(codes).astype(float)
    within = ((hot - hot.groupby(y).transform("mean")) ** 2).sum().sum() / 87
    found = weighting.explained_by_column(plain(np.zeros((90, 0)), codes[:, None]), y)
    assert found == pytest.approx([1 - within / hot.var().sum()])


def test_a_weight_is_so_many_copies_of_the_column():
    rng, copies = np.random.default_rng(0), np.array([3, 1, 200, 90])
    numbers, codes = rng.normal(size=(8, 2)), rng.integers(-1, 2, (8, 2))
    ours = plain(numbers, codes).weighted(copies[::-1] * 1.0).weighted(copies * 1.0)
    theirs = plain(numbers.repeat(copies[:2], 1), codes.repeat(copies[2:], 1)).written_out()
    assert ours.dots(ours) == pytest.approx(theirs @ theirs.T)
    assert ours.lengths == pytest.approx((theirs**2).sum(axis=1))
    assert ours.written_out() @ ours.written_out().T == pytest.approx(theirs @ theirs.T)


@pytest.mark.parametrize("telling", ["number", "category"])
def test_idle_columns_cost_under_half_of_what_they_cost_a_plain_svc(telling):
    test, truth = mostly_idle(500, 9, telling)

    def peer(X, y):
        svc = make_pipeline(StandardScaler(), SVC(C=10)).fit(pd.get_dummies(X), y)
        return svc.score(pd.get_dummies(test[X.columns]), truth)

    scores = [
        (peer(X[["key"]], y), peer(X, y), SemiSupervisedSVC().fit(X, y).score(test, truth))
        for X, y in (mostly_idle(20, seed, telling) for seed in range(5))
    ]
    without_idle, theirs, ours = np.mean(scores, axis=0)
    assert without_idle - ours < (without_idle - theirs) / 2


def test_hundreds_of_noise_columns_seldom_get_a_bonus():
    draws = np.random.default_rng(0).normal(size=(8, 40, 500))
    lucky = [np.sum(weights_of(SemiSupervisedSVC().fit(X, np.arange(40) % 2)) > 1) for X in draws]
    assert np.mean(lucky) < 2


def test_a_late_class_makes_its_own_column_count():
    X, y = mostly_idle(90, 0)
    late = X[60:].assign(x0=X["x0"] + 4)
    model = SemiSupervisedSVC().fit(X[:60], y[:60])
    assert weights_of(model)[0] <= 2
    assert weights_of(model.partial_fit(late, [2] * 30))[0] > 10


@pytest.mark.parametrize("labels", [[0, 2] * 20, [1] * 40], ids=["known", "new"])
def test_a_batch_in_other_units_has_no_say_in_the_weights(labels):
    (X, y), (later, _) = mostly_idle(200, 0), mostly_idle(40, 1)
    model = SemiSupervisedSVC().fit(X, 2 * y)
    before, numbers = weights_of(model), later.select_dtypes("number")
    model.partial_fit(later.assign(**1000 * numbers), labels)
    assert weights_of(model) == pytest.approx(before, abs=1)


@pytest.mark.parametrize("own", [{"gamma": 0.1}, {"scaling": None}, {"window": 50}])
def test_columns_count_once_under_a_users_own_kernel_or_a_drift(own):
    assert set(weights_of(SemiSupervisedSVC(**own).fit(*mostly_idle(40, 0)))) == {1}


@pytest.mark.parametrize("telling", ["number", "category"])
def test_weights_follow_their_columns_through_edits_and_a_file(telling):
    X, y = mostly_idle(60, 0, telling)
    model, file = SemiSupervisedSVC().fit(X, y), io.BytesIO()
    before = model.predict_proba(X)
    save(model.add_columns(["new"]), file)
    file.seek(0)
    assert load(file).predict_proba(X.assign(new=np.nan)) == pytest.approx(before)
