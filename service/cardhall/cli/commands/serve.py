"""cardhall serve"""

import asyncio
import os
import re
import shlex
import shutil
import signal
import sys
import threading
from contextlib import suppress
from dataclasses import fields
from datetime import timedelta
from enum import StrEnum
from ipaddress import ip_network
from pathlib import Path
from typing import Annotated

import typer

from cardhall.cli import flags
from cardhall.cli.extensions import EXTENSIONS
from cardhall.cli.failures import WrongUse
from cardhall.engine import GAME_IDS, load_games
from cardhall.service import Limits, Server, Settings
from cardhall.service.event_loop import run
from cardhall.service.logger import Logger, make_logger
from cardhall.service.store import without_password
from cardhall.service.transports.open_files import raise_open_file_limit
from cardhall.service.tuning import tune_process

_STOP_SECONDS = 8
_SECONDS_IN = {"s": 1, "m": 60, "h": 3600, "d": 86_400}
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
    db: flags.Db = flags.DEFAULT_DB,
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
    trusted_proxy: Annotated[
        list[str] | None,
        typer.Option(metavar="ADDRESS", help="Believe this proxy's or network's X-Forwarded-For."),
    ] = None,
    limit: Annotated[
        list[str] | None, typer.Option(metavar="NAME=NUMBER", help="Change one of the limits.")
    ] = None,
    keep_matches: Annotated[
        str | None,
        typer.Option(metavar="DURATION", help="Delete matches this long after they end, as 30d."),
    ] = None,
    load_game: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE|MODULE", help="Also serve a game that is not installed."),
    ] = None,
    log_level: Annotated[Level, typer.Option(help="The least that is logged.")] = Level.INFO,
) -> None:
    for source in load_game or ():
        load_games(source)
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
        trusted_proxies=tuple(map(_network, trusted_proxy or ())),
        keep_matches=None if keep_matches is None else _duration(keep_matches),
    )
    raise_open_file_limit()
    run(_serve(settings, make_logger(log_level)))


async def _serve(settings: Settings, log: Logger) -> None:
    stop = _stop_on_signals(log)
    async with Server(settings, log=log, extensions=EXTENSIONS) as server:
        db = without_password(settings.db)
        log.info("listening", grpc=server.address, http=server.http_address, db=db)
        print(_welcome(server, settings), flush=True)
        tune_process()
        await stop.wait()
        log.info("stopping")
    log.info("stopped")


def _stop_on_signals(log: Logger) -> asyncio.Event:
    """A server that cannot stop in time exits anyway. Like a crash, that loses nothing."""
    stop, loop = asyncio.Event(), asyncio.get_running_loop()

    def exit_now() -> None:
        log.warning("stopped without finishing its work", seconds=_STOP_SECONDS)
        os._exit(0)

    def on_signal(number: int, frame: object) -> None:
        deadline = threading.Timer(_STOP_SECONDS, exit_now)
        deadline.daemon = True
        deadline.start()
        if not loop.is_closed():
            loop.call_soon_threadsafe(stop.set)

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, on_signal)
    return stop


def _welcome(server: Server, settings: Settings) -> str:
    scheme, tls = ("https", " --tls") if settings.tls_cert else ("http", "")
    site = f"{scheme}://{_reachable(server.http_address or '')}"
    has_page = (settings.web_folder / "index.html").is_file()
    page = f"\nPlay in your browser: {site}/\n" if has_page else ""
    reach = f"--server {_reachable(server.address)}{tls}"
    key = "" if server.context.authenticator.admits_anybody else " --key KEY"
    program, db = _program(), without_password(settings.db)
    span = str(settings.keep_matches).removesuffix(", 0:00:00")
    kept = f", and deleted {span} after they end" if settings.keep_matches else ""
    return f"""Cardhall is listening on {server.address} (gRPC). Matches are kept in {db}{kept}.
Connect, gRPC-Web and WebSockets: {site}   Metrics: {site}/metrics
{page}
In another terminal, try:
  {program} play {GAME_IDS[0]} --seats me,greedy,random {reach}{key}
  {program} matches {reach}{_db_flag(settings)}
  {program} games
"""


def _db_flag(settings: Settings) -> str:
    db = without_password(settings.db)
    return "" if db == flags.DEFAULT_DB else f" --db {shlex.quote(db)}"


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


def _network(text: str) -> str:
    try:
        return str(ip_network(text, strict=False))
    except ValueError:
        raise WrongUse(
            f"--trusted-proxy takes an address or a network, like 10.0.0.0/8, not {text!r}"
        ) from None


def _duration(text: str) -> timedelta:
    parts = re.fullmatch(r"([1-9][0-9]{0,5})([smhd])", text)
    if parts is None:
        raise WrongUse(
            f"--keep-matches takes a whole number and s, m, h or d, like 30d, not {text!r}"
        )
    return timedelta(seconds=int(parts[1]) * _SECONDS_IN[parts[2]])


def _limits(given: list[str] | None) -> Limits:
    names = [field.name for field in fields(Limits)]
    values = {}
    for name, text in flags.pairs("--limit", given).items():
        if name not in names:
            raise WrongUse(f"there is no limit {name!r}; the limits are {', '.join(names)}")
        if not (text.isdecimal() and len(text) <= 10):
            raise WrongUse(f"--limit {name} takes a whole number, not {text!r}")
        values[name] = int(text)
    try:
        return Limits(**values)
    except ValueError as error:
        raise WrongUse(str(error)) from None
