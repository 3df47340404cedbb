"""The HTTP port answers as the gRPC port does."""

import asyncio
import gzip
import json
import ssl
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
import trustme

from cardhall import v1
from cardhall.client import CardhallError
from cardhall.service.transports.http import encoding
from tests.http.wire import Call, call, fetch, post_json, until
from tests.support.play import about, look, new_match, refused


def serving(handlers):
    async def sweep():
        pass

    return [lambda context: SimpleNamespace(handlers=lambda: handlers, sweep=sweep)]


@pytest.mark.slow
async def test_a_whole_match_is_played_and_its_log_fetched(site, protocol):
    seating = [v1.Seating(player=v1.Player(name="Zoë ♥")), v1.Seating(bot="greedy")]
    create = v1.CreateMatchRequest(game_id="joker-poker", seating=seating, seed="http")
    seat = (await call(site, protocol, "MatchService/CreateMatch", create)).match.seats[0]

    events = []
    with Call(
        site, protocol, "MatchService/WatchMatch", *about(v1.WatchMatchRequest, seat)
    ) as watch:
        while response := await watch.next():
            events += response.update.events
            if response.update.legal_moves:
                number = response.update.move_number
                move = about(v1.SubmitMoveRequest, seat, move_number=number, index=0)
                await call(site, protocol, "MatchService/SubmitMove", *move)

    assert events[-1].HasField("match_ended")
    assert events == [event async for update in site.client.watch(seat) for event in update.events]
    with Call(site, protocol, "LogService/GetLog", *about(v1.GetLogRequest, seat)) as stretches:
        assert [each.log for each in await stretches.rest()] == [await site.client.get_log(seat)]


async def test_refusals_are_the_same_as_over_grpc(site, protocol):
    match = await new_match(site.client, private=True)
    waiting, acting = match.seats
    await site.key("read")
    cases = {
        "OUT_OF_TURN": (
            "SubmitMove",
            *about(v1.SubmitMoveRequest, waiting, move_number=0, index=0),
        ),
        "STALE_MOVE": ("SubmitMove", *about(v1.SubmitMoveRequest, acting, move_number=9, index=0)),
        "BAD_REQUEST": ("SubmitMove", *about(v1.SubmitMoveRequest, acting)),
        "NOT_ALLOWED": ("AbortMatch", *about(v1.AbortMatchRequest, acting)),
        "NO_CREDENTIALS": ("ListMatches", v1.ListMatchesRequest(), None),
        "BAD_CREDENTIALS": ("GetMatch", v1.GetMatchRequest(), "seat.forged"),
        "UNKNOWN_MATCH": ("GetMatch", v1.GetMatchRequest(match_id="100% é"), acting.token),
    }
    for reason, (name, request, token) in cases.items():
        with pytest.raises(CardhallError) as native:
            await site.client.call(getattr(site.client.matches, name), request, token)
        with pytest.raises(CardhallError) as over_http:
            await call(site, protocol, f"MatchService/{name}", request, token)
        assert over_http.value.reason == reason
        assert over_http.value.args == native.value.args


async def test_a_caller_has_one_allowance_on_both_ports(start, protocol):
    site = await start(limits={"creations_per_minute": 1})
    await new_match(site.client)
    with refused("RESOURCE_EXHAUSTED", "LIMIT_EXCEEDED", "creations_per_minute"):
        request = v1.CreateMatchRequest(game_id="junipoak")
        await call(site, protocol, "MatchService/CreateMatch", request)


async def test_a_forwarded_address_gets_no_allowance_of_its_own(start):
    site = await start(limits={"creations_per_minute": 1})
    await new_match(site.client)
    forwarded = {"x-forwarded-for": "192.0.2.1"}
    answer = await post_json(site, "MatchService/CreateMatch", '{"gameId":"junipoak"}', forwarded)
    assert answer.status == 429


async def test_a_message_over_the_limit_is_refused(start, protocol):
    site = await start(limits={"message_bytes": 1000})
    with refused("RESOURCE_EXHAUSTED", "LIMIT_EXCEEDED", "1000"):
        await call(site, protocol, "LogService/ImportLogs", v1.ImportLogsRequest(file=b"x" * 1001))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "field", "status"),
    [
        ("MatchService/GetMatch", "matchId", 429),
        ("LogService/ReplayLog", "matchId", 429),
        ("LogService/OpenLogFile", "file", 200),
    ],
)
async def test_only_a_file_may_make_json_larger_than_a_mebibyte(site, name, field, status):
    answer = await post_json(site, name, f'{{"{field}": "{"A" * 2**20}"}}')
    assert (answer.status, b"besides a file" in answer.body) == (status, status == 429)


