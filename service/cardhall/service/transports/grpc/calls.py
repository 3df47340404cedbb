"""gRPC's own part of a call: its headers, the prefix of each message, and its status."""

import asyncio
import re
import struct
from base64 import b64encode
from collections.abc import Awaitable, Callable, Mapping
from contextlib import nullcontext
from typing import Final, NamedTuple
from urllib.parse import quote

from google.rpc import status_pb2
from grpc import StatusCode

from cardhall.match.refusals import Refusal, bad_request, server_fault
from cardhall.service.api.context import ApiContext
from cardhall.service.api.resources.request_memory import FREE_BYTES, Hold
from cardhall.service.transports.addresses import ClientAddresses
from cardhall.service.transports.calls import Call, Response, error_info, serialized
from cardhall.service.transports.grpc.http2 import Headers, Http2Stream
from cardhall.service.transports.parsing import COMPRESSIONS, decompressed

_PREFIX: Final = struct.Struct("!?I")  # Whether the message is compressed, and its size.
_TIMEOUT: Final = re.compile(rb"([0-9]{1,8})([HMSmun])")
_SECONDS_IN: Final = {b"H": 3600, b"M": 60, b"S": 1, b"m": 1e-3, b"u": 1e-6, b"n": 1e-9}
_RESPONSE: Final = (
    (b":status", b"200"),
    (b"content-type", b"application/grpc"),
    (b"grpc-accept-encoding", ",".join(["identity", *COMPRESSIONS]).encode()),
)
_OK: Final = ((b"grpc-status", b"0"),)
_NOT_GRPC: Final = ((b":status", b"415"),)


class BareStatus(Exception):
    """An ending that gRPC prescribes, and that has no reason in Cardhall's own contract."""

    def __init__(self, code: StatusCode, message: str) -> None:
        self.trailers = _trailers(code, message)


class Endpoint(NamedTuple):
    answer: Callable[..., Awaitable[Response | None]]  # Of a Call, and for a stream also a Send.
    is_stream: bool


class GrpcCalls:
    def __init__(
        self, context: ApiContext, addresses: ClientAddresses, endpoints: Mapping[str, Endpoint]
    ) -> None:
        self.tasks: set[asyncio.Task[None]] = set()
        self._context = context
        self._addresses = addresses
        self._endpoints = {path.encode(): endpoint for path, endpoint in endpoints.items()}

    def start(self, stream: Http2Stream) -> None:
        headers = dict(reversed(stream.headers))  # Of two with one name, the first counts.
        content_type = headers.get(b"content-type", b"").partition(b";")[0].partition(b"+")[0]
        if content_type != b"application/grpc" or headers[b":method"] != b"POST":
            stream.finish(_NOT_GRPC)
            return
        if (endpoint := self._endpoints.get(headers[b":path"])) is None:
            unknown = _trailers(StatusCode.UNIMPLEMENTED, "there is no such method")
            stream.finish([*_RESPONSE, *unknown])
            return
        address = self._addresses.of_request(stream.connection.host, stream.headers)
        task = _GrpcCall(self._context, stream, endpoint, headers, address).task
        self.tasks.add(task)
        task.add_done_callback(self.tasks.discard)


