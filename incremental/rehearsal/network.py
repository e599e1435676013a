"""One network of two hidden layers, and how it trains on real and drawn rows together."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from incremental.inputs.arrays import rearranged
from incremental.rehearsal.density import blocks
from incremental.rehearsal.encoding import Encoding
from incremental.rehearsal.scales import SHARES
from incremental.rehearsal.whitening import inverse_root

RAMPS = 256
"""In all. The number columns share them."""
STEP_ROWS = 128
"""Real rows in a step, and as many drawn ones."""
FIRST_RATE, RATE = 0.06, 0.006
"""The first layer's step, in deviations of a hidden node's input; and Adam's, for the others."""
DECAY = 0.003
"""Of all weights, in a step at full pace."""
LEAST_DAMPING = 0.1
ROWS_A_COLUMN = 20
"""With far fewer, the inputs are hardly whitened."""
SCOUTS = 1 / 8
"""The share of the first layer's nodes that learn from every input at full pace."""
ABSENT = -1e4
"""The offset of a class that has no row."""


def ramps(scaled: NDArray, edges: NDArray) -> NDArray:
    """(n, p, R) Each rises from −½ to ½ as a number crosses a span of its edges (p, R + 1)."""
    widths = np.maximum(np.diff(edges), 1e-6)
    return np.asarray(np.clip((scaled[:, :, None] - edges[:, :-1] - 1e-5) / widths, 0, 1) - 0.5)


def class_offsets(masses: NDArray) -> NDArray[np.float32]:
    """(C,) Added to the logits in training: the log of each class's share of the rows.

    The network then learns odds under equal priors, and an absent class is not pushed down.
    """
    logs = np.log(np.maximum(masses / (masses.sum() or 1), np.finfo(float).tiny))
    return np.where(masses > 0, logs, ABSENT).astype(np.float32)


def rehearsal_targets(labels: NDArray, previous: NDArray, trust: NDArray) -> NDArray[np.float32]:
    """(n, C) For drawn rows: the `previous` network's probabilities as far as it is trusted on
    their class, and for the rest the class that they were drawn from.
    """
    targets = trust[labels, None] * previous
    targets[np.arange(len(labels)), labels] += 1 - trust[labels]
    return np.asarray(targets, dtype=np.float32)


def damping(n_columns: float, n_rows: float) -> float:
    """Whitening magnifies no direction whose variance is far under this share of the mean.

    Among few rows, most directions are faint by chance, and a new row is not faint along them.
    """
    return LEAST_DAMPING + ROWS_A_COLUMN * n_columns / max(n_rows, 1)


def input_paces(relevance: NDArray, n_hidden: int) -> NDArray[np.float32]:
    """(inputs, nodes) The factor on each first-layer weight's gradient.

    An idle input is learned slowly. The scouts can still find those that matter only together.
    """
    is_scout = np.arange(n_hidden) < SCOUTS * n_hidden
    return np.where(is_scout, 1, relevance[:, None] ** 2).astype(np.float32)


def activations(layers: list[NDArray] | tuple[NDArray, ...], inputs: NDArray) -> list[NDArray]:
    """The inputs, each hidden layer's outputs, and the logits."""
    found = [inputs]
    for weights in layers[:-1]:
        found.append(np.maximum(found[-1] @ weights, 0))
    return [*found, found[-1] @ layers[-1]]


def gradients(
    layers: list[NDArray], inputs: NDArray, targets: NDArray, offsets: NDArray
) -> list[NDArray]:
    """Of the summed cross-entropy of softmax(logits + offsets), for each layer."""
    *outputs, logits = activations(layers, inputs)
    logits = np.asfortranarray(logits + offsets)  # sums of few columns are slow
    # The floor keeps denormal numbers, which are slow, out of the products.
    odds = np.exp(np.maximum(logits - logits.max(axis=1, keepdims=True), -30))
    errors = odds / odds.sum(axis=1, keepdims=True) - targets
    found = [outputs[-1].T @ errors]
    for weights, output, below in zip(layers[:0:-1], outputs[:0:-1], outputs[-2::-1], strict=True):
        errors = errors @ weights.T
        errors *= output > 0
        found.append(below.T @ errors)
    return found[::-1]


class Examples(NamedTuple):
    """What a network trains on. Line t of `steps` lists the rows of step t."""

    inputs: NDArray[np.float32]
    targets: NDArray[np.float32]
    steps: NDArray[np.intp]
    offsets: NDArray[np.float32]
    """For each place in a step, and each class."""
    relevance: NDArray[np.float32]
    """Of each entry of the vectors that the inputs were made from."""
    n_rows: float
    """The real ones that all these rest on."""


