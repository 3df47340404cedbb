"""Keys, tokens, and the table in docs/hosting.md, cell by cell."""

from dataclasses import replace
from pathlib import Path

import grpc
import pytest
import trustme

from cardhall import v1
from cardhall.client import CardhallError, Player
from cardhall.match.log import verify
from cardhall.service import Server, Settings, StartupError
from tests.games.conftest import from_file  # noqa: F401
from tests.games.sources import KUHN_POKER
from tests.support.play import about, finished_match, history, kinds, look, new_match, refused


def documented_table():
    text = (Path(__file__).parents[2] / "docs/hosting.md").read_text()
    lines = text[text.index("| Call | Match |") :].split("\n\n")[0].splitlines()
    head, _, *rows = [[cell.strip() for cell in line.strip("|").split("|")] for line in lines]
    return [(call, kind, dict(zip(head[2:], cells, strict=True))) for call, kind, *cells in rows]


async def attempt(client, call, match_id, credential):
    """Whether the call worked."""
    named = {"match_id": match_id}
    if call == "list":
        page = await client.call(client.matches.ListMatches, v1.ListMatchesRequest(), credential)
        return match_id in [match.match_id for match in page.matches]
    if call == "see its player ids":
        found = await client.call(client.matches.GetMatch, v1.GetMatchRequest(**named), credential)
        return found.match.seats[0].player_id == "ann"
    if call.endswith("in the feed"):
        if call.startswith("read"):
            page = await client.call(client.feeds.ReadFeed, v1.ReadFeedRequest(), credential)
        else:
            request = v1.WatchFeedRequest()
            page = await anext(client.stream(client.feeds.WatchFeed, request, credential))
        return match_id in [item.match.match_id for item in page.items]
    if call == "erase its player":
        request = v1.ErasePlayerRequest(player_id="ann")
        return (await client.call(client.admin.ErasePlayer, request, credential)).match_count > 0
    if call == "delete among many":
        request = v1.DeleteMatchesRequest(match_ids=[match_id])
        return bool((await client.call(client.admin.DeleteMatches, request, credential)).match_ids)
    if call in ("watch", "export"):
        method = client.matches.WatchMatch if call == "watch" else client.logs.GetLog
        request = v1.WatchMatchRequest(**named) if call == "watch" else v1.GetLogRequest(**named)
        return bool(await anext(client.stream(method, request, credential)))
    if call == "watch rematch":
        request = v1.WatchRematchRequest(**named)
        return bool(await anext(client.stream(client.matches.WatchRematch, request, credential)))
    method, request = {
        "forfeit a seat": (client.matches.ForfeitSeat, v1.ForfeitSeatRequest(seat=1, **named)),
        "get a seat's token": (
            client.matches.GetSeatToken,
            v1.GetSeatTokenRequest(seat=0, **named),
        ),
        "get a hint": (client.matches.GetHint, v1.GetHintRequest(**named)),
        "describe an update": (
            client.games.DescribeUpdate,
            v1.DescribeUpdateRequest(game_id="joker-poker"),
        ),
        "open rematch": (client.matches.Rematch, v1.RematchRequest(**named)),
        "join": (client.matches.JoinMatch, v1.JoinMatchRequest(**named)),
        "review": (client.logs.ReviewMatch, v1.ReviewMatchRequest(**named)),
        "review another seat": (client.logs.ReviewMatch, v1.ReviewMatchRequest(seat=1, **named)),
        "see all cards": (
            client.logs.GetPosition,
            v1.GetPositionRequest(vantage={"all_cards": True}, **named),
        ),
        "list incidents": (client.logs.ListIncidents, v1.ListIncidentsRequest(**named)),
        "fork": (client.logs.ForkMatch, v1.ForkMatchRequest(move_number=0, **named)),
        "abort": (client.matches.AbortMatch, v1.AbortMatchRequest(**named)),
        "delete": (client.admin.DeleteMatch, v1.DeleteMatchRequest(**named)),
    }[call]
    await client.call(method, request, credential)
    return True


