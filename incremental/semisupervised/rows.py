"""Rows that the learner holds, and where they came from."""

from dataclasses import dataclass, fields, replace
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from incremental.inputs.batch import CheckedBatch
from incremental.inputs.labels import UNLABELED
from incremental.semisupervised.kernel_loops import few_dots
from incremental.semisupervised.kernel_svm import dot_products, squared_lengths
from incremental.semisupervised.scaling import Scaler

_BLOCK_VALUES = 2**17  # a megabyte, which is quick to copy
_FEW_VECTORS = 48  # beyond these, BLAS is quicker


@dataclass(frozen=True, eq=False)
class HeldRows:
    """Every field but the first has one entry a row."""

    blocks: tuple[np.ndarray, ...]
    """The vectors, in pieces, so that adding wide rows doesn't copy those already there."""
    labels: np.ndarray
    """Class indices. Where `trust` is 0 they are a guess, or `UNLABELED`."""
    pseudo: np.ndarray
    """True where the user gave no label."""
    weights: np.ndarray
    """The user's."""
    trust: np.ndarray
    """The factor on a row's cost: 1 for a true label, 0 for none."""
    batches: np.ndarray
    positions: np.ndarray
    """Each row's place in its batch."""
    joined: np.ndarray
    """The batch with which a row joined the training set: later than its own, if buffered."""

    @classmethod
    def of(cls, batch: CheckedBatch, scaler: Scaler, which: np.ndarray) -> "HeldRows":
        """The batch's rows at these ascending positions."""
        labels, numbers = batch.labels[which], np.full(len(which), batch.number)
        table = batch.table if len(which) == len(batch.table) else batch.table[which]
        return cls(
            blocks=(scaler.vectors(table),),
            labels=labels,
            pseudo=labels == UNLABELED,
            weights=batch.weights[which],
            trust=(labels != UNLABELED).astype(float),
            batches=numbers,
            positions=batch.positions[which],
            joined=numbers,
        )

    @property
    def vectors(self) -> np.ndarray:
        return self.blocks[0] if len(self.blocks) == 1 else np.vstack(self.blocks)

    @property
    def lengths(self) -> np.ndarray:
        """Squared."""
        return np.concatenate([squared_lengths(block) for block in self.blocks])

    def dots_with(self, vectors: np.ndarray, chosen: np.ndarray | None = None) -> np.ndarray:
        """Equation 1, with a column for each of these rows, or for each one chosen."""
        masks = self._masks(np.ones(len(self), dtype=bool) if chosen is None else chosen)
        pairs = zip(self.blocks, masks, strict=True)
        return np.hstack([_dots(vectors, block, mask) for block, mask in pairs])

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, which: slice | np.ndarray) -> "HeldRows":
        """The rows of a slice or a mask."""
        chosen = np.zeros(len(self), dtype=bool)
        chosen[which] = True
        pairs = zip(self.blocks, self._masks(chosen), strict=True)
        blocks = _packed([block if mask.all() else block[mask] for block, mask in pairs])
        return HeldRows(blocks, *(column[chosen] for column in self._columns()))

    def __add__(self, other: "HeldRows") -> "HeldRows":
        pairs = zip(self._columns(), other._columns(), strict=True)
        return HeldRows(_packed([*self.blocks, *other.blocks]), *map(np.concatenate, pairs))

    def widened(self, width: int) -> "HeldRows":
        """With zeros for categories that came later, which changes no dot product."""
        extra = width - self.blocks[0].shape[1]
        return (
            replace(self, blocks=(np.pad(self.vectors, ((0, 0), (0, extra))),)) if extra else self
        )

    def _masks(self, chosen: np.ndarray) -> list[np.ndarray]:
        ends = accumulate(map(len, self.blocks), initial=0)
        return [chosen[start:stop] for start, stop in pairwise(ends)]

    def _columns(self) -> list[Any]:
        return [getattr(self, field.name) for field in fields(self)[1:]]


def _dots(vectors: np.ndarray, block: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    if len(vectors) <= _FEW_VECTORS:
        return few_dots(vectors, block, chosen)
    return dot_products(vectors, block if chosen.all() else block[chosen])


def _packed(blocks: list[np.ndarray]) -> tuple[np.ndarray, ...]:
    """Join small neighbors, so that a stream of tiny batches leaves few blocks."""
    packed = blocks[:1]
    for block in filter(len, blocks[1:]):
        if packed[-1].size + block.size <= _BLOCK_VALUES:
            packed[-1] = np.vstack([packed[-1], block])
        else:
            packed.append(block)
    return tuple(packed)
