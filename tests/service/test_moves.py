"""Submitting moves: refusals, retries, races and forced moves."""

import asyncio
import itertools

import pytest

from cardhall import v1
from cardhall.client import Player
from cardhall.engine import new_game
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


def junior(kind, *cards):
    return {"five_crowns_junior": {"kind": f"KIND_{kind}", "cards": cards}}


def send(client, seat, **fields):
    return client.call(client.matches.SubmitMove, *about(v1.SubmitMoveRequest, seat, **fields))


PINK_1 = {"color": "COLOR_PINK", "number": 1}
BAD_MOVES = [
    (0, {"index": 0}, "FAILED_PRECONDITION", "OUT_OF_TURN", "it is seat 1's turn, not seat 0's"),
    (1, {"index": 2}, "INVALID_ARGUMENT", "ILLEGAL_MOVE", "the indexes are 0 to 1"),
    (
        1,
        {"move": {"junipoak": {"kind": "KIND_DRAW"}}},
        "INVALID_ARGUMENT",
        "WRONG_GAME",
        "junipoak",
    ),
    (1, {"move": {}}, "INVALID_ARGUMENT", "MALFORMED_MOVE", "needs a kind"),
    (1, {"move": junior("DRAW", PINK_1)}, "INVALID_ARGUMENT", "MALFORMED_MOVE", "draw takes no"),
    (
        1,
        {"move": junior("DISCARD", {"number": 9})},
        "INVALID_ARGUMENT",
        "MALFORMED_MOVE",
        "no card",
    ),
    (1, {}, "INVALID_ARGUMENT", "BAD_REQUEST", "move or index is required"),
    (1, {"index": 0, "move_number": None}, "INVALID_ARGUMENT", "BAD_REQUEST", "move_number"),
    (1, {"index": 0, "move_number": 5}, "ABORTED", "STALE_MOVE", "the match is at move 0"),
]


@pytest.mark.slow
@pytest.mark.parametrize(("seat", "fields", "code", "reason", "message"), BAD_MOVES)
async def test_a_bad_move_says_why_and_changes_nothing(site, seat, fields, code, reason, message):
    match = await new_match(site.client)
    before = await look(site.client, match.seats[1])
    with refused(code, reason, message):
        await send(site.client, match.seats[seat], **{"move_number": 0, **fields})
    await site.restart()
    assert await look(site.client, match.seats[1]) == before


async def test_an_illegal_move_is_explained_in_the_games_own_terms(site):
    def opener_holds_3_and_4(seed):
        state = new_game("junipoak", 2, seed=seed)
        return {"3", "4"} <= {card.name for card in state.view(state.turn).hand}

    seed = next(filter(opener_holds_3_and_4, map(str, itertools.count())))
    match = await new_match(site.client, "junipoak", seed=seed)
    seat = match.seats[(await look(site.client, match)).seat_to_act]
    move = {"junipoak": {"kind": "KIND_PLAY", "cards": [{"value": 3}, {"value": 4}]}}
    with refused("INVALID_ARGUMENT", "ILLEGAL_MOVE", "3 + 4 makes 7; the target is 1"):
        await send(site.client, seat, move_number=0, move=move)


async def test_a_move_needs_its_own_seats_token(site):
    client = site.client
    match, other = await new_match(client), await new_match(client)
    request = v1.SubmitMoveRequest(match_id=match.match_id, move_number=0, index=0)
    forged = match.seats[0].token.replace(".0.", ".1.")
    for token, code, reason in [
        (None, "UNAUTHENTICATED", "NO_CREDENTIALS"),
        ("nonsense", "UNAUTHENTICATED", "BAD_CREDENTIALS"),
        (forged, "UNAUTHENTICATED", "BAD_CREDENTIALS"),
        (other.seats[1].token, "PERMISSION_DENIED", "NOT_ALLOWED"),
        (match.owner_token, "PERMISSION_DENIED", "NOT_ALLOWED"),
        (match.invitation_code, "PERMISSION_DENIED", "NOT_ALLOWED"),
    ]:
        with refused(code, reason):
            await client.call(client.matches.SubmitMove, request, token)
    assert (await client.get_match(match)).move_number == 0


async def test_no_move_before_the_start_or_after_the_end(site):
    waiting = await site.client.create_match("junipoak", [Player(), None])
    with refused("FAILED_PRECONDITION", "MATCH_NOT_STARTED"):
        await send(site.client, waiting.seats[0], move_number=0, index=0)
    over = await finished_match(site.client)
    moves = (await site.client.get_match(over)).move_number
    with refused("FAILED_PRECONDITION", "MATCH_OVER"):
        await send(site.client, over.seats[0], move_number=moves, index=0)


