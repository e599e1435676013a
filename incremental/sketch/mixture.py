"""The sketch read as a probability density: to classify by, and to draw rows from."""

import math
from dataclasses import dataclass, replace
from itertools import pairwise
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from incremental.inputs.arrays import softmax
from incremental.inputs.caching import cached_property
from incremental.inputs.table import Table
from incremental.sketch import packing, scoring
from incremental.sketch.components import Components
from incremental.sketch.covariances import (
    class_units,
    component_covariances,
    outcome_logs,
    shared_covariance,
)
from incremental.sketch.draws import invert_distributions, spaced_choice
from incremental.sketch.gathering import Gathered
from incremental.sketch.relevance import slot_relevance
from incremental.sketch.summary import Sketch

DEGREES = 5
"""Of freedom, of Student's t."""

LONE_POWER = 1.8
"""The vote's usual temperature makes it 3, which gave the least log loss on text and embeddings."""

SAY_BESIDE_OTHERS = 1 / 3
"""Of slots, in a table with other columns. Classes that text can't part still differ by noise."""


def student_log_density(
    squared_distances: NDArray, log_volumes: NDArray, n_columns: int
) -> NDArray[np.float64]:
    """Student's t, up to a constant, from Mahalanobis distances and half the log determinants."""
    return -log_volumes - (DEGREES + n_columns) / 2 * np.log1p(squared_distances / DEGREES)


def tempered_posterior(log_likelihoods: NDArray, n_columns: int) -> NDArray[np.float64]:
    """Bayes's rule under equal priors, softened by the error that the columns add up to."""
    return softmax(log_likelihoods / _temper(n_columns), axis=-1)


def lone_posterior(log_likelihoods: NDArray, n_columns: int) -> NDArray[np.float64]:
    """For a mixture that votes alone. A class falls with a power of its lag, not exponentially.

    The mixture's mistakes are often by many nats, and no other member is there to doubt them.
    """
    lags = (log_likelihoods.max(axis=-1, keepdims=True) - log_likelihoods) / _temper(n_columns)
    return softmax(-LONE_POWER * np.log1p(lags), axis=-1)


def _temper(n_columns: int) -> float:
    return max(1.0, math.sqrt(n_columns) / 2)


def _says(sketch: Sketch, like: Table) -> NDArray[np.float64]:
    """(p,) What each column's log density counts for. Slots are softened by their own number."""
    if not like.n_slots:
        return np.ones(sketch.n_numbers)
    says = slot_relevance(sketch, like.n_slots) ** 2
    says[: like.n_slots] *= _temper(like.n_plain) / _temper(like.n_slots)
    says[: like.n_slots] *= SAY_BESIDE_OTHERS if like.n_plain else 1
    return says


def strangeness(log_likelihoods: NDArray, typical: NDArray) -> NDArray[np.float64]:
    """(n,) How far a row falls short of a class's typical log likelihood (C,), at the least."""
    return np.asarray((typical - log_likelihoods).min(axis=1))


@dataclass(frozen=True)
class Density:
    """One class's mixture. Within a component, only the number columns depend on each other."""

    components: Components
    unit: NDArray[np.float64]
    roots: NDArray[np.float64]
    """(J, pairs) The Cholesky factors of the covariances in that unit, as a `Stack` has them."""
    outcomes: NDArray[np.float64]
    """(J, outcomes) As counted: nothing is drawn that the component has not held."""

    def draw(self, count: int, like: Table, rng: np.random.Generator) -> Table:
        """Rows that the class could have held, in the layout of another table."""
        return self._drawn(spaced_choice(self.components.weights, count, rng), like, rng)

    def draw_each(self, count: int, like: Table, rng: np.random.Generator) -> Table:
        """This many from each component in turn."""
        return self._drawn(np.repeat(np.arange(len(self.outcomes)), count), like, rng)

    def _drawn(self, chosen: NDArray, like: Table, rng: np.random.Generator) -> Table:
        noise = rng.standard_normal((len(chosen), len(self.unit)))
        scoring.correlate(noise, chosen, self.roots, packing.edges(len(self.unit)))
        numbers = self.components.means[chosen] + self.unit * noise
        numbers[rng.random(numbers.shape) < self.outcomes[chosen, : len(self.unit)]] = np.nan
        return replace(like, numbers=numbers, codes=self._draw_codes(chosen, like, rng))

    def _draw_codes(self, chosen: NDArray, like: Table, rng: np.random.Generator) -> NDArray:
        n_texts = like.codes.shape[1]
        if n_texts == 0:
            return np.empty((len(chosen), 0), dtype=np.intp)
        by_column = np.argsort(np.append(like.category_columns, np.arange(n_texts)), kind="stable")
        chances = self.outcomes[:, 2 * len(self.unit) + by_column]
        cells = chosen[:, None] * n_texts + np.arange(n_texts)
        picks = invert_distributions(chances, cells, rng.random(cells.shape))
        codes = by_column[picks % len(by_column)]
        return np.where(codes < like.n_categories, codes, -1)


