"""Telling that rows have been learned before, from fingerprints that give none away."""

from dataclasses import dataclass, replace
from hashlib import blake2b

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.stats import poisson

from incremental.inputs.batch import CheckedBatch
from incremental.inputs.labels import UNLABELED
from incremental.inputs.table import Table
from incremental.inputs.text import hashed, hashed_in_column

BATCHES_KEPT = 1024
N_BITS = 2**18

LEAST_ROWS = 8
"""Distinct ones. A smaller batch may recur by chance, and its digest could be guessed."""
LEAST_RESHUFFLED = 24
"""Fewer rows, with new labels, would too often find their own bits by chance."""
MOST_TWINS = 0.01
"""Where more of a batch's rows are copies of each other, rows recur by nature."""
MOST_OVERWRITTEN = 0.05
"""The share of wrong bits that is put down to later rows, which suits passes of 12,000."""


def row_hashes(batch: CheckedBatch) -> NDArray[np.uint64]:
    """(2, n) Of each row's cells and whether it has a label; and of its label too."""
    names = hashed(map(repr, [*batch.classes.tolist(), None])).astype(np.uint64)
    cells = pd.util.hash_array(cell_checksums(batch.table, batch.labels == UNLABELED))
    return np.array([cells, pd.util.hash_array(cells + names[batch.labels])])


def are_overwritten(wrong: NDArray, n_rows: int) -> bool:
    """Whether these bits (2, n) may be `wrong` merely because `n_rows` rows share the places."""
    n, n_wrong = wrong.shape[1], wrong.sum(axis=1).max()
    return bool(poisson.sf(n_wrong - 1, n * min(n_rows / N_BITS, MOST_OVERWRITTEN)) > 0.005)


def is_overlap(n: int, n_wrong: NDArray, recurring: float) -> bool:
    """Whether n distinct rows were in part sent before, with the labels that they have now.

    A new row gets half of its bits wrong, and one with a new label only half of its second ones.
    `n_wrong` (2,) counts both kinds, and the share `recurring` comes again by nature.
    """
    of_cells, of_labels = n_wrong
    are_known = of_labels < n * (1 - recurring) / 2 - 2 * n**0.5
    return bool(are_known and of_labels - of_cells <= 3 * (of_labels + of_cells) ** 0.5)


def new_shares(batch: CheckedBatch, misses: NDArray) -> NDArray[np.float64]:
    """(C,) Three new rows in four miss a bit. A class of few rows leans on the whole batch."""
    missed = np.bincount(batch.labels - UNLABELED, misses, 1 + len(batch.classes))[1:]
    shares = 4 / 3 * (missed + max(misses.sum(), 1) / len(misses)) / (batch.class_counts + 1)
    return np.where(batch.is_new, 1, np.minimum(shares, 1))


def cell_checksums(table: Table, *more: NDArray) -> NDArray[np.uint64]:
    """One for each row's cells, with those of any `more` columns.

    A category goes by its spelling, since its code changes with the vocabulary.
    """
    sums = _checksums(np.column_stack([table.numbers, *more]))
    for position, cells in table.strings.items():
        places, texts = pd.factorize(cells)
        sums += np.append(hashed_in_column(position, texts), np.uint64(0))[places]
    return sums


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
    """A digest of each recent batch, and two bits of each recent row, written over noise.

    Each of a row's hashes picks a place and the bit to put there. A quarter of all possible rows
    find both their bits, so those can't say which row was learned. But one that misses wasn't.
    """

    digests: NDArray[np.uint32]
    bits: NDArray[np.uint8]
    """Packed. Empty until a batch has been added."""
    n_rows: int
    recurring: float
    """At most this share of new rows equal an earlier one, to judge by twins within batches."""

    @classmethod
    def empty(cls) -> "Fingerprints":
        return cls(np.zeros(0, dtype=np.uint32), np.zeros(0, dtype=np.uint8), 0, 0.0)

    def joined(self, other: "Fingerprints") -> "Fingerprints":
        """With the other's digests too. Its bits can't be told from its noise, so they are lost."""
        return replace(self, digests=np.append(other.digests, self.digests)[-BATCHES_KEPT:])

    def check(self, batch: CheckedBatch) -> tuple[CheckedBatch, NDArray[np.bool_], "Fingerprints"]:
        """The batch, marked; its rows that are a fair test; and the fingerprints with its own."""
        everything = np.ones(len(batch.labels), dtype=bool)
        if len(everything) < LEAST_ROWS:
            return batch, everything, self
        hashes = row_hashes(batch)
        _, distinct, copies = np.unique(hashes[1], return_index=True, return_counts=True)
        if (n := len(distinct)) < LEAST_ROWS:
            return batch, everything, self
        digest, *secret = np.frombuffer(blake2b(np.sort(hashes[1]).tobytes()).digest(), np.uint32)
        bits = np.unpackbits(self.bits if len(self.bits) else _noise(secret))
        places, own = (hashes >> 1) % N_BITS, hashes & 1
        wrong = bits[places] != own
        is_telling = n >= max(LEAST_RESHUFFLED, (1 - MOST_TWINS) * len(everything))
        # Among many unlabeled rows, a few new labels would pass for overwritten bits.
        parts = distinct, distinct[batch.labels[distinct] != UNLABELED]
        reshuffled = is_telling and all(are_overwritten(wrong[:, at], self.n_rows) for at in parts)
        if (reshuffled or digest in self.digests) and not batch.is_new.any():
            return replace(batch, new_shares=0.0), ~everything, self
        bits[places] = own
        digests = np.append(self.digests, digest)[-BATCHES_KEPT:]
        recurring = self.recurring + 2 * float(np.mean(copies > 1))
        added = Fingerprints(digests, np.packbits(bits), self.n_rows + n, recurring)
        if is_overlap(n, wrong[:, distinct].sum(axis=1), recurring):
            return replace(batch, new_shares=new_shares(batch, wrong.any(axis=0))), wrong[0], added
        return batch, everything, added
