"""What an entrant is shown: its own matches, and what went wrong in them."""

from collections.abc import Iterator
from typing import Any, Final

from cardhall import v1
from cardhall.arena.reports import wording
from cardhall.cli._output import note, print_json, print_table, writing
from cardhall.cli._tournament.desk import Desk
from cardhall.cli._tournament.results import Outputs, save_reports
from cardhall.client import Client
from cardhall.service.api.playing import is_error
from cardhall.service.log import log_lines
from cardhall.service.log.tables import printable, status_name

_FORFEITS: Final = {
    v1.SeatForfeited.REASON_RESIGNED: "resigned",
    v1.SeatForfeited.REASON_TIMEOUTS: "forfeited: too many timeouts",
    v1.SeatForfeited.REASON_ERRORS: "forfeited: too many illegal moves",
    v1.SeatForfeited.REASON_ABSENT: "forfeited: not connected in time",
    v1.SeatForfeited.REASON_DISQUALIFIED: "forfeited: disqualified",
}


def show_own_matches(desk: Desk, outputs: Outputs) -> None:
    tournament, pages = desk.get(), list(_pages(desk))
    names = {standing.entrant: standing.name for standing in tournament.standings}
    me, matches = pages[0].entrant, [match for page in pages for match in page.matches]
    rows = [_row(desk.client, match, me, names) for match in matches]
    reported = [fault.reason for fault in pages[0].reported_faults]
    if outputs.json:
        print_json({"name": names[me], "matches": rows, "reported_faults": reported})
    else:
        count = wording.matches(len(rows))
        print(printable(f"{names[me]} in {wording.title(tournament)}: {count}"))
        if rows:
            print_table(["MATCH", "STATUS", "SEAT", "RANK", "AGAINST", "FAULTS"], map(_cells, rows))
        for reason in reported:
            print(printable(f"{names[me]} {reason}."))
    save_reports(tournament, outputs.reports)
    if outputs.logs is not None:
        played = [it for it in matches if it.match_id and it.places[0].HasField("rank")]
        with writing(outputs.logs) as file:
            for match in played:
                if not match.sealed:
                    file.writelines(log_lines(desk.client.get_log(match.seat)))
        if sealed := sum(match.sealed for match in played):
            note(f"Left out {wording.matches(sealed)} whose cards are still being played.")


def _pages(desk: Desk) -> Iterator[v1.ListTournamentMatchesResponse]:
    page = desk.call("ListTournamentMatches", page_size=500)
    yield page
    while token := page.next_page_token:
        yield (page := desk.call("ListTournamentMatches", page_size=500, page_token=token))


def _row(
    client: Client, match: v1.TournamentMatch, me: int, names: dict[int, str]
) -> dict[str, Any]:
    seat, place = next(each for each in enumerate(match.places) if each[1].entrant == me)
    return {
        "match_id": match.match_id or None,
        "status": status_name(match.status),
        "seat": seat,
        "rank": place.rank or None,
        "opponents": [names[each.entrant] for each in match.places if each.entrant != me],
        "faults": list(_faults(client, match, place)),
    }


def _faults(
    client: Client, match: v1.TournamentMatch, place: v1.TournamentMatch.Place
) -> Iterator[str]:
    if place.errors:
        request = v1.ListIncidentsRequest(match_id=match.match_id)
        for it in client.call(client.logs.ListIncidents, request, match.seat.token).incidents:
            if is_error(it):
                yield f"move {it.move_number}: {it.refused_move.message}"
    if place.timeouts:
        for update in client.watch(match.seat):
            for made in (event.move_made for event in update.events):
                if made.cause == v1.MoveMade.CAUSE_TIMEOUT and made.seat == match.seat.seat:
                    yield f"move {made.move_number}: ran out of time"
    if place.forfeit:
        yield _FORFEITS.get(place.forfeit, "forfeited")


def _cells(row: dict[str, Any]) -> list[object]:
    lists = ("; ".join(row["opponents"]), "; ".join(dict.fromkeys(row["faults"])))
    return [row["match_id"] or "(walkover)", row["status"], row["seat"], row["rank"] or "", *lists]
