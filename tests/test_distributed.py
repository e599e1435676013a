"""Dask, on a local cluster of two worker processes."""

import os
import pickle
from pathlib import Path

import dask
import dask.array as da
import dask.dataframe as dd
import joblib
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from numpy.testing import assert_allclose, assert_array_equal

from incremental import AdditiveNB, distributed, evaluate
from tests.estimators import ALL, each, fruit

X, y = fruit(seed=9)
PARTS = [
    rows.assign(label=labels)
    for rows, labels in (
        fruit("lemon", "plum"),
        fruit("lemon", size=0),
        fruit("apple", seed=1),
        fruit("cherry", "plum", seed=2),
        fruit(seed=3),
    )
]
LEARNERS = {name: ALL[name] for name in ("sfl", "svm")}

pytestmark = pytest.mark.usefixtures("client")


@pytest.fixture(scope="module")
def client():
    # Any free port for the status page: the usual one may be taken, and Dask then warns.
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        Client(cluster) as c,
    ):
        yield c


def frame_of(parts):
    return dd.from_delayed([dask.delayed(part) for part in parts], PARTS[0][:0], verify_meta=False)


def learned_here(model):
    for part in PARTS:
        model.partial_fit(part.drop(columns="label"), part["label"])
    return model


@each(LEARNERS)
def test_partitions_are_learned_in_order_and_predicted_in_parallel(make):
    model = distributed.learn_in_order(make(), frame_of(PARTS), "label")
    expected, rows = learned_here(make()), dd.from_pandas(X, npartitions=3)
    assert_allclose(distributed.predict_proba(model, rows).compute(), expected.predict_proba(X))
    assert_array_equal(distributed.predict(model, rows).compute(), expected.predict(X))


def test_partitions_without_a_target_are_unlabeled():
    model = distributed.learn_in_order(ALL["svm"]().fit(X, y), dd.from_pandas(X, npartitions=2))
    assert [sum(report.class_counts) for report in model.history_] == [60, 0, 0]


def test_merged_partitions_equal_the_whole():
    model = distributed.learn_and_merge(AdditiveNB().fit(X, y), frame_of(PARTS), "label")
    assert_allclose(model.predict_proba(X), learned_here(AdditiveNB().fit(X, y)).predict_proba(X))


@pytest.mark.parametrize("parts", [PARTS[:4], PARTS[4:]], ids=["several", "one"])
def test_sfl_learns_partitions_in_parallel(parts):
    model = distributed.learn_and_merge(ALL["sfl"](), frame_of(parts), "label")
    assert model.score(X, y) == 1
    assert (model.classes_[model.member_outputs(X)[0].argmax(axis=1)] == y).all()  # the network
    assert model._state.learned.learner.sketch.class_weights.sum() == sum(map(len, parts))


def test_sfl_keeps_what_it_knew():
    model = ALL["sfl"]().fit(*fruit("cherry"))
    with dask.config.set(scheduler="synchronous"):
        assert distributed.learn_and_merge(model, frame_of(PARTS[:3] * 2), "label") is model
    assert model.score(X, y) == 1


def test_a_listed_prior_follows_its_classes_when_partitions_bring_more():
    model = ALL["sfl"](prior=[0.3, 0.7]).fit(*fruit("lemon", "plum"))
    distributed.learn_and_merge(model, frame_of(PARTS[2:3]), "label")
    assert model.prior == {"lemon": 0.3, "plum": 0.7}


@pytest.mark.parametrize("name", ["sfl-paper", "svm"])
def test_a_learner_that_does_not_merge_is_refused_before_any_work(name):
    unreadable = frame_of([PARTS[2].assign(width=np.inf)])
    with pytest.raises(TypeError, match="learn_in_order"):
        distributed.learn_and_merge(ALL[name](), unreadable, "label")


@pytest.mark.parametrize("learn", [distributed.learn_in_order, distributed.learn_and_merge])
def test_a_bad_partition_leaves_the_model_as_it_was(learn):
    model = AdditiveNB().fit(X, y)
    before = pickle.dumps(model)
    with pytest.raises(ValueError, match="infinity"):
        learn(model, frame_of([PARTS[0], PARTS[2].assign(width=np.inf)]), "label")
    with pytest.raises(ValueError, match="target"):
        learn(model, frame_of(PARTS), "price")
    with pytest.raises(ValueError, match="no rows"):
        learn(AdditiveNB(), frame_of([PARTS[1]]), "label")
    assert pickle.dumps(model) == before


def test_a_dask_frame_is_not_silently_loaded_whole():
    with pytest.raises(TypeError, match=r"incremental\.distributed"):
        AdditiveNB().fit(dd.from_pandas(X, npartitions=2), y)


def test_evaluate_runs_on_the_cluster(client):
    def run(n_jobs):
        learners, stream = {"SFL": ALL["sfl-paper"]()}, [fruit("apple", "plum"), fruit("lemon")]
        results = evaluate(learners, stream, test=(X, y), seeds=2, n_jobs=n_jobs)
        return results.drop(columns=["seconds", "model_bytes"])  # both depend on the process

    def tasks_run():
        return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())

    before = tasks_run()
    with joblib.parallel_config(backend="dask"):
        remote = run(2)
    assert tasks_run() > before
    pd.testing.assert_frame_equal(remote, run(1))


@pytest.mark.parametrize("learn", [distributed.learn_in_order, distributed.learn_and_merge])
def test_a_killed_worker_loses_and_repeats_nothing(learn, tmp_path):
    marker, test_process = tmp_path / "killed", os.getpid()

    def kill_once(rows):
        if "apple" in set(rows["label"]) and os.getpid() != test_process and not marker.exists():
            Path(marker).touch()
            os._exit(1)
        return rows

    model = learn(
        AdditiveNB(), frame_of(PARTS).map_partitions(kill_once, meta=PARTS[0][:0]), "label"
    )
    assert marker.exists()
    assert_allclose(model.predict_proba(X), learned_here(AdditiveNB()).predict_proba(X))


@pytest.mark.parametrize("labels", [y, y == "plum", np.arange(60) // 15])
def test_predictions_can_be_written_to_parquet(labels, tmp_path):
    model, rows = AdditiveNB().fit(X, labels), dd.from_pandas(X, npartitions=4)
    distributed.predict(model, rows[rows["color"] != "green"]).to_frame().to_parquet(tmp_path)
    assert pd.read_parquet(tmp_path)["prediction"].tolist() == model.predict(X[15:]).tolist()


def _noted(number, folder):
    with (folder / f"{number}.log").open("a") as log:
        log.write("x")
    rows, labels = fruit(size=5, seed=number)
    return rows.assign(label=labels)


@pytest.mark.parametrize("shuffled", [False, True])
def test_each_partition_is_computed_once(shuffled, tmp_path):
    frame = dd.from_map(_noted, range(6), folder=tmp_path, meta=PARTS[0][:0])
    if shuffled:
        frame = frame.shuffle("width", shuffle_method="tasks")
    model = distributed.learn_in_order(AdditiveNB(), frame, "label")
    assert sum(report.n_rows for report in model.history_) == 120
    assert [path.read_text() for path in tmp_path.iterdir()] == ["x"] * 6


def test_dask_arrays_are_scored():
    """As dask-ml's `Incremental.score` passes them."""
    numbers, labels = X.drop(columns="color").to_numpy(), np.arange(60) // 15
    model = AdditiveNB().fit(numbers, labels)
    assert model.score(da.from_array(numbers, 20), da.from_array(labels, 20)) == 1
