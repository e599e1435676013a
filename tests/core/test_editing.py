"""A model that changes with its source: classes, columns and arguments."""

import copy
import pickle
import sys
import threading
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import logit
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import load_digits, make_classification
from sklearn.metrics import log_loss
from sklearn.model_selection import cross_val_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.utils import shuffle

from incremental import AdditiveNB, PublishedSFL, SemiSupervisedSVC, SFLClassifier, load
from incremental.core.metrics import log_odds
from tests.estimators import ALL, CHEAPEST, SUPERVISED, each, fruit, refused, reloaded, warns_once

X, y = fruit()
TEST, TEST_Y = fruit(seed=9)
DEFAULTS = {name: ALL[name] for name in ("nb", "sfl", "svm")}


@each(ALL)
def test_classes_are_renamed_and_swapped(make, tmp_path):
    model = make().fit(X, y)
    before = model.predict_proba(TEST)
    model = reloaded(model.relabel({"apple": "plum", "plum": "apple", "cherry": "sloe"}), tmp_path)
    assert model.classes_.tolist() == ["apple", "lemon", "plum", "sloe"]
    assert_allclose(model.predict_proba(TEST), before[:, [3, 2, 0, 1]], rtol=1e-6, atol=1e-9)


@each(ALL)
def test_classes_are_merged(make, tmp_path):
    names = {"apple": 0, "lemon": 0, "cherry": 1, "plum": 2}
    model = reloaded(make().fit(X[:30], y[:30]).partial_fit(X, y).relabel(names), tmp_path)
    truth = [names[label] for label in TEST_Y]
    assert model.score(TEST, truth) > 0.95
    assert model.partial_fit(TEST, truth).history_[-1].new_classes == ()


@each(CHEAPEST)
@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda model: model.relabel({"kiwi": "plum"}), "'kiwi'"),
        (lambda model: model.relabel({"plum": None}), "retire"),
        (lambda model: model.relabel({"plum": 1}), "all text"),
        (lambda model: model.add_columns(["size", "width"]), "duplicated columns: 'width'"),
        (lambda model: model.drop_columns(["width", "size"]), "'size'"),
        (lambda model: model.drop_columns(X.columns), "no column"),
    ],
)
def test_a_bad_edit_changes_nothing(make, edit, cause):
    model = make().fit(X, y)
    before = pickle.dumps(model)
    with pytest.raises(ValueError, match=cause):
        edit(model)
    assert pickle.dumps(model) == before


@each(ALL)
@pytest.mark.parametrize("gone", [["seeds"], ["color"], "width"])
def test_a_column_is_dropped(make, gone, tmp_path):
    model = reloaded(make().fit(X, y).drop_columns(gone), tmp_path)
    rows, anew = TEST.drop(columns=gone), make().fit(X.drop(columns=gone), y)
    assert model.score(rows, TEST_Y) > anew.score(rows, TEST_Y) - 0.05
    refused(model, "add_columns", X, y)
    assert model.partial_fit(X.drop(columns=gone), y).n_features_in_ == 3


@each(ALL)
def test_an_added_column_changes_nothing_until_it_is_learned(make):
    model = make().fit(X, y)
    before = model.predict_proba(TEST)
    after = model.add_columns("size").predict_proba(TEST.assign(size=7))
    assert_allclose(after, before, atol=1e-5)


@each(DEFAULTS)
@pytest.mark.parametrize("values", [(1.0, 9.0), ("small", "large")])
def test_an_added_column_is_learned_and_absent_classes_are_kept(make, values, tmp_path):
    """Limes differ from lemons in the new column alone. Apples and cherries never show it."""

    def citrus(seed):
        rows, labels = fruit("lemon", size=60, seed=seed)
        return rows.assign(size=np.tile(values, 30)), np.where(np.arange(60) % 2, labels, "lime")

    model = make().fit(*fruit("apple", "cherry", "lemon")).add_columns(["size"])
    for seed in 1, 2:
        model = reloaded(model, tmp_path).partial_fit(*citrus(seed))
    assert model.score(*citrus(3)) > 0.95
    assert model.score(TEST[:30].assign(size=np.tile(values, 15)), TEST_Y[:30]) > 0.95


