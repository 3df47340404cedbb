"""The HTTP port's parts, put together."""

import asyncio
import logging
from typing import Any

import uvicorn

from cardhall.service.api.context import ApiContext
from cardhall.service.api.routes import Route
from cardhall.service.settings import Settings
from cardhall.service.transports.addresses import ClientAddresses
from cardhall.service.transports.calls import Method
from cardhall.service.transports.http.application import make_application
from cardhall.service.transports.http.origins import Origins
from cardhall.service.transports.http.play_socket import PlaySockets
from cardhall.service.transports.http.protocol import KEEP_ALIVE_SECONDS, Answering, HttpConnection
from cardhall.service.transports.http.rpc import RpcApplication
from cardhall.service.transports.port import Port

# The application logs its own faults. With no handler, uvicorn would add plain lines to a JSON log.
logging.getLogger("uvicorn.error").addHandler(logging.NullHandler())


class HttpPort(Port):
    name = "HTTP"
    flag = "--http-port"
    protocol = "http/1.1"

    def __init__(
        self,
        context: ApiContext,
        routes: list[Route],
        settings: Settings,
        addresses: ClientAddresses,
        most_connections: int,
    ) -> None:
        super().__init__(context, settings, most_connections)
        methods, origins = [Method(context, route) for route in routes], Origins(settings)
        play = next(method for method in methods if method.name == "Play")
        self._rpc = RpcApplication(context, methods, addresses)
        self._sockets = PlaySockets(context, play, origins, addresses, self.connections)
        application = make_application(context.runtime, self._rpc, origins, settings.web_folder)
        self._answering = Answering(application)
        config = uvicorn.Config(
            self._answering,
            interface="asgi3",
            http="httptools",
            ws="none",
            lifespan="off",
            log_config=None,
            access_log=False,
            proxy_headers=False,  # ClientAddresses reads them, for both ports.
            timeout_keep_alive=KEEP_ALIVE_SECONDS,
        )
        config.load()
        self._uvicorn = uvicorn.Server(config)  # It never runs, since the port accepts for it.

    def new_connection(self, host: str) -> HttpConnection:
        return HttpConnection(self._uvicorn, self.connections, self._sockets, host)

    def answering_tasks(self) -> list[asyncio.Task[Any]]:
        return [*self._answering.tasks, *self._sockets.tasks]

    async def sweep(self) -> None:
        self._rpc.send_heartbeats()
        await super().sweep()
