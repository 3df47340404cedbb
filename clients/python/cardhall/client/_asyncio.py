"""The asyncio client. Its calls are those of the blocking one."""

import asyncio
import inspect
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Iterable, Mapping
from contextlib import aclosing, suppress
from typing import Any, Self, TypeAlias, TypeVar

import grpc

from cardhall import v1
from cardhall.client import _requests
from cardhall.client._channels import as_one, channels_to
from cardhall.client._connection import DEFAULT_ADDRESS, Addresses, bearer, listed
from cardhall.client._entrant import DEFAULT_CAPACITY, Entrant, News, failure_at_end
from cardhall.client._errors import CardhallError, Failure, ended_early
from cardhall.client._logs import is_whole, joined
from cardhall.client._requests import Choice, Options, Request, Target, locate
from cardhall.client._retry import Attempts, Contact, Retry
from cardhall.client._seats import Observer, Seats, in_batches

Response = TypeVar("Response")
AsyncBot: TypeAlias = Callable[[v1.Update], Choice | Awaitable[Choice]]


class AsyncClient:
    """As Client, which documents each call. A bot may be a plain or an async function."""

    def __init__(
        self,
        address: Addresses = DEFAULT_ADDRESS,
        *,
        api_key: str | None = None,
        tls: bool | bytes = False,
        retry: Retry | None = None,
        channel: grpc.aio.Channel | None = None,
    ) -> None:
        self._api_key = api_key
        self._contact = Contact(listed(address), retry or Retry())
        self._channels: list[grpc.aio.Channel] = channels_to(self._contact, grpc.aio, tls, channel)
        switch: grpc.aio.Channel = as_one(self._channels, self._contact)
        # The generated stubs, to pass to call().
        self.games = v1.GameServiceStub(switch)
        self.matches = v1.MatchServiceStub(switch)
        self.logs = v1.LogServiceStub(switch)
        self.admin = v1.AdminServiceStub(switch)
        self.tournaments = v1.TournamentServiceStub(switch)

    @property
    def address(self) -> str:
        """The server that the next call will go to."""
        return self._contact.addresses[self._contact.current]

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
        request, attempts = _requests.with_request_id(request), Attempts(self._contact)
        timeout = timeout or self._contact.retry.timeout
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
        attempts = Attempts(self._contact)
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
        seed: str | None = None,
    ) -> v1.NewMatch:
        request = _requests.create_match(game_id, seats, options, timing, private, labels, seed)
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
    ) -> v1.SeatAccess:
        request = _requests.quick_match(game_id, seats, player, options, wait)
        return (await self.call(self.matches.QuickMatch, request)).seat

    async def get_match(self, match: Target) -> v1.Match:
        match_id, token = locate(match)
        return (
            await self.call(self.matches.GetMatch, v1.GetMatchRequest(match_id=match_id), token)
        ).match

    async def list_matches(self, filter: v1.MatchFilter | None = None) -> AsyncIterator[v1.Match]:
        request = v1.ListMatchesRequest(filter=filter)
        while True:
            page = await self.call(self.matches.ListMatches, request)
            for match in page.matches:
                yield match
            if not page.next_page_token:
                return
            request.page_token = page.next_page_token

    async def submit(
        self, seat: Target, update: v1.Update, choice: Choice
    ) -> v1.SubmitMoveResponse:
        return await self.call(
            self.matches.SubmitMove, _requests.move(update, choice), locate(seat)[1]
        )

    async def watch(
        self, match: Target, *, after: int | None = 0, each_move: bool = False
    ) -> AsyncGenerator[v1.Update, None]:
        match_id, token = locate(match)
        request, over = _requests.watch(match_id, after, each_move), False
        async with aclosing(
            self.stream(self.matches.WatchMatch, request, token, lambda: over)
        ) as responses:
            async for response in responses:
                request.options.after_sequence = response.update.sequence
                over = response.update.HasField("outcome")
                yield response.update

    async def play(
        self, bot: AsyncBot, seat: v1.SeatAccess, on_update: Observer | None = None
    ) -> v1.Outcome:
        return (await self.play_many(bot, [seat], on_update))[seat.match_id]

    async def play_many(
        self, bot: AsyncBot, seats: Iterable[v1.SeatAccess], on_update: Observer | None = None
    ) -> dict[str, v1.Outcome]:
        table, attempts = Seats(seats, on_update), Attempts(self._contact)
        while not table.all_over:
            attempts.begin()
            if failure := await self._play_on_one_stream(bot, table, attempts):
                await asyncio.sleep(attempts.delay_after(failure))
        return table.outcomes

    async def _play_on_one_stream(
        self, bot: AsyncBot, table: Seats, attempts: Attempts
    ) -> Failure | None:
        outbox: asyncio.Queue[v1.PlayRequest] = asyncio.Queue()
        call = self.matches.Play(metadata=bearer(self._api_key))
        sender = asyncio.create_task(_send_all(outbox, call))
        commands = table.opening()
        try:
            while not table.all_over:
                for request in in_batches(commands):
                    outbox.put_nowait(request)
                try:
                    response = await call.read()
                    if not isinstance(response, v1.PlayResponse):
                        return ended_early()
                    turns = table.turns_in(response)
                except (grpc.RpcError, CardhallError) as failure:
                    return failure
                attempts.answered()
                commands = list(map(table.answer, turns, await _choices(bot, turns)))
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
        capacity: int = DEFAULT_CAPACITY,
        forced_moves: bool = False,
    ) -> dict[str, v1.Outcome]:
        request = v1.EnterTournamentRequest(capacity=capacity, forced_moves=forced_moves)
        entrant, attempts = Entrant(on_update), Attempts(self._contact)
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
        inbox: asyncio.Queue[News] = asyncio.Queue()
        calls: list[Any] = [
            self.tournaments.EnterTournament(request, metadata=bearer(token)),
            self.matches.Play(metadata=bearer(token)),
        ]
        tasks = [asyncio.create_task(_pass_on(call, inbox)) for call in calls]
        tasks.append(asyncio.create_task(_send_all(outbox, calls[1])))
        commands = entrant.seats.opening()
        try:
            while not entrant.is_done:
                for batch in in_batches(commands):
                    outbox.put_nowait(batch)
                try:
                    commands, turns = entrant.hear(await inbox.get())
                except (grpc.RpcError, CardhallError) as failure:
                    return failure
                attempts.answered()
                commands += map(entrant.seats.answer, turns, await _choices(bot, turns))
        finally:
            for each in calls + tasks:
                each.cancel()
        return None

    async def get_tournament(self, tournament: str) -> v1.Tournament:
        tournament_id, token = _requests.locate_tournament(tournament)
        request = v1.GetTournamentRequest(tournament_id=tournament_id)
        return (await self.call(self.tournaments.GetTournament, request, token)).tournament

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
        match_id, token = locate(match)
        request = v1.GetLogRequest(match_id=match_id, include_player_ids=player_ids)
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
        request = v1.ExportLogsRequest(filter=filter, include_player_ids=player_ids)
        log = v1.Log()
        async with aclosing(self.stream(self.logs.ExportLogs, request, token)) as responses:
            async for response in responses:
                log = joined(log, response.log)
                if response.resume_token:
                    request.resume_token = response.resume_token
                    yield log


async def _send_all(outbox: asyncio.Queue[v1.PlayRequest], call: Any) -> None:
    """Apart from reading, since the server stops reading a client that does."""
    with suppress(grpc.RpcError, asyncio.InvalidStateError):  # The reader meets the same failure.
        while True:
            await call.write(await outbox.get())


async def _pass_on(call: AsyncIterator[News], inbox: asyncio.Queue[News]) -> None:
    news = None
    try:
        async for news in call:
            inbox.put_nowait(news)
    except grpc.RpcError as error:
        inbox.put_nowait(error)
    else:
        if failure := failure_at_end(news):
            inbox.put_nowait(failure)


async def _choices(bot: AsyncBot, turns: list[v1.Update]) -> list[Choice]:
    """An async bot thinks about all of a batch's turns at once."""

    async def settled(choice: Choice | Awaitable[Choice]) -> Choice:
        return await choice if inspect.isawaitable(choice) else choice

    choices: list[Any] = [bot(turn) for turn in turns]
    if any(map(inspect.isawaitable, choices)):
        return await asyncio.gather(*map(settled, choices))
    return choices
