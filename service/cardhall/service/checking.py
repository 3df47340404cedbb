"""Checking a whole database for damage, whether or not its servers are running."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from cardhall.service.runtime.damage import damage_shown_by
from cardhall.service.runtime.loaded import rebuilt
from cardhall.service.store import (
    Damaged,
    Listing,
    Query,
    Store,
    StoreError,
    digest_after,
    is_url,
    open_store,
)
from cardhall.service.store.sqlite.files import damaged_pages

_EVERYTHING = Query(limit=200, everything=True)


@dataclass
class CheckReport:
    matches: int = 0
    tournaments: int = 0
    damaged_matches: dict[str, str] = field(default_factory=dict)  # What is wrong, by id.
    damaged_tournaments: dict[str, str] = field(default_factory=dict)
    damaged_pages: list[str] = field(default_factory=list)  # In the database's own words.

    @property
    def is_sound(self) -> bool:
        return not (self.damaged_matches or self.damaged_tournaments or self.damaged_pages)


async def check_database(db: str) -> CheckReport:
    report = CheckReport(damaged_pages=[] if is_url(db) else damaged_pages(Path(db)))
    store = await open_store(db, serving=False)
    try:
        await _check_matches(store, report)
        await _check_tournaments(store, report)
    except Damaged as error:
        report.damaged_pages.append(f"an index cannot be read, so the check stopped: {error.cause}")
    finally:
        await store.close()
    return report


async def _check_matches(store: Store, report: CheckReport) -> None:
    query = _EVERYTHING
    while page := await store.find(query):
        for listed in page:
            report.matches += 1
            if problem := await _problem_with_match(store, listed):
                report.damaged_matches[listed.summary.match_id] = problem
        query = replace(query, before=page[-1].place)


async def _problem_with_match(store: Store, listed: Listing) -> str | None:
    summary = listed.summary
    if summary.damaged:
        return "its listing cannot be read"
    try:
        if (stored := await store.load(summary.match_id)) is None:
            return None  # It has been deleted meanwhile.
        _, position = await rebuilt(stored)
    except Exception as error:
        if isinstance(error, StoreError) and not isinstance(error, Damaged):
            raise
        return damage_shown_by(error) or str(error)  # Such as a game that is not installed.
    if summary.HasField("outcome") and summary.outcome != position.outcome:
        return "its listing has another outcome than its log"
    return None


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
