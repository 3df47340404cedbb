"""Uniform random play, in process."""

from dataclasses import dataclass
from hashlib import sha256

from mypy_extensions import mypyc_attr

from cardhall.engine.chance.quick import QuickChance
from cardhall.engine.game import Game
from cardhall.engine.options import Options


@mypyc_attr(native_class=False)
@dataclass(slots=True)
class Tally:
    """Sums over games."""

    games: int = 0
    moves: int = 0
    rounds: int = 0
    points: int = 0

    def add(self, other: "Tally") -> None:
        self.games += other.games
        self.moves += other.moves
        self.rounds += other.rounds
        self.points += other.points


def simulate(game: Game, seats: int, options: Options, seed: bytes, numbers: range) -> Tally:
    """Play the games with these numbers. Each depends only on the seed and its own number."""
    moves = rounds = points = 0
    for number in numbers:
        chance = QuickChance(sha256(seed + str(number).encode()).digest())
        choices = chance.stream("moves")
        state = game.start(seats, options, chance)
        while legal := state.legal_moves():
            state.apply(legal[choices.below(len(legal)) if len(legal) > 1 else 0])
        moves += state.move_number
        rounds += state.round
        points += sum(state.result.scores)
    return Tally(len(numbers), moves, rounds, points)
