"""A run of moves by bots, made on one state that is not copied between them.

It skips referee.move()'s checks too, and so costs far less. Use it only where nobody watches the
match and nothing is stored until later.
"""

from typing import Final

from cardhall import v1
from cardhall.bots.direct import DirectBot
from cardhall.engine.events import Event
from cardhall.engine.history import Transcript
from cardhall.match import referee, wire
from cardhall.match.position import Position

_BY_A_BOT: Final = v1.MoveMade.CAUSE_BOT
_MOST_MOVES: Final = 500  # Then the caller can look at the time.


def play_direct(
    before: Position, bots: list[DirectBot | None], journal: list[bytes], transcript: Transcript
) -> Position:
    """Make forced moves and these bots' moves, until a seat that has none of them must choose.

    It also stops when a round is scored, so that the caller sees every deal.
    Every seat must be a bot's. The stored entries are added to `journal`. The moves are added
    to `transcript` if some bot may need it. It makes no move in a guarded game.
    """
    if before.setup.rules.is_guarded:
        return before
    assert before.state is not None
    state, position = before.state.clone(), before
    keeps_events = None in bots
    while position.number < before.number + _MOST_MOVES and not state.is_over:
        seat, legal = state.turn, state.legal_moves()
        bot = bots[seat]
        if len(legal) == 1:
            index = 0
        elif bot is not None:
            index = bot.choose(state, before.chance)
        else:
            break
        caused: list[Event] = []
        state.apply(legal[index], caused)
        position = referee.record_move(
            position, before.time, seat, legal[index], index, _BY_A_BOT, state, caused
        )
        journal.append(wire.log_of_entry(position.encoded))
        if keeps_events:
            transcript.add(seat, legal[index], caused)
        if len(state.score_sheet) != len(before.state.score_sheet):
            break
    return position
