"""What a store that several servers share must do besides."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Final, NamedTuple, Protocol

from cardhall.service.clock import Clock

if TYPE_CHECKING:
    from cardhall.service.store.interface import Stored

LOBBY_HINT: Final = "lobby"


class Head(NamedTuple):
    """How far a server has followed a match."""

    match_id: str
    created: int  # Tells it from a later match with its id, as when a rematch has been deleted.
    entry_count: int
    revision: int  # Of its record.


class Peers(Protocol):
    """The other servers. They are known only by what they write."""

    @property
    def clock(self) -> Clock:
        """The time that all of them keep."""

    def listen(self, hear: Callable[[str], None]) -> None:
        """Hear LOBBY_HINT, or the id of what another server has changed. Hints can be lost."""

    async def load_after(self, head: Head) -> "Stored | None":
        """With only the commits that follow the head."""

    async def moved(self, heads: Sequence[Head]) -> list[str]:
        """The ids of those that are out of date, or deleted."""

    async def claim(self, name: str, now: int, until: int) -> bool:
        """Whether some work is this server's until then. It saves effort, and guards nothing."""
