"""Self-training: a student learns the teacher's pseudo-labels beside the true labels.

The teacher is the default learner, and has only the true ones. The student never guesses, so its
mistakes are not fed back.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from incremental.inputs.arrays import rearranged
from incremental.inputs.batch import CheckedBatch
from incremental.inputs.labels import UNLABELED
from incremental.rehearsal.coordinates import with_first_values
from incremental.rehearsal.copies import without_copies
from incremental.rehearsal.guessing import Guesses, guessed
from incremental.rehearsal.learner import Learner, Summary, tempered
from incremental.rehearsal.learning import Settings, learn
from incremental.rehearsal.memory import Memory

GUESS_WEIGHT = 0.15
"""Of a pseudo-label beside a true one. At 1, wrong guesses swamp a rare class's few labels."""


def self_trained(
    before: Memory, after: Memory, batch: CheckedBatch, settings: Settings, rng: np.random.Generator
) -> tuple[Memory, Guesses]:
    """Takes the memory from before and after the teacher had the batch's labeled rows."""
    # Or else a column that has come only in unlabeled rows would make strangers of them all.
    teacher, student = with_first_values(after.learner, after.learner, batch), before.student
    after = replace(after, learner=teacher)
    guesses = guessed(teacher, batch, rng)
    if student is None and not len(guesses.rows):
        return after, guesses
    if student is not None and batch.class_counts.any():
        student, n_corrected = corrected(student, before.learner, teacher)
        guesses = guesses._replace(n_corrected=n_corrected)
    labels, weights = batch.labels.copy(), batch.weights.copy()
    labels[guesses.rows] = guesses.labels
    weights[guesses.rows] *= GUESS_WEIGHT
    used = replace(batch, labels=labels, weights=weights).take(labels != UNLABELED)
    student = learn(student or before.learner, without_copies(used), settings, rng)
    return replace(after, student=weighed_like(student, teacher)), guesses


def is_overruled(before: NDArray, after: NDArray, classes: NDArray) -> NDArray[np.bool_]:
    """(J,) Whether the probability (J, C) of each cluster's class has halved, and is not first."""
    own = np.arange(len(classes)), classes
    return np.asarray((after[own] < before[own] / 2) & (after.argmax(axis=1) != classes))


def corrected(student: Learner, before: Learner, after: Learner) -> tuple[Learner, int]:
    """Without the clusters that new labels have turned the teacher against; and their rows."""
    sketch = student.sketch
    old, new = (_chances_at_centers(student.summary, own.summary) for own in (before, after))
    gone = is_overruled(old, new, sketch.classes)
    # A class can't be left with nothing.
    gone &= np.isin(sketch.classes, sketch.classes[~gone])
    touched = np.unique(sketch.classes[gone]).tolist()
    left = [(k, sketch[k].take(~gone[sketch.classes == k])) for k in touched]
    thinned = sketch.with_classes(left, sketch.axes.shape[1])
    return student.with_sketch(thinned), round(sketch.rows[gone].sum())


def weighed_like(student: Learner, teacher: Learner) -> Learner:
    """With the teacher's weights for its members, since pseudo-labels can't test them."""
    places = {(tally.column, tally.kind): at for at, tally in enumerate(teacher.tallies)}
    source = [places.get((tally.column, tally.kind), -1) for tally in student.tallies]
    return replace(student, pool=teacher.pool).with_tallies(student.tallies, source)


def _chances_at_centers(student: Summary, teacher: Summary) -> NDArray[np.float64]:
    """(J, C) By the teacher's density, which unlike its network changes only for a reason."""
    old, new, centers = student.encoding, teacher.encoding, student.sketch.means.astype("f")
    centers[:, old.plain] = np.nan_to_num(
        new.scales.scaled(old.scales.unscaled(centers[:, old.plain]))
    )
    centers = rearranged(centers, new.sources(old, *new.grown_from(old)), axis=1)
    return np.asarray(softmax(tempered(teacher.density.log_likelihoods(centers)), axis=1))
