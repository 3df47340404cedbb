"""Ending a match by forfeit, playing it out at once, and hints."""

import io

import pytest

from cardhall import v1
from cardhall.bots import Turn, get_bot
from cardhall.client import Player
from cardhall.engine import Chance, get_game, new_game
from cardhall.match import referee
from cardhall.match.log import LogError, log_lines, read_logs, verify
from cardhall.match.position import Position
from cardhall.match.refusals import Refusal
from cardhall.match.setup import new_header
from tests.support.play import about, look, make_moves, refused, timing

FINISHED, RUNNING = v1.MATCH_STATUS_FINISHED, v1.MATCH_STATUS_RUNNING


async def ruled_match(client, seats=2, game="junipoak", clocks=None, **rules):
    seats = [Player()] * seats if isinstance(seats, int) else seats
    request = v1.CreateMatchRequest(
        game_id=game,
        seating=[{"bot": it} if isinstance(it, str) else {"player": it} for it in seats],
        timing=clocks,
        table_rules=rules,
        seed="test",
    )
    return (await client.call(client.matches.CreateMatch, request)).match


def resign(client, seat):
    return client.call(client.matches.Resign, *about(v1.ResignRequest, seat))


async def test_the_last_seat_left_wins_at_once_and_the_log_replays(either_site):
    client = either_site.client
    match = await ruled_match(client, 3)
    await make_moves(client, match, 2)
    await resign(client, match.seats[0])
    assert (await client.get_match(match)).status == RUNNING
    await resign(client, match.seats[2])
    await either_site.restart()
    client = either_site.client
    shown = await client.get_match(match)
    assert shown.outcome == v1.Outcome(status=FINISHED, ranks=[3, 1, 2], by_forfeit=True)
    assert shown.table_rules.end_when_one_remains
    with refused("FAILED_PRECONDITION", "MATCH_OVER"):
        await resign(client, match.seats[1])

    (log,) = read_logs(io.BytesIO("".join(log_lines(await client.get_log(match))).encode()))
    assert (log.header.format_version, verify(log).outcome) == (3, shown.outcome)
    log.header.format_version = 1
    with pytest.raises(LogError, match="needs format version 2"):
        verify(log)


async def test_when_both_walk_away_the_first_to_run_out_loses(site):
    clocks = timing(move_limit=1, max_timeouts=1)
    match = await ruled_match(site.client, 2, "joker-poker", clocks)
    await site.advance(5)
    assert (await site.client.get_match(match)).outcome.ranks == [2, 1]


async def test_quick_matches_forks_and_rematches_end_by_forfeit_too(site):
    client, won = site.client, v1.Outcome(status=FINISHED, ranks=[2, 1], by_forfeit=True)
    request = v1.QuickMatchRequest(game_id="junipoak")
    seats = [(await client.call(client.matches.QuickMatch, request)).seat for _ in range(2)]
    await resign(client, seats[0])
    fork = await client.call(
        client.logs.ForkMatch, *about(v1.ForkMatchRequest, seats[0], move_number=0)
    )
    await resign(client, fork.match.seats[0])
    again = [
        await client.call(client.matches.Rematch, *about(v1.RematchRequest, it)) for it in seats
    ]
    await resign(client, next(it.seat for it in again if it.seat.seat == 0))
    for match in (seats[0], fork.match, again[0].seat):
        assert (await client.get_match(match)).outcome == won


@pytest.mark.parametrize("clocks", [None, timing(move_limit=1)], ids=["no clock", "clock"])
@pytest.mark.parametrize(("seats", "play_on"), [(2, True), (3, False)])
async def test_whoever_gave_up_first_is_last_when_the_rest_walk_away(site, clocks, seats, play_on):
    await site.restart(limits={"abandoned_match_seconds": 2})
    match = await ruled_match(site.client, seats, "joker-poker", clocks, play_on=play_on)
    await resign(site.client, match.seats[0])
    assert (await site.client.get_match(match)).status == RUNNING
    await site.advance(20)
    outcome = verify(await site.client.get_log(match)).outcome
    assert (outcome.ranks[0], sorted(outcome.ranks)) == (seats, [*range(1, seats + 1)])
    assert outcome.by_forfeit != play_on


def started(format_version, seats=4):
    header = new_header("joker-poker", seats, v1.GameOptions(), v1.Timing(), 0)
    header.format_version = format_version
    position = Position.opening(header)
    for seat in range(seats):
        position = referee.join(position, 0, seat)
    return referee.start(position, 0)


