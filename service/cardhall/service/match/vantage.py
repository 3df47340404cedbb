"""A match as it stood at one move."""

from cardhall import v1
from cardhall.service.errors import Reason, Refusal
from cardhall.service.match import referee
from cardhall.service.match.position import Position
from cardhall.service.match.record import Occupant, Record
from cardhall.service.match.updates import ALL_CARDS, Viewer, encoded_events, encoded_update


def viewer_of(vantage: v1.Vantage, position: Position, default: int | None) -> Viewer:
    if vantage.HasField("seat"):
        referee.seat_of(position, vantage.seat)
        return vantage.seat
    if vantage.all_cards:
        return ALL_CARDS
    return None if vantage.spectator else default


class Moment:
    """Is shown a match's positions in order, and keeps the last one with a given move number."""

    def __init__(self, opening: Position, move_number: int | None) -> None:
        self._wanted = move_number
        self._positions = [opening]  # Those that share the latest move number.

    def wants(self, position: Position) -> bool:
        """Take the next position, unless it lies beyond the wanted move."""
        if self._wanted is not None and position.move_number > self._wanted:
            return False
        if position.kind == "move":
            self._positions.clear()
        self._positions.append(position)
        return True

    @property
    def position(self) -> Position:
        position = self._positions[-1]
        if self._wanted is not None and position.move_number < self._wanted:
            message = f"the match has {position.move_number} moves, so no move {self._wanted}"
            raise Refusal(Reason.BEYOND_END, message, move_number=position.move_number)
        return position

    def update(self, viewer: Viewer, record: Record) -> v1.Update:
        position = self.position
        events = [event for each in self._positions for event in encoded_events(each, viewer)]
        # Looking through a seat's eyes is not being that seat, so its player id stays out.
        names = Record(tuple(Occupant(occupant.name) for occupant in record.occupants))
        return v1.Update.FromString(
            encoded_update(position, viewer, events, position.time, True, names)
        )
