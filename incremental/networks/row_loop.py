"""The compiled loop that trains networks row by row.

A fresh process has to compile it. So it has plain loops and no array expressions, which numba
is slow to compile.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from incremental.compiled import compiled
from incremental.networks.dys import sampling_probability
from incremental.networks.ncl import ncl_gradient

AHEAD = 24
"""Rows whose sums are computed in one matrix product. A multiple of four."""

_TAYLOR = tuple(1 / math.factorial(power) for power in range(9, -1, -1))


class Layers(NamedTuple):
    """The weights of M networks, and their nodes' values for the row in hand."""

    first: NDArray
    """(D + 1, M H) All hidden weights side by side, for long inner loops."""
    second: NDArray
    """(M, C, H)"""
    bias: NDArray
    """(M, C)"""
    grouped: NDArray
    """(G, W, M H) A view of `first` that starts with the p numbers' weights, in G groups."""
    waiting: NDArray
    """(G, AHEAD, W) The numbers of the visit in hand and of the next few; then zeros."""
    sums: NDArray
    """(G, AHEAD, M H) What each group of those numbers brings to the hidden nodes."""
    picked: NDArray
    """(AHEAD,) The rows whose steps the numbers' weights have yet to take."""
    steps: NDArray
    """(AHEAD, M H) Those steps, at the hidden nodes' sums; then zeros."""
    hidden: NDArray
    """(M, H)"""
    output: NDArray
    """(M, C)"""
    all_hidden: NDArray
    """(M H,) A flat view of `hidden`."""
    all_output: NDArray
    """(M C,) A flat view of `output`."""
    mean: NDArray
    """(C,) The output of the whole ensemble."""
    back: NDArray
    """(H,) Room for the step at one network's hidden values."""


class Rows(NamedTuple):
    """The rows to train on."""

    numbers: NDArray
    """(n, p) The first inputs."""
    ones: NDArray
    """(n, q) Which other inputs are 1: a category of each column. -1 is none."""
    labels: NDArray
    fixed_sum: NDArray
    """(n, C) The summed outputs of the members that are not being trained."""
    n_members: int
    """Those included."""


def squash(values: NDArray) -> None:
    """The logistic function in place, to 12 digits.

    exp(z) = exp(z / 256)^256 by a series vectorizes; libm's does not.
    """
    for i in range(values.size):
        z = values[i]
        z = (40.0 if z < -40 else -40.0 if z > 40 else -z) / 256
        power = 0.0
        for coefficient in _TAYLOR:
            power = power * z + coefficient
        for _ in range(8):
            power *= power
        values[i] = 1 / (1 + power)


def sum_ahead(layers: Layers, rows: Rows, visits: NDArray, start: int, stop: int) -> None:
    """Fill `sums` for these visits."""
    waiting, width = layers.waiting, layers.waiting.shape[2]
    for group in range(len(waiting)):
        for place in range(stop - start):
            numbers = rows.numbers[visits[start + place], group * width : (group + 1) * width]
            for j in range(len(numbers)):
                waiting[group, place, j] = numbers[j]
        np.dot(waiting[group], layers.grouped[group], layers.sums[group])


def correct_ahead(layers: Layers, rows: Rows, row: int, later: int, place: int) -> None:
    """A step on `row` moves the sums of a later one by the two rows' dot product times the step."""
    overlap = 0.0
    for j in range(rows.numbers.shape[1]):
        overlap += rows.numbers[row, j] * rows.numbers[later, j]
    for node in range(layers.all_hidden.size):
        layers.sums[0, place, node] += overlap * layers.all_hidden[node]


def forward_pass(layers: Layers, rows: Rows, row: int, place: int) -> None:
    """Fill `hidden` and `output`, for the row at this place of `sums`."""
    first, second, bias, sums = layers.first, layers.second, layers.bias, layers.sums
    hidden, output = layers.hidden, layers.output
    all_hidden, all_output = layers.all_hidden, layers.all_output
    for node in range(all_hidden.size):
        all_hidden[node] = first[-1, node] + sums[0, place, node]
    for group in range(1, len(sums)):
        for node in range(all_hidden.size):
            all_hidden[node] += sums[group, place, node]
    for j in range(rows.ones.shape[1]):
        column = rows.ones[row, j]
        if column >= 0:
            for node in range(all_hidden.size):
                all_hidden[node] += first[column, node]
    squash(all_hidden)
    for i in range(second.shape[0]):
        for k in range(second.shape[1]):
            total = bias[i, k]
            for h in range(second.shape[2]):
                total += second[i, k, h] * hidden[i, h]
            output[i, k] = total
    squash(all_output)


