"""Which rows to give up when there are too many. Rows are in order of arrival."""

import numpy as np

from incremental.semisupervised.kernel.rows import HeldRows, ages


def staleness(batches: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """A row's age in batches, times a lot from 0 to 1 that its place fixes.

    If the stalest go, a batch that is twice as old keeps half as many rows, and none is lost
    whole: it may be all that is known of a region or a season.
    """
    lots = (positions * 5**0.5 / 2 + batches * 2**0.5) % 1  # irrational steps spread evenly
    return np.asarray(lots * (batches.max() + 1 - batches))


def stalest(labels: np.ndarray, stale: np.ndarray, excess: int) -> np.ndarray:
    """A mask of `excess` rows, each in turn the stalest of the class that is then the largest."""
    order, dropped = np.argsort(-stale, kind="stable"), np.zeros(len(labels), dtype=bool)
    dropped[order[np.argsort(-ages(labels[order]), kind="stable")[: max(excess, 0)]]] = True
    return dropped


def evictions(rows: HeldRows, stale: np.ndarray, limit: int, room: int) -> np.ndarray:
    """A mask of the rows to drop so that `limit` are left, of which up to `room` are not anchors.

    The anchors take that room back once every other row is older than the median anchor. Any
    space that the anchors leave goes to the other rows too.
    """
    anchors, batches = rows.anchors, rows.batches
    claims = np.sum(~anchors) * (batches[~anchors] >= np.median(batches[anchors])).any()
    n_anchors = min(anchors.sum(), limit - np.clip(room, 0, claims))
    dropped = np.zeros(len(rows), dtype=bool)
    for group, kept in (anchors, n_anchors), (~anchors, limit - n_anchors):
        dropped[group] = stalest(rows.labels[group], stale[group], group.sum() - kept)
    return dropped
