"""A private server for one check, and the traps that are set on it."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial
from pathlib import Path
from typing import Final, NamedTuple, Self

from google.protobuf.message import Message

from cardhall import v1
from cardhall.cli._conformance.future import modernise
from cardhall.cli._conformance.relay import Relay
from cardhall.cli._conformance.tap import Tap
from cardhall.client import AsyncClient
from cardhall.service import Server, Settings
from cardhall.service.access.callers import Caller
from cardhall.service.logger import make_logger

_DOWNTIME_SECONDS: Final = 0.5


class Moment(Enum):
    TURN = auto()  # The bot is about to be asked for a move.
    MOVE = auto()  # Its move has arrived, and has not been looked at.
    ACKNOWLEDGEMENT = auto()  # Its move is stored, and it is about to be told.


@dataclass(frozen=True)
class Trap:
    """Springs the second time that its moment comes, so that play is under way."""

    moment: Moment
    spring: Callable[["Stage"], Awaitable[None]]
    what_happened: str


class Move(NamedTuple):
    match_id: str
    move_number: int


class Stage:
    client: AsyncClient

    def __init__(self, db: Path, traps: Sequence[Trap], from_the_future: bool) -> None:
        self.relay = Relay()
        self.traps_left = list(traps)
        self.last_trap: Trap | None = None
        self.moves: list[Move] = []  # Every one that the bot sent.
        self.capacity = 1  # How many matches at once it asked for.
        self._settings = Settings(db, port=0)
        self._from_the_future = from_the_future
        self._primed = False
        self._server = AsyncExitStack()
        self._restart: asyncio.Task[None] | None = None

    async def __aenter__(self) -> Self:
        await self.relay.__aenter__()
        await self._start_server()
        self.client = AsyncClient(self.relay.address)
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.client.close()
        if self._restart is not None:
            await self._restart
        await self.relay.__aexit__()
        await self._server.aclose()

    def restart_server(self) -> None:
        """In the background, since a server that is stopping waits for the caller's call."""

        async def restart() -> None:
            self.relay.server_port = None
            await self._server.aclose()
            await asyncio.sleep(_DOWNTIME_SECONDS)
            await self._start_server()

        self._restart = asyncio.create_task(restart())

    async def received(self, caller: Caller, request: Message) -> None:
        if isinstance(request, v1.EnterTournamentRequest):
            self.capacity = max(1, request.capacity)
        if moves := _moves_in(request):
            named_by_token = caller.grant.match_id if caller.grant else ""
            self.moves += [Move(it.match_id or named_by_token, it.move_number) for it in moves]
            await self._reach(Moment.MOVE)

    async def sending(self, response: Message) -> None:
        for moment in _moments_in(response):
            await self._reach(moment)
        if self._from_the_future:
            modernise(response)

    async def _start_server(self) -> None:
        server = Server(self._settings, log=make_logger("error"), extensions=[partial(Tap, self)])
        await self._server.enter_async_context(server)
        self.relay.server_port = int(server.address.rpartition(":")[2])

    async def _reach(self, moment: Moment) -> None:
        if self.traps_left and self.traps_left[0].moment is moment:
            self._primed = not self._primed
            if not self._primed:
                self.last_trap = self.traps_left.pop(0)
                await self.last_trap.spring(self)


def _moves_in(request: Message) -> list[v1.SubmitMoveRequest]:
    if isinstance(request, v1.PlayRequest):
        return [command.move.request for command in request.commands if command.HasField("move")]
    return [request] if isinstance(request, v1.SubmitMoveRequest) else []


def _moments_in(response: Message) -> list[Moment]:
    if isinstance(response, v1.PlayResponse):
        acknowledges = any(reply.HasField("move_accepted") for reply in response.replies)
        asks = any(reply.update.legal_moves for reply in response.replies)
    else:
        acknowledges = isinstance(response, v1.SubmitMoveResponse)
        asks = isinstance(response, v1.WatchMatchResponse) and bool(response.update.legal_moves)
    return [Moment.ACKNOWLEDGEMENT] * acknowledges + [Moment.TURN] * asks
