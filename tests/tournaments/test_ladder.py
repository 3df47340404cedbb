"""Ladders: joining and leaving, versions, practice, the rate, and a log that stays short."""

import asyncio
import json
from contextlib import AsyncExitStack, aclosing
from pathlib import Path

import pytest

from cardhall import v1
from cardhall.match.log import log_lines
from cardhall.tournaments.api import TournamentService
from cardhall.tournaments.reports.data import as_dict
from cardhall.tournaments.state import ladder as ladder_state
from tests.support.clock import FakeClock
from tests.support.play import refused
from tests.support.servers import running_site
from tests.tournaments.organizer import first_move, organize, play_some


async def open_ladder(site, *names, rate=60, **settings):
    settings = {"deals": None, "ladder": {"matches_per_minute": rate}} | settings
    return await (await organize(site, *names, **settings)).start()


async def history_of(ladder, **fields):
    await ladder.site.settle()
    return list((await ladder.call("ListRatingHistory", **fields)).versions)


@pytest.mark.slow
async def test_an_entrant_joins_late_with_one_token_and_loses_nothing_by_being_away(site):
    ladder = await open_ladder(site)
    await site.advance(5)
    assert (await ladder.get()).status == v1.TOURNAMENT_STATUS_RUNNING
    await ladder.register("ada")
    await play_some(ladder, "ada", 2)
    before = (await ladder.standings())["ada"]
    await site.restart(after=40 * 24 * 60 * 60)
    await site.advance(70)
    assert (await ladder.standings())["ada"] == before
    await play_some(ladder, "ada", 1)
    ada = (await ladder.standings())["ada"]
    assert (before.matches, ada.matches, ada.faults.absences, ada.faults.forfeits) == (2, 3, 0, 0)


@pytest.mark.slow
async def test_each_version_has_its_own_rating_and_history(site):
    ladder = await open_ladder(site, "ada")
    for version, count in [("", 1), ("v2", 2), ("v3", 1), ("v2", 1)]:
        await play_some(ladder, "ada", count, version)
        await site.advance(10)
    standings = await ladder.standings()
    ada, anchor = standings["ada"], standings["greedy"]
    played = [(it.version, it.latest.matches) for it in ada.versions]
    assert played == [("", 1), ("v2", 3), ("v3", 1)]
    assert (ada.version, ada.matches, ada.rating) == ("v2", 3, ada.versions[1].latest.rating)
    assert (anchor.matches, anchor.rating, anchor.low, anchor.high) == (5, 0, 0, 0)
    assert ada.low < ada.rating < ada.high
    bare = (await ladder.call("GetTournament", omit_results=True)).tournament.standings
    assert (bare[ada.entrant].version, bare[ada.entrant].matches) == ("v2", 0)
    history = await history_of(ladder, entrants=[ada.entrant])
    assert [(it.version, it.latest.matches) for it in history] == played
    assert [point.matches for point in history[1].history][-2:] == [2, 3]
    assert history[1].latest.rating == pytest.approx(ada.rating, abs=0.051)
    matches = await ladder.matches(ladder.tokens["ada"])
    assert [it.places[it.seat.seat].version for it in matches] == ["", "v2", "v2", "v3", "v2"]


async def test_versions_are_limited_but_an_old_one_can_always_return(site):
    await site.restart(limits={"entrant_versions": 2, "ladder_versions": 3})
    ladder = await organize(site, "ada", "bob", deals=None, ladder={})

    async def enter(name, version):
        async with ladder.entered(name, version=version):
            pass

    for name, version in [("ada", "1"), ("ada", "2"), ("bob", "1"), ("ada", "1"), ("ada", "")]:
        await enter(name, version)
    for name, version, limit in [
        ("ada", "3", "entrant_versions"),
        ("bob", "2", "ladder_versions"),
        ("bob", "x" * 101, "name_length"),
    ]:
        with refused("RESOURCE_EXHAUSTED", "LIMIT_EXCEEDED", limit):
            await enter(name, version)


