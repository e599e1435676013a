"""From any number of sparse features to a few hundred dense slots, with nothing fitted or kept.

Saved models depend on every constant here: a feature must always go to the same slots.
"""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from incremental.inputs.arrays import ratio

SPARSE_SLOTS = 1024
"""For a sparse matrix of more columns than this. A narrower one is read as a dense one."""

COPIES = 16
"""The slots that each feature goes to. With few, most slots of a short row are 0, which fits no
Gaussian."""

MOST_FILLED = 256
"""Of a sparse row's columns, the largest, that are counted as words. It bounds the memory."""

_FEATURES_AT_ONCE = 2**13  # their copies stay in the cache
_NOTHING = 2**62  # the feature of a row that has no other


def scrambled(keys: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """SplitMix64 (Steele, Lea and Flood, 2014): each bit depends on all bits of the key."""
    bits = (keys + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return bits ^ bits >> np.uint64(31)


def slots_and_signs(features: NDArray, n_slots: int) -> tuple[NDArray, NDArray]:
    """(len(features), COPIES) Where each feature goes, and whether it is added or subtracted."""
    keys = features.astype(np.uint64)[:, None] * np.uint64(COPIES)
    bits = scrambled(keys + np.arange(COPIES, dtype=np.uint64)).view(np.int64)
    return (bits & 0xFFFFFFFF) * n_slots >> 32, np.where(bits < 0, -1.0, 1.0)


def projected(
    values: NDArray, features: NDArray, starts: NDArray, n_slots: int
) -> NDArray[np.float64]:
    """(n, n_slots) Sparse rows, given as a CSR matrix's three arrays, as vectors of length 1.

    An empty row gets a direction of its own. At 0 it would be near every class.
    """
    sums = np.zeros((len(starts) - 1, n_slots))
    rows = np.repeat(np.arange(len(sums)), np.diff(starts))
    for start in range(0, len(rows), _FEATURES_AT_ONCE):
        part = slice(start, start + _FEATURES_AT_ONCE)
        slots, signs = slots_and_signs(features[part], n_slots)
        cells, terms = rows[part, None] * n_slots + slots, values[part, None] * signs
        np.add.at(sums.reshape(-1), cells.ravel(), terms.ravel())
    if (empty := ~sums.any(axis=1)).any():
        slots, signs = slots_and_signs(np.array([_NOTHING]), n_slots)
        sums[empty] = np.bincount(slots[0], signs[0], n_slots)
    sums *= ratio(np.ones(1), np.sqrt(np.einsum("ij,ij->i", sums, sums)))[:, None]
    return sums


def sparse_vectors(matrix: sparse.csr_array, n_slots: int) -> NDArray[np.float64]:
    """Values count by their asinh, so that no large count drowns the others. NaN counts as 0."""
    values = np.arcsinh(matrix.data)
    if np.isinf(values).any():
        column = matrix.indices[np.isinf(values).argmax()]
        raise ValueError(f"Column {column} holds infinity, which is refused. Use NaN for a gap.")
    return projected(np.nan_to_num(values), matrix.indices, matrix.indptr, n_slots)


def filled_columns(matrix: sparse.csr_array) -> NDArray[np.object_]:
    """(n,) Each row as a text, whose words are the numbers of its columns that are not 0."""
    texts = np.empty(matrix.shape[0], dtype=object)
    for row, (start, stop) in enumerate(pairwise(matrix.indptr)):
        sizes = np.abs(matrix.data[start:stop])
        largest = np.argsort(-sizes, kind="stable")[: min(np.count_nonzero(sizes > 0), MOST_FILLED)]
        texts[row] = " ".join(map(str, matrix.indices[start + largest].tolist()))
    return texts
