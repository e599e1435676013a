"""Part I's ablations: variants of a method, run on the same streams and drawn seed by seed."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from incremental.datasets import Batch, class_stream, four_gaussians, load_table, synthetic_stream
from incremental.experiments.steps import hold_out
from incremental.plots.style import GRAY, INK, panels

MAX_ROWS = 1000

_table = cache(load_table)


def draw_task(task: str, seed: int) -> tuple[list[Batch], Batch]:
    """A stream and its test set, for a name such as "type C", "vehicle shifting" or "car".

    A table is split 70:30 and each side cut to `MAX_ROWS`. With no schedule it is one batch.
    """
    name, _, schedule = task.partition(" ")
    if name == "type":
        rng = np.random.default_rng(seed)
        return synthetic_stream(schedule, random_state=rng), four_gaussians(random_state=rng)
    X, y = _table(name)
    n_train, n_test = (min(MAX_ROWS, int(share * len(y))) for share in (0.7, 0.3))
    train, test = hold_out(X, y, seed, n_test, n_train)
    stream = class_stream(*train, schedule, random_state=seed) if schedule else [train]
    return stream, test


def ablate(
    predict: Callable[[list[Batch], Any, int], Mapping[str, Any]], tasks: Iterable[str], seeds: int
) -> pd.DataFrame:
    """Mean recall in percent: a row for each task and seed, a column for each variant.

    `predict(stream, X_test, seed)` returns each variant's predictions, by name.
    """
    scores = {}
    for task in tasks:
        for seed in range(seeds):
            stream, (X, y) = draw_task(task, seed)
            hits = pd.DataFrame(predict(stream, X, seed)).eq(y, axis=0)
            scores[task, seed] = 100 * hits.groupby(y).mean().mean()
    return pd.DataFrame(scores).T.rename_axis(["task", "seed"])


def show_ablation(scores: pd.DataFrame) -> Axes:
    """Print each variant's mean score, and plot its lead over the first variant on each seed."""
    print(scores.groupby("task", sort=False).mean().T.to_string(float_format="%.1f"))
    leads = scores.iloc[:, 1:].sub(scores.iloc[:, 0], axis=0)
    tasks, places = scores.index.unique("task"), np.arange(leads.shape[1])
    figure, axes = panels(len(tasks), 1.1 + 0.27 * len(places), sharey=True)
    for ax, task in zip(axes, tasks, strict=True):
        runs = leads.loc[task].to_numpy()
        ax.axvline(0, color=GRAY, linewidth=1)
        ax.scatter(runs, places + np.linspace(-0.15, 0.15, len(runs))[:, None], 12, GRAY)
        ax.scatter(runs.mean(axis=0), places, 150, INK, marker="|", linewidths=2)
        ax.set_title(task)
        ax.locator_params(axis="x", nbins=4)
        ax.grid(axis="y")
    axes[0].set(yticks=places, yticklabels=leads.columns, ylim=(len(places) - 0.5, -0.5))
    figure.supxlabel(f"points of mean recall gained over “{scores.columns[0]}”", size="medium")
    return axes[0]
