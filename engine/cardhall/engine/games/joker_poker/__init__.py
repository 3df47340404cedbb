"""Joker Poker: a shedding game. See docs/games/joker-poker.md."""

from cardhall.engine.game import Game
from cardhall.engine.games.joker_poker import encoding, greedy, model, sampling, text
from cardhall.engine.games.joker_poker.cards import NOTATION
from cardhall.engine.games.joker_poker.rules import JokerPoker
from cardhall.engine.parts import Encoding, Heuristic, Luck, Text

VERSIONS = [
    Game(
        id="joker-poker",
        title="Joker Poker",
        summary="A die says which cards may be shed; the first empty hand wins.",
        min_seats=2,
        max_seats=9,
        rules_version=1,
        notation=NOTATION,
        options_type=model.Options,
        state_type=JokerPoker,
        view_type=model.View,
        event_types=(model.DieRolled,),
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
            first_best_in=greedy.first_best_in,
        ),
        luck=Luck(samples=7),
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
