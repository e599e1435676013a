"""The argument `prior`: how common each class is taken to be."""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from incremental.core.state import State
from incremental.inputs.frames import some
from incremental.inputs.labels import class_positions, label_key


def reweighted_logs(logs: NDArray, shares: NDArray) -> NDArray[np.float64]:
    """Bayes's rule: from log probabilities (n, C) under equal priors to those under these shares,
    up to a constant.
    """
    return logs + np.log(np.maximum(shares / shares.max(), np.finfo(float).tiny))


def check_prior(prior: Any) -> None:
    if isinstance(prior, str) and prior in ("equal", "observed"):
        return
    try:
        shares = np.array(
            list(prior.values()) if isinstance(prior, Mapping) else prior, dtype=float
        )
    except (TypeError, ValueError):
        shares = np.zeros(0)
    if not (shares.ndim == 1 and np.isfinite(shares).all() and shares.any() and shares.min() >= 0):
        raise ValueError(
            "prior must be 'equal', 'observed', or the classes' shares (not negative, and not all "
            f"0) as a dict or in the order of classes_, not {prior!r}."
        )


def check_length(prior: Any, classes: NDArray, may_grow: bool = False) -> None:
    """Of shares that go by the order of the classes. If those `may_grow`, there may be more."""
    if isinstance(prior, str | Mapping | pd.Series):
        return
    if len(prior) < len(classes) or (len(prior) > len(classes) and not may_grow):
        raise ValueError(
            f"prior has {len(prior)} shares for the classes {some(classes.tolist())}. "
            "Where classes come and go, give it as a dict."
        )


def by_class(given: Mapping | pd.Series, classes: list, name: str) -> dict[Any, float]:
    """The argument `name`, with each label spelled as its class is. Others may be yet to come."""
    named, of_key = dict[Any, float](), {label_key(label): label for label in classes}
    for label, value in given.items():
        label = label if label in classes else of_key.get(label_key(label), label)
        named[label] = named.get(label, 0) + float(value)
    if named and all(isinstance(label, str) != isinstance(classes[0], str) for label in named):
        raise ValueError(
            f"{name} names {some(list(named))}, but the classes are {some(classes)}. A wrapper "
            "such as VotingClassifier numbers the labels, so name the classes by those numbers."
        )
    return named


def given_shares(prior: Any, state: State) -> NDArray[np.float64]:
    """(C,) A user's share for each learned class.

    One that they left out gets the mean of the others, so that a new class doesn't stop a stream.
    """
    classes = state.classes.tolist()
    if isinstance(prior, Mapping | pd.Series):
        named = by_class(prior, classes, "prior")
        shares = np.array([named.get(label, np.nan) for label in classes], dtype=float)
        if left_out := [label for label in classes if label not in named]:
            message = f"prior has no share for {some(left_out)}, so the mean of its shares is used."
            warnings.warn(message, stacklevel=4)
        shares[np.isnan(shares)] = np.mean(list(named.values()))
    else:
        check_length(prior, state.listed)
        shares = np.array(prior, float)[class_positions(state.listed, state.classes)]
    return shares if shares.any() else np.ones(len(shares))
