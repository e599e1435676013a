"""The one look of every figure: a color and a marker for each class, on white."""

from collections.abc import Iterable, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

MAX_ENTRIES = 24
"""Of a legend."""

# For color-blind readers: Okabe and Ito's colors less black and yellow, then four of Paul Tol's.
PALETTE = (
    "#0072b2",
    "#e69f00",
    "#009e73",
    "#cc79a7",
    "#56b4e9",
    "#d55e00",
    "#332288",
    "#999933",
    "#882255",
    "#44aa99",
)
MARKERS = "os^Dv<>pPh*"
INK = "#222222"
"""For what belongs to no class: a boundary, a mean, the method under study."""
GRAY = "#8a8a8a"
"""For what stays in the background: unlabeled rows, a baseline."""
WIDTH = 7.0
"""Inches. A wider figure shrinks to fit the page, and its text with it."""

RC_PARAMS: dict[Any, Any] = {
    "figure.figsize": (5.6, 3.4),
    "figure.dpi": 100,
    "figure.constrained_layout.use": True,
    # Opaque, so that dark text stays legible on a dark page.
    "figure.facecolor": "white",
    "axes.facecolor": "white",
    "font.size": 10,
    "axes.titlesize": 10.5,
    "axes.prop_cycle": f"cycler(color={list(PALETTE)})",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e4e4e4",
    "image.cmap": "Blues",
    "legend.frameon": False,
    "legend.fontsize": 9,
    "lines.linewidth": 1.8,
    "lines.markersize": 5,
}


def _slots(classes: Iterable[Any]) -> dict[Any, int]:
    labels = sorted(set(classes))
    if all(label in range(len(PALETTE)) for label in labels):
        return {label: int(label) for label in labels}
    return {label: position for position, label in enumerate(labels)}


def class_colors(classes: Iterable[Any]) -> dict[Any, str]:
    """The color that the plots give each class.

    The labels 0 to 9 own their colors. Other labels are colored in sorted order, so give
    the plots all of them as ``classes=`` to keep colors steady while classes come and go.

    Parameters
    ----------
    classes : iterable
        Labels, in any order. They may repeat.

    Returns
    -------
    dict
        A hex color for each label.
    """
    return {label: PALETTE[slot % len(PALETTE)] for label, slot in _slots(classes).items()}


def class_markers(classes: Iterable[Any]) -> dict[Any, str]:
    """The marker of each class, which tells classes apart where color can't."""
    return {label: MARKERS[slot % len(MARKERS)] for label, slot in _slots(classes).items()}


def axes_or_new(ax: Axes | None, **figure_options: Any) -> Axes:
    return plt.subplots(layout="constrained", **figure_options)[1] if ax is None else ax


def panels(n: int, height: float = 2.8, **options: Any) -> tuple[Figure, np.ndarray]:
    """A row of `n` axes as wide as the page."""
    figure, axes = plt.subplots(
        1, n, figsize=(WIDTH, height), layout="constrained", squeeze=False, **options
    )
    return figure, axes[0]


def plain_legend(
    ax: Axes, handles: Sequence[Artist], labels: Iterable[Any], title: str | None = None
) -> None:
    """A legend to the right of `ax`, whose labels show as typed, be they `$5_$` or `_x`.

    A long one, which would leave the axes no room, skips to its last entry.
    """
    names = list(labels)
    if len(names) > MAX_ENTRIES:
        n = MAX_ENTRIES - 2
        handles = [*handles[:n], Line2D([], [], linestyle=""), handles[-1]]
        names = [*names[:n], f"{len(names) - n - 1} more", names[-1]]
    legend = ax.legend(
        handles,
        [""] * len(handles),
        title=title,
        loc="upper left",
        bbox_to_anchor=(1, 1),
        ncols=1 + len(handles) // 13,
        frameon=False,
    )
    for text, label in zip(legend.get_texts(), names, strict=True):
        text.set(text=str(label), parse_math=False)
