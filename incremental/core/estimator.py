"""What all learners share: reading a batch, one atomic step, and prediction in chunks."""

import warnings
from collections.abc import Callable, Mapping
from copy import copy
from dataclasses import replace
from typing import Any, ClassVar, Generic, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted

from incremental.core.intake import Intake
from incremental.core.metrics import SURE, log_odds
from incremental.core.monitored import monitored
from incremental.core.parameters import check_cells
from incremental.core.priors import check_length
from incremental.core.reports import HISTORY_LENGTH, Report
from incremental.core.settings import (
    KeyedWarnings,
    by_label,
    changed_names,
    check_flags,
    defaults_of,
    is_untouched,
    plain,
    warnings_of_fixed,
)
from incremental.core.state import Learned, State
from incremental.inputs import labels
from incremental.inputs.batch import CheckedBatch, read_weights
from incremental.inputs.frames import read_frame
from incremental.inputs.kinds import Kind
from incremental.inputs.layouts import Relayout
from incremental.inputs.reading import Reader, aligned, tables
from incremental.inputs.schema import Schema
from incremental.inputs.table import MAX_CATEGORIES, Table

_WARNINGS_KEPT = 256  # so that a stream of odd labels can't grow the state


class IncrementalClassifier(ClassifierMixin, BaseEstimator, Generic[Learned]):
    """A classifier that learns from one batch after another.

    A subclass supplies `_learn`, `_take_classes` and `_probabilities`, none of which changes the
    estimator or its arguments. The constructor arguments `categorical_features`, `text_features`,
    `random_state` and `unlabeled` are honored here, where a subclass has them.
    """

    _is_watched: ClassVar[bool] = False
    """Whether its reports score each batch before it is learned, and raise alarms."""
    _is_movable: ClassVar[bool] = False
    """Whether it supplies `_laid_out`."""
    _max_categories: ClassVar[int] = MAX_CATEGORIES
    _state: State[Learned]

    @property
    def _learns_unlabeled(self) -> bool:
        return False

    def _learn(
        self, learned: Learned | None, batch: CheckedBatch, rng: np.random.Generator
    ) -> tuple[Learned, Report]:
        """The state after this batch. `learned` already has a place for each of its classes."""
        raise NotImplementedError

    def _take_classes(self, learned: Learned, source: NDArray[np.intp]) -> Learned:
        """Add and drop classes: class k was class `source[k]`, or is new where that is -1."""
        raise NotImplementedError

    def _probabilities(self, learned: Learned, table: Table) -> NDArray[np.float64]:
        """(n, C) for one chunk of rows, each summing to 1."""
        raise NotImplementedError

    def _answering(self, state: State[Learned]) -> Self:
        """This estimator, with any argument that names classes put in the order of the state's."""
        return self

    def _check_parameters(self) -> None:
        """Refuse bad constructor arguments, before the first batch that uses them."""

    def _scores(self, learned: Learned, table: Table) -> NDArray[np.float64]:
        """(n, C) for `decision_function`."""
        return log_odds(
            np.log(np.maximum(self._probabilities(learned, table), np.finfo(float).tiny))
        )

    def _fixed_names(self, learned: Learned) -> set[str]:
        """The arguments that can't change once a model has learned this."""
        return {"random_state"}

    def _reconfigured(self, learned: Learned, changed: set[str]) -> Learned:
        """With whatever rests on the old values of these arguments brought up to date."""
        return learned

    def _check_size(self, n_classes: int, schema: Schema) -> None:
        """Refuse a layout that is past a limit, before a batch or a new column brings it."""
        check_cells(n_classes, schema.empty_table.width)

    def _forecast(
        self, learned: Learned, table: Table, labels: NDArray, weights: NDArray
    ) -> tuple[Learned, NDArray, NDArray | None]:
        """Probabilities and any novelty of rows not yet learned; and the state, which may note
        how they did. The label of a new class is `UNLABELED`.
        """
        return learned, by_chunk(self._probabilities, learned, table), None

    def _laid_out(self, state: State[Learned], change: Relayout) -> State[Learned]:
        raise NotImplementedError

    def fit(self, X: Any, y: Any, sample_weight: Any = None, classes: Any = None) -> Self:
        """Forget everything and learn one batch. The arguments are those of `partial_fit`."""
        self._state = self._advance(None, X, y, classes, sample_weight)
        return self

    def partial_fit(
        self, X: Any, y: Any = None, classes: Any = None, sample_weight: Any = None
    ) -> Self:
        """Learn one more batch. If anything goes wrong, the model stays as it was.

        Parameters
        ----------
        X : table of shape (n, d)
            A pandas, Polars or Arrow frame, an array, or dicts. Numbers, text, dates and gaps.
            Named columns may come in any order.
        y : array of shape (n,), optional
            Text, booleans or whole numbers. Only a semi-supervised learner takes gaps or None.
        classes : list of labels, optional
            Classes to list in `classes_` at once. Until one has had a row, its probability is 0.
            Any other label is still learned.
        sample_weight : array of shape (n,), optional
            How much each row counts. A row of weight 0 is left out.
        """
        self._state = self._advance(getattr(self, "_state", None), X, y, classes, sample_weight)
        return self

    def retire(self, label: Any) -> Self:
        """Drop a class that no longer exists. Should it come back, it is learned as a new one."""
        learner, state = self._current()
        if not pd.api.types.is_scalar(label):
            raise TypeError("retire takes one label at a time.")
        listed, kept = (
            np.flatnonzero([known != label for known in classes.tolist()])
            for classes in (state.listed, state.classes)
        )
        if len(listed) == len(state.listed):
            raise ValueError(f"{label!r} is not among the classes {state.listed.tolist()}.")
        if len(kept) == 0:
            raise ValueError(f"{label!r} is the only class left and cannot be retired.")
        retired = replace(
            state,
            classes=state.classes[kept],
            listed=state.listed[listed],
            learned=learner._take_classes(state.learned, kept),
            monitor=state.monitor and state.monitor.after_retiring(kept),
        )
        self.__dict__.update(by_label(vars(self), state.listed.tolist()), _state=retired)
        return self

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """The probability of each class of `classes_`, of shape (n, C)."""
        state = self._fitted()
        return state.for_listed(self._answer(state, self._answering(state)._probabilities, X))

    def predict(self, X: Any) -> NDArray:
        """The most probable class of each row."""
        return self._predict(self._fitted(), X)

    def decision_function(self, X: Any) -> NDArray[np.float64]:
        """Each class's log-odds, of shape (n, C); for two classes (n,), those of the second."""
        state = self._fitted()
        scores = self._answer(state, self._answering(state)._scores, X)
        scores = state.for_listed(scores, fill=scores.min(initial=0) - SURE)
        return scores[:, 1] if scores.shape[1] == 2 else scores

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Accuracy on the rows that have a label."""
        state = self._fitted()
        predicted = self._predict(state, X)
        column = labels.label_column(y, len(predicted))
        column = labels.hide_marker(column, state.classes, getattr(self, "unlabeled", None))
        weights = read_weights(sample_weight, len(column))
        scored = ~pd.isna(column) & (weights > 0)
        if not scored.any():
            raise ValueError("There is no labeled row to score.")
        truth = labels.recognized(labels.typed_labels(column[scored]), state.listed)
        return float(np.average(predicted[scored] == truth, weights=weights[scored]))

    @property
    def classes_(self) -> NDArray:
        """The classes known or declared, sorted."""
        return self._fitted().listed.copy()

    @property
    def column_kinds_(self) -> dict[str | int, str]:
        """By each column's name or position, what it is read as: "number", "duration", "date",
        "category", "text", "identifier", "counter", or "empty" until it has had a value.
        """
        schema = self._fitted().schema
        return {schema.name(at): Kind(kind).name.lower() for at, kind in enumerate(schema.kinds)}

    @property
    def history_(self) -> tuple[Any, ...]:
        """Frozen reports of the latest 36 batches, the newest last."""
        return self._fitted().history

    @property
    def n_features_in_(self) -> int:
        """The number of columns."""
        return self._fitted().schema.n_features

    @property
    def feature_names_in_(self) -> NDArray:
        """The columns' names, if the first batch had text names."""
        names = self._fitted().schema.names
        if names is None or not all(isinstance(name, str) for name in names):
            raise AttributeError("The first batch had no column names.")
        return np.array(names, dtype=object)

    @feature_names_in_.setter
    def feature_names_in_(self, names: Any) -> None:
        # SHAP assigns None, to quiet scikit-learn about arrays. We take arrays as they are.
        if names is not None and list(names) != list(self._fitted().schema.names or ()):
            raise AttributeError("feature_names_in_ changes only by add_columns and drop_columns.")

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_state")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = True
        tags.input_tags.categorical = True
        tags.input_tags.string = True
        tags.input_tags.dict = True
        return tags

    def _fitted(self) -> State[Learned]:
        if not hasattr(self, "_state"):
            check_is_fitted(self)
        return self._state

    def _with(self, settings: Mapping[str, Any]) -> Self:
        """This estimator, with these arguments in place of its own."""
        learner = copy(self)
        learner.__dict__.update(settings)
        return learner

    def _read(self, state: State[Learned], X: Any) -> Table:
        """Rows to predict or explain."""
        frame = aligned(read_frame(X), state.schema, type(self).__name__)
        return Reader(frame, state.schema).table(state.schema)

    def _answer(
        self, state: State[Learned], compute: Callable[[Learned, Table], NDArray], X: Any
    ) -> NDArray:
        frame = aligned(read_frame(X), state.schema, type(self).__name__)
        answers = [by_chunk(compute, state.learned, part) for part in tables(frame, state.schema)]
        return answers[0] if len(answers) == 1 else np.concatenate(answers)

    def _predict(self, state: State[Learned], X: Any) -> NDArray:
        probabilities = self._answering(state)._probabilities
        best = self._answer(state, lambda *chunk: probabilities(*chunk).argmax(axis=1), X)
        return state.classes[best]

    def _in_force(self, state: State[Learned] | None) -> tuple[Self, dict[str, Any], KeyedWarnings]:
        """The learner as the next batch or edit finds it, and its settings."""
        estimator: Any = type(self)
        defaults = defaults_of(estimator)
        if state and is_untouched(self, defaults, state.settings):
            return self, state.settings, {}
        settings = {name: plain(getattr(self, name)) for name in defaults}
        check_flags(settings, defaults)
        self._with(settings)._check_parameters()
        if state is None:
            return self._with(settings), settings, {}
        fixed = changed_names(settings, state.settings) & self._fixed_names(state.learned)
        due = warnings_of_fixed(fixed, settings, state.settings)
        settings |= {name: state.settings[name] for name in fixed}
        return self._with(settings), settings, due

    def _under(self, settings: dict[str, Any], state: State[Learned]) -> State[Learned]:
        changed = changed_names(settings, state.settings)
        learned = self._reconfigured(state.learned, changed) if changed else state.learned
        return replace(state, learned=learned, settings=settings)

    def _current(self) -> tuple[Self, State[Learned]]:
        """The learner and the state to edit, with any new arguments at work."""
        learner, settings, _ = self._in_force(state := self._fitted())
        return learner, learner._under(settings, state)

    @property
    def _marker(self) -> Any:
        """The label that stands for none. Where every row needs one, -1 is not ambiguous."""
        marker = getattr(self, "unlabeled", None)
        return None if marker == "auto" and not self._learns_unlabeled else marker

    def _advance(
        self, state: State[Learned] | None, X: Any, y: Any, classes: Any, weights: Any
    ) -> State[Learned]:
        learner, settings, due = self._in_force(state)
        takes = learner._learns_unlabeled, learner._marker, self._is_movable, self._max_categories
        read = Intake(type(self).__name__, *takes, settings).read(state, X, y, classes, weights)
        if read is None:
            assert state is not None
            return state
        batch = read.batch
        learner._check_size(len(batch.classes), batch.schema)
        check_length(settings.get("prior", "equal"), read.listed, may_grow=True)
        warned = _warn_once(due, state.warned if state else ())
        if state is None:
            seed = int(check_random_state(settings.get("random_state", 0)).randint(2**31 - 1))
        else:
            seed, state = state.seed, learner._under(settings, state)
        if state and read.move:
            state = learner._laid_out(state, read.move)
        learned, batch, monitor, findings = monitored(learner, state, batch)
        if state and learned is not None and batch.is_new.any():
            source = labels.class_positions(state.classes, batch.classes)
            learned = learner._take_classes(learned, source)
        updated, report = learner._learn(
            learned, batch, np.random.default_rng([seed, batch.number])
        )
        report = replace(report, **findings)
        return State(
            schema=batch.schema,
            classes=batch.classes,
            census=read.census,
            listed=read.listed,
            learned=updated,
            monitor=monitor,
            history=(*state.history, report)[-HISTORY_LENGTH:] if state else (report,),
            n_batches=batch.number,
            seed=seed,
            weight_unit=read.weight_unit,
            settings=settings,
            warned=warned,
        )


def by_chunk(
    compute: Callable[[Learned, Table], NDArray], learned: Learned, table: Table
) -> NDArray:
    """`compute` for any number of rows, in bounded memory."""
    if len(table) <= 1:
        return compute(learned, table)
    return np.concatenate([compute(learned, chunk) for chunk in table.chunks()])


def _warn_once(due: KeyedWarnings, warned: tuple[str, ...]) -> tuple[str, ...]:
    new = [key for key in due if key not in warned]
    for key in new:
        warnings.warn(due[key], stacklevel=4)
    return (*warned, *new)[-_WARNINGS_KEPT:]
