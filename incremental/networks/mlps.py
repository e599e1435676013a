"""A group of small logistic networks, and their training."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from incremental.compiled import compiled
from incremental.inputs.arrays import rearranged
from incremental.inputs.caching import Caching, cached_property
from incremental.networks import row_loop

# Python sees Ctrl-C only between calls of the compiled loop, so each call visits this many weights.
_WEIGHTS_A_CALL = 2**28
_WEAKEST_DIRECTION = 1e-3  # weaker ones would be fitted with huge weights


@dataclass(frozen=True)
class Networks(Caching):
    """M networks with D inputs, H hidden nodes and C outputs. Last columns are biases."""

    hidden_weights: NDArray[np.float64]
    """(M, H, D + 1)"""
    output_weights: NDArray[np.float64]
    """(M, C, H + 1)"""

    @classmethod
    def random(
        cls, count: int, n_inputs: int, n_hidden: int, n_classes: int, rng: np.random.Generator
    ) -> "Networks":
        """Uniform weights within ±1/√(fan-in), so that no node starts saturated."""
        hidden = rng.uniform(-1, 1, (count, n_hidden, n_inputs + 1)) / np.sqrt(n_inputs + 1)
        output = rng.uniform(-1, 1, (count, n_classes, n_hidden + 1)) / np.sqrt(n_hidden + 1)
        return cls(hidden, output)

    @classmethod
    def none(cls, n_inputs: int, n_hidden: int, n_classes: int) -> "Networks":
        """No networks yet, but their shape."""
        return cls.random(0, n_inputs, n_hidden, n_classes, np.random.default_rng(0))

    def fresh(self, count: int, rng: np.random.Generator) -> "Networks":
        """New random networks of this shape."""
        _, n_hidden, n_columns = self.hidden_weights.shape
        return Networks.random(count, n_columns - 1, n_hidden, self.n_classes, rng)

    @property
    def n_classes(self) -> int:
        return self.output_weights.shape[1]

    def __len__(self) -> int:
        return len(self.hidden_weights)

    def __getitem__(self, members: NDArray | list[int] | slice) -> "Networks":
        return Networks(*(array[members] for array in self._arrays()))

    def joined(self, others: "Networks") -> "Networks":
        return Networks(*map(np.concatenate, zip(self._arrays(), others._arrays(), strict=True)))

    def replaced(self, members: NDArray | list[int], others: "Networks") -> "Networks":
        arrays = [array.copy() for array in self._arrays()]
        for array, new in zip(arrays, others._arrays(), strict=True):
            array[members] = new
        return Networks(*arrays)

    def take_classes(self, source: NDArray, new_bias: float = 0) -> "Networks":
        """A new class's output node has zero weights: by default it gives ½ until it is trained."""
        output_weights = rearranged(self.output_weights, source, axis=1)
        output_weights[:, source < 0, -1] = new_bias
        return replace(self, output_weights=output_weights)

    def joined_classes(self, groups: NDArray, inputs: NDArray) -> "Networks":
        """One output node for each group, fitted to its classes' largest sum on these inputs."""
        joined = self.take_classes(np.unique(groups, return_index=True)[1])
        for first, old, new in zip(
            self.hidden_weights, self.output_weights, joined.output_weights, strict=True
        ):
            hidden = np.column_stack(
                [expit(inputs @ first[:, :-1].T + first[:, -1]), np.ones(len(inputs))]
            )
            for group in np.flatnonzero(np.bincount(groups) > 1):
                sums = (hidden @ old[groups == group].T).max(axis=1)
                new[group] = np.linalg.lstsq(hidden, sums, rcond=_WEAKEST_DIRECTION)[0]
        return joined

    def take_inputs(self, source: NDArray, usual: NDArray) -> "Networks":
        """Input j was input `source[j]`, or is new. One that goes is held at its `usual` value."""
        old = self.hidden_weights
        weights = rearranged(old, np.append(source, old.shape[2] - 1), axis=2)
        gone = np.setdiff1d(np.arange(len(usual)), source)
        weights[..., -1] += old[..., gone] @ usual[gone]
        return replace(self, hidden_weights=weights)

    def amplified(self, gains: NDArray) -> "Networks":
        """With each input's weights multiplied by its gain (D,)."""
        return replace(self, hidden_weights=self.hidden_weights * np.append(gains, 1))

    def rescaled(self, slope: NDArray, offset: NDArray, n_inputs: int) -> "Networks":
        """The same functions of new inputs, where old = slope × new + offset in the first columns.

        Inputs beyond the old ones start with weight 0.
        """
        old = np.ascontiguousarray(self.hidden_weights)
        return Networks(_rescaled(old, slope, offset, n_inputs), self.output_weights)

    def outputs(self, inputs: NDArray) -> NDArray[np.float64]:
        """(M, n, C)"""
        return row_loop.forward_rows(self._layers, np.ascontiguousarray(inputs, dtype=float))

    @cached_property
    def _layers(self) -> row_loop.Layers:
        return _as_layers(self)

    def _arrays(self) -> tuple[NDArray, NDArray]:
        return self.hidden_weights, self.output_weights


