"""Adds every kind of stored thing to a golden database, and records how its server answered.

A later release opens the database whole if it gives the same answers to the same calls.
"""

import base64
import gzip
from dataclasses import replace
from unittest.mock import patch

from google.protobuf.json_format import MessageToDict, ParseDict

from cardhall import v1
from cardhall.client import Player
from cardhall.match.log import log_lines
from cardhall.service.access.keys import make_key
from tests.support.play import about, finished_match, make_moves, new_match, random_bot, timing
from tests.tournaments.organizer import first_move, organize, play_some

_SERVICE_OF = {
    "GetMatch": "matches",
    "ListMatches": "matches",
    "Rematch": "matches",
    "ReadFeed": "feeds",
    "ListIncidents": "logs",
    "GetPosition": "logs",
    "GetTournament": "tournaments",
    "ListTournamentMatches": "tournaments",
    "ListRatingHistory": "tournaments",
}


async def eventful_matches(site):
    """Between them they have every kind of entry and every cause of a move."""
    client = site.client
    clocks = timing(move_limit=2, time_bank=3, max_timeouts=1)
    match = await new_match(
        client, "junipoak", [Player(name="first"), None, "greedy"], timing=clocks
    )
    await client.call(client.matches.LeaveMatch, *about(v1.LeaveMatchRequest, match.seats[0]))
    seats = [
        await client.join_match(match, Player(name=name, forced_moves=name == "♥")) for name in "♥B"
    ]
    await client.call(
        client.matches.ReissueSeatToken, *about(v1.ReissueSeatTokenRequest, match, seat=1)
    )
    await site.restart(after=60)
    await site.advance(5)
    client = site.client
    await client.play(random_bot(), seats[0])
    request = about(v1.ForkMatchRequest, match, move_number=4, reseed=True)
    fork = (await client.call(client.logs.ForkMatch, *request)).match
    await make_moves(client, fork, 2)
    await client.call(client.matches.AbortMatch, *about(v1.AbortMatchRequest, fork))
    return match, fork


async def matches_with_table_rules(client):
    """One is won by forfeit, and bots play the other out."""
    rules = v1.TableRules(hints=True, open_cards=True)
    won = await new_match(client, "junipoak", 3, table_rules=rules)
    await make_moves(client, won, 3)
    await client.resign(won.seats[0])
    await client.forfeit_seat(won, 2)
    rules, seats = v1.TableRules(play_on=True), [Player(name="A"), "greedy"]
    played_out = await new_match(
        client, "joker-poker", seats, table_rules=rules, timing=timing(bot_pace=1)
    )
    await client.resign(played_out.seats[0])
    await client.play(random_bot(), played_out.seats[0])
    return won, played_out


async def add_every_kind(site):
    """What a test needs: the calls that read it all back, each with its answer, and the logs."""
    await eventful_matches(site)
    await matches_with_table_rules(site.client)
    key, admin = await site.key("read", "create"), await site.key("read", "create", "admin")
    calls = await _matches_with_every_record_field(site, key, admin)
    calls += await _tournaments_with_every_entry(site, key)
    calls += await _rated_pool_of_a_rotated_key(site, key)
    client = site.connect(api_key=admin)
    logs = [log async for log in client.export_logs(player_ids=True)]
    for log in logs:
        for method in ("GetMatch", "ListIncidents"):
            calls.append((method, {"match_id": log.header.match_id}, admin))
    recorded = [dict(zip(("method", "request", "token"), call, strict=True)) for call in calls]
    file = "".join(line for log in logs for line in log_lines(log))
    return {
        "admin": admin,
        "calls": [{**call, "answer": await answer_to(client, call)} for call in recorded],
        "logs": base64.b64encode(gzip.compress(file.encode())).decode(),
    }


async def answer_to(client, call):
    method = getattr(getattr(client, _SERVICE_OF[call["method"]]), call["method"])
    request = ParseDict(call["request"], getattr(v1, f"{call['method']}Request")())
    response = await client.call(method, request, call["token"])
    return MessageToDict(response, always_print_fields_with_no_presence=True)


