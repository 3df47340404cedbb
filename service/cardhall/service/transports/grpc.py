"""Native gRPC, with health checks and reflection."""

from functools import lru_cache, partial
from typing import Any, Final
from urllib.parse import unquote

import grpc
from google.rpc import status_pb2
from grpc_health.v1 import health, health_pb2, health_pb2_grpc

from cardhall.match.refusals import Refusal
from cardhall.service.api.context import ApiContext
from cardhall.service.api.routes import Route
from cardhall.service.transports.addresses import ClientAddresses
from cardhall.service.transports.calls import Call, Method, Response, error_info, serialized
from cardhall.service.transports.open_files import count_open_files
from cardhall.service.transports.reflection import add_reflection

RpcContext = grpc.aio.ServicerContext[Any, Any]

# The other methods share one queue, in which a burst of one delays them all. grpcio visits every
# queue for each call, so a queue for each method would add an eighth to a unary move's CPU.
WITH_OWN_QUEUE: Final = frozenset(
    {"Play", "SubmitMove", "WatchMatch"}  # Play must not wait behind anything else,
    | {"GetLog", "GetPosition", "ImportLogs", "OpenLogFile", "ReplayLog"}  # and these are slow.
)

_COUNT_SECONDS: Final = 4
_OPTIONS: Final = [
    ("grpc.so_reuseport", 0),  # Or two servers would silently share a port.
    ("grpc.enable_channelz", 0),  # It would keep counts for every call that nobody reads.
    # Notice clients that vanished, and put up with those that ping often.
    ("grpc.keepalive_time_ms", 60_000),
    ("grpc.keepalive_timeout_ms", 20_000),
    ("grpc.keepalive_permit_without_calls", 1),
    ("grpc.http2.min_ping_interval_without_data_ms", 1_000),
    ("grpc.http2.max_pings_without_data", 0),
    ("grpc.server_handshake_timeout_ms", 5_000),  # Drops connections that never speak.
    # Or gRPC would take in whole requests for which the server has no room yet.
    ("grpc.http2.bdp_probe", 0),
    # A burst of calls waits its turn. The defaults cancel calls once a thousand are waiting.
    ("grpc.server.max_pending_requests", 50_000),
    ("grpc.server.max_pending_requests_hard_limit", 100_000),
]


class GrpcTransport:
    def __init__(
        self,
        context: ApiContext,
        routes: list[Route],
        addresses: ClientAddresses,
        most_connections: int,
    ) -> None:
        limits = [
            ("grpc.max_receive_message_length", context.limits.message_bytes),
            ("grpc.max_allowed_incoming_connections", most_connections),
        ]
        self._server = grpc.aio.server(options=[*_OPTIONS, *limits])
        services: dict[str, dict[str, grpc.RpcMethodHandler[Any, Any]]] = {}
        for route in routes:
            methods = services.setdefault(route.method.containing_service.full_name, {})
            methods[route.method.name] = _Handler(Method(context, route), addresses).for_grpc()
        for name, methods in services.items():
            apart = {method: methods[method] for method in WITH_OWN_QUEUE.intersection(methods)}
            self._server.add_registered_method_handlers(name, apart)
            shared = grpc.method_handlers_generic_handler(name, methods)
            self._server.add_generic_rpc_handlers([shared])
        self._services = list(services)
        self._health: Any = health.aio.HealthServicer()
        self._log = context.runtime.log
        self._most_connections = most_connections
        self._sweeps = 0
        self._serving: bool | None = None
        health_pb2_grpc.add_HealthServicer_to_server(self._health, self._server)
        add_reflection(self._server, [*services, health.SERVICE_NAME])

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

    def warn_if_full(self, http_connections: int) -> None:
        """Call it once a second. gRPC does not count its connections, so this counts files."""
        self._sweeps += 1
        most = self._most_connections
        if not self._sweeps % _COUNT_SECONDS and count_open_files() - http_connections >= most:
            self._log.warning(
                "the gRPC port is full or nearly; raise the open-file limit", most_connections=most
            )

    async def stop(self, grace_seconds: float) -> None:
        await self._server.stop(grace_seconds)


class _Handler:
    def __init__(self, method: Method, addresses: ClientAddresses) -> None:
        self._method = method
        self._addresses = addresses

    def for_grpc(self) -> "grpc.RpcMethodHandler[Any, Any]":
        """Every method is declared to take a stream of bytes. So its request is received only
        once the caller is known, and one that does not parse is refused like any bad input."""
        if self._method.descriptor.server_streaming:
            return grpc.stream_stream_rpc_method_handler(self._stream, None, serialized)
        return grpc.stream_unary_rpc_method_handler(self._unary, None, serialized)

    async def _unary(self, _: object, rpc: RpcContext) -> Response:
        try:
            return await self._method.answer(self._call(rpc))
        except Refusal as refusal:
            status = _status_for(refusal)
        return await rpc.abort(*status)

    async def _stream(self, _: object, rpc: RpcContext) -> None:
        try:
            await self._method.stream(self._call(rpc), partial(_send, rpc))
            return
        except Refusal as refusal:
            status = _status_for(refusal)
        await rpc.abort(*status)

    def _call(self, rpc: RpcContext) -> Call:
        metadata: Any = rpc.invocation_metadata() or ()
        authorization, forwarded_for = None, []
        for key, value in metadata:
            if key == "authorization" and authorization is None:
                authorization = value
            elif key == "x-forwarded-for":
                forwarded_for.append(value)
        address = self._addresses.of(_host_of(rpc.peer()), ",".join(forwarded_for))
        # gRPC's iterator over the requests would keep the last one in memory until a collection.
        return Call(authorization, address, receive=rpc.read)


@lru_cache(1024)
def _host_of(peer: str) -> str:
    """It comes as "ipv6:%5B::1%5D:40000"."""
    return unquote(peer.partition(":")[2]).rpartition(":")[0]


async def _send(rpc: RpcContext, response: Response) -> bool:
    """False if the client has gone."""
    try:
        await rpc.write(response)
    except grpc.aio.InternalError:
        return False
    return True


def _status_for(refusal: Refusal) -> tuple[grpc.StatusCode, str, tuple[tuple[str, bytes]]]:
    """For rpc.abort(). Called in an `except` block, that would keep the request in a cycle."""
    status = status_pb2.Status(code=refusal.reason.status.value[0], message=refusal.message)
    status.details.add().Pack(error_info(refusal))
    details = (("grpc-status-details-bin", status.SerializeToString()),)
    return refusal.reason.status, refusal.message, details
