"""All that the default has learned, and what it says of rows."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from incremental.inputs.arrays import ratio
from incremental.inputs.frozen import Frozen
from incremental.inputs.table import Table
from incremental.rehearsal.counts import Tally
from incremental.rehearsal.density import Density
from incremental.rehearsal.encoding import Encoding
from incremental.rehearsal.gaps import Imputer
from incremental.rehearsal.network import Network
from incremental.rehearsal.novelty import Reference, strangeness, unknown_surprise
from incremental.rehearsal.pooling import Pool, pooled_logs, softened
from incremental.rehearsal.sketch import Sketch

FIRST_WEIGHTS = {"network": 0.9, "sketch": 0.6, "values": 0.3, "words": 1.0}
"""Until a batch has tested the members."""
TEMPERATURE = 3.0
"""Of the sketch's density, which is surer than it should be."""
LEAST_SAY = 0.01
"""In a row's doubt, of a member to which the pool gives no weight."""


def tempered(log_likelihoods: NDArray) -> NDArray[np.float64]:
    return softened(log_likelihoods / TEMPERATURE)


def network_opinion(network: Network, vectors: NDArray, encoding: Encoding) -> NDArray[np.float64]:
    return softened(network.logits(network.inputs(vectors, encoding)))


@dataclass(frozen=True)
class Summary(Frozen):
    """A sketch, and the coordinates that it is in."""

    encoding: Encoding
    sketch: Sketch

    @cached_property
    def density(self) -> Density:
        return Density.of(self.sketch, self.encoding)

    @cached_property
    def imputer(self) -> Imputer:
        return Imputer.of(self.sketch, self.encoding)

    @cached_property
    def category_shares(self) -> NDArray[np.float64]:
        """(K,) Of all rows."""
        indicators = self.sketch.means[:, self.encoding.n_numbers : self.encoding.flags.start]
        return ratio(self.sketch.rows @ indicators, self.sketch.rows.sum())


class Opinions(NamedTuple):
    """What the members make of some rows."""

    vectors: NDArray[np.float32]
    likelihoods: NDArray[np.float64]
    """(n, C) The sketch's, as logarithms."""
    logs: NDArray[np.float64]
    """(n, C, M) Of the network, the sketch and each tally: under equal priors, up to a constant."""

    def among(self, classes: NDArray) -> "Opinions":
        """With all but the classes of this mask ruled out."""
        lags = np.where(classes, 0, -1e30)
        return Opinions(self.vectors, self.likelihoods + lags, self.logs + lags[:, None])


@dataclass(frozen=True)
class Learner:
    summary: Summary
    network: Network
    tallies: tuple[Tally, ...]
    pool: Pool
    reference: Reference
    n_rows: int
    """All that it has had, however far they have faded."""

    @classmethod
    def blank(
        cls, like: Table, n_classes: int, n_hidden: int, rng: np.random.Generator
    ) -> "Learner":
        encoding = Encoding.of(like)
        sketch = Sketch.empty(n_classes, encoding.n_numbers, encoding.width)
        network = Network.initial(encoding, n_hidden, n_classes, rng)
        pool = Pool(np.array([FIRST_WEIGHTS["network"], FIRST_WEIGHTS["sketch"]]), np.zeros((2, 2)))
        return cls(Summary(encoding, sketch), network, (), pool, Reference.empty(), 0)

    @property
    def encoding(self) -> Encoding:
        return self.summary.encoding

    @property
    def sketch(self) -> Sketch:
        return self.summary.sketch

    def worth(self, weights: NDArray) -> float:
        """What each of some rows counts for, if their mean weight is under both 1 and the usual."""
        usual = ratio(self.sketch.weights.sum(), self.sketch.rows.sum()).clip(0, 1)
        return float(ratio(weights.sum(), len(weights) * usual, 1).clip(1e-6, 1))

    def with_sketch(self, sketch: Sketch) -> "Learner":
        return replace(self, summary=Summary(self.encoding, sketch))

    def with_tallies(self, tallies: tuple[Tally, ...], source: list[int]) -> "Learner":
        """Tally t was `source[t]`, or is new where that is -1."""
        members = np.array([0, 1, *(-1 if at < 0 else 2 + at for at in source)])
        first = np.array([0, 0, *(FIRST_WEIGHTS[tally.kind] for tally in tallies)])
        return replace(self, tallies=tallies, pool=self.pool.take(members, first))

    def opinions(self, table: Table, precision: DTypeLike = np.float32) -> Opinions:
        """In single precision, a row's last digits depend on the rows that come with it."""
        vectors = self.encoding.vectors(table).astype(precision, copy=False)
        plain = table.numbers[:, self.encoding.plain]
        gappy = self.encoding.scales.gaps(plain).any()
        own = self.of_vectors(self.summary.imputer.filled(vectors, plain) if gappy else vectors)
        size = len(table), self.sketch.class_rows
        counted = (tally.evidence(table.strings.get(tally.column), *size) for tally in self.tallies)
        return Opinions(vectors, own.likelihoods, np.dstack([own.logs, *counted]))

    def of_vectors(self, vectors: NDArray) -> Opinions:
        """The opinions of the network and the sketch alone."""
        likelihoods = self.summary.density.log_likelihoods(vectors)
        of_network = network_opinion(self.network, vectors, self.encoding)
        # The members fit a class better the more rows it has, and so lean toward it.
        of_sketch = tempered(likelihoods - np.log(self.sketch.class_rows.clip(1e-30)))
        return Opinions(vectors, likelihoods, np.dstack([of_network, of_sketch]))

    def log_probabilities(self, opinions: Opinions) -> NDArray[np.float64]:
        """(n, C) Under equal priors."""
        return pooled_logs(opinions.logs, self.pool.weights)

    @property
    def heights(self) -> NDArray[np.float64]:
        """(C,) With these, a likelihood depends neither on the scales nor on a class's width."""
        density, heights = self.summary.density, np.zeros(self.sketch.n_classes)
        heights[density.present] = density.log_volumes
        return heights

    def strangeness(self, opinions: Opinions) -> NDArray[np.float64]:
        weights = self.pool.weights[: opinions.logs.shape[2]] + LEAST_SAY
        return strangeness(opinions.likelihoods + self.heights, opinions.logs @ weights)

    def scores(self, table: Table, opinions: Opinions) -> NDArray[np.float64]:
        """(3, n) As a `Reference` keeps them."""
        distance, doubt = self.strangeness(opinions)
        if (unknown := table.unknown).any():
            shares = self.summary.category_shares
            distance += unknown_surprise(unknown, shares, self.encoding.category_columns)
        return np.array([distance, doubt, table.text_lengths])

    def novelty(self, table: Table, opinions: Opinions) -> NDArray[np.float64]:
        return self.reference.novelty(self.scores(table, opinions))
