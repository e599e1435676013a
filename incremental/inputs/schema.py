"""What has been decided of a model's columns: their names, kinds, places and categories."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from incremental.inputs import cells
from incremental.inputs.frames import Frame, Names, read_name
from incremental.inputs.frozen import Frozen
from incremental.inputs.kinds import Kind
from incremental.inputs.projection import SPARSE_SLOTS
from incremental.inputs.table import Table
from incremental.inputs.text import TEXT_SLOTS

_N_SLOTS = {Kind.TEXT: TEXT_SLOTS, Kind.SPARSE: SPARSE_SLOTS}
_FLAGS = ("no", "yes"), ("n", "y"), ("f", "t")


@dataclass(frozen=True)
class Schema(Frozen):
    """Categories and their columns join at the end, so a model's inputs keep their places. Any
    other change is a `Relayout`. A wide sparse matrix counts as one column.
    """

    names: Names | None
    kinds: NDArray[np.intp]
    """(n_columns,) Each a `Kind`."""
    number_columns: NDArray[np.intp]
    """(p,) The position in X of each column of `Table.numbers`. Slots come first."""
    features: NDArray[np.intp]
    """(p,) Which of its column's slots or date features each is; -1 if it is no longer used."""
    coded_columns: NDArray[np.intp]
    """(q,) The position in X of each column of `Table.codes`."""
    categories: tuple[str, ...]
    """(K,) Of all coded columns, in order of arrival. One that has come only once is `veiled`."""
    category_columns: NDArray[np.intp]
    """(K,) The column of `Table.codes` that each category belongs to."""
    parsed: NDArray[np.bool_]
    """(K,) Categories that came as numbers or booleans, so that their spelling is unknown."""
    sparse_width: int = 0
    """The columns of a wide sparse matrix; 0 for any other table."""
    counts_words: bool = True
    """A model that learned text in format 2 goes on reading a word as present or not."""

    @classmethod
    def blank(cls, frame: Frame) -> "Schema":
        width = frame.n_columns if frame.is_sparse and frame.n_columns > SPARSE_SLOTS else 0
        kinds = np.array([Kind.SPARSE]) if width else np.full(frame.n_columns, Kind.EMPTY)
        none = np.zeros(0, dtype=np.intp)
        schema = cls(frame.names, kinds, none, none, none, (), none, none.astype(bool), width)
        return schema.with_kinds(kinds, {})

    def name(self, position: int) -> str | int:
        if self.sparse_width:
            return "X"
        return int(position) if self.names is None else self.names[position]

    @property
    def n_columns(self) -> int:
        return len(self.kinds)

    @property
    def n_features(self) -> int:
        """The columns of X."""
        return self.sparse_width or self.n_columns

    @property
    def undecided(self) -> NDArray[np.bool_]:
        """(n_columns,) Those that have held no value yet."""
        return np.asarray(self.kinds == Kind.EMPTY)

    @cached_property
    def positions(self) -> dict[Kind, NDArray[np.intp]]:
        """The columns of each kind."""
        return {kind: np.flatnonzero(self.kinds == kind) for kind in Kind}

    @cached_property
    def places(self) -> dict[Kind, NDArray[np.intp]]:
        """The columns of `Table.numbers` that hold each kind."""
        kinds = np.where(self.features < 0, Kind.EMPTY, self.kinds[self.number_columns])
        return {kind: np.flatnonzero(kinds == kind) for kind in Kind}

    @property
    def n_slots(self) -> int:
        return len(self.places[Kind.TEXT]) + len(self.places[Kind.SPARSE])

    @cached_property
    def empty_table(self) -> Table:
        """No rows, but their layout."""
        codes = np.zeros((0, len(self.coded_columns)), dtype=np.intp)
        numbers = np.zeros((0, len(self.number_columns)))
        return Table(numbers, codes, self.category_columns, self.n_slots)

    @cached_property
    def codes(self) -> dict[int, dict[str, int]]:
        """By a coded column's position in X, the code of each of its categories."""
        codes: dict[int, dict[str, int]] = {at: {} for at in self.coded_columns.tolist()}
        for code, position in enumerate(self.coded_columns[self.category_columns].tolist()):
            codes[position][self.categories[code]] = code
        return codes

    def find(self, position: int, values: Iterable[Any]) -> list[int]:
        """The code of each cleaned value of a column, or -1."""
        known = self.codes.get(position, {})
        return [known[v] if v in known else self._recognized(position, v) for v in values]

    def _recognized(self, position: int, value: Any) -> int:
        """Case doesn't count. 7 finds "07", and "07" what came as 7; but "07" is not "7".

        True and 1 find the "yes" of a flag.
        """
        known, text = self.codes.get(position), cells.spelled(value)
        if not known:
            return -1
        for spelling in text, cells.veiled(text):
            if spelling in known:
                return known[spelling]
        if (code := self._by_lower_case.get((position, text.casefold()))) is not None:
            return code
        pair = tuple(sorted(map(str.casefold, known))) if len(known) == 2 else ()
        if pair in _FLAGS and (truth := cells.as_number(value)) in (0, 1):
            return self._by_lower_case[position, pair[truth == 1]]
        if (number := cells.unpadded(text)) is None:
            return -1
        code = self._by_number.get((position, number), known.get(cells.veiled(number), -1))
        return code if code >= 0 and (self.parsed[code] or not isinstance(value, str)) else -1

    @cached_property
    def _by_lower_case(self) -> dict[tuple[int, str | None], int]:
        return self._indexed(str.casefold)

    @cached_property
    def _by_number(self) -> dict[tuple[int, str | None], int]:
        return self._indexed(cells.unpadded)

    def _indexed(self, key: Any) -> dict[tuple[int, str | None], int]:
        by_column = self.codes.items()
        return {
            (at, key(text)): c for at, known in by_column for text, c in reversed(known.items())
        }

    def with_kinds(self, kinds: NDArray, dates: Mapping[int, Sequence[int]]) -> "Schema":
        """With the places that these kinds take. `dates` has the features in use of each date."""
        plain = np.isin(kinds, [Kind.EMPTY, Kind.NUMBER, Kind.DURATION])
        slots = [
            (position, slot)
            for kind, n_slots in _N_SLOTS.items()
            for position in np.flatnonzero(kinds == kind).tolist()
            for slot in range(n_slots)
        ]
        timed = [(position, feature) for position in dates for feature in dates[position]]
        others = np.vstack([_pairs(timed), np.flatnonzero(plain)[:, None] * [1, 0]])
        places = np.vstack([_pairs(slots), others[np.lexsort(others.T[::-1])]])
        coded = np.flatnonzero(kinds == Kind.CATEGORY)
        # A learner needs some input, if only a gap.
        columns, features = (places if len(places) or len(coded) else _pairs([(0, -1)])).T.copy()
        stays = np.isin(self.coded_columns, coded)
        kept = self.take_categories(np.flatnonzero(stays[self.category_columns]))
        return replace(
            kept,
            kinds=kinds,
            number_columns=columns,
            features=features,
            coded_columns=np.append(
                self.coded_columns[stays], np.setdiff1d(coded, self.coded_columns)
            ),
            category_columns=(np.cumsum(stays) - 1)[kept.category_columns],
        )

    @property
    def date_features(self) -> dict[int, list[int]]:
        """As `with_kinds` takes them."""
        places = self.places[Kind.DATE]
        columns, features = self.number_columns[places], self.features[places]
        return {at: features[columns == at].tolist() for at in np.unique(columns).tolist()}

    def take_categories(self, kept: NDArray) -> "Schema":
        categories = tuple(self.categories[code] for code in kept.tolist())
        columns, parsed = self.category_columns[kept], self.parsed[kept]
        return replace(self, categories=categories, category_columns=columns, parsed=parsed)

    def chosen(self, choice: Any, argument: str | None = None) -> NDArray[np.bool_]:
        """A mask of the columns that an argument picks: by name, by position or by a mask.

        Given the `argument`'s name, it refuses a pick that is no column.
        """
        chosen = np.zeros(self.n_columns, dtype=bool)
        picks = [] if choice is None else [choice] if np.isscalar(choice) else list(choice)
        if picks and self.sparse_width:
            raise ValueError("Single columns of a wide sparse matrix can't be named or dropped.")
        if len(picks) == len(chosen) and all(isinstance(pick, bool | np.bool_) for pick in picks):
            return np.array(picks)
        for pick in map(read_name, picks):
            if self.names is not None and pick in self.names:
                chosen[self.names.index(pick)] = True
            elif isinstance(pick, int) and 0 <= pick < len(chosen):
                chosen[pick] = True
            elif argument:
                raise ValueError(f"{argument} names {pick!r}, which is no column.")
        return chosen


def _pairs(pairs: list[tuple[int, int]]) -> NDArray[np.intp]:
    return np.array(pairs, dtype=np.intp).reshape(-1, 2)
