"""The members as a user sees them: their names, weights and opinions, and their reasons."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import softmax

from incremental.core.state import State
from incremental.inputs.arrays import ratio
from incremental.inputs.schema import Schema
from incremental.inputs.table import Table
from incremental.inputs.text import hashed
from incremental.rehearsal.counts import TERMS, Tally, term_chances
from incremental.rehearsal.drift.memory import MEMBERS
from incremental.rehearsal.learner import Learner
from incremental.rehearsal.memory import STUDENT_SHARE, Memory
from incremental.rehearsal.pooling import maturity

REASONS = 3
LEAST_LEAD = np.log(1.5)
"""A reason is this much likelier under the prediction. An idle column has a lead half the time."""
CHANCE_ROWS = 10
"""Added to a class's rows of a category, and to those expected. A few may be there by chance."""


def weights(memory: Memory, schema: Schema) -> tuple[list[str], NDArray[np.float64]]:
    """Names and weights: of the learner's members, then any student's and short-term memory's."""
    sides, names = _sides(memory), []
    for title, side in zip(("", "student "), sides, strict=False):
        counted = (f"{tally.kind} of {schema.name(tally.column)}" for tally in side.tallies)
        names += [title + name for name in ("network", "sketch", *counted)]
    pooled = memory.learner.pool.weights
    if memory.student:
        theirs = memory.student.pool.weights
        pooled = np.append((1 - STUDENT_SHARE) * pooled, STUDENT_SHARE * theirs)
    pooled = maturity(memory.learner.n_rows) * pooled
    if memory.short_term is None:
        return names, pooled
    long_term, *others = memory.short_term.stack.votes
    return [*names, *MEMBERS], np.append(long_term * pooled, others)


def opinions(memory: Memory, table: Table) -> NDArray[np.float64]:
    """(n, C, M)"""
    each = [side.opinions(table) for side in _sides(memory)]
    recent = memory.recent(table, each[0])[:, :, 1:]
    return np.concatenate([*(own.logs for own in each), recent], axis=2)


def explanation(
    state: State[Memory], table: Table, logs_of: Callable[[Memory, Table], NDArray]
) -> pd.DataFrame:
    """The lines of `SFLClassifier.explain` for one chunk of rows."""
    memory, rows = state.learned, np.arange(len(table))
    table = memory.learner.encoding.without_codes(table)
    logs, impact = opinions(memory, table), weights(memory, state.schema)[1]
    ranking = np.argsort(-logs_of(memory, table), axis=1, kind="stable")
    best, second = ranking[:, 0], ranking[:, min(1, len(state.classes) - 1)]
    support = (impact * (logs[rows, best] - logs[rows, second])).clip(0)
    reasons = []
    for side in _sides(memory):
        reasons += [[""] * len(table), _telling_categories(side, state.schema, table, best, second)]
        reasons += [_telling_terms(tally, table, best, second) for tally in side.tallies]
    reasons += [[""] * len(table)] * (len(impact) - len(reasons))
    lines = {
        "vote": state.classes[logs.argmax(axis=1)],
        "output": softmax(logs, axis=1).max(axis=1),
        "weight": np.tile(impact, len(table)),
        "prediction": np.repeat(state.classes[best], len(impact)),
        "share": ratio(support, support.sum(axis=1, keepdims=True), 1 / len(impact)),
        "because": np.array(reasons, dtype=object).T,
    }
    return pd.DataFrame({name: values.ravel() for name, values in lines.items()})


def _sides(memory: Memory) -> list[Learner]:
    return [memory.learner, memory.student] if memory.student else [memory.learner]


def _telling_terms(tally: Tally, table: Table, best: NDArray, second: NDArray) -> list[str]:
    found = []
    cells = table.strings.get(tally.column, [None] * len(table))
    for cell, one, other in zip(cells, best, second, strict=True):
        terms = [] if cell is None else TERMS[tally.kind](cell)
        chances = term_chances(tally.by_term(hashed(terms)))
        found.append(_strongest(list(terms), chances[:, one] - chances[:, other]))
    return found


def _telling_categories(
    side: Learner, schema: Schema, table: Table, best: NDArray, second: NDArray
) -> list[str]:
    sketch, columns = side.sketch, schema.coded_columns.tolist()
    of_classes = np.array([sketch[k].shares @ sketch[k].means for k in range(sketch.n_classes)])
    shares, rows = of_classes[:, side.encoding.n_numbers :], sketch.class_rows
    counts, expected = rows[:, None] * shares, np.outer(rows / rows.sum(), rows @ shares)
    logs = np.log((counts + CHANCE_ROWS) / (expected + CHANCE_ROWS))
    found = []
    for row, codes in enumerate(table.codes):
        held = [(columns[at], code) for at, code in enumerate(codes.tolist()) if code >= 0]
        names = [f"{schema.name(at)}={table.strings[at][row]}" for at, _ in held]
        found.append(_strongest(names, (logs[best[row]] - logs[second[row]])[codes[codes >= 0]]))
    return found


def _strongest(names: list[str], leads: NDArray) -> str:
    return ", ".join(
        names[at] for at in np.argsort(-leads, kind="stable")[:REASONS] if leads[at] > LEAST_LEAD
    )
