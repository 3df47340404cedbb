"""Junipoak: a counting game. See docs/games/junipoak.md."""

from cardhall.engine.game import Game
from cardhall.engine.games.junipoak import encoding, greedy, luck, model, sampling, text
from cardhall.engine.games.junipoak.cards import NOTATION
from cardhall.engine.games.junipoak.rules import Junipoak
from cardhall.engine.parts import Encoding, Heuristic, Luck, Rounds, Text

VERSIONS = [
    Game(
        id="junipoak",
        title="Junipoak",
        summary="Lay cards that add up to the next number; the lowest total wins.",
        min_seats=2,
        max_seats=6,
        rules_version=1,
        notation=NOTATION,
        options_type=model.Options,
        state_type=Junipoak,
        view_type=model.View,
        event_types=(
            model.CardCut,
            model.CutDecided,
            model.CountChanged,
            model.HolderFound,
            model.MarkerTurned,
            model.Called,
            model.PointsGiven,
            model.RoundScored,
        ),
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
        luck=Luck(4, Rounds(luck.standings, luck.spread, luck.dealer)),
        sampler=sampling.restore,
        encoding=Encoding(
            encoding.COUNTS,
            encoding.table,
            encoding.seat,
            encoding.NUMBERS,
            table_in=encoding.table_in,
            seat_in=encoding.seat_in,
        ),
    )
]