def backward_pass(layers: Layers, rows: Rows, row: int) -> None:
    """Move all weights but the numbers', once `output` holds the steps at the output nodes' sums.

    `hidden` is left holding the steps at the hidden nodes' sums.
    """
    first, second, bias, hidden = layers.first, layers.second, layers.bias, layers.hidden
    at_output, at_hidden, back = layers.output, layers.all_hidden, layers.back
    for i in range(second.shape[0]):
        for k in range(second.shape[1]):
            step = at_output[i, k]
            bias[i, k] += step
            for h in range(back.size):
                back[h] += step * second[i, k, h]
                second[i, k, h] += step * hidden[i, h]
        for h in range(back.size):
            hidden[i, h] *= back[h] * (1 - hidden[i, h])
            back[h] = 0.0
    for node in range(at_hidden.size):
        first[-1, node] += at_hidden[node]
    for j in range(rows.ones.shape[1]):
        column = rows.ones[row, j]
        if column >= 0:
            for node in range(at_hidden.size):
                first[column, node] += at_hidden[node]


def catch_up(layers: Layers, rows: Rows, n_steps: int) -> None:
    """Move the numbers' weights. Four steps at once share the cost of reading and writing them."""
    first, steps, picked, x = layers.first, layers.steps, layers.picked, rows.numbers
    for at in range(0, n_steps, 4):
        a, b, c, d = picked[at], picked[at + 1], picked[at + 2], picked[at + 3]
        for j in range(x.shape[1]):
            values = x[a, j], x[b, j], x[c, j], x[d, j]
            for node in range(first.shape[1]):
                total = first[j, node]
                for u in range(4):
                    total += values[u] * steps[at + u, node]
                first[j, node] = total
    for at in range(n_steps):
        for node in range(steps.shape[1]):
            steps[at, node] = 0.0


@compiled
def train_rows(
    layers: Layers,
    rows: Rows,
    visits: NDArray,
    draws: NDArray,
    class_shares: NDArray,
    diversity: float,
    learning_rate: float,
    answers: NDArray,
) -> int:
    """Visit these rows in order, and train on those that DyS picks. Returns how many it picked.

    `answers` receives the networks' mean output at each visit.
    """
    output, mean, n_used, n_steps = layers.output, layers.mean, 0, 0
    n_networks, n_classes = output.shape
    for visit in range(visits.size):
        row, place = visits[visit], visit % AHEAD
        label, stop = rows.labels[row], min(visit - place + AHEAD, visits.size)
        if place == 0:
            catch_up(layers, rows, n_steps)
            sum_ahead(layers, rows, visits, visit, stop)
            n_steps = 0
        forward_pass(layers, rows, row, place)
        for k in range(n_classes):
            total = 0.0
            for i in range(n_networks):
                total += output[i, k]
            answers[visit, k] = total / n_networks
            mean[k] = (total + rows.fixed_sum[row, k]) / rows.n_members
        if draws[visit] >= sampling_probability(mean, label, class_shares):
            continue
        for i in range(n_networks):
            for k in range(n_classes):
                o, target = output[i, k], 1.0 if k == label else 0.0
                gradient = ncl_gradient(o, mean[k], target, diversity)
                output[i, k] = -learning_rate * gradient * o * (1 - o)
        backward_pass(layers, rows, row)
        for later in range(visit + 1, stop):
            correct_ahead(layers, rows, row, visits[later], later % AHEAD)
        layers.picked[n_steps] = row
        for node in range(layers.all_hidden.size):
            layers.steps[n_steps, node] = layers.all_hidden[node]
        n_used, n_steps = n_used + 1, n_steps + 1
    catch_up(layers, rows, n_steps)
    return n_used
