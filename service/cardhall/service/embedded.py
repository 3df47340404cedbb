"""A server in a thread of this process, which lasts as long as a `with` block."""

import asyncio
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from cardhall.service.api.context import ApiContext
from cardhall.service.api.routes import Extension
from cardhall.service.event_loop import run
from cardhall.service.limits import Limits
from cardhall.service.logger import make_logger
from cardhall.service.server import Server
from cardhall.service.settings import Settings


@contextmanager
def embedded_server(
    db: str | Path | None = None,
    limits: Limits | None = None,
    extensions: Sequence[Callable[[ApiContext], Extension]] = (),
) -> Iterator[Server]:
    """It listens on loopback. Without a database it uses one that is thrown away."""
    started: Future[Server] = Future()
    stop: Future[None] = Future()

    async def serve(settings: Settings) -> None:
        try:
            # Examining every installed game would add a second to each command.
            log = make_logger("warning")
            server = Server(settings, log=log, extensions=extensions, examines_games=False)
            async with server:
                started.set_result(server)
                await asyncio.wrap_future(stop)
        except Exception as error:
            if started.done():
                raise
            started.set_exception(error)

    with TemporaryDirectory(prefix="cardhall-") as folder:
        settings = Settings(db or Path(folder, "cardhall.db"), port=0, limits=limits or Limits())
        thread = threading.Thread(target=run, args=[serve(settings)], daemon=True)
        thread.start()
        try:
            yield started.result()
        finally:
            stop.set_result(None)
            thread.join()
