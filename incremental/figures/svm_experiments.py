"""Figures of Gao et al.'s experiments, and of the constructions in their figures 1, 2 and 8."""

from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from sklearn.svm import SVC

from incremental.experiments.claims import Estimate
from incremental.plots.style import GRAY, INK, MARKERS, PALETTE, axes_or_new

LINES: dict[str, dict[str, Any]] = {
    "supervised": {"color": PALETTE[2], "marker": "^"},
    "Emara-style": {"color": PALETTE[5], "marker": "s"},
    "labels only": {"color": PALETTE[4], "linewidth": 5},
    "ρ = 1.2": {"color": PALETTE[3], "marker": "v"},
    "all pairs (G14)": {"color": PALETTE[6], "marker": "P"},
    "preset": {"color": PALETTE[0], "marker": "D"},
}
METHOD_LINE: dict[str, Any] = {"color": INK, "marker": "o"}
STREAM_COLORS = INK, PALETTE[2], PALETTE[3]
AXIS_LABELS = {
    "accuracy": "accuracy (%)",
    "one_class": "accuracy on one class (%)",
    "kept": "training rows",
}
SINGLE_RUNS = 4


def plot_steps(rows: pd.DataFrame, column: str, rivals: Sequence[str], method: str) -> Axes:
    """The method's and each rival's mean by step, over the method's first few runs."""
    ax = axes_or_new(None, figsize=(5.6, 3.7))
    for name in (*rivals, method):
        runs = rows[rows["estimator"] == name].pivot_table(column, "step", "seed")
        ax.plot(runs.mean(axis=1), label=name, markersize=4, **LINES.get(name, METHOD_LINE))
    singles = runs.iloc[:, :SINGLE_RUNS]
    lines = ax.plot(singles, color=GRAY, linewidth=0.8, linestyle="--", zorder=1)
    lines[0].set_label(f"{method}, single runs")
    ax.set(xlabel="step", ylabel=AXIS_LABELS[column], xticks=runs.index)
    ax.grid(axis="y")
    ax.figure.legend(loc="outside lower center", ncols=3, columnspacing=1.2)
    return ax


def _stream_style(place: int) -> dict[str, Any]:
    color = STREAM_COLORS[place % len(STREAM_COLORS)]
    return {"color": color, "marker": MARKERS[place], "markersize": 4}


def plot_range(gains: pd.DataFrame, wrong: pd.DataFrame) -> Axes:
    """Two tables of `Estimate`s, with a row for each ρ and a column for each stream."""
    _, axes = plt.subplots(2, sharex=True, figsize=(5.6, 5.4), layout="constrained")
    labels = "gain (points)", "false pseudo-labels (%)"
    for ax, table, label in zip(axes, (gains, wrong), labels, strict=True):
        ax.axhline(0, color=GRAY, linewidth=0.8)
        for place, (name, column) in enumerate(table.items()):
            means, reach = [e.mean for e in column], [e.high - e.mean for e in column]
            across = np.arange(len(table)) + 0.06 * (place - 1)
            ax.errorbar(across, means, reach, label=name, **_stream_style(place))
        ax.set_ylabel(label)
        ax.grid(axis="y")
    axes[0].legend(loc="upper left")
    axes[1].set(xticks=range(len(gains)), xticklabels=gains.index, xlabel="ρ (not to scale)")
    return axes[0]


def plot_intervals(gains: pd.DataFrame) -> Axes:
    """A table of `Estimate`s: a line for each row, and a mark for each column."""
    ax = axes_or_new(None, figsize=(5.6, 1.2 + 0.45 * len(gains)))
    ax.axvline(0, color=GRAY, linewidth=0.8)
    for place, (name, column) in enumerate(gains.items()):
        found: list[Estimate] = column.tolist()
        levels = np.arange(len(found)) + 0.22 * (place - (gains.shape[1] - 1) / 2)
        means, reach = [e.mean for e in found], [e.high - e.mean for e in found]
        ax.errorbar(means, levels, xerr=reach, label=name, linestyle="", **_stream_style(place))
    ax.set_yticks(range(len(gains)), gains.index)
    ax.set(
        xlabel="final accuracy, less that of labels only (points)", ylim=(len(gains) - 0.5, -0.5)
    )
    ax.grid(axis="y")
    ax.figure.legend(loc="outside upper center", ncols=3)
    return ax


def plot_turn(points: Mapping[str, tuple[float, float]], first: SVC, last: SVC) -> Axes:
    """Two linear boundaries, and the wedge that the first gives to B and the last to A."""
    ax = axes_or_new(None, figsize=(4.4, 4.4))
    heights = np.array([-4.5, 4.5])

    def across(machine: SVC, level: float = 0) -> np.ndarray:
        (slope_x, slope_y), bias = machine.coef_[0], machine.intercept_[0]
        return (level - bias - slope_y * heights) / slope_x

    for name, machine, color in ("first", first, GRAY), ("last", last, INK):
        ax.plot(across(machine), heights, color=color, label=f"{name} boundary")
        for level in -1, 1:
            ax.plot(across(machine, level), heights, color=color, linestyle="--", linewidth=0.7)
    wedge: dict[str, Any] = {
        "color": PALETTE[5],
        "alpha": 0.2,
        "linewidth": 0,
        "label": "B at first, A at last",
    }
    fine = np.linspace(heights[0], heights[1], 200)
    before, after = (np.interp(fine, heights, across(machine)) for machine in (first, last))
    ax.fill_betweenx(fine, before, after, where=after > before, **wedge)
    for name, point in points.items():
        side = "AB".index(name[0])
        ax.scatter(*point, color=PALETTE[side], marker=MARKERS[side], s=45, zorder=3)
        offset: dict[str, Any] = {
            "xytext": (7 if side else -7, -3),
            "ha": "left" if side else "right",
        }
        ax.annotate(name, point, textcoords="offset points", **offset)
    ax.set(xlim=(-2.2, 2.2), ylim=heights, xlabel="feature 1", ylabel="feature 2")
    ax.figure.legend(loc="outside lower center", ncols=2)
    return ax


def plot_dip(rows: Sequence[float], boundaries: Sequence[float]) -> Axes:
    """A number line for each step: the rows held, and the gap between boundary and truth."""
    ax = axes_or_new(None, figsize=(5.6, 2.2))
    for step, boundary in enumerate(boundaries):
        for row in rows[: step + 2]:
            side = int(row > 0)
            ax.scatter(row, step, color=PALETTE[side], marker=MARKERS[side], s=45, zorder=3)
        ax.barh(step, boundary, 0.5, color=PALETTE[5], alpha=0.25)
        ax.vlines(boundary, step - 0.35, step + 0.35, color=INK)
    ax.axvline(0, color=GRAY, linestyle="--", linewidth=0.8)
    ax.set(xlabel="feature", ylabel="step", yticks=range(len(boundaries)))
    ax.invert_yaxis()
    return ax
