"""Reading labels, and keeping one sorted list of classes as they come and go."""

import warnings
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.exceptions import DataConversionWarning

from incremental.inputs.columns import is_blank

MAX_CLASSES = 1000
UNLABELED = -1
"""The class index of a row that has no label."""

_FEW_LABELS = 8

_KINDS = {
    "string": "text",
    "boolean": "booleans",
    "integer": "numbers",
    "floating": "numbers",
    "mixed-integer-float": "numbers",
}


def label_column(y: Any, n_rows: int) -> NDArray:
    """One label a row, as a new flat array in which a gap is None or NaN."""
    if y is None:
        return np.full(n_rows, None)
    if isinstance(y, list | tuple | pd.Series | pd.DataFrame):
        # Through objects, or NumPy would turn ["a", nan] into text and [1, None] into floats.
        column = np.array(y.astype(object) if hasattr(y, "astype") else y, dtype=object)
    else:
        column = np.array(y, ndmin=int(n_rows == 1))
        if column.shape[1:] == (1,):
            message = "A column-vector y was passed when a 1d array was expected."
            warnings.warn(message, DataConversionWarning, stacklevel=2)
    if column.ndim == 2 and column.shape[1] == 1:
        column = column[:, 0]
    if column.ndim != 1:
        raise ValueError(f"y should be a 1d array, one label a row, but has shape {column.shape}.")
    if len(column) != n_rows:
        raise ValueError(f"X has {n_rows} rows but y has {len(column)} labels.")
    if column.dtype.kind in "OU":
        column = column.astype(object, copy=False)
        if any(blank := [is_blank(label) for label in column.tolist()]):
            column[blank] = None
    return column


def hide_marker(column: NDArray, known: NDArray | None, unlabeled: Any) -> NDArray:
    """Turn the label that stands for "unlabeled" into a gap."""
    if unlabeled is None:
        return column
    labels = pd.Series(column, dtype=object)
    if unlabeled != "auto":
        # An array of text can hold the marker -1 only as "-1".
        return labels.mask(labels.isin([unlabeled, str(unlabeled)])).to_numpy()
    seen = set(labels.dropna()) | set([] if known is None else known.tolist())
    if -1 in seen and not seen <= {-1, 1}:
        raise ValueError(
            "The label -1 is ambiguous among labels other than +1. Pass unlabeled=-1 if it marks "
            "unlabeled rows, or unlabeled=None if it is a class."
        )
    return column


def few_known(column: NDArray, known: NDArray, unlabeled: Any) -> list[int]:
    """The quick way to the indices of a few labels, if each is plainly a known class; else []."""
    if len(column) > _FEW_LABELS:
        return []
    given, classes = column.tolist(), known.tolist()
    if set(map(type, given)) != {type(classes[0])}:
        return []
    if unlabeled is not None and any(
        marker in classes
        for marker in ([-1] if unlabeled == "auto" else [unlabeled, str(unlabeled)])
    ):
        return []
    return [classes.index(label) for label in given] if set(given) <= set(classes) else []


def typed_labels(labels: NDArray) -> NDArray:
    """Labels without gaps, as text, booleans or whole numbers; anything else is refused."""
    if _kind(labels) == "text":
        return labels.astype(object)
    typed = np.array(labels.tolist()) if labels.dtype == object else labels
    if typed is not labels and typed.dtype.kind in "Of":
        typed = _exactly(labels.tolist(), [np.dtype(float)] * (typed.dtype.kind == "f"))
    if typed.dtype.kind == "f":
        if np.isinf(typed).any():
            raise ValueError("y contains infinity, which cannot be a class.")
        fractions = typed[typed != np.round(typed)]
        if len(fractions):
            raise ValueError(
                f"Unknown label type: y is continuous (it holds {fractions[0]}). "
                "Classes are text, booleans or whole numbers."
            )
    return typed


def add_classes(known: NDArray | None, labels: NDArray) -> NDArray:
    """The sorted union of the known classes and these typed labels, in the known ones' type."""
    classes = np.sort(pd.unique(labels))
    if known is not None:
        check_same_kind(known, classes)
        promoted = np.result_type(known, classes)
        # Whole numbers stay whole, though a gap may have made floats of the new ones.
        preferred = [] if known.dtype.kind in "iu" and promoted.kind == "f" else [promoted]
        classes = _exactly(sorted({*known.tolist(), *classes.tolist()}), preferred)
    if len(classes) > MAX_CLASSES:
        raise ValueError(
            f"These labels make {len(classes):,} classes; the limit is {MAX_CLASSES:,}. "
            "Is y an identifier or a continuous target?"
        )
    return classes


def check_same_kind(known: NDArray, labels: NDArray) -> None:
    """Refuse 1 after "1", which would otherwise become two classes."""
    if _kind(known) != _kind(labels):
        raise TypeError(
            f"These labels are {_kind(labels)} ({labels[:1].tolist()[0]!r}) but the earlier ones "
            f"were {_kind(known)} ({known[:1].tolist()[0]!r}). Give y one type in every batch."
        )


def class_positions(classes: NDArray, labels: NDArray) -> NDArray[np.intp]:
    """Where each label stands in `classes`; -1 if it is not there."""
    # Through Python's numbers, since NumPy would compare large integers as floats.
    known, (places, distinct) = {c: k for k, c in enumerate(classes.tolist())}, pd.factorize(labels)
    return np.array([*(known.get(c, -1) for c in distinct.tolist()), -1], dtype=np.intp)[places]


def doubts_of_new(classes: NDArray, is_new: NDArray, unlabeled: Any) -> dict[str, str]:
    """Warnings of new classes that may be slips: a known one in another case, or a marker."""
    if classes.dtype != object or True not in is_new.tolist():
        return {}
    doubts, first_of = {}, dict[str, str]()
    for label in classes[~is_new]:
        first_of.setdefault(label.strip().casefold(), label)
    for label in classes[is_new]:
        if (twin := first_of.setdefault(label.strip().casefold(), label)) != label:
            doubts[f"label {label!r}"] = (
                f"The label {label!r} differs from {twin!r} only by case or space, and is "
                f"learned as another class. If they are one, call relabel({{{label!r}: {twin!r}}})."
            )
        if unlabeled == "auto" and label.strip() in ("-1", "-1.0"):
            doubts["marker"] = (
                f"The label {label!r} is learned as a class. If it marks unlabeled rows, pass "
                f"unlabeled={label!r} and retire it; unlabeled=None says that it is a class."
            )
    return doubts


def _exactly(labels: list[Any], preferred: list[np.dtype]) -> NDArray:
    """The labels in the first type that changes none of them."""
    for dtype in (*preferred, np.dtype(np.int64), np.dtype(np.uint64)):
        with suppress(OverflowError):
            if (typed := np.array(labels, dtype=dtype)).tolist() == labels:
                return typed
    raise ValueError("y holds whole numbers that no 64-bit type can hold. Pass them as text.")


def _kind(labels: NDArray) -> str:
    inferred = pd.api.types.infer_dtype(labels)
    if inferred not in _KINDS:
        types = sorted({type(label).__name__ for label in labels})
        raise ValueError(
            f"Unknown label type: y holds {' and '.join(types)}. "
            "Labels must be all text, all booleans or all whole numbers."
        )
    return _KINDS[inferred]
