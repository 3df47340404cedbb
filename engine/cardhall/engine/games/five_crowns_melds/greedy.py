"""A one-move policy for the sets-and-runs game: draw first, then lay the dearest meld."""

from cardhall.engine.games.five_crowns_melds.cards import points_for
from cardhall.engine.games.five_crowns_melds.model import Options, View
from cardhall.engine.moves import Move
from cardhall.engine.state import codes_of


def worth(move: Move, view: View, options: Options) -> float:
    return 1000 if move.kind == "draw" else points_for(codes_of(move))
