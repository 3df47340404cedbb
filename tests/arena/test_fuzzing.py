"""The service's fuzzer, given the tokens that let it past a tournament's door."""

from types import SimpleNamespace

import grpc

from cardhall.v1.tournament_service_pb2 import DESCRIPTOR
from tests.arena.organizer import organize
from tests.support.fuzzing import RpcFuzzer


async def test_no_request_is_a_fault_in_the_server(site):
    await site.restart(open_to_all=True, limits={"tournament_matches": 40})
    fuzzer, methods = RpcFuzzer(1), list(DESCRIPTOR.services_by_name["TournamentService"].methods)
    fuzzer.admin_key, fuzzer.file = await site.key("admin"), b""
    async with grpc.aio.insecure_channel(site.address) as channel:
        for round in range(12):
            organizer = await organize(site, "ada", "bob", "greedy", duplicate=round % 2)
            if round % 3:
                await organizer.start()
            seats = [SimpleNamespace(token=organizer.tokens["ada"])]
            owner = {"owner_token": organizer.token, "invitation_code": organizer.token}
            fuzzer.matches = [SimpleNamespace(match_id=organizer.id, seats=seats, **owner)]
            for method in fuzzer.rng.sample(methods * 6, 6 * len(methods)):
                await fuzzer.call(channel, method)
            await site.advance(round * 10)
    answered = {method for method, code in fuzzer.tally if code == "OK"}
    assert len(answered) >= len(methods) - 4
