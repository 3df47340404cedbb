"""Every way that a match can change: each function checks one entry and gives the next position.

Live play, loading and verifying all go through here, so they cannot disagree.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeAlias

from cardhall import v1
from cardhall.engine import Event, Move, State, TableState
from cardhall.engine.moves.ranges import find, without_sizes
from cardhall.engine.states.state import ranks_by
from cardhall.match import wire
from cardhall.match.game_faults import GAME_ERRORS, LONGEST_FAULT, GameFailed
from cardhall.match.milliseconds import duration, timestamp
from cardhall.match.position import (
    COPIED,
    NO_REACTION,
    PLAYER,
    TIMEOUT,
    Cause,
    Position,
    RecordedMove,
    Seat,
)
from cardhall.match.refusals import Reason, Refusal, bad_request, engine_errors_as_refusals
from cardhall.match.setup import chance_from, commitment_to

Choice: TypeAlias = int | Move | v1.GameMove  # A move, or its index among the state's legal ones.

# The forfeits whose cause a log does not hold.
_TAKEN_ON_TRUST = (
    v1.SeatForfeited.REASON_RESIGNED,
    v1.SeatForfeited.REASON_ERRORS,
    v1.SeatForfeited.REASON_ABSENT,
    v1.SeatForfeited.REASON_DISQUALIFIED,
)


def join(
    before: Position, time: int, seat: int | None, bot: str = "", fill_time: int | None = None
) -> Position:
    """Without a seat, the lowest open one."""
    check_not_over(before)
    if seat is None:
        if not before.open_seats:
            raise Refusal(Reason.SEAT_TAKEN, "every seat is taken")
        seat = before.open_seats[0]
    place = seat_of(before, seat)
    if place.taken:
        raise Refusal(Reason.SEAT_TAKEN, f"seat {seat} is taken", seat=seat)
    joined = v1.SeatJoined(
        seat=seat, bot=bot, fill_time=timestamp(fill_time) if fill_time else None
    )
    generation = place.generation + 1
    seats = _with_seat(
        before, seat, taken=True, bot=bot, generation=generation, fill_time=fill_time
    )
    return _after(before, time, v1.LogEntry(join=joined), seats=seats)


def leave(before: Position, time: int, seat: int) -> Position:
    _check_waiting(before, "the match has started; resign instead")
    check_player(before, seat)
    seats = _with_seat(before, seat, taken=False, forced_moves=False, fill_time=None)
    return _after(before, time, v1.LogEntry(leave=v1.SeatLeft(seat=seat)), seats=seats)


def start(before: Position, time: int) -> Position:
    _check_waiting(before, "the match has already started")
    if before.open_seats:
        raise Refusal(Reason.MATCH_NOT_STARTED, f"seat {before.open_seats[0]} is still open")
    setup = before.setup
    events: list[Event] = []
    try:
        state = setup.rules.start(len(before.seats), setup.options, before.chance, events)
        if isinstance(state, TableState):
            state.splits_shared_attributes = setup.splits_shared_attributes
        checksum = _checksum_of_deal(before, state, events)
    except GAME_ERRORS as error:
        return fail(before, time, setup.rules.fault(error))
    started = v1.MatchStarted(commitment=commitment_to(setup.header.secret))
    entry = v1.LogEntry(start=started, checksum=checksum)
    return _after(before, time, entry, events, state=state, turn_start=time)


def act(before: Position, time: int, seat: int, choice: Choice, cause: Cause) -> Position:
    """A seat's choice in live play: a move, or an answer if several seats are asked at once."""
    if before.question is None:
        return move(before, time, seat, choice, cause)
    return answer(before, time, seat, choice, cause)


def answer(before: Position, time: int, seat: int, choice: Choice, cause: Cause) -> Position:
    """Hold a seat's choice, which the game is given as a move when the question closes."""
    state = state_for_turn(before, seat)
    if before.question is None or cause == COPIED:
        raise bad_request("answer", "applies only when several seats are asked at once")
    _check_cause(before, time, seat, cause)
    chosen, index = _as_listed(before, state, choice)
    seats = _charged(before, time, seat, cause)
    given = _recorded(before, time, seats, seat, chosen, index, cause, state.move_number)
    sequence = 0 if before.hides_entry("answer") else before.sequence + 1
    entry = wire.answer_entry(before.number + 1, sequence, given.time, given.encoded)
    return before.followed_by(
        "answer", entry, time, [], seats=seats, answers=(*before.answers, given)
    )


def make_answer(before: Position, time: int) -> Position | None:
    """The next move of a question that has closed by this time."""
    if before.state is None or (due := before.answer_to_make(time)) is None:
        return None
    return move(before, time, before.state.turn, due[0], due[1])


