"""Alarms say what changed, from what to what, and once."""

import re
from copy import copy
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

from incremental import AdditiveNB
from incremental.monitoring.alarms import error_rise, stranger_rise, surprise
from incremental.monitoring.bins import round_down
from tests.estimators import reloaded


def readings(rng, n=100, classes=(0, 1, 2)):
    y = rng.choice(classes, n)
    X = pd.DataFrame({"width": rng.normal(4 * y), "pressure": rng.normal(1013, 5, n)})
    return X.assign(site=rng.choice(["north", "south", "east"], n)), y


def alarms_of(model, batches):
    return [alarm for batch in batches for alarm in model.partial_fit(*batch).history_[-1].alarms]


@pytest.fixture(scope="module")
def steady():
    rng, model = np.random.default_rng(0), AdditiveNB()
    assert alarms_of(model, (readings(rng) for _ in range(30))) == []
    return model


def test_the_chance_of_a_count_by_hand():
    # Jeffreys' prior and one earlier miss give Beta(1/2, 3/2): two hits have 1/4 × 1/2.
    assert surprise(2, 2, 0.0, 1) == pytest.approx(1 / 8)


def test_units_are_round_numbers():
    assert round_down(np.array([0, 0.03, 1, 7, 1999])) == pytest.approx([0, 0.02, 1, 5, 1000])


def test_the_usual_error_is_that_of_the_same_mix_of_classes():
    record, names = np.array([[200, 200], [10, 100]]), np.array(["easy", "hard"])
    assert error_rise(np.array([[0, 100], [0, 50]]), record, names)[0] == 0
    assert error_rise(np.array([[80, 20], [40, 10]]), record, names) == (
        pytest.approx(0.36),
        "The error has risen from 14% to 50%; on class 'easy', from 5% to 50%.",
    )


def test_a_rare_class_that_is_lost_is_reported_with_its_own_figures():
    record, window = np.array([[200, 100], [10, 10]]), np.array([[970, 30], [10, 27]])
    said = error_rise(window, record, np.array(["common", "rare"]))[1]
    assert said == "The error on class 'rare' has risen from 10% to 90%."


def test_strangers_must_be_many():
    assert stranger_rise(10_000, 900)[0] == stranger_rise(5, 1)[0] == 0
    assert stranger_rise(100, 40)[1].endswith("from 5% to 40%.")


@pytest.mark.parametrize(
    ("column", "change", "words"),
    [
        ("pressure", lambda x: 10 * x, r"\d+ or more has risen from 0% to 100%"),
        ("pressure", lambda x: x - 10, r"\d+ or less has risen from \d+% to \d+%"),
        ("width", lambda x: x * np.nan, "empty has risen from 0% to 100%"),
        ("site", lambda x: None, "empty has risen from 0% to 100%"),
        ("site", lambda x: "east", r"'east' has risen from 3\d% to 100%"),
        ("site", lambda x: x + " wing", "none of .* has risen|wing' has risen from 0%"),
    ],
)
def test_a_lasting_change_in_a_column_is_reported_once(steady, column, change, words):
    rng = np.random.default_rng(1)
    batches = [readings(rng) for _ in range(60)]
    batches = [(X.assign(**{column: change(X[column])}), y) for X, y in batches]
    (said,) = (alarm for alarm in alarms_of(copy(steady), batches) if "Column" in alarm)
    assert said.startswith(f"Column '{column}' has changed")
    assert re.search(words, said)


def test_labels_that_trade_places_raise_one_alarm_of_error(steady):
    rng = np.random.default_rng(1)
    batches = [(X, 2 - y) for X, y in (readings(rng) for _ in range(20))]
    assert sum("error" in alarm for alarm in alarms_of(copy(steady), batches)) == 1


def mislabeled(shares):
    rng = np.random.default_rng(1)
    for share in shares:
        X, y = readings(rng)
        yield X, np.where(rng.random(len(y)) < share, (y + 1) % 3, y)


