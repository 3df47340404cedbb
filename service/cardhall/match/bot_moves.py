"""A run of moves by bots, made on one state with no Position between them.

The entries are those that referee.move() would write, at far less cost. Use it only where
nobody watches the match and nothing is stored until later.
"""

from hashlib import sha256
from typing import Final

from cardhall import v1
from cardhall.bots.direct import DirectBot
from cardhall.engine.events import Event
from cardhall.match import wire
from cardhall.match.position import Position, RecordedMove

_BY_A_BOT: Final = v1.MoveMade.CAUSE_BOT
_MOST_MOVES: Final = 500  # Then the caller can look at the time.


def play_direct(
    before: Position, bots: list[DirectBot | None], journal: list[bytes], events: list[Event]
) -> Position:
    """Make forced moves and these bots' moves, until a seat that has none of them must choose.

    It also stops when a round is scored, so that the caller sees every deal.
    Every seat must be a bot's. The stored entries are added to `journal`. Their events are added
    to `events` if some bot may need its history.
    """
    assert before.state is not None
    state, codec, time = before.state.clone(), before.setup.codec, wire.span(before.time)
    banks = [seat.bank if before.timing.clocked else None for seat in before.seats]
    number, sequence, digest = before.number, before.sequence, before.digest
    seat = index = first_event = 0
    made = entry = b""
    keeps_events = None in bots
    while number < before.number + _MOST_MOVES and not state.is_over:
        legal, bot = state.legal_moves(), bots[state.turn]
        if len(legal) == 1:
            index = 0
        elif bot is not None:
            index = bot.choose(state, before.chance)
        else:
            break
        if not keeps_events:
            events.clear()
        seat, number, first_event = state.turn, number + 1, len(events)
        move = codec.move_bytes(legal[index])
        made = wire.move_made(seat, state.move_number, move, _BY_A_BOT, banks[seat])
        entry = wire.move_entry(number, sequence + 1, time, made)
        state.apply(legal[index], events)
        sequence += 1 + len(events) - first_event
        digest = sha256(digest + entry).digest()
        journal.append(wire.log_of_entry(entry))
        if len(state.score_sheet) != len(before.state.score_sheet):
            break
    if number == before.number:
        return before
    return Position(
        before.setup,
        before.seats,
        before.chance,
        state,
        None,
        time=before.time,
        active_at=before.time,
        event_time=before.time,
        turn_start=before.time,
        pause_end=0,
        number=number,
        sequence=sequence,
        kind="move",
        encoded=entry,
        digest=digest,
        events=events[first_event:],
        recorded_move=RecordedMove(seat, index, _BY_A_BOT, made, time),
    )
