"""Which deals to play again after an outage.

The choice goes by time and never by results, or a bot could have its losses alone replayed.
"""

from collections.abc import Set
from typing import NamedTuple

from cardhall import v1
from cardhall.tournaments.state.base import BaseState
from cardhall.tournaments.state.matches import Deal, DealtMatch
from cardhall.workers.slices import Sliced


class Outage(NamedTuple):
    start: int
    end: int


def to_reinstate(state: BaseState, entrants: Set[int], outage: Outage | None) -> set[int]:
    """With an outage, only those who were last disqualified during it."""
    found = set()
    for entrant in entrants & state.disqualified:
        times = [it.time for it in state.entrants[entrant].reported_faults if it.disqualified]
        if outage is None or any(outage.start <= time <= outage.end for time in times[-1:]):
            found.add(entrant)
    return found


def deals_to_replay(
    state: BaseState, entrants: Set[int], reinstated: Set[int], outage: Outage | None
) -> Sliced[list[Deal]]:
    """Each stretch runs on from the first match that was cut short.

    A bot can stall in the matches that it is losing, so those under way are no fair sample.
    """
    outside = {entrant for entrant in entrants if not state.entrants[entrant].bot}
    cut_off: set[int] = set()  # The reinstated, each from its first match lost by disqualification.
    has_begun = False
    deals: dict[Deal, None] = {}
    for match in state.replayable_matches():
        yield
        cut_off |= _forfeiting(match, reinstated, v1.SeatForfeited.REASON_DISQUALIFIED)
        if outage is None:
            is_touched = bool(_forfeiting(match, entrants, v1.SeatForfeited.REASON_ABSENT))
        elif is_touched := match.time <= outage.end and not outside.isdisjoint(match.entrants):
            has_begun |= match.result is None or match.result.time >= outage.start
            is_touched = has_begun
        if is_touched or not cut_off.isdisjoint(match.entrants):
            deals[match.deal] = None
    return list(deals)


def _forfeiting(match: DealtMatch, entrants: Set[int], reason: int) -> set[int]:
    return {it for it in match.entrants if it in entrants and match.forfeit_of(it) == reason}
