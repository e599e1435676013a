"""The one place that decides what a column holds."""

import math
import re
from collections.abc import Callable, Collection, Mapping
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from incremental.inputs import cells
from incremental.inputs.frames import Column, some


class Kind(IntEnum):
    """Saved models hold these numbers."""

    EMPTY = 0
    NUMBER = 1
    DURATION = 2
    DATE = 3
    CATEGORY = 4
    TEXT = 5
    IDENTIFIER = 6
    SPARSE = 7
    COUNTER = 8


PARSERS = {
    Kind.NUMBER: cells.as_number,
    Kind.DURATION: cells.as_duration,
    Kind.DATE: cells.as_instant,
}

TRIAL = 32
"""So many values show whether they repeat, and whether digits are numbers."""
MANY = 12
"""Fewer distinct numbers beside a word are codes, such as "2", "4" and "more"."""
PHRASE, SENTENCE = 3, 5
"""Words. Phrases are text until they recur, as merchants' names do. Sentences are, anyway."""

BIRTH_NAME = re.compile(r"(?i)birth|(^|[\W_])(born|dob)($|[\W_])")
TIMELY_NAME = re.compile(
    r"(?i)year|quarter|month|week|day|date|time|period|since|elapsed|cumul|running|version|batch"
)
_RECORD = "account|case|customer|invoice|order|receipt|record|row|serial|ticket|transaction"
_SERIAL_NAME = re.compile(
    rf"(?i:^(|id|index|unnamed: 0)$|[\W_]id$|({_RECORD})[\W_]?(no|nr|num|number)\.?$)|[a-z]I[dD]$"
)
_DATE_NAME = re.compile(r"(?i:date|stamp|(^|[\W_])(time|epoch|ts|dt|at|day)\b)|[a-z](At|Time)$")
_SAMPLE = 2000
_SURELY_UNIX = 1e9  # September 2001
_PLACEHOLDERS = {cells.veiled(text) for text in cells.PLACEHOLDERS}

_CODE = re.compile(r"0\d+|\d{16,}")  # padded with zeros, or too long for a float
_MONEY = r"(?:[A-Z]{0,2}[$£¥€₹₽₩₺₪฿]|USD|EUR|GBP|JPY|CHF|CAD|AUD|CNY|INR|Rs\.?)"
_DRESSED = re.compile(
    rf"(?P<before>[-+−–(<>≤≥~='\" ]*{_MONEY}? ?[-+−(]?)"
    r"(?P<digits>\d{1,3}(?:(?:[,'’ ]\d{3})+|(?:\.\d{3}){1,2}|(?:,\d\d)+,\d{3})"
    r"(?:[.,]\d+)?|\d*[.,]?\d+)"
    r"(?P<after>(?:[eE][-+]?\d+)? ?(?:[^\d\s]{1,8}(?:(?<=m)[23])?)?)"
)
# What no code has: separators among its digits, a percentage, money, or a short unit.
_MARK = re.compile(rf"\d[,'’ ]\d|\.\d+\D|[%‰°]|{_MONEY}|\d [^\W\d]{{1,3}}$|^\(.*\)$|^[–'\"=]|\d-$")
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_OTHER_DATE = re.compile(
    r"(?:[a-z]{3,9},? )?(?:"
    r"\d\d?/\d\d?/\d\d(?:\d\d)?|\d\d?[-.] ?\d\d?[-.] ?(?:19|20)\d\d|[0-3]\d[-.][0-3]\d[-.]\d\d"
    r"|(?:19|20)\d\d[-/.年] ?[01]?\d[-/.月] ?[0-3]?\d[日.]?|[01]?\d/(?:19|20)\d\d"
    rf"|\d\d?(?:st|nd|rd|th|\.)?[-/ ]?{_MONTH}[-/, ]*\d\d(?:\d\d)?"
    rf"|{_MONTH}[-/ ]\d\d?(?:st|nd|rd|th)?[-/, ]+\d\d(?:\d\d)?|{_MONTH}[-/, ]+(?:19|20)\d\d"
    r"|\d\d?:\d\d(?::\d\d)? ?[ap]\.?m\.?|\d{8}T\d{6}Z?"
    r")(?:[,T: ]+(?:at )?\d\d?:\d\d.{0,24})?",
    re.IGNORECASE,
)


