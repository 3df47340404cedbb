"""A failed call, as one exception."""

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


class CardhallError(Exception):
    """`reason` is stable, such as "ILLEGAL_MOVE". It is empty if the server gave no answer."""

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
    return CardhallError(error.code(), info.reason, error.details() or "", info.metadata)


def ended_early() -> CardhallError:
    return CardhallError(grpc.StatusCode.UNAVAILABLE, "", "the stream ended before its match did")
