"""Checking a whole database for damage, whether or not its servers are running."""

import asyncio
from dataclasses import dataclass, field, replace
from pathlib import Path

from cardhall import v1
from cardhall.engine.schema.oneofs import is_built_in
from cardhall.match.replay.journal import digest_as_stored
from cardhall.service.runtime.damage import damage_shown_by
from cardhall.service.runtime.rebuilding import rebuilt
from cardhall.service.store import (
    Damaged,
    Listing,
    Query,
    Store,
    StoredMatch,
    StoreError,
    digest_after,
    is_url,
    open_store,
    short_digest,
)
from cardhall.service.store.sqlite.files import damaged_pages
from cardhall.service.store.tags import tags_of

_EVERYTHING = Query(limit=50, everything=True)
_FOR_EVER = 2**62


@dataclass
class CheckReport:
    matches: int = 0
    tournaments: int = 0
    damaged_matches: dict[str, str] = field(default_factory=dict)  # What is wrong, by id.
    damaged_tournaments: dict[str, str] = field(default_factory=dict)
    damaged_pages: list[str] = field(default_factory=list)  # In the database's own words.
    lost_keys: list[str] = field(default_factory=list)  # Ids that matches name, and no key has.

    @property
    def is_sound(self) -> bool:
        logs = self.damaged_matches or self.damaged_tournaments
        return not (logs or self.damaged_pages or self.lost_keys)


async def check_database(db: str) -> CheckReport:
    report = CheckReport(damaged_pages=[] if is_url(db) else damaged_pages(Path(db)))
    store = await open_store(db, serving=False)
    try:
        await _check_matches(store, report)
        await _check_tournaments(store, report)
    except Damaged as error:
        report.damaged_pages.append(
            f"part of it cannot be read, so the check stopped: {error.cause}"
        )
    finally:
        await store.close()
    return report


async def _check_matches(store: Store, report: CheckReport) -> None:
    query, key_ids, unlisted = _EVERYTHING, set(), set(await store.due(_FOR_EVER))
    while page := await store.find(query):
        # Together, since waiting for the store costs more than a short match's replay.
        problems = await asyncio.gather(*(_problem_with_match(store, it) for it in page))
        for listed, problem in zip(page, problems, strict=True):
            report.matches += 1
            key_ids.update(listed.feed_keys)
            unlisted.discard(listed.summary.match_id)
            if problem:
                report.damaged_matches[listed.summary.match_id] = problem
        query = replace(query, before=page[-1].place)
    for match_id in unlisted.intersection(await store.due(_FOR_EVER)):
        report.damaged_matches[match_id] = "it is unfinished, but in no listing"
    report.lost_keys = sorted(key_ids - {key.owner_id for key in await store.keys()})


async def _problem_with_match(store: Store, listed: Listing) -> str | None:
    summary = listed.summary
    if summary.damaged:
        return "its listing cannot be read"
    try:
        if (stored := await store.load(summary.match_id)) is None:
            return None  # It has been deleted meanwhile.
        outcome = await _outcome_of(stored)
    except Exception as error:
        if isinstance(error, StoreError) and not isinstance(error, Damaged):
            raise
        return damage_shown_by(error) or str(error)  # Such as a game that is not installed.
    if summary.HasField("outcome") and summary.outcome != outcome:
        return "its listing has another outcome than its log"
    if stored.due is None and outcome is None:
        return "it is unfinished, but can take no more moves"
    if not await _is_found_by_its_tags(store, listed):
        return "a search by its labels, players or tournament misses it"
    return None


async def _outcome_of(stored: StoredMatch) -> v1.Outcome | None:
    """Raises if it is damaged. A built-in game's ended match needs only its digest checked."""
    log = v1.Log.FromString(stored.journal)
    if log.entries and is_built_in(log.header.game_id):
        end, whole = log.entries[-1].end, digest_as_stored(log)
        if (end.digest, stored.digest) == (whole.hex(), short_digest(whole)):
            return end.outcome
    return (await rebuilt(stored))[1].outcome


async def _is_found_by_its_tags(store: Store, listed: Listing) -> bool:
    summary, (created, number) = listed.summary, listed.place
    just_it = Query(1, (created, number + 1), summary.game_id, start_time=created, everything=True)
    for tag in tags_of(summary, listed.record):
        found = await store.find(replace(just_it, tags=[tag]))
        if [it.place for it in found] != [listed.place]:
            latest = await store.describe(summary.match_id)  # A server may have just changed it.
            return latest is None or (latest.summary, latest.record) != (summary, listed.record)
    return True


async def _check_tournaments(store: Store, report: CheckReport) -> None:
    query = _EVERYTHING
    while page := await store.tournaments.find(query):
        for summary, _ in page:
            report.tournaments += 1
            try:
                stored = await store.tournaments.load(summary.tournament_id, 0)
                if stored and digest_after(0, stored.bodies) != stored.digest:
                    raise Damaged("its log does not have the digest that was stored with it")
            except Damaged as error:
                report.damaged_tournaments[summary.tournament_id] = error.cause
        query = replace(query, before=page[-1][1])
