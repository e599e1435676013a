"""The sketch as a density: its values, and the rows drawn from it."""

import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import multivariate_t

from incremental.inputs.table import Table
from incremental.sketch import packing, scoring
from incremental.sketch.covariances import class_units, shrink
from incremental.sketch.draws import spaced_choice
from incremental.sketch.mixture import (
    mixture_of,
    prepared,
    strangeness,
    student_log_density,
    tempered_posterior,
)
from incremental.sketch.summary import Sketch
from tests.sketch.covariances import covariances_by_class


def sketched(table, labels, most=4):
    n_numbers = table.numbers.shape[1]
    empty, rng = Sketch.empty(n_numbers, labels.max() + 1, False), np.random.default_rng(0)
    return empty.add(table, labels, np.ones(len(labels)), np.ones(n_numbers), most, rng)


def numbers_only(numbers):
    return Table(numbers, np.zeros((len(numbers), 0), int), np.zeros(0, int))


def test_shrink_by_hand():
    assert shrink(np.array(1.0), 3, np.array(0.2), 1) == pytest.approx((3 * 1 + 0.2) / 4)


def test_tempered_posterior_by_hand():
    odds = np.log([[9.0, 1.0]])
    np.testing.assert_allclose(tempered_posterior(odds, 2), [[0.9, 0.1]])
    np.testing.assert_allclose(tempered_posterior(odds, 16), [[0.75, 0.25]])


def test_the_posterior_matches_scipys_t_distribution():
    rng = np.random.default_rng(0)
    labels = np.repeat([0, 1], [80, 30])
    table = numbers_only(rng.normal(size=(110, 3)) @ rng.normal(size=(3, 3)) + labels[:, None])
    sketch = sketched(table, labels)
    units, ((_, square),), densities = class_units(sketch), packing.blocks(3), []
    for k, flat in enumerate(covariances_by_class(sketch)):
        components, shapes = sketch.classes[k], flat[:, square] * np.outer(units[k], units[k])
        terms = [
            multivariate_t(mean, shape, df=5).logpdf(table.numbers) + np.log(weight)
            for mean, shape, weight in zip(
                components.means, shapes, components.rows / components.rows.sum(), strict=True
            )
        ]
        densities.append(np.exp(logsumexp(terms, axis=0)))
    expected = np.transpose(densities / np.sum(densities, axis=0))
    np.testing.assert_allclose(mixture_of(sketch, table).posterior(table), expected)


@pytest.mark.parametrize("n_rows", [1, 70])  # the kernel solves few rows singly, and more in tiles
@pytest.mark.parametrize("p", [7, 40])  # and it factors narrow components side by side
def test_the_compiled_kernel_computes_student_log_density(n_rows, p):
    numbers, labels = np.random.default_rng(0).lognormal(size=(120, p)), np.arange(120) % 2
    table = Table.of_numbers(numbers)
    sketch = sketched(table, labels, 3)
    mixture, expected = mixture_of(sketch, table), []
    ((_, square),) = packing.blocks(p)
    flats = covariances_by_class(sketch)
    for density, flat in zip(mixture.densities, flats, strict=True):
        components = density.components
        shapes = flat[:, square] * np.outer(density.unit, density.unit)
        gaps = numbers[:n_rows, None] - components.means
        squares = np.einsum("nji,jik,njk->nj", gaps, np.linalg.inv(shapes), gaps)
        logs = student_log_density(squares, np.linalg.slogdet(shapes)[1] / 2, p)
        expected.append(logsumexp(logs, axis=1, b=components.weights / components.weights.sum()))
    np.testing.assert_allclose(mixture.log_likelihoods(table[:n_rows]), np.transpose(expected))


def test_rows_beyond_the_first_tile_are_scored_as_they_are_alone():
    rng, n = np.random.default_rng(0), scoring._TILE + 20
    numbers = np.where(rng.random((n, 2)) < 0.1, np.nan, rng.normal(size=(n, 2)))
    table = Table(numbers, rng.integers(-1, 3, (n, 1)), np.zeros(3, int))
    mixture = prepared(sketched(table, np.arange(n) % 2), table)
    alone = np.vstack([mixture.log_likelihoods(table[[row]]) for row in range(n)])
    np.testing.assert_allclose(mixture.log_likelihoods(table), alone)


def test_a_mixture_among_some_classes_scores_them_as_the_whole_does():
    rng, labels, among = np.random.default_rng(0), np.arange(90) % 3, np.array([2, 0])
    numbers = np.where(rng.random((90, 2)) < 0.1, np.nan, rng.normal(labels[:, None], 1, (90, 2)))
    table = Table(numbers, rng.integers(-1, 3, (90, 1)), np.zeros(3, int))
    sketch = sketched(table, labels)
    whole, part = prepared(sketch, table), prepared(sketch, table, among)
    likelihoods = whole.log_likelihoods(table)[:, among]
    np.testing.assert_allclose(part.log_likelihoods(table), likelihoods)
    expected = strangeness(likelihoods, whole.typical[among])
    np.testing.assert_allclose(part.strangeness(table), expected)


def test_categories_by_hand():
    """Class 0 had the first category 3 times, class 1 once in 4. A gap was never seen."""
    codes, labels = np.array([[0], [0], [0], [0], [1], [1], [1]]), np.repeat([0, 1], [3, 4])
    table = Table(np.zeros((7, 0)), codes, np.zeros(2, int))
    of_all = (1 + 1 / 4) / 2
    chances = np.array([(3 + (3 + of_all) / 4) / 4, (1 + (1 + of_all) / 5) / 5])
    asked = Table(np.zeros((2, 0)), np.array([[0], [-1]]), np.zeros(2, int))
    found = mixture_of(sketched(table, labels), table).posterior(asked)
    np.testing.assert_allclose(found, [chances / chances.sum(), [0.5, 0.5]])


def test_drawn_rows_keep_correlations_gaps_and_the_ties_between_columns():
    rng, n = np.random.default_rng(0), 2000
    kind = rng.integers(2, size=n)
    numbers = rng.multivariate_normal([0, 0, 0], [[1, 0.9, 0], [0.9, 1, 0], [0, 0, 1]], n)
    numbers[kind == 1, 2] = np.nan
    # The two text columns' categories arrived interleaved.
    codes = np.column_stack([2 * kind, np.where(kind, -1, 1)])
    table = Table(numbers, codes, np.array([0, 1, 0]))
    (density,) = mixture_of(sketched(table, np.zeros(n, int), 16), table).densities
    drawn = density.draw(4000, table, rng)
    np.testing.assert_allclose(np.cov(drawn.numbers[:, :2].T), np.cov(numbers[:, :2].T), atol=0.08)
    assert set(drawn.codes[:, 0]) == {0, 2}
    assert set(drawn.codes[:, 1]) == {1, -1}
    second_kind = drawn.codes[:, 0] == 2
    assert second_kind.mean() == pytest.approx(kind.mean(), abs=0.02)
    assert np.mean(np.isnan(drawn.numbers[:, 2]) == second_kind) > 0.95
    assert np.mean((drawn.codes[:, 1] < 0) == second_kind) > 0.95


def test_spaced_choice_is_within_one_of_the_expected_counts():
    weights = np.array([5.0, 0, 2, 3])
    for seed in range(5):
        counts = np.bincount(spaced_choice(weights, 17, np.random.default_rng(seed)), minlength=4)
        assert np.abs(counts - 1.7 * weights).max() < 1
