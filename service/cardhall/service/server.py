"""A whole server: its parts put together, started, swept and stopped."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack, suppress
from typing import TYPE_CHECKING, Final, Self

from cardhall.engine import BadGame
from cardhall.engine.registry import load_failures
from cardhall.match.milliseconds import SECOND
from cardhall.service.access.callers import Authenticator
from cardhall.service.access.keys import Keyring
from cardhall.service.access.local_keys import local_key
from cardhall.service.access.tokens import Tokens
from cardhall.service.api.context import ApiContext
from cardhall.service.api.routes import Extension, routes
from cardhall.service.clock import Clock, SystemClock, Timer
from cardhall.service.errors import StartupError
from cardhall.service.logger import Logger, make_logger
from cardhall.service.retention import Retention
from cardhall.service.runtime.context import Runtime
from cardhall.service.runtime.uptime import LONGEST_SILENCE
from cardhall.service.settings import Settings
from cardhall.service.store import Damaged, Store, StoreError, open_store, without_password
from cardhall.service.transports.addresses import ClientAddresses
from cardhall.service.transports.grpc.port import GrpcPort
from cardhall.service.transports.open_files import most_connections

if TYPE_CHECKING:
    from cardhall.service.transports.http import HttpPort

_DRAIN_SECONDS: Final = 5
_FOR_EVER: Final = 2**60


class Server:
    """Runs inside `async with`, which raises StartupError if it cannot start.

    >>> from tempfile import TemporaryDirectory
    >>> from cardhall.client import AsyncClient
    >>> async def first_game(db):
    ...     async with Server(Settings(db, port=0)) as server:
    ...         async with AsyncClient(server.address) as client:
    ...             return (await client.list_games())[0].id
    >>> with TemporaryDirectory() as folder:
    ...     asyncio.run(first_game(f"{folder}/cardhall.db"))
    'junipoak'
    """

    address: str
    http_address: str | None = None
    context: ApiContext

    def __init__(
        self,
        settings: Settings,
        *,
        log: Logger | None = None,
        clock: Clock | None = None,
        store: Store | None = None,
        extensions: Sequence[Callable[[ApiContext], Extension]] = (),
        examines_games: bool = True,
    ) -> None:
        self._examines_games = examines_games
        self._settings = settings
        self._log = log or make_logger()
        self._clock = clock
        self._store = store
        self._make_extensions = extensions
        self._http: HttpPort | None = None
        self._next_sweep: Timer | None = None
        self._closers = AsyncExitStack()

    async def __aenter__(self) -> Self:
        async with AsyncExitStack() as closers:
            try:
                await self._start(closers)
            except StoreError as error:
                db = without_password(self._settings.db)
                advice = "; run `cardhall check`" if isinstance(error, Damaged) else ""
                raise StartupError(f"cannot use the database {db}: {error.cause}{advice}") from None
            self._closers = closers.pop_all()
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self._closers.aclose()

    def local_key(self) -> str:
        """Makes an admin of a client that is given this method as its `api_key`."""
        authenticator = self.context.authenticator
        return local_key(authenticator.tokens, authenticator.port)

    def _load_games(self) -> None:
        try:
            failures = load_failures()
        except BadGame as error:
            raise StartupError(str(error)) from None
        for game_id, why in failures.items():
            self._log.error("a game is left out", game=game_id, why=why)

    async def _start(self, closers: AsyncExitStack) -> None:
        settings = self._settings
        self._load_games()
        settings.check_ports()

        store = self._store or await open_store(settings.db)
        closers.push_async_callback(store.close)
        clock = self._clock or await self._system_clock(store)
        runtime = Runtime(store, clock, settings.limits, self._log)
        closers.push_async_callback(runtime.workers.close)
        closers.push_async_callback(runtime.tasks.settle)
        self.context = ApiContext(runtime, await self._authenticator(store))
        await runtime.uptime.start()
        with runtime.damage.tolerating_store_errors():
            await store.probe()
            if self._examines_games:
                await runtime.games.examine(store)

        self._extensions = [make(self.context) for make in self._make_extensions]
        if settings.keep_matches is not None:
            retention = Retention(self.context, settings.keep_matches)
            self.context.each_second.append(retention.start_if_due)
        served = routes(self.context, self._extensions)
        addresses = ClientAddresses(settings.trusted_proxies)
        most_grpc, most_http = most_connections(serves_http=settings.http_port is not None)
        self._grpc = GrpcPort(self.context, served, settings, addresses, most_grpc)
        self.context.authenticator.port = port = self._grpc.start(settings.port)
        self.address = settings.address(port)
        closers.push_async_callback(self._drain)
        if settings.http_port is not None:
            # Only now, since the private server of a command has no HTTP and should start fast.
            from cardhall.service.transports.http import HttpPort

            http = HttpPort(self.context, served, settings, addresses, most_http)
            self.http_address = settings.address(http.start(settings.http_port))
            self._http = http
        await self._sweep()

    async def _system_clock(self, store: Store) -> Clock:
        """Unfinished matches would stand still until a clock that was set back reached them."""
        clock = store.peers.clock if store.peers else SystemClock()
        last_heartbeat = (await store.uptime())[0] or 0
        if last_heartbeat > clock.now() and await store.due(last_heartbeat + _FOR_EVER):
            seconds = (last_heartbeat - clock.now()) // SECOND
            self._log.warning("the clock has been set back", seconds=seconds)
            clock.continue_from(last_heartbeat)
        return clock

    async def _authenticator(self, store: Store) -> Authenticator:
        settings, keyring = self._settings, Keyring(store)
        await keyring.refresh()
        loopback = settings.is_loopback()
        if not (loopback or settings.open_to_all or keyring.any_valid):
            raise StartupError(
                f"refusing to serve on {settings.host} with no API key: make one with "
                "`cardhall keys create NAME`, or pass --open to let anybody in"
            )
        return Authenticator(Tokens(store.signing_key), keyring, loopback, settings.open_to_all)

    async def _sweep(self) -> None:
        """Everything that is done once a second."""
        context, runtime = self.context, self.context.runtime
        if_stuck = runtime.clock.call_at(runtime.clock.now() + LONGEST_SILENCE, self._report_health)
        try:
            await context.registry.sweep()
            with runtime.damage.tolerating_store_errors():
                await context.authenticator.keyring.refresh()
            for extension in self._extensions:
                with runtime.damage.tolerating_store_errors():
                    await extension.sweep()
            context.streams.sweep(context.authenticator.keyring.is_revoked)
            for chore in context.each_second:
                chore()
            context.replays.forget_idle()
            runtime.metrics.matches_in_memory.set(len(context.registry))
            runtime.metrics.open_streams.set(len(context.streams))
            self._report_health()
        finally:
            if_stuck.cancel()
            if not runtime.closing:
                self._next_sweep = runtime.clock.call_at(
                    runtime.clock.now() + SECOND, lambda: runtime.tasks.spawn(self._sweep())
                )

    def _report_health(self) -> None:
        runtime = self.context.runtime
        runtime.metrics.store_healthy.set(runtime.healthy)
        self._grpc.health.report(runtime.healthy)

    async def _drain(self) -> None:
        """Let calls under way finish, and end streams so that their clients resume."""
        runtime = self.context.runtime
        runtime.closing = True
        if self._next_sweep is not None:
            self._next_sweep.cancel()
        self._grpc.health.report(False)
        with suppress(StoreError, TimeoutError):  # A frozen store must not keep clients here.
            await asyncio.wait_for(runtime.uptime.beat(), 1)
        self.context.streams.cut_all()
        await asyncio.gather(
            *(port.stop(_DRAIN_SECONDS) for port in (self._grpc, self._http) if port is not None)
        )
