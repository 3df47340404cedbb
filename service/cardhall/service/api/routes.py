"""Which handler answers which RPC, for any transport."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol

from google.protobuf import descriptor_pool
from google.protobuf.descriptor import MethodDescriptor

from cardhall.match.refusals import Refusal, server_fault
from cardhall.service.api.context import ApiContext
from cardhall.service.api.lobby.games import list_games
from cardhall.service.api.lobby.quick_match import QuickMatchHandlers
from cardhall.service.api.logs.exports import ExportHandlers
from cardhall.service.api.logs.reading import LogHandlers
from cardhall.service.api.logs.reviews import ReviewHandlers
from cardhall.service.api.logs.uploads import UploadHandlers
from cardhall.service.api.matches.creating import CreationHandlers
from cardhall.service.api.matches.feed import FeedHandlers
from cardhall.service.api.matches.finding import ListingHandlers
from cardhall.service.api.matches.rematching import RematchHandlers
from cardhall.service.api.matches.removing import AdminHandlers
from cardhall.service.api.matches.seating import SeatingHandlers
from cardhall.service.api.play.describing import DescriptionHandlers
from cardhall.service.api.play.hints import HintHandlers
from cardhall.service.api.play.playing import PlayHandlers
from cardhall.service.api.play.stream import PlayStreams
from cardhall.service.api.resources.streams import shutting_down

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


def routes(context: ApiContext, extensions: Sequence[Extension]) -> list[Route]:
    creating, seating = CreationHandlers(context), SeatingHandlers(context)
    quick, rematches = QuickMatchHandlers(context), RematchHandlers(context)
    finding, playing = ListingHandlers(context), PlayHandlers(context)
    logs, uploads, admin = LogHandlers(context), UploadHandlers(context), AdminHandlers(context)
    feed = FeedHandlers(context)
    exports = ExportHandlers(context)
    handlers: dict[str, Handler] = {
        "GameService.ListGames": partial(list_games, context.runtime.games),
        "GameService.DescribeUpdate": DescriptionHandlers(context).describe_update,
        "MatchService.CreateMatch": creating.create_match,
        "MatchService.JoinMatch": seating.join_match,
        "MatchService.QuickMatch": quick.quick_match,
        "MatchService.WatchQuickMatch": quick.watch_quick_match,
        "MatchService.CancelQuickMatch": quick.cancel_quick_match,
        "MatchService.Rematch": rematches.rematch,
        "MatchService.WatchRematch": rematches.watch_rematch,
        "MatchService.LeaveMatch": seating.leave_match,
        "MatchService.GetMatch": finding.get_match,
        "MatchService.ListMatches": finding.list_matches,
        "MatchService.WatchLobby": finding.watch_lobby,
        "MatchService.SubmitMove": playing.submit_move,
        "MatchService.WatchMatch": playing.watch_match,
        "MatchService.Play": PlayStreams(context, playing),
        "MatchService.SetForcedMoves": playing.set_forced_moves,
        "MatchService.Resign": playing.resign,
        "MatchService.ForfeitSeat": playing.forfeit_seat,
        "MatchService.GetHint": HintHandlers(context).get_hint,
        "MatchService.AbortMatch": playing.abort_match,
        "MatchService.ReissueSeatToken": seating.reissue_seat_token,
        "MatchService.GetSeatToken": seating.get_seat_token,
        "LogService.GetLog": logs.get_log,
        "LogService.ExportLogs": exports.export_logs,
        "LogService.ExportResults": exports.export_results,
        "LogService.ImportLogs": uploads.import_logs,
        "LogService.GetPosition": logs.get_position,
        "LogService.OpenLogFile": uploads.open_log_file,
        "LogService.ReplayLog": uploads.replay_log,
        "LogService.ReviewMatch": ReviewHandlers(context).review_match,
        "LogService.ForkMatch": creating.fork_match,
        "LogService.ListIncidents": logs.list_incidents,
        "FeedService.ReadFeed": feed.read_feed,
        "FeedService.WatchFeed": feed.watch_feed,
        "AdminService.DeleteMatch": admin.delete_match,
        "AdminService.DeleteMatches": admin.delete_matches,
        "AdminService.ErasePlayer": admin.erase_player,
    }
    for extension in extensions:
        handlers |= extension.handlers()
    find = descriptor_pool.Default().FindMethodByName
    return [Route(find(f"cardhall.v1.{name}"), handler) for name, handler in handlers.items()]


@contextmanager
def answering(context: ApiContext, method: str) -> Iterator[dict[str, str]]:
    """Wraps every call: counts it, and lets no exception out but a Refusal.

    What the transport puts in the dict is added to the log's lines.
    """
    runtime, code, facts = context.runtime, "CANCELLED", {"method": method}
    try:
        if runtime.closing:
            raise shutting_down()
        yield facts
        code = "OK"
    except Refusal as refusal:
        code = refusal.reason.status.name
        runtime.damage.report_if_damage(refusal)
        runtime.log.debug("call refused", reason=refusal.reason.name, **facts)
        raise
    except Exception:
        code = "INTERNAL"
        runtime.log.exception("call failed", **facts)
        raise server_fault() from None
    finally:
        runtime.metrics.calls_of(method, code).inc()
