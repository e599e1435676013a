"""The default method's step, as pure functions of what it holds.

The *anchors* are the rows whose labels a poll takes as given: the true labels and, with a window,
the pseudo-labels too.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from incremental.inputs.batch import CheckedBatch
from incremental.inputs.labels import UNLABELED
from incremental.semisupervised.consensus import balance, budget, weighting, window
from incremental.semisupervised.consensus.poll import Poll, opinions, pool
from incremental.semisupervised.consensus.resending import held_copies, superseded
from incremental.semisupervised.consensus.state import Consensus
from incremental.semisupervised.kernel import probabilities
from incremental.semisupervised.kernel.machine import KernelSVM, fit_svm
from incremental.semisupervised.kernel.memory import balancing_factors
from incremental.semisupervised.kernel.rows import HeldRows
from incremental.semisupervised.kernel.store import SETTLED

STRANGE = 0.01
"""A row whose kernel value with every held row is below this is like none of them."""
GATE = 0.85
"""A batch with a larger share of such rows is dropped whole."""
LEAST_LEAD = 0.05
"""A row gets no pseudo-label while its two likeliest classes are closer than this."""
PATIENCE, MOST_WAITING = 1 / 4, 300
"""The views are polled once the waiting rows reach this share of the others, or this number."""
ROOM = 1 / 4
"""The share of the budget that labels give up to unlabeled rows, for as long as those come."""

_CALIBRATION_ROWS = 300  # enough to fix one temperature


class Rules(NamedTuple):
    """The estimator's arguments."""

    C: float
    gamma: float | str
    balanced: bool
    max_rows: int
    window: int | None

    @property
    def views(self) -> tuple[str, ...]:
        """The Gaussians' means rest on the anchors, which a drift leaves behind."""
        return ("graph",) if self.window else ("graph", "mixture", "discriminant")


class Outcome(NamedTuple):
    memory: Consensus
    distrust: str | None = None
    poll: Poll | None = None


def learn(
    memory: Consensus, batch: CheckedBatch, rules: Rules, rng: np.random.Generator
) -> Outcome:
    """Take in the labeled rows, screen the others, and revise the pseudo-labels if it is time."""
    labeled, unlabeled = _thinned(batch, rules.max_rows, rng)
    if len(labeled):
        memory = memory.counting(batch.new_shares * batch.class_totals[1])
        memory = with_labels(memory, batch, labeled, rules)
    memory, distrust = (
        screened(memory, batch, unlabeled, rules) if len(unlabeled) else (memory, None)
    )
    waiting = np.sum(memory.rows.joined == 0)
    patience = 0 if rules.window else min(PATIENCE * (len(memory.rows) - waiting), MOST_WAITING)
    if not (len(labeled) or batch.overlaps or waiting >= max(patience, 1)):
        return Outcome(memory, distrust)
    revised = revise(memory, batch.number, rules)
    return revised._replace(distrust=distrust or revised.distrust)


def revise(memory: Consensus, number: int, rules: Rules) -> Outcome:
    """Poll the views, give every row but the anchors the label that they favor, and refit."""
    if distrust := unready(memory) if not memory.rows.anchors.all() else None:
        memory = memory.without(~memory.rows.anchors)
    memory = within_budget(memory, rules)
    if memory.store.scaler.n_rows < SETTLED and number > 1:
        memory = replace(memory, store=memory.store.rescaled())
    memory, held_out = fit_anchors(memory, rules)
    temperature, tilt = calibration(memory, held_out, rules)
    poll = None
    if not memory.rows.anchors.all():
        poll = pool(memory.rows, ask_views(memory, held_out, rules.views))
        memory = relabeled(memory, poll, number)
        if rules.window:
            memory = within_budget(with_window(memory, rules.window), rules)
        memory = refitted(memory, rules)
    memory = replace(memory, machine=balance.tilted(memory.machine, tilt, temperature))
    if poll and not memory.rows.anchors.all():
        temperature = _matching_temperature(memory, poll.accuracy)
    return Outcome(replace(memory, temperature=temperature), distrust, poll)


