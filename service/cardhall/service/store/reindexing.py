"""Working out, for a database of schema 1, what schema 2 keeps about each match."""

import logging
from collections import deque
from dataclasses import replace

from cardhall.match.replay.loop import positions_in_journal
from cardhall.service.store.appends import append_for, listing_of
from cardhall.service.store.tags import tags_of
from cardhall.service.store.values import Append, Listing, short_digest

_log = logging.getLogger("cardhall.store")


def reindexed(
    match_id: str, summary: bytes, record: str, journal: bytes | None, now: int
) -> Append | None:
    """Only an unfinished match needs its journal. None for a damaged match, which stays so."""
    listed = Listing.from_row((match_id, summary, record, *[None] * 6))
    if listed.summary.damaged:
        return None
    try:
        if journal is not None:
            (position,) = deque(positions_in_journal(journal), maxlen=1)
            return append_for(position, None, b"", None, listing_of(position, listed.record))
        listed = replace(listed, tags=tags_of(listed.summary, listed.record))
        if listed.record.imported:
            listed = replace(listed, record=replace(listed.record, import_time=now))
        digest = short_digest(bytes.fromhex(listed.summary.digest))
    except Exception as error:  # Damage can make the rules fail in any way, and name cards.
        _log.error("match %s is damaged: it does not replay (%s)", match_id, type(error).__name__)
        listed, digest = replace(listed, tags=tags_of(listed.summary, listed.record)), 0
    return Append(match_id, None, b"", 0, 0, 0, None, listed, digest=digest)
