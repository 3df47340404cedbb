"""Long work as a generator that yields often, so that a server can do other things in between."""

from collections.abc import Generator
from typing import TypeAlias, TypeVar

T = TypeVar("T")

Sliced: TypeAlias = Generator[None, None, T]


def at_once(work: Sliced[T]) -> T:
    """Do all of it now, where there is no event loop to share."""
    while True:
        try:
            next(work)
        except StopIteration as finished:
            result: T = finished.value
            return result
