"""Junipoak: a counting game. See docs/games/junipoak.md."""

from cardhall.engine.game import Game
from cardhall.engine.games.junipoak.cards import NOTATION
from cardhall.engine.games.junipoak.model import Options
from cardhall.engine.games.junipoak.rules import Junipoak

VERSIONS = [
    Game(
        id="junipoak",
        title="Junipoak",
        summary="Lay cards that add up to the next number; the lowest total wins.",
        min_seats=2,
        max_seats=6,
        rules_version=1,
        notation=NOTATION,
        options_type=Options,
        state_type=Junipoak,
        package=__name__,
    )
]
