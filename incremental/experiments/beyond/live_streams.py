"""Labeled streams in time order, and the prequential score of a learner on one."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from incremental.datasets import Batch, drifting_stream, load_gas_drift, load_table
from incremental.datasets.drifting import DRIFTS

UNSCORED = 4
"""The first batches, which are only learned."""
LEAST_CHANCE = 1e-4
"""In the log loss, so that one answer of 0 doesn't decide it."""
LATE_LABELS = {"flights": 2, "delays": 1}
"""How many more batches are predicted before a batch's labels come."""
SHAPES = {
    "narrow": {"n_rows": 2400, "n_features": 3, "n_classes": 3, "random_state": 11},
    "wide": {"n_rows": 6000, "n_features": 20, "n_classes": 6, "random_state": 12},
}
QUICK = "local, narrow"


def _cut(X: pd.DataFrame, y: Any, size: int) -> list[Batch]:
    X, y = X.reset_index(drop=True), np.asarray(y)
    return [Batch(X[at : at + size], y[at : at + size]) for at in range(0, len(y), size)]


def _days(name: str) -> list[Batch]:
    X, y = load_table(name)
    kept = X.drop(columns=["day", "tailnum"], errors="ignore")
    return [Batch(kept.iloc[rows], y[rows]) for rows in X.groupby("day").indices.values()]


def _gas() -> list[Batch]:
    tables, labels = zip(*load_gas_drift(), strict=True)
    return _cut(pd.concat(tables), np.concatenate(labels), 100)


def traded_digits(n_batches: int = 48) -> list[Batch]:
    """Halfway, 1 and 7 trade labels, and so do 3 and 8. The 0 is away for the middle half."""
    X, y = load_table("optdigits")
    rows = np.random.default_rng(0).permutation(len(y))[: 100 * n_batches]
    stream, trade = [], np.array([0, 7, 2, 8, 4, 5, 6, 1, 3, 9])
    for t, (table, digits) in enumerate(_cut(X.iloc[rows], y[rows], 100)):
        here = (digits != 0) | (not n_batches / 4 <= t < 3 * n_batches / 4)
        stream.append(Batch(table[here], (digits if t < n_batches / 2 else trade[digits])[here]))
    return stream


def _generated(name: str) -> list[Batch]:
    """6,000 rows from the generators of the library river."""
    from river.datasets import synth

    concepts: dict[str, list[Iterable]] = {
        "Agrawal, abrupt": [synth.Agrawal(k, seed=k, perturbation=0.05) for k in (0, 2, 4)],
        "SEA, abrupt": [synth.SEA(k, noise=0.1, seed=k) for k in range(4)],
        "RBF, gradual": [synth.RandomRBFDrift(1, 2, 4, 10, 20, 0.001, 20)],
        "LED, returning": [synth.LEDDrift(k, 0.1, True, 7 * (k % 2)) for k in range(3)],
    }
    parts = concepts[name]
    rows, labels = zip(
        *(r for part in parts for r in islice(part, 6000 // len(parts))), strict=True
    )
    return _cut(
        pd.DataFrame(rows).rename(columns=str).sort_index(axis=1), np.array(labels, int), 100
    )


def _ours(kind: str, shape: str) -> list[Batch]:
    stream = drifting_stream(kind, **SHAPES[shape])
    return [Batch(pd.DataFrame(X).rename(columns=str), y) for X, y in stream]


TUNED_ON: dict[str, Callable[[], list[Batch]]] = {
    "electricity": lambda: _cut(*load_table("electricity"), 48),
    "weather": lambda: _cut(*load_table("weather"), 90),
    "flights": partial(_days, "flights"),
    "gas-drift": _gas,
    "keystroke": lambda: _cut(*load_table("keystroke"), 50),
    "traded digits": traded_digits,
    "chessboard": lambda: _cut(*load_table("chessboard"), 100),
    "interchanging": lambda: _cut(*load_table("interchanging"), 100),
    **{name: partial(_generated, name) for name in ("Agrawal, abrupt", "SEA, abrupt")},
}
UNSEEN: dict[str, Callable[[], list[Batch]]] = {
    "delays": partial(_days, "delays"),
    **{name: partial(_generated, name) for name in ("RBF, gradual", "LED, returning")},
    **{f"{kind}, {shape}": partial(_ours, kind, shape) for kind in DRIFTS for shape in SHAPES},
}
"""Streams that set no constant. Our generators did, with other seeds and shapes."""
STREAMS = TUNED_ON | UNSEEN


def due(model: Any, stream: list[Batch], delay: int = 0) -> Iterator[tuple[int, Batch]]:
    """Each batch that is to be predicted, by number. The model learns it `delay` batches later."""
    for t, batch in enumerate(stream):
        if t >= UNSCORED + delay:
            yield t + 1, batch
        if t >= delay:
            model.partial_fit(*stream[t - delay])


def scored(chances: np.ndarray, y: Any, classes: Any) -> pd.DataFrame:
    """A line for each row of a known class."""
    is_true = np.asarray(y)[:, None] == np.asarray(classes)
    found = {
        "label": y,
        "accuracy": is_true[np.arange(len(y)), chances.argmax(axis=1)],
        "log_loss": -np.log(np.maximum((chances * is_true).sum(axis=1), LEAST_CHANCE)),
    }
    return pd.DataFrame(found)[is_true.any(axis=1)]


def prequential(model: Any, stream: list[Batch], delay: int = 0) -> pd.DataFrame:
    """The scores of every row, from before it was learned."""
    return pd.concat(
        scored(model.predict_proba(X), y, model.classes_).assign(batch=number)
        for number, (X, y) in due(model, stream, delay)
    )


def mean_scores(model: Any, name: str, stream: list[Batch]) -> dict[str, float]:
    return dict(
        prequential(model, stream, LATE_LABELS.get(name, 0))[["accuracy", "log_loss"]].mean()
    )
