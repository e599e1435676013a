"""Each equation of the default learner, against a hand calculation or SciPy."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.linalg import cholesky, solve_triangular
from scipy.optimize import approx_fprime
from scipy.special import log_softmax, logsumexp
from scipy.stats import multivariate_t

from incremental.inputs.table import Table
from incremental.rehearsal import density, network, scales
from incremental.rehearsal.budget import fair_shares
from incremental.rehearsal.encoding import Encoding
from incremental.rehearsal.grouping import bisected, nearest
from incremental.rehearsal.learning import kept_share
from incremental.rehearsal.sketch import Clusters, Sketch, drawn, pooled, principal_axes, prior_rows
from incremental.rehearsal.training import batch_shares, inertia
from incremental.rehearsal.whitening import inverse_root

ROWS = np.random.default_rng(0).normal(size=(600, 3)) @ np.triu(np.ones((3, 3)))
WEIGHTS = np.random.default_rng(1).uniform(0.5, 2, 600)


def covariance(rows, weights=None):
    return np.cov(rows.T, aweights=weights, bias=True)


def sketch_of(labels, most, rows=ROWS, weights=None, n_batches=1):
    sketch, rng = Sketch.empty(labels.max() + 1, 3, 3), np.random.default_rng(0)
    weights, room = np.ones(len(rows)) if weights is None else weights, np.full(9, most)
    for at in np.array_split(np.arange(len(rows)), n_batches):
        batch = rows[at].astype("f"), labels[at], weights[at]
        sketch = sketch.absorbed(*batch, (room[: sketch.n_classes], 3), rng)
    return sketch


def test_pooled_clusters_have_the_moments_of_their_rows():
    fine = pooled(Clusters.of_rows(ROWS, WEIGHTS, 3), np.arange(600) % 12, rank=3)
    found = pooled(fine, np.arange(12) % 2, rank=3)
    groups = [(ROWS[at::2], WEIGHTS[at::2]) for at in (0, 1)]
    covariances = np.array([covariance(*group) for group in groups])
    assert_array_equal(found.rows, [300, 300])
    assert_allclose(found.means, [np.average(r, 0, w) for r, w in groups], atol=1e-5)
    assert_allclose(found.variances, covariances.diagonal(axis1=1, axis2=2), atol=1e-5)
    assert_allclose(found.axes.T @ found.axes, covariances.T @ found.shares, atol=1e-5)


def test_a_sketch_keeps_a_class_s_mean_and_covariance_over_many_batches():
    own = sketch_of(np.zeros(600, int), 20, weights=WEIGHTS, n_batches=10)[0]
    assert 10 < len(own.rows) <= 20
    assert own.rows.sum() == 600
    assert_allclose(own.shares @ own.means, np.average(ROWS, 0, WEIGHTS), atol=2e-3)
    total = own.axes.T @ own.axes + covariance(own.means, own.weights)
    assert_allclose(total, covariance(ROWS, WEIGHTS), atol=0.03)


@pytest.mark.parametrize("shape", [(9, 4), (4, 9)])
def test_principal_axes_are_those_of_the_singular_values(shape):
    rows = np.random.default_rng(0).normal(size=shape)
    _, values, axes = np.linalg.svd(rows)
    assert_allclose(np.abs(principal_axes(rows, 2)), np.abs(values[:2, None] * axes[:2]))


def test_bisection_cuts_at_the_voids():
    points = np.array([[x + 10 * k, 0] for k in (0, 1, 5) for x in (0, 0.1, 0.2)], dtype="f")
    groups = bisected(points, np.ones(9), np.zeros(9, int), 3, 9, np.random.default_rng(0))
    assert sorted(groups.reshape(3, 3).tolist()) == [[0] * 3, [1] * 3, [2] * 3]
    assert nearest(np.array([[4.0, 0], [31, 0]]), points[::3]).tolist() == [0, 2]


def test_draws_have_the_covariance_of_a_cluster():
    cluster = pooled(Clusters.of_rows(ROWS, np.ones(600), 3), np.zeros(600, int), rank=3)
    means, noise = drawn(cluster, 50_000, np.random.default_rng(0))
    assert_allclose(means[0], ROWS.mean(axis=0), atol=1e-5)
    assert_allclose(covariance(noise), covariance(ROWS), atol=0.05)


def test_the_density_is_a_mixture_of_students_t():
    """The first column's scale is that of a flag: its two values are 2 apart."""
    flag, encoding = (
        np.column_stack([ROWS[:, 0] > 0, ROWS[:, 1:]]),
        Encoding.of(Table.of_numbers(ROWS)),
    )
    encoding = replace(encoding, scales=encoding.scales.fitted(flag, np.ones(600)))
    grain = np.array([2**2 / 12, 0, 0])
    assert_allclose(encoding.scales.grain, grain, atol=0.005)
    labels = (np.arange(600) >= 560).astype(int)
    sketch = sketch_of(labels, 4, np.where(labels[:, None], 1 + ROWS[:, ::-1] / 2, ROWS))
    scatters, freedoms, centers = [], [], []
    for own in sketch[0], sketch[1]:
        n, count, mean = own.rows.sum(), len(own.rows), own.shares @ own.means
        moved = count ** (-4 / 3)
        scatters.append(n * (own.axes.T @ own.axes + moved * covariance(own.means, own.weights)))
        freedoms.append(n - count + moved * (count - 1))
        centers.append(mean + np.sqrt(1 - moved) * (own.means - mean))
    shared, expected = sum(scatters) / (sum(freedoms) + 1), []
    for k in 0, 1:
        shape = (scatters[k] + prior_rows(3) * shared) / (freedoms[k] + prior_rows(3))
        shape = shape + np.diag(density.BLUR + encoding.scales.grain)
        logs = [multivariate_t(c, shape, density.DEGREES).logpdf(ROWS[:50]) for c in centers[k]]
        expected.append(logsumexp(logs, axis=0, b=sketch[k].shares[:, None]))
    found = density.Density.of(sketch, encoding).log_likelihoods(ROWS[:50])
    assert np.ptp(found - np.transpose(expected)) < 0.02  # half precision, and a shared constant


