"""Ways to game a contest, each of which must gain nothing over honest play."""

from datetime import timedelta
from itertools import combinations

import pytest

from cardhall import v1
from cardhall.match.milliseconds import DAY, timestamp
from cardhall.match.refusals import Refusal
from cardhall.tournaments.reports import data, page, wording
from tests.tournaments.organizer import first_move, organize
from tests.tournaments.simulated_ladder import Bot, SimulatedLadder

# In a ladder.


def test_a_new_version_after_each_loss_wins_no_place():
    ladder = SimulatedLadder(ada=Bot(50), cheat=Bot(-97))

    def try_until_three_wins():
        for number in range(1000):
            ladder.time += DAY  # It waits out the ration.
            ladder.enter("cheat", f"v{number}")
            while True:
                ladder.run(1)
                cheat = ladder.standings()["cheat"]
                if cheat.version == f"v{number}" and cheat.score < 1:
                    break
                if cheat.version == f"v{number}" and cheat.matches == 3:
                    return

    try_until_three_wins()
    ladder.leave("cheat")
    ladder.run(150)
    standings = ladder.standings()
    assert standings["cheat"].rating > standings["ada"].rating
    assert list(standings)[-1] == "cheat"
    assert [it.matches_needed > 0 for it in standings.values()] == [False, False, True]
    assert not list(standings.values())[1].HasField("beats_next")


def test_new_versions_are_rationed_and_each_needs_more_matches():
    ladder = SimulatedLadder(cheat=Bot())
    for number in range(10):
        ladder.enter("cheat", f"v{number}")
        ladder.run(3)
    with pytest.raises(Refusal, match="another version in 1440 minutes"):
        ladder.enter("cheat", "v10")
    ladder.enter("cheat", "v0")
    ladder.time += DAY
    ladder.enter("cheat", "v10")
    cheat = ladder.standings()["cheat"]
    assert cheat.matches + cheat.matches_needed == 280


def test_matches_thrown_under_a_throwaway_version_gain_nothing():
    ladder = SimulatedLadder(friend=Bot(), thrower=Bot(), ada=Bot())
    ladder.run(200)
    ladder.leave("ada")
    ladder.run(2)
    ladder.bots["thrower"].throws_to = "friend"
    ladder.enter("thrower", "throwaway")
    ladder.run(400)
    ladder.bots["thrower"].throws_to = ""
    ladder.enter("thrower")
    ladder.run(20)
    rated = ladder.standings()
    assert rated["friend"].score > 0.6

    # The same ladder, had the throwaway never played.
    throwaway, state = len(ladder.state.versions) - 1, ladder.state
    honest = SimulatedLadder(friend=Bot(), thrower=Bot(), ada=Bot())
    for match in state.matches_from(0):
        if match.result and throwaway not in match.versions:
            honest.record(match.versions, match.result.ranks)
    for name, standing in honest.standings().items():
        assert rated[name].rating == standing.rating


def test_a_night_of_thrown_matches_weighs_no_more_than_one_opponent():
    field = {name: Bot() for name in ("friend", "thrower", *"abcdefg")}
    ladder = SimulatedLadder(**field)
    for pair in combinations(range(len(ladder.names)), 2):
        for number in range(30):
            ladder.record(pair, [1, 2] if number % 2 else [2, 1])
    for _ in range(2000):
        ladder.record([1, 2], [1, 2])
    friend = ladder.standings()["friend"]
    assert friend.score > 0.9
    assert friend.low < 0 < friend.rating < 40


def results_a_minute(slow, minutes=16):
    """Of three honest bots, beside a fourth whose fair share of their time is a quarter."""
    ladder = SimulatedLadder(a=Bot(), b=Bot(), c=Bot(), slow=slow)
    for bot in "abc":
        ladder.bots[bot].seconds = 2
    ladder.run(minutes * 60)
    return sum(ladder.standings()[bot].matches for bot in "abc") / minutes