def test_an_added_column_can_be_declared_categorical_and_an_array_gets_it_last():
    model = AdditiveNB().fit([[0.0], [0.0]], ["a", "b"]).add_columns("zip")
    model.set_params(categorical_features=[1]).partial_fit([[0, 1001], [0, 1002]], ["a", "b"])
    assert model.predict([[0, "01001"], [0, "01002"]]).tolist() == ["a", "b"]
    assert model.drop_columns(0).predict([[1002]]).tolist() == ["b"]


def test_fixed_edges_serve_an_added_column_or_warn():
    model = AdditiveNB(bin_edges=[0, 5, 10]).fit([[0], [0]], ["a", "b"]).add_columns("x")
    assert model.partial_fit([[0, 1], [0, 9]], ["a", "b"]).predict([[0, 9]]).tolist() == ["b"]
    with pytest.warns(UserWarning, match="bin_edges"):
        AdditiveNB(bin_edges=[[0, 5, 10]]).fit([[0]], ["a"]).add_columns("x")


def test_edges_for_a_new_column_can_be_set_just_before_it_comes():
    model = AdditiveNB(bin_edges={0: [0, 1]}).fit([[0], [0]], ["a", "b"])
    model.set_params(bin_edges={0: [0, 1], 1: [0, 5, 10]}).add_columns("x")
    assert model.partial_fit([[0, 1], [0, 9]], ["a", "b"]).predict([[0, 9]]).tolist() == ["b"]


@pytest.mark.parametrize("edges", [[[0, 1], [0, 5, 10]], {0: [0, 1], 1: [0, 5, 10]}])
def test_edges_by_position_follow_their_columns(edges):
    model = AdditiveNB(bin_edges=edges).fit([[0, 1], [0, 9]], ["a", "b"]).drop_columns(0)
    assert model.bin_edges == {0: [0, 5, 10]}
    for learn in model.partial_fit, model.fit:
        assert learn([[1], [9]], ["a", "b"]).predict([[2], [8]]).tolist() == ["a", "b"]


@each(DEFAULTS)
def test_an_edited_model_is_as_good_as_one_taught_so_from_the_start(make):
    rows, labels = make_classification(
        4000,
        7,
        n_informative=5,
        n_redundant=0,
        n_classes=4,
        class_sep=2,
        shuffle=False,
        random_state=0,
    )
    order = np.random.default_rng(0).permutation(4000)
    train, test, merged = order[:1000], order[1000:], np.minimum(labels, 2)
    edited = make().fit(rows[train], labels[train]).relabel({3: 2}).drop_columns([6])
    expected = make().fit(rows[train, :6], merged[train]).score(rows[test, :6], merged[test])
    assert edited.score(rows[test, :6], merged[test]) > expected - 0.01


@pytest.mark.parametrize(
    "name", ["nb", "learnpp", "sfl", "sfl-paper", "svm", "svm-paper", "svm-drifting"]
)
def test_a_format_1_model_can_be_edited(name, tmp_path):
    model = load(Path(__file__).parents[1] / f"saved/format1/{name}.npz")
    model.relabel({"apple": "red", "cherry": "red"}).drop_columns("seeds").add_columns("size")
    rows, labels = fruit("apple", "cherry", "lemon")
    rows, labels = (
        rows.rename(columns={"seeds": "size"}),
        np.where(labels == "lemon", labels, "red"),
    )
    model = reloaded(model, tmp_path).partial_fit(rows, labels, classes=["kiwi"])
    assert model.classes_.tolist() == ["kiwi", "lemon", "red"]
    assert model.score(rows, labels) > 0.95


