"""A player's move, made at most once however often it is sent."""

import asyncio
from collections.abc import Callable
from typing import TypeAlias

from cardhall import v1
from cardhall.engine.protobuf import Codec
from cardhall.match import referee
from cardhall.match.position import PLAYER, TIMEOUT, Position
from cardhall.match.record import Record
from cardhall.match.refusals import Reason, Refusal, bad_request, engine_errors_as_refusals
from cardhall.match.replay.journal import retry_index
from cardhall.service.runtime.changes import ATTEMPTS, Change
from cardhall.service.runtime.draft import Draft
from cardhall.service.runtime.live import LiveMatch
from cardhall.service.runtime.loaded import LoadedMatch

# Gives the caller's seat, or refuses if by then its token is void.
SeatCheck: TypeAlias = Callable[[Position, Record], int]


class PlayerMove(Change):
    def __init__(self, match: LiveMatch, request: v1.SubmitMoveRequest, seat_in: SeatCheck) -> None:
        super().__init__(match.runner, match, ATTEMPTS)
        self.is_players_move = True
        self.request = request
        self.sequence = 0  # Of the move's event. A secret answer has none.
        self._seat_in = seat_in
        self._discards = match.discards

    def act(self, draft: Draft) -> None:
        position = draft.position
        seat = self._seat_in(position, draft.record)
        request = self.request
        number, choice = _number_in(request), _choice_in(request)
        if self.match.discards != self._discards:
            raise _stale(position, "the store has lost the position that this move answers")
        if number > position.move_number:
            raise _stale(position, f"move {number} has not come yet")
        if number < position.move_number or position.answer_of(seat) is not None:
            self.sequence = _made_before(self.match, draft, seat, request)
        else:
            size = request.number if request.HasField("number") else None
            if isinstance(choice, int) and (
                position.setup.rules.notation.has_ranges or size is not None
            ):
                choice = referee.move_in_update(position, seat, choice, size)
            draft.add(referee.act(position, draft.now, seat, choice, PLAYER))
            self.sequence = (
                0 if draft.position.sequence == position.sequence else position.sequence + 1
            )
            if draft.position.is_over:  # Not raised, since the end must be committed.
                self.refusal = referee.match_failed(draft.position)


class _AwaitedMove(PlayerMove):
    def __init__(self, match: LiveMatch, request: v1.SubmitMoveRequest, seat_in: SeatCheck) -> None:
        super().__init__(match, request, seat_in)
        self.outcome: asyncio.Future[Exception | None] = asyncio.get_running_loop().create_future()

    def on_done(self, error: Exception | None) -> None:
        if not self.outcome.cancelled():
            self.outcome.set_result(error)


async def submit(match: LiveMatch, request: v1.SubmitMoveRequest, seat_in: SeatCheck) -> int:
    """The sequence number of the move's event. Cancelling the caller does not stop the move."""
    move = _AwaitedMove(match, request, seat_in)
    move.submit()
    if (error := await move.outcome) is not None:
        raise error
    return move.sequence


def _number_in(request: v1.SubmitMoveRequest) -> int:
    number: int = request.move_number
    if not number and not request.HasField("move_number"):
        raise bad_request("move_number", "is required: give that of the update you are answering")
    return number


def _choice_in(request: v1.SubmitMoveRequest) -> referee.Choice:
    if (given := request.WhichOneof("choice")) is None:
        raise bad_request("move", "or index is required")
    if given == "index":
        return request.index
    if request.HasField("number"):
        raise bad_request("number", "goes with an index; a whole move holds its own")
    return request.move


def _made_before(match: LoadedMatch, draft: Draft, seat: int, request: v1.SubmitMoveRequest) -> int:
    """The sequence number of this very move by this very seat. Anything else is refused."""
    position, number = draft.position, request.move_number
    for entry, index in _choices_at(match, draft, number):
        made = entry.answer if entry.HasField("answer") else entry.move
        if made.seat != seat or made.move_number != number:
            continue
        if made.cause == TIMEOUT:
            message = f"seat {seat} ran out of time, and the server made move {number}"
            raise Refusal(Reason.TIMED_OUT, message, move_number=position.move_number)
        if made.cause == PLAYER and _repeats(request, made.move, index, position.setup.codec):
            return entry.sequence
    raise _stale(position, f"move {number} has already been made")


def _repeats(request: v1.SubmitMoveRequest, made: v1.GameMove, index: int, codec: Codec) -> bool:
    with engine_errors_as_refusals():
        if request.HasField("move"):
            return codec.decode_move(request.move) == codec.decode_move(made)
        if not request.HasField("number"):
            return request.index == index
        move = codec.decode_move(made)
    return request.index in (index, ~index) and move.has_number and move.number == request.number


def _choices_at(match: LoadedMatch, draft: Draft, number: int) -> list[tuple[v1.LogEntry, int]]:
    """The answers and the move that may have this number, each with its retry_index()."""
    found = match.journal.answers(number)
    if number < draft.start.move_number:
        return [*found, match.journal.move(number)]
    overdue = [(it, it.latest_choice) for it in draft.positions]  # The server has just made these.
    return [
        *found,
        *[(it.entry, retry_index(choice)) for it, choice in overdue if choice is not None],
    ]


def _stale(position: Position, why: str) -> Refusal:
    message = f"{why}; the match is at move {position.move_number}"
    return Refusal(Reason.STALE_MOVE, message, move_number=position.move_number)
