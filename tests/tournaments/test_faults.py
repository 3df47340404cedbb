"""Bots that hang, cheat or never come, and putting things right afterwards."""

import asyncio
from datetime import timedelta

import pytest

from cardhall import v1
from cardhall.match.log import verify
from cardhall.match.milliseconds import timestamp
from tests.support.play import refused, timing
from tests.tournaments.organizer import first_move, organize

FINISHED = v1.TOURNAMENT_STATUS_FINISHED
Forfeit = v1.SeatForfeited


def illegal_move(turn):
    return 999


async def test_a_bot_that_hangs_loses_by_the_clock(site):
    clock = timing(move_limit=5, max_timeouts=2)
    organizer = await (await organize(site, "ada", "random", timing=clock)).start()
    async with organizer.entered("ada"):
        await site.advance(21)
    ada = (await organizer.standings())["ada"]
    assert (ada.matches, ada.score, ada.faults.timeouts, ada.faults.forfeits) == (2, 0, 4, 2)
    assert (await organizer.get()).status == FINISHED


async def test_illegal_moves_use_up_a_budget_and_their_reasons_can_be_fetched(site, caplog):
    organizer = await (await organize(site, "ada", "random", max_errors=2)).start()
    await organizer.play("ada", illegal_move)
    ada = (await organizer.standings())["ada"]
    assert (ada.score, ada.faults.errors, ada.faults.forfeits) == (0, 4, 2)
    assert "there is no legal move 999" in caplog.text

    match, _ = await organizer.matches(organizer.tokens["ada"], faults_only=True)
    assert match.places[match.seat.seat].forfeit == Forfeit.REASON_ERRORS
    listed = await site.client.call(
        site.client.logs.ListIncidents, v1.ListIncidentsRequest(), match.seat.token
    )
    assert [it.refused_move.reason for it in listed.incidents[:2]] == ["ILLEGAL_MOVE"] * 2
    assert len(await organizer.logs()) == 2


async def test_one_slip_is_asked_for_again_and_costs_no_match(site):
    organizer = await (await organize(site, "ada", "random", deals=1)).start()
    asked = []

    def bot(turn):
        asked.append(turn)
        return 999 if len(asked) == 1 else 0

    await organizer.play("ada", bot)
    assert asked[1].legal_moves == asked[0].legal_moves
    assert (bool(asked[0].events), bool(asked[1].events)) == (True, False)
    faults = (await organizer.standings())["ada"].faults
    assert (faults.errors, faults.forfeits) == (1, 0)


async def test_a_bot_that_never_connects_forfeits_at_the_deadline(site):
    organizer = await (await organize(site, "ada", "bob", "greedy")).start()
    await site.advance(59)
    assert await organizer.matches() == []
    await site.advance(1)
    standings = await organizer.standings()
    assert [it.score for it in standings.values()] == [1, 0.25, 0.25]
    assert (standings["greedy"].faults.absences, standings["ada"].faults.absences) == (0, 4)
    assert {it.match_id for it in await organizer.matches()} == {""}


async def test_at_a_larger_table_the_others_play_on_without_the_absent(site):
    organizer = await organize(site, "ada", "greedy", "random", seat_count=3)
    await organizer.start()
    await site.advance(62)
    assert (await organizer.get()).status == FINISHED
    logs = await organizer.logs()
    assert len(logs) == 2
    for log in logs:
        seat = [it.name for it in log.notes.occupants].index("ada")
        [forfeit] = [entry.forfeit for entry in log.entries if entry.HasField("forfeit")]
        assert forfeit == Forfeit(seat=seat, reason=Forfeit.REASON_ABSENT)
        assert verify(log).outcome.ranks[seat] == 3


async def test_entrants_who_are_both_absent_share_the_last_place(site):
    organizer = await organize(site, "ada", "bob", "greedy", "random", seat_count=4, deals=1)
    await organizer.start()
    await site.advance(62)
    [log] = await organizer.logs()
    ranks = dict(
        zip([it.name for it in log.notes.occupants], verify(log).outcome.ranks, strict=True)
    )
    assert (ranks["ada"], ranks["bob"]) == (3, 3)


