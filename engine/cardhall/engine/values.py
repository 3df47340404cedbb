"""Numbers as callers really pass them, NumPy's scalars included."""

from operator import index
from typing import Any


def plain(value: Any) -> object:
    """Python's own value for a NumPy scalar. Anything else is returned as it is."""
    return value.item() if getattr(value, "shape", None) == () else value


def whole_number(value: Any, name: str) -> int:
    try:
        return index(value)
    except TypeError:
        raise TypeError(f"{name} must be a whole number, not {value!r}") from None
