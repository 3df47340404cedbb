"""Stepping through stored matches and opened files, and sharing the server while doing so."""

import asyncio
import gzip
import io
import json

import pytest

from cardhall import v1
from cardhall.match.log import LogError, positions_of, read_logs, verify
from cardhall.match.record import Record
from cardhall.match.replay import paced
from cardhall.match.updates.at_move import PositionAtMove
from cardhall.match.updates.encoding import ALL_CARDS
from cardhall.service.access.callers import Caller
from cardhall.service.api.resources.shared_cache import SharedCache
from cardhall.workers import pool as workers
from cardhall.workers.fair_slots import FairSlots, RestingSlots
from tests.support.clock import FakeClock
from tests.support.play import new_match, refused
from tests.write_golden import EVERY_ENTRY, golden_log

POKER = golden_log("joker-poker").read_bytes()


async def open_file(client, file):
    return await client.call(client.logs.OpenLogFile, v1.OpenLogFileRequest(file=file))


async def step(client, log_id, **vantage):
    request = v1.ReplayLogRequest(log_id=log_id, vantage=vantage)
    return await client.call(client.logs.ReplayLog, request)


def replayed_from_the_start(log, move_number):
    first, *rest = positions_of(log)
    found = PositionAtMove(first, move_number)
    for position in rest:
        found.wants(position)
    return found.update(ALL_CARDS, Record.of_names(log.notes, log.header.seat_count))


@pytest.mark.slow
async def test_an_opened_file_is_stepped_through_without_another_upload(site):
    await site.restart(limits={"uploads_per_minute": 1})
    file = EVERY_ENTRY.read_bytes() + golden_log("five-crowns-melds").read_bytes()
    listed = (await open_file(site.client, gzip.compress(file.decode().encode("utf-16")))).matches
    for log, item in zip(read_logs(io.BytesIO(file)), listed, strict=True):
        final = verify(log)
        assert (item.match.digest, item.error) == (final.digest.hex(), "")
        for number in range(final.move_number, -1, -1):
            shown = await step(site.client, item.log_id, move_number=number, all_cards=True)
            assert shown.update == replayed_from_the_start(log, number)
        assert shown.match == item.match
        assert (await step(site.client, item.log_id)).update.outcome == final.outcome
    with refused("OUT_OF_RANGE", "BEYOND_END"):
        await step(site.client, item.log_id, move_number=final.move_number + 1)
    with refused("INVALID_ARGUMENT", "BAD_REQUEST", "seat must be"):
        await step(site.client, item.log_id, seat=9)


@pytest.mark.slow
async def test_a_damaged_match_spoils_no_other(site):
    lines = POKER.splitlines(keepends=True)
    gap, bad_header = b"".join(lines[:7] + lines[8:]), b'{"header": oops}\n'
    file = POKER + gap + POKER + bad_header + POKER
    listed = (await open_file(site.client, file)).matches
    with pytest.raises(LogError) as unreadable:
        list(read_logs(io.BytesIO(file)))
    assert [(bool(it.log_id), it.entry) for it in listed] == [
        (True, 0),
        (False, 7),
        (True, 0),
        (False, 0),
        (True, 0),
    ]
    assert "entry 7: it is missing" in listed[1].error
    assert listed[3].error == str(unreadable.value)
    assert (await step(site.client, listed[2].log_id)).update.HasField("outcome")
    (empty,) = (await open_file(site.client, b"")).matches
    assert empty.error == "the file holds no matches"


@pytest.mark.slow
async def test_one_match_of_an_opened_file_gives_its_log_and_can_be_imported(site):
    client, (log,) = site.client, read_logs(io.BytesIO(POKER))
    _, item, _ = (
        await open_file(client, golden_log("junipoak").read_bytes() + POKER + b"?")
    ).matches
    (sent,) = [
        it async for it in client.stream(client.logs.GetLog, v1.GetLogRequest(log_id=item.log_id))
    ]
    assert sent.log == log
    answer = await client.call(client.logs.ImportLogs, v1.ImportLogsRequest(log_id=item.log_id))
    assert answer.imported_match_ids == [item.match_id]
    log.notes.imported = True
    assert await client.get_log(item.match_id) == log


@pytest.mark.slow
async def test_a_name_past_the_limit_is_cut_and_the_match_still_opens(site):
    file = POKER.replace(b'"player 0"', json.dumps("x" * 500).encode())
    (item,) = (await open_file(site.client, file)).matches
    assert item.match.seats[0].name == "x" * 100


