"""Play over a WebSocket."""

import asyncio
from collections import deque
from time import perf_counter
from typing import Final

from starlette.types import Scope
from websockets.exceptions import InvalidHandshake

from cardhall import v1
from cardhall.match.refusals import Refusal, bad_request
from cardhall.service.api.context import ApiContext
from cardhall.service.api.play.session import PlaySession
from cardhall.service.api.play.stream import PlayStreams
from cardhall.service.api.resources.streams import Stream, shutting_down
from cardhall.service.api.routes import answering
from cardhall.service.transports.addresses import ClientAddresses
from cardhall.service.transports.calls import Method, holder
from cardhall.service.transports.connections import Connections
from cardhall.service.transports.http.encoding import JsonEncoder
from cardhall.service.transports.http.errors import HttpRefusal
from cardhall.service.transports.http.origins import Origins
from cardhall.service.transports.http.request_heads import BadHttp, Head
from cardhall.service.transports.http.rpc import authorization_in, client_address
from cardhall.service.transports.http.websocket import WebSocket, handshake
from cardhall.service.transports.turns import SLICE_SECONDS

BINARY_SUBPROTOCOL: Final = "cardhall.v1.proto"
JSON_SUBPROTOCOL: Final = "cardhall.v1.json"

_SMALL_MESSAGE_BYTES: Final = 1024
_JSON_BATCH_BYTES: Final = 2**10  # Before encoding, which takes about a millisecond a kilobyte.


class PlaySockets:
    """Accepts the sockets, and sends for all of them in turn."""

    def __init__(
        self,
        context: ApiContext,
        method: Method,
        origins: Origins,
        addresses: ClientAddresses,
        connections: Connections,
    ) -> None:
        self.context = context
        self.method = method
        self.connections = connections
        self.json = JsonEncoder(v1.PlayResponse)
        self.tasks: set[asyncio.Task[None]] = set()
        self._origins = origins
        self._addresses = addresses
        self._loop = asyncio.get_running_loop()
        self._ready: deque[PlaySocket] = deque()
        self._is_scheduled = False

    def take_over(self, transport: asyncio.Transport, head: Head, unread: bytearray) -> bool:
        """False leaves a request that may not upgrade to the application, which says why."""
        verb, target, version = head.request_line()
        path = target.partition(b"?")[0].decode("latin-1")
        if (verb, path, version) != (b"GET", self.method.path, b"HTTP/1.1"):
            return False
        if head.body_bytes or head.is_chunked:
            raise BadHttp("a WebSocket's opening request may have no body")
        scope: Scope = {
            "headers": head.headers(),
            "server": transport.get_extra_info("sockname"),
            "client": transport.get_extra_info("peername"),
        }
        try:
            self._origins.admit(scope)
            response, chosen = handshake(scope["headers"], (BINARY_SUBPROTOCOL, JSON_SUBPROTOCOL))
        except HttpRefusal:
            return False
        except InvalidHandshake as problem:
            raise BadHttp(f"cannot open a WebSocket: {str(problem)[:200]}") from None
        address = client_address(scope, self._addresses)
        opened = PlaySocket(self, chosen == JSON_SUBPROTOCOL, authorization_in(scope), address)
        opened.take_over(transport, response, unread)
        return True

    def schedule(self, ready: "PlaySocket") -> None:
        self._ready.append(ready)
        if not self._is_scheduled:
            self._is_scheduled = True
            self._loop.call_soon(self._send_for_a_while)

    def _send_for_a_while(self) -> None:
        ready, deadline = self._ready, perf_counter() + SLICE_SECONDS
        while ready and perf_counter() < deadline:
            ready.popleft().send_batch()
        if ready:
            self._loop.call_soon(self._send_for_a_while)
        else:
            self._is_scheduled = False


