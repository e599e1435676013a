"""How `max_megabytes` is shared among the network, the counts and the sketch."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from incremental.inputs.kinds import Kind
from incremental.inputs.schema import Schema
from incremental.inputs.table import Table
from incremental.rehearsal.counts import BYTES_A_COUNT
from incremental.rehearsal.grouping import LEAST_ROWS
from incremental.rehearsal.network import ramps_a_column

MOST_CLUSTERS, MOST_AXES = 4096, 24
"""Beyond these, time grows and accuracy hardly does."""
NETWORK_SHARE, COUNTS_SHARE = 1 / 3, 1 / 4
LEAST_HIDDEN = 8

_BYTES_A_LEARNER, _BYTES_A_SCALE = 20_000, 160  # for novelty's scores, and for a column's knots


def overhead(schema: Schema, n_classes: int) -> int:
    """About the most that a file takes for its names, its reports and its monitor."""
    names = sum(len(str(name)) + 12 for name in (*(schema.names or ()), *schema.categories))
    has_many_values = any(len(schema.positions[kind]) for kind in (Kind.TEXT, Kind.IDENTIFIER))
    census = min(600 * len(schema.categories) + 66_000 * int(has_many_values), 66_000)
    return (
        50_000 + names + census + 40 * schema.n_columns + n_classes * (300 + 6 * schema.n_columns)
    )


def fair_shares(needs: NDArray, total: float) -> NDArray[np.float64]:
    """The most that each may have: none gets more than another, and small needs are met."""
    ordered = np.sort(needs)
    levels = (total - np.cumsum(ordered) + ordered) / np.arange(len(needs), 0, -1)
    return np.minimum(needs, levels.max())


class Budget(NamedTuple):
    """One learner's, for a table of some layout and some classes."""

    n_bytes: float
    like: Table
    n_classes: int

    @property
    def spare(self) -> float:
        return self.n_bytes - _BYTES_A_LEARNER - _BYTES_A_SCALE * self._n_plain

    @property
    def _n_plain(self) -> int:
        return self.like.numbers.shape[1] - self.like.n_slots

    @property
    def _n_links(self) -> int:
        """Of a hidden node, to the inputs and the outputs."""
        return 1 + self.like.width + self._n_plain * ramps_a_column(self._n_plain) + self.n_classes

    @property
    def least(self) -> float:
        """The bytes that the narrowest network and one cluster of each class need."""
        network = 4 * LEAST_HIDDEN * (self._n_links + LEAST_HIDDEN)
        return self.n_bytes - self._extra + network

    @property
    def _extra(self) -> float:
        """What is spare beyond one cluster of each class."""
        return self.spare - self.n_classes * self._cluster_bytes(self.like.width)

    def n_hidden(self, most: int) -> int:
        """The widest layers whose h · (links + h) weights fit the network's share."""
        n_weights = max(min(NETWORK_SHARE * self.spare, self._extra) / 4, 0)
        widest = (math.sqrt(self._n_links**2 + 4 * n_weights) - self._n_links) / 2
        return min(most, max(int(widest), LEAST_HIDDEN))

    @property
    def n_counts(self) -> int:
        left = self.n_bytes - self.least - NETWORK_SHARE * self.spare
        return max(int(min(COUNTS_SHARE * self.spare, left) / BYTES_A_COUNT), 0)

    def room(self, class_rows: NDArray, width: int, taken: float) -> tuple[NDArray, int]:
        """The most clusters of each class, and the most axes, in what is not yet `taken`."""
        p, each = self.like.numbers.shape[1], self._cluster_bytes(width)
        free = max(self.spare - taken - self.n_classes * each, 0)
        rank = min(MOST_AXES, p, int(free / 2 / (2 * max(p, 1) * self.n_classes)))
        extra = min((free - 2 * rank * p * self.n_classes) / each, MOST_CLUSTERS)
        return 1 + fair_shares(class_rows / LEAST_ROWS, extra).astype(int), rank

    def _cluster_bytes(self, width: int) -> int:
        return 16 + 2 * (width + self.like.numbers.shape[1])
