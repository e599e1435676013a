"""What one batch did to a model."""

import textwrap
from dataclasses import KW_ONLY, dataclass, field, fields
from html import escape
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from incremental.inputs.batch import CheckedBatch

Label = str | int | float | bool

HISTORY_LENGTH = 36
"""`history_` keeps this many of the latest reports."""

PER_CLASS = {"per_class": True}
"""The metadata of a report's field that holds one value for each of its `classes`."""


def as_tuples(array: Any) -> tuple:
    """An array as nested tuples of Python values, which a frozen report can hold."""
    array = np.asarray(array)
    return tuple(map(as_tuples, array) if array.ndim > 1 else array.tolist())


def batch_facts(batch: CheckedBatch) -> dict[str, Any]:
    """The fields that every `Report` begins with."""
    classes, counts = as_tuples(batch.classes), as_tuples(batch.class_counts)
    return {
        "batch": batch.number,
        "n_rows": len(batch.table),
        "classes": classes,
        "class_counts": counts,
        "new_classes": tuple(compress(classes, batch.is_new.tolist())),
        "absent_classes": tuple(compress(classes, [count == 0 for count in counts])),
    }


@dataclass(frozen=True, repr=False)
class Report:
    """The facts that every learner reports about a batch. Learners add their own."""

    batch: int
    """The batch's number, from 1."""
    n_rows: int
    classes: tuple[Label, ...]
    """All classes known after the batch."""
    class_counts: tuple[int, ...] = field(metadata=PER_CLASS)
    """The batch's labeled rows of each class."""
    new_classes: tuple[Label, ...]
    absent_classes: tuple[Label, ...]
    """Known classes of which the batch had no labeled row."""
    _: KW_ONLY
    accuracy_before: float | None = None
    """On the batch's labeled rows, before it was learned. A row of a new class counts as wrong.
    Where many of the rows came in earlier batches too, only some of the new ones are scored."""
    recall_before: tuple[float | None, ...] = field(default=(), metadata=PER_CLASS)
    """The same for each class; None where the batch had no row of it."""
    log_loss_before: float | None = None
    """The same, over the rows of classes already known."""
    stranger_share: float | None = None
    """Of the rows, those whose `novelty` was over 0.95. One in twenty is usual."""
    alarms: tuple[str, ...] = ()
    """What was unusual, in sentences. Batches of under 30 rows are judged together."""

    def by_class(self) -> pd.DataFrame:
        """The fields that hold one value a class, as a table."""
        values = {f.name: getattr(self, f.name) for f in fields(self) if "per_class" in f.metadata}
        values["recall_before"] = np.array(self.recall_before or np.nan, dtype=float)
        values = {name: column for name, column in values.items() if np.size(column)}
        return pd.DataFrame(values, index=pd.Index(self.classes, name="class"))

    def _facts(self) -> dict[str, str]:
        """The other fields in words, less those with `repr=False` and the scores that it lacks."""
        facts = {
            f.name.removeprefix("n_").replace("_", " "): _words(getattr(self, f.name))
            for f in fields(self)
            if f.repr and "per_class" not in f.metadata and f.name not in ("batch", "classes")
            if not f.kw_only or getattr(self, f.name) not in (None, ())
        }
        return facts | {"alarms": " ".join(self.alarms)} if self.alarms else facts

    def _class_table(self) -> pd.DataFrame:
        table = self.by_class().dropna(axis=1, how="all").round(3).reset_index()
        return table.rename(columns=lambda name: name.replace("_", " "))

    def __repr__(self) -> str:
        facts = self._facts()
        width = max(map(len, facts))
        lines = [f"{name:<{width}}  {value}" for name, value in facts.items()]
        table = self._class_table().to_string(index=False, na_rep="")
        return f"Batch {self.batch}\n" + textwrap.indent("\n".join([*lines, "", table]), "  ")

    def _repr_html_(self) -> str:
        cell = 'style="text-align:left"'
        rows = "".join(
            f"<tr><th {cell}>{name}</th><td {cell}>{escape(value)}</td></tr>"
            for name, value in self._facts().items()
        )
        # The two ignore classes stop MathJax from reading a label such as $5_$ as TeX.
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><strong>Batch {self.batch}</strong>'
            f'<table class="dataframe">{rows}</table>'
            f"{self._class_table().to_html(index=False, border=0, na_rep='')}</div>"
        )


def _words(value: Any) -> str:
    if isinstance(value, tuple):
        return ", ".join(map(str, value)) or "none"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.3g}"
    return "none" if value is None else str(value)
