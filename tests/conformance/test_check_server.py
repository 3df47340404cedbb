import asyncio
from types import SimpleNamespace

from cardhall import v1
from cardhall.conformance.check_server import CheckServer


async def test_the_first_move_waits_for_a_move_in_another_match(tmp_path):
    server, caller = CheckServer(tmp_path / "check.db", [], False), SimpleNamespace(grant=None)
    server.overlap_seconds = 3600
    await server.received(caller, v1.EnterTournamentRequest(capacity=2))
    first = asyncio.create_task(server.received(caller, v1.SubmitMoveRequest(match_id="a")))
    await asyncio.sleep(0)
    assert server.moves == [("a", 0)]
    assert not first.done()
    await server.received(caller, v1.SubmitMoveRequest(match_id="b"))
    await first
