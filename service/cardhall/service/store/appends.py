"""What a store is given for a position."""

from collections.abc import Callable
from dataclasses import replace

from cardhall.match.position import Position
from cardhall.match.record import Record
from cardhall.match.updates.encoding import summary_of
from cardhall.service.store.errors import Damaged
from cardhall.service.store.tags import tags_of
from cardhall.service.store.values import NOBODY, Append, Listing, Receipt, short_digest


def listing_of(position: Position, record: Record) -> Listing:
    summary = summary_of(position)
    return Listing(summary, record, tags_of(summary, record))


def rewritten(listed: Listing, edit: Callable[[Record], Record]) -> Listing:
    if listed.summary.damaged:
        raise Damaged("its listing cannot be read")
    record = replace(edit(listed.record), revision=listed.record.revision + 1)
    return Listing(listed.summary, record, tags_of(listed.summary, record))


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
        sum([1 << each for each in position.seats_to_act]),
    )