def with_labels(
    memory: Consensus, batch: CheckedBatch, which: np.ndarray, rules: Rules
) -> Consensus:
    """With these labeled rows of the batch, and scales that suit them. Refit afterward."""
    (rows, dots), first = memory.store.measured(batch, which), not len(memory.rows)
    copies = held_copies(memory.store, dots, rows.vectors.lengths)
    stale = superseded(memory.store, ~memory.rows.pseudo, copies, batch.overlaps)
    stale |= superseded(memory.store, memory.rows.pseudo, copies, is_known=False)
    if rules.window and not first:
        scores = memory.scores_from(dots[:, memory.machine.support], rows.vectors.lengths)
        # A lost class has new labels among these rows, so it is never left empty.
        stale |= np.isin(memory.rows.labels, window.lost_classes(scores, rows.labels))
    if stale.any():
        memory, dots = memory.without(stale), dots[:, ~stale]
    evicted = _evictions(memory.rows + rows, memory.n_classes, rules)
    gone, refused = np.split(evicted, [len(memory.rows)])
    memory = memory.without(gone).extended(rows[~refused], dots[~refused][:, ~gone])
    if rules.window:
        memory = with_window(memory, rules.window)
    memory = memory if first else replace(memory, store=memory.store.rescaled())
    memory = weighted(memory, rules)
    return memory if batch.is_labeled else memory.with_gamma(rules.gamma, bool(rules.window))


def weighted(memory: Consensus, rules: Rules) -> Consensus:
    """With the columns weighted by what the anchors show. Refit afterward.

    A user's own γ or scaling is meant for the columns as they are, and a drift changes which tell.
    """
    store = memory.store
    if rules.gamma != "auto" or store.scaler.kind != "auto" or rules.window:
        return replace(memory, store=store.unweighted())
    anchors = memory.rows[memory.rows.anchors & ~memory.in_other_units]
    weights = weighting.fitted_weights(anchors.vectors, anchors.labels, store.scaler.n_slots)
    return replace(memory, store=store.weighted(weights))


def screened(
    memory: Consensus, batch: CheckedBatch, which: np.ndarray, rules: Rules
) -> tuple[Consensus, str | None]:
    """With these unlabeled rows waiting for a poll, less the strangers; or why none is kept."""
    if distrust := unready(memory):
        return memory, distrust
    if rules.window and window.is_stuck(batch.table[which]):
        return memory, "most of the rows are copies of one"
    rows, dots = memory.store.measured(batch, which)
    kernel = memory.kernel_with(dots, rows.vectors.lengths)
    familiar = kernel.max(axis=1) >= STRANGE
    if (share := 1 - familiar.mean()) > GATE:
        return memory, f"{share:.0%} of the rows are far from every row held"
    rows = replace(rows, labels=memory.rows.labels[kernel.argmax(axis=1)])
    if batch.overlaps:
        copies = held_copies(memory.store, dots, rows.vectors.lengths)
        stale = superseded(memory.store, memory.rows.pseudo, copies, is_known=True)
        memory, dots = memory.without(stale), dots[:, ~stale]
    return memory.extended(rows[familiar], dots[familiar]), None


def unready(memory: Consensus) -> str | None:
    """Why no unlabeled row could be used, whatever it held."""
    if memory.n_classes < 2:
        return "only one class is known"
    if (probabilities.assign_folds(memory.rows.labels[memory.rows.anchors]) < 0).all():
        return "no class has a second label to check the views against"
    return None


def within_budget(memory: Consensus, rules: Rules) -> Consensus:
    return memory.without(_evictions(memory.rows, memory.n_classes, rules))


def class_factors(memory: Consensus, rules: Rules) -> np.ndarray:
    """(C,) What a class's rows count for, beyond any weight that the user has named."""
    if rules.balanced:
        return balancing_factors(memory.class_totals)
    if rules.window:
        return np.ones(memory.n_classes)
    n_held = np.bincount(memory.rows.labels, memory.rows.anchors, memory.n_classes)
    return balance.share_factors(memory.shares, memory.totals, memory.class_totals, n_held)