def test_shrinking_smoothing_and_fading_by_hand():
    assert density.shrink(np.array(1.0), np.array(3), np.array(5.0), 1) == 2
    assert [density.smoothing(16, p) for p in (2, 4, 16)] == [1 / 256, 1 / 16, 1 / 2]
    assert_allclose(kept_share(np.array([0, 50, 200]), 100), [1, 0.5**0.5, 0.25])


def test_gradients_match_finite_differences():
    rng = np.random.default_rng(0)
    layers = [rng.normal(size=shape) / 2 for shape in [(3, 5), (5, 4), (4, 2)]]
    targets, offsets = rng.dirichlet([1, 1], 20), np.log([0.9, 0.1])

    def loss(flat, at):
        first, second, last = (flat.reshape(w.shape) if w is layers[at] else w for w in layers)
        logits = ((ROWS[:20] @ first).clip(0) @ second).clip(0) @ last
        return -(targets * log_softmax(logits + offsets, axis=1)).sum()

    for at, found in enumerate(network.gradients(layers, ROWS[:20], targets, offsets)):
        assert_allclose(found.ravel(), approx_fprime(layers[at].ravel(), loss, 1e-7, at), atol=1e-4)


def test_ramps_offsets_and_targets_by_hand():
    found = network.ramps(np.array([[-1], [0.5], [2.5]]), np.array([[0.0, 1, 3]]))
    assert_allclose(found[:, 0], [[-0.5, -0.5], [0, -0.5], [0.5, 0.25]], atol=1e-4)
    assert_allclose(np.exp(network.class_offsets(np.array([3.0, 0, 1]))), [0.75, 0, 0.25], 1e-6)
    previous, trust = np.array([[0.6, 0.4], [0.6, 0.4]]), np.array([0.5, 0])
    assert_allclose(network.rehearsal_targets(np.arange(2), previous, trust), [[0.8, 0.2], [0, 1]])


def test_step_lengths_by_hand():
    """The usual gap is 1. The two voids share one longest step."""
    found = scales.step_lengths(np.array([[0, 0.01, 1, 1, 1, 1, 20, 1e3, 1e4]]))
    usual, longest = scales.BEND * np.arcsinh(1 / scales.BEND), scales.LONGEST
    assert_allclose(found, [[0, scales.SHORTEST, *[usual] * 4, longest, *[longest / 2] * 2]])


def test_scales_follow_the_quantiles_and_can_be_undone():
    numbers = np.exp(ROWS)
    fitted = scales.Scales.unset(3).fitted(numbers, WEIGHTS)
    knots = np.quantile(numbers, scales.SHARES, axis=0, weights=WEIGHTS, method="inverted_cdf")
    assert_allclose(fitted.knots, knots.T, rtol=0.1, atol=0.01)
    assert_allclose(fitted.unscaled(fitted.scaled(numbers)), numbers)


def test_fair_shares_by_hand():
    assert_allclose(fair_shares(np.array([100.0, 2, 50]), 30), [14, 2, 14])
    assert_allclose(fair_shares(np.array([4.0, 2]), 30), [4, 2])


def test_the_least_known_class_sets_the_old_weights_share():
    assert inertia(np.array([1, 0.5])) == pytest.approx(0.85 / 8)
    assert inertia(np.array([1, 0])) == 0


@pytest.mark.parametrize(("n_rows", "rows"), [(1, [4, 12]), (8, [9.6, 6.4]), (16, [16, 0])])
def test_a_batch_of_one_class_is_made_up_to_sixteen_rows(n_rows, rows):
    shares = batch_shares(np.array([3.0, 0]), n_rows, usual=np.array([20, 80]))
    assert n_rows * shares == pytest.approx(rows)


@pytest.mark.parametrize("size", [1, 48, 49, 301])
def test_the_inverse_root_is_scipys(size):
    covariance = np.cov(np.random.default_rng(0).normal(size=(size, 200))) + np.eye(size) / 10
    expected = solve_triangular(cholesky(covariance, lower=True), np.eye(size), lower=True)
    found = inverse_root(covariance.astype(np.float32))
    assert found.dtype == np.float32
    np.testing.assert_allclose(found, expected, atol=1e-4)


def test_few_rows_a_column_damp_the_whitening():
    assert [network.damping(50, n) for n in (100, 1000, 10_000)] == pytest.approx([10.1, 1.1, 0.2])
