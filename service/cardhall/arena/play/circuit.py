"""Finds and forgets a server's tournaments."""

import asyncio
from weakref import WeakValueDictionary

from cardhall.arena.play.crew import CORES
from cardhall.arena.play.director import Director
from cardhall.arena.play.live import unknown_tournament
from cardhall.arena.play.workforce import Contract
from cardhall.service.api.backend import Backend
from cardhall.service.clock import SECOND
from cardhall.service.errors import Reason, Refusal
from cardhall.service.match.record import Record
from cardhall.service.match.setup import MATCH_ID


class Circuit:
    def __init__(self, backend: Backend, contract: Contract | None) -> None:
        self._contract = contract
        self._backend = backend
        self._started = backend.clock.now()
        # Tournaments take turns at the workers, and never queue up in front of a live match.
        self._cores = asyncio.Semaphore(CORES)
        # A tournament has one director for as long as anything refers to it.
        self._directors: WeakValueDictionary[str, Director] = WeakValueDictionary()
        self._recently_used: dict[Director, int] = {}
        if backend.house.peers:
            backend.house.peers.listen(self._hear)

    async def find(self, tournament_id: str) -> Director:
        if not MATCH_ID.fullmatch(tournament_id):
            raise unknown_tournament(tournament_id)
        director = self._director_of(tournament_id)
        tournament, house = director.tournament, self._backend.house
        if house.peers or not tournament.loaded or tournament.deleted:
            await house.tasks.finish(tournament.refresh())
        self._recently_used[director] = self._backend.clock.now()
        return director

    async def is_sealed(self, match_id: str, record: Record) -> bool:
        try:
            tournament = (await self.find(record.tournament_id)).tournament
            if tournament.ledger.has_opened(match_id):
                return False
            # Waits behind any result that is being recorded, so a bot can fetch its last log.
            await self._backend.house.tasks.finish(tournament.refresh())
        except Refusal as refusal:
            if refusal.reason is Reason.UNKNOWN_TOURNAMENT:
                return False
            raise
        return not tournament.ledger.has_opened(match_id)

    def match_ended(self, match_id: str, record: Record) -> None:
        if record.tournament_id:
            self._director_of(record.tournament_id).match_ended(match_id)

    async def sweep(self) -> None:
        """It alone is enough to keep every tournament going, and to hear from other servers."""
        backend, now = self._backend, self._backend.clock.now()
        for tournament_id in await backend.store.tournaments.due(now):
            self._recently_used[self._director_of(tournament_id)] = now
        for director, used in list(self._recently_used.items()):
            idle = now - used >= backend.limits.idle_match_seconds * SECOND
            if director.tournament.deleted or (idle and not director.followers):
                del self._recently_used[director]
            else:
                director.wake()

    def _hear(self, hint: str) -> None:
        if (director := self._directors.get(hint)) is not None:
            director.wake()

    def _director_of(self, tournament_id: str) -> Director:
        director = self._directors.get(tournament_id)
        if director is None:
            director = Director(
                tournament_id, self._backend, self._cores, self._contract, self._started
            )
            self._directors[tournament_id] = director
        return director
