"""Columns of many values, and texts: their counts, and what `explain` makes of them."""

from zlib import crc32

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from incremental.rehearsal.counts import PRIOR_ROWS, Tally, covered, pruned, term_lift
from tests.rehearsal.streams import clouds, learned


def purchases(classes=(0, 1, 2), seed=0):
    """Each class has 100 shops of its own, and each shop has two rows."""
    y = np.repeat(classes, 200)
    shops = [f"shop{1000 * k + n % 100}" for n, k in enumerate(y)]
    return pd.DataFrame({"sum": np.random.default_rng(seed).normal(size=len(y)), "shop": shops}), y


def counts_of(model, value):
    tally = next(t for t in model._state.learned.learner.tallies if t.kind == "values")
    own = tally.take(tally.keys == crc32(value.encode()))
    return dict(zip(model.classes_[own.classes].tolist(), own.counts.tolist(), strict=True))


@pytest.fixture
def model():
    return learned(purchases(), max_epochs=1)


def test_one_plus_the_lift_goes_as_posterior_over_prior():
    counts, shares = np.array([3.0, 0, 1]), np.array([0.5, 0.3, 0.2])
    posterior = (counts + PRIOR_ROWS * shares) / (4 + PRIOR_ROWS)
    assert np.ptp(np.log1p(term_lift(counts, shares)) - np.log(posterior / shares)) < 1e-12


def test_a_class_that_was_never_counted_gets_the_mean_evidence():
    found = covered(np.log([[4.0, 2, 1]]), np.array([10.0, 10, 0]), np.array([20.0, 20, 20]))
    assert_allclose(np.exp(found), [[4, 2, 3]])


def test_a_cell_gets_the_mean_of_its_known_words_chances():
    cells, rows = np.array(["red fox", "red", None], dtype=object), np.array([1.0, 2])
    tally = Tally.empty(0, "words", 2).added(cells, np.array([0, 1, 1]), np.ones(3))
    red, fox, even = np.array([[4 / 6.5, 2.5 / 6.5], [4 / 5, 1 / 5], [0.5, 0.5]])
    found = np.exp(tally.evidence(np.append(cells, "red hen"), 4, rows)) / 2
    assert_allclose(found, [(red + fox) / 2, red, even, red], atol=1e-6)


def test_what_is_rare_gives_way_first():
    cells = np.array(["a"] * 9 + ["b"] * 5 + list("cdefg"), dtype=object)
    tally = Tally.empty(0, "values", 1).added(cells, np.zeros(19, int), np.ones(19))
    (kept,) = pruned((tally,), 2, tally.rows, np.random.default_rng(0))
    assert sorted(kept.counts) == [5, 9]


def test_more_values_than_have_a_code_are_all_learned(model):
    assert model.score(*purchases(seed=1)) > 0.97


def test_counts_merge(model):
    other = learned(purchases([2, 3], seed=1), purchases([2, 3], seed=3))
    merged = model.partial_fit(*purchases(seed=4)).merge(other)
    assert [counts_of(merged, f"shop{k}007") for k in (1, 2, 3)] == [{1: 4}, {2: 8}, {3: 4}]
    assert merged.score(*purchases(range(4), seed=2)) > 0.97


def test_counts_follow_relabel_and_retire(model):
    model.relabel({0: 9, 1: 9}).retire(2)
    assert [counts_of(model, f"shop{n}") for n in (7, 1007, 2007)] == [{9: 2}, {9: 2}, {}]


def test_counts_fade_with_their_own_class_s_rows(model):
    model.set_params(half_life=200).partial_fit(*purchases([1], seed=1))
    assert [counts_of(model, f"shop{k}007") for k in (1, 2)] == [{1: 3}, {2: 2}]


def test_explain_names_values_and_words():
    y = np.arange(120) % 2
    notes = [f"order {n} came {['broken', 'early'][k]} this week" for n, k in enumerate(y)]
    X = pd.DataFrame({"note": notes, "lane": np.array(["north", "south"])[y]})
    because = learned((X, y), max_epochs=1).explain(X[:1]).loc[0, "because"]
    assert because["words of note"].startswith("broken")
    assert because["sketch"] == "lane=north"


def test_explain_names_no_idle_category():
    y, coins = np.arange(600) % 2, np.random.default_rng(0).choice(["heads", "tails"], 600)
    X = pd.DataFrame({"coin": coins, "lane": np.array(["north", "south"])[y]})
    because = learned((X, y)).explain(X).xs("sketch", level="member")["because"]
    assert set(because) == {"lane=north", "lane=south"}


def test_explain_names_no_category_that_a_rare_class_lacks_by_chance():
    rng, y = np.random.default_rng(0), np.arange(1200) % 40 == 0
    X = pd.DataFrame({"town": rng.choice(list("abcdefghijklmnopqrst"), 1200)})
    X["lane"] = np.where(y, "north", "south")
    because = learned((X, y)).explain(X).xs("sketch", level="member")["because"]
    assert set(because) == {"lane=north", "lane=south"}


def test_explain_names_a_value_that_has_no_code(model):
    X = purchases()[0]
    model.partial_fit(*purchases(seed=1))
    assert model.explain(X).xs("values of shop", level="member")["because"].equals(X["shop"])


def test_a_column_is_counted_by_word_once_a_value_has_several(model):
    assert model.impact_weights_.index[2:].tolist() == ["values of shop"]
    X, y = purchases(seed=1)
    model.partial_fit(X.assign(shop=X["shop"] + " north"), y)
    assert model.impact_weights_.index[2:].tolist() == ["values of shop", "words of shop"]


WORDS = [f"w{n}" for n in range(80)]
NOISE = {
    "numbers": lambda n, rng: rng.normal(50, 5, n),
    "few categories": lambda n, rng: rng.choice(WORDS[:4], n),
    "many categories": lambda n, rng: rng.choice(WORDS, n),
    "text": lambda n, rng: list(map(" ".join, rng.choice(WORDS, (n, 8)))),
}


@pytest.mark.parametrize("noise", NOISE.values(), ids=NOISE)
def test_a_column_added_while_a_class_is_absent_leaves_it_to_the_others(noise):
    rng = np.random.default_rng(0)

    def batch(classes, seed, size=150):
        X, y = clouds(classes, size, seed)
        return pd.DataFrame(X, columns=["a", "b"]).assign(new=noise(len(y), rng)), y

    X, y = batch([0, 1, 2], 0)
    model = learned((X[["a", "b"]], y)).add_columns("new").partial_fit(*batch([0, 2], 1))
    X, y = batch([0, 1, 2], 2, size=50)
    assert model.score(X, y) > 0.95
    assert model.score(X.assign(new=None), y) > 0.95