@compiled
def _rescaled(old: NDArray, slope: NDArray, offset: NDArray, n_inputs: int) -> NDArray:
    weights = np.zeros((old.shape[0], old.shape[1], n_inputs + 1))
    for network in range(old.shape[0]):
        for node in range(old.shape[1]):
            given, found, shift = old[network, node], weights[network, node], 0.0
            for j in range(len(slope)):
                found[j], shift = given[j] * slope[j], shift + given[j] * offset[j]
            for j in range(len(slope), len(given) - 1):
                found[j] = given[j]
            found[-1] = given[-1] + shift
    return weights


def _as_layers(networks: Networks) -> row_loop.Layers:
    """A copy of the weights as the compiled loops take them."""
    return row_loop.Layers(*row_loop.laid_out(*map(np.ascontiguousarray, networks._arrays())))


def _from_layers(layers: row_loop.Layers) -> Networks:
    first, second, bias = layers
    count, _, n_hidden = second.shape
    hidden = first.T[: count * n_hidden].copy().reshape(count, n_hidden, len(first))
    return Networks(hidden, np.concatenate([second, bias[..., None]], axis=2))


@dataclass(frozen=True)
class Training:
    """Trained networks, with each epoch's mean error and the number of rows that it trained on."""

    networks: Networks
    errors: tuple[float, ...]
    rows_used: tuple[int, ...]


def train_networks(
    networks: Networks,
    inputs: NDArray,
    labels: NDArray,
    epochs: Iterable[NDArray],
    rng: np.random.Generator,
    *,
    fixed_outputs: NDArray | None = None,
    share_ratios: NDArray | None = None,
    diversity: float,
    learning_rate: float | NDArray,
    stop_error: float,
    least_slope: float = 0,
    silence: float = 0,
) -> Training:
    """Train copies of the networks together, by negative correlation learning.

    `epochs` yields the rows to visit in each epoch, in order. `fixed_outputs` (F, n, C) are those
    of members that count in the ensemble's mean but are not trained. `share_ratios` (C,) is
    r_k / min r of DyS; without it every row is used. Training stops after an epoch whose error is
    at most `stop_error`: half the squared error of the networks' mean output, summed over classes
    and averaged over the rows visited. `learning_rate` is one rate, or one for each epoch.
    An output node's slope o(1 − o) counts as at least `least_slope`. The node of a wrong class
    takes no step while its output is below `silence`.
    """
    count, n_classes = len(networks), networks.n_classes
    fixed = np.zeros((0, len(inputs), n_classes)) if fixed_outputs is None else fixed_outputs
    layers, rows_in = _as_layers(networks), np.ascontiguousarray(inputs, dtype=float)
    examples = row_loop.Examples(
        rows_in, labels.astype(np.intp), fixed.sum(axis=0), count + len(fixed)
    )
    ratios = np.zeros(n_classes) if share_ratios is None else share_ratios.astype(float)
    schedule = np.atleast_1d(learning_rate).astype(float)
    rows_a_call = 1 + _WEIGHTS_A_CALL // (layers.first.size + layers.second.size)
    errors, rows_used = [], []
    for epoch, rows in enumerate(epochs):
        rate = schedule[min(epoch, len(schedule) - 1)]
        rates = row_loop.Rates(ratios, *map(float, (diversity, rate, least_slope, silence)))
        draws, error, n_used = rng.random(len(rows)), 0.0, 0
        for start in range(0, len(rows), rows_a_call):
            visits = rows[start : start + rows_a_call], draws[start : start + rows_a_call]
            part = row_loop.train_rows(layers, examples, rates, *visits)
            error, n_used = error + part[0], n_used + part[1]
        errors.append(error / len(rows))
        rows_used.append(n_used)
        if errors[-1] <= stop_error:
            break
    return Training(_from_layers(layers), tuple(errors), tuple(rows_used))
