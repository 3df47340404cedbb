"""Five Crowns Junior: the sets-and-runs game. See docs/games/five-crowns-melds.md."""

from cardhall.engine.game import Game
from cardhall.engine.games.five_crowns_melds.cards import NOTATION
from cardhall.engine.games.five_crowns_melds.model import Options
from cardhall.engine.games.five_crowns_melds.rules import FiveCrownsMelds

VERSIONS = [
    Game(
        id="five-crowns-melds",
        title="Five Crowns Junior: sets and runs",
        summary="Meld sets and runs for their points; the highest total wins.",
        min_seats=2,
        max_seats=6,
        rules_version=1,
        notation=NOTATION,
        options_type=Options,
        state_type=FiveCrownsMelds,
        package=__name__,
    )
]
