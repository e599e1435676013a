"""Telling that a batch has been learned before, from fingerprints that give no row away."""

import zlib
from dataclasses import dataclass
from hashlib import blake2b

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from incremental.inputs.batch import CheckedBatch
from incremental.inputs.table import Table

BATCHES_KEPT = 1024
N_BITS = 2**18

LEAST_ROWS = 8
"""Distinct ones. A smaller batch may recur by chance, and its digest could be guessed."""
LEAST_RESHUFFLED = 24
"""So many fresh rows all find their own bit once in 17 million batches."""
MOST_TWINS = 0.01
"""Where more of a batch's rows are copies of each other, rows recur by nature."""
MOST_OVERWRITTEN = 0.05
"""The share of wrong bits that is put down to later rows, which suits passes of 25,000."""


def row_hashes(batch: CheckedBatch) -> NDArray[np.uint64]:
    """One for each row's cells, label and weight, sorted."""
    names = [zlib.crc32(repr(label).encode()) for label in [*batch.classes.tolist(), None]]
    sums = cell_checksums(batch.table, np.array(names)[batch.labels], batch.weights)
    return np.sort(pd.util.hash_array(sums))


def cell_checksums(table: Table, *more: NDArray) -> NDArray[np.uint64]:
    """One for each row's cells, with those of any `more` columns."""
    return _checksums(table.numbers) + 3 * _checksums(np.column_stack([table.codes, *more]))


def _checksums(values: NDArray) -> NDArray[np.uint64]:
    """Each row's words, summed with fixed random factors.

    They are read from the far end, since a product keeps least of a word's top bits.
    """
    words = np.ascontiguousarray(values, dtype="<f8").view(">u8")
    factors = pd.util.hash_array(np.arange(1, words.shape[1] + 1, dtype=np.uint64))
    return np.asarray(np.einsum("ij,j->i", words, factors))


def _noise(seed: list[int]) -> NDArray[np.uint8]:
    return np.random.default_rng(seed).integers(256, size=N_BITS // 8, dtype=np.uint8)


@dataclass(frozen=True)
class Fingerprints:
    """A digest of each recent batch, and one bit of each recent row, written over noise.

    A row's hash picks a place and the bit to put there. Half of all possible rows find their own
    bit, so the bits can't say which row was learned; a whole batch that finds its bits was.
    """

    digests: NDArray[np.uint32]
    bits: NDArray[np.uint8]
    """Packed. Empty until a batch has been added."""
    n_rows: int

    @classmethod
    def empty(cls) -> "Fingerprints":
        return cls(np.zeros(0, dtype=np.uint32), np.zeros(0, dtype=np.uint8), 0)

    def check(self, batch: CheckedBatch) -> tuple[bool, "Fingerprints"]:
        """Whether the batch is a repeat; and the fingerprints, with its own if it isn't."""
        if len(batch.labels) < LEAST_ROWS:
            return False, self
        hashes = row_hashes(batch)
        distinct = pd.unique(hashes)
        if len(distinct) < LEAST_ROWS:
            return False, self
        digest, *secret = np.frombuffer(blake2b(hashes.tobytes()).digest(), dtype=np.uint32)
        bits = np.unpackbits(self.bits if len(self.bits) else _noise(secret))
        places, own = (distinct >> 1) % N_BITS, distinct & 1
        lost = len(distinct) * min(self.n_rows / (2 * N_BITS), MOST_OVERWRITTEN)
        reshuffled = (
            len(distinct) >= max(LEAST_RESHUFFLED, (1 - MOST_TWINS) * len(hashes))
            and np.count_nonzero(bits[places] != own) <= lost + 2 * lost**0.5
        )
        if (reshuffled or digest in self.digests) and not batch.is_new.any():
            return True, self
        bits[places] = own
        digests = np.append(self.digests, digest)[-BATCHES_KEPT:]
        return False, Fingerprints(digests, np.packbits(bits), self.n_rows + len(distinct))
