"""One Play stream, on any transport: the commands it carries out and the replies it owes."""

import asyncio
from collections.abc import Callable
from functools import partial
from time import perf_counter
from typing import Final

from cardhall import v1
from cardhall.match import wire
from cardhall.match.refusals import Reason, Refusal, bad_request
from cardhall.service.access import policy
from cardhall.service.access.callers import Caller, revoked_key
from cardhall.service.api.context import ApiContext
from cardhall.service.api.play.playing import PlayHandlers
from cardhall.service.runtime.live import LiveMatch
from cardhall.service.runtime.moves import PlayerMove
from cardhall.service.runtime.signal import Listener
from cardhall.service.runtime.watcher import Watcher

_MOST_OWED_REPLIES: Final = 256  # A client that stops reading gets this far, and then waits.
_BATCH_BYTES: Final = 2**20  # Well inside the 4 MiB that gRPC clients accept by default.
# Work is done in slices of these sizes, with other callers served in between.
_BATCH_SECONDS: Final = 0.005
_SLICE: Final = 128


class PlaySession:
    """`wake` is called when next_batch() has something new to give, or `fault` has been set."""

    def __init__(
        self, context: ApiContext, playing: PlayHandlers, caller: Caller, wake: Callable[[], None]
    ) -> None:
        self.fault: Exception | None = None
        self.first_seat: Caller | None = None
        self._context = context
        self._playing = playing
        self._caller = caller
        self._wake = wake
        # An Attach is found by its match and seat, and a Watch by its tag.
        self._subscriptions: dict[tuple[str, int] | int, _Subscription] = {}
        self._watch_counts: dict[str, int] = {}  # By match.
        self._with_news: list[_Subscription] = []  # In the order in which it came.
        self._replies: list[bytes] = []
        self._owed = 0  # Replies to commands, from when each is read until its reply is sent.
        self._room: asyncio.Event | None = None

    @property
    def is_busy(self) -> bool:
        return bool(self._subscriptions or self._owed or self.fault)

    @property
    def has_news(self) -> bool:
        return bool(self._with_news or self._replies)

    def close(self) -> None:
        if self._subscriptions:
            self._context.runtime.tasks.spawn(self._drop_subscriptions())

    async def _drop_subscriptions(self) -> None:
        noted: set[tuple[str, int | None]] = set()
        for index, subscription in enumerate(list(self._subscriptions.values())):
            self._unsubscribe(subscription)
            match, seat = subscription.watcher.match, subscription.watcher.viewer
            if (match.id, seat) not in noted:
                noted.add((match.id, seat))
                self._playing.note_disconnection(subscription.caller, match)
            if index % _SLICE == _SLICE - 1:
                await asyncio.sleep(0)

    # Sending

    def add_news(self, subscription: "_Subscription") -> None:
        if not subscription.has_news:
            if not self.has_news:
                self._wake()
            subscription.has_news = True
            self._with_news.append(subscription)

    def fail(self, error: Exception) -> None:
        self.fault = error
        self._wake()

    def next_batch(self, enough_bytes: int = _BATCH_BYTES) -> bytes:
        """A serialized PlayResponse, which may be empty. `has_news` says if more is to come."""
        batch, self._replies = self._replies, []
        if self._room is not None:
            self._room.set()
        self._owed -= len(batch)
        size, served, deadline = 0, 0, perf_counter() + _BATCH_SECONDS
        for index in range(len(self._with_news)):  # Those still behind go to the back.
            subscription, served = self._with_news[index], index + 1
            if subscription.has_news:
                subscription.has_news = False
                batch.append(self._next_update(subscription))
                size += len(batch[-1])
                if size > enough_bytes or perf_counter() > deadline:
                    break
        del self._with_news[:served]
        return b"".join(batch)

    def _reply(self, reply: bytes) -> None:
        if not self.has_news:
            self._wake()
        self._replies.append(reply)

    def _refuse(self, tag: int, refusal: Refusal) -> None:
        self._owed += 1
        self._reply(_refusal_reply(tag, refusal))

    def _next_update(self, subscription: "_Subscription") -> bytes:
        watcher, key_id = subscription.watcher, subscription.key_id
        try:
            if key_id and self._context.authenticator.keyring.is_revoked(key_id):
                raise revoked_key()
            update = watcher.next_update()
        except Refusal as refusal:
            self._unsubscribe(subscription)
            return _refusal_reply(subscription.tag, refusal)
        if watcher.ended:
            self._unsubscribe(subscription)
        elif watcher.behind:
            self.add_news(subscription)
        return b"" if update is None else wire.update_reply(update, subscription.update_tag)

    # Commands

    def start_lone_move(self, request: v1.PlayRequest) -> bool:
        """Most requests are one move, which needs no waiting. False leaves it to carry_out()."""
        commands = request.commands
        if len(commands) != 1 or self._owed >= _MOST_OWED_REPLIES:
            return False
        command = commands[0]
        if not command.HasField("move"):
            return False
        self._start_move(command.tag, command.move)
        return True

    async def carry_out(self, request: v1.PlayRequest) -> None:
        """The stream's next request must wait until this returns."""
        for start in range(0, len(request.commands), _SLICE):
            if start:
                await asyncio.sleep(0)
            commands, loaded = request.commands[start : start + _SLICE], False
            for command in commands:
                while self._owed >= _MOST_OWED_REPLIES:
                    self._room = asyncio.Event()
                    await self._room.wait()
                    self._room = None
                kind = command.WhichOneof("kind")
                if kind == "move":
                    self._start_move(command.tag, command.move)
                    continue
                if kind in ("attach", "watch") and not loaded:
                    await self._load_together(commands)
                    loaded = True
                try:
                    await self._change_subscriptions(kind, command)
                except Refusal as refusal:
                    self._refuse(command.tag, refusal)

    async def _change_subscriptions(self, kind: str | None, command: v1.PlayCommand) -> None:
        if kind == "attach":
            await self._attach(command.tag, command.attach)
        elif kind == "watch":
            await self._watch(command.tag, command.watch)
        elif kind == "detach":
            self._stop((command.detach.match_id, command.detach.seat))
        elif kind == "unwatch":
            self._stop(command.tag)
        else:
            raise bad_request("command", "must be an attach, move, detach, watch or unwatch")

    async def _load_together(self, commands: list[v1.PlayCommand]) -> None:
        """After a restart, attaching one seat after another would wait for the disk each time."""
        context = self._context
        tokens = [command.attach.token or command.watch.token for command in commands]
        match_ids = {grant.match_id for grant in map(context.tokens.read, tokens) if grant}
        await asyncio.gather(*map(context.registry.find, match_ids), return_exceptions=True)

    async def _attach(self, tag: int, attach: v1.PlayCommand.Attach) -> None:
        context = self._context
        caller = context.authenticator.bearer_of(attach.token, self._caller.identity)
        match = await context.open_match(caller, "", allow_stale=True)  # It has just been loaded.
        key = match.id, policy.seat_of(caller, match.position, match.record)
        self._stop(key)
        self._subscribe(key, tag, caller, match, attach.options)

    async def _watch(self, tag: int, watch: v1.PlayCommand.Watch) -> None:
        if not tag:
            raise bad_request("tag", "is required for a watch, and may not be 0")
        self._stop(tag)
        context, caller = self._context, self._caller
        if watch.token:
            caller = await context.authenticator.holder_of(watch.token, caller.identity)
        match = await context.open_match(caller, watch.match_id)
        if caller.seat is None:
            await context.check_unsealed(match)
        count = self._watch_counts.get(match.id, 0)
        if count >= context.limits.watches_of_one_match:
            raise context.limits.exceeded("watches_of_one_match", "too many watches of one match")
        subscription = self._subscribe(tag, tag, caller, match, watch.options)
        if caller.seat is not None:
            subscription.seat_token = watch.token
        self._watch_counts[match.id] = count + 1

    def _subscribe(
        self,
        key: tuple[str, int] | int,
        tag: int,
        caller: Caller,
        match: LiveMatch,
        options: v1.WatchOptions,
    ) -> "_Subscription":
        context = self._context
        if len(self._subscriptions) >= context.limits.seats_per_stream:
            raise context.limits.exceeded("seats_per_stream", "too many attached seats and watches")
        watcher = self._playing.watcher(caller, match, options)
        context.streams.subscriptions.take(self._caller.identity)
        subscription = self._subscriptions[key] = _Subscription(self, key, tag, caller, watcher)
        match.changed.add(subscription)
        self.add_news(subscription)
        if self.first_seat is None and caller.seat is not None:
            self.first_seat = caller
        return subscription

    def _stop(self, key: tuple[str, int] | int) -> None:
        if (subscription := self._subscriptions.get(key)) is not None:
            self._unsubscribe(subscription)

    def _unsubscribe(self, subscription: "_Subscription") -> None:
        match = subscription.watcher.match
        match.changed.remove(subscription)
        subscription.has_news = False
        del self._subscriptions[subscription.key]
        self._context.streams.subscriptions.give_back(self._caller.identity)
        if subscription.update_tag and (left := self._watch_counts.pop(match.id) - 1):
            self._watch_counts[match.id] = left

    # Moves

    def _start_move(self, tag: int, move: v1.PlayCommand.Move) -> None:
        request, token = move.request, move.token
        if token:
            subscription = self._subscriptions.get(tag)
            if subscription is not None and subscription.is_for(token, request.match_id):
                self._submit(tag, subscription, request)
            else:
                self._owed += 1
                self._context.runtime.tasks.spawn(self._start_move_by_token(tag, request, token))
            return
        seat: int = move.seat
        if not seat and not move.HasField("seat"):
            self._refuse(tag, bad_request("seat", "is required"))
        elif (subscription := self._subscriptions.get((request.match_id, seat))) is None:
            message = "that seat is not attached to this stream, or its match is over"
            self._refuse(tag, Refusal(Reason.NOT_ATTACHED, message))
        else:
            self._submit(tag, subscription, request)

    def _submit(
        self, tag: int, subscription: "_Subscription", request: v1.SubmitMoveRequest
    ) -> None:
        self._owed += 1
        match = subscription.watcher.match
        match.changed.add(subscription)  # The mover hears of it first.
        move = _StreamMove(self, tag, subscription.caller, match, request)
        move.is_acknowledged = not subscription.watcher.turns_only
        move.submit()

    async def _start_move_by_token(
        self, tag: int, request: v1.SubmitMoveRequest, token: str
    ) -> None:
        context = self._context
        try:
            caller = await context.authenticator.holder_of(token, self._caller.identity)
            match = await context.open_match(caller, request.match_id, allow_stale=True)
            _StreamMove(self, tag, caller, match, request).submit()
        except Refusal as refusal:
            self._reply(_refusal_reply(tag, refusal))
        except Exception as error:
            self.fail(error)

    def answer_move(self, move: "_StreamMove", error: Exception | None) -> None:
        if error is None and not move.is_acknowledged:
            self._reply(b"")  # It is owed no longer.
        elif error is None:
            self._reply(wire.accepted_reply(move.tag, move.request.move_number, move.sequence))
        elif isinstance(error, Refusal):
            self._context.runtime.tasks.spawn(self._refuse_move(move, error))
        else:
            self.fail(error)

    async def _refuse_move(self, move: "_StreamMove", refusal: Refusal) -> None:
        await self._playing.note_refused_move(move.caller, move.live_match, refusal)
        self._reply(_refusal_reply(move.tag, refusal))


