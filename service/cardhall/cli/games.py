"""cardhall games"""

from typing import Annotated

import typer

from cardhall import v1
from cardhall.cli import _flags
from cardhall.cli._output import as_json, print_json, print_table
from cardhall.service.api.games import catalogue


def command(
    server: Annotated[
        str | None, typer.Option(metavar="ADDR", help="Ask a server, not this installation.")
    ] = None,
    tls: _flags.Tls = False,
    tls_ca: _flags.TlsCa = None,
    json: _flags.Json = False,
) -> None:
    offer = catalogue()
    if server:
        with _flags.connect(server, None, tls, tls_ca) as client:
            offer = client.call(client.games.ListGames, v1.ListGamesRequest())
    if json:
        print_json([as_json(game) for game in offer.games])
        return
    for game in offer.games:
        print_table(
            [f"{game.id}: {game.title}, {game.min_seats} to {game.max_seats} seats"],
            [[game.summary]],
        )
        print_table(("  OPTION", "DEFAULT", "RANGE", ""), map(_row, game.options))
        print()
    print_table([f"Bots: {', '.join(offer.bots)}"], [])


def _row(option: v1.Option) -> tuple[object, ...]:
    if option.HasField("flag"):
        return f"  {option.name}", str(option.flag.default_value).lower(), "", option.description
    number = option.number
    return (
        f"  {option.name}",
        number.default_value,
        f"{number.min}-{number.max}",
        option.description,
    )
