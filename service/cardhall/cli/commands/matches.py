"""cardhall matches"""

from datetime import UTC
from itertools import islice
from typing import Annotated

import typer

from cardhall import v1
from cardhall.cli import flags
from cardhall.cli.local_admin import connect_as_admin
from cardhall.cli.terminal.output import as_json, note, print_json, print_table
from cardhall.match.names import told_apart, visible_name
from cardhall.match.printable import status_name


def command(
    server: flags.Server = flags.DEFAULT_SERVER,
    game: flags.GameFilter = "",
    status: flags.Statuses = None,
    since: flags.Since = None,
    until: flags.Until = None,
    label: flags.Labels = None,
    player: flags.PlayerId = "",
    tournament: flags.Tournament = "",
    waiting_for: flags.WaitingFor = "",
    ended_since: flags.EndedSince = None,
    ended_before: flags.EndedBefore = None,
    by_change: Annotated[
        bool, typer.Option("--by-change", help="List the latest to change first.")
    ] = False,
    most: Annotated[
        int | None,
        typer.Option(min=1, max=10**9, help="How many of the newest; all with --json, or 50."),
    ] = None,
    key: flags.Key = None,
    db: flags.ServersDb = flags.DEFAULT_DB,
    tls: flags.Tls = False,
    tls_ca: flags.TlsCa = None,
    json: flags.Json = False,
) -> None:
    wanted = flags.match_filter(
        *(game, status, since, until, label, player, tournament),
        *(waiting_for, ended_since, ended_before),
    )
    orders = v1.ListMatchesRequest
    order = orders.ORDER_LATEST_CHANGE if by_change else orders.ORDER_UNSPECIFIED
    with connect_as_admin(server, key, tls, tls_ca, db) as client:
        found = client.list_matches(wanted, order=order)
        matches = list(islice(found, most or (None if json else 50)))
        more = next(found, None) is not None
    if json:
        print_json([as_json(match) | {"status": status_name(match.status)} for match in matches])
    elif matches:
        print_table(("MATCH", "GAME", "STATUS", "MOVES", "CREATED", "SEATS"), map(_row, matches))
    else:
        note("No matches.")
    if more:
        note("There are older ones; raise --most to see them.")


def _row(match: v1.Match) -> tuple[object, ...]:
    if match.damaged:
        return match.match_id, "", "damaged", "", "", ""
    created = match.create_time.ToDatetime(UTC)
    if 1 < created.year < 9999:  # An imported log can claim a date that has no local time.
        created = created.astimezone()
    names = told_apart([_name_of(seat) for seat in match.seats])
    if match.outcome.HasField("team_won") and not match.sealed:
        names[-1] += " (won)" if match.outcome.team_won else " (lost)"
    elif match.outcome.ranks and not match.sealed:
        names = [f"{name} #{rank}" for name, rank in zip(names, match.outcome.ranks, strict=True)]
    seats = ", ".join(names) + " (sealed)" * match.sealed
    status, when = status_name(match.status), f"{created:%Y-%m-%d %H:%M}"
    return match.match_id, match.game_id, status, match.move_number, when, seats


def _name_of(seat: v1.Seat) -> str:
    return (visible_name(seat.name) or seat.bot or f"seat {seat.seat}") if seat.taken else "open"
