import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.naive_bayes import CategoricalNB

from incremental import AdditiveNB
from incremental.inputs.codes import is_usual_code
from incremental.sfl import bayes_posterior, naive_posterior, value_likelihood

rows = st.lists(
    st.tuples(
        # Whether a code for "missing" is one depends on the values that came before it.
        st.none() | st.floats(-1e9, 1e9).filter(lambda size: not is_usual_code(np.array([size]))),
        st.sampled_from([None, "red", "green", "blue"]),
        st.sampled_from("abc"),
    ),
    min_size=2,
    max_size=12,
)


def table(records):
    frame = pd.DataFrame(records, columns=["size", "color", "label"])
    return frame[["size", "color"]], frame["label"]


def test_value_likelihood_by_hand():
    assert value_likelihood(3, 9, 4, smoothing=1) == pytest.approx(3.25 / 10)


def test_bayes_posterior_by_hand():
    assert_allclose(bayes_posterior(np.log([[0.1, 0.6]]), [0.9, 0.1]), [[0.6, 0.4]])


def test_naive_posterior_by_hand():
    likelihoods = [[[0.5, 0.2], [0.6, 0.5]]]
    assert_allclose(naive_posterior(np.log(likelihoods)), [[0.3 / 0.4, 0.1 / 0.4]])


def test_thousands_of_columns_do_not_underflow():
    assert_allclose(naive_posterior(np.full((1, 5000, 2), -5.0)), [[0.5, 0.5]])


def test_a_gap_is_left_out_of_counts_and_product():
    X, y = table([(1, "red", "a"), (1, None, "a"), (1, "red", "a"), (1, "blue", "b")])
    model = AdditiveNB().fit(X, y)
    query = pd.DataFrame({"size": [None, None], "color": ["red", None]})
    red = np.array([2.5 / 3, 0.5 / 2])
    assert_allclose(model.predict_proba(query), [red / red.sum(), [0.5, 0.5]])


@pytest.mark.parametrize(
    "arguments",
    [
        {"categorical_features": [0, 1]},
        {"bin_edges": [0, 1, 2, 3]},
        {"bin_edges": [[0, 1, 2, 3], [-5, 0.5, 1.5, 9]]},
        {"bin_edges": {0: [0, 1, 2, 3], 1: [0, 1, 2, 3]}},
    ],
)
def test_it_agrees_with_scikit_learn(arguments):
    rng = np.random.default_rng(0)
    X, y, weights = rng.integers(0, 3, (60, 2)), rng.integers(0, 3, 60), rng.random(60)
    expected = CategoricalNB(alpha=1 / 3, fit_prior=False).fit(X, y, weights).predict_proba(X)
    assert_allclose(AdditiveNB(**arguments).fit(X, y, weights).predict_proba(X), expected)


@pytest.mark.parametrize("edges", [[1], [2, 1], [[0, 1]] * 3, {"other": [0, 1]}])
def test_bad_edges_are_refused(edges):
    with pytest.raises(ValueError, match="bin_edges"):
        AdditiveNB(bin_edges=edges).fit([[1, 2]], [0])


@given(rows, st.data())
def test_batches_and_merged_parts_equal_all_rows_at_once(records, data):
    cut = data.draw(st.integers(1, len(records) - 1))
    first, second, (X, y) = table(records[:cut]), table(records[cut:]), table(records)
    edges = data.draw(st.sampled_from([None, [-1, 0, 1, 1000]]))
    whole, one, other = (AdditiveNB(n_bins=4, bin_edges=edges) for _ in range(3))
    expected = whole.fit(X, y).predict_proba(X)
    other.fit(second[0][["color", "size"]], second[1])
    assert_allclose(one.fit(*first).merge(other).predict_proba(X), expected)
    assert_allclose(one.partial_fit(*second).predict_proba(X), expected)


@pytest.mark.parametrize(
    ("other", "cause"),
    [
        (AdditiveNB(n_bins=8).fit([[1.0]], ["a"]), "same bins"),
        (AdditiveNB(bin_edges=[0, 1]).fit([[1.0]], ["a"]), "same bins"),
        (AdditiveNB().fit([["one"]] * 2, ["a"] * 2), "categorical_features"),
        (AdditiveNB().fit([[1.0, 2.0]], ["a"]), "columns"),
        (AdditiveNB().fit([[1.0]], [1]), "one type"),
        ("a model", "AdditiveNB"),
    ],
)
def test_models_that_do_not_match_are_not_merged(other, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        AdditiveNB().fit([[1.0]], ["a"]).merge(other)
