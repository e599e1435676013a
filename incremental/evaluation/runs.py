"""Score learners over a stream."""

import inspect
import pickle
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.metrics import average_precision_score
from sklearn.utils import _safe_indexing, check_scalar
from tqdm import tqdm

from incremental.inputs import labels
from incremental.inputs.arrays import ratio

Pair = tuple[Any, Any]

_LEAST_PROBABILITY = 1e-15
_COLUMNS = [
    *("estimator", "seed", "batch", "class", "seen", "n_scored", "recall", "forgetting"),
    *("average_precision", "mean_recall", "mean_forgetting", "mean_average_precision"),
    *("accuracy", "log_loss", "seconds", "model_bytes"),
]


def evaluate(
    estimators: Any,
    stream: Iterable[Pair] | Callable[[int], Iterable[Pair]],
    test: Pair | Callable[[int], Pair] | None = None,
    *,
    delay: int = 0,
    seeds: int | Iterable[int] | None = None,
    n_jobs: int | None = None,
    progress: bool = True,
) -> pd.DataFrame:
    """Feed a stream to fresh copies of some estimators, and score them at every batch.

    Parameters
    ----------
    estimators : estimator, list of estimators, or dict from names to estimators
        Anything with ``partial_fit`` and ``predict``. One that takes ``classes=`` is given all
        the stream's classes. Only this package's semi-supervised learners see unlabeled rows,
        and a marker such as ``unlabeled=-1`` holds for its own estimator alone.
    stream : iterable of (X, y), or a function from a seed to one
        It is read into a list. ``y`` may be ``None`` or have gaps.
    test : (X, y), or a function from a seed to one, optional
        A hold-out set, scored after each batch. Without it each batch but the first is scored
        before it is learned (test-then-train), against its ``truth`` if it hides its labels.
        Rows with no label are never scored.
    delay : int, default=0
        How many batches late the labels arrive. A batch is learned that many steps after it came,
        so test-then-train starts as many batches later, and the last ones are never learned.
    seeds : int or iterable of int, optional
        A number of runs, or their seeds. Each seed becomes every estimator's ``random_state``.
        By default there is one run, numbered 0, of the estimators as they are.
    n_jobs : int, optional
        Runs at a time. Under ``joblib.parallel_config(backend="dask")`` they go to the cluster.
    progress : bool, default=True
        Whether to show a progress bar.

    Returns
    -------
    DataFrame
        A row for each ``estimator``, ``seed``, ``batch`` (from 1) and ``class``, with

        - ``seen``: whether the model had been shown a label of the class;
        - ``n_scored``: the class's scored rows, and ``recall``, which is NaN if there are none;
        - ``forgetting``: the class's best earlier recall since it was seen, less this one;
        - ``average_precision``: how well the class's probability ranks its rows above the rest.

        The other columns describe the batch, and repeat for each class:

        - ``mean_recall``, ``mean_forgetting`` and ``mean_average_precision``, over the classes
          that have a value;
        - ``accuracy``;
        - ``log_loss``, in nats. A probability counts as at least 1e-15, so a row of a class that
          the model has not met costs 34.5;
        - ``seconds``: the process's CPU time in ``partial_fit``;
        - ``model_bytes``: the size of the model's pickle after it.

        Log loss and average precision are NaN for an estimator without ``predict_proba``.

    Examples
    --------
    >>> from incremental import AdditiveNB
    >>> stream = [([[0], [9]], ["low", "high"]), ([[0], [0]], ["low", "low"])]
    >>> evaluate(AdditiveNB(), stream, progress=False)[["batch", "class", "recall"]]
       batch class  recall
    0      2  high     NaN
    1      2   low     1.0
    """
    named = _named(estimators)
    check_scalar(delay, "delay", Integral, min_val=0)
    if isinstance(seeds, int | np.integer):
        seeds = range(seeds)
    runs: Sequence[int | None] = [None] if seeds is None else list(seeds)
    if not runs:
        raise ValueError("seeds must ask for at least one run.")
    batches = stream if callable(stream) else list(stream)

    def tasks() -> Iterator[Any]:
        for seed in runs:
            # Drawn once for all estimators, so that their scores are paired.
            drawn = list(batches(seed or 0)) if callable(batches) else batches
            held_out = test(seed or 0) if callable(test) else test
            for name, estimator in named.items():
                yield delayed(_run)(name, estimator, seed, drawn, held_out, delay)

    tables = Parallel(n_jobs, return_as="generator")(tasks())
    shown = tqdm(tables, total=len(runs) * len(named), unit="run", disable=not progress)
    return pd.concat(list(shown), ignore_index=True)


def _named(estimators: Any) -> dict[Any, Any]:
    if not isinstance(estimators, Mapping):
        listed = estimators if isinstance(estimators, list | tuple) else [estimators]
        estimators = {type(estimator).__name__: estimator for estimator in listed}
        if len(estimators) < len(listed):
            raise ValueError("Two estimators are of one class. Name them in a dict.")
    if not estimators:
        raise ValueError("There is no estimator to evaluate.")
    for name, estimator in estimators.items():
        if not hasattr(estimator, "partial_fit"):
            raise TypeError(
                f"{name} has no partial_fit. To refit it on all rows after each batch, wrap it "
                "in incremental.baselines.KeepEveryRow."
            )
    return dict(estimators)


