"""Connect and gRPC-Web, for every route."""

import asyncio
from collections.abc import AsyncIterator
from functools import partial
from http import HTTPStatus
from typing import Any, Final, TypeAlias

from connectrpc.code import Code
from connectrpc.errors import ConnectError, ErrorDetail
from connectrpc.method import IdempotencyLevel, MethodInfo, StreamType
from connectrpc.request import RequestContext
from connectrpc.server import ConnectASGIApplication, Endpoint
from google.protobuf import json_format
from google.protobuf.descriptor_pb2 import MethodOptions
from google.protobuf.message import Message
from protobuf import wkt

from cardhall.service.api.backend import Backend
from cardhall.service.api.routes import Route
from cardhall.service.errors import Refusal
from cardhall.service.transports.calls import Call, Method, error_info
from cardhall.service.transports.http.codecs import BinaryCodec, JsonCodec, Unparsed
from cardhall.service.transports.http.exchange import Exchange, HttpRefusal

Context: TypeAlias = RequestContext[Any, Any]

_GRPC_WEB: Final = (
    "application/grpc-web",
    "application/grpc-web+proto",
    "application/grpc-web+json",
)
_UNARY_TYPES: Final = ("application/json", "application/proto", *_GRPC_WEB)
_STREAM_TYPES: Final = ("application/connect+json", "application/connect+proto", *_GRPC_WEB)


class Rpc:
    def __init__(self, backend: Backend, routes: list[Route]) -> None:
        self.methods = {
            f"/{route.method.containing_service.full_name}/{route.method.name}": Method(
                backend, route
            )
            for route in routes
        }
        endpoints = {path: _endpoint(method) for path, method in self.methods.items()}
        self._application: Any = _Application(
            service=None,
            endpoints=lambda _: endpoints,
            read_max_bytes=backend.limits.message_bytes,
            codecs=[BinaryCodec(), JsonCodec()],
        )

    async def serve(self, exchange: Exchange) -> None:
        _check_form(exchange, self.methods[exchange.path])
        # connectrpc fails on a header that is not UTF-8, which HTTP allows.
        headers = [
            (key, value.decode("latin-1").encode()) for key, value in exchange.scope["headers"]
        ]
        scope = {**exchange.scope, "headers": headers}
        await self._application(scope, exchange.receive, exchange.send)


class _Application(ConnectASGIApplication[None]):
    @property
    def path(self) -> str:
        return "/"


def _check_form(exchange: Exchange, method: Method) -> None:
    """Explain the mistakes that connectrpc would answer with a bare status."""
    name = method.descriptor.name
    if method.descriptor.client_streaming:
        message = f"{name} streams both ways, which only the gRPC port can carry"
        raise HttpRefusal(HTTPStatus.NOT_IMPLEMENTED, "unimplemented", message)
    if exchange.method == "GET" and _allows_get(method) and exchange.scope["query_string"]:
        return
    if exchange.method != "POST":
        exchange.response_headers["allow"] = "POST"
        message = f"send {name} as a POST"
        raise HttpRefusal(HTTPStatus.METHOD_NOT_ALLOWED, "unimplemented", message)
    types = _STREAM_TYPES if method.descriptor.server_streaming else _UNARY_TYPES
    if exchange.header("content-type").partition(";")[0].strip().lower() not in types:
        message = f"the Content-Type for {name} must be one of {', '.join(types)}"
        raise HttpRefusal(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, "invalid_argument", message)


def _allows_get(method: Method) -> bool:
    harmless = method.descriptor.GetOptions().idempotency_level == MethodOptions.NO_SIDE_EFFECTS
    return harmless and not method.descriptor.server_streaming


def _endpoint(method: Method) -> Any:
    streams = method.descriptor.server_streaming
    info: MethodInfo[Any, Any] = MethodInfo(
        name=method.descriptor.name,
        service_name=method.descriptor.containing_service.full_name,
        input=method.request_type,
        output=Message,
        idempotency_level=(
            IdempotencyLevel.NO_SIDE_EFFECTS if _allows_get(method) else IdempotencyLevel.UNKNOWN
        ),
        stream_type=StreamType.SERVER_STREAM if streams else StreamType.UNARY,
    )
    if streams:
        return Endpoint.server_stream(info, partial(_stream, method))
    return Endpoint.unary(info, partial(_unary, method))


async def _unary(method: Method, request: Unparsed, context: Context) -> Message:
    try:
        return await method.answer(_call(method, request, context))
    except Refusal as refusal:
        raise _as_error(refusal) from None


async def _stream(method: Method, request: Unparsed, context: Context) -> AsyncIterator[Message]:
    outbox: asyncio.Queue[Message | None] = asyncio.Queue()

    async def send(response: Message | bytes) -> bool:
        if isinstance(response, bytes):
            response = method.response_type.FromString(response)
        outbox.put_nowait(response)
        await outbox.join()
        return True

    # In a task of its own, so that it can be cut off while this one waits for a slow client.
    handler = asyncio.create_task(method.stream(_call(method, request, context), send))
    handler.add_done_callback(lambda _: outbox.put_nowait(None))
    try:
        while (response := await outbox.get()) is not None:
            yield response
            outbox.task_done()
        await handler
    except Refusal as refusal:
        raise _as_error(refusal) from None
    finally:
        handler.cancel()
        await asyncio.gather(handler, return_exceptions=True)


def _call(method: Method, request: Unparsed, context: Context) -> Call:
    authorization = context.request_headers.get("authorization")
    return Call(authorization, context.client_address or "", partial(request, method))


def _as_error(refusal: Refusal) -> ConnectError:
    return ConnectError(Code[refusal.reason.status.name], refusal.message, [_Info(refusal)])


class _Info(ErrorDetail):
    """An ErrorInfo, which Connect also spells out as JSON for those who have no protobuf."""

    def __init__(self, refusal: Refusal) -> None:
        self._info = error_info(refusal)
        url = f"type.googleapis.com/{self._info.DESCRIPTOR.full_name}"
        super().__init__(wkt.Any(type_url=url, value=self._info.SerializeToString()))

    def value(self, desc_or_registry: Any = None) -> Any:
        return wkt.Struct.from_json(json_format.MessageToJson(self._info))
