"""What every store must do."""

import asyncio
from dataclasses import replace

import pytest

from cardhall import v1
from cardhall.match.milliseconds import timestamp
from cardhall.match.record import Occupant, Record
from cardhall.service.store import (
    ApiKey,
    Append,
    Conflict,
    Listing,
    Outage,
    Query,
    Receipt,
    StoredMatch,
    Tag,
    TooManyLive,
    open_store,
)
from cardhall.service.store.tags import tag

RECORD = Record((Occupant("A\0♥", "a", "key", True), Occupant()), "", "creator", {"k": "v"})


@pytest.fixture(params=["sqlite", "postgres"])
async def reopen(request, tmp_path):
    """Opens the store, closing it first if it is open."""
    opened, in_file = [], request.param == "sqlite"
    db = tmp_path / "store.db" if in_file else request.getfixturevalue("postgres_url")

    async def reopen():
        if opened:
            await opened.pop().close()
        opened.append(await open_store(db))
        return opened[0]

    yield reopen
    await opened.pop().close()


@pytest.fixture
async def store(reopen):
    return await reopen()


def listed(match_id, created=0, tags=(), owner="", **facts):
    facts = {"game_id": "junipoak", "status": v1.MATCH_STATUS_RUNNING, **facts}
    summary = v1.Match(match_id=match_id, create_time=timestamp(created), **facts)
    return Listing(summary, replace(RECORD, owner=owner), tags)


def creation(match_id, due=100, **facts):
    return Append(match_id, None, f"<{match_id}>".encode(), 0, 0, 0, due, listed(match_id, **facts))


def step(match_id, after, due=100):
    """These matches have as their digest the number of their entries."""
    count = after + 1
    return Append(match_id, after, str(after).encode(), count, count, 2 * after, due, digest=count)


async def found(store, **query):
    return "".join(it.summary.match_id for it in await store.find(Query(**{"limit": 50, **query})))


async def test_interleaved_appends_come_back_in_order_after_reopening(reopen):
    store = await reopen()
    key = store.signing_key
    await asyncio.gather(*(store.append(creation(name)) for name in "abc"))
    for after in range(3):
        await asyncio.gather(*(store.append(step(name, after, due=after)) for name in "abc"))
    store = await reopen()
    assert await store.load("b") == StoredMatch(b"<b>012", RECORD, 2, 3)
    assert await store.load("z") is await store.describe("z") is None
    summary = (await store.describe("b")).summary
    assert (summary.move_number, summary.sequence) == (3, 4)
    assert (store.signing_key, len(key)) == (key, 32)


async def test_a_lost_race_writes_nothing_and_does_not_spoil_its_group(store):
    for name in "ab":
        await store.append(creation(name))
    loser = replace(step("a", 0), body=b"x", receipt=Receipt(b"id", b"print", "a"))
    group = [step("a", 0), loser, creation("a"), step("z", 0), step("b", 0)]
    results = await asyncio.gather(*map(store.append, group), return_exceptions=True)
    assert [type(it) for it in results] == [type(None), Conflict, Conflict, Conflict, type(None)]
    assert [(await store.load(name)).journal for name in "ab"] == [b"<a>0", b"<b>0"]
    assert await store.receipt(b"id") is None
    assert store.healthy


async def test_changes_appended_together_land_or_fail_each_by_itself(store):
    for name in "abc":
        await store.append(creation(name))
    group = [step("a", 0), step("z", 0), step("b", 1), step("c", 0), step("b", 0)]
    results = await asyncio.gather(*map(store.append, group), return_exceptions=True)
    assert [type(it) for it in results] == [type(None), Conflict, Conflict, type(None), type(None)]
    assert [(await store.load(name)).journal for name in "abc"] == [b"<a>0", b"<b>0", b"<c>0"]


async def test_append_each_gives_every_change_its_own_failure(store):
    for name in "abcde":
        await store.append(creation(name))
    receipt = Receipt(b"id", b"print", "c")
    group = [
        replace(step("a", 1), listed=listed("a")),
        step("b", 0),
        replace(step("c", 0), receipt=receipt),
        step("d", 1),
        step("e", 0),
    ]
    failures = [type(it) for it in await store.append_each(group)]
    assert failures == [Conflict, type(None), type(None), Conflict, type(None)]
    journals = [(await store.load(name)).journal for name in "abcde"]
    assert journals == [b"<a>", b"<b>0", b"<c>0", b"<d>", b"<e>0"]
    assert await store.receipt(b"id") == receipt


async def test_an_append_does_not_land_on_another_history_of_the_same_length(store):
    await store.append(creation("a"))
    await store.append(replace(step("a", 0), digest=-(2**63)))
    with pytest.raises(Conflict):
        await store.append(step("a", 1))
    await store.append(replace(step("a", 1), after=-(2**63)))
    assert await store.load("a") == StoredMatch(b"<a>01", RECORD, 100, 2)


async def test_a_receipt_lands_with_its_change_and_only_once(store):
    receipt = Receipt(b"id", b"print", "a", 1, 2)
    await store.append(replace(creation("a"), receipt=receipt))
    with pytest.raises(Conflict):
        await store.append(replace(creation("b"), receipt=receipt))
    assert (await store.receipt(b"id"), await found(store)) == (receipt, "a")


