"""Values as Python users pass them. These also run on the compiled engine, which checks types."""

import copy
import pickle
from random import Random

import numpy as np
import pytest

from cardhall.engine import BadOption, Chance, Move, MoveForm, QuickChance, get_game, new_game
from cardhall.engine.chance.secret import seed_from_text
from cardhall.engine.features import Features
from cardhall.engine.protobuf import codec_for
from cardhall.engine.sampling import Sampler
from tests.engine.positions import snapshot
from tests.engine.setups import every_game


@every_game
@pytest.mark.parametrize("kind", [np.int64, np.uint8])
def test_numpy_integers_do_what_pythons_do(game, kind):
    events = []
    state = new_game(game.id, kind(3), seed=kind(42), events=events)
    assert snapshot(state) == snapshot(new_game(game.id, 3, seed=42))
    assert type(state.seat_count) is int
    assert state.view(kind(1)) == state.view(1)
    assert state.hand_of(kind(1)) == state.hand_of(1) != ()
    assert [it.seen_by(kind(1)) for it in events] == [it.seen_by(1) for it in events]
    assert get_game(game.id, kind(1)) is game
    view = state.view(state.turn)
    sampler = Sampler(game, state.options, kind(state.turn), view, events)
    assert sampler.sample(Random(0)).view(state.turn) == view


def test_numpy_values_in_options_moves_and_chance():
    game = get_game("joker-poker")
    options = game.resolve_options({"min_run": np.int32(4), "ace_high": np.True_})
    assert repr(options) == repr(game.resolve_options({"min_run": 4, "ace_high": True}))
    assert codec_for(game).encode_options(options).joker_poker.min_run == 4
    assert Move("start", number=np.int64(3)) == get_game("junipoak").notation.parse("start 3")
    chance = Chance(bytes(32))
    assert chance.roll(np.int64(6), "die") == chance.roll(6, "die")
    assert chance.stream("it", np.int8(2)).below(np.int64(999)) == chance.stream("it").below(999)
    with pytest.raises(BadOption, match=r"min_run must be a whole number from 2 to 13, not 4\.0"):
        game.resolve_options({"min_run": np.float64(4)})


def test_a_whole_number_is_the_seed_that_its_digits_are():
    def deal(seed):
        return new_game("junipoak", 2, seed=seed).piles()

    assert deal(42) == deal("42") == deal(np.str_("42")) != deal(-42)
    assert deal(0) == deal(0) != deal(2**70)
    for kind in (Chance, QuickChance):
        seeds = 42, np.int64(42), "42", seed_from_text("42"), 43
        *same, other = [kind(seed).shuffled(list(range(20)), "deal") for seed in seeds]
        assert same == [same[0]] * 4
        assert other != same[0]


def test_numpy_values_in_a_games_own_parts():
    ours, theirs = Features(5), Features(np.int64(5))
    for out, share, flag, place in [
        (ours, 0.5, True, 2),
        (theirs, np.float32(0.5), np.True_, np.uint8(2)),
    ]:
        out.number(share)
        out.flag(flag)
        out.one_hot(place, place + 1)
    assert ours.buffer == theirs.buffer
    assert MoveForm(numbers=np.arange(3)).numbers == (0, 1, 2)
    state = new_game(np.str_("junipoak"), 2, seed=1)
    state.apply(np.str_(state.legal_moves()[0]))
    assert state.move_number == 1


def test_other_types_are_refused_by_name():
    with pytest.raises(TypeError, match=r"a seed is text, a whole number or 32 bytes, not 1\.5"):
        new_game("junipoak", 2, seed=1.5)
    with pytest.raises(BadOption, match="is for 2 to 6 seats, not '3'"):
        new_game("junipoak", "3")


@every_game
@pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]
)
def test_playing_on_a_copy_leaves_the_original_alone(game, duplicate):
    state = new_game(game.id, 2, seed=1)
    before, twin = snapshot(state), duplicate(state)
    assert snapshot(twin) == before
    while twin.move_number < 30 and not twin.is_over:
        twin.apply(twin.legal_moves()[-1])
    assert snapshot(state) == before != snapshot(twin)


def test_repr_says_where_a_game_stands_and_shows_no_cards():
    state = new_game("joker-poker", 2, seed=1, max_rolls=1)
    assert repr(state) == "<JokerPoker for 2 seats: round 1, move 0, seat 0 to act>"
    while not state.is_over:
        state.apply(state.legal_moves()[0])
    assert repr(state) == "<JokerPoker for 2 seats: round 1, move 2, over>"
