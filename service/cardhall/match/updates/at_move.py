"""A match as it stood at one move."""

from collections.abc import Iterator
from itertools import takewhile

from cardhall import v1
from cardhall.match import referee
from cardhall.match.position import Position
from cardhall.match.record import Occupant, Record
from cardhall.match.refusals import Reason, Refusal
from cardhall.match.updates.encoding import ALL_CARDS, Viewer, encoded_events, encoded_update


def viewer_of(vantage: v1.Vantage, position: Position, default: int | None) -> Viewer:
    if vantage.HasField("seat"):
        referee.seat_of(position, vantage.seat)
        return vantage.seat
    if vantage.all_cards:
        return ALL_CARDS
    return None if vantage.spectator else default


def wanted_move(vantage: v1.Vantage, latest: int) -> int:
    """The move number that a vantage asks for, in a match with `latest` moves."""
    wanted = vantage.move_number if vantage.HasField("move_number") else latest
    if wanted > latest:
        raise _beyond_end(wanted, latest)
    return wanted


class PositionAtMove:
    """Is shown a match's positions in order, and keeps the last one with a given move number."""

    def __init__(self, first: Position, move_number: int) -> None:
        self._wanted = move_number
        self._positions = [first]  # Those that share the latest move number.

    def wants(self, position: Position) -> bool:
        """Take the next position, unless it lies beyond the wanted move."""
        if position.move_number > self._wanted:
            # A past move is shown as the seats were asked it, before any of them had answered.
            self._positions = list(takewhile(lambda it: it.kind != "answer", self._positions))
            return False
        if position.kind == "move":
            self._positions.clear()
        self._positions.append(position)
        return True

    @property
    def position(self) -> Position:
        position = self._positions[-1]
        if position.move_number < self._wanted:
            raise _beyond_end(self._wanted, position.move_number)
        return position

    def update(self, viewer: Viewer, record: Record, described: bool = False) -> v1.Update:
        position = self.position
        events = [it for each in self._positions for it in encoded_events(each, viewer, described)]
        # Looking through a seat's eyes is not being that seat, so its player id stays out.
        names = Record(tuple(Occupant(occupant.name) for occupant in record.occupants))
        return v1.Update.FromString(
            encoded_update(position, viewer, events, position.event_time, True, names, described)
        )


def position_at(positions: Iterator[Position], move_number: int) -> PositionAtMove:
    """Takes a match's positions from its opening, for only as long as it needs them."""
    found = PositionAtMove(next(positions), move_number)
    while (position := next(positions, None)) and found.wants(position):
        pass
    return found


def _beyond_end(wanted: int, latest: int) -> Refusal:
    message = f"the match has {latest} moves, so no move {wanted}"
    return Refusal(Reason.BEYOND_END, message, move_number=latest)
