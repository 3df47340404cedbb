"""Every registered game with every seat count and option, and seeded random play."""

from dataclasses import dataclass, field
from random import Random

import pytest

from cardhall.engine import Chance, Game, all_games
from cardhall.engine.chance.secret import seed_from_text


@dataclass
class Setup:
    game: Game
    seats: int
    chosen: dict = field(default_factory=dict)
    seed: str = ""

    def __str__(self):
        options = [f"{name}={value}" for name, value in self.chosen.items()]
        return "-".join([self.game.id, str(self.seats), *options])

    @property
    def options(self):
        return self.game.resolve_options(self.chosen)

    @property
    def chance(self):
        return Chance(seed_from_text(f"{self} {self.seed}"))

    def start(self, events=None):
        return self.game.start(self.seats, self.options, self.chance, events)

    def positions(self, events=None):
        """One state, played at random: it is yielded with each move to come, and then with None."""
        state, random = self.start(events), Random(f"{self} {self.seed}")
        while legal := state.legal_moves():
            move = random.choice(legal)
            yield state, move
            state.apply(move, events)
        yield state, None


def setups_of(game):
    """Each seat count; each flag alone and all together; each number at both ends of its range."""
    seat_counts = range(game.min_seats, game.max_seats + 1)
    flags = {option.name: True for option in game.options if option.range is None}
    variants = [{name: True} for name in flags] + [flags] * (len(flags) > 1)
    variants += [{option.name: end} for option in game.options for end in option.range or ()]
    return [Setup(game, seats) for seats in seat_counts] + [
        Setup(game, seat_counts[index % len(seat_counts)], chosen)
        for index, chosen in enumerate(variants)
    ]


SETUPS = [setup for game in all_games() for setup in setups_of(game)]

every_setup = pytest.mark.parametrize("setup", SETUPS, ids=str)
every_game = pytest.mark.parametrize("game", all_games(), ids=lambda game: game.id)
