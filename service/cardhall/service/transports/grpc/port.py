"""Native gRPC, with health checks and reflection."""

import asyncio
from contextlib import suppress
from typing import Any, Final

import grpc

from cardhall.service.api.context import ApiContext
from cardhall.service.api.routes import Route
from cardhall.service.transports.addresses import ClientAddresses
from cardhall.service.transports.calls import Method
from cardhall.service.transports.grpc.calls import GrpcCalls
from cardhall.service.transports.grpc.connections import WINDOW_BYTES, GrpcConnections
from cardhall.service.transports.grpc.standard_services import StandardServices
from cardhall.service.transports.open_files import count_open_files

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
    ("grpc.http2.lookahead_bytes", WINDOW_BYTES),
    ("grpc.http2.settings_timeout", 10_000),  # Until it agrees, a client has a larger window.
    # Or it would inflate any number of small messages into large ones. calls.py does it in turn.
    ("grpc.per_message_decompression", 0),
    ("grpc.compression_enabled_algorithms_bitset", 1 | 1 << grpc.Compression.Gzip),
    # A burst of calls waits its turn, at 16 KB each, so all the queues together may take 360 MB.
    # The defaults cancel calls once a thousand are waiting.
    ("grpc.server.max_pending_requests", 2_500),
    ("grpc.server.max_pending_requests_hard_limit", 2_500),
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
        self.connections = GrpcConnections(context)
        calls = GrpcCalls(addresses, self.connections)
        services: dict[str, dict[str, grpc.RpcMethodHandler[Any, Any]]] = {}
        for route in routes:
            method, kind = Method(context, route), route.method
            services.setdefault(kind.containing_service.full_name, {})[kind.name] = (
                calls.stream(method.stream, kind.client_streaming)
                if kind.server_streaming
                else calls.unary(method.answer)
            )
        standard = StandardServices(context, list(services))
        services |= standard.handlers(calls)
        for name, methods in services.items():
            apart = {each: methods[each] for each in WITH_OWN_QUEUE.intersection(methods)}
            self._server.add_registered_method_handlers(name, apart)
            shared = grpc.method_handlers_generic_handler(name, methods)
            self._server.add_generic_rpc_handlers([shared])
        self._health = standard.health
        self._log = context.runtime.log
        self._most_connections = most_connections
        self._sweeps = 0

    async def start(self, address: str, key_and_chain: tuple[bytes, bytes] | None) -> int:
        """The port. Raises RuntimeError if it cannot be had."""
        if key_and_chain is None:
            port = self._server.add_insecure_port(address)
        else:
            port = self._server.add_secure_port(
                address, grpc.ssl_server_credentials([key_and_chain])
            )
        await self._server.start()
        self.connections.port = port
        self.measuring = asyncio.create_task(self.connections.watch())
        return port

    async def report_health(self, serving: bool) -> None:
        self._health.report(serving)

    def warn_if_full(self, http_connections: int) -> None:
        """Call it once a second. gRPC does not count its connections, so this counts files."""
        self._sweeps += 1
        most = self._most_connections
        if not self._sweeps % _COUNT_SECONDS and count_open_files() - http_connections >= most:
            self._log.warning(
                "the gRPC port is full or nearly; raise the open-file limit", most_connections=most
            )

    async def stop(self, grace_seconds: float) -> None:
        try:
            await self._server.stop(grace_seconds)
        finally:
            self.measuring.cancel()
            with suppress(asyncio.CancelledError):
                await self.measuring
