"""Keeping novelty's reference true when the classes, the columns or the members change.

Its rows are gone, or have been learned. So drawn rows stand in for them, and show how far the
scores move.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from incremental.rehearsal.learner import Learner
from incremental.rehearsal.network import Network
from incremental.rehearsal.novelty import Reference
from incremental.rehearsal.training import rows_like

STAND_INS = 250
SETTLED = 0.9
"""A network that had learned this share of the rows hardly changes its scores."""


def with_network(reference: Reference, learner: Learner) -> Reference:
    """As if the network too had had a say in its scores."""
    if not len(reference):
        return reference
    drawn = learner.of_vectors(_stand_ins(learner, reference.classes))
    return reference.moved(*map(learner.strangeness, (drawn.without_network(), drawn)))


def retrained(learner: Learner, network: Network, known: NDArray) -> Learner:
    """With this network. If it has learned much, or a new rival, the reference follows it.

    `known` (C,) is the share of each class that the old one had learned.
    """
    new, classes = replace(learner, network=network), learner.reference.classes
    if not len(classes) or (known.all() and known[classes].mean() > SETTLED):
        return new
    drawn = _stand_ins(learner, classes)
    sides = learner.of_vectors(drawn).among(known > 0), new.of_vectors(drawn)
    return replace(new, reference=learner.reference.moved(*map(new.strangeness, sides)))


def recalibrated(old: Learner, new: Learner, places: NDArray | None = None) -> Learner:
    """The learner that an edit has made, with a reference to suit. Class k became `places[k]`."""
    places = np.arange(old.sketch.n_classes) if places is None else places
    reference = old.reference[places[old.reference.classes] >= 0]
    if len(reference):
        sides = (old, reference.classes), (new, places[reference.classes])
        reference = reference.moved(*(_usual_strangeness(*side) for side in sides))
    return replace(new, reference=reference.regrouped(places))


def _usual_strangeness(learner: Learner, classes: NDArray) -> NDArray[np.float64]:
    opinions = learner.of_vectors(_stand_ins(learner, classes))
    return learner.strangeness(opinions.among(learner.sketch.class_rows > 0))


def _stand_ins(learner: Learner, classes: NDArray) -> NDArray[np.float32]:
    """Drawn rows, whose classes have the same shares as these."""
    labels = classes[np.arange(STAND_INS) * len(classes) // STAND_INS]
    rows = rows_like(learner.sketch, learner.encoding, labels, np.random.default_rng(len(classes)))
    return rows.vectors
