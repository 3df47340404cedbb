"""Making a logged move again without decoding it, which costs more than the move itself."""

from typing import Final

from cardhall import v1
from cardhall.engine import Move
from cardhall.match import referee
from cardhall.match.position import Cause, Position

_MOST_REMEMBERED: Final = 16_384
# By serialized GameMove. Most rules list the same Move object each time that a move is legal.
_KNOWN: Final[dict[bytes, Move]] = {}


def redo_move(before: Position, time: int, seat: int, move: bytes, cause: Cause) -> Position:
    """As referee.move, for a serialized v1.GameMove."""
    legal = before.state.legal_moves() if before.state is not None else ()
    known = _KNOWN.get(move)
    for index, listed in enumerate(legal if isinstance(legal, tuple) else ()):
        if listed is known:
            return referee.move(before, time, seat, index, cause)
    after = referee.move(before, time, seat, v1.GameMove.FromString(move), cause)
    if after.recorded_move is None:
        return after  # The game has failed.
    if len(_KNOWN) == _MOST_REMEMBERED:
        _KNOWN.clear()
    _KNOWN[move] = after.recorded_move.move
    return after
