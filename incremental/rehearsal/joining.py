"""The short-term memory of a merged model, which learns what each site would answer today.

Without one, meanings that the sites have given up would return. One site's own would overrule
the other on rows that it has never seen.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from incremental.core.merging import Side
from incremental.core.priors import reweighted_logs
from incremental.inputs.batch import CheckedBatch
from incremental.inputs.table import Table
from incremental.rehearsal.drift.memory import ShortTerm
from incremental.rehearsal.editing import take_columns
from incremental.rehearsal.learner import Learner
from incremental.rehearsal.memory import Memory
from incremental.rehearsal.training import rows_like

ROUNDS, ROWS = 8, 256
"""Each round tests the members and then teaches them, on so many drawn rows of each site."""


def with_short_term_of(
    sides: list[Side[Memory]], both: Learner, n_bytes: float, rng: np.random.Generator
) -> Memory:
    schema, n_classes = sides[0][1].schema, both.sketch.n_classes
    like, sites = schema.empty_table, [_in_common_layout(side) for side in sides]
    short_term = ShortTerm.empty(n_classes, like)
    for _ in range(ROUNDS):
        drawn = [_answered_draws(*site, like, rng) for site in sites]
        numbers, codes, labels = map(np.concatenate, zip(*drawn, strict=True))
        table = replace(like, numbers=numbers, codes=codes)
        batch = CheckedBatch.unlabeled(table, schema, np.arange(n_classes), number=0)
        batch = replace(batch, labels=labels)
        opinions = both.opinions(table)
        recent = Memory(both, None, short_term).recent(table, opinions)
        scaled = opinions.vectors[:, : both.encoding.n_numbers]
        short_term = short_term.tested(recent, labels, batch.weights)
        short_term = short_term.learn(batch, scaled, n_bytes, rng)
    return Memory(both, None, short_term)


def _in_common_layout(side: Side[Memory]) -> tuple[Memory, NDArray]:
    """Also the common class that each of its own has become."""
    memory, way, source = side
    moved = Memory(take_columns(memory.learner, way), None, memory.short_term)
    places = np.flatnonzero(source >= 0)[np.argsort(source[source >= 0])]
    return moved.with_short_term(lambda own: own.take_columns(way)), places


def _answered_draws(
    site: Memory, places: NDArray, like: Table, rng: np.random.Generator
) -> tuple[NDArray, NDArray, NDArray]:
    """Their numbers, their codes, and the site's answers."""
    own, weights = site.learner, site.learner.sketch.class_weights
    classes = np.sort(rng.choice(len(weights), ROWS, p=weights / weights.sum()))
    table = own.encoding.table(rows_like(own.sketch, own.encoding, classes, rng).vectors, like)
    logs = reweighted_logs(site.logs(table, own.opinions(table)), weights)
    return *table.parts, places[logs.argmax(axis=1)]
