"""The faults that a check can inject."""

import asyncio
from typing import Final

from cardhall import v1
from cardhall.conformance.check_server import CheckServer, Fault, FaultPoint
from cardhall.conformance.interceptor import EndStream, RefuseMove
from cardhall.service.api.resources.streams import shutting_down


async def _cut(server: CheckServer) -> None:
    server.proxy.cut()
    raise shutting_down()  # Nobody is left to hear it, but the call must go no further.


async def _end_stream(server: CheckServer) -> None:
    raise EndStream


async def _refuse_move(server: CheckServer) -> None:
    raise RefuseMove


async def _restart(server: CheckServer) -> None:
    server.restart_server()


async def _hold_until_timeout(server: CheckServer) -> None:
    move = server.moves[-1]
    match = await server.client.get_match(move.match_id)
    while match.move_number <= move.move_number and not match.HasField("outcome"):
        await asyncio.sleep(0.05)
        match = await server.client.get_match(move.match_id)


async def _replace_token(server: CheckServer) -> None:
    client, request = server.client, v1.ReissueSeatTokenRequest(seat=0)
    await client.call(client.matches.ReissueSeatToken, request, server.match.owner_token)


CUT_STREAM: Final = Fault(FaultPoint.TURN, _cut, "its connection was cut")
ENDED_STREAM: Final = Fault(FaultPoint.TURN, _end_stream, "its stream ended early as OK")
LOST_ACKNOWLEDGEMENT: Final = Fault(
    FaultPoint.ACKNOWLEDGEMENT, _cut, "the answer to a move was lost"
)
LOST_MOVE: Final = Fault(FaultPoint.MOVE, _cut, "a move was lost on its way")
REFUSED_MOVE: Final = Fault(FaultPoint.MOVE, _refuse_move, "a move was refused as UNAVAILABLE")
RESTART: Final = Fault(FaultPoint.TURN, _restart, "the server restarted")
LATE_MOVE: Final = Fault(FaultPoint.MOVE, _hold_until_timeout, "a move was held past its timeout")
LATE_REACTION: Final = Fault(
    FaultPoint.RACING_MOVE, _hold_until_timeout, "an answer was held until its chance had passed"
)
REPLACED_TOKEN: Final = Fault(FaultPoint.TURN, _replace_token, "its token was replaced")
