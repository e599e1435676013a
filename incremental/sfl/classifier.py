"""Selective Further Learning as Lin and Tang (2017) published it."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from tqdm import tqdm

from incremental.bayes.screening import screened, without_codes
from incremental.core.editing import EditableClassifier
from incremental.core.estimator import by_chunk
from incremental.core.metrics import as_probabilities
from incremental.core.novelty import NoveltyMixin
from incremental.core.parameters import check_choice, check_count, check_number
from incremental.core.priors import check_prior, given_shares
from incremental.core.queries import SHORTLIST, diverse_picks
from incremental.core.state import State
from incremental.inputs.batch import CheckedBatch
from incremental.inputs.labels import UNLABELED
from incremental.inputs.layouts import Relayout
from incremental.inputs.table import Table
from incremental.monitoring.alarms import CALIBRATION_ROWS
from incremental.monitoring.calibration import Calibration, transported
from incremental.networks.training import train_networks
from incremental.sfl.ensemble import Ensemble
from incremental.sfl.powers import POWERS, log_losses, weighed
from incremental.sfl.reports import PublishedSFLReport, explanation, report_of
from incremental.sfl.sampling import epoch_rows
from incremental.sfl.selection import select_networks
from incremental.sfl.weights import class_coverage, combine_outputs

DWARFING = 20
"""The votes of a few rows are no measure for `novelty` once this many times more have come."""


class PublishedSFL(NoveltyMixin[Ensemble], EditableClassifier[Ensemble]):
    """Selective Further Learning (Lin and Tang, 2017), for batches whose classes come and go.

    Each batch trains the networks that do worst on it and leaves the others to remember. They and
    naive Bayes vote with a weight for each class. No row is kept.

    Parameters
    ----------
    n_networks : int
        The networks to start with. The first batch trains them all. More are made when too few
        can be spared from remembering a lost class.
    n_hidden : int
        Hidden nodes in each.
    selected_share : float
        The share of `n_networks` that each later batch trains.
    diversity : float
        λ of negative correlation learning, from 0 to 1.
    sampling : {"balanced", "dys", "all"}
        Train on the rows that DyS picks, after duplicating those of rare classes ("balanced") or
        without duplicates ("dys"); or on all rows.
    naive_bayes : bool
        Whether naive Bayes is a member.
    learning_rate : float
        The size of the gradient step that each row causes.
    max_epochs : int
        The most passes over a batch. `stop_error` can end them sooner.
    stop_error : float
        Training stops once the networks' mean output is this close to the targets: half the
        squared error, summed over classes and averaged over an epoch's rows.
    prior : "equal", "observed", dict or list of shares
        How common the classes are taken to be. "equal" is the paper's, and serves mean recall.
        "observed" serves accuracy, and is calibrated on each batch before it is learned. Your own
        shares multiply the vote, and go by label or in the order of `classes_`. A change takes
        effect at once.
    categorical_features : list of names or positions, optional
        Columns to read as categories even though they hold numbers.
    text_features : list of names or positions, optional
        The columns of free text. By default, those that plainly hold sentences.
    random_state : int, optional
        Seeds the first weights and the draws of rows.
    verbose : bool
        Show a progress bar while the networks train.

    Examples
    --------
    >>> model = PublishedSFL(random_state=0).partial_fit([[1], [2], [5], [6]], list("aabb"))
    >>> model.partial_fit([[6], [9], [10]], list("bcc")).predict([[1], [6], [10]]).tolist()
    ['a', 'b', 'c']
    """

    def __init__(
        self,
        *,
        n_networks: int = 10,
        n_hidden: int = 20,
        selected_share: float = 0.5,
        diversity: float = 0.5,
        sampling: str = "balanced",
        naive_bayes: bool = True,
        learning_rate: float = 0.1,
        max_epochs: int = 100,
        stop_error: float = 0.05,
        prior: Any = "equal",
        categorical_features: Any = None,
        text_features: Any = None,
        random_state: Any = None,
        verbose: bool = False,
    ) -> None:
        self.n_networks = n_networks
        self.n_hidden = n_hidden
        self.selected_share = selected_share
        self.diversity = diversity
        self.sampling = sampling
        self.naive_bayes = naive_bayes
        self.learning_rate = learning_rate
        self.max_epochs = max_epochs
        self.stop_error = stop_error
        self.prior = prior
        self.categorical_features = categorical_features
        self.text_features = text_features
        self.random_state = random_state
        self.verbose = verbose

    def _learn(
        self, learned: Ensemble | None, batch: CheckedBatch, rng: np.random.Generator
    ) -> tuple[Ensemble, PublishedSFLReport]:
        ensemble = learned or self._empty(batch)
        batch = screened(batch, ensemble.counts)
        table, labels, n_old = batch.table, batch.labels, len(ensemble.networks)

        # Count values by class (L9).
        ensemble = ensemble.counted(batch)

        # Select the worst networks, subject to (L7). New ones make up the number.
        wanted = max(1, round(self.selected_share * self.n_networks)) if n_old else self.n_networks
        outputs, weights = ensemble.outputs(table), ensemble.weights
        selected = select_networks(outputs[:n_old], labels, weights[:n_old], wanted, batch.weights)
        reserved = np.delete(outputs, selected, axis=0)
        ensemble = ensemble.grown(wanted - len(selected), rng)
        selected += range(n_old, len(ensemble.networks))

        # Train them by NCL, on the rows that DyS picks (L10).
        training = train_networks(
            ensemble.networks[selected],
            ensemble.inputs(table),
            labels,
            self._epochs(batch, rng),
            rng,
            fixed_outputs=reserved,
            class_shares=None if self.sampling == "all" else batch.class_totals[1],
            diversity=self.diversity,
            learning_rate=self.learning_rate,
            stop_error=self.stop_error,
        )

        # Score every member on the batch, which gives the weights (L2 to L6).
        coverage = class_coverage(len(np.unique(labels)), len(batch.classes))
        ensemble = ensemble.replaced(selected, training.networks, coverage)
        ensemble = ensemble.scored(batch, selected, reserved)
        return ensemble, report_of(batch, ensemble, selected, n_old, training)

    def _probabilities(self, learned: Ensemble, table: Table) -> NDArray[np.float64]:
        return self._under_prior(learned, learned.votes(table))

    @property
    def impact_weights_(self) -> pd.DataFrame:
        """Each member's weight (rows) on each class (columns)."""
        state = self._fitted()
        weights = state.for_listed(state.learned.weights)
        return pd.DataFrame(weights, list(state.learned.names), state.listed.copy())

    @property
    def confusions_(self) -> NDArray[np.float64]:
        """(M, C, C) Each member's confusion matrix, in the order of `impact_weights_`."""
        state = self._fitted()
        return state.for_listed(state.for_listed(state.learned.confusions.copy()), axis=1)

    @property
    def coverage_(self) -> NDArray[np.float64]:
        """(M,) Each member's μ."""
        return self._fitted().learned.coverage.copy()

    def member_outputs(self, X: Any) -> NDArray[np.float64]:
        """(M, n, C) Each member's outputs, in the order of `impact_weights_`."""
        state = self._fitted()
        return state.for_listed(self._outputs(state, X))

    def explain(self, X: Any) -> pd.DataFrame:
        """Who voted for what, and with which weight: a line for each row of X and each member.

        `vote` is the class of the member's largest `output`, and `weight` its impact weight on
        that class. `share` is its part of the score of the ensemble's `prediction`. A DataFrame's
        rows keep their index.
        """
        state = self._fitted()
        ensemble, outputs = state.learned, self._outputs(state, X)
        votes = combine_outputs(outputs, ensemble.weights)
        predicted = self._answering(state)._under_prior(ensemble, votes).argmax(axis=1)
        is_frame = isinstance(X, pd.DataFrame)
        index = X.index.to_flat_index() if is_frame else pd.RangeIndex(outputs.shape[1])
        return explanation(ensemble, outputs, predicted, state.classes, index)

    def worth_labeling(self, X: Any, n: int = 10) -> NDArray[np.intp]:
        """The positions in X of `n` rows whose vote is close, and that are unlike each other."""
        check_count(n, "n")
        state = self._fitted()
        ensemble, table = state.learned, self._read(state, X)
        votes = np.sort(np.pad(by_chunk(Ensemble.votes, ensemble, table), ((0, 0), (1, 0))))
        doubt = 1 - (votes[:, -1] - votes[:, -2])
        shortlist = np.argsort(-doubt, kind="stable")[: SHORTLIST * n]
        vectors = ensemble.moments.inputs(without_codes(table[shortlist], ensemble.counts.bins))
        gamma = 1 / (vectors.var(axis=0).sum() or 1) if len(vectors) else 1
        return shortlist[diverse_picks(vectors, doubt[shortlist], gamma, n)]

    def _empty(self, batch: CheckedBatch) -> Ensemble:
        return Ensemble.empty(batch.table, len(batch.classes), self.n_hidden, self.naive_bayes)

    def _epochs(self, batch: CheckedBatch, rng: np.random.Generator) -> Iterable[NDArray]:
        duplicate = self.sampling == "balanced"
        epochs = epoch_rows(batch.labels, batch.weights, self.max_epochs, duplicate, rng)
        if self.verbose:
            return tqdm(epochs, f"Batch {batch.number}", self.max_epochs, unit="epoch")
        return epochs

    def _outputs(self, state: State[Ensemble], X: Any) -> NDArray[np.float64]:
        by_row = self._answer(state, lambda learned, rows: learned.outputs(rows).swapaxes(0, 1), X)
        return by_row.swapaxes(0, 1)

    def _under_prior(self, learned: Ensemble, votes: NDArray) -> NDArray[np.float64]:
        if not isinstance(self.prior, str):
            return as_probabilities(votes * np.maximum(self.prior / self.prior.max(), 1e-300))
        if self.prior == "observed":
            return weighed(votes, POWERS[learned.power_losses.argmin()], learned.class_weights)
        return as_probabilities(votes)

    def _answering(self, state: State[Ensemble]) -> Self:
        check_prior(self.prior)
        if isinstance(self.prior, str):
            return self
        return self._with({"prior": given_shares(self.prior, state)})

    def _novelty(self, learned: Ensemble, table: Table) -> NDArray[np.float64]:
        """With no model of the rows, all there is to go by is how weak the strongest vote is."""
        if not len(learned.calibration):
            raise ValueError("novelty needs one more batch, with rows of classes already known.")
        return learned.calibration.novelty(-learned.votes(table).max(axis=1))

    def _forecast(
        self, learned: Ensemble, table: Table, labels: NDArray, weights: NDArray
    ) -> tuple[Ensemble, NDArray, NDArray | None]:
        votes, known = by_chunk(Ensemble.votes, learned, table), labels != UNLABELED
        weakness, calibration = -votes.max(axis=1), learned.calibration
        losses = log_losses(votes[known], labels[known], learned.class_weights)
        few = min(weights[known].sum() / DWARFING, CALIBRATION_ROWS)
        dwarfs = learned.class_weights.sum() < few
        noted = replace(
            learned,
            calibration=Calibration.empty() if dwarfs else calibration.add(weakness[known]),
            power_losses=learned.power_losses + losses,
        )
        novelty = calibration.novelty(weakness) if calibration.is_ample else None
        return noted, self._under_prior(learned, votes), novelty

    def _check_parameters(self) -> None:
        for name in "n_networks", "n_hidden", "max_epochs":
            check_count(getattr(self, name), name)
        check_number(self.selected_share, "selected_share", most=1, positive=True)
        check_number(self.diversity, "diversity", most=1)
        check_number(self.learning_rate, "learning_rate", positive=True)
        check_number(self.stop_error, "stop_error")
        check_choice(self.sampling, "sampling", ("balanced", "dys", "all"))
        check_prior(self.prior)

    def _fixed_names(self, learned: Ensemble) -> set[str]:
        return {"n_networks", "n_hidden", "naive_bayes", "random_state"}

    def _take_classes(self, learned: Ensemble, source: NDArray[np.intp]) -> Ensemble:
        return learned.take_classes(source)

    def _join_classes(self, state: State[Ensemble], groups: NDArray[np.intp]) -> Ensemble:
        return state.learned.joined_classes(groups, state.schema.empty_table, state.generator())

    def _take_columns(self, state: State[Ensemble], change: Relayout) -> Ensemble:
        old, new = state.learned, state.learned.take_columns(change)
        if not change.loses_values:
            return new
        # Votes are weaker without the columns. Drawn rows show by how much.
        sides = (old, change.before), (new, change.schema.empty_table)
        shift = (own.usual_weakness(like, state.generator()) for own, like in sides)
        return replace(new, calibration=Calibration(transported(old.calibration.scores, *shift)))
