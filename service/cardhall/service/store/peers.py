"""What a store that several servers share must do besides."""

from collections.abc import Callable
from typing import Final, Protocol

from cardhall.service.clock import SystemClock
from cardhall.service.store.values import Head, StoredMatch

LOBBY_HINT: Final = "lobby"


class Peers(Protocol):
    """The other servers. They are known only by what they write."""

    @property
    def clock(self) -> SystemClock:
        """The time that all of them keep."""

    def listen(self, hear: Callable[[str], None]) -> None:
        """Hear LOBBY_HINT, or the id of what another server has changed. Hints can be lost."""

    async def load_after(self, head: Head) -> StoredMatch | None:
        """With only the commits that follow the head."""

    async def claim(self, name: str, now: int, until: int) -> bool:
        """Whether some work is this server's until then. It saves effort, and guards nothing."""
