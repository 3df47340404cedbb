"""A one-move policy for Joker Poker: shed the most cards, and keep as many rolls open as can be."""

from cardhall.engine.games.joker_poker.cards import ALLOWED_BY
from cardhall.engine.games.joker_poker.model import Options, View
from cardhall.engine.moves import Move


def worth(move: Move, view: View, options: Options) -> float:
    kept = [card.code for card in view.hand]
    for card in move.cards:
        kept.remove(card.code)
    open_rolls = sum(not allowed.isdisjoint(kept) for allowed in ALLOWED_BY.values())
    return len(move.cards) + open_rolls / 10
