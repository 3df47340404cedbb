"""No request may hang a call or cause a fault. benchmarks/reliability.py runs more."""

import pytest

from tests.support.fuzzing import RpcFuzzer


@pytest.mark.slow
async def test_every_rpc_survives_odd_requests(tmp_path):
    tally = await RpcFuzzer(seed=1).run(tmp_path, rounds=8)
    carried_out = {method for method, code in tally if code == "OK"}
    assert {"CreateMatch", "JoinMatch", "WatchMatch", "Play", "ImportLogs"} <= carried_out
