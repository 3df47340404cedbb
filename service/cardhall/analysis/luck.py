"""Each seat's luck in a match that is over, in wins or points. bots/luck.py works it out."""

from collections.abc import Iterable
from typing import Final, NamedTuple

from cardhall import v1
from cardhall.bots.luck import LuckMeter
from cardhall.engine import State
from cardhall.engine.payoffs import payoffs, points_after_forfeits
from cardhall.match.game_faults import GameFailed
from cardhall.match.log import LoggedMatch
from cardhall.match.position import Position
from cardhall.match.replay.loop import positions_in_journal
from cardhall.match.rules import catching_faults
from cardhall.match.setup import Setup, chance_from
from cardhall.workers.slices import Sliced, at_once

_DECIMALS: Final = 4


class SeatLuck(NamedTuple):
    """A seat's result in one match, and how much of it the cards gave.

    >>> SeatLuck("abcdefghijklmnop", 0, "Ann", result=1.0, luck=0.25).adjusted
    0.75
    """

    match_id: str
    seat: int
    player: str
    result: float  # Its points, or the part of its opponents that it finished above.
    luck: float

    @property
    def adjusted(self) -> float:
        return round(self.result - self.luck, _DECIMALS)


def luck_in(match: LoggedMatch) -> list[SeatLuck]:
    """Empty for a fork, whose cards were chosen, and for a match that was not finished.

    Raises LogError if the match does not verify.

    >>> from cardhall.match.log import read_matches
    >>> (match,) = read_matches("tests/golden/logs/junipoak.rules-1.format-1.jsonl")
    >>> [seat.seat for seat in luck_in(match)] == list(range(match.header.seat_count))
    True
    """
    final, header = match.final(), match.header
    if final.status != v1.MATCH_STATUS_FINISHED or header.origin.HasField("fork"):
        return []
    results = _results(final)
    names = dict(enumerate(occupant.name for occupant in match.notes.occupants))
    return [
        SeatLuck(
            header.match_id,
            seat,
            names.get(seat) or final.seats[seat].bot,
            round(results[seat], _DECIMALS),
            luck,
        )
        for seat, luck in enumerate(luck_from(final.setup, (it.state for it in match.moves())))
    ]


def _results(final: Position) -> list[float]:
    game, outcome, seats = final.setup.game, final.outcome, len(final.seats)
    assert outcome is not None
    if game.points is None:
        return payoffs(game, [-float(rank) for rank in outcome.ranks], 0)
    teams, bounds = game.team_count or seats, game.points.bounds(seats, final.setup.options)
    forfeited = [bool(order) for order in final.forfeit_orders[:teams]]
    points = points_after_forfeits(outcome.result.scores[:teams], forfeited, *bounds)
    return [float(points[game.team_of(seat)]) for seat in range(seats)]


def luck_in_journal(journal: bytes) -> list[float]:
    """For a finished match as the store keeps it. It can run in a worker."""
    return at_once(luck_in_slices(journal))


def luck_in_slices(journal: bytes) -> Sliced[list[float]]:
    """As luck_in_journal(). A plug-in's time limit would run on between the slices."""
    positions = positions_in_journal(journal)
    return _measure(next(positions).setup, (it.state for it in positions if it.state is not None))


def luck_from(setup: Setup, states: Iterable[State]) -> list[float]:
    """`states` must have the one after each deal. Empty if a plug-in game fails in a playout."""
    return at_once(_measure(setup, states))


def _measure(setup: Setup, states: Iterable[State]) -> Sliced[list[float]]:
    header = setup.header
    chance = chance_from(header.secret)
    meter = LuckMeter(setup.game, setup.options, chance)
    try:
        with catching_faults(setup.game):
            meter.see(setup.game.start(header.seat_count, setup.options, chance))
            for state in states if meter.needs_more else ():
                meter.see(state)
                yield
    except GameFailed:
        return []
    return [round(luck, _DECIMALS) + 0.0 for luck in meter.luck]
