import pickle

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from scipy.sparse import csr_array
from sklearn.linear_model import SGDClassifier
from sklearn.metrics import recall_score
from sklearn.svm import SVC

from incremental import AdditiveNB, SemiSupervisedSVC, evaluate
from incremental.datasets import four_gaussians, hide_labels, synthetic_stream

NAN = np.nan
TEST = four_gaussians(20, std=0.4, random_state=9)


class Parrot:
    """Predicts the last label that it was shown. It is no scikit-learn estimator."""

    def partial_fit(self, X, y):
        assert len(X) == len(y)
        self.last = y[-1]

    def predict(self, X):
        return [self.last] * len(X)


def pair(*labels):
    return [[0.0]] * len(labels), list(labels)


def draw(seed):
    return synthetic_stream([[20, 20, 0, 0], [0, 20, 20, 0], [0, 0, 9, 9]], random_state=seed)


def scores(*arguments, **options):
    return evaluate(*arguments, progress=False, **options).drop(columns=["seconds", "model_bytes"])


def test_hold_out_by_hand():
    rows = scores(Parrot(), [pair("c", "a"), pair("b"), pair("a")], pair("a", "a", "a", "b", None))
    expected = {
        "estimator": "Parrot",
        "seed": 0,
        "batch": np.repeat([1, 2, 3], 3),
        "class": list("abc") * 3,
        "seen": [True, False, *[True] * 7],
        "n_scored": [3, 1, 0] * 3,
        "recall": [1, 0, NAN, 0, 1, NAN, 1, 0, NAN],
        "forgetting": [NAN, NAN, NAN, 1, NAN, NAN, 0, 1, NAN],
        "average_precision": NAN,
        "mean_recall": 0.5,
        "mean_forgetting": np.repeat([NAN, 1, 0.5], 3),
        "mean_average_precision": NAN,
        "accuracy": np.repeat([0.75, 0.25, 0.75], 3),
        "log_loss": NAN,
    }
    pd.testing.assert_frame_equal(rows, pd.DataFrame(expected), check_dtype=False)


def test_test_then_train_scores_a_batch_before_it_is_learned():
    rows = scores(Parrot(), iter([pair(1), pair(1, 2), pair(2, None), pair(1)]))
    assert rows["batch"].tolist() == [2, 2, 3, 3, 4, 4]
    np.testing.assert_array_equal(rows["recall"], [1, 0, NAN, 1, 0, NAN])
    np.testing.assert_array_equal(rows["forgetting"], [NAN, NAN, NAN, NAN, 1, NAN])


def test_hidden_labels_are_scored_and_never_taught():
    rows = scores(Parrot(), hide_labels([pair("a"), pair("b"), pair("b")]))
    assert rows["accuracy"].tolist() == [0] * 4


def test_batches_before_the_first_label_have_no_score():
    for model in Parrot(), SemiSupervisedSVC.paper():
        rows = scores(model, [([[0.0]], None), pair("a")], pair("a"))
        np.testing.assert_array_equal(rows["accuracy"], [NAN, 1])


def test_scikit_learns_estimators_get_classes_and_each_seed():
    original = SGDClassifier()
    rows = scores({"sgd": original}, draw, TEST, seeds=[3, 4])
    for seed in 3, 4:
        model = SGDClassifier(random_state=seed)
        for X, y in draw(seed):
            model.partial_fit(X, y, classes=[1, 2, 3, 4])
        expected = recall_score(TEST.y, model.predict(TEST.X), average=None)
        np.testing.assert_allclose(rows.query("seed == @seed and batch == 3")["recall"], expected)
    assert not hasattr(original, "coef_")


def test_only_semi_supervised_learners_see_unlabeled_rows():
    X, y = four_gaussians(30, random_state=0)
    stream = [(X[:40], y[:40]), (pd.DataFrame(X[40:]), np.full(80, None))]
    models = [SemiSupervisedSVC.paper(scaling=None), AdditiveNB()]
    rows = evaluate(models, stream, TEST, progress=False)
    assert set(rows["class"]) == {1, 2, 3, 4}
    sizes = rows.groupby("estimator")["model_bytes"].nunique()
    assert sizes.to_dict() == {"AdditiveNB": 1, "PublishedSVC": 2}


def test_each_estimator_has_its_own_marker():
    X, y = four_gaussians(30, random_state=0)
    stream = [(X, np.where(y == 4, -1, y))]
    models = {"marks": SemiSupervisedSVC(unlabeled=-1), "doesn't": AdditiveNB()}
    rows = evaluate(models, stream, stream[0], progress=False)
    classes = rows.groupby("estimator")["class"].agg(list).to_dict()
    assert classes == {"marks": [1, 2, 3], "doesn't": [-1, 1, 2, 3]}


