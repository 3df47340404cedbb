"""Whole states that agree with what the seat to act has seen. They are made from nothing else."""

from collections.abc import Sequence
from random import Random

from cardhall.engine.chance.quick import PlayoutChance, QuickStream, stream_from
from cardhall.engine.chance.secret import SEED_BYTES, Chance
from cardhall.engine.events import Event
from cardhall.engine.game import Game
from cardhall.engine.history import History
from cardhall.engine.model import View
from cardhall.engine.options import Options
from cardhall.engine.parts import Restore
from cardhall.engine.sampling.deals import Deals, TrackedDeals, seen_since_deal
from cardhall.engine.sampling.derived import DerivedDeals, Found, find_deal
from cardhall.engine.states.state import State
from cardhall.engine.tracking import CardTracker, ImpossibleHistory
from cardhall.engine.values import whole_number


class Sampler:
    """Deals the cards that a seat has not seen, in ways that agree with all that it has.

    >>> from cardhall.engine import get_game, new_game
    >>> events = []
    >>> state = new_game("joker-poker", 2, events=events)
    >>> sampler = Sampler(get_game("joker-poker"), state.options, 0, state.view(0), events)
    >>> sampler.sample(Random(1)).view(0) == state.view(0)
    True
    """

    def __init__(
        self, game: Game, options: Options, seat: int, view: View, history: Sequence[Event]
    ) -> None:
        """`history` is a Turn's. With a game's own `sampler`, the events since the deal will do.

        Raises NoDealFound if the game has none, and no deal is found with a bounded effort.
        """
        seat = whole_number(seat, "seat")
        self._source: Deals | Found
        if game.sampler is not None:
            events = seen_since_deal(history, seat)
            self._source = _tracked(game, game.sampler, options, seat, view, events)
        else:
            steps = history.steps if isinstance(history, History) else []
            if not steps or steps[0].move is not None:
                raise ImpossibleHistory(f"{game.id} needs a history with every move of the game")
            # A reseeding shuffles only cards that are dealt afresh here anyway.
            played = [steps[0], *[step for step in steps if step.move is not None]]
            self._source = find_deal(game, options, seat, view, played)
        self._deals = self.deals()

    def deals(self) -> Deals:
        """A source of deals that is unaffected by any that were drawn before."""
        return self._source if isinstance(self._source, Deals) else DerivedDeals(self._source)

    def sample(self, random: Random) -> State:
        """A state with its own hidden cards and its own chance to come."""
        deal = self._deals.draw(QuickStream(*[random.getrandbits(32) for _ in range(4)]))
        return self._deals.state_of(deal, Chance(random.randbytes(SEED_BYTES)))


def _tracked(
    game: Game, restore: Restore, options: Options, seat: int, view: View, events: list[Event]
) -> Deals:
    seat_count = len(view.seats)
    table = game.state_type(seat_count, options, Chance(bytes(SEED_BYTES)))
    table.turn = seat
    table.hands = [[] for _ in range(seat_count)]
    tracker = CardTracker(table.deck())
    restore(table, view, events, tracker)
    deals = TrackedDeals(table, tracker.dealer())
    if deals.state_of(deals.draw(stream_from(0)), PlayoutChance(0)).view(seat) != view:
        raise ImpossibleHistory
    return deals