class _StreamMove(PlayerMove):
    def __init__(
        self,
        session: PlaySession,
        tag: int,
        caller: Caller,
        match: LiveMatch,
        request: v1.SubmitMoveRequest,
    ) -> None:
        super().__init__(match, request, partial(policy.seat_of, caller))
        self.is_acknowledged = True
        self.session = session
        self.tag = tag
        self.caller = caller
        self.live_match = match

    def on_done(self, error: Exception | None) -> None:
        self.session.answer_move(self, error)


class _Subscription(Listener):
    """An attached seat, or a watch."""

    def __init__(
        self,
        session: PlaySession,
        key: tuple[str, int] | int,
        tag: int,
        caller: Caller,
        watcher: Watcher,
    ) -> None:
        self.session = session
        self.key = key
        self.tag = tag
        self.update_tag = tag if isinstance(key, int) else 0
        self.caller = caller
        self.key_id = caller.used_key_id
        self.watcher = watcher
        self.has_news = False
        self.seat_token = ""  # Of a watch that was opened with one.

    def is_for(self, seat_token: str, match_id: str) -> bool:
        return seat_token == self.seat_token and match_id == self.watcher.match.id

    def on_change(self) -> None:
        self.session.add_news(self)


def _refusal_reply(tag: int, refusal: Refusal) -> bytes:
    reply = v1.PlayReply(tag=tag, refusal=refusal.to_message())
    return v1.PlayResponse(replies=[reply]).SerializeToString()
