"""Copies of a row are its weight, unless chance explains them."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from incremental import SFLClassifier
from incremental.rehearsal.copies import copies_by_chance

RNG = np.random.default_rng(0)
Y = np.arange(60) % 3
X = RNG.normal(Y[:, None], size=(60, 4))


def test_copies_by_chance_by_hand():
    # Of the first row's four others, two share its first cell and one its second: 6 · 2/4 · 1/4.
    columns = np.array([[0, 0, 0, 0, 1, 1], [5, 5, 6, 7, 5, 6]])
    assert copies_by_chance(columns, np.array([2, 2, 1, 1, 1, 1]))[0] == pytest.approx(0.75)


def test_copies_give_the_model_that_weights_give():
    times = RNG.integers(1, 6, size=60)
    copied = SFLClassifier(random_state=0).fit(X.repeat(times, axis=0), Y.repeat(times))
    weighted = SFLClassifier(random_state=0).fit(X, Y, sample_weight=times)
    assert_allclose(copied.predict_proba(X), weighted.predict_proba(X), atol=1e-4)


def test_a_table_of_two_flags_keeps_its_four_patterns_apart():
    flags = RNG.integers(2, size=(400, 2))
    model = SFLClassifier(random_state=0).fit(flags, flags[:, 0] ^ flags[:, 1])
    for _ in range(5):
        model.partial_fit(RNG.normal(4, 0.3, size=(100, 2)), [2] * 100)
    assert model.predict([[0, 0], [0, 1], [1, 0], [1, 1]]).tolist() == [0, 1, 1, 0]


def test_rows_that_differ_only_in_a_rare_category_are_no_copies():
    shops = np.arange(6000) // 2
    rows = pd.DataFrame({"shop": [f"shop {n}" for n in shops]})
    model = SFLClassifier(max_epochs=1, random_state=0).fit(rows, shops % 2)
    assert model.score(rows, shops % 2) > 0.99
