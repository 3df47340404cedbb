"""What a game may add to its rules of thumb, when its rounds are too noisy to play out."""

from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from random import Random
from typing import Final, Protocol

from cardhall.bots.turn import Turn
from cardhall.engine import Chance, Game, State
from cardhall.engine.chance import SEED_BYTES
from cardhall.engine.registry import game_module
from cardhall.engine.sampling import Sampler

_FIRST_CANDIDATES: Final = 60
_MORE_CANDIDATES: Final = 2  # For each later deal, so that a larger budget also guesses better.
_LEAST_WEIGHT: Final = 1e-300  # In a very long round, every product can underflow.


class Outlook(Protocol):
    """Its states are sampled ones, so it may look at every card."""

    def plausibility(self, state: State) -> float:
        """A weight for how well these hidden cards explain the other seats' choices."""

    def prospect(self, state: State, seat: int) -> float:
        """What the seat can expect this round to add to its standing."""


def outlook_for(turn: Turn) -> Outlook | None:
    if not _has_outlook(turn.game):
        return None
    outlook: Outlook = game_module(turn.game, "outlook").Outlook(turn.seat, turn.history)
    return outlook


def likely_deals(sampler: Sampler, outlook: Outlook | None, random: Random) -> Iterator[State]:
    """Sampled states without end. With an outlook, the more plausible come more often."""
    while outlook is None:
        yield sampler.sample(random)
    candidates: list[State] = []
    weights: list[float] = []
    while True:
        for _ in range(_MORE_CANDIDATES if candidates else _FIRST_CANDIDATES):
            candidates.append(sampler.sample(random))
            weights.append(max(_LEAST_WEIGHT, outlook.plausibility(candidates[-1])))
        state = random.choices(candidates, weights)[0].clone()
        state.reseed(Chance(random.randbytes(SEED_BYTES)))  # The same hands meet other draws.
        yield state


@cache
def _has_outlook(game: Game) -> bool:
    return find_spec(f"{game.package}.outlook") is not None
