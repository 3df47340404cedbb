"""Refusals, and the one table that gives each reason its status."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import Enum, auto
from functools import partial

from grpc import StatusCode

from cardhall import v1
from cardhall.engine import BadOption, IllegalMove, MalformedMove, UnknownGame
from cardhall.engine.protobuf import WrongGame

# An error travels in a header, which clients limit to a few kilobytes.
_MESSAGE_BYTES = 800
_PARAMETER_BYTES = 100


class Reason(Enum):
    """error.proto says what each means."""

    BAD_REQUEST = auto(), StatusCode.INVALID_ARGUMENT
    BAD_OPTION = auto(), StatusCode.INVALID_ARGUMENT
    UNKNOWN_GAME = auto(), StatusCode.NOT_FOUND
    UNKNOWN_MATCH = auto(), StatusCode.NOT_FOUND
    WRONG_GAME = auto(), StatusCode.INVALID_ARGUMENT
    MALFORMED_MOVE = auto(), StatusCode.INVALID_ARGUMENT
    ILLEGAL_MOVE = auto(), StatusCode.INVALID_ARGUMENT
    OUT_OF_TURN = auto(), StatusCode.FAILED_PRECONDITION
    STALE_MOVE = auto(), StatusCode.ABORTED
    TIMED_OUT = auto(), StatusCode.ABORTED
    SEAT_FORFEITED = auto(), StatusCode.FAILED_PRECONDITION
    MATCH_NOT_STARTED = auto(), StatusCode.FAILED_PRECONDITION
    MATCH_STARTED = auto(), StatusCode.FAILED_PRECONDITION
    MATCH_OVER = auto(), StatusCode.FAILED_PRECONDITION
    MATCH_NOT_OVER = auto(), StatusCode.FAILED_PRECONDITION
    SEAT_TAKEN = auto(), StatusCode.FAILED_PRECONDITION
    REQUEST_ID_REUSED = auto(), StatusCode.ALREADY_EXISTS
    BEYOND_END = auto(), StatusCode.OUT_OF_RANGE
    NO_CREDENTIALS = auto(), StatusCode.UNAUTHENTICATED
    BAD_CREDENTIALS = auto(), StatusCode.UNAUTHENTICATED
    NOT_ALLOWED = auto(), StatusCode.PERMISSION_DENIED
    BAD_LOG = auto(), StatusCode.INVALID_ARGUMENT
    MATCH_EXISTS = auto(), StatusCode.ALREADY_EXISTS
    LIMIT_EXCEEDED = auto(), StatusCode.RESOURCE_EXHAUSTED
    WATCHER_TOO_SLOW = auto(), StatusCode.UNAVAILABLE
    STORE_UNAVAILABLE = auto(), StatusCode.UNAVAILABLE
    SHUTTING_DOWN = auto(), StatusCode.UNAVAILABLE
    SERVER_FAULT = auto(), StatusCode.INTERNAL
    NOT_ATTACHED = auto(), StatusCode.FAILED_PRECONDITION
    UNKNOWN_TOURNAMENT = auto(), StatusCode.NOT_FOUND
    TOURNAMENT_NOT_STARTED = auto(), StatusCode.FAILED_PRECONDITION
    TOURNAMENT_STARTED = auto(), StatusCode.FAILED_PRECONDITION
    TOURNAMENT_NOT_OVER = auto(), StatusCode.FAILED_PRECONDITION
    TOURNAMENT_OVER = auto(), StatusCode.FAILED_PRECONDITION
    TOO_FEW_ENTRANTS = auto(), StatusCode.FAILED_PRECONDITION
    ENTRANT_REPLACED = auto(), StatusCode.ABORTED
    MATCH_SEALED = auto(), StatusCode.FAILED_PRECONDITION
    UNKNOWN_LOG = auto(), StatusCode.NOT_FOUND
    MATCH_DAMAGED = auto(), StatusCode.DATA_LOSS
    TOURNAMENT_DAMAGED = auto(), StatusCode.DATA_LOSS
    CARDS_HIDDEN = auto(), StatusCode.PERMISSION_DENIED
    RULES_CHANGED = auto(), StatusCode.FAILED_PRECONDITION
    GAME_WITHDRAWN = auto(), StatusCode.FAILED_PRECONDITION

    def __init__(self, _: object, status: StatusCode) -> None:
        self.status = status


class Refusal(Exception):
    """The only exception whose text reaches a client."""

    def __init__(self, reason: Reason, message: str, **parameters: object) -> None:
        self.reason = reason
        self.message = _cut(message, _MESSAGE_BYTES)
        self.parameters = {
            name: _cut(str(value), _PARAMETER_BYTES) for name, value in parameters.items()
        }
        super().__init__(self.message)

    def __reduce__(self) -> tuple[Callable[[], "Refusal"], tuple[()]]:
        """So that one raised in a worker process arrives whole."""
        return partial(_refusal_named, self.reason.name, self.message, **self.parameters), ()

    def to_message(self) -> v1.Error:
        return v1.Error(
            code=self.reason.status.value[0],
            reason=self.reason.name,
            message=self.message,
            parameters=self.parameters,
        )


def _refusal_named(reason: str, message: str, /, **parameters: str) -> Refusal:
    return Refusal(Reason[reason], message, **parameters)


def bad_request(field: str, problem: str) -> Refusal:
    return Refusal(Reason.BAD_REQUEST, f"{field} {problem}", field=field)


def unknown_match(match_id: str) -> Refusal:
    return Refusal(Reason.UNKNOWN_MATCH, f"there is no match {match_id[:80]!r}")


def server_fault() -> Refusal:
    return Refusal(
        Reason.SERVER_FAULT, "the server met a fault of its own; its log has the details"
    )


@contextmanager
def engine_errors_as_refusals() -> Iterator[None]:
    try:
        yield
    except BadOption as error:
        raise Refusal(Reason.BAD_OPTION, str(error), option=error.option) from None
    except UnknownGame as error:
        raise Refusal(Reason.UNKNOWN_GAME, str(error)) from None
    except WrongGame as error:
        raise Refusal(Reason.WRONG_GAME, str(error)) from None
    except MalformedMove as error:
        raise Refusal(Reason.MALFORMED_MOVE, str(error)) from None
    except IllegalMove as error:
        raise Refusal(Reason.ILLEGAL_MOVE, str(error)) from None


def _cut(text: str, most_bytes: int) -> str:
    encoded = text.encode(errors="backslashreplace")
    if len(encoded) <= most_bytes:
        return encoded.decode()
    return encoded[:most_bytes].decode(errors="ignore") + "…"
