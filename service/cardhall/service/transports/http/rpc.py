"""Connect and gRPC-Web, for every route."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial
from http import HTTPStatus
from typing import Any, Final, NamedTuple, TypeAlias

from connectrpc.code import Code
from connectrpc.errors import ConnectError, ErrorDetail
from connectrpc.method import IdempotencyLevel, MethodInfo, StreamType
from connectrpc.request import RequestContext
from connectrpc.server import ConnectASGIApplication, Endpoint
from google.protobuf import json_format
from google.protobuf.descriptor_pb2 import MethodOptions
from protobuf import wkt
from starlette.exceptions import HTTPException
from starlette.types import Message, Receive, Scope, Send

from cardhall.match.refusals import Refusal
from cardhall.service.api.context import ApiContext
from cardhall.service.api.resources.request_memory import Hold, RequestMemory
from cardhall.service.transports.addresses import ClientAddresses
from cardhall.service.transports.calls import Call, Method, Response, error_info, holder, serialized
from cardhall.service.transports.http.encoding import Gzip, JsonEncoder
from cardhall.service.transports.http.errors import HttpRefusal
from cardhall.service.transports.http.heartbeats import HEARTBEATS, IDLE_SECONDS
from cardhall.workers.fair_slots import FairSlots

RpcContext: TypeAlias = RequestContext[Any, Any]

_GRPC_WEB: Final = (
    "application/grpc-web",
    "application/grpc-web+proto",
    "application/grpc-web+json",
)
_PLAIN_TYPES: Final = ("application/json", "application/proto")
_UNARY_TYPES: Final = (*_PLAIN_TYPES, *_GRPC_WEB)
_STREAM_TYPES: Final = ("application/connect+json", "application/connect+proto", *_GRPC_WEB)
_SMALL_BODY_BYTES: Final = 255
_ENVELOPE_BYTES: Final = 5
_LARGE_RESPONSE_BYTES: Final = 2**13
_LARGE_RESPONSES_AT_ONCE: Final = 8
# connectrpc is given only the headers that it reads, since it takes time over each.
_PROTOCOL_HEADERS: Final = frozenset(
    b"""authorization content-type content-encoding accept-encoding connect-protocol-version
    connect-timeout-ms connect-content-encoding connect-accept-encoding grpc-timeout
    grpc-encoding grpc-accept-encoding""".split()
)


class _Body(NamedTuple):
    data: bytes
    is_json: bool


class _RawCodec:
    """Leaves bytes as they are, to be parsed once the caller is known."""

    def __init__(self, name: str) -> None:
        self._name = name

    def name(self) -> str:
        return self._name

    def encode(self, message: bytes) -> bytes:
        return message

    def decode(self, data: bytes | bytearray, message_class: Any) -> _Body:
        return _Body(bytes(data), self._name == "json")


@dataclass(slots=True, eq=False)
class _Outbox:
    """Carries a stream's responses from its handler. None ends it."""

    method: Method
    queue: asyncio.Queue[bytes | None]
    last: bytes = b""
    idle_seconds: int = 0

    async def send(self, response: Response) -> bool:
        if not self.queue.empty():
            await self.queue.join()
        self.last, self.idle_seconds = serialized(response), 0
        self.queue.put_nowait(self.last)
        return True


