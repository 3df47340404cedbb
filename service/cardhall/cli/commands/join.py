"""cardhall join"""

import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated

import typer

from cardhall import v1
from cardhall.cli import flags
from cardhall.cli.failures import Failure, WrongUse
from cardhall.cli.terminal.commentary import Commentary, outcome_json
from cardhall.cli.terminal.output import note, print_json
from cardhall.cli.terminal.person import Left, Person
from cardhall.client import CardhallError, Client
from cardhall.engine import game_ids

Name = Annotated[str, typer.Option(help="Your display name.")]
ForcedMoves = Annotated[
    bool, typer.Option("--forced-moves", help="Let the server move when you have no choice.")
]


def command(
    table: Annotated[
        list[str],
        typer.Argument(
            metavar="TABLE",
            help="A match id, an invitation code, a game for a quick match, or your seat token.",
        ),
    ],
    server: flags.Server = flags.DEFAULT_SERVER,
    name: Name = "",
    forced_moves: ForcedMoves = False,
    wait: Annotated[
        float, typer.Option(min=0, max=86400, help="In a quick match, seconds until bots fill it.")
    ] = 30,
    key: flags.Key = None,
    tls: flags.Tls = False,
    tls_ca: flags.TlsCa = None,
    json: flags.Json = False,
) -> None:
    player = v1.Player(name=name, forced_moves=forced_moves)
    with flags.connect(server, key, tls, tls_ca) as client:
        if all(each.startswith("seat.") for each in table):
            seats = [_seat_held_by(client, token) for token in table]
        elif len(table) > 1:
            raise WrongUse("join takes one table, or the tokens of several seats at one")
        elif table[0] in game_ids():
            seats = [client.quick_match(table[0], player, wait=wait)]
        else:
            seats = [_join(client, table[0], player)]
        if len({seat.match_id for seat in seats}) > 1:
            raise WrongUse("those tokens are for different matches")
        note(f"Match {seats[0].match_id}")
        try:
            Person(client, seats, sys.stderr if json else sys.stdout).play()
        except Left:
            raise come_back_later(seats, server) from None
        report(client.get_match(seats[0]), seats, json)


def come_back_later(seats: Sequence[v1.SeatAccess], server: str) -> Failure:
    tokens = " ".join(seat.token for seat in seats)
    return Failure(f"the match is not over. To return: cardhall join {tokens} --server {server}")


def report(match: v1.Match, own: Sequence[v1.SeatAccess], json: bool) -> None:
    if json:
        print_json(outcome_json(match))
        return
    commentary = Commentary(match.game_id, match.rules_version, sys.stdout)
    commentary.style.learn_names(match.seats, [each.seat for each in own])
    print(f"Over after {match.move_number} moves.", "\n".join(commentary.standings(match.outcome)))


def _join(client: Client, table: str, player: v1.Player) -> v1.SeatAccess:
    with suppress(CardhallError):  # A key may be allowed to join a match but not to look at it.
        if client.get_match(table).table_rules.open_cards:
            note("This table has open cards: after the match, everybody can see every hand.")
    return client.join_match(table, player)


def _seat_held_by(client: Client, token: str) -> v1.SeatAccess:
    update = client.call(client.logs.GetPosition, v1.GetPositionRequest(), token).update
    return v1.SeatAccess(match_id=update.match_id, seat=update.seat, token=token)
