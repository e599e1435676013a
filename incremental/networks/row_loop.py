"""The compiled loops that run and train networks row by row.

Functions that call each other stay in this one file, because numba's cache does not notice
edits to another.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from incremental.compiled import compiled

_TAYLOR = tuple(1 / math.factorial(power) for power in range(9, -1, -1))
_LINE = 8  # the numbers in a cache line of 64 bytes
_AHEAD = 8  # rows whose sums are computed together
_GROUP = 8  # inputs that are added up before a sum is stored


class Layers(NamedTuple):
    """The weights of M networks, laid out for the loops."""

    first: NDArray
    """`aligned_zeros(D + 1, M H)`: all hidden weights side by side, for long inner loops."""
    second: NDArray
    """(M, C, H)"""
    bias: NDArray
    """(M, C)"""


class Examples(NamedTuple):
    """The rows to train on."""

    inputs: NDArray
    labels: NDArray
    fixed_sum: NDArray
    """(n, C) The summed outputs of the members that are not being trained."""
    n_members: int
    """Those included."""


class Rates(NamedTuple):
    """How often a row is trained on, and how far it moves the weights."""

    share_ratios: NDArray
    diversity: float
    learning_rate: float
    least_slope: float
    silence: float = 0.0


@compiled
def aligned_zeros(n_rows: int, least_width: int) -> NDArray:
    """Rows padded to whole cache lines. A vector load that straddles two lines costs double."""
    width = least_width + -least_width % _LINE
    room = np.zeros(n_rows * width + _LINE)
    start = (_LINE - np.intp(room.ctypes.data) // 8 % _LINE) % _LINE
    return room[start : start + n_rows * width].reshape(n_rows, width)


@compiled
def laid_out(hidden: NDArray, output: NDArray) -> tuple[NDArray, NDArray, NDArray]:
    """The arrays of `Layers`, from hidden weights (M, H, D + 1) and output ones (M, C, H + 1)."""
    (count, n_hidden, n_columns), n_classes = hidden.shape, output.shape[1]
    first = aligned_zeros(n_columns, count * n_hidden)
    second, bias = np.empty((count, n_classes, n_hidden)), np.empty((count, n_classes))
    for i in range(count):
        for j in range(n_columns):
            for node in range(n_hidden):
                first[j, i * n_hidden + node] = hidden[i, node, j]
        for k in range(n_classes):
            bias[i, k] = output[i, k, n_hidden]
            for node in range(n_hidden):
                second[i, k, node] = output[i, k, node]
    return first, second, bias


@compiled
def logistic(values: NDArray) -> None:
    """In place, to 12 digits. exp(z) = exp(z / 256)^256 by a series vectorizes; libm's does not."""
    for i in range(len(values)):
        z = min(max(-values[i], -40.0), 40.0) / 256
        power = 0.0
        for coefficient in _TAYLOR:
            power = power * z + coefficient
        for _ in range(8):
            power *= power
        values[i] = 1 / (1 + power)


@compiled
def sum_ahead(inputs: NDArray, rows: NDArray, first: NDArray, sums: NDArray) -> None:
    """Fill `sums` with what enters the hidden nodes, for a few rows in one pass over `first`."""
    n_inputs, n_nodes = inputs.shape[1], first.shape[1]
    n_grouped = n_inputs - n_inputs % _GROUP
    for ahead in range(len(rows)):
        for node in range(n_nodes):
            sums[ahead, node] = first[n_inputs, node]
        for j in range(n_grouped, n_inputs):
            value = inputs[rows[ahead], j]
            for node in range(n_nodes):
                sums[ahead, node] += value * first[j, node]
    for start in range(0, n_grouped, _GROUP):
        for ahead in range(len(rows)):
            x, size = inputs[rows[ahead]], 0.0
            for j in range(_GROUP):
                size += abs(x[start + j])
            if size != 0:  # most one-hot inputs are 0
                for node in range(n_nodes):
                    total = sums[ahead, node]
                    for j in range(_GROUP):
                        total += x[start + j] * first[start + j, node]
                    sums[ahead, node] = total


@compiled
def correct_ahead(
    x: NDArray, change: NDArray, inputs: NDArray, rows: NDArray, sums: NDArray
) -> None:
    """After a step on `x`, move each waiting row's sums by (x′ · x + 1) `change`."""
    for ahead in range(len(rows)):
        overlap = 1.0
        for j in range(len(x)):
            overlap += inputs[rows[ahead], j] * x[j]
        for node in range(len(change)):
            sums[ahead, node] += overlap * change[node]


