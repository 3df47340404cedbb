"""Playouts: a move is made in a sampled state, and the game played on to see how it turns out."""

from math import sqrt
from random import Random
from typing import Any, Final, SupportsIndex, cast

from cardhall.bots.direct import DirectGreedy
from cardhall.bots.turn import Turn
from cardhall.engine.chance import SEED_BYTES, Chance
from cardhall.engine.deals import Deal, Deals
from cardhall.engine.parts import Outlook
from cardhall.engine.state import State

_LONGEST_ROUND: Final = 200  # Moves. Some options make rounds that hardly ever end.
_LONGEST_GAME: Final = 5000

_FIRST_CANDIDATES: Final = 60
_MORE_CANDIDATES: Final = 2  # For each later deal, so that a larger budget also guesses better.
_LEAST_WEIGHT: Final = 1e-300  # In a very long round, every product can underflow.


class _RememberingChance(Chance):
    """Every move that is tried in one deal meets the same rolls and later deals."""

    def __init__(self, seed: bytes) -> None:
        super().__init__(seed)
        self._rolls: dict[str, tuple[object, int]] = {}
        self._shuffles: dict[str, tuple[list[int], list[int]]] = {}

    def roll(self, sides: SupportsIndex, label: str) -> int:
        known = self._rolls.get(label)
        if known is None or known[0] != sides:
            known = self._rolls[label] = sides, super().roll(sides, label)
        return known[1]

    def shuffled(self, cards: list[int], label: str) -> list[int]:
        known = self._shuffles.get(label)
        if known is None or known[0] != cards:
            known = self._shuffles[label] = cards.copy(), super().shuffled(cards, label)
        return known[1].copy()


class Playouts:
    """Deals the cards that a turn's seat cannot see, and plays its moves out in those deals."""

    def __init__(self, turn: Turn, random: Random) -> None:
        self._seat = int(cast(Any, turn).seat)  # Compiled, an int attribute refuses NumPy's.
        self._deals: Deals = turn.sampler.deals
        self._random = random
        heuristic = turn.game.heuristic
        self._greedy = None if heuristic is None else DirectGreedy(heuristic, turn.options)
        self._standings: Any = heuristic and heuristic.standings
        self._standings_in: Any = heuristic and heuristic.standings_in
        self._outlook: Outlook | None = None
        if heuristic is not None and heuristic.outlook is not None:
            self._outlook = heuristic.outlook(self._seat, turn.history)
        self._candidates: list[Deal] = []
        self._running_weights: list[float] = []

    def deal(self) -> State:
        """A sampled state. In a game with an outlook, the more plausible ones come more often."""
        outlook, random, deals = self._outlook, self._random, self._deals
        if outlook is None:
            deal = deals.draw(random)
            return deals.state_of(deal, _RememberingChance(deal.seed))
        total = self._running_weights[-1] if self._candidates else 0.0
        for _ in range(_MORE_CANDIDATES if self._candidates else _FIRST_CANDIDATES):
            deal = deals.draw(random)
            total += max(_LEAST_WEIGHT, outlook.plausibility(deals.preview(deal)))
            self._candidates.append(deal)
            self._running_weights.append(total)
        deal = random.choices(self._candidates, cum_weights=self._running_weights)[0]
        state = deals.state_of(deal, Chance(deal.seed))
        state.reseed(Chance(random.randbytes(SEED_BYTES)))  # The same hands meet other draws.
        return state

    def lead_after(self, deal: State, index: int) -> float:
        """How far the seat ends above the other seats' mean, if it makes this legal move."""
        move = deal.legal_moves()[index]
        state = deal.clone()
        state.stops_after_round = self._standings is not None
        state.apply_unchecked(move)
        if self._standings is None:
            standings = self._finish_game(state)
        else:
            standings = self._finish_round(state, len(deal.score_sheet))
        own = standings[self._seat]
        return own - (sum(standings) - own) / (len(standings) - 1)

    def _finish_round(self, state: State, rounds_scored: int) -> list[float]:
        """With an outlook, play stops sooner: when the turn comes back to the seat."""
        outlook, others_have_played = self._outlook, False
        while not state.is_over and state.move_number < _LONGEST_ROUND:
            if len(state.score_sheet) > rounds_scored:
                break
            if state.turn != self._seat:
                others_have_played = True
            elif others_have_played and outlook is not None:
                so_far = self._standings_of(state)
                return [had + outlook.prospect(state, seat) for seat, had in enumerate(so_far)]
            self._play(state)
        return self._standings_of(state)

    def _finish_game(self, state: State) -> list[float]:
        """In a game with no standings, there is nothing to judge by but the final ranks."""
        while not state.is_over and state.move_number < _LONGEST_GAME:
            self._play(state)
        if not state.is_over:
            return [0.0] * state.seat_count
        return [-float(rank) for rank in state.result.ranks]

    def _play(self, state: State) -> None:
        if self._greedy is None:
            state.apply_unchecked(self._random.choice(state.legal_moves()))
        else:
            self._greedy.play_first_best(state)

    def _standings_of(self, state: State) -> list[float]:
        if self._standings_in is None:
            return [float(each) for each in self._standings(state.view(None))]
        standings: list[float] = self._standings_in(state)
        return standings


class RunningMean:
    """A mean and its standard error, kept up as values come."""

    def __init__(self) -> None:
        self.count = 0
        self._total = 0.0
        self._squares = 0.0

    def add(self, value: float) -> None:
        self.count += 1
        self._total += value
        self._squares += value * value

    def mean(self) -> float:
        return self._total / self.count

    def error(self) -> float:
        mean = self.mean()
        return sqrt(max(0.0, self._squares / self.count - mean * mean) / (self.count - 1))

    def bound(self, errors: float) -> float:
        """The mean, plus this many standard errors."""
        return self.mean() + errors * self.error()
