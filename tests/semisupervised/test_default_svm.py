import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_blobs, make_moons
from sklearn.svm import SVC

from incremental import SemiSupervisedSVC
from incremental.datasets import rotating_stream


def blobs(n, seed=0):
    return make_blobs(n, centers=[[0, 0], [4, 0], [0, 4]], random_state=seed)


def fitted(n=120, **arguments):
    return SemiSupervisedSVC(random_state=0, **arguments).fit(*blobs(n))


def test_with_labels_alone_it_is_a_plain_svm():
    X, y = make_moons(60, noise=0.3, random_state=0)
    model = SemiSupervisedSVC(gamma=0.7, scaling=None).fit(X[:30], y[:30])
    expected = SVC(C=10, gamma=0.7).fit(X, y).decision_function(X)
    assert model.partial_fit(X[30:], y[30:]).decision_function(X) == pytest.approx(
        expected, abs=0.01
    )


def test_unlabeled_rows_carry_labels_along_the_moons():
    X, y = make_moons(900, noise=0.1, random_state=0)
    errors = np.zeros(2)
    for labeled in np.arange(60).reshape(5, 12):
        model = SemiSupervisedSVC(random_state=0).fit(X[labeled], y[labeled])
        errors[0] += 1 - model.score(X[600:], y[600:])
        errors[1] += 1 - model.partial_fit(X[60:600]).score(X[600:], y[600:])
    assert errors[1] < 0.7 * errors[0]
    assert sum(model.history_[-1].view_weights) == pytest.approx(1)


@pytest.mark.parametrize(
    ("model", "shift", "reason"),
    [
        (lambda: fitted(), 1e4, "far from every row"),
        (lambda: fitted(3), 0, "second label"),
        (lambda: fitted(1), 0, "one class"),
    ],
)
def test_a_distrusted_batch_says_why(model, shift, reason):
    X, model = blobs(50, 1)[0] + shift, model()
    assert set(model.explain(X).decision) == {"rejected"}
    report = model.partial_fit(X).history_[-1]
    assert reason in report.distrust
    assert report.rejected == 50


def test_a_few_rows_wait_until_a_revision_is_worth_its_cost():
    X, model = blobs(40, 1)[0], fitted()
    assert set(model.explain(X[:10]).criterion) == {"waiting"}
    first, second = model.partial_fit(X[:10]).partial_fit(X[10:]).history_[-2:]
    assert (first.phase, first.buffered, first.kept) == ("screened", 10, 120)
    assert (second.phase, second.retried) == ("revised", 10)
    assert second.admitted + second.buffered + second.rejected == 40
    assert second.admitted == len(model.pseudo_labels_) == second.kept - 120


@pytest.mark.parametrize("make", [SemiSupervisedSVC, SemiSupervisedSVC.drifting])
def test_explain_foretells_the_next_batch_and_changes_nothing(make):
    model, X = make(random_state=0).fit(*blobs(120)), np.vstack([blobs(80, 1)[0], [[2e6, 2e6]]])
    before = pickle.dumps(model)
    told = model.explain(X)
    assert pickle.dumps(model) == before
    assert told.criterion.iloc[-1] == "distance"
    held, admitted = model.partial_fit(X).pseudo_labels_, told[told.decision == "admitted"]
    assert len(held) > 70
    assert (admitted.index.tolist(), admitted.label.tolist()) == (list(held.row), list(held.label))
    assert model.explain(X[:0]).empty


def test_a_late_class_takes_over_the_pseudo_labels_in_its_region():
    X, y = blobs(300)
    model = SemiSupervisedSVC(random_state=0)
    model.fit(X[:60][y[:60] > 0], y[:60][y[:60] > 0]).partial_fit(X[60:])
    model.partial_fit(X[:60][y[:60] == 0], y[:60][y[:60] == 0])
    held = model.pseudo_labels_
    assert np.mean(held.label == y[60:][held.row]) > 0.9
    assert set(model.retire(0).partial_fit(X[:90]).pseudo_labels_.label) == {1, 2}


def test_the_budget_holds_and_spares_labels_and_a_rare_class():
    model = fitted(30, max_rows=120).partial_fit([[9, 9], [9, 10]], [7, 7])
    for seed in range(1, 6):
        assert model.partial_fit(blobs(200, seed)[0]).history_[-1].kept <= 120
    assert (~model.training_rows_.pseudo).sum() == 32
    assert model.pseudo_labels_.batch.value_counts().index[:2].tolist() == [7, 6]
    X, y = blobs(600)
    model.partial_fit(X[np.argsort(y)], np.sort(y))
    assert sorted(model.training_rows_.label.value_counts()) == [2, 39, 39, 40]
    assert model.predict([[9, 9.5]]) == [7]


def test_cleaning_on_request_changes_no_prediction():
    X = blobs(200, 1)[0]
    model = fitted().partial_fit(X[:100]).partial_fit(X[100:])
    scores, held = model.decision_function(X), len(model.training_rows_)
    assert len(model.clean().training_rows_) < held
    assert model.decision_function(X) == pytest.approx(scores)
    assert model.partial_fit(X).score(*blobs(200, 2)) > 0.93


