"""The default learner together with what its presets wrap around it."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from incremental.core.priors import reweighted_logs
from incremental.inputs.table import Table
from incremental.rehearsal.drift.memory import ShortTerm
from incremental.rehearsal.learner import Learner, Opinions
from incremental.rehearsal.pooling import maturity

STUDENT_SHARE = 2 / 3
"""Of the vote. It has had the true labels too."""


@dataclass(frozen=True)
class Memory:
    learner: Learner
    """Of the labeled rows alone."""
    student: Learner | None = None
    """With `self_training`, of guessed labels too."""
    short_term: ShortTerm | None = None
    """With the argument of that name. To it, the two others are the long-term memory."""

    def each(self, change: Callable[[Learner], Learner]) -> "Memory":
        return replace(
            self, learner=change(self.learner), student=self.student and change(self.student)
        )

    def with_short_term(self, change: Callable[[ShortTerm], ShortTerm]) -> "Memory":
        return replace(self, short_term=self.short_term and change(self.short_term))

    def logs(
        self, table: Table, opinions: Opinions, recent: NDArray | None = None
    ) -> NDArray[np.float64]:
        """(n, C) Under equal priors and up to a constant, given the learner's own opinions."""
        if self.short_term is None:
            return self._long_term(table, opinions)
        recent = self.recent(table, opinions) if recent is None else recent
        logs = self.short_term.log_probabilities(recent)
        return reweighted_logs(logs, 1 / self.learner.sketch.class_weights)

    def recent(self, table: Table, opinions: Opinions) -> NDArray[np.float64]:
        """(n, C, m) The opinions that the short-term memory weighs; none without one."""
        if self.short_term is None:
            return opinions.logs[:, :, :0]
        logs = reweighted_logs(self._long_term(table, opinions), self.learner.sketch.class_weights)
        scaled = opinions.vectors[:, : table.numbers.shape[1]]
        return self.short_term.opinions(table, scaled, softmax(logs, axis=1))

    def _long_term(self, table: Table, opinions: Opinions) -> NDArray[np.float64]:
        logs = self.learner.log_probabilities(opinions)
        if self.student is not None:
            theirs = self.student.opinions(table, opinions.vectors.dtype)
            logs += STUDENT_SHARE * (self.student.log_probabilities(theirs) - logs)
        return maturity(self.learner.n_rows) * logs
