"""What a match can be found by. Tags are hashes, so the index holds nobody's text."""

import json
from hashlib import sha256

from cardhall import v1
from cardhall.service.match.record import Record
from cardhall.service.store import Tag


def tag(*words: str) -> bytes:
    return sha256(json.dumps(words).encode()).digest()[:16]


LOBBY = Tag(tag("lobby"), "")


def pool_tag(match: v1.Match | v1.LogHeader, seat_count: int) -> Tag:
    """Quick matches that any of the same players would be content with."""
    terms = (each.SerializeToString().hex() for each in (match.options, match.timing))
    return Tag(tag("pool", match.game_id, str(match.rules_version), str(seat_count), *terms), "")


def tags_of(summary: v1.Match, record: Record) -> list[Tag]:
    tags = [Tag(tag("label", *label), record.owner) for label in record.labels.items()]
    for occupant in record.occupants:
        if occupant.player_id:
            giver = record.owner if occupant.by_owner else occupant.key_id
            tags.append(Tag(tag("player", occupant.player_id), giver))
    if record.tournament_id:
        tags.append(Tag(tag("tournament", record.tournament_id), ""))
    if summary.status == v1.MATCH_STATUS_WAITING:
        if not summary.private and not summary.origin.rematch_of:
            tags.append(LOBBY)
        if summary.origin.quick_match:
            tags.append(pool_tag(summary, len(summary.seats)))
    return tags
