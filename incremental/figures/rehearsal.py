"""Figures for the chapter on rehearsal."""

from collections.abc import Mapping
from types import SimpleNamespace

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from incremental.datasets import Batch
from incremental.experiments.beyond.not_forgetting_ablation import LARGE, SMALL
from incremental.experiments.beyond.parts import Assembled
from incremental.experiments.claims import Estimate
from incremental.figures.not_forgetting import plot_models
from incremental.plots.style import GRAY, INK, MARKERS, PALETTE, axes_or_new, panels


def plot_networks(models: Mapping[str, Assembled], test: Batch) -> Axes:
    def network(model: Assembled) -> SimpleNamespace:
        return SimpleNamespace(predict=lambda X: model.answers(X)["network"])

    return plot_models({name: network(model) for name, model in models.items()}, test)


def plot_courses(courses: pd.DataFrame, ylabel: str) -> Axes:
    """A curve for each column, whose rows are the batches."""
    ax, batches = axes_or_new(None, figsize=(5.6, 3.0)), np.arange(1, len(courses) + 1)
    for (name, course), color, marker in zip(courses.items(), PALETTE, MARKERS, strict=False):
        ax.plot(batches, course, color=color, marker=marker, label=name)
    ax.set(xlabel="after batch", ylabel=ylabel)
    ax.locator_params(axis="x", integer=True)
    ax.legend()
    return ax


def changes(runs: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """For the network and for the pool: each variant's mean recall less that with all parts."""
    network, pool = (
        runs.pivot_table(name, "case", "variant", sort=False) for name in ("network", "pool")
    )
    whole = runs[runs["variant"] == "all parts"].groupby("case")[["network", "sketch"]].mean()
    pool = pool.assign(**{"network alone": whole["network"], "density alone": whole["sketch"]})
    return {
        name: scores.sub(scores.pop("all parts"), axis=0)
        for name, scores in {"pool": pool, "network": network}.items()
    }


def show_ablation(runs: pd.DataFrame) -> Axes:
    """Print the pool's mean changes with their intervals over tables, and plot every table's."""
    found = changes(runs)
    names = list(found["pool"])
    means = {
        size: {name: Estimate.of(found["pool"][name][list(cases)], "+.1f") for name in names}
        for size, cases in {"small tables": SMALL, "large tables": LARGE}.items()
    }
    print(pd.DataFrame(means, names).to_string())
    _, axes = panels(2, 3.2, sharey=True)
    for ax, (name, table) in zip(axes, found.items(), strict=True):
        places, is_large = np.arange(table.shape[1]), table.index.isin(LARGE)
        for rows, shift, look in (
            (table[~is_large], -0.15, {"c": GRAY, "label": "small table"}),
            (table[is_large], 0.15, {"c": PALETTE[5], "marker": "^", "label": "large table"}),
        ):
            ax.scatter(rows, np.tile(places + shift, (len(rows), 1)), 14, **look)
        ax.scatter(table.mean(), places, 200, INK, marker="|", linewidths=2)
        ax.axvline(0, color=GRAY, linewidth=0.8)
        ax.set_xscale("symlog", linthresh=5, linscale=1.2)
        ax.set_xticks(ticks := [-25, -5, 0, 5], [f"{t}".replace("-", "−") for t in ticks])
        ax.set(title=f"the {name}", xlabel="change in mean recall (points)")
    axes[0].set(yticks=range(len(names)), yticklabels=names, ylim=(len(names) - 0.5, -0.5))
    axes[1].legend(loc="lower left")
    return axes[0]


def plot_budgets(runs: pd.DataFrame) -> Axes:
    """A panel for each table. A bar is the 95% interval over its test rows."""
    _, axes = panels(runs["case"].nunique(), 2.9, sharex=True)
    looks = {"ours": (INK, "o"), "reservoir": (PALETTE[1], "s")}
    for ax, (case, rows) in zip(axes, runs.groupby("case", sort=False), strict=True):
        for name, own in rows.groupby("estimator"):
            color, marker = looks[str(name)]
            curve = own["bytes"] / 1e6, 100 * own["score"], 196 * own["error"]
            ax.errorbar(*curve, color=color, marker=marker, elinewidth=0.8, label=name)
        ax.set(title=case, xscale="log", xlabel="megabytes")
    axes[0].set_ylabel("mean recall (%)")
    axes[0].legend(loc="lower right")
    return axes[0]
