"""gRPC's health checks and reflection, which anybody may call, within the limits of any caller."""

from collections.abc import AsyncGenerator, AsyncIterator, Callable, Sequence
from contextlib import aclosing
from functools import partial
from typing import Any, Final

from google.protobuf.message import DecodeError, Message
from grpc import StatusCode
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_reflection.v1alpha.reflection_pb2 import ServerReflectionRequest

from cardhall.match.refusals import bad_request
from cardhall.service.api.context import ApiContext
from cardhall.service.api.resources.streams import shutting_down
from cardhall.service.transports.calls import Call, Send
from cardhall.service.transports.grpc.calls import BareStatus, Endpoint
from cardhall.service.transports.grpc.health import Health
from cardhall.service.transports.grpc.reflection import REFLECTION_SERVICES, reflector

_HEALTH_SERVICE: Final = "grpc.health.v1.Health"
_MOST_BYTES: Final = 2**12  # Of a request, which holds a name or two.


class StandardServices:
    def __init__(self, context: ApiContext, services: Sequence[str]) -> None:
        self.health = Health(services)
        self._context = context
        self._reflect = reflector([*services, _HEALTH_SERVICE])

    def endpoints(self) -> dict[str, Endpoint]:
        """By path."""
        watch = Endpoint(partial(self._stream, HealthCheckRequest, self._watch), is_stream=True)
        reflect = Endpoint(partial(self._stream, ServerReflectionRequest, self._reflect), True)
        return {
            f"/{_HEALTH_SERVICE}/Check": Endpoint(self._check, is_stream=False),
            f"/{_HEALTH_SERVICE}/Watch": watch,
            **{f"/{name}/ServerReflectionInfo": reflect for name in REFLECTION_SERVICES},
        }

    async def _check(self, call: Call) -> HealthCheckResponse:
        request = await _first(_requests(HealthCheckRequest, call))
        response = self.health.check(request.service)
        if response.status == HealthCheckResponse.SERVICE_UNKNOWN:
            raise BareStatus(StatusCode.NOT_FOUND, "there is no such service")
        return response

    async def _watch(self, requests: AsyncGenerator[Any, None]) -> AsyncGenerator[Message, None]:
        async for response in self.health.watch((await _first(requests)).service):
            yield response

    async def _stream(
        self,
        request_type: type[Message],
        answer: Callable[[AsyncGenerator[Any, None]], AsyncIterator[Message]],
        call: Call,
        send: Send,
    ) -> None:
        context = self._context
        caller = await context.authenticator.identify(None, call.address)
        if context.runtime.closing:
            raise shutting_down()
        with context.streams.open(caller) as stream:
            async for response in answer(_requests(request_type, call)):
                stream.sending_since = context.clock.now()
                if not await send(response):
                    return
                stream.sending_since = None


async def _requests(kind: type[Message], call: Call) -> AsyncGenerator[Any, None]:
    assert call.receive is not None
    while (body := await call.receive(call.address)) is not None:
        if len(body) > _MOST_BYTES:
            raise bad_request("request", f"may have {_MOST_BYTES} bytes at most")
        try:
            request = kind.FromString(body)
        except DecodeError:
            raise bad_request("request", f"is not a valid {kind.__name__}") from None
        yield request


async def _first(requests: AsyncGenerator[Any, None]) -> Any:
    async with aclosing(requests):
        if (request := await anext(requests, None)) is None:
            raise bad_request("request", "is missing")
        return request
