"""Gao et al.'s method: the steps of their flow chart, each a pure function of the state."""

import time
from dataclasses import dataclass, field, replace
from functools import partial
from typing import ClassVar, Self

import numpy as np
import pandas as pd

from incremental.inputs.batch import CheckedBatch
from incremental.inputs.labels import UNLABELED
from incremental.semisupervised import admission, calibration, distances
from incremental.semisupervised.correction import withdrawn_rows
from incremental.semisupervised.explanations import verdict_columns
from incremental.semisupervised.kernel_svm import (
    KernelSVM,
    class_scores,
    polynomial_kernel,
    squared_lengths,
)
from incremental.semisupervised.memory import Buffer, Change, Facts, Memory
from incremental.semisupervised.rows import HeldRows
from incremental.semisupervised.rules import Rules
from incremental.semisupervised.smo import fit_pairs

ROW_LIMIT = 10_000
"""The most rows that the published method holds. Their dot products take 800 MB."""


@dataclass(frozen=True)
class Verdicts:
    """The paper's tests of a batch's rows, followed by the rows of the buffer that is due."""

    predicted: np.ndarray
    seconded: np.ndarray
    """The assistant's class; the main machine's when there is no assistant."""
    margins: np.ndarray
    thresholds: np.ndarray
    distances: np.ndarray
    radii: np.ndarray
    admitted: np.ndarray
    buffered: np.ndarray
    distrust: str | None


