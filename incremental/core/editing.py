"""Changing a fitted model's classes and columns, when its source changes."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from incremental.core.estimator import IncrementalClassifier
from incremental.core.settings import moved_arguments, relabeled_arguments
from incremental.core.state import Learned, State
from incremental.inputs import labels
from incremental.inputs.frames import some
from incremental.inputs.layouts import Relayout, added_columns, dropped_columns


class EditableClassifier(IncrementalClassifier[Learned]):
    """A classifier that keeps what it has learned when labels or columns change.

    Arguments that name classes or columns follow them.

    A subclass also supplies `_join_classes` and `_take_columns`. Its stream is watched.
    """

    _is_watched = True
    _is_movable = True

    def _join_classes(self, state: State[Learned], groups: NDArray[np.intp]) -> Learned:
        """Class k becomes class `groups[k]`, which others may become too."""
        raise NotImplementedError

    def _take_columns(self, state: State[Learned], change: Relayout) -> Learned:
        raise NotImplementedError

    def relabel(self, names: Mapping[Any, Any]) -> Self:
        """Rename, merge or swap classes, all at once. Earlier reports keep the old names.

        Parameters
        ----------
        names : dict
            From a class to its new label. Classes that get the same label become one.

        Examples
        --------
        >>> from incremental import AdditiveNB
        >>> model = AdditiveNB().fit([[1], [2], [9]], ["cat", "dog", "cow"])
        >>> model.relabel({"cat": "pet", "dog": "pet"}).predict([[1], [2], [9]]).tolist()
        ['pet', 'pet', 'cow']
        """
        learner, state = self._current()
        renamed = _renamed(state.listed, dict(names), learner._marker)
        learned_as = renamed[labels.class_positions(state.listed, state.classes)]
        classes = labels.add_classes(None, learned_as)
        groups = labels.class_positions(classes, learned_as)
        source = np.unique(groups, return_index=True)[1]
        monitor = state.monitor and state.monitor.take_classes(source)
        if len(classes) == len(groups):
            learned = learner._take_classes(state.learned, source)
        else:
            learner._check_size(len(classes), state.schema)
            learned = learner._join_classes(state, groups)
            # What is usual for a merged class is learned anew.
            alone = np.where(np.bincount(groups) == 1, np.arange(len(classes)), -1)
            monitor = monitor and monitor.take_classes(alone)
        listed = labels.add_classes(None, renamed)
        edited = replace(state, classes=classes, listed=listed, learned=learned, monitor=monitor)
        arguments = relabeled_arguments(vars(self), state.listed.tolist(), renamed.tolist())
        self.__dict__.update(arguments, _state=edited)
        return self

    def add_columns(self, columns: Any) -> Self:
        """Expect these columns too, from now on. The rows learned so far lack them.

        Parameters
        ----------
        columns : name or list of names
            Their first values decide their kinds, unless `categorical_features` or
            `text_features` names them. In an array they come last.
        """
        return self._moved(added_columns(self._fitted().schema, columns))

    def drop_columns(self, columns: Any) -> Self:
        """Stop expecting these columns, and keep what was learned from the others.

        Parameters
        ----------
        columns : name, position or list of them
        """
        return self._moved(dropped_columns(self._fitted().schema, columns))

    def _moved(self, change: Relayout) -> Self:
        learner, state = self._current()
        arguments = moved_arguments(vars(self), state.schema, change)
        self.__dict__.update(arguments, _state=learner._laid_out(state, change))
        return self

    def _laid_out(self, state: State[Learned], change: Relayout) -> State[Learned]:
        self._check_size(len(state.classes), change.schema)
        learned = self._take_columns(state, change)
        monitor = state.monitor and state.monitor.take_columns(change)
        census = state.census.take(change)
        return replace(state, schema=change.schema, census=census, learned=learned, monitor=monitor)


def _renamed(classes: NDArray, names: dict[Any, Any], marker: Any) -> NDArray:
    known = classes.tolist()
    if unknown := [label for label in names if label not in known]:
        raise ValueError(f"relabel names {some(unknown)}, but the classes are {some(known)}.")
    column = labels.label_column([names.get(label, label) for label in known], len(known))
    if pd.isna(labels.hide_marker(column, None, marker)).any():
        raise ValueError("relabel can't make a label missing. To drop a class, retire it.")
    return labels.recognized(labels.typed_labels(column), None, declared=True)
