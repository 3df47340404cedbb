"""Past positions, forks, imports, exports and incidents."""

import gzip

import pytest

from cardhall import v1
from cardhall.client import Player
from cardhall.engine import GAME_IDS
from cardhall.match.log import log_lines, verify
from tests.support.play import (
    about,
    finished_match,
    history,
    look,
    make_moves,
    moves_in,
    new_match,
    random_bot,
    refused,
)
from tests.support.servers import running_site


async def position(client, holder, **vantage):
    request, token = about(v1.GetPositionRequest, holder, vantage=vantage)
    return (await client.call(client.logs.GetPosition, request, token)).update


async def fork(client, match, **fields):
    return (
        await client.call(client.logs.ForkMatch, *about(v1.ForkMatchRequest, match, **fields))
    ).match


def file_of(*logs):
    return "".join(line for log in logs for line in log_lines(log)).encode()


def upload(client, file):
    return client.call(client.logs.ImportLogs, v1.ImportLogsRequest(file=file))


@pytest.fixture
async def elsewhere(tmp_path):
    async with running_site(tmp_path / "elsewhere.db") as site:
        yield site


@pytest.mark.slow
async def test_a_past_position_is_what_the_seat_was_sent_then(site):
    client, asked = site.client, []
    match = await new_match(client, "joker-poker")
    await client.play_many(lambda update: asked.append(update) or 0, match.seats)
    file = gzip.compress(file_of(await client.get_log(match)))
    for then in asked[::5]:
        vantage = {"move_number": then.move_number, "seat": then.seat}
        stored = await position(client, match, **vantage)
        assert (stored.view, stored.legal_moves) == (then.view, then.legal_moves)
        uploaded = await client.call(
            client.logs.ReplayLog, v1.ReplayLogRequest(file=file, vantage=vantage)
        )
        assert uploaded.update == stored
    assert uploaded.match.imported
    uploaded.match.imported = False
    assert uploaded.match == await client.get_match(match.match_id)
    everything = (await position(client, match, move_number=0, all_cards=True)).view.joker_poker
    assert [len(pile.cards) for pile in everything.hidden] == [7, 7, 40]
    with refused("OUT_OF_RANGE", "BEYOND_END"):
        await position(client, match, move_number=len(asked) + 1)


async def test_no_call_opens_a_live_match_to_its_creator_or_an_admin(site):
    creator, admin = [site.connect(api_key=await site.key(it)) for it in ("create", "admin")]
    match = await creator.create_match("joker-poker", 2)
    seats = [await creator.join_match(match.invitation_code) for _ in range(2)]
    named = {"match_id": match.match_id}
    for client in (creator, admin):
        for method, request in [
            (client.logs.GetPosition, v1.GetPositionRequest(vantage={"seat": 0}, **named)),
            (client.logs.GetPosition, v1.GetPositionRequest(vantage={"all_cards": True}, **named)),
            (client.logs.ForkMatch, v1.ForkMatchRequest(move_number=0, **named)),
            (client.logs.ListIncidents, v1.ListIncidentsRequest(**named)),
        ]:
            with refused("FAILED_PRECONDITION", "MATCH_NOT_OVER"):
                await client.call(method, request)
        with refused("FAILED_PRECONDITION", "MATCH_NOT_OVER"):
            await client.get_log(match.match_id)
        with refused("PERMISSION_DENIED", "NOT_ALLOWED"):
            await client.call(
                client.matches.ReissueSeatToken, v1.ReissueSeatTokenRequest(seat=0, **named)
            )
        running = v1.MatchFilter(statuses=[v1.MATCH_STATUS_RUNNING])
        assert [log for wanted in (None, running) async for log in client.export_logs(wanted)] == []
    with refused("FAILED_PRECONDITION", "MATCH_NOT_OVER", "that view would show hidden cards"):
        await position(creator, seats[0], seat=1)


@pytest.mark.slow
@pytest.mark.parametrize("game", GAME_IDS)
async def test_a_fork_with_the_same_chance_and_moves_ends_the_same(site, game):
    client = site.client
    origin = await finished_match(client, game)
    copy = await fork(client, origin, move_number=5)
    assert (await look(client, copy.seats[0])).view == (
        await position(client, origin, move_number=5, seat=0)
    ).view
    await client.play_many(random_bot(), copy.seats)
    shown = await client.get_match(copy.match_id)
    assert shown.outcome == (await client.get_match(origin)).outcome
    assert shown.origin.fork == v1.Origin.Fork(match_id=origin.match_id, move_number=5)
    causes = [move.cause for move in moves_in(await history(client, copy))]
    assert causes[:6] == [v1.MoveMade.CAUSE_COPIED] * 5 + [v1.MoveMade.CAUSE_PLAYER]
    assert verify(await client.get_log(copy)).move_number == shown.move_number


@pytest.mark.slow
@pytest.mark.parametrize("game", GAME_IDS)
async def test_a_reseeded_fork_keeps_the_hands_and_can_itself_be_forked(site, game):
    client = site.client
    origin = await finished_match(client, game)
    copy = await fork(client, origin, move_number=3, reseed=True, seating=[{}, {"bot": "greedy"}])
    await client.play_many(random_bot(), copy.seats)
    second = await fork(client, copy, move_number=4, seating=[{"bot": "random"}] * 2)
    await site.settle()

    async def cards(match, move_number=3):
        view = (await position(client, match, move_number=move_number, all_cards=True)).view
        piles = getattr(view, view.WhichOneof("game")).hidden
        return piles[:2], piles[2:]

    (old_hands, old_piles), (new_hands, new_piles) = await cards(origin), await cards(copy)
    assert new_hands == old_hands
    assert new_piles != old_piles
    assert await cards(second, 4) == await cards(copy, 4)
    for match in (copy, second):
        assert verify(await client.get_log(match)).status == v1.MATCH_STATUS_FINISHED


