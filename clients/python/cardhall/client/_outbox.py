"""What the blocking client has yet to send on a Play stream."""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Final

from cardhall import v1
from cardhall.client._seats import in_batches

_LONGEST_WAIT: Final = 0.01  # Seconds.


class Outbox:
    """A message costs more than a quick bot's move, so answers go together.

    But their clocks run while the bot thinks about the next, so none waits long for a flush().
    """

    def __init__(self) -> None:
        self._commands: deque[v1.PlayCommand] = deque()
        self._is_urgent: SimpleQueue[bool | None] = SimpleQueue()  # None is the end.

    def add(self, command: v1.PlayCommand) -> None:
        self._commands.append(command)
        if len(self._commands) == 1:
            self._is_urgent.put(False)

    def flush(self, more: Iterable[v1.PlayCommand] = ()) -> None:
        self._commands.extend(more)
        if self._commands:
            self._is_urgent.put(True)

    def close(self) -> None:
        self._is_urgent.put(None)

    def requests(self) -> Iterator[v1.PlayRequest]:
        """For gRPC's sending thread."""
        commands = self._commands
        while (is_urgent := self._is_urgent.get()) is not None:
            if not is_urgent:
                with suppress(Empty):
                    if self._is_urgent.get(timeout=_LONGEST_WAIT) is None:
                        return
            while commands:
                yield from in_batches([commands.popleft() for _ in range(len(commands))])
