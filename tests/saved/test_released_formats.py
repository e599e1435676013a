"""A file saved by any release opens whole, predicts as it did, and goes on learning."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from incremental import SFLClassifier, load, save
from incremental.storage.migrations import FORMAT_VERSION
from tests.estimators import fruit
from tests.saved.write_samples import MAKERS, dressed

FOLDER = Path(__file__).parent
SAMPLES = sorted(FOLDER.glob("format*/*.npz"))
RELEARNED = "format1", "format2"
"""From these, a new default learner is taught by the old sketch and networks."""


def test_the_current_format_has_a_sample_of_every_estimator():
    assert {path.stem for path in FOLDER.glob(f"format{FORMAT_VERSION}/*.npz")} == set(MAKERS)


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_a_sample_opens_and_goes_on_learning(path, tmp_path):
    model, expected = load(path), json.loads(path.with_suffix(".json").read_text())
    rows = dressed(path.stem, pd.read_csv(path.with_name("rows.csv")))
    assert type(model) is type(MAKERS[path.stem]())
    parameters = json.loads(json.dumps(model.get_params()))
    for name in parameters.keys() & expected["parameters"].keys():
        assert parameters[name] == expected["parameters"][name]
    assert len(model.history_) == expected["batches"]
    if not isinstance(model, SFLClassifier):
        assert model.predict(rows).tolist() == expected["predictions"]
        assert_allclose(model.predict_proba(rows), expected["probabilities"], atol=1e-7)
    elif path.parent.name not in RELEARNED:
        # Its density is prepared in single precision, where processors round differently.
        assert_allclose(model.predict_proba(rows), expected["probabilities"], atol=1e-3)

    later, unlabeled, test = (
        (dressed(path.stem, X), y) for X, y in (fruit(seed=s) for s in (4, 5, 6))
    )
    model.partial_fit(*later)
    if path.stem.startswith("svm"):
        model.partial_fit(unlabeled[0])
    save(model, tmp_path / "later.npz")
    assert load(tmp_path / "later.npz").score(*test) > 0.9


@pytest.mark.parametrize(
    "name", ["1/sfl", "1/sfl-wide", "2/sfl", "2/sfl-wide", "2/sfl-drifting", "2/sfl-semi"]
)
def test_an_earlier_default_keeps_what_it_knew(name):
    model, again = (load(FOLDER / f"format{name}.npz") for _ in range(2))
    X, y = fruit("apple", "cherry", "lemon", size=50, seed=8)
    X = dressed(name, X)
    assert model.score(X, y) > 0.98
    assert_array_equal(model.predict_proba(X), again.predict_proba(X))
    assert model.feature_names_in_.tolist() == X.columns.tolist()
    assert [report.class_counts for report in model.history_[:2]] == [(15, 15), (15, 0, 15)]
    assert "Batch 2" in repr(model.history_[1])
    assert model.short_term == name.endswith("drifting")
    assert_allclose(model._state.learned.learner.sketch.class_rows, [15, 15, 30], rtol=0.02)
    assert (model.novelty(X) > 0.95).mean() < 0.25
    assert np.median(model.novelty(X)) < 0.8
    assert np.median(model.novelty(dressed(name, fruit("plum")[0]))) > 0.95


@pytest.mark.parametrize("version", [1, 2])
def test_an_earlier_svm_counts_the_labels_that_it_holds(version):
    model = load(FOLDER / f"format{version}" / "svm.npz")
    memory = model._state.learned
    assert memory.totals.tolist() == [15, 15, 30]
    assert_allclose(memory.shares, [15 / 60, 15 / 30, 30 / 60])  # no cherry came the second time
