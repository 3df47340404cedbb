"""Plug-in games on a server: what each viewer is sent, and the calls that follow a match."""

import json
from io import BytesIO

import grpc
import pytest
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from grpc_reflection.v1alpha import reflection_pb2, reflection_pb2_grpc

from cardhall import v1
from cardhall.client import Player
from cardhall.engine import get_game
from cardhall.engine.protobuf import codec_for
from cardhall.match.log import log_lines, read_logs, verify
from tests.games.sources import AUCTION
from tests.http.wire import fetch
from tests.support.play import about, history, look, make_moves, moves_in, random_bot, refused
from tests.support.servers import running_site

pytestmark = pytest.mark.usefixtures("examples")

SHORT = {"kuhn-poker": {}, "hearts": {"target": 1}, "euchre": {"target": 1}}


def players(game_id):
    return [Player(name=f"player {seat}") for seat in range(get_game(game_id).min_seats)]


async def start(client, game_id, **settings):
    settings = {"seed": "test", "options": SHORT.get(game_id), **settings}
    return await client.create_match(game_id, players(game_id), **settings)


async def test_passed_cards_are_sent_to_the_giver_and_the_receiver_alone(site):
    match = await start(site.client, "hearts")
    passed = (await look(site.client, match.seats[0], include_descriptions=True)).legal_moves[0]
    names = [card.name for card in passed.move.description.cards]
    await make_moves(site.client, match, 4)
    assert len(names) == 3

    for viewer, target in [(None, match.match_id), *enumerate(match.seats)]:
        events = await history(site.client, target, include_descriptions=True)
        update = await look(site.client, target, include_descriptions=True)
        sent = b"".join(it.SerializeToString() for it in [*events, update])
        assert [f"\n{chr(len(it.encode()))}{it}".encode() in sent for it in names] == [
            viewer in (0, 1)
        ] * 3
        label = moves_in(events)[0].move.description.label
        assert label == (passed.label if viewer == 0 else "pass cards face down")


async def test_a_sealed_bid_of_zero_and_a_peek_reach_their_own_seat_alone(site, from_file):
    game_id = from_file(AUCTION)
    match, codec = await start(site.client, game_id), codec_for(get_game(game_id))
    first = await look(site.client, match.seats[0])
    assert first.legal_moves[0].label == "bid 0"
    await site.client.submit(match.seats[0], first, first.legal_moves[0].move)

    async def known_to(target):
        events = await history(site.client, target)
        view = codec.decode_view((await look(site.client, target)).view)
        peek, move = codec.decode_event(events[-2].game_event), events[-1].move_made.move
        peeked = type(peek).__name__, view.card_for_sale is not None
        return *peeked, view.your_bid, str(codec.decode_move(move))

    assert await known_to(match.seats[0]) == ("Peeked", True, 0, "bid 0")
    for other in (match.seats[1], match.match_id):
        assert await known_to(other) == ("Withheld", False, None, "bid (hidden)")


async def test_a_refused_move_is_an_incident_for_its_own_seat_alone(site, from_file):
    game_id = from_file(AUCTION, "[CHIPS] * seat_count", "[5] * seat_count")
    match, game = await start(site.client, game_id), get_game(game_id)
    too_much = codec_for(game).encode_move(game.notation.parse("bid 9"))
    with refused("INVALID_ARGUMENT", "ILLEGAL_MOVE", "bid 9"):
        await site.client.submit(match.seats[0], await look(site.client, match.seats[0]), too_much)
    await site.settle()
    ask = site.client.logs.ListIncidents
    told = [await site.client.call(ask, *about(v1.ListIncidentsRequest, it)) for it in match.seats]
    assert ["bid 9" in str(it) for it in told] == [True, False]


@pytest.mark.slow
@pytest.mark.parametrize("game_id", SHORT)
async def test_a_match_is_played_exported_verified_replayed_and_forked(either_site, game_id):
    client = either_site.client
    match = await start(client, game_id, table_rules=v1.TableRules(open_cards=True))
    outcomes = await client.play_many(random_bot(), match.seats, include_descriptions=True)
    outcome = outcomes[match.match_id]
    assert outcome.status == v1.MATCH_STATUS_FINISHED
    assert outcome.result.description.text

    await either_site.restart()
    client = either_site.client
    log = await client.get_log(match)
    assert log.header.format_version == 3
    final = verify(next(read_logs(BytesIO("".join(log_lines(log)).encode()))))
    assert final.digest.hex() == (await client.get_match(match)).digest

    deal = v1.Vantage(all_cards=True, move_number=0, include_descriptions=True)
    shown = await client.call(
        client.logs.GetPosition, *about(v1.GetPositionRequest, match, vantage=deal)
    )
    assert len(shown.update.view.description.hidden) == len(match.seats)

    bots = [v1.Seating(bot="random")] * len(match.seats)
    request = about(v1.ForkMatchRequest, match, move_number=1, reseed=True, seating=bots)
    fork = (await client.call(client.logs.ForkMatch, *request)).match
    last = [update async for update in client.watch(fork.match_id)][-1]
    assert last.outcome.status == v1.MATCH_STATUS_FINISHED


async def test_options_by_name_are_applied_or_refused(site):
    match = await start(site.client, "hearts", options={"target": 7, "passing": "across"})
    stored = (await site.client.get_match(match)).options
    options = codec_for(get_game("hearts")).decode_options(stored)
    assert (options.target, options.passing) == (7, "across")
    assert stored.plug_in.type_url == "type.googleapis.com/cardhall.games.hearts.v2.Options"
    for wrong, why in [({"tagret": 7}, "has no option"), ({"passing": "up"}, "must be one of")]:
        with refused("INVALID_ARGUMENT", "BAD_OPTION", why):
            await start(site.client, "hearts", options=wrong)


