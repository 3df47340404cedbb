"""TournamentService, which a server offers as an extension."""

from collections.abc import Callable, Mapping
from typing import Any

from cardhall.service.tournament_host import ApiContext, TournamentHost
from cardhall.tournaments.api.access import TournamentAccess
from cardhall.tournaments.api.entrant import EntrantHandlers
from cardhall.tournaments.api.ladder import LadderHandlers
from cardhall.tournaments.api.owner import OwnerHandlers
from cardhall.tournaments.api.reading import ReadingHandlers
from cardhall.tournaments.api.thinking import ThinkingHandlers
from cardhall.tournaments.runtime.keeper import Keeper
from cardhall.tournaments.runtime.registry import TournamentRegistry
from cardhall.tournaments.workers.executors import WorkerSetup


class TournamentService:
    def __init__(self, context: ApiContext, worker_setup: WorkerSetup | None = None) -> None:
        self._host = TournamentHost(context)
        self._registry = TournamentRegistry(self._host, worker_setup)
        self._keeper = Keeper(self._host, self._registry)
        self._host.set_keeper(self._keeper)
        self._host.set_seal_check(self._registry.is_sealed)
        self._host.set_deal_lookup(self._registry.deal_of)
        self._host.on_match_end(self._registry.match_ended)

    def handlers(self) -> Mapping[str, Callable[..., Any]]:
        host, access = self._host, TournamentAccess(self._registry)
        owner, reading = OwnerHandlers(host, access, self._keeper), ReadingHandlers(host, access)
        ladder = LadderHandlers(host, access)
        handlers: dict[str, Callable[..., Any]] = {
            "CreateTournament": owner.create,
            "RegisterEntrants": owner.register,
            "ReissueEntrantToken": owner.reissue_token,
            "StartTournament": owner.start,
            "PauseTournament": owner.pause,
            "ResumeTournament": owner.resume,
            "CancelTournament": owner.cancel,
            "ReplayForfeits": owner.replay_forfeits,
            "ReportFault": owner.report_fault,
            "ReportThinking": ThinkingHandlers(host, access).report,
            "DeleteTournament": owner.delete,
            "GetTournament": reading.get,
            "ListTournaments": reading.list_tournaments,
            "WatchTournament": reading.watch,
            "ListTournamentMatches": reading.list_matches,
            "EnterTournament": EntrantHandlers(host, access).enter,
            "StartPracticeMatch": ladder.start_practice,
            "SetLadderRate": ladder.set_rate,
            "ListRatingHistory": ladder.list_history,
        }
        return {f"TournamentService.{name}": handler for name, handler in handlers.items()}

    async def sweep(self) -> None:
        await self._registry.sweep()
