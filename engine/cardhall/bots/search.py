"""Information-set Monte Carlo search, for any game.

It deals the hidden cards in ways that agree with what its seat has seen, tries each of greedy's
best few moves in every such deal, and plays on to the end of the round. In those playouts each
seat is greedy and sees only its own view, so no plan depends on knowing a hidden card.
In a game with an outlook, it favours the likelier deals and stops each playout after one lap.
"""

from dataclasses import dataclass
from math import inf, sqrt
from random import Random
from time import perf_counter
from typing import Any, Final

from cardhall.bots.outlook import Outlook, likely_deals, outlook_for
from cardhall.bots.policies import greedy
from cardhall.bots.turn import Turn
from cardhall.engine import State
from cardhall.engine.registry import game_module
from cardhall.engine.sampling import Sampler

DEFAULT_ITERATIONS: Final = 200

_RIVALS: Final = 5  # How many moves are tried against greedy's choice.
_LONGEST_PLAYOUT: Final = 200  # Moves. Some options make rounds that hardly ever end.
_FEWEST_DEALS: Final = 6  # Before a rival is dropped or preferred.


@dataclass(slots=True)
class _Rival:
    """A move, and how much better than greedy's choice it did in each deal."""

    index: int
    doubt: int  # The standard errors by which it must win: none if greedy thinks it as good.
    deals: int = 0
    total: float = 0
    squares: float = 0

    def record(self, gain: float) -> None:
        self.deals += 1
        self.total += gain
        self.squares += gain * gain

    def gain(self, errors: float) -> float:
        """The mean gain, plus this many standard errors."""
        mean = self.total / self.deals
        spread = max(0, self.squares / self.deals - mean * mean)
        return mean + errors * sqrt(spread / (self.deals - 1))

    @property
    def margin(self) -> float:
        return self.gain(errors=-self.doubt)


@dataclass(frozen=True, slots=True)
class Search:
    """A bot that stops when a budget runs out or no rival is left. An iteration is one playout."""

    iterations: float = DEFAULT_ITERATIONS
    seconds: float = inf

    def __call__(self, turn: Turn) -> int:
        if len(turn.legal_moves) == 1:
            return 0
        deadline = perf_counter() + self.seconds
        rules_of_thumb = game_module(turn.game, "greedy")
        worths = [rules_of_thumb.worth(move, turn.view, turn.options) for move in turn.legal_moves]
        favourite = greedy(turn)
        if worths[favourite] == inf:
            return favourite
        others = sorted(set(range(len(worths))) - {favourite}, key=lambda i: (-worths[i], i))
        rivals = [_Rival(i, doubt=int(worths[i] < worths[favourite])) for i in others[:_RIVALS]]

        sampler = Sampler(turn.game, turn.options, turn.seat, turn.view, turn.history)
        random = Random(turn.chance.stream(f"bot search {turn.move_number}").below(2**64))
        outlook = outlook_for(turn)
        states = likely_deals(sampler, outlook, random)
        deals = playouts = 0
        while rivals and playouts + len(rivals) < self.iterations and perf_counter() < deadline:
            # Every move meets the same cards and rolls, so most of the luck cancels.
            state = next(states)
            par = _lead_after(state, favourite, turn, rules_of_thumb, outlook)
            for rival in rivals:
                rival.record(_lead_after(state, rival.index, turn, rules_of_thumb, outlook) - par)
            deals += 1
            playouts += 1 + len(rivals)
            if deals >= _FEWEST_DEALS:
                rivals = [rival for rival in rivals if rival.gain(errors=+1) > 0]

        if deals < _FEWEST_DEALS or not rivals:
            return favourite
        best = max(rivals, key=lambda rival: rival.margin)
        return best.index if best.margin > 0 else favourite


def _lead_after(
    start: State, index: int, turn: Turn, rules_of_thumb: Any, outlook: Outlook | None
) -> float:
    """How far the seat stands above the others' mean, at the end of a playout."""
    worth, options = rules_of_thumb.worth, turn.options
    state = start.clone()
    state.apply(state.legal_moves()[index])
    prospects = [0.0] * state.seat_count
    others_have_played = False
    while (legal := state.legal_moves()) and state.move_number < _LONGEST_PLAYOUT:
        if len(state.score_sheet) > len(start.score_sheet):
            break
        if state.turn != turn.seat:
            others_have_played = True
        elif others_have_played and outlook is not None:
            prospects = [outlook.prospect(state, seat) for seat in range(state.seat_count)]
            break
        move = legal[0]
        if len(legal) > 1:
            view = state.view(state.turn)
            worths = [worth(each, view, options) for each in legal]
            move = legal[worths.index(max(worths))]
        state.apply(move)
    so_far: list[float] = rules_of_thumb.standings(state.view(None))
    standings = [had + hoped for had, hoped in zip(so_far, prospects, strict=True)]
    own = standings[turn.seat]
    return own - (sum(standings) - own) / (len(standings) - 1)
