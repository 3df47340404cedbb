"""When and where to try a call again, and when to give up."""

import math
import random
import time
from dataclasses import dataclass

from cardhall.client._errors import CardhallError, Failure, from_rpc_error

_CALM_SECONDS = 10  # After this long with no failure, delays start from the shortest again.


@dataclass(frozen=True)
class Retry:
    """All in seconds."""

    patience: float = 120  # How long to go on trying a server that has stopped answering.
    first_contact: float = 2  # The same for one that has never answered, as a wrong address won't.
    first_delay: float = 0.05
    longest_delay: float = 2
    timeout: float = 30  # For each try of a call that is not a stream.
    silence: float = 4  # How long one of several servers may ignore pings before it is left.


class Contact:
    """What a client's calls share: the policy, the server in use, and whether any has answered."""

    def __init__(self, addresses: list[str], retry: Retry) -> None:
        self.addresses = addresses
        self.current = 0
        self.retry = retry
        self.made = False

    def leave(self, server: int) -> None:
        """Many calls fail together, and only the first of them moves the client on."""
        if self.current == server:
            self.current = (server + 1) % len(self.addresses)


class Attempts:
    """The tries of one call."""

    def __init__(self, contact: Contact) -> None:
        self._contact = contact
        self._failing_since: float | None = None
        self._server = contact.current
        self._last_failures: dict[int, float] = {}  # By server.
        self._delay = 0.0

    def begin(self) -> None:
        self._server = self._contact.current

    def answered(self) -> None:
        self._contact.made = True
        self._failing_since = None

    def delay_after(self, failure: Failure) -> float:
        """How long to wait before the next try. Raises CardhallError if there is to be none."""
        error = failure if isinstance(failure, CardhallError) else from_rpc_error(failure)
        contact, retry, now = self._contact, self._contact.retry, time.monotonic()
        contact.made |= bool(error.reason)
        if not error.retryable:
            raise error from None
        if error.reason != "WATCHER_TOO_SLOW":  # Which is no fault of the server's.
            contact.leave(self._server)
        if now - max(self._last_failures.values(), default=now) > _CALM_SECONDS:
            self._delay = 0
        self._last_failures[self._server] = now
        if self._is_hopeless(now):
            if error.reason:
                raise error from None
            message = f"no answer from a server at {' or '.join(contact.addresses)}"
            raise CardhallError(error.code, "", f"{message} ({error.message})") from None
        self._delay = min(max(retry.first_delay, 2 * self._delay), retry.longest_delay)
        # Jitter keeps clients from all returning at once. It leaves a bot's seeded `random` alone.
        delay = self._delay * random.SystemRandom().uniform(0.5, 1)
        # The delay is between two tries of one server, so another is tried at once.
        return max(0, delay - (now - self._last_failures.get(contact.current, -math.inf)))

    def _is_hopeless(self, now: float) -> bool:
        contact, retry = self._contact, self._contact.retry
        if self._failing_since is None:
            self._failing_since = now
        waited = now - self._failing_since
        all_tried = len(self._last_failures) == len(contact.addresses)
        wrong_addresses = not contact.made and all_tried and waited >= retry.first_contact
        return wrong_addresses or waited >= retry.patience
