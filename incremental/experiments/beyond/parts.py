"""The default learner put together from its parts, so that one part at a time can be changed."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from incremental.datasets import Batch
from incremental.inputs.table import Table
from incremental.rehearsal.budget import Budget
from incremental.rehearsal.classifier import SFLClassifier
from incremental.rehearsal.editing import take_classes
from incremental.rehearsal.encoding import Encoding
from incremental.rehearsal.forecasting import tested
from incremental.rehearsal.learner import Learner, Summary
from incremental.rehearsal.learning import room_of
from incremental.rehearsal.network import STEP_ROWS, Examples, Network
from incremental.rehearsal.relevance import column_relevance, joint_moments
from incremental.rehearsal.training import Rows, inertia, n_steps, rehearsed

Rehearse = Callable[[Learner, Rows, NDArray, int, np.random.Generator], Network]
"""A new network, from a batch's rows, the known share of each class, and a number of steps."""

MEMBERS = ("network", "sketch")


@dataclass(frozen=True)
class _Altered(Network):
    """It edits its examples before it trains, and may refuse to be averaged."""

    edit: Callable[[Examples], Examples]
    averages: bool

    def trained(self, examples: Examples, encoding: Encoding, verbose: bool = False) -> Network:
        return super().trained(self.edit(examples), encoding, verbose)

    def averaged(self, other: Network, share: float) -> Network:
        return super().averaged(other, share * self.averages)


def _rehearsal(
    edit: Callable[[Examples], Examples] = lambda e: e, averages: bool = True
) -> Rehearse:
    def rehearse(own: Learner, *rest: Any) -> Network:
        network = _Altered(own.network.layers, own.network.n_ramps, edit, averages)
        return rehearsed(network, own.sketch, own.encoding, *rest)

    return rehearse


def _only(places: slice) -> Callable[[Examples], Examples]:
    return lambda e: e._replace(steps=e.steps[:, places], offsets=e.offsets[places])


def _without_offsets(examples: Examples) -> Examples:
    return examples._replace(offsets=0 * examples.offsets)


_real_only, _drawn_only = _only(slice(-STEP_ROWS)), _only(slice(-STEP_ROWS, None))
as_default = _rehearsal()
no_drawn_rows = _rehearsal(_real_only)
no_real_rows = _rehearsal(_drawn_only)
no_offsets = _rehearsal(_without_offsets)
no_averaging = _rehearsal(averages=False)
plain_training = _rehearsal(lambda e: _without_offsets(_real_only(e)), averages=False)


def no_trust(own: Learner, rows: Rows, known: NDArray, *rest: Any) -> Network:
    """A network that is said to know nothing is neither distilled nor averaged."""
    return as_default(own, rows, 0 * known, *rest)


def no_distillation(own: Learner, rows: Rows, known: NDArray, *rest: Any) -> Network:
    return no_trust(own, rows, known, *rest).averaged(own.network, inertia(known))


def no_training(own: Learner, *_: Any) -> Network:
    return own.network


class Assembled:
    """A sketch, a network and their pool, for a table of numbers and short lists of categories.

    Unlike the estimator, it takes its scales and categories once, from all the rows to come,
    and it learns even a first batch in one part.
    """

    def __init__(
        self,
        rows: Batch,
        rehearse: Rehearse = as_default,
        most_clusters: int | None = None,
        seed: int = 0,
    ) -> None:
        self.rehearse, self.most_clusters = rehearse, most_clusters
        self.rng, self.classes_ = np.random.default_rng(seed), rows.truth[:0]
        coded = pd.DataFrame(rows.X).select_dtypes(exclude="number")
        self.categories = {name: pd.Index(cells.dropna().unique()) for name, cells in coded.items()}
        table, defaults = self.table(rows.X), SFLClassifier()
        self.n_bytes, self.n_epochs = 1e6 * defaults.max_megabytes, defaults.max_epochs
        blank = Learner.blank(table, 0, defaults.n_hidden, self.rng)
        _, labels, counts = np.unique(rows.truth, return_inverse=True, return_counts=True)
        scales = blank.encoding.scales.fitted(table.numbers, 1 / counts[labels])
        encoding = replace(blank.encoding, scales=scales).covering(table)
        self.learner = replace(
            blank,
            summary=Summary(encoding, blank.sketch.empty(0, encoding.n_numbers, encoding.width)),
            network=Network.initial(encoding, defaults.n_hidden, 0, self.rng),
        )

    def table(self, X: Any) -> Table:
        frame, sizes = pd.DataFrame(X), list(map(len, self.categories.values()))
        numbers = frame.drop(columns=list(self.categories)).to_numpy(float)
        codes = np.zeros((len(frame), len(sizes)), dtype=np.intp)
        for at, (name, values) in enumerate(self.categories.items()):
            found = values.get_indexer(frame[name])
            codes[:, at] = np.where(found < 0, -1, found + sum(sizes[:at]))
        return Table(numbers, codes, np.repeat(np.arange(len(sizes)), sizes))

    def partial_fit(self, X: Any, y: NDArray) -> Self:
        own, table, weights = self.learner, self.table(X), np.ones(len(y))
        labels = pd.Index(self.classes_).get_indexer(y)
        if (old := labels >= 0).any():
            own = tested(own, own.opinions(table[old]).logs, labels[old], weights[old])
        classes = np.append(self.classes_, np.unique(y[~old]))
        own = take_classes(own, pd.Index(self.classes_).get_indexer(classes))
        rows = Rows(own.encoding.vectors(table), pd.Index(classes).get_indexer(y), weights)
        before = own.sketch.class_rows
        after = before + np.bincount(rows.labels, minlength=len(classes))
        most, rank = room_of(own, after, Budget(self.n_bytes, table, len(classes)))
        room = most.clip(max=self.most_clusters or most), rank
        relevance = column_relevance(joint_moments(own.sketch, rows.vectors, rows.labels))
        own = own.with_sketch(own.sketch.absorbed(*rows, room, self.rng, relevance))
        steps = n_steps(len(y), 1 - (before / after).min(), self.n_epochs)
        network = self.rehearse(own, rows, before / after, steps, self.rng)
        self.learner, self.classes_ = replace(own, network=network), classes
        return self

    def learn(self, stream: Iterable[Batch]) -> Self:
        for X, y in stream:
            self.partial_fit(X, y)
        return self

    def answers(self, X: Any) -> dict[str, NDArray]:
        """The classes that each member predicts, and the pool."""
        opinions = self.learner.opinions(self.table(X))
        logs = dict(zip(MEMBERS, np.moveaxis(opinions.logs, 2, 0), strict=True))
        logs["pool"] = self.learner.log_probabilities(opinions)
        return {name: self.classes_[own.argmax(axis=1)] for name, own in logs.items()}

    def recalls(self, test: Batch) -> pd.DataFrame:
        """In percent: a row for each class, a column for each member and for the pool."""
        hits = pd.DataFrame(self.answers(test.X)).eq(test.truth, axis=0)
        return 100 * hits.groupby(test.truth).mean()
