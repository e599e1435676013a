"""The default semi-supervised SVM, as a scikit-learn estimator."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd

from incremental.core.parameters import check_count
from incremental.core.reports import batch_facts
from incremental.inputs.batch import CheckedBatch
from incremental.semisupervised.consensus import outcomes, step
from incremental.semisupervised.consensus.state import Consensus
from incremental.semisupervised.kernel.estimator import KernelClassifier
from incremental.semisupervised.kernel.reports import SVMReport
from incremental.semisupervised.paper.classifier import PublishedSVC
from incremental.semisupervised.paper.cleaning import cleaned


class SemiSupervisedSVC(KernelClassifier[Consensus]):
    """A kernel SVM that goes on learning from batches with few labels or none.

    It keeps a budget of rows, and labels the unlabeled ones by a weighted poll of several views
    of the data. `paper` gives Gao et al.'s method, and `drifting` follows classes that move.

    Parameters
    ----------
    C : float
        The cost of a labeled row inside the margin. `sample_weight` multiplies it.
    gamma : float or "auto"
        1 / 2σ² of the RBF kernel. "auto" takes it from the labeled rows and, with
        `scaling="auto"` and no `window`, weights the columns by how far the classes differ in them.
    class_weight : None, "balanced" or dict
        With None, the classes count by their shares of all labels so far, or of the `window`, and
        one that is absent keeps the share that it had. "balanced" makes them count alike, which
        favors mean recall over accuracy. A dict multiplies `C` for the classes that it names.
    scaling : "auto", "unit" or None
        "auto" brings the columns to one scale and compresses their tails; "unit" gives each row
        length 1; None takes the numbers as they are.
    max_rows : int
        The budget of rows. Past it pseudo-labeled rows go first, and then rows of the largest
        classes, mostly from older batches.
    window : int, optional
        Follow drift: keep only the newest batch and this many of each class's latest rows, and
        take their pseudo-labels as true.
    unlabeled : "auto", None or a label
        A label that marks unlabeled rows, as None and NaN always do. With "auto", -1 is a class
        while all labels are -1 or +1, and is refused otherwise.
    categorical_features : list of names or positions, optional
        Columns to read as categories although they hold numbers.
    text_features : list of names or positions, optional
        The columns of free text, whose words and parts of words are hashed. By default, those
        that plainly hold sentences; with an empty list, none.
    random_state : int, optional
        The same seed and batches give the same model.
    """

    def __init__(
        self,
        *,
        C: float = 10.0,
        gamma: float | str = "auto",
        class_weight: Mapping[Any, float] | str | None = None,
        scaling: str | None = "auto",
        max_rows: int = 2000,
        window: int | None = None,
        unlabeled: Any = "auto",
        categorical_features: Any = None,
        text_features: Any = None,
        random_state: Any = None,
    ) -> None:
        self.C = C
        self.gamma = gamma
        self.class_weight = class_weight
        self.scaling = scaling
        self.max_rows = max_rows
        self.window = window
        self.unlabeled = unlabeled
        self.categorical_features = categorical_features
        self.text_features = text_features
        self.random_state = random_state

    @staticmethod
    def paper(**arguments: Any) -> PublishedSVC:
        """The published method and settings. Any of `PublishedSVC`'s arguments overrides them."""
        return PublishedSVC(**arguments)

    @classmethod
    def drifting(cls, **arguments: Any) -> Self:
        """For classes that move a little with each batch. Any argument overrides the settings."""
        return cls(**{"window": 50, "C": 3.0, **arguments})

    def clean(self) -> Self:
        """Drop old rows far outside the margin now (equation 18). No prediction changes."""
        state = self._fitted()
        self._state = replace(state, learned=cleaned(state.learned, state.n_batches))
        return self

    @property
    def _rules(self) -> step.Rules:
        balanced = self.class_weight == "balanced"
        return step.Rules(self.C, self.gamma, balanced, self.max_rows, self.window)

    def _learn(
        self, memory: Consensus | None, batch: CheckedBatch, rng: np.random.Generator
    ) -> tuple[Consensus, SVMReport]:
        memory = self._prepared(memory or Consensus.blank(batch, self.scaling), batch)
        outcome = step.learn(memory, batch, self._rules, rng)
        facts = outcomes.report_facts(memory.rows, outcome, batch)
        return outcome.memory, SVMReport(**batch_facts(batch), **facts)

    def _renewed(self, memory: Consensus) -> Consensus:
        memory = step.weighted(memory, self._rules)
        return step.revise(memory, int(memory.rows.batches.max()), self._rules).memory

    def _reconfigured(self, memory: Consensus, changed: set[str]) -> Consensus:
        if "window" in changed:
            memory = step.with_window(memory, self.window)
        return self._renewed(memory) if changed & {*step.Rules._fields, "class_weight"} else memory

    def _explain(self, memory: Consensus, batch: CheckedBatch) -> pd.DataFrame:
        told = []
        for start in range(0, len(batch.table) or 1, self.max_rows):
            piece = batch.take(slice(start, start + self.max_rows))
            piece = replace(piece, positions=np.arange(len(piece.table)))
            ready = self._prepared(memory, piece) if len(piece.table) else memory
            outcome = step.learn(ready, piece, self._rules, np.random.default_rng(0))
            told.append(outcomes.explanation(ready, outcome, piece, self._rules))
        return pd.concat(told, ignore_index=True)

    def _check_parameters(self) -> None:
        super()._check_parameters()
        check_count(self.max_rows, "max_rows")
        if self.window is not None:
            check_count(self.window, "window")
