"""ExportResults, and exports that use the workers."""

from dataclasses import replace

import pytest

from cardhall import v1
from cardhall.client import Player
from cardhall.service.api.logs import chunks as log_chunks
from cardhall.service.api.logs import exports
from tests.support.play import finished_match, new_match, refused


async def results(client, **fields):
    pages = client.stream(client.logs.ExportResults, v1.ExportResultsRequest(**fields))
    return [(page.resume_token, it) async for page in pages for it in page.results]


async def test_results_are_those_of_the_logs_that_the_caller_could_export(either_site):
    site = either_site
    owner, reader = [site.connect(api_key=await site.key(it)) for it in ("create", "read")]
    seats = [Player(name="a", player_id="secret"), Player()]
    for private in (False, True):
        await finished_match(owner, seats=seats, private=private, labels={"k": "v"})
    await new_match(owner)
    for client, count in ((owner, 2), (reader, 1)):
        logs = [log async for log in client.export_logs(player_ids=True)]
        found = [it for _, it in await results(client, include_player_ids=True)]
        assert [(it.match.outcome, it.notes) for it in found] == [
            (log.entries[-1].end.outcome, log.notes) for log in logs
        ]
        assert len(found) == count
    assert "secret" not in str(found)
    assert "labels" not in str(found)
    with refused("UNAUTHENTICATED", "NO_CREDENTIALS"):
        await results(site.client)


@pytest.fixture
async def seven_matches(site, monkeypatch):
    monkeypatch.setattr(exports, "_PAGE", 3)
    bots = {"game": "joker-poker", "seats": ["random"] * 2, "options": {"max_rolls": 2}}
    return [(await new_match(site.client, **bots)).match_id for _ in range(7)][::-1]


async def test_results_resume_after_any_page(site, seven_matches):
    found = await results(site.client)
    assert [it.match.match_id for _, it in found] == seven_matches
    rest = await results(site.client, resume_token=found[0][0])
    assert rest == found[3:]


@pytest.mark.slow
@pytest.mark.parametrize("cores", [1, 2])
async def test_logs_come_in_order_past_a_damaged_one_with_workers_or_without(
    site, seven_matches, monkeypatch, cores
):
    expected = [await site.client.get_log(match_id) for match_id in seven_matches]
    damaged, load = expected.pop(4).header.match_id, site.store.load

    async def load_one_cut_short(match_id):
        stored = await load(match_id)
        return replace(stored, journal=stored.journal[:-9]) if match_id == damaged else stored

    monkeypatch.setattr(site.store, "load", load_one_cut_short)
    monkeypatch.setattr(exports, "usable_cores", lambda: cores)
    monkeypatch.setattr(exports, "_BATCHES_BEFORE_WORKERS", 1)
    monkeypatch.setattr(exports, "_MOVES_IN_A_BATCH", 1)
    logs = site.client.export_logs()
    assert [await anext(logs) for _ in expected] == expected
    with refused("DATA_LOSS", "MATCH_DAMAGED", damaged):
        await anext(logs)
    assert [it["match_id"] for it in site.log_lines() if it["level"] == "error"] == [damaged]


@pytest.mark.parametrize("entries_in_a_chunk", [1000, 4])
async def test_logs_without_events_are_whole_and_any_changed_byte_is_found(
    site, monkeypatch, entries_in_a_chunk
):
    monkeypatch.setattr(log_chunks, "ENTRIES_IN_A_CHUNK", entries_in_a_chunk)
    client = site.client
    match = await finished_match(client, "joker-poker")
    log, sent = await client.get_log(match), v1.Log()
    for entry in log.entries:
        entry.ClearField("events")
    async for it in client.stream(client.logs.ExportLogs, v1.ExportLogsRequest(omit_events=True)):
        assert len(it.log.entries) <= entries_in_a_chunk
        sent.MergeFrom(it.log)
    assert sent == log

    journal = (await site.store.load(match.match_id)).journal
    for at in range(len(journal)):
        changed = journal[:at] + bytes([journal[at] ^ 1]) + journal[at + 1 :]
        assert isinstance(await log_chunks.chunks_as_stored(changed), log_chunks.LogDamage), at
