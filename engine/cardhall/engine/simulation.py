"""Uniform random play, in process."""

from dataclasses import dataclass
from hashlib import sha256
from random import Random

from mypy_extensions import mypyc_attr

from cardhall.engine.chance import Chance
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
    tally = Tally()
    for number in numbers:
        game_seed = sha256(seed + str(number).encode()).digest()
        uniform = Random(game_seed).random
        state = game.start(seats, options, Chance(game_seed))
        while legal := state.legal_moves():
            state.apply(legal[int(uniform() * len(legal))])
        tally.add(Tally(1, state.move_number, state.round, sum(state.result.scores)))
    return tally