class PlaySocket(WebSocket):
    """One socket. Its task carries out requests, except a lone move, which starts as it is read."""

    def __init__(
        self, sockets: PlaySockets, is_json: bool, authorization: str | None, address: str
    ) -> None:
        heartbeat = b"{}" if is_json else b""
        super().__init__(sockets.connections, address, sockets.context.limits, is_json, heartbeat)
        self._sockets = sockets
        self._is_json = is_json
        parser = sockets.method.parser
        self._parse = parser.from_json if is_json else parser.from_binary
        self._authorization, self._address = authorization, address
        self._session: PlaySession | None = None
        self._stream: Stream | None = None
        self._inbox: list[bytes | Refusal | None] = []  # None when the client has finished.
        self._inbox_bytes = 0  # With those that the task has taken out, until it has done them.
        self._arrival: asyncio.Future[None] | None = None  # Only while the task has nothing to do.
        self._is_queued = False
        task = asyncio.create_task(self._serve())
        sockets.tasks.add(task)
        task.add_done_callback(sockets.tasks.discard)

    # The stream, from its start to its end

    async def _serve(self) -> None:
        context, method = self._sockets.context, self._sockets.method
        assert isinstance(method.handler, PlayStreams)
        try:
            with answering(context, method.name):
                caller = await method.identify(self._authorization, self._address)
                with context.streams.open(caller) as stream:
                    session = method.handler.session(caller, self._wake)
                    self._stream, self._session = stream, session
                    try:
                        self.hold.transfer(holder(caller, self._address))
                        await self._carry_out_requests(session, stream)
                    finally:
                        self._stream = self._session = None
                        session.close()
        except Refusal as refusal:
            self._send_response(v1.PlayResponse(error=refusal.to_message()).SerializeToString())
            self.close(refusal)
            refusal.__traceback__ = None  # It may be in the inbox, and so in a cycle.
        else:
            self.close(None)
        finally:
            self._inbox, self._inbox_bytes = [], 0
            self.count_memory()

    async def _carry_out_requests(self, session: PlaySession, stream: Stream) -> None:
        while not session.fault:
            if not self._inbox:
                self._inbox_bytes = 0
                if self.unread or self.hold.size or not self.is_reading or self.is_lost:
                    self.request_turn()
                self._arrival = asyncio.get_running_loop().create_future()
                await self._arrival
            if not await self._empty_inbox(session):
                return
            # A browser cannot send a credential as it connects. Its first seat stands for one.
            if session.first_seat and not (stream.caller.grant or stream.caller.key_id):
                self._sockets.context.streams.transfer(stream, session.first_seat)
        raise session.fault

    async def _empty_inbox(self, session: PlaySession) -> bool:
        """False once the client has finished."""
        messages, self._inbox = self._inbox, []
        deadline = perf_counter() + SLICE_SECONDS
        for message in messages:
            if message is None:
                return False
            if isinstance(message, Refusal):
                raise message
            request = await self._sockets.method.parse(message, self._is_json, self._address)
            await session.carry_out(request)
            if perf_counter() > deadline:
                await asyncio.sleep(0)
                deadline = perf_counter() + SLICE_SECONDS
        return True

    # Receiving

    def is_ready(self) -> bool:
        return self._arrival is not None

    def held_bytes(self) -> int:
        return super().held_bytes() + self._inbox_bytes

    def on_message(self, message: bytes, is_alone: bool) -> None:
        session = self._session
        if is_alone and self._arrival and session and len(message) < _SMALL_MESSAGE_BYTES:
            try:
                if session.start_lone_move(self._parse(message)):
                    return
            except Refusal:
                pass  # The task meets it again, and ends the stream.
        self._inbox_bytes += len(message)
        self._hand_to_task(message)

    def on_wrong_type(self) -> Refusal:
        wanted = "text" if self._is_json else f"binary, or ask for {JSON_SUBPROTOCOL}"
        return bad_request("request", f"must be {wanted}")

    def on_input_ended(self, refusal: Refusal | None) -> None:
        self._hand_to_task(refusal)

    def on_no_room(self, refusal: Refusal) -> None:
        self.drop_input()
        self._inbox, self._inbox_bytes = [refusal], 0
        if self._stream is not None:
            self._stream.cut(refusal)

    def _hand_to_task(self, message: bytes | Refusal | None) -> None:
        self._inbox.append(message)
        self._wake_task()

    def _wake_task(self) -> None:
        if self._arrival is not None:
            if not self._arrival.done():
                self._arrival.set_result(None)
            self._arrival = None

    # Sending

    def _wake(self) -> None:
        if not self._is_queued:
            self._is_queued = True
            self._sockets.schedule(self)

    def send_batch(self) -> None:
        self._is_queued = False
        if (session := self._session) is None or not self.is_writable:
            return
        try:
            batch = session.next_batch(_JSON_BATCH_BYTES) if self._is_json else session.next_batch()
            if batch:
                self._send_response(batch)
            if session.has_news:
                self._wake()
        except Exception as error:
            session.fault = error
        if session.fault:
            self._wake_task()

    def _send_response(self, response: bytes) -> None:
        self.send(self._sockets.json.encode_now(response) if self._is_json else response)

    def pause_writing(self) -> None:
        super().pause_writing()
        if self._stream is not None:
            self._stream.sending_since = self._sockets.context.clock.now()

    def resume_writing(self) -> None:
        super().resume_writing()
        if self._stream is not None:
            self._stream.sending_since = None
        self._wake()

    # As one of the port's connections

    def is_idle(self) -> bool:
        return self._session is None or not self._session.is_busy

    def shutdown(self) -> None:
        if self._stream is not None:
            self._stream.cut(shutting_down())
