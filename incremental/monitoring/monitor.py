"""What a model remembers of its stream in order to notice a change in it."""

from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from incremental.inputs.arrays import rearranged
from incremental.inputs.batch import CheckedBatch
from incremental.inputs.frames import some
from incremental.inputs.kinds import Kind
from incremental.inputs.labels import UNLABELED
from incremental.inputs.layouts import Relayout
from incremental.inputs.schema import Schema
from incremental.inputs.table import Table
from incremental.monitoring import alarms
from incremental.monitoring.bins import GAP, INNER, N_BINS, Bins, binned_columns
from incremental.monitoring.repeats import Fingerprints

WINDOW = 30
"""Smaller batches are judged together, once they have this many rows."""
USUAL_ROWS = 1000
"""Of a class, in its histograms and its record. With few, a slow rise would pass for usual."""
HABIT = 0.8
"""A rise is reported if it beats this share of the recent ones together. So a second mishap is
news, and a thing that always swings falls silent."""
WORSE = 3
"""A change often straddles two windows, so right after a report the bar is this much higher."""
MOST_HABIT = 2
"""No share can rise by more than 1, so a silence outlasts its cause by a half-life at most."""
HALF_LIFE = 24
"""In windows, of the memory of a change."""

_MOST_ROWS, _MOST_CELLS = 4096, 2**17  # a larger batch is counted through a sample of its rows


