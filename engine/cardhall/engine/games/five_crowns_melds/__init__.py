"""Five Crowns Junior: the sets-and-runs game. See docs/games/five-crowns-melds.md."""

from cardhall.engine.game import Game
from cardhall.engine.games.five_crowns_melds import encoding, greedy, luck, model, sampling, text
from cardhall.engine.games.five_crowns_melds.cards import NOTATION
from cardhall.engine.games.five_crowns_melds.rules import FiveCrownsMelds
from cardhall.engine.parts import Encoding, Heuristic, Luck, Rounds, Text

VERSIONS = [
    Game(
        id="five-crowns-melds",
        title="Five Crowns Junior: sets and runs",
        summary="Meld sets and runs for their points; the highest total wins.",
        min_seats=2,
        max_seats=6,
        rules_version=1,
        notation=NOTATION,
        options_type=model.Options,
        state_type=FiveCrownsMelds,
        view_type=model.View,
        event_types=(model.MeldScored, model.RoundScored),
        result_type=model.Result,
        opens_cards=True,
        only_hands_are_private=True,
        rules=text.RULES,
        text=Text(text.describe, text.table, text.ending),
        heuristic=Heuristic(
            greedy.worth,
            greedy.standings,
            worths_in=greedy.worths_in,
            standings_in=greedy.standings_in,
            plain_move_in=greedy.plain_move_in,
            first_best_in=greedy.first_best_in,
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