@each(ALL)
def test_a_declared_class_has_a_column_and_is_never_predicted(make, tmp_path):
    declared = ["apple", "banana", "cherry"]
    model = reloaded(make().partial_fit(X[:30], y[:30], classes=declared), tmp_path)
    assert model.classes_.tolist() == declared
    assert_array_equal(
        model.predict_proba(X)[:, [0, 2]], make().fit(X[:30], y[:30]).predict_proba(X)
    )
    assert not model.predict_proba(X)[:, 1].any()
    scores = model.decision_function(X)
    assert np.isfinite(scores).all()
    assert (scores.argmin(axis=1) == 1).all()
    assert model.partial_fit(X, y).classes_.tolist() == [*declared, "lemon", "plum"]
    assert "banana" not in model.retire("banana").classes_


@each(ALL)
def test_one_against_the_rest_works_from_the_first_batch(make):
    numbers, model = X.drop(columns="color"), OneVsRestClassifier(make())
    model.partial_fit(numbers[:30], y[:30], classes=np.unique(y))
    assert model.score(numbers[:30], y[:30]) > 0.9


def test_declared_classes_of_another_kind_are_refused():
    refused(AdditiveNB(), "classes=", X, y, classes=[0, 1])


def test_log_odds_by_hand():
    assert_allclose(log_odds(np.log([[6.0, 3, 1]])), np.log([[6 / 4, 3 / 7, 1 / 9]]))
    assert_allclose(log_odds(np.array([[0.0, -2000]])), [[2000, -2000]])


@each(SUPERVISED)
def test_decision_scores_are_log_odds(make):
    model, rows = make().fit(X, y), TEST.assign(width=TEST["width"] / 9, color=None)
    chances = model.predict_proba(rows)
    plain = (chances > 1e-6) & (chances < 1 - 1e-6)
    assert_allclose(model.decision_function(rows)[plain], logit(chances[plain]), atol=1e-6)


@each(DEFAULTS)
def test_calibration_does_no_harm_and_the_auc_scorer_works(make):
    rows, labels = make_classification(1500, 6, n_informative=4, random_state=0)
    train, test = (rows[:600], labels[:600]), (rows[600:], labels[600:])
    plain, calibrated = (
        log_loss(test[1], model.fit(*train).predict_proba(test[0]))
        for model in (make(), CalibratedClassifierCV(make(), cv=3))
    )
    assert calibrated < 1.1 * plain
    assert cross_val_score(make(), *train, scoring="roc_auc", cv=2).min() > 0.75


def test_shap_may_assign_to_the_names():
    model = AdditiveNB().fit(X, y)
    model.feature_names_in_ = None
    assert model.score(X[X.columns[::-1]], y) == model.score(X.to_numpy(), y) == 1
    with pytest.raises(AttributeError, match="add_columns"):
        model.feature_names_in_ = list("abcd")


@each(ALL)
def test_a_copy_is_a_snapshot(make):
    model = make().fit(X[:45], y[:45])
    snapshot = copy.copy(model)
    before = pickle.dumps(snapshot)
    model.partial_fit(X, y).relabel({"plum": "apple"}).retire("lemon").drop_columns("seeds")
    assert pickle.dumps(snapshot) == before


@each(DEFAULTS)
def test_a_prediction_in_another_thread_sees_one_model(make):
    model, answers, done = make().fit(X, y), set(), threading.Event()

    def ask():
        while not done.is_set():
            answers.add(tuple(model.predict(X[22::15])))

    interval, thread = sys.getswitchinterval(), threading.Thread(target=ask)
    sys.setswitchinterval(1e-5)
    thread.start()
    try:
        for _ in range(3):
            for _ in range(30):
                model.relabel({"apple": "quince"}).relabel({"quince": "apple"})
            model.retire("apple").partial_fit(X, y)
    finally:
        done.set()
        thread.join()
        sys.setswitchinterval(interval)
    assert answers == {("cherry", "lemon", "plum")}