@pytest.mark.slow
@pytest.mark.parametrize(("call", "kind", "cells"), documented_table())
async def test_who_may_do_what(site, from_file, call, kind, cells):  # noqa: F811
    game_id = from_file(KUHN_POKER) if "cards hidden" in kind else "joker-poker"
    owner_key = await site.key("create")
    keys = {
        "`read` key": await site.key("read"),
        "`create` key": await site.key("create"),
        "Both scopes": await site.key("read", "create"),
        "`admin` key": await site.key("admin"),
        "Owner key": owner_key,
    }
    found = {}
    for column in sorted(cells, key=lambda column: "--open" in column):
        if "--open" in column:
            await site.restart(open_to_all=True)
        owner = site.connect(api_key=owner_key)
        seats = [Player(player_id="ann"), None if call == "join" else Player()]
        request = v1.CreateMatchRequest(
            game_id=game_id,
            seating=[v1.Seating(player=player) for player in seats],
            private="private" in kind,
            table_rules=v1.TableRules(hints=True),
        )
        match = (await owner.call(owner.matches.CreateMatch, request)).match
        if "over" in kind:
            await owner.call(owner.matches.AbortMatch, *about(v1.AbortMatchRequest, match))
        tokens = {
            "Owner token": match.owner_token,
            "Seat token": match.seats[0].token,
            "Invitation": match.invitation_code,
        }
        credential = None if column.startswith("Nobody") else (keys | tokens)[column]
        try:
            worked = await attempt(site.client, call, match.match_id, credential)
        except CardhallError as error:
            refusals = {"NO_CREDENTIALS", "NOT_ALLOWED", "UNKNOWN_MATCH", "MATCH_NOT_OVER"}
            refusals |= {"CARDS_HIDDEN"} if "cards hidden" in kind else set()
            worked = False if error.reason in refusals else error
        found[column] = {True: "yes", False: "no"}.get(worked, worked)
        if call == "export" and column in keys:
            exported = [
                log.header.match_id async for log in site.connect(api_key=credential).export_logs()
            ]
            pages = site.client.stream(
                site.client.logs.ExportResults, v1.ExportResultsRequest(), credential
            )
            results = [it.match.match_id async for page in pages for it in page.results]
            assert results == exported or "cards hidden" in kind
            assert (match.match_id in exported) == worked
    assert found == cells


async def test_a_seat_token_plays_and_does_nothing_more(site):
    backend = site.connect(api_key=await site.key("create"))
    match, browser = await new_match(backend), site.client
    token = match.seats[0].token
    for method, request in [
        (browser.matches.CreateMatch, v1.CreateMatchRequest(game_id="junipoak")),
        (browser.matches.QuickMatch, v1.QuickMatchRequest(game_id="junipoak")),
        (browser.matches.ReissueSeatToken, v1.ReissueSeatTokenRequest(seat=0)),
        (browser.logs.ImportLogs, v1.ImportLogsRequest()),
        (browser.admin.ErasePlayer, v1.ErasePlayerRequest(player_id="a")),
    ]:
        with refused("PERMISSION_DENIED", "NOT_ALLOWED"):
            await browser.call(method, request, token)
    outcomes = await browser.play_many(lambda update: 0, match.seats)
    assert outcomes[match.match_id].status == v1.MATCH_STATUS_FINISHED

    with refused("PERMISSION_DENIED", "NOT_ALLOWED", "owner to open the rematch first"):
        await browser.call(browser.matches.Rematch, v1.RematchRequest(), token)
    opened = await backend.call(backend.matches.Rematch, v1.RematchRequest(match_id=match.match_id))
    seat = (await browser.call(browser.matches.Rematch, v1.RematchRequest(), token)).seat
    assert (seat.match_id, seat.seat) == (opened.match_id, 0)


async def test_reissuing_voids_the_old_token_and_ends_its_streams(site):
    client = site.client
    match = await new_match(client)
    old = match.seats[1]
    watcher = client.watch(old)
    asked = await anext(watcher)
    request, owner = about(v1.ReissueSeatTokenRequest, match, seat=1, request_id="r" * 16)
    new, again = [
        (await client.call(client.matches.ReissueSeatToken, request, owner)).seat for _ in range(2)
    ]
    assert new == again != old
    with refused("UNAUTHENTICATED", "BAD_CREDENTIALS", "replaced"):
        await anext(watcher)
    await site.restart()
    with refused("UNAUTHENTICATED", "BAD_CREDENTIALS", "replaced"):
        await site.client.submit(old, asked, 0)
    await site.client.submit(new, asked, 0)
    assert kinds(await history(site.client, match.match_id)).count("token_reissued") == 1


async def test_a_revoked_key_is_refused_and_leaves_the_server_closed(site):
    secret = await site.key("read", "create")
    client = site.connect(api_key=secret)
    watcher = client.watch((await new_match(client)).match_id)
    await anext(watcher)
    with refused("UNAUTHENTICATED", "BAD_CREDENTIALS"):
        await site.connect(api_key=secret[:-1] + "x").create_match("junipoak", 2)
    (key,) = await site.store.keys()
    await site.store.save_key(replace(key, revoked=1))
    await site.advance(1)
    for call in (anext(watcher), client.create_match("junipoak", 2)):
        with refused("UNAUTHENTICATED", "BAD_CREDENTIALS", "revoked"):
            await call
    with refused("UNAUTHENTICATED", "NO_CREDENTIALS"):
        await site.client.create_match("junipoak", 2)
    assert await site.client.list_games()


async def test_one_keys_request_id_is_no_use_to_another(site):
    clients = [site.connect(api_key=await site.key("create")) for _ in range(2)]
    request = v1.CreateMatchRequest(request_id="r" * 16, game_id="junipoak")
    first, second = [await client.call(client.matches.CreateMatch, request) for client in clients]
    assert first.match.match_id != second.match.match_id


