"""The seats attached to one Play stream, the commands it obeys and the replies it owes."""

import asyncio
from collections.abc import AsyncIterator
from functools import partial
from time import perf_counter
from typing import Final

from cardhall import v1
from cardhall.service.access import policy
from cardhall.service.access.callers import Caller
from cardhall.service.api.backend import Backend
from cardhall.service.api.playing import Playing
from cardhall.service.errors import Reason, Refusal, bad_request
from cardhall.service.hall import moves
from cardhall.service.hall.express import Rider
from cardhall.service.hall.live import Overtaken
from cardhall.service.hall.signal import Listener
from cardhall.service.hall.watch import Watcher
from cardhall.service.match import wire

_MOST_OWED_REPLIES: Final = 256  # A client that stops reading gets this far, and then waits.
_BATCH_BYTES: Final = 2**20  # Well inside the 4 MiB that gRPC clients accept by default.
_BATCH_SECONDS: Final = 0.005  # So that seats which are catching up do not hold up the event loop.


class Session:
    def __init__(self, backend: Backend, playing: Playing, caller: Caller) -> None:
        self.news = asyncio.Event()
        self.fault: Exception | None = None
        self._backend = backend
        self._playing = playing
        self._caller = caller
        self._seats: dict[tuple[str, int | None], _Attachment] = {}
        self._with_news: list[_Attachment] = []  # In the order in which it came.
        self._replies: list[bytes] = []
        self._owed = 0  # Replies to commands, from when each is read until its reply is sent.
        self._detours: dict[str, int] = {}  # For each match, its moves that go the long way.
        self._room = asyncio.Event()

    @property
    def is_busy(self) -> bool:
        return bool(self._seats or self._owed or self.fault)

    @property
    def has_news(self) -> bool:
        return bool(self._with_news or self._replies)

    def close(self) -> None:
        for seat in list(self._seats.values()):
            self._playing.note_disconnection(seat.caller, seat.watcher.match)
            self._detach(seat)

    # Sending

    def has_news_for(self, seat: "_Attachment") -> None:
        if not seat.has_news:
            self._wake()
            seat.has_news = True
            self._with_news.append(seat)

    def reply(self, reply: bytes) -> None:
        self._wake()
        self._replies.append(reply)

    def fail(self, error: Exception) -> None:
        self.fault = error
        self.news.set()

    def next_batch(self) -> bytes:
        batch, self._replies = self._replies, []
        if self._owed >= _MOST_OWED_REPLIES:
            self._room.set()
        self._owed -= len(batch)
        size, served, enough = 0, 0, perf_counter() + _BATCH_SECONDS
        for index in range(len(self._with_news)):  # Those still behind go to the back.
            seat, served = self._with_news[index], index + 1
            if seat.has_news:
                seat.has_news = False
                batch.append(self._next_update(seat))
                size += len(batch[-1])
                if size > _BATCH_BYTES or perf_counter() > enough:
                    break
        del self._with_news[:served]
        return b"".join(batch)

    def _wake(self) -> None:
        if not self.has_news:  # Otherwise the sender does not wait.
            self.news.set()

    def _next_update(self, seat: "_Attachment") -> bytes:
        watcher = seat.watcher
        try:
            update = watcher.next_update()
        except Refusal as refusal:
            self._detach(seat)
            return _refusal_reply(seat.tag, refusal)
        if watcher.ended:
            self._detach(seat)
        elif watcher.behind:
            self.has_news_for(seat)
        return b"" if update is None else wire.update_reply(update)

    # Obeying

    async def obey(self, requests: AsyncIterator[v1.PlayRequest]) -> None:
        try:
            async for request in requests:
                await self._carry_out(request)
        except Exception as error:
            self.fail(error)

    async def _carry_out(self, request: v1.PlayRequest) -> None:
        loaded = False
        for command in request.commands[:]:  # A list is quicker to go through.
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
                self.reply(_refusal_reply(command.tag, refusal))

    async def _load_together(self, request: v1.PlayRequest) -> bool:
        """After a restart, attaching one seat after another would wait for the disk each time."""
        backend = self._backend
        tokens = [each.attach.token for each in request.commands if each.HasField("attach")]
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
        match.changed.add(seat)
        self.has_news_for(seat)

    def _detach(self, seat: "_Attachment | None") -> None:
        if seat is not None:
            seat.watcher.match.changed.remove(seat)
            del self._seats[seat.watcher.match.id, seat.watcher.viewer]
            seat.has_news = False
            self.news.set()

    def _start_move(self, tag: int, move: v1.PlayCommand.Move) -> None:
        number: int = move.seat
        if not number and not move.HasField("seat"):
            raise bad_request("seat", "is required")
        request = move.request
        if (seat := self._seats.get((request.match_id, number))) is None:
            message = "that seat is not attached to this stream, or its match is over"
            raise Refusal(Reason.NOT_ATTACHED, message)
        self._owed += 1
        match, mover = seat.watcher.match, _Mover(seat, tag, request)
        # A move must not overtake an earlier one of its match.
        if match.id in self._detours or not moves.send(match, request, seat.seat_in, mover):
            self.detour(mover)

    def detour(self, mover: "_Mover") -> None:
        match_id = mover.seat.watcher.match.id
        self._detours[match_id] = self._detours.get(match_id, 0) + 1
        self._backend.house.tasks.spawn(self._move(mover))

    async def _move(self, mover: "_Mover") -> None:
        match = mover.seat.watcher.match
        try:
            mover.accepted(await self._playing.move(mover.seat.caller, match, mover.request))
        except Exception as error:
            mover.give_up(error)
        if left := self._detours.pop(match.id) - 1:
            self._detours[match.id] = left


class _Attachment(Listener):
    def __init__(self, session: Session, tag: int, caller: Caller, watcher: Watcher) -> None:
        self.session = session
        self.tag = tag
        self.caller = caller
        self.watcher = watcher
        self.seat_in = partial(policy.seat_of, caller)
        self.has_news = False

    def hear(self) -> None:
        self.session.has_news_for(self)


class _Mover(Rider):
    def __init__(self, seat: _Attachment, tag: int, request: v1.SubmitMoveRequest) -> None:
        self.seat = seat
        self.tag = tag
        self.request = request

    def accepted(self, sequence: int) -> None:
        self.seat.session.reply(wire.accepted_reply(self.tag, self.request.move_number, sequence))

    def failed(self, error: Exception) -> None:
        if isinstance(error, Overtaken):
            self.seat.session.detour(self)
        else:
            self.give_up(error)

    def give_up(self, error: Exception) -> None:
        if isinstance(error, Refusal):
            self.seat.session.reply(_refusal_reply(self.tag, error))
        else:
            self.seat.session.fail(error)


def _refusal_reply(tag: int, refusal: Refusal) -> bytes:
    reply = v1.PlayReply(tag=tag, refusal=refusal.to_message())
    return v1.PlayResponse(replies=[reply]).SerializeToString()
