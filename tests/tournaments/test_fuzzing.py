"""The service's fuzzer, given the tokens that get it past a tournament's access checks."""

from contextlib import suppress
from types import SimpleNamespace

import grpc

from cardhall.client import CardhallError
from cardhall.v1.tournament_service_pb2 import DESCRIPTOR
from tests.support.fuzzing import RpcFuzzer
from tests.tournaments.organizer import organize

METHODS = list(DESCRIPTOR.services_by_name["TournamentService"].methods)


class TournamentFuzzer(RpcFuzzer):
    def aim_at(self, organizer):
        self.tournament_id = organizer.id
        seats = [SimpleNamespace(token=organizer.tokens["ada"])]
        owner = {"owner_token": organizer.token, "invitation_code": organizer.token}
        self.matches = [SimpleNamespace(match_id=organizer.id, seats=seats, **owner)]

    def value(self, field):
        if field.name == "tournament_id" and self.rng.random() < 0.85:
            return self.tournament_id
        return super().value(field)


async def test_no_request_is_a_fault_in_the_server_and_every_call_is_reached(site):
    await site.restart(open_to_all=True, limits={"tournament_matches": 40})
    fuzzer = TournamentFuzzer(1)
    fuzzer.admin_key, fuzzer.file = await site.key("admin"), b""

    def never_succeeded():
        return [method for method in METHODS if not fuzzer.tally[method.name, "OK"]]

    async with grpc.aio.insecure_channel(site.address) as channel:
        for round in range(60):
            # After twelve rounds, it goes on only with the calls that have yet to succeed.
            if not (methods := METHODS if round < 12 else never_succeeded()):
                break
            ladder = {"deals": None, "ladder": {"matches_per_minute": 1}}
            terms = ladder if round % 4 == 2 else {"duplicate": round % 2}
            organizer = await organize(site, "ada", "bob", "greedy", **terms)
            if round % 3:
                await organizer.start()
            if round % 6 == 5:
                await organizer.call("CancelTournament")
            fuzzer.aim_at(organizer)
            for method in fuzzer.rng.choices(methods, k=6 * len(METHODS)):
                await fuzzer.call(channel, method)
            if terms is ladder:  # The fuzzer may have raised its rate, or deleted it.
                with suppress(CardhallError):
                    await organizer.call("CancelTournament")
            await site.advance(round % 12 * 10)
    assert [method.name for method in never_succeeded()] == []
    assert "background work failed" not in site.log.getvalue()
