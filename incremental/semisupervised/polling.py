"""What our two methods share: rows are screened, and then labeled by a poll of several views.

The *anchors* are the rows whose labels a poll takes as given.
"""

from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar, Generic, Self, TypeVar

import numpy as np
import pandas as pd
from tqdm import tqdm

from incremental.inputs.batch import CheckedBatch
from incremental.inputs.labels import UNLABELED
from incremental.semisupervised import balance, calibration, consensus
from incremental.semisupervised.admission import gate_complaint
from incremental.semisupervised.explanations import verdict_columns
from incremental.semisupervised.kernel_svm import KernelSVM, Solver, class_scores, squared_lengths
from incremental.semisupervised.memory import Buffer, Facts, Memory
from incremental.semisupervised.reports import revision_facts
from incremental.semisupervised.rows import HeldRows
from incremental.semisupervised.rules import Rules
from incremental.semisupervised.smo import fit_pairs

STRANGE = 0.01
"""A row whose kernel value with every held row is below this is like none of them."""

LEAST_LEAD = 0.05
"""A row gets no pseudo-label while its two likeliest classes are closer than this."""

_ROUNDING = 1e-9
_BEAR_ON_THE_MACHINE = {"C", "gamma", "max_rows", "views", "window", "correction", "class_weight"}

Method = TypeVar("Method", bound="Polling")


@dataclass(frozen=True)
class Outcome(Generic[Method]):
    """What a batch led to."""

    state: Method
    distrust: str | None = None
    poll: consensus.Poll | None = None
    """Of the revision, if there was one."""


