"""A group of small logistic networks."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from incremental.inputs.arrays import rearranged
from incremental.inputs.moments import Moments
from incremental.inputs.table import Table
from incremental.networks.ncl import forward

Inputs = Any
"""(n, D) An array, or what `network_inputs` gives."""

_WEAKEST_DIRECTION = 1e-3  # weaker ones would be fitted with huge weights


def network_inputs(moments: Moments, table: Table) -> Inputs:
    """`moments.inputs(table)`, but sparse if it has categories, so that their number is no cost.

    Every row has one entry for each of the table's columns.
    """
    numbers = moments.inputs(Table.of_numbers(table.numbers))
    if not table.n_categories:
        return numbers
    values = np.hstack([numbers, table.codes >= 0])
    n_rows, n_numbers = numbers.shape
    columns = np.hstack([np.indices(numbers.shape)[1], n_numbers + np.maximum(table.codes, 0)])
    starts = np.arange(n_rows + 1) * values.shape[1]
    return csr_array((values.ravel(), columns.ravel(), starts), (n_rows, table.width))


@dataclass(frozen=True)
class Networks:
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

    def joined_classes(self, groups: NDArray, inputs: Inputs) -> "Networks":
        """One output node for each group, fitted to its classes' largest sum on these inputs."""
        joined = self.take_classes(np.unique(groups, return_index=True)[1])
        for first, old, new in zip(
            self.hidden_weights, self.output_weights, joined.output_weights, strict=True
        ):
            hidden = np.insert(forward(inputs, first, old)[0], len(first), 1, axis=1)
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

    def rescaled(self, slope: NDArray, offset: NDArray, n_inputs: int) -> "Networks":
        """The same functions of new inputs, where old = slope × new + offset in the first columns.

        Inputs beyond the old ones start with weight 0.
        """
        old, n_scaled = self.hidden_weights, len(slope)
        weights = np.zeros((*old.shape[:2], n_inputs + 1))
        weights[..., : old.shape[2] - 1] = old[..., :-1]
        weights[..., :n_scaled] *= slope
        weights[..., -1] = old[..., -1] + old[..., :n_scaled] @ offset
        return replace(self, hidden_weights=weights)

    def outputs(self, inputs: Inputs) -> NDArray[np.float64]:
        """(M, n, C)"""
        outputs = np.empty((len(self), inputs.shape[0], self.n_classes))
        for i, weights in enumerate(zip(*self._arrays(), strict=True)):
            outputs[i] = forward(inputs, *weights)[1]
        return outputs

    def _arrays(self) -> tuple[NDArray, NDArray]:
        return self.hidden_weights, self.output_weights
