"""Refusing a request that never reaches a handler."""

from collections.abc import Mapping
from http import HTTPStatus

from starlette.responses import JSONResponse


class HttpRefusal(Exception):
    """Its response has the shape of a Connect error."""

    def __init__(
        self, status: HTTPStatus, code: str, message: str, headers: Mapping[str, str] | None = None
    ) -> None:
        super().__init__(message)
        self.response = JSONResponse({"code": code, "message": message}, status, headers)

    def as_last_response(self) -> bytes:
        """For a connection to write itself, before it closes."""
        status = HTTPStatus(self.response.status_code)
        headers = [*self.response.raw_headers, (b"connection", b"close")]
        lines = [f"HTTP/1.1 {status.value} {status.phrase}".encode(), *map(b": ".join, headers)]
        return b"\r\n".join([*lines, b"", self.response.body])
