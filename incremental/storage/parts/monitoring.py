"""The alarms and the calibration of novelty, in a file."""

from dataclasses import replace

import numpy as np

from incremental.inputs.schema import Schema
from incremental.monitoring.bins import N_BINS, Bins
from incremental.monitoring.calibration import Calibration
from incremental.monitoring.monitor import Monitor, Window
from incremental.monitoring.repeats import N_BITS, Fingerprints
from incremental.storage.shapes import Sizes, fit, require
from incremental.storage.trees import Tree

RECORDS: dict[str, tuple[type, str]] = {
    "Monitor": (Monitor, "bins window usual record changes reported fingerprints"),
    "MonitorBins": (Bins, "center unit common unset"),
    "MonitorWindow": (Window, "histograms errors totals"),
    "Fingerprints": (Fingerprints, "digests bits n_rows recurring"),
    "Calibration": (Calibration, "scores"),
}


def from_format_2(tree: Tree) -> Tree:
    """What is usual for the stream is learned anew: format 2 held quantiles of single rows."""
    return replace(tree, state=tree.state.changed(without=("watch",), monitor=None))


def check_monitor(monitor: Monitor, sizes: Sizes, schema: Schema) -> None:
    bins, window, prints = monitor.bins, monitor.window, monitor.fingerprints
    empty = Bins.empty(schema.empty_table)
    d = empty.n_columns
    fit(bins, "center unit", len(empty.center))
    fit(bins, "common", *empty.common.shape, dtype=np.intp)
    require((bins.common < sizes.categories).all(), "the monitor's categories")
    fit(bins, "unset", len(empty.center), dtype=np.bool_)
    fit(window, "histograms", sizes.classes, N_BINS, d, dtype=np.uint16)
    fit(window, "errors", 2, sizes.classes)
    fit(window, "totals", 3)
    fit(monitor, "usual", sizes.classes, N_BINS, d, dtype=np.uint16)
    fit(monitor, "record", 2, sizes.classes)
    fit(monitor, "changes", N_BINS, 2 + d)
    fit(monitor, "reported", 2 + d, dtype=np.bool_)
    fit(prints, "digests", np.size(prints.digests), dtype=np.uint32)
    fit(prints, "bits", N_BITS // 8 if prints.n_rows else 0, dtype=np.uint8)
