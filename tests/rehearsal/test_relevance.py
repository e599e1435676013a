"""A column, or a text, counts as far as it tells the classes apart."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import load_wine
from sklearn.linear_model import LinearRegression

from incremental import SFLClassifier
from incremental.datasets import load_table
from incremental.rehearsal.coordinates import with_slot_length
from incremental.rehearsal.encoding import SLOT_LENGTH
from incremental.rehearsal.network import input_paces
from incremental.rehearsal.relevance import (
    column_relevance,
    explained_shares,
    joint_moments,
    sketch_moments,
    text_share,
)
from incremental.rehearsal.sketch import Sketch
from tests.estimators import reloaded

X, y = load_wine(return_X_y=True, as_frame=True)


def noted(topics=0):
    """The wines with a note of random words. `topics` (n,) shifts each row's vocabulary."""
    drawn = np.random.default_rng(0).zipf(1.3, (9, len(X))) % 3000 + 5000 * np.asarray(topics)
    return X.assign(note=[" ".join(f"w{word}" for word in own) for own in drawn.T])


def learned(rows, labels, seed=0):
    return SFLClassifier(text_features=["note"], random_state=seed).fit(rows, labels)


def length(model):
    return model._state.learned.learner.encoding.slot_length


def test_the_explained_share_is_the_adjusted_r_squared():
    classes = pd.get_dummies(y, drop_first=True)
    plain = [LinearRegression().fit(classes, X[name]).score(classes, X[name]) for name in X]
    adjusted = 1 - (1 - np.array(plain)) * (len(X) - 1) / (len(X) - 3)
    moments = ((X**power).groupby(y).sum().to_numpy() for power in (0, 1, 2))
    assert_allclose(explained_shares(*moments), adjusted)


def of_rows(rows, labels):
    empty = Sketch.empty(labels.max() + 1, rows.shape[1], rows.shape[1])
    return empty, joint_moments(empty, rows.astype("f"), labels)


def test_a_sketch_has_the_moments_of_its_rows():
    rng = np.random.default_rng(0)
    labels = np.arange(4000) % 2
    rows = rng.normal(1 + labels[:, None], 1, (4000, 2)).astype("f")
    empty, exact = of_rows(rows, labels)
    assert_allclose(exact[3, 1], (rows[1::2] ** 4).sum(axis=0), rtol=1e-4)
    sketch = empty.absorbed(rows, labels, np.ones(4000), (np.array([20, 20]), 2), rng)
    assert_allclose(sketch_moments(sketch)[:3], exact[:3], rtol=1e-3)
    assert_allclose(sketch_moments(sketch)[3], exact[3], rtol=0.02)


def test_relevance_by_hand():
    """Of 8 rows, R² is 1 in the first column, 5/12 in the second, and below 0 in the third.

    That is 8 / √2, 10 / 3√2 and under 0 deviations. In the fourth, only the squares differ.
    """
    labels = np.arange(8) // 4
    noise = np.array([-1, 1] * 4)
    rows = np.c_[labels, 2 * labels - 1 + noise + 9, noise, labels * noise]
    found = column_relevance(of_rows(rows, labels)[1])
    assert_allclose(found, [1, 10 / 3 / 2**0.5 / 5, 0.2, 1], rtol=1e-4)


def test_where_no_column_tells_the_classes_all_count_in_full():
    corners = np.array([[-1, -1], [1, 1], [-1, 1], [1, -1]])
    assert column_relevance(of_rows(corners, np.array([0, 0, 1, 1]))[1]).tolist() == [1, 1]


def test_the_scouts_learn_every_input_at_full_pace():
    assert input_paces(np.array([1, 0.5]), 8).tolist() == [[1] * 8, [1] + [0.25] * 7]


def streamed(rows, labels):
    """The accuracy on the last 2,000 rows, after the others in three batches."""
    model = SFLClassifier(random_state=0)
    for batch in np.array_split(np.arange(len(rows) - 2000), 3):
        model.partial_fit(rows[batch], labels[batch])
    return model.score(rows[-2000:], labels[-2000:])


def test_relevance_wins_back_much_of_what_idle_columns_cost(monkeypatch):
    rows = np.random.default_rng(0).standard_normal((3500, 42))
    labels = (rows[:, 0] > 0) + 2 * (np.abs(rows[:, 1]) > 0.7)
    found, without = streamed(rows, labels), streamed(rows[:, :2], labels)
    monkeypatch.setattr("incremental.rehearsal.relevance.LEAST_RELEVANCE", 1)
    assert 0 < without - found < 0.6 * (without - streamed(rows, labels))


def test_two_columns_that_matter_only_together_are_learned_beside_a_telling_one():
    rows = np.random.default_rng(0).standard_normal((5000, 8))
    assert streamed(rows, (rows[:, 0] > 0) + 2 * (rows[:, 1] * rows[:, 2] > 0)) > 0.9