def test_a_second_mishap_is_reported_too(steady):
    said = alarms_of(copy(steady), mislabeled([0.6, *[0] * 12, 0.6]))
    assert sum("error" in alarm for alarm in said) == 2


def test_a_rise_that_gets_much_worse_is_reported_again(steady):
    said = alarms_of(copy(steady), mislabeled([0.18, 1]))
    assert sum("error" in alarm for alarm in said) == 2


def test_an_error_that_always_swings_falls_silent(steady):
    model = copy(steady)
    assert alarms_of(model, mislabeled([0.4, 0, 0, 0] * 4))
    assert not alarms_of(model, mislabeled([0.4, 0, 0, 0] * 8))


def test_a_slow_rise_of_the_error_is_reported(steady):
    said = alarms_of(copy(steady), mislabeled(np.linspace(0, 0.3, 40)))
    assert any("error" in alarm for alarm in said)


def test_classes_may_come_and_go_in_silence(steady):
    rng = np.random.default_rng(1)
    batches = (readings(rng, classes=some) for some in [(0,), (2,), (2, 3), (0, 1)])
    assert [alarm for alarm in alarms_of(copy(steady), batches) if "Column" in alarm] == []


def test_the_passing_of_time_is_no_alarm():
    hours = pd.Series(pd.date_range("2020-01-01", periods=2400, freq="h"))
    X, y = hours.to_frame("when"), hours.dt.hour // 12 + 2 * (hours.dt.day_of_week > 4)
    cuts = [0, *range(720, 2401, 30)]
    model = AdditiveNB()
    alarms = alarms_of(model, ((X[a:b], y[a:b]) for a, b in pairwise(cuts)))
    assert len(model._state.monitor.bins.unit) > 1
    assert [alarm for alarm in alarms if "Column" in alarm] == []


def test_single_rows_find_their_bins_and_are_judged_together():
    X, y = readings(np.random.default_rng(2), 420)
    X.loc[360:, "pressure"] += 30
    (said,) = alarms_of(AdditiveNB(), ((X[i : i + 1], y[i : i + 1]) for i in range(len(y))))
    assert said.startswith("Column 'pressure'")


def test_a_column_is_followed_through_edits_and_a_file(steady, tmp_path):
    model = reloaded(copy(steady).drop_columns("width").relabel({0: 7}), tmp_path)
    X, y = readings(np.random.default_rng(1))
    X = X.drop(columns="width").assign(site="south")
    said = alarms_of(model, [(X, np.where(y == 0, 7, y))])[-1]
    assert re.match(r"Column 'site' .* 'south' has risen from 3\d% to 100%\.$", said)


def test_a_wide_model_is_watched():
    rng, y = np.random.default_rng(0), np.arange(200) // 2
    first, second = rng.normal(size=(2, 200, 4000))
    second[:, 1234] += 10
    assert alarms_of(AdditiveNB(), [(first, y), (second, y)])[-1].startswith("Column 1234 has")


@pytest.mark.parametrize("n_rows", [1, 2, 50])
def test_the_monitor_is_the_same_for_rows_that_differ_a_little(n_rows):
    X, y = np.random.default_rng(0).normal(50, 9, (n_rows, 6)), np.arange(n_rows) % 25
    one, other = (AdditiveNB().fit(rows, y)._state.monitor for rows in (X, X + 1e-3))
    for part in "bins", "window":
        np.testing.assert_equal(vars(getattr(one, part)), vars(getattr(other, part)))
    np.testing.assert_equal(one.usual, other.usual)


def test_values_beyond_the_vocabulary_are_not_called_empty(monkeypatch):
    monkeypatch.setattr(AdditiveNB, "_max_categories", 8)
    rng, model = np.random.default_rng(0), AdditiveNB(categorical_features=["site"])
    alarms_of(model, (readings(rng) for _ in range(30)))
    later = (readings(rng) for _ in range(10))
    renamed = [(X.assign(site=rng.integers(500, size=len(y))), y) for X, y in later]
    (said,) = alarms_of(model, renamed)
    assert "none of" in said
