"""Gaps that the default has had few of, or that tell it nothing."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import chi2_contingency

from incremental import SFLClassifier
from incremental.rehearsal.gaps import chance_of_spread, likely_values


def echoes(n, seed):
    """Four columns repeat one hidden value, whose third is the class."""
    rng = np.random.default_rng(seed)
    hidden = rng.random(n)
    return hidden[:, None] + rng.normal(0, 0.01, (n, 4)), (3 * hidden).astype(int)


def test_the_chance_of_a_spread_is_that_of_scipys_g_test():
    rows, gaps = np.array([100.0, 40, 10]), np.array([[9, 50], [1, 20], [3, 5]])
    tables = [[own, rows - own] for own in gaps.T]
    expected = [chi2_contingency(table, lambda_="log-likelihood").pvalue for table in tables]
    assert_allclose(chance_of_spread(rows, gaps / rows[:, None]), expected)


def test_likely_values_by_hand():
    """With the blur, the squared distances are 0.01 and 0.02. So the says are as 256 to 1."""
    means, row = np.array([[0, 1], [0.1, -256]]), np.array([[0, 99.0]])
    assert likely_values(row, row == 99, means)[0, 1] == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("n_gaps", [0, 3])
def test_the_other_columns_stand_in_for_those_that_fail(n_gaps):
    X, y = echoes(1500, 0)
    X[np.unique(y, return_index=True)[1][:n_gaps], :2] = np.nan
    model, (rows, truth) = SFLClassifier(random_state=0).fit(X, y), echoes(1000, 1)
    rows[:, :2] = np.nan
    assert model.score(rows, truth) > 0.95


def test_a_gap_that_tells_the_class_is_not_filled():
    X, y = echoes(600, 0)
    X[::5, 0], y[::5] = np.nan, 3
    model = SFLClassifier(random_state=0).fit(X[:400], y[:400])
    assert model.score(X[400::5], y[400::5]) == 1


def test_a_rows_answer_does_not_depend_on_the_others():
    model, rows = SFLClassifier(random_state=0).fit(*echoes(300, 0)), echoes(16, 1)[0]
    rows[np.arange(16)[:, None] >> np.arange(4) & 1 > 0] = np.nan  # every pattern of gaps
    singly = np.vstack([model.predict_proba(row[None]) for row in rows])
    assert_allclose(model.predict_proba(rows), singly, atol=1e-9)


def test_a_gap_is_not_taken_for_a_zero_that_meant_off():
    rng = np.random.default_rng(0)
    labels = rng.choice(3, 1500, p=[0.15, 0.45, 0.4])
    rows = np.column_stack([(labels > 0) * rng.normal(230, 3, 1500), rng.normal(3 * labels)])
    model = SFLClassifier(random_state=0).fit(rows[:1000], labels[:1000])
    assert model.score(rows[labels == 0], labels[labels == 0]) > 0.99
    assert model.score(rows[1000:] * [np.nan, 1], labels[1000:]) > 0.7
