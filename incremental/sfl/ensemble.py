"""The members of an SFL ensemble, and the record of how each has done."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from incremental.bayes.bins import Grid
from incremental.bayes.classifier import N_BINS, SMOOTHING
from incremental.bayes.counts import STAND_IN_ROWS, Counts
from incremental.bayes.screening import without_codes
from incremental.core.metrics import confusion_counts
from incremental.inputs.arrays import rearranged, summed_by
from incremental.inputs.batch import CheckedBatch
from incremental.inputs.layouts import Relayout
from incremental.inputs.moments import Moments
from incremental.inputs.table import Table
from incremental.monitoring.calibration import Calibration
from incremental.networks.mlps import Inputs, Networks, network_inputs
from incremental.sfl.powers import FIRST_LOSSES
from incremental.sfl.weights import combine_outputs, impact_weights


@dataclass(frozen=True, eq=False)
class Ensemble:
    """M members: the networks, which can forget, and then naive Bayes, if it votes."""

    moments: Moments
    networks: Networks
    counts: Counts
    """They are kept even if naive Bayes has no vote, as they describe the columns."""
    confusions: NDArray[np.float64]
    """(M, C, C)"""
    coverage: NDArray[np.float64]
    """(M,) μ"""
    class_weights: NDArray[np.float64]
    """(C,) Of all rows so far."""
    power_losses: NDArray[np.float64]
    """The log loss so far at each of `powers.POWERS`."""
    calibration: Calibration

    @classmethod
    def empty(cls, like: Table, n_classes: int, n_hidden: int, naive_bayes: bool) -> "Ensemble":
        n_numbers, n_members = like.numbers.shape[1], int(naive_bayes)
        return cls(
            Moments.empty(n_numbers),
            Networks.none(like.width, n_hidden, n_classes),
            Counts.empty(Grid.empty(n_numbers, N_BINS), n_classes),
            np.zeros((n_members, n_classes, n_classes)),
            np.ones(n_members),
            np.zeros(n_classes),
            FIRST_LOSSES,
            Calibration.empty(),
        )

    @property
    def has_bayes(self) -> bool:
        return len(self.coverage) > len(self.networks)

    @property
    def names(self) -> tuple[str, ...]:
        networks = (f"MLP {number + 1}" for number in range(len(self.networks)))
        return (*networks, *["NB"] * self.has_bayes)

    @property
    def weights(self) -> NDArray[np.float64]:
        """(M, C)"""
        return impact_weights(self.confusions, self.coverage)

    def inputs(self, table: Table) -> Inputs:
        return network_inputs(self.moments, table)

    def outputs(self, table: Table) -> NDArray[np.float64]:
        """(M, n, C)"""
        table = without_codes(table, self.counts.bins)
        of_bayes = [self.counts.posterior(table, SMOOTHING)[None]] if self.has_bayes else []
        return np.concatenate([self.networks.outputs(self.inputs(table)), *of_bayes])

    def votes(self, table: Table) -> NDArray[np.float64]:
        """(n, C)"""
        return combine_outputs(self.outputs(table), self.weights)

    def usual_weakness(self, like: Table, rng: np.random.Generator) -> NDArray[np.float64]:
        """Minus the strongest vote, for rows drawn from the counts."""
        return np.asarray(-self.votes(self.counts.draw(STAND_IN_ROWS, like, rng)).max(axis=1))

    def counted(self, batch: CheckedBatch) -> "Ensemble":
        """With the batch in the counts and the inputs' scale. The networks keep their functions."""
        moments = self.moments.add(batch.table.numbers, batch.weights)
        return replace(
            self,
            moments=moments,
            networks=self.networks.rescaled(*self.moments.in_terms_of(moments), batch.table.width),
            counts=self.counts.add(batch.table, batch.labels, batch.weights),
            class_weights=self.class_weights + batch.class_totals[1],
        )

    def grown(self, count: int, rng: np.random.Generator) -> "Ensemble":
        """With this many new networks, after the old ones."""
        places = [len(self.networks)] * count
        return replace(
            self,
            networks=self.networks.joined(self.networks.fresh(count, rng)),
            confusions=np.insert(self.confusions, places, 0, axis=0),
            coverage=np.insert(self.coverage, places, 1),
        )

    def replaced(self, selected: list[int], trained: Networks, coverage: float) -> "Ensemble":
        """A retrained network is another classifier, so its old confusions no longer count."""
        confusions, coverages = self.confusions.copy(), self.coverage.copy()
        confusions[selected], coverages[selected] = 0, coverage
        networks = self.networks.replaced(selected, trained)
        return replace(self, networks=networks, confusions=confusions, coverage=coverages)

    def scored(self, batch: CheckedBatch, selected: list[int], reserved: NDArray) -> "Ensemble":
        """With each member's answers on the batch added to its confusion matrix.

        `reserved` holds the outputs of the members that were not selected, which still stand.
        """
        members = [*selected, *np.delete(np.arange(len(self.coverage)), selected)]
        outputs = [*self.networks[selected].outputs(self.inputs(batch.table)), *reserved]
        confusions, n_classes = self.confusions.copy(), len(batch.classes)
        for member, output in zip(members, outputs, strict=True):
            answers = output.argmax(axis=1)
            confusions[member] += confusion_counts(batch.labels, answers, n_classes, batch.weights)
        return replace(self, confusions=confusions)

    def take_classes(self, source: NDArray) -> "Ensemble":
        return replace(
            self,
            networks=self.networks.take_classes(source),
            counts=self.counts.take_classes(source),
            confusions=rearranged(rearranged(self.confusions, source, axis=1), source, axis=2),
            class_weights=rearranged(self.class_weights, source),
        )

    def joined_classes(self, groups: NDArray, like: Table, rng: np.random.Generator) -> "Ensemble":
        """Class k becomes class `groups[k]`."""
        inputs = self.inputs(self.counts.draw(STAND_IN_ROWS, like, rng))
        return replace(
            self,
            networks=self.networks.joined_classes(groups, inputs),
            counts=self.counts.joined_classes(groups),
            confusions=summed_by(summed_by(self.confusions, groups, 1), groups, 2),
            class_weights=summed_by(self.class_weights, groups),
        )

    def take_columns(self, change: Relayout) -> "Ensemble":
        usual = self.counts.usual_inputs(change.before)
        return replace(
            self,
            moments=self.moments.take(change.numbers),
            networks=self.networks.take_inputs(change.inputs, usual),
            counts=self.counts.take_columns(change),
        )
