from dataclasses import replace

import numpy as np
import pytest
from sklearn.datasets import make_blobs
from sklearn.svm import SVC

from incremental import PublishedSVC, SemiSupervisedSVC, load, save
from incremental.semisupervised.consensus import balance, budget
from incremental.semisupervised.kernel.machine import KernelSVM, class_scores
from incremental.semisupervised.kernel.memory import balancing_factors
from incremental.semisupervised.kernel.probabilities import tempered


def overlapping(n, rare_share, seed):
    """Two unit Gaussians 1.5 apart. At equal priors the best recall of each is Φ(0.75) = 0.77."""
    rng = np.random.default_rng(seed)
    y = (rng.random(n) < rare_share).astype(int)
    return rng.normal(size=(n, 2)) + np.outer(y, [1.5, 0]), y


def recalls(model):
    X, y = overlapping(2000, 0.5, 99)
    return np.bincount(y, model.predict(X) == y) / np.bincount(y)


def test_class_factors_by_hand():
    assert balancing_factors(np.array([6.0, 2, 0])) == pytest.approx([2 / 3, 2, 1])
    # Odds of 1 to 3 against the 900 other labels make 300. Odds of 9 to 1 are held to the 600.
    shares, totals = np.array([0.25, 0.6, 0.9]), np.array([100.0, 600, 300])
    held = np.array([100.0, 200, 100])
    factors = balance.share_factors(shares, totals, held, held)
    assert factors == pytest.approx(np.array([300, 600, 600]) / 1500 / [0.25, 0.5, 0.25])
    # A held row stands for 100 labels, so 20 of the rare class's stand for 2,000.
    totals, held = np.array([9950.0, 50]), np.array([50.0, 50])
    factors = balance.share_factors(totals / totals.sum(), totals, held, held)
    assert factors == pytest.approx(np.array([9950, 2000]) / 11950 / 0.5)


def test_a_tilt_multiplies_the_odds():
    machine = balance.tilted(KernelSVM(np.zeros((0, 2)), np.zeros((2, 2))), np.array([1, 4]), 0.5)
    scores = class_scores(machine, np.zeros((1, 0)), np.zeros(0, dtype=int))
    assert tempered(scores, 0.5)[0] == pytest.approx([0.2, 0.8])


def test_the_temperature_and_the_effect_that_made_the_labels_are_found():
    rng, factors = np.random.default_rng(0), np.array([1.0, 10, 100])
    scores = rng.normal(size=(2000, 3))
    labels = (scores / 0.5 - 0.4 * np.log(factors) + rng.gumbel(size=scores.shape)).argmax(axis=1)
    found = balance.temperature_and_effect(scores, labels, factors)
    assert found == pytest.approx((0.5, 0.4), abs=0.08)


@pytest.mark.parametrize("make", [SemiSupervisedSVC, SemiSupervisedSVC.drifting])
def test_balanced_finds_a_rare_class_without_giving_up_the_common_one(make):
    X, y = overlapping(600, 0.08, 0)
    assert recalls(make().fit(X, y))[1] < 0.4
    assert recalls(make(class_weight="balanced").fit(X, y)).min() > 0.65


@pytest.mark.parametrize(
    ("make", "weight"),
    [(SemiSupervisedSVC, {1: 5}), (PublishedSVC, {1: 5}), (PublishedSVC, "balanced")],
)
def test_weights_multiply_the_costs_as_in_scikit_learn(make, weight, tmp_path):
    X, y = overlapping(150, 0.2, 0)
    model = make(gamma=0.5, scaling=None).fit(X[:99], y[:99])
    save(model.set_params(class_weight=weight), tmp_path / "model.npz")
    model = load(tmp_path / "model.npz").partial_fit(X[99:], y[99:])
    expected = SVC(C=10, gamma=0.5, class_weight=weight).fit(X, y).decision_function(X)
    assert model.decision_function(X) == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize("bad", ["auto", [1, 2], {0: -1}])
def test_a_bad_class_weight_is_named(bad):
    with pytest.raises(ValueError, match="class_weight"):
        SemiSupervisedSVC(class_weight=bad).fit(*overlapping(20, 0.5, 0))


