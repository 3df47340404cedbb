"""Listing games, and creating, joining, getting and listing matches."""

import asyncio
import re
from dataclasses import asdict

import pytest

from cardhall import v1
from cardhall.client import Player
from cardhall.engine import GAME_IDS, get_game
from cardhall.match.log import verify
from cardhall.match.milliseconds import timestamp
from cardhall.match.refusals import Reason
from tests.support.play import SHORT, finished_match, look, new_match, refused, timing

REQUEST_ID = "0123456789abcdef"


async def ids(client, **wanted):
    return [match.match_id async for match in client.list_matches(v1.MatchFilter(**wanted))]


async def test_games_come_with_their_options_ranges_and_defaults(site):
    games = {game.id: game for game in await site.client.list_games()}
    assert list(games) == list(GAME_IDS)
    poker = games["joker-poker"]
    assert (poker.min_seats, poker.max_seats) == (2, 9)
    min_run, ace_high = poker.options[:2]
    assert (min_run.name, min_run.number) == (
        "min_run",
        v1.Option.Number(default_value=3, min=2, max=13),
    )
    assert (ace_high.name, ace_high.flag) == ("ace_high", v1.Option.Flag(default_value=False))


@pytest.mark.slow
@pytest.mark.parametrize("game", GAME_IDS)
async def test_each_game_is_played_to_its_end_and_its_log_verifies(site, game):
    created = await finished_match(site.client, game, seats=3)
    match = await site.client.get_match(created.match_id)
    final = verify(await site.client.get_log(created.match_id))
    assert match.status == v1.MATCH_STATUS_FINISHED
    assert tuple(match.outcome.result.scores) == final.state.result.scores
    assert (match.move_number, match.digest) == (final.move_number, final.digest.hex())
    assert asdict(final.setup.options) == asdict(get_game(game).resolve_options(SHORT[game]))


async def test_a_match_starts_when_its_last_seat_is_taken(site):
    client = site.client
    match = await client.create_match("joker-poker", 2)
    first = await client.join_match(match.match_id, Player(name="A"), seat=1)
    waiting = await look(client, first)
    assert (waiting.status, waiting.HasField("view")) == (v1.MATCH_STATUS_WAITING, False)
    second = await client.join_match(match.match_id, Player(name="B"))
    running = await look(client, second)
    assert (first.seat, second.seat, running.status) == (1, 0, v1.MATCH_STATUS_RUNNING)
    assert [seat.name for seat in running.seats] == ["B", "A"]
    assert len(running.view.joker_poker.hand) == 7
    with refused("FAILED_PRECONDITION", "SEAT_TAKEN", "every seat is taken"):
        await client.join_match(match.match_id)


async def test_every_option_is_resolved_and_zero_is_a_real_value(site):
    match = await site.client.create_match("five-crowns-junior", 2, options={"stars_per_color": 0})
    options = (await site.client.get_match(match)).options.five_crowns_junior
    assert options == v1.FiveCrownsJuniorOptions(stars_per_color=0, max_laps=30)


async def test_a_chosen_seed_repeats_the_deal_and_is_marked_for_everybody(site):
    client = site.client
    chosen = [await new_match(client, seed="same") for _ in range(2)]
    secret = await new_match(client, seed=None)
    views = [(await look(client, match.seats[0])).view for match in (*chosen, secret)]
    assert views[0] == views[1] != views[2]
    shown = [await client.get_match(match.match_id) for match in (*chosen, secret)]
    assert [match.origin.chosen_seed for match in shown] == [True, True, False]
    assert shown[0].commitment != shown[1].commitment


POKER = {"game_id": "joker-poker"}
BAD_CREATIONS = [
    ({"game_id": "snap"}, "NOT_FOUND", "UNKNOWN_GAME", "the games are junipoak"),
    ({**POKER, "seat_count": 10}, "INVALID_ARGUMENT", "BAD_OPTION", "2 to 9 seats, not 10"),
    ({**POKER, "seat_count": 0}, "INVALID_ARGUMENT", "BAD_OPTION", "2 to 9 seats, not 0"),
    (
        {**POKER, "options": {"joker_poker": {"min_run": 14}}},
        "INVALID_ARGUMENT",
        "BAD_OPTION",
        "min_run must be a whole number from 2 to 13, not 14",
    ),
    ({**POKER, "options": {"junipoak": {}}}, "INVALID_ARGUMENT", "WRONG_GAME", "are for junipoak"),
    ({**POKER, "seating": [{"bot": "oracle"}, {}]}, "INVALID_ARGUMENT", "BAD_REQUEST", "oracle"),
    ({**POKER, "seat_count": 2, "seating": [{}] * 3}, "INVALID_ARGUMENT", "BAD_REQUEST", "lists 3"),
    ({**POKER, "timing": timing(move_limit=-1)}, "INVALID_ARGUMENT", "BAD_REQUEST", "move_limit"),
    ({**POKER, "request_id": "1"}, "INVALID_ARGUMENT", "BAD_REQUEST", "request_id must be 16"),
]


@pytest.mark.parametrize(("fields", "code", "reason", "message"), BAD_CREATIONS)
async def test_a_bad_creation_says_why_and_creates_nothing(site, fields, code, reason, message):
    with refused(code, reason, message):
        await site.client.call(site.client.matches.CreateMatch, v1.CreateMatchRequest(**fields))
    assert await ids(site.client) == []


@pytest.mark.parametrize("match_id", ["a" * 16, "'; DROP TABLE matches; --", "♥" * 5000])
async def test_an_unknown_id_is_not_found(site, match_id):
    with refused("NOT_FOUND", "UNKNOWN_MATCH", "there is no match"):
        await site.client.call(site.client.matches.GetMatch, v1.GetMatchRequest(match_id=match_id))


