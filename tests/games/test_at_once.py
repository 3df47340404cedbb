"""Seats that are asked at once, and chances to react, on a server."""

import asyncio
import itertools
from contextlib import aclosing
from inspect import getsource

import pytest

from cardhall import v1
from cardhall.bots import get_bot, play_game
from cardhall.client import Player
from cardhall.engine import Chance, get_game, new_game
from cardhall.engine.chance.secret import seed_from_text
from cardhall.match import position
from cardhall.match.log import LogError, log_lines, read_decisions, verify
from cardhall.service.runtime import live
from tests.cluster.conftest import pair  # noqa: F401
from tests.support import jump_in
from tests.support.builds import pure_only
from tests.support.clock import START
from tests.support.play import about, history, kinds, look, moves_in, random_bot, refused, timing
from tests.support.servers import running_site

CAUSE = v1.MoveMade
# Seat 0 discards a seven and plays a two. Seats 1 and 2 can then jump in, or neither can.
CAN = "2♣ 7♣ 3♣ 4♣ 5♣ 6♣", "2♦ 7♦ 3♦ 4♦ 5♦ 6♦", "2♠ 7♠ 3♠ 4♠ 5♠ 6♠"
CANNOT = CAN[0], "3♥ 7♦ 3♦ 4♦ 5♦ 6♦", "4♥ 7♠ 3♠ 4♠ 5♠ 6♠"


class Dealing(Chance):
    def __init__(self, hands):
        super().__init__(bytes(32))
        self.top = [jump_in.NOTATION.card(name).code for hand in hands for name in hand.split()]

    def shuffled(self, cards, label):
        return [it for it in cards if it not in self.top] + self.top[::-1]


@pytest.fixture(autouse=True)
def game():
    with jump_in.registered():
        yield


@pytest.fixture
def deal(monkeypatch):
    def stack(hands):
        monkeypatch.setattr(position, "chance_from", lambda secret: Dealing(hands))

    stack(CAN)
    return stack


async def table(client, seats=3, game="jump-in", **settings):
    if isinstance(seats, int):
        seats = [Player(player_id=f"p{seat}") for seat in range(seats)]
    return await client.create_match(game, seats, **settings)


async def choose(client, seat, start, update=None):
    """The first legal move whose label starts so."""
    update = update or await look(client, seat)
    index = next(it.index for it in update.legal_moves if it.label.startswith(start))
    return await client.submit(seat, update, index)


async def play_a_two(client, match):
    for seat in match.seats:
        await choose(client, seat, "discard 7")
    await choose(client, match.seats[0], "play 2")


async def made(client, match, since):
    events = moves_in(await history(client, match))
    return [(it.seat, it.cause) for it in events if it.move_number >= since]


async def test_all_answer_one_number_in_any_order_and_a_retry_changes_nothing(site):
    client = site.client
    match = await table(client)
    asked = [await look(client, seat) for seat in match.seats]
    assert {(it.move_number, *it.seats_to_act, len(it.legal_moves)) for it in asked} == {
        (0, 0, 1, 2, 6)
    }
    first = await client.submit(match.seats[2], asked[2], 3)
    own, other = await look(client, match.seats[2]), await look(client, match.seats[1])
    assert (own.answer, own.legal_moves) == (asked[2].legal_moves[3], [])
    assert (other.seats_to_act, other.legal_moves) == ([0, 1], asked[1].legal_moves)
    assert (other.view, other.HasField("answer")) == (asked[1].view, False)
    with refused("ABORTED", "STALE_MOVE"):
        await client.submit(match.seats[2], asked[2], 4)

    await site.restart()
    client = site.client
    assert await client.submit(match.seats[2], asked[2], 3) == first
    await client.submit(match.seats[0], asked[0], 0)
    last = await client.submit(match.seats[1], asked[1], asked[1].legal_moves[5].move)
    assert await client.submit(match.seats[1], asked[1], 5) == last
    assert await client.submit(match.seats[2], asked[2], asked[2].legal_moves[3].move) == first
    events = await history(client, match)
    assert [it.seat_answered.seat for it in events if it.HasField("seat_answered")] == [2, 0, 1]
    chosen = [asked[seat].legal_moves[index].move for seat, index in enumerate([0, 5, 3])]
    assert [it.move for it in moves_in(events)] == chosen
    assert not (await look(client, match)).seats_to_act


