"""Copies of a row count as its weight. A cluster of nothing but copies would be that row."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from incremental.inputs.batch import CheckedBatch
from incremental.monitoring.repeats import cell_checksums


def copies_by_chance(columns: Iterable[NDArray], copies: NDArray) -> NDArray[np.float64]:
    """(n,) How often each row would come, if its cells were drawn one by one from the other rows.

    `copies` (n,) is how often it does come. Once no row would come twice, the product is cut short.
    """
    expected, n_others = np.full(len(copies), float(len(copies))), (len(copies) - copies).clip(1)
    for cells in columns:
        values = pd.factorize(cells, use_na_sentinel=False)[0]
        expected *= (np.bincount(values)[values] - copies) / n_others
        if expected[copies > 1].max(initial=0) <= 1:
            break
    return expected


def without_copies(batch: CheckedBatch) -> CheckedBatch:
    """Those stay that chance explains, as in a table of a few flags. They tell of no one."""
    table, checksums = batch.table, cell_checksums(batch.table, batch.labels)
    if pd.Index(checksums).is_unique:
        return batch
    weights = pd.Series(batch.weights).groupby(checksums)
    copies, totals = (weights.transform(what).to_numpy() for what in ("size", "sum"))
    chance = copies_by_chance([*table.strings.values(), *table.numbers.T], copies)
    n_kept = np.ceil(chance).clip(1, copies)
    return replace(batch, weights=totals / n_kept).take(weights.cumcount().to_numpy() < n_kept)