async def test_a_match_that_is_over_is_never_due_or_extended_and_frees_its_place(store):
    for name, due in [("a", 30), ("b", 10), ("c", 20)]:
        await store.append(creation(name, due))
    assert await store.due(20) == ["b", "c"]
    with pytest.raises(TooManyLive):
        await store.append(replace(creation("d"), most_live=3))
    await store.append(
        replace(step("b", 0, due=None), listed=listed("b", status=v1.MATCH_STATUS_FINISHED))
    )
    with pytest.raises(Conflict):
        await store.append(step("b", 1))
    await store.append(replace(creation("d"), most_live=3))
    assert await store.due(30) == ["c", "a"]
    assert await store.load("b") == StoredMatch(b"<b>0", RECORD, None, 1)


async def test_only_one_match_gets_a_tag_that_it_asks_to_have_alone(store):
    rivals = [replace(creation(it, tags=[Tag(b"t", "")]), only_with_tag=b"t") for it in "abc"]
    results = await asyncio.gather(*map(store.append, rivals[:2]), return_exceptions=True)
    assert [type(it) for it in results] == [type(None), Conflict]
    await store.append(replace(step("a", 0), listed=listed("a")))
    await store.append(rivals[2])
    assert await found(store, tags=[Tag(b"t", "")]) == "c"


async def test_add_all_is_all_or_nothing(store):
    await store.append(creation("a"))
    for names in ("ba", "bb"):
        with pytest.raises(Conflict):
            await store.add_all([creation(name, due=None) for name in names])
    assert await found(store) == "a"
    await store.add_all([creation(name, due=None) for name in "bc"])
    assert (await found(store), await store.due(1000)) == ("cba", ["a"])


@pytest.mark.parametrize("tags", [[], [Tag(b"all", "")]], ids=["by index", "by tag"])
async def test_finding(store, tags):
    every = [Tag(b"all", "")]
    await store.append(
        creation("a", created=1, tags=[*every, Tag(b"x", "key"), Tag(b"x", "other")])
    )
    await store.append(creation("b", created=3, tags=every, game_id="joker-poker", owner="key"))
    await store.append(creation("c", created=3, tags=every, status=v1.MATCH_STATUS_WAITING))
    await store.append(creation("d", created=2, tags=every, private=True, owner="key"))
    await store.append(creation("e", created=4, tags=every, private=True))
    for query, expected in [
        ({}, "cba"),
        ({"owner": "key"}, "cbda"),
        ({"owner": "key", "public": False}, "bd"),
        ({"public": False}, ""),
        ({"everything": True}, "ecbda"),
        ({"game_id": "joker-poker"}, "b"),
        ({"statuses": [v1.MATCH_STATUS_RUNNING]}, "ba"),
        ({"start_time": 2, "end_time": 4, "everything": True}, "cbd"),
        ({"limit": 1}, "c"),
        ({"before": (await store.find(Query(1)))[0].place}, "ba"),
    ]:
        assert await found(store, tags=tags, **query) == expected, query
    for giver, expected in [("key", "a"), (None, "a"), ("", "")]:
        assert await found(store, tags=[*tags, Tag(b"x", giver)]) == expected


async def test_rewriting_and_deleting_touch_one_match(store):
    for name in "ab":
        await store.append(
            replace(
                creation(name, tags=[Tag(b"old", "")]), receipt=Receipt(name.encode(), b"", name)
            )
        )
        await store.append(step(name, 0))
        await store.add_incident(name, v1.Incident(seat=0, disconnection={}), keep=5)
    erased, new = Record((), labels={"k": "v"}, revision=1), tag("label", "k", "v")
    assert await store.rewrite("a", lambda record: Record((), labels={"k": "v"}))
    assert not await store.rewrite("c", lambda record: record)
    await store.delete_ended(["a", "c"])
    assert [await found(store, tags=[Tag(it, "")]) for it in (b"old", new)] == ["b", "a"]
    assert await store.load("a") == StoredMatch(b"<a>0", erased, 100, 1)
    await store.delete("a")
    assert [await store.load("a"), await store.receipt(b"a"), await store.incidents("a")] == [
        None,
        None,
        [],
    ]
    assert (await found(store), await store.due(100), len(await store.incidents("b"))) == (
        "b",
        ["b"],
        1,
    )
    assert (await store.load("b")).journal == b"<b>0"


async def test_incidents_are_capped_for_each_seat_and_kind(store):
    await store.append(creation("a"))
    kept = [v1.Incident(seat=0, disconnection={}), v1.Incident(seat=1, refused_move={})]
    flood = [v1.Incident(seat=0, move_number=n, refused_move={}) for n in range(5)]
    for incident in kept + flood:
        await store.add_incident("a", incident, keep=2)
    assert await store.incidents("a") == kept + flood[-2:]


async def test_beats_are_written_only_when_they_matter(store):
    await store.beat(1, None, always=False)
    assert await store.uptime() == (None, [])
    await store.append(creation("a"))
    await store.beat(9, Outage(2, 9), always=False)
    assert await store.uptime() == (9, [Outage(2, 9)])


async def test_keys(store):
    key = ApiKey("id", "name", b"hash", frozenset(["read", "admin"]), 1)
    await store.save_key(key)
    await store.save_key(replace(key, revoked=2))
    assert await store.keys() == [replace(key, revoked=2)]
