"""One cell: cleaning it, and what it says as a number, a date, a duration or a category."""

import calendar
import datetime
import math
import re
import unicodedata
from decimal import Decimal
from hashlib import blake2b
from numbers import Integral, Real
from typing import Any
from uuid import UUID

import numpy as np
import pandas as pd

GAPS = frozenset(str.split("? \\N #N/A N/A n/a NA <NA> NULL null NaN nan NaT None"))
"""A gap in any column, as for `pd.read_csv`."""
PLACEHOLDERS = frozenset(map(str.casefold, GAPS)).union(
    str.split("- -- --- – — . .. ... ?? ??? n.a. n.a n/d nd nil missing unknown undefined tbd"),
    str.split("blank (blank) (null) #div/0! #value! #ref! #num! -nan 0000-00-00"),
    ["0000-00-00 00:00:00"],
)
"""In any case, a gap among numbers or dates. Among categories, "unknown" says something."""

ONCE = "(seen once) "
"""Begins the name of a category that is known only by a digest."""

_EDGES = " \ufeff\u200b\u200e\u200f\u2060"  # byte-order marks and spaces of no width
_SHORT = 2  # letters in a code whose case may matter, as in the genotypes Aa and AA
_TRUTH = {"true": 1.0, "false": 0.0}
_ISO_DATE = re.compile(r"(\d{4})[-/](\d\d?)(?:[-/](\d\d?)(?:[T ](\d\d?:.*?)(?: ?UTC)?)?)?")
_CLOCK = re.compile(r"-?(\d+):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?")
_DAYS = re.compile(r"-?\d{1,5} days?(,? \+?\d\d?:\d\d:[\d.]+)?|P(\d+D)?T(\d[\d.]*[HMS])+")


def trimmed(text: str) -> str:
    """Without padding, and with its accents composed. It looks as it did."""
    return unicodedata.normalize("NFC", text).strip().strip(_EDGES)


def tidied(text: str) -> str:
    """In one Unicode form, with single plain spaces."""
    return " ".join(unicodedata.normalize("NFKC", text).split()).strip(_EDGES)


def cleaned(cell: Any) -> Any:
    """None for a gap; else text, a number, or one of Python's dates, times and durations."""
    if isinstance(cell, bytes):
        cell = cell.decode()
    if isinstance(cell, str | UUID | pd.Interval):
        return tidied(str(cell)) or None
    if isinstance(cell, complex | np.complexfloating):
        raise ValueError("Complex data not supported")
    if pd.isna(cell) is True:
        return None
    if isinstance(cell, np.datetime64 | pd.Period):
        return cell.start_time if isinstance(cell, pd.Period) else pd.Timestamp(cell)
    if isinstance(cell, np.timedelta64):
        return pd.Timedelta(cell)
    if isinstance(cell, Real | Decimal | np.bool_ | datetime.date | datetime.time):
        return cell
    if isinstance(cell, datetime.timedelta):
        return cell
    raise TypeError(f"it holds the {type(cell).__name__} {cell!r:.60}")


def is_placeholder(value: Any) -> bool:
    return isinstance(value, str) and value.casefold() in PLACEHOLDERS


def as_number(value: Any) -> float | None:
    """None if it isn't one, as for the next two."""
    if isinstance(value, str):
        if "_" in value:  # Python would read the code 1_2 as twelve
            return None
        value = _TRUTH.get(value.lower(), value.replace("−", "-"))
    try:
        return float(value)
    except OverflowError:
        return math.inf
    except (TypeError, ValueError):
        return None


def as_instant(value: Any) -> float | None:
    """Whole seconds since 1970, in UTC. A time without a zone is taken as it stands."""
    try:
        if isinstance(value, str) and (match := _ISO_DATE.fullmatch(value)):
            year, month, day, time = match.groups()
            date = datetime.date(int(year), int(month), int(day or 1))
            time = re.sub(r"^(?=\d:)", "0", time or "00:00").replace(" ", "")
            value = datetime.datetime.combine(date, datetime.time.fromisoformat(time))
        if isinstance(value, datetime.datetime):
            return calendar.timegm(value.utctimetuple())
    except (ValueError, OverflowError):
        return None
    return calendar.timegm(value.timetuple()) if isinstance(value, datetime.date) else None


def coded_instant(value: Any, earliest: float = 1e8) -> float | None:
    """The same, also of a number: 20240131, or Unix time from `earliest` (1973) to 2065 in seconds
    or in their thousandths, millionths or billionths. What stands for "no date" is NaN.
    """
    if (number := as_number(value)) is None:
        found = as_instant(value)
        return math.nan if found in _NO_DATES or (found or 0) > _NEVER else found
    if number in (0, -1, 99999999):
        return math.nan
    if match := re.fullmatch(r"(\d{4})(\d\d)(\d\d)", spelled(number)):
        return coded_instant("-".join(match.groups()))
    seconds = (number // 1000**power for power in range(4))
    return next((own for own in seconds if earliest <= own < 3e9), None)


_NO_DATES = set(map(as_instant, str.split("0001-01 1753-01 1899-12-30 1900-01 1970-01")))
"""Where databases and spreadsheets begin."""
_NEVER = calendar.timegm((2999, 1, 1, 0, 0, 0))


def as_duration(value: Any) -> float | None:
    """In seconds. A time of day counts from midnight."""
    if isinstance(value, datetime.time):
        value = value.replace(tzinfo=None).isoformat()
    if isinstance(value, str) and (match := _CLOCK.fullmatch(value)):
        hours, minutes, seconds = map(float, match.groups("0"))
        return (3600 * hours + 60 * minutes + seconds) * (-1 if value[0] == "-" else 1)
    if isinstance(value, str) and _DAYS.fullmatch(value):
        value = pd.Timedelta(value)
    return value.total_seconds() if isinstance(value, datetime.timedelta) else None


def in_minutes(values: list[Any]) -> str | None:
    """One that may be minutes and seconds, as 45:30 is beside 1:02:10; or None."""
    clocks = [m for value in values if isinstance(value, str) and (m := _CLOCK.fullmatch(value))]
    short = (m[0] for m in clocks if not m[3] and int(m[1]) > 24)
    return next(short, None) if any(m[3] for m in clocks) else None


def spelled(value: Any) -> str:
    """A value as a category. 2 and 2.0 are one: a gap makes pandas write integers as floats."""
    if isinstance(value, str):
        return value[:-2] if value.endswith(".0") and value[:-2].isdigit() else value
    if isinstance(value, bool | np.bool_ | Integral) or not isinstance(value, Real | Decimal):
        return str(value).removesuffix(" 00:00:00")
    number = float(value)
    return str(math.trunc(value)) if number.is_integer() else str(number)


def folded(category: str) -> str:
    """What its spellings in other cases have in common."""
    return category if len(category) <= _SHORT else category.casefold()


def unpadded(category: str) -> str | None:
    """Its spelling once a reader of CSV files has parsed it, if one would: "07" becomes "7"."""
    if category.isdecimal():
        return category.lstrip("0") or "0"
    return None if (number := as_number(category)) is None else spelled(number)


def veiled(category: str) -> str:
    """A name by which a category is known again, and from which it can't be read."""
    if category.startswith(ONCE):
        return category
    return ONCE + blake2b(folded(category).encode(errors="replace"), digest_size=6).hexdigest()