@pytest.mark.parametrize(("each_move", "times_asked"), [(False, 1), (True, 3)])
async def test_only_a_watch_of_each_move_is_asked_again_as_others_answer(
    site, each_move, times_asked
):
    match = await table(site.client)
    async with aclosing(
        site.client.watch(match.seats[0], after=None, each_move=each_move)
    ) as watch:
        updates = [await anext(watch)]
        for seat in match.seats[::-1]:
            await choose(site.client, seat, "discard")
            if each_move:
                updates.append(await anext(watch))
        while not updates[-1].move_number:
            updates.append(await anext(watch))
    assert sum(bool(it.legal_moves) for it in updates if not it.move_number) == times_asked
    assert kinds(event for it in updates for event in it.events).count("seat_answered") == 3


async def test_each_seat_has_its_own_deadline_and_bank(site):
    client = site.client
    match = await table(client, timing=timing(move_limit=2, time_bank=3, max_timeouts=1))
    late = await look(client, match.seats[2])
    await site.advance(3)
    await choose(client, match.seats[1], "discard")
    await site.advance(1)
    await choose(client, match.seats[0], "discard")
    waiting = await look(client, match.seats[2])
    assert waiting.clock.deadline == late.clock.deadline
    assert [it.seconds for it in waiting.clock.banks] == [1, 2, 3]
    await site.advance(1)
    with refused("ABORTED", "TIMED_OUT"):
        await client.submit(match.seats[2], late, 0)
    by_player = CAUSE.CAUSE_PLAYER
    assert await made(client, match, 0) == [
        (0, by_player),
        (1, by_player),
        (2, CAUSE.CAUSE_TIMEOUT),
    ]
    seats = (await client.get_match(match)).seats
    assert [(it.timeouts, it.forfeited) for it in seats] == [(0, False), (0, False), (1, True)]


async def test_listings_and_the_feed_name_every_seat_that_is_waited_for(either_site, deal):
    client = either_site.connect(api_key=await either_site.key("read", "create"))
    match = await table(client)

    async def waited_for():
        (listed,) = [it async for it in client.list_matches()]
        (item,) = (await client.call(client.feeds.ReadFeed, v1.ReadFeedRequest())).items
        assert listed.seats_to_act == item.match.seats_to_act
        assert listed.seats_to_act == (await client.get_match(match)).seats_to_act
        asking = [{"filter": {"waiting_for_player_id": f"p{seat}"}} for seat in range(3)]
        pages = [
            await client.call(client.matches.ListMatches, v1.ListMatchesRequest(**it))
            for it in asking
        ]
        return list(listed.seats_to_act), [seat for seat in range(3) if pages[seat].matches]

    assert await waited_for() == ([0, 1, 2], [0, 1, 2])
    await choose(client, match.seats[1], "discard 7")
    assert await waited_for() == ([0, 2], [0, 2])
    await choose(client, match.seats[0], "discard 7")
    await choose(client, match.seats[2], "discard 7")
    assert await waited_for() == ([], [0])
    await choose(client, match.seats[0], "play 2")
    await choose(client, match.seats[1], "wait")
    assert await waited_for() == ([0, 1, 2], [0, 1, 2])


async def test_the_first_claim_wins_a_race_whatever_the_order_of_the_seats(site, deal):
    client = site.client
    match = await table(client)
    await play_a_two(client, match)
    loser = await look(client, match.seats[1])
    assert (loser.reaction, loser.legal_moves[0].label) == (v1.REACTION_FIRST_WINS, "wait")
    await choose(client, match.seats[2], "jump")
    with refused("ABORTED", "STALE_MOVE"):
        await choose(client, match.seats[1], "jump", loser)
    assert await made(client, match, 4) == [(1, CAUSE.CAUSE_NO_REACTION), (2, CAUSE.CAUSE_PLAYER)]