def move(before: Position, time: int, seat: int, choice: Choice, cause: Cause) -> Position:
    """If a guarded game fails to make it, the position given is the end of the match instead."""
    state = _in_play(before)
    if seat != state.turn:
        raise _out_of_turn(state.turn, seat)
    was_answered = bool(before.answers) or cause == NO_REACTION
    if not was_answered:
        _check_cause(before, time, seat, cause)
    chosen, index = _as_listed(before, state, choice)
    if was_answered and (chosen, cause) != before.answer_to_make(time):
        raise bad_request("move", f"does not follow from what seat {seat} has answered by now")
    events: list[Event] = []
    rules = before.setup.rules
    try:
        played = rules.move(state, chosen, events)
        return record_move(before, time, seat, chosen, index, cause, played, events)
    except GAME_ERRORS as error:
        return fail(before, time, rules.fault(error))


def record_move(
    before: Position,
    time: int,
    seat: int,
    chosen: Move,
    index: int,
    cause: Cause,
    played: State,
    events: list[Event],
) -> Position:
    """The entry and the clocks for a move that has been checked, and made on `played`."""
    timing = before.timing
    seats = before.seats if before.answers else _charged(before, time, seat, cause)
    assert before.state is not None
    is_new_round = played.round != before.state.round
    pauses = timing.round_pause and is_new_round and cause != COPIED
    pause_end = time + timing.round_pause if pauses and not before.is_unpaced else 0
    turn_start = pause_end or time
    answers: tuple[RecordedMove, ...] = ()
    if played.holds_answers:
        turn_start, pause_end = before.turn_start, before.pause_end
        answers = tuple([each for each in before.answers if each.seat != seat])

    made = _recorded(before, time, seats, seat, chosen, index, cause, played.move_number - 1)
    entry = wire.move_entry(before.number + 1, before.sequence + 1, made.time, made.encoded)
    views: dict[int, bytes] | None = None
    if before.setup.has_checksums:
        views = {}
        entry += wire.checksum(before.setup.rules.checksum(played, events, is_new_round, views))
    after = before.followed_by(
        "move",
        entry,
        time,
        events,
        seats=seats,
        state=played,
        turn_start=turn_start,
        pause_end=pause_end,
        recorded_move=made,
        answers=answers,
    )
    after.seat_views = views
    return after


def _charged(before: Position, time: int, seat: int, cause: Cause) -> tuple[Seat, ...]:
    """The seats, once this one has paid for its choice. A chance to react costs nothing."""
    timing, seats = before.timing, before.seats
    if cause == TIMEOUT:
        return _with_seat(before, seat, bank=0, timeouts=seats[seat].timeouts + 1)
    if cause == PLAYER and timing.clocked:
        overtime = time - before.turn_start - timing.move_limit
        if overtime > 0 and before.reaction_end is None:
            return _with_seat(before, seat, bank=seats[seat].bank - overtime)
    return seats


def _recorded(
    before: Position,
    time: int,
    seats: tuple[Seat, ...],
    seat: int,
    chosen: Move,
    index: int,
    cause: Cause,
    move_number: int,
) -> RecordedMove:
    bank = seats[seat].bank if before.timing.clocked else None
    move_bytes = before.setup.codec.move_bytes(chosen)
    encoded = wire.move_made(seat, move_number, move_bytes, cause, bank)
    made = RecordedMove(seat, chosen, index, cause, encoded, wire.span(time))
    made.is_pass = (question := before.question) is not None and chosen == question.pass_move
    return made


def forfeit(
    before: Position,
    time: int,
    seat: int,
    reason: v1.SeatForfeited.Reason.ValueType,
    tied: bool = False,
) -> Position:
    """A forfeit ranks above those before it, unless it is tied with the latest."""
    _check_running(before)
    check_player(before, seat)
    check_not_forfeited(before, seat)
    if reason not in _TAKEN_ON_TRUST and not (
        reason == v1.SeatForfeited.REASON_TIMEOUTS and out_of_timeouts(before, seat)
    ):
        raise bad_request("reason", f"does not apply to seat {seat}")
    in_order = before.setup.ranks_forfeits_in_order
    if tied and not (in_order and before.kind == "forfeit"):
        raise bad_request("tied", "applies only straight after another forfeit, from format 3 on")
    order = max(it.forfeit_order for it in before.seats) + (not tied) if in_order else 1
    entry = v1.LogEntry(forfeit=v1.SeatForfeited(seat=seat, reason=reason, tied=tied))
    return _after(before, time, entry, seats=_with_seat(before, seat, forfeit_order=order))


