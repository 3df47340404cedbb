"""cardhall delete"""

from typing import Annotated

import typer

from cardhall import v1
from cardhall.cli import _flags
from cardhall.cli._local_admin import connect_as_admin
from cardhall.cli._output import note


def command(
    match_ids: Annotated[list[str], typer.Argument(metavar="MATCH_ID...")],
    server: _flags.Server = _flags.DEFAULT_SERVER,
    key: _flags.Key = None,
    db: _flags.ServersDb = _flags.DEFAULT_DB,
    tls: _flags.Tls = False,
    tls_ca: _flags.TlsCa = None,
) -> None:
    with connect_as_admin(server, key, tls, tls_ca, db) as client:
        for match_id in match_ids:
            done = client.call(client.admin.DeleteMatch, v1.DeleteMatchRequest(match_id=match_id))
            note(f"Deleted {match_id}.")
            if done.still_on_disk:
                note("Its bytes stay on disk until another program has finished reading the file.")
