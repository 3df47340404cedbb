"""A server whose every request and response passes a listener first."""

from collections.abc import AsyncIterator, Mapping
from contextlib import aclosing, suppress
from functools import partial
from typing import Any, Protocol

from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

from cardhall import v1
from cardhall.match.refusals import Reason, Refusal
from cardhall.service.access.callers import Caller
from cardhall.service.api.context import ApiContext
from cardhall.service.api.routes import Handler, Route, routes
from cardhall.tournaments.api import TournamentService


class EndStream(Exception):
    """Ends a stream with the status OK, as a proxy may."""


class RefuseMove(Refusal):
    """Refuses one move for a passing reason. A Play stream says so in a reply, and stays open."""

    def __init__(self) -> None:
        super().__init__(Reason.STORE_UNAVAILABLE, "the move could not be stored; send it again")


class Listener(Protocol):
    """Either may wait, or raise a Refusal."""

    async def received(self, caller: Caller, request: Message) -> None: ...

    async def sending(self, response: Message) -> None:
        """It may also change the response, or raise EndStream in a stream."""


class Interceptor:
    """An Extension that stands in front of every handler, so the server needs no test hooks."""

    def __init__(self, listener: Listener, context: ApiContext) -> None:
        self._listener = listener
        self._extensions = [TournamentService(context)]
        self._routes = routes(context, self._extensions)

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
        await self._listener.received(caller, request)
        return await self._outgoing(route, await route.handler(caller, request))

    async def _stream(self, route: Route, caller: Caller, request: Any) -> AsyncIterator[Message]:
        refused_tags: set[int] = set()
        if route.method.client_streaming:
            request = self._play_requests(caller, request, refused_tags)
        else:
            await self._listener.received(caller, request)
        with suppress(EndStream):
            async with aclosing(route.handler(caller, request)) as responses:
                async for response in responses:
                    outgoing = await self._outgoing(route, response)
                    if refused_tags and isinstance(outgoing, v1.PlayResponse):
                        _reword_refusals(outgoing, refused_tags)
                    yield outgoing

    async def _play_requests(
        self, caller: Caller, requests: AsyncIterator[v1.PlayRequest], refused_tags: set[int]
    ) -> AsyncIterator[v1.PlayRequest]:
        async for request in requests:
            try:
                await self._listener.received(caller, request)
            except RefuseMove:
                # The server refuses an empty command, and holds it against nobody.
                command = next(it for it in request.commands if it.HasField("move"))
                command.ClearField("kind")
                refused_tags.add(command.tag)
            yield request

    async def _outgoing(self, route: Route, response: Message | bytes) -> Message:
        """A copy, since the handler may keep its own, or give one that is already encoded."""
        encoded = response if isinstance(response, bytes) else response.SerializeToString()
        copy = GetMessageClass(route.method.output_type).FromString(encoded)
        await self._listener.sending(copy)
        return copy


def _reword_refusals(response: v1.PlayResponse, refused_tags: set[int]) -> None:
    for reply in response.replies:
        if reply.tag in refused_tags and reply.refusal.reason == Reason.BAD_REQUEST.name:
            refused_tags.remove(reply.tag)
            reply.refusal.CopyFrom(RefuseMove().to_message())
