"""Rows as the kernels see them, and where each came from."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields, replace
from functools import cached_property
from itertools import accumulate
from typing import Self

import numpy as np

from incremental.inputs.arrays import rearranged
from incremental.inputs.batch import CheckedBatch
from incremental.inputs.frozen import Frozen
from incremental.inputs.labels import UNLABELED
from incremental.semisupervised.kernel.kernels import dot_products, squared_lengths

_BLOCK_VALUES = 2**20  # larger blocks are slow to copy, and smaller ones to multiply
_COPY_COST = 4  # a few dot products with a row take about as long as copying it


@dataclass(frozen=True, eq=False)
class Vectors(Frozen):
    """Scaled numbers, and then one-hot categories, which are kept as codes."""

    blocks: tuple[np.ndarray, ...]
    """The numbers, in pieces, so that adding wide rows doesn't copy those already there."""
    gaps: np.ndarray
    """The numbers that the user didn't give."""
    codes: np.ndarray
    """As a table's. Two rows' one-hot parts overlap wherever their codes match."""
    heights: np.ndarray
    """Of each row's one-hot entries: 1, unless the row was brought to unit length."""
    weights: np.ndarray
    """(p + q,) How often each column counts in a dot product: a whole number, for categories.
    The `blocks` have been multiplied by their roots."""

    @property
    def number_weights(self) -> np.ndarray:
        return self.weights[: self.gaps.shape[1]]

    @property
    def code_weights(self) -> np.ndarray:
        return self.weights[self.gaps.shape[1] :]

    def weighted(self, weights: np.ndarray) -> "Vectors":
        """With these in place of its own."""
        if np.array_equal(weights, self.weights):
            return self
        factors = np.sqrt(weights / self.weights)[: self.gaps.shape[1]]
        return replace(self, blocks=tuple(b * factors for b in self.blocks), weights=weights)

    @property
    def numbers(self) -> np.ndarray:
        return self.blocks[0] if len(self.blocks) == 1 else np.vstack(self.blocks)

    @cached_property
    def lengths(self) -> np.ndarray:
        """Squared. A model that only predicts needs these, and never all the dot products."""
        of_numbers = np.concatenate([squared_lengths(block) for block in self.blocks])
        return np.asarray(of_numbers + self.heights**2 * ((self.codes >= 0) @ self.code_weights))

    def written_out(self) -> np.ndarray:
        """As a plain matrix, with a column for each category that these rows have."""
        hot = [codes[:, None] == np.unique(codes[codes >= 0]) for codes in self.codes.T]
        heights = np.outer(np.sqrt(self.code_weights), self.heights)[..., None]
        return np.hstack([self.numbers, *map(np.multiply, hot, heights)])

    def dots(self, others: "Vectors", chosen: np.ndarray | None = None) -> np.ndarray:
        """Equation 1, with a row for each of these and a column for each other, or each chosen."""
        chosen = np.ones(len(others), dtype=bool) if chosen is None else chosen
        numbers, dots = self.numbers, np.empty((len(self), chosen.sum()))
        np.concatenate([_dots_with(numbers, *part) for part in others._masked(chosen)], 1, out=dots)
        if total := int(self.code_weights.sum()):
            weights = self.code_weights.astype(np.min_scalar_type(total))
            matches = np.zeros(dots.shape, dtype=weights.dtype)
            ours = np.where(self.codes < 0, -2, self.codes).T.astype(np.int32)  # gaps don't match
            theirs = others.codes[chosen].T.astype(np.int32, order="C")
            for own, other, weight in zip(ours, theirs, weights, strict=True):
                matches += weight * (own[:, None] == other)
            dots += matches * self.heights[:, None] * others.heights[chosen]
        return dots

    def __len__(self) -> int:
        return len(self.heights)

    def __getitem__(self, chosen: np.ndarray) -> "Vectors":
        """The rows of a mask."""
        blocks = _packed(b if mask.all() else b[mask] for b, mask in self._masked(chosen))
        parts = self.gaps[chosen], self.codes[chosen], self.heights[chosen]
        some = Vectors(blocks, *parts, self.weights)
        vars(some)["lengths"] = self.lengths[chosen]
        return some

    def __add__(self, other: "Vectors") -> "Vectors":
        pairs = (self.gaps, other.gaps), (self.codes, other.codes), (self.heights, other.heights)
        gaps, codes, heights = map(np.concatenate, pairs)
        both = Vectors(_packed([*self.blocks, *other.blocks]), gaps, codes, heights, self.weights)
        vars(both)["lengths"] = np.append(self.lengths, other.lengths)
        return both

    def _masked(self, chosen: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Each block, with its part of a mask."""
        ends = accumulate(map(len, self.blocks))
        return ((b, chosen[end - len(b) : end]) for b, end in zip(self.blocks, ends, strict=True))


def _dots_with(numbers: np.ndarray, block: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """With the chosen rows of a block, which goes first since BLAS is then quicker."""
    if chosen.all():
        return dot_products(block, numbers).T
    # For a few rows it is quicker to multiply by the whole block than to copy some out.
    if len(numbers) * np.sum(~chosen) < _COPY_COST * chosen.sum():
        return dot_products(block, numbers)[chosen].T
    return dot_products(block[chosen], numbers).T


def _packed(blocks: Iterable[np.ndarray]) -> tuple[np.ndarray, ...]:
    """Join small neighbors, so that a stream of tiny batches leaves few blocks."""
    packed: list[np.ndarray] = []
    for block in blocks:
        if packed and packed[-1].size + block.size <= _BLOCK_VALUES:
            packed[-1] = np.vstack([packed[-1], block])
        elif len(block) or not packed:
            packed.append(block)
    return tuple(packed)


@dataclass(frozen=True, eq=False)
class HeldRows:
    """In order of arrival. Every field has one entry a row."""

    vectors: Vectors
    labels: np.ndarray
    """Class indices. Where `trust` is 0 they are a guess, or `UNLABELED`."""
    pseudo: np.ndarray
    """True where the user gave no label."""
    anchors: np.ndarray
    """The rows whose labels are taken as given: the true ones, and any that stand in for them."""
    weights: np.ndarray
    """The user's."""
    trust: np.ndarray
    """The factor on a row's cost: 1 for a true label, 0 for none."""
    batches: np.ndarray
    positions: np.ndarray
    """Each row's place in its batch."""
    joined: np.ndarray
    """The batch with which a row joined the training set, or 0 while it waits to be judged."""

    @classmethod
    def of(cls, batch: CheckedBatch, vectors: Vectors) -> Self:
        known, numbers = batch.labels != UNLABELED, np.full(len(vectors), batch.number)
        return cls(
            vectors=vectors,
            labels=batch.labels,
            pseudo=~known,
            anchors=known,
            weights=batch.weights,
            trust=known.astype(float),
            batches=numbers,
            positions=batch.positions,
            joined=numbers * known,
        )

    def with_codes(self, codes: np.ndarray, source: np.ndarray) -> Self:
        """Their column j was column `source[j]`, or is new if that is −1."""
        old = self.vectors
        weights = np.append(old.number_weights, rearranged(old.code_weights, source, fill=1))
        return replace(self, vectors=replace(old, codes=codes, weights=weights))

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, which: slice | np.ndarray) -> "HeldRows":
        """The rows of a slice or a mask."""
        chosen = np.zeros(len(self), dtype=bool)
        chosen[which] = True
        return HeldRows(self.vectors[chosen], *(column[chosen] for column in self._columns()))

    def __add__(self, other: "HeldRows") -> "HeldRows":
        pairs = zip(self._columns(), other._columns(), strict=True)
        return HeldRows(self.vectors + other.vectors, *map(np.concatenate, pairs))

    def _columns(self) -> list[np.ndarray]:
        return [getattr(self, field.name) for field in fields(self)[1:]]


