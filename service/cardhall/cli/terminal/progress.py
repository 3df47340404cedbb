"""A count that rises on the terminal while a long command works."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Final, TypeVar

T = TypeVar("T")

_SECONDS_BEFORE_FIRST: Final = 0.5
_SECONDS_BETWEEN: Final = 0.1


def with_progress(items: Iterable[T], what: str) -> Iterator[T]:
    with progress(what) as show:
        for count, item in enumerate(items, 1):
            show(count)
            yield item


@contextmanager
def progress(what: str) -> Iterator[Callable[[int], None]]:
    """Shows a count as, say, "1,200 matches verified, 310 a second". Only a terminal gets it."""
    if not sys.stderr.isatty():
        yield lambda count: None
        return
    # Only now, since importing it takes longer than verifying a few matches.
    from rich.console import Console
    from rich.live import Live

    began, console = time.monotonic(), Console(stderr=True, highlight=False, soft_wrap=True)
    due = began + _SECONDS_BEFORE_FIRST

    def show(count: int) -> None:
        nonlocal due
        if (now := time.monotonic()) >= due:
            due = now + _SECONDS_BETWEEN
            line.update(f"{count:,} {what}, {count / (now - began):,.0f} a second", refresh=True)

    # What is printed meanwhile goes above the count, if it is bound for the terminal.
    with Live(
        console=console, auto_refresh=False, transient=True, redirect_stdout=sys.stdout.isatty()
    ) as line:
        yield show