@pytest.mark.slow
async def test_it_deals_at_the_owners_rate_and_does_not_make_up_for_a_pause_or_an_outage(site):
    ladder = await open_ladder(site, "random", rate=30)

    async def dealt_in(seconds):
        before = len(await ladder.matches())
        await site.advance(seconds)
        return len(await ladder.matches()) - before

    assert await dealt_in(10) == 5
    await ladder.call("SetLadderRate", matches_per_minute=120)
    await site.advance(1)
    assert await dealt_in(3) == 6
    await ladder.call("PauseTournament")
    assert await dealt_in(20) == 0
    await ladder.call("ResumeTournament")
    assert await dealt_in(1) == 2
    before = len(await ladder.matches())
    await site.restart(after=3600)
    await site.advance(1)
    assert 2 <= len(await ladder.matches()) - before <= 7


async def test_practice_is_unrated_and_reaches_the_connected_bot_only_if_asked(site):
    ladder = await organize(site, "ada", deals=None, ladder={}, seat_count=3)
    token = ladder.tokens["ada"]
    async with ladder.entered("ada") as news:
        seats = await site.client.start_practice(token, ["random", "greedy"])
        terms = {"on_stream": True, "request_id": "x" * 16}
        sent, retried = [await ladder.call("StartPracticeMatch", token, **terms) for _ in range(2)]
        assert list((await anext(news)).seats) == list(sent.seats) == list(retried.seats)
        match = await site.client.get_match(seats[0])
        assert [seat.bot for seat in match.seats if seat.bot] == ["random", "greedy"]
        for _ in range(2):
            await site.client.start_practice(token)
        with refused("RESOURCE_EXHAUSTED", "LIMIT_EXCEEDED", "4 practice matches"):
            await site.client.start_practice(token)
        await site.client.play_many(first_move, await ladder.seats_of("ada"))
    listed = [(it.practice, it.status) for it in await ladder.matches()]
    assert listed == [(True, v1.MATCH_STATUS_FINISHED)] * 4
    assert [it.matches for it in (await ladder.get()).standings] == [0, 0]
    for bots, cause in [(["nobody"], "there is no bot"), (["random"] * 3, "each opponent")]:
        with refused("INVALID_ARGUMENT", "BAD_REQUEST", cause):
            await site.client.start_practice(token, bots)


async def test_who_may_make_the_ladders_calls(site):
    owner, stranger = await site.key("create"), await site.key("create", "read")
    ladder = await open_ladder(site, "ada", key=owner)
    hidden = await open_ladder(site, "bob", key=owner, private=True)
    ada = ladder.tokens["ada"]
    for token in (stranger, ada, hidden.token):
        with refused("PERMISSION_DENIED", "NOT_ALLOWED"):
            await ladder.call("SetLadderRate", token, matches_per_minute=1)
    for token in (stranger, owner, ladder.token, hidden.tokens["bob"]):
        with refused("PERMISSION_DENIED", "NOT_ALLOWED"):
            await ladder.call("StartPracticeMatch", token)
    for token in (stranger, ada):
        await ladder.call("ListRatingHistory", token)
        with refused("NOT_FOUND", "UNKNOWN_TOURNAMENT"):
            await hidden.call("ListRatingHistory", token)
    with refused("INVALID_ARGUMENT", "BAD_REQUEST", "not a ladder"):
        await (await organize(site, key=owner)).call("ListRatingHistory")


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"deals": 5}, "deals"),
        ({"duplicate": True}, "duplicate"),
        ({"ladder": {"matches_per_minute": 0}}, "matches_per_minute"),
        ({"ladder": {"anchor": "nobody"}}, "nobody"),
    ],
)
async def test_settings_that_a_ladder_cannot_follow_are_refused(site, settings, named):
    with refused("INVALID_ARGUMENT", "BAD_REQUEST", named):
        await open_ladder(site, **settings)


async def test_the_disqualified_are_dealt_nothing_until_they_are_reinstated(site):
    ladder = await open_ladder(site, "random")
    await ladder.call("ReportFault", entrant=1, reason="cheated", disqualify=True)
    count = len(await ladder.matches())
    await site.advance(3)
    assert len(await ladder.matches()) == count
    await ladder.call("ReplayForfeits")
    await site.advance(1)
    assert len(await ladder.matches()) > count


