"""SciPy's sparse matrices, narrow and wide."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.feature_extraction.text import HashingVectorizer

from incremental import AdditiveNB, SFLClassifier
from incremental.inputs.projection import MOST_FILLED, filled_columns, scrambled
from tests.estimators import ALL, each, fruit, refused, reloaded
from tests.inputs.test_text import EDITABLE, LATER, X, y


def hashed(frame, width=2**18):
    return HashingVectorizer(n_features=width).transform(frame.text)


def test_the_hash_is_splitmix64():
    # The generator's published first outputs from the seed 0.
    expected = [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4, 0x06C45D188009454F]
    assert scrambled(np.arange(3, dtype=np.uint64)).tolist() == expected


@each(ALL)
def test_a_narrow_matrix_gives_its_dense_twins_result(make):
    rows, labels = fruit()
    dense = rows.drop(columns="color").to_numpy(float)
    expected = make().fit(dense, labels).predict_proba(dense)
    model = make().fit(sparse.coo_matrix(dense), labels)
    assert_array_equal(model.predict_proba(sparse.csc_array(dense)), expected)


@each(EDITABLE)
def test_a_wide_matrix_is_learned_and_saved(make, tmp_path):
    model = reloaded(make().fit(hashed(X), y), tmp_path)
    assert model.n_features_in_ == 2**18
    assert model.score(hashed(LATER), y) > 0.85
    refused(model, "4096 features", hashed(X, 2**12), y)
    refused(model, "infinity", hashed(X) * np.inf, y)


def test_a_rows_words_are_its_largest_entries():
    values, columns = [1, -3, 0, np.nan, *[1] * 999, 2], [5, 70, 80, 90, *range(1000)]
    few, none, many = filled_columns(sparse.csr_array((values, columns, [0, 4, 4, 1004])))
    assert (few, none) == ("70 5", "")
    assert many.split() == ["999", *map(str, range(MOST_FILLED - 1))]


def test_one_rare_column_among_many_idle_ones_tells_the_class():
    rng = np.random.default_rng(0)
    labels, columns = np.arange(1600) % 4, rng.integers(400, 10**6, (1600, 30))
    columns[:, 0] = 100 * labels + rng.integers(100, size=1600)
    rows = sparse.csr_array((np.ones(columns.size), columns.ravel(), 30 * np.arange(1601)))
    model = SFLClassifier(max_epochs=1, random_state=0).fit(rows[:700], labels[:700])
    model.partial_fit(rows[700:1400], labels[700:1400])
    assert model.score(rows[1400:], labels[1400:]) > 0.8  # by the slots alone, under a half
    assert model.explain(rows[1400:1401])["because"].iloc[-1] == str(columns[1400, 0])


def test_memory_does_not_grow_with_the_width():
    rows = hashed(X, 2**30)
    tracemalloc.start()
    AdditiveNB().fit(rows, y).predict(rows)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2**25


def test_a_wide_matrix_may_come_dense_in_parts_or_grow(monkeypatch):
    rows = hashed(X, 2000)
    model = AdditiveNB().fit(rows, y)
    expected = model.decision_function(rows)
    monkeypatch.setattr("incremental.inputs.reading._SLOTS_AT_ONCE", 10_000)
    assert_allclose(model.decision_function(rows.toarray()), expected)
    wider = sparse.hstack([rows, sparse.csr_array((len(y), 2))])
    assert_allclose(model.add_columns([2000, 2001]).decision_function(wider), expected)
    with pytest.raises(ValueError, match="sparse"):
        model.drop_columns(0)
