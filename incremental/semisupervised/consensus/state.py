"""What the default method holds: beside its rows, how common each class has been."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from incremental.inputs.arrays import rearranged
from incremental.inputs.batch import CheckedBatch
from incremental.semisupervised.kernel.memory import Memory


@dataclass(frozen=True, eq=False)
class Consensus(Memory):
    """The held rows can't tell that, since the budget thins the common classes."""

    totals: np.ndarray = field(default_factory=lambda: np.zeros(0))
    """(C,) The weight of all the labels that each class has had."""
    shares: np.ndarray = field(default_factory=lambda: np.zeros(0))
    """(C,) Its share of the totals when it last came."""

    @classmethod
    def blank(cls, batch: CheckedBatch, scaling: str | None) -> Self:
        totals, shares = np.zeros((2, len(batch.classes)))
        return replace(super().blank(batch, scaling), totals=totals, shares=shares)

    def counting(self, arrived: np.ndarray) -> Self:
        """After a batch with this weight (C,) of labels."""
        totals = self.totals + arrived
        shares = np.where(arrived > 0, totals / totals.sum(), self.shares)
        return replace(self, totals=totals, shares=shares)

    def with_classes(self, sources: np.ndarray, groups: np.ndarray | None = None) -> Self:
        totals, shares = (
            rearranged(own, sources) if groups is None else np.bincount(groups, own)
            for own in (self.totals, self.shares)
        )
        shares = shares * self.totals.sum() / totals.sum()
        return replace(super().with_classes(sources, groups), totals=totals, shares=shares)
