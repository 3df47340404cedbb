"""cardhall verify"""

from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from cardhall.cli import flags
from cardhall.cli.failures import Failure, complain, explain
from cardhall.cli.local_admin import connect_as_admin
from cardhall.cli.log_files import Files, JobCount, log_file
from cardhall.cli.terminal.output import print_json
from cardhall.cli.terminal.progress import with_progress
from cardhall.client import CardhallError, Client
from cardhall.match.log import LogError, LoggedMatch
from cardhall.match.log.findings import SoundMatch, difference_from, examine
from cardhall.match.log.matches import map_matches
from cardhall.match.printable import printable
from cardhall.workers.jobs import Jobs

Finding = dict[str, object]

_SOUND = "{file}: match {match_id} is sound: {moves} moves, digest {digest}"


def command(
    files: Files,
    server: Annotated[
        str | None, typer.Option(metavar="ADDR", help="Also compare with this server's own record.")
    ] = None,
    job_count: JobCount = None,
    key: flags.Key = None,
    db: flags.ServersDb = flags.DEFAULT_DB,
    tls: flags.Tls = False,
    tls_ca: flags.TlsCa = None,
    json: flags.Json = False,
) -> None:
    findings, all_good = [], True
    with (
        connect_as_admin(server, key, tls, tls_ca, db) if server else nullcontext() as client,
        Jobs(1 if server else job_count) as jobs,  # A connection cannot go to other processes.
    ):
        found = (finding for path in files for finding in _findings_in(path, client, jobs))
        for finding in with_progress(found, "matches checked"):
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


def _findings_in(path: Path, client: Client | None, jobs: Jobs) -> Iterator[Finding]:
    check = examine if client is None else partial(_examine_with_server, client)
    try:
        with log_file(path) as source:
            for result in map_matches(check, source, jobs):
                if isinstance(result, LogError):
                    yield _fault(path, f"{path}: {result}", result)
                else:
                    yield {"file": str(path), "ok": True, **asdict(result)}
    except (Failure, OSError) as error:
        yield _fault(path, str(explain(error)), error.__cause__)


def _examine_with_server(client: Client, match: LoggedMatch) -> SoundMatch | LogError:
    result = examine(match)
    if isinstance(result, LogError):
        return result
    try:
        stored = client.get_match(result.match_id)
        # The digest covers the whole log, which is needed only to say where they differ.
        needs_log = stored.digest != result.digest and not stored.hides_cards
        record = client.get_log(result.match_id) if needs_log else None
    except CardhallError as error:
        if error.reason not in ("UNKNOWN_MATCH", "MATCH_NOT_OVER", "MATCH_DAMAGED"):
            raise
        return LogError(f"match {result.match_id}: the server says: {error}", result.match_id)
    if record is not None and (difference := difference_from(record, match.log())):
        return difference
    if stored.digest != result.digest:
        message = f"match {result.match_id}: it replays, but its digest is not the server's"
        return LogError(message, result.match_id)
    if stored.imported:
        complain(f"match {result.match_id}: the server agrees, but only imported this match")
    return result


def _fault(path: Path, message: str, cause: BaseException | None) -> Finding:
    where = (
        {"match_id": cause.match_id, "entry": cause.entry} if isinstance(cause, LogError) else {}
    )
    return {"file": str(path), "ok": False, **where, "error": message}
