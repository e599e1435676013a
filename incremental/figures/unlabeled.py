"""Figures and tables for the chapter on unlabeled rows that help."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from incremental.plots.plane import plot_decision_regions
from incremental.plots.style import GRAY, INK, MARKERS, PALETTE, axes_or_new, panels, plain_legend


def best_runs(results: pd.DataFrame) -> pd.DataFrame:
    """Mean recall (%), a row for each case and seed, each learner at its best setting there."""
    results = (
        results.fillna({"setting": ""}) if "setting" in results else results.assign(setting="")
    )
    means = results.groupby(["case", "estimator", "setting"])["mean_recall"].mean()
    best = means.groupby(["case", "estimator"]).idxmax().tolist()
    chosen = results[pd.MultiIndex.from_frame(results[list(means.index.names)]).isin(best)]
    runs = chosen.pivot_table("mean_recall", ["case", "seed"], "estimator", sort=False)
    return 100 * runs.rename_axis(columns=None)


def by_case(runs: pd.DataFrame, names: Mapping[str, str]) -> pd.DataFrame:
    """The means of `best_runs`, and their mean, for the named learners under shorter names."""
    table = runs[list(names)].groupby("case", sort=False).mean().rename(columns=names)
    table.loc["mean"] = table.mean()
    return table.rename_axis(index=None).round(1)


def plot_side_by_side(models: Mapping[str, Any], X: np.ndarray, y: np.ndarray) -> Axes:
    """Each model's regions, under rows of which a few have labels, and so large marks."""
    _, axes = panels(len(models), 2.5, sharey=True)
    for ax, (title, model) in zip(axes, models.items(), strict=True):
        plot_decision_regions(model, X, y, resolution=90, legend=False, ax=ax)
        *labeled, unlabeled = ax.collections
        unlabeled.set(sizes=[4], alpha=0.7)
        for marks in labeled:
            marks.set(sizes=[55], edgecolor=INK, linewidth=1)
        ax.set_title(title)
        ax.label_outer()
    return axes[0]


def plot_weights(results: pd.DataFrame) -> Axes:
    """The views' mean weights on each data set, stacked."""
    ax = axes_or_new(None, figsize=(6.4, 4.0))
    weights = results.groupby("case", sort=False)[
        ["svm", "graph", "mixture", "discriminant"]
    ].mean()
    left, bars = np.zeros(len(weights)), []
    for view, color in zip(weights, (GRAY, *PALETTE[4:7]), strict=True):
        bars.append(ax.barh(weights.index, weights[view], left=left, color=color)[0])
        left += weights[view].to_numpy()
    ax.invert_yaxis()
    ax.set(xlabel="weight in the last poll", xlim=(0, 1))
    plain_legend(ax, bars, weights.columns)
    return ax


def plot_by_batch(curves: pd.DataFrame, measure: str) -> Axes:
    """A column for our learner and one for its peer."""
    ax = axes_or_new(None, figsize=(5.8, 2.7))
    lines = [
        ax.plot(curves[name], color=color, marker=marker)[0]
        for name, color, marker in zip(curves, (INK, GRAY), MARKERS, strict=False)
    ]
    ax.set(xlabel="batch", ylabel=measure, ylim=(-0.03, 1.03))
    plain_legend(ax, lines, curves.columns)
    return ax
