"""What a match can be found by. Tags are hashes, so the index holds nobody's text."""

import json
from collections import Counter
from hashlib import sha256

from cardhall import v1
from cardhall.match.record import Occupant, Pool, Record
from cardhall.service.store.values import Tag


def tag(*words: str) -> bytes:
    return sha256(json.dumps(words).encode()).digest()[:16]


LOBBY = Tag(tag("lobby"), "")
RATED_TABLES = Tag(tag("rated"), "")  # Rated quick matches that are waiting for players.


def pool_tag(match: v1.Match | v1.LogHeader, record: Record) -> Tag:
    """Quick matches on the same terms, between which a player has no reason to choose."""
    terms = [match.game_id, str(match.rules_version), str(len(record.occupants))]
    terms += [each.SerializeToString().hex() for each in (match.options, match.timing)]
    pool, rules = record.pool or Pool(), match.table_rules.SerializeToString().hex()
    if pool != Pool() or rules or match.private:  # The rest keep the tag that databases have.
        labels = sorted(record.labels.items())
        terms.append(json.dumps([pool, rules, match.private, record.owner, labels]))
    return Tag(tag("pool", *terms), "")


def giver_of(record: Record, occupant: Occupant) -> str:
    """The id of the API key that seated a player, or empty."""
    return record.owner if occupant.by_owner else occupant.key_id


def tags_of(summary: v1.Match, record: Record) -> list[Tag]:
    tags = [Tag(tag("label", *label), record.owner) for label in record.labels.items()]
    seats_of: Counter[tuple[bytes, str]] = Counter()
    for seat, occupant in enumerate(record.occupants):
        if occupant.player_id:
            plays = seat < len(summary.seats) and not summary.seats[seat].forfeited
            seats_of[tag("player", occupant.player_id), giver_of(record, occupant)] += plays << seat
    tags += [Tag(*player, seats) for player, seats in seats_of.items()]
    if record.tournament_id:
        tags.append(Tag(tag("tournament", record.tournament_id), ""))
    if summary.status == v1.MATCH_STATUS_WAITING:
        if not (summary.private or summary.origin.rematch_of or record.is_reserved):
            tags.append(LOBBY)
        if summary.origin.quick_match:
            tags.append(pool_tag(summary, record))
        if record.pool is not None and record.pool.rated:
            tags.append(RATED_TABLES)
    return tags
