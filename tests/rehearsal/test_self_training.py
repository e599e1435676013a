"""`SFLClassifier.semisupervised()`."""

import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from sklearn.datasets import load_digits
from sklearn.ensemble import RandomForestClassifier

from incremental import SFLClassifier, save
from incremental.rehearsal import guessing
from incremental.rehearsal.guessing import grown_forest, joint_opinion, spread_beliefs
from incremental.rehearsal.self_training import is_overruled
from incremental.rehearsal.training import Rows
from tests.estimators import fruit, refused, reloaded

KNOWN = "apple", "cherry", "lemon"


def started(seed=0, **changes):
    return SFLClassifier.semisupervised(random_state=seed, **changes).fit(*fruit(*KNOWN, size=40))


def cloud(center, spread, n, seed=0):
    return np.random.default_rng(seed).normal(center, spread, (n, 2))


def test_joint_opinion_by_hand():
    """0.8 × 0.4² against 0.24 × 0.64²."""
    found = joint_opinion(np.array([[0.78, 0.22]]), np.array([[0.38, 0.62]]))
    assert found[0, 0] == pytest.approx(0.128 / (0.128 + 0.098304))


def test_spread_beliefs_by_hand():
    """A row between two labels of one class: 0.2 of its own belief, and 0.8 of theirs."""
    path, beliefs = np.eye(3, k=1) + np.eye(3, k=-1), np.array([[1, 0], [0.25, 0.75], [1, 0]])
    found = spread_beliefs(path, beliefs, np.array([True, False, True]))
    np.testing.assert_allclose(found, [[1, 0], [0.85, 0.15], [1, 0]])


def test_is_overruled_by_hand():
    """The second row's class is still first, and the third's was never likely."""
    before = np.array([[0.9, 0.1, 0, 0, 0], [1, 0, 0, 0, 0], [0.3, 0.7, 0, 0, 0]])
    after = np.array([[0.2, 0.8, 0, 0, 0], [0.24, 0.19, 0.19, 0.19, 0.19], [0.2, 0.8, 0, 0, 0]])
    assert is_overruled(before, after, np.zeros(3, int)).tolist() == [True, False, False]


def test_the_forest_is_about_as_good_as_scikit_learns():
    X, y = load_digits(return_X_y=True)
    rows = Rows(X[:600].astype("f"), y[:600], np.ones(600))
    ours = grown_forest(rows, 10, np.random.default_rng(0))(X[600:].astype("f")).argmax(axis=1)
    theirs = RandomForestClassifier(30, random_state=0).fit(X[:600], y[:600])
    assert (ours == y[600:]).mean() > theirs.score(X[600:], y[600:]) - 0.03


def test_with_every_label_it_is_the_default():
    (X, y), default = fruit(seed=1), SFLClassifier(random_state=0).fit(*fruit(*KNOWN, size=40))
    np.testing.assert_array_equal(
        started().partial_fit(X, y).predict_proba(X), default.partial_fit(X, y).predict_proba(X)
    )


def test_wholly_unlabeled_batches_help():
    X, y = load_digits(return_X_y=True)
    X, y = (part[np.random.default_rng(0).permutation(len(y))] for part in (X, y))
    few = np.concatenate([np.flatnonzero(y == digit)[:5] for digit in range(10)])
    model = SFLClassifier.semisupervised(random_state=0).fit(X[few], y[few])
    alone = model.score(X[1200:], y[1200:])
    assert (
        model.partial_fit(X[:600]).partial_fit(X[600:1200]).score(X[1200:], y[1200:]) > alone + 0.02
    )


def test_the_report_accounts_for_every_row_and_strangers_are_declined():
    """A few known rows are declined too: those at the edge of a class are strange by design."""
    X, y = fruit(size=50, seed=1)
    models = [
        started(seed).partial_fit(X, np.where(np.arange(200) < 5, y, None)) for seed in range(8)
    ]
    model, report = models[0], models[0].history_[-1]
    assert report.class_counts == (5, 0, 0)
    declined = [np.subtract((45, 50, 50), own.history_[-1].guessed) for own in models]
    assert np.min(declined) >= 0
    assert np.mean(declined, axis=0).max() <= 4  # one seed in six declines over 5 of a class
    assert report.n_declined_as_strange >= 50
    assert sum(report.guessed) + report.n_declined_as_strange + report.n_declined_as_unsure == 195
    assert model.novelty(fruit("plum", seed=2)[0]).min() > 0.95
    assert "guessed" in repr(report)


def test_a_batch_uses_a_bounded_number_of_rows(monkeypatch):
    monkeypatch.setattr(guessing, "MOST_ROWS", 30)
    report = started().partial_fit(fruit(*KNOWN, size=30, seed=1)[0]).history_[-1]
    assert report.n_declined_as_surplus == 60
    assert min(report.guessed) > 0


