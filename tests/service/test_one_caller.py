"""No request holds the event loop for long. benchmarks/one_caller.py measures the same by time.

Work is counted as function calls in one turn of the loop, which does not depend on the machine.
"""

import asyncio
from types import SimpleNamespace

import grpc
import pytest

from cardhall import v1
from cardhall.cli.extensions import EXTENSIONS
from tests.support.costly_requests import Subjects, cases_of, every_method, send
from tests.support.servers import running_site
from tests.support.turns import counting_calls

# A tenth of the default elements, and so a tenth of the calls that would take about 100 ms.
LIMITS = {"message_elements": 2000, "message_bytes": 2**17}
MOST_CALLS_IN_A_TURN = 40_000


async def busiest_turns(folder, methods, extensions):
    """By case: its status, and the most calls in one turn."""
    async with (
        running_site(folder / "site.db", extensions, limits=LIMITS) as site,
        grpc.aio.insecure_channel(site.address) as channel,
    ):
        key, limits, found = await site.key("admin"), site.server.context.limits, {}
        subjects = Subjects(site.connect(api_key=key), key)
        await subjects.prepare(rounds=2)
        for method in methods:
            async for case in cases_of(method, subjects, channel, limits):
                body = case.body(limits)
                with counting_calls() as counts:
                    status, _ = await send(channel, case, body)
                    await site.settle()
                found[method.name, case.name] = status, max(counts)
        return found


async def test_no_request_of_any_rpc_holds_the_event_loop(tmp_path):
    found = await busiest_turns(tmp_path, every_method(), EXTENSIONS)
    assert {case: calls for case, (_, calls) in found.items() if calls > MOST_CALLS_IN_A_TURN} == {}
    faults = ("INTERNAL", "UNKNOWN", "UNAVAILABLE")
    assert [case for case, (status, _) in found.items() if status in faults] == []
    past = {status for (_, name), (status, _) in found.items() if name.startswith("past ")}
    assert past == {"RESOURCE_EXHAUSTED"}


@pytest.mark.parametrize("in_slices", [False, True])
async def test_a_handler_that_works_through_a_list_at_once_is_caught(tmp_path, in_slices):
    async def list_matches(caller, request):
        for _ in request.filter.statuses:
            for number in range(25):
                abs(number)
            if in_slices:
                await asyncio.sleep(0)
        return v1.ListMatchesResponse()

    async def sweep():
        pass

    handlers = {"MatchService.ListMatches": list_matches}
    planted = [lambda context: SimpleNamespace(handlers=lambda: handlers, sweep=sweep)]
    methods = [method for method in every_method() if method.name == "ListMatches"]
    _, calls = (await busiest_turns(tmp_path, methods, planted))["ListMatches", "filter.statuses"]
    assert (calls <= MOST_CALLS_IN_A_TURN) == in_slices
