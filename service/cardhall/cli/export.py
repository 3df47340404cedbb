"""cardhall export"""

import csv
from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path
from typing import IO, Annotated

import typer

from cardhall import v1
from cardhall.cli import _flags
from cardhall.cli._failures import WrongUse
from cardhall.cli._output import note, print_json, writing
from cardhall.engine.text import counted
from cardhall.service.log import log_lines, tables


class Format(StrEnum):
    JSONL = "jsonl"
    MATCHES_CSV = "matches-csv"
    MOVES_CSV = "moves-csv"


_TABLES = {
    Format.MATCHES_CSV: (tables.MATCH_COLUMNS, tables.match_rows),
    Format.MOVES_CSV: (tables.MOVE_COLUMNS, tables.move_rows),
}


def command(
    match_ids: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[MATCH_ID]...", help="Ids or tokens. With none, the filters choose."
        ),
    ] = None,
    server: _flags.Server = _flags.DEFAULT_SERVER,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Gzipped if it ends in .gz."),
    ] = None,
    format: Annotated[Format, typer.Option(help="Logs, or a table.")] = Format.JSONL,
    game: _flags.GameFilter = "",
    status: _flags.Statuses = None,
    since: _flags.Since = None,
    until: _flags.Until = None,
    label: _flags.Labels = None,
    player: _flags.PlayerId = "",
    tournament: _flags.Tournament = "",
    player_ids: Annotated[bool, typer.Option("--player-ids", help="Include them.")] = False,
    key: _flags.Key = None,
    tls: _flags.Tls = False,
    tls_ca: _flags.TlsCa = None,
    json: _flags.Json = False,
) -> None:
    wanted = _flags.match_filter(game, status, since, until, label, player, tournament)
    if match_ids and wanted.ListFields():
        raise WrongUse("give match ids or filters, not both")
    if json and output is None:
        raise WrongUse("--json needs --output, since the logs would go to standard output too")
    with _flags.connect(server, key, tls, tls_ca) as client, writing(output) as file:
        logs: Iterable[v1.Log] = (
            client.get_log(it, player_ids=player_ids) for it in match_ids or ()
        )
        count = _write(
            logs if match_ids else client.export_logs(wanted, player_ids=player_ids), format, file
        )
    if json:
        print_json({"matches": count, "output": str(output)})
    elif output is not None or not count:
        note(f"Exported {counted(count, 'log')}.")


def _write(logs: Iterable[v1.Log], format: Format, file: IO[str]) -> int:
    table, count = csv.writer(file, lineterminator="\n"), 0
    if format in _TABLES:
        table.writerow(_TABLES[format][0])
    for log in logs:
        if format in _TABLES:
            table.writerows(_TABLES[format][1](log))
        else:
            file.writelines(log_lines(log))
        count += 1
    return count
