"""Handing on what a network knows, after a change that no batch brought.

A network has learned more from the real rows than the sketch has kept of them. So its successor
learns its answers on drawn rows, and not the classes that those were drawn from.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from incremental.rehearsal.learner import Learner
from incremental.rehearsal.network import STEP_ROWS, Examples, class_offsets, rehearsal_targets
from incremental.rehearsal.relevance import sketch_relevance
from incremental.rehearsal.training import n_steps, rows_like

EPOCH_STEPS, LEAST_EPOCHS = 60, 4
"""The successor trains for at most these steps in each of at least these epochs."""
DOUBTED_ROWS = 30
"""On a class of this many rows, a network's answer and a drawn row's own class count alike."""

_DRAWS, _MOST_VALUES = (512, 2**15), 2**23


class Answers(NamedTuple):
    """Drawn rows, and a network's probabilities for them."""

    vectors: NDArray[np.float32]
    chances: NDArray[np.float32]


def drawn_answers(learner: Learner, shares: NDArray, rng: np.random.Generator) -> Answers:
    """Each class comes up as often as its share (C,) of the class that it will be part of."""
    network, encoding = learner.network, learner.encoding
    n = np.clip(_MOST_VALUES // (encoding.width + len(shares)), *_DRAWS)
    labels = np.arange(len(shares)).repeat(np.ceil(n * shares / len(shares)).astype(int))
    vectors = rows_like(learner.sketch, encoding, labels, rng).vectors
    logits = network.logits(network.inputs(vectors, encoding))
    chances = softmax(logits + class_offsets(shares), axis=1)
    trust = learner.sketch.class_rows / (learner.sketch.class_rows + DOUBTED_ROWS)
    return Answers(vectors, rehearsal_targets(labels, chances, trust))


def distilled(
    learner: Learner, answers: Answers, max_epochs: int, rng: np.random.Generator
) -> Learner:
    """With its network trained to give these answers."""
    network, sketch, n_epochs = learner.network, learner.sketch, max(max_epochs, LEAST_EPOCHS)
    steps = min(EPOCH_STEPS * n_epochs, n_steps(round(sketch.rows.sum()), 1, 2 * n_epochs))
    inputs = network.inputs(answers.vectors, learner.encoding)
    order = rng.integers(len(inputs), size=(steps, STEP_ROWS))
    offsets = class_offsets(sketch.n_clusters > 0)
    relevance, n_rows = sketch_relevance(sketch), sketch.rows.sum()
    examples = Examples(inputs, answers.chances, order, offsets, relevance, n_rows)
    return replace(learner, network=network.trained(examples, learner.encoding))