def kind_of_values(column: Column, typed: bool) -> Kind:
    """What a column's values spell. `CATEGORY` stands for any words, and `typed` says that its
    dtype is a categorical one. Numbers and dates that can't be read for certain are refused.
    """
    values = [value for value in column.values if not cells.is_placeholder(value)][:_SAMPLE]
    if not values:
        return Kind.CATEGORY if column.values else Kind.EMPTY
    texts = [value for value in values if isinstance(value, str)]
    for kind, parse in PARSERS.items():
        if kind is Kind.NUMBER and (typed or any(map(_CODE.fullmatch, texts))):
            continue
        strays = [value for value in values if parse(value) is None]
        if not strays:
            return kind
        n_read = len(values) - len(strays)
        # Whole numbers may be codes. Fractions and dates are not.
        whole = kind is Kind.NUMBER and all((parse(value) or 0) % 1 == 0 for value in values)
        least, most_strays = (MANY, n_read / 10) if whole else (3, n_read / 2)
        if n_read >= least and len(strays) <= max(3, most_strays):
            raise misfit(column, kind, strays[0])
    if _mostly(dates := [text for text in texts if _OTHER_DATE.fullmatch(text)], values):
        raise misfit(column, Kind.DATE, dates[0])
    if not typed and (dressed := _dressed_number(values)):
        raise misfit(column, Kind.NUMBER, dressed)
    return Kind.CATEGORY


def kind_of_numbers(name: str, column: Callable[[], Column]) -> Kind:
    """Only its name tells a column of record numbers, or of timestamps, from one of measurements.

    Record numbers are read as words are, so their repeats decide whether they are learned.
    """
    is_serial = _SERIAL_NAME.search(name)
    if not (is_serial or _DATE_NAME.search(name)):
        return Kind.NUMBER
    values = [value for value in column().values if not cells.is_placeholder(value)][:_SAMPLE]
    if is_serial:
        are_whole = all(cells.spelled(value).lstrip("-").isdecimal() for value in values)
        return Kind.CATEGORY if are_whole else Kind.NUMBER
    dates = [v for v in values if math.isfinite(cells.coded_instant(v, _SURELY_UNIX) or math.nan)]
    return Kind.DATE if _mostly(dates, values) else Kind.NUMBER


def gives_way(categories: Collection[str], column: Column) -> bool:
    """Whether a column's categories so far may only have stood in for its real values."""
    if len(categories) == 1 and any(map(_is_measured, column.values[:MANY])):
        return True
    if 0 < len(categories) <= 2 and len(column.values) >= MANY + 2:
        return True
    return bool(categories) and all(cells.veiled(name) in _PLACEHOLDERS for name in categories)


def check_stand_ins(counts: Mapping[str, float], column: Column, kind: Kind) -> None:
    """Refuse to give up categories that are settled, since those were no stand-ins."""
    real = [n for name, n in counts.items() if cells.veiled(name) not in _PLACEHOLDERS]
    if _are_settled(np.array(real), len(column.places)):
        raise ValueError(
            f"Column {column.name!r} has held the categories {some(counts)}, and now holds "
            f"{kind.name.lower()}s. If it has changed for good, call drop_columns and add_columns."
        )


def is_passing(counts: NDArray, n_new: float, n_rows: int) -> bool:
    """Whether the `n_new` values of a batch are too little to undo categories of these `counts`.

    New values must have come before, and go on coming. So one batch of error messages passes.
    """
    return _are_settled(counts, n_rows) and not (n_new and np.sum(counts <= 1) >= MANY)


