"""The log-linear pool, and the argument `prior`."""

import numpy as np
import pytest
from scipy.optimize import approx_fprime, minimize
from sklearn.datasets import make_classification
from sklearn.metrics import log_loss

from incremental import SFLClassifier
from incremental.core.priors import reweighted_logs
from incremental.rehearsal import pooling
from incremental.rehearsal.pooling import KNEE, PRIOR_PRECISION, Pool, pooled_logs, softened
from tests.estimators import fruit, refused, reloaded


def overlapping(n, seed):
    """One row in ten is of class 1, two deviations away. Also returns the true probabilities."""
    rng = np.random.default_rng(seed)
    y = (rng.random(n) < 0.1).astype(int)
    X = rng.normal(size=(n, 2)) + np.outer(y, [2, 0])
    return X, y, 1 / (1 + 9 * np.exp(2 - 2 * X[:, 0]))


def test_pooled_logs_by_hand():
    """0.8² × 0.25 against 0.2² × 0.75."""
    opinions = np.log([[[0.8, 0.25], [0.2, 0.75]]])
    found = np.exp(pooled_logs(opinions, np.array([2.0, 1])))
    np.testing.assert_allclose(found, [[16 / 19, 3 / 19]])


def test_reweighted_logs_by_hand():
    odds = np.exp(reweighted_logs(np.log([[0.8, 0.2]]), np.array([1.0, 9])))
    assert odds[0, 0] / odds[0, 1] == pytest.approx(4 / 9)


def test_softened_by_hand():
    found = softened(np.array([[7, 7 - KNEE, 7 - 3 * KNEE]]))
    np.testing.assert_allclose(found, -KNEE * np.log([[1, 2, 4]]))


def test_the_update_finds_what_a_general_optimizer_finds(monkeypatch):
    rng, first = np.random.default_rng(0), np.array([1.0, 0.1, 0])
    opinions, weights = rng.normal(size=(600, 3, 3)), rng.permutation([0.5, 1.5] * 300)
    labels = (opinions @ [1, 0.8, -0.2] + rng.gumbel(size=(600, 3))).argmax(axis=1)

    def loss(w):
        chances = np.exp(opinions @ w)
        chances /= chances.sum(axis=1, keepdims=True)
        return log_loss(labels, chances, sample_weight=weights, normalize=False)

    def belief(w):
        return loss(w) + PRIOR_PRECISION * (w - first) @ (w - first) / 2

    best = minimize(belief, first, bounds=[(0, None)] * 3).x
    pool = Pool(first, np.zeros((3, 3))).tested(opinions, labels, weights, np.zeros(3))
    assert best[2] == 0
    np.testing.assert_allclose(pool.weights, best, atol=0.01)
    curvature = approx_fprime(best, lambda w: approx_fprime(w, loss, 1e-4), 1e-4)
    np.testing.assert_allclose(pool.precision, curvature, atol=0.02 * curvature.max())
    # The search stops a little short of the optimum. One that goes on finds it exactly.
    monkeypatch.setattr(pooling, "_SETTLED", 1e-9)
    pool = Pool(first, np.zeros((3, 3))).tested(opinions, labels, weights, np.zeros(3))
    np.testing.assert_allclose(pool.precision, curvature, atol=0.001 * curvature.max())


def test_observed_probabilities_come_near_the_true_ones():
    model = SFLClassifier(random_state=0)
    for seed in range(5):
        model.partial_fit(*overlapping(500, seed)[:2])
    X, _, truth = overlapping(2000, 9)
    assert np.abs(model.predict_proba(X)[:, 1] - truth).mean() > 0.12
    assert np.abs(model.set_params(prior="observed").predict_proba(X)[:, 1] - truth).mean() < 0.04


def test_a_single_fit_does_not_trust_what_the_network_memorized():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(5000, 12)), rng.integers(2, size=5000)
    model = SFLClassifier(prior="observed", random_state=0).fit(X[:3000], y[:3000])
    assert log_loss(y[3000:], model.predict_proba(X[3000:])) < 1.1 * np.log(2)
    assert model._state.learned.learner.sketch.rows.sum() == 3000


@pytest.mark.parametrize("prior", [{0: 0.75, 1: 0.25}, [3, 1], np.array([0.75, 0.25])])
def test_own_shares_multiply_the_odds(prior, tmp_path):
    X, y, _ = overlapping(300, 0)
    model = SFLClassifier(random_state=0).fit(X, y)
    equal = model.decision_function(X)
    model = reloaded(model.set_params(prior=prior), tmp_path)
    np.testing.assert_allclose(model.decision_function(X), equal - np.log(3), atol=1e-9)
    np.testing.assert_array_equal(model.predict(X), equal > np.log(3))


def test_a_class_without_a_share_warns_and_is_still_predicted():
    model = SFLClassifier(prior={"apple": 1, "plum": 3}, random_state=0).fit(*fruit())
    with pytest.warns(UserWarning, match="no share for .*cherry"):
        assert model.score(*fruit(seed=1)) == 1


@pytest.mark.parametrize("prior", ["uniform", [-1, 2], [0, 0], {"apple": "many"}, None])
def test_a_bad_prior_is_refused(prior):
    refused(SFLClassifier(prior=prior), "prior must be", *fruit())


def test_maturity_by_hand():
    assert [pooling.maturity(n) for n in (0, 25, 200)] == pytest.approx([0, 1 / 3, 0.5**0.5])


def test_a_few_rows_of_noise_make_no_sure_model():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(540, 5)), np.arange(540) % 2
    chances = SFLClassifier(random_state=0).fit(X[:40], y[:40]).predict_proba(X[40:])
    assert log_loss(y[40:], chances) < 1.5 * np.log(2)


def test_labeling_only_mistakes_does_not_silence_the_members():
    X, y = make_classification(5000, 8, weights=[0.75], flip_y=0.3, random_state=0)
    model = SFLClassifier(random_state=0).fit(X[:400], y[:400])
    before = model.score(X[4000:], y[4000:])
    for rows in np.split(np.arange(400, 4000), 10):
        wrong = rows[model.predict(X[rows]) != y[rows]]
        model.partial_fit(X[wrong], y[wrong])
    assert model.score(X[4000:], y[4000:]) > before - 0.03
