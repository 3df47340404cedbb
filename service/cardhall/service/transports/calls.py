"""Answering a call, in the same way whichever transport carried it."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import aclosing
from dataclasses import dataclass
from time import perf_counter
from typing import Any, Final, TypeAlias

from google.protobuf import message_factory
from google.protobuf.message import Message
from google.rpc import error_details_pb2

from cardhall.match.refusals import Refusal, bad_request
from cardhall.service.access import policy
from cardhall.service.access.callers import Caller
from cardhall.service.api.context import ApiContext
from cardhall.service.api.resources.request_memory import FREE_BYTES, Hold
from cardhall.service.api.routes import Route, answering
from cardhall.service.transports.parsing import RequestParser

Response: TypeAlias = Message | bytes  # A handler may serialize its response itself.
Send: TypeAlias = Callable[[Response], Awaitable[bool]]  # False if the client has gone.
Receive: TypeAlias = Callable[[str], Awaitable[bytes | None]]  # For a holder. None means the end.

# Play's commands carry credentials of their own.
_NEED_NO_CREDENTIALS: Final = ("ListGames", "Play")
_SLOW_JSON_BYTES: Final = 2**12


@dataclass(slots=True)
class Call:
    authorization: str | None
    address: str
    body: bytes = b""  # It is parsed only once the caller is known.
    is_json: bool = False
    receive: Receive | None = None  # In place of `body`, if that has yet to arrive.


class Method:
    def __init__(self, context: ApiContext, route: Route) -> None:
        self.descriptor = route.method
        self.name: str = route.method.name
        self.path = f"/{route.method.containing_service.full_name}/{self.name}"
        self.parser = RequestParser(route.method.input_type, context.limits)
        self.response_type = message_factory.GetMessageClass(route.method.output_type)
        self.handler = route.handler
        self._context = context
        self._takes_many: bool = route.method.client_streaming

    async def answer(self, call: Call) -> Response:
        """Raises nothing but a Refusal."""
        with answering(self._context, self.name) as facts:
            caller = await self.identify(call.authorization, call.address)
            with Hold(self._context.request_memory, holder(caller, call.address)) as hold:
                request = await self._request(call, facts, hold)
                response: Response = await self.handler(caller, request)
                return response

    async def stream(self, call: Call, send: Send) -> None:
        """Raises nothing but a Refusal. Cutting the stream off interrupts the current task."""
        context = self._context
        with answering(context, self.name) as facts:
            caller = await self.identify(call.authorization, call.address)
            with (
                context.streams.open(caller) as stream,
                Hold(context.request_memory, holder(caller, call.address), stream.cut) as hold,
            ):
                request = await self._request(call, facts, hold)
                async with aclosing(self.handler(caller, request)) as responses:
                    async for response in responses:
                        stream.sending_since = context.clock.now()
                        if not await send(response):
                            return
                        stream.sending_since = None

    async def identify(self, authorization: str | None, address: str) -> Caller:
        """Refuses a caller who may do nothing, so that its request is never parsed."""
        caller = await self._context.authenticator.identify(authorization, address)
        if authorization is None and not caller.scopes and self.name not in _NEED_NO_CREDENTIALS:
            raise policy.refused(caller, "an API key or a token")
        return caller

    async def parse(self, body: bytes, is_json: bool, address: str) -> Any:
        """An address's large requests are parsed one at a time, and JSON in a thread."""
        parse = self.parser.from_json if is_json else self.parser.from_binary
        if len(body) < (_SLOW_JSON_BYTES if is_json else FREE_BYTES):
            return parse(body)
        async with self._context.parsing_slots.hold(address):
            if not is_json:
                return parse(body)
            began = perf_counter()
            try:
                return await asyncio.to_thread(parse, body)
            finally:
                # The thread slows every other, so it may run only half of the time.
                await asyncio.sleep(perf_counter() - began)

    async def _request(self, call: Call, facts: dict[str, str], hold: Hold) -> Any:
        if call.receive is None:
            body: bytes | None = call.body
        elif self._takes_many:
            return self._parse_each(call.receive, call.address, hold)
        else:
            body = await call.receive(hold.caller)
        if body is None:
            raise bad_request("request", "is missing")
        _keep(body, hold)
        request = await self.parse(body, call.is_json, call.address)
        if match_id := getattr(request, "match_id", ""):
            facts["match_id"] = match_id[:16]
        return request

    async def _parse_each(
        self, receive: Receive, address: str, hold: Hold
    ) -> AsyncIterator[Message]:
        while (body := await receive(hold.caller)) is not None:
            _keep(body, hold)  # Until the next, which takes its place.
            if len(body) < FREE_BYTES:
                yield self.parser.from_binary(body)
            else:
                yield await self.parse(body, False, address)


def holder(caller: Caller, address: str) -> str:
    """Whom memory counts against. A connection that has made no call yet has only its address."""
    return caller.key_id or address


def _keep(body: bytes, hold: Hold) -> None:
    """A request that is small and whole is never refused for lack of room."""
    hold.resize(len(body) if len(body) > FREE_BYTES else 0)


def serialized(response: Response) -> bytes:
    return response if isinstance(response, bytes) else response.SerializeToString()


def error_info(refusal: Refusal) -> error_details_pb2.ErrorInfo:
    return error_details_pb2.ErrorInfo(
        reason=refusal.reason.name, domain="cardhall", metadata=refusal.parameters
    )
