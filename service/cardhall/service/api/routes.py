"""Which handler answers which RPC, for any transport."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Protocol

from google.protobuf import descriptor_pool
from google.protobuf.descriptor import MethodDescriptor

from cardhall.service.api.admin import Admin
from cardhall.service.api.backend import Backend
from cardhall.service.api.creating import Creating
from cardhall.service.api.finding import Finding
from cardhall.service.api.games import list_games
from cardhall.service.api.logs import Logs
from cardhall.service.api.play_stream import PlayStreams
from cardhall.service.api.playing import Playing
from cardhall.service.api.rematching import Rematching
from cardhall.service.api.seating import Seating
from cardhall.service.api.streams import shutting_down
from cardhall.service.api.uploads import Uploads
from cardhall.service.errors import Refusal, server_fault

Handler = Callable[..., Any]


@dataclass(frozen=True)
class Route:
    method: MethodDescriptor
    handler: Handler


class Extension(Protocol):
    """A service that is built on this package and served beside its own."""

    def handlers(self) -> Mapping[str, Handler]:
        """By "Service.Method"."""

    async def sweep(self) -> None:
        """Called at the start and then once a second."""


def routes(backend: Backend, extensions: Sequence[Extension]) -> list[Route]:
    creating, seating, finding = Creating(backend), Seating(backend), Finding(backend)
    playing, logs, uploads, admin = (
        Playing(backend),
        Logs(backend),
        Uploads(backend),
        Admin(backend),
    )
    handlers: dict[str, Handler] = {
        "GameService.ListGames": list_games,
        "MatchService.CreateMatch": creating.create_match,
        "MatchService.JoinMatch": seating.join_match,
        "MatchService.QuickMatch": seating.quick_match,
        "MatchService.Rematch": Rematching(backend).rematch,
        "MatchService.LeaveMatch": seating.leave_match,
        "MatchService.GetMatch": finding.get_match,
        "MatchService.ListMatches": finding.list_matches,
        "MatchService.WatchLobby": finding.watch_lobby,
        "MatchService.SubmitMove": playing.submit_move,
        "MatchService.WatchMatch": playing.watch_match,
        "MatchService.Play": PlayStreams(backend, playing).play,
        "MatchService.SetForcedMoves": playing.set_forced_moves,
        "MatchService.Resign": playing.resign,
        "MatchService.AbortMatch": playing.abort_match,
        "MatchService.ReissueSeatToken": seating.reissue_seat_token,
        "LogService.GetLog": logs.get_log,
        "LogService.ExportLogs": logs.export_logs,
        "LogService.ImportLogs": uploads.import_logs,
        "LogService.GetPosition": logs.get_position,
        "LogService.ReplayLog": uploads.replay_log,
        "LogService.ForkMatch": creating.fork_match,
        "LogService.ListIncidents": logs.list_incidents,
        "AdminService.DeleteMatch": admin.delete_match,
        "AdminService.ErasePlayer": admin.erase_player,
    }
    for extension in extensions:
        handlers |= extension.handlers()
    find = descriptor_pool.Default().FindMethodByName
    return [Route(find(f"cardhall.v1.{name}"), handler) for name, handler in handlers.items()]


@contextmanager
def answering(backend: Backend, method: str) -> Iterator[dict[str, str]]:
    """Wraps every call: counts it, and lets no exception out but a Refusal.

    What the transport puts in the dict is added to the log's lines.
    """
    house, code, facts = backend.house, "CANCELLED", {"method": method}
    try:
        if house.closing:
            raise shutting_down()
        yield facts
        code = "OK"
    except Refusal as refusal:
        code = refusal.reason.status.name
        house.log.debug("call refused", reason=refusal.reason.name, **facts)
        raise
    except Exception:
        code = "INTERNAL"
        house.log.exception("call failed", **facts)
        raise server_fault() from None
    finally:
        house.metrics.calls_of(method, code).inc()
