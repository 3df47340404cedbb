"""A one-move policy for the treasure-chip game: grow the largest group, and go out at once."""

from cardhall.engine.games.five_crowns_junior.cards import is_wild, largest_group, without
from cardhall.engine.games.five_crowns_junior.model import Options, View
from cardhall.engine.moves import Move


def worth(move: Move, view: View, options: Options) -> float:
    hand = [card.code for card in view.hand]
    if move.kind == "go_out":
        return 100
    if move.kind == "draw":
        return len(largest_group(hand, view.wild)) + 0.5  # Take only a card that helps.
    if move.kind == "take":
        return len(largest_group([*hand, view.discard_pile[-1].code], view.wild))
    code = move.cards[0].code
    return len(largest_group(without(code, hand), view.wild)) - is_wild(code, view.wild) / 2
