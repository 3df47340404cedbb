"""The gRPC health service. grpcio's own lets one watcher that is not reading block it."""

import asyncio
from collections.abc import AsyncGenerator, Collection
from typing import Any

from grpc_health.v1.health_pb2 import HealthCheckResponse


class Health:
    def __init__(self, services: Collection[str]) -> None:
        self._services = {"", *services}
        self._status: Any = HealthCheckResponse.NOT_SERVING
        self._changed = asyncio.Event()

    def report(self, serving: bool) -> None:
        status = HealthCheckResponse.SERVING if serving else HealthCheckResponse.NOT_SERVING
        if status != self._status:
            self._status = status
            self._changed.set()
            self._changed = asyncio.Event()

    def check(self, service: str) -> HealthCheckResponse:
        is_known = service in self._services
        return HealthCheckResponse(status=self._status if is_known else "SERVICE_UNKNOWN")

    async def watch(self, service: str) -> AsyncGenerator[HealthCheckResponse, None]:
        last = None
        while True:
            changed, response = self._changed, self.check(service)
            if response != last:
                last = response
                yield response
            await changed.wait()