def _are_settled(counts: NDArray, n_rows: int) -> bool:
    """Whether two or more of these categories recur, in more rows than the batch has."""
    recurring = counts[counts > 1]
    return bool(len(recurring) > 1 and recurring.sum() > max(n_rows, TRIAL))


def _is_measured(value: Any) -> bool:
    return (cells.as_number(value) or 0) % 1 > 0 or cells.as_instant(value) is not None


def misfit(column: Column, kind: Kind, value: Any) -> ValueError:
    remedy = {
        Kind.NUMBER: "Write plain numbers, such as 1234.5, with no unit or separator",
        Kind.DURATION: "Write hours:minutes:seconds, or convert the column with pd.to_timedelta",
        Kind.DATE: "Convert the column with pd.to_datetime(..., format=...)",
    }[kind]
    return ValueError(
        f"Column {column.name!r} holds {kind.name.lower()}s, but {str(value)[:60]!r} can't be read "
        f"as one for certain. {remedy}. If it holds categories, name it in categorical_features=."
    )


def _mostly(some: list[Any], values: list[Any]) -> bool:
    return len(some) >= 0.75 * len(values)


def _dressed_number(values: list[Any]) -> str | None:
    """One of them, if the values are numbers dressed for people."""
    plain = [value for value in values if cells.as_number(value) is not None]
    others = (str(value) for value in values if cells.as_number(value) is None)
    dressed = [match for text in others if (match := _DRESSED.fullmatch(text))]
    if not _mostly(plain + dressed, values):
        return None
    units = {(match["before"], match["after"]) for match in dressed}
    has_one_unit = len(dressed) >= MANY and len(units) <= 3
    return next((m[0] for m in dressed if has_one_unit or _MARK.search(m[0])), None)


class Tally(NamedTuple):
    """The recent values of a column of words."""

    n_values: float
    n_new: float
    """Those that it had never had."""
    n_again: float
    """Those that came for the second time."""
    n_words: float
    """In the new ones."""

    @property
    def repeating(self) -> float:
        return 1 - self.n_new / self.n_values if self.n_values else 0.0

    @property
    def words(self) -> float:
        return self.n_words / self.n_new if self.n_new else 0.0


def kind_of_words(kind: Kind, tally: Tally, n_recurring: int, may_be_text: bool) -> Kind:
    """Categories, free text or an identifier. `n_recurring` of its categories have come twice.

    The way back has a wider margin than the way there, so that a column doesn't swing.
    """
    if kind is Kind.TEXT:
        recurs = tally.words < SENTENCE and tally.repeating > 0.5 and tally.n_again >= MANY
        return Kind.CATEGORY if recurs else kind
    if may_be_text and _is_text(tally, n_recurring):
        return Kind.TEXT
    if n_recurring >= TRIAL:
        return kind
    if kind is Kind.IDENTIFIER:  # a stuck feed repeats just one value
        return Kind.CATEGORY if tally.repeating > 0.1 and tally.n_again > 2 else kind
    return Kind.IDENTIFIER if tally.n_values >= TRIAL and tally.repeating < 0.05 else kind


def _is_text(tally: Tally, n_recurring: int) -> bool:
    if n_recurring >= TRIAL:
        return tally.words >= SENTENCE and tally.repeating < 0.25
    # The longer the values, the fewer must differ before it is no chance.
    enough = 1 if tally.words >= 8 else 4 if tally.words > PHRASE + 1 else 16
    if tally.words >= PHRASE and tally.n_new >= enough and tally.repeating < 0.15:
        return True
    varied = tally.n_again <= 0.7 * tally.n_new or tally.n_new > 200
    varied |= tally.n_new >= TRIAL and tally.repeating <= 0.5  # each may have come twice
    keeps_coming = tally.n_new >= 8 and (n_recurring <= 1 or tally.repeating < 0.9)
    return tally.words >= SENTENCE and varied and keeps_coming
