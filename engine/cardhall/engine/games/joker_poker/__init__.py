"""Joker Poker: a shedding game. See docs/games/joker-poker.md."""

from cardhall.engine.game import Game
from cardhall.engine.games.joker_poker.cards import NOTATION
from cardhall.engine.games.joker_poker.model import Options
from cardhall.engine.games.joker_poker.rules import JokerPoker

VERSIONS = [
    Game(
        id="joker-poker",
        title="Joker Poker",
        summary="A die says which cards may be shed; the first empty hand wins.",
        min_seats=2,
        max_seats=9,
        rules_version=1,
        notation=NOTATION,
        options_type=Options,
        state_type=JokerPoker,
        package=__name__,
    )
]
