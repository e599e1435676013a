"""The short-term memory: five quick learners, stacked with the long-term one's opinion."""

from collections.abc import Callable
from dataclasses import astuple, dataclass, replace
from hashlib import sha256

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from incremental.inputs.arrays import rearranged, summed_by
from incremental.inputs.batch import CheckedBatch
from incremental.inputs.layouts import Relayout
from incremental.inputs.table import Table
from incremental.rehearsal.drift.folding import MOST_INPUTS, Folding
from incremental.rehearsal.drift.forest import Forest, Habit, faded_counts, log_counts
from incremental.rehearsal.drift.kalman import N_WAVES, Filter, random_features, without_waves
from incremental.rehearsal.drift.presence import Presence, fits, with_absent_kept
from incremental.rehearsal.drift.stacking import Stack
from incremental.rehearsal.pooling import pooled_logs

YOUNG = Habit(n_trees=16, n_candidates=32, n_copies=8, least_gain=1.5, half_life=3, lifetime=1200)
OLD = Habit(n_trees=32, n_candidates=8, n_copies=0, least_gain=0.9, half_life=20, lifetime=50_000)
FILTER_HALF_LIFE = 1500
CONFUSION_HALF_LIFE = 5

MEMBERS = "confusion", "young forest", "old forest", "Kalman filter", "linear filter"
DOUBT = 0.002
"""The share of the long-term memory's answer that is spread evenly, so that it can be overruled."""
BLUR = 0.5
"""The filter learns a class's n-th row with noise of this many deviations over the root of n."""
STEP_ROWS, MOST_ROWS = 128, 4096
"""A long batch is learned in steps, and a very long one through a sample."""
MOST_NODES = 2**15
"""In the old forest. The young one may have a third as many."""


def least_bytes(n_classes: int, like: Table) -> int:
    """What all but the trees' nodes take in a file."""
    sizes = 1 + min(like.width, MOST_INPUTS) + np.array([0, N_WAVES])
    a_class = sizes.sum() + 2 * n_classes + YOUNG.n_trees + OLD.n_trees
    return 4 * int(sizes @ sizes + a_class * n_classes + like.width)


def interleaved(labels: NDArray) -> NDArray[np.intp]:
    """An order that keeps each class's own, which may be that of time, and mixes the classes."""
    by_class, counts = np.argsort(labels, kind="stable"), np.bincount(labels)
    ranks = np.arange(len(labels)) - (np.cumsum(counts) - counts).repeat(counts)
    return by_class[np.argsort((ranks + 0.5) / counts.repeat(counts), kind="stable")]


