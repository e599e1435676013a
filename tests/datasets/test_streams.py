import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from incremental.datasets import (
    class_stream,
    few_labels_stream,
    four_gaussians,
    hide_labels,
    rotating_stream,
    synthetic_stream,
)


def numbered(sizes):
    y = np.repeat(np.arange(len(sizes)), sizes)
    return np.arange(len(y))[:, None], y


def counts(stream, classes):
    return np.array([[np.sum(batch.truth == c) for c in classes] for batch in stream])


@given(
    sizes=st.lists(st.integers(1, 40), min_size=1, max_size=12),
    schedule=st.sampled_from(["random", "shifting", "disjoint"]),
    n_batches=st.integers(3, 8),
)
def test_named_schedules_deal_each_row_once_with_its_label(sizes, schedule, n_batches):
    X, y = numbered(sizes)
    stream = class_stream(X, y, schedule, n_batches=n_batches, random_state=0)
    rows = np.concatenate([batch.X[:, 0] for batch in stream])
    assert sorted(rows) == list(range(len(y)))
    assert list(np.concatenate([batch.y for batch in stream])) == list(y[rows])
    assert len(stream) <= n_batches
    assert all(len(batch.y) for batch in stream)


def test_shifting_classes_last_three_batches():
    table = counts(class_stream(*numbered([100] * 4), "shifting", random_state=0), range(4))
    assert len(table) == 5
    assert np.count_nonzero(table[0]) == 2
    for column in table.T:
        assert sorted(np.trim_zeros(column)) == [10, 20, 70]


@pytest.mark.parametrize(("n_classes", "per_batch"), [(3, [2, 1]), (10, [2, 2, 2, 2, 2])])
def test_disjoint_classes_come_once(n_classes, per_batch):
    stream = class_stream(*numbered([7] * n_classes), "disjoint", random_state=0)
    assert [len(set(y)) for _, y in stream] == per_batch


def test_a_table_of_counts_is_followed_and_a_frame_keeps_its_index():
    X = pd.DataFrame({"a": range(30)}, index=range(100, 130))
    y = ["bus", "van", "saab"] * 10
    stream = class_stream(X, y, {"van": [0, 4], "bus": [7, 3]}, random_state=0)
    assert counts(stream, ["bus", "van", "saab"]).tolist() == [[7, 0, 0], [3, 4, 0]]
    assert all((part.index == part.a + 100).all() for part, _ in stream)


@pytest.mark.parametrize(
    ("schedule", "message"),
    [
        ({0: [4, 2]}, "6 rows of class 0, which has 5"),
        ({"0": [1]}, "class '0', which has 0"),
        ({0: [0.5]}, "whole numbers"),
        ("sorted", "'sorted'"),
    ],
)
def test_impossible_schedules_are_refused(schedule, message):
    with pytest.raises(ValueError, match=message):
        class_stream(*numbered([5, 5]), schedule)


@pytest.mark.parametrize("schedule", ["random", "shifting", "disjoint"])
def test_the_seed_fixes_the_stream(schedule):
    def first_rows(seed):
        return class_stream(*numbered([30] * 4), schedule, random_state=seed)[0].X.tolist()

    assert first_rows(1) == first_rows(1) != first_rows(2)


def test_few_labels_come_first_and_the_rest_are_hidden():
    X, y = numbered([50, 50, 3])
    stream = few_labels_stream(X, y, labels_per_class=5, n_unlabeled_batches=3, random_state=0)
    assert list(np.bincount(stream[0].y)) == [5, 5, 3]
    assert [(len(rows), labels) for rows, labels in stream[1:]] == [(30, None)] * 3
    assert all(list(batch.truth) == list(y[batch.X[:, 0]]) for batch in stream)
    assert len(np.unique(np.vstack([batch.X for batch in stream]))) == 103


def test_hidden_labels_survive_pickling_and_can_be_shown_again():
    hidden = pickle.loads(pickle.dumps(hide_labels([([[0]], ["a"]), ([[1]], ["b"])])))
    assert hidden[1] == ([[1]], None)
    first, second = hide_labels(hidden, keep=[1])
    assert first.y is None
    assert list(second.y) == ["b"]


def test_four_gaussians_sit_on_the_corners():
    X, y = four_gaussians(4000, std=0.5, random_state=0)
    groups = pd.DataFrame(X).groupby(y)
    np.testing.assert_allclose(groups.mean(), [[0, 0], [0, 1], [1, 1], [1, 0]], atol=0.03)
    np.testing.assert_allclose(groups.std(), 0.5, atol=0.03)


def test_synthetic_types_follow_the_papers_description():
    a, b, c = (counts(synthetic_stream(kind, random_state=0), [1, 2, 3, 4]) for kind in "ABC")
    assert list(a[:, 3] > 0) == [False, True, True, True, True]
    assert list(a[2:, :3].argmin(axis=1)) == [0, 1, 2]
    assert (b.argmax(axis=1) == 0).all()
    assert [list(np.flatnonzero(column)) for column in b.T[1:]] == [[0, 1, 2], [1, 2, 3], [2, 3, 4]]
    assert (np.count_nonzero(c, axis=1) == 2).all()
    assert len(set(c.sum(axis=0))) == 1


def test_rotating_classes_swap_places():
    stream = rotating_stream(std=0.0, random_state=0)
    assert [y is None for _, y in stream] == [False] + [True] * 18
    for position, center in [(0, [1, 0]), (9, [0, 1]), (18, [-1, 0])]:
        batch = stream[position]
        np.testing.assert_allclose(batch.X[batch.truth == 0], [center] * 100, atol=1e-12)
        np.testing.assert_allclose(-batch.X[batch.truth == 1], [center] * 100, atol=1e-12)


@pytest.mark.parametrize("schedule", ["shifting", "disjoint"])
def test_rows_without_a_label_are_refused_by_a_schedule_of_classes(schedule):
    with pytest.raises(ValueError, match="missing labels"):
        class_stream(np.eye(4), ["a", "b", None, "b"], schedule)


def test_sparse_rows_are_dealt_as_dense_ones_are():
    X, y = numbered([6, 6])
    dense, sparse = (class_stream(rows, y, random_state=0)[0].X for rows in (X, csr_array(X)))
    assert sparse.toarray().tolist() == dense.tolist()
