"""A change to a match that is not yet committed."""

from cardhall.service.hall.tags import tags_of
from cardhall.service.match import referee
from cardhall.service.match.journal import encode
from cardhall.service.match.position import Position
from cardhall.service.match.record import Occupant, Record
from cardhall.service.match.updates import summary_of
from cardhall.service.store import Append, Listed, Receipt


class Draft:
    def __init__(
        self, start: Position, record: Record, now: int, positions: list[Position] | None = None
    ) -> None:
        self.start = start
        self.record = record
        self.now = now
        self.positions = [] if positions is None else positions
        self.receipt: Receipt | None = None
        # What seal() works out.
        self.encoded: list[bytes] = []
        self.due: int | None = None

    @property
    def position(self) -> Position:
        return self.positions[-1] if self.positions else self.start

    @property
    def relists(self) -> bool:
        """Whether it changes what a listing shows, other than the count of moves."""
        return any(each.made is None or each.changes_seats for each in self.positions)

    def add(self, position: Position) -> None:
        self.positions.append(position)

    def seal(self, due: int | None) -> Append:
        """What extends the stored match by this draft."""
        position = self.position
        self.encoded, self.due = encode(self.positions), due
        listed = listing_of(position, self.record) if self.relists else None
        body = b"".join(self.encoded)
        return append_for(position, self.start.number, body, due, listed, self.receipt)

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
    entries, moves, events = position.number, position.move_number, position.sequence
    match_id, created = position.setup.match_id, position.setup.created
    return Append(
        match_id, after, body, entries, moves, events, due, listed, receipt, None, None, created
    )