async def test_the_limit_holds_after_gunzip(start):
    site = await start(limits={"message_bytes": 1000})
    body = gzip.compress(b"{" + b" " * 5000 + b"}")
    answer = await post_json(site, "GameService/ListGames", body, {"content-encoding": "gzip"})
    assert answer.json["code"] == "resource_exhausted"


async def test_streams_are_counted_and_a_closed_one_frees_its_place(start, protocol):
    site = await start(limits={"streams": 1})
    lobby = site, protocol, "MatchService/WatchLobby", v1.WatchLobbyRequest()
    with Call(*lobby) as first:
        await first.next()
        with refused("RESOURCE_EXHAUSTED", "LIMIT_EXCEEDED", "streams"):
            await call(*lobby)
    await until(lambda: not len(site.server.context.streams))
    assert await call(*lobby) == v1.WatchLobbyResponse()


@pytest.mark.slow
async def test_a_stream_that_is_not_read_is_cut_off(start):
    buffers_are_full = asyncio.Event()

    async def flood(caller, request):
        yield v1.WatchLobbyResponse(matches=[v1.Match(digest="x" * 2**25)])
        buffers_are_full.set()
        while True:
            yield v1.WatchLobbyResponse()

    site = await start(extensions=serving({"MatchService.WatchLobby": flood}))
    with Call(site, "proto", "MatchService/WatchLobby", v1.WatchLobbyRequest()) as lobby:
        await buffers_are_full.wait()
        await site.advance(29)
        assert len(site.server.context.streams) == 1
        await site.advance(2)
        assert len(site.server.context.streams) == 0
        with refused("UNAVAILABLE", "WATCHER_TOO_SLOW"):
            await lobby.rest()


async def test_stopping_tells_watchers_to_come_back(site, protocol):
    seat = (await new_match(site.client)).seats[0]
    with Call(
        site, protocol, "MatchService/WatchMatch", *about(v1.WatchMatchRequest, seat)
    ) as watch:
        assert (await watch.next()).update.view == (await look(site.client, seat)).view
        await site.stop()
        with refused("UNAVAILABLE", "SHUTTING_DOWN"):
            await watch.next()


async def test_stopping_lets_a_call_under_way_finish(start):
    arrived, released = asyncio.Event(), asyncio.Event()

    async def slow(caller, request):
        arrived.set()
        await released.wait()
        return v1.ListGamesResponse(bots=["patient"])

    site = await start(extensions=serving({"GameService.ListGames": slow}))
    runtime = site.server.context.runtime
    with Call(site, "json", "GameService/ListGames", v1.ListGamesRequest()) as games:
        await arrived.wait()
        stopping = asyncio.create_task(site.stop())
        await until(lambda: runtime.closing)
        released.set()
        assert (await games.next()).bots == ["patient"]
    await stopping


async def test_a_call_is_cancelled_when_its_client_leaves(start, protocol):
    arrived, cancelled = asyncio.Event(), asyncio.Event()

    async def endless(caller, request):
        arrived.set()
        try:
            await asyncio.Future()
        finally:
            cancelled.set()

    site = await start(extensions=serving({"GameService.ListGames": endless}))
    with Call(site, protocol, "GameService/ListGames", v1.ListGamesRequest()):
        await arrived.wait()
    await cancelled.wait()


async def test_watchers_of_the_lobby_share_one_encoding_of_a_change(site, monkeypatch):
    encoded, to_json = [], encoding.to_json
    monkeypatch.setattr(encoding, "to_json", lambda *given: encoded.append(1) or to_json(*given))
    for _ in range(40):
        await site.client.create_match("junipoak", 4)
    with ExitStack() as stack:
        lobby = site, "json", "MatchService/WatchLobby", v1.WatchLobbyRequest()
        watchers = [stack.enter_context(Call(*lobby)) for _ in range(5)]
        assert {len((await watcher.next()).matches) for watcher in watchers} == {40}
        await site.client.create_match("junipoak", 4)
        assert {len((await watcher.next()).matches) for watcher in watchers} == {41}
    assert len(encoded) == 2


