"""What a move costs the match layer: the referee and an update for each of four seats."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from itertools import count
from random import Random
from typing import Final

from google.protobuf.json_format import MessageToDict

from benchmarks.load import EXAMPLE_GAMES
from benchmarks.rates import Work, rates, timed
from cardhall import v1
from cardhall.engine import Game, get_game
from cardhall.engine.registry import load_games, register_game, unregister_game
from cardhall.match import referee
from cardhall.match.position import PLAYER, Position
from cardhall.match.proto_json.messages import to_json
from cardhall.match.setup import new_header, new_secret
from cardhall.match.updates.encoding import encoded_events, encoded_update

SEATS: Final = 4
_AS_PLUG_IN: Final = "junipoak-as-a-plug-in"


def measure() -> dict[str, tuple[float, float]]:
    """Microseconds a move, or for JSON an update."""
    pairs = {
        "a move, Junipoak as a plug-in against built in": (_moves(_AS_PLUG_IN), _moves("junipoak")),
        "a move, Junipoak described against not": (_moves("junipoak", True), _moves("junipoak")),
        "a move, Hearts against Joker Poker": (_moves("hearts"), _moves("joker-poker")),
        "an update as JSON, against json_format": (_as_json(ours=True), _as_json(ours=False)),
    }
    rows = {}
    with registered(example_game("hearts"), _junipoak_as_a_plug_in()):
        for name, sides in pairs.items():
            ours, theirs = rates(*sides)
            rows[name] = 1e6 / ours, 1e6 / theirs
    return rows


@cache
def example_game(name: str) -> Game:
    (game_id,) = load_games(EXAMPLE_GAMES / f"{name}.py")
    game = get_game(game_id)
    unregister_game(game_id)
    return game


@contextmanager
def registered(*games: Game) -> Iterator[None]:
    """Only for a while, since other groups measure every game that is installed."""
    for game in games:
        register_game(game)
    yield
    for game in games:
        unregister_game(game.id)


@cache
def _junipoak_as_a_plug_in() -> Game:
    return replace(get_game("junipoak"), id=_AS_PLUG_IN)


def updates_of_a_match(game_id: str, seed: int, described: bool = False) -> list[bytes]:
    secret, random = new_secret(seed.to_bytes(32)), Random(seed).random
    header = new_header(game_id, SEATS, v1.GameOptions(), v1.Timing(), 0, secret=secret)
    position, updates = Position.opening(header), []
    for seat in range(SEATS):
        position = referee.join(position, 0, seat)
    position = referee.start(position, 0)
    while position.state and (to_act := position.seat_to_act) is not None:
        index = int(random() * len(position.state.for_seat(to_act).legal_moves()))
        steps = [referee.act(position, 0, to_act, index, PLAYER)]
        while (made := referee.make_answer(steps[-1], 0)) is not None:
            steps.append(made)
        # As on a server, a seat that is still choosing is not sent its legal moves again.
        position, is_new_turn = steps[-1], steps[-1].kind == "move"
        for seat in range(SEATS):
            events = [it for step in steps for it in encoded_events(step, seat, described)]
            updates.append(encoded_update(position, seat, events, 0, is_new_turn, None, described))
    return updates


def _moves(game_id: str, described: bool = False) -> Work:
    seeds = count()
    return timed(lambda: len(updates_of_a_match(game_id, next(seeds), described)) // SEATS, 1)


def _as_json(ours: bool) -> Work:
    """Each match is new to the writer, which remembers what it has written."""
    seeds = count()

    def work() -> tuple[int, float]:
        updates = updates_of_a_match("junipoak", next(seeds))
        return timed(lambda: len([write(it) for it in updates]), 1)()

    def write(update: bytes) -> bytes:
        if ours:
            return to_json(v1.Update, update)
        return json.dumps(MessageToDict(v1.Update.FromString(update))).encode()

    return work
