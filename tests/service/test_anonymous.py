"""A caller with no credentials is a stranger, on loopback too. Local keys make an admin."""

import time

import pytest

from cardhall import v1
from cardhall.client import Player
from cardhall.service.access.local_keys import local_key
from cardhall.service.access.tokens import Tokens
from cardhall.service.store import read_signing_key
from cardhall.tournaments.api import TournamentService
from tests.support.play import finished_match, refused
from tests.support.servers import running_site

ANN = Player(name="Ann", player_id="secret-id")
LABELS = {"mail": "secret-label"}


@pytest.fixture(params=[False, True], ids=["loopback", "open"])
async def site(request, tmp_path):
    db = tmp_path / "site.db"
    async with running_site(db, [TournamentService], open_to_all=request.param) as site:
        yield site


async def test_nobody_deletes_erases_or_searches_what_another_nobody_gave(site):
    match = await finished_match(site.connect(), seats=[ANN, Player()], labels=LABELS)
    client, named = site.client, {"match_id": match.match_id}
    logs, matches = client.logs, client.matches
    filters = [{"labels": LABELS}, {"player_id": "secret-id"}, {"waiting_for_player_id": "x"}]
    for method, request in [
        (client.admin.DeleteMatch, v1.DeleteMatchRequest(**named)),
        (client.admin.ErasePlayer, v1.ErasePlayerRequest(player_id="secret-id")),
        (client.admin.ErasePlayer, v1.ErasePlayerRequest(match_seat={"seat": 0, **named})),
        (client.tournaments.DeleteTournament, v1.DeleteTournamentRequest(tournament_id="a" * 16)),
        (client.feeds.ReadFeed, v1.ReadFeedRequest()),
        (logs.ListIncidents, v1.ListIncidentsRequest(**named)),
        (matches.GetSeatToken, v1.GetSeatTokenRequest(seat=0, **named)),
        (matches.Rematch, v1.RematchRequest(**named)),
        (matches.QuickMatch, v1.QuickMatchRequest(game_id="junipoak", pool="p", labels=LABELS)),
        *((matches.ListMatches, v1.ListMatchesRequest(filter=it)) for it in filters),
    ]:
        with refused("UNAUTHENTICATED", "NO_CREDENTIALS"):
            await client.call(method, request)
    exports = (logs.ExportLogs, v1.ExportLogsRequest), (logs.ExportResults, v1.ExportResultsRequest)
    for method, request in [
        (client.feeds.WatchFeed, v1.WatchFeedRequest()),
        (logs.GetLog, v1.GetLogRequest(include_player_ids=True, **named)),
        *((method, kind(include_player_ids=True)) for method, kind in exports),
        *((method, kind(filter=it)) for method, kind in exports for it in filters),
    ]:
        with refused("UNAUTHENTICATED", "NO_CREDENTIALS"):
            await anext(client.stream(method, request))


async def test_nobody_is_shown_labels_ids_or_private_matches_and_a_local_admin_is(site):
    for private in (True, False):
        match = await finished_match(
            site.connect(), seats=[ANN, Player()], labels=LABELS, private=private
        )
    client = site.client
    results = client.stream(client.logs.ExportResults, v1.ExportResultsRequest())
    for answers in [
        [await client.get_match(match.match_id)],
        [await client.get_log(match.match_id)],
        [it async for it in client.list_matches()],
        [it async for it in client.export_logs()],
        [it async for page in results for it in page.results],
    ]:
        (text,) = map(str, answers)
        assert "Ann" in text
        assert "secret-" not in text

    wanted = v1.MatchFilter(labels=LABELS, player_id="secret-id")
    notes = [log.notes async for log in site.admin.export_logs(wanted, player_ids=True)]
    assert [(it.labels, it.occupants[0].player_id) for it in notes] == [(LABELS, "secret-id")] * 2


async def test_a_quick_match_does_not_tell_nobody_who_is_waiting(site):
    first, second = [await site.connect().quick_match("joker-poker", ANN) for _ in range(2)]
    assert first.match_id == second.match_id


async def test_a_local_key_is_for_one_database_one_port_and_half_a_minute(either_site, monkeypatch):
    site = either_site
    tokens = Tokens(await read_signing_key(site.db))
    await site.key("read")  # Which closes the server to others.
    assert await site.connect(api_key=local_key(tokens, site.port)).create_match("junipoak", 2)
    with monkeypatch.context() as patch:
        earlier = time.time() - 31
        patch.setattr(time, "time", lambda: earlier)
        old = local_key(tokens, site.port)
    others = local_key(tokens, site.port + 1), local_key(Tokens(bytes(32)), site.port)
    for key in (old, *others, "local."):
        with refused("UNAUTHENTICATED", "BAD_CREDENTIALS"):
            await site.connect(api_key=key).create_match("junipoak", 2)
