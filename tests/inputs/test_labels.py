"""Labels as users have them, for every public estimator."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from incremental.inputs.arrays import rearranged
from incremental.inputs.labels import MAX_CLASSES
from tests.estimators import (
    ALL,
    CHEAPEST,
    SEMI_SUPERVISED,
    SUPERVISED,
    each,
    fruit,
    refused,
    reloaded,
)

X, NAMES = fruit("apple", "cherry")
IS_CHERRY = NAMES == "cherry"
NUMBERS = IS_CHERRY.astype(int)


def test_rearranged_by_hand():
    taken = rearranged(np.array([[1, 2, 3]]), np.array([2, -1, 0]), axis=1, fill=9)
    assert_array_equal(taken, [[3, 9, 1]])


@each(ALL)
def test_a_late_class_that_sorts_first_is_learned(make):
    model = make()
    for seed in range(6):
        model.partial_fit(*fruit("cherry", "lemon", seed=seed))
    model.partial_fit(*fruit("apple", "cherry", "lemon"))
    assert model.classes_.tolist() == ["apple", "cherry", "lemon"]
    assert model.history_[-1].new_classes == ("apple",)
    assert model.score(*fruit("apple", "cherry", "lemon", seed=9)) > 0.9


@each(ALL)
def test_a_class_that_never_comes_again_is_still_predicted(make):
    model = make().partial_fit(*fruit("apple", "cherry"))
    for seed in range(6):
        model.partial_fit(*fruit("cherry", "lemon", seed=seed))
    assert model.history_[-1].absent_classes == ("apple",)
    assert model.score(*fruit("apple", seed=9)) > 0.8


@each(ALL)
@pytest.mark.parametrize("size", [1, 15])
def test_batches_of_one_class_are_learned(make, size):
    model = make().partial_fit(*fruit("plum", size=size))
    assert set(model.predict(X)) == {"plum"}
    assert_array_equal(model.predict_proba(X), np.ones((len(X), 1)))
    model.partial_fit(*fruit("apple", size=size))
    assert model.score(*fruit("apple", size=size)) > 0.8
    assert model.score(*fruit("plum", size=size)) > 0.8


@each(ALL)
def test_a_batch_with_nothing_in_it_changes_nothing(make):
    model = make().fit(X, NAMES)
    before = pickle.dumps(model)
    model.partial_fit(X[:0], NAMES[:0]).partial_fit([], [])
    model.partial_fit(*fruit("plum"), sample_weight=np.zeros(15))
    assert pickle.dumps(model) == before
    assert model.predict(X[:0]).shape == (0,)
    refused(make(), "no rows", X[:0], NAMES[:0])


@each(CHEAPEST)
@pytest.mark.parametrize(
    ("y", "kind"),
    [
        (NAMES.astype(str), str),
        (list(NAMES), str),
        (pd.Series(NAMES, dtype="category"), str),
        (pd.Series(NAMES, dtype="string", index=range(30, 0, -1)), str),
        (pd.DataFrame({"label": NAMES}), str),
        (IS_CHERRY, np.bool_),
        (pd.Series(IS_CHERRY, dtype="boolean"), np.bool_),
        (pd.Series(NUMBERS, dtype="Int64"), np.integer),
        (pd.Categorical(NUMBERS), np.integer),
        (NUMBERS.astype(float), np.floating),
    ],
)
def test_predictions_have_the_labels_own_type(make, y, kind):
    predicted = make().fit(X, y).predict(X)
    assert isinstance(predicted[0], kind)
    assert predicted.tolist() == np.ravel(y).tolist()


@each(CHEAPEST)
def test_one_and_one_point_zero_are_one_class(make):
    model = make().fit(X, NUMBERS).partial_fit(X, NUMBERS.astype(float))
    assert model.classes_.tolist() == [0, 1]
    assert model.classes_.dtype.kind == "i"


@each(CHEAPEST)
@pytest.mark.parametrize(
    ("y", "cause"),
    [
        (NUMBERS.astype(str), "one type"),
        (IS_CHERRY, "one type"),
        ([1, "1"] * 15, "int and str"),
        (NUMBERS + 0.5, "continuous"),
        (np.full(30, np.inf), "infinity"),
        (NUMBERS[:7], "30 rows but y has 7"),
        (np.c_[NUMBERS, NUMBERS], "one label a row"),
        ([[0], [0, 1]] * 15, "one label a row"),
        (pd.date_range("2020", periods=30), "Unknown label type"),
    ],
)
def test_bad_labels_are_refused(make, y, cause):
    refused(make().fit(X, NUMBERS), cause, X, y)


@each(CHEAPEST)
@pytest.mark.parametrize("weights", [-np.ones(30), np.full(30, np.nan), np.ones(3)])
def test_bad_weights_are_refused(make, weights):
    refused(make().fit(X, NAMES), "sample_weight", X, NAMES, sample_weight=weights)


@each(ALL)
def test_weights_decide_between_contradicting_rows(make):
    rows, y = pd.concat([X, X]), np.r_[NUMBERS, 1 - NUMBERS]
    assert make().fit(rows, y, np.repeat([1, 0.02], 30)).score(X, NUMBERS) > 0.9
    assert make().fit(rows, y, np.repeat([0.02, 1], 30)).score(X, NUMBERS) < 0.1


@each(CHEAPEST)
def test_too_many_classes_are_refused(make):
    count = MAX_CLASSES + 1
    refused(make(), "limit is 1,000", np.zeros((count, 1)), np.arange(count))


@each(SUPERVISED)
@pytest.mark.parametrize("gap", [None, np.nan, pd.NA, "", " "])
def test_supervised_learners_refuse_missing_labels(make, gap):
    refused(make().fit(X, NAMES), "2 missing labels", X, [gap, gap, *NAMES[2:]])


@each(SEMI_SUPERVISED)
@pytest.mark.parametrize("gap", [None, np.nan, pd.NA, "", " "])
def test_a_missing_label_is_an_unlabeled_row(make, gap):
    model = make().fit(X, [gap, gap, *NAMES[2:]])
    assert model.history_[-1].class_counts == (13, 15)
    assert model.partial_fit(X, [gap] * 30).classes_.tolist() == ["apple", "cherry"]


@each(ALL)
def test_labels_must_come_first(make):
    refused(make(), "requires y", X)
    refused(make(), "label", X, [None] * 30)


@each(SUPERVISED)
def test_minus_one_is_a_class_for_supervised_learners(make):
    assert make().fit(X, 3 * NUMBERS - 1).classes_.tolist() == [-1, 2]


@each(SEMI_SUPERVISED)
def test_minus_one_is_a_class_only_beside_plus_one(make):
    signs, marked = make().fit(X, 2 * NUMBERS - 1), np.r_[-1, NUMBERS[1:]]
    assert signs.classes_.tolist() == [-1, 1]
    refused(signs, "unlabeled=", X, np.full(30, 2))
    refused(make().fit(X, NUMBERS), "unlabeled=", X, np.full(30, -1))
    assert make(unlabeled=-1).fit(X, marked).classes_.tolist() == [0, 1]
    assert make(unlabeled=-1).fit(X, [-1, *NAMES[1:]]).classes_.tolist() == ["apple", "cherry"]
    assert make(unlabeled=None).fit(X, marked).classes_.tolist() == [-1, 0, 1]


@each(CHEAPEST)
def test_score_skips_unlabeled_rows(make):
    model = make().fit(X, NAMES)
    assert model.score(X[:4], [None, "apple", "cherry", np.nan]) == 0.5
    with pytest.raises(TypeError, match="one type"):
        model.score(X, NUMBERS)


@each(ALL)
def test_a_label_padded_or_in_another_unicode_form_is_the_known_class(make):
    clean = np.where(IS_CHERRY, "café", "tea")
    messy = np.where(IS_CHERRY, "cafe\u0301 ", "\u00a0\uff54ea")
    model = make().fit(X, clean).partial_fit(X, messy)
    assert model.classes_.tolist() == ["café", "tea"]
    assert model.score(X, messy) == 1
    if hasattr(model, "merge"):
        assert model.merge(make().fit(X, messy)).classes_.tolist() == ["café", "tea"]


@each(ALL)
def test_labels_that_differ_only_in_case_are_refused_unless_declared(make):
    model, upper = make().fit(X, NAMES), np.where(IS_CHERRY, "Apple", "apple")
    refused(model, "'Apple' and 'apple'.*classes=", X, upper)
    refused(make(), "only in case", X, upper)
    declared = make().fit(X, upper, classes=["apple", "Apple"]).partial_fit(X, upper)
    assert declared.score(X, upper) == 1
    if hasattr(model, "merge"):
        with pytest.raises(ValueError, match="only in case"):
            model.merge(make().fit(X, np.char.upper(NAMES.astype(str))))
        assert model.merge(declared).classes_.tolist() == ["Apple", "apple", "cherry"]


@each(ALL)
def test_a_stray_period_after_a_label_is_refused_unless_declared(make):
    dotted = np.where(IS_CHERRY, "apple.", "apple")
    refused(make().fit(X, NAMES), r"'apple\.' and 'apple'.*final period", X, dotted)
    refused(make(), "final period", X, dotted)
    assert make().fit(X, dotted, classes=["apple", "apple."]).score(X, dotted) == 1
    assert make().fit(X, np.where(IS_CHERRY, ".", "...")).classes_.tolist() == [".", "..."]


@each(ALL)
def test_a_label_that_spells_a_gap_is_refused_unless_declared(make):
    labels = np.where(IS_CHERRY, "NA", "EU")
    refused(make(), "'NA' may mean.*classes=", X, labels)
    assert make().fit(X, labels, classes=["NA"]).score(X, labels) == 1


@each(SEMI_SUPERVISED)
@pytest.mark.parametrize("marker", ["-1", " -1.0"])
def test_minus_one_as_text_is_refused_until_the_user_chooses(make, marker):
    labels = [marker, *NAMES[1:]]
    refused(make(), "unlabeled=", X, labels)
    assert make(unlabeled=-1).fit(X, labels).classes_.tolist() == ["apple", "cherry"]
    assert len(make(unlabeled=None).fit(X, labels).classes_) == 3


@pytest.mark.parametrize(
    "column",
    [
        pl.Series,
        pa.array,
        lambda values: pl.DataFrame({"y": values}),
        lambda values: pa.table({"y": pa.array(values).dictionary_encode()})["y"],
        lambda values: np.ma.masked_equal([2 if value is None else value for value in values], 2),
    ],
)
def test_nulls_of_other_libraries_are_missing_labels(column):
    labels = column([None, *NUMBERS[1:].tolist()])
    for make in SUPERVISED.values():
        refused(make(), "1 missing", X, labels)
    for make in SEMI_SUPERVISED.values():
        classes = make().fit(X, labels).classes_
        assert (classes.tolist(), classes.dtype.kind) == ([0, 1], "i")


@each(ALL)
def test_weights_that_sum_to_one_or_are_all_tiny_count_as_rows(make):
    weights = np.tile([0.5, 1.5], 15)
    expected = make().fit(X, NAMES, weights).partial_fit(X, NAMES, sample_weight=weights)
    for scale in 1 / 30, 2.0**-20:
        model = make().fit(X, NAMES, scale * weights)
        model.partial_fit(X, NAMES, sample_weight=scale * weights)
        assert_allclose(model.predict_proba(X), expected.predict_proba(X), atol=1e-6)


@each({name: make for name, make in ALL.items() if "prior" in make().get_params()})
def test_a_prior_is_matched_by_label_whatever_its_order_and_padding(make, tmp_path):
    shares = pd.Series(["cherry"] * 5 + ["cherry "] * 4 + ["apple"]).value_counts(normalize=True)
    expected = make(prior=[0.1, 0.9]).fit(X, NAMES).predict_proba(X)
    assert_allclose(reloaded(make(prior=shares).fit(X, NAMES), tmp_path).predict_proba(X), expected)


@each(ALL)
def test_a_flag_given_as_text_is_refused(make):
    for name, value in make().get_params().items():
        if isinstance(value, bool):
            refused(make().set_params(**{name: "no"}), f"{name} must be True or False", X, NAMES)


def test_tiny_first_weights_stay_lighter_than_later_ones():
    model = ALL["sfl-paper"]().fit([[0]] * 4, list("aaaa"), sample_weight=[0.01] * 4)
    model.partial_fit([[0]] * 4, list("bbbb"), sample_weight=[0.03] * 4)
    model.partial_fit([[0]] * 4, list("cccc"), sample_weight=[0.5] * 4)
    model.partial_fit([[0]] * 4, list("dddd"))
    assert model._state.learned.class_weights.tolist() == pytest.approx([4, 12, 200, 4])
