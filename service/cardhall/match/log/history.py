"""A round's events as a seat saw them, worked out only for the decisions that are asked."""

from collections.abc import Iterator, Sequence
from typing import Any

from cardhall.engine import Event


class RoundEvents:
    """A round's events so far, with every card showing."""

    def __init__(self) -> None:
        self.events: list[Event] = []
        self._seen: dict[int, list[Event]] = {}

    def seen_by(self, seat: int, count: int) -> tuple[Event, ...]:
        seen = self._seen.setdefault(seat, [])
        seen += [event.seen_by(seat) for event in self.events[len(seen) : count]]
        return tuple(seen[:count])


class History(Sequence[Event]):
    """Acts as a tuple of the events that a seat had seen, and is copied and pickled as one."""

    __slots__ = ("_count", "_events", "_round", "_seat")

    def __init__(self, round: RoundEvents, seat: int) -> None:
        self._round, self._seat, self._count = round, seat, len(round.events)
        self._events: tuple[Event, ...] | None = None

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, index: Any) -> Any:
        return self._as_tuple()[index]

    def __iter__(self) -> Iterator[Event]:
        return iter(self._as_tuple())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, History | tuple) and self._as_tuple() == tuple(other)

    def __repr__(self) -> str:
        return repr(self._as_tuple())

    def __reduce__(self) -> tuple[Any, ...]:
        return tuple, (self._as_tuple(),)

    def _as_tuple(self) -> tuple[Event, ...]:
        if self._events is None:
            self._events = self._round.seen_by(self._seat, self._count)
        return self._events
