"""Places that chosen seats see."""

from statistics import mean

import pytest

from cardhall import v1
from cardhall.bots import greedy, play_game
from cardhall.client import Player
from cardhall.engine import CardsMoved, Move, Options, new_game
from cardhall.engine.places import DECK, DISCARD_PILE, HAND_OF, face_down, facing_out, shared
from cardhall.engine.protobuf import codec_for
from cardhall.testing import GameCheckFailed, check_game
from example_games import hanabi
from tests.games.sources import example, game_from
from tests.support.play import history, look

VIEWERS = [None, 0, 1, 2]
OURS, OUTWARDS = shared("ours", 2, 0), facing_out("hand", 0)


@pytest.mark.parametrize(
    ("source", "target", "seen_by"),
    [
        (DECK, OURS, [0, 2]),
        (DECK, OUTWARDS, [1, 2]),
        (HAND_OF[1], OURS, [0, 1, 2]),
        (OURS, face_down("box"), [0, 2]),
        (OUTWARDS, face_down("box"), [1, 2]),
        (OUTWARDS, HAND_OF[0], [0, 1, 2]),
        (OUTWARDS, DISCARD_PILE, VIEWERS),
        (DISCARD_PILE, OUTWARDS, VIEWERS),
    ],
)
def test_who_sees_a_card_move(source, target, seen_by):
    moved = CardsMoved(source, target, 1, (hanabi.CARDS[0],))
    assert [it for it in VIEWERS if moved.seen_by(it).cards] == seen_by


@pytest.mark.parametrize(
    ("place", "seen_by"),
    [("facing_out('hand', seat)", [1, 2]), ("shared(f'hand {seat}', (seat + 1) % 3)", [1])],
)
async def test_only_the_chosen_seats_are_sent_the_cards(site, installed, place, seen_by):
    edits = 'facing_out("hand", seat)', place, "face_up, facing_out", "face_up, facing_out, shared"
    game = installed(game_from(example("hanabi"), *edits))
    codec, hand = codec_for(game), OUTWARDS if len(seen_by) == 2 else shared("hand 0", 1)
    sent = v1.Place(zone=hand.zone, seat=hand.seat, name=hand.name, seen_by=hand.seen_by)
    match = await site.client.create_match(game.id, 3 * [Player()])
    for viewer in VIEWERS:
        who = match.match_id if viewer is None else match.seats[viewer]
        view = (await look(site.client, who, include_descriptions=True)).view
        told = [
            it.game_event for it in await history(site.client, who) if it.HasField("game_event")
        ]
        (dealt,) = [it for it in map(codec.decode_event, told[1:]) if it.target == hand]
        (pile,) = [it for it in codec.decode_view(view).piles if it.place == hand]
        (described,) = [it for it in view.description.piles if it.place == sent]
        assert (dealt.count, pile.size, described.size) == (5, 5, 5)
        assert {len(it.cards) for it in (dealt, pile, described)} == {5 * (viewer in seen_by)}


def test_the_card_that_was_chosen_leaves_though_the_hand_has_another_copy(installed):
    installed(hanabi.GAME)
    state, (one, other) = new_game("hanabi", 2), hanabi.CARDS[1:3]
    state.lay_out({hanabi.HAND[0]: [one.code, other.code, one.code], DECK: [0]})
    state.apply(Move("play", number=1))
    assert state.cards_in(hanabi.HAND[0]) == (other, one, hanabi.CARDS[0])


def test_check_game_finds_a_seat_that_is_shown_its_own_hand():
    leak = "self.fuses + (viewer is not None and self.cards_in(HAND[viewer])[0].code)"
    leaky = game_from(example("hanabi"), "self.fuses, self.turns_left\n", f"{leak}, None\n")
    with pytest.raises(GameCheckFailed, match="nothing hidden is sent"):
        check_game(leaky)


def test_greedy_keeps_its_convention_well_enough_to_score(installed):
    game = installed(hanabi.GAME)
    for seats in (2, 5):
        games = [play_game(game, Options(), seed, [greedy] * seats) for seed in range(10)]
        assert mean(it.result.scores[0] for it in games) > 13