def ages(groups: np.ndarray) -> np.ndarray:
    """Each row's rank within its group, from 1 for the newest."""
    order = np.argsort(groups, kind="stable")
    ranks = np.empty(len(groups), dtype=np.intp)
    ranks[order] = np.searchsorted(groups[order], groups[order], "right") - np.arange(len(groups))
    return ranks


def latest_sample(labels: np.ndarray, batches: np.ndarray, size: int, most: float) -> np.ndarray:
    """The positions of about `size` rows: each class's latest, and at `most` so many of a batch.

    The classes keep their shares. Were rare ones to count alike, their far values would stretch
    the very columns that tell them apart. A batch's rows are drawn by lot, as it may be sorted.
    """
    order = np.lexsort((np.random.default_rng(0).random(len(labels)), batches))
    labels, batches = labels[order], batches[order]
    groups = np.unique(batches * (labels.max() + 1) + labels, return_inverse=True)[1]
    _, batch, sizes = np.unique(batches, return_inverse=True, return_counts=True)
    quotas = np.ceil(np.bincount(groups)[groups] / sizes[batch] * most)
    rows = np.flatnonzero(ages(groups) <= quotas)
    counts = np.bincount(labels)
    share = min(size / len(labels), np.sum(labels[rows] == counts.argmax()) / counts.max())
    return order[rows[ages(labels[rows]) <= np.ceil(share * counts[labels[rows]])]]