@pytest.fixture
def short_memory(monkeypatch):
    monkeypatch.setattr(ladder_state, "MATCHES_KEPT", 3)
    monkeypatch.setattr(ladder_state, "ENTRIES_BETWEEN_SNAPSHOTS", 4)


@pytest.fixture(params=["sqlite", "postgres"])
async def either_site(request, tmp_path):
    is_file = request.param == "sqlite"
    db = tmp_path / "site.db" if is_file else request.getfixturevalue("postgres_url")
    async with running_site(db, [TournamentService]) as site:
        yield site


@pytest.mark.slow
async def test_a_snapshot_replaces_the_log_and_loses_nothing(either_site, short_memory):
    site = either_site
    ladder = await open_ladder(site, "ada", "bob", "random")
    ladder.tokens["ada"] = (await ladder.call("ReissueEntrantToken", entrant=1)).entrant.token
    await ladder.call("ReportFault", entrant=2, reason="cheated", disqualify=True)
    await ladder.call("SetLadderRate", matches_per_minute=50)
    await play_some(ladder, "ada", 2, "v2")
    practice = await site.client.start_practice(ladder.tokens["ada"])
    await site.advance(8)
    await ladder.call("PauseTournament")

    async def everything():
        own = await ladder.call("ListTournamentMatches", ladder.tokens["ada"])
        listed = await ladder.call("ListTournamentMatches")
        return await ladder.get(), own, listed, await history_of(ladder)

    await site.settle()
    before = await everything()
    bodies = (await site.store.tournaments.load(ladder.id, 0)).bodies
    assert [row[0] for row in json.loads(bodies[0])[:2]] == ["Created", "LadderSaved"]
    assert len(bodies) < before[0].ended_count
    assert len(before[2].matches) == 3 + len(practice)
    await site.restart()
    assert await everything() == before

    await ladder.call("CancelTournament")
    await site.settle()
    assert (await site.client.get_match(practice[0])).status == v1.MATCH_STATUS_ABORTED
    assert len(await ladder.logs()) == before[0].ended_count + 1
    request = v1.DeleteTournamentRequest(tournament_id=ladder.id)
    await site.admin.call(site.admin.tournaments.DeleteTournament, request)
    assert [it async for it in site.client.list_matches()] == []


async def test_two_servers_share_one_rate_and_one_ladder(postgres_url, short_memory):
    async with AsyncExitStack() as stack:
        clock = FakeClock()
        sites = [running_site(postgres_url, [TournamentService], clock) for _ in range(2)]
        a, b = [await stack.enter_async_context(it) for it in sites]
        ladder = await open_ladder(a, "random")

        async def settle():
            for site in (a, b, a, b):
                await site.settle()

        await clock.advance(12, settle)
        await ladder.call("PauseTournament")
        async with aclosing(b.client.watch_tournament(ladder.token)) as news:
            while (await anext(news)).running_count:
                await clock.advance(1, settle)
        await settle()
        one, other = await asyncio.gather(*(it.client.get_tournament(ladder.id) for it in (a, b)))
        assert one == other
        assert 11 <= one.ended_count == len(await ladder.logs()) <= 13
        await a.stop()
        ladder.site = b
        await ladder.call("ResumeTournament")
        await b.advance(3)
        assert (await ladder.get()).ended_count >= one.ended_count + 3


@pytest.mark.slow
async def test_its_exported_logs_give_the_same_ratings(site, run):
    ladder = await open_ladder(site, "ada", "random", "random 2", seat_count=3)
    for version in ("v1", "v2"):
        await play_some(ladder, "ada", 2, version)
    await site.client.play_many(first_move, await site.client.start_practice(ladder.tokens["ada"]))
    await site.advance(5)
    await ladder.call("CancelTournament")
    lines = [line for log in await ladder.logs() for line in log_lines(log)]
    await asyncio.to_thread(Path("ladder.jsonl").write_text, "".join(lines))
    rated = await asyncio.to_thread(run, "rate", "ladder.jsonl", "--json", "--jobs", 1)

    def figures(result):
        keys = "rating", "low", "high", "adjusted", "matches", "version", "versions"
        return {it["name"]: [it[key] for key in keys] for it in result["standings"]}

    assert figures(rated.json) == figures(as_dict(await ladder.get()))
    assert "1 played for practice" in rated.err
