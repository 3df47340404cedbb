"""Five Crowns Junior: the treasure-chip game. See docs/games/five-crowns-junior.md."""

from cardhall.engine.game import Game
from cardhall.engine.games.five_crowns_junior.cards import NOTATION
from cardhall.engine.games.five_crowns_junior.model import Options
from cardhall.engine.games.five_crowns_junior.rules import FiveCrownsJunior

VERSIONS = [
    Game(
        id="five-crowns-junior",
        title="Five Crowns Junior",
        summary="Collect five cards of one colour or one number to win treasure.",
        min_seats=2,
        max_seats=6,
        rules_version=1,
        notation=NOTATION,
        options_type=Options,
        state_type=FiveCrownsJunior,
        package=__name__,
    )
]
