"""cardhall debug"""

from pathlib import Path
from typing import Annotated

import typer

from cardhall import v1
from cardhall.cli import flags
from cardhall.cli.failures import Failure, WrongUse
from cardhall.cli.log_files import chosen_match
from cardhall.cli.own_server import own_server
from cardhall.cli.terminal.output import note, print_json
from cardhall.conformance.logged_position import hand_to_bot
from cardhall.match.log.decisions import cause_name
from cardhall.match.position import Position
from cardhall.match.printable import printable
from cardhall.processes import check_command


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
    json: flags.Json = False,
) -> None:
    """Hand a bot one position of a log again.

    The bot gets the same view, history and legal moves as the seat did. It has the terminal and
    no clock, so a debugger works.
    """
    check_command(program)
    log = chosen_match(file, match_id).log()
    logged = _logged_move(log, seat, at)
    note(f"Match {log.header.match_id}, seat {logged.seat}, move {at}")
    with own_server() as server:
        made, refusals, ending = hand_to_bot(server.address, log, logged, program)
    if made is None:
        refused = f"; the server refused its move: {refusals[-1]}" if refusals else ""
        raise Failure(f"the bot {ending} without making a legal move{refused}")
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


def _label(log: v1.Log, made: v1.MoveMade) -> str:
    return str(Position.opening(log.header).setup.codec.decode_move(made.move))
