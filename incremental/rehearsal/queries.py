"""Which unlabeled rows the default learner would most like a label for."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from incremental.core.estimator import by_chunk
from incremental.core.queries import SHORTLIST, diverse_picks
from incremental.inputs.table import Table
from incremental.monitoring.alarms import STRANGE
from incremental.rehearsal.memory import Memory


def worth_labeling(memory: Memory, table: Table, n: int) -> NDArray[np.intp]:
    worth = by_chunk(_worth, memory, table)
    shortlist = np.argsort(-worth, kind="stable")[: SHORTLIST * n]
    vectors = memory.learner.encoding.vectors(table[shortlist])
    # A row's usual distance from the others then gives a likeness of about 1 / e².
    gamma = 1 / (vectors.var(axis=0).sum() or 1) if len(vectors) else 1
    return shortlist[diverse_picks(vectors, worth[shortlist], gamma, n)]


def _worth(memory: Memory, table: Table) -> NDArray[np.float64]:
    """1 less the best class's lead; or, if more, how far the row's novelty is beyond the usual."""
    opinions = memory.learner.opinions(table)
    chances = np.sort(np.pad(softmax(memory.logs(table, opinions), axis=1), ((0, 0), (1, 0))))
    doubt = 1 - (chances[:, -1] - chances[:, -2])
    if not len(memory.learner.reference):
        return np.asarray(doubt)
    novelty = memory.learner.novelty(table, opinions)
    return np.asarray(np.maximum(doubt, (novelty - STRANGE) / (1 - STRANGE)))
