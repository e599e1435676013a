"""A base for frozen state that caches what it derives."""

from dataclasses import fields
from typing import Any


class Frozen:
    def __getstate__(self: Any) -> dict[str, Any]:
        """Without the cached values, so that using a model doesn't change its pickle."""
        return {field.name: getattr(self, field.name) for field in fields(self)}