async def test_the_text_of_an_exception_stays_in_the_log(start, protocol):
    async def broken(caller, request):
        raise RuntimeError("the seed is 42")

    site = await start(extensions=serving({"GameService.ListGames": broken}))
    with refused("INTERNAL", "SERVER_FAULT") as caught:
        await call(site, protocol, "GameService/ListGames", v1.ListGamesRequest())
    assert "42" not in caught.value.message
    assert "the seed is 42" in site.log_lines()[-1]["exception"]
    site.log.truncate(0)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("body", "field", "words"),
    [
        ('{"gameID": "junipoak"}', "gameID", "which has requestId, gameId"),
        ('{"seating": [{}, {"bott": "x"}]}', "seating[1].bott", "which has player, bot"),
        ('{"options": {"junipoak": {"minRn": 3}}}', "options.junipoak.minRn", "JunipoakOptions"),
        ('{"seed": "%s", "sead": 1}' % ("x" * 20_000), "sead", "not a field"),
        ('{"\\ud800": 1}', None, ""),
        ('{"seatCount": "many"}', "request", "seatCount"),
        ('{"timing": []}', "timing", "must be a JSON object"),
        ('{"seating": [{}, {"player": ""}]}', "seating[1].player", "must be a JSON object"),
        ('{"options": {"joker_poker": []}}', "options.joker_poker", "must be a JSON object"),
        ('{"labels": [5]}', "request", "labels"),
        ('{"gameId": ', "request", "JSON"),
        ('{"seed": "a", "seed": "b"}', "request", "duplicate key seed"),
        ("[]", "request", "must be a JSON object"),
        ('{"labels":' + "[" * 4000, "request", "not a valid CreateMatchRequest"),
        (b"\xff", "request", "UTF-8"),
    ],
    ids=lambda value: str(value)[:20],
)
async def test_bad_json_is_refused_with_its_cause(site, body, field, words):
    answer = await post_json(site, "MatchService/CreateMatch", body)
    info = answer.json["details"][0]["debug"]
    assert (answer.status, info["reason"]) == (400, "BAD_REQUEST")
    assert words in answer.json["message"]
    if field:
        assert info["metadata"] == {"field": field}
        assert answer.json["message"].startswith(field)


@pytest.mark.parametrize("status", ["RUNNING", True, 1.7, float("inf"), {}])
async def test_a_wrong_enum_value_is_answered_with_the_right_ones(site, status):
    body = json.dumps({"filter": {"statuses": [status]}})
    message = (await post_json(site, "MatchService/ListMatches", body)).json["message"]
    assert message.startswith("filter.statuses[0] must be one of ")
    assert "MATCH_STATUS_RUNNING" in message


@pytest.mark.parametrize("status", ["MATCH_STATUS_WAITING", v1.MATCH_STATUS_WAITING, 1.0])
async def test_an_enum_value_may_be_its_name_or_its_number(site, status):
    await post_json(site, "MatchService/CreateMatch", '{"gameId": "junipoak", "timing": null}')
    body = json.dumps({"filter": {"statuses": [status]}})
    assert len((await post_json(site, "MatchService/ListMatches", body)).json["matches"]) == 1


async def test_true_is_not_a_number(start):
    site = await start(extensions=serving({"TournamentService.CreateTournament": pytest.fail}))
    body = '{"settings": {"sprt": {"elo1": true}}}'
    answer = await post_json(site, "TournamentService/CreateTournament", body)
    assert answer.json["message"] == "settings.sprt.elo1 must be a number"


@pytest.mark.parametrize(
    ("name", "content_type", "body", "status", "words"),
    [
        ("GameService/ListGames", "text/plain", "{}", 415, "application/json"),
        ("GameService/ListGames", "application/grpc", "", 415, "application/grpc-web"),
        ("GameService/ListGames", "application/proto", b"\xff", 400, "not a valid ListGames"),
        ("GameService/ListGame", "application/json", "{}", 404, "GameService/ListGames"),
        ("MatchService/WatchMatch", "application/json", "{}", 415, "application/connect+json"),
        ("MatchService/CreateMatch", "application/json", None, 405, "POST"),
        ("MatchService/Play", "application/connect+json", "", 501, "WebSocket"),
    ],
)
async def test_a_call_of_the_wrong_form_is_explained(site, name, content_type, body, status, words):
    answer = await fetch(site, f"/cardhall.v1.{name}", body, {"content-type": content_type})
    assert answer.status == status
    assert words in answer.json["message"]


async def test_odd_bytes_in_a_credential_are_a_refusal(site):
    answer = await post_json(site, "MatchService/GetMatch", "{}", {"authorization": b"Bearer \xff"})
    assert answer.status == 401


async def test_only_a_call_with_no_effects_may_be_a_get(site):
    query = "?encoding=json&message=%7B%7D"
    assert (
        "random" in (await fetch(site, f"/cardhall.v1.GameService/ListGames{query}")).json["bots"]
    )
    assert (await fetch(site, f"/cardhall.v1.MatchService/CreateMatch{query}")).status == 405


async def test_tls_covers_the_http_port(start, tmp_path):
    authority, pem = trustme.CA(), tmp_path / "server.pem"
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pem)
    site = await start(tls_cert=pem, tls_key=pem)
    trusting = ssl.create_default_context()
    authority.configure_trust(trusting)
    headers = {"content-type": "application/json"}
    answer = await fetch(site, "/cardhall.v1.GameService/ListGames", "{}", headers, tls=trusting)
    assert json.loads(answer.body)["games"]
    with pytest.raises(ConnectionError):
        await fetch(site, "/healthz")
