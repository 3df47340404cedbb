"""A failed call, as one exception."""

import re
from collections.abc import Mapping
from typing import Any, TypeAlias

import grpc
from google.rpc import error_details_pb2, status_pb2

from cardhall import v1

_CODES = {code.value[0]: code for code in grpc.StatusCode}
# How gRPC itself reports a connection that broke, depending on when it did.
_BROKEN_CONNECTION = (
    grpc.StatusCode.DEADLINE_EXCEEDED,
    grpc.StatusCode.CANCELLED,
    grpc.StatusCode.INTERNAL,
    grpc.StatusCode.UNKNOWN,
)
# gRPC uses those codes for a proxy's refusal too. Of these statuses only 408, a timeout, may pass.
_HTTP_REFUSAL = re.compile(r"http2 header with status: (4(?!08)\d\d)")


class CardhallError(Exception):
    """A failed call. Test its `reason`, which is stable, and is empty if no server answered.

    >>> try:
    ...     client.get_match("absent")
    ... except CardhallError as error:
    ...     print(error.code.name, error.reason)
    NOT_FOUND UNKNOWN_MATCH
    """

    def __init__(
        self,
        code: grpc.StatusCode,
        reason: str,
        message: str,
        parameters: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(code, reason, message, dict(parameters or {}))
        self.code = code
        self.reason = reason
        self.message = message
        self.parameters = dict(parameters or {})

    def __str__(self) -> str:
        return self.message

    @property
    def retryable(self) -> bool:
        if self.code is grpc.StatusCode.UNAVAILABLE:
            return True
        return not self.reason and self.code in _BROKEN_CONNECTION


Failure: TypeAlias = grpc.RpcError | CardhallError


def from_refusal(error: v1.Error) -> CardhallError:
    code = _CODES.get(error.code, grpc.StatusCode.UNKNOWN)
    return CardhallError(code, error.reason, error.message, error.parameters)


def from_rpc_error(error: Any) -> CardhallError:
    info = error_details_pb2.ErrorInfo()
    for key, value in error.trailing_metadata() or ():
        if key == "grpc-status-details-bin":
            for detail in status_pb2.Status.FromString(value).details:
                detail.Unpack(info)
    code, message = error.code(), error.details() or ""
    if not info.reason and code in _BROKEN_CONNECTION and (found := _HTTP_REFUSAL.search(message)):
        return _from_http_status(found[1])
    return CardhallError(code, info.reason, message, info.metadata)


def _from_http_status(status: str) -> CardhallError:
    if status == "413":
        message = "a proxy refused the request as too large (HTTP 413)"
        return CardhallError(grpc.StatusCode.RESOURCE_EXHAUSTED, "", message)
    message = f"a proxy refused the request (HTTP {status})"
    return CardhallError(grpc.StatusCode.INVALID_ARGUMENT, "", message)


def ended_early() -> CardhallError:
    return CardhallError(grpc.StatusCode.UNAVAILABLE, "", "the stream ended before its match did")
