"""Native gRPC, with health checks and reflection."""

import asyncio

from cardhall.service.api.context import ApiContext
from cardhall.service.api.routes import Route
from cardhall.service.settings import Settings
from cardhall.service.transports.addresses import ClientAddresses
from cardhall.service.transports.calls import Method
from cardhall.service.transports.grpc.calls import Endpoint, GrpcCalls
from cardhall.service.transports.grpc.http2 import Http2Connection
from cardhall.service.transports.grpc.standard_services import StandardServices
from cardhall.service.transports.port import Port


class GrpcPort(Port):
    name = "gRPC"
    flag = "--port"
    protocol = "h2"

    def __init__(
        self,
        context: ApiContext,
        routes: list[Route],
        settings: Settings,
        addresses: ClientAddresses,
        most_connections: int,
    ) -> None:
        super().__init__(context, settings, most_connections)
        endpoints = {}
        for method in (Method(context, route) for route in routes):
            streams = method.descriptor.server_streaming
            endpoints[method.path] = Endpoint(method.stream if streams else method.answer, streams)
        services = {route.method.containing_service.full_name: None for route in routes}
        standard = StandardServices(context, list(services))
        self.health = standard.health
        self._calls = GrpcCalls(context, addresses, endpoints | standard.endpoints())

    def new_connection(self, host: str) -> Http2Connection:
        return Http2Connection(self.connections, host, self._calls.start)

    def answering_tasks(self) -> set[asyncio.Task[None]]:
        return self._calls.tasks
