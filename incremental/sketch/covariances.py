"""Covariances that can be trusted, from components of few rows."""

import numpy as np
from numpy.typing import NDArray

from incremental.compiled import compiled
from incremental.sketch import packing
from incremental.sketch.gathering import Gathered
from incremental.sketch.summary import Sketch

BLUR = 0.01
"""Added to every variance, in squared `class_units`, so that no component is flat."""

# Imaginary rows, to which each column adds some: a covariance needs more rows than columns.
CLASS_PRIOR_ROWS = 5
COMPONENT_PRIOR_ROWS = 3


def shrink(
    estimate: NDArray, n_rows: NDArray | float, prior: NDArray, prior_rows: NDArray | float
) -> NDArray[np.float64]:
    """An estimate from `n_rows` rows, mixed with `prior_rows` imaginary ones that show `prior`."""
    return prior + n_rows / (n_rows + prior_rows) * (estimate - prior)


_shrink = compiled(shrink)


def shared_covariance(sketch: Sketch, units: NDArray) -> NDArray[np.float64]:
    """(pairs,) Within the components of all usual classes, each in its own units."""
    i, j = packing.pairs(units.shape[1])
    scatter, freedom = np.zeros(len(i)), 0.0
    for k, is_usual in enumerate(sketch.usual.tolist()):
        if is_usual:
            c = sketch.classes[k]
            freedom += _add_scatter(scatter, c.rows, c.covariances, units[k], i, j)
    return scatter / (freedom or np.inf)


def component_covariances(
    parts: Gathered, units: NDArray, shared: NDArray, n_slots: int = 0
) -> NDArray[np.float64]:
    """(J, pairs) In each class's own units.

    A component leans on the others of its class, and a class on the `shared` covariance.
    """
    flats = np.concatenate([c.covariances for c in parts.classes])
    pairs = packing.pairs(units.shape[1])
    _shrink_all(flats, parts.rows, parts.starts, units, *pairs, shared, n_slots)
    return flats


@compiled
def _add_scatter(
    scatter: NDArray, rows: NDArray, covariances: NDArray, unit: NDArray, i: NDArray, j: NDArray
) -> float:
    """Add the scatter within a class's components, in its units. Returns the degrees of freedom."""
    own, freedom = np.zeros(len(i)), 0.0
    for component, n in enumerate(rows):
        freedom += n - 1
        for at in range(len(i)):
            own[at] += n * covariances[component, at]
    for at in range(len(i)):
        scatter[at] += own[at] / (unit[i[at]] * unit[j[at]])
    return freedom


@compiled
def _shrink_all(
    flats: NDArray,
    rows: NDArray,
    starts: NDArray,
    units: NDArray,
    i: NDArray,
    j: NDArray,
    shared: NDArray,
    n_slots: int,
) -> None:
    # Slots and plain numbers lie in different blocks, so neither makes the other harder to learn.
    split = 0
    while split < len(i) and i[split] < n_slots:
        split += 1
    kinds = (0, split, n_slots), (split, len(i), units.shape[1] - n_slots)
    per_unit, diagonal = np.empty(len(i)), np.empty(len(i))
    for k, unit in enumerate(units):
        own, of_class = slice(starts[k], starts[k + 1]), np.zeros(len(i))
        freedom = _add_scatter(of_class, rows[own], flats[own], unit, i, j)
        for first, last, width in kinds:
            for at in range(first, last):
                per_unit[at], diagonal[at] = 1 / (unit[i[at]] * unit[j[at]]), i[at] == j[at]
                within = of_class[at] / freedom if freedom else 0.0
                of_class[at] = _shrink(within, freedom, shared[at], CLASS_PRIOR_ROWS + width / 2)
            for component in range(starts[k], starts[k + 1]):
                n = rows[component]
                correction = n / (n - 1) if n != 1 else 0.0
                for entry in range(np.uintp(first), np.uintp(last)):
                    unbiased = flats[component, entry] * per_unit[entry] * correction
                    found = _shrink(unbiased, n - 1, of_class[entry], COMPONENT_PRIOR_ROWS + width)
                    # The 1e-9 keeps the matrices positive definite, however large their entries.
                    flats[component, entry] = found + diagonal[entry] * (1e-9 * found + BLUR)


