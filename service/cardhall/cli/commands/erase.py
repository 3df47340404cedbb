"""cardhall erase"""

from typing import Annotated

import typer

from cardhall import v1
from cardhall.cli import flags
from cardhall.cli.failures import Failure, WrongUse
from cardhall.cli.local_admin import connect_as_admin
from cardhall.cli.terminal.output import print_json

_TIMEOUT_SECONDS = 900


def command(
    player_id: Annotated[str | None, typer.Argument(metavar="[PLAYER_ID]")] = None,
    match_id: Annotated[
        str | None,
        typer.Option("--match", metavar="ID", help="With --seat, for a player with no id."),
    ] = None,
    seat: Annotated[int | None, typer.Option(min=0, max=99)] = None,
    server: flags.Server = flags.DEFAULT_SERVER,
    key: flags.Key = None,
    db: flags.ServersDb = flags.DEFAULT_DB,
    tls: flags.Tls = False,
    tls_ca: flags.TlsCa = None,
    json: flags.Json = False,
) -> None:
    if player_id and match_id is None and seat is None:
        request = v1.ErasePlayerRequest(player_id=player_id)
    elif not player_id and match_id and seat is not None:
        where = v1.ErasePlayerRequest.MatchSeat(match_id=match_id, seat=seat)
        request = v1.ErasePlayerRequest(match_seat=where)
    else:
        raise WrongUse("give a player id, or else both --match and --seat")
    with connect_as_admin(server, key, tls, tls_ca, db) as client:
        erased = client.call(client.admin.ErasePlayer, request, timeout=_TIMEOUT_SECONDS)
    count = erased.match_count
    if json:
        print_json({"matches": count})
    else:
        print(f"Erased the player from {count} {'match' if count == 1 else 'matches'}.")
    if erased.still_on_disk:
        raise Failure(
            "the old name is still on disk, because a backup or another program is reading the "
            "database; the server will overwrite it when that ends, so run this again to confirm"
        )