class RpcApplication:
    """An ASGI application."""

    def __init__(
        self, context: ApiContext, methods: list[Method], addresses: ClientAddresses
    ) -> None:
        self._clock = context.clock
        self._limits = context.limits
        self._memory = context.request_memory
        self._addresses = addresses
        self._methods = {method.path: method for method in methods}
        self._outboxes: set[_Outbox] = set()
        self._sending_slots = FairSlots(per_caller=_LARGE_RESPONSES_AT_ONCE)
        endpoints = {method.path: self._endpoint(method) for method in methods}
        codecs: Any = [_RawCodec("proto"), _RawCodec("json")]
        self._connect: Any = _Connect(
            service=None,
            endpoints=lambda _: endpoints,
            read_max_bytes=context.limits.message_bytes,
            codecs=codecs,
            compressions=[Gzip()],
            interceptors=[_DropTracebacks()],
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if (method := self._methods.get(scope["path"])) is None:
            raise HTTPException(HTTPStatus.NOT_FOUND)
        headers = dict(scope["headers"])
        content_type = headers.get(b"content-type", b"").decode("latin-1")
        content_type = content_type.partition(";")[0].strip().lower()
        _check_form(scope, method, content_type)
        address = client_address(scope, self._addresses)
        if method.name == "SubmitMove":  # Its answer is smaller than gzip's header.
            headers.pop(b"accept-encoding", None)
        scope["client"] = address, 0
        scope["headers"] = [
            (name, value if value.isascii() else value.decode("latin-1").encode())
            for name, value in headers.items()
            if name in _PROTOCOL_HEADERS
        ]
        size = int(headers.get(b"content-length", 0))
        if size > _SMALL_BODY_BYTES or b"transfer-encoding" in headers:
            most = self._limits.message_bytes + _ENVELOPE_BYTES * (content_type not in _PLAIN_TYPES)
            whole_body = partial(self._whole_body, method, scope, receive, size, most)
            receive = _first_then(whole_body, receive)
        await self._connect(scope, receive, send)

    async def _whole_body(
        self, method: Method, scope: Scope, receive: Receive, size: int, most: int
    ) -> Message:
        """Counted while it arrives, and unread if its caller or its size will be refused."""
        body = bytearray()
        try:
            address = scope["client"][0]
            caller = await method.identify(authorization_in(scope), address)
            async with _droppable(self._memory, holder(caller, address)) as hold:
                while max(size, len(body)) <= most:
                    if (message := await receive())["type"] != "http.request":
                        return message
                    body += message["body"]
                    if not message["more_body"]:
                        return {**message, "body": bytes(body)}
                    hold.resize(len(body))
            raise self._limits.exceeded("message_bytes", "the request is too large")
        except Refusal as refusal:
            raise _as_error(refusal) from None
        finally:
            body.clear()  # connectrpc keeps an error's traceback in a reference cycle.

    def send_heartbeats(self) -> None:
        """Call it once a second."""
        for outbox in self._outboxes:
            outbox.idle_seconds += 1
            if outbox.idle_seconds >= IDLE_SECONDS and outbox.queue.empty():
                outbox.idle_seconds = 0
                heartbeat = HEARTBEATS[outbox.method.name](outbox.last, self._clock.now())
                outbox.queue.put_nowait(heartbeat)

    def _endpoint(self, method: Method) -> Any:
        streams = method.descriptor.server_streaming
        info: MethodInfo[Any, Any] = MethodInfo(
            name=method.name,
            service_name=method.descriptor.containing_service.full_name,
            input=_Body,
            output=bytes,
            idempotency_level=(
                IdempotencyLevel.NO_SIDE_EFFECTS
                if _allows_get(method)
                else IdempotencyLevel.UNKNOWN
            ),
            stream_type=StreamType.SERVER_STREAM if streams else StreamType.UNARY,
        )
        json = JsonEncoder(method.response_type)
        if streams:
            return Endpoint.server_stream(info, partial(self._stream, method, json))
        return Endpoint.unary(info, partial(self._unary, method, json))

    async def _unary(
        self, method: Method, json: JsonEncoder, body: _Body, rpc: RpcContext
    ) -> bytes:
        try:
            response = serialized(await method.answer(_call(body, rpc)))
        except Refusal as refusal:
            raise _as_error(refusal) from None
        return await json.encode(response) if body.is_json else response

    async def _stream(
        self, method: Method, json: JsonEncoder, body: _Body, rpc: RpcContext
    ) -> AsyncIterator[bytes]:
        rpc.response_headers["x-accel-buffering"] = "no"  # Or nginx holds the messages back.
        outbox = _Outbox(method, asyncio.Queue())
        # In a task of its own, so that it can be cut off while this one waits for a slow client.
        call = _call(body, rpc)
        handler = asyncio.create_task(method.stream(call, outbox.send))
        handler.add_done_callback(lambda _: outbox.queue.put_nowait(None))
        has_heartbeats = method.name in HEARTBEATS
        try:
            while (response := await outbox.queue.get()) is not None:
                if has_heartbeats:
                    self._outboxes.add(outbox)
                encoded = await json.encode(response) if body.is_json else response
                if len(encoded) >= _LARGE_RESPONSE_BYTES:
                    async with self._sending_slots.hold(call.address):
                        pass  # Or all of an address's watchers would be written to in one turn.
                yield encoded
                outbox.queue.task_done()
            await handler
        except Refusal as refusal:
            raise _as_error(refusal) from None
        finally:
            self._outboxes.discard(outbox)
            handler.cancel()
            await asyncio.gather(handler, return_exceptions=True)


class _DropTracebacks:
    """connectrpc puts an error in a reference cycle, which would keep its request in memory."""

    async def on_start(self, ctx: RpcContext) -> None:
        pass

    async def on_end(self, token: None, ctx: RpcContext, error: Exception | None) -> None:
        if isinstance(error, ConnectError):
            error.__traceback__ = error.__context__ = error.__cause__ = None


class _Connect(ConnectASGIApplication[None]):
    @property
    def path(self) -> str:
        return "/"


def client_address(scope: Scope, addresses: ClientAddresses) -> str:
    return addresses.of_request(scope["client"][0] if scope["client"] else "", scope["headers"])


def authorization_in(scope: Scope) -> str | None:
    value: bytes | None = dict(scope["headers"]).get(b"authorization")
    return None if value is None else value.decode("latin-1")


@asynccontextmanager
async def _droppable(memory: RequestMemory, caller: str) -> AsyncIterator[Hold]:
    """If the hold is dropped, the block is interrupted by the Refusal."""
    refusals: list[Refusal] = []

    def drop(refusal: Refusal) -> None:
        if not refusals:
            interruption.reschedule(0)
        refusals.append(refusal)

    try:
        async with asyncio.timeout(None) as interruption:
            with Hold(memory, caller, drop) as hold:
                yield hold
    except TimeoutError:
        raise refusals.pop() from None


def _first_then(first: Callable[[], Awaitable[Message]], receive: Receive) -> Receive:
    unused = [first]
    return lambda: unused.pop()() if unused else receive()


def _check_form(scope: Scope, method: Method, content_type: str) -> None:
    """Explain the mistakes that connectrpc would answer with a bare status."""
    name = method.name
    if method.descriptor.client_streaming:
        message = f"{name} streams both ways, so it needs a WebSocket or the gRPC port"
        raise HttpRefusal(HTTPStatus.NOT_IMPLEMENTED, "unimplemented", message)
    if scope["method"] == "GET" and _allows_get(method) and scope["query_string"]:
        return
    if scope["method"] != "POST":
        status, message = HTTPStatus.METHOD_NOT_ALLOWED, f"send {name} as a POST"
        raise HttpRefusal(status, "unimplemented", message, {"allow": "POST"})
    types = _STREAM_TYPES if method.descriptor.server_streaming else _UNARY_TYPES
    if content_type not in types:
        message = f"the Content-Type for {name} must be one of {', '.join(types)}"
        raise HttpRefusal(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, "invalid_argument", message)


def _allows_get(method: Method) -> bool:
    harmless = method.descriptor.GetOptions().idempotency_level == MethodOptions.NO_SIDE_EFFECTS
    return harmless and not method.descriptor.server_streaming


def _call(body: _Body, rpc: RpcContext) -> Call:
    address = (rpc.client_address or "").rpartition(":")[0]
    return Call(rpc.request_headers.get("authorization"), address, body.data, body.is_json)


def _as_error(refusal: Refusal) -> ConnectError:
    code = Code[refusal.reason.status.name]
    return ConnectError(code, refusal.message, [_ErrorInfo(refusal)])


class _ErrorInfo(ErrorDetail):
    """Connect also spells it out as JSON, for clients that have no protobuf."""

    def __init__(self, refusal: Refusal) -> None:
        self._info = error_info(refusal)
        url = f"type.googleapis.com/{self._info.DESCRIPTOR.full_name}"
        super().__init__(wkt.Any(type_url=url, value=self._info.SerializeToString()))

    def value(self, desc_or_registry: Any = None) -> Any:
        return wkt.Struct.from_json(json_format.MessageToJson(self._info))
