"""Five Crowns Junior: the treasure-chip game. See docs/games/five-crowns-junior.md."""

from cardhall.engine.game import Game
from cardhall.engine.games.five_crowns_junior import (
    encoding,
    greedy,
    luck,
    model,
    outlook,
    sampling,
    text,
)
from cardhall.engine.games.five_crowns_junior.cards import NOTATION
from cardhall.engine.games.five_crowns_junior.rules import FiveCrownsJunior
from cardhall.engine.parts import Encoding, Heuristic, Luck, Rounds, Text

VERSIONS = [
    Game(
        id="five-crowns-junior",
        title="Five Crowns Junior",
        summary="Collect five cards of one colour or one number to win treasure.",
        min_seats=2,
        max_seats=6,
        rules_version=1,
        notation=NOTATION,
        options_type=model.Options,
        state_type=FiveCrownsJunior,
        view_type=model.View,
        event_types=(model.WildTurned, model.RoundScored),
        result_type=model.Result,
        opens_cards=True,
        only_hands_are_private=True,
        rules=text.RULES,
        text=Text(text.describe, text.table, text.ending),
        heuristic=Heuristic(
            greedy.worth,
            greedy.standings,
            outlook.Outlook,
            worths_in=greedy.worths_in,
            standings_in=greedy.standings_in,
        ),
        luck=Luck(4, Rounds(greedy.standings_in, luck.spread, luck.dealer)),
        sampler=sampling.restore,
        encoding=Encoding(
            encoding.COUNTS,
            encoding.table,
            encoding.seat,
            table_in=encoding.table_in,
            seat_in=encoding.seat_in,
        ),
    )
]
