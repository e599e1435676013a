"""A row that is sent again takes its older copy's place: it adds nothing, or corrects a label."""

import numpy as np
from scipy.stats import poisson

from incremental.semisupervised.kernel.kernels import ROUNDING, squared_distances
from incremental.semisupervised.kernel.rows import ages
from incremental.semisupervised.kernel.store import RowStore

_PROBES = 500  # held rows that are searched for twins
_ENOUGH = 200  # without a twin, to show that rows hardly ever recur


def are_resent(is_held: np.ndarray, has_twin: np.ndarray) -> bool:
    """Whether surely most of the new rows that are held already came again on purpose.

    By nature, a new row equals a held one as often as a held one equals another.
    """
    if len(has_twin) >= _ENOUGH and not has_twin.any():
        return True
    by_nature = len(is_held) * (has_twin.sum() + 1) / (len(has_twin) + 1)
    return bool(poisson.sf(is_held.sum() - 1, 2 * by_nature) < 0.02)


def latest_copies(copies: np.ndarray) -> np.ndarray:
    """A mask of the held rows: one for each new row, the latest that `copies` (n, H) allows."""
    n_sent = copies.sum(axis=0)
    return np.asarray(ages(np.where(n_sent, copies.argmax(axis=0), -1)) <= n_sent)


def held_copies(store: RowStore, dots: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """(n, H) Which held rows equal each of the rows that have these `dots` with them."""
    # Rows at the scales' very center have no length for the rounding to be relative to.
    return np.asarray(squared_distances(dots, lengths, store.lengths) <= ROUNDING**2)


def superseded(
    store: RowStore, among: np.ndarray, copies: np.ndarray, is_known: bool
) -> np.ndarray:
    """The `copies` that are `among` these held rows, if they are known to be resent or seem so."""
    copies = copies & among
    if not copies.any():
        return np.zeros_like(among)
    is_resent = is_known or are_resent(copies.sum(axis=1) > 0, _has_twin(store, among))
    return latest_copies(copies) & is_resent


def _has_twin(store: RowStore, among: np.ndarray) -> np.ndarray:
    """For a sample of these held rows, whether another of them is equal."""
    probes = np.flatnonzero(among)[:: 1 + among.sum() // _PROBES]
    copies = held_copies(store, store.dots[probes], store.lengths[probes]) & among
    return np.asarray(copies.sum(axis=1) > 1)