class _GrpcCall:
    def __init__(
        self,
        context: ApiContext,
        stream: Http2Stream,
        endpoint: Endpoint,
        headers: Mapping[bytes, bytes],
        address: str,
    ) -> None:
        self._context = context
        self._stream = stream
        self._compression = headers.get(b"grpc-encoding", b"")[:16].decode("latin-1")
        self._dropped_by: Refusal | None = None
        self._deadline: asyncio.TimerHandle | None = None
        loop, credential = stream.connection.loop, headers.get(b"authorization")
        if timeout := _TIMEOUT.fullmatch(headers.get(b"grpc-timeout", b"")):
            seconds = int(timeout[1]) * _SECONDS_IN[timeout[2]]
            self._deadline = loop.call_later(seconds, self._expire)
        authorization = None if credential is None else credential.decode("latin-1")
        call = Call(authorization, address, receive=self._receive)
        self.task = loop.create_task(self._answer(endpoint, call))
        stream.on_abandoned = self._abandon

    async def _answer(self, endpoint: Endpoint, call: Call) -> None:
        try:
            if endpoint.is_stream:
                self._stream.count_as(0)  # The limit on streams bounds those.
                await endpoint.answer(call, self._send)
            elif (response := await endpoint.answer(call)) is not None:
                await self._send(response)
            self._finish(_OK)
        except Refusal as refusal:
            self._finish(_trailers_of(refusal))
        except BareStatus as status:
            self._finish(status.trailers)
        except Exception:
            self._context.runtime.log.exception("call failed")
            self._finish(_trailers_of(server_fault()))

    # Receiving

    async def _receive(self, holder: str) -> bytes | None:
        stream, limits = self._stream, self._context.limits
        stream.connection.hold.transfer(holder)
        if not (stream.can_take(_PREFIX.size) or await stream.wait_for(_PREFIX.size)):
            if stream.received:
                raise _cut_short()
            return None
        is_compressed, size = _PREFIX.unpack_from(stream.received)
        if size > limits.message_bytes:
            raise limits.exceeded("message_bytes", "the request is too large")
        if size <= FREE_BYTES and len(stream.received) >= _PREFIX.size + size:
            body = stream.take(_PREFIX.size, _PREFIX.size + size)
        else:
            body = await self._take_when_whole(size, holder)
        return await self._decompress(body, holder) if is_compressed else body

    async def _take_when_whole(self, size: int, holder: str) -> bytes:
        stream, end = self._stream, _PREFIX.size + size
        with Hold(self._context.request_memory, holder, self._drop) as hold:
            hold.resize(size)
            # Large ones tend to end together, and are copied one in each turn of the event loop.
            is_large = await stream.wait_for(end) and size > FREE_BYTES
            async with self._context.parsing_slots.hold(holder) if is_large else nullcontext():
                if len(stream.received) >= end:
                    return stream.take(_PREFIX.size, end)
        refusal, self._dropped_by = self._dropped_by, None
        raise refusal or _cut_short()

    def _drop(self, refusal: Refusal) -> None:
        self._dropped_by = refusal
        self._stream.drop_input()

    async def _decompress(self, body: bytes, holder: str) -> bytes:
        context = self._context
        if self._compression not in COMPRESSIONS:
            known = " or ".join(COMPRESSIONS)
            raise bad_request("request", f"is compressed, so its grpc-encoding must be {known}")
        with Hold(context.request_memory, holder) as hold:
            hold.resize(len(body))
            async with context.parsing_slots.hold(holder):
                try:
                    body = decompressed(body, context.limits.message_bytes, self._compression)
                except ValueError as error:
                    raise bad_request("request", f"cannot be read: {error}") from None
        if len(body) > context.limits.message_bytes:
            raise context.limits.exceeded("message_bytes", "the request is too large once unzipped")
        return body

    # Sending

    async def _send(self, response: Response) -> bool:
        stream, body = self._stream, serialized(response)
        if not stream.has_responded:
            stream.respond(_RESPONSE)
        elif stream.is_behind:
            await stream.drain()
        stream.write(_PREFIX.pack(False, len(body)) + body)
        return stream.is_open

    def _finish(self, trailers: Headers) -> None:
        if self._deadline is not None:
            self._deadline.cancel()
        stream = self._stream
        stream.finish(trailers if stream.has_responded else [*_RESPONSE, *trailers])

    def _expire(self) -> None:
        self._finish(_trailers(StatusCode.DEADLINE_EXCEEDED, "the call's deadline has passed"))
        self.task.cancel()

    def _abandon(self) -> None:
        if self._deadline is not None:
            self._deadline.cancel()
        self.task.cancel()


def _cut_short() -> Refusal:
    return bad_request("request", "ends in the middle of a message")


def _trailers(code: StatusCode, message: str) -> list[tuple[bytes, bytes]]:
    escaped = quote(message, safe=" ,;:'()/=", errors="replace").strip()
    return [(b"grpc-status", b"%d" % code.value[0]), (b"grpc-message", escaped.encode())]


def _trailers_of(refusal: Refusal) -> Headers:
    code = refusal.reason.status
    status = status_pb2.Status(code=code.value[0], message=refusal.message)
    status.details.add().Pack(error_info(refusal))
    details = b64encode(status.SerializeToString()).rstrip(b"=")
    return [*_trailers(code, refusal.message), (b"grpc-status-details-bin", details)]
