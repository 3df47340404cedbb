"""Working out, for a database of schema 1, what schema 2 keeps about each match."""

from dataclasses import replace

from cardhall import v1
from cardhall.match.position import Position
from cardhall.match.replay import redo
from cardhall.service.store.appends import append_for, listing_of
from cardhall.service.store.tags import tags_of
from cardhall.service.store.values import Append, Listing, short_digest


def reindexed(
    match_id: str, summary: bytes, record: str, journal: bytes | None, now: int
) -> Append | None:
    """Only an unfinished match needs its journal. None for a damaged match, which stays so."""
    listed = Listing.from_row((match_id, summary, record, *[None] * 5))
    if listed.summary.damaged:
        return None
    try:
        if journal is not None:
            position = _replay(journal)
            return append_for(position, None, b"", None, listing_of(position, listed.record))
        listed = replace(listed, tags=tags_of(listed.summary, listed.record))
        if listed.record.imported:
            listed = replace(listed, record=replace(listed.record, import_time=now))
        digest = short_digest(bytes.fromhex(listed.summary.digest))
    except Exception:  # Damage can make the rules fail in any way.
        listed, digest = replace(listed, tags=tags_of(listed.summary, listed.record)), 0
    return Append(match_id, None, b"", 0, 0, 0, None, listed, digest=digest)


def _replay(journal: bytes) -> Position:
    log = v1.Log.FromString(journal)
    position = Position.opening(log.header)
    for entry in log.entries:
        position = redo(position, entry)
    return position
