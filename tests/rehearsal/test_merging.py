"""`SFLClassifier.merge`: sites that pool their models and not their rows."""

import pickle
from functools import reduce
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.datasets import load_digits
from sklearn.exceptions import NotFittedError

from incremental import AdditiveNB, SFLClassifier, load
from tests.estimators import ALL, FRUIT, each, fruit, reloaded
from tests.inputs.test_sparse import hashed
from tests.inputs.test_text import LATER, requests
from tests.saved.write_samples import dressed

sfl = ALL["sfl"]
X, y = fruit(seed=9)
MERGING = {name: ALL[name] for name in ("sfl", "sfl-drifting", "sfl-semi")}


def clouds(centers, spread, size=100, seed=0):
    """`centers` gives each label's place in both of two columns."""
    labels, places = (np.repeat(list(part), size) for part in (centers, centers.values()))
    return np.random.default_rng(seed).normal(places[:, None], spread, (len(labels), 2)), labels


@each(MERGING)
def test_the_result_knows_both_and_neither_parent_changes(make, tmp_path):
    rows, labels = fruit("cherry", "lemon", "plum", seed=1)
    ours = make().fit(*fruit("apple", "plum")).partial_fit(*fruit("plum", seed=2))
    theirs = make().fit(rows[rows.columns[::-1]], labels)
    before = pickle.dumps((ours, theirs))
    merged = ours.merge(theirs)
    assert pickle.dumps((ours, theirs)) == before
    assert merged.score(X, y) == 1
    assert (merged.classes_[merged.member_outputs(X)[0].argmax(axis=1)] == y).all()
    assert_array_equal(ours.merge(theirs).predict_proba(X), merged.predict_proba(X))

    loaded = reloaded(merged, tmp_path)
    assert_allclose(loaded.predict_proba(X), merged.predict_proba(X), atol=1e-12)
    assert loaded.partial_fit(*fruit("apple", seed=3)).score(X, y) == 1
    assert loaded.history_[-1].batch == 4


def test_the_observed_prior_counts_the_rows_of_both():
    """Both classes are one cloud, so only their shares tell them apart."""
    theirs, rows = sfl().fit(*clouds({"b": 0}, 1, size=300, seed=1)), clouds({"a": 0}, 1, seed=2)[0]
    chances = [
        SFLClassifier(prior="observed", random_state=seed)
        .fit(*clouds({"a": 0}, 1, size=900))
        .merge(theirs)
        .predict_proba(rows)[:, 0]
        for seed in range(5)
    ]
    assert np.mean(chances) == pytest.approx(0.75, abs=0.06)


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("factor", [10, 100])
def test_sites_on_different_scales(factor, order):
    sites = ({"a": 1, "b": 2}, 0.15), ({"c": factor, "d": 2 * factor}, 0.15 * factor)
    merged = reduce(SFLClassifier.merge, [sfl().fit(*clouds(*site)) for site in sites[::order]])
    assert min(merged.score(*clouds(*site, seed=1)) for site in sites) > 0.97


@pytest.mark.parametrize("size", [1, 15])
def test_sites_of_one_class_each(size):
    merged = reduce(SFLClassifier.merge, [sfl().fit(*fruit(name, size=size)) for name in FRUIT])
    assert merged.score(X, y) >= 0.95


def test_a_column_that_is_constant_at_each_site_tells_them_apart():
    ours, theirs = (sfl().fit([[7, value]] * 9, [value] * 9) for value in (3, 5))
    assert ours.merge(theirs).predict([[7, 3], [7, 5]]).tolist() == [3, 5]


def test_novelty_works_at_once():
    sites = {"a": 0, "b": 6}, {"b": 6, "c": 12}
    ours, theirs = (sfl().fit(*clouds(site, 1, 400, seed)) for seed, site in enumerate(sites))
    merged = ours.merge(theirs)
    assert 0.01 < (merged.novelty(clouds(sites[0] | sites[1], 1, 500, 5)[0]) > 0.95).mean() < 0.1
    assert merged.novelty([[-6, 18]]) > 0.95


def test_declared_classes_of_both_are_listed():
    theirs = sfl().partial_fit(*fruit("plum"), classes=["fig"])
    assert sfl().fit(*fruit("apple")).merge(theirs).classes_.tolist() == ["apple", "fig", "plum"]


@pytest.mark.parametrize("dress", [hashed, lambda rows: rows], ids=["sparse", "text"])
def test_text_and_sparse_matrices(dress):
    rows, labels = requests(40)
    ours, theirs = (sfl().fit(dress(rows[at]), labels[at]) for at in (labels < "d", labels > "d"))
    assert ours.merge(theirs).score(dress(LATER), requests(seed=1)[1]) > 0.95


def test_many_classes_of_a_wide_table(tmp_path):
    rng, labels = np.random.default_rng(0), np.repeat(np.arange(32), 6)
    centers = rng.normal(size=(32, 130))
    rows = rng.normal(centers[labels], 0.5)
    ours, theirs = (sfl(max_epochs=1).fit(rows[at], labels[at]) for at in (labels < 9, labels >= 9))
    merged = reloaded(ours.merge(theirs), tmp_path)
    assert merged.score(rng.normal(centers[labels], 0.5), labels) == 1