async def _matches_with_every_record_field(site, key, admin):
    client = site.connect(api_key=key)
    players = [Player(name="Kept", player_id="kept"), Player(name="Erased", player_id="erased")]
    match = await finished_match(client, seats=players, labels={"league": "autumn"}, private=True)
    await client.call(client.matches.Rematch, v1.RematchRequest(match_id=match.match_id))
    rematch = await client.call(client.matches.Rematch, v1.RematchRequest(), match.seats[0].token)
    await client.call(client.admin.ErasePlayer, v1.ErasePlayerRequest(player_id="erased"), admin)

    rare = {"held": True, "rematch_asked_by": 1}
    await site.server.context.registry.rewrite(match.match_id, lambda it: replace(it, **rare))

    stranger = await site.key("read", "create")
    joined = await new_match(client, seats=[None, "random"])
    player = Player(name="Guest", player_id="guest")
    seat = await site.connect(api_key=stranger).join_match(joined.match_id, player)
    await client.call(client.matches.Resign, v1.ResignRequest(), seat.token)
    await client.play(random_bot(), seat)

    to_import = await finished_match(client, "five-crowns-melds")
    file = "".join(log_lines(await client.get_log(to_import))).encode()
    deletion = v1.DeleteMatchRequest(match_id=to_import.match_id)
    await client.call(client.admin.DeleteMatch, deletion, admin)
    await client.call(client.logs.ImportLogs, v1.ImportLogsRequest(file=file))
    return [
        ("Rematch", {}, match.seats[0].token),
        ("GetMatch", {}, rematch.seat.token),
        ("ListMatches", {"filter": {"labels": {"league": "autumn"}}}, key),
        ("ListMatches", {"filter": {"player_id": "kept"}}, key),
        ("ListMatches", {"filter": {"player_id": "erased"}}, key),
        ("ListMatches", {"filter": {"player_id": "guest"}}, stranger),
        ("GetPosition", {"vantage": {"move_number": 3}}, match.seats[1].token),
    ]


async def _rated_pool_of_a_rotated_key(site, key):
    """Two tables are merged into a match that is still running, and a third waits."""
    first = await site.server.context.authenticator.keyring.find(key)
    rotated, key = make_key(first.name, first.scopes, site.clock.now(), first.id)
    await site.store.save_key(rotated)
    client = site.connect(api_key=key)
    for rating in (1000, 1110, 3000):
        await client.quick_match(
            "joker-poker",
            Player(player_id=f"rated {rating}"),
            seats=2,
            timing=v1.Timing(),
            pool="ranked",
            labels={"pool": "ranked"},
            rating=v1.Rating(value=rating, max_window=200),
            no_bots=True,
        )
    await site.advance(3)
    return [
        ("ListMatches", {"filter": {"labels": {"pool": "ranked"}}}, key),
        ("ListMatches", {"filter": {"waiting_for_player_id": "rated 1000"}}, key),
        ("ListMatches", {"filter": {"player_id": "kept"}, "order": "ORDER_LATEST_CHANGE"}, key),
        ("ReadFeed", {}, key),
    ]


async def _ladder_with_every_entry(site, key):
    """Each kind of entry is there both as part of a snapshot, and after it."""
    ladder = await (await organize(site, "ada", key=key, deals=None, ladder={})).start()
    for version, rate in [("v1", 50), ("v2", 40)]:
        with patch("cardhall.tournaments.state.ladder.ENTRIES_BETWEEN_SNAPSHOTS", 0):
            await site.advance(1)
        await ladder.register("ada")
        await ladder.call("SetLadderRate", matches_per_minute=rate)
        await ladder.call("ReportFault", entrant=1, reason="crashed")
        thinking = v1.Thinking(moves=rate, cpu_seconds=0.5, timeouts=1)
        await ladder.call("ReportThinking", thinking={1: thinking})
        await play_some(ladder, "ada", 2, version)
        practice = await ladder.call("StartPracticeMatch", ladder.tokens["ada"])
        await site.client.play_many(first_move, practice.seats)
        await site.advance(11)
    async with ladder.entered("ada", version="v2"):
        await site.advance(2)
        await ladder.call("CancelTournament")
        await site.client.play_many(first_move, await ladder.seats_of("ada"))
    return ladder


async def _tournaments_with_every_entry(site, key):
    replayed = await organize(site, "ada", "greedy", key=key, duplicate=True, max_errors=1)
    reissued = await replayed.call("ReissueEntrantToken", entrant=0)
    replayed.tokens["ada"] = reissued.entrant.token
    await replayed.start()
    illegal_moves = [999]
    await replayed.play("ada", lambda turn: illegal_moves.pop() if illegal_moves else 0)
    await replayed.call("ReplayForfeits", outage_start_time={})
    await replayed.call("ReportFault", entrant=0, reason="crashed", disqualify=True)
    await site.settle()
    await replayed.call("ReplayForfeits")
    await replayed.play("ada")

    swiss = await organize(site, "greedy", "random", "random 2", key=key, swiss={"rounds": 2})
    await swiss.start()
    cancelled = await organize(site, "ada", "bob", key=key, private=True)
    await cancelled.start()
    await cancelled.call("PauseTournament")
    await cancelled.call("CancelTournament")
    ladder = await _ladder_with_every_entry(site, key)
    await site.settle()
    return [
        ("ListRatingHistory", {}, ladder.token),
        ("ListTournamentMatches", {}, ladder.tokens["ada"]),
        *(
            (method, {}, each.token)
            for each in (replayed, swiss, cancelled, ladder)
            for method in ("GetTournament", "ListTournamentMatches")
        ),
        ("ListTournamentMatches", {}, replayed.tokens["ada"]),
    ]
