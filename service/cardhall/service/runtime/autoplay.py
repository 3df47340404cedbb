"""What happens to a match with nobody asking: the start, bots, timeouts, expiry and the end."""

import pickle
from typing import Final

from cardhall import v1
from cardhall.bots import Turn, get_bot, thinks
from cardhall.bots.names import stand_in_for
from cardhall.engine import Chance
from cardhall.engine.history import Transcript
from cardhall.match import referee
from cardhall.match.game_faults import GAME_ERRORS, GameFailed
from cardhall.match.milliseconds import SECOND
from cardhall.match.position import TIMEOUT, Position
from cardhall.match.rules import catching_faults
from cardhall.service.limits import Limits
from cardhall.service.runtime.draft import Draft
from cardhall.service.runtime.uptime import Uptime
from cardhall.workers.pool import WorkerPool

# A match of bots is played in slices, so that other matches get their turn on the event loop.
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
            return referee.join(position, now, None, stand_in_for(position.setup.game))
        return self._expire(position, now)

    def _between_moves(self, position: Position, now: int) -> Position | None:
        if position.fault is not None:
            return referee.fail(position, now, position.fault)
        made = position.recorded_move
        if made and made.cause == TIMEOUT and referee.out_of_timeouts(position, made.seat):
            return referee.forfeit(position, now, made.seat, v1.SeatForfeited.REASON_TIMEOUTS)
        if position.seat_to_act is None or position.is_won_by_forfeit:
            return referee.end(position, now, v1.MATCH_STATUS_FINISHED)
        if position.timing.clocked and (lost := self._uptime.lost_since(position.time, now)):
            return referee.credit_clock(position, now, lost)
        return None

    def _in_place_of_a_player(self, position: Position, now: int) -> Position | None:
        cause = position.server_move
        if cause is not None:
            if now < _server_move_time(position) or slow_bot_to_act(position):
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
            bot = position.seats[seat].bot or stand_in_for(position.setup.game)
            try:
                index = choose_at_once(bot, position)
            except GameFailed as error:
                return referee.fail(position, now, error)
        return referee.move(position, now, seat, index, cause)

    def _expire(self, position: Position, now: int) -> Position | None:
        if now == position.active_at or now < self._expiry(position, now):
            return None
        seat = position.seat_to_act
        if seat is not None and position.has_forfeit and position.setup.ranks_forfeits_in_order:
            # An expired match has no ranks, which would let off whoever gave up first.
            return referee.forfeit(position, now, seat, v1.SeatForfeited.REASON_ABSENT)
        return referee.end(position, now, v1.MATCH_STATUS_EXPIRED)

    def _expiry(self, position: Position, now: int) -> int:
        limits = self._limits
        waiting = position.state is None
        seconds = limits.unstarted_match_seconds if waiting else limits.abandoned_match_seconds
        since = position.active_at
        return since + seconds * SECOND + self._uptime.lost_since(since, now)


def slow_bot_to_act(position: Position) -> str | None:
    """The bot to act, if its choice is too slow to make on the event loop."""
    if position.state is None or position.seat_to_act is None:
        return None
    bot = position.seats[position.seat_to_act].bot
    return bot if bot and thinks(bot) and len(position.state.legal_moves()) > 1 else None


def choose_at_once(bot: str, position: Position, chance: Chance | None = None) -> int:
    """For a bot that is quick enough for the event loop."""
    rules = position.setup.rules
    try:
        with rules.time_limit():
            return get_bot(bot)(turn_of(position, None, chance))
    except GAME_ERRORS as error:
        raise rules.fault(error) from None


async def choose_in_worker(workers: WorkerPool, bot: str, turn: Turn) -> int | GameFailed:
    """For a bot that thinks. The caller has reserved the worker."""
    try:
        with catching_faults(turn.game):
            pickled = pickle.dumps(turn)  # A plug-in's view may be of a class that cannot be.
        return await workers.run_reserved(_choose, bot, pickled)
    except GameFailed as fault:
        return fault


def _choose(bot: str, pickled: bytes) -> int:
    turn = pickle.loads(pickled)
    with catching_faults(turn.game):
        return get_bot(bot)(turn)


def turn_of(
    position: Position, transcript: Transcript | None = None, chance: Chance | None = None
) -> Turn:
    """What the seat to act knows. Its bot draws on the match's chance unless given another."""
    state, setup = position.state, position.setup
    assert state is not None
    return Turn(
        setup.game,
        setup.options,
        state.view(state.turn),
        state.legal_moves(),
        state.move_number,
        chance or position.chance,
        state.turn,
        () if transcript is None else transcript.seen_by(state.turn),
    )


def _server_move_time(position: Position) -> int:
    return position.time if position.is_unpaced else position.turn_start + position.timing.bot_pace
