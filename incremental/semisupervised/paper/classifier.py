"""Gao et al.'s incremental semi-supervised SVM, as a scikit-learn estimator."""

import time
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd

from incremental.core.parameters import check_choice, check_count, check_number
from incremental.core.reports import batch_facts
from incremental.core.state import State
from incremental.inputs.arrays import rearranged
from incremental.inputs.batch import CheckedBatch
from incremental.inputs.labels import UNLABELED
from incremental.inputs.layouts import Relayout
from incremental.semisupervised.kernel import probabilities
from incremental.semisupervised.kernel.estimator import KernelClassifier
from incremental.semisupervised.kernel.kernels import polynomial_kernel
from incremental.semisupervised.kernel.machine import class_scores
from incremental.semisupervised.kernel.memory import balancing_factors
from incremental.semisupervised.kernel.reports import SVMReport, verdict_columns
from incremental.semisupervised.kernel.rows import HeldRows
from incremental.semisupervised.paper.admission import MarginRule, gate_complaint
from incremental.semisupervised.paper.cleaning import cleaned
from incremental.semisupervised.paper.correction import withdrawn_rows
from incremental.semisupervised.paper.distances import RadiusRule, kernel_distance, within
from incremental.semisupervised.paper.state import Published, train
from incremental.semisupervised.paper.units import checked_magnitudes
from incremental.semisupervised.paper.verdicts import Verdicts, class_radii, judge, measure

ROW_LIMIT = 10_000
"""The most rows that the published method holds. Their dot products take 800 MB."""

_FEW_ROWS = 30  # scales that rest on fewer are taken anew when more labels come


