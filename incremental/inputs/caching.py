"""Frozen records that work a value out only once."""

import functools
from dataclasses import fields
from typing import TYPE_CHECKING, Any, TypeVar

Record = TypeVar("Record")

if TYPE_CHECKING:
    from functools import cached_property as cached_property
else:

    class cached_property(functools.cached_property):
        """Without the lock of Python 3.11, which costs more than most of the values do."""

        def __get__(self, record: Any, owner: Any = None) -> Any:
            if record is None:
                return self
            value = record.__dict__[self.attrname] = self.func(record)
            return value


class Caching:
    """For a dataclass with cached properties, whose arrays nobody may write to."""

    def __getstate__(self: Any) -> dict[str, Any]:
        """Its fields alone, so that using a model doesn't change its pickle."""
        return {field.name: getattr(self, field.name) for field in fields(self)}


def amended(record: Record, **changes: Any) -> Record:
    """`dataclasses.replace` for a large record on a single row's path, where that is too slow.

    Cached values carry over, so the changes must leave them true.
    """
    new = object.__new__(type(record))
    object.__setattr__(new, "__dict__", record.__dict__ | changes)
    return new
