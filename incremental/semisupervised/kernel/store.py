"""The rows that an SVM holds, with their scales and their dot products."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import repeat
from typing import Any, TypeVar

import numpy as np

from incremental.inputs.arrays import rearranged
from incremental.inputs.batch import CheckedBatch
from incremental.inputs.codes import has_code, marks_a_class
from incremental.inputs.frozen import Frozen
from incremental.inputs.labels import UNLABELED
from incremental.inputs.layouts import Relayout
from incremental.inputs.table import Table
from incremental.semisupervised.kernel.gaps import missing_codes
from incremental.semisupervised.kernel.lending import lent_values, slopes_within_classes
from incremental.semisupervised.kernel.machine import among
from incremental.semisupervised.kernel.rows import HeldRows, Vectors, latest_sample
from incremental.semisupervised.kernel.scaling import Scaler
from incremental.semisupervised.kernel.strangeness import usual_strangeness

SETTLED = 100
"""Scales that rest on fewer rows than this are estimated anew at every chance."""

_SAMPLE = SETTLED, 300  # rows that scales are estimated from; one batch gives at most a third
_SAMPLE_VALUES = 2**19  # a wide table needs fewer, since its columns share their scales
_CHECKED = 500  # rows, which fix the share of known rows over 0.95 to within about a point
_RETIRED = 2**30
_ENOUGH_DONORS = 100  # once a late column has this many values, old rows keep what they borrowed

Found = TypeVar("Found")


@dataclass(frozen=True, eq=False)
class RowStore(Frozen):
    """What can be computed from its fields is kept in memory, and never written to a file."""

    scaler: Scaler
    rows: HeldRows
    coded_since: np.ndarray
    """The batch that brought each column of categories, or 0. Older rows have borrowed codes."""
    buffers: tuple[HeldRows, ...] = ()
    """Rows that wait outside the training set."""

    @classmethod
    def blank(cls, batch: CheckedBatch, scaling: str | None) -> "RowStore":
        none, scaler = batch.take(slice(0)), Scaler.blank(scaling, batch.table.numbers.shape[1])
        rows = HeldRows.of(none, scaler.vectors(*none.table.parts))
        return cls(scaler, rows, np.zeros(none.table.codes.shape[1], dtype=np.intp))

    @cached_property
    def dots(self) -> np.ndarray:
        """Equation 1 for all pairs of `rows`."""
        return self.rows.vectors.dots(self.rows.vectors)

    @property
    def lengths(self) -> np.ndarray:
        return self.rows.vectors.lengths

    @cached_property
    def usual_strangeness(self) -> np.ndarray:
        """Of the latest anchors, so that an odd batch sets the bar only until others have come."""
        labels, known = self.rows.labels, np.flatnonzero(self.familiar)
        latest = latest_sample(labels[known], self.rows.batches[known], _CHECKED, _CHECKED)
        return usual_strangeness(self.dots, labels, known, known[latest])

    @cached_property
    def buffer_dots(self) -> tuple[np.ndarray, ...]:
        """Each buffer's, with the first of the held rows: those that were there when it filled."""
        return tuple(np.zeros((len(buffer), 0)) for buffer in self.buffers)

    def changed(self, **changes: Any) -> "RowStore":
        """With changes that move no vector, so that what was computed from them still holds."""
        return replace(self, **changes)._inheriting(self, "dots", "buffer_dots")

    def _inheriting(self, earlier: "RowStore", *names: str) -> "RowStore":
        """With these of its computed values, and those of the anchors alone while they stay."""
        if np.array_equal(self._familiar_rows, earlier._familiar_rows):
            names += ("usual_strangeness", "of_anchors")
        vars(self).update({name: vars(earlier)[name] for name in names if name in vars(earlier)})
        return self

    def recalling(self, key: object, compute: Callable[[], Found]) -> tuple["RowStore", Found]:
        """A store that keeps it until the anchors or `key` change; and what `compute` finds."""
        known, found = vars(self).get("of_anchors", (None, None))
        store, found = self.changed(), found if known == key else compute()
        vars(store)["of_anchors"] = key, found
        return store, found

    @property
    def _familiar_rows(self) -> np.ndarray:
        rows = self.rows
        return np.array([rows.batches, rows.positions, rows.labels])[:, self.familiar]

    def extended(self, rows: HeldRows, dots: np.ndarray | None = None) -> "RowStore":
        """With more rows, whose `dots` with the held ones may be known already."""
        dots = rows.vectors.dots(self.rows.vectors) if dots is None else dots
        store = replace(self, rows=self.rows + rows)
        n, grown = len(self.rows), np.empty((len(store.rows),) * 2)
        grown[:n, :n], grown[n:, n:] = self.dots, rows.vectors.dots(rows.vectors)
        grown[n:, :n], grown[:n, n:] = dots, dots.T
        vars(store)["dots"] = grown
        return store._inheriting(self, "buffer_dots")

    def without(self, dropped: np.ndarray) -> "RowStore":
        store = replace(self, rows=self.rows[~dropped])
        vars(store)["dots"] = among(self.dots, ~dropped)
        return store._inheriting(self)

    def with_buffer(self, rows: HeldRows, dots: np.ndarray) -> "RowStore":
        """The last buffer and this one. The two take turns."""
        store = self.changed(buffers=(*self.buffers[-1:], rows))
        vars(store)["buffer_dots"] = (*self.buffer_dots[-1:], dots)
        return store

    def due_buffer(self, room: int) -> tuple[HeldRows, np.ndarray]:
        """Up to `room` of the older of two buffers' rows, and their dot products, caught up."""
        if len(self.buffers) < 2:
            return self.rows[:0], np.zeros((0, len(self.rows)))
        rows, dots = self.buffers[0][: max(room, 0)], self.buffer_dots[0][: max(room, 0)]
        later = np.arange(len(self.rows)) >= dots.shape[1]
        return rows, np.hstack([dots, rows.vectors.dots(self.rows.vectors, later)])

    @property
    def familiar(self) -> np.ndarray:
        """The anchors or, once cleaning has left fewer than two of them, every row."""
        return np.asarray(self.rows.anchors | (self.rows.anchors.sum() < 2))

    def ranges(self) -> np.ndarray:
        """(2, p) The least and the greatest number held, a little widened against rounding."""
        numbers = self.scaler.numbers(self.rows.vectors)
        ends = np.array([np.fmin.reduce(numbers), np.fmax.reduce(numbers)])
        return np.asarray(ends + 1e-9 * np.abs(ends) * [[-1], [1]])

    def vectors(self, table: Table) -> Vectors:
        """Scaled and weighted as the held rows are."""
        return self._scaled(table).weighted(self.rows.vectors.weights)

    def _scaled(self, table: Table) -> Vectors:
        """A gap in a late column takes the value of the row that is nearest in the other columns.

        The column's center may be a value of no class, or of the wrong one.
        """
        scaler, late = self.scaler, self.scaler.late
        vectors = scaler.vectors(table.numbers, table.codes)
        takers = vectors.gaps[:, late].any(axis=1)
        if not takers.any() or not len(self.rows):
            return vectors
        held, numbers = scaler.numbers(self.rows.vectors), table.numbers.copy()
        blind = replace(scaler, centers=np.where(late, np.nan, scaler.centers))
        others = blind.vectors(held, self.rows.vectors.codes)
        dots = blind.vectors(numbers[takers], table.codes[takers]).dots(others)
        lent = held[(others.lengths - 2 * dots).argmin(axis=1)]
        numbers[takers] = np.where(vectors.gaps[takers] & late, lent, numbers[takers])
        return replace(scaler.vectors(numbers, table.codes), gaps=vectors.gaps)

    def rows_of(self, batch: CheckedBatch, which: np.ndarray) -> HeldRows:
        """The batch's rows at these positions."""
        if not np.array_equal(which, np.arange(len(batch.table))):
            batch = batch.take(which)
        return HeldRows.of(batch, self.vectors(batch.table))

    def measured(self, batch: CheckedBatch, which: np.ndarray) -> tuple[HeldRows, np.ndarray]:
        """The batch's rows at these positions, and their dot products with the held ones."""
        table, vectors, dots = vars(self).get("preview", (None, None, None))
        if table is batch.table and len(which) == len(table):
            return HeldRows.of(batch, vectors), dots
        rows = self.rows_of(batch, which)
        return rows, rows.vectors.dots(self.rows.vectors)

    def previewing(self, table: Table) -> tuple["RowStore", Vectors, np.ndarray]:
        """The same of a table, and a store that has them ready for when the table is learned."""
        store, vectors = self.changed(), self.vectors(table)
        dots = vectors.dots(self.rows.vectors)
        vars(store)["preview"] = table, vectors, dots
        return store, vectors, dots

    def prepared_for(self, batch: CheckedBatch) -> tuple["RowStore", bool]:
        """Ready for the batch's columns and codes; and whether the held vectors have changed."""
        table, (store, has_lent) = batch.table, self._with_codes_for(batch)
        missing = self._missing_codes(table.numbers, batch.labels, table.n_slots)
        scaler = replace(self.scaler, n_slots=table.n_slots, missing=missing).woken(table)
        given = ~np.isnan(scaler.unmasked(table.numbers)[:, scaler.late]).all(axis=0)
        known = (~self.rows.vectors.gaps[:, scaler.late]).sum(axis=0)
        borrowing = np.flatnonzero(scaler.late)[given & (known < _ENOUGH_DONORS)]
        recoded = not np.array_equal(scaler.missing, self.scaler.missing, equal_nan=True)
        if len(self.rows) and (recoded or len(borrowing)):
            return store.with_scaler(scaler, store._lender(batch, scaler, borrowing)), True
        store = store if scaler.equals(self.scaler) else store.changed(scaler=scaler)
        return store, has_lent

    def _missing_codes(self, numbers: np.ndarray, labels: np.ndarray, n_slots: int) -> np.ndarray:
        """The scaler's, with those that these rows show and that no labels tie to a class."""
        found, known = missing_codes(numbers), self.scaler.missing
        found[:n_slots] = np.nan
        if np.any(~np.isnan(found) & (found != known)):
            held, labeled = self.rows[self.rows.anchors], labels != UNLABELED
            values = np.vstack([self.scaler.numbers(held.vectors), numbers[labeled]])
            labels = np.append(held.labels, labels[labeled])
            found[marks_a_class(has_code(values, found), labels)] = np.nan
        return np.where(np.isnan(found), known, found)

    def _with_codes_for(self, batch: CheckedBatch) -> tuple["RowStore", bool]:
        """With the batch's columns of categories; and whether old rows have borrowed in any."""
        codes, held = batch.table.codes, self.rows
        added = 0, codes.shape[1] - len(self.coded_since)
        given, since = (codes >= 0).any(axis=0), np.pad(self.coded_since, added)
        since[given & (since == 0)] = batch.number
        is_old = held.batches[:, None] < since
        values = np.pad(held.vectors.codes, ((0, 0), added), constant_values=-1)
        values[is_old] = -1
        lending = given & is_old.any(axis=0) & ((values >= 0).sum(axis=0) < _ENOUGH_DONORS)
        if np.array_equal(since, self.coded_since) and not lending.any():
            return self, False
        values, donors = np.vstack([values, codes]), np.append(held.labels, batch.labels)
        source = np.pad(np.arange(len(self.coded_since)), added, constant_values=-1)

        def lent(rows: HeldRows) -> HeldRows:
            own = np.pad(rows.vectors.codes, ((0, 0), added), constant_values=-1)
            for at in np.flatnonzero(lending).tolist():
                takers, has = rows.batches < since[at], values[:, at] >= 0
                own[takers, at] = lent_values(rows.labels[takers], donors[has], values[has, at], at)
            return rows.with_codes(own, source)

        return replace(self._each(lent), coded_since=since), bool(lending.any())

    def rescaled(self) -> "RowStore":
        """With the scales of each class's latest rows, if they differ much from the present ones.

        A batch in other units is so outvoted by the next ones, whether it came first or not.
        """
        rows, scaler = self.rows, self.scaler
        size = int(np.clip(_SAMPLE_VALUES // max(len(scaler.centers), 1), *_SAMPLE))
        sample = latest_sample(rows.labels, rows.batches, size, size / 3)
        numbers = scaler.numbers(rows[sample].vectors)
        missing = self._missing_codes(numbers, np.full(len(numbers), UNLABELED), scaler.n_slots)
        new = replace(scaler, missing=missing).fitted(numbers, len(rows))
        if scaler.n_rows >= SETTLED and not scaler.differs_from(new):
            return self
        return self.with_scaler(new)

    def laid_out(self, change: Relayout) -> "RowStore":
        """After columns have come or gone."""
        scaler = self.scaler.take(change.numbers, change.schema.n_slots)
        parts, layout = (self.rows, *self.buffers), change.before
        codes = np.concatenate(
            [rearranged(rows.vectors.codes, change.coded, 1, -1) for rows in parts]
        )
        # A category that the schema has given up keeps a code, beyond any that a table has.
        old, places = np.unique(codes, return_inverse=True)
        renamed = np.where(old < 0, -1, _RETIRED + np.arange(len(old)))
        kept = np.flatnonzero(np.isin(change.categories, old[old >= 0]))
        renamed[np.searchsorted(old, change.categories[kept])] = kept
        pieces = np.split(renamed[places].reshape(codes.shape), np.cumsum([*map(len, parts)]))
        rows, *buffers = map(HeldRows.with_codes, parts, pieces, repeat(change.coded))
        since = rearranged(self.coded_since, change.coded)
        store = self.changed(rows=rows, coded_since=since, buffers=tuple(buffers))
        sources = (change.numbers, layout.numbers), (change.coded, layout.codes)
        if all(np.array_equal(source, np.arange(was.shape[1])) for source, was in sources):
            return store

        def moved(rows: HeldRows) -> HeldRows:
            numbers = rearranged(self.scaler.numbers(rows.vectors), change.numbers, 1, np.nan)
            gaps = rearranged(rows.vectors.gaps, change.numbers, 1, True)
            return replace(
                rows, vectors=replace(scaler.vectors(numbers, rows.vectors.codes), gaps=gaps)
            )

        of_numbers = rearranged(rows.vectors.number_weights, change.numbers, fill=1)
        weights = np.append(of_numbers, rows.vectors.code_weights)
        return replace(store._each(moved), scaler=scaler).weighted(weights)

    def weighted(self, weights: np.ndarray) -> "RowStore":
        """With these weights on the columns. Refit afterward, if they are new."""
        if np.array_equal(weights, self.rows.vectors.weights):
            return self
        return self._each(lambda rows: replace(rows, vectors=rows.vectors.weighted(weights)))

    def unweighted(self) -> "RowStore":
        """With every column counting once."""
        return self.weighted(np.ones_like(self.rows.vectors.weights))

    def _each(self, change: Callable[[HeldRows], HeldRows]) -> "RowStore":
        return replace(self, rows=change(self.rows), buffers=tuple(map(change, self.buffers)))

    def with_scaler(
        self, scaler: Scaler, lend: Callable[[HeldRows, np.ndarray], None] | None = None
    ) -> "RowStore":
        """With the rows scaled anew. Refit afterward."""

        def scaled(rows: HeldRows) -> HeldRows:
            numbers = self.scaler.numbers(rows.vectors)
            gaps = rows.vectors.gaps | np.isnan(scaler.unmasked(numbers))
            if lend:
                lend(rows, numbers)
            vectors = scaler.vectors(numbers, rows.vectors.codes).weighted(rows.vectors.weights)
            return replace(rows, vectors=replace(vectors, gaps=gaps))

        return replace(self._each(scaled), scaler=scaler)

    def _lender(
        self, batch: CheckedBatch, scaler: Scaler, columns: np.ndarray
    ) -> Callable[[HeldRows, np.ndarray], None]:
        """Fills old rows' gaps in these late columns, with values that suit their other numbers.

        A donor lends only its deviation from what those lead one to expect. Of a text, that is all.
        """
        held = np.where(self.rows.vectors.gaps, np.nan, self.scaler.numbers(self.rows.vectors))
        values = np.vstack([held[:, columns], scaler.unmasked(batch.table.numbers)[:, columns]])
        donors = np.append(self.rows.labels, batch.labels)
        both = self.rows.vectors, self.vectors(batch.table)
        others = np.vstack([own.numbers[:, ~scaler.late] for own in both])
        slopes, plain = np.zeros((others.shape[1], len(columns))), columns >= scaler.n_slots
        slopes[:, plain] = slopes_within_classes(others, values[:, plain], donors)
        deviations = values - others @ slopes

        def lend(rows: HeldRows, numbers: np.ndarray) -> None:
            usual = rows.vectors.numbers[:, ~scaler.late] @ slopes
            for column, own, base in zip(columns, deviations.T, usual.T, strict=True):
                takers, given = rows.vectors.gaps[:, column], ~np.isnan(own)
                numbers[takers, column] = base[takers] + lent_values(
                    rows.labels[takers], donors[given], own[given], column
                )

        return lend
