"""Short ways to set up and play matches in tests."""

import random
from contextlib import aclosing, contextmanager

import grpc
import pytest

from cardhall import v1
from cardhall.client import CardhallError, Player
from cardhall.match.milliseconds import duration

# Options that keep each game to a few dozen moves.
SHORT = {
    "junipoak": {"max_rounds": 1},
    "five-crowns-junior": {"max_laps": 2},
    "five-crowns-melds": {"rounds": 1},
    "joker-poker": {"max_rolls": 10},
}


def timing(max_timeouts=None, **seconds):
    spans = {name: duration(round(value * 1000)) for name, value in seconds.items()}
    return v1.Timing(max_timeouts=max_timeouts, **spans)


def random_bot(seed=0):
    return lambda update: random.Random(f"{seed} {update.move_number}").choice(update.legal_moves)


async def new_match(client, game="five-crowns-junior", seats=2, **settings):
    """Under way, with a player in every seat. In the default game seat 1 moves first, twice."""
    if isinstance(seats, int):
        seats = [Player(name=f"player {seat}") for seat in range(seats)]
    settings = {"seed": "test", "options": SHORT[game], **settings}
    return await client.create_match(game, seats, **settings)


async def finished_match(client, game="joker-poker", **settings):
    match = await new_match(client, game, **settings)
    await client.play_many(random_bot(), match.seats)
    return match


async def look(client, target, **options):
    """The match as it is now."""
    async with aclosing(client.watch(target, after=None, **options)) as updates:
        return await anext(updates)


async def history(client, target, **options):
    """Every event so far."""
    latest, events = (await client.get_match(target)).sequence, []
    async with aclosing(client.watch(target, **options)) as updates:
        async for update in updates:
            events += update.events
            if update.sequence >= latest:
                return events
    raise AssertionError("the watch ended early")


async def make_moves(client, match, count):
    """The first legal move, so many times."""
    tokens = {seat.seat: seat for seat in match.seats}
    for _ in range(count):
        now = (
            await client.call(client.logs.GetPosition, *about(v1.GetPositionRequest, match))
        ).update
        await client.submit(tokens[now.seat_to_act], now, 0)


def about(request_type, holder, **fields):
    """A request about a match, and the token of its owner or of one of its seats."""
    token = holder.token if isinstance(holder, v1.SeatAccess) else holder.owner_token
    return request_type(match_id=holder.match_id, **fields), token


def kinds(events):
    return [event.WhichOneof("kind") for event in events]


def moves_in(events):
    return [event.move_made for event in events if event.HasField("move_made")]


@contextmanager
def refused(code, reason, message=""):
    with pytest.raises(CardhallError) as caught:
        yield caught
    assert (caught.value.code, caught.value.reason) == (grpc.StatusCode[code], reason), caught.value
    assert message in caught.value.message
