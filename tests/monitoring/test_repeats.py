"""Rows that were learned before are no fresh test."""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_classification

from incremental import AdditiveNB, SemiSupervisedSVC, SFLClassifier
from incremental.inputs.batch import CheckedBatch
from incremental.monitoring.repeats import N_BITS, cell_checksums, row_hashes


class Spy(AdditiveNB):
    def _learn(self, learned, batch: CheckedBatch, rng):
        Spy.batch = batch
        return super()._learn(learned, batch, rng)


def repeats(batches):
    model = Spy()
    return [model.partial_fit(*batch).batch.is_repeat for batch in batches]


RNG = np.random.default_rng(0)
Y = RNG.integers(3, size=600)
X = RNG.normal(2 * Y[:, None], size=(600, 5))


@pytest.mark.parametrize(("size", "reshuffled"), [(10, False), (600, True), (50, True)])
def test_later_passes_are_repeats(size, reshuffled):
    rng = np.random.default_rng(1)
    orders = [rng.permutation(600) if reshuffled else np.arange(600) for _ in range(3)]
    found = repeats((X[rows], Y[rows]) for rows in np.reshape(orders, (-1, size)))
    assert found == [False] * (600 // size) + [True] * (1200 // size)


def test_a_pass_is_known_though_rare_categories_have_given_way_since():
    rng = np.random.default_rng(0)
    names, labels = rng.zipf(1.05, 9000) % 6000, rng.integers(2, size=9000)
    rows = pd.DataFrame({"size": rng.random(9000), "shop": [f"shop {name}" for name in names]})
    model = SFLClassifier(random_state=0, max_epochs=1)
    for start in [0, 3000, 6000] * 2:
        model.partial_fit(rows[start : start + 3000], labels[start : start + 3000])
    assert model._state.learned.learner.n_rows == 9000


def test_a_merged_model_knows_the_batches_of_both_sites():
    shops = np.random.default_rng(0).choice(["north", "south", "east", "west", "port"], 600)
    table = pd.DataFrame(X).assign(shop=shops)
    sites = [(table[rows], Y[rows]) for rows in (slice(300), slice(300, None))]
    one, other = (SFLClassifier(random_state=0).fit(*site) for site in sites)
    model = one.merge(other).partial_fit(*sites[0]).partial_fit(*sites[1])
    assert model._state.learned.learner.n_rows == 600


def test_new_labels_or_some_new_rows_make_no_repeat():
    assert not any(repeats([(X[:200], Y[:200]), (X[:200], 2 - Y[:200]), (X[20:220], Y[20:220])]))


@pytest.mark.parametrize("size", [1, 10, 100])
def test_rows_that_recur_by_nature_are_no_repeats(size):
    rows = np.random.default_rng(0).integers(2, size=(60, size, 5))
    assert not any(repeats((batch[:, :4], batch[:, 4]) for batch in rows))


def test_a_row_that_was_never_learned_finds_each_bit_half_of_the_time():
    model = Spy().fit(X[:10], Y[:10])
    bits = np.unpackbits(model._state.monitor.fingerprints.bits)
    batch = Spy().fit(X[10:], Y[10:]).batch
    hashes = row_hashes(replace(batch, classes=model.classes_))
    found = bits[(hashes >> 1) % N_BITS] == hashes & 1
    assert bits.mean() == pytest.approx(0.5, abs=0.01)
    assert found.mean(axis=1) == pytest.approx([0.5, 0.5], abs=0.07)
    assert found.all(axis=0).mean() == pytest.approx(0.25, abs=0.06)


def overlaps(batches):
    model = Spy()
    return [model.partial_fit(*batch).batch.overlaps for batch in batches]


def test_a_sliding_window_overlaps_in_any_order_and_with_a_few_corrections():
    rng = np.random.default_rng(0)
    windows = [rng.permutation(np.arange(start, start + 300)) for start in range(0, 301, 100)]
    corrected = [(X[rows], np.where(rng.random(300) < 0.01, 0, Y[rows])) for rows in windows]
    assert overlaps(corrected) == [False, True, True, True]


def test_old_rows_that_come_with_new_ones_count_for_little_and_a_new_class_in_full():
    labels = np.where(np.arange(600) >= 580, 3, Y)
    old_or_first = (np.arange(600) < 400) | (labels % 3 == 0)
    model = Spy().fit(X[:400], labels[:400]).partial_fit(X[old_or_first], labels[old_or_first])
    # Three standard deviations, for 60 new rows. About 133 of each class are old.
    assert model.batch.new_rows[:3] == pytest.approx([np.sum(labels[400:] == 0), 0, 0], abs=14)
    assert model.batch.new_rows[3] == 20


def test_old_rows_are_a_test_once_many_have_another_label():
    assert not any(overlaps([(X, Y), (X, np.where(Y == 2, 0, Y))]))


@pytest.mark.parametrize(("n_kinds", "size"), [(300, 50), (3000, 100), (3000, 1000), (20000, 200)])
def test_rows_that_recur_by_nature_make_no_overlap(n_kinds, size):
    kinds = np.random.default_rng(0).integers(n_kinds, size=(40, size))
    assert not any(overlaps((batch[:, None] ** 0.5, batch % 3) for batch in kinds))


@pytest.mark.parametrize("make", [SFLClassifier, SFLClassifier.drifting, SemiSupervisedSVC])
def test_a_sliding_window_leaves_the_reports_and_novelty_true(make):
    rows, labels = make_classification(3000, 12, n_informative=8, flip_y=0.3, random_state=0)
    model = make(random_state=0)
    for end in range(200, 1601, 200):
        window = slice(max(end - 1000, 0), end)
        model.partial_fit(rows[window], labels[window])
    told = np.mean([report.accuracy_before for report in model.history_[-3:]])
    assert told == pytest.approx(model.score(rows[1600:], labels[1600:]), abs=0.06)
    assert np.mean(model.novelty(rows[1600:]) > 0.95) == pytest.approx(0.05, abs=0.025)


def test_a_pool_that_comes_again_with_a_few_more_labels_is_no_repeat():
    rows, labels = make_classification(3000, random_state=0)
    model = SFLClassifier.semisupervised(random_state=0, max_epochs=1)
    for n_labels in 30, 40:
        model.partial_fit(rows, np.where(np.arange(3000) < n_labels, labels, None))
    assert model._state.learned.learner.n_rows == pytest.approx(40, abs=5)


@pytest.mark.parametrize("sent", [np.ones(600, bool), Y == 0], ids=["all rows", "those alone"])
def test_the_svm_takes_rows_that_come_again_with_other_labels_for_a_correction(sent):
    model = SemiSupervisedSVC(random_state=0).fit(X, np.where((Y == 0) & (X[:, 0] < 1), 1, Y))
    for _ in range(2):
        held = model.partial_fit(X[sent], Y[sent]).training_rows_
        assert np.bincount(held["label"]).tolist() == np.bincount(Y).tolist()


def test_the_svm_keeps_rows_that_recur_by_nature_with_any_label():
    model, rows = SemiSupervisedSVC(random_state=0), np.random.default_rng(0).random((9, 40, 6))
    for batch in rows.round():
        model.partial_fit(batch[:, :5], batch[:, 5])
    assert len(model.training_rows_) == 360


def test_rows_that_are_sent_again_push_no_others_out_of_a_full_svm():
    model = SemiSupervisedSVC(random_state=0, max_rows=600).fit(X, Y).partial_fit(X[:300], Y[:300])
    assert len(model.training_rows_) == 600


def test_a_retry_replaces_one_copy_for_each_row_where_rows_recur_by_nature():
    model, rows = SemiSupervisedSVC(random_state=0), np.random.default_rng(0).random((4, 90, 6))
    for batch in rows[[0, 1, 2, 3, 3]].round():
        model.partial_fit(batch[:, :5], batch[:, 5])
    assert len(model.training_rows_) == 360


@pytest.mark.parametrize("n_new", [0, 100])
@pytest.mark.parametrize("n_corrected", [1, 20])
def test_a_few_corrections_stand_among_new_rows_and_beside_unlabeled_copies(n_corrected, n_new):
    wrong = np.where(np.arange(500) < n_corrected, (Y[:500] + 1) % 3, Y[:500])
    model = SemiSupervisedSVC(random_state=0).fit(X[:500], wrong).partial_fit(X[:500])
    sent = np.r_[:n_corrected, 500 : 500 + n_new]
    held = model.partial_fit(X[sent], Y[sent]).training_rows_
    labels = held["label"][~held["pseudo"]]
    assert np.bincount(labels).tolist() == np.bincount(Y[: 500 + n_new]).tolist()


def test_distinct_rows_of_short_categories_have_distinct_checksums():
    rows = pd.DataFrame(product("ABCD", repeat=5))
    table = Spy().fit(rows, np.arange(len(rows)) % 2).batch.table
    assert len(set(cell_checksums(table).tolist())) == 4**5
