"""The store's dataclasses as the schema's types, and its refusals as exceptions."""

from collections.abc import Iterable
from dataclasses import astuple
from typing import Any

from cardhall.service.store.errors import Conflict, TooManyLive
from cardhall.service.store.values import Append, Listing, Receipt

Row = tuple[Any, ...]


def change_row(change: Append) -> Row:
    return (
        *(change.match_id, change.after, change.body),
        *(change.entry_count, change.move_number, change.sequence, change.due),
        change.listed and listing_row(change.listed),
        receipt_row(change.receipt),
        *(change.most_live, change.only_with_tag),
        *(change.digest, change.changed, change.seat_to_act, change.deadline, change.seats_to_act),
    )


def creation_rows(matches: Iterable[Append]) -> list[Row]:
    """In the order in which every server takes its locks."""
    return [change_row(match) for match in sorted(matches, key=lambda it: it.match_id)]


def listing_row(listed: Listing) -> Row:
    match, record = listed.summary, listed.record
    return (
        *(match.game_id, match.status, listed.created, match.private),
        *(record.owner, record.creator, record.revision),
        *(match.SerializeToString(), record.to_json(), list(listed.tags)),
        *(listed.changed, match.sequence, listed.feed_keys),
    )


def receipt_row(receipt: Receipt | None) -> Row | None:
    return astuple(receipt) if receipt else None


def error_for(reason: str | None) -> Exception | None:
    if reason is None:
        return None
    return TooManyLive() if reason == "too many are live" else Conflict(reason)


def raise_if_refused(reason: str | None) -> None:
    if error := error_for(reason):
        raise error
