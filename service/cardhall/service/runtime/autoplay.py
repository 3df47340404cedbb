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
from cardhall.match.position import TIMEOUT, Cause, Position
from cardhall.match.rules import catching_faults
from cardhall.service.limits import Limits
from cardhall.service.runtime.draft import Draft
from cardhall.service.runtime.uptime import Uptime
from cardhall.workers.pool import WorkerPool

# A match of bots is played in slices, so that other matches get their turn on the event loop.
_MOST_MOVES_AT_ONCE: Final = 32
_TIME_TO_THINK: Final = SECOND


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
        if position.question is not None and not position.awaited:
            return _thinking_end(position)
        if position.server_seats:
            move_time = _server_move_time(position)
            return min(move_time, due_while_a_bot_thinks(position) or move_time)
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
        made = position.latest_choice
        if made and made.cause == TIMEOUT and _must_forfeit(position, made.seat):
            return referee.forfeit(position, now, made.seat, v1.SeatForfeited.REASON_TIMEOUTS)
        if position.seat_to_act is None or position.is_won_by_forfeit:
            return referee.end(position, now, v1.MATCH_STATUS_FINISHED)
        if position.has_clock and (lost := self._uptime.lost_since(position.time, now)):
            return referee.credit_clock(position, now, lost)
        if position.question is not None and now >= _thinking_end(position):
            return referee.make_answer(position, now)
        return None

    def _in_place_of_a_player(self, position: Position, now: int) -> Position | None:
        for seat in position.awaited if position.timing.clocked else ():
            deadline = position.deadline_of(seat)
            is_late = deadline is not None and deadline <= now and position.awaits_player(seat)
            if is_late and position.reaction_end is None:
                return _act_for(position, now, seat, TIMEOUT)
        if (to_act := server_seat(position)) is None:
            return self._expire(position, now) if position.deadline is None else None
        if now < _server_move_time(position):
            return None
        if slow_bot_to_act(position) and not 0 < _thinking_end(position) <= now:
            return None
        cause = position.server_cause(to_act)
        assert cause is not None
        return _act_for(position, now, to_act, cause)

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


def _must_forfeit(position: Position, seat: int) -> bool:
    return referee.out_of_timeouts(position, seat) and not position.seats[seat].forfeited


def _act_for(position: Position, now: int, seat: int, cause: Cause) -> Position:
    assert position.state is not None
    state = position.state.for_seat(seat)
    choice: referee.Choice = 0
    if len(state.legal_moves()) > 1:
        bot = position.seats[seat].bot
        quick_bot = bot if bot and not thinks(bot) else stand_in_for(position.setup.game)
        try:
            own = position.setup.rules.timeout_move(state) if cause == TIMEOUT else None
            choice = choose_at_once(quick_bot, position, seat) if own is None else own
        except GameFailed as error:
            return referee.fail(position, now, error)
    return referee.act(position, now, seat, choice, cause)


def server_seat(position: Position) -> int | None:
    """The seat that the server acts for next. Among bots alone, the game's order decides a race."""
    seats = position.server_seats
    if len(seats) > 1 and _thinking_end(position):
        seats.sort(key=lambda seat: _thinks(position, seat))
    return seats[0] if seats else None


def slow_bot_to_act(position: Position) -> str | None:
    """The bot to act next, if its choice is too slow to make on the event loop."""
    seat = server_seat(position)
    if position.state is None or seat is None or not _thinks(position, seat):
        return None
    has_choice = len(position.state.for_seat(seat).legal_moves()) > 1
    return position.seats[seat].bot if has_choice else None


def _thinks(position: Position, seat: int) -> bool:
    bot = position.seats[seat].bot
    return bool(bot) and thinks(bot)


def _thinking_end(position: Position) -> int:
    """When the bots that think must have reacted, or 0 if they may take their time.

    They think only if they could answer. So where a player might notice, a chance to react lasts
    at least this long, and one that is still thinking by then takes the stand-in's choice.
    """
    question, end = position.question, position.reaction_end
    if question is None or end is None or not any(_thinks(position, it) for it in question.seats):
        return 0
    if all(seat.bot or seat.forfeited for seat in position.seats):
        return 0
    return min(_server_move_time(position) + _TIME_TO_THINK, end)


def due_while_a_bot_thinks(position: Position) -> int | None:
    if position.question is None or position.reaction_end is not None:
        return _thinking_end(position) or None
    players = [seat for seat in position.awaited if position.awaits_player(seat)]
    return min([it for seat in players if (it := position.deadline_of(seat))], default=None)


def choose_at_once(bot: str, position: Position, seat: int, chance: Chance | None = None) -> int:
    """For a bot that is quick enough for the event loop."""
    rules = position.setup.rules
    try:
        with rules.time_limit():
            return get_bot(bot)(turn_of(position, None, chance, seat))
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
    position: Position,
    transcript: Transcript | None = None,
    chance: Chance | None = None,
    seat: int | None = None,
) -> Turn:
    """What a seat to act knows. Its bot draws on the match's chance unless given another."""
    state, setup = position.state, position.setup
    assert state is not None
    seat = state.turn if seat is None else seat
    return Turn(
        setup.game,
        setup.options,
        state.view(seat),
        state.for_seat(seat).legal_moves(),
        # The number that its move will have, so that bots which are asked at once draw apart.
        state.move_number + (0 if seat == state.turn else state.seats_to_act.index(seat)),
        chance or position.chance,
        seat,
        () if transcript is None else transcript.seen_by(seat),
    )


def _server_move_time(position: Position) -> int:
    if position.is_unpaced:
        return position.time
    pace, end = position.timing.bot_pace, position.reaction_end
    if end is not None:
        pace = min(pace, (end - position.turn_start) // 2)
    return position.turn_start + pace