def class_units(sketch: Sketch) -> NDArray[np.float64]:
    """(C, p) The size of a usual deviation from the class's mean, in each column.

    It is the same for all classes, except that one far out in a compressed tail, and tight
    there, gets a unit as fine as itself. So does one that a change of scale has left apart.
    """
    spreads = np.array([c.observed.spread for c in sketch.classes])
    of_classes = sketch.class_means, spreads, sketch.class_rows, sketch.usual, sketch.apart
    histograms = sketch.histograms.in_bins, *sketch.bin_edges()
    return _units(*of_classes, sketch.class_weights, *histograms, sketch.compressed)


@compiled
def _units(
    means: NDArray,
    spreads: NDArray,
    rows: NDArray,
    is_usual: NDArray,
    apart: NDArray,
    weights: NDArray,
    in_bins: NDArray,
    left: NDArray,
    right: NDArray,
    compressed: bool,
) -> NDArray:
    usual = _usual_units(means, spreads, rows, is_usual, weights.sum(), in_bins, left, right)
    units = np.empty(means.shape)
    for k in range(len(means)):
        for j in range(len(usual)):
            stretch = np.cosh(min(abs(means[k, j]), 20.0)) if compressed else 1.0
            unit = max(usual[j] / stretch, min(spreads[k, j], usual[j]))
            units[k, j] = spreads[k, j] if apart[k] and spreads[k, j] > 0 else unit
    return units


@compiled
def _usual_units(
    means: NDArray,
    spreads: NDArray,
    rows: NDArray,
    is_usual: NDArray,
    weight: float,
    in_bins: NDArray,
    left: NDArray,
    right: NDArray,
) -> NDArray:
    """(p,) The spread within classes, times √(kurtosis / 3) if it understates rare deviations."""
    units = np.empty(means.shape[1])
    for j in range(len(units)):
        squares = n_rows = second = fourth = 0.0
        low = high = means[0, j]
        for k in range(len(means)):
            low, high = min(low, means[k, j]), max(high, means[k, j])
            if is_usual[k]:
                squares, n_rows = squares + rows[k] * spreads[k, j] ** 2, n_rows + rows[k]
        spread = np.sqrt(squares / n_rows)
        for k in range(len(means)):
            for at in range(left.shape[1] if is_usual[k] and spread else 0):
                deviation = max(left[j, at] - means[k, j], means[k, j] - right[j, at], 0.0)
                square = min(deviation / spread, 1e50) ** 2
                weighted = in_bins[k, j, at] / weight * square
                second, fourth = second + weighted, fourth + weighted * square
        unit = spread * np.sqrt(max(1.0, fourth / second / 3 if second else 0.0))
        rounding = max(1e-12 * max(-low, high), 1e-100)
        unit = unit if unit > rounding else high - low
        units[j] = unit if unit > rounding else 1 + rounding
    return units


@compiled
def outcome_logs(
    outcomes: NDArray, rows: NDArray, shares: NDArray, starts: NDArray
) -> tuple[NDArray, NDArray]:
    """The components' log chances (outcomes, J); and which outcomes are telling, in that some rows
    have had them and others not.

    So that nothing is ruled out, a component is shrunk by one row toward its class, and a class by
    one row toward the mean of all.
    """
    n_classes, n_outcomes = len(starts) - 1, outcomes.shape[1]
    of_class, class_rows = np.zeros((n_classes, n_outcomes)), np.zeros(n_classes)
    for k in range(n_classes):
        for j in range(starts[k], starts[k + 1]):
            class_rows[k] += rows[j]
            for at in range(n_outcomes):
                of_class[k, at] += shares[j] * outcomes[j, at]
    logs, telling = np.zeros((n_outcomes, len(rows))), np.empty(n_outcomes, dtype=np.bool_)
    for at in range(n_outcomes):
        of_all = of_class[:, at].sum() / n_classes
        telling[at] = 1e-12 < of_all < 1 - 1e-12
        for k in range(n_classes if telling[at] else 0):
            prior = _shrink(of_class[k, at], class_rows[k], of_all, 1.0)
            for j in range(starts[k], starts[k + 1]):
                logs[at, j] = np.log(max(_shrink(outcomes[j, at], rows[j], prior, 1.0), 1e-100))
    return logs, telling
