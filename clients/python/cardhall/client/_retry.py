"""When to try a call again, and when to give up."""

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


class Contact:
    """What a client's calls share: the policy, and whether the server has ever answered."""

    def __init__(self, address: str, retry: Retry) -> None:
        self.address = address
        self.retry = retry
        self.made = False


class Attempts:
    """The tries of one call."""

    def __init__(self, contact: Contact) -> None:
        self._contact = contact
        self._failing_since: float | None = None
        self._last_failure = 0.0
        self._delay = 0.0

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
        if self._failing_since is None:
            self._failing_since = now
        patience = retry.patience if contact.made else min(retry.patience, retry.first_contact)
        if now - self._failing_since >= patience:
            if error.reason:
                raise error from None
            message = f"no answer from a server at {contact.address} ({error.message})"
            raise CardhallError(error.code, "", message) from None
        if now - self._last_failure > _CALM_SECONDS:
            self._delay = 0
        self._last_failure = now
        self._delay = min(max(retry.first_delay, 2 * self._delay), retry.longest_delay)
        # Jitter keeps clients from all returning at once. It leaves a bot's seeded `random` alone.
        return self._delay * random.SystemRandom().uniform(0.5, 1)