@pytest.mark.parametrize(
    ("explained", "share"),
    [([0.28, 1, 0.03], 0.25), ([0.01, -0.02, 0.9], 0.02), ([0.01, -0.02, -0.01], 1)],
)
def test_the_share_of_two_slots_beside_one_number(explained, share):
    """In the first case, 1.28 / 128 stands against 0.03."""
    assert text_share(np.array(explained), 2) == pytest.approx(share)


def test_an_idle_note_costs_little():
    """Over several seeds, since on 89 rows one seed's cost varies by three points."""
    rows, costs = noted(), []
    for seed in range(8):
        without = SFLClassifier(random_state=seed).fit(X[::2], y[::2])
        model = learned(rows[::2], y[::2], seed)
        costs.append(without.score(X[1::2], y[1::2]) - model.score(rows[1::2], y[1::2]))
        assert length(model) < SLOT_LENGTH / 3
    assert np.mean(costs) <= 0.025


@pytest.mark.parametrize("telling", [0, 0.3])
def test_a_note_that_tells_little_leaves_a_table_of_rules_as_easy(telling):
    rows, labels = load_table("car")
    rng, glosses = np.random.default_rng(0), load_table("glosses")[0]["text"]
    notes = rng.choice(glosses, len(rows)) + np.where(
        rng.random(len(rows)) < telling, " " + labels, ""
    )
    train = rng.random(len(rows)) < 0.6
    without = SFLClassifier(random_state=0).fit(rows[train], labels[train])
    both = rows.assign(note=notes)
    found = learned(both[train], labels[train]).score(both[~train], labels[~train])
    assert found > without.score(rows[~train], labels[~train]) - 0.02


def test_a_note_that_comes_to_tell_the_classes_counts_again(tmp_path):
    model = reloaded(learned(noted()[::4], y[::4]), tmp_path)
    assert length(model) < SLOT_LENGTH / 30
    # It counts in full once the numbers have little to add.
    labels = np.random.default_rng(0).permutation(y) + 3
    assert length(model.partial_fit(noted(labels), labels)) > SLOT_LENGTH / 2


def test_another_length_leaves_the_network_as_it_was():
    model = learned(noted(), y)
    learner, table = model._state.learned.learner, model._read(model._state, noted())
    longer = with_slot_length(learner, 2 * length(model))
    assert_allclose(*(own.opinions(table).logs[..., 0] for own in (learner, longer)), atol=1e-3)
    means = [own.sketch.means[:, : table.n_slots].astype(float) for own in (learner, longer)]
    assert_allclose(2 * means[0], means[1], atol=1e-6)


def test_sites_whose_notes_count_unequally_merge():
    ours, theirs = learned(noted()[::3], y[::3]), learned(noted(y)[1::3], y[1::3])
    assert length(ours) < length(theirs) / 2
    assert ours.merge(theirs).score(noted(y)[2::3], y[2::3]) > 0.9


def test_a_site_of_one_class_does_not_bring_an_idle_note_back():
    ours, theirs = learned(noted()[y < 2], y[y < 2]), learned(noted()[y == 2], y[y == 2])
    assert length(theirs) > 10 * length(ours)
    assert length(ours.merge(theirs)) < SLOT_LENGTH / 10


def test_a_late_text_that_tells_nothing_costs_the_sketch_nothing():
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=1800)
    X = pd.DataFrame(rng.normal(size=(1800, 4)) + y[:, None]).add_prefix("x")
    model = SFLClassifier(random_state=0).fit(X[:600], y[:600])

    def of_sketch(rows):
        return np.mean(model.member_outputs(rows[800:])[1].argmax(axis=1) == y[800:])

    before = of_sketch(X)
    X["note"] = [" ".join(f"w{word}x" for word in row) for row in rng.integers(300, size=(1800, 8))]
    model.add_columns("note").partial_fit(X[600:800], y[600:800])
    assert of_sketch(X) > before - 0.03


def test_a_late_text_counts_as_much_as_one_that_was_there_from_the_start():
    rng = np.random.default_rng(0)
    y = rng.integers(8, size=1200)
    X = pd.DataFrame({"x": rng.normal(y / 2)})
    model = SFLClassifier(max_epochs=1, random_state=0).fit(X[:1000], y[:1000])
    words = rng.integers(40, size=(1200, 8)) + 10 * y[:, None]
    X["note"] = [" ".join(f"w{word}x" for word in row) for row in words]
    model.add_columns("note").partial_fit(X[1000:], y[1000:])
    twin = SFLClassifier(max_epochs=1, random_state=0).fit(X[1000:], y[1000:])
    assert length(model) == pytest.approx(length(twin), rel=0.3)


def test_fewer_rows_than_columns_are_not_learned_by_heart():
    rng, y = np.random.default_rng(0), np.arange(1100) % 5
    X = rng.normal(0, 0.3, (5, 200))[y] + rng.normal(size=(1100, 200))
    means = np.array([X[:100][y[:100] == k].mean(axis=0) for k in range(5)])
    by_nearest_mean = np.mean(((X[100:, None] - means) ** 2).sum(axis=2).argmin(axis=1) == y[100:])
    model = SFLClassifier(random_state=0).fit(X[:100], y[:100])
    assert model.score(X[100:], y[100:]) > by_nearest_mean - 0.1
