from tests.support.cluster_faults import ClusterFaults


async def test_killed_and_frozen_servers_and_a_database_restart_lose_nothing(postgres, tmp_path):
    tally = await ClusterFaults(postgres, tmp_path, seed=1).run(rounds=1, live_matches=12)
    assert (tally["kill"], tally["freeze"], tally["restart_postgres"]) == (1, 1, 1)
    assert all(
        tally[it]
        for it in ("calls to another server", "timeouts", "answers", "numbers", "tournaments")
    )
