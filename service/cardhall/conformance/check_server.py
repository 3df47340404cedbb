"""A private server for one check, and the faults that it injects."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial
from pathlib import Path
from typing import Final, NamedTuple, Self

from google.protobuf.message import Message

from cardhall import v1
from cardhall.client import AsyncClient
from cardhall.conformance.interceptor import Interceptor
from cardhall.conformance.proxy import TcpProxy
from cardhall.conformance.unknown_fields import add_unknown_fields
from cardhall.service import Server, Settings
from cardhall.service.access.callers import Caller
from cardhall.service.access.tokens import Grant
from cardhall.service.logger import make_logger

_DOWNTIME_SECONDS: Final = 0.5


class FaultPoint(Enum):
    TURN = auto()  # The bot is about to be asked for a move.
    MOVE = auto()  # Its move has arrived, and has not been looked at.
    RACING_MOVE = auto()  # The same, for a chance to react in which the first claim wins.
    ACKNOWLEDGEMENT = auto()  # Its move is stored, and it is about to be told.


@dataclass(frozen=True)
class Fault:
    """Injected the second time that its point is reached, so that play is under way."""

    point: FaultPoint
    inject: Callable[["CheckServer"], Awaitable[None]]
    what_happened: str


class Move(NamedTuple):
    match_id: str
    move_number: int


class CheckServer:
    client: AsyncClient
    match: v1.NewMatch  # The bot's, unless it plays a tournament.

    def __init__(self, db: Path, faults: Sequence[Fault], unknown_fields: bool) -> None:
        self.proxy = TcpProxy()
        self.faults_left = list(faults)
        self.last_fault: Fault | None = None
        self.moves: list[Move] = []  # Every one that the bot sent.
        self.capacity = 1  # How many matches at once it asked for.
        self.overlap_seconds = 0.0  # The longest that its first move waits for another match's.
        self._matches_overlap = asyncio.Event()
        self._asked_on_streams: set[str] = set()  # Matches with a turn sent on a Play stream.
        self._races: set[Move] = set()
        self._moves_acknowledged = 0
        self._settings = Settings(db, port=0)
        self._unknown_fields = unknown_fields
        self._point_seen_once = False
        self._server = AsyncExitStack()
        self._restart: asyncio.Task[None] | None = None

    async def __aenter__(self) -> Self:
        await self.proxy.__aenter__()
        await self._start_server()
        self.client = AsyncClient(self.proxy.address)
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.client.close()
        if self._restart is not None:
            await self._restart
        await self.proxy.__aexit__()
        await self._server.aclose()

    def restart_server(self) -> None:
        """In the background, since a server that is stopping waits for the caller's call."""

        async def restart() -> None:
            self.proxy.server_port = None
            await self._server.aclose()
            await asyncio.sleep(_DOWNTIME_SECONDS)
            await self._start_server()

        self._restart = asyncio.create_task(restart())

    async def received(self, caller: Caller, request: Message) -> None:
        if isinstance(request, v1.EnterTournamentRequest):
            self.capacity = max(1, request.capacity)
        if moves := self._moves_in(caller, request):
            self.moves += moves
            await self._let_matches_overlap(is_first=len(self.moves) == len(moves))
            await self._reach(FaultPoint.MOVE)
            if moves[-1] in self._races:
                await self._reach(FaultPoint.RACING_MOVE)

    async def sending(self, response: Message) -> None:
        turns = _turns_in(response)
        self._races |= {Move(it.match_id, it.move_number) for it in turns if _is_race(it)}
        if isinstance(response, v1.PlayResponse):
            self._asked_on_streams |= {turn.match_id for turn in turns}
            if len(self._asked_on_streams) > 1:
                self._matches_overlap.set()  # Holding one's move would hold the other's behind it.
        if len(self.moves) > self._moves_acknowledged and _acknowledges(response, self.moves[-1]):
            self._moves_acknowledged = len(self.moves)
            await self._reach(FaultPoint.ACKNOWLEDGEMENT)
        if turns:
            await self._reach(FaultPoint.TURN)
        if self._unknown_fields:
            add_unknown_fields(response)

    async def _start_server(self) -> None:
        server = Server(
            self._settings,
            log=make_logger("error"),
            extensions=[partial(Interceptor, self)],
            examines_games=False,
        )
        await self._server.enter_async_context(server)
        self._tokens = server.context.tokens
        self.proxy.server_port = int(server.address.rpartition(":")[2])

    def _moves_in(self, caller: Caller, request: Message) -> list[Move]:
        if isinstance(request, v1.SubmitMoveRequest):
            return [_move(request, caller.grant)]
        commands = request.commands if isinstance(request, v1.PlayRequest) else ()
        moves = [command.move for command in commands if command.HasField("move")]
        return [_move(it.request, self._tokens.read(it.token)) for it in moves]

    async def _let_matches_overlap(self, is_first: bool) -> None:
        """Otherwise a quick bot could finish each match before it has opened the next."""
        if self.moves[-1].match_id != self.moves[0].match_id:
            self._matches_overlap.set()
        elif is_first and self.capacity > 1 and self.overlap_seconds:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._matches_overlap.wait(), self.overlap_seconds)

    async def _reach(self, point: FaultPoint) -> None:
        if self.faults_left and self.faults_left[0].point is point:
            self._point_seen_once = not self._point_seen_once
            if not self._point_seen_once:
                self.last_fault = self.faults_left.pop(0)
                await self.last_fault.inject(self)


def _move(request: v1.SubmitMoveRequest, grant: Grant | None) -> Move:
    return Move(request.match_id or (grant.match_id if grant else ""), request.move_number)


def _turns_in(response: Message) -> list[v1.Update]:
    if isinstance(response, v1.PlayResponse):
        return [reply.update for reply in response.replies if reply.update.legal_moves]
    if isinstance(response, v1.WatchMatchResponse) and response.update.legal_moves:
        return [response.update]
    return []


def _is_race(turn: v1.Update) -> bool:
    return turn.reaction == v1.REACTION_FIRST_WINS


def _acknowledges(response: Message, move: Move) -> bool:
    """A seat that wants only its turns learns from the next one that its move was made."""
    if not isinstance(response, v1.PlayResponse):
        return isinstance(response, v1.SubmitMoveResponse)
    return any(
        reply.HasField("move_accepted")
        or (reply.update.match_id == move.match_id and reply.update.move_number > move.move_number)
        for reply in response.replies
    )
