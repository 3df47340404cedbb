"""A Joker Poker table, as the seat to act recalls it.

A seat that can play must, so one that drew or passed held no card that the roll allowed.
"""

from cardhall.engine.cards import Zone
from cardhall.engine.events import CardsMoved, Event
from cardhall.engine.games.joker_poker.cards import ALLOWED_BY
from cardhall.engine.games.joker_poker.model import DieRolled, View
from cardhall.engine.games.joker_poker.rules import JokerPoker
from cardhall.engine.places import HAND_OF
from cardhall.engine.shared_piles import is_reshuffle
from cardhall.engine.tracking import CardTracker


def restore(state: JokerPoker, view: View, events: list[Event], cards: CardTracker) -> None:
    state.round = view.round
    state.roll = view.roll
    state.reshuffles = sum([is_reshuffle(event) for event in events])

    waiting: list[int] = []  # The seats yet to move on this roll, in order.
    allowed: frozenset[int] = frozenset()

    def passed_until(mover: int | None) -> None:
        while waiting and (seat := waiting.pop(0)) != mover:
            cards.rule_out(HAND_OF[seat], allowed)

    for event in events:
        if isinstance(event, DieRolled):
            passed_until(None)
            waiting += [(event.roller + step) % len(view.seats) for step in range(len(view.seats))]
            allowed = ALLOWED_BY[event.roll]
        elif isinstance(event, CardsMoved) and event.source.zone is Zone.HAND:
            passed_until(event.source.seat)
        elif isinstance(event, CardsMoved) and event.target.zone is Zone.HAND:
            passed_until(event.target.seat)
            cards.rule_out(event.target, allowed)
        cards.follow(event)
    passed_until(state.turn)