def sample_of(rows: NDArray, table: Table) -> NDArray[np.intp]:
    """Evenly spaced among these rows: as many as it is cheap to look at."""
    cells = _MOST_CELLS // max(table.numbers.shape[1] + table.codes.shape[1], 1)
    most = min(max(cells, WINDOW), _MOST_ROWS)
    return rows if len(rows) <= most else rows[np.arange(most) * len(rows) // most]


@dataclass(frozen=True)
class Window:
    """Counts of the rows since the last judgment."""

    histograms: NDArray[np.uint16]
    """(C, 8, d) An unlabeled row counts under its predicted class."""
    errors: NDArray[np.float64]
    """(2, C) Rows that were predicted before they were learned, and errors."""
    totals: NDArray[np.float64]
    """(3,) Rows, rows with a novelty, and strangers."""

    @classmethod
    def empty(cls, n_classes: int, n_columns: int) -> "Window":
        histograms = np.zeros((n_classes, N_BINS, n_columns), dtype=np.uint16)
        return cls(histograms, np.zeros((2, n_classes)), np.zeros(3))


@dataclass(frozen=True)
class Monitor:
    """What has been usual, beside the window that is to be compared with it."""

    bins: Bins
    window: Window
    usual: NDArray[np.uint16]
    """(C, 8, d) Each class's histogram of each column."""
    record: NDArray[np.float64]
    """(2, C) The latest windows' `errors`, since the error last rose."""
    changes: NDArray[np.float64]
    """(8, 2 + d) What a rise must beat: in the error, the strangers and each column."""
    reported: NDArray[np.bool_]
    """(2 + d,) Those that were news in the last window."""
    fingerprints: Fingerprints

    @classmethod
    def empty(cls, n_classes: int, like: Table) -> "Monitor":
        bins = Bins.empty(like)
        window = Window.empty(n_classes, bins.n_columns)
        changes = np.zeros((N_BINS, 2 + bins.n_columns))
        usual, record = window.histograms.copy(), window.errors.copy()
        return cls(bins, window, usual, record, changes, changes[0] > 0, Fingerprints.empty())

    def observe(
        self, batch: CheckedBatch, chances: NDArray | None, novelty: NDArray | None
    ) -> "Monitor":
        """With the batch in its window. `chances` (n, C) were predicted before it was learned."""
        labels, errors = batch.labels, self.window.errors
        if chances is not None:
            predicted, labeled = chances.argmax(axis=1), labels != UNLABELED
            known = labeled & ~batch.is_new[labels]
            labels = np.where(labeled, labels, predicted)
            counted = known, known & (predicted != labels)
            errors = errors + [np.bincount(labels, each, len(batch.classes)) for each in counted]
        ranked = np.zeros(0) if novelty is None else novelty
        totals = np.array([len(labels), len(ranked), np.count_nonzero(ranked > alarms.STRANGE)])
        bins, histograms = self.bins, self.window.histograms.copy()
        if len(rows := sample_of(np.flatnonzero(labels != UNLABELED), batch.table)):
            table = batch.table if len(rows) == len(labels) else batch.table[rows]
            bins, d = bins.fitted(table), bins.n_columns
            places = labels[rows, None] * N_BINS * d + np.arange(d)
            places += bins.of(table) * np.int32(d)
            np.add.at(histograms.reshape(-1), places.ravel(), np.uint16(1))
        window = Window(histograms, errors, self.window.totals + totals)
        return replace(self, bins=bins, window=window)

    def judge(self, schema: Schema, classes: NDArray) -> tuple["Monitor", tuple[str, ...]]:
        """If the window is full: the monitor that has taken it for usual, and its alarms."""
        window = self.window
        if window.totals[0] < WINDOW:
            return self, ()
        error, of_error = alarms.error_rise(window.errors, self.record, classes)
        strangers, of_strangers = alarms.stranger_rise(*window.totals[1:])
        of_bins, before = alarms.bin_rises(window.histograms, self.usual, self.bins)
        of_bins[:GAP, schema.places[Kind.DATE] - schema.n_slots] = 0  # time passes
        rises = np.hstack([np.full((N_BINS, 2), [error, strangers]), of_bins])
        news = rises * (rises > self.changes * np.where(self.reported, WORSE, 1))
        raised = [*compress([of_error, of_strangers], news[0, :2])]
        if news[:, 2:].any():
            raised.append(self._column_alarm(news[:, 2:], before, schema))

        # A column that swings among its ordinary values must still report gaps and wild ones.
        rises[INNER] = rises[INNER].max(axis=0)
        record = self.record + window.errors
        if error:  # a new record, which the next windows soon outweigh if the rise was a mishap
            record = np.where(window.errors[0] > 0, window.errors / 4, record)
        record /= np.maximum(record[0] / USUAL_ROWS, 1)
        usual = self.usual >> (alarms.rows_counted(self.usual)[:, None] > USUAL_ROWS)
        usual += window.histograms
        crowded = self.bins.are_crowded(usual.sum(axis=0, dtype=np.uint32))
        usual[..., np.flatnonzero(crowded)] = 0
        return Monitor(
            replace(self.bins, unset=self.bins.unset | crowded),
            Window.empty(len(usual), self.bins.n_columns),
            usual,
            record,
            np.minimum(self.changes * 0.5 ** (1 / HALF_LIFE) + HABIT * rises, MOST_HABIT),
            news.any(axis=0),
            self.fingerprints,
        ), tuple(raised)

    def _column_alarm(self, rises: NDArray, before: NDArray, schema: Schema) -> str:
        largest = rises.max(axis=0)
        order = np.argsort(-largest, kind="stable")[: np.count_nonzero(largest)]
        name, *others = dict.fromkeys(schema.name(at) for at in binned_columns(schema)[order])
        at = int(rises[:, order[0]].argmax()), int(order[0])
        said = (
            f"Column {name!r} has changed: the share of rows where it is "
            f"{self.bins.words(*at, schema)} has risen {alarms.from_to(before[at], rises[at])}."
        )
        also = "Column {} has" if len(others) == 1 else "Columns {} have"
        return f"{said} {also.format(some(others))} changed too." if others else said

    def take_classes(self, source: NDArray) -> "Monitor":
        """Class k was class `source[k]`, or is new where that is -1."""
        histograms, errors = self.window.histograms, self.window.errors
        return replace(
            self,
            window=Window(
                rearranged(histograms, source), rearranged(errors, source, 1), self.window.totals
            ),
            usual=rearranged(self.usual, source),
            record=rearranged(self.record, source, 1),
        )

    def after_retiring(self, kept: NDArray) -> "Monitor":
        """The rows of a retired class are new if they come again, so no batch is a repeat."""
        return replace(self.take_classes(kept), fingerprints=Fingerprints.empty())

    def take_columns(self, change: Relayout) -> "Monitor":
        bins, source = self.bins.take_columns(change)
        after_rates = np.append([0, 1], np.where(source < 0, -1, source + 2))
        return replace(
            self,
            bins=bins,
            window=replace(self.window, histograms=rearranged(self.window.histograms, source, 2)),
            usual=rearranged(self.usual, source, 2),
            changes=rearranged(self.changes, after_rates, 1),
            reported=rearranged(self.reported, after_rates),
        )
