"""A server whose every request and response passes a listener first."""

from collections.abc import AsyncIterator, Mapping
from contextlib import aclosing, suppress
from functools import partial
from typing import Any, Protocol

from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

from cardhall.cli._extensions import EXTENSIONS
from cardhall.service.access.callers import Caller
from cardhall.service.api.backend import Backend
from cardhall.service.api.routes import Handler, Route, routes


class HangUp(Exception):
    """Ends a stream with the status OK, as a proxy may."""


class Listener(Protocol):
    """Either may wait, or raise a Refusal."""

    async def received(self, caller: Caller, request: Message) -> None: ...

    async def sending(self, response: Message) -> None:
        """It may also change the response, or raise HangUp in a stream."""


class Tap:
    """An Extension that stands in front of every handler, so the server needs no test hooks."""

    def __init__(self, listener: Listener, backend: Backend) -> None:
        self._listener = listener
        self._extensions = [make(backend) for make in EXTENSIONS]
        self._routes = routes(backend, self._extensions)

    def handlers(self) -> Mapping[str, Handler]:
        return {
            f"{route.method.containing_service.name}.{route.method.name}": partial(
                self._stream if route.method.server_streaming else self._unary, route
            )
            for route in self._routes
        }

    async def sweep(self) -> None:
        for extension in self._extensions:
            await extension.sweep()

    async def _unary(self, route: Route, caller: Caller, request: Message) -> Message:
        heard = await self._incoming(caller, request)
        return await self._outgoing(route, await route.handler(caller, heard))

    async def _stream(self, route: Route, caller: Caller, request: Any) -> AsyncIterator[Message]:
        heard: Any
        if route.method.client_streaming:
            heard = (await self._incoming(caller, each) async for each in request)
        else:
            heard = await self._incoming(caller, request)
        with suppress(HangUp):
            async with aclosing(route.handler(caller, heard)) as responses:
                async for response in responses:
                    yield await self._outgoing(route, response)

    async def _incoming(self, caller: Caller, request: Message) -> Message:
        await self._listener.received(caller, request)
        return request

    async def _outgoing(self, route: Route, response: Message | bytes) -> Message:
        """A copy, since the handler may keep its own, or give one that is already encoded."""
        encoded = response if isinstance(response, bytes) else response.SerializeToString()
        copy = GetMessageClass(route.method.output_type).FromString(encoded)
        await self._listener.sending(copy)
        return copy
