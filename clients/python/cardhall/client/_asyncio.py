"""The asyncio client: how it keeps a bot's streams going."""

import asyncio
import inspect
from collections.abc import (
    AsyncIterator,
    Awaitable,
)
from contextlib import suppress
from typing import Any, TypeAlias

import grpc

from cardhall import v1
from cardhall.client._async_calls import AsyncCalls
from cardhall.client._connection import bearer
from cardhall.client._entrant import Entrant, Received, failure_at_end
from cardhall.client._errors import CardhallError, Failure, ended_early
from cardhall.client._requests import Choice
from cardhall.client._retry import Attempts
from cardhall.client._seats import AsyncBot, News, Seats, in_batches

_Outbox: TypeAlias = asyncio.Queue[list[v1.PlayCommand]]
_Inbox: TypeAlias = asyncio.Queue[Received | asyncio.Future[Choice]]


class AsyncClient(AsyncCalls):
    """Client for asyncio, with the same calls. A bot may be a plain or an async function.

    >>> async def bot(turn):
    ...     return turn.legal_moves[0]
    >>> async def main():
    ...     async with AsyncClient(address) as client:
    ...         match = await client.create_match(game_id, [v1.Player(name="Me"), "greedy"])
    ...         return await client.play(bot, match.seats[0])
    >>> len(asyncio.run(main()).ranks)
    2
    """

    async def _play_on_one_stream(
        self, bot: AsyncBot, playing: Seats, attempts: Attempts
    ) -> Failure | None:
        outbox: _Outbox = asyncio.Queue()
        call = self.matches.Play(metadata=bearer(self._api_key))
        sender = asyncio.create_task(_send_all(outbox, call))
        commands = playing.resuming_commands()
        try:
            while not playing.all_over:
                outbox.put_nowait(commands)
                try:
                    response = await call.read()
                    if not isinstance(response, v1.PlayResponse):
                        return ended_early()
                    turns = playing.turns_in(News(response))
                except (grpc.RpcError, CardhallError) as failure:
                    return failure
                attempts.answered()
                commands = list(map(playing.answer, turns, await _choices(bot, turns)))
        finally:
            call.cancel()
            sender.cancel()
        return None

    async def _enter_once(
        self,
        bot: AsyncBot,
        entrant: Entrant,
        request: v1.EnterTournamentRequest,
        token: str,
        attempts: Attempts,
    ) -> Failure | None:
        outbox: _Outbox = asyncio.Queue()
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
                outbox.put_nowait(commands)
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


async def _send_all(outbox: _Outbox, call: Any) -> None:
    """A task of its own, since the server stops reading from a client that has stopped reading."""
    with suppress(grpc.RpcError, asyncio.InvalidStateError):  # The reader meets the same failure.
        while True:
            commands = await outbox.get()
            while not outbox.empty():
                commands += outbox.get_nowait()
            for request in in_batches(commands):
                await call.write(request)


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
