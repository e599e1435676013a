"""A figure for the chapter on live streams."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from incremental.plots.style import GRAY, INK, PALETTE, axes_or_new

LOOKS: tuple[dict[str, Any], ...] = (
    {"color": GRAY, "marker": "s"},
    {"color": PALETTE[0], "marker": "^"},
    {"color": INK, "marker": "o"},
)
"""For the baseline, a rival, and the method under study."""


def plot_courses(courses: Mapping[str, pd.DataFrame], events: Mapping[str, float]) -> Axes:
    """Three learners' accuracy on each batch, from the lines of `prequential`."""
    ax = axes_or_new(None, figsize=(6.4, 3.2))
    for (name, lines), look in zip(courses.items(), LOOKS, strict=True):
        ax.plot(lines.groupby("batch")["accuracy"].mean(), label=name, markersize=4, **look)
    for name, batch in events.items():
        ax.axvline(batch, color=GRAY, linestyle=":")
        ax.text(batch, 1.03, name, ha="center", va="bottom")
    ax.set(xlabel="batch", ylabel="accuracy before learning", ylim=(0.4, 1.02))
    ax.locator_params(axis="x", integer=True)
    ax.legend(loc="lower left")
    return ax