async def test_the_same_move_again_gets_the_same_answer_and_anything_else_is_stale(site):
    match = await new_match(site.client)
    mover, other = match.seats[1], match.seats[0]
    answer = await send(site.client, mover, move_number=0, index=1)
    await make_moves(site.client, match, 3)
    await site.restart()
    assert await send(site.client, mover, move_number=0, index=1) == answer
    assert await send(site.client, mover, move_number=0, move=junior("TAKE")) == answer
    for seat, choice in [
        (mover, {"index": 0}),
        (mover, {"move": junior("DRAW")}),
        (other, {"index": 1}),
    ]:
        with refused("ABORTED", "STALE_MOVE") as caught:
            await send(site.client, seat, move_number=0, **choice)
        assert caught.value.parameters == {"move_number": "4"}
    events = await history(site.client, other)
    assert len(moves_in(events)) == 4
    assert events[answer.sequence - 1].move_made.move == v1.GameMove(**junior("TAKE"))


async def test_of_racing_moves_one_is_made(site):
    match = await new_match(site.client)
    racing = (send(site.client, match.seats[1], move_number=0, index=n % 2) for n in range(10))
    results = await asyncio.gather(*racing, return_exceptions=True)
    accepted = [n for n, it in enumerate(results) if isinstance(it, v1.SubmitMoveResponse)]
    assert accepted in ([0, 2, 4, 6, 8], [1, 3, 5, 7, 9])
    assert (await site.client.get_match(match)).move_number == 1


async def test_a_cancelled_call_does_not_interrupt_its_commit(site):
    match = await new_match(site.client)
    committing, go_on = asyncio.Event(), asyncio.Event()

    async def hold():
        committing.set()
        await go_on.wait()

    site.store.faults.append(hold)
    call = asyncio.create_task(send(site.client, match.seats[1], move_number=0, index=0))
    await committing.wait()
    call.cancel()
    assert (await look(site.client, match)).move_number == 0, "published before it was committed"
    go_on.set()
    await site.settle()
    assert (await look(site.client, match)).move_number == 1


@pytest.mark.parametrize(("fault", "landed"), [("fail", 0), ("land", 1)])
async def test_a_failed_commit_asks_for_a_retry_and_publishes_what_landed(site, fault, landed):
    match = await new_match(site.client)
    watcher = site.client.watch(match, after=None)
    await anext(watcher)
    site.store.faults.append(fault)
    with refused("UNAVAILABLE", "STORE_UNAVAILABLE") as caught:
        await send(site.client, match.seats[1], move_number=0, index=0)
    assert "planted" not in caught.value.message
    assert (await site.client.get_match(match)).move_number == landed
    await send(site.client, match.seats[1], move_number=0, index=0)
    assert [move.move_number for move in moves_in((await anext(watcher)).events)] == [0]
    assert (await site.client.get_match(match)).move_number == 1


async def test_a_move_that_landed_unnoticed_is_published_once_the_store_is_back(site):
    match = await new_match(site.client)
    watcher = site.client.watch(match, after=None)
    await anext(watcher)
    site.store.faults.append("land")
    site.store.unreadable = True
    with refused("UNAVAILABLE", "STORE_UNAVAILABLE"):
        await send(site.client, match.seats[1], move_number=0, index=0)
    site.store.unreadable = False
    await site.advance(1)
    assert (await anext(watcher)).move_number == 1


async def test_forced_moves_are_made_only_on_request_and_only_that_seat_is_told(site):
    client, choices = site.client, {0: [], 1: []}
    match = await new_match(client, "junipoak", seats=[Player(forced_moves=True), Player()])

    def bot(update):
        choices[update.seat].append(len(update.legal_moves))
        return random_bot()(update)

    await client.play_many(bot, match.seats)
    assert 1 not in choices[0]
    assert 1 in choices[1]
    for viewer, told in [(match.seats[0], True), (match.seats[1], False), (match.match_id, False)]:
        causes = {move.cause for move in moves_in(await history(client, viewer))}
        assert (v1.MoveMade.CAUSE_FORCED in causes) == told
        assert (await client.get_match(viewer)).seats[0].forced_moves == told
    assert "CAUSE_FORCED" in str(await client.get_log(match))


async def test_forced_moves_can_be_turned_on_in_mid_match(site):
    client = site.client
    match = await new_match(client, "junipoak")
    seat = match.seats[(await look(client, match)).seat_to_act]
    assert len((await look(client, seat)).legal_moves) == 1
    await client.call(
        client.matches.SetForcedMoves, *about(v1.SetForcedMovesRequest, seat, enabled=True)
    )
    assert moves_in(await history(client, seat))[0].cause == v1.MoveMade.CAUSE_FORCED
