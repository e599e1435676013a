"""Learn++.UDNC (Ditzler, Muhlbaier and Polikar, 2010): a new committee for every batch."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import Tags

from incremental.bayes.bins import Grid
from incremental.bayes.classifier import N_BINS, SMOOTHING
from incremental.bayes.counts import STAND_IN_ROWS, Counts
from incremental.bayes.screening import screened, without_codes
from incremental.core.editing import EditableClassifier
from incremental.core.metrics import SURE, as_probabilities
from incremental.core.parameters import check_count, check_number
from incremental.core.reports import Report, batch_facts
from incremental.core.state import State
from incremental.inputs.arrays import ratio, rearranged, summed_by
from incremental.inputs.batch import CheckedBatch
from incremental.inputs.layouts import Relayout
from incremental.inputs.moments import Moments
from incremental.inputs.table import Table
from incremental.networks.mlps import Inputs, Networks, network_inputs
from incremental.networks.training import train_networks

_DRAWS = 5
"""Tries at a network that errs on less than half of the weight, before a committee closes."""
_TIE = 1e-9
"""Scores within this fraction of each other count as tied."""


def member_weights(error: float, sample_counts: NDArray) -> NDArray[np.float64]:
    """A network's weight on each class: 1 − 2ε times the class's share of its training rows."""
    return (1 - 2 * error) * sample_counts / sample_counts.sum()


def committee_confidence(votes: NDArray, weights: NDArray) -> NDArray[np.float64]:
    """(n, C) The share of a committee's weight on each class that voted for the class.

    Takes the class that each member voted for (M, n) and the members' weights (M, C).
    """
    chosen = votes[..., None] == np.arange(weights.shape[1])
    return ratio(np.einsum("inc,ic->nc", chosen, weights), weights.sum(axis=0))


def committee_support(confidence: NDArray, class_counts: NDArray) -> NDArray[np.float64]:
    """(n, C) A committee's term in the final vote, before dividing by each class's total count.

    The power is a class's count over the rarest one's, so a common class needs a united vote.
    """
    return confidence ** (class_counts / class_counts[class_counts > 0].min()) * class_counts


def boosted(distribution: NDArray, right: NDArray) -> NDArray[np.float64]:
    """Multiply the weight of the rows that the ensemble gets right by E / (1 − E), and normalize.

    An error E of 0 leaves nothing to stress, and one above ½ would stress the wrong rows.
    """
    error = distribution[~right].sum()
    if 0 < error < 0.5:
        distribution = np.where(right, distribution * error / (1 - error), distribution)
    return distribution / distribution.sum()


@dataclass(frozen=True)
class Committee:
    """The networks that one batch trained."""

    networks: Networks
    weights: NDArray[np.float64]
    """(M, C)"""
    class_counts: NDArray[np.float64]
    """(C,) The weight of the batch's rows of each class."""

    def votes(self, inputs: Inputs) -> NDArray[np.intp]:
        """(M, n) Each network's choice among the classes of its batch."""
        return np.where(self.class_counts > 0, self.networks.outputs(inputs), -1).argmax(axis=2)

    def support(self, inputs: Inputs, posterior: NDArray) -> NDArray[np.float64]:
        """(n, C) Naive Bayes's choice stands in for a class that no network can tell apart."""
        judged = self.weights.any(axis=0) & (np.count_nonzero(self.class_counts) > 1)
        stand_in = posterior == posterior.max(axis=1, keepdims=True)
        confidence = committee_confidence(self.votes(inputs), self.weights)
        return committee_support(np.where(judged, confidence, stand_in), self.class_counts)

    def take_classes(self, source: NDArray) -> "Committee":
        return Committee(
            self.networks.take_classes(source),
            rearranged(self.weights, source, axis=1),
            rearranged(self.class_counts, source),
        )

    def joined_classes(self, groups: NDArray, inputs: Inputs) -> "Committee":
        """A class that the batch lacked has no say in its group's output node."""
        silent = self.networks.take_classes(
            np.where(self.class_counts > 0, np.arange(len(groups)), -1), -SURE
        )
        weights = summed_by(self.weights, groups, axis=1)
        counts = summed_by(self.class_counts, groups)
        return Committee(silent.joined_classes(groups, inputs), weights, counts)