@pytest.mark.parametrize("order", [1, -1])
def test_a_column_that_only_one_site_has_filled(order, tmp_path):
    """Text, and categories: their places differ from those of a column that is still empty."""
    rows, labels = fruit("cherry", "plum", size=18, seed=1)
    filled = sfl().fit(rows.assign(note=LATER["text"]), labels)
    rows, labels = fruit("apple", "lemon")
    blank = rows.assign(note=np.nan, color=np.nan)
    merged = reduce(SFLClassifier.merge, [filled, sfl().fit(blank, labels)][::order])
    assert merged.score(blank.assign(note=LATER["text"]), labels) > 0.95
    merged = reloaded(merged, tmp_path).partial_fit(X.assign(note=LATER["text"]), y)
    assert merged.score(X.assign(note=LATER["text"]), y) == 1


def test_a_column_that_one_site_has_only_just_added_does_not_count_against_its_classes():
    rows, labels = fruit("apple", "lemon")
    ours = sfl().fit(rows.drop(columns="seeds"), labels).add_columns("seeds")
    merged = ours.merge(sfl().fit(*fruit("cherry", "plum")))
    assert merged.score(X, y) == 1


@pytest.mark.parametrize("name", ["sfl", "sfl-wide"])
def test_models_of_the_first_format(name, tmp_path):
    old = load(Path(__file__).parents[1] / "saved" / "format1" / f"{name}.npz")
    rows, test = dressed(name, fruit("apple", seed=4)[0]), dressed(name, X)
    rows = rows.assign(height=rows["height"] + 9, color="purple")
    new = SFLClassifier(**old.get_params()).fit(rows, ["fig"] * len(rows))
    for merged in old.merge(new), new.merge(old):
        merged = reloaded(merged, tmp_path)
        assert merged.score(rows, ["fig"] * len(rows)) == 1
        assert merged.score(test, y) >= old.score(test, y) - 0.05


@pytest.mark.parametrize(
    ("make", "rows", "labels", "cause"),
    [
        (sfl, X.drop(columns="seeds"), y, "seeds"),
        (sfl, X.assign(color=1.5), y, "'color' is of the kind"),
        (sfl, X, pd.factorize(y)[0], "labels"),
        (sfl, sparse.eye(60, 5000, format="csr"), y, "columns"),
    ],
)
def test_models_that_do_not_match_are_refused(make, rows, labels, cause):
    ours, theirs = sfl().fit(X, y), make().fit(rows, labels)
    for one, other in (ours, theirs), (theirs, ours):
        with pytest.raises((ValueError, TypeError), match=cause):
            one.merge(other)


def test_only_a_fitted_sfl_is_taken():
    with pytest.raises(TypeError, match="not AdditiveNB"):
        sfl().fit(X, y).merge(AdditiveNB().fit(X, y))
    with pytest.raises(NotFittedError):
        sfl().fit(X, y).merge(sfl())


@pytest.mark.parametrize("theirs", [("cherry", "lemon"), ("fig", "kiwi")], ids=["same", "other"])
def test_a_column_in_other_units_is_refused_by_name(theirs):
    rows, labels = fruit("cherry", "lemon", size=30)
    rows = rows.assign(mass=np.random.default_rng(0).normal(5, 1, len(rows)))
    ours = sfl().fit(rows, labels)
    other = sfl().fit(rows.assign(mass=1000 * rows["mass"]), np.repeat(theirs, 30))
    for one, two in (ours, other), (other, ours):
        with pytest.raises(ValueError, match="column 'mass' are many times larger"):
            one.merge(two)


def test_it_is_about_as_accurate_as_one_model_of_all_rows():
    rows, labels = load_digits(return_X_y=True)
    first, second, test = ((rows[at::3], labels[at::3]) for at in range(3))
    theirs, lags = sfl().fit(*second), []
    for seed in range(5):
        ours = SFLClassifier(random_state=seed).fit(*first)
        merged = ours.merge(theirs)
        lags.append(ours.partial_fit(*second).score(*test) - merged.score(*test))
    assert np.mean(lags) < 0.015
    assert 0.01 < (merged.novelty(test[0]) > 0.95).mean() < 0.1


@pytest.mark.parametrize("make", [SFLClassifier, SFLClassifier.drifting])
def test_a_column_that_one_site_lacks_tells_nothing_of_its_classes(make):
    rng = np.random.default_rng(0)
    labels = rng.integers(3, size=2400)
    rows = pd.DataFrame(rng.normal(2 * np.eye(3)[labels])).add_prefix("x")
    wider = rows.assign(idle=np.where(rng.random(2400) < 0.3, np.nan, rng.normal(size=2400)))
    later, lone = np.flatnonzero(labels[:1600] > 0)[400:], 1600 + np.flatnonzero(labels[1600:] == 0)
    old = make(random_state=0).fit(rows[:600], labels[:600])
    plain = old.merge(make(random_state=1).fit(rows.iloc[later], labels[later]))
    both = old.add_columns("idle").merge(make(random_state=1).fit(wider.iloc[later], labels[later]))
    expected = plain.score(rows.iloc[lone], labels[lone])
    assert both.score(wider.iloc[lone], labels[lone]) > expected - 0.06
