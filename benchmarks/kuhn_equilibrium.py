"""Kuhn poker played in equilibrium, where the first seat is known to lose 1/18 of a chip a game."""

from dataclasses import replace
from typing import Any, Final

from cardhall.bots import Turn, play_game
from cardhall.bots.luck import luck_of
from cardhall.engine import Game, Luck

FIRST_SEATS_VALUE: Final = -1 / 18

# The chance in thirds to bet or call with a jack, a queen and a king, by the moves made so far.
_BETS: Final = {0: (1, 0, 3), 1: (1, 0, 3)}
_CALLS: Final = {1: (0, 1, 3), 2: (0, 2, 3)}


def with_value(kuhn_poker: Game) -> Game:
    """With a value function, which measures luck better than random playouts do."""

    def pot_to_the_higher_card(state: Any) -> list[float]:
        return [1.1 if hand == max(state.hands) else -1.1 for hand in state.hands]

    return replace(kuhn_poker, luck=Luck(samples=8, value=pot_to_the_higher_card))


def equilibrium(turn: Turn) -> int:
    chances = _CALLS if turn.legal_moves[1].kind == "call" else _BETS
    card = sorted(turn.game.notation.cards).index(turn.view.hand[0].code)
    thirds = turn.chance.stream(f"bot bluff {turn.move_number}").below(3)
    return int(thirds < chances[turn.move_number][card])


def always_bet(turn: Turn) -> int:
    """It wins most hands from the equilibrium, and loses 1/9 of a chip a hand."""
    return 1


def first_seats_chips(game: Game, games: int) -> list[tuple[int, float]]:
    """For each game, the chips that the first seat won, and its luck."""
    options = game.resolve_options({})
    return [
        (
            play_game(game, options, seed, [equilibrium] * 2).result.scores[0],
            luck_of(game, options, 2, seed, [])[0],
        )
        for seed in range(games)
    ]
