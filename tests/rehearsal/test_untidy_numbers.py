"""Codes for missing values, other units, outliers and extremes cost the default learner little."""

import numpy as np
import pytest
from sklearn.datasets import make_classification

from incremental import SFLClassifier
from incremental.rehearsal.coordinates import share_at
from incremental.rehearsal.scales import Scales
from incremental.rehearsal.sketch import Sketch
from tests.rehearsal.streams import clouds, learned

X, y = make_classification(3000, 8, n_informative=6, n_classes=3, class_sep=1.5, random_state=0)
X += 10
BATCHES, TEST = [(X[at:1500:5], y[at:1500:5]) for at in range(5)], (X[1500:], y[1500:])


@pytest.fixture(scope="module")
def clean():
    return learned(*BATCHES).score(*TEST)


@pytest.mark.parametrize("share", [0.1, 0.6])
@pytest.mark.parametrize("first", [0, 2], ids=["from the start", "later"])
def test_a_code_for_missing_is_about_as_good_as_a_gap(first, share):
    def score(code):
        rng = np.random.default_rng(0)
        *batches, test = (
            (np.where((rng.random(rows.shape) < share) & (at >= first), code, rows), labels)
            for at, (rows, labels) in enumerate([*BATCHES, TEST])
        )
        return learned(*batches).score(*test)

    assert score(-999) > score(np.nan) - 0.02


@pytest.mark.parametrize(("at", "factor"), [(0, 1e3), (2, 1e3), (0, 1e-3), (2, 1e-3)])
def test_one_batch_in_other_units(at, factor, clean):
    odd = factor * BATCHES[0][0], BATCHES[0][1]
    assert learned(*BATCHES[:at], odd, *BATCHES[at:]).score(*TEST) > clean - 0.03


def test_one_9999_in_the_first_batch(clean):
    rows = BATCHES[0][0].copy()
    rows[0] = 9999
    assert learned((rows, BATCHES[0][1]), *BATCHES[1:]).score(*TEST) > clean - 0.02


@pytest.mark.parametrize(("scale", "shift"), [(1, 1e6), (1e3, 1e5), (1e-6, 20), (1e88, 1e90)])
def test_classes_on_very_different_scales(scale, shift):
    def far(seed):
        rows, labels = clouds([0, 1], seed=seed)
        return rows * scale + shift, labels + 2

    model = learned(clouds([0, 1]), far(1))
    assert model.score(*clouds([0, 1], seed=2)) > 0.95
    assert model.score(*far(3)) > 0.95


@pytest.mark.parametrize(
    ("scale", "shift", "weight"),
    [(1e97, 0, 1), (1e-150, 0, 1), (1, 1e13, 1), (1, 0, 1e90), (1, 0, 1e-200)],
)
def test_huge_and_tiny_values_and_weights(scale, shift, weight):
    *batches, test = (
        (rows * scale + shift, labels) for rows, labels in map(clouds, [[0, 2], [2, 4], [0, 2, 4]])
    )
    model = learned(*((*batch, None, np.full(80, weight)) for batch in batches))
    assert model.score(*test) == 1


@pytest.mark.parametrize("filler", [0, 7.5, np.nan, 1e-320])
def test_columns_that_say_nothing_do_no_harm(filler):
    def padded(rows, labels):
        nothing = filler * (rows if filler == 1e-320 else np.ones_like(rows))
        return np.hstack([rows, nothing]), labels

    model = learned(padded(*clouds([0, 2])), padded(*clouds([2, 4], seed=1)))
    rows, labels = padded(*clouds([0, 2, 4], seed=2))
    assert model.score(rows, labels) == 1
    assert learned((rows[:, 2:], labels)).predict_proba(rows[:1, 2:]) == pytest.approx(1 / 3, 0.2)


def test_one_odd_cell_in_constant_columns_does_not_sway_the_sketch():
    def recall(extra):
        rows = np.hstack([X, extra])
        model = learned((rows[:600], y[:600]))
        return np.mean(model.member_outputs(rows[1500:])[1].argmax(axis=1) == y[1500:])

    odd = np.zeros((len(X), 10))
    odd[:5] = np.random.default_rng(0).uniform(1, 2, (5, 10)) * (y[:5, None] == y[0])
    assert recall(odd) > recall(0 * odd) - 0.02


def test_a_constant_column_that_comes_row_by_row_gains_no_spread():
    rows = np.column_stack([X[:40], np.full(40, 0.4229)])
    learner = learned(*zip(rows[:, None], y[:40, None], strict=True))._state.learned.learner
    assert not learner.sketch.variances[:, -1].any()
    assert 0.4229 not in learner.encoding.scales.knots


@pytest.mark.parametrize("share", [0.1, 0.4])
def test_the_usual_zero_of_a_sparse_column_is_no_code(share):
    rng = np.random.default_rng(0)
    losses = (rng.random(1000) < share) * rng.uniform(1800, 2200, 1000)
    heights = np.where(rng.random(1000) < 0.6, -999, rng.normal(170, 10, 1000))
    scales = Scales.unset(2).fitted(np.column_stack([losses, heights]), np.ones(1000))
    np.testing.assert_array_equal(scales.codes, [np.nan, -999])


