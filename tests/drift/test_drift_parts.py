"""The short-term memory's equations, against hand calculations and other implementations."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression, Ridge

from incremental.baselines.hoeffding import adwin_window, hoeffding_bound
from incremental.datasets import drifting_stream
from incremental.datasets.drifting import DRIFTS
from incremental.rehearsal.drift import forest, splits, stacking
from incremental.rehearsal.drift.forest import Forest, Habit
from incremental.rehearsal.drift.kalman import kalman_step
from incremental.rehearsal.drift.memory import interleaved
from incremental.rehearsal.drift.presence import contradictions, with_absent_kept
from incremental.rehearsal.drift.stacking import Stack

HABIT = Habit(n_trees=4, n_candidates=8, n_copies=2, least_gain=0.9, half_life=2, lifetime=400)


def test_a_cell_fades_by_its_own_arrivals():
    counts, arrivals = np.array([[8.0, 0], [8, 0]]), np.array([[0, 4], [0, 0]])
    assert forest.faded_counts(counts, arrivals, 2).tolist() == [[2, 4], [8, 0]]


def test_gini_gain_by_hand():
    # Eight rows of impurity 1/2 become two fours of impurity 3/8.
    assert splits.gini_gain(np.array([3, 1]), np.array([1, 3])) == pytest.approx(1)


def test_a_threshold_lies_between_two_values_and_tells_neither():
    rng = np.random.default_rng(0)
    (a, b), offset = rng.normal(size=(2, 1000)) * np.geomspace(1e-9, 1e9, 1000), rng.random(1000)
    cuts = splits.threshold_between(a, b, offset)
    assert (np.abs(cuts - (a + b) / 2) <= np.abs(a - b) / 4).all()
    assert np.mean(splits.threshold_between(a + (b - a) / 100, b, offset) == cuts) > 0.9
    assert np.isinf(splits.threshold_between(a, a, offset)).all()


def grown(trees, X, y, most=1000):
    return trees.learn(X, y, np.ones(len(y)), HABIT, most, np.random.default_rng(0))


def test_trees_forget_what_is_contradicted_and_keep_what_is_absent():
    x = np.linspace(0, 3, 60, endpoint=False)[:, None]
    trees = grown(Forest.empty(4, 3), x, x[:, 0].astype(int))
    for _ in range(20):
        trees = grown(trees, x[45:], np.zeros(15, dtype=int))
    assert trees.opinion(np.array([[0.5], [1.5], [2.5]])).argmax(axis=1).tolist() == [0, 1, 0]


def test_trees_are_replanted_in_turn_and_the_others_stay():
    X = np.random.default_rng(0).random((100, 2))
    before = grown(Forest.empty(4, 2), X, (X.sum(axis=1) > 1).astype(int))
    after = before.replanted(0, 100, HABIT, 1000)
    assert np.bincount(after.tree).tolist() == [*np.bincount(before.tree)[:3], 1]
    np.testing.assert_equal(*(trees.counts[trees.leaves(X)[:3]] for trees in (before, after)))


def test_a_forest_stops_growing_when_it_is_full():
    rng, trees = np.random.default_rng(0), Forest.empty(4, 2)
    for _ in range(5):
        trees = grown(trees, rng.random((99, 2)), rng.integers(2, size=99), most=50)
    assert len(trees.left) == 50
    assert len(trees.replanted(0, 1, HABIT, most=30).left) <= 30


def test_classes_are_mixed_and_each_keeps_its_order():
    assert interleaved(np.array([0, 0, 0, 0, 2, 2])).tolist() == [0, 4, 1, 2, 5, 3]


def test_an_absent_class_keeps_its_long_term_chance_by_hand():
    pooled, long_term = np.array([[[0.1, 0.3, 0.6]], [[0.4, 0.5, 0.1]]])
    found = [with_absent_kept(pooled, long_term, np.eye(3), np.arange(3) == k)[0] for k in (0, 2)]
    assert np.array(found) == pytest.approx(np.array([[0.4, 0.2, 0.4], [0.1, 0.3, 0.6]]))


def test_absent_classes_share_by_what_the_answer_last_meant_by_hand():
    # With the first two traded, 0.5 * 0.1 against 0.4 * 0.3 share the long-term 0.9.
    pooled, long_term = np.array([[[0.1, 0.3, 0.6]], [[0.4, 0.5, 0.1]]])
    found = with_absent_kept(pooled, long_term, np.eye(3)[[1, 0, 2]], np.arange(3) < 2)
    assert found[0] == pytest.approx([0.9 * 5 / 17, 0.9 * 12 / 17, 0.1])


def test_contradictions_by_hand():
    # Of 10 usual rows, 5 may be strays and at most 11 count. One own label halves the sum.
    before, named, labeled = np.array([[0, 8, 0, 8], [3, 0, 90, 9], [0, 0, 0, 1]])
    assert contradictions(before, named, np.full(4, 10), labeled).tolist() == [0, 3, 6, 6]


def test_a_filter_that_keeps_everything_is_ridge_regression():
    rng, state = np.random.default_rng(0), (np.zeros((5, 2)), np.eye(5))
    features, targets = rng.normal(size=(30, 5)), rng.normal(size=(30, 2))
    for rows in np.split(np.arange(30), [1, 12]):
        state = kalman_step(*state, features[rows], targets[rows], kept=1)
    assert pytest.approx(Ridge(fit_intercept=False).fit(features, targets).coef_) == state[0].T


def test_the_filter_doubts_an_absent_weight_but_keeps_it():
    # The variances become 0.6, so the gain is 0.6 / 1.6.
    step = kalman_step(np.ones((2, 1)), 0.2 * np.eye(2), np.eye(1, 2), np.zeros((1, 1)), 0.5)
    assert step[0].ravel() == pytest.approx([0.625, 1])
    assert step[1] == pytest.approx(np.diag([0.375, 0.6]))


def test_stacking_in_batches_finds_the_weights_of_a_logistic_regression(monkeypatch):
    monkeypatch.setattr(stacking, "HALF_LIFE", np.inf)
    monkeypatch.setattr(stacking, "PULL", 0)
    rng, stack = np.random.default_rng(0), Stack.empty(3)
    scores = rng.normal(size=(4000, 3))
    labels = (scores @ [2, 0.5, -1] > rng.logistic(size=4000)).astype(int)
    for rows in np.split(np.arange(4000), 20):
        opinions = np.stack([0 * scores[rows], scores[rows]], axis=1)
        stack = stack.learn(opinions, labels[rows], np.ones(200), np.full(2, 0.5))
    expected = LogisticRegression(fit_intercept=False).fit(scores[:, :2], labels).coef_[0]
    assert stack.weights == pytest.approx([*expected, 0], abs=0.05)


def test_the_factors_of_rare_classes_leave_the_weights_of_true_odds_alone():
    rng = np.random.default_rng(0)
    odds = rng.normal(-5, 2, size=(40_000, 1))
    labels = (odds[:, 0] > rng.logistic(size=len(odds))).astype(int)
    stack = Stack.empty(2)
    for rows in np.split(np.arange(len(odds)), 20):
        opinions = np.stack([0 * odds[rows], odds[rows]], axis=1) * [1, 0]
        stack = stack.learn(opinions, labels[rows], np.ones(2000), np.bincount(labels) / len(odds))
    assert stack.weights[0] == pytest.approx(1, abs=0.1)
    factors = stacking.class_factors(np.array([0.009, 0.991]))
    assert factors[0] / factors[1] == pytest.approx(99.2**0.5)


def test_hoeffdings_bound_by_hand():
    assert hoeffding_bound(200, np.exp(-4), span=2) == pytest.approx(0.2)


def test_adwin_keeps_a_steady_window_and_cuts_one_that_changed():
    steady = np.tile([0.0, 0, 0, 1], 100)
    assert len(adwin_window(steady, 0.05)) == 400
    assert 100 <= len(adwin_window(np.append(steady, np.ones(100)), 0.05)) < 140


@pytest.mark.parametrize("kind", DRIFTS)
def test_a_generated_stream_has_the_same_rows_in_any_batches_and_drifts(kind):
    one, other = (drifting_stream(kind, batch_size=n, random_state=0) for n in (500, 25))
    np.testing.assert_equal(one[0].X[:25], other[0].X)
    first = LogisticRegression().fit(*one[0])
    assert min(first.score(*batch) for batch in one[2:]) < first.score(*one[1]) - 0.1
