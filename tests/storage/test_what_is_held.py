"""What can and can't be read from a saved file, as the page on inputs states it."""

import io

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from incremental import load, save
from tests.estimators import ALL, each

DEFAULTS = {name: ALL[name] for name in ("sfl", "sfl-drifting", "sfl-semi")}
X, y = np.random.default_rng(0).normal(size=(90, 3)), np.arange(90) % 3
ROW, OTHER = np.array([[0.7371, -1.3193, 1.1137], [-0.9219, 0.4153, -0.2871]])


def file_of(model):
    save(model, file := io.BytesIO())
    return io.BytesIO(file.getvalue())


def arrays_of(model):
    with np.load(file_of(model)) as file:
        return dict(file)


def clusters_of(model, k):
    """The best that a reader of the file can do: undo the scales on a class's means, and on the
    points one step along its first axis either way, which are the rows if there are only two.
    """
    learner = load(file_of(model))._state.learned.learner
    own, unscaled = learner.sketch[k], learner.encoding.scales.unscaled
    return [unscaled(own.means + sign * own.axes[:1].sum(axis=0)) for sign in (0, 1, -1)]


@each(DEFAULTS)
def test_no_cell_is_in_the_file_not_even_an_extreme_or_a_quantile(make):
    model = make()
    for rows in np.split(np.arange(90), [1, 41, 70, 88, 89]):
        model.partial_fit(X[rows], y[rows])
    stored = np.concatenate([a.ravel() for a in arrays_of(model).values() if a.dtype.kind == "f"])
    assert not np.isin(X, stored).any()
    assert not np.isin(X.astype(np.float32), stored).any()


def test_no_cluster_stands_for_under_three_rows_not_even_an_outliers():
    model = ALL["sfl"]().fit(np.vstack([X, 9 * ROW]), [*y, 0])
    for row in range(12):
        model.partial_fit(X[[row]] + 5, y[[row]])
    assert arrays_of(model)["state/learned/learner/summary/sketch/rows"].min() >= 3
    assert np.abs(clusters_of(model, 0)[0] - 9 * ROW).max(axis=1).min() > 1


@pytest.mark.parametrize(
    "batches",
    [[np.arange(90).repeat(5)], [np.arange(n) for n in range(54, 91)]],
    ids=["oversampled", "sent again with each new row"],
)
def test_no_cluster_is_made_of_one_rows_copies(batches):
    model = ALL["sfl"]()
    for rows in batches:
        model.partial_fit(X[rows], y[rows])
    means = np.vstack([clusters_of(model, k)[0] for k in range(3)])
    assert len(means) <= 30 + 3
    assert np.abs(means[:, None] - X).max(axis=2).min() > 0.02


def test_what_a_customers_rows_share_is_held_only_coarsely():
    rows = np.column_stack([X.repeat(12, axis=0), np.tile([0, 1], 540)])
    rows[:, 3] += np.random.default_rng(1).normal(0, 0.01, 1080)
    model = ALL["sfl"]().fit(rows, y.repeat(12))
    means = np.vstack([clusters_of(model, k)[0] for k in range(3)])[:, :3]
    errors = np.abs(means[:, None] - X).max(axis=2).min(axis=0)
    assert (errors > 0.005).all()
    assert np.median(errors) < 0.1


def test_a_value_that_many_rows_have_is_held_exactly():
    model = ALL["sfl"]().fit(np.column_stack([X, 7 * y]), y)
    assert_allclose(clusters_of(model, 1)[0][:, 3], 7, atol=0.01)


@pytest.mark.parametrize("rows", [[ROW], [ROW, OTHER], [ROW] * 9], ids=["one", "two", "copies"])
def test_a_class_of_one_or_two_rows_is_held_only_coarsely(rows):
    found = np.vstack(clusters_of(ALL["sfl"]().fit(X, y).partial_fit(rows, [3] * len(rows)), 3))
    errors = np.abs(found[:, None] - rows).max(axis=2).min(axis=0)
    assert (errors > 0.01).all()
    assert (errors < 0.3).all()


@each(DEFAULTS)
def test_identifiers_and_the_words_of_a_text_are_not_in_the_file(make):
    rows = pd.DataFrame(X).add_prefix("x").assign(email=[f"user{n}@example.org" for n in range(90)])
    rows["note"] = [f"patient {n} was seen for zygomycosis on ward {n % 7}" for n in range(90)]
    model = make(max_epochs=1).fit(rows, y)
    content = b"".join(array.tobytes() for array in arrays_of(model).values())
    assert b"example.org" not in content
    assert b"zygomycosis" not in content
    assert not model.impact_weights_.index.str.contains("email").any()


def test_two_files_one_row_apart_give_that_row_away():
    model = ALL["sfl"]().fit(X, y)
    before = model._state.learned.learner.sketch[0]
    learner = model.partial_fit([ROW], [0])._state.learned.learner
    after = learner.sketch[0]
    difference = after.rows @ after.means - before.rows @ before.means
    assert_allclose(learner.encoding.scales.unscaled(difference[None]), [ROW], atol=0.05)


def test_the_svm_holds_its_rows():
    held = load(file_of(ALL["svm"]().fit(X, y)))._state.learned.store
    rows = held.scaler.centers + held.scaler.spreads * 3 * np.sinh(held.rows.vectors.blocks[0] / 3)
    assert_allclose(sorted(rows.tolist()), sorted(X.tolist()), atol=1e-9)


def test_a_category_that_recurs_is_held_by_name():
    model = ALL["sfl"]().fit([["ward-17"], ["ward-18"]] * 2, [0, 1] * 2)
    assert b"ward-17" in arrays_of(model)["header"].item()
