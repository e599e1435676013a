"""Rehearsal: a batch's own rows teach the network, and drawn rows hold the rest in place."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from incremental.inputs.arrays import ratio
from incremental.rehearsal.encoding import Encoding
from incremental.rehearsal.grouping import LEAST_ROWS
from incremental.rehearsal.network import (
    STEP_ROWS,
    Examples,
    Network,
    class_offsets,
    rehearsal_targets,
)
from incremental.rehearsal.relevance import sketch_relevance
from incremental.rehearsal.sketch import Sketch

TRUST = 0.75
"""The previous network's share in a drawn row's target, for a class that it knew well."""
INERTIA = 0.85
"""The previous network's share in the new weights, if it knew every class well."""
SETTLING_STEPS = 8
"""The least in each epoch of a batch that brings a new class."""
LEAST_STEPS = 80
"""For such a batch in all, however few the epochs."""
FEW_ROWS = 16
"""A smaller batch is made up to this many imaginary rows, in the classes' usual shares."""
BARE_SPREAD = 0.25
"""On the common scale, for a class of too few rows to show one. Its draws would all be alike."""

_MOST_DRAWN_VALUES, _AFFORDABLE_DRAWS = 2**20, 512


class Rows(NamedTuple):
    vectors: NDArray[np.float32]
    labels: NDArray[np.intp]
    weights: NDArray[np.float64]

    def take(self, at: NDArray) -> "Rows":
        return Rows(self.vectors[at], self.labels[at], self.weights[at])

    def joined(self, other: "Rows") -> "Rows":
        labels = np.append(self.labels, other.labels)
        weights = np.append(self.weights, other.weights)
        return Rows(np.vstack([self.vectors, other.vectors]), labels, weights)


def n_steps(n_rows: float, news: float, n_epochs: int) -> int:
    """`news` is the largest share of any class that the network has yet to learn."""
    settling = SETTLING_STEPS * min(math.sqrt(news), 4 * news)  # a stray row needs next to none
    return math.ceil(max(n_epochs * max(n_rows / STEP_ROWS, settling), LEAST_STEPS * news))


def inertia(known: NDArray) -> float:
    """The old weights' share in the new ones, from the share (C,) of each class that was known."""
    return INERTIA * float(known.min()) ** 3


def batch_shares(masses: NDArray, n_rows: int, usual: NDArray) -> NDArray[np.float64]:
    """(C,) The classes' shares of a batch, up to a factor. A tiny one leans on the `usual` shares.

    Or else a lone row's class would be the only one in its softmax, and it would teach nothing.
    """
    return ratio(masses, masses.sum()) + max(FEW_ROWS / max(n_rows, 1) - 1, 0) * usual / usual.sum()


def draw_rows(sketch: Sketch, encoding: Encoding, n: int, rng: np.random.Generator) -> Rows:
    """Equally many of each class, and at least one."""
    present = np.unique(sketch.classes)
    return rows_like(sketch, encoding, np.repeat(present, -(-n // len(present))), rng)


def rows_like(
    sketch: Sketch, encoding: Encoding, labels: NDArray, rng: np.random.Generator
) -> Rows:
    """A drawn row of each of these classes."""
    (means, noise), bare = sketch.draw(labels, rng), sketch.class_rows[labels] < LEAST_ROWS
    noise[bare, encoding.plain] = rng.normal(noise[bare, encoding.plain], BARE_SPREAD)
    return Rows(encoding.realized(means, noise, rng), labels, np.ones(len(labels)))


def rehearsed(
    network: Network,
    sketch: Sketch,
    encoding: Encoding,
    real: Rows,
    known: NDArray,
    steps: int,
    rng: np.random.Generator,
    verbose: bool = False,
) -> Network:
    """`known` (C,) is the share of each class's rows that the network has learned before."""
    n_real, n_classes = len(real.labels), len(known)
    most = max(_MOST_DRAWN_VALUES // (len(network.layers[0]) + n_classes), _AFFORDABLE_DRAWS)
    drawn = draw_rows(sketch, encoding, min((steps + 1) * STEP_ROWS // 2, most), rng)
    inputs = network.inputs(np.vstack([real.vectors, drawn.vectors]), encoding)

    previous = softmax(network.logits(inputs[n_real:]) + class_offsets(known > 0), axis=1)
    targets = np.zeros((len(inputs), n_classes), dtype=np.float32)
    targets[np.arange(n_real), real.labels] = 1
    targets[n_real:] = rehearsal_targets(drawn.labels, previous, TRUST * known)

    # A class comes up as often as the root of its weight: rare ones enough, and not too often.
    masses = np.sqrt(np.bincount(real.labels, real.weights, n_classes))
    chances = ratio(real.weights, masses[real.labels] * masses.sum())
    a_step = min(n_real, STEP_ROWS)
    own = rng.choice(n_real, (steps, a_step), p=chances)
    order = np.hstack([own, rng.integers(n_real, len(inputs), (steps, STEP_ROWS))])
    shares = batch_shares(masses, n_real, sketch.class_weights)
    offsets = class_offsets(shares), class_offsets(sketch.n_clusters > 0)
    by_place = np.repeat(offsets, [a_step, STEP_ROWS], axis=0)
    relevance, n_rows = sketch_relevance(sketch), sketch.rows.sum()
    examples = Examples(inputs, targets, order, by_place, relevance, n_rows)
    return network.trained(examples, encoding, verbose).averaged(network, inertia(known))
