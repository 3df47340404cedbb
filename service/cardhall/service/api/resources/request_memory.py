"""One bound on the memory that requests hold, for all callers and transports together."""

from collections import Counter
from collections.abc import Callable
from operator import attrgetter
from typing import Final, Self

from cardhall.match.refusals import Refusal
from cardhall.service.api.resources.streams import Allowance
from cardhall.service.limits import Limits

FREE_BYTES: Final = 2**16  # Of each request, so that a caller's ordinary ones are never refused.

# What is being carried out cannot be dropped, so it must leave room for what is arriving.
_KEPT_SHARE: Final = 0.75


class RequestMemory:
    """When it is full, the caller who holds most loses its largest hold, so nobody is shut out."""

    def __init__(self, limits: Limits) -> None:
        self.total = 0
        self.allowance = Allowance(limits, "bytes_at_once", "large requests at once")
        self._limits = limits
        self._kept = 0
        self._droppable: dict[str, set[Hold]] = {}
        self._droppable_bytes: Counter[str] = Counter()

    def count(self, hold: "Hold", size: int) -> None:
        """Raises a Refusal if there is no room for a hold that cannot be dropped."""
        more, caller = size - hold.size, hold.caller
        if hold.drop is None:
            if more > 0 and self._kept + more > _KEPT_SHARE * self._limits.request_memory_bytes:
                raise self._full()
            self._kept += more
        else:
            holds = self._droppable.setdefault(caller, set())
            holds.add(hold) if size else holds.discard(hold)
            self._droppable_bytes[caller] += more
            if not holds:
                del self._droppable[caller], self._droppable_bytes[caller]
        hold.size = size
        self.total += more

    def make_room(self) -> None:
        while self.total > self._limits.request_memory_bytes:
            [(caller, _)] = self._droppable_bytes.most_common(1)
            max(self._droppable[caller], key=attrgetter("size")).refuse(self._full())

    def _full(self) -> Refusal:
        return self._limits.exceeded("request_memory_bytes", "too many unfinished requests")


class Hold:
    """The memory that one request or connection takes, until a `with` block ends.

    `drop` ends what holds it. Without one, it is never dropped, and growing may raise a Refusal.
    """

    __slots__ = ("_charged", "_memory", "caller", "drop", "size")

    def __init__(
        self, memory: RequestMemory, caller: str, drop: Callable[[Refusal], None] | None = None
    ) -> None:
        self.caller = caller
        self.drop = drop
        self.size = 0
        self._memory = memory
        self._charged = 0  # To the caller's own allowance.

    def resize(self, size: int, is_shared: bool = False) -> None:
        """What several callers share counts only toward the bound for all callers."""
        if size == self.size:
            return
        try:
            self._charge(0 if is_shared else max(0, size - FREE_BYTES))
            self._memory.count(self, size)
        except Refusal as refusal:
            if self.drop is None:
                raise
            self.refuse(refusal.with_traceback(None))
        self._memory.make_room()

    def transfer(self, caller: str) -> None:
        if caller != self.caller:
            size, is_shared = self.size, not self._charged
            self.release()
            self.caller = caller
            self.resize(size, is_shared)

    def refuse(self, refusal: Refusal) -> None:
        assert self.drop is not None
        self.release()
        self.drop(refusal)

    def release(self) -> None:
        self._charge(0)
        if self.size:
            self._memory.count(self, 0)

    def _charge(self, size: int) -> None:
        if size > self._charged:
            self._memory.allowance.take(self.caller, size - self._charged)
        elif size < self._charged:
            self._memory.allowance.give_back(self.caller, self._charged - size)
        self._charged = size

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.release()