CHANGES = {
    AdditiveNB: {"smoothing": 9},
    SFLClassifier: {"max_epochs": 1, "prior": [0.7, 0.1, 0.1, 0.1], "half_life": 10},
    PublishedSFL: {
        **{"selected_share": 1, "diversity": 0, "sampling": "all", "learning_rate": 0.01},
        "stop_error": 0,
    },
    SemiSupervisedSVC: {"C": 0.1, "gamma": 3.0, "max_rows": 20, "window": 5},
}
FIXED = {
    AdditiveNB: {"n_bins": 4, "bin_edges": [0, 1]},
    SFLClassifier: {"n_hidden": 3, "random_state": 1},
    PublishedSFL: {"n_networks": 2, "n_hidden": 3, "naive_bayes": False, "random_state": 1},
    SemiSupervisedSVC: {"scaling": None, "random_state": 1},
}


def cases(table):
    found = [(kind, name, value) for kind, own in table.items() for name, value in own.items()]
    return pytest.mark.parametrize(("kind", "name", "value"), found)


def taught(kind):
    model = kind() if kind is AdditiveNB else kind(random_state=0)
    model.fit(X, y)
    return model, (TEST,) if kind is SemiSupervisedSVC else (TEST, TEST_Y)


@cases(CHANGES)
def test_a_changed_argument_takes_effect_by_the_next_batch(kind, name, value, tmp_path):
    model, batch = taught(kind)
    unchanged = copy.copy(model).partial_fit(*batch).predict_proba(X)
    model = reloaded(model.set_params(**{name: value}), tmp_path).partial_fit(*batch)
    assert not np.array_equal(model.predict_proba(X), unchanged)
    assert reloaded(model, tmp_path).score(X, y) > 0.8


@cases(FIXED)
def test_a_fixed_argument_warns_and_changes_nothing(kind, name, value):
    model, batch = taught(kind)
    unchanged = copy.copy(model).partial_fit(*batch).partial_fit(*batch).predict_proba(X)
    warns_once(model.set_params(**{name: value}), f"{name}.*fixed until fit", *batch)
    assert_array_equal(model.predict_proba(X), unchanged)


@pytest.mark.parametrize("change", [{"degree": 5}, {"C": 0.2}, {"gamma": 4.0}])
def test_the_published_svm_never_mixes_old_coefficients_with_new_settings(change):
    changed = SemiSupervisedSVC.paper().fit(X, y).set_params(**change).partial_fit(TEST)
    expected = SemiSupervisedSVC.paper(**change).fit(X, y).partial_fit(TEST)
    assert_allclose(
        changed._state.learned.assistant.alphas, expected._state.learned.assistant.alphas
    )
    assert_allclose(changed.predict_proba(X), expected.predict_proba(X))


def test_a_lower_budget_holds_after_the_next_batch_and_a_window_can_come_and_go():
    model = SemiSupervisedSVC(random_state=0).fit(X, y).partial_fit(TEST).partial_fit(TEST[:2])
    assert len(model.set_params(max_rows=30).partial_fit(TEST[:1]).training_rows_) <= 30
    for window in 5, None, 3:
        assert model.set_params(window=window).partial_fit(TEST).score(X, y) > 0.9


def test_a_limit_is_refused_by_the_call_that_would_pass_it(monkeypatch):
    monkeypatch.setattr("incremental.core.parameters.MAX_CELLS", 14)
    ours, theirs = AdditiveNB().fit(X[:30], y[:30]), AdditiveNB().fit(X[30:], y[30:])
    with pytest.raises(ValueError, match="limit of 14"):
        ours.merge(theirs)
    with pytest.raises(ValueError, match="limit of 14"):
        ours.add_columns(["a", "b", "c"])
    assert ours.add_columns("a").n_features_in_ == 5


