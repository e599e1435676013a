"""The figures of "A map of the field"."""

from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from incremental.datasets import Batch
from incremental.experiments.claims import Estimate
from incremental.figures.flow_chart import NARROW
from incremental.plots.style import GRAY, INK

# What is kept, the family's name and members, and this book's learners in it.
_FAMILIES = [
    ("The old weights", "regularization: EWC, LwF", ""),
    (
        "Some of the rows",
        "replay: reservoir, iCaRL, GDumb",
        "Gao et al.'s SVM, and our default SVM",
    ),
    ("A model of the rows", "generative replay, pseudo-rehearsal", "our default SFL"),
    ("Sums over the rows", "nearest mean, streaming LDA, RanPAC", "Lin and Tang's naive Bayes"),
    ("Whole models", "ensembles: Learn++, adaptive forests", "Lin and Tang's networks"),
]


def plot_families() -> Axes:
    """A tree from the old batches to the five things that a learner can keep of them."""
    _, ax = plt.subplots(figsize=(NARROW, 5.4))
    ax.text(0, 0.3, "The old batches are gone. What is left?", size=11, weight="bold")
    arrow = {"arrowstyle": "-|>", "color": INK, "shrinkA": 0, "shrinkB": 0}
    for row, (kept, members, ours) in enumerate(_FAMILIES):
        ax.add_patch(Rectangle((1, -row - 0.88), 8.95, 0.88, facecolor="#f3f3f3", edgecolor=GRAY))
        ax.annotate("", (1, -row - 0.44), (0.3, -row - 0.44), arrowprops=arrow)
        ax.text(1.25, -row - 0.17, kept, va="center", size=11, weight="bold")
        ax.text(1.25, -row - 0.42, members, va="center", size=10.5)
        if ours:
            tag = {"boxstyle": "round,pad=0.2", "facecolor": INK}
            ax.text(1.35, -row - 0.69, ours, va="center", size=10.5, color="white", bbox=tag)
    ax.plot([0.3, 0.3], [0.18, 0.56 - len(_FAMILIES)], color=INK, linewidth=1)
    ax.set(xlim=(0, 10), ylim=(-len(_FAMILIES), 0.55))
    ax.set_axis_off()
    return ax


def plot_tasks(stream: Sequence[Batch]) -> Figure:
    """A column for each batch of 8 × 8 pictures, and in it a row of three for each class."""
    figure, axes = plt.subplots(1, len(stream), figsize=(NARROW, 1.0), layout="constrained")
    for number, (ax, (X, y)) in enumerate(zip(axes, stream, strict=True), start=1):
        pictures = [list(X[y == label][:3].reshape(3, 8, 8)) for label in np.unique(y)]
        ax.imshow(np.block(pictures), cmap="Greys")
        ax.set_title(f"task {number}")
        ax.set_axis_off()
    return figure


def plot_matrices(matrices: Mapping[str, pd.DataFrame]) -> Figure:
    """Accuracy matrices side by side, in percent, blank where a task is still to come."""
    figure, axes = plt.subplots(
        1, len(matrices), figsize=(NARROW, 2.7), layout="constrained", sharey=True, squeeze=False
    )
    for ax, (name, matrix) in zip(axes[0], matrices.items(), strict=True):
        values, places = matrix.to_numpy(), range(len(matrix))
        ax.imshow(np.where(np.tri(len(values)), values, np.nan), cmap="Greys", vmin=-0.2, vmax=1.2)
        for row, column in zip(*np.tril_indices(len(values)), strict=True):
            value = values[row, column]
            color = "white" if value > 0.6 else INK
            ax.text(column, row, f"{100 * value:.0f}", ha="center", va="center", color=color)
        ax.set_xticks(places, matrix.columns)
        ax.set_yticks(places, matrix.index)
        ax.set(title=name, xlabel="tested on task")
    axes[0, 0].set_ylabel("after learning task")
    return figure


def plot_contest(runs: pd.DataFrame, bold: Sequence[str]) -> Figure:
    """Each estimator's mean `average_accuracy` in each `case`, with its 95% interval."""
    names = runs["estimator"].unique().tolist()
    figure, ax = plt.subplots(figsize=(NARROW, 5.2), layout="constrained")
    looks = [("o", INK, -0.14), ("s", "white", 0.14)]
    for (case, rows), (marker, fill, shift) in zip(runs.groupby("case"), looks, strict=True):
        scores = 100 * rows.pivot(index="seed", columns="estimator", values="average_accuracy")
        found = [Estimate.of(scores[name]) for name in names]
        ax.errorbar(
            [estimate.mean for estimate in found],
            np.arange(len(names)) + shift,
            xerr=[estimate.high - estimate.mean for estimate in found],
            fmt=marker,
            color=INK,
            markerfacecolor=fill,
            elinewidth=1,
            label=case,
        )
    for label in ax.set_yticks(range(len(names)), names):
        label.label1.set_fontweight("bold" if label.label1.get_text() in bold else "normal")
    ax.set(xlim=(0, 103), ylim=(len(names) - 0.4, -0.6), xlabel="average accuracy (%)")
    ax.grid()
    figure.legend(loc="outside upper right", ncols=2, fontsize=10)
    return figure