def test_labels_overrule_what_it_taught_itself():
    """Hundreds of rows beside class a are taken for it, until a few labels say that they are c."""
    X = np.vstack([cloud([0, 0], 1, 40), cloud([8, 0], 0.5, 40)])
    model = SFLClassifier.semisupervised(random_state=0).fit(X, np.repeat(["a", "b"], 40))
    for seed in range(3):
        model.partial_fit(cloud([0, 1.2], 0.25, 200, seed))
    assert model.history_[-1].guessed[0] > 100
    model.partial_fit(cloud([0, 1.2], 0.25, 10, seed=5), ["c"] * 10)
    assert model._state.learned.student.sketch.class_rows[0] < 300
    assert model.score(cloud([0, 1.2], 0.25, 100, seed=6), ["c"] * 100) > 0.9


def test_explain_agrees_with_predict_and_lists_the_student(tmp_path):
    model, X = started().partial_fit(fruit(*KNOWN, seed=1)[0]), fruit(seed=2)[0]
    lines = reloaded(model, tmp_path).explain(X)
    assert lines.groupby("row")["prediction"].first().tolist() == model.predict(X).tolist()
    of_student = lines.index.get_level_values("member").str.startswith("student")
    assert of_student.mean() == 0.5


def test_the_student_has_the_weights_that_true_labels_gave_the_teacher():
    model = started().partial_fit(fruit(*KNOWN, seed=1)[0])
    first = model.impact_weights_.to_numpy()
    X, y = fruit(*KNOWN, seed=2)
    weights = model.partial_fit(X, y[::-1]).impact_weights_.to_numpy()
    assert not np.allclose(weights, first)
    np.testing.assert_allclose(2 * weights[:2], weights[2:])


def test_turning_it_off_discards_the_student():
    model = started().partial_fit(fruit(*KNOWN, seed=1)[0]).set_params(self_training=False)
    assert list(model.partial_fit(*fruit(seed=2)).impact_weights_.index) == ["network", "sketch"]
    refused(model, "missing labels", fruit()[0], [None] * 60)


def test_it_stays_within_its_bound(tmp_path):
    model = started(max_megabytes=0.2, max_epochs=1)
    for seed in range(3):
        model.partial_fit(fruit(*KNOWN, size=700, seed=seed)[0])
    save(model, tmp_path / "model.npz")
    assert (tmp_path / "model.npz").stat().st_size < 200_000


def test_it_follows_a_swap_from_a_few_labels_a_batch():
    model = SFLClassifier.drifting(self_training=True, random_state=0).fit(*fruit(size=30))
    for seed in range(16):
        X, y = fruit("apple", "cherry", size=40, seed=seed)
        model.partial_fit(X, np.where(np.arange(80) % 5, None, y if seed < 8 else y[::-1]))
    model.partial_fit(X)
    assert model.predict(fruit(size=1, seed=99)[0]).tolist() == ["cherry", "apple", "lemon", "plum"]


def test_two_threads_learn_as_one_does_and_leave_the_warning_filters_alone():
    def learned(_):
        model = started()
        for seed in range(3):
            model.partial_fit(fruit(*KNOWN, seed=seed)[0])
        return model.predict_proba(fruit(seed=9)[0])

    alone, filters = learned(0), list(warnings.filters)
    with ThreadPoolExecutor(2) as pool:
        for found in pool.map(learned, range(2)):
            np.testing.assert_allclose(found, alone, atol=1e-6)
    assert warnings.filters == filters


def test_worth_labeling_asks_about_strangers():
    X, y = fruit(size=30, seed=1)
    picks = started().worth_labeling(X, 5)
    assert len(set(picks)) == 5
    assert "plum" in y[picks[:2]]


def test_it_recovers_from_a_first_batch_in_other_units():
    model = SFLClassifier.semisupervised(random_state=0)
    for seed in range(8):
        X, y = fruit(*(KNOWN[:2] if 0 < seed < 5 else KNOWN), size=40, seed=seed)
        X = X[["width", "height"]] * (1 if seed else 1000)
        model.partial_fit(X, np.where(np.arange(len(y)) % 2, y, None))
    assert model.score(X, y) > 0.95


def test_a_column_of_categories_may_first_come_in_an_unlabeled_batch():
    def sized(*classes, seed):
        X, y = fruit(*classes, size=40, seed=seed)
        return X.assign(size=np.resize(["small", "large"], len(X))), y

    model = started().add_columns("size").partial_fit(sized("lemon", seed=1)[0])
    assert model.score(*sized(*KNOWN, seed=2)) > 0.95
    assert np.mean(model.novelty(sized(*KNOWN, seed=2)[0]) > 0.95) < 0.15
    assert model.partial_fit(*sized("lemon", seed=3)).score(*sized(*KNOWN, seed=2)) > 0.95


def test_a_merge_keeps_what_was_guessed_at_either_site(tmp_path):
    guessing, other = started().partial_fit(fruit(*KNOWN, size=90, seed=1)[0]), started(1)
    n_rows = guessing._state.learned.student.n_rows + other._state.learned.learner.n_rows
    assert n_rows > 2 * 120 + 200
    for model in guessing.merge(other), other.merge(guessing):
        assert reloaded(model, tmp_path)._state.learned.student.n_rows == n_rows
        assert model.score(*fruit(*KNOWN, seed=2)) == 1
