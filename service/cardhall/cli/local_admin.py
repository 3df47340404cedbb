"""Calling a server on this machine as its admin, by right of being able to read its database."""

import asyncio
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Final

from cardhall.cli import flags
from cardhall.cli.failures import Failure
from cardhall.client import CardhallError, Client
from cardhall.service.access.local_keys import local_key
from cardhall.service.access.tokens import Tokens
from cardhall.service.errors import StartupError
from cardhall.service.store import read_signing_key, without_password

_ON_THIS_MACHINE: Final = re.compile(r"(?:localhost|127(?:\.\d+){3}|0\.0\.0\.0|\[::1?\]):(\d+)")


@contextmanager
def connect_as_admin(
    server: str, key: str | None, tls: bool, tls_ca: Path | None, db: str
) -> Iterator[Client]:
    """A given key comes first. If the default database is not the server's, it has no key."""
    client = None if key else local_admin(server, tls, tls_ca, db)
    try:
        with client or flags.connect(server, key, tls, tls_ca) as connected:
            yield connected
    except CardhallError as error:
        if _ON_THIS_MACHINE.fullmatch(server) and error.reason == "NO_CREDENTIALS":
            advice = "pass one with --key, or name the server's database with --db"
            raise Failure(f"{error}; {advice}") from None
        raise


def local_admin(server: str, tls: bool, tls_ca: Path | None, db: str) -> Client | None:
    """None if the server is on another machine, or the default database is not its own."""
    if not (local := _ON_THIS_MACHINE.fullmatch(server)):
        return None
    connect = partial(flags.connect, server, tls=tls, tls_ca=tls_ca)
    try:
        return _with_local_keys(connect, db, int(local[1]))
    except (StartupError, Failure):
        if db != flags.DEFAULT_DB:
            raise
        return None


def _with_local_keys(connect: Callable[..., Client], db: str, port: int) -> Client:
    tokens = Tokens(asyncio.run(read_signing_key(db)))
    with ExitStack() as on_failure:
        client = on_failure.enter_context(connect(partial(local_key, tokens, port)))
        try:
            client.list_games()
        except CardhallError as error:
            if error.reason != "BAD_CREDENTIALS":
                raise
            message = f"{without_password(db)} is not the database of the server on port {port}"
            raise Failure(message) from None
        on_failure.pop_all()
    return client
