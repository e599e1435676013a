"""The figures of the home page and of "Why models forget"."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from scipy.stats import norm

from incremental.datasets import Batch
from incremental.figures.sfl_regions import SQUARE, add_class_legend
from incremental.plots.plane import plot_decision_regions
from incremental.plots.style import (
    GRAY,
    INK,
    WIDTH,
    axes_or_new,
    class_colors,
    plain_legend,
)


def regions_by_batch(snapshots: Mapping[str, Sequence[Any]], stream: Sequence[Batch]) -> Figure:
    """A row for each learner, with its regions after each batch under that batch's rows."""
    figure, axes = plt.subplots(
        len(snapshots),
        len(stream),
        figsize=(WIDTH, 0.55 + 1.65 * len(snapshots)),
        layout="constrained",
        squeeze=False,
    )
    for row, (name, models) in zip(axes, snapshots.items(), strict=True):
        for ax, model, (X, y) in zip(row, models, stream, strict=True):
            plot_decision_regions(model, X, y, limits=SQUARE, legend=False, ax=ax)
            ax.set(xticks=[], yticks=[], xlabel="", ylabel="")
            ax.spines[:].set_visible(False)
        row[0].set_ylabel(name)
    for number, ax in enumerate(axes[0], start=1):
        ax.set_title(f"after batch {number}")
    add_class_legend(axes[0, 0], np.unique(np.concatenate([batch.truth for batch in stream])))
    return figure


def weighted_densities(share: float, boundary: float, std: float) -> Axes:
    """Two classes on a line, each density times its share, and the boundary between them."""
    ax = axes_or_new(None, figsize=(6.2, 2.8))
    x = np.linspace(-1.2, 2.6, 400)
    colors = class_colors([1, 2])
    handles: list[Any] = []
    for label, mean, weight in [(1, 0, 1 - share), (2, 1, share)]:
        density = weight * norm.pdf(x, mean, std)
        handles += ax.plot(x, density, color=colors[label])
        ax.fill_between(x, density, color=colors[label], alpha=0.2, linewidth=0)
    handles += [ax.axvline(boundary, color=INK), ax.axvline(0.5, color=GRAY, linestyle=":")]
    ax.set(xlim=(x[0], x[-1]), ylim=(0, 1.05 * norm.pdf(0, 0, std)))
    ax.set(xlabel="$x$", ylabel=r"$r_k \Pr(x \mid k)$")
    plain_legend(ax, handles, ["class 1", "class 2", "boundary", "midpoint"])
    return ax


def learner_curves(scores: pd.DataFrame) -> Axes:
    """A line for each column. Colors belong to classes, so dashes and markers tell them apart."""
    ax = axes_or_new(None, figsize=(6.4, 3.0))
    looks = cycle([("o-", INK), ("s--", GRAY), ("^:", INK), ("D-.", GRAY), ("x-", GRAY)])
    for name, (shape, color) in zip(scores, looks, strict=False):
        ax.plot(scores.index, scores[name], shape, color=color)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set(xlabel="batch", ylabel="mean recall", ylim=(-0.03, 1.03))
    ax.grid(axis="y")
    plain_legend(ax, ax.lines[:], scores)
    return ax
