"""Running the site on uvicorn, in the server's own event loop."""

import asyncio
import logging
import socket
from contextlib import nullcontext
from typing import Any, Final

import uvicorn

from cardhall.service.api.backend import Backend
from cardhall.service.api.routes import Route
from cardhall.service.settings import Settings
from cardhall.service.transports.http.site import Site

# The site logs its own faults. Without a handler, uvicorn would add plain lines to a JSON log.
logging.getLogger("uvicorn.error").addHandler(logging.NullHandler())

# A watch may rightly be silent for hours, so only the kernel's probes can show that a client has
# gone. Connections inherit these from the listener, on systems that have them.
_TCP_OPTIONS: Final = {
    "TCP_NODELAY": 1,
    "TCP_KEEPIDLE": 60,
    "TCP_KEEPINTVL": 10,
    "TCP_KEEPCNT": 3,
    "TCP_USER_TIMEOUT": 90_000,
}


class HttpTransport:
    def __init__(self, backend: Backend, routes: list[Route], settings: Settings) -> None:
        self._settings = settings
        config = uvicorn.Config(
            Site(backend, routes, settings),
            interface="asgi3",
            http="h11",
            ws="none",
            lifespan="off",
            log_config=None,
            access_log=False,
            server_header=False,
            proxy_headers=False,  # Or a caller could choose the address that limits count against.
            timeout_keep_alive=75,
            ssl_certfile=settings.tls_cert,
            ssl_keyfile=settings.tls_key,
        )
        self._server = _Uvicorn(config)

    async def start(self, port: int) -> int:
        """The port. Raises StartupError if it cannot be had."""
        self._server.config.load()
        listeners = self._settings.listen(port, "--http-port")
        for listener in listeners:
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
            for name, value in _TCP_OPTIONS.items():
                if hasattr(socket, name):
                    listener.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)
        self._serving = asyncio.create_task(self._server.serve(listeners))
        return int(listeners[0].getsockname()[1])

    async def stop(self, grace_seconds: float) -> None:
        self._server.should_exit = True
        await asyncio.wait([self._serving], timeout=grace_seconds)
        for connection in list(self._server.server_state.connections):
            connection.transport.abort()
        await self._serving


class _Uvicorn(uvicorn.Server):
    def capture_signals(self) -> Any:
        """Signals belong to whoever runs the server."""
        return nullcontext()
