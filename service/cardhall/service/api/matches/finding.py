"""Getting and listing matches, and the lobby."""

import asyncio
import re
from collections.abc import AsyncGenerator
from dataclasses import replace
from typing import Final, Literal

from google.protobuf.timestamp_pb2 import Timestamp

from cardhall import v1
from cardhall.engine import get_game
from cardhall.match.milliseconds import millis
from cardhall.match.position import Position
from cardhall.match.record import Record
from cardhall.match.refusals import bad_request, engine_errors_as_refusals
from cardhall.match.updates.encoding import personalize, summary_of
from cardhall.service.access import policy
from cardhall.service.access.callers import Caller
from cardhall.service.access.hidden_cards import sees_all_cards
from cardhall.service.access.keys import Scope
from cardhall.service.api.checks import check_labels
from cardhall.service.api.context import ApiContext
from cardhall.service.api.matches.rematching import find_rematch, request_to_owner
from cardhall.service.limits import Limits
from cardhall.service.store import Listing, Query, Tag
from cardhall.service.store.tags import LOBBY, giver_of, tag

_DEFAULT_PAGE: Final = 50
_LARGEST_PAGE: Final = 500
_LOBBY_SIZE: Final = 100
_PAGE_TOKEN: Final = re.compile(r"(-?[0-9]{1,16})_([0-9]{1,16})")


class ListingHandlers:
    def __init__(self, context: ApiContext) -> None:
        self._context = context
        self._lobbies: dict[str, tuple[int, asyncio.Task[bytes]]] = {}

    async def get_match(self, caller: Caller, request: v1.GetMatchRequest) -> v1.GetMatchResponse:
        context = self._context
        match = await context.open_match(caller, request.match_id)
        shown = present(summary_of(match.position), match.record, caller, match.position)
        shown.sealed = await context.is_sealed(match.id, match.record)
        shown.hides_cards = not sees_all_cards(caller, shown, match.record)
        found = (await find_rematch(context, match.id))[1] if match.position.is_over else None
        if offer := found or request_to_owner(match.record):
            shown.rematch_id = offer.match_id
            shown.rematch.CopyFrom(offer)
        return v1.GetMatchResponse(match=shown)

    async def list_matches(
        self, caller: Caller, request: v1.ListMatchesRequest
    ) -> v1.ListMatchesResponse:
        context, size = self._context, min(request.page_size or _DEFAULT_PAGE, _LARGEST_PAGE)
        query = query_for(context.limits, caller, request.filter, request.page_token, size + 1)
        await check_game(context, query.game_id)
        if request.order not in v1.ListMatchesRequest.Order.values():
            raise bad_request("order", "is not one that this server knows")
        if request.order == v1.ListMatchesRequest.ORDER_LATEST_CHANGE:
            query = replace(query, by_change=True)
            await context.store.index_moves()
        found = await context.store.find(query)
        return v1.ListMatchesResponse(
            matches=[await present_listed(context, each, caller) for each in found[:size]],
            next_page_token=page_token_after(found[size - 1]) if len(found) > size else "",
        )

    async def watch_lobby(
        self, caller: Caller, request: v1.WatchLobbyRequest
    ) -> AsyncGenerator[bytes, None]:
        """Its responses are serialized, once for all who are watching."""
        policy.check_scope(caller, Scope.READ)
        await check_game(self._context, request.game_id)
        changed, sent = self._context.runtime.lobby_changed, None
        while True:
            version = changed.version
            lobby = await asyncio.shield(self._lobby(request.game_id, version))
            if lobby != sent:
                yield (sent := lobby)
            await changed.passed(version)

    def _lobby(self, game_id: str, version: int) -> asyncio.Task[bytes]:
        """One query for each change, however many are watching."""

        async def look() -> bytes:
            query = Query(limit=_LOBBY_SIZE, game_id=game_id, tags=[LOBBY])
            found = await self._context.store.find(query)
            matches = [present(it.summary, it.record) for it in found if not it.summary.damaged]
            return v1.WatchLobbyResponse(matches=matches).SerializeToString()

        known_version, task = self._lobbies.get(game_id, (None, None))
        if task is None or known_version != version or (task.done() and task.exception()):
            task = self._context.runtime.tasks.spawn(look())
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
    summary.merged = record.was_merged
    summary.tournament_id = record.tournament_id
    if caller is not None and policy.reads_notes(caller, record):
        summary.labels.update(record.labels)
    if caller is not None and caller.key_id:
        for seat, occupant in zip(summary.seats, record.occupants, strict=True):
            if giver_of(record, occupant) == caller.key_id:
                seat.player_id = occupant.player_id
    return summary


async def present_listed(context: ApiContext, listed: Listing, caller: Caller) -> v1.Match:
    summary = listed.summary
    if summary.damaged:
        context.runtime.damage.report(summary.match_id, "its listing cannot be read")
    summary.sealed = await context.is_sealed(summary.match_id, listed.record)
    return present(summary, listed.record, caller)


def query_for(
    limits: Limits, caller: Caller, wanted: v1.MatchFilter, page_token: str, limit: int
) -> Query:
    organizes = caller.organizes(wanted.tournament_id)
    if not (caller.key_id or organizes):
        policy.check_scope(caller, Scope.READ)
    if not set(wanted.statuses) <= set(v1.MatchStatus.values()) - {v1.MATCH_STATUS_UNSPECIFIED}:
        raise bad_request("filter.statuses", "holds something that is not a status")
    place = _PAGE_TOKEN.fullmatch(page_token)
    if page_token and not place:
        raise bad_request("page_token", "did not come from this server")

    giver = None if caller.is_admin else caller.key_id
    players = [it for it in (wanted.waiting_for_player_id, wanted.player_id) if it]
    if (players or wanted.labels) and caller.is_anonymous:
        raise policy.refused(caller, "an API key, to search by player id or label")
    tags = [Tag(tag("player", player_id), giver) for player_id in players]
    tags += [Tag(tag("label", *it), giver) for it in check_labels(limits, wanted.labels).items()]
    tags += [Tag(tag("tournament", wanted.tournament_id), "")] if wanted.tournament_id else []
    return Query(
        limit=limit,
        before=(int(place[1]), int(place[2])) if place else None,
        game_id=wanted.game_id,
        statuses=tuple(wanted.statuses),
        start_time=_moment(wanted, "start_time"),
        end_time=_moment(wanted, "end_time"),
        tags=tags,
        # A key's player tags lead only to matches in which it seated that player.
        everything=caller.is_admin or organizes or bool(caller.key_id and players),
        public=Scope.READ in caller.scopes,
        owner=caller.key_id,
        by_change=wanted.HasField("ended_since") or wanted.HasField("ended_before"),
        ended_from=_moment(wanted, "ended_since"),
        ended_before=_moment(wanted, "ended_before"),
        waiting=bool(wanted.waiting_for_player_id),
    )


def page_token_after(last: Listing) -> str:
    return "{}_{}".format(*last.place)


async def check_game(context: ApiContext, game_id: str) -> None:
    """A filter may name any game that is installed, or that has stored matches."""
    if game_id and game_id not in await context.store.games():
        with engine_errors_as_refusals():
            get_game(game_id)


def _moment(
    wanted: v1.MatchFilter, field: Literal["start_time", "end_time", "ended_since", "ended_before"]
) -> int | None:
    if not wanted.HasField(field):
        return None
    value: Timestamp = getattr(wanted, field)
    if abs(value.seconds) >= 2**38:
        raise bad_request(f"filter.{field}", "is not a valid time")
    return millis(value)
