"""Each call of the blocking client. Generated from _async_calls.py: do not edit."""

import secrets
import time
from abc import ABC, abstractmethod
from collections.abc import (
    Callable,
    Generator,
    Iterable,
    Iterator,
    Mapping,
    Sequence,
)
from contextlib import closing
from typing import Self, TypeVar

import grpc

from cardhall import v1
from cardhall.client import _requests
from cardhall.client._channels import channels_to, failover_channel
from cardhall.client._connection import DEFAULT_ADDRESS, Addresses, ApiKey, bearer, split_addresses
from cardhall.client._entrant import Entrant, default_capacity
from cardhall.client._errors import CardhallError, Failure, ended_early
from cardhall.client._logs import is_whole, joined
from cardhall.client._requests import Choice, Options, Request, Target, locate
from cardhall.client._retry import Attempts, Retry, Servers
from cardhall.client._seats import Bot, Observer, Seats, in_batches
from cardhall.client._watches import Watches, resume_after

Response = TypeVar("Response")


class BlockingCalls(ABC):
    def __init__(
        self,
        address: Addresses = DEFAULT_ADDRESS,
        *,
        api_key: ApiKey = None,
        tls: bool | bytes = False,
        retry: Retry | None = None,
        channel: grpc.Channel | None = None,
    ) -> None:
        self._api_key = api_key
        self._servers = Servers(split_addresses(address), retry or Retry())
        self._channels: list[grpc.Channel] = channels_to(self._servers, grpc, tls, channel)
        failover: grpc.Channel = failover_channel(self._channels, self._servers)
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
        request, attempts = _requests.with_request_id(request), Attempts(self._servers)
        timeout = float(timeout or self._servers.retry.timeout)
        while True:
            attempts.begin()
            try:
                response = method(request, timeout=timeout, metadata=bearer(token or self._api_key))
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
    ) -> Generator[Response, None]:
        """Any streaming RPC. If it breaks, `request` is sent again as it stands by then."""
        attempts = Attempts(self._servers)
        while True:
            attempts.begin()
            call = method(request, metadata=bearer(token or self._api_key))
            try:
                for response in call:
                    attempts.answered()
                    yield response
                if finished():
                    return
                raise ended_early()
            except (grpc.RpcError, CardhallError) as error:
                time.sleep(attempts.delay_after(error))
            finally:
                call.cancel()

    def list_games(self) -> list[v1.Game]:
        return list((self.call(self.games.ListGames, v1.ListGamesRequest())).games)

    def create_match(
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
        """`seats` is how many to leave open, or for each a Player, a bot's name or None."""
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
        return (self.call(self.matches.CreateMatch, request)).match

    def join_match(
        self, match: Target, player: v1.Player | None = None, seat: int | None = None
    ) -> v1.SeatAccess:
        match_id, token = locate(match)
        request = v1.JoinMatchRequest(match_id=match_id, player=player, seat=seat)
        return (self.call(self.matches.JoinMatch, request, token)).seat

    def quick_match(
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
        """A seat at the next table of a game, which bots fill after `wait` seconds.

        A `pool` is private to the API key. With a `rating`, pass the seat to wait_for_start().
        """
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
        return (self.call(self.matches.QuickMatch, request)).seat

    def wait_for_start(self, seat: Target) -> v1.SeatAccess:
        """The seat in which a quick match begins. A rated player may be moved while waiting."""
        request, latest = v1.WatchQuickMatchRequest(), v1.WatchQuickMatchResponse()
        method, token = self.matches.WatchQuickMatch, locate(seat)[1]
        for response in self.stream(method, request, token, lambda: latest.started):
            latest.CopyFrom(response)
        return latest.seat

    def cancel_quick_match(self, seat: Target) -> None:
        """Stop waiting. It fails as MATCH_STARTED if the table has filled."""
        self.call(self.matches.CancelQuickMatch, v1.CancelQuickMatchRequest(), locate(seat)[1])

    def rematch(self, match: Target) -> v1.RematchResponse:
        """Offer a rematch, or accept one. With a seat's token, `.seat` is the new seat."""
        match_id, token = locate(match)
        return self.call(self.matches.Rematch, v1.RematchRequest(match_id=match_id), token)

    def watch_rematch(self, match: Target) -> Generator[v1.RematchOffer, None]:
        """The rematch, once it is offered and whenever it changes, until it starts."""
        match_id, token = locate(match)
        request, offer = v1.WatchRematchRequest(match_id=match_id), v1.RematchOffer()
        with closing(
            self.stream(self.matches.WatchRematch, request, token, lambda: offer.started)
        ) as responses:
            for response in responses:
                if response.offer != offer:
                    offer = response.offer
                    yield offer

    def get_seat_token(self, match: Target, seat: int) -> v1.SeatAccess:
        """A seat's present token again, as for a second device. For whoever seated its player."""
        match_id, token = locate(match)
        request = v1.GetSeatTokenRequest(match_id=match_id, seat=seat)
        return (self.call(self.matches.GetSeatToken, request, token)).seat

    def get_hint(self, seat: Target, bot: str = "greedy") -> v1.LegalMove:
        """What a built-in bot would play now, in a match whose table rules allow hints."""
        request = v1.GetHintRequest(bot=bot)
        return (self.call(self.matches.GetHint, request, locate(seat)[1])).move

    def resign(self, seat: Target) -> None:
        self.call(self.matches.Resign, v1.ResignRequest(), locate(seat)[1])

    def forfeit_seat(self, match: Target, seat: int) -> None:
        """Disqualify a seat's player. For the match's owner."""
        match_id, token = locate(match)
        request = v1.ForfeitSeatRequest(match_id=match_id, seat=seat)
        self.call(self.matches.ForfeitSeat, request, token)

    def get_match(self, match: Target) -> v1.Match:
        match_id, token = locate(match)
        return (
            self.call(self.matches.GetMatch, v1.GetMatchRequest(match_id=match_id), token)
        ).match

    def list_matches(
        self,
        filter: v1.MatchFilter | None = None,
        *,
        order: v1.ListMatchesRequest.Order.ValueType = v1.ListMatchesRequest.ORDER_UNSPECIFIED,
    ) -> Iterator[v1.Match]:
        """Newest first, unless `order` says otherwise. Pages are fetched as they are needed."""
        request = v1.ListMatchesRequest(filter=filter, order=order)
        while True:
            page = self.call(self.matches.ListMatches, request)
            yield from page.matches
            if not page.next_page_token:
                return
            request.page_token, request.page_size = page.next_page_token, 2 * len(page.matches)

    def read_feed(self, after: str = "") -> Generator[v1.FeedItem, None]:
        """What has changed in the API key's matches since a cursor, until it has caught up."""
        page = v1.ReadFeedResponse(cursor=after)
        while not page.caught_up:
            page = self.call(self.feeds.ReadFeed, v1.ReadFeedRequest(after=page.cursor))
            yield from page.items

    def watch_feed(self, after: str = "") -> Generator[v1.FeedItem, None]:
        """The same, and then new items as they come. It never ends by itself."""
        request = v1.WatchFeedRequest(after=after)
        with closing(self.stream(self.feeds.WatchFeed, request, None, lambda: False)) as responses:
            for response in responses:
                for item in response.items:
                    request.after = item.cursor
                    yield item

    def submit(self, seat: Target, update: v1.Update, choice: Choice) -> v1.SubmitMoveResponse:
        """Answer an update with a move."""
        return self.call(self.matches.SubmitMove, _requests.move(update, choice), locate(seat)[1])

    def watch(
        self,
        match: Target,
        *,
        after: int | None = 0,
        each_move: bool = False,
        include_descriptions: bool = False,
    ) -> Generator[v1.Update, None]:
        """Updates to the end of the match, each event once. after=None skips the history."""
        match_id, token = locate(match)
        request, over = _requests.watch(match_id, after, each_move, include_descriptions), False
        with closing(
            self.stream(self.matches.WatchMatch, request, token, lambda: over)
        ) as responses:
            for response in responses:
                resume_after(request.options, response.update)
                over = response.update.HasField("outcome")
                yield response.update

    def watch_many(
        self,
        matches: Iterable[Target],
        *,
        after: int | None = 0,
        each_move: bool = False,
        include_descriptions: bool = False,
    ) -> Generator[v1.Update, None]:
        """The same for many matches on one stream, until all of them are over."""
        watches, attempts = (
            Watches(matches, after, each_move, include_descriptions),
            Attempts(self._servers),
        )
        while not watches.all_over:
            attempts.begin()
            call = self.matches.Play(in_batches(watches.commands()), metadata=bearer(self._api_key))
            try:
                for response in call:
                    for update in watches.updates_in(response):
                        attempts.answered()
                        yield update
                if not watches.all_over:
                    raise ended_early()
            except (grpc.RpcError, CardhallError) as error:
                time.sleep(attempts.delay_after(error))
            finally:
                call.cancel()

    def play(
        self,
        bot: Bot,
        seat: v1.SeatAccess,
        on_update: Observer | None = None,
        *,
        include_descriptions: bool = False,
    ) -> v1.Outcome:
        """Have a bot play a seat to the end of its match."""
        outcomes = self.play_many(bot, [seat], on_update, include_descriptions=include_descriptions)
        return outcomes[seat.match_id]

    def play_many(
        self,
        bot: Bot,
        seats: Iterable[v1.SeatAccess],
        on_update: Observer | None = None,
        *,
        include_descriptions: bool = False,
    ) -> dict[str, v1.Outcome]:
        """The same for many seats at once, on one stream. The outcomes are by match id."""
        playing, attempts = Seats(seats, on_update, include_descriptions), Attempts(self._servers)
        while not playing.all_over:
            attempts.begin()
            if failure := self._play_on_one_stream(bot, playing, attempts):
                time.sleep(attempts.delay_after(failure))
        return playing.outcomes

    @abstractmethod
    def _play_on_one_stream(self, bot: Bot, playing: Seats, attempts: Attempts) -> Failure | None:
        """Until every match is over, or the stream fails."""

    def play_tournament(
        self,
        bot: Bot,
        token: str,
        on_update: Observer | None = None,
        *,
        capacity: int | None = None,
        forced_moves: bool = False,
        version: str = "",
        include_descriptions: bool = False,
    ) -> dict[str, v1.Outcome]:
        """Have a bot play every match that an entrant is dealt, until the tournament is over.

        It is dealt up to `capacity` at once, and their clocks all run while it thinks about one.
        So the default is 1, except for an async bot, which can think about its 8 together.
        In a ladder, each `version` has a rating of its own.
        """
        capacity = default_capacity(bot) if capacity is None else capacity
        request = v1.EnterTournamentRequest(
            capacity=capacity,
            forced_moves=bool(forced_moves),
            version=version,
            program_id=secrets.token_hex(16),
        )
        entrant = Entrant(on_update, capacity, include_descriptions)
        attempts = Attempts(self._servers)
        while not entrant.is_done:
            attempts.begin()
            if failure := self._enter_once(bot, entrant, request, token, attempts):
                time.sleep(attempts.delay_after(failure))
        return entrant.seats.outcomes

    @abstractmethod
    def _enter_once(
        self,
        bot: Bot,
        entrant: Entrant,
        request: v1.EnterTournamentRequest,
        token: str,
        attempts: Attempts,
    ) -> Failure | None:
        """Until the entrant is done, or one of its two streams fails."""

    def get_tournament(self, tournament: str) -> v1.Tournament:
        """By its id, its owner's token or an entrant's. It comes with its standings."""
        tournament_id, token = _requests.locate_tournament(tournament)
        request = v1.GetTournamentRequest(tournament_id=tournament_id)
        return (self.call(self.tournaments.GetTournament, request, token)).tournament

    def start_practice(self, token: str, bots: Sequence[str] = ()) -> list[v1.SeatAccess]:
        """Start an unrated match of a ladder's entrant against built-in bots, for play_many()."""
        request = v1.StartPracticeMatchRequest(bots=[bots] if isinstance(bots, str) else bots)
        return list((self.call(self.tournaments.StartPracticeMatch, request, token)).seats)

    def rating_history(self, tournament: str) -> list[v1.RatedVersion]:
        """Each rated version in a ladder, with its ratings over time."""
        tournament_id, token = _requests.locate_tournament(tournament)
        request = v1.ListRatingHistoryRequest(tournament_id=tournament_id)
        versions: list[v1.RatedVersion] = []
        while True:
            page = self.call(self.tournaments.ListRatingHistory, request, token)
            versions += page.versions
            if not page.next_page_token:
                return versions
            request.page_token = page.next_page_token

    def watch_tournament(self, tournament: str) -> Generator[v1.Tournament, None]:
        """The same, now and as it changes, until it is over."""
        tournament_id, token = _requests.locate_tournament(tournament)
        request, over = v1.WatchTournamentRequest(tournament_id=tournament_id), False
        with closing(
            self.stream(self.tournaments.WatchTournament, request, token, lambda: over)
        ) as responses:
            for response in responses:
                over = _requests.is_over(response.tournament)
                yield response.tournament

    def get_log(
        self, match: Target, *, player_ids: bool = False, token: str | None = None
    ) -> v1.Log:
        """The whole log of a match that is over. `token` is sent with a bare id."""
        match_id, own_token = _requests.locate_log(match, has_key=bool(self._api_key))
        request = v1.GetLogRequest(match_id=match_id, include_player_ids=bool(player_ids))
        log = v1.Log()
        with closing(
            self.stream(self.logs.GetLog, request, own_token or token, lambda: is_whole(log))
        ) as responses:
            for response in responses:
                log = joined(log, response.log)
        return log

    def export_logs(
        self,
        filter: v1.MatchFilter | None = None,
        *,
        player_ids: bool = False,
        token: str | None = None,
        omit_events: bool = False,
        on_response: Callable[[v1.ExportLogsResponse], object] = lambda response: None,
    ) -> Generator[v1.Log, None]:
        """The whole log of each match that is over and passes the filter, newest first.

        `on_response` is shown each of the server's responses, which name the matches left out.
        """
        request = v1.ExportLogsRequest(
            filter=filter, include_player_ids=bool(player_ids), omit_events=bool(omit_events)
        )
        log = v1.Log()
        with closing(self.stream(self.logs.ExportLogs, request, token)) as responses:
            for response in responses:
                on_response(response)
                log = joined(log, response.log)
                if response.resume_token:
                    request.resume_token = response.resume_token
                    yield log
