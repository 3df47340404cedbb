"""The blocking client."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from queue import SimpleQueue
from typing import Any, Self, TypeVar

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
from cardhall.client._seats import Bot, Observer, Seats, in_batches

Response = TypeVar("Response")


class Client:
    """A connection to a server. Threads may share it. Every failure is a CardhallError.

    Given several addresses, it uses the first until that fails, and then the next.
    `tls` is True to trust the usual authorities, or the PEM of the one to trust.
    """

    def __init__(
        self,
        address: Addresses = DEFAULT_ADDRESS,
        *,
        api_key: str | None = None,
        tls: bool | bytes = False,
        retry: Retry | None = None,
        channel: grpc.Channel | None = None,
    ) -> None:
        self._api_key = api_key
        self._contact = Contact(listed(address), retry or Retry())
        self._channels: list[grpc.Channel] = channels_to(self._contact, grpc, tls, channel)
        switch: grpc.Channel = as_one(self._channels, self._contact)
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

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        for channel in self._channels:
            channel.close()

    def call(
        self,
        method: "grpc.UnaryUnaryMultiCallable[Request, Response]",
        request: Request,
        token: str | None = None,
        timeout: float | None = None,
    ) -> Response:
        """Any unary RPC, with retries. A token is sent in place of the API key."""
        request, attempts = _requests.with_request_id(request), Attempts(self._contact)
        timeout = timeout or self._contact.retry.timeout
        while True:
            attempts.begin()
            try:
                response = method(request, timeout, bearer(token or self._api_key))
            except grpc.RpcError as error:
                time.sleep(attempts.delay_after(error))
            else:
                attempts.answered()
                return response

    def stream(
        self,
        method: "grpc.UnaryStreamMultiCallable[Request, Response]",
        request: Request,
        token: str | None = None,
        finished: Callable[[], bool] = lambda: True,
    ) -> Iterator[Response]:
        """Any streaming RPC. If it breaks, `request` is sent again as it stands by then."""
        attempts = Attempts(self._contact)
        while True:
            attempts.begin()
            try:
                with _cancelling(
                    method(request, None, bearer(token or self._api_key))
                ) as responses:
                    for response in responses:
                        attempts.answered()
                        yield response
                if finished():
                    return
                raise ended_early()
            except (grpc.RpcError, CardhallError) as error:
                time.sleep(attempts.delay_after(error))

    def list_games(self) -> list[v1.Game]:
        return list(self.call(self.games.ListGames, v1.ListGamesRequest()).games)

    def create_match(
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
        """`seats` is how many to leave open, or for each a Player, a bot's name or None."""
        request = _requests.create_match(game_id, seats, options, timing, private, labels, seed)
        return self.call(self.matches.CreateMatch, request).match

    def join_match(
        self, match: Target, player: v1.Player | None = None, seat: int | None = None
    ) -> v1.SeatAccess:
        match_id, token = locate(match)
        request = v1.JoinMatchRequest(match_id=match_id, player=player, seat=seat)
        return self.call(self.matches.JoinMatch, request, token).seat

    def quick_match(
        self,
        game_id: str,
        player: v1.Player | None = None,
        *,
        seats: int | None = None,
        options: Options = None,
        wait: float | None = None,
    ) -> v1.SeatAccess:
        """A seat at the next table of a game, which bots fill after `wait` seconds."""
        request = _requests.quick_match(game_id, seats, player, options, wait)
        return self.call(self.matches.QuickMatch, request).seat

    def get_match(self, match: Target) -> v1.Match:
        match_id, token = locate(match)
        return self.call(self.matches.GetMatch, v1.GetMatchRequest(match_id=match_id), token).match

    def list_matches(self, filter: v1.MatchFilter | None = None) -> Iterator[v1.Match]:
        """Newest first. Pages are fetched as they are needed."""
        request = v1.ListMatchesRequest(filter=filter)
        while True:
            page = self.call(self.matches.ListMatches, request)
            yield from page.matches
            if not page.next_page_token:
                return
            request.page_token = page.next_page_token

    def submit(self, seat: Target, update: v1.Update, choice: Choice) -> v1.SubmitMoveResponse:
        """Answer an update with a move."""
        return self.call(self.matches.SubmitMove, _requests.move(update, choice), locate(seat)[1])

    def watch(
        self, match: Target, *, after: int | None = 0, each_move: bool = False
    ) -> Iterator[v1.Update]:
        """Updates to the end of the match, each event once. after=None skips the history."""
        match_id, token = locate(match)
        request, over = _requests.watch(match_id, after, each_move), False
        responses = self.stream(self.matches.WatchMatch, request, token, lambda: over)
        for response in responses:
            request.options.after_sequence = response.update.sequence
            over = response.update.HasField("outcome")
            yield response.update

    def play(self, bot: Bot, seat: v1.SeatAccess, on_update: Observer | None = None) -> v1.Outcome:
        """Have a bot play a seat to the end of its match."""
        return self.play_many(bot, [seat], on_update)[seat.match_id]

    def play_many(
        self, bot: Bot, seats: Iterable[v1.SeatAccess], on_update: Observer | None = None
    ) -> dict[str, v1.Outcome]:
        """The same for many seats at once, on one stream. The outcomes are by match id."""
        table, attempts = Seats(seats, on_update), Attempts(self._contact)
        while not table.all_over:
            attempts.begin()
            if failure := self._play_on_one_stream(bot, table, attempts):
                time.sleep(attempts.delay_after(failure))
        return table.outcomes

    def _play_on_one_stream(self, bot: Bot, table: Seats, attempts: Attempts) -> Failure | None:
        outbox: SimpleQueue[Any] = SimpleQueue()
        responses = self.matches.Play(iter(outbox.get, None), None, bearer(self._api_key))
        commands = table.opening()
        try:
            while not table.all_over:
                for request in in_batches(commands):
                    outbox.put(request)
                try:
                    turns = table.turns_in(next(responses))
                except StopIteration:
                    return ended_early()
                except (grpc.RpcError, CardhallError) as failure:
                    return failure
                attempts.answered()
                commands = [table.answer(turn, bot(turn)) for turn in turns]
        finally:
            responses.cancel()
            outbox.put(None)
        return None

    def play_tournament(
        self,
        bot: Bot,
        token: str,
        on_update: Observer | None = None,
        *,
        capacity: int = DEFAULT_CAPACITY,
        forced_moves: bool = False,
    ) -> dict[str, v1.Outcome]:
        """Have a bot play every match that an entrant is dealt, until the tournament is over.

        It is dealt up to `capacity` at once. Their clocks all run while it thinks about one.
        """
        request = v1.EnterTournamentRequest(capacity=capacity, forced_moves=forced_moves)
        entrant, attempts = Entrant(on_update), Attempts(self._contact)
        while not entrant.is_done:
            attempts.begin()
            if failure := self._enter_once(bot, entrant, request, token, attempts):
                time.sleep(attempts.delay_after(failure))
        return entrant.seats.outcomes

    def _enter_once(
        self,
        bot: Bot,
        entrant: Entrant,
        request: v1.EnterTournamentRequest,
        token: str,
        attempts: Attempts,
    ) -> Failure | None:
        outbox: SimpleQueue[Any] = SimpleQueue()
        inbox: SimpleQueue[News] = SimpleQueue()
        streams: list[Any] = [
            self.tournaments.EnterTournament(request, None, bearer(token)),
            self.matches.Play(iter(outbox.get, None), None, bearer(token)),
        ]
        for stream in streams:
            threading.Thread(target=_pass_on, args=[stream, inbox], daemon=True).start()
        commands = entrant.seats.opening()
        try:
            while not entrant.is_done:
                for batch in in_batches(commands):
                    outbox.put(batch)
                try:
                    commands, turns = entrant.hear(inbox.get())
                except (grpc.RpcError, CardhallError) as failure:
                    return failure
                attempts.answered()
                for turn in turns:  # Each answer goes at once, since its clock is running.
                    outbox.put(v1.PlayRequest(commands=[entrant.seats.answer(turn, bot(turn))]))
        finally:
            for stream in streams:
                stream.cancel()
            outbox.put(None)
        return None

    def get_tournament(self, tournament: str) -> v1.Tournament:
        """By its id, its owner's token or an entrant's. It comes with its standings."""
        tournament_id, token = _requests.locate_tournament(tournament)
        request = v1.GetTournamentRequest(tournament_id=tournament_id)
        return self.call(self.tournaments.GetTournament, request, token).tournament

    def watch_tournament(self, tournament: str) -> Iterator[v1.Tournament]:
        """The same, now and as it changes, until it is over."""
        tournament_id, token = _requests.locate_tournament(tournament)
        request, over = v1.WatchTournamentRequest(tournament_id=tournament_id), False
        responses = self.stream(self.tournaments.WatchTournament, request, token, lambda: over)
        for response in responses:
            over = _requests.is_over(response.tournament)
            yield response.tournament

    def get_log(self, match: Target, *, player_ids: bool = False) -> v1.Log:
        """The whole log of a match that is over."""
        match_id, token = locate(match)
        request = v1.GetLogRequest(match_id=match_id, include_player_ids=player_ids)
        log = v1.Log()
        responses = self.stream(self.logs.GetLog, request, token, lambda: is_whole(log))
        for response in responses:
            log = joined(log, response.log)
        return log

    def export_logs(
        self,
        filter: v1.MatchFilter | None = None,
        *,
        player_ids: bool = False,
        token: str | None = None,
    ) -> Iterator[v1.Log]:
        """The whole log of each match that is over and passes the filter, newest first."""
        request = v1.ExportLogsRequest(filter=filter, include_player_ids=player_ids)
        log = v1.Log()
        for response in self.stream(self.logs.ExportLogs, request, token):
            log = joined(log, response.log)
            if response.resume_token:
                request.resume_token = response.resume_token
                yield log


def _pass_on(stream: Iterable[News], inbox: SimpleQueue[News]) -> None:
    news = None
    try:
        for news in stream:
            inbox.put(news)
    except grpc.RpcError as error:
        inbox.put(error)
    else:
        if failure := failure_at_end(news):
            inbox.put(failure)


@contextmanager
def _cancelling(responses: Any) -> Iterator[Any]:
    try:
        yield responses
    finally:
        responses.cancel()
