"""What every method holds: rows, their dot products, and the machine fitted to them."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from typing import Any, ClassVar, Self, TypeVar

import numpy as np
import pandas as pd

from incremental.core.novelty import SCORES_KEPT, Calibration
from incremental.inputs.arrays import rearranged
from incremental.inputs.batch import CheckedBatch
from incremental.inputs.labels import UNLABELED
from incremental.inputs.table import Table
from incremental.semisupervised import balance, budget
from incremental.semisupervised.cleaning import redundant_rows, training_margins
from incremental.semisupervised.kernel_loops import rbf
from incremental.semisupervised.kernel_svm import (
    KernelSVM,
    Solver,
    among,
    class_scores,
    dot_products,
    fit_svm,
    squared_distances,
    squared_lengths,
    unit_length,
)
from incremental.semisupervised.rows import HeldRows
from incremental.semisupervised.rules import Rules
from incremental.semisupervised.scaling import SETTLED, Scaler, kernel_width
from incremental.semisupervised.strangeness import strangeness


@dataclass(frozen=True, eq=False)
class Buffer:
    """Rows that wait to be tried again."""

    rows: HeldRows
    dots: np.ndarray
    """With the training rows that were there when it was filled, which are the first ones."""


Part = TypeVar("Part")
Change = Callable[[Part], Part]
Facts = dict[str, Any]
"""Fields of an `SVMReport`."""


@dataclass(frozen=True, eq=False)
class Memory:
    """The state that the three methods share. Each is a subclass, and adds its own."""

    scaler: Scaler
    rows: HeldRows
    dots: np.ndarray
    """Equation 1 for all pairs of `rows`."""
    gamma: float
    machine: KernelSVM
    temperature: float
    class_weights: np.ndarray
    """What a dict in `class_weight` gives each class, or else 1."""
    calibration: Calibration | None
    """How strange the rows of known classes are; None when it is out of date."""

    rows_to_settle: ClassVar[int] = SETTLED

    @classmethod
    def blank(cls, batch: CheckedBatch, scaling: str | None) -> Self:
        n_classes = len(batch.classes)
        machine = KernelSVM(np.zeros((0, n_classes)), np.zeros((n_classes, n_classes)))
        scaler = Scaler.blank(scaling, batch.table.numbers.shape[1], cls.rows_to_settle)
        rows = HeldRows.of(batch, scaler, np.arange(0))
        return cls(scaler, rows, np.zeros((0, 0)), 1.0, machine, 1.0, np.ones(n_classes), None)

    @classmethod
    def taking_over(cls, other: "Memory") -> Self:
        """This method, on the rows and the machine that any method has left."""
        if type(other) is cls:
            return other
        state = cls(*(getattr(other, field.name) for field in fields(Memory)))
        return replace(state, calibration=None)

    def learn(
        self, batch: CheckedBatch, rules: Rules, rng: np.random.Generator
    ) -> tuple[Self, Facts]:
        """The state after a batch that it has been `prepared_for`."""
        raise NotImplementedError

    def explain(self, batch: CheckedBatch, rules: Rules) -> pd.DataFrame:
        """What would become of each row of this unlabeled batch, and why."""
        raise NotImplementedError

    def renewed(self, rules: Rules) -> Self:
        """With every machine fitted anew, after a change of the rules or of the rows."""
        raise NotImplementedError

    def reconfigured(self, rules: Rules, changed: set[str]) -> Self:
        """With all that rested on the old values of these arguments brought up to date."""
        raise NotImplementedError

    def with_parts(self, of_machine: Change[KernelSVM], of_buffer: Change[Buffer]) -> Self:
        """Change every machine and every buffer. A method that has more of them extends this."""
        return replace(self, machine=of_machine(self.machine))

    def unchecked(self) -> Self:
        """Without what was measured on the rows as they were before a change."""
        return self

    @property
    def anchors(self) -> np.ndarray:
        """The rows whose labels are taken as given."""
        return ~self.rows.pseudo

    @property
    def rough_machine(self) -> KernelSVM:
        """One that is quick to ask, for rows whose class only sorts them for the watch."""
        return self.machine

    def is_full(self, rules: Rules) -> bool:
        """Whether new labels only take the place of old ones."""
        return False

    @property
    def needed(self) -> np.ndarray:
        """The rows that some machine rests on."""
        return self.machine.support

    @property
    def margins(self) -> np.ndarray:
        """Equation 19 for the held rows."""
        return training_margins(self.dots, self.rows.labels, self.machine, self.gamma)

    @property
    def reported_margins(self) -> np.ndarray:
        """Those that `pseudo_labels_` shows."""
        return self.margins

    @property
    def n_classes(self) -> int:
        return len(self.machine.biases)

    def dots_with(self, vectors: np.ndarray) -> np.ndarray:
        return self.rows.dots_with(vectors)

    def caught_up(self, buffer: Buffer) -> Buffer:
        """The buffer, with its dot products with the rows that have joined since it was filled."""
        if buffer.dots.shape[1] == len(self.rows):
            return buffer
        joined = self.rows[buffer.dots.shape[1] :]
        later = np.vstack([joined.dots_with(block) for block in buffer.rows.blocks])
        return Buffer(buffer.rows, np.hstack([buffer.dots, later]))

    def kernel_with(self, lengths: np.ndarray, dots: np.ndarray) -> np.ndarray:
        """The main kernel between new rows and the held ones, from squared lengths and products."""
        return rbf(dots, lengths, self.dots.diagonal(), self.gamma)

    def with_gamma(self, gamma: float | str, which: np.ndarray, drifts: bool = False) -> Self:
        """With this γ or, for "auto", the one that suits the chosen rows. Refit afterward."""
        if isinstance(gamma, str):
            if self.scaler.revised_at.any() and (usual := which & ~self.left_behind).sum() > 1:
                which = usual
            dots = among(self.dots, which)
            squares = squared_distances(dots, dots.diagonal(), dots.diagonal())
            gamma = kernel_width(squares, None if drifts else self.rows.labels[which])
        return replace(self, gamma=float(gamma))

    def kernel(self, which: np.ndarray | None = None) -> np.ndarray:
        """The main kernel among the held rows, or among those chosen."""
        dots = self.dots if which is None else among(self.dots, which)
        return rbf(dots, dots.diagonal(), dots.diagonal(), self.gamma)

    def scores(self, vectors: np.ndarray) -> np.ndarray:
        """The machine's (n, C) class scores of new rows."""
        dots = self.rows.dots_with(vectors, self.machine.support)
        return self._scores(self.machine, dots, squared_lengths(vectors))

    def scores_and_strangeness(
        self, machine: KernelSVM, vectors: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """A machine's scores and the `strangeness`, from one set of dot products."""
        support, lengths = machine.support, squared_lengths(vectors)
        chosen = support | self.anchors
        dots = self.rows.dots_with(vectors, chosen)
        return (
            self._scores(machine, dots.compress(support[chosen], axis=1), lengths),
            self._strangeness(dots.compress(self.anchors[chosen], axis=1), lengths),
        )

    def strangeness(self, vectors: np.ndarray) -> np.ndarray:
        """How far new rows lie from the anchors. A pseudo-label makes no stranger familiar."""
        dots = self.rows.dots_with(vectors, self.anchors)
        return self._strangeness(dots, squared_lengths(vectors))

    def _strangeness(self, dots: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        return strangeness(dots, lengths, self.dots, self.rows.labels, np.flatnonzero(self.anchors))

    def calibrated(self) -> Self:
        """If the calibration is out of date, with one from anchors that are left out in turn."""
        anchors = np.flatnonzero(self.anchors)
        if self.calibration is not None or len(anchors) < 2:
            return self
        places, most = np.arange(len(anchors)), SCORES_KEPT // 2
        if len(places) > 2 * most:
            # Equation 18 has thinned each class's older half of its most typical rows.
            labels = self.rows.labels[anchors]
            places = places[2 * budget.ages(labels) <= np.bincount(labels)[labels] + 1]
        count = min(len(places), most)
        places = places[np.arange(count) * len(places) // count]
        dots = self.dots[anchors[places]].take(anchors, axis=1)
        dots[np.arange(count), places] = -np.inf
        scores = self._strangeness(dots, self.dots.diagonal()[anchors[places]])
        return replace(self, calibration=Calibration(scores))

    def held_scores(
        self, machine: KernelSVM, which: slice | np.ndarray = slice(None)
    ) -> np.ndarray:
        """A main-kernel machine's class scores of held rows, from the kept dot products."""
        dots = self.dots[which].compress(machine.support, axis=1)
        return self._scores(machine, dots, self.dots.diagonal()[which])

    def _scores(self, machine: KernelSVM, dots: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        support = machine.support
        kernel = rbf(dots, lengths, self.dots.diagonal()[support], self.gamma)
        return class_scores(machine.take(support), kernel, self.rows.labels[support])

    def prepared_for(self, table: Table) -> Self:
        """With a place for the table's new categories, and scales that have seen its numbers."""
        rows, settled = self.rows.widened(table.width), self.scaler.settled
        held = np.zeros((0, table.width)) if settled else rows.vectors
        scaler = self.scaler.with_slots(table.n_slots).having_seen(table.numbers, held)
        memory = replace(self, scaler=scaler, rows=rows).with_parts(
            _same, lambda buffer: Buffer(buffer.rows.widened(table.width), buffer.dots)
        )
        if settled:
            return memory
        return replace(memory, scaler=self.scaler).with_scaler(scaler).unchecked()

    def with_scaler(self, scaler: Scaler) -> Self:
        """With the rows scaled anew. Refit afterward."""

        def rescaled(rows: HeldRows) -> np.ndarray:
            numbers = scaler.scaled(self.scaler.numbers(rows.vectors))
            return np.hstack([numbers, rows.vectors[:, numbers.shape[1] :]])

        return replace(self, scaler=scaler).with_vectors(rescaled)

    def with_vectors(self, of_rows: Callable[[HeldRows], np.ndarray]) -> Self:
        """With other vectors for all rows, held or waiting."""

        def changed(rows: HeldRows) -> HeldRows:
            vectors = of_rows(rows)
            return replace(
                rows, blocks=(unit_length(vectors) if self.scaler.kind == "unit" else vectors,)
            )

        def carried(buffer: Buffer) -> Buffer:
            rows = changed(buffer.rows)
            return Buffer(rows, held.dots_with(rows.vectors))

        held = changed(self.rows)
        dots = dot_products(held.vectors, held.vectors)
        return replace(self, rows=held, dots=dots, calibration=None).with_parts(_same, carried)

    @property
    def left_behind(self) -> np.ndarray:
        return self.scaler.left_behind(self.rows.vectors, self.rows.batches)

    def extended(self, rows: HeldRows, dots: np.ndarray) -> Self:
        """With more rows, whose `dots` with the held ones are known. The machines stay the same."""
        if not len(rows):
            return self
        n_rows, vectors = len(self.rows) + len(rows), rows.vectors
        dots = np.block([[self.dots, dots.T], [dots, dot_products(vectors, vectors)]])
        memory = replace(self, rows=self.rows + rows, dots=dots)
        return memory.with_parts(lambda machine: machine.padded(n_rows), _same)

    def without(self, dropped: np.ndarray) -> Self:
        """Less the rows of this mask. Refit it if a support vector was among them."""
        if not dropped.any():
            return self
        kept = ~dropped
        return replace(self, rows=self.rows[kept], dots=among(self.dots, kept)).with_parts(
            lambda machine: machine.take(kept),
            lambda buffer: Buffer(buffer.rows, buffer.dots[:, kept[: buffer.dots.shape[1]]]),
        )

    def cleaned(self, newest: int, excess: float = np.inf) -> Self:
        """Equation 18, sparing the rows that joined with batch `newest`. No refit is needed."""
        # Within the solver's tolerance a support vector's margin can exceed 1.
        old = (self.rows.joined < newest) & ~self.needed
        dropped = redundant_rows(self.margins, self.rows.labels, old, excess)
        calibration = None if (dropped & self.anchors).any() else self.calibration
        return replace(self.without(dropped).unchecked(), calibration=calibration)

    def class_factors(self, rules: Rules) -> np.ndarray:
        """(C,) What a class's rows count for, beyond any weight that the user has named."""
        if rules.class_weight != "balanced":
            return np.ones(self.n_classes)
        return balance.balancing_factors(self.class_totals)

    @property
    def class_totals(self) -> np.ndarray:
        """(C,) The weight of each class's anchors."""
        rows = self.rows
        return np.bincount(rows.labels, rows.weights * rows.trust * self.anchors, self.n_classes)

    def costs(self, rules: Rules) -> np.ndarray:
        """Each row's bound on α, before the class factors."""
        rows = self.rows
        return np.asarray(rules.C * rows.weights * rows.trust * self.class_weights[rows.labels])

    def solver(self, rules: Rules) -> Solver:
        """libsvm, with the costs multiplied by the class factors."""
        factors = self.class_factors(rules)
        return lambda kernel, labels, costs: fit_svm(
            kernel, labels, costs * factors[labels], self.n_classes
        )

    def refitted(self, rules: Rules) -> Self:
        machine = self.solver(rules)(self.kernel(), self.rows.labels, self.costs(rules))
        return replace(self, machine=machine)

    def with_classes(self, sources: np.ndarray, groups: np.ndarray | None = None) -> Self:
        """Class c was class `sources[c]`, or is new if that is −1.

        Other classes' rows go, unless `groups` says which class each becomes. Refit then.
        """
        targets = np.full(self.n_classes + 1, UNLABELED)  # the last serves unlabeled rows
        targets[sources[sources >= 0]] = np.flatnonzero(sources >= 0)
        if groups is not None:
            targets[:-1] = groups
        kept = self.without(targets[self.rows.labels] == UNLABELED)

        def renamed(buffer: Buffer) -> Buffer:
            labels = buffer.rows.labels
            stays = (labels == UNLABELED) | (targets[labels] != UNLABELED)
            return Buffer(replace(buffer.rows, labels=targets[labels])[stays], buffer.dots[stays])

        kept = replace(
            kept,
            rows=replace(kept.rows, labels=targets[kept.rows.labels]),
            class_weights=rearranged(self.class_weights, sources, fill=1.0),
            calibration=None,
        )
        return kept.with_parts(lambda machine: machine.with_classes(sources), renamed).unchecked()


def _same(part: Part) -> Part:
    return part
