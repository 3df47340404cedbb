"""One gRPC call's caller, requests, responses and status."""

from collections.abc import Awaitable, Callable
from typing import Any, TypeAlias

import grpc
from google.rpc import status_pb2

from cardhall.match.refusals import Refusal
from cardhall.service.transports.addresses import ClientAddresses
from cardhall.service.transports.calls import Call, Response, Send, error_info, serialized
from cardhall.service.transports.grpc.connections import GrpcConnections, peer_of_call

RpcContext: TypeAlias = grpc.aio.ServicerContext[Any, Any]
Status: TypeAlias = tuple[grpc.StatusCode, str, tuple[tuple[str, bytes], ...]]


class NoSuchService(Exception):
    """A health check's NOT_FOUND, which has no reason in Cardhall's own contract."""


class GrpcCalls:
    """Every method is declared to take a stream of bytes. So its request is received only once
    the caller is known, and one that does not parse is refused like any bad input."""

    def __init__(self, addresses: ClientAddresses, connections: GrpcConnections) -> None:
        self._addresses = addresses
        self._connections = connections

    def unary(
        self, answer: Callable[[Call], Awaitable[Response]]
    ) -> "grpc.RpcMethodHandler[Any, Any]":
        async def handle(_: object, rpc: RpcContext) -> Response:
            link = _Link(rpc, self._connections, takes_many=False)
            try:
                return await answer(link.call(self._addresses))
            except Refusal as refusal:
                status = _status_for(refusal)
            except NoSuchService:
                status = grpc.StatusCode.NOT_FOUND, "there is no such service", ()
            finally:
                link.close()
            return await rpc.abort(*status)

        return grpc.stream_unary_rpc_method_handler(handle, None, serialized)

    def stream(
        self, answer: Callable[[Call, Send], Awaitable[None]], takes_many: bool
    ) -> "grpc.RpcMethodHandler[Any, Any]":
        async def handle(_: object, rpc: RpcContext) -> None:
            link = _Link(rpc, self._connections, takes_many)
            try:
                await answer(link.call(self._addresses), link.send)
                return
            except Refusal as refusal:
                status = _status_for(refusal)
            finally:
                link.close()
            await rpc.abort(*status)

        return grpc.stream_stream_rpc_method_handler(handle, None, serialized)


class _Link:
    """Carries a call's messages, and tells its connection what it waits for and has been given."""

    __slots__ = ("_connection", "_host", "_rpc", "_takes_many")

    def __init__(self, rpc: RpcContext, connections: GrpcConnections, takes_many: bool) -> None:
        peer = peer_of_call(rpc.peer())
        self._rpc, self._host, self._takes_many = rpc, peer[0], takes_many
        self._connection = connections.of(peer)
        self._connection.await_message(self, takes_many)

    def call(self, addresses: ClientAddresses) -> Call:
        metadata: Any = self._rpc.invocation_metadata() or ()
        authorization, forwarded_for = None, []
        for key, value in metadata:
            if key == "authorization" and authorization is None:
                authorization = value
            elif key == "x-forwarded-for":
                forwarded_for.append(value)
        address = addresses.of(self._host, ",".join(forwarded_for))
        return Call(authorization, address, receive=self._receive)

    async def _receive(self, holder: str) -> bytes | None:
        connection = self._connection
        connection.caller = holder
        # gRPC's iterator over the requests would keep the last one in memory until a collection.
        if not isinstance(body := await self._rpc.read(), bytes):
            connection.stop_awaiting(self)
            return None
        connection.stop_awaiting(self, len(body))
        if self._takes_many:
            connection.await_message(self, is_stream=True)
        return body

    async def send(self, response: Response) -> bool:
        self._connection.messages += 1
        try:
            await self._rpc.write(response)
        except grpc.aio.InternalError:
            return False
        return True

    def close(self) -> None:
        self._connection.stop_awaiting(self)


def _status_for(refusal: Refusal) -> Status:
    """For rpc.abort(). Called in an `except` block, that would keep the request in a cycle."""
    status = status_pb2.Status(code=refusal.reason.status.value[0], message=refusal.message)
    status.details.add().Pack(error_info(refusal))
    details = (("grpc-status-details-bin", status.SerializeToString()),)
    return refusal.reason.status, refusal.message, details