async def test_equal_options_are_stored_as_equal_bytes(site):
    codec = codec_for(get_game("hearts"))
    canonical = codec.encode_options(get_game("hearts").resolve_options({"target": 7}))
    padded = v1.GameOptions()
    padded.plug_in.type_url = "elsewhere/cardhall.games.hearts.v2.Options"
    padded.plug_in.value = b"\x08\x02" + b"\xf8\x07\x01" + b"\x08\x8e\x00"  # Twice, and unknown.
    match = await start(site.client, "hearts", options=padded)
    assert (await site.client.get_match(match)).options == canonical


async def test_options_of_an_earlier_rules_version_carry_over(site):
    first, newest = get_game("hearts", 1), get_game("hearts")
    earlier = codec_for(first).encode_options(first.resolve_options({"target": 7}))
    match = await site.client.get_match(await start(site.client, "hearts", options=earlier))
    assert (match.rules_version, codec_for(newest).decode_options(match.options).target) == (2, 7)


async def test_a_bot_that_needs_a_missing_part_is_refused_by_name(site):
    with refused("INVALID_ARGUMENT", "BAD_REQUEST", "has no heuristic, which greedy needs"):
        await site.client.create_match("kuhn-poker", ["greedy", "random"])


async def test_the_listed_schema_is_enough_to_read_a_view(site):
    listed = {game.id: game for game in await site.client.list_games()}
    assert list(listed)[4:] == ["euchre", "hearts", "kuhn-poker"]
    pool = descriptor_pool.DescriptorPool()
    for file in descriptor_pb2.FileDescriptorSet.FromString(listed["kuhn-poker"].schema).file:
        pool.Add(file)
    held = (await look(site.client, (await start(site.client, "kuhn-poker")).seats[0])).view.plug_in
    view = message_factory.GetMessageClass(pool.FindMessageTypeByName(held.TypeName()))()
    assert held.Unpack(view)
    assert (len(view.hand), list(view.chips_in_pot)) == (1, [1, 1])


async def test_reflection_serves_a_games_messages(site):
    async with grpc.aio.insecure_channel(site.address) as channel:
        request = reflection_pb2.ServerReflectionRequest(
            file_containing_symbol="cardhall.games.hearts.v1.View"
        )
        call = reflection_pb2_grpc.ServerReflectionStub(channel).ServerReflectionInfo([request])
        (answer,) = [it async for it in call]
    files = answer.file_descriptor_response.file_descriptor_proto
    assert descriptor_pb2.FileDescriptorProto.FromString(files[0]).package.endswith("hearts.v1")


async def test_json_carries_a_games_messages_both_ways(tmp_path):
    async def post(method, body, token=None):
        headers = {"content-type": "application/json"}
        headers |= {"authorization": f"Bearer {token}"} if token else {}
        answer = await fetch(site, f"/cardhall.v1.{method}", json.dumps(body), headers)
        assert answer.status == 200, answer.body
        return answer.json

    async with running_site(tmp_path / "site.db", http_port=0) as site:
        match = await start(site.client, "kuhn-poker")
        named, token = {"matchId": match.match_id}, match.seats[0].token
        bet = {"@type": "type.googleapis.com/cardhall.games.kuhn_poker.v1.Move", "kind": "KIND_BET"}
        move = {"moveNumber": 0, "move": {"plugIn": bet}}
        await post("MatchService/SubmitMove", named | move, token)
        update = (await post("LogService/GetPosition", named, token))["update"]
    assert update["view"]["plugIn"]["chipsInPot"] == [2, 1]


@pytest.mark.parametrize("ends_at_once", [False, True])
async def test_a_forfeit_puts_both_partners_last(either_site, ends_at_once):
    client, rules = either_site.client, v1.TableRules(play_on=not ends_at_once)
    seats = ["greedy", "random", Player(), "random"]
    match = await client.create_match("euchre", seats, options={"target": 1}, table_rules=rules)
    await client.resign(match.seats[0])
    outcome = [update async for update in client.watch(match.match_id)][-1].outcome
    assert (list(outcome.ranks), outcome.by_forfeit) == ([3, 1, 3, 1], ends_at_once)
    assert verify(await either_site.admin.get_log(match)).outcome.ranks == outcome.ranks


async def test_a_family_of_moves_is_sent_as_labels_and_can_be_played_in_every_way(site):
    match, codec = await start(site.client, "hearts"), codec_for(get_game("hearts"))
    plain = await look(site.client, match.seats[0])
    full = await look(site.client, match.seats[0], include_descriptions=True)
    assert [(it.index, it.label, it.HasField("move")) for it in plain.legal_moves] == [
        (it.index, it.label, False) for it in full.legal_moves
    ]
    assert codec.decode_legal_moves(plain) == [
        codec.decode_move(it.move) for it in full.legal_moves
    ]
    assert (len(plain.legal_moves), plain.ByteSize() < 8000) == (286, True)

    await site.client.submit(match.seats[0], plain, full.legal_moves[200].move)
    await make_moves(site.client, match, 3)
    made = moves_in(await history(site.client, match.seats[0]))[0].move
    assert str(codec.decode_move(made)) == plain.legal_moves[200].label
    leader = (await look(site.client, match.match_id)).seat_to_act
    assert (await look(site.client, match.seats[leader])).legal_moves[0].HasField("move")
