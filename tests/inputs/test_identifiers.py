"""Columns of many values: identifiers, rare values, and a vocabulary that stays bounded."""

import pickle
from itertools import product

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from incremental import AdditiveNB
from tests.estimators import ALL, each, fruit, reloaded

X, y = fruit()


def with_emails(seed):
    rows, labels = fruit(seed=seed)
    return rows.assign(email=[f"person{seed}-{at}@example.org" for at in rows.index]), labels


def shops(numbers, seed=0):
    """The shop decides the class."""
    amount = np.random.default_rng(seed).normal(size=len(numbers))
    rows = pd.DataFrame({"shop": [f"shop-{number}" for number in numbers], "amount": amount})
    return rows, np.asarray(numbers) % 2


@each(ALL)
def test_an_identifier_is_neither_learned_nor_stored_nor_needed(make, tmp_path):
    model, twin = make(), make()
    for seed in 0, 0, 1:  # a second pass is no repeat
        model.partial_fit(*with_emails(seed))
        twin.partial_fit(*fruit(seed=seed))
    model = reloaded(model, tmp_path)
    assert model.column_kinds_["email"] == "identifier"
    assert b"example.org" not in pickle.dumps(model)
    for rows in with_emails(0)[0], X, X.to_numpy():
        assert_array_equal(model.predict_proba(rows), twin.predict_proba(X))


@each(ALL)
@pytest.mark.parametrize("size", [1, 10])
def test_small_batches_find_an_identifier_and_never_hold_it(make, size):
    model, (rows, labels) = make(), with_emails(0)
    for batch in np.random.default_rng(0).permutation(60)[:40].reshape(-1, size):
        assert b"example.org" not in pickle.dumps(
            model.partial_fit(rows.iloc[batch], labels[batch])
        )
    assert model.column_kinds_["email"] == "identifier"
    assert model.score(X, y) > 0.9


@each(ALL)
def test_a_column_is_learned_once_its_values_begin_to_repeat(make):
    model = make().fit(*shops(range(40)))
    assert model.column_kinds_["shop"] == "identifier"
    for seed in 1, 2, 3:
        model.partial_fit(*shops([*range(10)] * 8, seed))
    assert model.column_kinds_["shop"] == "category"
    assert model.score(*shops([*range(10)] * 3, seed=4)) > 0.85


def test_a_value_has_no_name_until_another_row_has_it():
    batch = shops([1, 1, 2, 2, 777])
    model = AdditiveNB().fit(*batch).partial_fit(*batch)
    assert b"shop-777" not in pickle.dumps(model)
    assert model.predict({"shop": "SHOP-777"}).tolist() == [1]
    named = AdditiveNB().fit(*shops([777, 777], seed=1))
    for both in model.merge(named), named.merge(model), model.partial_fit(*shops([777], seed=1)):
        assert sorted(both._state.schema.categories) == ["shop-1", "shop-2", "shop-777"]


@pytest.mark.parametrize(
    "name", ["id", "Unnamed: 0", "PassengerId", "order_id", "Invoice No.", "humid"]
)
def test_record_numbers_are_an_identifier_if_their_name_says_so(name):
    for numbers in X.index, X.index.astype(str):
        kind = AdditiveNB().fit(X.assign(**{name: numbers}), y).column_kinds_[name]
        assert kind == ("number" if name == "humid" else "identifier")


def test_placeholders_among_identifiers_do_not_count_as_repeats():
    rows, labels = with_emails(0)
    rows.loc[::4, "email"] = "unknown"
    assert AdditiveNB().fit(rows, labels).column_kinds_["email"] == "identifier"


@each({name: ALL[name] for name in ("nb", "svm", "sfl")})
def test_what_is_rare_gives_way_and_late_values_are_learned(make, monkeypatch):
    monkeypatch.setattr(type(make()), "_max_categories", 64)
    model = make()
    for seed in range(4):
        model.partial_fit(
            *shops([*range(4)] * 10 + [*range(100 * seed + 10, 100 * seed + 70)], seed)
        )
    model.partial_fit(*shops([*range(1000, 1004)] * 10))
    assert len(model._state.schema.categories) <= 64
    assert model.score(*shops([*range(4), *range(1000, 1004)] * 5, seed=9)) > 0.9


def test_a_merged_vocabulary_is_bounded_too(monkeypatch):
    monkeypatch.setattr(AdditiveNB, "_max_categories", 64)
    ours, theirs = (
        AdditiveNB().fit(*shops([*range(first, first + 4)] * 9 + [*range(first, first + 60)]))
        for first in (0, 100)
    )
    both = ours.merge(theirs)
    assert len(both._state.schema.categories) == 64
    assert both.score(*shops([*range(4), *range(100, 104)])) == 1