@pytest.mark.parametrize(
    ("format_version", "tied", "ranks"),
    [(3, False, [3, 1, 4, 2]), (3, True, [3, 1, 3, 2]), (2, False, [2, 1, 2, 2])],
)
def test_forfeits_rank_in_order_unless_tied_or_in_an_older_format(format_version, tied, ranks):
    position, absent = started(format_version), v1.SeatForfeited.REASON_ABSENT
    with pytest.raises(Refusal, match="straight after another forfeit"):
        referee.forfeit(position, 0, 2, absent, tied=True)
    for seat in (2, 0, 3):
        position = referee.forfeit(position, 0, seat, absent, tied and seat == 0)
    assert referee.end(position, 0, FINISHED).outcome.ranks == ranks


async def test_bots_that_are_left_alone_finish_without_pauses(site):
    client, clocks = site.client, timing(bot_pace=1, round_pause=5)
    seats = [Player(), "greedy", "greedy"]
    match = await ruled_match(client, seats, "joker-poker", clocks)
    exhibition = await ruled_match(client, seats[1:], "joker-poker", clocks)
    await resign(client, match.seats[0])
    await site.settle()
    shown = await client.get_match(match)
    assert (shown.status, shown.outcome.HasField("result")) == (FINISHED, True)
    assert (await client.get_match(exhibition)).move_number == 0


async def test_an_owner_forfeits_a_seat(either_site):
    client = either_site.client
    match = await ruled_match(client, [Player(), Player(), "random"])

    def forfeit(**fields):
        return client.call(
            client.matches.ForfeitSeat, *about(v1.ForfeitSeatRequest, match, **fields)
        )

    for fields, problem in [
        ({}, "seat is required"),
        ({"seat": 2}, "has no player"),
        ({"seat": 3}, "from 0 to 2"),
        ({"seat": 1, "reason": v1.SeatForfeited.REASON_TIMEOUTS}, "RESIGNED, ABSENT or"),
    ]:
        with refused("INVALID_ARGUMENT", "BAD_REQUEST", problem):
            await forfeit(**fields)
    for fields in ({"seat": 1}, {"seat": 1}, {"seat": 0, "reason": v1.SeatForfeited.REASON_ABSENT}):
        await forfeit(**fields)
    await either_site.settle()
    log = await client.get_log(match)
    assert [
        (it.forfeit.seat, it.forfeit.reason) for it in log.entries if it.HasField("forfeit")
    ] == [
        (1, v1.SeatForfeited.REASON_DISQUALIFIED),
        (0, v1.SeatForfeited.REASON_ABSENT),
    ]
    assert (log.header.format_version, verify(log).outcome.ranks) == (3, [2, 3, 1])


def hint(client, seat, bot=""):
    return client.call(client.matches.GetHint, *about(v1.GetHintRequest, seat, bot=bot))


@pytest.mark.slow
@pytest.mark.parametrize("bot", ["", "random", "search:3"])
async def test_a_hint_is_what_anybody_could_compute_from_the_seats_view(site, bot):
    client, game = site.client, get_game("joker-poker")
    match = await ruled_match(client, 2, game.id, hints=True)
    events, choices = [], set()
    state = new_game(game.id, 2, seed="test", events=events)
    while state.move_number < 12:
        seat = state.turn
        history = [event.seen_by(seat) for event in events]
        known = state.view(seat), state.legal_moves(), state.move_number
        turn = Turn(game, game.resolve_options({}), *known, Chance(bytes(32)), seat, history)
        given, update = (
            await hint(client, match.seats[seat], bot),
            await look(client, match.seats[seat]),
        )
        assert given.move == update.legal_moves[get_bot(bot or "greedy")(turn)]
        assert given.move_number == state.move_number
        choices.add(given.move.index)
        await client.submit(match.seats[seat], update, given.move)
        state.apply(state.legal_moves()[given.move.index], events)
    assert len(choices) > 1


async def test_hints_are_refused_unless_allowed_due_and_within_the_limit(either_site):
    await either_site.restart(limits={"hints_per_minute": 1})
    client = either_site.client
    plain, match = [await ruled_match(client, 2, "joker-poker", hints=it) for it in (False, True)]
    with refused("PERMISSION_DENIED", "NOT_ALLOWED", "do not allow hints"):
        await hint(client, plain.seats[0])
    with refused("FAILED_PRECONDITION", "OUT_OF_TURN"):
        await hint(client, match.seats[1])
    with refused("INVALID_ARGUMENT", "BAD_REQUEST", "there is no bot"):
        await hint(client, match.seats[0], "oracle")
    await hint(client, match.seats[0])
    with refused("RESOURCE_EXHAUSTED", "LIMIT_EXCEEDED", "hints_per_minute"):
        await hint(client, match.seats[0])
