"""A server that lasts as long as one command."""

import asyncio
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from cardhall.cli._extensions import EXTENSIONS
from cardhall.service import Limits, Server, Settings
from cardhall.service.api.backend import Backend
from cardhall.service.api.routes import Extension
from cardhall.service.logger import make_logger


@contextmanager
def own_server(
    db: str | Path | None = None,
    limits: Limits | None = None,
    extensions: Sequence[Callable[[Backend], Extension]] = EXTENSIONS,
) -> Iterator[str]:
    """Its address, on loopback. Without a database it uses one that is thrown away."""
    started: Future[str] = Future()
    stop: Future[None] = Future()

    async def serve(settings: Settings) -> None:
        try:
            async with Server(
                settings, log=make_logger("warning"), extensions=extensions
            ) as server:
                started.set_result(server.address)
                await asyncio.wrap_future(stop)
        except Exception as error:
            if started.done():
                raise
            started.set_exception(error)

    with TemporaryDirectory(prefix="cardhall-") as folder:
        settings = Settings(db or Path(folder, "cardhall.db"), port=0, limits=limits or Limits())
        thread = threading.Thread(target=asyncio.run, args=[serve(settings)], daemon=True)
        thread.start()
        try:
            yield started.result()
        finally:
            stop.set_result(None)
            thread.join()
