"""What can be done to a bot."""

import asyncio
from typing import Final

from cardhall.cli._conformance.stage import Moment, Stage, Trap
from cardhall.cli._conformance.tap import HangUp
from cardhall.service.api.streams import shutting_down


async def _cut(stage: Stage) -> None:
    stage.relay.cut()
    raise shutting_down()  # Nobody is left to hear it, but the call must go no further.


async def _hang_up(stage: Stage) -> None:
    raise HangUp


async def _restart(stage: Stage) -> None:
    stage.restart_server()


async def _hold_until_timeout(stage: Stage) -> None:
    move = stage.moves[-1]
    match = await stage.client.get_match(move.match_id)
    while match.move_number <= move.move_number and not match.HasField("outcome"):
        await asyncio.sleep(0.05)
        match = await stage.client.get_match(move.match_id)


CUT_STREAM: Final = Trap(Moment.TURN, _cut, "its connection was cut")
ENDED_STREAM: Final = Trap(Moment.TURN, _hang_up, "its stream ended early as OK")
LOST_ACKNOWLEDGEMENT: Final = Trap(Moment.ACKNOWLEDGEMENT, _cut, "the answer to a move was lost")
LOST_MOVE: Final = Trap(Moment.MOVE, _cut, "a move was lost on its way")
RESTART: Final = Trap(Moment.TURN, _restart, "the server restarted")
LATE_MOVE: Final = Trap(Moment.MOVE, _hold_until_timeout, "a move was held past its timeout")
