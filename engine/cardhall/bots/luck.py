"""How much of a result the cards gave. docs/statistics.md has the reasoning and the figures.

A deal is valued by having the stand-in bot play it out in every seat. Its luck is that value, less
the mean value of some other deals. Both are equally likely deals, valued in the same way, so luck
averages 0 in every seat however the match's own players play.
"""

from collections.abc import Iterable
from typing import Any, Final, SupportsIndex

from mypy_extensions import mypyc_attr

from cardhall.bots.direct import DirectBot, DirectGreedy, DirectRandom
from cardhall.engine.chance.quick import QuickChance
from cardhall.engine.chance.secret import SEED_BYTES, Chance, as_int
from cardhall.engine.chance.seeds import Seed, seed_bytes
from cardhall.engine.game import Game
from cardhall.engine.moves.notation import Move
from cardhall.engine.options import Options
from cardhall.engine.parts import Rounds
from cardhall.engine.payoffs import final_standings, payoffs
from cardhall.engine.states.state import State

_LONGEST_PLAYOUT: Final = 20_000  # Moves.


@mypyc_attr(serializable=True)
class LuckMeter:
    """Adds up each seat's luck in one match, in points, or in wins: +0.3 is 30% of a win.

    >>> from cardhall.engine import get_game
    >>> game, chance = get_game("junipoak"), Chance(bytes(32))
    >>> options = game.resolve_options({})
    >>> state, meter = game.start(2, options, chance), LuckMeter(game, options, chance)
    >>> while not state.is_over:
    ...     meter.see(state)
    ...     state.apply(state.legal_moves()[0])
    >>> round(abs(sum(meter.luck)), 9)
    0.0
    """

    def __init__(self, game: Game, options: Options, chance: Chance) -> None:
        self.luck: list[float] = []  # By seat.
        self._game = game
        self._options = options
        self._chance = chance
        heuristic = game.heuristic
        self._bot: DirectBot = DirectGreedy(heuristic, options) if heuristic else DirectRandom()
        self._rounds: Rounds | None = game.luck.rounds
        self._rounds_seen = 0
        self._other_gains: list[list[float]] = []  # In other rounds, by seat from the dealer.

    @property
    def needs_more(self) -> bool:
        """If not, the rest of the match can change nothing, and need not be replayed."""
        return not self.luck or self._rounds is not None

    def see(self, state: State) -> None:
        """Show it the state after every deal. It ignores those in between."""
        if not self.needs_more or state.is_over or len(state.score_sheet) < self._rounds_seen:
            return
        self._rounds_seen += 1
        rounds, samples = self._rounds, self._game.luck.samples
        luck = self._of_game(state) if rounds is None else self._of_round(state, rounds)
        # The other deals' mean is itself noisy, and this much of the difference saves most.
        trust = samples / (samples + 1) if rounds is None else 1.0
        so_far = self.luck or [0.0] * state.seat_count
        self.luck = [had + trust * luck[seat] for seat, had in enumerate(so_far)]

    def _of_game(self, state: State) -> list[float]:
        chance = self._other_chance()
        others = [
            self._value(self._game.start(state.seat_count, self._options, chance), chance)
            for _ in range(self._game.luck.samples)
        ]
        return _less_mean(self._value(state.clone(), self._chance), others)

    def _value(self, state: State, chance: Chance) -> list[float]:
        value: Any = self._game.luck.value
        if value is not None:
            return [float(each) for each in value(state)]
        while not state.is_over and state.move_number < _LONGEST_PLAYOUT:
            self._bot.play(state, chance)
        if not state.is_over:
            return payoffs(self._game, [0.0] * state.seat_count, 0.0)
        return payoffs(self._game, final_standings(self._game, state.result), 0.0)

    def _of_round(self, state: State, rounds: Rounds) -> list[float]:
        """Every round starts from the real standings, so the real play is never far away."""
        seats = state.seat_count
        if not self._other_gains:
            chance = self._other_chance()
            for _ in range(self._game.luck.samples):
                other = self._game.start(seats, self._options, chance)
                self._other_gains.append(self._gains(other, chance, rounds))
        before, dealer = rounds.standings(state), rounds.dealer(state)
        values = []
        for gains in [self._gains(state.clone(), self._chance, rounds), *self._other_gains]:
            after = [before[seat] + gains[(seat - dealer) % seats] for seat in range(seats)]
            spread = rounds.spread(after, self._rounds_seen, self._options)
            values.append(payoffs(self._game, after, spread))
        return _less_mean(values[0], values[1:])

    def _gains(self, state: State, chance: Chance, rounds: Rounds) -> list[float]:
        """Play a round out, and give what it adds to each standing, by seat from the dealer."""
        before, dealer, scored = rounds.standings(state), rounds.dealer(state), state.score_sheet
        state.stops_after_round = True
        last_move = state.move_number + _LONGEST_PLAYOUT
        while len(state.score_sheet) == len(scored) and state.move_number < last_move:
            if state.is_over:
                break
            self._bot.play(state, chance)
        gains = [now - before[seat] for seat, now in enumerate(rounds.standings(state))]
        return gains[dealer:] + gains[:dealer]

    def _other_chance(self) -> Chance:
        """From the match's seed, so that a log always gives the same luck."""
        stream = self._chance.stream("luck", SEED_BYTES)
        return QuickChance(bytes([stream.below(256) for _ in range(SEED_BYTES)]))


def luck_of(
    game: Game,
    options: Options,
    seats: SupportsIndex,
    seed: Seed,
    moves: Iterable[SupportsIndex | Move],
) -> list[float]:
    """Each seat's luck in the game that has this seed, and these legal moves or their indexes.

    >>> from cardhall.engine import get_game
    >>> game = get_game("joker-poker")
    >>> len(luck_of(game, game.resolve_options({}), 3, 42, [0, 0, 0]))
    3
    """
    chance = Chance(seed_bytes(seed))
    state, meter = game.start(seats, options, chance), LuckMeter(game, options, chance)
    meter.see(state)
    for move in moves if meter.needs_more else ():
        state.apply(move if isinstance(move, Move) else state.legal_moves()[as_int(move)])
        meter.see(state)
    return meter.luck


def _less_mean(value: list[float], others: list[list[float]]) -> list[float]:
    luck = value.copy()
    for other in others:
        for seat, each in enumerate(other):
            luck[seat] -= each / len(others)
    return luck