@pytest.mark.parametrize("order", [(1, 2), (2, 1)])
async def test_gathered_claims_are_ranked_by_the_rules_and_not_by_arrival(site, deal, order):
    client = site.client
    match = await table(client, options={"race": False})
    await play_a_two(client, match)
    for seat in order:
        await choose(client, match.seats[seat], "jump")
    assert (await look(client, match)).move_number == 4
    await site.advance(4)
    hands = [(await look(client, seat)).view for seat in match.seats]
    codec = position.Setup.read((await aborted_log(client, match)).header).codec
    assert [len(codec.decode_view(it).hand) for it in hands] == [4, 5, 4]


async def aborted_log(client, match):
    await client.call(client.matches.AbortMatch, *about(v1.AbortMatchRequest, match))
    return await client.get_log(match)


@pytest.mark.parametrize(
    ("clocks", "seconds"),
    [
        ({}, 4),
        ({"move_limit": 3, "time_bank": 9}, 3),
        ({"move_limit": 3, "reaction_limit": 60}, 60),
    ],
)
async def test_silence_lets_it_pass_on_time_and_costs_nothing(site, deal, clocks, seconds):
    client = site.client
    match = await table(client, timing=timing(**clocks))
    await play_a_two(client, match)
    asked = await look(client, match.seats[1])
    assert asked.clock.deadline.ToMilliseconds() == START + seconds * 1000
    await site.advance(seconds - 0.001)
    await choose(client, match.seats[1], "wait")
    assert (await look(client, match)).move_number == 4
    await site.advance(0.001)
    now = await look(client, match)
    assert (now.move_number, now.clock.banks) == (7, asked.clock.banks)
    assert not any(seat.timeouts for seat in now.seats)


async def test_time_that_the_server_was_down_is_given_back_with_no_clock(site, deal):
    match = await table(site.client)
    await play_a_two(site.client, match)
    await site.restart(after=600)
    await choose(site.client, match.seats[2], "jump")
    assert "clock_credited" in kinds(await history(site.client, match))


async def told_to_seat_0(db, seats, act, **settings):
    """All that seat 0 and a spectator can learn of one reaction, with the time of each update."""
    async with running_site(db) as site:
        client, told = site.client, []
        match = await table(client, seats, **settings)
        await play_a_two(client, match)

        async def watch(viewer):
            async with aclosing(client.watch(viewer, after=None, each_move=True)) as updates:
                async for update in updates:
                    told.append((site.clock.now(), update))
                    watching.set()
                    if update.move_number >= 7:
                        return

        watching = asyncio.Event()
        watcher = asyncio.create_task(watch(match.seats[0]))
        await watching.wait()
        for tick in range(8):
            await act(client, match, tick)
            await site.settle()
            asks = about(v1.GetPositionRequest, match.seats[0])
            answers = [await look(client, match.match_id), await client.get_match(match.match_id)]
            answers += [await client.call(client.logs.GetPosition, *asks)]
            told += [(tick, it) for it in answers + [it async for it in client.list_matches()]]
            await site.advance(0.5)
        await watcher
        public = match.match_id, (await client.get_match(match)).commitment
    # The watch is compared by its order, since when a client reads it is no part of the test.
    texts = [(min(when, 8), str(message)) for when, message in told]
    texts.sort(key=lambda it: it[0])
    return [text.replace(public[0], "").replace(public[1], "") for _, text in texts]


async def test_neither_bytes_nor_timing_show_who_could_have_reacted(tmp_path, deal):
    """With no answer to give, one seat passes at once and one leaves that to the server."""
    seats = [Player(), Player(), Player(forced_moves=True)]

    async def hesitate(client, match, tick):
        if tick == 5:
            await choose(client, match.seats[1], "wait")

    async def pass_at_once(client, match, tick):
        if tick == 0:
            await choose(client, match.seats[1], "wait")

    could = await told_to_seat_0(tmp_path / "could.db", seats, hesitate)
    deal(CANNOT)
    assert await told_to_seat_0(tmp_path / "could-not.db", seats, pass_at_once) == could


