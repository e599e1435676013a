"""What a model has seen of its columns, and how each batch revises the schema by it."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from incremental.inputs import cells
from incremental.inputs.arrays import rearranged
from incremental.inputs.counters import followed
from incremental.inputs.dates import LABEL_BITS, Calendar, starts_or_stops
from incremental.inputs.frames import NUMBER_KINDS, Column
from incremental.inputs.kinds import (
    BIRTH_NAME,
    MANY,
    SENTENCE,
    TIMELY_NAME,
    TRIAL,
    Kind,
    Tally,
    check_stand_ins,
    gives_way,
    is_passing,
    kind_of_numbers,
    kind_of_values,
    kind_of_words,
)
from incremental.inputs.layouts import Relayout, confined, relayout
from incremental.inputs.reading import Reader
from incremental.inputs.schema import Schema
from incremental.inputs.text import hashed, hashed_in_column, mean_words
from incremental.inputs.vocabulary import Arrivals, revised_vocabulary, room_in_column

# The values before a batch that a tally still counts. A change of kind loses what a column has
# taught, so one odd batch must not bring it about. An identifier has taught nothing.
_RECENT, _RECENT_OF_IDENTIFIER = 4096, 256
_PATIENCE = 1024  # rows of single digits, which may go on as "more"
_FINGERPRINTS, _ANY_ROW = 2**14, np.uint32(255)


@dataclass(frozen=True)
class Census:
    """The evidence behind a schema. It changes with every batch, and the schema seldom does."""

    counts: NDArray[np.float64]
    """(K,) The rows of each category."""
    tallies: NDArray[np.float64]
    """(n_columns, 4) Each a `Tally`."""
    patience: NDArray[np.intp]
    """(n_columns,) Digits that came as text may yet prove codes, until this runs out."""
    runs: NDArray[np.float64]
    """(n_columns, 3) Of the numbers that may be counters: see `followed`."""
    calendars: tuple[Calendar | None, ...]
    fingerprints: NDArray[np.uint32]
    """Of the latest values that have no name: 24 bits of the value, and 8 of its whole row."""

    @classmethod
    def blank(cls, schema: Schema) -> "Census":
        n, counts = schema.n_columns, np.zeros(len(schema.categories))
        tallies, patience, runs = np.zeros((n, 4)), np.full(n, _PATIENCE), np.zeros((n, 3))
        return cls(counts, tallies, patience, runs, (None,) * n, np.zeros(0, np.uint32))

    def take(self, change: Relayout) -> "Census":
        """A row of other columns can't be known again, so any row of its value may be it."""
        source = change.columns
        is_same = np.array_equal(source, np.arange(len(self.tallies)))
        return Census(
            rearranged(self.counts, change.categories),
            rearranged(self.tallies, source),
            rearranged(self.patience, source, fill=_PATIENCE),
            rearranged(self.runs, source),
            tuple(None if at < 0 else self.calendars[at] for at in source.tolist()),
            self.fingerprints if is_same else self.fingerprints | _ANY_ROW,
        )


class Rules(NamedTuple):
    """What the user and the learner ask of the reading."""

    categorical: NDArray[np.bool_]
    text: NDArray[np.bool_] | None
    """None leaves it to the values."""
    movable: bool
    """Whether the inputs can be laid out anew."""
    max_categories: int