@dataclass(frozen=True)
class ShortTerm:
    """Wherever it takes `scaled`, that is a table's numbers on a common scale, with 0 for a gap."""

    folding: Folding
    confusion: NDArray[np.float32]
    """(C, C) For each class that the long-term memory names, the labels that such rows had."""
    young: Forest
    old: Forest
    filter: Filter
    line: Filter
    """On the inputs alone. It has few weights, so few rows turn it round."""
    stack: Stack
    presence: Presence
    n_rows: int

    @classmethod
    def empty(cls, n_classes: int, like: Table) -> "ShortTerm":
        return cls(
            Folding.of(like),
            np.zeros((n_classes, n_classes), dtype=np.float32),
            Forest.empty(YOUNG.n_trees, n_classes),
            Forest.empty(OLD.n_trees, n_classes),
            Filter.empty(n_classes),
            Filter.empty(n_classes),
            Stack.empty(1 + len(MEMBERS)),
            Presence.empty(n_classes),
            0,
        )

    def opinions(self, table: Table, scaled: NDArray, long_term: NDArray) -> NDArray[np.float64]:
        """(n, C, 6) The logarithms of the `long_term` probabilities, and then the `MEMBERS`'."""
        X, Z = self.folding.inputs(table, scaled)
        # Until rows say otherwise, a class means what the long-term memory takes it to mean.
        counts = self.confusion + np.eye(len(self.confusion))
        features = random_features(Z.astype(scaled.dtype), self.folding.length)
        each = (
            np.log(long_term + DOUBT / long_term.shape[1]),
            np.log(long_term @ softmax(log_counts(counts), axis=1)),
            self.young.opinion(X),
            self.old.opinion(X),
            self.filter.opinion(features),
            self.line.opinion(without_waves(features)),
        )
        return np.stack(each, axis=2, dtype=float)

    def log_probabilities(self, opinions: NDArray) -> NDArray[np.float64]:
        """(n, C) Where the long-term memory names an absent class, under the observed prior or an
        equal one, the others can't take from absent classes.
        """
        logs, absent = pooled_logs(opinions, self.stack.votes), self.presence.absent
        if absent.any():
            long_term = opinions[:, :, 0]
            evened = self.presence.evened(long_term)
            named = absent[long_term.argmax(axis=1)] | absent[evened.argmax(axis=1)]
            chances, theirs = np.exp(logs[named]), softmax(long_term[named], axis=1)
            kept = with_absent_kept(chances, theirs, self.presence.meanings, absent)
            logs[named] = np.log(np.maximum(kept, np.finfo(float).tiny))
        return logs

    def tested(self, opinions: NDArray, labels: NDArray, weights: NDArray) -> "ShortTerm":
        """After the labels of rows that no member has learned. A weight of 1 is one row."""
        arrivals, answers = np.zeros(self.confusion.shape), opinions[:, :, 0].argmax(axis=1)
        np.add.at(arrivals, (answers, labels), weights)
        fitting = fits(self.presence.evened(opinions[:, :, 0]), answers)
        named = np.bincount(answers, weights * fitting, len(arrivals))
        return replace(
            self,
            confusion=faded_counts(self.confusion, arrivals, CONFUSION_HALF_LIFE),
            stack=self.stack.learn(opinions, labels, weights, self.presence.usual),
            presence=self.presence.after_answers(arrivals, named),
        )

    def learn(
        self, batch: CheckedBatch, scaled: NDArray, n_bytes: float, rng: np.random.Generator
    ) -> "ShortTerm":
        """The forests and the filter learn the labeled rows of a batch."""
        folding, presence = (
            self.folding.extended(batch.table),
            self.presence.after_labels(batch.labels),
        )
        memory = replace(self, folding=folding, presence=presence)
        spare = n_bytes - least_bytes(len(batch.classes), batch.table)
        room = min(int(0.75 * spare / (20 + 4 * len(batch.classes))), MOST_NODES)
        order = interleaved(batch.labels)[np.sort(rng.permutation(len(batch.labels))[:MOST_ROWS])]
        for start in range(0, len(order), STEP_ROWS):
            rows = order[start : start + STEP_ROWS]
            X, Z = folding.inputs(batch.table[rows], scaled[rows])
            weights = batch.worth * batch.weights[rows] / batch.weights.mean()
            memory = memory._step(X, Z, batch.labels[rows], weights, room, rng)
        return memory

    def _step(
        self,
        X: NDArray,
        Z: NDArray,
        labels: NDArray,
        weights: NDArray,
        room: int,
        rng: np.random.Generator,
    ) -> "ShortTerm":
        # The noise is seeded by the rows, so that the seed in a file can't undo it.
        secret = np.random.default_rng(int.from_bytes(sha256(X.tobytes()).digest()))
        noise = secret.standard_normal(Z.shape) * (BLUR / np.sqrt(self.presence.rows[labels, None]))
        features, n_rows = (
            random_features((Z + noise).astype("f"), self.folding.length),
            self.n_rows + len(X),
        )
        young, old = (
            forest.replanted(self.n_rows, n_rows, habit, most).learn(
                X, labels, weights, habit, most, rng
            )
            for forest, habit, most in [(self.young, YOUNG, room // 3), (self.old, OLD, room)]
        )
        moved = self.filter.learn(features, labels, weights, FILTER_HALF_LIFE)
        line = self.line.learn(without_waves(features), labels, weights, FILTER_HALF_LIFE)
        return replace(self, young=young, old=old, filter=moved, line=line, n_rows=n_rows)

    def take_classes(self, source: NDArray) -> "ShortTerm":
        """Class k was class `source[k]`, or is new where that is -1."""
        return self._by_class(lambda array, axis: rearranged(array, source, axis))

    def join_classes(self, groups: NDArray) -> "ShortTerm":
        """Class k becomes class `groups[k]`. Counts add, and so do the filter's targets."""
        return self._by_class(lambda array, axis: summed_by(array, groups, axis))

    def _by_class(self, change: Callable[[NDArray, int], NDArray]) -> "ShortTerm":
        *shares, called = astuple(self.presence)
        return replace(
            self,
            confusion=change(change(self.confusion, 0), 1),
            young=replace(self.young, counts=change(self.young.counts, 1)),
            old=replace(self.old, counts=change(self.old.counts, 1)),
            filter=replace(self.filter, weights=change(self.filter.weights, 1)),
            line=replace(self.line, weights=change(self.line.weights, 1)),
            presence=Presence(*(change(part, 0) for part in (*shares, change(called, 1)))),
        )

    def take_columns(self, change: Relayout) -> "ShortTerm":
        return replace(self, folding=self.folding.take_columns(change))