async def test_a_repeated_creation_gets_the_first_answer_even_after_a_restart(site):
    request = v1.CreateMatchRequest(request_id=REQUEST_ID, seating=[{"player": {}}, {}], **POKER)

    def create():
        return site.client.call(site.client.matches.CreateMatch, request)

    answers = await asyncio.gather(create(), create(), create())
    await site.restart()
    assert answers == [await create()] * 3
    assert await ids(site.client) == [answers[0].match.match_id]
    request.private = True
    with refused("ALREADY_EXISTS", "REQUEST_ID_REUSED"):
        await create()


async def test_a_repeated_join_takes_one_seat_even_if_it_was_the_last(site):
    client = site.client
    match = await client.create_match("joker-poker", ["random", None])
    request = v1.JoinMatchRequest(request_id=REQUEST_ID, match_id=match.match_id)
    answers = await asyncio.gather(
        *(client.call(client.matches.JoinMatch, request) for _ in range(3))
    )
    assert answers[0].seat.seat == 1
    assert answers == [answers[0]] * 3


async def test_joins_that_race_for_one_seat_have_one_winner(site):
    match = await site.client.create_match("joker-poker", 3)
    joins = (site.client.join_match(match.match_id, Player(name=str(n)), seat=1) for n in range(20))
    results = await asyncio.gather(*joins, return_exceptions=True)
    winners = [n for n, result in enumerate(results) if isinstance(result, v1.SeatAccess)]
    assert len(winners) == 1
    assert {result.reason for n, result in enumerate(results) if n not in winners} == {"SEAT_TAKEN"}
    assert (await site.client.get_match(match)).seats[1].name == str(winners[0])


async def test_pages_run_newest_first_and_are_not_shifted_by_new_matches(site):
    client = site.client
    made = [(await client.create_match(GAME_IDS[n % 4], 2)).match_id for n in range(7)]
    request, pages = v1.ListMatchesRequest(page_size=3), []
    while not pages or request.page_token:
        page = await client.call(client.matches.ListMatches, request)
        pages.append([match.match_id for match in page.matches])
        request.page_token = page.next_page_token
        await client.create_match("junipoak", 2)
    assert pages == [made[:3:-1], made[3:0:-1], made[:1]]
    with refused("INVALID_ARGUMENT", "BAD_REQUEST", "page_token"):
        await client.call(client.matches.ListMatches, v1.ListMatchesRequest(page_token="x"))


async def test_listing_filters(site):
    client = site.admin
    old = await finished_match(client, labels={"club": "north", "week": "1"})
    await site.advance(2)
    between = timestamp(site.clock.now())
    seats = [Player(player_id="p1"), None]
    new = await client.create_match("junipoak", seats, labels={"club": "north", "week": "2"})
    old, new = old.match_id, new.match_id

    assert await ids(client, game_id="junipoak") == [new]
    assert await ids(client, statuses=[v1.MATCH_STATUS_FINISHED]) == [old]
    assert await ids(client, start_time=between) == [new]
    assert await ids(client, end_time=between) == [old]
    assert await ids(client, labels={"club": "north"}) == [new, old]
    assert await ids(client, labels={"club": "north", "week": "1"}) == [old]
    assert await ids(client, labels={"club": "north"}, game_id="joker-poker") == [old]
    assert await ids(client, labels={"club": "south"}) == []
    assert await ids(client, player_id="p1") == [new]
    assert await ids(client, player_id="p1", end_time=between) == []


async def test_labels_and_player_ids_find_only_what_the_caller_gave(site):
    ours, theirs = [site.connect(api_key=await site.key("read", "create")) for _ in range(2)]
    match = await ours.create_match("junipoak", [Player(player_id="a"), None], labels={"k": "v"})
    await theirs.join_match(match.match_id, Player(player_id="b"))
    found = [match.match_id]
    assert [await ids(it, labels={"k": "v"}) for it in (ours, theirs)] == [found, []]
    assert [await ids(it, player_id="a") for it in (ours, theirs)] == [found, []]
    assert [await ids(it, player_id="b") for it in (ours, theirs)] == [[], found]
    assert [dict((await it.get_match(match.match_id)).labels) for it in (ours, theirs)] == [
        {"k": "v"},
        {},
    ]


async def test_only_a_seat_itself_is_shown_its_player_id(site):
    client = site.client
    players = [Player(player_id="id-of-zero"), Player(player_id="id-of-one")]
    match = await finished_match(client, seats=players, labels={"club": "north"})
    seat = match.seats[0]
    assert (await client.get_match(seat)).seats[0].player_id == "id-of-zero"
    through_other_eyes = v1.GetPositionRequest(vantage={"seat": 1})
    sent = [
        await client.get_match(seat),
        await client.get_log(seat),
        await client.call(client.logs.GetPosition, through_other_eyes, seat.token),
        *[update async for update in client.watch(seat)],
    ]
    assert "id-of-one" not in str(sent)
    assert "north" not in str(sent)
    assert "id-of" not in str([match async for match in client.list_matches()])
    with refused("PERMISSION_DENIED", "NOT_ALLOWED"):
        await client.get_log(seat, player_ids=True)
    notes = (await client.get_log(match, player_ids=True)).notes
    assert [each.player_id for each in notes.occupants] == ["id-of-zero", "id-of-one"]


def test_every_reason_is_in_the_proto_with_its_status(pytestconfig):
    proto = (pytestconfig.rootpath / "proto/cardhall/v1/error.proto").read_text()
    documented = re.findall(r"// ([A-Z_]+)\..*\n(?: *//.*\n)* *ERROR_REASON_(\w+)", proto)
    assert {reason: status for status, reason in documented} == {
        reason.name: reason.status.name for reason in Reason
    }