class Survey:
    """One batch's look at the columns. It fills copies, and leaves its arguments as they were."""

    def __init__(self, rows: Reader, schema: Schema, census: Census, rules: Rules) -> None:
        self.rows, self.schema, self.census, self.rules = rows, schema, census, rules
        self.kinds, self.patience = schema.kinds.copy(), census.patience.copy()
        self.counts, self.fingerprints = census.counts.copy(), census.fingerprints
        recent = np.where(schema.kinds == Kind.IDENTIFIER, _RECENT_OF_IDENTIFIER, _RECENT)[:, None]
        self.tallies = census.tallies * recent / np.maximum(census.tallies[:, :1], recent)

    def revised(
        self, labels: NDArray, classes: NDArray, is_new: NDArray
    ) -> tuple[Schema, Census, Relayout | None]:
        """The schema and census after the batch; and any move that the inputs must make first."""
        old, rules = self.schema, self.rules
        self._decide_by_values()
        self._put_off_late_starts(labels)
        arrivals = self._decide_by_repeats()
        runs = self._decide_by_order(~is_new[labels] | (labels < 0))
        calendars = self._calendars(labels, classes)
        dates = {at: found.features for at, found in calendars.items() if found.features}
        schema = old
        if (self.kinds != old.kinds).any() or (calendars and dates != old.date_features):
            schema = old.with_kinds(self.kinds, dates)
            schema = schema if rules.movable else confined(schema, old)
        kept = np.flatnonzero(
            np.isin(old.coded_columns, schema.coded_columns)[old.category_columns]
        )
        room = room_in_column(schema, len(classes), rules.max_categories)
        schema, counts, stay = revised_vocabulary(
            schema, self.counts[kept], arrivals, room, rules.movable
        )
        by_column = self.census.calendars
        if calendars:
            by_column = tuple(calendars.get(at) for at in range(old.n_columns))
        census = Census(counts, self.tallies, self.patience, runs, by_column, self.fingerprints)
        return schema, census, None if schema is old else self._move(schema, kept[stay])

    def _move(self, schema: Schema, kept: NDArray) -> Relayout | None:
        """To the new places, with the `kept` categories and before the batch's own."""
        old = self.schema
        if (
            np.array_equal(schema.number_columns, old.number_columns)
            and (np.array_equal(schema.features, old.features) or not self.rules.movable)
            and np.isin(old.coded_columns, schema.coded_columns).all()
            and len(kept) == len(old.categories)
        ):
            return None
        before = schema.take_categories(np.arange(len(kept)))
        return relayout(old, before, np.arange(old.n_columns), kept)

    def _decide_by_values(self) -> None:
        """Numbers, durations, dates or words: for the columns where that is still open."""
        kinds, frame, rules = self.kinds, self.rows.frame, self.rules
        kinds[rules.categorical] = Kind.CATEGORY
        if rules.text is not None and rules.movable:
            kinds[rules.text] = Kind.TEXT
        is_open = (kinds == Kind.EMPTY) | ((kinds == Kind.NUMBER) & (self.patience > 0))
        if is_open.any():
            native = np.flatnonzero(is_open & [t.kind in NUMBER_KINDS for t in frame.dtypes])
            filled = native[~pd.isna(frame.block(native)).all(axis=0)]
            kinds[filled], self.patience[filled], is_open[native] = Kind.NUMBER, 0, False
        for position in np.flatnonzero(is_open).tolist():
            column = self.rows.column(position)
            values = [value for value in column.values if not cells.is_placeholder(value)]
            if kinds[position] == Kind.EMPTY and (values or rules.movable):
                kinds[position] = self._kind_of(position)
            elif values and self._kind_of(position, typed=False) is Kind.CATEGORY:
                kinds[position] = Kind.CATEGORY
            if not all(isinstance(value, str) and value.isdigit() for value in values):
                self.patience[position] = 0
            elif values:
                pace = _PATIENCE // TRIAL if max(map(len, values)) > 1 else 1
                self.patience[position] -= min(pace * len(frame), self.patience[position])

        decided = self.schema.undecided & (kinds == Kind.NUMBER)
        for position in np.flatnonzero(decided).tolist() if self.schema.names else ():
            kinds[position] = self._kind_by_name(position)

    def _put_off_late_starts(self, labels: NDArray) -> None:
        """A column whose first values begin partway through a later batch waits for the next.

        Or else its gaps would pass for a mark of the classes that had ended by then.
        """
        undecided = self.schema.undecided
        if undecided.all() or not self.rules.movable:
            return
        for position in np.flatnonzero(undecided & (self.kinds != Kind.EMPTY)).tolist():
            filled = self.rows.filled(position)
            before, after = np.split(labels, [filled.argmax()])
            if len(before) >= MANY and starts_or_stops(filled) and np.isin(after, before).any():
                self.kinds[position] = Kind.EMPTY

    def _kind_by_name(self, position: int) -> Kind:
        return kind_of_numbers(str(self.schema.name(position)), partial(self.rows.column, position))

    def _kind_of(self, position: int, typed: bool | None = None) -> Kind:
        if typed is None:
            typed = str(self.rows.frame.dtypes[position]).startswith(("category", "dictionary"))
        return kind_of_values(self.rows.column(position), typed)

    def _decide_by_order(self, of_known_class: NDArray) -> NDArray[np.float64]:
        """Numbers or counters; and the runs after the batch. A learner keeps its last input."""
        kinds, runs = self.kinds, self.census.runs
        running = np.flatnonzero(self._are_numbers & ~np.isnan(runs[:, 0]))
        if not len(running) or not self.rules.movable:
            return runs
        runs, numbers = runs.copy(), self.rows.numbers(running)
        counting = kinds[running] == Kind.COUNTER
        names = self.schema.names or ()
        timely = np.array([bool(names and TIMELY_NAME.search(str(names[at]))) for at in running])
        runs[running], counting = followed(runs[running], numbers, counting, timely, of_known_class)
        kinds[running] = np.where(counting, Kind.COUNTER, Kind.NUMBER)
        if np.isin(kinds, [Kind.EMPTY, Kind.IDENTIFIER, Kind.COUNTER]).all():
            kinds[running] = Kind.NUMBER
        return runs

    @property
    def _are_numbers(self) -> NDArray[np.bool_]:
        return np.asarray((self.kinds == Kind.NUMBER) | (self.kinds == Kind.COUNTER))

    def _decide_by_repeats(self) -> dict[int, Arrivals]:
        """Categories, text or an identifier; and what is new in each column of categories."""
        schema, kinds, rules = self.schema, self.kinds, self.rules
        is_words = (kinds == Kind.CATEGORY) | (kinds == Kind.IDENTIFIER)
        if rules.text is None and rules.movable:
            is_words |= (kinds == Kind.TEXT) & (self.tallies[:, 3] < SENTENCE * self.tallies[:, 1])
        # A column that brings only categories that have come twice has nothing to decide.
        codes = self.rows.codes(schema)
        usual = np.append(self.counts >= 2, False)[codes].all(axis=0)
        self.counts += np.bincount(codes[:, usual].ravel(), minlength=len(self.counts))
        self.tallies[schema.coded_columns[usual], 0] += len(codes)
        is_words[schema.coded_columns[usual]] = False
        arrivals = {}
        for position in np.flatnonzero(is_words).tolist():
            column, known = self.rows.column(position), schema.codes.get(position, {})
            free = not rules.categorical[position]
            earlier = self.counts[list(known.values())]
            if free and rules.movable and gives_way(known, column):
                kind = self._kind_of(position)
                kinds[position] = self._kind_by_name(position) if kind is Kind.NUMBER else kind
                if kinds[position] != Kind.CATEGORY:
                    check_stand_ins(dict(zip(known, earlier, strict=True)), column, kind)
                    continue
            found = self._tally(position, column)
            if free and not is_passing(earlier, found.counts[found.codes < 0].sum(), len(codes)):
                tally, n_recurring = Tally(*self.tallies[position]), int((earlier >= 2).sum())
                may_be_text = rules.text is None and rules.movable
                kind = Kind(kinds[position])
                kinds[position] = kind_of_words(kind, tally, n_recurring, may_be_text)
            if kinds[position] == Kind.CATEGORY:
                arrivals[position] = found
        return arrivals

    def _tally(self, position: int, column: Column) -> Arrivals:
        """Count a column's values. A row that is being learned again is no repeat of its value."""
        codes = np.array(self.schema.find(position, column.values), dtype=np.intp)
        texts = list(map(cells.spelled, column.values))
        prints = hashed(f"{column.name}{cells.folded(t)}" for t in texts).astype(np.uint32) >> 8
        before = np.append(self.counts, 0)[codes]
        rows = np.flatnonzero(np.append(before < 2, False)[column.places])
        entries = prints[column.places[rows]] << 8 | self._marks(rows)
        near = self.fingerprints[np.isin(self.fingerprints >> 8, prints)]
        again = np.isin(entries, near) | np.isin(entries | _ANY_ROW, near)
        again = (again | self._copies(position, rows)) & (len(self.kinds) > 1)
        places = np.delete(column.places, rows[again])
        counts = np.bincount(places[places >= 0], minlength=len(codes))
        self.fingerprints = np.append(self.fingerprints, np.sort(entries[~again]))[-_FINGERPRINTS:]
        np.add.at(self.counts, codes[codes >= 0], counts[codes >= 0])

        says = np.array([not cells.is_placeholder(text) for text in texts], dtype=bool)
        met = (codes >= 0) | np.isin(prints, near >> 8)
        new = np.flatnonzero(says & ~met & (counts > 0))
        n_again = (says & (before < 2) & (counts + met > 1)).sum()
        n_words = len(new) * mean_words([texts[at] for at in new])
        self.tallies[position] += counts[says].sum(), len(new), n_again, n_words
        return Arrivals(column.values, codes, counts, counts + before)

    def _marks(self, rows: NDArray) -> NDArray[np.uint32]:
        """Eight bits that depend on the whole row."""
        return (self._row_hashes[rows] % 251 if len(rows) else rows).astype(np.uint32)

    def _copies(self, position: int, rows: NDArray) -> NDArray[np.bool_]:
        """Those of these rows that repeat an earlier one of the batch, and not by nature: the
        other columns tell the distinct rows apart, and most of these come only a few times.

        Otherwise the values may be products that decide their prices, unless they are addresses.
        """
        if len(rows) < 2 or not (copies := pd.Index(self._row_hashes[rows]).duplicated()).any():
            return np.zeros(len(rows), dtype=bool)
        if np.mean(["@" in str(value) for value in self.rows.column(position).values]) > 0.5:
            return np.asarray(copies)
        counts = np.unique(self._row_hashes, return_counts=True)[1]
        rests = np.unique(self._row_hashes - self._cell_hashes(position))
        return np.asarray(copies & (len(rests) > 0.9 * len(counts)) & (np.median(counts) <= 5))

    @cached_property
    def _row_hashes(self) -> NDArray[np.uint64]:
        numbers = np.flatnonzero(self._are_numbers)
        with np.errstate(all="ignore"):  # infinity is refused later
            total = np.nansum(self.rows.numbers(numbers) * np.sqrt(numbers + 2), axis=1)
        others = np.flatnonzero((self.kinds != Kind.EMPTY) & ~self._are_numbers).tolist()
        return np.asarray(sum(map(self._cell_hashes, others), pd.util.hash_array(total)))

    def _cell_hashes(self, position: int) -> NDArray[np.uint64]:
        column = self.rows.column(position)
        texts = (cells.folded(cells.spelled(value)) for value in column.values)
        return column.by_row(hashed_in_column(position, texts), 0, np.uint64)

    def _calendars(self, labels: NDArray, classes: NDArray) -> dict[int, Calendar]:
        calendars = {}
        for position in np.flatnonzero(self.kinds == Kind.DATE).tolist():
            # By their text, since a class's index changes as others come and go.
            hashes = hashed(map(cells.spelled, classes.tolist()))
            bits = hashes[labels, None] >> np.arange(LABEL_BITS) & 1
            bits = np.where(labels[:, None] >= 0, bits, np.nan)
            of_birth = bool(BIRTH_NAME.search(str(self.schema.name(position))))
            calendar = self.census.calendars[position] or Calendar.blank(of_birth)
            calendars[position] = calendar.add(self.rows.parsed(position, Kind.DATE), bits)
        return calendars


def joined_census(ours: Census, theirs: Census) -> Census:
    """Of two models in one layout."""
    calendars = zip(ours.calendars, theirs.calendars, strict=True)
    return replace(
        ours,
        counts=ours.counts + theirs.counts,
        tallies=ours.tallies + theirs.tallies,
        patience=np.minimum(ours.patience, theirs.patience),
        calendars=tuple(a.joined(b) if a and b else a or b for a, b in calendars),
    )
