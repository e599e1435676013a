"""Row numbers and clocks, and the measurements that must not be taken for them."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from incremental import AdditiveNB
from incremental.inputs.counters import followed
from tests.estimators import ALL, each, fruit, reloaded

rng = np.random.default_rng(0)
ROWS = np.arange(240)
SECONDS = 1.7e9 + np.cumsum(rng.exponential(60, 240))
COUNTERS = {
    "rows": ROWS,
    "newest first": -ROWS,
    "as text": ROWS.astype(str),
    "with gaps": np.where(ROWS % 7 == 3, np.nan, ROWS),
    "Unix time": SECONDS,
    "seconds with ties": ROWS // 2,
    "late rows": np.where(ROWS % 30 == 20, ROWS - 9, ROWS),
    "each batch's month": 202401 + ROWS // 60,
    "a constant that turns float32": np.where(ROWS < 60, 0.19, float(np.float32(0.19))),
}
MEASUREMENTS = {
    "shuffled": rng.permutation(ROWS),
    "sorted fractions": np.sort(rng.random(240)),
    "a grid's axis": ROWS // 10,
    "each batch sorted": np.sort(rng.integers(0, 1000, (4, 60))).ravel(),
    "a class that lies apart": np.append(np.zeros(60), rng.integers(500, 1000, 180)),
    "a flag for each source": (ROWS >= 120).astype(int),
    "a constant": np.full(240, 0.19),
    "a shuffled first batch": np.append(rng.permutation(60), ROWS[60:]),
}


def kinds(values, size=60, name="n"):
    """After each batch."""
    model, found = AdditiveNB(), []
    for start in range(0, len(values), size):
        own = values[start : start + size]
        at = start + np.arange(len(own))
        model.partial_fit({name: own, "other": np.sin(at)}, at % 2)
        found.append(model.column_kinds_[name])
    return found


def test_runs_by_hand():
    numbers = np.array([[3, 9, 3], [4, 7, 5], [8, 5, 4]], dtype=float)
    earlier = np.array([[2, 1.5, 31], [0, 0, 0], [2, 1.5, 31]])
    runs, counting = followed(earlier, numbers, *np.zeros((2, 3), dtype=bool), np.ones(3, bool))
    assert_allclose(runs, [[5, 18 / 5, 33], [3, 7, -2], [np.nan] * 3])
    assert counting.tolist() == [True, False, False]


@pytest.mark.parametrize("name", COUNTERS)
def test_a_counter_is_known_at_its_second_batch(name):
    assert kinds(COUNTERS[name]) == ["number", "counter", "counter", "counter"]


@pytest.mark.parametrize(("size", "n_batches"), [(1, 33), (5, 8)])
def test_small_batches_add_up(size, n_batches):
    assert kinds(ROWS[:40], size).index("counter") + 1 == n_batches


@pytest.mark.parametrize("name", MEASUREMENTS)
def test_a_measurement_stays_a_number(name):
    assert set(kinds(MEASUREMENTS[name])) == {"number"}


@pytest.mark.parametrize("name", ["sorted fractions", "a grid's axis", "a shuffled first batch"])
def test_under_a_timely_name_it_is_enough_that_no_row_lies_behind(name):
    assert kinds(MEASUREMENTS[name], name="days_since_launch")[1:] == ["counter"] * 3


def test_a_year_may_turn_within_a_batch():
    assert kinds(2024 + (ROWS >= 90), name="year") == ["number", "number", "counter", "counter"]


@pytest.mark.parametrize(
    "values", [rng.integers(72, size=240), rng.pareto(0.5, 240), ROWS % 20 == 0]
)
def test_a_timely_name_alone_makes_no_counter(values):
    assert set(kinds(values, name="months_late")) == {"number"}


def test_a_usual_value_under_a_timely_name_is_no_clock():
    assert set(kinds(np.where(np.isin(ROWS, [7, 30, 200]), 5, 998), name="pdays")) == {"number"}


def test_a_class_that_comes_last_may_have_later_days_of_its_own():
    days, model = np.append(np.zeros(90), rng.integers(30, 180, 150)), AdditiveNB()
    for at in np.split(ROWS, 4):
        model.partial_fit({"days_past_due": days[at], "other": np.sin(at)}, days[at] > 0)
    assert model.score({"days_past_due": days, "other": np.sin(ROWS)}, days > 0) == 1


def test_a_cycle_is_a_number_from_its_second_round():
    assert kinds(np.tile(ROWS[:180], 2)) == ["number", "counter", "counter", *["number"] * 3]


def test_a_measurement_that_came_sorted_is_a_number_once_it_comes_shuffled():
    values = np.concatenate([ROWS[:120], rng.integers(120, size=120)])
    assert kinds(values) == ["number", "counter", "number", "number"]


def test_a_new_class_may_have_a_constant_of_its_own():
    model = AdditiveNB()
    for fee, label in [(2, "a"), (5, "b"), (5, "b")]:
        model.partial_fit({"fee": np.full(60, fee), "other": rng.random(60)}, [label] * 60)
    assert model.predict({"fee": [2, 5], "other": [0.5, 0.5]}).tolist() == ["a", "b"]


def test_passes_over_each_batch_do_not_hide_a_counter():
    assert kinds(ROWS.reshape(4, 60).repeat(3, axis=0).ravel()) == ["number"] * 3 + ["counter"] * 9


def test_a_model_keeps_its_only_column():
    model = AdditiveNB().fit(ROWS[:120, None], ["low"] * 120)
    model.partial_fit(ROWS[120:, None], ["high"] * 120)
    assert model.predict([[10], [200]]).tolist() == ["low", "high"]


@each(ALL)
def test_a_counter_harms_no_absent_class(make, tmp_path):
    counted, plain = make(), make()
    for seed, classes in enumerate([("apple", "cherry"), ("lemon", "plum"), ("plum", "lemon")]):
        rows, labels = fruit(*classes, seed=seed)
        counted.partial_fit(rows.assign(n=100 * seed + np.arange(len(rows))), labels)
        plain.partial_fit(rows, labels)
    rows, labels = fruit(seed=9)
    counted = reloaded(counted, tmp_path)
    assert counted.column_kinds_["n"] == "counter"
    assert_allclose(*(counted.predict_proba(rows.assign(n=n)) for n in (0, 400)))
    assert counted.score(rows.assign(n=400), labels) >= plain.score(rows, labels) - 0.03


def test_a_counter_of_either_model_is_one_of_both():
    rows, labels = fruit()
    first, second = (rows.assign(n=start + np.arange(len(rows))) for start in (0, 1000))
    once, twice = AdditiveNB().fit(first, labels), AdditiveNB().fit(first, labels)
    twice.partial_fit(second, labels)
    for both in once.merge(twice), twice.merge(once):
        assert both.column_kinds_["n"] == "counter"
        assert both.partial_fit(second, labels).score(first, labels) > 0.9
