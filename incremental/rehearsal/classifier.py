"""The default learner as an estimator."""

from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import softmax

from incremental.core.editing import EditableClassifier
from incremental.core.merging import Side, merged_state
from incremental.core.metrics import log_odds
from incremental.core.novelty import NoveltyMixin
from incremental.core.parameters import check_count, check_number
from incremental.core.priors import check_prior, given_shares, reweighted_logs
from incremental.core.settings import by_label
from incremental.core.state import State
from incremental.inputs.batch import CheckedBatch
from incremental.inputs.labels import UNLABELED
from incremental.inputs.layouts import Relayout
from incremental.inputs.schema import Schema
from incremental.inputs.table import Table
from incremental.rehearsal import editing, members
from incremental.rehearsal.budget import Budget, overhead
from incremental.rehearsal.drift.memory import ShortTerm, least_bytes
from incremental.rehearsal.forecasting import forecast, learn_and_test
from incremental.rehearsal.joining import short_term_without, with_short_term_of
from incremental.rehearsal.learner import Learner
from incremental.rehearsal.learning import Settings
from incremental.rehearsal.memory import Memory
from incremental.rehearsal.queries import worth_labeling
from incremental.rehearsal.reports import RehearsalReport, report_of
from incremental.rehearsal.self_training import self_trained, weighed_like
from incremental.sfl.classifier import PublishedSFL


