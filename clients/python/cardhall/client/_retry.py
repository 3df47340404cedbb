"""When and where to try a call again, and when to give up."""

import math
import random
import time
from dataclasses import dataclass, fields

from cardhall.client._errors import CardhallError, Failure, from_rpc_error

_DELAY_RESET_SECONDS = 10  # After this long with no failure, delays start from the shortest again.


@dataclass(frozen=True)
class Retry:
    """When a client tries a call again, and when it gives up. Every field is in seconds.

    >>> client = Client(address, retry=Retry(patience=600, timeout=5))
    """

    patience: float = 120  # How long to go on trying a server that has stopped answering.
    first_contact: float = 2  # The same for one that has never answered, as a wrong address won't.
    first_delay: float = 0.05
    longest_delay: float = 2
    timeout: float = 30  # For each try of a call that is not a stream.
    silence: float = 4  # How long one of several servers may ignore pings before it is left.

    def __post_init__(self) -> None:
        for field in fields(self):  # A NumPy float32 would round any time that it is added to.
            object.__setattr__(self, field.name, float(getattr(self, field.name)))


class Servers:
    """What a client's calls share: the policy, the server in use, and whether any has answered."""

    def __init__(self, addresses: list[str], retry: Retry) -> None:
        self.addresses = addresses
        self.current = 0
        self.retry = retry
        self.any_answered = False

    def leave(self, server: int) -> None:
        """Many calls fail together, and only the first of them moves the client on."""
        if self.current == server:
            self.current = (server + 1) % len(self.addresses)


class Attempts:
    """The tries of one call."""

    def __init__(self, servers: Servers) -> None:
        self._servers = servers
        self._failing_since: float | None = None
        self._server = servers.current
        self._last_failures: dict[int, float] = {}  # By server.
        self._delay = 0.0

    def begin(self) -> None:
        self._server = self._servers.current

    def answered(self) -> None:
        self._servers.any_answered = True
        self._failing_since = None

    def delay_after(self, failure: Failure) -> float:
        """How long to wait before the next try. Raises CardhallError if there is to be none."""
        error = failure if isinstance(failure, CardhallError) else from_rpc_error(failure)
        servers, retry, now = self._servers, self._servers.retry, time.monotonic()
        servers.any_answered |= bool(error.reason)
        if not error.retryable:
            raise error from None
        if error.reason != "WATCHER_TOO_SLOW":  # Which is no fault of the server's.
            servers.leave(self._server)
        if now - max(self._last_failures.values(), default=now) > _DELAY_RESET_SECONDS:
            self._delay = 0
        self._last_failures[self._server] = now
        if self._should_give_up(now):
            if error.reason:
                raise error from None
            message = f"no answer from a server at {' or '.join(servers.addresses)}"
            raise CardhallError(error.code, "", f"{message} ({error.message})") from None
        self._delay = min(max(retry.first_delay, 2 * self._delay), retry.longest_delay)
        # Jitter keeps clients from all returning at once. It leaves a bot's seeded `random` alone.
        delay = self._delay * random.SystemRandom().uniform(0.5, 1)
        # The delay is between two tries of one server, so another is tried at once.
        return max(0, delay - (now - self._last_failures.get(servers.current, -math.inf)))

    def _should_give_up(self, now: float) -> bool:
        servers, retry = self._servers, self._servers.retry
        if self._failing_since is None:
            self._failing_since = now
        waited = now - self._failing_since
        all_tried = len(self._last_failures) == len(servers.addresses)
        wrong_addresses = not servers.any_answered and all_tried and waited >= retry.first_contact
        return wrong_addresses or waited >= retry.patience
