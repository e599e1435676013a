"""Dates: their features, which of them are learned, and timestamps that only track arrival."""

import datetime as dt

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.stats import f_oneway

from incremental import AdditiveNB
from incremental.inputs.cells import as_instant, cleaned
from incremental.inputs.dates import LABEL_BITS, YEAR, Calendar, date_features, tells_classes_apart
from tests.estimators import ALL, each, fruit, refused, reloaded

RULES = {
    "weekday": ("2023", 365, lambda when: when.day_of_week >= 5),
    "hour": ("2023", 365, lambda when: when.hour >= 15),
    "birth": ("1940", 60 * 365, lambda when: when.year >= 1975),
}


def dated(rule, seed, n_rows=200):
    start, days, label = RULES[rule]
    seconds = np.random.default_rng(seed).integers(0, days * 86_400, n_rows)
    when = pd.Timestamp(start) + pd.to_timedelta(seconds, "s")
    return pd.DataFrame({"when": when}), label(when)


@pytest.mark.parametrize(
    "value",
    [
        "1970-01-02 03:00",
        "1970-01-02T03:00:00.250Z",
        "1970-01-02 05:00:00+02:00",
        "1970-01-02 03:00:00 UTC",
        "1970/1/2 3:00",
        dt.datetime(1970, 1, 2, 3),
        np.datetime64("1970-01-02T03", "ns"),
        pd.Timestamp("1970-01-02 12:00", tz="Asia/Tokyo"),
        pd.Period("1970-01-02 03:00", "h"),
    ],
)
def test_one_instant_in_many_forms(value):
    assert as_instant(cleaned(value)) == 27 * 3600


def test_features_by_hand():
    # Six in the morning is a quarter of a day, April a quarter of a year; weeks start on Thursday.
    features = date_features(np.array([as_instant("2010-04-01 06:00"), np.nan]))
    assert_allclose(features[0], [1.025, 0, 1, 1, 0, 0, 1, 1], atol=1e-3)
    assert_allclose(features[1], [*[np.nan] * 7, 0])


def test_the_analysis_of_variance_is_scipys():
    rng = np.random.default_rng(0)
    for shift in np.linspace(0, 1.5, 30):
        groups = rng.normal(size=(3, 10)) + shift * np.arange(3)[:, None]
        sums = np.column_stack([np.full(3, 10), (groups**2).sum(axis=1), groups.sum(axis=1)])
        assert tells_classes_apart(sums) == (f_oneway(*groups).pvalue < 1e-3)


@each(ALL)
@pytest.mark.parametrize("rule", RULES)
def test_a_weekday_an_hour_and_a_date_of_birth_are_learned(make, rule, tmp_path):
    (rows, labels), (later, truth) = dated(rule, 0), dated(rule, 1)
    if rule == "birth":  # the published SVM scales each row to length 1
        rows, later = rows.assign(one=1), later.assign(one=1)
    model = reloaded(make().fit(rows.astype({"when": str}), labels), tmp_path)
    assert model.score(later, truth) > 0.9


@each(ALL)
def test_whether_there_is_a_date_is_learned(make, tmp_path):
    def complaints(seed):
        rows, has_one = dated("hour", seed)[0], np.random.default_rng(seed + 9).random(200) < 0.3
        return rows.assign(when=rows["when"].where(has_one), one=1), has_one

    assert reloaded(make().fit(*complaints(0)), tmp_path).score(*complaints(1)) == 1


def test_single_rows_too_show_that_a_gap_tells():
    rows, model = dated("hour", 0)[0].iloc[:60], AdditiveNB()
    rows = rows.assign(when=rows["when"].where(has_one := rows.index % 3 == 0))
    for at in range(len(rows)):
        model.partial_fit(rows.iloc[[at]], has_one[[at]])
    assert model.score(rows, has_one) == 1


