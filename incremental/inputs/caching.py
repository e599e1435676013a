"""Frozen records that work a value out only once."""

from dataclasses import fields
from typing import Any, TypeVar

Record = TypeVar("Record")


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
    new.__dict__.update(record.__dict__, **changes)
    return new
