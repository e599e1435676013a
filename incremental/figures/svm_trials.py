"""The small streams on which Part II's chapters switch one idea on and off."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from sklearn.datasets import make_moons

from incremental.datasets import Batch, load_table
from incremental.experiments.steps import taught
from incremental.plots.style import GRAY, INK, panels
from incremental.semisupervised import PublishedSVC

TASKS = ("moons", "digits", "splice")
BATCH_ROWS, TEST_ROWS = 60, 300
PLANE: dict[str, Any] = {"scaling": None, "gamma": 1.0}
"""The settings for rows in the plane, which unit length would flatten onto a circle."""


def settings_for(task: str) -> dict[str, Any]:
    return PLANE if task == "moons" else {}


@cache
def _table(task: str) -> tuple[np.ndarray, np.ndarray]:
    if task == "digits":
        X, y = load_table("optdigits")
        chosen = np.isin(np.asarray(y).astype(int), [3, 5, 8, 9])
        return X.to_numpy(float)[chosen], np.asarray(y).astype(int)[chosen]
    X, y = load_table(task)
    return pd.get_dummies(X).to_numpy(float), np.unique(y, return_inverse=True)[1]


def trial(
    task: str, seed: int, n_batches: int = 6, labels_per_class: int = 5
) -> tuple[list[Batch], Batch]:
    """A labeled batch and `n_batches` unlabeled ones of `BATCH_ROWS`; and the test rows."""
    if task == "moons":
        X, y = make_moons(3000, noise=0.1, random_state=seed)
    else:
        X, y = _table(task)
    order = np.random.default_rng(seed).permutation(len(y))
    first = np.concatenate([order[y[order] == c][:labels_per_class] for c in np.unique(y)])
    test, rest = np.split(order[~np.isin(order, first)], [TEST_ROWS])
    dealt = rest[: n_batches * BATCH_ROWS].reshape(n_batches, BATCH_ROWS)
    later = [Batch(X[rows], y[rows], hidden=True) for rows in dealt]
    return [Batch(X[first], y[first]), *later], Batch(X[test], y[test])


def learn(stream: Iterable[Batch], **settings: Any) -> PublishedSVC:
    """The published learner, with these settings, after every batch of the stream."""
    return resume(PublishedSVC(random_state=0), stream, **settings)


def resume(model: PublishedSVC, stream: Iterable[Batch], **settings: Any) -> PublishedSVC:
    """A copy of the model that has taken these settings and gone on through the stream."""
    model = copy(model).set_params(**settings)  # shallow, as learned state is never mutated
    return taught(model, stream)


def held_rows(model: PublishedSVC, stream: Sequence[Batch]) -> pd.DataFrame:
    """`training_rows_`, with each row's first two features and whether its label is `wrong`."""
    rows = model.training_rows_
    starts = np.cumsum([0, *(len(batch.truth) for batch in stream)])
    where = starts[rows["batch"] - 1] + rows["row"].to_numpy()
    points = np.vstack([batch.X[:, :2] for batch in stream])[where]
    truth = np.concatenate([batch.truth for batch in stream])[where]
    return rows.assign(x1=points[:, 0], x2=points[:, 1], wrong=rows["label"] != truth)


def compare(
    variants: Mapping[str, Mapping[str, Any]],
    seeds: int = 8,
    deal: Callable[[str, int], tuple[list[Batch], Batch]] = trial,
    fork: int = 1,
    **common: Any,
) -> pd.DataFrame:
    """One row for each task, seed and variant of the settings.

    `gain` is test accuracy, in points, over a learner that gets the labeled batches alone.
    `pseudo` and `wrong` count the pseudo-labels held at the end, and the false ones among them.
    `gated` counts the batches refused whole.
    The variants share their first `fork` batches, which are learned once, with `common`.
    """
    runs = []
    for task in TASKS:
        for seed in range(seeds):
            stream, test = deal(task, seed)
            start = learn(stream[:1], **settings_for(task), **common)
            labeled = [batch for batch in stream[1:] if batch.y is not None]
            alone = 100 * resume(start, labeled, soft_start=0).score(*test)
            start = resume(start, stream[1:fork])
            for variant, settings in variants.items():
                model = resume(start, stream[fork:], **settings)
                rows, gain = held_rows(model, stream), 100 * model.score(*test) - alone
                counts = rows["pseudo"].sum(), rows["wrong"].sum()
                gated = sum(report.distrust is not None for report in model.history_)
                runs.append((task, variant, seed, gated, *counts, alone, gain))
    columns = ["task", "variant", "seed", "gated", "pseudo", "wrong", "labels alone", "gain"]
    return pd.DataFrame(runs, columns=columns)


def summary(runs: pd.DataFrame) -> pd.DataFrame:
    """Means over the seeds, and the standard error of the gain."""
    groups = runs.drop(columns=["seed", "gated"]).groupby(["task", "variant"], sort=False)
    return groups.mean().assign(**{"±": groups["gain"].sem()}).round(1) + 0.0  # never "-0.0"


def plot_gains(runs: pd.DataFrame) -> Axes:
    """A panel for each task: every seed's gain as a dot, and their mean as a bar."""
    variants = list(runs["variant"].unique())
    _, axes = panels(runs["task"].nunique(), 0.95 + 0.32 * len(variants), sharey=True)
    for ax, (task, own) in zip(axes, runs.groupby("task", sort=False), strict=True):
        levels = own["variant"].map(variants.index)
        spread = 0.4 * (own["seed"] / max(own["seed"].max(), 1) - 0.5)
        ax.axvline(0, color=GRAY, linewidth=0.8)
        ax.scatter(own["gain"], levels + spread, s=12, color=GRAY, linewidths=0)
        means = own["gain"].groupby(levels).mean()
        ax.scatter(means, means.index, marker="|", s=220, color=INK, linewidths=2.2)
        ax.set(title=task, xlabel="gain (points)", ylim=(len(variants) - 0.5, -0.5))
    axes[0].set_yticks(range(len(variants)), variants)
    return axes[0]