@dataclass(frozen=True, eq=False)
class Published(Memory):
    """Admits the unlabeled rows that pass the paper's tests, and keeps their labels."""

    assistant: KernelSVM | None = None
    """The polynomial SVM on the true labels, during the soft start."""
    buffers: tuple[Buffer, ...] = ()
    """The latest two, oldest first."""
    n_rounds: int = 0
    """How many batches of unlabeled rows it has learned from."""
    admitted_at: np.ndarray = field(default_factory=lambda: np.zeros(0))
    """Each row's margin when it was admitted; 0 for a labeled row."""

    rows_to_settle: ClassVar[int] = 1  # a dot product is computed once

    @property
    def anchors(self) -> np.ndarray:
        """The true labels or, once cleaning has left fewer than two of them, every row."""
        true = ~self.rows.pseudo
        return true if true.sum() > 1 else np.ones_like(true)

    def learn(
        self, batch: CheckedBatch, rules: Rules, rng: np.random.Generator
    ) -> tuple[Self, Facts]:
        """Learn from the labeled rows, then from the others, and clean if a cap is reached."""
        self._check_room(len(batch.table))
        started, state, facts = time.perf_counter(), self, Facts()
        labeled = HeldRows.of(batch, self.scaler, np.flatnonzero(batch.labels != UNLABELED))
        unlabeled = HeldRows.of(batch, self.scaler, np.flatnonzero(batch.labels == UNLABELED))
        if len(labeled):
            state, facts = state.learn_labeled(labeled, rules)
            state = state._calibrated(rules)
        if len(unlabeled):
            state, admissions = state.learn_unlabeled(unlabeled, rules)
            facts |= admissions
        held = len(state.rows)
        if rules.max_seconds is not None and time.perf_counter() - started > rules.max_seconds:
            state = state.cleaned(batch.number)
        elif rules.max_rows is not None and held > rules.max_rows:
            state = state.cleaned(batch.number, excess=held - rules.max_rows)
        return state, facts | {"cleaned": held - len(state.rows), "kept": len(state.rows)}

    def learn_labeled(self, rows: HeldRows, rules: Rules) -> tuple[Self, Facts]:
        """Withdraw the pseudo-labels near each mistake, add the rows, and refit."""
        dots = self.dots_with(rows.vectors)
        withdrawn = np.zeros(len(self.rows), dtype=bool)
        if rules.correction and self.rows.pseudo.any():
            kernel = self.kernel_with(rows.lengths, dots)
            predicted = class_scores(self.machine, kernel, self.rows.labels).argmax(axis=1)
            wrong = predicted != rows.labels
            radii = self._radii(rules, soft=False)[predicted[wrong]]
            near = withdrawn_rows(distances.kernel_distance(kernel[wrong]), radii)
            withdrawn = self.rows.pseudo & near
        state = self.without(withdrawn)._joined_by(rows, dots[:, ~withdrawn], np.zeros(len(rows)))
        state = state.with_gamma(rules.gamma, ~state.rows.pseudo).refitted(rules)
        return state._assisted(rules), {"corrected": int(withdrawn.sum())}

    def learn_unlabeled(self, rows: HeldRows, rules: Rules) -> tuple[Self, Facts]:
        """Judge the rows together with the buffer that is due; admit some and buffer others."""
        phase = "soft start" if self._in_soft_start(rules) else "relaxed"
        due = self.due_buffer(ROW_LIMIT - len(self.rows) - len(rows))
        pool, dots = rows + due.rows, np.vstack([self.dots_with(rows.vectors), due.dots])
        verdicts = self.judge(self.measure(pool.lengths, dots, rules), len(rows), rules)
        if verdicts.distrust:
            return self, {"phase": phase, "distrust": verdicts.distrust, "rejected": len(rows)}

        admitted, buffered = verdicts.admitted, verdicts.buffered
        buffers = (*self.buffers[-1:], Buffer(pool[buffered], dots[buffered]))
        joined = np.full(len(pool), rows.batches[0])
        pool = replace(pool, labels=verdicts.predicted, trust=np.ones(len(pool)), joined=joined)
        state = self._joined_by(pool[admitted], dots[admitted], verdicts.margins[admitted])
        # A row outside the band already meets the optimality conditions, with α = 0.
        if (verdicts.margins[admitted] < 1).any():
            state = state.refitted(rules)
        state = replace(state, buffers=buffers, n_rounds=self.n_rounds + 1)
        if not state._in_soft_start(rules):
            state = replace(state, assistant=None)
        return state, {
            "phase": phase,
            "retried": len(due.rows),
            "admitted": int(admitted.sum()),
            "buffered": int(buffered.sum()),
            "rejected": int((~admitted & ~buffered).sum()),
        }

    def due_buffer(self, room: int) -> Buffer:
        """The newest `room` rows buffered two rounds ago, their dot products brought up to date."""
        if len(self.buffers) < 2:
            return Buffer(self.rows[:0], self.dots[:0])
        due = self.buffers[0]
        return self.caught_up(Buffer(due.rows[:room], due.dots[:room]))

    def measure(self, lengths: np.ndarray, dots: np.ndarray, rules: Rules) -> np.ndarray:
        """Four numbers for each row: its class, the assistant's class, its margin and its ν."""
        labels, kernel = self.rows.labels, self.kernel_with(lengths, dots)
        scores = class_scores(self.machine, kernel, labels)
        predicted = seconded = scores.argmax(axis=1)
        if self.assistant and rules.degree:
            polynomial = polynomial_kernel(dots, rules.degree)
            seconded = class_scores(self.assistant, polynomial, labels).argmax(axis=1)
        margins = np.maximum(scores.max(axis=1), 0)  # negative where no class wins all its duels
        nearest = distances.nearest_in_class(kernel, labels, predicted)
        return np.column_stack([predicted, seconded, margins, nearest])

    def judge(self, measured: np.ndarray, n_new: int, rules: Rules) -> Verdicts:
        """Equations 6 to 16, on measured rows of which the first `n_new` are the batch's own."""
        predicted, seconded = measured[:, :2].astype(np.intp).T
        margins, nearest = measured[:, 2:].T
        soft = self._in_soft_start(rules)
        thresholds = np.zeros(len(margins))
        if rules.margin_rule:
            for label in np.unique(predicted):
                own = predicted == label
                thresholds[own] = admission.margin_threshold(margins[own], rules.margin_rule)
        radii = self._radii(rules, soft)[predicted]

        agreed, confident = predicted == seconded, margins >= thresholds
        near = distances.within(nearest, radii)
        if soft:
            admitted = admission.soft_start_admits(agreed, confident, near)
            buffered = admission.soft_start_buffers(agreed, confident, near)
        else:
            admitted = admission.relaxed_admits(confident, near)
            buffered = admission.relaxed_buffers(confident, near)
        distrust = self._distrust(margins[:n_new], rules.gate)
        return Verdicts(
            predicted=predicted,
            seconded=seconded,
            margins=margins,
            thresholds=thresholds,
            distances=nearest,
            radii=radii,
            admitted=admitted & (not distrust),
            buffered=buffered & (rules.buffers and not distrust),
            distrust=distrust,
        )

    def explain(self, batch: CheckedBatch, rules: Rules) -> pd.DataFrame:
        n = len(batch.table)
        due = self.due_buffer(max(ROW_LIMIT - len(self.rows) - n, 0))
        chunks = map(self.scaler.vectors, batch.table.chunks())
        measured = [self.measure(squared_lengths(v), self.dots_with(v), rules) for v in chunks]
        retried = self.measure(due.rows.lengths, due.dots, rules)
        found = self.judge(np.vstack([*measured, retried]), n, rules)
        failures = {
            "gate": np.full(len(found.margins), bool(found.distrust)),
            "assistant": found.predicted != found.seconded,
            "margin": found.margins < found.thresholds,
            "distance": ~distances.within(found.distances, found.radii),
        }
        columns = {
            "label": batch.classes[found.predicted],
            **verdict_columns(found.admitted, found.buffered, failures),
            "assistant": batch.classes[found.seconded] if self.assistant else None,
            "margin": found.margins,
            "threshold": found.thresholds,
            "distance": found.distances,
            "radius": found.radii,
        }
        return pd.DataFrame(columns).iloc[:n]

    def renewed(self, rules: Rules) -> Self:
        state = self.with_gamma(rules.gamma, ~self.rows.pseudo).refitted(rules)
        return state._assisted(rules)._calibrated(rules)

    def reconfigured(self, rules: Rules, changed: set[str]) -> Self:
        if changed & {"C", "gamma", "class_weight"}:
            return self.renewed(rules)
        return self._assisted(rules) if changed & {"degree", "soft_start"} else self

    def with_parts(self, of_machine: Change[KernelSVM], of_buffer: Change[Buffer]) -> Self:
        return replace(
            super().with_parts(of_machine, of_buffer),
            assistant=self.assistant and of_machine(self.assistant),
            buffers=tuple(map(of_buffer, self.buffers)),
        )

    def without(self, dropped: np.ndarray) -> Self:
        return replace(super().without(dropped), admitted_at=self.admitted_at[~dropped])

    @property
    def needed(self) -> np.ndarray:
        return self.machine.support | (self.assistant.support if self.assistant else False)

    @property
    def reported_margins(self) -> np.ndarray:
        return self.admitted_at

    def _joined_by(self, rows: HeldRows, dots: np.ndarray, margins: np.ndarray) -> Self:
        return replace(self.extended(rows, dots), admitted_at=np.append(self.admitted_at, margins))

    def _check_room(self, n_rows: int) -> None:
        if len(self.rows) + n_rows > ROW_LIMIT:
            raise ValueError(
                f"The published method holds at most {ROW_LIMIT:,} rows; it has {len(self.rows):,} "
                f"and this batch brings {n_rows:,}. Call clean(), pass smaller batches, or use the "
                "default SemiSupervisedSVC(), which never fills up."
            )

    def _calibrated(self, rules: Rules) -> Self:
        """With a temperature for the probabilities, cross-validated on the true labels."""
        known = ~self.rows.pseudo
        labels = self.rows.labels[known]
        costs = self.costs(rules)[known] * self.class_factors(rules)[labels]
        solve = partial(fit_pairs, factors=np.ones(self.n_classes))  # quicker for small folds
        scores = calibration.held_out_scores(
            self.kernel(known), labels, costs, self.n_classes, solve
        )
        return replace(self, temperature=calibration.held_out_temperature(scores, labels))

    def _in_soft_start(self, rules: Rules) -> bool:
        return self.n_rounds < rules.soft_start

    def _assisted(self, rules: Rules) -> Self:
        """With the assistant fitted anew, if it is still needed."""
        if not rules.degree or not self._in_soft_start(rules):
            return replace(self, assistant=None)
        costs = self.costs(rules) * ~self.rows.pseudo
        kernel = polynomial_kernel(self.dots, rules.degree)
        return replace(self, assistant=self.solver(rules)(kernel, self.rows.labels, costs))

    def _radii(self, rules: Rules, soft: bool) -> np.ndarray:
        """Each class's radius: equation 11's in the soft start, else equation 14's."""
        radii = np.zeros(self.n_classes)
        for label in range(self.n_classes):
            apart = distances.kernel_distance(self.kernel(self.rows.labels == label))
            if soft:
                radii[label] = distances.soft_start_radius(apart)
            else:
                radii[label] = distances.neighbor_radius(apart, rules.rho, rules.radius_rule)
        return radii

    def _distrust(self, margins: np.ndarray, gate: float) -> str | None:
        if self.n_classes < 2:
            return "only one class is known"
        return admission.gate_complaint(margins, gate) if len(margins) else None
