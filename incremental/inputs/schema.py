"""What a model knows of its columns: their names, their kinds and their categories."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from incremental.inputs import columns
from incremental.inputs.caching import Caching, cached_property
from incremental.inputs.frames import Frame, Names, some
from incremental.inputs.projection import SPARSE_SLOTS
from incremental.inputs.table import MAX_CATEGORIES, Table
from incremental.inputs.text import TEXT_SLOTS

TRIAL = 32
"""Until a column of categories has had this many values, it may still turn out to be text."""

_REMEDIES = {
    "missing": "If a column has gone for good, drop_columns keeps all else that was learned.",
    "unexpected": "To learn from a new column, add_columns keeps what was learned.",
}


@dataclass(frozen=True)
class Schema(Caching):
    """The columns seen so far. It only grows at the end, so a model's inputs keep their places.

    A column that is empty in the first batch gets a place among the numbers. If it turns out to
    hold categories, that place stays empty. A column of text has many places, its slots, and they
    come first: when one is found late, a model's inputs must be laid out anew.

    A wide sparse matrix counts as one column with slots.
    """

    n_columns: int
    names: Names | None
    number_columns: NDArray[np.intp]
    """(p,) The position in X of each column of `Table.numbers`."""
    coded_columns: NDArray[np.intp]
    """(q,) The position in X of each column of `Table.codes`."""
    undecided: NDArray[np.bool_]
    """(n_columns,) Columns that have held no value yet."""
    categories: tuple[str, ...]
    """(K,) The categories of all coded columns, in order of arrival."""
    category_columns: NDArray[np.intp]
    """(K,) The column of `Table.codes` that each category belongs to."""
    parsed: NDArray[np.bool_]
    """(K,) Categories that came as numbers or booleans, so that their spelling is unknown."""
    tried: NDArray[np.intp]
    """(n_columns,) The values that each column of categories has had, up to `TRIAL`."""
    sparse_width: int
    """The columns of a wide sparse matrix; 0 for any other table."""

    @classmethod
    def blank(cls, frame: Frame, categorical_features: Any) -> "Schema":
        """Before any row is read, only the columns named as categorical are decided."""
        if frame.is_sparse and frame.n_columns > SPARSE_SLOTS:
            if categorical_features is not None and np.size(categorical_features):
                raise ValueError("categorical_features names columns of a wide sparse matrix.")
            one = cls.blank(Frame(np.zeros((0, 1)), None), None).with_texts([0], SPARSE_SLOTS)
            return replace(one, sparse_width=frame.n_columns)
        coded = chosen_columns(frame, categorical_features, "categorical_features")
        return cls(
            n_columns=frame.n_columns,
            names=frame.names,
            number_columns=np.flatnonzero(~coded),
            coded_columns=np.flatnonzero(coded),
            undecided=~coded,
            categories=(),
            category_columns=np.zeros(0, dtype=np.intp),
            parsed=np.zeros(0, dtype=bool),
            tried=np.where(coded, TRIAL, 0),
            sparse_width=0,
        )

    def name(self, position: int) -> str | int:
        if self.sparse_width:
            return "X"
        return int(position) if self.names is None else self.names[position]

    @property
    def n_features(self) -> int:
        """The columns of X."""
        return self.sparse_width or self.n_columns

    @cached_property
    def slots(self) -> dict[int, slice]:
        """By the position in X of a column of text, its columns of `Table.numbers`."""
        found = np.unique(self.number_columns, return_index=True, return_counts=True)
        places = zip(*(part[found[2] > 1].tolist() for part in found), strict=True)
        return {position: slice(first, first + count) for position, first, count in places}

    @property
    def is_one_text(self) -> bool:
        """Whether X is a column of text and nothing else."""
        return self.n_columns == 1 and bool(self.slots) and not self.sparse_width

    @cached_property
    def n_slots(self) -> int:
        return max((slots.stop for slots in self.slots.values()), default=0)

    @cached_property
    def unsettled(self) -> list[int]:
        """The columns that may yet turn out to be text."""
        on_trial = [position for position in self.codes if self.tried[position] < TRIAL]
        return sorted([*np.flatnonzero(self.undecided).tolist(), *on_trial])

    @cached_property
    def codes(self) -> dict[int, dict[str, int]]:
        """By a coded column's position in X, the code of each of its categories."""
        codes: dict[int, dict[str, int]] = {at: {} for at in self.coded_columns.tolist()}
        for code, position in enumerate(self.coded_columns[self.category_columns].tolist()):
            codes[position][self.categories[code]] = code
        return codes

    @cached_property
    def filled_numbers(self) -> NDArray[np.intp]:
        """The columns of `Table.numbers` that are known to hold numbers, and are no slots."""
        unused = self.undecided.copy()
        unused[[*self.codes, *self.slots]] = True
        return np.flatnonzero(~unused[self.number_columns])

    @cached_property
    def filled_positions(self) -> list[int]:
        """Where those stand in X."""
        return list(self.number_columns[self.filled_numbers].tolist())

    @cached_property
    def empty_table(self) -> Table:
        """No rows, but their layout."""
        codes = np.zeros((0, len(self.coded_columns)), dtype=np.intp)
        numbers = np.zeros((0, len(self.number_columns)))
        return Table(numbers, codes, self.category_columns, self.n_slots)

    def find(self, position: int, values: Iterable[Any]) -> list[int]:
        """The code of each value of a column, or -1. A number finds the text that spells it."""
        known = self.codes.get(position, {})
        return [
            known[text]
            if (text := columns.spelled(value)) in known
            else self._guess(position, value)
            for value in values
        ]

    def values(self, position: int) -> list[Any]:
        """A column's categories as they came, for another schema to `find`."""
        return [
            _as_parsed(text) if self.parsed[code] else text
            for text, code in self.codes[position].items()
        ]

    def _guess(self, position: int, value: Any) -> int:
        """7 finds "07", and "07" finds the category that came as 7; but "07" is not "7"."""
        meaning = columns.meaning(columns.spelled(value))
        alike = [] if meaning is None else self._by_meaning.get((position, meaning), [])
        return next((code for code in alike if self.parsed[code] or not isinstance(value, str)), -1)

    @cached_property
    def _by_meaning(self) -> dict[tuple[int, Any], list[int]]:
        found: dict[tuple[int, Any], list[int]] = {}
        for position, known in self.codes.items():
            for category, code in known.items():
                found.setdefault((position, columns.meaning(category)), []).append(code)
        return found

    def with_categories(self, position: int, new: Mapping[str, bool]) -> "Schema":
        """With this column coded, and the first of the new categories that it has room for.

        `new` says of each whether it was `parsed`.
        """
        coded = self.coded_columns
        added = sorted(list(new)[: MAX_CATEGORIES - len(self.codes.get(position, ()))])
        if position not in self.codes:
            coded = np.append(coded, position)
        elif not added:
            return self
        owners = np.full(len(added), coded.tolist().index(position))
        return replace(
            self,
            coded_columns=coded,
            undecided=self.undecided & (np.arange(self.n_columns) != position),
            categories=(*self.categories, *added),
            category_columns=np.append(self.category_columns, owners),
            parsed=np.append(self.parsed, np.array([new[text] for text in added], dtype=bool)),
        )

    def with_texts(self, positions: list[int], n_slots: int = TEXT_SLOTS) -> "Schema":
        """With slots for these columns, in place of whatever they had."""
        if not positions:
            return self
        text = np.isin(np.arange(self.n_columns), positions)
        bare = self.without_places(text)
        numbers = np.append(np.repeat(positions, n_slots), bare.number_columns)
        return replace(bare, number_columns=numbers, undecided=self.undecided & ~text)

    def without_places(self, gone: NDArray[np.bool_]) -> "Schema":
        """The columns of this mask lose their places in a table, and their categories."""
        coded = ~gone[self.coded_columns]
        stays = coded[self.category_columns]
        return replace(
            self,
            number_columns=self.number_columns[~gone[self.number_columns]],
            coded_columns=self.coded_columns[coded],
            categories=tuple(self.categories[code] for code in np.flatnonzero(stays)),
            category_columns=(np.cumsum(coded) - 1)[self.category_columns[stays]],
            parsed=self.parsed[stays],
        )

    def aligned(self, frame: Frame, owner: str) -> Frame:
        """The frame's columns in our order: by name if both have names, else as they stand."""
        if frame.names is not None and self.names is not None:
            same = frame.names == self.names
            return frame if same else frame.take_columns(name_order(frame.names, self.names))
        if frame.n_columns != self.n_features:
            raise ValueError(
                f"X has {frame.n_columns} features, but {owner} is expecting "
                f"{self.n_features} features as input. If the source has changed, add_columns and "
                "drop_columns keep what was learned."
            )
        return frame.as_sparse() if self.sparse_width else frame.as_dense()