def test_the_svm_finds_ordinary_rows_ordinary_after_many_new_columns():
    rng = np.random.default_rng(0)
    labels = rng.integers(2, size=2000)
    rows = pd.DataFrame(rng.choice(list("acgt"), (2000, 40))).add_prefix("site ")
    rows["site 0"] = np.where(labels, "a", "c")
    model = SemiSupervisedSVC(random_state=0).fit(rows.iloc[:800, :20], labels[:800])
    model.add_columns(list(rows)[20:]).partial_fit(rows[800:1000], labels[800:1000])
    assert np.mean(model.novelty(rows[1000:]) > 0.95) < 0.1


def test_the_published_sfl_finds_ordinary_rows_ordinary_with_fewer_columns():
    rows, labels = shuffle(*load_digits(return_X_y=True), random_state=0)
    model = PublishedSFL(random_state=0).fit(rows[:600], labels[:600])
    model.partial_fit(rows[600:1200], labels[600:1200]).drop_columns(list(range(1, 64, 2)))
    assert np.mean(model.novelty(rows[1200:, ::2]) > 0.95) < 0.1


@pytest.mark.parametrize("prior", [[0.7, 0.1, 0.1, 0.1], dict.fromkeys(y, 1) | {"apple": 7}])
def test_a_prior_follows_its_classes(prior):
    model = ALL["sfl"](prior=prior).fit(X, y)
    before = model.predict_proba(X)
    after = model.relabel({"apple": "quince"}).predict_proba(X)
    assert_allclose(after, np.roll(before, -1, 1), atol=1e-9)
    shares = model.relabel({"cherry": "plum"}).prior
    assert shares["quince"] / shares["plum"] == pytest.approx(7 / 2)


def test_a_listed_prior_outlives_classes_that_go_and_come():
    model = ALL["sfl"](prior=[0.5, 0.1, 0.3]).fit(*fruit("cherry", "lemon", "plum"))
    named = {"cherry": 0.5, "lemon": 0.1, "plum": 0.3}
    assert model.merge(ALL["sfl"]().fit(*fruit("apple"))).prior == named
    assert model.retire("lemon").prior == named
    assert model.relabel({"plum": "lemon"}).prior == {"cherry": 0.5, "lemon": 0.3}
    with pytest.raises(TypeError, match="one label at a time"):
        model.retire(np.array(["cherry", "lemon"]))


def test_a_class_that_a_listed_prior_has_no_place_for_is_refused():
    model = ALL["sfl"](prior=[0.3, 0.7]).fit(*fruit("lemon", "plum"))
    refused(model, "2 shares.*as a dict", *fruit("apple"))
    assert model.score(*fruit("lemon", "plum", seed=1)) == 1


def test_a_class_without_a_share_brings_the_mean_one_to_the_class_that_it_joins():
    model = ALL["sfl"](prior={"apple": 0.7, "plum": 0.1}).fit(*fruit("apple", "lemon", "plum"))
    assert model.relabel({"plum": "lemon"}).prior == pytest.approx({"apple": 0.7, "lemon": 0.5})


def test_a_dropped_column_is_no_longer_picked():
    model = AdditiveNB(categorical_features=["seeds", "color"]).fit(X, y).drop_columns("seeds")
    assert model.categorical_features == ["color"]


def test_class_weights_follow_their_classes():
    model = ALL["svm"](class_weight={"apple": 20}).fit(X, y)
    assert model.relabel({"apple": "quince"}).class_weight == {"quince": 20}
    assert model.relabel({"quince": "plum"}).class_weight == {"plum": 10.5}
    assert model.set_params(class_weight={"x": 3}).relabel({"plum": "x"}).class_weight == {"x": 3}


def test_a_column_that_is_yet_to_come_stays_picked():
    model = AdditiveNB().fit(X, y).set_params(categorical_features=["color", "plan"])
    assert model.drop_columns("color").categorical_features == ["plan"]


