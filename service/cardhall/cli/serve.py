"""cardhall serve"""

import asyncio
import re
import shlex
import shutil
import signal
import sys
from contextlib import suppress
from dataclasses import fields
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from cardhall.cli import _flags
from cardhall.cli._extensions import EXTENSIONS
from cardhall.cli._failures import WrongUse
from cardhall.cli._tuning import tuned_process
from cardhall.engine import GAME_IDS
from cardhall.service import Limits, Server, Settings
from cardhall.service.logger import Logger, make_logger
from cardhall.service.store import without_password

if sys.platform == "win32":
    from asyncio import run
else:
    from uvloop import run

_HOST = r"([a-z0-9_.-]+|\[[0-9a-f:]+\])"


class Level(StrEnum):
    DEBUG = "debug"
    INFO = "info"
    WARNING = "warning"
    ERROR = "error"


def command(
    host: Annotated[
        str, typer.Option(help="Beyond loopback it needs keys or --open.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="For gRPC; 0 is any.")] = 50051,
    http_port: Annotated[int, typer.Option(min=0, max=65535, help="For HTTP; 0 is any.")] = 8080,
    db: _flags.Db = _flags.DEFAULT_DB,
    open_to_all: Annotated[
        bool, typer.Option("--open", help="Let anybody read and create without a key.")
    ] = False,
    tls_cert: Annotated[Path | None, typer.Option(metavar="FILE", help="A PEM chain.")] = None,
    tls_key: Annotated[Path | None, typer.Option(metavar="FILE", help="Its PEM key.")] = None,
    allow_origin: Annotated[
        list[str] | None,
        typer.Option(metavar="URL", help="Let another site's pages call this server."),
    ] = None,
    allow_host: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Answer HTTP on loopback to this Host header too."),
    ] = None,
    limit: Annotated[
        list[str] | None, typer.Option(metavar="NAME=NUMBER", help="Change one of the limits.")
    ] = None,
    log_level: Annotated[Level, typer.Option(help="The least that is logged.")] = Level.INFO,
) -> None:
    settings = Settings(
        db=db,
        host=host,
        port=port,
        http_port=http_port,
        open_to_all=open_to_all,
        tls_cert=tls_cert,
        tls_key=tls_key,
        limits=_limits(limit),
        allowed_origins=tuple(map(_origin, allow_origin or ())),
        allowed_hosts=tuple(map(_host_name, allow_host or ())),
    )
    run(_serve(settings, make_logger(log_level)))


async def _serve(settings: Settings, log: Logger) -> None:
    stop = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        with suppress(NotImplementedError):  # On Windows, Ctrl-C cancels this task instead.
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
    async with Server(settings, log=log, extensions=EXTENSIONS) as server:
        db = without_password(settings.db)
        log.info("listening", grpc=server.address, http=server.http_address, db=db)
        print(_welcome(server, settings), flush=True)
        with tuned_process():
            await stop.wait()
        log.info("stopping")
    log.info("stopped")


def _welcome(server: Server, settings: Settings) -> str:
    scheme, tls = ("https", " --tls") if settings.tls_cert else ("http", "")
    site = f"{scheme}://{_reachable(server.http_address or '')}"
    has_page = (settings.web_folder / "index.html").is_file()
    page = f"\nPlay in your browser: {site}/\n" if has_page else ""
    flags = f"--server {_reachable(server.address)}{tls}" + (
        "" if server.backend.gate.admits_anybody else " --key KEY"
    )
    program, db = _program(), without_password(settings.db)
    return f"""Cardhall is listening on {server.address} (gRPC). Matches are kept in {db}.
Connect and gRPC-Web: {site}   Metrics: {site}/metrics
{page}
In another terminal, try:
  {program} play {GAME_IDS[0]} --seats me,greedy,random {flags}
  {program} matches {flags}
  {program} games
"""


def _reachable(address: str) -> str:
    return address.replace("0.0.0.0:", "127.0.0.1:").replace("[::]:", "[::1]:")


def _program() -> str:
    """How to start this program from here, since a virtual environment may not be active."""
    path = Path(sys.argv[0])
    if path.stem != "cardhall" or shutil.which("cardhall") == str(path.absolute()):
        return "cardhall"
    with suppress(ValueError):
        path = path.absolute().relative_to(Path.cwd())
    return shlex.quote(str(path))


def _origin(text: str) -> str:
    """As a browser would write it in its Origin header."""
    origin = text.lower().removesuffix("/")
    if not re.fullmatch(rf"\*|[a-z][a-z0-9+.-]*://{_HOST}(:[0-9]+)?", origin):
        raise WrongUse(
            f"--allow-origin takes a scheme and a host, like http://localhost:5173, not {text!r}"
        )
    return origin.removesuffix(":443" if origin.startswith("https:") else ":80")


def _host_name(text: str) -> str:
    if not re.fullmatch(_HOST, text.lower()):
        raise WrongUse(f"--allow-host takes a name with no scheme or port, not {text!r}")
    return text.lower()


def _limits(given: list[str] | None) -> Limits:
    names = [field.name for field in fields(Limits)]
    values = {}
    for name, text in _flags.pairs("--limit", given).items():
        if name not in names:
            raise WrongUse(f"there is no limit {name!r}; the limits are {', '.join(names)}")
        if not (text.isdecimal() and len(text) <= 10):
            raise WrongUse(f"--limit {name} takes a whole number, not {text!r}")
        values[name] = int(text)
    try:
        return Limits(**values)
    except ValueError as error:
        raise WrongUse(str(error)) from None
