"""The HTTP port, which serves Prometheus metrics."""

import asyncio
from pathlib import Path

from prometheus_client import CollectorRegistry, start_http_server


class MonitoringPort:
    def __init__(
        self,
        registry: CollectorRegistry,
        host: str,
        port: int,
        chain: Path | None,
        key: Path | None,
    ) -> None:
        """Raises OSError if the port cannot be had."""
        certfile, keyfile = (None if path is None else str(path) for path in (chain, key))
        self._server, _ = start_http_server(port, host, registry, certfile, keyfile)
        self.port = self._server.server_port

    async def stop(self) -> None:
        await asyncio.to_thread(self._server.shutdown)
        self._server.server_close()