def test_classes_are_not_merged_under_a_budget_that_no_batch_would_fit():
    model = ALL["sfl"]().fit(X, y).set_params(max_megabytes=0.05)
    with pytest.raises(ValueError, match="Raise it"):
        model.relabel({"apple": "plum"})


@each({name: ALL[name] for name in ("svm", "svm-paper")})
def test_explain_goes_by_class_weights_that_no_batch_has_had(make):
    weights = {"apple": 1e-3}
    late, twin = make().fit(X, y).set_params(class_weight=weights), make(class_weight=weights)
    assert_array_equal(late.explain(TEST)["label"], twin.fit(X, y).explain(TEST)["label"])


@pytest.mark.parametrize("picks", [[2], [False, False, True, False]])
def test_columns_picked_by_position_stay_picked_when_others_move(picks):
    rows = np.random.default_rng(0).integers(3, size=(len(y), 4))
    model = AdditiveNB(categorical_features=picks).fit(rows, y)
    model.add_columns("late").drop_columns([0]).partial_fit(rows, y)
    assert list(model.column_kinds_.values()) == ["number", "category", "number", "number"]


def test_an_edit_goes_by_arguments_that_were_set_since_the_last_batch():
    model, names = ALL["sfl"](max_megabytes=0.3).fit(X, y), [f"x{at}" for at in range(900)]
    with pytest.raises(ValueError, match="Raise it"):
        model.add_columns(names)
    assert model.set_params(max_megabytes=8).add_columns(names).n_features_in_ == 904


def test_a_retired_class_is_learned_anew_from_the_same_batches():
    model, batches = ALL["sfl"](), [fruit(seed=seed) for seed in range(3)]
    for batch in batches:
        model.partial_fit(*batch)
    model.retire("plum")
    for batch in batches:
        model.partial_fit(*batch)
    assert model._state.learned.learner.sketch.class_rows[-1] == pytest.approx(45)


def test_numpy_scalars_as_arguments_give_the_same_model_and_a_file_that_opens(tmp_path):
    model = reloaded(ALL["sfl"](n_hidden=np.int64(32), max_epochs=np.uint8(40)).fit(X, y), tmp_path)
    twin = ALL["sfl"](n_hidden=32, max_epochs=40).fit(X, y)
    assert_array_equal(model.predict_proba(TEST), twin.predict_proba(TEST))


def test_a_model_that_would_not_open_replaces_no_file(tmp_path):
    broken = reloaded(ALL["sfl"]().fit(X, y), tmp_path)
    broken._state = replace(broken._state, classes=broken._state.classes[:2])
    with pytest.raises(ValueError, match="don't fit"):
        reloaded(broken, tmp_path)
    assert len(load(tmp_path / "model.npz").classes_) == 4


@pytest.mark.parametrize(("name", "argument"), [("svm", "class_weight"), ("sfl", "prior")])
def test_names_of_classes_are_refused_where_a_wrapper_has_numbered_them(name, argument):
    model = ALL[name](**{argument: {"apple": 20}})
    with pytest.raises(ValueError, match=f"{argument} names .*numbers the labels"):
        model.fit(X, pd.factorize(y)[0]).predict(X)


def test_a_class_weight_finds_its_class_in_any_spelling():
    one, other = (ALL["svm"](class_weight={key: 0.01}).fit(X, y) for key in ("apple", " apple "))
    assert_array_equal(one.predict_proba(TEST), other.predict_proba(TEST))


@each({name: ALL[name] for name in ("sfl", "sfl-drifting")})
def test_minus_one_is_ambiguous_only_where_rows_may_lack_a_label(make):
    labels = pd.factorize(y)[0] - 1
    assert make().fit(X, labels).classes_.tolist() == [-1, 0, 1, 2]
    refused(make(self_training=True), "-1 is ambiguous", X, labels)