def test_a_date_that_is_filled_only_from_some_day_on_is_not_learned():
    assert staged(lambda days, rng: np.where(days < 60, np.nan, days), 180, 30) == {}
    assert staged(lambda days, rng: np.where(days < 60, days, np.nan), 180, 30) == {}


@pytest.mark.parametrize("share", [1, 0.5])
def test_nor_is_one_whose_filling_begins_within_a_batch(share):
    rng, rows = np.random.default_rng(0), dated("hour", 0, 600)[0]
    is_late = rows.index >= 300
    rows["when"] = rows["when"].where(is_late & (rng.random(600) < share))
    assert (
        AdditiveNB().fit(rows, is_late + rng.integers(2, size=600))._state.schema.date_features
        == {}
    )


def test_a_date_that_goes_blank_raises_one_alarm():
    model = AdditiveNB()
    for seed in range(3):
        assert not model.partial_fit(*dated("hour", seed)).history_[-1].alarms
    rows, labels = dated("hour", 3)
    alarm = model.partial_fit(rows.assign(when=None), labels).history_[-1].alarms[-1]
    assert alarm.startswith("Column 'when'")
    assert alarm.endswith("empty has risen from 0% to 100%.")


@pytest.mark.parametrize(("rule", "size"), [("weekday", 24), ("hour", 5)])
def test_a_cycle_is_learned_from_batches_too_short_to_show_it(rule, size):
    when, model = pd.date_range("2023", periods=40 * size, freq="h"), AdditiveNB()
    for start in range(0, len(when), size):
        model.partial_fit({"when": when[start:][:size]}, RULES[rule][2](when[start:][:size]))
    assert model.score(*dated(rule, 0)) == 1


@each(ALL)
@pytest.mark.parametrize(("step", "shuffled"), [("1min", False), ("7h", True), ("0s", False)])
def test_a_timestamp_that_tracks_arrival_changes_nothing(make, step, shuffled):
    stamped, plain, now = make(), make(), pd.Timestamp("2023")
    for seed, classes in enumerate([("apple", "cherry"), ("lemon",), ("plum", "lemon"), ()]):
        rows, labels = fruit(*classes, seed=seed)
        steps = np.random.default_rng(seed).permutation(len(rows)) if shuffled else rows.index
        when = now + steps * pd.Timedelta(step)
        now = when.max() + pd.Timedelta(days=1)
        if classes:
            stamped.partial_fit(rows.assign(when=when), labels)
            assert (
                stamped.history_[-1].alarms == plain.partial_fit(rows, labels).history_[-1].alarms
            )
    for method in {"predict_proba", "novelty"} & set(dir(plain)):
        found = getattr(stamped, method)(rows.assign(when=when))
        assert_allclose(found, getattr(plain, method)(rows), atol=1e-12)


def test_several_passes_make_no_rule_of_a_chance_pattern():
    when, model = pd.date_range("2023", periods=24, freq="h"), AdditiveNB()
    for _ in range(4):
        model.partial_fit({"when": when}, np.random.default_rng(0).random(24) < 0.5)
    assert_allclose(model.predict_proba({"when": when}), 0.5)


def test_a_date_that_proves_to_track_arrival_is_dropped():
    when = pd.date_range("2023", periods=60, freq="min")[np.random.default_rng(0).permutation(60)]
    model = AdditiveNB().fit({"when": when}, when.minute < 30)
    assert model.score({"when": when}, when.minute < 30) > 0.9
    model.partial_fit({"when": when + pd.Timedelta(hours=1)}, [False] * 60)
    assert_allclose(model.predict_proba({"when": when}), 0.5)


@pytest.mark.parametrize(
    "text",
    str.split(
        "03/04/2020|3/4/20 14:05|03.04.2020|03-04-2020|4 Mar 2020|March 4, 2020|04-MAR-20|Dec-2011|"
        "Wed, 04 Mar 2020 10:00:00 GMT|2:30 PM|2020-02-30|2020年3月4日",
        "|",
    ),
)
def test_dates_in_other_spellings_are_refused(text):
    for make in ALL.values():
        refused(make(), "'when'.*pd.to_datetime", {"when": [text, None]}, ["a", "b"])
    refused(AdditiveNB().fit(*dated("hour", 0)), "pd.to_datetime", {"when": text}, [True])