def test_size_is_the_pickles():
    rows = evaluate(SemiSupervisedSVC.paper(), [TEST], TEST, progress=False)
    expected = len(pickle.dumps(SemiSupervisedSVC.paper().fit(*TEST)))
    assert rows["model_bytes"][0] == pytest.approx(expected, rel=0.05)


def test_a_dask_cluster_gives_the_same_rows():
    distributed = pytest.importorskip("distributed")
    models = [AdditiveNB(), SGDClassifier()]
    local = {"protocol": "tcp", "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.Client(processes=False, n_workers=1, **local), parallel_config(backend="dask"):
        rows = scores(models, draw, TEST, seeds=2, n_jobs=2)
    pd.testing.assert_frame_equal(rows, scores(models, draw, TEST, seeds=2))


def test_progress_counts_the_runs(capsys):
    evaluate(Parrot(), [pair(1), pair(1)], seeds=3)
    assert "3/3" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((SVC(), [pair(1)]), "SVC has no partial_fit"),
        (([Parrot(), Parrot()], [pair(1)]), "Name them in a dict"),
        (({}, [pair(1)]), "no estimator"),
        ((Parrot(), []), "stream has no labeled row"),
        ((Parrot(), [pair(1), ([[0.0]], None)]), "test="),
        ((Parrot(), [pair(1)], pair(None)), "test set has no labeled row"),
        ((Parrot(), [pair(1)], pair("1")), "one type"),
        ((Parrot(), TEST), r"\(X, y\) pairs"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        scores(*arguments)


class Told(Parrot):
    """Takes a row's one number for the probability of "b"."""

    classes_ = np.array(["b", "a"])

    def predict_proba(self, X):
        return np.c_[X, 1 - np.array(X)]


def test_log_loss_and_average_precision_by_hand():
    test = [[0.9], [0.8], [0.5], [0.25]], list("baba")
    rows = scores(Told(), [pair("a", "b")], test)
    assert rows["log_loss"].tolist() == pytest.approx([-np.log(0.9 * 0.2 * 0.5 * 0.75) / 4] * 2)
    # Each class's rows are ranked first and third.
    assert rows["average_precision"].tolist() == pytest.approx([(1 + 2 / 3) / 2] * 2)


def test_a_class_that_the_model_has_not_met_has_no_probability():
    rows = scores(Told(), [pair("a", "b")], ([[1.0], [0.5]], ["b", "c"]))
    assert rows["log_loss"].iloc[0] == pytest.approx(15 * np.log(10) / 2)
    np.testing.assert_array_equal(rows["average_precision"], [NAN, 1, 0.5])
    assert rows["mean_average_precision"].iloc[0] == 0.75


@pytest.mark.parametrize(
    ("delay", "expected"),
    [(0, {2: 0, 3: 0, 4: 0, 5: 1}), (1, {3: 1, 4: 1, 5: 0}), (3, {5: 0})],
)
def test_late_labels_are_learned_late(delay, expected):
    rows = scores(Parrot(), [pair(label) for label in "ababb"], delay=delay)
    assert rows.groupby("batch")["accuracy"].first().to_dict() == expected


def test_a_hold_out_set_is_scored_once_the_first_labels_have_come():
    rows = scores(Parrot(), [pair(label) for label in "abb"], pair("a"), delay=1)
    assert rows.groupby("batch")["accuracy"].first().to_dict() == {2: 1, 3: 0}


@pytest.mark.parametrize("delay", [-1, 0.5, 2])
def test_an_impossible_delay_is_refused(delay):
    with pytest.raises((TypeError, ValueError), match="delay"):
        scores(Parrot(), [pair(label) for label in "aba"], delay=delay)


@pytest.mark.parametrize("form", [csr_array, lambda X: {"a": X[:, 0], "b": X[:, 1]}])
def test_sparse_rows_and_dicts_of_columns_are_scored_as_arrays_are(form):
    stream = [(np.asarray(X), y) for X, y in hide_labels(draw(0), keep=[0, 2])]
    model = SemiSupervisedSVC(random_state=0)
    found, twin = scores(model, [(form(X), y) for X, y in stream]), scores(model, stream)
    assert found["n_scored"].tolist() == twin["n_scored"].tolist() == [0] * 6 + [9, 9]
