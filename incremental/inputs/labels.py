"""Reading labels, and keeping one sorted list of classes as they come and go."""

import warnings
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.exceptions import DataConversionWarning

from incremental.inputs import cells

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
    if not isinstance(y, np.ndarray | list | tuple | pd.Series | pd.DataFrame):
        y = _as_list(y)
    if np.ma.is_masked(y):
        y = y.tolist()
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
    if column.dtype.kind == "c":
        raise ValueError("Complex data not supported: y holds complex numbers.")
    if column.dtype.kind not in "OSTU":
        return column
    given = column.tolist()
    tidy = cache(_label) if set(map(type, given)) == {str} else _label
    return np.fromiter(map(tidy, given), dtype=object, count=n_rows)


def _as_list(y: Any) -> Any:
    """Through NumPy, other libraries' nulls would become classes, or their integers floats."""
    found = nw.from_native(y, eager_only=True, allow_series=True, pass_through=True)
    if isinstance(found, nw.Series | nw.DataFrame):
        return found.to_list() if isinstance(found, nw.Series) else found.rows()
    if isinstance(y, Iterator | pd.api.extensions.ExtensionArray):
        return list(y)
    return y.to_pylist() if hasattr(y, "to_pylist") else y


def _label(label: Any) -> Any:
    if isinstance(label, str | bytes):
        return cells.trimmed(label if isinstance(label, str) else label.decode()) or None
    if isinstance(label, list | tuple | set | frozenset | dict | np.ndarray):
        raise ValueError(f"y should have one label a row, but holds {label!r:.60}.")
    return label


def hide_marker(column: NDArray, known: NDArray | None, unlabeled: Any) -> NDArray:
    """Turn the label that stands for "unlabeled" into a gap."""
    if unlabeled is None:
        return column
    given = set(column[~pd.isna(column)].tolist())
    if unlabeled != "auto":
        # An array of text can hold the marker -1 only as "-1".
        marked = [label for label in given if label_key(label) == label_key(unlabeled)]
        labels = pd.Series(column, dtype=object)
        return labels.mask(labels.isin(marked)).to_numpy()
    seen = set(map(label_key, given.union([] if known is None else known.tolist())))
    if "-1" in seen and not seen <= {"-1", "1", "+1"}:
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
    if unlabeled is not None and label_key(-1 if unlabeled == "auto" else unlabeled) in map(
        label_key, given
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
            f"were {_kind(known)} ({known[:1].tolist()[0]!r}). "
            "Give y one type in every batch, and classes= the same."
        )


def class_positions(classes: NDArray, labels: NDArray) -> NDArray[np.intp]:
    """Where each label stands in `classes`; -1 if it is not there."""
    # Through Python's numbers, since NumPy would compare large integers as floats.
    known, (places, distinct) = {c: k for k, c in enumerate(classes.tolist())}, pd.factorize(labels)
    return np.array([*(known.get(c, -1) for c in distinct.tolist()), -1], dtype=np.intp)[places]


def recognized(labels: NDArray, known: NDArray | None, declared: bool = False) -> NDArray:
    """Typed labels, each spelled as the class that it is. A new one that may be a slip is refused,
    unless the labels are `declared` by `classes=`.
    """
    if known is not None:
        check_same_kind(known, labels)
    if labels.dtype != object:
        return labels
    classes = [] if known is None else known.tolist()
    places, distinct = pd.factorize(labels)
    spelling = {label_key(label): label for label in classes}
    exact = set(classes)
    new = sorted(set(distinct) - exact, key=lambda label: (len(label), label))
    new = [label for label in new if spelling.setdefault(label_key(label), label) == label]
    if new and not declared:
        check_slips(new, [*classes, *new])
        if gaps := sorted(cells.GAPS.intersection(new) - {"None"}):
            raise ValueError(
                f"The label {gaps[0]!r} may mean that a label is missing. Write None for that; "
                "or, if it is a class, name it in classes=."
            )
    return np.array([c if c in exact else spelling[label_key(c)] for c in distinct], object)[places]


def check_slips(new: list[Any], others: list[Any]) -> None:
    """Refuse a new label that one of the others spells in another case, or but for a period."""
    first = {_word(label): label for label in reversed(others)}
    for label in new:
        if (twin := first.get(_word(label), label)) != label:
            raise ValueError(
                f"The labels {label!r} and {twin!r} differ only in case or by a final period. "
                "Spell them alike; or, if they are two classes, name both in classes=."
            )


def _word(label: Any) -> str:
    return label_key(label).casefold().removesuffix(".")


def label_key(label: Any) -> str:
    """The same for every Unicode form of a label, and for 1, 1.0 and "1.0"."""
    text = cells.tidied(str(label)).replace("−", "-")
    return text[:-2] if text.endswith(".0") and text[:-2].lstrip("-").isdigit() else text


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
