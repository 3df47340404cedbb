"""Rules of thumb for the treasure-chip game.

Greedy grows its largest group, with a second in reserve. It keeps every wild and goes out at once.
"""

from functools import lru_cache
from math import inf

from cardhall.engine.games.five_crowns_junior.cards import color_of, is_wild, number_of
from cardhall.engine.games.five_crowns_junior.model import Options, View
from cardhall.engine.moves import Move
from cardhall.engine.state import codes_kept


def worth(move: Move, view: View, options: Options) -> float:
    if move.kind == "go_out":
        return inf
    hand = codes_kept(move, view)
    if move.kind == "take":
        hand.append(view.discard_pile[-1].code)
    # Take only a card that grows the largest group.
    return _promise(tuple(hand), view.wild) + (0.5 if move.kind == "draw" else 0)


def standings(view: View) -> list[float]:
    return [seat.treasure_chips - seat.robby_chips / 10 for seat in view.seats]


@lru_cache(maxsize=1024)
def _promise(hand: tuple[int, ...], wild: int) -> float:
    groups = [0] * 11  # Five colours, then five numbers.
    wilds = 0
    for code in hand:
        if is_wild(code, wild):
            wilds += 1
        else:
            groups[color_of(code)] += 1
            groups[5 + number_of(code)] += 1
    groups.sort()
    return 1.5 * wilds + groups[-1] + groups[-2] / 10
