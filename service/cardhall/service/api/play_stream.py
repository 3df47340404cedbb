"""Play: many seats of many matches on one stream."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Coroutine
from contextlib import aclosing
from dataclasses import dataclass
from typing import Any, Final

from cardhall import v1
from cardhall.service.access import policy
from cardhall.service.access.callers import Caller
from cardhall.service.api.backend import Backend
from cardhall.service.api.playing import Playing
from cardhall.service.errors import Reason, Refusal, bad_request
from cardhall.service.hall.live import LiveMatch

_MOST_WAITING_REPLIES: Final = 256
_MOST_MOVES_IN_FLIGHT: Final = 1024
_BATCH_BYTES: Final = 2**20  # Well inside the 4 MiB that gRPC clients accept by default.


class PlayStreams:
    def __init__(self, backend: Backend, playing: Playing) -> None:
        self._backend = backend
        self._playing = playing

    def play(
        self, caller: Caller, requests: AsyncIterator[v1.PlayRequest]
    ) -> AsyncGenerator[v1.PlayResponse, None]:
        return _Session(self._backend, self._playing, caller).run(requests)


@dataclass(slots=True)
class _Attachment:
    caller: Caller
    match: LiveMatch
    watch: asyncio.Task[None]


class _Session:
    def __init__(self, backend: Backend, playing: Playing, caller: Caller) -> None:
        self._backend = backend
        self._playing = playing
        self._caller = caller
        self._seats: dict[tuple[str, int], _Attachment] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._fault: BaseException | None = None
        self._replies: list[v1.PlayReply] = []
        self._news = asyncio.Event()
        # A client that stops reading runs out of room, and then its commands wait.
        self._room_for_replies = asyncio.Semaphore(_MOST_WAITING_REPLIES)
        self._room_for_moves = asyncio.Semaphore(_MOST_MOVES_IN_FLIGHT)

    async def run(
        self, requests: AsyncIterator[v1.PlayRequest]
    ) -> AsyncGenerator[v1.PlayResponse, None]:
        self._start(self._obey(requests))
        try:
            while self._tasks or self._replies or self._fault:
                if self._replies:
                    yield v1.PlayResponse(replies=self._next_batch())
                elif self._fault:
                    raise self._fault
                else:
                    self._news.clear()
                    await self._news.wait()
        finally:
            for seat in self._seats.values():
                self._playing.note_disconnection(seat.caller, seat.match)
            for task in self._tasks:
                task.cancel()

    def _next_batch(self) -> list[v1.PlayReply]:
        count = size = 0
        while count < len(self._replies) and size < _BATCH_BYTES:
            size += self._replies[count].ByteSize()
            count += 1
            self._room_for_replies.release()
        batch, self._replies = self._replies[:count], self._replies[count:]
        return batch

    async def _reply(self, reply: v1.PlayReply) -> None:
        await self._room_for_replies.acquire()
        self._replies.append(reply)
        self._news.set()

    async def _refuse(self, tag: int, refusal: Refusal) -> None:
        await self._reply(v1.PlayReply(tag=tag, refusal=refusal.to_message()))

    def _start(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._finished)
        return task

    def _finished(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled():
            self._fault = self._fault or task.exception()
        if self._fault or not self._tasks:
            self._news.set()

    async def _obey(self, requests: AsyncIterator[v1.PlayRequest]) -> None:
        async for request in requests:
            await self._load_together(request)
            for command in request.commands:
                try:
                    await self._carry_out(command)
                except Refusal as refusal:
                    await self._refuse(command.tag, refusal)

    async def _load_together(self, request: v1.PlayRequest) -> None:
        """After a restart, attaching one seat after another would wait for the disk each time."""
        backend = self._backend
        tokens = (each.attach.token for each in request.commands if each.HasField("attach"))
        if match_ids := {grant.match_id for grant in map(backend.tokens.read, tokens) if grant}:
            await asyncio.gather(*map(backend.hall.find, match_ids), return_exceptions=True)

    async def _carry_out(self, command: v1.PlayCommand) -> None:
        match command.WhichOneof("kind"):
            case "move":
                seat = self._attached(command.move)
                await self._room_for_moves.acquire()
                self._start(self._move(command.tag, seat, command.move.request))
            case "attach":
                await self._attach(command.tag, command.attach)
            case "detach":
                self._detach((command.detach.match_id, command.detach.seat))
            case _:
                raise bad_request("command", "must be an attach, a move or a detach")

    async def _attach(self, tag: int, attach: v1.PlayCommand.Attach) -> None:
        backend = self._backend
        caller = backend.gate.bearer_of(attach.token, self._caller.identity)
        match = await backend.visit(caller, "")
        key = match.id, policy.seat_of(caller, match.position)
        self._detach(key)
        if len(self._seats) >= backend.limits.seats_per_stream:
            raise backend.limits.exceeded("seats_per_stream", "too many attached seats")
        watch = self._start(
            self._watch(tag, key, self._playing.updates(caller, match, attach.options))
        )
        self._seats[key] = _Attachment(caller, match, watch)

    def _detach(self, key: tuple[str, int]) -> None:
        if seat := self._seats.pop(key, None):
            seat.watch.cancel()

    def _attached(self, move: v1.PlayCommand.Move) -> _Attachment:
        if not move.HasField("seat"):
            raise bad_request("seat", "is required")
        if seat := self._seats.get((move.request.match_id, move.seat)):
            return seat
        message = "that seat is not attached to this stream, or its match is over"
        raise Refusal(Reason.NOT_ATTACHED, message)

    async def _watch(
        self, tag: int, key: tuple[str, int], updates: AsyncGenerator[v1.Update, None]
    ) -> None:
        try:
            async with aclosing(updates):
                async for update in updates:
                    await self._reply(v1.PlayReply(update=update))
        except Refusal as refusal:
            await self._refuse(tag, refusal)
        del self._seats[key]

    async def _move(self, tag: int, seat: _Attachment, request: v1.SubmitMoveRequest) -> None:
        try:
            accepted = await self._playing.move(seat.caller, seat.match, request)
            await self._reply(v1.PlayReply(tag=tag, move_accepted=accepted))
        except Refusal as refusal:
            await self._refuse(tag, refusal)
        finally:
            self._room_for_moves.release()