def test_a_slow_bot_with_a_large_capacity_holds_only_its_share_of_the_others_tables():
    honest = results_a_minute(Bot(seconds=2))
    assert results_a_minute(Bot(capacity=64, seconds=900)) > 0.7 * honest


def test_nobody_waits_for_an_even_opponent_that_keeps_itself_busy():
    ladder = SimulatedLadder(ada=Bot(600), slow=Bot(600))
    ladder.run(300)
    ladder.leave("ada")
    ladder.run(2)
    ladder.bots["slow"].seconds = 120
    ladder.run(15)
    ladder.enter("ada")
    before = ladder.standings()["ada"].matches
    ladder.run(60)
    assert ladder.standings()["ada"].matches - before >= 55


def test_built_in_bots_give_way_and_then_stop_playing_each_other():
    ladder = SimulatedLadder(random=Bot(-200), search=Bot(100), ada=Bot())
    ladder.run(50)
    assert len(ladder.state.running_of[3]) + ladder.standings()["ada"].matches == 50
    ladder.leave("ada")
    ladder.run(250)
    dealt = ladder.state.dealt_count
    ladder.run(100)
    assert ladder.state.dealt_count == dealt < 250
    assert [it.name for it in ladder.standings().values() if it.matches_needed] == ["ada"]


# On a server. The tactician gives up, or stalls, in every other match.


async def play_half(organizer, count, in_the_others):
    """Gives the seats in which it used the tactic."""
    seats = []
    while len(seats) < count:
        await organizer.site.advance(1)
        seats = await organizer.seats_of("ada")
    await organizer.call("PauseTournament")
    await organizer.site.client.play_many(first_move, seats[1::2])
    for seat in seats[::2]:
        await in_the_others(seat)
    return seats[::2]


async def stall(seat):
    pass


async def test_a_resignation_is_a_loss_in_every_figure_and_is_not_forgiven(site):
    organizer = await (await organize(site, "ada", "greedy", deals=6)).start()
    async with organizer.entered("ada", capacity=6):
        await play_half(organizer, 6, site.client.resign)
    before = await organizer.get()
    assert (await organizer.call("ReplayForfeits")).match_count == 0
    assert (await organizer.call("ReplayForfeits", entrants=[0])).match_count == 0
    ada = (await organizer.standings())["ada"]
    assert (ada.matches, ada.faults.forfeits, ada.meetings[0].losses >= 3) == (6, 3, True)
    assert not ada.HasField("clean")
    reports = (
        data.as_json(before),
        data.as_csv(before),
        page.as_html(before),
        *wording.columns(before),
    )
    assert not any("clean" in report.lower() for report in reports)


async def test_stalling_until_an_outage_has_the_wins_since_then_replayed_too(site):
    organizer = await (await organize(site, "ada", "greedy", deals=6)).start()
    async with organizer.entered("ada", capacity=6):
        await play_half(organizer, 6, stall)
        await site.advance(5)
        start = timestamp(site.clock.now()) - timedelta(seconds=1)
        assert (await organizer.call("ReplayForfeits", outage_start_time=start)).match_count == 6


@pytest.mark.parametrize("terms", [{"deals": None, "ladder": {}}, {"deals": 9}], ids=str)
async def test_stalling_until_the_owner_cancels_loses_those_matches(site, terms):
    organizer = await (await organize(site, "ada", "greedy", **terms)).start()
    async with organizer.entered("ada", capacity=4):
        await site.advance(0 if terms["deals"] else 2)
        stalled = await play_half(organizer, 4, stall)
        await organizer.call("CancelTournament")
    await site.restart()
    assert wording.status_of(await organizer.get()) == "closing"
    await site.advance(125)
    tournament, ada = await organizer.get(), (await organizer.standings())["ada"]
    assert (tournament.status, tournament.running_count) == (v1.TOURNAMENT_STATUS_CANCELLED, 0)
    assert (ada.matches, ada.faults.forfeits) == (4, len(stalled))
