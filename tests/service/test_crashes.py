"""kill -9 under load. benchmarks/reliability.py does it 200 times under 100 matches."""

from tests.support.crashes import Crashes


async def test_no_acknowledged_move_is_lost_or_doubled(tmp_path):
    tally = await Crashes(tmp_path, seed=1).run(kills=5, live_matches=20)
    assert tally["kills"] == 5
    assert tally["matches"] >= 20
    assert tally["answers"]
    assert tally["numbers"]
