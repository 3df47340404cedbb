"""Whole states that agree with what the seat to act has seen. They are made from nothing else."""

from collections.abc import Sequence
from random import Random

from cardhall.engine.chance.quick import PlayoutChance, QuickStream, stream_from
from cardhall.engine.chance.secret import SEED_BYTES, Chance
from cardhall.engine.events import Event
from cardhall.engine.game import Game
from cardhall.engine.model import View
from cardhall.engine.options import Options
from cardhall.engine.sampling.deals import Deals, seen_since_deal
from cardhall.engine.state import State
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
        """`history` is the game's events as the seat saw them, from the latest deal or earlier."""
        restore = game.require(game.sampler, "sampler", "sampling")
        seat = whole_number(seat, "seat")
        events = seen_since_deal(history, seat)
        seat_count = len(view.seats)

        table = game.state_type(seat_count, options, Chance(bytes(SEED_BYTES)))
        table.turn = seat
        table.hands = [[] for _ in range(seat_count)]
        tracker = CardTracker(table.deck())
        restore(table, view, events, tracker)
        self.deals = Deals(table, tracker.dealer())
        if (
            self.deals.state_of(self.deals.draw(stream_from(0)), PlayoutChance(0)).view(seat)
            != view
        ):
            raise ImpossibleHistory

    def sample(self, random: Random) -> State:
        """A state with its own hidden cards and its own chance to come. Its moves count from 0."""
        deal = self.deals.draw(QuickStream(*[random.getrandbits(32) for _ in range(4)]))
        return self.deals.state_of(deal, Chance(random.randbytes(SEED_BYTES)))
