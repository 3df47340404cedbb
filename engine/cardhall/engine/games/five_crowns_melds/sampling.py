"""A sets-and-runs table, as the seat to act recalls it."""

from cardhall.engine.events import Event
from cardhall.engine.games.five_crowns_melds.model import View
from cardhall.engine.games.five_crowns_melds.rules import FiveCrownsMelds
from cardhall.engine.tracking import CardTracker


def restore(state: FiveCrownsMelds, view: View, events: list[Event], cards: CardTracker) -> None:
    for event in events:
        cards.follow(event)
    state.round = view.round
    state.score_sheet = tuple(zip(*[seat.round_scores for seat in view.seats], strict=True))
    state.totals = [seat.total for seat in view.seats]
    state.round_points = [seat.total - sum(seat.round_scores) for seat in view.seats]
    state.has_drawn = view.has_drawn
    state.has_melded = view.has_melded
    state.idle_turns = view.idle_turns
