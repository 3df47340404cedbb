"""A Junipoak table, as the seat to act recalls it.

A seat that can play must, so one that drew or passed held no card that makes the target alone.
What that says of its pairs and longer sums is not used.
"""

from cardhall.engine.cards import Zone
from cardhall.engine.events import CardsMoved, Event
from cardhall.engine.games.junipoak.cards import HIGHEST, SHAMROCK
from cardhall.engine.games.junipoak.model import CountChanged, HolderFound, Marker, View
from cardhall.engine.games.junipoak.rules import HAND_SIZE, Junipoak
from cardhall.engine.places import HAND_OF
from cardhall.engine.tracking import CardTracker


def restore(state: Junipoak, view: View, events: list[Event], cards: CardTracker) -> None:
    state.round = view.round
    state.dealer = view.dealer
    state.scorekeeper = view.scorekeeper
    state.score_sheet = tuple(zip(*[seat.round_scores for seat in view.seats], strict=True))
    state.totals = [seat.total for seat in view.seats]
    state.adjustments = [seat.total - sum(seat.round_scores) for seat in view.seats]
    state.own_piles = [[] for _ in view.seats]
    state.count = view.count
    state.dealer_chooses = view.target is None
    state.holder = view.holder
    state.no_draw = view.marker is Marker.NO_DRAW
    state.called = view.called
    state.bustable = view.bustable

    turns = _Turns(view, cards)
    for event in events:
        turns.follow(event)
    if not state.dealer_chooses:
        turns.pass_to(state.turn)
    still_running_out = state.turn == view.holder and not turns.holder_came_round
    state.may_call = still_running_out and not view.called
    state.has_drawn = still_running_out and turns.has_drawn
    state.holder_came_round = turns.holder_came_round


class _Turns:
    """Follows whose turn it is. No event tells of a pass, but the next seat's move does."""

    def __init__(self, view: View, cards: CardTracker) -> None:
        self._cards = cards
        self._seat_count = len(view.seats)
        self._turn = (view.dealer + 1) % self._seat_count
        self._target = 1
        self._holder: int | None = None
        self.has_drawn = False
        self.holder_came_round = False

    def follow(self, event: Event) -> None:
        if isinstance(event, CountChanged):
            self._target = event.count + 1
        elif isinstance(event, HolderFound):
            self._holder = event.seat
        elif isinstance(event, CardsMoved) and event.source.seat is not None:
            seat = event.source.seat
            if event.source.zone is Zone.HAND:
                self.pass_to(seat)
            elif event.target.zone is Zone.HAND and self._cards.count(event.target) >= HAND_SIZE:
                self.pass_to(seat)  # Only `draw` adds to a full hand.
                self._could_not_play()
                self.has_drawn = True
        self._cards.follow(event)

    def pass_to(self, seat: int) -> None:
        while self._turn != seat or (self.has_drawn and seat != self._holder):
            if not self.has_drawn:
                self._could_not_play()
            self.has_drawn = False
            self._turn = (self._turn + 1) % self._seat_count
            if self._turn == self._holder:
                self.holder_came_round = True

    def _could_not_play(self) -> None:
        if self._target <= HIGHEST:
            self._cards.rule_out(HAND_OF[self._turn], (self._target, SHAMROCK))
