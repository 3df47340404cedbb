"""cardhall debug"""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from cardhall import v1
from cardhall.cli import _flags
from cardhall.cli._failures import Failure, WrongUse
from cardhall.cli._log_files import logs_in
from cardhall.cli._output import note, print_json
from cardhall.cli._outside_bot import OutsideBot, Venue, check_command
from cardhall.cli._own_server import own_server
from cardhall.client import CardhallError, Client
from cardhall.service.api.playing import is_error
from cardhall.service.log import log_lines, verify
from cardhall.service.log.decisions import cause_name
from cardhall.service.log.tables import printable
from cardhall.service.match.position import Position

_FAREWELL_SECONDS = 2


def command(
    file: Annotated[Path, typer.Argument(metavar="LOG", help="An exported log.")],
    program: Annotated[list[str], typer.Argument(metavar="-- COMMAND...", help="Starts the bot.")],
    at: Annotated[
        int, typer.Option(min=0, metavar="MOVE", help="The position after this many moves.")
    ],
    seat: Annotated[
        int | None, typer.Option(min=0, max=99, help="Without it, the seat that was to move.")
    ] = None,
    match_id: Annotated[
        str | None, typer.Option("--match", metavar="ID", help="Without it, the file's first.")
    ] = None,
    json: _flags.Json = False,
) -> None:
    """Hand a bot one position of a log again.

    The bot gets the same view, history and legal moves as the seat did. It has the terminal and
    no clock, so a debugger works.
    """
    check_command(program)
    with logs_in(file) as logs:
        log = next((each for each in logs if match_id in (None, each.header.match_id)), None)
        if log is None:
            raise Failure(f"{file} has no match {match_id}")
        verify(log)
    logged = _logged_move(log, seat, at)
    with own_server() as address, Client(address) as client:
        fork = _fork(client, log, at)
        access = fork.seats[logged.seat]
        note(f"Match {log.header.match_id}, seat {logged.seat}, move {at}")
        with OutsideBot(program, Venue(address), access.token, reads_terminal=True) as bot:
            made = _next_move(client, fork, at, bot)
        incidents = client.call(client.logs.ListIncidents, v1.ListIncidentsRequest(), access.token)
    refusals = [it.refused_move.message for it in incidents.incidents if is_error(it)]
    if made is None:
        refused = f"; the server refused its move: {refusals[-1]}" if refusals else ""
        raise Failure(f"the bot {bot.ending()} without making a legal move{refused}")
    now, then = _label(log, made), _label(log, logged)
    if json:
        answer = {"seat": logged.seat, "move_number": at, "move": now, "refusals": refusals}
        print_json(answer | {"logged_move": then, "logged_cause": cause_name(logged)})
        return
    for refusal in refusals:
        print(printable(f"Refused: {refusal}"))
    cause = "" if logged.cause == v1.MoveMade.CAUSE_PLAYER else f" ({cause_name(logged)})"
    print(f"The bot's move: {now}\nThe log's move: {then}{cause}")


def _logged_move(log: v1.Log, seat: int | None, at: int) -> v1.MoveMade:
    moves = [entry.move for entry in log.entries if entry.HasField("move")]
    if seat is not None and seat >= log.header.seat_count:
        raise WrongUse(f"--seat must be from 0 to {log.header.seat_count - 1}, not {seat}")
    if at >= len(moves):
        raise WrongUse(f"--at must be below {len(moves)}, the number of moves in the match")
    if seat not in (None, moves[at].seat):
        own = sorted((it.move_number for it in moves if it.seat == seat), key=lambda n: abs(n - at))
        nearest = ", ".join(map(str, sorted(own[:4]))) or "none"
        raise WrongUse(f"move {at} was seat {moves[at].seat}'s; seat {seat}'s nearest: {nearest}")
    return moves[at]


def _fork(client: Client, log: v1.Log, at: int) -> v1.NewMatch:
    """A match that stands where the logged one did, and in which nobody else will move."""
    match_id, upload = log.header.match_id, "".join(log_lines(log)).encode()
    imported = client.call(client.logs.ImportLogs, v1.ImportLogsRequest(file=upload))
    seating = [v1.Seating(player=v1.Player(name=each.name)) for each in log.notes.occupants]
    request = v1.ForkMatchRequest(match_id=match_id, move_number=at, seating=seating)
    code = imported.invitation_codes.get(match_id)
    return client.call(client.logs.ForkMatch, request, code).match


def _next_move(client: Client, fork: v1.NewMatch, at: int, bot: OutsideBot) -> v1.MoveMade | None:
    """Waits for the bot to move or to exit, and then ends the match."""
    while not bot.ending(wait=0.05) and client.get_match(fork).move_number == at:
        pass
    with suppress(CardhallError):  # The bot's move may have ended it.
        client.call(client.matches.AbortMatch, v1.AbortMatchRequest(), fork.owner_token)
    bot.ending(_FAREWELL_SECONDS)
    moves = (entry.move for entry in client.get_log(fork).entries if entry.HasField("move"))
    return next((it for it in moves if it.move_number == at and it.cause == it.CAUSE_PLAYER), None)


def _label(log: v1.Log, made: v1.MoveMade) -> str:
    return str(Position.opening(log.header).setup.codec.decode_move(made.move))