@pure_only
@pytest.mark.parametrize("hands", [CAN, CANNOT], ids=["could", "could not"])
@pytest.mark.parametrize("is_quick", [True, False], ids=["quick", "still thinking"])
async def test_a_bot_that_thinks_reacts_after_a_fixed_time(
    site, deal, from_file, monkeypatch, hands, is_quick
):
    async def think(workers, bot, turn):
        if not is_quick and turn.legal_moves[0].kind == "wait":
            thinking.set()
            await released.wait()
        return len(turn.legal_moves) - 1

    thinking, released = asyncio.Event(), asyncio.Event()
    monkeypatch.setattr(live, "choose_in_worker", think)
    deal(hands)
    client = site.client
    match = await table(client, [Player(), "search"], from_file(getsource(jump_in)))
    await site.settle()
    await play_a_two(client, match)
    if hands == CANNOT:
        await choose(client, match.seats[0], "wait")
    await (thinking.wait() if hands == CAN and not is_quick else site.settle())
    await site.clock.advance(1, lambda: asyncio.sleep(0))
    async with aclosing(client.watch(match)) as updates:
        events = (event async for update in updates for event in update.events)
        reaction = await anext(it async for it in events if it.move_made.move_number == 3)
    released.set()
    assert reaction.time.ToMilliseconds() == START + 1000
    assert (reaction.move_made.cause == CAUSE.CAUSE_BOT) == (hands == CAN)


@pytest.mark.parametrize("race", [True, False])
async def test_bots_on_a_server_play_the_game_that_they_play_without_one(site, race):
    names, game = ["random", "greedy", "random", "random"], get_game("jump-in")
    for seed in "abcd":
        match = await table(site.client, names, seed=seed, options={"race": race})
        await site.settle()
        options, bots = game.resolve_options({"race": race}), [get_bot(it) for it in names]
        local = play_game(game, options, seed_from_text(seed), bots)
        assert verify(await site.client.get_log(match)).state.piles() == local.piles()


async def test_a_log_replays_forks_and_is_reviewed_without_the_others_answers(site, tmp_path):
    client = site.client
    match = await table(client, seed="test")
    await client.play_many(random_bot(), match.seats[::-1])
    log, file = await client.get_log(match), tmp_path / "log.jsonl"
    file.write_text("".join(log_lines(log)))
    decisions = list(read_decisions(file))
    assert [(it.seat, len(it.history.steps)) for it in decisions[:4]] == [
        *((seat, 1) for seat in range(3)),
        (0, 4),
    ]
    for number, seats_to_act in [(0, [0, 1, 2]), (2, [])]:
        asks = about(v1.GetPositionRequest, match, vantage={"move_number": number, "seat": 2})
        past = (await client.call(client.logs.GetPosition, *asks)).update
        assert (past.seats_to_act, len(past.legal_moves)) == (seats_to_act, 6)

    for number, reseed in itertools.product((1, 4, 5), (False, True)):
        asks = about(v1.ForkMatchRequest, match, move_number=number, reseed=reseed)
        fork = (await client.call(client.logs.ForkMatch, *asks)).match
        await client.play_many(random_bot(), fork.seats)
        assert verify(await client.get_log(fork)).status == v1.MATCH_STATUS_FINISHED

    moves = [entry.move for entry in log.entries if entry.HasField("move")]
    answer = next(entry.answer for entry in log.entries if entry.answer.seat == 1)
    other = new_game("jump-in", 3, seed="test").for_seat(1).legal_moves()
    codec = position.Setup.read(log.header).codec
    answer.move.CopyFrom(next(it for it in map(codec.encode_move, other) if it != moves[1].move))
    with pytest.raises(LogError, match="does not follow from what seat 1 has answered"):
        verify(log)


async def test_answers_through_two_servers_race_to_one_winner(pair, deal):  # noqa: F811
    pair.lose_hints()
    one, other = (site.client for site in pair)
    match = await table(one)
    await asyncio.gather(
        *(
            choose(it, seat, "discard 7")
            for it, seat in zip((one, other, one), match.seats, strict=True)
        )
    )
    await choose(other, match.seats[0], "play 2")
    asked = [await look(one, match.seats[1]), await look(other, match.seats[2])]
    jumps = [
        choose(it, match.seats[u.seat], "jump", u)
        for it, u in zip((one, other), asked, strict=True)
    ]
    answers = await asyncio.gather(*jumps, return_exceptions=True)
    assert sorted(getattr(it, "reason", "made") for it in answers) == ["STALE_MOVE", "made"]
    assert [cause for _, cause in await made(one, match, 4)].count(CAUSE.CAUSE_PLAYER) == 1
