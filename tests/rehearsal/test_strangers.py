"""SFL's `novelty`."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from scipy.stats import kstest
from sklearn.base import clone
from sklearn.datasets import load_digits, make_blobs
from sklearn.utils import shuffle

from incremental import SFLClassifier
from incremental.experiments.beyond.strangers import distance_and_doubt
from incremental.monitoring.calibration import transported
from incremental.rehearsal.novelty import (
    Reference,
    combined,
    ranks_by_length,
    strangeness,
    unknown_surprise,
)
from incremental.rehearsal.pooling import maturity
from tests.estimators import fruit

KNOWN = "apple", "cherry", "lemon"


def test_strangeness_by_hand():
    found = strangeness(np.array([[-3.0, -9, -8]]), np.log([[1, 0.1, 0.2]]))
    np.testing.assert_allclose(found, [[3], [np.log(0.3)]])


def test_an_unknown_value_has_the_chance_that_its_columns_categories_leave():
    unknown, shares = np.array([[0, 0], [1, 0], [1, 1]], bool), np.array([0.5, 0.25, 0.6, 0.4])
    found = unknown_surprise(unknown, shares, np.array([0, 0, 1, 1]))
    np.testing.assert_allclose(found, np.log([1, 4, 4000]))


def test_two_ranks_combine():
    """A p-value of 0.04 gives 5. One of 0.3 is raised to a half, and gives 4 ln 2."""
    assert combined(np.array(0.96), np.array(0.7)) == pytest.approx(5 + np.log(16))


@pytest.mark.parametrize("seed", range(5))
def test_a_row_beyond_all_others_is_flagged_however_sure_the_model_is(seed):
    known = np.random.default_rng(seed).normal(size=(3, 100)) * [[3], [3], [0]]
    farthest = np.array([[known[0].max() + 3], [-20], [0]])
    assert Reference(known, np.zeros(100, int)).novelty(farthest) > 0.95


def test_a_score_is_ranked_among_texts_of_like_length():
    low, n = np.arange(1.0, 21), 20
    known = np.array([[*low, *1000 + low], [*low, *low], [4] * n + [12] * n])
    found = ranks_by_length(np.array([[1003.0, 3], [7, 9], [11, 5]]), known)
    np.testing.assert_allclose(found * (n + 1), [[3, 3], [7, 9]])


def test_short_texts_are_flagged_no_more_often_than_long_ones():
    def stories(n, seed):
        rng, y = np.random.default_rng(seed), np.arange(n) % 2
        sizes = np.where(np.arange(n) % 4 < 2, 5, 80)
        drawn = (rng.zipf(1.3, size) % 300 + 20 * k for size, k in zip(sizes, y, strict=True))
        texts = [" ".join(f"w{word}" for word in own) for own in drawn]
        return pd.DataFrame({"text": texts}), y, sizes

    model = SFLClassifier(text_features=["text"], max_epochs=1, random_state=0)
    for seed in range(5):
        model.partial_fit(*stories(500, seed)[:2])
    X, _, sizes = stories(1200, 9)
    assert pd.Series(model.novelty(X) > 0.95).groupby(sizes).mean().between(0.015, 0.09).all()


@pytest.mark.parametrize("n_batches", [1, 6])
def test_known_rows_are_about_uniform_and_strangers_stand_out(n_batches):
    model = SFLClassifier(random_state=0)
    for seed in range(n_batches):
        model.partial_fit(*fruit(*KNOWN, size=300, seed=seed))
    found = kstest(model.novelty(fruit(*KNOWN, size=500, seed=9)[0]), "uniform").statistic
    # Kolmogorov's bound at 1%, for ranks among so many scores.
    assert found < 1.63 * (1 / len(model._state.learned.learner.reference) + 1 / 1500) ** 0.5
    assert model.novelty(fruit("plum")[0]).min() > 0.99


def test_scores_follow_their_quantiles():
    scores, before = np.array([4.0, 0, 2]), np.array([1.0, 2, 3])
    assert transported(scores, before, np.array([30.0, 10, 20])) == pytest.approx([31, 9, 20])
    assert transported(scores, before, np.array([5, 5.5, 6])) == pytest.approx([6.5, 4.5, 5.5])
    assert transported(scores, before, np.full(3, 7.0)) == pytest.approx([7, 7, 7])


def test_a_reference_keeps_each_classes_latest_and_follows_the_classes():
    reference = Reference(np.tile(np.arange(6.0), (3, 1)), np.array([0, 1, 0, 2, 1, 1]))
    kept = reference.latest(np.array([1, 1 / 3, 0])).regrouped(np.array([1, 0, 2]))
    assert (kept.scores[0].tolist(), kept.classes.tolist()) == ([0, 2, 5], [1, 1, 0])
    assert reference.regrouped(np.array([-1, -1, 0])).scores[0].tolist() == [3]


@pytest.mark.parametrize("join", ["partial_fit", "merge"])
def test_ranks_stay_uniform_when_overlapping_classes_come_one_by_one(join):
    """The first class's rows were scored when it had no rival, and so with no doubt at all."""
    X, y = make_blobs(3000, 4, centers=4, cluster_std=6, random_state=0)
    first, *later = ((X[:2000][y[:2000] == k], y[:2000][y[:2000] == k]) for k in range(4))
    model = SFLClassifier(max_epochs=1, random_state=0).fit(*first)
    for batch in later:
        given = batch if join == "partial_fit" else [clone(model).fit(*batch)]
        model = getattr(model, join)(*given)
    novelty = model.novelty(X[2000:])
    assert novelty.mean() == pytest.approx(0.5, abs=0.08)
    assert np.mean(novelty > 0.95) == pytest.approx(0.05, abs=0.03)


