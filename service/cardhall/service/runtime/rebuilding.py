"""From a stored match to its latest position, and what becomes of one that lacks its rules."""

from dataclasses import replace

from cardhall import v1
from cardhall.match.position import Position
from cardhall.match.refusals import Refusal
from cardhall.match.replay.journal import Journal, encode
from cardhall.match.replay.paced import replayed
from cardhall.service.logger import Logger
from cardhall.service.runtime.damage import Damage, blame_for, lacks_its_rules
from cardhall.service.store import Damaged, Store, StoredMatch, short_digest


class HeldMatches:
    """Unfinished matches whose game is missing or has changed. Only a call tries one again."""

    def __init__(self, store: Store, damage: Damage, log: Logger) -> None:
        self._store = store
        self._damage = damage
        self._log = log
        self._ids: set[str] = set()

    def __contains__(self, match_id: str) -> bool:
        return match_id in self._ids

    async def rebuilt(self, match_id: str, stored: StoredMatch) -> tuple[Journal, Position]:
        try:
            with self._damage.guard(match_id):
                loaded = await rebuilt(stored)
        except Refusal as refusal:
            if lacks_its_rules(refusal) and stored.due is not None and match_id not in self._ids:
                await self._store.rewrite(match_id, lambda record: replace(record, held=True))
                self._ids.add(match_id)
                self._log.error("a match waits", match_id=match_id, why=refusal.message)
            raise
        self._ids.discard(match_id)
        return loaded


async def rebuilt(stored: StoredMatch) -> tuple[Journal, Position]:
    """From a match's whole stored log. It fails if any of that is damaged."""
    log, journal = v1.Log.FromString(stored.journal), Journal()
    try:
        latest = Position.opening(log.header)
        journal.add(latest, encode([latest])[0])
        async for position in replayed(latest, log.entries):
            journal.add(position, encode([position])[0])
            latest = position
    except Exception as error:
        raise blame_for(error, log, stored.digest) from None
    check_digest(latest, stored)
    return journal, latest


def check_digest(position: Position, stored: StoredMatch) -> None:
    if short_digest(position.digest) != stored.digest:
        raise Damaged("its log does not have the digest that was stored with it")
