"""Rules of thumb for Joker Poker.

Greedy sheds the most cards. Between equals it keeps the most rolls open, and then the most pairs
that one more card would make a run.
"""

from cardhall.engine.games.joker_poker.cards import ALLOWED_BY, Allowed, height_of, is_joker
from cardhall.engine.games.joker_poker.model import Options, View
from cardhall.engine.moves import Move
from cardhall.engine.state import codes_kept


def worth(move: Move, view: View, options: Options) -> float:
    kept = codes_kept(move, view)
    open_rolls = sum([not allowed.isdisjoint(kept) for allowed in ALLOWED_BY.values()])
    pairs = 0
    for color in (ALLOWED_BY[Allowed.RED], ALLOWED_BY[Allowed.BLACK]):
        naturals = [code for code in kept if code in color and not is_joker(code)]
        heights = [height_of(code, options.ace_high) for code in naturals]
        pairs += sum([heights.count(low + 1) + heights.count(low + 2) for low in heights])
    return len(move.cards) + open_rolls / 10 + pairs / 30


def standings(view: View) -> list[float]:
    """Only an empty hand wins, so it counts for more than its one card."""
    return [-seat.hand_size if seat.hand_size else 3 for seat in view.seats]
