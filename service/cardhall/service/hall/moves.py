"""A player's move, made at most once however often it is sent."""

import asyncio
from collections.abc import Callable

from cardhall import v1
from cardhall.service.errors import Reason, Refusal, bad_request, engine_errors_as_refusals
from cardhall.service.hall.draft import Draft
from cardhall.service.hall.express import Rider
from cardhall.service.hall.live import LiveMatch, Overtaken
from cardhall.service.match import referee
from cardhall.service.match.position import PLAYER, TIMEOUT, Position


async def submit(
    match: LiveMatch, request: v1.SubmitMoveRequest, seat_in: Callable[[Position], int]
) -> int:
    """The sequence number of the move's event.

    `seat_in` gives the caller's seat, or refuses if by then its token is void.
    """
    number, choice = _number_in(request), _choice_in(request)
    waiter = _Waiter()
    if send(match, request, seat_in, waiter):
        outcome = await waiter.outcome
        if isinstance(outcome, int):
            return outcome
        if not isinstance(outcome, Overtaken):
            raise outcome

    def move(draft: Draft) -> int | None:
        position = draft.position
        seat = seat_in(position)
        if number < position.move_number:
            return None
        if number > position.move_number:
            raise _stale(position, f"move {number} has not come yet")
        draft.add(referee.move(position, draft.now, seat, choice, PLAYER))
        return position.sequence + 1

    return await match.change(move) or _made_before(match, seat_in(match.position), number, choice)


def send(
    match: LiveMatch,
    request: v1.SubmitMoveRequest,
    seat_in: Callable[[Position], int],
    rider: Rider,
) -> bool:
    """Start a move by the express. If this is False nothing was done, and submit() will say why."""
    try:
        draft = match.draft_at_once()
        if draft is None or _number_in(request) != draft.start.move_number:
            return False
        start = draft.start
        draft.add(referee.move(start, draft.now, seat_in(start), _choice_in(request), PLAYER))
        return match.send(draft, rider)
    except Refusal:
        return False


class _Waiter(Rider):
    def __init__(self) -> None:
        self.outcome: asyncio.Future[int | Exception] = asyncio.get_running_loop().create_future()

    def accepted(self, sequence: int) -> None:
        if not self.outcome.cancelled():
            self.outcome.set_result(sequence)

    def failed(self, error: Exception) -> None:
        if not self.outcome.cancelled():
            self.outcome.set_result(error)


def _number_in(request: v1.SubmitMoveRequest) -> int:
    number: int = request.move_number
    if not number and not request.HasField("move_number"):
        raise bad_request("move_number", "is required: give that of the update you are answering")
    return number


def _choice_in(request: v1.SubmitMoveRequest) -> int | v1.GameMove:
    if (given := request.WhichOneof("choice")) is None:
        raise bad_request("move", "or index is required")
    return request.index if given == "index" else request.move


def _made_before(match: LiveMatch, seat: int, number: int, choice: int | v1.GameMove) -> int:
    """The sequence number of this very move by this very seat. Anything else is refused."""
    entry, index = match.journal.move(number)
    made, position = entry.move, match.position
    if made.seat == seat and made.cause == TIMEOUT:
        message = f"seat {seat} ran out of time, and the server made move {number}"
        raise Refusal(Reason.TIMED_OUT, message, move_number=position.move_number)
    if made.seat == seat and made.cause == PLAYER:
        decode = position.setup.codec.decode_move
        with engine_errors_as_refusals():
            if choice == index if isinstance(choice, int) else decode(choice) == decode(made.move):
                return entry.sequence
    raise _stale(position, f"move {number} has already been made")


def _stale(position: Position, why: str) -> Refusal:
    message = f"{why}; the match is at move {position.move_number}"
    return Refusal(Reason.STALE_MOVE, message, move_number=position.move_number)
