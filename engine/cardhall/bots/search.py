"""Information-set Monte Carlo search, for any game that has a sampler.

It deals the hidden cards in ways that agree with what its seat has seen, and in every such deal
plays out greedy's choice and a few rival moves. In those playouts each seat sees only its own view,
so no plan depends on knowing a hidden card.
"""

from dataclasses import dataclass
from math import inf
from random import Random
from time import perf_counter
from typing import ClassVar, Final

from cardhall.bots.direct import best_of
from cardhall.bots.playouts import Playouts, RunningMean
from cardhall.bots.turn import Turn

DEFAULT_ITERATIONS: Final = 200

_MOST_RIVALS: Final = 5  # If there is a heuristic to choose them by.


@dataclass(frozen=True, slots=True)
class _Rival:
    index: int
    looks_worse: bool  # To greedy, than its own choice.
    gain: RunningMean  # Over greedy's choice, in each deal.


@dataclass(frozen=True, slots=True)
class Search:
    """A bot that stops when a budget runs out or no rival is left. An iteration is one playout.

    >>> from cardhall.bots import greedy, play_game
    >>> from cardhall.engine import get_game
    >>> game = get_game("joker-poker")
    >>> play_game(game, game.resolve_options({}), 1, [Search(iterations=30), greedy]).is_over
    True
    """

    iterations: float = DEFAULT_ITERATIONS
    seconds: float = inf

    _fewest_deals: ClassVar[int] = 6  # Before a rival is dropped or preferred.
    _errors_to_win: ClassVar[float] = 1  # The lead that a rival needs, if it looks worse.

    def __call__(self, turn: Turn) -> int:
        if len(turn.legal_moves) == 1:
            return 0
        deadline = perf_counter() + float(self.seconds)
        favourite, rivals = _shortlist(turn)
        if not rivals:
            return favourite

        random = Random(turn.chance.stream(f"bot search {turn.move_number}").below(2**64))
        playouts = Playouts(turn, random)
        deals = spent = 0
        while rivals and spent + len(rivals) < self.iterations and perf_counter() < deadline:
            # Every move meets the same cards and rolls, so most of the luck cancels.
            deal = playouts.deal()
            par = playouts.lead_after(deal, favourite)
            for rival in rivals:
                rival.gain.add(playouts.lead_after(deal, rival.index) - par)
            deals += 1
            spent += 1 + len(rivals)
            if deals >= self._fewest_deals:
                rivals = self._still_in(rivals)
                if self._is_settled(rivals):
                    break

        if deals < self._fewest_deals or not rivals:
            return favourite
        best = max(rivals, key=self._margin)
        return best.index if self._margin(best) > 0 else favourite

    def _still_in(self, rivals: list[_Rival]) -> list[_Rival]:
        return [rival for rival in rivals if rival.gain.bound(+1) > 0]

    def _is_settled(self, rivals: list[_Rival]) -> bool:
        return False

    def _margin(self, rival: _Rival) -> float:
        return rival.gain.bound(-self._errors_to_win if rival.looks_worse else 0)


@dataclass(frozen=True, slots=True)
class Expert(Search):
    """Search that samples on until the evidence is clear, within a larger budget.

    >>> from cardhall.bots import get_bot
    >>> get_bot("expert") == Expert(iterations=1200)
    True
    """

    iterations: float = 1200

    _fewest_deals: ClassVar[int] = 30
    _errors_to_win: ClassVar[float] = 0.5
    _errors_to_settle: ClassVar[float] = 2

    def __call__(self, turn: Turn) -> int:
        heuristic = turn.game.heuristic
        if heuristic is not None and not heuristic.suits_expert:
            return Search(min(self.iterations, DEFAULT_ITERATIONS), self.seconds)(turn)
        return Search.__call__(self, turn)

    def _still_in(self, rivals: list[_Rival]) -> list[_Rival]:
        """Those that are not clearly behind greedy's choice, or behind another rival."""
        bar = max(0, *[rival.gain.bound(-self._errors_to_settle) for rival in rivals])
        return [
            rival
            for rival in rivals
            if (high := rival.gain.bound(+self._errors_to_settle)) > 0 and high >= bar
        ]

    def _is_settled(self, rivals: list[_Rival]) -> bool:
        return len(rivals) == 1 and rivals[0].gain.bound(-self._errors_to_settle - 1) > 0


def _shortlist(turn: Turn) -> tuple[int, list[_Rival]]:
    """Greedy's choice, and the moves to try against it. With no heuristic, all look alike."""
    heuristic, moves = turn.game.heuristic, turn.legal_moves
    worths = [heuristic.worth(it, turn.view, turn.options) if heuristic else 0.0 for it in moves]
    favourite = turn.pick(best_of(worths))
    if worths[favourite] == inf:
        return favourite, []
    others = sorted(set(range(len(moves))) - {favourite}, key=lambda i: (-worths[i], i))
    tried = others[:_MOST_RIVALS] if heuristic else others
    return favourite, [_Rival(i, bool(worths[i] < worths[favourite]), RunningMean()) for i in tried]