def test_scales_set_by_one_row_are_revised_and_units_do_not_matter():
    X, y = blobs(150)
    X = X * [1e-6, 1e6] + [5, -3e7]
    model = SemiSupervisedSVC(random_state=0)
    for rows in np.split(np.arange(150), [1, 2, 4, 30]):
        model.partial_fit(X[rows], y[rows])
    at_once = SemiSupervisedSVC(random_state=0).fit(X, y)
    assert model.decision_function(X) == pytest.approx(at_once.decision_function(X), abs=0.05)
    assert model.score(X, y) > 0.93


@pytest.mark.parametrize("make", [SemiSupervisedSVC, SemiSupervisedSVC.drifting])
def test_identical_rows_are_learned(make):
    model = make().fit(np.ones((8, 2)), [0, 1] * 4)
    assert np.isfinite(model.partial_fit(np.ones((20, 2))).predict_proba([[1, 1]])).all()


def test_new_categories_reach_rows_that_are_waiting():
    X, y = blobs(200)
    frame = pd.DataFrame(X).assign(kind=["a"] * 130 + ["b"] * 70)
    model = SemiSupervisedSVC().fit(frame[:120], y[:120])
    model.partial_fit(frame[120:130]).partial_fit(frame[130:])
    assert model.history_[-1].retried == 10
    assert model.score(frame, y) > 0.93


def test_a_window_follows_classes_that_swap_places_and_labels_reset_it():
    model, stream = SemiSupervisedSVC.drifting(random_state=0), rotating_stream(random_state=0)
    for X, y in stream:
        model.partial_fit(X, y)
    first, last = stream[0], stream[-1]
    assert model.score(last.X, last.truth) > 0.98
    assert set(model.training_rows_.batch) == {len(stream)}
    assert model.partial_fit(first.X[:20], first.y[:20]).score(*first) > 0.95


def test_a_window_keeps_a_class_that_is_absent():
    model = SemiSupervisedSVC.drifting(random_state=0, window=10).fit(*blobs(60))
    for seed in range(1, 5):
        X, y = blobs(60, seed)
        model.partial_fit(X[y > 0])
    assert model.predict([[0, 0]]) == [0]


@pytest.mark.parametrize("row", [[np.nan, np.nan], [0.5, 0.5]])
def test_copies_of_one_row_do_not_fill_a_window(row):
    model = SemiSupervisedSVC.drifting(random_state=0).fit(*blobs(120))
    model.partial_fit(np.tile(row, (150, 1)))
    assert (model.training_rows_.batch == 1).sum() == 120
    assert "copies" in model.history_[-1].distrust


def test_a_window_takes_rows_that_recur_by_nature():
    X = np.random.default_rng(0).random((300, 4)) < 0.3
    model = SemiSupervisedSVC.drifting(random_state=0).fit(X[:100], X[:100, 0])
    assert model.partial_fit(X[100:]).history_[-1].admitted == 200


def test_the_rows_worth_labeling_lie_between_classes():
    X = np.array([[-1, -1], [2, 0], [5, -1], [0, 2], [-1, 5]])
    assert set(fitted().worth_labeling(X, 2)) == {1, 3}


@pytest.mark.parametrize(
    "bad", [{"scaling": "standard"}, {"window": 0}, {"max_rows": None}, {"gamma": "scale"}]
)
def test_a_bad_argument_is_named(bad):
    with pytest.raises((ValueError, TypeError), match=next(iter(bad))):
        fitted(**bad)


def test_where_clusters_mislead_the_svm_outweighs_the_views():
    X = np.random.default_rng(0).normal(size=(1500, 8))
    y = np.linalg.norm(X, axis=1) > 2.7
    model = SemiSupervisedSVC(random_state=0).fit(X[:300], y[:300])
    before = model.score(X[700:], y[700:])
    assert model.partial_fit(X[300:700]).history_[-1].view_weights[0] > 0.9
    assert model.score(X[700:], y[700:]) > before - 0.02


def test_a_second_pass_replaces_the_first():
    once, twice = fitted(), fitted().partial_fit(*blobs(120))
    assert set(twice.training_rows_.batch) == {2}
    X = blobs(50, 1)[0]
    assert twice.predict_proba(X) == pytest.approx(once.predict_proba(X), abs=0.02)


@pytest.mark.parametrize(
    "change",
    [
        lambda model: model,
        lambda model: model.set_params(C=0.1),
        lambda model: model.set_params(gamma=3.0),
        lambda model: model.set_params(class_weight={0: 9}),
        lambda model: model.partial_fit(*blobs(9, seed=5)),
        lambda model: model.retire(2),
        lambda model: model.drop_columns([1]).add_columns(["new"]),
    ],
)
def test_the_kept_fit_of_the_anchors_changes_no_result(change):
    keeping, bare = (fitted().partial_fit(blobs(60, seed=1)[0]) for _ in range(2))
    del vars(bare._state.learned.store)["of_anchors"]
    X = blobs(90, seed=2)[0]
    scores = (change(model).partial_fit(X).decision_function(X) for model in (keeping, bare))
    np.testing.assert_array_equal(*scores)