@dataclass(frozen=True, eq=False)
class Polling(Memory):
    """A method that polls. A subclass says which rows are anchors, and which rows it keeps."""

    held_out: np.ndarray | None = None
    """The anchors' cross-validated scores, while they are current."""

    drifts: ClassVar[bool] = False

    @property
    def all_rows(self) -> list[HeldRows]:
        """The training rows, and any that wait."""
        return [self.rows]

    def add_labeled(self, rows: HeldRows, rules: Rules) -> Self:
        """Make room for the rows and add them. The SVM on the anchors may be left unchecked."""
        raise NotImplementedError

    def advance(self, batch: CheckedBatch, rules: Rules, rng: np.random.Generator) -> Outcome[Self]:
        raise NotImplementedError

    def learn(
        self, batch: CheckedBatch, rules: Rules, rng: np.random.Generator
    ) -> tuple[Self, Facts]:
        outcome = self.advance(batch, rules, rng)
        weights = outcome.poll.weights if outcome.poll else {}
        facts = revision_facts(self.all_rows, outcome.state.all_rows, batch, weights)
        return outcome.state, facts | {"distrust": outcome.distrust}

    def take_in(
        self, batch: CheckedBatch, rules: Rules, rng: np.random.Generator
    ) -> tuple[Self, Buffer | None, str | None]:
        """Add the labeled rows. Returns the others that pass the screen too, or why none does."""
        state, (labeled, unlabeled) = self, _split(batch, self.budget(rules), rng)
        for chunk in tqdm(labeled, unit="chunk") if rules.verbose and labeled[1:] else labeled:
            state = state.add_labeled(HeldRows.of(batch, self.scaler, chunk), rules)
        if state.held_out is None:
            state = state.fit_anchors(rules)
        if not len(unlabeled):
            return state, None, None
        return state, *state.screen(HeldRows.of(batch, self.scaler, unlabeled), rules)

    def fit_anchors(self, rules: Rules) -> Self:
        """Fit and cross-validate the SVM on the anchors. It is the machine until a revision."""
        anchors = self.anchors
        state = self.with_gamma(rules.gamma, anchors, self.drifts)
        kernel, labels = state.kernel(anchors), self.rows.labels[anchors]
        costs, solve = self.costs(rules)[anchors], self.solver(rules)
        fitted, alphas = solve(kernel, labels, costs), 0 * self.machine.alphas
        alphas[anchors] = fitted.alphas
        held_out = calibration.held_out_scores(kernel, labels, costs, self.n_classes, solve)
        machine = KernelSVM(alphas, fitted.biases)
        state = replace(state, held_out=held_out).with_anchors_fitted(machine)
        return state.resting_on(machine, rules)

    def solver(self, rules: Rules) -> Solver:
        return partial(fit_pairs, factors=self.class_factors(rules))

    def with_anchors_fitted(self, machine: KernelSVM) -> Self:
        """For a method that keeps the SVM on the anchors beside its own."""
        return self

    def resting_on(self, machine: KernelSVM, rules: Rules) -> Self:
        """With this machine, tilted as far as the costs fell short of the class factors."""
        assert self.held_out is not None
        labels, factors = self.rows.labels[self.anchors], self.class_factors(rules)
        if np.ptp(factors) < _ROUNDING:
            temperature = calibration.held_out_temperature(self.held_out, labels)
        else:
            temperature, done = calibration.temperature_and_effect(self.held_out, labels, factors)
            machine = balance.tilted(machine, factors ** (1 - done), temperature)
        return replace(self, machine=machine, temperature=temperature)

    def screen(self, rows: HeldRows, rules: Rules) -> tuple[Buffer | None, str | None]:
        """The unlabeled rows less the strangers, or why they are all distrusted."""
        if distrust := self.unready(rules):
            return None, distrust
        dots = self.dots_with(rows.vectors)
        kernel = self.kernel_with(rows.lengths, dots)
        strange = kernel.max(axis=1) < STRANGE
        if strange.mean() > rules.gate:
            return None, f"{strange.mean():.0%} of the rows are far from every row held"
        scores = class_scores(self.machine, kernel, self.rows.labels)
        if distrust := gate_complaint(scores.max(axis=1), rules.gate):
            return None, distrust
        return Buffer(replace(rows, labels=scores.argmax(axis=1))[~strange], dots[~strange]), None

    def poll(self, of_anchors: KernelSVM, rules: Rules) -> consensus.Poll:
        """Ask the SVM on the anchors, and the views, about every row held."""
        scores = self.held_scores(of_anchors)
        scores[self.anchors] = self.held_out
        return consensus.take_poll(self.rows, self.dots, self.anchors, scores, tuple(rules.views))

    def relabeled(self, poll: consensus.Poll, number: int, rules: Rules) -> HeldRows:
        """The rows with the poll's labels, each trusted by its lead."""
        rows, anchors = self.rows, self.anchors
        fixed = anchors if rules.correction else rows.trust > 0
        labels = np.where(fixed, rows.labels, poll.probabilities.argmax(axis=1))
        leads = consensus.lead(poll.probabilities)
        trust = np.where(anchors, rows.trust, leads * (leads >= LEAST_LEAD))
        joined = np.where(rows.trust > 0, rows.joined, number)
        return replace(rows, labels=labels, trust=trust, joined=joined)

    def budget(self, rules: Rules) -> int:
        """Never so small that a class would lose its last row."""
        return max(rules.max_rows or 0, self.n_classes)

    def unready(self, rules: Rules) -> str | None:
        """Why no unlabeled row could be used, whatever it held."""
        if self.n_classes < 2:
            return "only one class is known"
        if (calibration.assign_folds(self.rows.labels[self.anchors]) < 0).all():
            return "no class has a second label to check the views against"
        return None

    def reconfigured(self, rules: Rules, changed: set[str]) -> Self:
        return self.renewed(rules) if changed & _BEAR_ON_THE_MACHINE else self

    def unchecked(self) -> Self:
        return replace(self, held_out=None)

    def explain(self, batch: CheckedBatch, rules: Rules) -> pd.DataFrame:
        n, size = len(batch.table), rules.max_rows or 1
        pieces = (batch.take(slice(start, start + size)) for start in range(0, n or 1, size))
        told = [self._explain_piece(piece, rules) for piece in pieces]
        return pd.concat(told, ignore_index=True)

    def _explain_piece(self, batch: CheckedBatch, rules: Rules) -> pd.DataFrame:
        """Learn the batch, which must fit the budget, and read off what became of each row."""
        n, scores = len(batch.table), self.scores(self.scaler.vectors(batch.table))
        batch, ready = replace(batch, positions=np.arange(n)), self.prepared_for(batch.table)
        outcome = ready.advance(batch, rules, np.random.default_rng(0))
        held, admitted, waiting = np.zeros((3, n), dtype=bool)
        for rows in outcome.state.all_rows:
            own = rows.batches == batch.number
            (held if rows is outcome.state.rows else waiting)[rows.positions[own]] = True
            admitted[rows.positions[own]] = rows.trust[own] > 0

        labels, leads = scores.argmax(axis=1), np.full(n, np.nan)
        votes = {view: np.full(n, None) for view in ("svm", *rules.views)}
        if poll := outcome.poll:
            own = poll.batches == batch.number
            polled, pooled = poll.positions[own], poll.probabilities[own]
            labels[polled], leads[polled] = pooled.argmax(axis=1), consensus.lead(pooled)
            for view, opinion in poll.opinions.items():
                votes[view][polled] = batch.classes[opinion[own].argmax(axis=1)]

        vectors = ready.scaler.vectors(batch.table)
        likeness = ready.kernel_with(squared_lengths(vectors), ready.dots_with(vectors)).max(axis=1)
        failures = {
            "none": admitted,
            "distance": (likeness < STRANGE) & ~held,
            "gate": np.full(n, bool(outcome.distrust)),
            "waiting": waiting,
            "lead": leads < LEAST_LEAD,
            "room": ~held,
        }
        verdicts = verdict_columns(admitted, held | waiting, failures)
        measures = {"margin": scores[np.arange(n), labels], "lead": leads}
        return pd.DataFrame({"label": batch.classes[labels], **verdicts, **measures, **votes})


def _split(
    batch: CheckedBatch, most: int, rng: np.random.Generator
) -> tuple[list[np.ndarray], np.ndarray]:
    """The labeled rows in shuffled chunks, and as many unlabeled ones as could be held."""
    order = rng.permutation(len(batch.labels))
    known = batch.labels[order] != UNLABELED
    labeled, size = order[known], most if known.sum() <= most else (most + 1) // 2
    chunks = [labeled[start : start + size] for start in range(0, len(labeled), size)]
    return list(map(np.sort, chunks)), np.sort(order[~known][:most])
