"""cardhall export"""

import sys
from contextlib import ExitStack, nullcontext
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from cardhall.cli import flags
from cardhall.cli.failures import Failure, WrongUse, complain
from cardhall.cli.local_admin import connect_as_admin
from cardhall.cli.log_files import JobCount, source_of
from cardhall.cli.terminal.output import is_standard_output, note, print_json, writing_bytes
from cardhall.cli.terminal.progress import progress
from cardhall.engine.text import counted
from cardhall.exports import Exporter, Format


def command(
    match_ids: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[MATCH_ID]...", help="Ids or tokens. With none, the filters choose."
        ),
    ] = None,
    server: flags.Server = flags.DEFAULT_SERVER,
    files: Annotated[
        list[Path] | None,
        typer.Option(
            "--from", metavar="FILE", help="Read this log file, not a server. Repeatable."
        ),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Gzipped if it ends in .gz."),
    ] = None,
    format: Annotated[Format, typer.Option(help="Logs, or a table.")] = Format.JSONL,
    game: flags.GameFilter = "",
    status: flags.Statuses = None,
    since: flags.Since = None,
    until: flags.Until = None,
    label: flags.Labels = None,
    player: flags.PlayerId = "",
    tournament: flags.Tournament = "",
    player_ids: Annotated[bool, typer.Option("--player-ids", help="Include them.")] = False,
    job_count: JobCount = None,
    key: flags.Key = None,
    db: flags.ServersDb = flags.DEFAULT_DB,
    tls: flags.Tls = False,
    tls_ca: flags.TlsCa = None,
    json: flags.Json = False,
) -> None:
    wanted = flags.match_filter(game, status, since, until, label, player, tournament)
    if match_ids and wanted.ListFields():
        raise WrongUse("give match ids or filters, not both")
    if files and (match_ids or wanted.ListFields()):
        raise WrongUse("match ids and filters need a server, so they cannot go with --from")
    if json and output is None:
        raise WrongUse("--json needs --output, since the logs would go to standard output too")
    if format.is_parquet:
        _check_parquet(output)
    for path in files or ():
        if str(path) != "-":
            path.stat()  # A mistyped name should fail before any work is done.

    fills_the_terminal = is_standard_output(output) and sys.stdout.isatty()
    with ExitStack() as stack:
        client = (
            None if files else stack.enter_context(connect_as_admin(server, key, tls, tls_ca, db))
        )
        file = stack.enter_context(writing_bytes(output))
        with (
            nullcontext(None) if fills_the_terminal else progress("matches exported") as show,
            Exporter(file, format, jobs=job_count, on_progress=show) as exporter,
        ):
            if client is not None:
                exporter.add_from_server(client, match_ids or wanted, player_ids=player_ids)
            for path in files or ():
                exporter.add_file(source_of(path), str(path))
        _tell_what_is_missing(exporter)
        if (exporter.left_out or exporter.hidden_count) and not exporter.match_count:
            raise typer.Exit(1)  # An old output file stays as it was.

    if json:
        left_out = [each._asdict() for each in exporter.left_out]
        result = {"matches": exporter.match_count, "output": str(output)}
        result |= {"hidden": exporter.hidden_count} if exporter.hidden_count else {}
        print_json(result | {"left_out": left_out} if left_out else result)
    elif output is not None or not exporter.match_count:
        note(f"Exported {counted(exporter.match_count, 'log')}.")
    if exporter.left_out:
        raise typer.Exit(1)


def _check_parquet(output: Path | None) -> None:
    if output is None or output.suffix == ".gz":
        raise WrongUse("Parquet is binary and compressed already, so give --output FILE.parquet")
    if find_spec("pyarrow") is None:
        raise Failure('Parquet needs pyarrow: install Cardhall with its extra, as ".[parquet]"')


def _tell_what_is_missing(exporter: Exporter) -> None:
    for left_out in exporter.left_out:
        complain(f"left out: {left_out.reason}")
    if exporter.hidden_count:
        note(
            f"Left out {counted(exporter.hidden_count, 'log')} whose cards stay hidden. Exporting "
            "those needs the --key that owns them or an admin's, or a local server's --db."
        )
    for tournament_id, count in exporter.missing_walkovers.items():
        note(
            f"Tournament {tournament_id} also has {counted(count, 'walkover')}, with no log. "
            f"They are in jsonl and matches-csv exports of all of --tournament {tournament_id}."
        )