@dataclass(frozen=True)
class Network:
    layers: tuple[NDArray[np.float32], ...]
    """Its only bias is an input that is always 1."""
    n_ramps: int
    """For each plain number."""

    @classmethod
    def initial(
        cls, encoding: Encoding, n_hidden: int, n_classes: int, rng: np.random.Generator
    ) -> "Network":
        n_ramps = ramps_a_column(len(encoding.scales.knots))
        sizes = 1 + encoding.width + n_ramps * len(encoding.scales.knots), n_hidden, n_hidden
        hidden = (rng.standard_normal(s, np.float32) / s[0] ** 0.5 for s in pairwise(sizes))
        return cls((*hidden, np.zeros((n_hidden, n_classes), dtype=np.float32)), n_ramps)

    def inputs(self, vectors: NDArray, encoding: Encoding) -> NDArray[np.float32]:
        span = (len(SHARES) - 1) / max(self.n_ramps, 1)
        knots = [round(span * edge) for edge in range(self.n_ramps + 1)]
        rising = ramps(vectors[:, encoding.plain], encoding.scales.levels[:, knots].astype("f"))
        flat = rising.reshape(len(vectors), rising.shape[1] * self.n_ramps)
        return np.hstack([np.ones((len(vectors), 1), dtype=np.float32), vectors, flat])

    def logits(self, inputs: NDArray) -> NDArray[np.float32]:
        return activations(self.layers, inputs)[-1]

    def trained(self, examples: Examples, encoding: Encoding, verbose: bool = False) -> "Network":
        """The first layer takes steps of one length on whitened inputs. The others use Adam."""
        white, first, whiteners = examples.inputs.copy(), self.layers[0].copy(), []
        worths = np.ones(len(first))
        worths[1 : 1 + encoding.n_slots] = encoding.slot_worth  # or whitening would restore them
        share = damping(encoding.n_dimensions + len(encoding.category_columns), examples.n_rows)
        for at in blocks(len(first)):
            moment = _damped_moment(white[:, at], share / float(worths[at].mean()))
            whiteners.append(whitener := inverse_root(moment))
            white[:, at], first[at] = white[:, at] @ whitener.T, whitener @ (moment @ first[at])
        of_ramps = examples.relevance[encoding.plain].repeat(self.n_ramps)
        paces = input_paces(np.concatenate([[1], examples.relevance, of_ramps]), first.shape[1])
        layers = [first, *(weights.copy() for weights in self.layers[1:])]
        momenta, squares = ([np.zeros_like(weights) for weights in layers] for _ in range(2))
        for t, rows in enumerate(tqdm(examples.steps, unit="step", disable=not verbose)):
            pace = 1 - t / len(examples.steps)
            slopes = gradients(layers, white[rows], examples.targets[rows], examples.offsets)
            slopes[0] *= paces
            for weights, momentum, slope in zip(layers, momenta, slopes, strict=True):
                weights *= 1 - pace * DECAY
                momentum *= 0.9
                momentum += slope
            length = pace * FIRST_RATE * first.shape[1] ** 0.5
            first -= length / (float(np.linalg.norm(momenta[0])) + 1e-3) * momenta[0]
            rate = pace * RATE * (1 - 0.99 ** (t + 1)) ** 0.5
            for k in range(1, len(layers)):
                squares[k] *= 0.99
                squares[k] += slopes[k] ** 2 + 1e-10
                layers[k] -= rate * momenta[k] / (np.sqrt(squares[k]) + 1e-3)
        for at, whitener in zip(blocks(len(first)), whiteners, strict=True):
            first[at] = whitener.T @ first[at]
        return replace(self, layers=tuple(layers))

    def silenced(self) -> "Network":
        return replace(self, layers=(*self.layers[:-1], 0 * self.layers[-1]))

    def averaged(self, other: "Network", share: float) -> "Network":
        """With this share of the other's weights."""
        pairs = zip(self.layers, other.layers, strict=True)
        return replace(self, layers=tuple(own + share * (theirs - own) for own, theirs in pairs))

    def carried(self, old: NDArray, new: NDArray) -> "Network":
        """For inputs on other scales: by least squares, the `new` give what the `old` gave."""
        first = self.layers[0].copy()
        for at in blocks(len(first)):
            missing = new[:, at].T @ ((old[:, at] - new[:, at]) @ first[at]) / len(new)
            whitener = inverse_root(_damped_moment(new[:, at], LEAST_DAMPING))
            first[at] += whitener.T @ (whitener @ missing)
        return replace(self, layers=(first, *self.layers[1:]))

    def take_classes(self, source: NDArray) -> "Network":
        return replace(
            self, layers=(*self.layers[:-1], rearranged(self.layers[-1], source, axis=1))
        )

    def take_columns(self, source: NDArray, old: Encoding, new: Encoding) -> "Network":
        """`source` is that of each entry of the vectors. A new input starts with no effect."""
        plain = source[new.plain, None] - old.n_slots
        of_ramps = np.where(
            plain < 0, -1, old.width + plain * self.n_ramps + np.arange(self.n_ramps)
        )
        inputs = np.append(source, of_ramps)
        first = rearranged(self.layers[0], np.append(0, np.where(inputs < 0, -1, inputs + 1)))
        return replace(self, layers=(first, *self.layers[1:]))


def ramps_a_column(n_plain: int) -> int:
    """A single ramp would only repeat its number."""
    share = min(RAMPS // max(n_plain, 1), len(SHARES) - 1)
    return share * (share > 1)


def _damped_moment(inputs: NDArray, share: float) -> NDArray[np.float32]:
    """The second moment of some inputs, with this share of their mean square on its diagonal."""
    sample = inputs[:: 1 + len(inputs) // 2048]
    moment = sample.T @ sample / len(sample)
    moment[np.diag_indices_from(moment)] += share * moment.diagonal().mean() + 1e-6
    return np.asarray(moment)
