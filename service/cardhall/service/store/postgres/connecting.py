"""Opening a connection to PostgreSQL, and saying why one failed."""

import asyncio
import secrets
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager, suppress
from typing import TYPE_CHECKING, Any, Final

import asyncpg

from cardhall.service.errors import StartupError
from cardhall.service.store.addresses import without_password
from cardhall.service.store.postgres.url import Host, read_url

if TYPE_CHECKING:
    Connection = asyncpg.Connection[Any]
else:
    Connection = asyncpg.Connection

FAILURES: Final = (
    asyncpg.PostgresError,
    asyncpg.InterfaceError,
    asyncpg.InternalClientError,
    OSError,  # TimeoutError is one.
)

_NOTIFICATION_SECONDS: Final = 3
_SETTINGS: Final = {
    "search_path": "cardhall",
    "default_transaction_isolation": "read committed",
    # Every query is written for an index. A plan made while a table was empty would scan it.
    "enable_seqscan": "off",
    "enable_hashjoin": "off",
    "enable_mergejoin": "off",
    "enable_bitmapscan": "off",
    "plan_cache_mode": "force_generic_plan",
    "jit": "off",
    # These two release the locks of a server that has frozen.
    "idle_in_transaction_session_timeout": "10s",
    "tcp_user_timeout": "30s",
}
# A pooler would refuse these in a connection's first message, so they are set afterwards.
# synchronous_commit is set even if it is right, so that a reload cannot turn it off later.
_SET_UP: Final = "".join(f"SET {name} = '{value}';" for name, value in _SETTINGS.items()) + (
    """SELECT set_config('synchronous_commit',
        replace(current_setting('synchronous_commit'), 'off', 'on'), false)"""
)


class Connector:
    """Opens connections to the first host of a URL that will take them."""

    def __init__(self, url: str) -> None:
        self._options = read_url(url)
        self._hosts = self._options.hosts

    async def connect(self, set_up: str = _SET_UP) -> Connection:
        *others, last = self._hosts
        for host in others:
            with suppress(*FAILURES):
                return await self._connect_to(host, set_up)
        return await self._connect_to(last, set_up)

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[Connection]:
        """On a connection of its own, for work that is done before serving."""
        db = await self.connect()
        try:
            await db.execute("BEGIN")
            yield db
            await db.execute("COMMIT")
            await db.close()
        finally:
            db.terminate()

    async def refuse_transaction_pooling(self) -> None:
        """Such a pooler would mix up this server's settings and prepared statements with others'.

        It shows itself by dropping the notifications of a client that is between transactions.
        """
        with ExitStack() as connections:
            listener = await self.connect(set_up="SELECT")
            connections.callback(listener.terminate)
            is_direct = f"SELECT WHERE pg_backend_pid() = {listener.get_server_pid()}"
            if await listener.execute(is_direct) == "SELECT 1":
                return
            sender = await self.connect(set_up="SELECT")
            connections.callback(sender.terminate)
            channel, heard = f"cardhall_{secrets.token_hex(8)}", asyncio.Event()
            # add_listener() prepares a statement, which is among the things that may fail here.
            with suppress(
                TimeoutError,
                asyncpg.DuplicatePreparedStatementError,
                asyncpg.InvalidSQLStatementNameError,
            ):
                await listener.add_listener(channel, lambda *notification: heard.set())
                await sender.execute(f"NOTIFY {channel}")
                await asyncio.wait_for(heard.wait(), _NOTIFICATION_SECONDS)
        if not heard.is_set():
            raise StartupError(
                "it is behind a pooler in transaction or statement mode; "
                "set pool_mode = session, or connect to PostgreSQL directly"
            )

    async def _connect_to(self, host: Host, set_up: str) -> Connection:
        options = self._options
        loop: Any = _LoopWithAddress(host.address) if host.address else None
        with ExitStack() as on_failure:
            try:
                async with asyncio.timeout(options.connect_timeout):
                    db: Connection = await asyncpg.connect(
                        host=host.name, port=host.port, loop=loop, **options.driver_arguments
                    )
                    on_failure.callback(db.terminate)
                    await db.execute(set_up)
            except TimeoutError:  # The next connection should not wait for this host first.
                self._hosts = sorted(self._hosts, key=lambda each: each == host)
                raise
            _enable_keepalives(db, options.tcp_options)
            on_failure.pop_all()
        return db


class _LoopWithAddress:
    """The event loop, except that it connects to one address whatever the host's name.

    asyncpg has no hostaddr. This way it still has the name, for certificates and passwords.
    """

    def __init__(self, address: str) -> None:
        self._loop, self._address = asyncio.get_running_loop(), address

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loop, name)

    def create_connection(self, protocol: Any, host: str, port: int, ssl: Any = None) -> Any:
        return self._loop.create_connection(
            protocol, self._address, port, ssl=ssl, server_hostname=host if ssl else None
        )


def _enable_keepalives(db: Any, tcp_options: dict[str, int]) -> None:
    """They find a machine that has vanished. asyncpg has no public way to its socket."""
    link = db._transport.get_extra_info("socket")
    if tcp_options and link.family in (socket.AF_INET, socket.AF_INET6):
        link.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        for name, value in tcp_options.items():
            if hasattr(socket, name):
                link.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)


def cause_of(error: BaseException) -> str:
    if isinstance(error, TimeoutError):
        return "PostgreSQL does not answer"
    return str(error).partition("\n")[0] or type(error).__name__


@contextmanager
def failures_as_startup_errors(url: str) -> Iterator[None]:
    try:
        yield
    except (*FAILURES, OverflowError, StartupError) as error:
        shown = without_password(url)
        raise StartupError(f"cannot use the database {shown}: {cause_of(error)}") from None
