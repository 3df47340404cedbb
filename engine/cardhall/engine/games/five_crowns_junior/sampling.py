"""A treasure-chip table, as the seat to act recalls it."""

from cardhall.engine.events import Event
from cardhall.engine.games.five_crowns_junior.cards import Color
from cardhall.engine.games.five_crowns_junior.model import View
from cardhall.engine.games.five_crowns_junior.rules import FiveCrownsJunior
from cardhall.engine.shared_piles import is_reshuffle
from cardhall.engine.tracking import CardTracker


def restore(state: FiveCrownsJunior, view: View, events: list[Event], cards: CardTracker) -> None:
    for event in events:
        cards.follow(event)
    turned = [*view.past_wilds, view.wild]
    state.wilds = [color.value for color in turned + [each for each in Color if each not in turned]]
    state.round = view.round
    state.score_sheet = tuple(zip(*[seat.round_scores for seat in view.seats], strict=True))
    state.treasure_chips = [seat.treasure_chips for seat in view.seats]
    state.robby_chips = [seat.robby_chips for seat in view.seats]
    state.shown = [[] for _ in view.seats]
    state.turns_taken = view.turns_taken
    state.reshuffles = sum([is_reshuffle(event) for event in events])
    state.went_out = view.went_out
