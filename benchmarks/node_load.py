"""Puts one server under all the load it can take, from the Node programs in clients/.

A Python client needs more CPU for a call than the server does, so it would leave the server idle.
"""

import asyncio
import json
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from pathlib import Path
from typing import Any, Final

from cardhall import v1

Work = Callable[[], Awaitable[dict[str, Any]]]  # Does what was prepared, and gives its counts.

_PATIENCE_SECONDS: Final = 300
_MESSAGES: Final = (
    *(v1.PlayRequest, v1.PlayCommand, v1.PlayCommand.Attach, v1.PlayCommand.Move, v1.PlayReply),
    *(v1.SubmitMoveRequest, v1.Update, v1.WatchMatchRequest, v1.WatchOptions, v1.PlayCommand.Watch),
)


def seated(
    address: str, style: str, matches: Sequence[v1.NewMatch], last_move: int, spectators: int = 0
) -> AbstractAsyncContextManager[Work]:
    """Every seat attached, and ready to play.

    On the gRPC port the style is two "shared" streams, one for each "seat", or "unary" calls and
    watches. On the HTTP port it is a "socket" for each seat, or "connect" calls and watches.
    """
    return prepared(
        "seats.js",
        address=address,
        style=style,
        matches=[{"id": it.match_id, "tokens": [at.token for at in it.seats]} for it in matches],
        lastMove=last_move,
        spectators=spectators,
        fields={
            kind.DESCRIPTOR.name: {field.name: field.number for field in kind.DESCRIPTOR.fields}
            for kind in _MESSAGES
        },
    )


@asynccontextmanager
async def prepared(program: str, **plan: object) -> AsyncIterator[Work]:
    pipe, path = asyncio.subprocess.PIPE, Path(__file__).with_name("clients") / program
    node = await asyncio.create_subprocess_exec("node", path, stdin=pipe, stdout=pipe, limit=2**24)

    async def exchange(line: str) -> bytes:
        assert node.stdin is not None
        assert node.stdout is not None
        node.stdin.write(f"{line}\n".encode())
        if not (answer := await asyncio.wait_for(node.stdout.readline(), _PATIENCE_SECONDS)):
            raise RuntimeError(f"{program} failed")
        return answer

    async def work() -> dict[str, Any]:
        counts: dict[str, Any] = json.loads(await exchange("go"))
        return counts

    try:
        await exchange(json.dumps(plan))
        yield work
    finally:
        if node.returncode is None:
            node.kill()
        await node.wait()