@pytest.mark.slow
async def test_a_forgotten_file_opens_again_under_the_same_ids(site):
    (item,) = (await open_file(site.client, POKER)).matches
    site.clock.jump(14 * 60)
    await site.advance(1)
    assert await step(site.client, item.log_id)
    site.clock.jump(15 * 60)
    await site.advance(1)
    for unknown in (item.log_id, "none", "-", "a-\u00b2"):
        with refused("NOT_FOUND", "UNKNOWN_LOG"):
            await step(site.client, unknown)
    await site.restart()
    assert list((await open_file(site.client, POKER)).matches) == [item]
    assert await step(site.client, item.log_id)


@pytest.mark.slow
async def test_opening_and_stepping_need_the_read_scope(site):
    reader, creator = [site.connect(api_key=await site.key(it)) for it in ("read", "create")]
    (item,) = (await open_file(reader, POKER)).matches
    for call in (open_file(creator, POKER), step(creator, item.log_id)):
        with refused("PERMISSION_DENIED", "NOT_ALLOWED"):
            await call


async def test_a_step_replays_as_little_at_the_end_of_a_long_match_as_at_its_start(
    site, monkeypatch
):
    client = site.client
    match = await new_match(client, "five-crowns-melds", ["random"] * 2, options={"rounds": 16})
    await site.settle()

    async def position_at(**vantage):
        request = v1.GetPositionRequest(match_id=match.match_id, vantage=vantage)
        return (await client.call(client.logs.GetPosition, request)).update

    await position_at(move_number=0)
    redone, replay = [], paced.replay
    monkeypatch.setattr(
        paced, "replay", lambda *given: (redone.append(1) or it for it in replay(*given))
    )
    (moves,) = {it.move_number for it in await asyncio.gather(*(position_at() for _ in range(4)))}
    assert 1000 < moves < len(redone) < moves + 150
    await site.advance(30)  # An ended match that nobody steps through is unloaded by now.
    for number in (moves, 3, moves - 1, moves // 2):
        redone.clear()
        assert (await position_at(move_number=number)).move_number == number
        assert 0 < len(redone) <= 34


async def test_a_callers_many_calls_wait_for_each_other_and_not_for_anybody_else():
    slots, entered, finish = FairSlots(per_caller=2), [], asyncio.Event()

    async def call(name):
        async with slots.hold(name):
            entered.append(name)
            if name == "bystander":
                assert entered == ["busy", "busy", "bystander"]
                finish.set()
            await finish.wait()

    await asyncio.gather(*map(call, ["busy"] * 300 + ["bystander"]))
    assert len(entered) == 301


async def test_a_slot_rests_for_as_long_as_it_worked(monkeypatch):
    slots, times, rests = RestingSlots(per_caller=1), iter([0, 3, 3, 3]), []
    with monkeypatch.context() as patch:
        patch.setattr("cardhall.workers.fair_slots.perf_counter", lambda: next(times))
        patch.setattr(asyncio.get_running_loop(), "call_later", lambda *rest: rests.append(rest))
        async with slots.hold("busy"):
            pass
        next_call = asyncio.create_task(slots.take("busy"))
        async with slots.hold("bystander"):
            assert not next_call.done()
    seconds, give_back, *arguments = rests[0]
    assert seconds == 3
    give_back(*arguments)
    await next_call


def test_a_full_cache_takes_from_the_caller_who_holds_most():
    cache = SharedCache(100, FakeClock())
    cache.put("modest", "kept", 20, Caller("a"), idle_time=1)
    for number in range(10):
        cache.put(number, "held", 30, Caller("b"), idle_time=1)
    assert cache.get("modest") == "kept"
    assert [number for number in range(10) if cache.get(number)] == [8, 9]


@pytest.mark.slow
async def test_an_abandoned_upload_stops_its_worker(site, monkeypatch):
    started, stopped, terminate = asyncio.Event(), asyncio.Event(), workers._Worker.terminate

    async def never_finish(*_):
        started.set()
        await asyncio.Event().wait()

    monkeypatch.setattr(workers._Worker, "run", never_finish)
    monkeypatch.setattr(workers._Worker, "terminate", lambda it: (terminate(it), stopped.set()))
    upload = asyncio.create_task(open_file(site.client, POKER))
    await started.wait()
    upload.cancel()
    await stopped.wait()
    monkeypatch.undo()
    assert len((await open_file(site.client, POKER)).matches) == 1
