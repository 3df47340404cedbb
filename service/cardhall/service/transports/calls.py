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
from cardhall.service.api.routes import Route, answering
from cardhall.service.transports.parsing import RequestParser
from cardhall.service.transports.request_memory import FREE_BYTES, RequestMemory

Response: TypeAlias = Message | bytes  # A handler may serialize its response itself.
Send: TypeAlias = Callable[[Response], Awaitable[bool]]  # False if the client has gone.
Receive: TypeAlias = Callable[[], Awaitable[object]]  # Anything but bytes means the end.

# Play's commands carry credentials of their own.
_NEED_NO_CREDENTIALS: Final = ("ListGames", "Play")
_SLOW_JSON_BYTES: Final = 2**12
_RECEIVED_BYTES_A_SECOND: Final = 2**27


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
        with answering(self._context, self.name) as facts, self.memory(call.address) as memory:
            response: Response = await self.handler(*await self._admit(call, facts, memory))
            return response

    async def stream(self, call: Call, send: Send) -> None:
        """Raises nothing but a Refusal. Cutting the stream off interrupts the current task."""
        context = self._context
        with answering(context, self.name) as facts, self.memory(call.address) as memory:
            caller, request = await self._admit(call, facts, memory)
            with context.streams.open(caller) as stream:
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

    def memory(self, address: str) -> RequestMemory:
        return RequestMemory(self._context.request_bytes, address)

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

    async def _admit(
        self, call: Call, facts: dict[str, str], memory: RequestMemory
    ) -> tuple[Caller, Any]:
        caller = await self.identify(call.authorization, call.address)
        body = call.body
        if call.receive is not None:
            if self._takes_many:
                return caller, self._parse_each(call.receive, call.address, memory)
            body = await self._receive(call.receive, caller, call.authorization or "")
        memory.grow_to(len(body))
        request = await self.parse(body, call.is_json, call.address)
        if match_id := getattr(request, "match_id", ""):
            facts["match_id"] = match_id[:16]
        return caller, request

    async def _receive(self, receive: Receive, caller: Caller, credential: str) -> bytes:
        """gRPC tells a request's size only when it has all of it, so few may arrive at once.

        The holders of different tokens at one address take turns.
        """
        with await self._context.receiving_slots.take(caller.identity, credential):
            if not isinstance(body := await receive(), bytes):
                raise bad_request("request", "is missing")
            if len(body) > FREE_BYTES:
                # Or several large ones would be copied in every turn of the event loop.
                async with self._context.parsing_slots.hold(caller.identity):
                    await asyncio.sleep(len(body) / _RECEIVED_BYTES_A_SECOND)
            return body

    async def _parse_each(
        self, receive: Receive, address: str, memory: RequestMemory
    ) -> AsyncIterator[Message]:
        while isinstance(body := await receive(), bytes):
            if len(body) < FREE_BYTES:
                yield self.parser.from_binary(body)
            else:
                memory.grow_to(len(body))
                yield await self.parse(body, False, address)


def serialized(response: Response) -> bytes:
    return response if isinstance(response, bytes) else response.SerializeToString()


def error_info(refusal: Refusal) -> error_details_pb2.ErrorInfo:
    return error_details_pb2.ErrorInfo(
        reason=refusal.reason.name, domain="cardhall", metadata=refusal.parameters
    )
