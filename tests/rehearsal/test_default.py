"""The default learner as a whole: it does not forget, and a batch is all or nothing."""

import pickle
import subprocess
import sys

import numpy as np
import pytest
from sklearn.datasets import make_blobs

from incremental import SFLClassifier
from incremental.rehearsal import classifier, network, sketch
from incremental.rehearsal.training import Rows, rehearsed
from tests.estimators import ALL, refused
from tests.rehearsal.streams import clouds, learned


def test_each_member_recalls_classes_that_have_long_been_absent():
    model = learned(*(clouds([k, k + 1], seed=k) for k in range(0, 12, 2)))
    X, y = clouds([0, 1], seed=1)
    assert ((model.member_outputs(X).argmax(axis=2) == y).mean(axis=1) > 0.95).all()


def test_dozens_of_classes_that_each_come_once():
    X, y = make_blobs(2400, 6, centers=40, random_state=0)
    model = learned(*((X[:2000][at], y[:2000][at]) for at in y[:2000] // 10 == np.c_[:4]))
    assert model.score(X[2000:], y[2000:]) > 0.98


def test_probabilities_are_those_of_equally_common_classes():
    y, x = np.repeat([0, 1], [6000, 600]), np.linspace(-2, 2, 9)
    model = learned((np.random.default_rng(0).normal(2 * y - 1)[:, None], y))
    found = model.predict_proba(x[:, None])[:, 1]
    handicap = 0.6 * np.log(10) / 3  # the density's weight, the ratio of rows, the temperature
    np.testing.assert_allclose(found, 1 / (1 + np.exp(-2 * x - handicap)), atol=0.12)


def test_sample_weight_decides_between_a_class_s_rows_even_after_they_are_gone():
    (X, place), y = clouds([0, 6, 0, 6], size=100), np.repeat([0, 0, 1, 1], 100)
    for heavy in 0, 1:
        weights = np.where((place == 0) == (y == heavy), 20, 1)
        model = learned((X, y, None, weights), clouds([3]))
        assert model.predict([[12, 0], [-12, 0]]).tolist() == [heavy, 1 - heavy]


def test_a_retired_class_leaves_its_place_to_its_twin():
    X, y = clouds([0, 3])
    model = learned((X, y), (X[y == 0], y[y == 0] + 1)).retire(0)
    assert model.score(X, np.where(y == 0, 1, y)) == 1


@pytest.mark.parametrize("preset", ["sfl", "sfl-drifting"])
def test_single_rows_from_the_very_first(preset):
    model, (X, y) = ALL[preset](), clouds([0, 4, 8] * 8, size=1)
    hits = [model.partial_fit(X[[at]], y[[at]]).predict(X[[at]]) == y[at] for at in range(len(y))]
    assert all(hits[:6])  # a later row may be an outlier, which one row doesn't teach
    assert model.score(*clouds([0, 4, 8], seed=1)) > 0.95


def test_one_class():
    X, y = clouds([5], size=100)
    model = learned((X, y), clouds([5], seed=1))
    assert (model.predict_proba(X) == 1).all()
    assert model.novelty(-X).min() > 0.95


@pytest.mark.parametrize(
    "change", [{"max_megabytes": 0}, {"n_hidden": 0}, {"max_epochs": 0.5}, {"half_life": -1}]
)
def test_bad_arguments_are_refused_by_name(change):
    refused(SFLClassifier(**change), next(iter(change)), *clouds([0, 1]))


@pytest.mark.parametrize(
    ("module", "step"), [(sketch, "pooled"), (network, "gradients"), (classifier, "report_of")]
)
def test_an_interruption_leaves_the_model_as_it_was(module, step, monkeypatch):
    model, work = learned(clouds([0, 1]), short_term=True), getattr(module, step)
    before = pickle.dumps(model)

    def interrupted(*arguments):
        work(*arguments)
        raise KeyboardInterrupt

    monkeypatch.setattr(module, step, interrupted)
    with pytest.raises(KeyboardInterrupt):
        model.partial_fit(*clouds([1, 2], seed=1))
    assert pickle.dumps(model) == before


def test_no_preset_imports_numba():
    script = """if True:
        import io, sys
        from incremental import SFLClassifier as SFL, save
        X = [{"size": n % 5, "note": f"a note on item {n} of many"} for n in range(40)]
        for make in SFL, SFL.drifting, SFL.semisupervised:
            model = make(max_epochs=1).fit(X, [0, 1] * 20).partial_fit(X[:3], [0, 1, 2])
            model.predict(X), save(model, io.BytesIO())
        sys.exit("numba" in sys.modules)
    """
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_a_lone_row_teaches_the_network():
    """Both models have the same sketch to draw from, and differ only in the real row's label."""
    own = learned(clouds([0, 1]))._state.learned.learner
    parts = own.network, own.sketch, own.encoding
    vector = own.sketch[0].means[:1] / 2 + own.sketch[1].means[:1] / 2
    leads = []
    for label in 0, 1:
        row = Rows(vector, np.array([label]), np.ones(1))
        network = rehearsed(*parts, row, np.ones(2), 20, np.random.default_rng(0))
        leads.append(np.diff(network.logits(network.inputs(vector, own.encoding))).item())
    assert leads[0] < leads[1]


def test_no_rows_have_an_empty_explanation():
    X, y = np.arange(8.0)[:, None], np.arange(8) // 4
    model = SFLClassifier(random_state=0).fit(X, y)
    assert model.explain(X[:0]).shape == (0, model.explain(X).shape[1])
