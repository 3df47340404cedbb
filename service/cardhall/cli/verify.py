"""cardhall verify"""

from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from cardhall import v1
from cardhall.cli import _flags
from cardhall.cli._failures import Failure, complain, explain
from cardhall.cli._log_files import Files, logs_in
from cardhall.cli._output import print_json
from cardhall.client import CardhallError, Client
from cardhall.service.log import LogError, verify
from cardhall.service.log.tables import printable

Finding = dict[str, object]

_SOUND = "{file}: match {match_id} is sound: {moves} moves, digest {digest}"


def command(
    files: Files,
    server: Annotated[
        str | None, typer.Option(metavar="ADDR", help="Also compare with this server's own record.")
    ] = None,
    key: _flags.Key = None,
    tls: _flags.Tls = False,
    tls_ca: _flags.TlsCa = None,
    json: _flags.Json = False,
) -> None:
    findings, all_good = [], True
    with _flags.connect(server, key, tls, tls_ca) if server else nullcontext() as client:
        for path in files:
            for finding in _examine(path, client):
                all_good &= bool(finding["ok"])
                if json:
                    findings.append(finding)
                if not finding["ok"]:
                    complain(str(finding["error"]))
                elif not json:
                    print(printable(_SOUND.format(**finding)))
    if json:
        print_json(findings)
    if not all_good:
        raise typer.Exit(1)


def _examine(path: Path, client: Client | None) -> Iterator[Finding]:
    try:
        with logs_in(path) as logs:
            for log in logs:
                try:
                    yield {"file": str(path), "ok": True, **_check(log, client)}
                except LogError as error:
                    yield _fault(path, f"{path}: {error}", error)
    except (Failure, OSError) as error:
        yield _fault(path, str(explain(error)), error.__cause__)


def _check(log: v1.Log, client: Client | None) -> Finding:
    final = verify(log)
    if client is not None:
        _compare(log, client)
    return {
        "match_id": log.header.match_id,
        "moves": final.move_number,
        "digest": final.digest.hex(),
    }


def _compare(log: v1.Log, client: Client) -> None:
    match_id = log.header.match_id
    try:
        true = client.get_log(match_id)
    except CardhallError as error:
        if error.reason not in ("UNKNOWN_MATCH", "MATCH_NOT_OVER"):
            raise
        raise LogError(f"match {match_id}: the server says: {error}", match_id) from None
    lines = zip([log.header, *log.entries], [true.header, *true.entries], strict=False)
    for number, (ours, theirs) in enumerate(lines):
        if ours != theirs:
            where = f"entry {number}" if number else "header"
            message = f"match {match_id}, {where}: it replays, but differs from the server's record"
            raise LogError(message, match_id, number)
    if true.notes.imported:
        complain(f"match {match_id}: the server agrees, but only imported this match")


def _fault(path: Path, message: str, cause: BaseException | None) -> Finding:
    where = (
        {"match_id": cause.match_id, "entry": cause.entry} if isinstance(cause, LogError) else {}
    )
    return {"file": str(path), "ok": False, **where, "error": message}
