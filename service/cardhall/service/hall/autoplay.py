"""What happens to a match with nobody asking: the start, bots, timeouts, expiry and the end."""

from collections.abc import Sequence
from typing import Final

from cardhall import v1
from cardhall.bots import Turn, get_bot, thinks
from cardhall.engine import Event
from cardhall.service.clock import SECOND
from cardhall.service.hall.draft import Draft
from cardhall.service.hall.uptime import Uptime
from cardhall.service.limits import Limits
from cardhall.service.match import referee
from cardhall.service.match.position import TIMEOUT, Position

HOUSE_BOT: Final = "greedy"  # Fills quick matches, and moves for late and forfeited seats.

# A table of bots plays in slices, so that other matches get their turn on the event loop.
_MOST_MOVES_AT_ONCE: Final = 32


class Autoplay:
    def __init__(self, limits: Limits, uptime: Uptime) -> None:
        self._limits = limits
        self._uptime = uptime

    def advance(self, draft: Draft) -> None:
        """Add to the draft whatever is due by now."""
        last_move = draft.start.move_number + _MOST_MOVES_AT_ONCE
        while not draft.position.is_over:
            position, now = draft.position, draft.now
            if position.state is None:
                step = self._before_play(position, now)
            else:
                step = self._between_moves(position, now)
                if step is None and position.move_number < last_move:
                    step = self._in_place_of_a_player(position, now)
            if step is None:
                return
            draft.add(step)

    def due(self, position: Position, now: int) -> int | None:
        """When there will next be something to do."""
        if position.is_over:
            return None
        if position.state is None:
            fill_times = [seat.fill_time for seat in position.seats if seat.fill_time]
            return min([self._expiry(position, now), *fill_times])
        if position.server_move is not None:
            return _server_move_time(position)
        return position.deadline or self._expiry(position, now)

    def _before_play(self, position: Position, now: int) -> Position | None:
        if not position.open_seats:
            return referee.start(position, now)
        if any(seat.fill_time and seat.fill_time <= now for seat in position.seats):
            return referee.join(position, now, None, HOUSE_BOT)
        return self._expire(position, now)

    def _between_moves(self, position: Position, now: int) -> Position | None:
        made = position.made
        if made and made.cause == TIMEOUT and referee.out_of_timeouts(position, made.seat):
            return referee.forfeit(position, now, made.seat, v1.SeatForfeited.REASON_TIMEOUTS)
        if position.seat_to_act is None:
            return referee.end(position, now, v1.MATCH_STATUS_FINISHED)
        if position.timing.clocked and (lost := self._uptime.lost_since(position.time, now)):
            return referee.credit_clock(position, now, lost)
        return None

    def _in_place_of_a_player(self, position: Position, now: int) -> Position | None:
        cause = position.server_move
        if cause is not None:
            if now < _server_move_time(position) or thinker_of(position):
                return None
        elif position.deadline is None:
            return self._expire(position, now)
        elif now < position.deadline:
            return None
        else:
            cause = TIMEOUT
        assert position.state is not None
        seat, index = position.state.turn, 0
        if len(position.state.legal_moves()) > 1:
            index = get_bot(position.seats[seat].bot or HOUSE_BOT)(turn_of(position))
        return referee.move(position, now, seat, index, cause)

    def _expire(self, position: Position, now: int) -> Position | None:
        if now == position.time or now < self._expiry(position, now):
            return None
        return referee.end(position, now, v1.MATCH_STATUS_EXPIRED)

    def _expiry(self, position: Position, now: int) -> int:
        limits = self._limits
        waiting = position.state is None
        seconds = limits.unstarted_match_seconds if waiting else limits.abandoned_match_seconds
        return position.time + seconds * SECOND + self._uptime.lost_since(position.time, now)


def thinker_of(position: Position) -> str | None:
    """The bot to act, if its choice is too slow to make on the event loop."""
    if position.state is None or position.seat_to_act is None:
        return None
    bot = position.seats[position.seat_to_act].bot
    return bot if bot and thinks(bot) and len(position.state.legal_moves()) > 1 else None


def think(bot: str, turn: Turn) -> int:
    """Runs in a worker process."""
    return get_bot(bot)(turn)


def turn_of(position: Position, history: Sequence[Event] = ()) -> Turn:
    state, setup = position.state, position.setup
    assert state is not None
    return Turn(
        setup.game,
        setup.options,
        state.view(state.turn),
        state.legal_moves(),
        state.move_number,
        position.chance,
        state.turn,
        [event.seen_by(state.turn) for event in history],
    )


def _server_move_time(position: Position) -> int:
    return position.turn_start + position.timing.bot_pace