def test_names_that_begin_to_recur_stop_being_text():
    rows = pd.DataFrame({"shop": [f"SHOP{at} UK RETAIL" for at in range(30)]})
    model = AdditiveNB().fit(rows, rows.index % 2)
    assert model.column_kinds_ == {"shop": "text"}
    for _ in range(2):
        model.partial_fit(rows, rows.index % 2)
    assert model.column_kinds_ == {"shop": "category"}
    assert model.score(rows, rows.index % 2) == 1


def test_record_numbers_go_by_their_repeats_as_words_do():
    model = AdditiveNB()
    for at in range(0, 60, 10):
        rows = X.assign(id=X.index, store_id=X.index % 3, risk_id=X.index / 7)
        model.partial_fit(rows[at : at + 10], y[at : at + 10])
    kinds = [model.column_kinds_[name] for name in ("id", "store_id", "risk_id")]
    assert kinds == ["identifier", "category", "number"]


@pytest.mark.parametrize("copies", [range(10), [*range(60)] * 2, [*range(15)] * 9])
def test_copies_of_rows_are_no_repeats(copies):
    (rows, labels), order = with_emails(0), [*range(60), *copies]
    model = AdditiveNB().fit(rows.iloc[order], labels[order])
    assert model.column_kinds_["email"] == "identifier"
    assert b"example.org" not in pickle.dumps(model)


def test_copies_are_known_where_single_letters_tell_the_rows_apart():
    rows = pd.DataFrame(product("ABCD", repeat=5), columns=list("vwxyz"))
    rows = pd.concat([rows.assign(account=[f"person-{at}" for at in rows.index])] * 2)
    assert b"person-" not in pickle.dumps(AdditiveNB().fit(rows, rows["v"]))


@each(ALL)
@pytest.mark.parametrize("n_copies", [50, 400, 2400])
def test_copies_are_known_where_people_share_all_other_cells(make, n_copies):
    rng, emails = np.random.default_rng(0), [f"person{at}@example.org" for at in range(400)]
    rows = pd.DataFrame({"email": emails, "age": rng.integers(18, 70, 400)})
    rows = rows.iloc[np.arange(400 + n_copies) % 400]
    assert b"example.org" not in pickle.dumps(make().fit(rows, rows["age"] > 40))


def test_a_stuck_row_does_not_make_categories_of_an_identifier():
    model, (rows, labels) = AdditiveNB().fit(*with_emails(0)), with_emails(1)
    model.partial_fit(rows.iloc[[0] * 200].assign(email="stuck"), labels[[0] * 200])
    assert model.column_kinds_["email"] == "identifier"


def test_products_that_decide_their_prices_are_learned():
    model = AdditiveNB()
    for numbers in np.random.default_rng(0).integers(300, size=(6, 500)):
        rows, labels = shops(numbers)
        model.partial_fit(rows := rows.assign(amount=numbers // 5), labels)
    assert model.score(rows, labels) > 0.9


@pytest.mark.parametrize(("other", "size"), [(lambda n: n % 3, 2), (lambda n: n / 7, 10)])
def test_rows_that_agree_by_nature_are_repeats(other, size):
    numbers = np.arange(50).repeat(size)
    rows, labels = shops(numbers)
    assert AdditiveNB().fit(rows.assign(amount=other(numbers)), labels).score(
        rows.assign(amount=0), labels
    ) == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize("n_fillers", [0, 15])
def test_rows_that_come_again_with_more_columns_are_no_repeats(n_fillers):
    rows, labels = with_emails(0)
    rows.loc[rows.index < n_fillers, "email"] = "nobody@here"
    model = AdditiveNB().fit(rows, labels)
    for name in "age", "size":
        rows = rows.assign(**{name: rows.index / 3})
        model.add_columns(name).partial_fit(rows, labels)
    assert b"example.org" not in pickle.dumps(model)


@pytest.mark.parametrize("first", ["twice", "menu"])
def test_sentences_become_text_whatever_came_first(first):
    texts = [f"please send me card number {at} today" for at in range(700)]
    start = texts[:40] * 2 if first == "twice" else [f"Form {at}" for at in range(40)] * 5
    model = AdditiveNB().fit({"text": start}, np.arange(len(start)) % 2)
    for at in range(100, 700, 200) if first == "menu" else ():
        model.partial_fit({"text": texts[at : at + 200]}, np.arange(200) % 2)
    assert model.column_kinds_ == {"text": "text"}
    assert b"please" not in pickle.dumps(model)


def test_one_odd_batch_does_not_turn_categories_into_text():
    reasons, model = np.array(["late", "lost", "damaged"] * 100, dtype=object), AdditiveNB()
    for _ in range(5):
        model.partial_fit({"reason": reasons}, reasons)
    typed = [f"it came {at} days after I had left" for at in range(90)]
    model.partial_fit({"reason": [*reasons[90:], *typed]}, reasons)
    assert model.score({"reason": reasons}, reasons) == 1
