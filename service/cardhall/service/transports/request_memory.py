"""Bounding the memory that the large requests from one address take together."""

from typing import Final, Self

from cardhall.service.api.streams import Allowance

FREE_BYTES: Final = 2**16  # Of each request, so that ordinary ones are never refused for this.


class RequestMemory:
    """What one request, or one socket's buffer, counts against its address until the block ends."""

    __slots__ = ("_address", "_allowance", "_counted")

    def __init__(self, allowance: Allowance, address: str) -> None:
        self._allowance = allowance
        self._address = address
        self._counted = 0

    def grow_to(self, size: int) -> None:
        """Raises a Refusal if the address has no room left."""
        if (more := size - FREE_BYTES - self._counted) > 0:
            self._allowance.take(self._address, more)
            self._counted += more

    def release(self) -> None:
        if self._counted:
            self._allowance.give_back(self._address, self._counted)
            self._counted = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.release()