@pytest.mark.parametrize("edit", ["retire", "drop_columns", "add_columns"])
def test_ranks_stay_near_uniform_after_an_edit(edit):
    """Drawn rows only approximate the move, hence a wider margin than for learning alone."""
    X, y = shuffle(*load_digits(return_X_y=True, as_frame=True), random_state=0)
    model = SFLClassifier(random_state=0)
    some, fresh = list(X)[::2], X[1200:]
    model.fit(X[:1100].drop(columns=some * (edit == "add_columns")), y[:1100])
    if edit == "retire":
        for digit in range(8):
            model = model.retire(digit)
        fresh = fresh[y[1200:] >= 8]
    elif edit == "drop_columns":
        model, fresh = model.drop_columns(some), fresh.drop(columns=some)
    else:
        model = model.add_columns(some).partial_fit(X[1100:1200], y[1100:1200])
    assert model.novelty(fresh).mean() == pytest.approx(0.5, abs=0.1)


def test_classes_that_are_joined_no_longer_count_as_rivals():
    X, y = make_blobs(3000, 4, centers=[[0] * 4, [0.5] * 4, [9] * 4, [9.5] * 4], random_state=0)
    model = SFLClassifier(max_epochs=1, random_state=0).fit(X[:2000], y[:2000])
    novelty = model.relabel({1: 0, 3: 2}).novelty(X[2000:])
    assert novelty.mean() == pytest.approx(0.5, abs=0.1)


def test_a_batch_of_strangers_raises_an_alarm():
    model = SFLClassifier(random_state=0)
    for seed in range(4):
        model.partial_fit(*fruit(*KNOWN, size=60, seed=seed))
    assert model.history_[-1].alarms == ()
    report = model.partial_fit(*fruit(size=25, seed=9)).history_[-1]
    assert 0.25 <= report.stranger_share < 0.4
    assert len(report.alarms) > 0


def test_a_small_batch_has_every_row_held_out_in_turn():
    X, y = fruit(*KNOWN, size=7)
    assert len(SFLClassifier(random_state=0).fit(X, y)._state.learned.learner.reference) == len(y)


def test_passes_over_one_batch_leave_it_calibrated():
    rng, model = np.random.default_rng(0), SFLClassifier(random_state=0, max_epochs=1)
    y = np.arange(2400) % 3
    X = rng.normal(y[:, None], size=(len(y), 12))
    for _ in range(5):
        rows = rng.permutation(600)
        assert model.partial_fit(X[rows], y[rows]).history_[-1].alarms == ()
    assert 0.015 < (model.novelty(X[600:]) > 0.95).mean() < 0.1


def test_an_oversampled_batch_leaves_novelty_calibrated():
    X, y = make_blobs(2400, 8, random_state=0)
    batch = X[:400].repeat(4, axis=0), y[:400].repeat(4)
    ranks = [SFLClassifier(random_state=seed).fit(*batch).novelty(X[400:]) for seed in range(5)]
    assert 0.02 < np.mean(np.array(ranks) > 0.95) < 0.1


def test_doubt_is_the_odds_against_the_predicted_class():
    X, y = make_blobs(600, 4, centers=3, cluster_std=5, random_state=0)
    model = SFLClassifier(random_state=0).fit(X[:400], y[:400])
    top = softmax(np.log(model.predict_proba(X[400:])) / maturity(400), axis=1).max(axis=1)
    doubt = distance_and_doubt(model, X[400:])[1]
    np.testing.assert_allclose(doubt, np.log((1 - top) / top), rtol=0.03, atol=0.03)


def test_a_value_that_its_column_never_had_is_strange_and_a_gap_is_not():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.choice(list("abcd"), (900, 4))).add_prefix("c")
    model = SFLClassifier(random_state=0).fit(X[:700], X.c0[:700] < "c")
    assert np.mean(model.novelty(X[700:].assign(c3="z")) > 0.95) > 0.95
    assert np.mean(model.novelty(X[700:].assign(c3=None)) > 0.95) < 0.1


def test_unknown_values_are_usual_in_a_column_that_keeps_bringing_them():
    rng = np.random.default_rng(0)
    X, y = make_blobs(4000, 3, random_state=0)
    X = pd.DataFrame(X).add_prefix("x").assign(shop=[f"s{k}" for k in rng.zipf(1.3, len(y))])
    model = SFLClassifier(max_epochs=1, random_state=0)
    for rows in np.split(np.arange(3000), 6):
        model.partial_fit(X.iloc[rows], y[rows])
    is_new = ~X.shop[3000:].isin(X.shop[:3000])
    assert np.mean(model.novelty(X[3000:])[is_new] > 0.95) < 0.2


@pytest.mark.parametrize("make", [SFLClassifier, SFLClassifier.paper])
def test_the_commonest_of_a_few_distinct_rows_is_no_stranger(make):
    """Equal rows are flagged all or none, so the second commonest, at 15%, may be."""
    for seed in range(6):
        rng, model = np.random.default_rng(seed), make(max_epochs=5, random_state=seed)
        flags = rng.random((2000, 2)) < [0.85, 0.98]
        y = rng.random(len(flags)) < np.where(flags[:, 0], 0.45, 0.6)
        for rows in np.split(np.arange(len(y)), 5):
            report = model.partial_fit(np.where(flags[rows], "yes", "no"), y[rows]).history_[-1]
            assert (report.stranger_share or 0) < 0.25


def test_novelty_stays_calibrated_when_many_wide_classes_join():
    X, y = make_blobs(4000, 100, centers=40, cluster_std=6, random_state=0)
    model = SFLClassifier(max_epochs=1, random_state=0).fit(X[:3000], y[:3000])
    novelty = model.relabel({k: k % 2 for k in range(2, 40)}).novelty(X[3000:])
    assert np.mean(novelty > 0.95) < 0.1
