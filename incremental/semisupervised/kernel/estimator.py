"""What both SVMs offer a user, apart from how they learn."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import Tags

from incremental.core import queries
from incremental.core.editing import EditableClassifier
from incremental.core.estimator import by_chunk
from incremental.core.novelty import NoveltyMixin
from incremental.core.parameters import check_choice, check_count, check_number
from incremental.core.priors import by_class
from incremental.core.state import State
from incremental.inputs.batch import CheckedBatch
from incremental.inputs.codes import without_far_codes
from incremental.inputs.layouts import Relayout
from incremental.inputs.schema import Schema
from incremental.inputs.table import Table
from incremental.monitoring.calibration import conformal_rank
from incremental.semisupervised.kernel.memory import Kept
from incremental.semisupervised.kernel.probabilities import lead, tempered
from incremental.semisupervised.kernel.scaling import SCALINGS
from incremental.semisupervised.kernel.store import RowStore
from incremental.semisupervised.kernel.strangeness import strangeness


class KernelClassifier(NoveltyMixin[Kept], EditableClassifier[Kept]):
    """A subclass supplies `_learn`, `_renewed` and `_explain`, and has these arguments."""

    C: float
    gamma: float | str
    class_weight: Mapping[Any, float] | str | None
    scaling: str | None

    _learns_unlabeled = True

    def _renewed(self, memory: Kept) -> Kept:
        """With every machine fitted anew, after a change of the arguments or of the rows."""
        raise NotImplementedError

    def _explain(self, memory: Kept, batch: CheckedBatch) -> pd.DataFrame:
        raise NotImplementedError

    def decision_function(self, X: Any) -> np.ndarray:
        """Equation 4's f(x) for two classes, positive for the second.

        For more, (n, C): each class's smallest one-against-one decision value.
        """
        return super().decision_function(X)

    def explain(self, X: Any) -> pd.DataFrame:
        """What would become of each row if X came as the next unlabeled batch.

        Each row has the `label` it would get, the `decision` (admitted, buffered or rejected),
        its `margin`, and the `criterion` that it fails first, or "none". "gate" means that the
        batch is distrusted.

        The default method's other criteria are "distance" (like no held row), "waiting" (too few
        rows have come for a poll), "lead" and "room". It adds each view's vote, where `svm` is
        that of the anchors' SVM, and the `lead` of the poll's winner. It judges each `max_rows`
        of X as a batch of their own, so it admits more of a long X than one batch would.

        The published method's are "assistant", "margin" and "distance". It adds the `assistant`'s
        vote, the margin's `threshold`, and the row's `distance` and its `radius`.
        """
        learner, state = self._current()
        table, number = self._read(state, X), state.n_batches + 1
        batch = CheckedBatch.unlabeled(table, state.schema, state.classes, number)
        told = learner._explain(state.learned, batch)
        return told.set_axis(X.index) if isinstance(X, pd.DataFrame) else told

    def worth_labeling(self, X: Any, n: int = 10) -> np.ndarray:
        """The positions in X of the `n` rows whose labels should teach most, best first.

        They are rows that the model is unsure of and that are unlike each other.
        `novelty` ranks a row among the labeled ones, so it flags fewer after these: label random
        rows too if you rely on it.
        """
        check_count(n, "n")
        state = self._fitted()
        memory, table = state.learned, self._read(state, X)
        doubt = 1 - lead(by_chunk(self._probabilities, memory, table))
        shortlist = np.argsort(-doubt, kind="stable")[: queries.SHORTLIST * n]
        vectors = memory.store.vectors(table[shortlist]).written_out()
        return shortlist[queries.diverse_picks(vectors, doubt[shortlist], memory.gamma, n)]

    @property
    def training_rows_(self) -> pd.DataFrame:
        """The rows that the SVM is fitted to, oldest first.

        Each has its `batch` (from 1), its position there (`row`), its `label`, its `margin` now,
        and whether it is `pseudo`-labeled and a `support` vector.
        """
        state = self._fitted()
        memory, rows = state.learned, state.learned.rows
        columns = {
            "batch": rows.batches,
            "row": rows.positions,
            "label": state.classes[rows.labels],
            "margin": memory.margins,
            "pseudo": rows.pseudo,
            "support": memory.machine.support,
        }
        return pd.DataFrame(columns)[rows.trust > 0].reset_index(drop=True)

    @property
    def pseudo_labels_(self) -> pd.DataFrame:
        """The pseudo-labels held: `batch` (from 1), `row` in it, `label` and present `margin`."""
        table = self.training_rows_
        return table[table.pseudo].drop(columns=["pseudo", "support"]).reset_index(drop=True)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = self.scaling == "unit"  # a plane becomes a circle
        return tags

    def _check_parameters(self) -> None:
        check_choice(self.scaling, "scaling", SCALINGS)
        check_number(self.C, "C", positive=True)
        if self.gamma != "auto":
            check_number(self.gamma, "gamma", positive=True)
        weights = self.class_weight
        if isinstance(weights, Mapping):
            for label, weight in weights.items():
                check_number(weight, f"class_weight[{label!r}]", positive=True)
        elif not isinstance(weights, str | None) or weights not in (None, "balanced"):
            raise ValueError(
                "class_weight must be None, 'balanced' or a dict from labels to weights, not "
                f"{weights!r}."
            )

    def _fixed_names(self, learned: Kept) -> set[str]:
        return {"scaling", "random_state"}

    def _prepared(self, memory: Kept, batch: CheckedBatch) -> Kept:
        """Ready for the batch's columns and classes."""
        store, moved = memory.store.prepared_for(batch)
        return self._weighted(replace(memory, store=store), batch, moved)

    def _weighted(self, memory: Kept, batch: CheckedBatch, moved: bool = False) -> Kept:
        """With the weights that a dict gives the classes; refitted if they or the rows moved."""
        given = self.class_weight if isinstance(self.class_weight, Mapping) else {}
        named = by_class(given, batch.classes.tolist(), "class_weight")
        weights = np.array([named.get(label, 1) for label in batch.classes.tolist()], dtype=float)
        reweighted = (weights != memory.class_weights)[~batch.is_new].any()
        memory = replace(memory, class_weights=weights)
        return self._renewed(memory) if moved or reweighted else memory

    def _take_classes(self, memory: Kept, source: np.ndarray) -> Kept:
        return memory.with_classes(source)

    def _join_classes(self, state: State[Kept], groups: np.ndarray) -> Kept:
        sources = np.unique(groups, return_index=True)[1]
        return self._renewed(state.learned.with_classes(sources, groups))

    def _take_columns(self, state: State[Kept], change: Relayout) -> Kept:
        memory = replace(state.learned, store=state.learned.store.laid_out(change))
        return self._renewed(memory) if change.loses_values else memory

    def _check_size(self, n_classes: int, schema: Schema) -> None:
        """It keeps nothing for each class and column, so only its budget of rows limits it."""

    def _scores(self, memory: Kept, table: Table) -> np.ndarray:
        return memory.scores(memory.store.vectors(without_far_codes(table, memory.store.ranges)))

    def _probabilities(self, memory: Kept, table: Table) -> np.ndarray:
        return tempered(self._scores(memory, table), memory.temperature)

    def _novelty(self, memory: Kept, table: Table) -> np.ndarray:
        if len(memory.rows) < 2:
            raise ValueError("novelty needs one more batch: the model holds a single labeled row.")
        store, vectors = memory.store, memory.store.vectors(table)
        return _novelty(store, vectors.lengths, vectors.dots(store.rows.vectors, store.familiar))

    def _forecast(
        self, memory: Kept, table: Table, labels: np.ndarray, weights: np.ndarray
    ) -> tuple[Kept, np.ndarray, np.ndarray | None]:
        """Both come from one set of dot products, which a batch of one chunk is then learned by."""
        if len(memory.rows) < 2:
            return super()._forecast(memory, table, labels, weights)
        chunks, chances, novelty, store = list(table.chunks()), [], [], memory.store
        for chunk in chunks if chunks[1:] else [table]:
            store, vectors, dots = store.previewing(chunk)
            lengths = vectors.lengths
            scores = memory.scores_from(dots[:, memory.machine.support], lengths)
            chances.append(tempered(scores, memory.temperature))
            novelty.append(_novelty(store, lengths, dots.compress(store.familiar, axis=1)))
        return replace(memory, store=store), np.vstack(chances), np.concatenate(novelty)


def _novelty(store: RowStore, lengths: np.ndarray, dots: np.ndarray) -> np.ndarray:
    """From the dot products with the familiar rows. A pseudo-label makes no stranger familiar."""
    known = np.flatnonzero(store.familiar)
    scores = strangeness(dots, lengths, store.dots, store.rows.labels, known)
    return conformal_rank(scores, store.usual_strangeness)
