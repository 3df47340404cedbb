"""The quick way through a match of bots writes just what the referee does."""

import pytest

from cardhall import v1
from cardhall.bots import get_bot
from cardhall.bots.policies import direct_form
from cardhall.engine.history import Transcript
from cardhall.match import referee
from cardhall.match.bot_moves import play_direct
from cardhall.match.position import Position
from cardhall.match.replay.journal import encode
from cardhall.match.setup import new_header, new_secret
from cardhall.service.runtime.autoplay import turn_of
from tests.engine.setups import every_game

NAMES = ["greedy", "random", "greedy"]


def started(game, timing):
    secret = new_secret(bytes(range(32)))
    position = Position.opening(new_header(game.id, 3, v1.GameOptions(), timing, 7, secret=secret))
    for name in NAMES:
        position = referee.join(position, 7, None, name)
    return referee.start(position, 7)


def by_the_referee(position, moves):
    positions = []
    for _ in range(moves):
        seat = position.seat_to_act
        index = get_bot(NAMES[seat])(turn_of(position))
        position = referee.move(position, 7, seat, index, v1.MoveMade.CAUSE_BOT)
        positions.append(position)
    return positions


def direct_bots(position):
    setup = position.setup
    return [direct_form(get_bot(name), setup.game, setup.options) for name in NAMES]


@every_game
@pytest.mark.parametrize(
    "timing", [v1.Timing(), v1.Timing(time_bank={"seconds": 9})], ids=["free", "clocked"]
)
def test_the_entries_and_the_digest_are_the_referees(game, timing):
    start, journal = started(game, timing), []
    after = play_direct(start, direct_bots(start), journal, Transcript(game))
    expected = by_the_referee(start, after.move_number)
    assert journal == encode(expected)
    assert after.state.is_over or len(after.state.score_sheet) == 1
    for name in ("number", "sequence", "digest", "encoded", "events", "move_choice"):
        assert getattr(after, name) == getattr(expected[-1], name)
    assert start.move_number == 0


@every_game
def test_it_stops_where_another_bot_has_a_choice_and_keeps_the_events_for_it(game):
    start, kept = started(game, v1.Timing()), Transcript(game)
    bots = [*direct_bots(start)[:2], None]
    after = play_direct(start, bots, [], kept)
    assert after.seat_to_act == 2
    assert len(after.state.legal_moves()) > 1
    expected = Transcript(game)
    for position in by_the_referee(start, after.move_number):
        position.add_to(expected)
    assert kept.seen_by(2).steps == expected.seen_by(2).steps
    assert play_direct(after, bots, [], kept) is after
