"""A short-term memory taught by drawn rows, for a model that is merged, migrated or loses columns.

Without one, meanings that have been given up would return. A merged model's learns what each site
would answer today: one site's own would overrule the other on rows that it has never seen.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from incremental.core.merging import Side
from incremental.core.priors import reweighted_logs
from incremental.inputs.arrays import rearranged
from incremental.inputs.batch import CheckedBatch
from incremental.inputs.layouts import Relayout
from incremental.inputs.schema import Schema
from incremental.inputs.table import Table
from incremental.rehearsal.drift.memory import ShortTerm
from incremental.rehearsal.editing import take_columns
from incremental.rehearsal.learner import Learner
from incremental.rehearsal.memory import Memory
from incremental.rehearsal.training import rows_like

ROUNDS, ROWS = 8, 256
"""Each round tests the members and then teaches them, on so many drawn rows a source."""

Draws = tuple[NDArray, NDArray, NDArray]
"""Numbers, codes and labels."""


def rehearsed_short_term(
    learner: Learner,
    schema: Schema,
    draw: Callable[[], list[Draws]],
    n_bytes: float,
    rng: np.random.Generator,
) -> ShortTerm:
    """A new one, after some rounds of drawn rows that stand for the present."""
    like, n_classes = schema.empty_table, learner.sketch.n_classes
    short_term = ShortTerm.empty(n_classes, like)
    for _ in range(ROUNDS):
        numbers, codes, labels = map(np.concatenate, zip(*draw(), strict=True))
        table = replace(like, numbers=numbers, codes=codes)
        batch = CheckedBatch.unlabeled(table, schema, np.arange(n_classes), number=0)
        batch = replace(batch, labels=labels)
        opinions = learner.opinions(table)
        recent = Memory(learner, None, short_term).recent(table, opinions)
        scaled = opinions.vectors[:, : learner.encoding.n_numbers]
        short_term = short_term.tested(recent, labels, batch.weights)
        short_term = short_term.learn(batch, scaled, n_bytes, rng)
    return short_term


def with_short_term_of(
    sides: list[Side[Memory]], both: Learner, n_bytes: float, rng: np.random.Generator
) -> Memory:
    schema, sites = sides[0][1].schema, [_in_common_layout(side) for side in sides]
    # A site of few rows has as little say.
    had = np.clip([memory.learner.n_rows for memory, _ in sites], 1, ROUNDS * ROWS)
    sizes, like = np.ceil(ROWS * had / had.mean()).astype(int), schema.empty_table

    def draw() -> list[Draws]:
        ours, theirs = (_site_draws(*sites[at], sizes[at], like, rng) for at in (0, 1))
        return [_completed(ours, theirs, rng), _completed(theirs, ours, rng)]

    return Memory(both, None, rehearsed_short_term(both, schema, draw, n_bytes, rng))


def short_term_without(
    old: Memory, new: Learner, change: Relayout, n_bytes: float, rng: np.random.Generator
) -> ShortTerm:
    """One that gives from the columns that are left what the `old` memory gave from them all."""
    source = new.encoding.sources(old.learner.encoding, change.numbers, change.categories)

    def draw() -> list[Draws]:
        vectors, answers = _drawn_answers(old, change.before, ROWS, rng)
        table = new.encoding.table(rearranged(vectors, source, axis=1), change.schema.empty_table)
        return [(*table.parts, answers)]

    return rehearsed_short_term(new, change.schema, draw, n_bytes, rng)


def _in_common_layout(side: Side[Memory]) -> tuple[Memory, NDArray]:
    """Also the common class that each of its own has become."""
    memory, way, source = side
    moved = Memory(take_columns(memory.learner, way), None, memory.short_term)
    places = np.flatnonzero(source >= 0)[np.argsort(source[source >= 0])]
    return moved.with_short_term(lambda own: own.take_columns(way)), places


def _drawn_answers(
    memory: Memory, like: Table, n: int, rng: np.random.Generator
) -> tuple[NDArray, NDArray]:
    """Drawn vectors and their classes. As far as the short-term memory has lowered a class's
    chance, today's answer takes its place. Classes drawn anew would gain noise at every merge.
    """
    own, weights = memory.learner, memory.learner.sketch.class_weights
    classes = np.sort(rng.choice(len(weights), n, p=weights / weights.sum()))
    vectors = rows_like(own.sketch, own.encoding, classes, rng).vectors
    table = own.encoding.table(vectors, like)
    opinions = own.opinions(table)
    logs = [each.logs(table, opinions) for each in (memory, replace(memory, short_term=None))]
    today, ever = (softmax(reweighted_logs(each, weights), axis=1) for each in logs)
    stands = (today > rng.random((n, 1)) * ever)[np.arange(n), classes]
    return vectors, np.where(stands, classes, today.argmax(axis=1))


def _site_draws(
    site: Memory, places: NDArray, n: int, like: Table, rng: np.random.Generator
) -> Draws:
    vectors, answers = _drawn_answers(site, like, n, rng)
    return *site.learner.encoding.table(vectors, like).parts, places[answers]


def _completed(own: Draws, other: Draws, rng: np.random.Generator) -> Draws:
    """With the other's values in the columns that it lacks, or gaps would mark its classes."""
    (numbers, codes, labels), order = own, rng.integers(len(other[2]), size=len(own[2]))
    numbers = np.where(np.isnan(numbers).all(axis=0), other[0][order], numbers)
    return numbers, np.where((codes < 0).all(axis=0), other[1][order], codes), labels
