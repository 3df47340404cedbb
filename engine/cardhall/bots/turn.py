"""A bot is a function from a turn to the index of a legal move."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from cardhall.engine import Chance, Event, Game, Move, View
from cardhall.engine.options import Options


@dataclass(frozen=True, slots=True)
class Turn:
    """What the seat to act knows. It can be pickled, to go to a worker process."""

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
        """One of these, each as likely."""
        if len(indexes) == 1:
            return indexes[0]
        return indexes[self.chance.stream(f"bot move {self.move_number}").below(len(indexes))]


Bot = Callable[[Turn], int]
