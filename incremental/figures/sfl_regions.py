"""Part I's pictures of the plane of the four Gaussians."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any

from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from numpy.typing import NDArray

from incremental.datasets import Batch
from incremental.plots.history import plot_impact_weights
from incremental.plots.plane import plot_decision_regions
from incremental.plots.style import class_colors, class_markers, panels

SQUARE = (-0.7, 1.7, -0.7, 1.7)
CLASSES = (1, 2, 3, 4)


@dataclass(frozen=True)
class _Rule:
    predict: Callable[[NDArray], NDArray]


def draw_regions(model: Any, rows: Batch, title: str, ax: Axes) -> None:
    """One square panel. `model` is a classifier, or a function from rows to labels."""
    model = _Rule(model) if callable(model) else model
    plot_decision_regions(model, *rows, limits=SQUARE, resolution=90, legend=False, ax=ax)
    ax.set(title=title, xticks=[0, 1], yticks=[0, 1], aspect="equal")


def add_class_legend(ax: Axes, classes: Collection[int] = CLASSES) -> None:
    """One legend under the whole figure."""
    colors, markers = class_colors(classes), class_markers(classes)
    handles = [Line2D([], [], ls="", color=colors[k], marker=markers[k]) for k in classes]
    names = [f"class {k}" for k in classes]
    ax.figure.legend(handles, names, loc="outside lower center", ncols=len(classes))


def compare_regions(
    models: Mapping[str, Any], rows: Batch | list[Batch], classes: tuple[int, ...] = CLASSES
) -> Axes:
    """A panel for each titled model, under the same rows or each under its own batch."""
    batches = rows if isinstance(rows, list) else [rows] * len(models)
    _, axes = panels(len(models), min(3.3, 0.9 + 6.2 / len(models)), sharey=True)
    for ax, (title, model), batch in zip(axes, models.items(), batches, strict=True):
        draw_regions(model, batch, title, ax)
        ax.label_outer()
    add_class_legend(axes[0], classes)
    return axes[0]


def regions_and_weights(model: Any, batch: Batch) -> Axes:
    """An SFL ensemble's regions under its latest batch, beside its impact weights."""
    _, (left, right) = panels(2, 3.6)
    draw_regions(model, batch, "the batch, and the regions after it", left)
    plot_impact_weights(model, colorbar=False, ax=right)
    right.set_title("impact weights")
    add_class_legend(left)
    return left
