"""cardhall replay"""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from cardhall import v1
from cardhall.cli import flags
from cardhall.cli.log_files import chosen_match
from cardhall.cli.terminal.commentary import Commentary, outcome_json
from cardhall.cli.terminal.output import as_json, print_json
from cardhall.match.position import Position
from cardhall.match.printable import printable
from cardhall.match.record import Record
from cardhall.match.updates.at_move import position_at, viewer_of
from cardhall.match.updates.encoding import ALL_CARDS, Viewer, events_of, personalize, summary_of


def command(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="An exported log; - is standard input.")
    ],
    match_id: Annotated[
        str | None, typer.Option("--match", metavar="ID", help="Without it, the file's first.")
    ] = None,
    seat: Annotated[
        int | None, typer.Option(min=0, max=99, help="Show only what this seat saw.")
    ] = None,
    at: Annotated[
        int | None,
        typer.Option(min=0, metavar="MOVE", help="Show the position after this many moves."),
    ] = None,
    json: flags.Json = False,
) -> None:
    log = chosen_match(file, match_id, note_others=True)
    final = log.final()
    viewer: Viewer = ALL_CARDS if seat is None else viewer_of(v1.Vantage(seat=seat), final, None)
    record, match = Record.of_names(log.notes, len(final.seats)), summary_of(final)
    personalize(match.seats, record.occupants)
    position = None if at is None else position_at(log.positions(), at).update(viewer, record)
    if json:
        print_json(outcome_json(match) | ({"position": as_json(position)} if position else {}))
        return

    commentary = Commentary(match.game_id, match.rules_version, sys.stdout)
    commentary.style.learn_names(match.seats)
    print(_heading(final, log.notes))
    if position is not None:
        _show_position(commentary, position)
        return
    for each in log.positions():
        for line in commentary.events(events_of(each, viewer)):
            print(line)
    print("", *commentary.standings(match.outcome), sep="\n")


def _heading(final: Position, notes: v1.LogNotes) -> str:
    setup, origin = final.setup, final.setup.header.origin
    options = asdict(setup.options)
    facts = [
        f"{option.name}={str(options[option.name]).lower()}"
        for option in setup.game.options
        if options[option.name] != option.default
    ]
    if origin.chosen_seed:
        facts.append("its creator chose the seed")
    if origin.HasField("fork"):
        facts.append(f"forked from {origin.fork.match_id} at move {origin.fork.move_number}")
    if notes.imported:
        facts.append("imported")
    return printable(", ".join([f"{setup.game.title}, match {setup.match_id}", *facts])) + "\n"


def _show_position(commentary: Commentary, update: v1.Update) -> None:
    print(*commentary.events(update.events), "", sep="\n")
    if update.HasField("view"):
        print(*commentary.table(update.view), "", sep="\n")
    if update.HasField("outcome"):
        print(*commentary.standings(update.outcome), sep="\n")
    else:
        names = [commentary.style.seat(it) for it in update.seats_to_act or [update.seat_to_act]]
        print(f"{', '.join(names)} {'are' if names[1:] else 'is'} to move.")
    for line in commentary.legal_moves(update):
        print(line)
