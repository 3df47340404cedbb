"""The asyncio client. Its calls are those of the blocking one."""

import asyncio
import inspect
from collections.abc import (
    AsyncGenerator,
    AsyncIterator,
    Awaitable,
    Callable,
    Iterable,
    Mapping,
    Sequence,
)
from contextlib import aclosing, suppress
from typing import Any, Self, TypeAlias, TypeVar

import grpc

from cardhall import v1
from cardhall.client import _requests
from cardhall.client._channels import channels_to, failover_channel
from cardhall.client._connection import DEFAULT_ADDRESS, Addresses, ApiKey, bearer, split_addresses
from cardhall.client._entrant import Entrant, Received, default_capacity, failure_at_end
from cardhall.client._errors import CardhallError, Failure, ended_early
from cardhall.client._logs import is_whole, joined
from cardhall.client._requests import Choice, Options, Request, Target, locate
from cardhall.client._retry import Attempts, Retry, Servers
from cardhall.client._seats import Observer, Seats, in_batches
from cardhall.client._watches import Watches, resume_after

Response = TypeVar("Response")
AsyncBot: TypeAlias = Callable[[v1.Update], Choice | Awaitable[Choice]]
_Inbox: TypeAlias = asyncio.Queue[Received | asyncio.Future[Choice]]


