"""A whole server: its parts put together, started, swept and stopped."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack, suppress
from typing import TYPE_CHECKING, Final, Self

from cardhall.service.access.callers import Gate
from cardhall.service.access.keys import Keyring
from cardhall.service.access.tokens import Tokens
from cardhall.service.api.backend import Backend
from cardhall.service.api.routes import Extension, routes
from cardhall.service.clock import SECOND, Clock, SystemClock, Timer
from cardhall.service.errors import StartupError
from cardhall.service.hall.house import House
from cardhall.service.logger import Logger, make_logger
from cardhall.service.settings import Settings
from cardhall.service.store import Store, StoreError, open_store, without_password
from cardhall.service.transports.grpc import GrpcTransport

if TYPE_CHECKING:
    from cardhall.service.transports.http import HttpTransport

_DRAIN_SECONDS: Final = 5


class Server:
    """Runs inside `async with`, which raises StartupError if it cannot start."""

    address: str
    http_address: str | None = None
    backend: Backend

    def __init__(
        self,
        settings: Settings,
        *,
        log: Logger | None = None,
        clock: Clock | None = None,
        store: Store | None = None,
        extensions: Sequence[Callable[[Backend], Extension]] = (),
    ) -> None:
        self._settings = settings
        self._log = log or make_logger()
        self._clock = clock
        self._store = store
        self._make_extensions = extensions
        self._http: HttpTransport | None = None
        self._next_sweep: Timer | None = None
        self._closers = AsyncExitStack()

    async def __aenter__(self) -> Self:
        async with AsyncExitStack() as closers:
            try:
                await self._start(closers)
            except StoreError as error:
                db = without_password(self._settings.db)
                raise StartupError(f"cannot use the database {db}: {error.cause}") from None
            self._closers = closers.pop_all()
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self._closers.aclose()

    async def _start(self, closers: AsyncExitStack) -> None:
        settings = self._settings
        tls = settings.tls_key_and_chain()
        settings.check_port(settings.port, "--port")
        if settings.http_port is not None:
            settings.check_port(settings.http_port, "--http-port")

        store = self._store or await open_store(settings.db)
        closers.push_async_callback(store.close)
        clock = self._clock or (store.peers.clock if store.peers else SystemClock())
        house = House(store, clock, settings.limits, self._log)
        closers.push_async_callback(house.workers.close)
        closers.push_async_callback(house.tasks.settle)
        self.backend = Backend(house, await self._gate(store))
        await house.uptime.start()

        self._extensions = [make(self.backend) for make in self._make_extensions]
        served = routes(self.backend, self._extensions)
        self._grpc = GrpcTransport(self.backend, served)
        try:
            self.address = settings.address(
                await self._grpc.start(settings.address(settings.port), tls)
            )
        except RuntimeError:
            raise StartupError(f"cannot listen on {settings.address(settings.port)}") from None
        closers.push_async_callback(self._drain)
        if settings.http_port is not None:
            # Only now, since the private server of a command has no HTTP and should start fast.
            from cardhall.service.transports.http import HttpTransport

            http = HttpTransport(self.backend, served, settings)
            self.http_address = settings.address(await http.start(settings.http_port))
            self._http = http
        await self._sweep()

    async def _gate(self, store: Store) -> Gate:
        settings, keyring = self._settings, Keyring(store)
        await keyring.refresh()
        loopback = settings.is_loopback()
        if not (loopback or settings.open_to_all or keyring.any_valid):
            raise StartupError(
                f"refusing to serve on {settings.host} with no API key: make one with "
                "`cardhall keys create NAME`, or pass --open to let anybody in"
            )
        return Gate(Tokens(store.signing_key), keyring, loopback, settings.open_to_all)

    async def _sweep(self) -> None:
        """Everything that is done once a second."""
        backend, house = self.backend, self.backend.house
        try:
            await backend.hall.sweep()
            with suppress(StoreError):
                await backend.gate.keyring.refresh()
            for extension in self._extensions:
                with suppress(StoreError):
                    await extension.sweep()
            backend.streams.sweep(backend.gate.keyring.is_valid)
            backend.creations.forget_idle(house.clock.now())
            backend.uploads.forget_idle(house.clock.now())
            house.metrics.matches_in_memory.set(len(backend.hall))
            house.metrics.open_streams.set(len(backend.streams))
            house.metrics.store_healthy.set(house.store.healthy)
            await self._grpc.report_health(house.store.healthy and not house.closing)
        finally:
            if not house.closing:
                self._next_sweep = house.clock.call_at(
                    house.clock.now() + SECOND, lambda: house.tasks.spawn(self._sweep())
                )

    async def _drain(self) -> None:
        """Let calls under way finish, and end streams so that their clients resume."""
        house = self.backend.house
        house.closing = True
        if self._next_sweep is not None:
            self._next_sweep.cancel()
        await self._grpc.report_health(False)
        with suppress(StoreError):
            await house.uptime.beat()
        self.backend.streams.cut_all()
        await asyncio.gather(
            *(port.stop(_DRAIN_SECONDS) for port in (self._grpc, self._http) if port is not None)
        )
