"""Play: many seats of many matches on one stream."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator
from dataclasses import dataclass
from time import perf_counter
from typing import Final

from cardhall import v1
from cardhall.service.access import policy
from cardhall.service.access.callers import Caller
from cardhall.service.api.backend import Backend
from cardhall.service.api.playing import Playing
from cardhall.service.errors import Reason, Refusal, bad_request
from cardhall.service.hall.watch import Watcher
from cardhall.service.match import wire

_MOST_OWED_REPLIES: Final = 256  # A client that stops reading gets this far, and then waits.
_BATCH_BYTES: Final = 2**20  # Well inside the 4 MiB that gRPC clients accept by default.
_BATCH_SECONDS: Final = 0.005  # So that seats which are catching up do not hold up the event loop.


class PlayStreams:
    def __init__(self, backend: Backend, playing: Playing) -> None:
        self._backend = backend
        self._playing = playing

    def play(
        self, caller: Caller, requests: AsyncIterator[v1.PlayRequest]
    ) -> AsyncGenerator[bytes, None]:
        """Its responses are already serialized."""
        return _Session(self._backend, self._playing, caller).run(requests)


@dataclass(slots=True, eq=False)
class _Attachment:
    session: "_Session"
    tag: int
    caller: Caller
    watcher: Watcher

    def __call__(self) -> None:
        """Its match has changed."""
        self.session.has_news_for(self)


class _Session:
    def __init__(self, backend: Backend, playing: Playing, caller: Caller) -> None:
        self._backend = backend
        self._playing = playing
        self._caller = caller
        self._seats: dict[tuple[str, int | None], _Attachment] = {}
        self._with_news: dict[_Attachment, None] = {}  # In the order in which it came.
        self._replies: list[bytes] = []
        self._owed = 0  # Replies to commands, from when each is read until its reply is sent.
        self._fault: Exception | None = None
        self._news = asyncio.Event()
        self._room = asyncio.Event()

    async def run(self, requests: AsyncIterator[v1.PlayRequest]) -> AsyncGenerator[bytes, None]:
        reader = asyncio.create_task(self._obey(requests))
        reader.add_done_callback(lambda _: self._news.set())
        try:
            while not reader.done() or self._seats or self._owed or self._fault:
                self._news.clear()
                if batch := self._next_batch():
                    yield batch
                elif self._fault:
                    raise self._fault
                elif self._with_news:
                    await asyncio.sleep(0)
                elif not reader.done() or self._seats or self._owed:
                    await self._news.wait()
        finally:
            reader.cancel()
            for seat in list(self._seats.values()):
                self._playing.note_disconnection(seat.caller, seat.watcher.match)
                self._detach(seat)

    # Sending

    def has_news_for(self, seat: _Attachment) -> None:
        self._with_news[seat] = None
        self._news.set()

    def _next_batch(self) -> bytes:
        batch, self._replies = self._replies, []
        self._owed -= len(batch)
        self._room.set()
        size, enough = 0, perf_counter() + _BATCH_SECONDS
        for seat in list(self._with_news):
            del self._with_news[seat]
            batch.append(self._next_update(seat))
            size += len(batch[-1])
            if size > _BATCH_BYTES or perf_counter() > enough:
                break
        return b"".join(batch)

    def _next_update(self, seat: _Attachment) -> bytes:
        watcher = seat.watcher
        try:
            update = watcher.next_update()
        except Refusal as refusal:
            self._detach(seat)
            return _refusal_reply(seat.tag, refusal)
        if watcher.ended:
            self._detach(seat)
        elif watcher.behind:
            self._with_news[seat] = None
        return b"" if update is None else wire.update_reply(update)

    def _reply(self, reply: bytes) -> None:
        self._replies.append(reply)
        self._news.set()

    def _fail(self, error: Exception) -> None:
        self._fault = error
        self._news.set()

    # Obeying

    async def _obey(self, requests: AsyncIterator[v1.PlayRequest]) -> None:
        try:
            async for request in requests:
                await self._carry_out(request)
        except Exception as error:
            self._fail(error)

    async def _carry_out(self, request: v1.PlayRequest) -> None:
        loaded = False
        for command in request.commands:
            while self._owed >= _MOST_OWED_REPLIES:
                self._room.clear()
                await self._room.wait()
            kind = command.WhichOneof("kind")
            try:
                if kind == "move":
                    self._start_move(command.tag, command.move)
                elif kind == "attach":
                    loaded = loaded or await self._load_together(request)
                    await self._attach(command.tag, command.attach)
                elif kind == "detach":
                    self._detach(self._seats.get((command.detach.match_id, command.detach.seat)))
                else:
                    raise bad_request("command", "must be an attach, a move or a detach")
            except Refusal as refusal:
                self._owed += 1
                self._reply(_refusal_reply(command.tag, refusal))

    async def _load_together(self, request: v1.PlayRequest) -> bool:
        """After a restart, attaching one seat after another would wait for the disk each time."""
        backend = self._backend
        tokens = (each.attach.token for each in request.commands if each.HasField("attach"))
        match_ids = list({grant.match_id for grant in map(backend.tokens.read, tokens) if grant})
        for start in range(0, len(match_ids), _MOST_OWED_REPLIES):
            some = match_ids[start : start + _MOST_OWED_REPLIES]
            await asyncio.gather(*map(backend.hall.find, some), return_exceptions=True)
        return True

    async def _attach(self, tag: int, attach: v1.PlayCommand.Attach) -> None:
        backend = self._backend
        caller = backend.gate.bearer_of(attach.token, self._caller.identity)
        match = await backend.visit(caller, "", hurried=True)  # It has just been loaded.
        key = match.id, policy.seat_of(caller, match.position)
        self._detach(self._seats.get(key))
        if len(self._seats) >= backend.limits.seats_per_stream:
            raise backend.limits.exceeded("seats_per_stream", "too many attached seats")
        watcher = self._playing.watcher(caller, match, attach.options)
        seat = self._seats[key] = _Attachment(self, tag, caller, watcher)
        match.changed.listen(seat)
        self.has_news_for(seat)

    def _detach(self, seat: _Attachment | None) -> None:
        if seat is not None:
            seat.watcher.match.changed.stop_listening(seat)
            del self._seats[seat.watcher.match.id, seat.watcher.viewer]
            self._with_news.pop(seat, None)
            self._news.set()

    def _start_move(self, tag: int, move: v1.PlayCommand.Move) -> None:
        if not move.HasField("seat"):
            raise bad_request("seat", "is required")
        request = move.request
        if (seat := self._seats.get((request.match_id, move.seat))) is None:
            message = "that seat is not attached to this stream, or its match is over"
            raise Refusal(Reason.NOT_ATTACHED, message)
        self._owed += 1
        self._backend.house.tasks.spawn(self._move(tag, seat, request))

    async def _move(self, tag: int, seat: _Attachment, request: v1.SubmitMoveRequest) -> None:
        try:
            sequence = await self._playing.move(seat.caller, seat.watcher.match, request)
            self._reply(wire.accepted_reply(tag, request.move_number, sequence))
        except Refusal as refusal:
            self._reply(_refusal_reply(tag, refusal))
        except Exception as error:
            self._fail(error)


def _refusal_reply(tag: int, refusal: Refusal) -> bytes:
    reply = v1.PlayReply(tag=tag, refusal=refusal.to_message())
    return v1.PlayResponse(replies=[reply]).SerializeToString()
