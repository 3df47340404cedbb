"""A change to a match that is not yet committed."""

from dataclasses import dataclass, field

from cardhall.service.hall.tags import tags_of
from cardhall.service.match import referee
from cardhall.service.match.position import Position
from cardhall.service.match.record import Occupant, Record
from cardhall.service.match.updates import summary_of
from cardhall.service.store import Append, Listed, Receipt


@dataclass(slots=True)
class Draft:
    start: Position
    record: Record
    now: int
    positions: list[Position] = field(default_factory=list)
    receipt: Receipt | None = None

    @property
    def position(self) -> Position:
        return self.positions[-1] if self.positions else self.start

    def add(self, position: Position) -> None:
        self.positions.append(position)

    def seat_player(
        self, seat: int | None, occupant: Occupant, forced_moves: bool, fill_time: int | None = None
    ) -> int:
        """The seat that the player got."""
        self.add(referee.join(self.position, self.now, seat, fill_time=fill_time))
        seat = self.position.entry.join.seat
        self.record = self.record.seating(seat, occupant)
        if forced_moves:
            self.add(referee.set_forced_moves(self.position, self.now, seat, True))
        return seat

    def seat_bot(self, seat: int | None, bot: str) -> int:
        self.add(referee.join(self.position, self.now, seat, bot))
        return self.position.entry.join.seat


def listing_of(position: Position, record: Record) -> Listed:
    summary = summary_of(position)
    return Listed(summary, record, tags_of(summary, record))


def append_for(
    position: Position,
    after: int | None,
    body: bytes,
    due: int | None,
    listed: Listed | None,
    receipt: Receipt | None = None,
) -> Append:
    progress = position.number, position.move_number, position.sequence
    return Append(position.setup.match_id, after, body, *progress, due, listed, receipt)
