"""An entrant's own matches, and what went wrong in them."""

from collections.abc import Iterator, Mapping
from typing import Any, Final

from cardhall import v1
from cardhall.client import Client
from cardhall.engine.text import counted
from cardhall.match.printable import status_name
from cardhall.service.tournament_host import is_error

_FORFEITS: Final = {
    v1.SeatForfeited.REASON_RESIGNED: "resigned",
    v1.SeatForfeited.REASON_TIMEOUTS: "forfeited: too many timeouts",
    v1.SeatForfeited.REASON_ERRORS: "forfeited: too many illegal moves",
    v1.SeatForfeited.REASON_ABSENT: "forfeited: not connected in time",
    v1.SeatForfeited.REASON_DISQUALIFIED: "forfeited: disqualified",
}


def own_match(
    client: Client, match: v1.TournamentMatch, me: int, names: Mapping[int, str]
) -> dict[str, Any]:
    entrants = [it.entrant if it.HasField("entrant") else None for it in match.places]
    seat = entrants.index(me)
    place, others = match.places[seat], entrants[:seat] + entrants[seat + 1 :]
    return {
        "match_id": match.match_id or None,
        "status": status_name(match.status),
        "seat": seat,
        "rank": place.rank or None,
        "opponents": ["(practice)" if it is None else names[it] for it in others],
        "faults": list(_faults(client, match, place)),
    }


def _faults(
    client: Client, match: v1.TournamentMatch, place: v1.TournamentMatch.Place
) -> Iterator[str]:
    if match.sealed:  # Its cards are still in play, so the server gives no seat to look with.
        yield from [counted(place.errors, "illegal move")] if place.errors else ()
        yield from [counted(place.timeouts, "timeout")] if place.timeouts else ()
    else:
        yield from _faults_by_move(client, match, place)
    if place.forfeit:
        yield _FORFEITS.get(place.forfeit, "forfeited")


def _faults_by_move(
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
