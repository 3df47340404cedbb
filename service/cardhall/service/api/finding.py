"""Getting and listing matches, and the lobby."""

import asyncio
import re
from collections.abc import AsyncGenerator
from typing import Final

from google.protobuf.timestamp_pb2 import Timestamp

from cardhall import v1
from cardhall.engine import get_game
from cardhall.service.access import policy
from cardhall.service.access.callers import Caller
from cardhall.service.access.keys import Scope
from cardhall.service.api.backend import Backend
from cardhall.service.api.checks import check_labels
from cardhall.service.api.rematching import rematch_id
from cardhall.service.clock import millis
from cardhall.service.errors import bad_request, engine_errors_as_refusals
from cardhall.service.hall.tags import LOBBY, tag
from cardhall.service.limits import Limits
from cardhall.service.match.position import Position
from cardhall.service.match.record import Record
from cardhall.service.match.updates import personalize, summary_of
from cardhall.service.store import Listed, Query, Tag

_DEFAULT_PAGE: Final = 50
_LARGEST_PAGE: Final = 500
_LOBBY_SIZE: Final = 100
_PAGE_TOKEN: Final = re.compile(r"(-?[0-9]{1,16})_([0-9]{1,16})")


class Finding:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._lobbies: dict[str, tuple[int, asyncio.Task[v1.WatchLobbyResponse]]] = {}

    async def get_match(self, caller: Caller, request: v1.GetMatchRequest) -> v1.GetMatchResponse:
        backend = self._backend
        match = await backend.visit(caller, request.match_id)
        shown = present(summary_of(match.position), match.record, caller, match.position)
        if match.position.is_over:
            rematch = rematch_id(backend.tokens, match.id)
            if await backend.store.describe(rematch):
                shown.rematch_id = rematch
        return v1.GetMatchResponse(match=shown)

    async def list_matches(
        self, caller: Caller, request: v1.ListMatchesRequest
    ) -> v1.ListMatchesResponse:
        size = min(request.page_size or _DEFAULT_PAGE, _LARGEST_PAGE)
        query = query_for(
            self._backend.limits, caller, request.filter, request.page_token, size + 1
        )
        found = await self._backend.store.find(query)
        return v1.ListMatchesResponse(
            matches=[present(each.summary, each.record, caller) for each in found[:size]],
            next_page_token=page_token_after(found[size - 1]) if len(found) > size else "",
        )

    async def watch_lobby(
        self, caller: Caller, request: v1.WatchLobbyRequest
    ) -> AsyncGenerator[v1.WatchLobbyResponse, None]:
        policy.check_scope(caller, Scope.READ)
        _check_game(request.game_id)
        changed, sent = self._backend.house.lobby_changed, None
        while True:
            version = changed.version
            lobby = await asyncio.shield(self._lobby(request.game_id, version))
            if lobby != sent:
                yield (sent := lobby)
            await changed.passed(version)

    def _lobby(self, game_id: str, version: int) -> asyncio.Task[v1.WatchLobbyResponse]:
        """One query for each change, however many are watching."""

        async def look() -> v1.WatchLobbyResponse:
            query = Query(limit=_LOBBY_SIZE, game_id=game_id, tags=[LOBBY])
            found = await self._backend.store.find(query)
            return v1.WatchLobbyResponse(matches=[present(it.summary, it.record) for it in found])

        known_version, task = self._lobbies.get(game_id, (None, None))
        if task is None or known_version != version or (task.done() and task.exception()):
            task = self._backend.house.tasks.spawn(look())
            self._lobbies[game_id] = version, task
        return task


def present(
    summary: v1.Match,
    record: Record,
    caller: Caller | None = None,
    position: Position | None = None,
) -> v1.Match:
    """Add to a summary what the caller may know of its record."""
    personalize(summary.seats, record.occupants, position, caller.seat if caller else None)
    summary.imported = record.imported
    if caller is not None and policy.reads_notes(caller, record):
        summary.labels.update(record.labels)
    return summary


def query_for(
    limits: Limits, caller: Caller, wanted: v1.MatchFilter, page_token: str, limit: int
) -> Query:
    organizes = caller.organizes(wanted.tournament_id)
    if not (caller.key_id or organizes):
        policy.check_scope(caller, Scope.READ)
    _check_game(wanted.game_id)
    if not set(wanted.statuses) <= set(v1.MatchStatus.values()) - {v1.MATCH_STATUS_UNSPECIFIED}:
        raise bad_request("filter.statuses", "holds something that is not a status")
    place = _PAGE_TOKEN.fullmatch(page_token)
    if page_token and not place:
        raise bad_request("page_token", "did not come from this server")

    giver = None if caller.is_admin else caller.key_id
    tags = [Tag(tag("player", wanted.player_id), giver)] if wanted.player_id else []
    tags += [Tag(tag("label", *it), giver) for it in check_labels(limits, wanted.labels).items()]
    tags += [Tag(tag("tournament", wanted.tournament_id), "")] if wanted.tournament_id else []
    return Query(
        limit=limit,
        before=(int(place[1]), int(place[2])) if place else None,
        game_id=wanted.game_id,
        statuses=tuple(wanted.statuses),
        start_time=_moment("start_time", wanted.start_time)
        if wanted.HasField("start_time")
        else None,
        end_time=_moment("end_time", wanted.end_time) if wanted.HasField("end_time") else None,
        tags=tags,
        everything=caller.is_admin or organizes,
        public=Scope.READ in caller.scopes,
        owner=caller.key_id,
    )


def page_token_after(last: Listed) -> str:
    return "{}_{}".format(*last.place)


def _check_game(game_id: str) -> None:
    if game_id:
        with engine_errors_as_refusals():
            get_game(game_id)


def _moment(field: str, value: Timestamp) -> int:
    if abs(value.seconds) >= 2**38:
        raise bad_request(f"filter.{field}", "is not a valid time")
    return millis(value)