def test_dates_survive_a_merge_and_a_change_of_columns():
    rows, labels = dated("weekday", 0)
    early = AdditiveNB().fit(rows[:3].assign(x=1), labels[:3])
    both = early.merge(AdditiveNB().fit(rows.assign(x=1)[["x", "when"]], labels))
    assert both.add_columns("z").drop_columns(["x", "z"]).score(*dated("weekday", 1)) == 1


def test_models_of_successive_periods_merge_without_the_date_itself():
    def month(number):
        days = np.random.default_rng(number).uniform(0, 30, 200)
        when = pd.Timestamp("2024") + pd.to_timedelta(30 * number + days, "D")
        return AdditiveNB().fit(pd.DataFrame({"when": when, "x": 1}), days > 15)

    assert 0 in month(0)._state.schema.date_features[0]
    assert 0 not in month(0).merge(month(1))._state.schema.date_features.get(0, ())


def test_models_of_successive_years_of_birth_keep_the_date():
    def cohort(year):
        born = pd.Timestamp(str(year)) + pd.to_timedelta(np.arange(200) * 7 % 365, "D")
        return pd.DataFrame({"date_of_birth": born}), np.full(200, year)

    both = AdditiveNB().fit(*cohort(1980)).merge(AdditiveNB().fit(*cohort(1990)))
    assert both.score(*cohort(1980)) == both.score(*cohort(1990)) == 1


