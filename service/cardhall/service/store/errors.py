"""How a store fails, or refuses a write."""

from cardhall.match.refusals import Reason, Refusal
from cardhall.service.errors import StartupError


class StoreError(Refusal):
    """The store failed. A write may or may not have landed."""

    _MESSAGE = "the server's store is failing; try again"

    def __init__(self, cause: str) -> None:
        super().__init__(Reason.STORE_UNAVAILABLE, self._MESSAGE)
        self.cause = cause  # For the server's log only.


class Conflict(StoreError):
    """Nothing was written, because the match or the request id is not as the writer thought."""


class Damaged(StoreError):
    """Some of the data that the call needed cannot be read."""

    _MESSAGE = "part of the server's database is damaged; its operator should run `cardhall check`"


class TooManyLive(Exception):
    """Nothing was written, because the creator has its fill of unfinished matches."""


def refuse_newer_schema(version: int, latest: int) -> None:
    if version > latest:
        raise StartupError(
            f"it has schema version {version}, and this Cardhall reads up to {latest}; upgrade it"
        )
