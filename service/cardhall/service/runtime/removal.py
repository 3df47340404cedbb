"""Deleting many matches: which may go, and a pace at which players do not notice."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from dataclasses import replace
from time import perf_counter
from typing import Final, Protocol

from cardhall.match.refusals import Reason, Refusal
from cardhall.service.runtime.context import Runtime
from cardhall.service.store import Listing, Query

PAGE_SIZE: Final = 100

# A move waits for at most one transaction of deletions, so each is kept to a few milliseconds.
_ROWS_AT_ONCE: Final = 1500
_ROWS_BESIDES_MOVES: Final = 30


class TournamentKeeper(Protocol):
    async def needed_matches(self, tournament_id: str, match_ids: Set[str], at: int) -> Set[str]:
        """Those of its ended matches that a tournament needs now, or needed at that time."""

    async def delete_before(self, cutoff: int) -> None:
        """Delete what was over by then."""


class Removal:
    def __init__(self, runtime: Runtime, forget: Callable[[Iterable[str]], None]) -> None:
        # Whatever runs tournaments sets this. Without it, all their matches count as needed.
        self.keeper: TournamentKeeper | None = None
        self._runtime = runtime
        self._forget = forget
        self._turn = asyncio.Lock()

    async def unneeded(self, listings: Sequence[Listing], since: int) -> list[Listing]:
        """Those that are over, and that since then have been neither imported nor needed."""
        of_tournament = defaultdict(list)
        for listed in listings:
            if _is_over(listed) and (listed.record.import_time or 0) < since:
                of_tournament[listed.record.tournament_id].append(listed)
        found = of_tournament.pop("", [])
        if self.keeper is not None:
            for tournament_id, played in of_tournament.items():
                match_ids = {listed.summary.match_id for listed in played}
                needed = await self.keeper.needed_matches(tournament_id, match_ids, since)
                found += [listed for listed in played if listed.summary.match_id not in needed]
        return found

    async def delete_ended(self, listings: Sequence[Listing]) -> None:
        for match_ids in _batches(listings):
            async with self._turn:
                if self._runtime.closing:
                    raise Refusal(Reason.SHUTTING_DOWN, "the server is shutting down; try again")
                began = perf_counter()
                await self._runtime.tasks.finish(self._delete_together(match_ids))
                await asyncio.sleep(perf_counter() - began)  # Half the store's time is for others.

    async def delete_all(self, query: Query) -> None:
        """Every match that the query finds, over or not."""
        while page := await self._runtime.store.find(query):
            await self.delete_ended([listed for listed in page if _is_over(listed)])
            for listed in page:
                if not _is_over(listed):
                    await self._runtime.store.delete(listed.summary.match_id)
                    self._forget([listed.summary.match_id])
            query = replace(query, before=page[-1].place)

    async def _delete_together(self, match_ids: Sequence[str]) -> None:
        await self._runtime.store.delete_ended(match_ids)
        self._forget(match_ids)


def _is_over(listed: Listing) -> bool:
    return listed.summary.HasField("outcome")


def _batches(listings: Sequence[Listing]) -> Iterator[list[str]]:
    batch: list[str] = []
    rows = 0
    for listed in listings:
        batch.append(listed.summary.match_id)
        rows += listed.summary.move_number + _ROWS_BESIDES_MOVES
        if rows >= _ROWS_AT_ONCE:
            yield batch
            batch, rows = [], 0
    if batch:
        yield batch