def credit_clock(before: Position, time: int, credit: int) -> Position:
    _playing(before)
    if not 0 < credit <= time - before.time:
        raise bad_request("credit", "must lie within the time since the entry before")
    entry = v1.LogEntry(clock_credit=v1.ClockCredited(credit=duration(credit)))
    return _after(before, time, entry, turn_start=before.turn_start + credit)


def reseed(before: Position, time: int, secret: v1.Secret) -> Position:
    state = _playing(before)
    origin = before.setup.header.origin
    if not origin.HasField("fork") or state.move_number > origin.fork.move_number:
        raise bad_request("reseed", "can come only among the moves that a fork copies")
    chance = chance_from(secret)
    events: list[Event] = []
    try:
        state = before.setup.rules.reseed(state, chance, events)
        checksum = _checksum_of_deal(before, state, events)
    except GAME_ERRORS as error:
        return fail(before, time, before.setup.rules.fault(error))
    entry = v1.LogEntry(
        reseed=v1.Reseeded(commitment=commitment_to(secret)),
        secret=v1.Secret(seed=secret.seed, salt=secret.salt),
        checksum=checksum,
    )
    return _after(before, time, entry, events, state=state, chance=chance)


def reissue_token(before: Position, time: int, seat: int) -> Position:
    check_not_over(before)
    check_player(before, seat)
    seats = _with_seat(before, seat, generation=before.seats[seat].generation + 1)
    return _after(before, time, v1.LogEntry(token_reissue=v1.TokenReissued(seat=seat)), seats=seats)


def set_forced_moves(before: Position, time: int, seat: int, enabled: bool) -> Position:
    check_not_over(before)
    check_player(before, seat)
    entry = v1.LogEntry(forced_moves=v1.ForcedMovesSet(seat=seat, enabled=enabled))
    changes = before.seats[seat].setting_changes + 1
    seats = _with_seat(before, seat, forced_moves=enabled, setting_changes=changes)
    return _after(before, time, entry, seats=seats)


def fail(before: Position, time: int, fault: GameFailed) -> Position:
    return end(before, time, v1.MATCH_STATUS_ABORTED, str(fault))


def end(
    before: Position, time: int, status: v1.MatchStatus.ValueType, game_fault: str = ""
) -> Position:
    check_not_over(before)
    outcome = v1.Outcome(status=status)
    if game_fault:
        outcome = v1.Outcome(status=v1.MATCH_STATUS_ABORTED, game_fault=game_fault[:LONGEST_FAULT])
    elif before.state is not None and before.state.is_over:
        result = before.state.result
        outcome = v1.Outcome(
            status=v1.MATCH_STATUS_FINISHED,
            result=before.setup.codec.encode_result(result),
            ranks=_ranks_after_forfeits(before, result.ranks),
        )
    elif before.is_won_by_forfeit:
        ranks = _ranks_after_forfeits(before, [1] * len(before.seats))
        outcome = v1.Outcome(status=v1.MATCH_STATUS_FINISHED, ranks=ranks, by_forfeit=True)
    elif status not in (v1.MATCH_STATUS_ABORTED, v1.MATCH_STATUS_EXPIRED):
        raise Refusal(Reason.MATCH_NOT_OVER, "the game has not been played to its end")
    if outcome.ranks and not before.setup.game.has_opponents(len(before.seats)):
        outcome.team_won = outcome.result.team_won and not before.has_forfeit
    entry = v1.LogEntry(end=v1.MatchEnded(outcome=outcome))
    digest = before.digest_with(_encode(before, time, entry))
    entry.end.digest = digest.hex()
    return _after(before, time, entry, outcome=outcome, digest=digest)


def match_failed(end: Position) -> Refusal:
    """What to answer a move on which the game failed."""
    assert end.outcome is not None
    return Refusal(Reason.MATCH_OVER, f"the match was aborted: {end.outcome.game_fault}")


def state_for_turn(position: Position, seat: int) -> State:
    """The game with this seat to go next. Refuses unless the seat may act."""
    state = _in_play(position)
    if seat in position.awaited:
        return state.for_seat(seat)
    if seat in state.seats_to_act:
        message = f"it is too late for seat {seat} to answer move {state.move_number}"
        raise Refusal(Reason.STALE_MOVE, message, move_number=state.move_number)
    raise _out_of_turn(position.seat_to_act or 0, seat)


def _out_of_turn(to_act: int, seat: int) -> Refusal:
    message = f"it is seat {to_act}'s turn, not seat {seat}'s"
    return Refusal(Reason.OUT_OF_TURN, message, seat_to_act=to_act)


