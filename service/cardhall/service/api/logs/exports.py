"""Sending many stored matches at once. A damaged one is named, and the rest still go."""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator, AsyncIterator, Iterator, Sequence
from contextlib import aclosing
from dataclasses import replace
from typing import Final

from cardhall import v1
from cardhall.engine.schema.wire import field_of
from cardhall.match.refusals import Reason, Refusal
from cardhall.service.access import policy
from cardhall.service.access.callers import Caller
from cardhall.service.access.hidden_cards import sees_all_cards
from cardhall.service.api.context import ApiContext
from cardhall.service.api.logs.chunks import (
    Chunker,
    Chunks,
    LogDamage,
    chunks_as_stored,
    chunks_of_each,
    chunks_with_events,
)
from cardhall.service.api.logs.reading import notes_for
from cardhall.service.api.matches.finding import check_game, page_token_after, present, query_for
from cardhall.service.store import Damaged, Listing
from cardhall.workers.fair_slots import FairSlots
from cardhall.workers.jobs import usable_cores

_Request = v1.ExportLogsRequest | v1.ExportResultsRequest

_PAGE: Final = 100
_EXPORTS_AT_ONCE: Final = 8  # For each caller. Each holds a few batches in memory.
_MOVES_IN_A_BATCH: Final = 5000
_BATCHES_BEFORE_WORKERS: Final = 8  # They take about as long as starting a worker does.
_MATCHES_NAMED: Final = 20
_OVER: Final = (v1.MATCH_STATUS_FINISHED, v1.MATCH_STATUS_ABORTED, v1.MATCH_STATUS_EXPIRED)
_DAMAGED_LISTING: Final = LogDamage("its listing cannot be read")
_LOG_FIELD: Final = field_of(v1.ExportLogsResponse, "log")


class _Hidden:
    """In place of the log of a match whose cards the caller may not see."""


_Exported = tuple[Listing, Chunks | _Hidden]