class SFLClassifier(NoveltyMixin[Memory], EditableClassifier[Memory]):
    """A classifier for batches whose classes come and go. It keeps no row.

    It sums up each class in a *sketch*: the means and variances of small clusters of its rows. A
    network trains on each batch together with rows drawn from the sketch. Columns of many values,
    and texts, are also counted by value and by word. The network, the sketch's density and the
    counts are pooled, with weights fitted on each batch before it is learned.

    :meth:`paper` gives Lin and Tang's method, :meth:`drifting` one for streams that change, and
    :meth:`semisupervised` one that takes rows without labels.

    Parameters
    ----------
    max_megabytes : float
        A bound on the saved model. Within it the sketch is as fine as the rows allow, and the
        rarest counts give way. A table too wide for it is refused.
    n_hidden : int
        Nodes in each of the network's two hidden layers; fewer if `max_megabytes` is short.
    max_epochs : int
        Passes over each batch; more if it is small and brings much that is new. The time that a
        batch takes grows with it.
    prior : "equal", "observed", dict or list of shares
        How common the classes are taken to be. "equal" serves mean recall, and "observed" serves
        accuracy and log loss. Your own shares go by label, or in the order of `classes_`. A change
        takes effect at once.
    half_life : float, optional
        A class's past counts for half after this many more of its own rows, so a class that is
        absent loses nothing. The shares that "observed" goes by fade too, toward equal ones.
    short_term : bool
        Add a short-term memory, which forgets what new rows contradict. It gets half of
        `max_megabytes`, and as much of the vote as its recent record earns.
    self_training : bool
        Take rows without a label too. It guesses their labels and teaches those to a second
        learner, the student, which has two thirds of the vote. Turning it off discards it.
    unlabeled : "auto", None or a label
        A label that marks unlabeled rows, as None and NaN always do. With "auto" and
        `self_training`, -1 is refused as ambiguous unless all labels are -1 or +1.
    categorical_features : list of names or positions, optional
        Columns to read as categories even though they hold numbers.
    text_features : list of names or positions, optional
        The columns of free text, whose words and parts of words are hashed. By default, those
        that plainly hold sentences; with an empty list, none.
    random_state : int, optional
        The same seed and batches give the same model on one kind of processor. Between kinds,
        rounding differs, and training lets the difference grow.
    verbose : bool
        Show a progress bar while the network trains.
    """

    _max_categories: ClassVar[int] = 128  # the counts take care of the rest

    def __init__(
        self,
        *,
        max_megabytes: float = 8.0,
        n_hidden: int = 128,
        max_epochs: int = 10,
        prior: Any = "equal",
        half_life: float | None = None,
        short_term: bool = False,
        self_training: bool = False,
        unlabeled: Any = "auto",
        categorical_features: Any = None,
        text_features: Any = None,
        random_state: Any = None,
        verbose: bool = False,
    ) -> None:
        self.max_megabytes = max_megabytes
        self.n_hidden = n_hidden
        self.max_epochs = max_epochs
        self.prior = prior
        self.half_life = half_life
        self.short_term = short_term
        self.self_training = self_training
        self.unlabeled = unlabeled
        self.categorical_features = categorical_features
        self.text_features = text_features
        self.random_state = random_state
        self.verbose = verbose

    @classmethod
    def paper(cls, **changes: Any) -> PublishedSFL:
        """The method of Lin and Tang (2017). Keywords are arguments of :class:`PublishedSFL`."""
        return PublishedSFL(**changes)

    @classmethod
    def drifting(cls, **changes: Any) -> Self:
        """For labeled streams whose meaning changes. Keywords change single arguments."""
        following: dict[str, Any] = {
            "short_term": True,
            "prior": "observed",
            "n_hidden": 32,
            "max_epochs": 4,
        }
        return cls(**following | changes)

    @classmethod
    def semisupervised(cls, **changes: Any) -> Self:
        """For batches in which some rows or all lack a label. Keywords change single arguments."""
        guessing: dict[str, Any] = {"self_training": True}
        return cls(**guessing | changes)

    @property
    def impact_weights_(self) -> pd.DataFrame:
        """Each member's weight (rows) on each class (columns). A member has one for all classes."""
        state = self._fitted()
        names, weights = members.weights(state.learned, state.schema)
        return pd.DataFrame(dict.fromkeys(state.listed.tolist(), weights), names)

    def member_outputs(self, X: Any) -> NDArray[np.float64]:
        """(M, n, C) Each member's probabilities, in the order of `impact_weights_`."""
        state = self._fitted()
        outputs = softmax(self._answer(state, members.opinions, X), axis=1)
        return state.for_listed(outputs.transpose(2, 0, 1))

    def explain(self, X: Any) -> pd.DataFrame:
        """Who voted for what, and why: a line for each row of X and each member.

        `vote` is the class of the member's largest `output`, and `weight` its weight in the pool.
        `share` is its part of the support for the model's `prediction` over the next class.
        `because` names the row's categories or words that, each alone, speak most for that
        prediction: never a number, flag, date or gap, nor a category of too few rows to tell it
        from chance. A DataFrame's rows keep their index.
        """
        state, answering = self._fitted(), self._answering(self._fitted())
        table = self._read(state, X)
        chunks = table.chunks() if len(table) else [table]
        lines = [members.explanation(state, chunk, answering._logs) for chunk in chunks]
        rows = X.index.to_flat_index() if isinstance(X, pd.DataFrame) else range(len(table))
        names = members.weights(state.learned, state.schema)[0]
        index = pd.MultiIndex.from_product([rows, names], names=["row", "member"])
        return pd.concat(lines).set_axis(index)

    def worth_labeling(self, X: Any, n: int = 10) -> NDArray[np.intp]:
        """The positions in X of the `n` rows whose labels should teach most, best first.

        They are rows that the model is unsure of or finds strange, and that are unlike each other.
        `novelty` ranks a row among the latest labeled ones, so it flags fewer after these: label
        random rows too if you rely on it.
        """
        check_count(n, "n")
        state = self._fitted()
        return worth_labeling(state.learned, self._read(state, X), n)

    def merge(self, other: "SFLClassifier") -> Self:
        """A new model that knows what both know, with this one's arguments and history.

        The sketches and the counts are joined, and a new network learns from both old ones.
        Columns, categories and classes are matched by name. A column in other units is refused.
        Rows that both have learned count twice. The students of `self_training` are joined in the
        same way. A new short-term memory learns what each model would answer today.

        Examples
        --------
        >>> north = SFLClassifier(random_state=0).fit([[1], [2], [5], [6]], list("aabb"))
        >>> south = SFLClassifier(random_state=0).fit([[20], [22]], list("cc"))
        >>> north.merge(south).predict([[1], [6], [21]]).tolist()
        ['a', 'b', 'c']
        """
        if not isinstance(other, SFLClassifier):
            raise TypeError(
                f"Only another SFLClassifier can be merged, not {type(other).__name__}."
            )
        learner, state = self._current()

        def join(ours: Side[Memory], theirs: Side[Memory]) -> Memory:
            size = len(ours[2]), ours[1].schema
            learner._check_size(*size)
            sites, settings, rng = [ours, theirs], learner._settings(*size), state.generator()
            teachers = [(own.learner, way, source) for own, way, source in sites]
            memory = Memory(both := editing.merged(teachers, settings, rng))
            if learner.short_term:
                memory = with_short_term_of(sites, both, learner._bytes(*size), rng)
            if not (learner.self_training and any(own.student for own, _, _ in sites)):
                return memory
            students = [(own.student or own.learner, way, source) for own, way, source in sites]
            student = weighed_like(editing.merged(students, settings, rng), both)
            return replace(memory, student=student)

        merged = merged_state(state, other._fitted(), join, self._max_categories)
        return self._with(by_label(vars(self), state.listed.tolist()) | {"_state": merged})

    @property
    def _learns_unlabeled(self) -> bool:
        return bool(self.self_training)

    def _bytes(self, n_classes: int, schema: Schema) -> float:
        """For the long-term memory. A short-term one gets as many."""
        return (1e6 * self.max_megabytes - overhead(schema, n_classes)) / (1 + self.short_term)

    def _settings(self, n_classes: int, schema: Schema) -> Settings:
        n_bytes = self._bytes(n_classes, schema) / (1 + self.self_training)
        return Settings(self.n_hidden, self.max_epochs, n_bytes, self.half_life, self.verbose)

    def _check_parameters(self) -> None:
        check_number(self.max_megabytes, "max_megabytes", positive=True)
        check_count(self.n_hidden, "n_hidden")
        check_count(self.max_epochs, "max_epochs")
        check_prior(self.prior)
        if self.half_life is not None:
            check_number(self.half_life, "half_life", least=1)

    def _fixed_names(self, learned: Memory) -> set[str]:
        return {"n_hidden", "random_state"}

    def _least_megabytes(self, n_classes: int, schema: Schema) -> float:
        like = schema.empty_table
        least = Budget(0, like, n_classes).least * (1 + self.self_training)
        if self.short_term:
            least = 2 * max(least, least_bytes(n_classes, like))
        return (least + overhead(schema, n_classes)) / 1e6

    def _check_size(self, n_classes: int, schema: Schema) -> None:
        super()._check_size(n_classes, schema)
        if (least := self._least_megabytes(n_classes, schema)) > self.max_megabytes:
            raise ValueError(
                f"{n_classes:,} classes of {schema.empty_table.width:,} columns and categories "
                f"don't fit in max_megabytes={self.max_megabytes:g}. Raise it to "
                f"{1.1 * least:.2g} or more, or pass fewer columns."
            )

    def _reconfigured(self, learned: Memory, changed: set[str]) -> Memory:
        student = learned.student if self.self_training else None
        return Memory(learned.learner, student, learned.short_term if self.short_term else None)

    def _learn(
        self, learned: Memory | None, batch: CheckedBatch, rng: np.random.Generator
    ) -> tuple[Memory, RehearsalReport]:
        n_classes = len(batch.classes)
        settings = self._settings(n_classes, batch.schema)
        budget = Budget(settings.n_bytes, batch.table, n_classes)
        if learned is None:
            n_hidden = budget.n_hidden(self.n_hidden)
            learned = Memory(Learner.blank(batch.table, n_classes, n_hidden, rng))
        is_labeled = batch.labels != UNLABELED
        if not batch.is_new.any():  # however light, its rows are all that is known of a new class
            batch = replace(batch, worth=learned.learner.worth(batch.weights[is_labeled]))
        labeled = batch.take(is_labeled)
        memory = replace(learned, learner=learn_and_test(learned.learner, labeled, settings, rng))
        guesses = None
        if self.self_training:
            memory, guesses = self_trained(learned, memory, batch, settings, rng)
        memory = memory.each(lambda own: editing.within(own, budget, settings, rng))
        if self.short_term:
            short_term = learned.short_term or ShortTerm.empty(n_classes, batch.table)
            encoding, n_bytes = memory.learner.encoding, self._bytes(n_classes, batch.schema)
            scaled = encoding.vectors(labeled.table)[:, : encoding.n_numbers]
            memory = replace(memory, short_term=short_term.learn(labeled, scaled, n_bytes, rng))
        return memory, report_of(memory, batch, guesses)

    def _take_classes(self, learned: Memory, source: NDArray[np.intp]) -> Memory:
        memory = learned.each(lambda own: editing.take_classes(own, source))
        return memory.with_short_term(lambda own: own.take_classes(source))

    def _join_classes(self, state: State[Memory], groups: NDArray[np.intp]) -> Memory:
        settings = self._settings(groups.max() + 1, state.schema)
        rest = state.schema.empty_table, settings, state.generator()
        memory = state.learned.each(lambda own: editing.join_classes(own, groups, *rest))
        return memory.with_short_term(lambda own: own.join_classes(groups))

    def _take_columns(self, state: State[Memory], change: Relayout) -> Memory:
        old, size, rng = state.learned, (len(state.classes), change.schema), state.generator()
        memory = old.each(lambda own: editing.laid_out(own, change, self._settings(*size), rng))
        if old.short_term and change.loses_values:
            anew = short_term_without(old, memory.learner, change, self._bytes(*size), rng)
            return replace(memory, short_term=anew)
        return memory.with_short_term(lambda own: own.take_columns(change))

    def _answering(self, state: State[Memory]) -> Self:
        check_prior(self.prior)
        if isinstance(self.prior, str):
            return self
        return self._with({"prior": given_shares(self.prior, state)})

    def _logs(self, learned: Memory, table: Table) -> NDArray[np.float64]:
        """(n, C) Log probabilities under the prior, up to a constant."""
        table = learned.learner.encoding.without_codes(table)
        opinions = learned.learner.opinions(table, float)
        return self._under_prior(learned, learned.logs(table, opinions))

    def _under_prior(self, learned: Memory, logs: NDArray) -> NDArray[np.float64]:
        if not isinstance(self.prior, str):
            return reweighted_logs(logs, self.prior)
        observed = learned.learner.sketch.class_weights
        return logs if self.prior == "equal" else reweighted_logs(logs, observed)

    def _probabilities(self, learned: Memory, table: Table) -> NDArray[np.float64]:
        return np.asarray(softmax(self._logs(learned, table), axis=1))

    def _scores(self, learned: Memory, table: Table) -> NDArray[np.float64]:
        return log_odds(self._logs(learned, table))

    def _novelty(self, learned: Memory, table: Table) -> NDArray[np.float64]:
        own = learned.learner
        if not len(own.reference):
            raise ValueError("novelty needs one more batch, with rows of classes already known.")
        return own.novelty(table, own.opinions(table, float))

    def _forecast(
        self, learned: Memory, table: Table, labels: NDArray, weights: NDArray
    ) -> tuple[Memory, NDArray, NDArray | None]:
        learned, logs, novelty = forecast(learned, table, labels, weights)
        return learned, softmax(self._under_prior(learned, logs), axis=1), novelty
