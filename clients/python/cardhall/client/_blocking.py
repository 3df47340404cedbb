"""The blocking client: how it keeps a bot's streams going."""

import threading
from collections.abc import Iterable
from queue import SimpleQueue
from typing import Any

import grpc

from cardhall import v1
from cardhall.client._blocking_calls import BlockingCalls
from cardhall.client._connection import bearer
from cardhall.client._entrant import Entrant, Received, failure_at_end
from cardhall.client._errors import CardhallError, Failure, ended_early
from cardhall.client._outbox import Outbox
from cardhall.client._retry import Attempts
from cardhall.client._seats import Bot, News, Seats


class Client(BlockingCalls):
    """A connection to a server. Threads may share it. Every failure is a CardhallError.

    >>> from cardhall.client import Client, Player
    >>> with Client(address) as client:
    ...     match = client.create_match(game_id, [Player(name="Me"), "greedy"])
    ...     outcome = client.play(lambda turn: turn.legal_moves[0], match.seats[0])
    >>> len(outcome.ranks)
    2

    Given several addresses, it uses the first until that fails, and then the next.
    `tls` is True to trust the usual authorities, or the PEM of the one to trust.
    """

    def _play_on_one_stream(self, bot: Bot, playing: Seats, attempts: Attempts) -> Failure | None:
        outbox = Outbox()
        responses = self.matches.Play(outbox.requests(), None, bearer(self._api_key))
        outbox.flush(playing.resuming_commands())
        try:
            while not playing.all_over:
                try:
                    turns = playing.turns_in(News(next(responses)))
                except StopIteration:
                    return ended_early()
                except (grpc.RpcError, CardhallError) as failure:
                    return failure
                attempts.answered()
                for turn in turns:
                    outbox.add(playing.answer(turn, bot(turn)))
                outbox.flush()
        finally:
            responses.cancel()
            outbox.close()
        return None

    def _enter_once(
        self,
        bot: Bot,
        entrant: Entrant,
        request: v1.EnterTournamentRequest,
        token: str,
        attempts: Attempts,
    ) -> Failure | None:
        outbox = Outbox()
        inbox: SimpleQueue[Received] = SimpleQueue()
        streams: list[Any] = [
            self.tournaments.EnterTournament(request, None, bearer(token)),
            self.matches.Play(outbox.requests(), None, bearer(token)),
        ]
        for stream in streams:
            threading.Thread(target=_forward, args=[stream, inbox], daemon=True).start()
        outbox.flush(entrant.seats.resuming_commands())
        try:
            while not entrant.is_done:
                try:
                    commands, turns = entrant.receive(inbox.get())
                except (grpc.RpcError, CardhallError) as failure:
                    return failure
                attempts.answered()
                for turn in turns:
                    outbox.add(entrant.seats.answer(turn, bot(turn)))
                if commands or inbox.empty():
                    outbox.flush(commands)
        finally:
            for stream in streams:
                stream.cancel()
            outbox.close()
        return None


def _forward(stream: Iterable[Received], inbox: SimpleQueue[Received]) -> None:
    received = None
    try:
        for received in stream:
            inbox.put(received)
    except grpc.RpcError as error:
        inbox.put(error)
    else:
        if failure := failure_at_end(received):
            inbox.put(failure)
