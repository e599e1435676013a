"""Keeping novelty's reference true when the classes or the columns change.

Its rows are gone and can't be scored again. So drawn rows stand in for them, and show how far
the scores move.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from incremental.rehearsal.learner import Learner
from incremental.rehearsal.novelty import Reference, strangeness
from incremental.rehearsal.training import rows_like

STAND_INS = 250


def challenged(reference: Reference, before: NDArray, learner: Learner) -> Reference:
    """As if its rows had also been scored against the classes that had no rows `before`."""
    is_new = (before == 0) & (learner.sketch.class_rows > 0)
    if not (is_new.any() and len(reference)):
        return reference
    likelihoods = _stand_ins(learner, reference.classes)
    without = np.where(is_new, -1e30, likelihoods)
    return reference.moved(_scores(learner, without), _scores(learner, likelihoods))


def recalibrated(old: Learner, new: Learner, places: NDArray | None = None) -> Learner:
    """The learner that an edit has made, with a reference to suit. Class k became `places[k]`."""
    places = np.arange(old.sketch.n_classes) if places is None else places
    reference = old.reference[places[old.reference.classes] >= 0]
    if len(reference):
        sides = (old, reference.classes), (new, places[reference.classes])
        reference = reference.moved(*(_scores(own, _stand_ins(own, k)) for own, k in sides))
    return replace(new, reference=reference.regrouped(places))


def _stand_ins(learner: Learner, classes: NDArray) -> NDArray[np.float64]:
    """(n, C) The likelihoods of drawn rows, whose classes have the same shares as these."""
    labels = classes[np.arange(STAND_INS) * len(classes) // STAND_INS]
    rows = rows_like(learner.sketch, learner.encoding, labels, np.random.default_rng(len(classes)))
    return learner.summary.density.log_likelihoods(rows.vectors)


def _scores(learner: Learner, likelihoods: NDArray) -> NDArray[np.float64]:
    return strangeness(likelihoods + learner.heights, learner.sketch_opinion(likelihoods))
