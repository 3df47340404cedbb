"""A cache that callers share, so that one of them cannot push out what the others keep."""

from collections import Counter, OrderedDict
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

from cardhall.service.access.callers import Caller
from cardhall.service.clock import Clock


@dataclass(slots=True)
class _Cached:
    value: Any
    size: int
    owner: str
    idle_time: int
    used_at: int


class SharedCache:
    """Values that can be made again. When it is full, the caller who holds most loses its oldest.

    Sizes are in bytes. A value is also dropped once it has gone unused for its `idle_time`.
    """

    def __init__(self, capacity: int, clock: Clock) -> None:
        self._capacity = capacity
        self._clock = clock
        self._items: dict[Hashable, _Cached] = {}
        self._keys_of: dict[str, OrderedDict[Hashable, None]] = {}  # Least recently used first.
        self._held: Counter[str] = Counter()
        self._size = 0

    def get(self, key: Hashable) -> Any:
        if (item := self._items.get(key)) is None:
            return None
        item.used_at = self._clock.now()
        self._keys_of[item.owner].move_to_end(key)
        return item.value

    def put(self, key: Hashable, value: object, size: int, caller: Caller, idle_time: int) -> None:
        if key in self._items:
            self._remove(key)
        owner = caller.identity
        self._items[key] = _Cached(value, size, owner, idle_time, self._clock.now())
        self._keys_of.setdefault(owner, OrderedDict())[key] = None
        self._held[owner] += size
        self._size += size
        while self._size > self._capacity:
            ((largest, _),) = self._held.most_common(1)
            self._remove(next(iter(self._keys_of[largest])))

    def forget_idle(self) -> None:
        now = self._clock.now()
        for key in [key for key, it in self._items.items() if now - it.used_at >= it.idle_time]:
            self._remove(key)

    def _remove(self, key: Hashable) -> None:
        item = self._items.pop(key)
        self._size -= item.size
        self._held[item.owner] -= item.size
        del self._keys_of[item.owner][key]
        if not self._keys_of[item.owner]:
            del self._keys_of[item.owner], self._held[item.owner]
