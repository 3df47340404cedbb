"""Playouts: a move is made in a sampled state, and the game played on to see how it turns out."""

from bisect import bisect
from math import sqrt
from typing import Any, Final, cast

from cardhall.bots.direct import DirectGreedy
from cardhall.bots.standings import worth_of_a_point
from cardhall.bots.turn import Turn
from cardhall.engine.chance.quick import PlayoutChance, stream_from
from cardhall.engine.parts import Outlook
from cardhall.engine.payoffs import final_standings
from cardhall.engine.sampling.deals import Deals
from cardhall.engine.states.state import State
from cardhall.engine.states.table_state import scores_so_far

_LONGEST_ROUND: Final = 200  # Moves. Some options make rounds that hardly ever end.
_LONGEST_GAME: Final = 5000

_FIRST_CANDIDATES: Final = 60
_MORE_CANDIDATES: Final = 2  # For each later deal, so that a larger budget also guesses better.
_LEAST_WEIGHT: Final = 1e-300  # In a very long round, every product can underflow.


class Playouts:
    """Deals the cards that a turn's seat cannot see, and plays its moves out in those deals."""

    def __init__(self, turn: Turn, seed: int) -> None:
        """The seed has 32 bits."""
        self._seat = int(cast(Any, turn).seat)  # Compiled, an int attribute refuses NumPy's.
        self._deals: Deals = turn.sampler.deals()
        self._moves = turn.legal_moves  # In a review, they may have a size that no state lists.
        self._random = stream_from(seed)
        self._game = turn.game
        self._is_for_points = turn.game.points is not None
        heuristic = turn.game.heuristic
        self._greedy = None if heuristic is None else DirectGreedy(heuristic, turn.options)
        self._standings: Any = heuristic and heuristic.standings
        self._standings_in: Any = heuristic and heuristic.standings_in
        self._point = 0  # What a point is worth, if the scores serve as standings.
        if self._standings is None:
            self._point = worth_of_a_point(turn.game, turn.options, len(turn.view.seats))
        self._outlook: Outlook | None = None
        if heuristic is not None and heuristic.outlook is not None:
            self._outlook = heuristic.outlook(self._seat, turn.history)
        self._candidates: list[object] = []
        self._running_weights: list[float] = []

    def deal(self) -> State:
        """A sampled state. In a game with an outlook, the more plausible ones come more often."""
        outlook, random, deals = self._outlook, self._random, self._deals
        if outlook is None:
            return deals.state_of(deals.draw(random), PlayoutChance(random.word()))
        total = self._running_weights[-1] if self._candidates else 0.0
        for _ in range(_MORE_CANDIDATES if self._candidates else _FIRST_CANDIDATES):
            deal = deals.draw(random)
            total += max(_LEAST_WEIGHT, outlook.plausibility(deals.preview(deal)))
            self._candidates.append(deal)
            self._running_weights.append(total)
        last = len(self._candidates) - 1
        chosen = bisect(self._running_weights, random.fraction() * total, 0, last)
        return deals.state_of(self._candidates[chosen], PlayoutChance(random.word()))

    def lead_after(self, deal: State, index: int) -> float:
        """The seat's points if it makes this legal move, or how far it ends above the others."""
        move = self._moves[index]
        state = deal.clone()
        state.stops_after_round = self._standings is not None or self._point != 0
        state.apply_unchecked(move)
        if not state.stops_after_round:
            standings = self._finish_game(state)
        else:
            standings = self._finish_round(state, len(deal.score_sheet))
        own, total = standings[self._seat], 0.0
        if self._is_for_points:
            return own
        for standing in standings:
            total += standing
        return own - (total - own) / float(len(standings) - 1)

    def _finish_round(self, state: State, rounds_scored: int) -> list[float]:
        """With an outlook, play stops sooner: when the turn comes back to the seat."""
        outlook, others_have_played = self._outlook, False
        last = state.move_number - 1 + _LONGEST_ROUND
        while not state.is_over and state.move_number < last:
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
        """In a game with no standings, there is nothing to judge by but its result."""
        last = state.move_number - 1 + _LONGEST_GAME
        while not state.is_over and state.move_number < last:
            self._play(state)
        if not state.is_over:
            return [0.0] * state.seat_count
        return final_standings(self._game, state.result)

    def _play(self, state: State) -> None:
        if self._greedy is None:
            legal = state.legal_moves()
            state.apply_unchecked(legal[self._random.below(len(legal))])
        else:
            self._greedy.play_first_best(state)

    def _standings_of(self, state: State) -> list[float]:
        if self._point:
            return [float(self._point * score) for score in scores_so_far(state)]
        if self._standings_in is None:
            return [float(each) for each in self._standings(state.view(None))]
        standings: list[float] = self._standings_in(state)
        return standings


class RunningMean:
    """A mean and its standard error, kept up as values come."""

    def __init__(self) -> None:
        self.count = 0.0
        self._total = 0.0
        self._squares = 0.0

    def add(self, value: float) -> None:
        self.count += 1.0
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
