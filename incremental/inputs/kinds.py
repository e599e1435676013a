"""Which columns are free text: those that are named so, and those that plainly are."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from incremental.inputs import columns
from incremental.inputs.frames import NUMBER_KINDS, Frame, some
from incremental.inputs.schema import TRIAL, Schema, chosen_columns
from incremental.inputs.text import FEW_VALUES, LEAST_WORDS, MANY_VALUES, is_free_text, mean_words

# Values that come one by one wait for this many to differ, unless they have this many words.
_LEAST_SINGLES = 8
_SENTENCE = 8


class Declared(NamedTuple):
    """What the user has said of the columns, as masks."""

    categorical: NDArray[np.bool_]
    text: NDArray[np.bool_] | None
    """None leaves it to the values."""

    @classmethod
    def of(cls, schema: Schema, categorical: Any, text: Any, first: bool) -> "Declared":
        """After the first batch, a name may be of a column that was dropped or is yet to come."""
        coded = chosen_columns(schema, categorical)
        if text is None:
            return cls(coded, None)
        if schema.sparse_width and np.size(text):
            raise ValueError("text_features names columns, but X is a sparse matrix.")
        free = chosen_columns(schema, text, "text_features" if first else None)
        if (coded & free).any():
            both = some(map(schema.name, np.flatnonzero(coded & free).tolist()))
            raise ValueError(f"Both text_features and categorical_features name {both}.")
        return cls(coded, free)

    def is_open(self, frame: Frame, position: int) -> bool:
        """Whether only its values can tell if a column is text."""
        return self.text is None and not (self.categorical[position] or frame.is_coded(position))


def new_texts(schema: Schema, frame: Frame, declared: Declared) -> list[int]:
    """The columns that this frame shows to be text, of those whose kind is not yet settled."""
    unsettled = schema.unsettled
    if declared.text is not None:
        return [position for position in unsettled if declared.text[position]]
    return [
        position
        for position in unsettled
        if frame.dtypes[position].kind not in NUMBER_KINDS
        and declared.is_open(frame, position)
        and _shows_text(schema, frame, position)
    ]


def _shows_text(schema: Schema, frame: Frame, position: int) -> bool:
    places, values = columns.distinct_values(frame.column(position), schema.name(position))
    if not any(isinstance(value, str) for value in values):
        return False
    counts = dict.fromkeys(schema.codes.get(position, ()), 1)
    repeats = int(schema.tried[position]) - len(counts)
    for value, count in zip(values, np.bincount(places + 1)[1:].tolist(), strict=True):
        counts[str(value)] = counts.get(str(value), 0) + count
    if len(values) == 1 and len(counts) < _LEAST_SINGLES and mean_words(list(counts)) < _SENTENCE:
        return False
    # Which earlier values came twice was not kept, so each repeat counts against one.
    n_lone = sum(count == 1 for count in counts.values()) - repeats
    return is_free_text(list(counts), sum(counts.values()) + repeats, n_lone)


def doubt_of_text(
    known: Collection[str], added: Collection[str], n_values: int, name: Any
) -> str | None:
    """A warning, if a column that stays categorical goes on to bring sentences."""
    new = list(added)
    passes_many = len(known) <= MANY_VALUES < len(known) + len(new)
    mostly_new = len(new) >= FEW_VALUES and 2 * len(new) > n_values
    if not (passes_many or (known and mostly_new)) or mean_words([*known, *new]) < LEAST_WORDS:
        return None
    return (
        f"Column {name!r} is read as categories, but seems to be free text, such as "
        f"{new[0][:60]!r}. To learn from its words, name it in text_features=, and call "
        "drop_columns and add_columns or fit anew. If these are categories, name it in "
        "categorical_features=."
    )


def with_trials(schema: Schema, frame: Frame) -> Schema:
    """With this frame's values counted, in the columns of categories that are still on trial."""
    tried = schema.tried.copy()
    for position in set(schema.unsettled) & set(schema.codes):
        tried[position] += len(frame) - np.count_nonzero(pd.isna(frame.column(position)))
    tried = np.minimum(tried, TRIAL)
    return schema if (tried == schema.tried).all() else replace(schema, tried=tried)
