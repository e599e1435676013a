"""Training a group of networks together: epochs of the compiled loop, until the error is small."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import prod

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse

from incremental.networks.mlps import Inputs, Networks
from incremental.networks.ncl import ncl_error
from incremental.networks.row_loop import AHEAD, Layers, Rows, train_rows

# Python sees Ctrl-C only between calls of the compiled loop, so each call visits this many weights.
_WEIGHTS_A_CALL = 2**26
_PRODUCTS = 2**18  # BLAS would give a larger product to threads, which stall on a busy machine
_LINE = 8  # the numbers in a cache line of 64 bytes


@dataclass(frozen=True)
class Training:
    """Trained networks, with each epoch's mean error and the number of rows that it trained on."""

    networks: Networks
    errors: tuple[float, ...]
    rows_used: tuple[int, ...]


def train_networks(
    networks: Networks,
    inputs: Inputs,
    labels: NDArray,
    epochs: Iterable[NDArray],
    rng: np.random.Generator,
    *,
    fixed_outputs: NDArray | None = None,
    class_shares: NDArray | None = None,
    diversity: float,
    learning_rate: float,
    stop_error: float,
) -> Training:
    """Train copies of the networks together, by negative correlation learning.

    `epochs` yields the rows to visit in each epoch, in order. `fixed_outputs` (F, n, C) are those
    of members that count in the ensemble's mean but are not trained. `class_shares` (C,) are those
    of DyS; without them every row is used. Training stops after an epoch whose error is at most
    `stop_error`: half the squared error of the networks' mean output, summed over classes and
    averaged over the rows visited.
    """
    classes, labels = np.arange(networks.n_classes), labels.astype(np.intp)
    fixed = np.zeros((0, len(labels), len(classes))) if fixed_outputs is None else fixed_outputs
    fixed_sum = np.ascontiguousarray(fixed.sum(axis=0), dtype=float)
    rows = Rows(*_listed(inputs), labels, fixed_sum, len(networks) + len(fixed))
    layers = _as_layers(networks, rows.numbers.shape[1])
    shares = np.ones(len(classes)) if class_shares is None else class_shares.astype(float)
    rates = shares, float(diversity), float(learning_rate)
    rows_a_call = 1 + _WEIGHTS_A_CALL // (layers.first.size + layers.second.size)
    errors, rows_used, targets = [], [], (labels[:, None] == classes).astype(float)
    for order in epochs:
        draws, error, n_used = rng.random(len(order)), 0.0, 0
        if class_shares is None:
            draws[:] = -1  # below any probability
        for start in range(0, len(order), rows_a_call):
            visits, own = order[start : start + rows_a_call], draws[start : start + rows_a_call]
            answers = np.empty((len(visits), len(classes)))
            n_used += train_rows(layers, rows, visits, own, *rates, answers)
            error += ncl_error(answers, answers, targets.take(visits, axis=0), diversity)
        errors.append(error / len(order))
        rows_used.append(n_used)
        if errors[-1] <= stop_error:
            break
    return Training(_from_layers(layers), tuple(errors), tuple(rows_used))


def _listed(inputs: Inputs) -> tuple[NDArray, NDArray]:
    """The `numbers` and `ones` of `Rows`."""
    n_rows = inputs.shape[0]
    if not issparse(inputs):
        return np.ascontiguousarray(inputs, dtype=float), np.zeros((n_rows, 0), dtype=np.intp)
    values, columns = inputs.data.reshape(n_rows, -1), inputs.indices.reshape(n_rows, -1)
    p = np.cumprod((columns == np.arange(columns.shape[1])).all(axis=0)).sum()
    return values[:, :p].copy(), np.where(values, columns, -1)[:, p:].astype(np.intp)


def _as_layers(networks: Networks, n_numbers: int) -> Layers:
    """A copy of the weights as the compiled loop takes them."""
    count, n_hidden, n_columns = networks.hidden_weights.shape
    n_nodes = count * n_hidden
    flat = _aligned_zeros(n_nodes)
    n_groups = 1 + AHEAD * n_numbers * len(flat) // _PRODUCTS
    width, weights = -(-n_numbers // n_groups), _aligned_zeros(n_columns + n_groups, n_nodes)
    first = weights[:n_columns]  # the spare lines let the last group be as wide as the others
    grouped = weights[: n_groups * width].reshape(n_groups, width, len(flat))
    sums, steps = _aligned_zeros(n_groups, AHEAD, n_nodes), _aligned_zeros(AHEAD, n_nodes)
    first[:, :n_nodes] = networks.hidden_weights.reshape(n_nodes, n_columns).T
    second, bias = networks.output_weights[..., :-1].copy(), networks.output_weights[..., -1].copy()
    hidden, output = flat[:n_nodes].reshape(count, n_hidden), np.zeros(bias.shape)
    room = np.zeros(networks.n_classes), np.zeros(n_hidden)
    ahead = grouped, np.zeros((n_groups, AHEAD, width)), sums, np.zeros(AHEAD, np.intp), steps
    return Layers(first, second, bias, *ahead, hidden, output, flat, output.ravel(), *room)


def _aligned_zeros(*shape: int) -> NDArray:
    """Rows padded to whole cache lines. A vector load that straddles two lines costs double."""
    shape = *shape[:-1], shape[-1] + -shape[-1] % _LINE
    room = np.zeros(prod(shape) + _LINE)
    start = -(room.ctypes.data // 8) % _LINE
    return room[start : start + prod(shape)].reshape(shape)


def _from_layers(layers: Layers) -> Networks:
    hidden = layers.first.T[: layers.hidden.size].copy().reshape(*layers.hidden.shape, -1)
    return Networks(hidden, np.concatenate([layers.second, layers.bias[..., None]], axis=2))
