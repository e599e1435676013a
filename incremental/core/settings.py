"""The constructor arguments in force at a batch, when `set_params` or an edit has changed some."""

import inspect
import operator
from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import cache
from itertools import repeat
from statistics import mean
from typing import Any

import numpy as np
import pandas as pd

from incremental.core.priors import by_class
from incremental.inputs.layouts import Relayout
from incremental.inputs.schema import Schema

KeyedWarnings = dict[str, str]
"""Warnings to give, each under a key by which it is given only once."""


@cache
def defaults_of(estimator: Any) -> dict[str, Any]:
    """`get_params` reads the signature at each call, which a single row can't afford."""
    return {name: p.default for name, p in inspect.signature(estimator).parameters.items()}


def is_untouched(estimator: Any, names: Collection[str], before: Mapping[str, Any]) -> bool:
    """Whether each of its arguments is the very object that it was."""
    now = map(getattr, repeat(estimator), before)
    return len(before) == len(names) and all(map(operator.is_, now, before.values()))


def plain(value: Any) -> Any:
    """A NumPy scalar, as a grid search passes it, would set the precision of what it touches."""
    return value.item() if isinstance(value, np.generic) else value


def changed_names(now: Mapping[str, Any], before: Mapping[str, Any]) -> set[str]:
    return {name for name, value in now.items() if not _same(value, before.get(name, value))}


def check_flags(settings: Mapping[str, Any], defaults: Mapping[str, Any]) -> None:
    for name, value in settings.items():
        if isinstance(value, str) and isinstance(defaults[name], bool):
            raise TypeError(f"{name} must be True or False, not the text {value!r}.")


def warnings_of_fixed(
    names: Collection[str], now: Mapping[str, Any], before: Mapping[str, Any]
) -> KeyedWarnings:
    return {
        f"fixed {name}={_shown(now[name])}": f"{name} is fixed until fit, so it goes on with "
        f"{name}={before[name]!r}."
        for name in sorted(names)
    }


def relabeled_arguments(now: Mapping[str, Any], old: list, new: list) -> dict[str, Any]:
    """Those that go by class, once class `old[k]` is `new[k]`. Shares add, and weights average."""
    changed, members = {}, defaultdict(list)
    for label, becomes in zip(old, new, strict=True):
        members[becomes].append(label)
    for name, join in ("prior", sum), ("class_weight", mean):
        given = now.get(name)
        if isinstance(given, list | tuple | np.ndarray) and len(given) == len(old):
            given = dict(zip(old, given, strict=True))
        if isinstance(given, Mapping | pd.Series):
            named = by_class(given, old, name)
            unnamed = mean(named.values()) if named and name == "prior" else 1.0
            changed[name] = {label: value for label, value in named.items() if label not in old} | {
                becomes: join(named.get(label, unnamed) for label in labels)
                for becomes, labels in members.items()
                if named.keys() & labels
            }
    return changed


def by_label(now: Mapping[str, Any], classes: list) -> dict[str, Any]:
    """Those that go by the order of these classes, as dicts that hold when others come or go."""
    listed = {name: value for name, value in now.items() if not isinstance(value, Mapping)}
    return relabeled_arguments(listed, classes, classes)


def moved_arguments(now: Mapping[str, Any], old: Schema, change: Relayout) -> dict[str, Any]:
    """Those that pick a column that goes, or would now pick others by a mask or by position."""
    changed, stay = {}, change.columns >= 0
    for name in "categorical_features", "text_features":
        picked = old.chosen(given := now.get(name))
        meant = picked[change.columns[stay]]
        if meant.sum() < picked.sum() or (change.schema.chosen(given)[stay] != meant).any():
            to_come = [p for p in np.array(given, object, ndmin=1) if isinstance(p, str)]
            changed[name] = [
                *map(change.schema.name, np.flatnonzero(meant).tolist()),
                *(pick for pick in to_come if not old.chosen(pick).any()),
            ]
    return changed


def _same(one: Any, other: Any) -> bool:
    """Arguments may be arrays or dicts of them, which == does not compare."""
    return one is other or _shown(one) == _shown(other)


def _shown(value: Any) -> str:
    if isinstance(value, np.random.RandomState):
        return "RandomState"
    if isinstance(value, pd.Series | pd.Index | np.ndarray):  # whose own repr leaves some out
        return repr(dict(value) if isinstance(value, pd.Series) else value.tolist())
    return repr(plain(value))