@pytest.mark.parametrize(
    ("value", "is_code"),
    [(-1, True), (0, True), (-1200, True), (997, True), (8888, True), (1200, False), (1299, False)],
)
def test_a_far_tie_is_a_code_only_if_it_looks_like_one(value, is_code):
    rng = np.random.default_rng(0)
    heights = np.where(rng.random((1000, 1)) < 0.2, value, rng.normal(170, 5, (1000, 1)))
    assert (Scales.unset(1).fitted(heights, np.ones(1000)).codes.item() == value) == is_code


def test_a_survey_may_have_several_codes_in_one_column():
    rng = np.random.default_rng(0)
    is_gap = rng.random((1000, 1)) < 0.2
    ages = np.where(is_gap, rng.choice([777, 999], (1000, 1)), rng.uniform(18, 90, (1000, 1)))
    np.testing.assert_array_equal(Scales.unset(1).fitted(ages, np.ones(1000)).gaps(ages), is_gap)


@pytest.mark.parametrize("fee", [1200, 999, -1200])
@pytest.mark.parametrize("way", ["in turn", "merged"])
def test_a_fixed_amount_that_marks_a_class_is_no_gap(fee, way):
    rng = np.random.default_rng(0)
    labels = rng.integers(3, size=1500)
    amounts = np.where(labels == 0, fee, rng.uniform(5, 100, 1500))
    rows = np.column_stack([amounts, rng.normal(3 * (labels == 1))])
    rows[(labels > 0) & (rng.random(1500) < 0.1), 0] = np.nan
    first, later = (rows[:500], labels[:500]), (rows[500:1000], labels[500:1000])
    model = learned(first, later) if way == "in turn" else learned(first).merge(learned(later))
    predicted = model.predict(rows[1000:] * [1.04, 1])  # prices have risen
    assert np.mean((predicted == 0) == (labels[1000:] == 0)) > 0.99


def coded(rates, seed):
    """Clouds with four idle columns, in which each class has −999 at its own rate."""
    (rows, labels), rng = clouds(list(rates), 200, seed), np.random.default_rng(seed)
    is_code = rng.random((len(rows), 4)) < np.repeat(list(rates.values()), 200)[:, None]
    return np.hstack([rows / 2, np.where(is_code, -999, rng.normal(size=is_code.shape))]), labels


@pytest.mark.parametrize("way", ["in turn", "merged"])
def test_a_class_keeps_its_rows_when_its_usual_value_turns_out_to_be_a_code(way):
    first, later = coded({0: 0.9}, 0), coded({1: 0.3, 2: 0, 11: 0.2, 10: 0}, 1)
    model = learned(first, later) if way == "in turn" else learned(first).merge(learned(later))
    own = model._state.learned.learner
    assert (own.encoding.scales.codes[2:] == -999).all()
    shares = own.sketch[0].shares @ own.sketch[0].means[:, own.encoding.flags]
    np.testing.assert_allclose(shares, (first[0][:, 2:] == -999).mean(axis=0), atol=0.03)
    assert model.score(*coded({0: 0.9}, 2)) > 0.9


def test_the_share_at_a_level_by_hand():
    values = np.array([-4, 1, 1, 1])
    assert share_at(-4, values.mean(), values.var()) == 1 / 4


def test_gaps_stay_at_zero_when_the_values_move():
    rows, room = np.array([[0], [1], [3], [5]], "f"), (np.array([1]), 1)
    sketch = Sketch.empty(1, 1, 1)
    sketch = sketch.absorbed(rows, np.zeros(4, int), np.ones(4), room, np.random.default_rng(0))
    moved, expected = sketch.carried(lambda x: 2 * x + 1, slice(1), 1 / 4), np.array([0, 3, 7, 11])
    found = moved.means.item(), moved.variances.item()
    np.testing.assert_allclose(found, [expected.mean(), expected.var()], rtol=2e-3)


def test_a_site_that_never_had_a_column_is_not_taken_to_have_had_its_code():
    rows, labels = coded({0: 0}, 0)
    rows[:, 2:] = np.nan
    model = learned((rows, labels)).merge(learned(coded({1: 0.2, 11: 0.2}, 1)))
    own = model._state.learned.learner
    assert own.sketch[0].means[:, own.encoding.flags].mean() < 0.5
    assert model.score(*coded({0: 0}, 2)) > 0.9


@pytest.mark.parametrize("their_rate", [0, 0.2])
def test_a_site_that_mostly_has_a_code_is_not_in_other_units(their_rate):
    ours, theirs = coded({0: 0.9, 1: 0.9}, 0), coded({10: their_rate, 11: their_rate}, 1)
    assert learned(ours).merge(learned(theirs)).score(*coded({0: 0.9, 1: 0.9}, 2)) > 0.9


def test_a_late_class_keeps_a_whole_number_that_no_earlier_one_had():
    """Its drawn rows must not take the nearest value of the earlier classes."""
    rng, model = np.random.default_rng(0), SFLClassifier(random_state=0)

    def rows(level, n):
        return np.column_stack([np.full(n, level), rng.normal(size=(n, 2))])

    levels = [0, 3, 1, 2, 4, 5]
    for level, n in zip(levels, [150, 150, 150, 150, 100, 100], strict=True):
        model.partial_fit(rows(level, n), np.full(n, level))
    for level in levels:
        assert np.mean(model.predict(rows(level, 50)) == level) > 0.95
