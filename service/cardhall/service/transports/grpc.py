"""Native gRPC, with health checks and reflection."""

from collections.abc import AsyncIterator, Callable
from contextlib import aclosing
from typing import Any, Final, NoReturn

import grpc
from google.protobuf import message_factory
from google.protobuf.message import DecodeError, Message
from google.rpc import error_details_pb2, status_pb2
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from cardhall.service.access.callers import Caller
from cardhall.service.api.backend import Backend
from cardhall.service.api.routes import Route, answering
from cardhall.service.errors import Refusal, bad_request

Context = grpc.aio.ServicerContext[Any, Any]

_OPTIONS: Final = [
    ("grpc.so_reuseport", 0),  # Or two servers would silently share a port.
    # Notice clients that vanished, and put up with those that ping often.
    ("grpc.keepalive_time_ms", 60_000),
    ("grpc.keepalive_timeout_ms", 20_000),
    ("grpc.keepalive_permit_without_calls", 1),
    ("grpc.http2.min_ping_interval_without_data_ms", 1_000),
    ("grpc.http2.max_pings_without_data", 0),
    # A burst of calls waits its turn. The defaults cancel calls once a thousand are waiting.
    ("grpc.server.max_pending_requests", 50_000),
    ("grpc.server.max_pending_requests_hard_limit", 100_000),
]


class GrpcTransport:
    def __init__(self, backend: Backend, routes: list[Route]) -> None:
        size = ("grpc.max_receive_message_length", backend.limits.message_bytes)
        self._server = grpc.aio.server(options=[*_OPTIONS, size])
        services: dict[str, dict[str, grpc.RpcMethodHandler[Any, Any]]] = {}
        for route in routes:
            methods = services.setdefault(route.method.containing_service.full_name, {})
            methods[route.method.name] = _Method(backend, route).handler()
        self._server.add_generic_rpc_handlers(
            [grpc.method_handlers_generic_handler(*service) for service in services.items()]
        )
        self._services = list(services)
        self._health: Any = health.aio.HealthServicer()
        self._serving: bool | None = None
        health_pb2_grpc.add_HealthServicer_to_server(self._health, self._server)
        names = [*services, health.SERVICE_NAME, reflection.SERVICE_NAME]
        reflection.enable_server_reflection(names, self._server)

    async def start(self, address: str, key_and_chain: tuple[bytes, bytes] | None) -> int:
        """The port. Raises RuntimeError if it cannot be had."""
        if key_and_chain is None:
            port = self._server.add_insecure_port(address)
        else:
            port = self._server.add_secure_port(
                address, grpc.ssl_server_credentials([key_and_chain])
            )
        await self._server.start()
        return port

    async def report_health(self, serving: bool) -> None:
        if serving != self._serving:
            self._serving = serving
            answer = health_pb2.HealthCheckResponse
            for service in ("", *self._services):
                await self._health.set(service, answer.SERVING if serving else answer.NOT_SERVING)

    async def stop(self, grace_seconds: float) -> None:
        await self._server.stop(grace_seconds)


class _Method:
    def __init__(self, backend: Backend, route: Route) -> None:
        self._backend = backend
        self._method = route.method
        self._handle = route.handler
        self._request_type = message_factory.GetMessageClass(route.method.input_type)

    def handler(self) -> "grpc.RpcMethodHandler[Any, Any]":
        # Requests arrive as bytes, so that one that does not parse is refused like any bad input.
        serialize: Callable[[Message], bytes] = lambda message: message.SerializeToString()  # noqa: E731
        if self._method.client_streaming:
            return grpc.stream_stream_rpc_method_handler(self._stream, None, serialize)
        if self._method.server_streaming:
            return grpc.unary_stream_rpc_method_handler(self._stream, None, serialize)
        return grpc.unary_unary_rpc_method_handler(self._unary, None, serialize)

    async def _unary(self, body: bytes, context: Context) -> Message:
        try:
            with answering(self._backend, self._method.name) as facts:
                caller = await self._caller(context)
                response: Message = await self._handle(caller, self._parse(body, facts))
                return response
        except Refusal as refusal:
            await _abort(context, refusal)

    async def _stream(self, body: Any, context: Context) -> None:
        backend = self._backend
        try:
            with answering(backend, self._method.name) as facts:
                caller = await self._caller(context)
                many = self._method.client_streaming
                request = self._parse_each(body) if many else self._parse(body, facts)
                with backend.streams.open(caller) as stream:
                    async with aclosing(self._handle(caller, request)) as responses:
                        async for response in responses:
                            stream.sending_since = backend.clock.now()
                            if not await _send(context, response):
                                return
                            stream.sending_since = None
        except Refusal as refusal:
            await _abort(context, refusal)

    async def _caller(self, context: Context) -> Caller:
        metadata: Any = context.invocation_metadata() or ()
        authorization = next((value for key, value in metadata if key == "authorization"), None)
        address = context.peer().rpartition(":")[0]
        return await self._backend.gate.identify(authorization, address)

    def _parse(self, body: bytes | None, facts: dict[str, str]) -> Message:
        try:
            request = self._request_type.FromString(body or b"")
        except DecodeError:
            raise bad_request("request", f"is not a valid {self._request_type.__name__}") from None
        if match_id := getattr(request, "match_id", ""):
            facts["match_id"] = match_id[:16]
        return request

    async def _parse_each(self, bodies: AsyncIterator[bytes]) -> AsyncIterator[Message]:
        async for body in bodies:
            yield self._parse(body, {})


async def _send(context: Context, response: Message) -> bool:
    """False if the client has gone."""
    try:
        await context.write(response)
    except grpc.aio.InternalError:
        return False
    return True


async def _abort(context: Context, refusal: Refusal) -> NoReturn:
    status = status_pb2.Status(code=refusal.reason.status.value[0], message=refusal.message)
    status.details.add().Pack(
        error_details_pb2.ErrorInfo(
            reason=refusal.reason.name, domain="cardhall", metadata=refusal.parameters
        )
    )
    details = (("grpc-status-details-bin", status.SerializeToString()),)
    await context.abort(refusal.reason.status, refusal.message, details)
