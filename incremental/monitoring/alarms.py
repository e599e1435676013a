"""The tests behind a report's alarms. Each asks whether a share of rows has risen, and how far."""

import numpy as np
from numpy.typing import NDArray
from scipy.stats import betabinom

from incremental.inputs.arrays import ratio
from incremental.monitoring.bins import Bins

LEVEL = 0.002
"""Each of the four tests may raise this share of false alarms, which keeps their sum under 1%."""

STRANGE = 0.95
"""A row of greater novelty is a stranger. One row in twenty of the known classes is."""
CALIBRATION_ROWS = 50
"""That share is known about as well as if this many rows had measured it."""
RECORD_ROWS = 200
"""No record of errors counts for more, since the model changes under it."""

LEAST_RISE = 0.1
"""Of the share of errors or of strangers."""
LEAST_CLASS_RISE = 0.5
"""Of one class's error."""
LEAST_BIN_RISE = 0.3
"""Of the share of rows in one bin of a column."""


def surprise(count: float, n: float, rate: float, strength: float) -> float:
    """The chance of `count` or more among n, if `strength` earlier rows had shown this rate."""
    a, b = strength * rate + 0.5, strength * (1 - rate) + 0.5
    return float(betabinom.pmf(np.arange(count, n + 1), n, a, b).sum())


def rise(count: float, n: float, rate: float, strength: float, least: float, level: float) -> float:
    """By how much a share exceeds its usual rate; 0 if that is under `least`, or may be chance."""
    excess = count / max(n, 1) - rate
    return excess if excess >= least and surprise(count, n, rate, strength) <= level else 0.0


def stranger_rise(n_rows: float, n_strangers: float) -> tuple[float, str]:
    size = rise(n_strangers, n_rows, 1 - STRANGE, CALIBRATION_ROWS, LEAST_RISE, LEVEL)
    change = from_to(1 - STRANGE, size)
    return size, f"The share of strangers, rows unlike every known class, has risen {change}."


def error_rise(window: NDArray, record: NDArray, classes: NDArray) -> tuple[float, str]:
    """The rise in the share of errors, overall or else for one class, and its words.

    Both arguments (2, C) count each class's rows and errors. What is usual is worked out for the
    window's own mix of classes.
    """
    rows, errors = window * (record[0] > 0)
    shares, strengths = ratio(rows, rows.sum()), record[0].clip(1, RECORD_ROWS)
    usual = ratio(record[1], record[0])
    overall, variance = float(shares @ usual), float(shares**2 @ (1 / strengths))
    strength = min(1 / (variance or 1), RECORD_ROWS)
    worst = int(np.argmax(errors - rows * usual))
    label, before = classes.tolist()[worst], usual[worst]
    if size := rise(errors.sum(), rows.sum(), overall, strength, LEAST_RISE, LEVEL):
        most = from_to(before, errors[worst] / rows[worst] - before)
        return size, f"The error has risen {from_to(overall, size)}; on class {label!r}, {most}."
    level = LEVEL / max(int(np.count_nonzero(rows)), 1)
    size = rise(errors[worst], rows[worst], before, strengths[worst], LEAST_CLASS_RISE, level)
    return size * shares[worst], f"The error on class {label!r} has risen {from_to(before, size)}."


def rows_counted(histograms: NDArray) -> NDArray[np.uint16]:
    """(C, d) Summed in their own narrow type, which a wide table makes worth while."""
    return np.asarray(histograms.sum(axis=1, dtype=histograms.dtype))


def bin_rises(window: NDArray, usual: NDArray, bins: Bins) -> tuple[NDArray, NDArray]:
    """(B, d) The rise in each bin's share, or 0 if it is small or may be chance; and its usual one.

    Both arguments are (C, B, d) counts. The usual histogram is mixed in the window's class shares,
    so that classes may come and go. Chance is ruled out by Hoeffding's bound, for all bins at once.
    """
    present = window.any(axis=(1, 2))
    window, usual = window[present], usual[present]
    earlier = rows_counted(usual)
    rows = rows_counted(window) * (earlier > 0)
    total = np.maximum(rows.sum(axis=0, dtype=rows.dtype), 1)
    weights = ratio(rows / total, earlier)
    now = bins.tails((window * (earlier > 0)[:, None]).sum(axis=0, dtype=window.dtype) / total)
    before = bins.tails(np.einsum("kd,kbd->bd", weights.astype(np.float32), usual))
    spread = 1 / total + (weights**2 * earlier).sum(axis=0)
    least = np.maximum(np.sqrt(np.log(max(now.size, 1) / LEVEL) * spread / 2), LEAST_BIN_RISE)
    return np.where(now - before > least, now - before, 0), before


def from_to(before: float, size: float) -> str:
    return f"from {before:.0%} to {before + size:.0%}"
