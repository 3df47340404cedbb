"""A player's move, made at most once however often it is sent."""

from collections.abc import Callable

from cardhall import v1
from cardhall.service.errors import Reason, Refusal, bad_request, engine_errors_as_refusals
from cardhall.service.hall.draft import Draft
from cardhall.service.hall.live import LiveMatch
from cardhall.service.match import referee
from cardhall.service.match.position import PLAYER, TIMEOUT, Position


async def submit(
    match: LiveMatch, request: v1.SubmitMoveRequest, seat_in: Callable[[Position], int]
) -> int:
    """The sequence number of the move's event.

    `seat_in` gives the caller's seat, or refuses if by then its token is void.
    """
    if not request.HasField("move_number"):
        raise bad_request("move_number", "is required: give that of the update you are answering")
    if (given := request.WhichOneof("choice")) is None:
        raise bad_request("move", "or index is required")
    choice = request.index if given == "index" else request.move
    number = request.move_number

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
