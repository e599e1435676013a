"""Codes for gaps, other units, late columns and many categories, for both SVMs."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits, make_blobs, make_classification

from incremental import PublishedSVC, SemiSupervisedSVC, save
from incremental.semisupervised.kernel.gaps import missing_codes
from incremental.semisupervised.kernel.lending import class_credit, slopes_within_classes
from tests.estimators import ALL, each, refused, reloaded

SVMS = {name: make for name, make in ALL.items() if name.startswith("svm")}
OURS = {name: make for name, make in SVMS.items() if name != "svm-paper"}
X, y = make_classification(1400, 6, n_informative=4, n_classes=4, class_sep=2, random_state=0)
PARTS, TEST = np.split(np.arange(600), 5), slice(600, None)
ONE_COLUMN = np.array([1, 1, 1000, 1, 1, 1])


def taught(model, rows=X, parts=PARTS):
    for part in parts:
        model.partial_fit(rows[part], y[part])
    return model


def test_missing_codes_by_hand():
    ramp, odd = np.arange(30.0), np.arange(30) % 10 == 0
    columns = {
        -999: np.where(odd, -999, 1000 * ramp),  # near, but the one negative value
        9999: np.where(ramp == 0, 9999, ramp),
        -888: np.where(odd, -888, ramp),
        -500: np.where(odd, -500, ramp),
    }
    ordinary = [
        np.where(odd, 999, 30 * ramp),  # the top of a range
        np.where(odd, 0, 5000 + ramp),  # an amount of nothing
        np.where(odd, -1, 0),  # a flag
        np.where(odd, ramp, 999),  # the usual value
        np.where(odd, 1200, ramp),  # a price
        996 + ramp % 7,  # a pressure
        2 ** (11 + ramp % 5),  # sizes of memory
        np.resize([1, 2, 6], 30),  # of packs
        np.where(odd, 888, 0),  # a fee
        1e9 + ramp,  # in single precision, all of these are 1e9
        np.where(ramp < 2, 6, odd),  # a count that is seldom high
    ]
    found = missing_codes(np.column_stack([*columns.values(), *ordinary]))
    np.testing.assert_array_equal(found, [*columns, *[np.nan] * 11])


@each(SVMS)
@pytest.mark.parametrize("code", [-999, 99999, -99.9, 65535, 99, (997, 998, 999)])
def test_a_code_for_missing_is_a_gap(make, code, tmp_path):
    rng = np.random.default_rng(0)
    gaps, code = rng.random(X.shape) < 0.1, rng.choice(np.ravel(code), X.shape)
    blank, coded = np.where(gaps, np.nan, X), np.where(gaps, code, X)
    found = reloaded(taught(make(), coded), tmp_path).predict_proba(coded[TEST])
    assert found == pytest.approx(taught(make(), blank).predict_proba(blank[TEST]))


def test_many_copies_of_one_row_put_no_earlier_batch_in_other_units():
    rows, labels = load_digits(return_X_y=True)
    model = SemiSupervisedSVC(random_state=0).fit(rows[:600], labels[:600])
    before = model.score(rows[1000:], labels[1000:])
    model.partial_fit(rows[[600] * 2000], labels[[600] * 2000])
    assert model.score(rows[1000:], labels[1000:]) > before - 0.03


@each(OURS)
@pytest.mark.parametrize("factor", [1000, 0.001, ONE_COLUMN], ids=["large", "small", "one column"])
@pytest.mark.parametrize("odd", [0, 2])
def test_a_batch_in_other_units_does_no_lasting_harm(make, factor, odd):
    rows = X.copy()
    rows[PARTS[odd]] *= factor
    without = taught(make(), parts=PARTS[:odd] + PARTS[odd + 1 :]).score(X[TEST], y[TEST])
    assert taught(make(), rows).score(X[TEST], y[TEST]) > without - 0.03


@each(OURS)
def test_a_lasting_change_of_units_is_followed(make):
    model = taught(make().fit(X[600:900], y[600:900]), X / 1e4)
    assert model.score(X[900:] / 1e4, y[900:]) > 0.9


@each(SVMS | {"scaled paper": lambda: PublishedSVC(scaling="auto", gamma="auto")})
@pytest.mark.parametrize("size", [2, 120])
def test_one_9999_in_a_first_batch_does_no_lasting_harm(make, size):
    rows, parts = X.copy(), [np.arange(size), *PARTS[1:]]
    rows[0, 2] = 9999
    clean = taught(make(), parts=parts).score(X[TEST], y[TEST])
    assert taught(make(), rows, parts).score(X[TEST], y[TEST]) > clean - 0.03


def test_the_published_svm_refuses_other_units_unless_unit_length_undoes_them():
    model = PublishedSVC().fit(X[:120], y[:120])
    refused(model, "Column 2 .* other units", X[120:240] * ONE_COLUMN, y[120:240])
    refused(model, "other units", X[120:240] / ONE_COLUMN)
    refused(PublishedSVC(scaling="auto").fit(1000 * X[:120], y[:120]), "fit again", X[120:240])
    model.partial_fit(1000 * X[120:240], y[120:240])
    expected = PublishedSVC().fit(X[:240], y[:240]).decision_function(X)
    assert model.decision_function(X) == pytest.approx(expected, abs=0.01)


def test_the_published_svm_takes_heavy_tails():
    rng, model = np.random.default_rng(0), PublishedSVC()
    for size in [12, 40] * 6:
        tails = [rng.lognormal(0, 3, size), rng.standard_cauchy(size), rng.pareto(0.5, size)]
        model.partial_fit(np.column_stack(tails), np.arange(size) % 2)
    assert len(model.history_) == 12


def clouds(classes, seed, new=None):
    rng = np.random.default_rng(seed)
    labels = rng.choice(classes, 120)
    rows = pd.DataFrame(rng.normal(4 * np.eye(3)[labels]), columns=list("abc"))
    values = {"number": rng.normal(2 * labels, 0.2), "word": np.array(list("uvw"))[labels]}
    return rows.assign(new=values.get(new, np.nan)) if new else rows, labels


@each(SVMS)
@pytest.mark.parametrize("kind", ["number", "word"])
@pytest.mark.parametrize("first", [[0, 1, 2], [2]])
def test_where_a_late_column_has_a_gap_the_other_columns_decide(make, kind, first):
    model = make().fit(*clouds(first, 0)).add_columns("new")
    for seed in 1, 2, 3:
        model.partial_fit(*clouds([0, 1], seed, kind))
    assert model.score(*clouds([0, 1], 4, "gap")) > 0.9
    assert model.score(*clouds([2], 5, "gap")) > 0.93
    assert model.score(*clouds([0, 1, 2], 6, kind)) > 0.93


@each(SVMS)
@pytest.mark.parametrize("factor", [1 / 200, 20_000], ids=["shares", "survey"])
def test_shares_and_huge_weights_are_weights_of_mean_one(make, factor):
    weights = np.linspace(0.5, 1.5, 200)
    shares, rows = (make().fit(X[:200], y[:200], w) for w in (weights * factor, weights))
    assert shares.decision_function(X) == pytest.approx(rows.decision_function(X), abs=0.01)


def test_categories_that_give_way_leave_the_held_rows_as_they_were(monkeypatch):
    monkeypatch.setattr(SemiSupervisedSVC, "_max_categories", 20)
    model, rng = SemiSupervisedSVC(random_state=0), np.random.default_rng(0)
    for turn, part in enumerate(PARTS):
        shops = [f"shop {12 * turn + shop}" for shop in rng.integers(12, size=120)]
        model.partial_fit(pd.DataFrame(X[part]).assign(shop=shops), y[part])
    store = model._state.learned.store
    assert len(model._state.schema.categories) <= 20
    assert store.dots == pytest.approx(pickle.loads(pickle.dumps(store)).dots)
    assert model.score(pd.DataFrame(X[TEST]).assign(shop="shop 50"), y[TEST]) > 0.9


@each(SVMS)
def test_a_file_holds_no_dot_products(make, tmp_path):
    save(make().fit(X[:600], y[:600]), tmp_path / "model.npz")
    with np.load(tmp_path / "model.npz") as file:
        assert max(array.size for array in file.values()) < 600**2 / 10


def test_an_absent_class_survives_late_columns_that_echo_the_others():
    rng = np.random.default_rng(0)
    y = rng.integers(3, size=1500)
    early = rng.normal(size=(1500, 6)) + 2.5 * np.eye(3, 6)[y]
    X = np.hstack([early, early + rng.normal(0, 0.1, early.shape)])
    model = SemiSupervisedSVC(random_state=0).fit(early[:500], y[:500])
    later, absent = np.flatnonzero(y[500:1000] > 0) + 500, np.flatnonzero(y[1000:] == 0) + 1000
    before = model.score(early[absent], y[absent])
    model.add_columns(list("abcdef")).partial_fit(X[later], y[later])
    assert model.score(X[absent], y[absent]) > before - 0.06


def test_wild_cells_set_no_slope_of_a_late_column():
    others = np.random.default_rng(0).normal(size=(200, 2))
    late = np.where(np.arange(200) < 8, 1e7, 3 * others[:, 0])[:, None]
    slopes = slopes_within_classes(others, late, np.arange(200) % 2)
    assert slopes[:, 0] == pytest.approx([3, 0], abs=0.5)


def noted(rows):
    words = np.random.default_rng(0).integers(300, size=(len(rows), 8))
    return rows.assign(note=[" ".join(f"w{word}x" for word in row) for row in words])


def test_an_absent_class_survives_a_late_text():
    early = pd.DataFrame(X).add_prefix("x")
    later, absent = np.flatnonzero(y[:600] > 0)[150:], np.flatnonzero(y[TEST] == 0) + 600
    model = SemiSupervisedSVC(random_state=0).fit(early[:200], y[:200])
    before = model.score(early.iloc[absent], y[absent])
    model.add_columns("note").partial_fit(noted(early).iloc[later], y[later])
    assert model.score(noted(early).iloc[absent], y[absent]) > before - 0.1


@each(SVMS)
def test_a_late_text_without_labels_makes_no_strangers(make):
    early = pd.DataFrame(X).add_prefix("x")
    model = make().fit(early[:200], y[:200]).add_columns("note")
    model.partial_fit(noted(early)[200:600])
    assert (model.novelty(noted(early)[TEST]) > 0.95).mean() < 0.15


@pytest.mark.parametrize("kind", ["number", "category", "text"])
def test_a_late_column_that_trickles_in_costs_no_class(kind, tmp_path):
    rows, labels = make_blobs(1200, 8, centers=30, random_state=0)
    early, rng = pd.DataFrame(rows).add_prefix("x"), np.random.default_rng(0)
    model = SemiSupervisedSVC(random_state=0).fit(early[:600], labels[:600]).add_columns("note")
    cells = {"number": rng.normal(size=1200), "category": rng.choice(list("abcdefg"), 1200)}
    later = noted(early) if kind == "text" else early.assign(note=cells[kind])
    for start in range(600, 640, 10):
        model = reloaded(model, tmp_path)
        model.partial_fit(later[start : start + 10], labels[start : start + 10])
    assert model.score(later[700:], labels[700:]) > 0.95


def test_class_credit_by_hand():
    labels = np.array([0, 0, 1, 1])
    # The mean squares are 16 between the classes and 2 within; then 1 and 2.
    assert class_credit(np.array([0, 2, 4, 6.0]), labels) == pytest.approx(7 / 8)
    assert class_credit(np.array([0, 2, 1, 3.0]), labels) == 0
    assert class_credit(np.array([0, 2, 4, 6.0]), np.arange(4)) == 0


def test_pairs_of_rows_fake_no_slopes():
    rng = np.random.default_rng(0)
    others, noise = rng.normal(size=(50, 20)), rng.normal(size=(50, 200))
    slopes = slopes_within_classes(others, noise, np.arange(50) // 2)
    assert np.median((others @ slopes).var(axis=0)) < 0.05


@each(OURS)
@pytest.mark.parametrize("fee", [-1200, 999])
def test_a_fixed_amount_that_marks_a_class_is_no_gap(make, fee):
    rng = np.random.default_rng(0)
    amounts = np.where(y == 0, fee, rng.uniform(5, 100, len(y)))
    rows = np.column_stack([amounts, rng.normal(3 * (y == 1))])
    model = taught(make(), rows).partial_fit(rows[600:800])
    assert np.mean((model.predict(rows[800:]) == 0) == (y[800:] == 0)) > 0.99
