"""Sparse counts of each class by value and by word, for columns of many values and for text."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array, csr_array

from incremental.inputs.arrays import ratio
from incremental.inputs.text import hashed, words

PRIOR_ROWS = 1.0
"""Imaginary rows of each term, which have the classes' usual shares."""
BYTES_A_COUNT = 10

_ANSWERS_AT_ONCE = 2**16  # cells times classes, which bounds the memory for their terms' lifts

TERMS: dict[str, Callable[[str], Sequence[str]]] = {
    "values": lambda cell: [cell],
    "words": lambda cell: list(dict.fromkeys(words(cell))),
}


def kinds_of_term(cells: Iterable[str | None]) -> list[str]:
    """That a column of categories is counted by. Where each is one word, the two would be twins."""
    has_phrases = any(len(words(cell)) > 1 for cell in set(cells) if cell)
    return list(TERMS) if has_phrases else ["values"]


def term_lift(counts: NDArray, class_shares: NDArray) -> NDArray[np.float64]:
    """Under equal priors, a class's chance given a term goes as one plus this.

    It is 0 for a class that the term never came with, so it is as sparse as the counts.
    """
    return np.asarray(counts / (PRIOR_ROWS * class_shares))


def term_chances(lifts: NDArray) -> NDArray[np.float64]:
    """(V, C) Each class's chance given each term, as a multiple of an even chance."""
    return np.asarray((1 + lifts) / (1 + lifts.mean(axis=1, keepdims=True)))


def cell_evidence(held: csr_array, lifts: NDArray) -> NDArray[np.float64]:
    """(n, C) The log of the mean chances of each cell's known terms. An even chance gives 0.

    `held` (n, V) says which terms each cell has, and `lifts` (V, C) is their `term_lift`.
    """
    known = lifts.any(axis=1, keepdims=True).astype(float)
    return np.log(ratio(held @ (known * term_chances(lifts)), held @ known, 1))


def covered(evidence: NDArray, counted_rows: NDArray, class_rows: NDArray) -> NDArray[np.float64]:
    """(n, C) As far as a class's rows came before the counting began, it gets the mean evidence."""
    coverage = ratio(counted_rows, class_rows)
    mean = np.log(np.exp(evidence) @ counted_rows / counted_rows.sum())[:, None]
    return np.asarray(mean + coverage / coverage.max() * (evidence - mean))


@dataclass(frozen=True)
class Tally:
    """One column's counts of one kind of term, in order of key. It holds hashes, and no text."""

    column: int
    """Its position in the schema."""
    kind: str
    """A key of `TERMS`."""
    keys: NDArray[np.uint32]
    classes: NDArray[np.uint16]
    counts: NDArray[np.float32]
    """A row counts by its weight over the mean weight of its class."""
    rows: NDArray[np.float64]
    """(C,) How many of each class it has counted."""

    @classmethod
    def empty(cls, column: int, kind: str, n_classes: int) -> "Tally":
        keys, classes, counts = np.zeros(0, "u4"), np.zeros(0, "u2"), np.zeros(0, "f4")
        return cls(column, kind, keys, classes, counts, np.zeros(n_classes))

    def terms(self, cells: NDArray) -> tuple[NDArray[np.int64], csr_array]:
        """The keys that some cells hold, and the matrix (n, keys) of which holds which."""
        split = {cell: TERMS[self.kind](cell) if cell else [] for cell in set(cells)}
        each, found = [split[cell] for cell in cells], dict[str, int]()
        places = [found.setdefault(term, len(found)) for terms in each for term in terms]
        starts = np.array([0, *accumulate(map(len, each))])
        held = np.ones(len(places)), np.array(places, dtype=np.intp), starts
        return hashed(found), csr_array(held, (len(each), len(found)))

    def by_term(self, keys: NDArray) -> NDArray[np.float64]:
        """(keys, C) The `term_lift` of each."""
        first, last = (np.searchsorted(self.keys, keys.astype("u4"), s) for s in ("left", "right"))
        terms = np.arange(len(keys)).repeat(last - first)
        at = (last - (last - first).cumsum())[terms] + np.arange(len(terms))
        classes, lifts = self.classes[at], np.zeros((len(keys), len(self.rows)))
        lifts[terms, classes] = term_lift(self.counts[at], self.rows[classes] / self.rows.sum())
        return lifts

    def evidence(self, cells: NDArray | None, n_rows: int, class_rows: NDArray) -> NDArray:
        """(n, C) A gap says nothing."""
        if cells is None or not (n_rows and len(self.keys)):
            return np.zeros((n_rows, len(class_rows)))
        step = 1 + _ANSWERS_AT_ONCE // len(class_rows)
        parts = (self.terms(cells[at : at + step]) for at in range(0, len(cells), step))
        found = np.concatenate([cell_evidence(held, self.by_term(keys)) for keys, held in parts])
        return covered(found, self.rows, class_rows)

    def added(self, cells: NDArray, labels: NDArray, weights: NDArray) -> "Tally":
        (keys, held), shape = self.terms(cells), (len(labels), len(self.rows))
        found = coo_array(held.T @ csr_array((weights, (np.arange(len(labels)), labels)), shape))
        rows = np.bincount(labels, weights, len(self.rows))
        return self.plus(keys[found.row], found.col, found.data, rows)

    def plus(self, keys: NDArray, classes: NDArray, counts: NDArray, rows: NDArray) -> "Tally":
        pairs = np.append(self.keys, keys).astype(np.int64) << 16 | np.append(self.classes, classes)
        pairs, places = np.unique(pairs, return_inverse=True)
        sums = np.bincount(places, np.append(self.counts, counts)).astype("f4")
        keys, classes = (pairs >> 16).astype("u4"), pairs.astype("u2")
        return Tally(self.column, self.kind, keys, classes, sums, self.rows + rows)

    def faded(self, kept: NDArray) -> "Tally":
        counts = (self.counts * kept[self.classes]).astype("f4")
        return replace(self, counts=counts, rows=self.rows * kept)

    def regrouped(self, groups: NDArray, n_classes: int) -> "Tally":
        """Class k becomes `groups[k]`, or goes where that is -1."""
        kept, blank = self.take(groups[self.classes] >= 0), (self.column, self.kind, n_classes)
        rows = np.bincount(groups + 1, self.rows, n_classes + 1)[1:]
        return Tally.empty(*blank).plus(kept.keys, groups[kept.classes], kept.counts, rows)

    def take(self, at: NDArray) -> "Tally":
        return replace(self, keys=self.keys[at], classes=self.classes[at], counts=self.counts[at])


def pruned(
    tallies: tuple[Tally, ...], most: int, class_rows: NDArray, rng: np.random.Generator
) -> tuple[Tally, ...]:
    """At most `most` counts in all. The least give way, but those of a small class come later."""
    sizes = [len(tally.keys) for tally in tallies]
    if sum(sizes) <= most:
        return tallies
    worth = np.concatenate([t.counts / class_rows[t.classes] ** 0.25 for t in tallies])
    kept = np.zeros(len(worth), dtype=bool)
    kept[np.argpartition(-worth * rng.uniform(1, 1.5, len(worth)), most)[:most]] = True
    return tuple(map(Tally.take, tallies, np.split(kept, np.cumsum(sizes)[:-1])))
