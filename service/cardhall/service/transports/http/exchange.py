"""One HTTP request and its response, over ASGI."""

import json
from collections.abc import Awaitable, Callable, Mapping
from http import HTTPStatus
from typing import Any, TypeAlias

AsgiMessage: TypeAlias = dict[str, Any]
AsgiSend: TypeAlias = Callable[[AsgiMessage], Awaitable[None]]


class HttpRefusal(Exception):
    """A request that never reaches a handler. It is answered in the shape of a Connect error."""

    def __init__(self, status: HTTPStatus, code: str, message: str) -> None:
        super().__init__(message)
        self.status = status
        self.body = json.dumps({"code": code, "message": message}).encode()


class Exchange:
    def __init__(self, scope: Any, receive: Any, send: AsgiSend) -> None:
        self.scope = scope
        self.receive = receive
        self.method: str = scope["method"]
        self.path: str = scope["path"]
        self.started = False
        self.response_headers: dict[str, str] = {}  # Added to whatever response is sent.
        self._send = send

    def header(self, name: str) -> str:
        wanted = name.encode()
        values = (value for key, value in self.scope["headers"] if key == wanted)
        return next(values, b"").decode("latin-1")

    async def send(self, message: AsgiMessage) -> None:
        if message["type"] == "http.response.start":
            self.started = True
            added = [(key.encode(), value.encode()) for key, value in self.response_headers.items()]
            message = {**message, "headers": [*message.get("headers", ()), *added]}
        await self._send(message)

    async def respond(
        self, status: HTTPStatus, headers: Mapping[str, str], body: bytes | None = None
    ) -> None:
        self.response_headers |= headers
        if body is not None:
            self.response_headers["content-length"] = str(len(body))
        await self.send({"type": "http.response.start", "status": status.value})
        await self.send({"type": "http.response.body", "body": body or b""})

    async def refuse(self, refusal: HttpRefusal) -> None:
        await self.respond(refusal.status, {"content-type": "application/json"}, refusal.body)
