"""Several addresses for one server, which to a client are servers that share a database."""

import asyncio
from contextlib import AsyncExitStack, asynccontextmanager, suppress


class Forwarder:
    def __init__(self, server_address):
        self._server = server_address.rsplit(":", 1)
        self._frozen = False
        self._ends = []
        self._tasks = []

    async def __aenter__(self):
        self._listener = await asyncio.start_server(self._accept, "127.0.0.1", 0)
        self.address = f"127.0.0.1:{self._listener.sockets[0].getsockname()[1]}"
        return self

    async def __aexit__(self, *exception):
        self.kill()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def kill(self):
        """As SIGKILL: connections break, and new ones are refused."""
        self._listener.close()
        for end in self._ends:
            end.transport.abort()

    def freeze(self):
        """As SIGSTOP: connections stay and new ones are accepted, but nothing is answered."""
        self._frozen = True

    def _accept(self, from_client, to_client):
        self._ends.append(to_client)
        self._tasks.append(asyncio.create_task(self._carry(from_client, to_client)))

    async def _carry(self, from_client, to_client):
        from_server, to_server = await asyncio.open_connection(*self._server)
        self._ends.append(to_server)
        await asyncio.gather(self._copy(from_client, to_server), self._copy(from_server, to_client))

    async def _copy(self, source, sink):
        with suppress(OSError):
            while (chunk := await source.read(2**16)) and not sink.is_closing():
                if not self._frozen:
                    sink.write(chunk)
        if not self._frozen:
            sink.close()


@asynccontextmanager
async def forwarders_to(server_address, count):
    async with AsyncExitStack() as stack:
        yield [await stack.enter_async_context(Forwarder(server_address)) for _ in range(count)]
