"""cardhall games"""

import sys
from typing import Annotated

import typer

from cardhall import v1
from cardhall.cli import flags
from cardhall.cli.failures import WrongUse, complain
from cardhall.cli.terminal.output import as_json, print_json, print_table
from cardhall.engine.registry import load_failures
from cardhall.service.api.lobby.games import catalogue


def command(
    server: Annotated[
        str | None, typer.Option(metavar="ADDR", help="Ask a server, not this installation.")
    ] = None,
    tls: flags.Tls = False,
    tls_ca: flags.TlsCa = None,
    schema: Annotated[
        str | None,
        typer.Option(metavar="GAME", help="Write a plug-in game's descriptor set, for protoc."),
    ] = None,
    json: flags.Json = False,
) -> None:
    offer = catalogue()
    if server:
        with flags.connect(server, None, tls, tls_ca) as client:
            offer = client.call(client.games.ListGames, v1.ListGamesRequest())
    if schema is not None:
        schemas = {game.id: game.schema for game in offer.games if game.schema}
        if schema not in schemas:
            raise WrongUse(
                f"--schema takes a plug-in game: {', '.join(schemas) or 'there is none'}"
            )
        sys.stdout.buffer.write(schemas[schema])
        return
    if json:
        print_json([as_json(game) for game in offer.games])
        return
    for game in offer.games:
        seats = " to ".join(map(str, sorted({game.min_seats, game.max_seats})))
        terms = [game.title, f"{seats} seat{'s' * (game.max_seats > 1)}"]
        terms += ["co-operative"] if game.team_count == 1 and game.max_seats > 1 else []
        terms += [f"played for {game.points_unit}"] if game.points_unit else []
        print_table([f"{game.id}: {', '.join(terms)}"], [[game.summary]])
        if game.options:
            print_table(("  OPTION", "DEFAULT", "RANGE", ""), map(_row, game.options))
        if game.bots and game.bots != offer.bots:
            print_table([f"  Bots: only {', '.join(game.bots)}"], [])
        print()
    for why in [] if server else load_failures().values():
        complain(why)
    print_table([f"Bots: {', '.join(offer.bots)}"], [])


def _row(option: v1.Option) -> tuple[object, ...]:
    if option.HasField("flag"):
        return f"  {option.name}", str(option.flag.default_value).lower(), "", option.description
    if option.HasField("choice"):
        values = ", ".join(option.choice.values)
        return f"  {option.name}", option.choice.default_value, values, option.description
    if option.HasField("text"):
        return f"  {option.name}", option.text.default_value, "text", option.description
    number = option.number
    return (
        f"  {option.name}",
        number.default_value,
        f"{number.min}-{number.max}",
        option.description,
    )