@dataclass(frozen=True)
class Committees:
    """One committee a batch, and the naive Bayes counts that settle what their vote cannot."""

    moments: Moments
    committees: tuple[Committee, ...]
    counts: Counts

    def absorbed(self, batch: CheckedBatch) -> "Committees":
        """Add a batch to the scaling and the counts. The networks keep their functions."""
        moments = self.moments.add(batch.table.numbers, batch.weights)
        change = (*self.moments.in_terms_of(moments), batch.table.width)
        return Committees(
            moments,
            tuple(replace(c, networks=c.networks.rescaled(*change)) for c in self.committees),
            self.counts.add(batch.table, batch.labels, batch.weights),
        )

    def tally(self, inputs: Inputs, posterior: NDArray) -> tuple[NDArray, NDArray]:
        """The committees' summed support (n, C) and class counts (C,)."""
        support, totals = np.zeros_like(posterior), np.zeros(posterior.shape[1])
        for committee in self.committees:
            support += committee.support(inputs, posterior)
            totals += committee.class_counts
        return support, totals


def final_vote(support: NDArray, totals: NDArray, posterior: NDArray) -> NDArray[np.float64]:
    """(n, C) Each class's support over its count in all batches, with ties left to `posterior`."""
    scores = ratio(support, totals) * (1 + _TIE * posterior)
    return as_probabilities(np.where(scores.any(axis=1, keepdims=True), scores, posterior))


@dataclass(frozen=True, repr=False)
class LearnPPReport(Report):
    """One entry of `LearnPPUDNC.history_`."""

    n_new_networks: int
    n_discarded: int
    """Networks that were trained, but erred on half of the weight or more."""
    n_networks: int
    """In all committees, this batch's included."""
    n_epochs: int
    """Summed over the networks trained."""