async def test_beyond_loopback_a_server_needs_a_key_or_open(site, tmp_path, monkeypatch):
    assert Settings(host="localhost").is_loopback()
    assert not Settings(host="0.0.0.0").is_loopback()
    monkeypatch.setattr(Settings, "is_loopback", lambda self: False)
    with pytest.raises(StartupError, match=r"cardhall keys create.*--open"):
        await Server(Settings(tmp_path / "bare.db", port=0)).__aenter__()
    await site.restart(open_to_all=True)
    with refused("UNAUTHENTICATED", "NO_CREDENTIALS"):
        await site.client.call(site.client.admin.ErasePlayer, v1.ErasePlayerRequest(player_id="a"))
    key = await site.key("create")
    await site.restart()
    assert await site.connect(api_key=key).create_match("junipoak", 2)


async def test_limits_count_a_keyless_caller_by_address_without_storing_it(site):
    authenticator = site.server.context.authenticator
    one, same, other = [await authenticator.identify(None, f"ipv4:127.0.0.{n}") for n in (1, 1, 2)]
    assert one.identity == same.identity != other.identity
    assert "127.0.0" not in one.identity


async def test_tls_from_certificate_files(site, tmp_path):
    authority = trustme.CA()
    issued, chain, key = (
        authority.issue_cert("127.0.0.1"),
        tmp_path / "chain.pem",
        tmp_path / "key.pem",
    )
    issued.cert_chain_pems[0].write_to_path(chain)
    issued.private_key_pem.write_to_path(key)
    await site.restart(tls_cert=chain, tls_key=key)
    assert await finished_match(site.connect(tls=authority.cert_pem.bytes()))
    for distrustful in (site.client, site.connect(tls=trustme.CA().cert_pem.bytes())):
        with pytest.raises(CardhallError) as caught:
            await distrustful.list_games()
        assert caught.value.code is grpc.StatusCode.UNAVAILABLE
    for files, message in [
        ((chain, None), "both"),
        ((chain, chain), "not a PEM"),
        ((chain, tmp_path / "no"), "cannot read"),
    ]:
        with pytest.raises(StartupError, match=message):
            Settings(tls_cert=files[0], tls_key=files[1]).check_ports()


def bytes_on_disk(site):
    return b"".join(path.read_bytes() for path in site.db.parent.glob(f"{site.db.name}*"))


async def test_erasing_a_player_leaves_no_trace_and_logs_still_verify(site):
    client = site.admin
    seats = [Player(name="name-to-erase", player_id="id-to-erase"), Player(name="name-to-keep")]
    over, live = await finished_match(client, seats=seats), await new_match(client, seats=seats)
    request = v1.ErasePlayerRequest(player_id="id-to-erase")
    counts = [(await client.call(client.admin.ErasePlayer, request)).match_count for _ in range(2)]
    assert counts == [2, 0]
    assert [seat.name for seat in (await look(client, live)).seats] == ["", "name-to-keep"]
    log = await client.get_log(over, player_ids=True)
    assert verify(log).digest.hex() == (await client.get_match(over)).digest
    assert "to-erase" not in str(log)

    by_seat = v1.ErasePlayerRequest(match_seat={"match_id": live.match_id, "seat": 1})
    await client.call(client.admin.ErasePlayer, by_seat)
    await client.play_many(lambda update: 0, live.seats)
    assert [seat.name for seat in (await client.get_match(live)).seats] == ["", ""]
    await site.stop()
    assert b"to-erase" not in bytes_on_disk(site)
    assert b"name-to-keep" in bytes_on_disk(site)


async def test_deleting_a_live_match_ends_its_watchers_and_frees_its_place(site):
    await site.restart(limits={"live_matches": 1})
    client = site.admin
    match = await new_match(client, seats=[Player(name="name-to-delete"), Player()])
    watcher = client.watch(match.seats[1])
    asked = await anext(watcher)
    await client.call(client.admin.DeleteMatch, v1.DeleteMatchRequest(match_id=match.match_id))
    for call in (anext(watcher), client.get_match(match), client.submit(match.seats[1], asked, 0)):
        with refused("NOT_FOUND", "UNKNOWN_MATCH"):
            await call
    await new_match(client)
    await site.stop()
    assert b"name-to-delete" not in bytes_on_disk(site)
    assert match.match_id.encode() not in bytes_on_disk(site)


async def test_no_secret_is_stored_or_logged(site):
    key = await site.key("read", "create")
    client = site.connect(api_key=key)
    request = v1.CreateMatchRequest(
        request_id="an-unguessable-request",
        game_id="joker-poker",
        seating=[{"player": {"name": "a name"}}] * 2,
    )
    match = (await client.call(client.matches.CreateMatch, request)).match
    await client.play_many(lambda update: 0, match.seats)
    log = await client.get_log(match)
    await site.stop()
    for secret in (
        key,
        request.request_id,
        match.owner_token,
        match.invitation_code,
        match.seats[0].token,
    ):
        assert secret.encode() not in bytes_on_disk(site)
        assert secret not in site.log.getvalue() + str(log)
    assert log.header.secret.seed not in site.log.getvalue()
    assert "a name" not in site.log.getvalue()