def fit_anchors(memory: Consensus, rules: Rules) -> tuple[Consensus, np.ndarray]:
    """With γ and the SVM of the anchors alone; and their cross-validated scores."""
    memory, anchors = memory.with_gamma(rules.gamma, bool(rules.window)), memory.rows.anchors
    costs = memory.costs(rules.C, class_factors(memory, rules))[anchors]
    labels = memory.rows.labels[anchors]

    def fit() -> tuple[KernelSVM, np.ndarray]:
        problem = memory.kernel(anchors), labels, costs, memory.n_classes
        return fit_svm(*problem), probabilities.held_out_scores(*problem)

    key = memory.gamma, labels.tobytes(), costs.tobytes(), memory.n_classes
    store, (machine, held_out) = memory.store.recalling(key, fit)
    return replace(memory, store=store, machine=machine.placed(anchors)), held_out


def calibration(memory: Consensus, held_out: np.ndarray, rules: Rules) -> tuple[float, np.ndarray]:
    """The temperature, and the part of the class factors that the costs failed to put to work."""
    labels, factors = memory.rows.labels[memory.rows.anchors], class_factors(memory, rules)
    if np.allclose(factors, factors[0]):
        return probabilities.held_out_temperature(held_out, labels), np.ones(len(factors))
    temperature, effect = balance.temperature_and_effect(held_out, labels, factors)
    return temperature, factors ** (1 - effect)


def ask_views(
    memory: Consensus, held_out: np.ndarray, views: tuple[str, ...]
) -> dict[str, np.ndarray]:
    """What the SVM of the anchors, and each view, makes of every row held."""
    scores = memory.held_scores(slice(None))
    scores[memory.rows.anchors] = held_out
    # The views go without weights, which the labels that test them have shaped.
    return opinions(memory.rows, memory.store.unweighted().dots, scores, views)


def relabeled(memory: Consensus, poll: Poll, number: int) -> Consensus:
    """The rows with the poll's labels, each trusted by its lead."""
    rows, leads = memory.rows, probabilities.lead(poll.probabilities)
    return memory.with_rows(
        labels=np.where(rows.anchors, rows.labels, poll.probabilities.argmax(axis=1)),
        trust=np.where(rows.anchors, rows.trust, leads * (leads >= LEAST_LEAD)),
        joined=np.where(rows.trust > 0, rows.joined, number),
    )


def refitted(memory: Consensus, rules: Rules) -> Consensus:
    """With the SVM of all labels, true and pseudo."""
    costs = memory.costs(rules.C, class_factors(memory, rules))
    return replace(memory, machine=memory.fitted(costs))


def _matching_temperature(memory: Consensus, accuracy: float) -> float:
    """Pseudo-labels widen the margins, so the anchors' temperature would now be too sure."""
    sample = np.flatnonzero(~memory.rows.anchors)[:: 1 + len(memory.rows) // _CALIBRATION_ROWS]
    return probabilities.matching_temperature(memory.held_scores(sample), accuracy)


def with_window(memory: Consensus, size: int | None) -> Consensus:
    """Every row that has a label becomes an anchor, and those past the window go.

    Without a window, pseudo-labels stand only in a class that has no true label left.
    """
    if size is None:
        rows = memory.rows
        orphans = (rows.trust > 0) & ~np.isin(rows.labels, rows.labels[~rows.pseudo])
        return memory.with_rows(anchors=~rows.pseudo | orphans)
    memory = memory.without(memory.rows.trust == 0)
    memory = memory.with_rows(anchors=np.ones(len(memory.rows), dtype=bool))
    return memory.without(window.expired(memory.rows.labels, memory.rows.batches, size))


def _evictions(rows: HeldRows, n_classes: int, rules: Rules) -> np.ndarray:
    limit = max(rules.max_rows, n_classes)  # no class loses its last row
    room = min(int((1 / 2 if rules.window else ROOM) * limit), limit - 2 * n_classes)
    stale = -rows.batches if rules.window else budget.staleness(rows.batches, rows.positions)
    return budget.evictions(rows, stale, limit, room)


def _thinned(
    batch: CheckedBatch, most: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The positions of as many labeled rows, and as many others, as could be held."""
    order = rng.permutation(len(batch.labels))
    known = np.flatnonzero(batch.labels != UNLABELED)
    excess = len(known) - max(most, len(batch.classes))
    labeled = known[~budget.stalest(batch.labels[known], order[known], excess)]
    return labeled, np.sort(order[batch.labels[order] == UNLABELED][:most])
