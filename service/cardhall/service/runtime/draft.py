"""A change to a match that is not yet committed."""

from dataclasses import replace

from cardhall.match import referee
from cardhall.match.position import Position
from cardhall.match.record import Occupant, Record, random_serial
from cardhall.match.replay.journal import encode
from cardhall.service.store import Append, Receipt
from cardhall.service.store.appends import append_for, listing_of


class Draft:
    def __init__(
        self, start: Position, record: Record, now: int, positions: list[Position] | None = None
    ) -> None:
        self.start = start
        self.record = record
        self.now = now
        self.positions = [] if positions is None else positions
        self.receipt: Receipt | None = None
        self.due: int | None = None  # When the server will next have something to do in the match.
        self.encoded: list[bytes] = []  # The positions' entries, once to_append() has made them.

    @property
    def position(self) -> Position:
        return self.positions[-1] if self.positions else self.start

    @property
    def changes_listing(self) -> bool:
        """Whether it changes what a listing shows, other than the progress of play."""
        return any(each.latest_choice is None or each.changes_seats for each in self.positions)

    def add(self, position: Position) -> None:
        self.positions.append(position)

    def to_append(self) -> Append:
        """What extends the stored match by this draft."""
        position = self.position
        self.encoded = encode(self.positions)
        listed = listing_of(position, self.record) if self.changes_listing else None
        body = b"".join(self.encoded)
        return append_for(position, self.start, body, self.due, listed, self.receipt)

    def give_back_the_wait(self) -> None:
        """For a match that was held. When that began is not known, so the whole turn goes back."""
        position = self.position
        if position.seat_to_act is not None and self.now > position.time:
            self.add(referee.credit_clock(position, self.now, self.now - position.time))
            self.record = replace(self.record, held=None)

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

    def issue_token(self, seat: int) -> int:
        """Follows each join or reissue in a stored match. Gives the new token's serial."""
        occupant = replace(self.record.occupants[seat], serial_offset=random_serial())
        self.record = self.record.seating(seat, occupant)
        return self.record.token_serial(self.position, seat)

    def seat_bot(self, seat: int | None, bot: str) -> int:
        self.add(referee.join(self.position, self.now, seat, bot))
        return self.position.entry.join.seat
