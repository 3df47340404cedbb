"""Kuhn poker played in equilibrium, where the first seat is known to lose 1/18 of a chip a game."""

from dataclasses import replace
from random import Random
from typing import Any, Final

from cardhall.bots import Turn, play_game
from cardhall.bots.luck import luck_of
from cardhall.engine import Game, Luck

FIRST_SEATS_VALUE: Final = -1 / 18

# The chance to bet or call with a jack, a queen and a king, by the number of moves made so far.
_BETS: Final = {0: (1 / 3, 0, 1), 1: (1 / 3, 0, 1)}
_CALLS: Final = {1: (0, 1 / 3, 1), 2: (0, 2 / 3, 1)}


def in_chips(kuhn_poker: Game) -> Game:
    """With a value function, so that its luck is in chips and not in wins."""

    def pot_to_the_higher_card(state: Any) -> list[float]:
        return [1.1 if hand == max(state.hands) else -1.1 for hand in state.hands]

    return replace(kuhn_poker, luck=Luck(samples=8, value=pot_to_the_higher_card))


def first_seats_chips(game: Game, games: int) -> list[tuple[int, float]]:
    """For each game, the chips that the first seat won, and its luck."""
    options, random = game.resolve_options({}), Random(1)
    codes = sorted(game.notation.cards)

    def equilibrium(turn: Turn) -> int:
        chances = _CALLS if turn.legal_moves[1].kind == "call" else _BETS
        return int(random.random() < chances[turn.move_number][codes.index(turn.view.hand[0].code)])

    return [
        (
            play_game(game, options, seed, [equilibrium] * 2).result.scores[0],
            luck_of(game, options, 2, seed, [])[0],
        )
        for seed in range(games)
    ]
