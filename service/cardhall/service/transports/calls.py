"""Answering a call, in the same way whichever transport carried it."""

from collections.abc import Awaitable, Callable
from contextlib import aclosing
from dataclasses import dataclass
from typing import Any, TypeAlias

from google.protobuf import message_factory
from google.protobuf.message import DecodeError, Message
from google.rpc import error_details_pb2

from cardhall.service.access.callers import Caller
from cardhall.service.api.backend import Backend
from cardhall.service.api.routes import Route, answering
from cardhall.service.errors import Refusal, bad_request

# Takes a response, which may be serialized. False if the client has gone.
Send: TypeAlias = Callable[[Message | bytes], Awaitable[bool]]


@dataclass(slots=True)
class Call:
    authorization: str | None
    peer: str  # As "host:port".
    # Gives the request, or a stream of them. It runs once the caller is known, and may refuse.
    read: Callable[[], Awaitable[Any]]


class Method:
    def __init__(self, backend: Backend, route: Route) -> None:
        self.descriptor = route.method
        self.request_type = message_factory.GetMessageClass(route.method.input_type)
        self.response_type = message_factory.GetMessageClass(route.method.output_type)
        self._backend = backend
        self._handle = route.handler

    async def answer(self, call: Call) -> Message:
        """Raises nothing but a Refusal."""
        with answering(self._backend, self.descriptor.name) as facts:
            response: Message = await self._handle(*await self._admit(call, facts))
            return response

    async def stream(self, call: Call, send: Send) -> None:
        """Raises nothing but a Refusal. Cutting the stream off interrupts the current task."""
        backend = self._backend
        with answering(backend, self.descriptor.name) as facts:
            caller, request = await self._admit(call, facts)
            with backend.streams.open(caller) as stream:
                async with aclosing(self._handle(caller, request)) as responses:
                    async for response in responses:
                        stream.sending_since = backend.clock.now()
                        if not await send(response):
                            return
                        stream.sending_since = None

    async def from_binary(self, body: bytes | None) -> Message:
        try:
            return self.request_type.FromString(body or b"")
        except DecodeError:
            raise bad_request("request", f"is not a valid {self.request_type.__name__}") from None

    async def _admit(self, call: Call, facts: dict[str, str]) -> tuple[Caller, Any]:
        caller = await self._backend.gate.identify(call.authorization, _host_of(call.peer))
        request = await call.read()
        if match_id := getattr(request, "match_id", ""):
            facts["match_id"] = match_id[:16]
        return caller, request


def error_info(refusal: Refusal) -> error_details_pb2.ErrorInfo:
    return error_details_pb2.ErrorInfo(
        reason=refusal.reason.name, domain="cardhall", metadata=refusal.parameters
    )


def _host_of(peer: str) -> str:
    """One spelling for each address, so that a caller has one allowance on both ports."""
    return peer.rpartition(":")[0].strip("[]").removeprefix("::ffff:")