class PublishedSVC(KernelClassifier[Published]):
    """Gao et al.'s method: an SVM that trains on the unlabeled rows that pass its tests.

    `SemiSupervisedSVC.paper()` returns one. The defaults are the paper's, where it gives them.

    Parameters
    ----------
    C : float
        The cost of a row inside the margin. `sample_weight` multiplies it.
    gamma : float or "auto"
        1 / 2σ² of the main kernel (equation 2). "auto" takes it from the labeled rows.
    degree : int or None
        That of the assistant's kernel (equation 3), or no assistant.
    scaling : "unit", "auto" or None
        "unit" gives each row length 1 (equation 20); "auto" brings the columns to one scale; None
        takes the numbers as they are. A batch that is plainly in other units is refused.
    gate : float
        A batch is distrusted if more than this share of it lies at the boundary (equation 6).
    margin_rule : "product", "midpoint" or None
        The reading of equation 7. None makes every row a candidate.
    soft_start : int
        How many unlabeled batches the soft start lasts.
    rho : float
        Equation 14's ρ.
    radius_rule : "nearest" or "pairs"
        The reading of equation 14.
    buffers : bool
        Whether rows that fail only on distance are tried again.
    correction : bool
        Whether a mistake on a labeled row withdraws the pseudo-labels near it (equation 17).
    max_rows : int or None
        The size past which it cleans (equation 18).
    max_seconds : float, optional
        Clean when a batch takes longer than this. The model then depends on the computer's speed.
    class_weight : None, "balanced" or dict
        Multiplies `C` by class, as in scikit-learn.
    unlabeled, categorical_features, text_features
        As for :class:`~incremental.SemiSupervisedSVC`.
    random_state : int, optional
        Taken for the sake of a common interface. The method draws nothing at random.
    """

    def __init__(
        self,
        *,
        C: float = 10.0,
        gamma: float | str = 0.6,
        degree: int | None = 2,
        scaling: str | None = "unit",
        gate: float = 0.85,
        margin_rule: MarginRule | None = "product",
        soft_start: int = 3,
        rho: float = 1.0,
        radius_rule: RadiusRule = "nearest",
        buffers: bool = True,
        correction: bool = True,
        max_rows: int | None = 2000,
        max_seconds: float | None = None,
        class_weight: Mapping[Any, float] | str | None = None,
        unlabeled: Any = "auto",
        categorical_features: Any = None,
        text_features: Any = None,
        random_state: Any = None,
    ) -> None:
        self.C = C
        self.gamma = gamma
        self.degree = degree
        self.scaling = scaling
        self.gate = gate
        self.margin_rule = margin_rule
        self.soft_start = soft_start
        self.rho = rho
        self.radius_rule = radius_rule
        self.buffers = buffers
        self.correction = correction
        self.max_rows = max_rows
        self.max_seconds = max_seconds
        self.class_weight = class_weight
        self.unlabeled = unlabeled
        self.categorical_features = categorical_features
        self.text_features = text_features
        self.random_state = random_state

    def _learn(
        self, state: Published | None, batch: CheckedBatch, rng: np.random.Generator
    ) -> tuple[Published, SVMReport]:
        started, report = time.perf_counter(), SVMReport(**batch_facts(batch))
        state, known = self._ready(state, batch), batch.labels != UNLABELED

        if known.any():
            rows, dots = state.store.measured(batch, np.flatnonzero(known))  # G20, G1
            withdrawn = self._contradicted(state, rows, dots)  # G17
            state = state.without(withdrawn)
            state = state.joined_by(rows, dots[:, ~withdrawn], margins=np.zeros(len(rows)))
            state = self._renewed(state)  # G2 to G5, for both machines
            report = replace(report, corrected=int(withdrawn.sum()))

        if not known.all():
            new, dots = state.store.measured(batch, np.flatnonzero(~known))  # G20, G1
            due, due_dots = state.store.due_buffer(ROW_LIMIT - len(state.rows) - len(new))
            rows, dots = new + due, np.vstack([dots, due_dots])
            measured = measure(state, dots, rows.vectors.lengths, self.degree)  # G2 to G4, G10
            verdicts, distrust = self._judged(state, measured, len(new))  # G6 to G16
            report = self._reported(report, state, verdicts, distrust, len(new))
            if not distrust:
                state = self._admitted(state, rows, dots, verdicts)  # G2, G5
                state = state.with_buffer(rows[verdicts.buffered], dots[verdicts.buffered])

        held = len(state.rows)
        if self.max_seconds is not None and time.perf_counter() - started > self.max_seconds:
            state = cleaned(state, batch.number)  # G18, G19
        elif self.max_rows is not None and held > self.max_rows:
            state = cleaned(state, batch.number, excess=held - self.max_rows)
        return state, replace(report, cleaned=held - len(state.rows), kept=len(state.rows))

    def clean(self) -> Self:
        """Drop old rows far outside the margin now (equation 18). No prediction changes."""
        state = self._fitted()
        self._state = replace(state, learned=cleaned(state.learned, state.n_batches))
        return self

    @property
    def pseudo_labels_(self) -> pd.DataFrame:
        """The pseudo-labels held: `batch` (from 1), `row` in it, `label` and admitting `margin`."""
        state = self._fitted().learned
        return super().pseudo_labels_.assign(margin=state.admitted_at[state.rows.pseudo])

    def _ready(self, state: Published | None, batch: CheckedBatch) -> Published:
        """For the batch's columns. It is refused if it can't be held, or is in other units."""
        state, known = state or Published.blank(batch, self.scaling), batch.labels != UNLABELED
        if len(state.rows) + len(known) > ROW_LIMIT:
            raise ValueError(
                f"The published method holds at most {ROW_LIMIT:,} rows; it has "
                f"{len(state.rows):,} and this batch brings {len(known):,}. Call clean(), pass "
                "smaller batches, or use the default SemiSupervisedSVC(), which never fills up."
            )
        state = self._prepared(state, batch)
        numbers = state.store.scaler.unmasked(batch.table.numbers)
        by_row = self.scaling == "unit" and not batch.table.n_categories
        state = replace(
            state, magnitudes=checked_magnitudes(state.magnitudes, numbers, batch, by_row)
        )
        store, places = state.store, np.flatnonzero(known)
        if len(store.rows) and len(places) and store.scaler.n_rows < _FEW_ROWS:
            store = store.with_scaler(
                store.extended(store.rows_of(batch, places)).rescaled().scaler
            )
        return replace(state, store=store)

    def _contradicted(self, state: Published, labeled: HeldRows, dots: np.ndarray) -> np.ndarray:
        """The pseudo-labeled rows near one of these rows that the machine gets wrong."""
        if not (self.correction and state.rows.pseudo.any()):
            return np.zeros(len(state.rows), dtype=bool)
        kernel = state.kernel_with(dots, labeled.vectors.lengths)
        predicted = class_scores(state.machine, kernel, state.rows.labels).argmax(axis=1)
        wrong = predicted != labeled.labels
        radii = class_radii(state, False, self.rho, self.radius_rule)[predicted[wrong]]
        return state.rows.pseudo & withdrawn_rows(kernel_distance(kernel[wrong]), radii)

    def _judged(
        self, state: Published, measured: np.ndarray, n_new: int
    ) -> tuple[Verdicts, str | None]:
        """And why the batch, which is the first `n_new` of these rows, is distrusted, if it is."""
        soft = state.n_rounds < self.soft_start
        radii = class_radii(state, soft, self.rho, self.radius_rule)
        verdicts = judge(measured, radii, soft, self.margin_rule)
        distrust = gate_complaint(verdicts.margins[:n_new], self.gate) if n_new else None
        distrust = "only one class is known" if state.n_classes < 2 else distrust
        admitted = verdicts.admitted & (not distrust)
        buffered = verdicts.buffered & bool(self.buffers and not distrust)
        return replace(verdicts, admitted=admitted, buffered=buffered), distrust

    def _admitted(
        self, state: Published, pool: HeldRows, dots: np.ndarray, verdicts: Verdicts
    ) -> Published:
        admitted, joined = verdicts.admitted, np.full(len(pool), pool.batches[0])
        pool = replace(pool, labels=verdicts.predicted, trust=np.ones(len(pool)), joined=joined)
        state = state.joined_by(pool[admitted], dots[admitted], verdicts.margins[admitted])
        if state.n_rounds + 1 >= self.soft_start:
            state = replace(state, assistant=None)
        # A row outside the band already meets the optimality conditions, with α = 0.
        return self._retrained(state) if (verdicts.margins[admitted] < 1).any() else state

    def _reported(
        self, report: SVMReport, state: Published, found: Verdicts, distrust: str | None, n_new: int
    ) -> SVMReport:
        n_judged = n_new if distrust else len(found.margins)
        admitted, buffered = int(found.admitted.sum()), int(found.buffered.sum())
        return replace(
            report,
            phase="soft start" if state.n_rounds < self.soft_start else "relaxed",
            distrust=distrust,
            retried=n_judged - n_new,
            admitted=admitted,
            buffered=buffered,
            rejected=n_judged - admitted - buffered,
        )

    def _costs(self, state: Published) -> np.ndarray:
        if self.class_weight != "balanced":
            return state.costs(self.C, np.ones(state.n_classes))
        return state.costs(self.C, balancing_factors(state.class_totals))

    def _retrained(self, state: Published) -> Published:
        machine = train(state.kernel(), state.rows.labels, self._costs(state), state.n_classes)
        return replace(state, machine=machine)

    def _assisted(self, state: Published) -> Published:
        """With the assistant trained anew on the true labels, if it is still needed."""
        if not self.degree or state.n_rounds >= self.soft_start:
            return replace(state, assistant=None)
        kernel = polynomial_kernel(state.store.dots, self.degree)
        costs = self._costs(state) * ~state.rows.pseudo
        return replace(state, assistant=train(kernel, state.rows.labels, costs, state.n_classes))

    def _renewed(self, state: Published) -> Published:
        """Both machines, and a temperature for probabilities, cross-validated on true labels."""
        state, known = state.with_gamma(self.gamma), ~state.rows.pseudo
        labels, costs = state.rows.labels[known], self._costs(state)[known]
        scores = probabilities.held_out_scores(state.kernel(known), labels, costs, state.n_classes)
        temperature = probabilities.held_out_temperature(scores, labels)
        return replace(self._assisted(self._retrained(state)), temperature=temperature)

    def _reconfigured(self, state: Published, changed: set[str]) -> Published:
        if changed & {"C", "gamma", "class_weight"}:
            return self._renewed(state)
        return self._assisted(state) if changed & {"degree", "soft_start"} else state

    def _take_columns(self, state: State[Published], change: Relayout) -> Published:
        moved = super()._take_columns(state, change)
        if moved.magnitudes is None:
            return moved
        return replace(moved, magnitudes=rearranged(moved.magnitudes, change.numbers, 1, np.nan))

    def _explain(self, state: Published, batch: CheckedBatch) -> pd.DataFrame:
        state, n = self._weighted(state, batch), len(batch.table)
        due = state.store.due_buffer(ROW_LIMIT - len(state.rows) - n)[0]
        pieces = [*map(state.store.vectors, batch.table.chunks()), due.vectors]
        measured = [
            measure(state, v.dots(state.rows.vectors), v.lengths, self.degree) for v in pieces
        ]
        found, distrust = self._judged(state, np.vstack(measured), n)
        failures = {
            "gate": np.full(len(found.margins), bool(distrust)),
            "assistant": found.predicted != found.seconded,
            "margin": found.margins < found.thresholds,
            "distance": ~within(found.distances, found.radii),
        }
        columns = {
            "label": batch.classes[found.predicted],
            **verdict_columns(found.admitted, found.buffered, failures),
            "assistant": batch.classes[found.seconded] if state.assistant else None,
            "margin": found.margins,
            "threshold": found.thresholds,
            "distance": found.distances,
            "radius": found.radii,
        }
        return pd.DataFrame(columns).iloc[:n]

    def _check_parameters(self) -> None:
        super()._check_parameters()
        check_choice(self.margin_rule, "margin_rule", ("product", "midpoint", None))
        check_choice(self.radius_rule, "radius_rule", ("nearest", "pairs"))
        check_choice(self.buffers, "buffers", (True, False))
        check_choice(self.correction, "correction", (True, False))
        check_number(self.rho, "rho", positive=True)
        check_number(self.gate, "gate", most=1)
        check_count(self.soft_start, "soft_start", least=0)
        for name in "degree", "max_rows":
            if getattr(self, name) is not None:
                check_count(getattr(self, name), name)
        if self.max_seconds is not None:
            check_number(self.max_seconds, "max_seconds")