class AsyncClient:
    """Client for asyncio. Client documents each call. A bot may be a plain or an async function.

    >>> async def bot(turn):
    ...     return turn.legal_moves[0]
    >>> async def main():
    ...     async with AsyncClient(address) as client:
    ...         match = await client.create_match(game_id, [v1.Player(name="Me"), "greedy"])
    ...         return await client.play(bot, match.seats[0])
    >>> len(asyncio.run(main()).ranks)
    2
    """

    def __init__(
        self,
        address: Addresses = DEFAULT_ADDRESS,
        *,
        api_key: ApiKey = None,
        tls: bool | bytes = False,
        retry: Retry | None = None,
        channel: grpc.aio.Channel | None = None,
    ) -> None:
        self._api_key = api_key
        self._servers = Servers(split_addresses(address), retry or Retry())
        self._channels: list[grpc.aio.Channel] = channels_to(self._servers, grpc.aio, tls, channel)
        failover: grpc.aio.Channel = failover_channel(self._channels, self._servers)
        # The generated stubs, to pass to call().
        self.games = v1.GameServiceStub(failover)
        self.matches = v1.MatchServiceStub(failover)
        self.logs = v1.LogServiceStub(failover)
        self.admin = v1.AdminServiceStub(failover)
        self.tournaments = v1.TournamentServiceStub(failover)
        self.feeds = v1.FeedServiceStub(failover)

    @property
    def address(self) -> str:
        """The server that the next call will go to."""
        return self._servers.addresses[self._servers.current]

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    async def close(self) -> None:
        for channel in self._channels:
            await channel.close()

    async def call(
        self,
        method: "grpc.aio.UnaryUnaryMultiCallable[Request, Response]",
        request: Request,
        token: str | None = None,
        timeout: float | None = None,
    ) -> Response:
        request, attempts = _requests.with_request_id(request), Attempts(self._servers)
        timeout = float(timeout or self._servers.retry.timeout)
        while True:
            attempts.begin()
            try:
                response = await method(
                    request, timeout=timeout, metadata=bearer(token or self._api_key)
                )
            except grpc.RpcError as error:
                await asyncio.sleep(attempts.delay_after(error))
            else:
                attempts.answered()
                return response

    async def stream(
        self,
        method: "grpc.aio.UnaryStreamMultiCallable[Request, Response]",
        request: Request,
        token: str | None = None,
        finished: Callable[[], bool] = lambda: True,
    ) -> AsyncGenerator[Response, None]:
        attempts = Attempts(self._servers)
        while True:
            attempts.begin()
            call = method(request, metadata=bearer(token or self._api_key))
            try:
                async for response in call:
                    attempts.answered()
                    yield response
                if finished():
                    return
                raise ended_early()
            except (grpc.RpcError, CardhallError) as error:
                await asyncio.sleep(attempts.delay_after(error))
            finally:
                call.cancel()

    async def list_games(self) -> list[v1.Game]:
        return list((await self.call(self.games.ListGames, v1.ListGamesRequest())).games)

    async def create_match(
        self,
        game_id: str,
        seats: _requests.Seats,
        *,
        options: Options = None,
        timing: v1.Timing | None = None,
        private: bool = False,
        labels: Mapping[str, str] | None = None,
        seed: str | int | None = None,
        table_rules: v1.TableRules | None = None,
    ) -> v1.NewMatch:
        request = _requests.create_match(
            game_id,
            seats,
            options,
            seed,
            timing=timing,
            private=bool(private),
            labels=labels,
            table_rules=table_rules,
        )
        return (await self.call(self.matches.CreateMatch, request)).match

    async def join_match(
        self, match: Target, player: v1.Player | None = None, seat: int | None = None
    ) -> v1.SeatAccess:
        match_id, token = locate(match)
        request = v1.JoinMatchRequest(match_id=match_id, player=player, seat=seat)
        return (await self.call(self.matches.JoinMatch, request, token)).seat

    async def quick_match(
        self,
        game_id: str,
        player: v1.Player | None = None,
        *,
        seats: int | None = None,
        options: Options = None,
        wait: float | None = None,
        timing: v1.Timing | None = None,
        table_rules: v1.TableRules | None = None,
        pool: str = "",
        labels: Mapping[str, str] | None = None,
        rating: float | v1.Rating | None = None,
        private: bool = False,
        no_bots: bool = False,
    ) -> v1.SeatAccess:
        request = _requests.quick_match(
            game_id,
            options,
            wait,
            rating,
            seat_count=seats,
            player=player,
            timing=timing,
            table_rules=table_rules,
            pool=pool,
            labels=labels,
            private=bool(private),
            no_bots=bool(no_bots),
        )
        return (await self.call(self.matches.QuickMatch, request)).seat

    async def wait_for_start(self, seat: Target) -> v1.SeatAccess:
        request, latest = v1.WatchQuickMatchRequest(), v1.WatchQuickMatchResponse()
        method, token = self.matches.WatchQuickMatch, locate(seat)[1]
        async for response in self.stream(method, request, token, lambda: latest.started):
            latest.CopyFrom(response)
        return latest.seat

    async def cancel_quick_match(self, seat: Target) -> None:
        await self.call(
            self.matches.CancelQuickMatch, v1.CancelQuickMatchRequest(), locate(seat)[1]
        )

    async def rematch(self, match: Target) -> v1.RematchResponse:
        match_id, token = locate(match)
        return await self.call(self.matches.Rematch, v1.RematchRequest(match_id=match_id), token)

    async def watch_rematch(self, match: Target) -> AsyncGenerator[v1.RematchOffer, None]:
        match_id, token = locate(match)
        request, offer = v1.WatchRematchRequest(match_id=match_id), v1.RematchOffer()
        async with aclosing(
            self.stream(self.matches.WatchRematch, request, token, lambda: offer.started)
        ) as responses:
            async for response in responses:
                if response.offer != offer:
                    offer = response.offer
                    yield offer

    async def get_seat_token(self, match: Target, seat: int) -> v1.SeatAccess:
        match_id, token = locate(match)
        request = v1.GetSeatTokenRequest(match_id=match_id, seat=seat)
        return (await self.call(self.matches.GetSeatToken, request, token)).seat

    async def get_hint(self, seat: Target, bot: str = "greedy") -> v1.LegalMove:
        request = v1.GetHintRequest(bot=bot)
        return (await self.call(self.matches.GetHint, request, locate(seat)[1])).move

    async def resign(self, seat: Target) -> None:
        await self.call(self.matches.Resign, v1.ResignRequest(), locate(seat)[1])

    async def forfeit_seat(self, match: Target, seat: int) -> None:
        match_id, token = locate(match)
        request = v1.ForfeitSeatRequest(match_id=match_id, seat=seat)
        await self.call(self.matches.ForfeitSeat, request, token)

    async def get_match(self, match: Target) -> v1.Match:
        match_id, token = locate(match)
        return (
            await self.call(self.matches.GetMatch, v1.GetMatchRequest(match_id=match_id), token)
        ).match

    async def list_matches(
        self,
        filter: v1.MatchFilter | None = None,
        *,
        order: v1.ListMatchesRequest.Order.ValueType = v1.ListMatchesRequest.ORDER_UNSPECIFIED,
    ) -> AsyncIterator[v1.Match]:
        request = v1.ListMatchesRequest(filter=filter, order=order)
        while True:
            page = await self.call(self.matches.ListMatches, request)
            for match in page.matches:
                yield match
            if not page.next_page_token:
                return
            request.page_token = page.next_page_token

    async def read_feed(self, after: str = "") -> AsyncGenerator[v1.FeedItem, None]:
        page = v1.ReadFeedResponse(cursor=after)
        while not page.caught_up:
            page = await self.call(self.feeds.ReadFeed, v1.ReadFeedRequest(after=page.cursor))
            for item in page.items:
                yield item

    async def watch_feed(self, after: str = "") -> AsyncGenerator[v1.FeedItem, None]:
        request = v1.WatchFeedRequest(after=after)
        async with aclosing(
            self.stream(self.feeds.WatchFeed, request, None, lambda: False)
        ) as responses:
            async for response in responses:
                for item in response.items:
                    request.after = item.cursor
                    yield item

    async def submit(
        self, seat: Target, update: v1.Update, choice: Choice
    ) -> v1.SubmitMoveResponse:
        return await self.call(
            self.matches.SubmitMove, _requests.move(update, choice), locate(seat)[1]
        )

    async def watch(
        self,
        match: Target,
        *,
        after: int | None = 0,
        each_move: bool = False,
        include_descriptions: bool = False,
    ) -> AsyncGenerator[v1.Update, None]:
        match_id, token = locate(match)
        request, over = _requests.watch(match_id, after, each_move, include_descriptions), False
        async with aclosing(
            self.stream(self.matches.WatchMatch, request, token, lambda: over)
        ) as responses:
            async for response in responses:
                resume_after(request.options, response.update)
                over = response.update.HasField("outcome")
                yield response.update

    async def watch_many(
        self,
        matches: Iterable[Target],
        *,
        after: int | None = 0,
        each_move: bool = False,
        include_descriptions: bool = False,
    ) -> AsyncGenerator[v1.Update, None]:
        watches, attempts = (
            Watches(matches, after, each_move, include_descriptions),
            Attempts(self._servers),
        )
        while not watches.all_over:
            attempts.begin()
            call = self.matches.Play(in_batches(watches.commands()), metadata=bearer(self._api_key))
            try:
                async for response in call:
                    for update in watches.updates_in(response):
                        attempts.answered()
                        yield update
                if not watches.all_over:
                    raise ended_early()
            except (grpc.RpcError, CardhallError) as error:
                await asyncio.sleep(attempts.delay_after(error))
            finally:
                call.cancel()

    async def play(
        self,
        bot: AsyncBot,
        seat: v1.SeatAccess,
        on_update: Observer | None = None,
        *,
        include_descriptions: bool = False,
    ) -> v1.Outcome:
        outcomes = await self.play_many(
            bot, [seat], on_update, include_descriptions=include_descriptions
        )
        return outcomes[seat.match_id]

    async def play_many(
        self,
        bot: AsyncBot,
        seats: Iterable[v1.SeatAccess],
        on_update: Observer | None = None,
        *,
        include_descriptions: bool = False,
    ) -> dict[str, v1.Outcome]:
        playing, attempts = Seats(seats, on_update, include_descriptions), Attempts(self._servers)
        while not playing.all_over:
            attempts.begin()
            if failure := await self._play_on_one_stream(bot, playing, attempts):
                await asyncio.sleep(attempts.delay_after(failure))
        return playing.outcomes

    async def _play_on_one_stream(
        self, bot: AsyncBot, playing: Seats, attempts: Attempts
    ) -> Failure | None:
        outbox: asyncio.Queue[v1.PlayRequest] = asyncio.Queue()
        call = self.matches.Play(metadata=bearer(self._api_key))
        sender = asyncio.create_task(_send_all(outbox, call))
        commands = playing.resuming_commands()
        try:
            while not playing.all_over:
                for request in in_batches(commands):
                    outbox.put_nowait(request)
                try:
                    response = await call.read()
                    if not isinstance(response, v1.PlayResponse):
                        return ended_early()
                    turns = playing.turns_in(response)
                except (grpc.RpcError, CardhallError) as failure:
                    return failure
                attempts.answered()
                commands = list(map(playing.answer, turns, await _choices(bot, turns)))
        finally:
            call.cancel()
            sender.cancel()
        return None

    async def play_tournament(
        self,
        bot: AsyncBot,
        token: str,
        on_update: Observer | None = None,
        *,
        capacity: int | None = None,
        forced_moves: bool = False,
        version: str = "",
        include_descriptions: bool = False,
    ) -> dict[str, v1.Outcome]:
        capacity = default_capacity(bot) if capacity is None else capacity
        request = v1.EnterTournamentRequest(
            capacity=capacity, forced_moves=bool(forced_moves), version=version
        )
        entrant = Entrant(on_update, capacity, include_descriptions)
        attempts = Attempts(self._servers)
        while not entrant.is_done:
            attempts.begin()
            if failure := await self._enter_once(bot, entrant, request, token, attempts):
                await asyncio.sleep(attempts.delay_after(failure))
        return entrant.seats.outcomes

    async def _enter_once(
        self,
        bot: AsyncBot,
        entrant: Entrant,
        request: v1.EnterTournamentRequest,
        token: str,
        attempts: Attempts,
    ) -> Failure | None:
        outbox: asyncio.Queue[v1.PlayRequest] = asyncio.Queue()
        inbox: _Inbox = asyncio.Queue()
        calls: list[Any] = [
            self.tournaments.EnterTournament(request, metadata=bearer(token)),
            self.matches.Play(metadata=bearer(token)),
        ]
        tasks = [asyncio.create_task(_forward(call, inbox)) for call in calls]
        tasks.append(asyncio.create_task(_send_all(outbox, calls[1])))
        thinking: dict[asyncio.Future[Choice], v1.Update] = {}
        commands = entrant.seats.resuming_commands()
        try:
            while not entrant.is_done:
                for batch in in_batches(commands):
                    outbox.put_nowait(batch)
                received = await inbox.get()
                if isinstance(received, asyncio.Future):
                    commands = entrant.seats.answer_if_due(
                        thinking.pop(received), received.result()
                    )
                    continue
                try:
                    commands, turns = entrant.receive(received)
                except (grpc.RpcError, CardhallError) as failure:
                    for choice, turn in thinking.items():  # The next stream sends these.
                        entrant.seats.answer_if_due(turn, await choice)
                    return failure
                attempts.answered()
                for turn in turns:
                    if inspect.isawaitable(answer := bot(turn)):
                        # In a task of its own, so that later turns do not wait for it.
                        thinking[choice := asyncio.ensure_future(answer)] = turn
                        choice.add_done_callback(inbox.put_nowait)
                    else:
                        commands.append(entrant.seats.answer(turn, answer))
        finally:
            for each in [*calls, *tasks, *thinking]:
                each.cancel()
        return None

    async def get_tournament(self, tournament: str) -> v1.Tournament:
        tournament_id, token = _requests.locate_tournament(tournament)
        request = v1.GetTournamentRequest(tournament_id=tournament_id)
        return (await self.call(self.tournaments.GetTournament, request, token)).tournament

    async def start_practice(self, token: str, bots: Sequence[str] = ()) -> list[v1.SeatAccess]:
        request = v1.StartPracticeMatchRequest(bots=[bots] if isinstance(bots, str) else bots)
        return list((await self.call(self.tournaments.StartPracticeMatch, request, token)).seats)

    async def rating_history(self, tournament: str) -> list[v1.RatedVersion]:
        tournament_id, token = _requests.locate_tournament(tournament)
        request = v1.ListRatingHistoryRequest(tournament_id=tournament_id)
        versions: list[v1.RatedVersion] = []
        while True:
            page = await self.call(self.tournaments.ListRatingHistory, request, token)
            versions += page.versions
            if not page.next_page_token:
                return versions
            request.page_token = page.next_page_token

    async def watch_tournament(self, tournament: str) -> AsyncGenerator[v1.Tournament, None]:
        tournament_id, token = _requests.locate_tournament(tournament)
        request, over = v1.WatchTournamentRequest(tournament_id=tournament_id), False
        async with aclosing(
            self.stream(self.tournaments.WatchTournament, request, token, lambda: over)
        ) as responses:
            async for response in responses:
                over = _requests.is_over(response.tournament)
                yield response.tournament

    async def get_log(self, match: Target, *, player_ids: bool = False) -> v1.Log:
        match_id, token = _requests.locate_log(match, has_key=bool(self._api_key))
        request = v1.GetLogRequest(match_id=match_id, include_player_ids=bool(player_ids))
        log = v1.Log()
        async with aclosing(
            self.stream(self.logs.GetLog, request, token, lambda: is_whole(log))
        ) as responses:
            async for response in responses:
                log = joined(log, response.log)
        return log

    async def export_logs(
        self,
        filter: v1.MatchFilter | None = None,
        *,
        player_ids: bool = False,
        token: str | None = None,
    ) -> AsyncGenerator[v1.Log, None]:
        request = v1.ExportLogsRequest(filter=filter, include_player_ids=bool(player_ids))
        log = v1.Log()
        async with aclosing(self.stream(self.logs.ExportLogs, request, token)) as responses:
            async for response in responses:
                log = joined(log, response.log)
                if response.resume_token:
                    request.resume_token = response.resume_token
                    yield log


async def _send_all(outbox: asyncio.Queue[v1.PlayRequest], call: Any) -> None:
    """A task of its own, since the server stops reading from a client that has stopped reading."""
    with suppress(grpc.RpcError, asyncio.InvalidStateError):  # The reader meets the same failure.
        while True:
            await call.write(await outbox.get())


async def _forward(call: AsyncIterator[Received], inbox: _Inbox) -> None:
    received = None
    try:
        async for received in call:
            inbox.put_nowait(received)
    except grpc.RpcError as error:
        inbox.put_nowait(error)
    else:
        if failure := failure_at_end(received):
            inbox.put_nowait(failure)


async def _choices(bot: AsyncBot, turns: list[v1.Update]) -> list[Choice]:
    """An async bot thinks about all of a batch's turns at once."""

    async def settled(choice: Choice | Awaitable[Choice]) -> Choice:
        return await choice if inspect.isawaitable(choice) else choice

    choices: list[Any] = [bot(turn) for turn in turns]
    if any(map(inspect.isawaitable, choices)):
        return await asyncio.gather(*map(settled, choices))
    return choices