def staged(stamp, n_days, step):
    """The features in use after three classes in turn, whose dates are `stamp(days, rng)`."""
    rng, model = np.random.default_rng(0), AdditiveNB()
    for start in range(0, n_days, step):
        days = start + rng.uniform(0, step, 40)
        when = pd.Timestamp("2023") + pd.to_timedelta(stamp(days, rng), "D")
        model.partial_fit({"when": when}, [3 * start // n_days] * len(days))
    return model._state.schema.date_features


@pytest.mark.parametrize(
    ("stamp", "step"),
    [
        (lambda days, rng: np.append(days[1:], -50 * 365), 30),
        (lambda days, rng: np.append(days[1:], 20 * 365), 30),
        (lambda days, rng: days - rng.uniform(0, 120, len(days)), 30),
        (lambda days, rng: days - (rng.random(len(days)) < 0.1) * rng.uniform(0, 14, len(days)), 1),
        (lambda days, rng: -days, 30),
        (lambda days, rng: np.where(rng.random(len(days)) < 0.3, -19358, days), 30),
    ],
    ids=["1973", "typo", "months late", "some weeks late", "backward", "often 1970"],
)
def test_an_untidy_timestamp_still_tracks_arrival(stamp, step):
    assert staged(stamp, 180, step) == {}


@pytest.mark.parametrize("step", [2, 30])
def test_an_expiry_date_is_not_learned_from_the_turns_that_classes_take(step):
    rng, model = np.random.default_rng(0), AdditiveNB()
    for start in range(0, 180, step):
        days = start + rng.uniform(0, step, 100) + 365 * rng.integers(1, 4, 100)
        labels = start // 60 * 2 + rng.integers(0, 2, 100)
        model.partial_fit({"expires": pd.Timestamp("2023") + pd.to_timedelta(days, "D")}, labels)
    itself_or_month = {0, 5, 6}
    assert itself_or_month.isdisjoint(model._state.schema.date_features.get(0, []))


def test_only_the_place_in_each_cycle_is_kept_of_the_last_date_of_birth():
    born = np.array([as_instant("1984-03-09 17:30")])  # a Friday
    calendar = Calendar.blank(of_birth=True).add(born, np.zeros((1, LABEL_BITS)))
    assert calendar.last_ticks.tolist() == [17, 1, 2]


@pytest.mark.parametrize("odd", ["sorted", "young", "merged"])
@pytest.mark.parametrize("at", [0, 2])
def test_one_odd_batch_does_not_discard_a_date_of_birth(odd, at):
    model = AdditiveNB()
    for seed in range(4):
        rows, labels = dated("birth", seed)
        if seed == at:
            order = np.argsort(rows["when"].to_numpy())[-40 if odd == "young" else 0 :]
            rows, labels = rows.iloc[order], labels[order]
        if (odd, seed) == ("merged", at) and at:
            model = model.merge(AdditiveNB().fit(rows, labels))
        else:
            model.partial_fit(rows, labels)
    assert model.score(*dated("birth", 9)) > 0.9


def test_single_dates_of_birth_never_seem_to_track_arrival():
    ages, calendar = np.random.default_rng(0).exponential(15 * YEAR, 2000), Calendar.blank()
    for at, age in enumerate(ages):
        calendar = calendar.add(np.array([-age]), np.zeros((1, LABEL_BITS)))
        assert at < 30 or not calendar.tracks_arrival


@pytest.mark.parametrize("name", ["date", "created_at", "Timestamp", "eventTime", "turnover"])
@pytest.mark.parametrize("unit", ["s", "ms", "ns", "%Y%m%d"])
def test_numbers_are_dates_if_their_name_and_size_say_so(name, unit):
    rows, labels = dated("weekday", 0)
    when = rows["when"].dt
    numbers = (when.strftime(unit) if "%" in unit else when.as_unit(unit)).astype("int64")
    model = AdditiveNB().fit({name: numbers}, labels)
    if name == "turnover":
        assert model.column_kinds_[name] == "number"
    else:
        assert model.score({name: numbers}, labels) == 1
        assert_allclose(model.predict_proba({name: [0]}), model.predict_proba({name: [None]}))
        refused(model, "pd.to_datetime", {name: [45123]}, [True])


@pytest.mark.parametrize("unit", [1, 1000])
def test_a_column_of_unix_times_may_reach_back_before_2001(unit):
    model = AdditiveNB().fit(*dated("birth", 0))
    as_number, as_text = ({"when": [value]} for value in (unit * 946_684_800, "2000-01-01"))
    assert_allclose(model.predict_proba(as_number), model.predict_proba(as_text))


def test_small_numbers_under_the_name_of_a_date_stay_numbers():
    assert AdditiveNB().fit({"time": [0, 1, 250]}, [0, 0, 1]).column_kinds_ == {"time": "number"}


@pytest.mark.parametrize(
    "never", ["9999-12-31", "1900-01-01", "0001-01-01", 19700101, "0000-00-00 00:00:00"]
)
def test_what_stands_for_no_date_is_a_gap(never):
    model = AdditiveNB().fit(*dated("birth", 0))
    assert_allclose(model.predict_proba({"when": [never]}), model.predict_proba({"when": [None]}))


def test_a_date_of_birth_is_known_by_its_name_when_age_groups_come_in_turn():
    model, rng = AdditiveNB(), np.random.default_rng(0)
    groups = [
        pd.Timestamp(year) + pd.to_timedelta(rng.permutation(365), "D")
        for year in ["2015", "2016", "2017"]
    ]
    for label, born in enumerate(groups):
        model.partial_fit({"date_of_birth": born}, [label] * 365)
    assert model.score({"date_of_birth": groups[0]}, [0] * 365) > 0.9


def test_unlabeled_rows_too_show_that_a_date_tracks_arrival():
    rows, _ = dated("hour", 0)
    model = ALL["svm"]().fit(rows.assign(x=rows.index), rows["when"].dt.month > 6)
    assert 0 in model._state.schema.date_features[0]
    model.partial_fit((rows + pd.Timedelta(days=365)).assign(x=rows.index))
    assert 0 not in model._state.schema.date_features.get(0, [])
