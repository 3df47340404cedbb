"""Whole states that agree with what the seat to act has seen. They are made from nothing else."""

from collections.abc import Sequence
from random import Random

from cardhall.engine.chance import SEED_BYTES, Chance
from cardhall.engine.events import Event, RoundStarted
from cardhall.engine.game import Game
from cardhall.engine.model import View
from cardhall.engine.options import Options
from cardhall.engine.registry import game_module
from cardhall.engine.state import State
from cardhall.engine.tracking import CardTracker, ImpossibleHistory


class Sampler:
    def __init__(
        self, game: Game, options: Options, seat: int, view: View, history: Sequence[Event]
    ) -> None:
        """`history` is the game's events as the seat saw them, from the latest deal or earlier."""
        starts = [index for index, event in enumerate(history) if isinstance(event, RoundStarted)]
        events = [event.seen_by(seat) for event in history[max(starts, default=0) :]]
        seat_count = len(view.seats)

        self._table = game.state_type(seat_count, options, Chance(bytes(SEED_BYTES)))
        self._table.turn = seat
        self._table.hands = [[] for _ in range(seat_count)]
        tracker = CardTracker(self._table.deck())
        game_module(game, "sampling").restore(self._table, view, events, tracker)
        self._dealer = tracker.dealer()
        if self.sample(Random(0)).view(seat) != view:
            raise ImpossibleHistory

    def sample(self, random: Random) -> State:
        """A state with its own hidden cards and its own chance to come. Its moves count from 0."""
        state = self._table.clone()
        state.lay_out(self._dealer.deal(random))
        state.reseed(Chance(random.randbytes(SEED_BYTES)))
        return state