async def test_a_fork_needs_a_move_that_leaves_something_to_play(site):
    origin = await finished_match(site.client)
    moves = (await site.client.get_match(origin)).move_number
    with refused("OUT_OF_RANGE", "BEYOND_END", f"moves 0 to {moves - 1}"):
        await fork(site.client, origin, move_number=moves)
    with refused("INVALID_ARGUMENT", "BAD_REQUEST", "move_number is required"):
        await fork(site.client, origin)


@pytest.mark.slow
async def test_an_import_is_marked_and_harmless_twice(site, elsewhere):
    match = await finished_match(site.client, labels={"k": "v"})
    log = await site.client.get_log(match)
    first, second = [await upload(elsewhere.client, file_of(log, log)) for _ in range(2)]
    assert (first.imported_match_ids, first.present_match_ids) == ([match.match_id], [])
    assert (second.imported_match_ids, second.present_match_ids) == ([], [match.match_id])
    assert (await elsewhere.client.get_match(match.match_id)).imported
    log.notes.imported = True
    assert [it async for it in elsewhere.admin.export_logs(v1.MatchFilter(labels={"k": "v"}))] == [
        log
    ]
    with refused("UNAUTHENTICATED", "BAD_CREDENTIALS"):
        await elsewhere.client.get_match(match)


@pytest.mark.slow
async def test_an_import_stores_all_or_nothing_and_never_replaces(site, elsewhere, monkeypatch):
    live = await new_match(elsewhere.client)
    good, bad = [await site.client.get_log(await finished_match(site.client)) for _ in range(2)]
    bad.entries[-1].end.outcome.result.scores[0] += 1
    with refused(
        "INVALID_ARGUMENT", "BAD_LOG", f"entry {len(bad.entries)}: end.outcome.result.scores[0]"
    ):
        await upload(elsewhere.client, file_of(good, bad))

    monkeypatch.setattr("cardhall.match.setup.id_from", lambda _: live.match_id)
    impostor = await site.client.get_log(await finished_match(site.client))
    with refused("ALREADY_EXISTS", "MATCH_EXISTS", "nothing was imported"):
        await upload(elsewhere.client, file_of(good, impostor))
    listed = [(it.match_id, it.status) async for it in elsewhere.client.list_matches()]
    assert listed == [(live.match_id, v1.MATCH_STATUS_RUNNING)]


@pytest.mark.slow
async def test_an_imported_private_match_stays_private(site, elsewhere):
    match = await finished_match(site.client, private=True)
    answer = await upload(elsewhere.client, file_of(await site.client.get_log(match)))
    with refused("NOT_FOUND", "UNKNOWN_MATCH"):
        await elsewhere.client.get_match(match.match_id)
    assert (await elsewhere.client.get_match(answer.invitation_codes[match.match_id])).private


@pytest.mark.slow
async def test_an_export_runs_over_pages_and_resumes_after_any_match(site):
    client = site.client
    bots = {"game": "joker-poker", "seats": ["random"] * 2, "options": {"max_rolls": 1}}
    made = [(await new_match(client, **bots)).match_id for _ in range(60)][::-1]
    assert [log.header.match_id async for log in client.export_logs()] == made
    tokens = [
        it.resume_token
        async for it in client.stream(client.logs.ExportLogs, v1.ExportLogsRequest())
    ]
    rest = client.stream(client.logs.ExportLogs, v1.ExportLogsRequest(resume_token=tokens[54]))
    assert [it.log.header.match_id async for it in rest] == made[55:]


async def test_a_long_log_arrives_whole(site):
    match = await new_match(
        site.client, "five-crowns-melds", ["random"] * 2, options={"rounds": 16}
    )
    await site.settle()
    log = await site.client.get_log(match)
    assert verify(log).move_number > 1000
    assert [it async for it in site.client.export_logs()] == [log]


async def test_refused_moves_and_disconnections_are_kept_up_to_a_cap(site):
    await site.restart(limits={"incidents_per_seat": 3})
    client = site.client
    match = await new_match(client, seats=[Player(), Player()])
    await make_moves(client, match, 1)
    asked = await position(client, match.seats[1])
    for index in range(10, 15):
        with refused("INVALID_ARGUMENT", "ILLEGAL_MOVE"):
            await client.submit(match.seats[1], asked, index)
    watcher = client.watch(match.seats[0])
    await anext(watcher)
    await site.restart()
    client = site.client

    async def incidents(holder):
        found = await client.call(
            client.logs.ListIncidents, *about(v1.ListIncidentsRequest, holder)
        )
        return [(it.seat, it.move_number, it.refused_move.message[:25]) for it in found.incidents]

    refusals = [(1, 1, f"there is no legal move {index}") for index in (12, 13, 14)]
    assert await incidents(match.seats[1]) == refusals
    assert await incidents(match.seats[0]) == [(0, 1, "")]
    await client.play_many(random_bot(), match.seats)
    assert await incidents(match) == [*refusals, (0, 1, "")]