class ExportHandlers:
    def __init__(self, context: ApiContext) -> None:
        self._context = context
        self._slots = FairSlots(per_caller=_EXPORTS_AT_ONCE)

    async def export_results(
        self, caller: Caller, request: v1.ExportResultsRequest
    ) -> AsyncGenerator[v1.ExportResultsResponse, None]:
        damaged: list[v1.DamagedMatch] = []
        async with self._slots.hold(caller.identity):
            async for page in self._pages(caller, request):
                response = v1.ExportResultsResponse(resume_token=page_token_after(page[-1]))
                async with self._context.replays.slots.hold(caller.identity):
                    for listed in page:
                        if self._is_damaged(listed):
                            response.damaged.append(self._left_out(listed, _DAMAGED_LISTING))
                            continue
                        notes = await self._notes(caller, request, listed)
                        response.results.add(
                            match=present(listed.summary, listed.record), notes=notes
                        )
                damaged += response.damaged
                yield response
        _refuse_if_any(damaged)

    async def export_logs(
        self, caller: Caller, request: v1.ExportLogsRequest
    ) -> AsyncGenerator[v1.ExportLogsResponse | bytes, None]:
        damaged: list[v1.DamagedMatch] = []
        async with (
            self._slots.hold(caller.identity),
            aclosing(self._replayed(caller, request)) as matches,
        ):
            async for listed, chunks in matches:
                if isinstance(chunks, _Hidden):
                    yield v1.ExportLogsResponse(hidden_match_ids=[listed.summary.match_id])
                    continue
                if not isinstance(chunks, list):
                    damaged.append(self._left_out(listed, chunks))
                    yield v1.ExportLogsResponse(damaged=damaged[-1:])
                    continue
                notes = await self._notes(caller, request, listed)
                chunks[0] += v1.Log(notes=notes).SerializeToString()
                *earlier, last = map(_LOG_FIELD.wrap, chunks)
                for response in earlier:
                    yield response
                token = v1.ExportLogsResponse(resume_token=page_token_after(listed))
                yield last + token.SerializeToString()
        _refuse_if_any(damaged)

    async def _replayed(
        self, caller: Caller, request: v1.ExportLogsRequest
    ) -> AsyncGenerator[_Exported, None]:
        """Each match with its chunks. A long export keeps a batch going on every core."""
        cores, started = 1 if request.omit_events else usable_cores(), 0
        chunks_of = chunks_as_stored if request.omit_events else chunks_with_events
        running: deque[asyncio.Task[list[_Exported]]] = deque()
        try:
            async for page in self._pages(caller, request):
                for batch in _batches(page):
                    started += 1
                    in_worker = cores > 1 and started > _BATCHES_BEFORE_WORKERS
                    work = self._replay(caller, batch, chunks_of, in_worker)
                    running.append(asyncio.create_task(work))
                    while len(running) > (cores if in_worker else 0):
                        for match in await running.popleft():
                            yield match
            while running:
                for match in await running.popleft():
                    yield match
        finally:
            for task in running:
                task.cancel()
            await asyncio.gather(*running, return_exceptions=True)

    async def _replay(
        self, caller: Caller, batch: Sequence[Listing], chunks_of: Chunker, in_worker: bool
    ) -> list[_Exported]:
        loaded = [(listed, await self._journal(caller, listed)) for listed in batch]
        journals = [journal for _, journal in loaded if isinstance(journal, bytes)]
        if in_worker:
            workers = self._context.runtime.workers
            found = await workers.run(
                chunks_of_each, chunks_of, journals, caller=caller.identity, kind="export"
            )
        else:
            async with self._context.replays.slots.hold(caller.identity):
                found = [await chunks_of(journal) for journal in journals]
        replayed = iter(found)
        return [
            (listed, next(replayed) if isinstance(journal, bytes) else journal)
            for listed, journal in loaded
            if journal is not None
        ]

    async def _journal(self, caller: Caller, listed: Listing) -> bytes | LogDamage | _Hidden | None:
        """None if the match has been deleted since it was listed."""
        if listed.summary.damaged:
            return _DAMAGED_LISTING
        if not sees_all_cards(caller, listed.summary, listed.record):
            return _Hidden()
        try:
            stored = await self._context.store.load(listed.summary.match_id)
        except Damaged as damage:
            return LogDamage(damage.cause)
        return None if stored is None else stored.journal

    async def _pages(self, caller: Caller, request: _Request) -> AsyncIterator[list[Listing]]:
        """The matches that are over and not sealed. No page is empty."""
        context = self._context
        if request.include_player_ids and caller.is_anonymous:
            raise policy.refused(caller, "the matches' owner or an admin, to include player ids")
        query = query_for(context.limits, caller, request.filter, request.resume_token, _PAGE)
        await check_game(context, query.game_id)
        statuses = [status for status in query.statuses or _OVER if status in _OVER]
        while statuses and (page := await context.store.find(replace(query, statuses=statuses))):
            unsealed = [
                it for it in page if not await context.is_sealed(it.summary.match_id, it.record)
            ]
            if unsealed:
                yield unsealed
            query = replace(query, before=page[-1].place)

    async def _notes(self, caller: Caller, request: _Request, listed: Listing) -> v1.LogNotes:
        return await notes_for(
            self._context, caller, request, listed.summary.match_id, listed.record
        )

    def _is_damaged(self, listed: Listing) -> bool:
        return listed.summary.damaged or listed.summary.match_id in self._context.runtime.damage

    def _left_out(self, listed: Listing, why: LogDamage | Refusal) -> v1.DamagedMatch:
        match_id = listed.summary.match_id
        if isinstance(why, LogDamage):
            why = self._context.runtime.damage.report(match_id, why.cause)
        return v1.DamagedMatch(match_id=match_id, error=why.to_message())


def _refuse_if_any(damaged: Sequence[v1.DamagedMatch]) -> None:
    """Last of all, so that a client that ignores `damaged` cannot take the export for whole."""
    if damaged:
        named = ", ".join(each.match_id for each in damaged[:_MATCHES_NAMED])
        more = f" and {len(damaged) - _MATCHES_NAMED} more" * (len(damaged) > _MATCHES_NAMED)
        message = f"everything was sent except these matches, which cannot be read: {named}{more}"
        raise Refusal(Reason.MATCH_DAMAGED, message, match_id=damaged[0].match_id)


def _batches(page: Sequence[Listing]) -> Iterator[list[Listing]]:
    batch, moves = [], 0
    for listed in page:
        batch.append(listed)
        moves += listed.summary.move_number
        if moves >= _MOVES_IN_A_BATCH or listed is page[-1]:
            yield batch
            batch, moves = [], 0