@dataclass(frozen=True)
class Mixture:
    """A sketch made ready for use. It is derived, and no part of a saved model."""

    parts: Gathered
    stack: scoring.Stack
    typical: NDArray[np.float64]
    """(C,) The mean log likelihood of rows at the centers of a class's components."""

    @cached_property
    def densities(self) -> tuple[Density, ...]:
        parts, stack = self.parts, self.stack
        return tuple(
            Density(parts.classes[k], stack.units[k], stack.roots[a:b], parts.outcomes[a:b])
            for k, (a, b) in enumerate(pairwise(parts.starts.tolist()))
        )

    def log_likelihoods(self, table: Table) -> NDArray[np.float64]:
        """(n, C) Up to a constant that all classes share."""
        return scoring.log_likelihoods(*map(np.ascontiguousarray, table.parts), self.stack)

    def posterior(self, table: Table, likelihoods: NDArray | None = None) -> NDArray[np.float64]:
        """(n, C)"""
        likelihoods = self.log_likelihoods(table) if likelihoods is None else likelihoods
        return tempered_posterior(likelihoods, table.n_plain)

    def strangeness(self, table: Table, likelihoods: NDArray | None = None) -> NDArray[np.float64]:
        """(n,)"""
        likelihoods = self.log_likelihoods(table) if likelihoods is None else likelihoods
        return scoring.shortfalls(likelihoods, self.typical)


_ready: WeakKeyDictionary[Sketch, Mixture] = WeakKeyDictionary()


def mixture_of(sketch: Sketch, like: Table) -> Mixture:
    """The mixture for tables laid out like this one, computed once while the sketch lives."""
    if (mixture := _ready.get(sketch)) is None:
        mixture = _ready[sketch] = prepared(sketch, like)
    return mixture


def prepared(sketch: Sketch, like: Table, among: NDArray | None = None) -> Mixture:
    """The mixture of all classes, or `among` some."""
    parts = Gathered.of(sketch.classes, like)
    units, centers = class_units(sketch), sketch.class_means
    shared = shared_covariance(sketch, units)
    chances, telling = outcome_logs(parts.outcomes, parts.rows, parts.shares, parts.starts)
    if like.codes.shape[1]:
        chances[-like.codes.shape[1] :][like.overflowing] = 0
    if among is not None:
        chances = np.hstack([chances[:, parts.starts[k] : parts.starts[k + 1]] for k in among])
        parts = Gathered.of([sketch.classes[k] for k in among], like)
        units, centers = units[among], centers[among]
    stack = scoring.Stack(
        starts=parts.starts,
        centers=centers,
        units=units,
        means=np.concatenate([c.means for c in parts.classes]),
        roots=component_covariances(parts, units, shared, like.n_slots),
        heights=np.empty(len(parts.rows)),
        log_chances=chances,
        telling=telling,
        edges=packing.edges(units.shape[1]),
        says=_says(sketch, like),
        degrees=DEGREES,
    )
    return Mixture(parts, stack, scoring.finish(stack, parts.shares, parts.outcomes))