class LearnPPUDNC(EditableClassifier[Committees]):
    """Learn++.UDNC: boosted committees of networks, for unbalanced batches with new classes.

    Each batch trains a committee that is never changed again, so the model grows with every
    batch. The method is that of Ditzler, Muhlbaier and Polikar (2010), with one addition. Their
    vote ties when committees that know different classes are each united, and a committee that
    knows one class claims every row. Naive Bayes decides in those two cases.

    Parameters
    ----------
    n_networks : int
        The networks in a committee. A batch of one class needs none.
    n_hidden : int
        Hidden nodes in each.
    learning_rate : float
        The size of the gradient step that each row causes.
    max_epochs : int
        The most passes that a network makes over its sample of the batch.
    stop_error : float
        A network's training stops at this error: half the squared error, summed over classes and
        averaged over its rows.
    categorical_features : list of names or positions, optional
        Columns to read as categories even though they hold numbers.
    random_state : int, optional
        Seeds the first weights and the draws of rows.

    Examples
    --------
    >>> model = LearnPPUDNC(random_state=0).partial_fit([[0.0], [0.1]], ["low", "low"])
    >>> model.partial_fit([[9.0], [9.1]], ["high", "high"]).predict([[0.0], [9.0]]).tolist()
    ['low', 'high']
    """

    def __init__(
        self,
        *,
        n_networks: int = 5,
        n_hidden: int = 20,
        learning_rate: float = 0.1,
        max_epochs: int = 100,
        stop_error: float = 0.05,
        categorical_features: Any = None,
        random_state: Any = None,
    ) -> None:
        self.n_networks = n_networks
        self.n_hidden = n_hidden
        self.learning_rate = learning_rate
        self.max_epochs = max_epochs
        self.stop_error = stop_error
        self.categorical_features = categorical_features
        self.random_state = random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        # scikit-learn rounds its blobs for a learner of categories. On those, accuracy lies on
        # either side of its bar of 0.83, depending on the seed.
        tags.classifier_tags.poor_score = True
        return tags

    def _check_parameters(self) -> None:
        for name in "n_networks", "n_hidden", "max_epochs":
            check_count(getattr(self, name), name)
        check_number(self.learning_rate, "learning_rate", positive=True)
        check_number(self.stop_error, "stop_error")

    def _learn(
        self, learned: Committees | None, batch: CheckedBatch, rng: np.random.Generator
    ) -> tuple[Committees, LearnPPReport]:
        if learned is None:
            n_numbers = batch.table.numbers.shape[1]
            counts = Counts.empty(Grid.empty(n_numbers, N_BINS), len(batch.classes))
            learned = Committees(Moments.empty(n_numbers), (), counts)
        batch = screened(batch, learned.counts)
        earlier = learned.absorbed(batch)
        committee, epochs = self._boost(earlier, batch, rng)
        committees = (*earlier.committees, committee)
        return replace(earlier, committees=committees), LearnPPReport(
            **batch_facts(batch),
            n_new_networks=len(committee.networks),
            n_discarded=len(epochs) - len(committee.networks),
            n_networks=sum(len(each.networks) for each in committees),
            n_epochs=sum(epochs),
        )

    def _take_classes(self, learned: Committees, source: NDArray[np.intp]) -> Committees:
        taken = (committee.take_classes(source) for committee in learned.committees)
        kept = tuple(committee for committee in taken if committee.class_counts.any())
        return Committees(learned.moments, kept, learned.counts.take_classes(source))

    def _join_classes(self, state: State[Committees], groups: NDArray[np.intp]) -> Committees:
        learned = state.learned
        rows = learned.counts.draw(STAND_IN_ROWS, state.schema.empty_table, state.generator())
        inputs = network_inputs(learned.moments, rows)
        committees = tuple(
            committee.joined_classes(groups, inputs) for committee in learned.committees
        )
        return Committees(learned.moments, committees, learned.counts.joined_classes(groups))

    def _take_columns(self, state: State[Committees], change: Relayout) -> Committees:
        learned = state.learned
        usual = learned.counts.usual_inputs(change.before)
        return Committees(
            learned.moments.take(change.numbers),
            tuple(
                replace(c, networks=c.networks.take_inputs(change.inputs, usual))
                for c in learned.committees
            ),
            learned.counts.take_columns(change),
        )

    def _probabilities(self, learned: Committees, table: Table) -> NDArray[np.float64]:
        table = without_codes(table, learned.counts.bins)
        inputs = network_inputs(learned.moments, table)
        posterior = learned.counts.posterior(table, SMOOTHING)
        return final_vote(*learned.tally(inputs, posterior), posterior)

    def _boost(
        self, earlier: Committees, batch: CheckedBatch, rng: np.random.Generator
    ) -> tuple[Committee, list[int]]:
        """The batch's committee, and the epochs of every network that was trained for it."""
        labels, n_classes = batch.labels, len(batch.classes)
        counts = np.bincount(labels, batch.weights, n_classes).astype(float)
        none = Networks.none(batch.table.width, self.n_hidden, n_classes)
        committee, epochs = Committee(none, np.zeros((0, n_classes)), counts), list[int]()
        if np.count_nonzero(counts) == 1:
            return committee, epochs

        inputs = network_inputs(earlier.moments, batch.table)
        posterior = earlier.counts.posterior(batch.table, SMOOTHING)
        support, totals = earlier.tally(inputs, posterior)
        distribution, failures = batch.weights / batch.weights.sum(), 0
        if earlier.committees:
            right = final_vote(support, totals, posterior).argmax(axis=1) == labels
            distribution = boosted(distribution, right)
        while len(committee.networks) < self.n_networks and failures < _DRAWS:
            sample = rng.choice(len(labels), len(labels), p=distribution)
            network, n_epochs = self._train(none.fresh(1, rng), inputs, labels, sample, rng)
            epochs.append(n_epochs)
            votes = replace(committee, networks=network).votes(inputs)[0]
            error = distribution[votes != labels].sum()
            if error >= 0.5:
                failures += 1
                continue
            weights = member_weights(error, np.bincount(labels[sample], minlength=n_classes))
            committee = Committee(
                committee.networks.joined(network), np.vstack([committee.weights, weights]), counts
            )
            with_new = support + committee.support(inputs, posterior)
            right = final_vote(with_new, totals + counts, posterior).argmax(axis=1) == labels
            distribution, failures = boosted(distribution, right), 0
        return committee, epochs

    def _train(
        self,
        network: Networks,
        inputs: Inputs,
        labels: NDArray,
        sample: NDArray,
        rng: np.random.Generator,
    ) -> tuple[Networks, int]:
        training = train_networks(
            network,
            inputs,
            labels,
            (rng.permutation(sample) for _ in range(self.max_epochs)),
            rng,
            diversity=0,
            learning_rate=self.learning_rate,
            stop_error=self.stop_error,
        )
        return training.networks, len(training.errors)
