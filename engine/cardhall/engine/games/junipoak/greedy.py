"""A one-move policy for Junipoak: never miss a call or a bust, and shed the most cards."""

from cardhall.engine.games.junipoak.cards import HIGHEST, SHAMROCK
from cardhall.engine.games.junipoak.model import Options, View
from cardhall.engine.moves import Move


def worth(move: Move, view: View, options: Options) -> float:
    if move.kind in ("call", "bust"):
        return 100
    if move.kind == "start":
        return move.number == HIGHEST - 1  # A target of 10 suits the commonest card.
    # The Shamrock costs 10 in a hand, whatever it stood for in the play.
    return len(move.cards) + any(card.code == SHAMROCK for card in move.cards) / 2
