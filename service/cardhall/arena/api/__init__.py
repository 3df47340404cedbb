"""TournamentService, which a server offers as an extension."""

from collections.abc import Mapping

from cardhall.arena.api.access import Door
from cardhall.arena.api.entering import Entering
from cardhall.arena.api.following import Following
from cardhall.arena.api.organizing import Organizing
from cardhall.arena.play.circuit import Circuit
from cardhall.arena.play.workforce import Contract
from cardhall.service.api.backend import Backend
from cardhall.service.api.routes import Handler


class Arena:
    def __init__(self, backend: Backend, contract: Contract | None = None) -> None:
        self._backend = backend
        self._circuit = Circuit(backend, contract)
        backend.seal_keeper = self._circuit.is_sealed
        backend.house.on_match_end.append(self._circuit.match_ended)

    def handlers(self) -> Mapping[str, Handler]:
        backend, door = self._backend, Door(self._circuit)
        organizing, following = Organizing(backend, door), Following(backend, door)
        handlers: dict[str, Handler] = {
            "CreateTournament": organizing.create,
            "RegisterEntrants": organizing.register,
            "ReissueEntrantToken": organizing.reissue_token,
            "StartTournament": organizing.start,
            "PauseTournament": organizing.pause,
            "ResumeTournament": organizing.resume,
            "CancelTournament": organizing.cancel,
            "ReplayForfeits": organizing.replay_forfeits,
            "ReportFault": organizing.report_fault,
            "DeleteTournament": organizing.delete,
            "GetTournament": following.get,
            "ListTournaments": following.list_tournaments,
            "WatchTournament": following.watch,
            "ListTournamentMatches": following.list_matches,
            "EnterTournament": Entering(backend, door).enter,
        }
        return {f"TournamentService.{name}": handler for name, handler in handlers.items()}

    async def sweep(self) -> None:
        await self._circuit.sweep()
