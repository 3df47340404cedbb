"""Finds and forgets a server's tournaments."""

from weakref import WeakValueDictionary

from cardhall.match.milliseconds import SECOND
from cardhall.match.record import Record
from cardhall.match.refusals import Reason, Refusal
from cardhall.match.setup import MATCH_ID
from cardhall.service.tournament_host import TournamentHost
from cardhall.tournaments.runtime.live import unknown_tournament
from cardhall.tournaments.runtime.scheduler import Scheduler
from cardhall.tournaments.scheduling.assignment import NUMBER_LABEL, PRACTICE_LABEL
from cardhall.tournaments.workers.executors import WorkerSetup


class TournamentRegistry:
    def __init__(self, host: TournamentHost, worker_setup: WorkerSetup | None) -> None:
        self._worker_setup = worker_setup
        self._host = host
        # A tournament has one scheduler for as long as anything refers to it.
        self._schedulers: WeakValueDictionary[str, Scheduler] = WeakValueDictionary()
        self._recently_used: dict[Scheduler, int] = {}
        host.on_peer_hint(self._on_peer_hint)

    async def find(self, tournament_id: str) -> Scheduler:
        if not MATCH_ID.fullmatch(tournament_id):
            raise unknown_tournament(tournament_id)
        scheduler = self._scheduler_of(tournament_id)
        tournament = scheduler.tournament
        if self._host.has_peers or not tournament.loaded or tournament.deleted:
            await self._host.tasks.finish(tournament.refresh())
        self._recently_used[scheduler] = self._host.now()
        return scheduler

    async def is_sealed(self, match_id: str, record: Record) -> bool:
        try:
            tournament = (await self.find(record.tournament_id)).tournament
            if tournament.state.has_opened(match_id):
                return False
            # Waits behind any result that is being recorded, so a bot can fetch its last log.
            await self._host.tasks.finish(tournament.refresh())
        except Refusal as refusal:
            if refusal.reason is Reason.UNKNOWN_TOURNAMENT:
                return False
            if refusal.reason is Reason.TOURNAMENT_DAMAGED:
                return True
            raise
        return not tournament.state.has_opened(match_id)

    async def deal_of(self, match_id: str, record: Record) -> tuple[int, bool] | None:
        """Its deal's number and whether it counts. None if the tournament is deleted or damaged."""
        try:
            state = (await self.find(record.tournament_id)).tournament.state
        except Refusal as refusal:
            if refusal.reason in (Reason.UNKNOWN_TOURNAMENT, Reason.TOURNAMENT_DAMAGED):
                return None
            raise
        match = state.by_match_id.get(match_id)
        if NUMBER_LABEL in record.labels:  # A ladder remembers only its latest matches.
            is_void = PRACTICE_LABEL in record.labels or (match is not None and match.voided)
            return int(record.labels[NUMBER_LABEL]), not is_void
        return None if match is None else (match.first_of_deal + 1, not match.voided)

    def match_ended(self, match_id: str, record: Record) -> None:
        if record.tournament_id:
            self._scheduler_of(record.tournament_id).match_ended(match_id)

    async def sweep(self) -> None:
        """It alone is enough to keep every tournament going, and to hear from other servers."""
        host, now = self._host, self._host.now()
        for tournament_id in await host.tournaments.due(now):
            self._recently_used[self._scheduler_of(tournament_id)] = now
        for scheduler, used in list(self._recently_used.items()):
            idle = now - used >= host.limits.idle_match_seconds * SECOND
            if scheduler.tournament.deleted or (idle and not scheduler.stream_count):
                del self._recently_used[scheduler]
            else:
                scheduler.wake()

    def _on_peer_hint(self, hint: str) -> None:
        if (scheduler := self._schedulers.get(hint)) is not None:
            scheduler.wake()

    def _scheduler_of(self, tournament_id: str) -> Scheduler:
        scheduler = self._schedulers.get(tournament_id)
        if scheduler is None:
            scheduler = Scheduler(tournament_id, self._host, self._worker_setup)
            self._schedulers[tournament_id] = scheduler
        return scheduler