@compiled
def forward_block(hidden: NDArray, second: NDArray, bias: NDArray, output: NDArray) -> None:
    """Turn one row's sums into its `hidden` values, in place, and fill `output` (M, C)."""
    n_networks, n_classes, n_hidden = second.shape
    logistic(hidden)
    for i in range(n_networks):
        own = hidden[i * n_hidden : (i + 1) * n_hidden]
        for k in range(n_classes):
            total = bias[i, k]
            for h in range(n_hidden):
                total += second[i, k, h] * own[h]
            output[i, k] = total
    logistic(output.reshape(-1))


@compiled
def forward_rows(layers: Layers, inputs: NDArray) -> NDArray:
    """(M, n, C) The outputs for all rows."""
    first, second, bias = layers
    n_networks, n_classes, n_hidden = second.shape
    sums, output = aligned_zeros(_AHEAD, n_networks * n_hidden), np.empty((n_networks, n_classes))
    rows, outputs = np.arange(len(inputs)), np.empty((n_networks, len(inputs), n_classes))
    for row in range(len(inputs)):
        if row % _AHEAD == 0:
            sum_ahead(inputs, rows[row : row + _AHEAD], first, sums)
        forward_block(sums[row % _AHEAD], second, bias, output)
        for i in range(n_networks):
            for k in range(n_classes):
                outputs[i, row, k] = output[i, k]
    return outputs


@compiled
def backward_block(
    x: NDArray, layers: Layers, hidden: NDArray, step: NDArray, back: NDArray
) -> None:
    """Move all weights, given the `step` (M, C) at the output nodes' sums.

    `hidden` becomes the step at the hidden nodes' sums. `back` (H,) is room to work in.
    """
    first, second, bias = layers
    n_networks, n_classes, n_hidden = second.shape
    for i in range(n_networks):
        own = hidden[i * n_hidden : (i + 1) * n_hidden]
        back[:] = 0
        for k in range(n_classes):
            change = step[i, k]
            if change == 0:
                continue
            bias[i, k] += change
            for h in range(n_hidden):
                back[h] += change * second[i, k, h]
                second[i, k, h] += change * own[h]
        for h in range(n_hidden):
            own[h] = back[h] * own[h] * (1 - own[h])
    hidden[n_networks * n_hidden :] = 0  # the padding
    for j in range(len(x) + 1):
        value = x[j] if j < len(x) else 1.0
        if value != 0:
            for node in range(len(hidden)):
                first[j, node] += value * hidden[node]


@compiled
def train_rows(
    layers: Layers, examples: Examples, rates: Rates, rows: NDArray, draws: NDArray
) -> tuple[float, int]:
    """Visit `rows` in order, and train on those that DyS picks by negative correlation learning.

    Returns the summed squared error of the networks' mean output, and how many rows it trained on.
    """
    first, second, bias = layers
    inputs, labels, fixed_sum, n_members = examples
    share_ratios, diversity, learning_rate, least_slope, silence = rates
    n_networks, n_classes, n_hidden = second.shape
    sums, output = aligned_zeros(_AHEAD, n_networks * n_hidden), np.empty((n_networks, n_classes))
    mean, step, back = np.empty(n_classes), np.empty((n_networks, n_classes)), np.empty(n_hidden)
    error, n_used = 0.0, 0
    for visit in range(len(rows)):
        row, place = rows[visit], visit % _AHEAD
        if place == 0:
            sum_ahead(inputs, rows[visit : visit + _AHEAD], first, sums)
        x, label, hidden = inputs[row], labels[row], sums[place]
        forward_block(hidden, second, bias, output)
        rival = 0.0
        for k in range(n_classes):
            total = 0.0
            for i in range(n_networks):
                total += output[i, k]
            error += (total / n_networks - (k == label)) ** 2 / 2
            mean[k] = (total + fixed_sum[row, k]) / n_members
            if k != label:
                rival = max(rival, mean[k])
        confidence = mean[label] - rival
        if confidence >= 0 and draws[visit] >= math.exp(-confidence * share_ratios[label]):
            continue
        for i in range(n_networks):
            for k in range(n_classes):
                o = output[i, k]
                gradient = (o - (k == label)) - diversity * (o - mean[k])
                step[i, k] = -learning_rate * gradient * o * (1 - o)
                if o * (1 - o) < least_slope:  # never, as published
                    step[i, k] = -learning_rate * gradient * least_slope
                if o < silence and k != label:  # nor this
                    step[i, k] = 0
        backward_block(x, layers, hidden, step, back)
        later = rows[visit + 1 : visit - place + _AHEAD]
        correct_ahead(x, hidden, inputs, later, sums[place + 1 :])
        n_used += 1
    return error, n_used
