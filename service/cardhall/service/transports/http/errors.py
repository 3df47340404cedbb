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
