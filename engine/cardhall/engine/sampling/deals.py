"""The inner loop of sampling: from a dealer's cards to a whole state."""

from collections.abc import Sequence
from typing import Any

from mypy_extensions import mypyc_attr

from cardhall.engine.chance.quick import QuickStream
from cardhall.engine.chance.secret import Chance
from cardhall.engine.events import Event, RoundStarted
from cardhall.engine.states.state import State
from cardhall.engine.tracking import Dealer


@mypyc_attr(serializable=True)
class Deals:
    """Draws deals that agree with what a seat has seen, and makes states of them."""

    def draw(self, random: QuickStream) -> object:
        """A deal, which is cheaper to keep than its state."""
        raise NotImplementedError

    def state_of(self, deal: Any, chance: Chance) -> State:
        raise NotImplementedError

    def preview(self, deal: Any) -> State:
        """The deal's cards with no chance to come, to be read before the next call."""
        raise NotImplementedError


@mypyc_attr(serializable=True)
class TrackedDeals(Deals):
    """Those of a game's own sampler."""

    def __init__(self, table: State, dealer: Dealer) -> None:
        self._table = table
        self._dealer = dealer
        self._preview = table.clone()

    def draw(self, random: QuickStream) -> object:
        return self._dealer.deal(random)

    def state_of(self, deal: Any, chance: Chance) -> State:
        state = self._table.clone()
        state.lay_out(self._dealer.by_place(deal))
        state.reseed(chance)
        return state

    def preview(self, deal: Any) -> State:
        self._preview.lay_out(self._dealer.by_place(deal))
        return self._preview


def seen_since_deal(history: Sequence[Event], seat: int) -> list[Event]:
    events = list(history)
    first = max(0, len(events) - 1)
    while first and not isinstance(events[first], RoundStarted):
        first -= 1
    return [event.seen_by(seat) for event in events[first:]]
