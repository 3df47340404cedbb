"""Native gRPC, with health checks and reflection."""

from collections.abc import AsyncIterator
from functools import lru_cache, partial
from typing import Any, Final, NoReturn
from urllib.parse import unquote

import grpc
from google.protobuf.message import Message
from google.rpc import status_pb2
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from cardhall.service.api.backend import Backend
from cardhall.service.api.routes import Route
from cardhall.service.errors import Refusal
from cardhall.service.transports.calls import Call, Method, error_info

Context = grpc.aio.ServicerContext[Any, Any]

_OPTIONS: Final = [
    ("grpc.so_reuseport", 0),  # Or two servers would silently share a port.
    ("grpc.enable_channelz", 0),  # It would keep counts for every call that nobody reads.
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
            methods[route.method.name] = _Handler(Method(backend, route)).for_grpc()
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


class _Handler:
    def __init__(self, method: Method) -> None:
        self._method = method
        many = method.descriptor.client_streaming
        self._parse = self._parse_lazily if many else method.from_binary

    def for_grpc(self) -> "grpc.RpcMethodHandler[Any, Any]":
        # Requests arrive as bytes, so that one that does not parse is refused like any bad input.
        if self._method.descriptor.client_streaming:
            return grpc.stream_stream_rpc_method_handler(self._stream, None, _serialize)
        if self._method.descriptor.server_streaming:
            return grpc.unary_stream_rpc_method_handler(self._stream, None, _serialize)
        return grpc.unary_unary_rpc_method_handler(self._unary, None, _serialize)

    async def _unary(self, body: bytes, context: Context) -> Message:
        try:
            return await self._method.answer(self._call(body, context))
        except Refusal as refusal:
            await _abort(context, refusal)

    async def _stream(self, body: Any, context: Context) -> None:
        try:
            await self._method.stream(self._call(body, context), partial(_send, context))
        except Refusal as refusal:
            await _abort(context, refusal)

    def _call(self, body: Any, context: Context) -> Call:
        metadata: Any = context.invocation_metadata() or ()
        authorization = None
        for key, value in metadata:
            if key == "authorization":
                authorization = value
                break
        peer = _address_of(context.peer())
        return Call(authorization, peer, partial(self._parse, body))

    async def _parse_lazily(self, bodies: AsyncIterator[bytes]) -> AsyncIterator[Message]:
        return (await self._method.from_binary(body) async for body in bodies)


@lru_cache(1024)
def _address_of(peer: str) -> str:
    return unquote(peer.partition(":")[2])  # It comes as "ipv6:%5B::1%5D:40000".


def _serialize(response: Message | bytes) -> bytes:
    return response if isinstance(response, bytes) else response.SerializeToString()


async def _send(context: Context, response: Message | bytes) -> bool:
    """False if the client has gone."""
    try:
        await context.write(response)
    except grpc.aio.InternalError:
        return False
    return True


async def _abort(context: Context, refusal: Refusal) -> NoReturn:
    status = status_pb2.Status(code=refusal.reason.status.value[0], message=refusal.message)
    status.details.add().Pack(error_info(refusal))
    details = (("grpc-status-details-bin", status.SerializeToString()),)
    await context.abort(refusal.reason.status, refusal.message, details)