def test_an_absent_class_is_not_crowded_out():
    model = SemiSupervisedSVC(max_rows=400, random_state=0).fit(*overlapping(80, 0.5, 0))
    for seed in range(1, 9):
        model.partial_fit(*overlapping(150, 0, seed))
    assert recalls(model).min() > 0.65


@pytest.mark.parametrize("n_batches", [1, 12])
def test_a_rare_class_stays_rare_when_the_budget_has_thinned_the_common_one(n_batches):
    (X, y), model = overlapping(2400, 0.1, 0), SemiSupervisedSVC(max_rows=300, random_state=0)
    for rows in np.array_split(np.arange(len(y)), n_batches):
        model.partial_fit(X[rows], y[rows])
    assert model.training_rows_.label.mean() == 0.5
    X, y = overlapping(2000, 0.1, 1)
    assert model.score(X, y) > 0.88  # the best is 0.91, and equal priors give 0.77
    assert model.predict_proba(X)[:, 1].mean() == pytest.approx(0.1, abs=0.04)


def test_a_class_of_a_few_rows_is_learned_after_many_thousands_of_others():
    model = SemiSupervisedSVC(max_rows=300, random_state=0).fit(*overlapping(20_000, 0.5, 0))
    new = np.random.default_rng(0).normal([0, 6], size=(208, 2))
    assert model.partial_fit(new[:8], [2] * 8).score(new[8:], [2] * 200) > 0.8


def test_the_shares_follow_classes_that_are_joined_retired_and_repeated():
    X, y = make_blobs([60, 20, 10, 10], random_state=0)
    model = SemiSupervisedSVC(max_rows=40, random_state=0).fit(X, y).partial_fit(X, y)
    memory = model.relabel({3: 1})._state.learned
    assert (memory.totals.tolist(), memory.shares) == ([60, 30, 10], pytest.approx([0.6, 0.3, 0.1]))
    assert model.retire(0)._state.learned.shares == pytest.approx([0.75, 0.25])


def test_a_batch_that_is_twice_as_old_keeps_half_as_many_rows():
    batches, positions = np.repeat([1, 2, 3, 4], 120), np.tile(np.arange(120), 4)
    gone = budget.stalest(0 * batches, budget.staleness(batches, positions), 480 - 125)
    assert np.bincount(batches[~gone])[1:] == pytest.approx([15, 20, 30, 60], abs=2)


def test_a_region_that_no_later_batch_visits_is_not_forgotten():
    rng = np.random.default_rng(0)
    model, places = SemiSupervisedSVC(max_rows=300, random_state=0), np.arange(5)

    def region(place):
        X = rng.normal(size=(150, 2)) + np.array([6 * place, 0])
        return X, (X[:, 1] > 0) == (place == 0)

    for place in places:
        model.partial_fit(*region(place))
    assert model.score(*region(0)) > 0.75


def test_room_by_hand():
    held = SemiSupervisedSVC().fit(np.eye(7), np.zeros(7))._state.learned.rows

    def dropped(batches):
        rows = replace(held, anchors=np.arange(7) < 4, batches=np.array(batches))
        return np.flatnonzero(budget.evictions(rows, -rows.batches, 4, 1)).tolist()

    assert dropped([1, 1, 1, 1, 2, 2, 2]) == [0, 4, 5]
    assert dropped([2, 2, 2, 2, 1, 1, 1]) == [4, 5, 6]


def test_labels_lend_unlabeled_rows_a_quarter_of_the_budget_and_take_it_back():
    X, y = make_blobs(500, centers=[[0, 0], [4, 0], [0, 4]], random_state=0)
    model = SemiSupervisedSVC(max_rows=100, random_state=0).fit(X[:150], y[:150])
    report = model.partial_fit(X[150:250]).history_[-1]
    assert (report.distrust, report.admitted + report.buffered) == (None, 25)
    assert (~model.training_rows_.pseudo).sum() == 75
    assert (~model.partial_fit(X[250:], y[250:]).training_rows_.pseudo).sum() == 100
