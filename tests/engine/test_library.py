"""The registry, options, notation and ranks."""

import pickle
import re

import pytest

from cardhall.engine import BadOption, MalformedMove, Move, UnknownGame, get_game, new_game
from cardhall.engine.states.state import ranks_by
from tests.engine.setups import every_game


def test_an_unknown_game_or_version_is_refused_with_what_there_is():
    with pytest.raises(UnknownGame, match="there is no game 'snap'; the games are junipoak, "):
        get_game("snap")
    with pytest.raises(UnknownGame, match=r"no version 99 of the rules of junipoak; its newest is"):
        get_game("junipoak", 99)


@every_game
def test_a_game_is_one_object_even_through_a_pickle(game):
    assert pickle.loads(pickle.dumps(game)) is get_game(game.id, game.rules_version) is game


@every_game
def test_a_seat_count_out_of_range_is_refused(game):
    for seats in (game.min_seats - 1, game.max_seats + 1):
        why = f"{game.id} is for {game.min_seats} to {game.max_seats} seats, not {seats}"
        with pytest.raises(BadOption, match=why):
            new_game(game.id, seats)


@every_game
def test_a_bad_option_is_refused_with_its_name_and_range(game):
    for option in game.options:
        if option.range is None:
            values, expected = [1, "true", None], "true or false"
        else:
            low, high = option.range
            values, expected = [low - 1, high + 1, True, 2.0, "3"], f"from {low} to {high}"
        for value in values:
            with pytest.raises(BadOption, match=f"^{option.name} must be .*{expected}") as raised:
                new_game(game.id, 2, **{option.name: value})
            assert raised.value.option == option.name
    with pytest.raises(
        BadOption, match=f"no option 'speed'; its options are {game.options[0].name}"
    ):
        new_game(game.id, 2, speed=3)


def test_a_refusal_can_come_back_from_a_worker_process():
    error = pickle.loads(pickle.dumps(BadOption("seats", "too many")))
    assert (error.option, str(error)) == ("seats", "too many")


@every_game
def test_the_seed_fixes_the_deal_and_without_one_it_is_random(game):
    def deal(seed):
        return new_game(game.id, 2, seed=seed).piles()

    assert deal("a") == deal("a") != deal("b")
    assert deal(None) != deal(None)


def test_there_is_no_result_before_the_end():
    with pytest.raises(ValueError, match="the game is not over"):
        _ = new_game("junipoak", 2).result


@pytest.mark.parametrize(
    ("game_id", "typed", "printed"),
    [
        ("junipoak", "  PLAY 2   s ", "play 2 S"),
        ("junipoak", "start 10", "start 10"),
        ("five-crowns-junior", "go out Green3*", "go out green3*"),
        ("five-crowns-melds", "end_turn", "end turn"),
        ("five-crowns-melds", "meld 10* 10♥ 10d", "meld 10★ 10♥ 10♦"),
        ("joker-poker", "play qs ks black-joker", "play Q♠ K♠ black-joker"),
    ],
)
def test_moves_can_be_typed(game_id, typed, printed):
    assert str(get_game(game_id).notation.parse(typed)) == printed


@pytest.mark.parametrize(
    ("game_id", "typed", "why"),
    [
        ("junipoak", "", "'' is not a move; the moves are play, draw, pass, call, bust, start"),
        ("junipoak", "take", "'take' is not a move"),
        ("junipoak", "play", "play takes one or more cards"),
        ("junipoak", "play 11", "'11' is not a card of this game"),
        ("junipoak", "draw 2", "draw takes no cards or number"),
        ("junipoak", "start", "start takes a number from 1 up"),
        ("junipoak", "start 0", "start takes a number from 1 up"),
        ("junipoak", "start -1", "start takes a number from 1 up"),
        ("five-crowns-junior", "discard pink1 pink2", "discard takes one card"),
    ],
)
def test_malformed_moves_are_told_from_illegal_ones(game_id, typed, why):
    with pytest.raises(MalformedMove, match=re.escape(why)):
        new_game(game_id, 2, seed="typing").apply(typed)


def test_a_move_object_is_checked_for_form_too():
    with pytest.raises(MalformedMove, match="play takes one or more cards"):
        new_game("junipoak", 2, seed="typing").apply(Move("play"))


def test_moves_with_the_same_multiset_of_cards_are_equal():
    parse = get_game("junipoak").notation.parse
    assert len({parse("play 2 2 5"), parse("play 2 5 2")}) == 1
    assert parse("play 2 2 5") != parse("play 2 5 5")
    assert parse("start 1") != parse("start 2")


def test_tied_seats_share_a_rank():
    assert ranks_by([7, -2, 7, 9, -2]) == (3, 1, 3, 5, 1)