def _as_parsed(category: str) -> Any:
    meaning = columns.meaning(category)
    return {"True": True, "False": False}.get(category, category if meaning is None else meaning)


def name_order(names: Names, expected: Names) -> list[int]:
    """Where each expected column stands among `names`."""
    position = {name: index for index, name in enumerate(names)}
    missing = [name for name in expected if name not in position]
    extra = sorted(set(names) - set(expected), key=position.__getitem__)
    if missing or extra:
        faults = {"missing": missing, "unexpected": extra}
        remedies = [_REMEDIES[fault] for fault, which in faults.items() if which]
        found = "; ".join(f"{fault}: {some(which)}" for fault, which in faults.items() if which)
        raise ValueError(
            f"The columns of X differ from those learned so far ({found}). " + " ".join(remedies)
        )
    return [position[name] for name in expected]


def chosen_columns(
    among: Frame | Schema, choice: Any, argument: str | None = None
) -> NDArray[np.bool_]:
    """A mask of the columns that an argument picks: by name, by position or by a mask.

    Given the `argument`'s name, it refuses a pick that is no column.
    """
    chosen = np.zeros(among.n_columns, dtype=bool)
    if choice is None:
        return chosen
    picks = [choice] if isinstance(choice, str) else list(choice)
    if len(picks) == len(chosen) and all(isinstance(pick, bool | np.bool_) for pick in picks):
        return np.array(picks)
    for pick in picks:
        if among.names is not None and pick in among.names:
            chosen[among.names.index(pick)] = True
        elif isinstance(pick, int | np.integer) and 0 <= pick < len(chosen):
            chosen[pick] = True
        elif argument:
            raise ValueError(f"{argument} names {pick!r}, which is no column.")
    return chosen