def _run(
    name: Any, estimator: Any, seed: int | None, stream: list[Pair], test: Pair | None, delay: int
) -> pd.DataFrame:
    """One estimator's pass over one stream."""
    if any(not isinstance(batch, tuple | list) or len(batch) != 2 for batch in stream):
        raise TypeError("The stream must hold (X, y) pairs, one for each batch.")
    model, marker = _seeded(estimator, seed), getattr(estimator, "unlabeled", None)
    marker = None if marker == "auto" else marker
    if delay and len(stream) <= delay + (test is None):
        raise ValueError(f"With delay={delay}, {len(stream)} batches leave nothing to score.")
    labeled = [_labeled_rows(X, y, marker) for X, y in stream]
    if test is None:
        scored = [_labeled_rows(b[0], getattr(b, "truth", b[1]), marker) for b in stream]
    else:
        scored = [_labeled_rows(test[0], getattr(test, "truth", test[1]), marker)] * len(stream)
    taught = _classes(labeled, "The stream has no labeled row.")
    _classes(scored[1 + delay :] if test is None else scored, _NOTHING_TO_SCORE[test is None])
    classes = _classes([*labeled, *scored], "")
    takes_classes = "classes" in inspect.signature(model.partial_fit).parameters
    arguments = {"classes": taught} if takes_classes else {}

    seen, scores = np.zeros(len(classes), dtype=bool), []
    steps = zip(stream, labeled, scored[delay:], strict=False)
    for number, (batch, known, rows) in enumerate(steps, 1 + delay):
        score = _score(model, rows, classes, seen) if test is None else {}
        started = time.process_time()
        if getattr(model, "_learns_unlabeled", False) and (seen.any() or len(known[1])):
            X = _by_row(batch[0])
            model.partial_fit(X, _labels(X, batch[1], marker), **arguments)
        elif len(known[1]):
            model.partial_fit(*known, **arguments)
        cost = {"seconds": time.process_time() - started, "model_bytes": _pickled_size(model)}
        seen = seen | pd.Index(classes).isin(known[1])
        if test is not None:
            score = _score(model, rows, classes, seen)
        if test is not None or number > 1 + delay:
            scores.append(pd.DataFrame({"batch": number, **score, **cost}))
    table = pd.concat(scores, ignore_index=True).assign(estimator=name, seed=seed or 0)
    return _with_summaries(table)[_COLUMNS]


_NOTHING_TO_SCORE = {
    True: "No batch after the first has a label to score against. Pass a hold-out set as test=.",
    False: "The test set has no labeled row.",
}


def _seeded(estimator: Any, seed: int | None) -> Any:
    model = clone(estimator, safe=False)
    if seed is not None and hasattr(model, "get_params"):
        names = [name for name in model.get_params() if name.split("__")[-1] == "random_state"]
        model.set_params(**dict.fromkeys(names, seed))
    return model


def _by_row(X: Any) -> Any:
    return pd.DataFrame(X) if isinstance(X, Mapping) else X


def _labels(X: Any, y: Any, marker: Any) -> NDArray:
    """One for each row, with gaps for the marker."""
    n_rows = X.shape[0] if hasattr(X, "shape") else len(X)
    return labels.hide_marker(labels.label_column(y, n_rows), None, marker)


def _labeled_rows(X: Any, y: Any, marker: Any) -> tuple[Any, NDArray]:
    X = _by_row(X)
    labeled = ~pd.isna(column := _labels(X, y, marker))
    if not labeled.any():
        return None, column[:0]
    return X if labeled.all() else _safe_indexing(X, labeled), labels.typed_labels(column[labeled])


def _classes(pairs: list[tuple[Any, NDArray]], complaint: str) -> NDArray:
    classes = None
    for _, y in pairs:
        if len(y):
            classes = labels.add_classes(classes, y)
    if classes is None:
        raise ValueError(complaint)
    return classes


def _score(model: Any, rows: tuple[Any, NDArray], classes: NDArray, seen: NDArray) -> dict:
    X, y = rows
    counts, hits = np.zeros((2, len(classes)), dtype=int)
    loss, precisions = np.nan, np.full(len(classes), np.nan)
    if len(y) and seen.any():
        truth = labels.class_positions(classes, y)
        right = np.asarray(model.predict(X)) == y
        counts, hits = (np.bincount(t, minlength=len(classes)) for t in (truth, truth[right]))
        if (chances := _probabilities(model, X, classes)) is not None:
            loss = -np.log(chances[np.arange(len(y)), truth].clip(_LEAST_PROBABILITY)).mean()
            for k in np.flatnonzero(counts):
                precisions[k] = average_precision_score(truth == k, chances[:, k])
    return {
        "class": classes,
        "seen": seen,
        "n_scored": counts,
        "recall": ratio(hits, counts, np.nan),
        "accuracy": float(ratio(hits.sum(), counts.sum(), np.nan)),
        "average_precision": precisions,
        "log_loss": loss,
    }


def _probabilities(model: Any, X: Any, classes: NDArray) -> NDArray | None:
    """A column for each of `classes`, or None if the model has no probabilities to give."""
    if not (hasattr(model, "predict_proba") and hasattr(model, "classes_")):
        return None
    own = pd.DataFrame(np.asarray(model.predict_proba(X)), columns=model.classes_)
    chances = own.reindex(columns=classes, fill_value=0.0).to_numpy()
    return chances if np.isfinite(chances).all() else None


def _with_summaries(table: pd.DataFrame) -> pd.DataFrame:
    by_class = table["class"]
    best = table["recall"].where(table["seen"]).groupby(by_class).cummax()
    earlier_best = best.groupby(by_class).ffill().groupby(by_class).shift()
    table = table.assign(forgetting=earlier_best - table["recall"])
    means = table.groupby("batch")[["recall", "forgetting", "average_precision"]].transform("mean")
    return table.join(means.add_prefix("mean_"))


def _pickled_size(model: Any) -> int:
    arrays: list[pickle.PickleBuffer] = []  # handed over without a copy
    rest = pickle.dumps(model, protocol=5, buffer_callback=arrays.append)
    return len(rest) + sum(array.raw().nbytes for array in arrays)
