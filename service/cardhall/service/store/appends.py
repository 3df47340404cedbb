"""What a store is given for a position."""

from cardhall.match.position import Position
from cardhall.match.record import Record
from cardhall.match.updates import summary_of
from cardhall.service.store.tags import tags_of
from cardhall.service.store.values import NOBODY, Append, Listing, Receipt, short_digest


def listing_of(position: Position, record: Record) -> Listing:
    summary = summary_of(position)
    return Listing(summary, record, tags_of(summary, record))


def append_for(
    position: Position,
    stored: Position | None,
    body: bytes,
    due: int | None,
    listed: Listing | None,
    receipt: Receipt | None = None,
) -> Append:
    """What takes a match from its stored position to this one, or with None creates it."""
    seat = position.seat_to_act
    return Append(
        position.setup.match_id,
        None if stored is None else short_digest(stored.digest),
        body,
        position.number,
        position.move_number,
        position.sequence,
        due,
        listed,
        receipt,
        short_digest(position.digest),
        position.event_time,
        NOBODY if seat is None else seat,
        position.deadline or 0,
    )
