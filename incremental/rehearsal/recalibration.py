"""Keeping novelty's reference true when the classes, the columns or the members change.

Its rows are gone, or have been learned. So drawn rows stand in for them, and show how far the
scores move.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from incremental.rehearsal.learner import Learner, Opinions, network_opinion
from incremental.rehearsal.network import Network
from incremental.rehearsal.novelty import Reference
from incremental.rehearsal.training import SETTLING_STEPS, rows_like

STAND_INS = 160


def with_network(
    learner: Learner, network: Network, steps: int, known: NDArray, fresh: Reference
) -> Learner:
    """Novelty's scores follow it: the `fresh` ones, which had no network, and the earlier ones.

    A few `steps` hardly change a network that had `known` (C,) nearly all of each class.
    """
    new, old = replace(learner, network=network), learner.reference
    if steps >= SETTLING_STEPS or known.mean() < 0.9:
        old = _caught_up(old, learner.network, known > 0, new)
    fresh = _caught_up(fresh, network.silenced(), new.sketch.class_rows > 0, new)
    return replace(new, reference=old + fresh)


def _caught_up(
    reference: Reference, network: Network, classes: NDArray, learner: Learner
) -> Reference:
    """As the learner would score rows that were scored with this network, among these classes."""
    if not len(reference):
        return reference
    now = _stand_ins(learner, reference.classes)
    logs = np.dstack([network_opinion(network, now.vectors, learner.encoding), now.logs[:, :, 1]])
    return reference.moved(*map(learner.strangeness, (now._replace(logs=logs).among(classes), now)))


def recalibrated(old: Learner, new: Learner) -> Learner:
    """The learner that an edit has made, with a reference to suit."""
    if len(reference := old.reference):
        sides = (own.strangeness(_stand_ins(own, reference.classes)) for own in (old, new))
        reference = reference.moved(*sides)
    return replace(new, reference=reference)


def reclassed(old: Learner, new: Learner, places: NDArray) -> Learner:
    """The same, where class k became `places[k]`, or went if that is -1.

    Both learners score the old one's draws. A joined class fits real rows worse than its parts did,
    and draws from it would not show that.
    """
    if len(reference := old.reference[places[old.reference.classes] >= 0]):
        drawn = _stand_ins(old, reference.classes)
        again = new.of_vectors(drawn.vectors)
        reference = reference.moved(old.strangeness(drawn), new.strangeness(again))
    return replace(new, reference=reference.regrouped(places))


def _stand_ins(learner: Learner, classes: NDArray) -> Opinions:
    """Of drawn rows, whose classes have the same shares as these."""
    labels = classes[np.arange(STAND_INS) * len(classes) // STAND_INS]
    rows = rows_like(learner.sketch, learner.encoding, labels, np.random.default_rng(len(classes)))
    return learner.of_vectors(rows.vectors).among(learner.sketch.class_rows > 0)
