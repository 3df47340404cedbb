"""A grpcio server that only echoes: the least that a server built on it pays for a message."""

import asyncio
from typing import Any

import grpc
import uvloop

from cardhall.service.tuning import tune_process


async def unary(request: bytes, context: Any) -> bytes:
    return request


async def stream(requests: Any, context: Any) -> None:
    while (request := await context.read()) is not grpc.aio.EOF:
        await context.write(request)


async def serve() -> None:
    server = grpc.aio.server(options=[("grpc.enable_channelz", 0)])
    methods: dict[str, grpc.RpcMethodHandler[Any, Any]] = {
        "Unary": grpc.unary_unary_rpc_method_handler(unary),
        "Stream": grpc.stream_stream_rpc_method_handler(stream),
    }
    server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler("Echo", methods)])
    port = server.add_insecure_port("127.0.0.1:0")
    await server.start()
    print(port, flush=True)
    tune_process()  # As `cardhall serve` does.
    await asyncio.Event().wait()


if __name__ == "__main__":
    uvloop.run(serve())