def move_in_update(position: Position, seat: int, index: int, number: int | None) -> Move:
    """What a client means by an index into its update's legal moves, and perhaps a number."""
    listed = _move_at(without_sizes(state_for_turn(position, seat).legal_moves()), index)
    if number is None:
        return listed
    if listed.range is None:
        raise Refusal(Reason.ILLEGAL_MOVE, f"{listed} has no range, so it takes no number")
    return listed.with_number(number)


def _as_listed(position: Position, state: State, choice: Choice) -> tuple[Move, int]:
    """The legal move that was chosen, and its index in an update."""
    legal = state.legal_moves()
    if isinstance(choice, int):
        chosen = _move_at(legal, choice)
        return chosen, choice if chosen.range is None else find(chosen, legal)
    with engine_errors_as_refusals():
        given = choice if isinstance(choice, Move) else position.setup.codec.decode_move(choice)
        index = position.setup.rules.index_of(state, given)
    chosen = legal[index]
    return chosen if chosen.range is None else chosen.with_number(given.number), index


def _move_at(legal: Sequence[Move], index: int) -> Move:
    if index >= len(legal):
        message = f"there is no legal move {index}; the indexes are 0 to {len(legal) - 1}"
        raise Refusal(Reason.ILLEGAL_MOVE, message)
    return legal[index]


def seat_of(position: Position, seat: int) -> Seat:
    if not 0 <= seat < len(position.seats):
        raise bad_request("seat", f"must be from 0 to {len(position.seats) - 1}, not {seat}")
    return position.seats[seat]


def out_of_timeouts(position: Position, seat: int) -> bool:
    return position.seats[seat].timeouts >= position.timing.max_timeouts


def check_not_over(position: Position) -> None:
    if position.is_over:
        raise Refusal(Reason.MATCH_OVER, "the match is over")


def check_not_forfeited(position: Position, seat: int) -> None:
    if position.seats[seat].forfeited:
        raise Refusal(Reason.SEAT_FORFEITED, f"seat {seat} has forfeited; a bot plays it out")


def _check_waiting(position: Position, otherwise: str) -> None:
    check_not_over(position)
    if position.state is not None:
        raise Refusal(Reason.MATCH_STARTED, otherwise)


def _check_running(position: Position) -> None:
    check_not_over(position)
    if position.state is None:
        raise Refusal(Reason.MATCH_NOT_STARTED, "the match starts when every seat is taken")


def _playing(position: Position) -> State:
    if position.state is None or position.seat_to_act is None:
        _check_running(position)
        raise Refusal(Reason.MATCH_OVER, "the game is over")
    return position.state


def _in_play(position: Position) -> State:
    state = _playing(position)
    if position.is_won_by_forfeit:
        raise Refusal(Reason.MATCH_OVER, "the match has ended by forfeit")
    return state


def check_player(position: Position, seat: int) -> None:
    place = seat_of(position, seat)
    if not place.taken or place.bot:
        raise bad_request("seat", f"{seat} has no player")


def _check_cause(before: Position, time: int, seat: int, cause: Cause) -> None:
    deadline = before.deadline_of(seat)
    late = deadline is not None and time >= deadline
    if before.move_number < before.setup.copied_moves:
        fits = cause == COPIED
    elif cause == PLAYER:
        check_not_forfeited(before, seat)
        if late:
            raise Refusal(Reason.TIMED_OUT, f"seat {seat} ran out of time")
        fits = not before.seats[seat].bot
    elif cause == TIMEOUT:
        fits = late and before.reaction_end is None
    else:
        fits = cause == before.server_cause(seat)
    if not fits:
        raise bad_request("cause", f"does not apply to seat {seat} here")


def _checksum_of_deal(before: Position, state: State, events: list[Event]) -> int | None:
    setup = before.setup
    return setup.rules.checksum(state, events, True, {}) if setup.has_checksums else None


def _ranks_after_forfeits(position: Position, ranks: Sequence[int]) -> Sequence[int]:
    pairs = zip(position.forfeit_orders, ranks, strict=True)
    return ranks_by([(1, -order) if order else (0, rank) for order, rank in pairs])


def _with_seat(position: Position, seat: int, **changes: Any) -> tuple[Seat, ...]:
    seats = position.seats
    return (*seats[:seat], replace(seats[seat], **changes), *seats[seat + 1 :])


def _after(
    before: Position, time: int, entry: v1.LogEntry, events: Sequence[Event] = (), **changes: Any
) -> Position:
    kind = str(entry.WhichOneof("kind"))
    return before.followed_by(kind, _encode(before, time, entry), time, list(events), **changes)


def _encode(before: Position, time: int, entry: v1.LogEntry) -> bytes:
    entry.number = before.number + 1
    entry.time.CopyFrom(timestamp(time))
    if not entry.HasField("forced_moves"):
        entry.sequence = before.sequence + 1
    return entry.SerializeToString(deterministic=True)