@pytest.mark.slow
async def test_a_latecomer_loses_nothing_while_the_others_have_matches_to_play(site):
    clock = timing(move_limit=1000)
    organizer = await (await organize(site, "ada", "bob", "greedy", timing=clock)).start()
    async with organizer.entered("ada"):
        await site.advance(100)
    await asyncio.gather(organizer.play("bob"), organizer.play("ada"))
    assert [it.faults.absences for it in (await organizer.standings()).values()] == [0, 0, 0]


async def test_an_outage_is_replayed_with_new_cards_even_after_the_end(site):
    organizer = await (await organize(site, "ada", "greedy", deals=3)).start()
    start = timestamp(site.clock.now())
    async with organizer.entered("ada"):
        for seconds in (2, 30, 0):  # The second match is lost on time.
            seats = await organizer.seats_of("ada")
            await site.advance(seconds)
            await site.client.play_many(first_move, seats if seconds < 30 else [])
    old_seeds = {log.header.secret.seed for log in await organizer.logs()}
    outage = {"outage_start_time": start + timedelta(seconds=5)}
    with refused("INVALID_ARGUMENT", "BAD_REQUEST", "before the outage's end"):
        await organizer.call("ReplayForfeits", outage_end_time=start, **outage)
    outage["outage_end_time"] = start + timedelta(seconds=25)

    assert (await organizer.call("ReplayForfeits")).match_count == 0
    assert (await organizer.call("ReplayForfeits", entrants=[1], **outage)).match_count == 0
    for _ in range(2):
        replayed = await organizer.call("ReplayForfeits", request_id="x" * 16, **outage)
        assert replayed.match_count == 1
    tournament = await organizer.get()
    assert (tournament.status, tournament.ended_count) == (v1.TOURNAMENT_STATUS_RUNNING, 2)
    [match_id] = await organizer.play("ada")
    assert (await site.client.get_log(match_id)).header.secret.seed not in old_seeds
    ada = (await organizer.standings())["ada"]
    assert (ada.matches, ada.faults.forfeits) == (3, 0)
    voided = [match.status == v1.MATCH_STATUS_ABORTED for match in await organizer.matches()]
    assert voided == [False, True, False, False]


async def test_too_many_forfeits_disqualify_alike_at_any_concurrency(site):
    def fails_in_seat_1(turn):
        return 999 if turn.seat else 0

    for capacity in (1, 8):
        organizer = await organize(site, "ada", "random", deals=8, max_forfeits=2)
        await organizer.start()
        await organizer.play("ada", fails_in_seat_1, capacity=capacity)
        tournament = await organizer.get()
        ada = tournament.standings[-1]
        assert (ada.name, ada.disqualified, ada.score, ada.matches) == ("ada", True, 0, 8)
        assert tournament.status == FINISHED
        await organizer.call("ReplayForfeits")
        ada = (await organizer.standings())["ada"]
        assert (ada.disqualified, ada.faults.absences) == (False, 0)
        assert capacity > 1 or ada.faults.forfeits == 2  # They came before the disqualification.


async def test_the_owner_can_disqualify_in_mid_match_and_take_it_back(site):
    organizer = await (await organize(site, "ada", "bob", deals=3)).start()
    async with organizer.entered("ada") as news, organizer.entered("bob"):
        await organizer.call("ReportFault", entrant=0, reason="crashed", disqualify=True)
        assert [it async for it in news][-1].disqualified
        await site.client.play_many(first_move, await organizer.seats_of("bob"))
    forfeits = [place.forfeit for it in await organizer.matches() for place in it.places]
    assert sorted(forfeits) == [0] * 3 + [Forfeit.REASON_DISQUALIFIED] * 3

    async def told(token):
        listed = await organizer.call("ListTournamentMatches", token)
        return [fault.reason for fault in listed.reported_faults]

    assert await told(organizer.tokens["ada"]) == await told(organizer.token) == ["crashed"]
    assert await told(organizer.tokens["bob"]) == []
    assert (await organizer.call("ReplayForfeits")).match_count == 3
    assert [len(it) for it in await asyncio.gather(*map(organizer.play, ["ada", "bob"]))] == [3, 3]


async def test_an_sprt_gives_no_verdict_when_a_bot_is_disqualified(site):
    organizer = await (await organize(site, "greedy", "ada", sprt={}, deals=999)).start()
    await organizer.call("ReportFault", entrant=1, reason="crashed", disqualify=True)
    tournament = await organizer.get()
    assert (tournament.status, tournament.sprt.verdict) == (FINISHED, 0)
