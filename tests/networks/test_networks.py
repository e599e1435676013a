import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import approx_fprime
from scipy.special import expit

from incremental.inputs.moments import Moments
from incremental.inputs.table import Table
from incremental.networks import training as training_module
from incremental.networks.mlps import Networks, network_inputs
from incremental.networks.ncl import backpropagate, forward, ncl_error, ncl_gradient
from incremental.networks.row_loop import squash
from incremental.networks.training import train_networks
from incremental.sfl import sampling_probability

RATES = {"diversity": 0.5, "learning_rate": 0.3}


@pytest.fixture
def problem():
    rng = np.random.default_rng(0)
    inputs = rng.normal(size=(40, 19)) * (rng.random((40, 19)) < 0.7)
    labels = np.digitize(inputs[:, 0], [0.3, 1])
    return Networks.random(3, 19, 5, 3, rng), inputs, labels, rng.random((2, 40, 3))


def test_ncl_error_by_hand():
    error = ncl_error(np.array([0.8, 0.4]), np.array([0.6, 0.4]), np.array([1, 0]), 0.5)
    assert error == pytest.approx((0.04 + 0.16 - 0.5 * 0.04) / 2)


def test_ncl_gradient_by_hand():
    gradient = ncl_gradient(np.array([0.8, 0.4]), np.array([0.6, 0.4]), np.array([1, 0]), 0.5)
    assert_allclose(gradient, [-0.3, 0.4])


def test_the_gradient_matches_finite_differences(problem):
    networks, inputs, _, _ = problem
    x, first, second = inputs[0], networks.hidden_weights[0], networks.output_weights[0]
    mean, target = np.array([0.2, 0.5, 0.7]), np.array([0, 1, 0])

    def error(flat):
        weights = flat[: first.size].reshape(first.shape), flat[first.size :].reshape(second.shape)
        return ncl_error(forward(x, *weights)[1], mean, target, 0.5)

    at_output = ncl_gradient(forward(x, first, second)[1], mean, target, 0.5)
    gradient = np.append(*backpropagate(x, first, second, at_output))
    assert_allclose(gradient, approx_fprime(np.append(first, second), error), atol=1e-7)


def test_the_loops_logistic_matches_scipy():
    values = np.append(np.linspace(-39, 39, 999), [-1e300, 1e300])
    expected = expit(values)
    squash(values)
    assert_allclose(values, expected, rtol=1e-11, atol=1e-17)


def plain_training(networks, inputs, labels, fixed, epochs, shares, rng):
    first, second = networks.hidden_weights.copy(), networks.output_weights.copy()
    errors, rows_used = [], []
    for rows in epochs:
        error = used = 0
        for row, draw in zip(rows, rng.random(len(rows)), strict=True):
            x, target = inputs[row], np.eye(3)[labels[row]]
            outputs = [forward(x, *weights)[1] for weights in zip(first, second, strict=True)]
            error += np.sum((np.mean(outputs, axis=0) - target) ** 2) / 2
            mean = np.mean([*outputs, *fixed[:, row]], axis=0)
            if shares is not None and draw >= sampling_probability(mean, labels[row], shares):
                continue
            used += 1
            for i, output in enumerate(outputs):
                gradient = ncl_gradient(output, mean, target, RATES["diversity"])
                by_first, by_second = backpropagate(x, first[i], second[i], gradient)
                first[i] -= RATES["learning_rate"] * by_first
                second[i] -= RATES["learning_rate"] * by_second
        errors.append(error / len(rows))
        rows_used.append(used)
    return first, second, errors, rows_used


@pytest.mark.parametrize("dys", [True, False])
@pytest.mark.parametrize("weights_a_call", [2**28, 4000])
def test_the_compiled_loop_matches_the_equations(problem, dys, weights_a_call, monkeypatch):
    monkeypatch.setattr(training_module, "_WEIGHTS_A_CALL", weights_a_call)
    networks, inputs, labels, fixed = problem
    epochs = [np.random.default_rng(seed).permutation(40) for seed in range(5)]
    shares = np.bincount(labels) / 40
    training = train_networks(
        *(networks, inputs, labels, epochs, np.random.default_rng(1)),
        fixed_outputs=fixed,
        class_shares=shares if dys else None,
        stop_error=0,
        **RATES,
    )
    first, second, errors, rows_used = plain_training(
        networks, inputs, labels, fixed, epochs, shares if dys else None, np.random.default_rng(1)
    )
    assert_allclose(training.networks.hidden_weights, first, atol=1e-9)
    assert_allclose(training.networks.output_weights, second, atol=1e-9)
    assert_allclose(training.errors, errors)
    assert_array_equal(training.rows_used, rows_used)
    assert (sum(rows_used) < 200) == dys


def test_a_wide_table_is_summed_in_parts():
    """With a rate of 0, the epoch's error is that of the plain forward pass."""
    rng, labels = np.random.default_rng(0), np.arange(21) % 2
    networks, inputs = Networks.random(1, 701, 64, 2, rng), rng.normal(size=(21, 701))
    rates = {"diversity": 0, "learning_rate": 0, "stop_error": 0}
    errors = train_networks(networks, inputs, labels, [np.arange(21)], rng, **rates).errors
    assert_allclose(errors, np.sum((networks.outputs(inputs)[0] - np.eye(2)[labels]) ** 2) / 42)


def test_training_stops_at_the_first_epoch_below_the_error(problem):
    networks, inputs, labels, _ = problem
    epochs, rng = [np.arange(40)] * 500, np.random.default_rng(0)
    errors = train_networks(networks, inputs, labels, epochs, rng, stop_error=0.1, **RATES).errors
    assert errors[-1] <= 0.1 < min(errors[:-1])


def test_outputs_match_the_formula(problem):
    networks, inputs, _, _ = problem
    first, second = networks.hidden_weights[2], networks.output_weights[2]
    expected = [expit(second @ [*expit(first @ [*x, 1]), 1]) for x in inputs]
    assert_allclose(networks.outputs(inputs)[2], expected)


def test_sparse_categories_train_as_their_one_hot_columns_do(problem):
    networks, inputs, labels, _ = problem
    codes = np.column_stack([np.arange(40) % 4 - 1, np.resize([3, 4, -1], 40)])
    table = Table(inputs[:, :14], codes, np.array([0, 0, 0, 1, 1]))
    moments, epochs = Moments.empty(14).add(table.numbers, np.ones(40)), [np.arange(40)] * 3
    sparse, dense = (
        train_networks(
            networks, given, labels, epochs, np.random.default_rng(0), stop_error=0, **RATES
        ).networks.outputs(given)
        for given in (network_inputs(moments, table), moments.inputs(table))
    )
    assert_allclose(sparse, dense)


def test_a_new_class_gives_one_half_and_the_others_follow_their_classes(problem):
    networks, inputs, _, _ = problem
    outputs = networks.take_classes(np.array([-1, 2, 0])).outputs(inputs)
    assert_allclose(outputs[..., 0], 0.5)
    assert_allclose(outputs[..., 1:], networks.outputs(inputs)[..., [2, 0]])
