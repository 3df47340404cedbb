"""A bot is a function from a turn to the index of a legal move, or to the move itself."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from random import Random
from typing import Any

from cardhall.bots.direct import draw_below
from cardhall.engine import Chance, Event, Game, Move, State, View
from cardhall.engine.options import Options
from cardhall.engine.sampling import Sampler


@dataclass(frozen=True)
class Turn:
    """What the seat to act knows. It can be pickled, to go to a worker process.

    >>> from cardhall.bots import play_game
    >>> from cardhall.engine import get_game
    >>> def most_cards(turn):
    ...     sizes = [len(move.cards) for move in turn.legal_moves]
    ...     return turn.pick([index for index, size in enumerate(sizes) if size == max(sizes)])
    >>> game = get_game("joker-poker")
    >>> play_game(game, game.resolve_options({}), 1, [most_cards] * 2).is_over
    True
    """

    game: Game
    options: Options
    view: View
    legal_moves: Sequence[Move]
    move_number: int
    # The match's own, so that a seed repeats a whole match. It could also give away every deal:
    # a bot reads only streams whose labels begin with "bot".
    chance: Chance
    seat: int
    history: Sequence[Event] = ()  # As the seat saw it, from the latest deal or earlier.

    def pick(self, indexes: Sequence[int]) -> int:
        """One of these, each as likely. The same turn always picks the same one."""
        return indexes[draw_below(len(indexes), self.chance, int(self.move_number))]

    def sample_state(self) -> State:
        """A whole game state that agrees with all that the seat has seen, to play moves out in.

        Each call deals the hidden cards afresh. The state's legal moves are this turn's, in the
        same order. Raises NoDealFound if a game with no sampler of its own is too hard to deal.
        """
        return self.sampler.sample(self._random)

    @cached_property
    def sampler(self) -> Sampler:
        """What sample_state() draws from, for a bot that has its own source of randomness."""
        return Sampler(self.game, self.options, self.seat, self.view, self.history)

    @cached_property
    def _random(self) -> Random:
        return Random(self.chance.stream(f"bot sample {self.move_number}").below(2**64))

    def __getstate__(self) -> dict[str, Any]:
        """Without the sampler, which can be made again."""
        return {field.name: getattr(self, field.name) for field in fields(self)}


Bot = Callable[[Turn], int | Move]
IndexBot = Callable[[Turn], int]  # The built-in bots keep to the sizes that a range suggests.
