"""What every store must do for tournaments."""

import asyncio
from dataclasses import replace

import pytest

from cardhall import v1
from cardhall.match.milliseconds import timestamp
from cardhall.match.record import Record
from cardhall.service.store import (
    Append,
    Attendance,
    Conflict,
    Listing,
    NewTournament,
    Query,
    Receipt,
    TooManyLive,
    TournamentAppend,
    digest_after,
)
from tests.store.test_contract import reopen, store  # noqa: F401

# ruff: noqa: F811
FIRST = digest_after(0, [b"first"])
RECEIPT = Receipt(b"id", b"print", "t")


def summary(tournament_id="t", time=1, private=False, **facts):
    settings = {"private": private}
    return v1.Tournament(
        tournament_id=tournament_id, settings=settings, create_time=timestamp(time), **facts
    )


def new(tournament_id="t", owner="", most_live=9, receipt=None, **facts):
    listed = summary(tournament_id, **facts)
    return NewTournament(listed, b"first", 50, owner, "creator", most_live, receipt)


async def bodies(store, tournament_id, after):
    stored = await store.tournaments.load(tournament_id, after)
    return stored and stored.bodies


def match(match_id, due=5):
    listed = Listing(v1.Match(match_id=match_id), Record((), creator="creator"))
    return Append(match_id, None, b"log", 1, 0, 1, due, listed)


async def test_commits_come_back_in_order_after_reopening(store, reopen):
    await store.tournaments.create(new())
    await store.tournaments.append(TournamentAppend(summary(), FIRST, b"second", 50))
    store = await reopen()
    assert await bodies(store, "t", 0) == [b"first", b"second"]
    assert await bodies(store, "t", 1) == [b"second"]
    assert await bodies(store, "t", 2) == []
    assert await bodies(store, "other", 0) is None
    with pytest.raises(Conflict):
        await store.tournaments.create(new())


async def test_of_racing_appends_one_lands_with_its_matches(store):
    await store.tournaments.create(new())
    changes = [TournamentAppend(summary(), FIRST, it.encode(), 0, [match(it)]) for it in "abc"]
    errors = await asyncio.gather(*map(store.tournaments.append, changes), return_exceptions=True)
    [winner] = [name for name, error in zip("abc", errors, strict=True) if error is None]
    assert sum(isinstance(error, Conflict) for error in errors) == 2
    assert await bodies(store, "t", 1) == [winner.encode()]
    assert [name for name in "abc" if await store.describe(name)] == [winner]


@pytest.mark.parametrize(
    ("fault", "error"),
    [
        ({"matches": [match("a"), match("old")]}, Conflict),
        ({"receipt": RECEIPT}, Conflict),
        ({"most_live": 2, "matches": [match("a"), match("b")]}, TooManyLive),
    ],
)
async def test_an_append_that_is_refused_writes_nothing(store, fault, error):
    await store.tournaments.create(new(receipt=RECEIPT))
    await store.append(match("old"))
    change = TournamentAppend(summary(), FIRST, b"second", None, [match("a")])
    with pytest.raises(error):
        await store.tournaments.append(replace(change, **fault))
    assert await bodies(store, "t", 1) == []
    assert await store.describe("a") is None
    assert await store.tournaments.due(50) == ["t"]
    assert await store.receipt(b"id") == RECEIPT


async def test_only_what_is_unfinished_counts_against_limits(store):
    tournaments = store.tournaments
    await tournaments.create(new("t", most_live=1))
    with pytest.raises(TooManyLive):
        await tournaments.create(new("u", most_live=1))
    matches = [match("live"), match("over", due=None)]
    await tournaments.append(TournamentAppend(summary(), FIRST, b"x", None, matches, most_live=1))
    assert (await tournaments.live_matches("creator"), await tournaments.live_matches("")) == (1, 0)
    await tournaments.create(new("u", most_live=1))
    assert (await tournaments.due(49), await tournaments.due(50)) == ([], ["u"])


async def test_an_empty_append_changes_only_the_listing(store):
    await store.tournaments.create(new())
    await store.tournaments.append(TournamentAppend(summary(round=3), FIRST, b"", 7))
    assert await bodies(store, "t", 0) == [b"first"]
    assert [it for it, _ in await store.tournaments.find(Query(9))] == [summary(round=3)]
    assert await store.tournaments.due(7) == ["t"]


async def test_listing_is_newest_first_by_page_and_audience(store):
    await store.tournaments.create(new("a", time=3))
    await store.tournaments.create(new("b", time=1, private=True, owner="key"))
    await store.tournaments.create(new("c", time=2, private=True))

    async def found(limit=9, **query):
        page = await store.tournaments.find(Query(limit, **query))
        return "".join(it.tournament_id for it, _ in page)

    assert await found(everything=True) == "acb"
    assert [await found(), await found(owner="key"), await found(public=False)] == ["a", "ab", ""]
    [(_, place)] = await store.tournaments.find(Query(1, everything=True))
    assert await found(1, everything=True, before=place) == "c"


async def test_a_replaced_stream_cannot_renew_or_end_the_lease(store):
    tournaments = store.tournaments
    await tournaments.create(new())
    await tournaments.attend("t", Attendance(0, "old", 1, False, 10))
    await tournaments.attend("t", Attendance(0, "new", 4, True, 20))
    await tournaments.renew("t", ["old"], 0)
    assert await tournaments.attendance("t") == [Attendance(0, "new", 4, True, 20)]
    await tournaments.renew("t", ["new"], 30)
    assert [each.until for each in await tournaments.attendance("t")] == [30]


async def test_deleting_takes_all_of_one_tournament_and_nothing_else(store):
    tournaments = store.tournaments
    await tournaments.create(new("u"))
    await tournaments.create(new(receipt=RECEIPT))
    await tournaments.append(TournamentAppend(summary(), FIRST, b"x", None, [match("a")]))
    await tournaments.attend("t", Attendance(0, "stream", 1, False, 10))
    await tournaments.delete("t")
    assert (await bodies(store, "t", 0), await store.receipt(b"id")) == (None, None)
    assert await store.describe("a")
    assert await tournaments.attendance("t") == []
    await tournaments.create(new())
    assert [await bodies(store, it, 0) for it in "tu"] == [[b"first"]] * 2


async def test_a_snapshot_replaces_the_commits_before_it(store):
    await store.tournaments.create(new())
    snapshot = TournamentAppend(summary(), FIRST, b"all", 0, is_snapshot=True)
    await store.tournaments.append(snapshot)
    await store.tournaments.append(TournamentAppend(summary(), snapshot.digest, b"more", 0))
    left = [b"all", b"more"]
    assert await store.tournaments.load("t", 0) == (left, 3, digest_after(0, left))
    assert await bodies(store, "t", 2) == [b"more"]
