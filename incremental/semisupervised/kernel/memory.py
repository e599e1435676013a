"""What either SVM has learned: its rows, and the machine that is fitted to them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self, TypeVar

import numpy as np

from incremental.inputs.arrays import rearranged
from incremental.inputs.batch import CheckedBatch
from incremental.inputs.labels import UNLABELED
from incremental.semisupervised.kernel.kernels import (
    STRIP,
    kernel_width,
    rbf_kernel,
    squared_distances,
)
from incremental.semisupervised.kernel.machine import (
    KernelSVM,
    among,
    class_scores,
    fit_svm,
    training_margins,
)
from incremental.semisupervised.kernel.rows import HeldRows, Vectors
from incremental.semisupervised.kernel.store import RowStore

_OUTLYING = 10  # times the median squared length, beyond which a batch has no say in γ
_HARD = 1000  # a mean cost that leaves the margin no softness, as a survey's weights would


@dataclass(frozen=True, eq=False)
class Memory:
    store: RowStore
    gamma: float
    machine: KernelSVM
    temperature: float
    class_weights: np.ndarray
    """What a dict in `class_weight` gives each class, or else 1."""

    @classmethod
    def blank(cls, batch: CheckedBatch, scaling: str | None) -> Self:
        n_classes = len(batch.classes)
        machine = KernelSVM(np.zeros((0, n_classes)), np.zeros((n_classes, n_classes)))
        return cls(RowStore.blank(batch, scaling), 1.0, machine, 1.0, np.ones(n_classes))

    @property
    def rows(self) -> HeldRows:
        return self.store.rows

    @property
    def n_classes(self) -> int:
        return len(self.machine.biases)

    @property
    def needed(self) -> np.ndarray:
        """The rows that some machine rests on."""
        return self.machine.support

    @property
    def margins(self) -> np.ndarray:
        """Equation 19 for the held rows."""
        return training_margins(self.store.dots, self.rows.labels, self.machine, self.gamma)

    @property
    def class_totals(self) -> np.ndarray:
        """(C,) The weight of each class's anchors."""
        rows = self.rows
        return np.bincount(rows.labels, rows.weights * rows.trust * rows.anchors, self.n_classes)

    def costs(self, C: float, factors: np.ndarray) -> np.ndarray:
        """Each row's bound on α, given a factor for each class."""
        rows = self.rows
        usual = rows.weights[rows.anchors].mean() if rows.anchors.any() else 1
        weights = rows.weights / usual if usual > max(_HARD / C, 1) else rows.weights
        return np.asarray(C * weights * rows.trust * (self.class_weights * factors)[rows.labels])

    def kernel(self, which: np.ndarray | None = None) -> np.ndarray:
        """The main kernel among the held rows, or among those chosen."""
        dots, lengths = self.store.dots, self.store.dots.diagonal().copy()
        rows = np.arange(len(dots)) if which is None else np.flatnonzero(which)
        kernel = np.empty((len(rows), len(rows)))
        for start in range(0, len(rows), STRIP):
            at = slice(start, start + STRIP)
            strip = dots[rows[at]].take(rows, axis=1)
            kernel[at] = rbf_kernel(strip, lengths[rows[at]], lengths[rows], self.gamma)
        return kernel

    def kernel_with(self, dots: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        """The main kernel between new rows and the held ones, from products and squared lengths."""
        return rbf_kernel(dots, lengths, self.store.dots.diagonal(), self.gamma)

    def scores(self, vectors: Vectors) -> np.ndarray:
        """The machine's (n, C) class scores of new rows."""
        dots = vectors.dots(self.rows.vectors, self.machine.support)
        return self.scores_from(dots, vectors.lengths)

    def held_scores(self, which: slice | np.ndarray) -> np.ndarray:
        """The same of held rows, from the kept dot products."""
        dots = self.store.dots[which].compress(self.machine.support, axis=1)
        return self.scores_from(dots, self.store.lengths[which])

    def scores_from(self, dots: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        """The same from rows' dot products with the support vectors, and their squared lengths."""
        support = self.machine.support
        kernel = rbf_kernel(dots, lengths, self.store.lengths[support], self.gamma)
        return class_scores(self.machine.take(support), kernel, self.rows.labels[support])

    def with_gamma(self, gamma: float | str, drifts: bool = False) -> Self:
        """With this γ or, for "auto", the one that suits the anchors. Refit afterward."""
        if isinstance(gamma, str):
            usual = self.store.familiar & ~self.in_other_units
            dots = among(self.store.dots, usual)
            squares = squared_distances(dots, dots.diagonal(), dots.diagonal())
            gamma = kernel_width(squares, None if drifts else self.rows.labels[usual])
        return replace(self, gamma=float(gamma))

    @property
    def in_other_units(self) -> np.ndarray:
        """The rows of batches that lie far out as a whole, unlike those of a heavy tail."""
        lengths, batches = self.store.lengths, np.unique(self.rows.batches, return_inverse=True)[1]
        usual = np.median(np.unique(lengths[self.store.familiar]))  # copies of a row count once
        far = lengths > _OUTLYING * max(usual, 1)
        shares = np.bincount(batches, far) / np.bincount(batches)
        return np.asarray(far & (shares[batches] > 3 / 4))

    def fitted(self, costs: np.ndarray) -> KernelSVM:
        """The SVM of the held rows whose cost is not 0."""
        used = costs != 0
        machine = fit_svm(self.kernel(used), self.rows.labels[used], costs[used], self.n_classes)
        return machine.placed(used)

    def with_machines(self, change: Callable[[KernelSVM], KernelSVM]) -> Self:
        """Change every machine. A method that has more of them extends this."""
        return replace(self, machine=change(self.machine))

    def with_rows(self, **columns: Any) -> Self:
        """With other labels for the same rows, or other trust in them."""
        return replace(self, store=self.store.changed(rows=replace(self.rows, **columns)))

    def extended(self, rows: HeldRows, dots: np.ndarray | None = None) -> Self:
        """With more rows, which have no say in the machines yet."""
        if not len(rows):
            return self
        memory = replace(self, store=self.store.extended(rows, dots))
        old = np.arange(len(memory.rows)) < len(self.rows)
        return memory.with_machines(lambda machine: machine.placed(old))

    def without(self, dropped: np.ndarray) -> Self:
        """Less the rows of this mask. Refit it if a support vector was among them."""
        if not dropped.any():
            return self
        memory = replace(self, store=self.store.without(dropped))
        return memory.with_machines(lambda machine: machine.take(~dropped))

    def with_classes(self, sources: np.ndarray, groups: np.ndarray | None = None) -> Self:
        """Class c was class `sources[c]`, or is new if that is −1.

        Other classes' rows go, unless `groups` says which class each becomes. Refit then.
        """
        targets = np.full(self.n_classes, UNLABELED) if groups is None else groups.copy()
        targets[sources[sources >= 0]] = np.flatnonzero(sources >= 0)
        kept = self.without(targets[self.rows.labels] == UNLABELED)
        kept = kept.with_rows(labels=targets[kept.rows.labels])
        kept = replace(kept, class_weights=rearranged(self.class_weights, sources, fill=1.0))
        return kept.with_machines(lambda machine: machine.with_classes(sources))


Kept = TypeVar("Kept", bound=Memory)


def balancing_factors(totals: np.ndarray) -> np.ndarray:
    """n / (C n_k), which gives every class the same total. A class without rows gets 1."""
    mean = totals.sum() / max(np.count_nonzero(totals), 1)
    return np.divide(mean, totals, out=np.ones(len(totals)), where=totals > 0)
