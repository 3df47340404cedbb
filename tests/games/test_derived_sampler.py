"""Sampling in games that have no sampler of their own."""

import pickle
from collections import Counter
from dataclasses import replace
from itertools import combinations, product
from random import Random

import pytest
from scipy.stats import chisquare

from cardhall.bots import RemoteBot, Search, Turn, evaluate_moves, greedy
from cardhall.bots.standings import worth_of_a_point
from cardhall.client import Player
from cardhall.engine import Chance, get_game
from cardhall.engine.history import Step
from cardhall.engine.places import HAND_OF
from cardhall.engine.sampling import NoDealFound, Sampler, derived
from cardhall.engine.tracking import ImpossibleHistory
from example_games import cheat, euchre, hanabi, hearts, holdem
from tests.games import small_games
from tests.games.sources import AUCTION, EUCHRE, game_from
from tests.support.deductions import Table, contradictions


def samples_of(table, count):
    sampler, random = table.sampler(), Random(0)
    return [sampler.sample(random) for _ in range(count)]


def turn_at(table):
    state = table.state
    seen = state.view(state.turn), state.legal_moves(), state.move_number
    return Turn(table.game, table.options, *seen, Chance(0), state.turn, table.history())


def layout(state):
    return frozenset((it.place, frozenset(it.cards)) for it in state.piles() if it.cards)


def assert_drawn_from(exact, drawn):
    assert set(drawn) == set(exact)
    expected = [exact[it] * drawn.total() / exact.total() for it in exact]
    assert chisquare([drawn[it] for it in exact], expected).pvalue > 0.001


@pytest.mark.parametrize(
    ("game", "moves"),
    [(hearts.GAME, 2), (hearts.GAME, 37), (hearts.GAME, 101), (euchre.GAME, 15), (euchre.GAME, 60)],
    ids=lambda it: getattr(it, "id", it),
)
def test_no_sample_contradicts_a_void_or_a_card_that_was_seen(game, moves):
    table = Table(game, moves).play_at_random(moves, Random(moves))
    samples = samples_of(table, 30)
    assert contradictions(table, samples) == 0
    assert len(set(map(layout, samples))) > 25


def test_the_count_of_contradictions_notices_hands_that_have_changed_seats():
    table = Table(hearts.GAME, 37).play_at_random(37, Random(37))
    wrong, (one, other, _) = table.state.clone(), {0, 1, 2, 3} - {table.state.turn}
    wrong.hands[one], wrong.hands[other] = wrong.hands[other], wrong.hands[one]
    assert contradictions(table, [table.state, wrong]) == 1


class Stacked(Chance):
    def __init__(self, from_the_top):
        super().__init__(0)
        self.order = from_the_top[::-1]

    def shuffled(self, cards, label):
        return self.order.copy()


def deals(cards, sizes):
    for hand in combinations(cards, sizes[0]) if sizes else ():
        for rest in deals([it for it in cards if it not in hand], sizes[1:]):
            yield [*hand, *rest]
    if not sizes:
        yield cards


def agreeing_states(table, sizes):
    """The end of every deal and line of play that shows the seat to act what it saw."""
    game, viewer, (first, *steps) = table.game, table.state.turn, table.history().steps
    dealt = [it for it in first.events if getattr(it, "target", None) == HAND_OF[viewer]]
    hand = {card for event in dealt for card in event.cards}
    starts = [game.start(3, table.options, Stacked(it)) for it in deals(table.state.deck(), sizes)]
    states = [state for state in starts if set(state.hand(viewer)) == hand]
    for step in steps:
        before, states = states, []
        for state, move in ((it, move) for it in before for move in it.legal_moves()):
            (after := state.clone()).apply(move, events := [])
            if Step(state.turn, move, events).seen_by(viewer, game.notation) == step:
                states.append(after)
    return states


@pytest.mark.parametrize(
    ("game", "sizes", "seed", "moves"),
    [
        (small_games.WHIST, [2, 2, 3], 0, 4),
        (small_games.WHIST, [2, 2, 3], 1, 3),
        (small_games.SMALL_CHEAT, [3, 3, 3], 0, 6),
    ],
    ids=["a void", "a buried card", "hidden moves that are picked up"],
)
def test_every_agreeing_game_is_as_likely(game, sizes, seed, moves):
    table = Table(game, seed).play_at_random(moves, Random(seed))
    exact = Counter(map(layout, agreeing_states(table, sizes)))
    assert len(exact) > 3
    assert_drawn_from(exact, Counter(map(layout, samples_of(table, 12 * len(exact)))))


@pytest.mark.parametrize("moves", [3, 7], ids=["unknown", "once their sum is told"])
def test_secret_rolls_of_an_earlier_round_are_rolled_again(moves):
    table = Table(small_games.DICE, 1).play_at_random(moves, Random(0))
    true, seat = table.state.dice, table.state.turn
    possible = [it for it in product(range(1, 5), repeat=3) if it[seat] == true[seat]]
    exact = Counter(it for it in possible if moves < 4 or sum(it) == sum(true))
    assert len(exact) > 1
    drawn = Counter(tuple(it.dice) for it in samples_of(table, 600)[::4])
    assert_drawn_from(exact, drawn)


def test_sealed_bids_are_guessed_and_peeks_are_remembered():
    table = Table(game_from(AUCTION), 0, seats=3)
    for bid in [1, 2, 7, 5, 1, 0, 2, 3]:  # Seat 2 buys a card that seat 0 saw, and peeks next.
        table.play(table.state.legal_moves()[bid])
    state, samples = table.state, samples_of(table, 60)
    assert state.turn == 1
    assert all(it.view(1) == state.view(1) for it in samples)
    assert {it.bids[2] for it in samples} == {0, 1, 2, 3}
    assert len({it.hand(2) for it in samples}) > 8

    table.play(state.legal_moves()[0])
    assert state.turn == 0
    assert all(set(it.hand(2)) >= {table.history()[2].card} for it in samples_of(table, 10))


def test_a_hand_that_its_owner_cannot_see_agrees_with_every_hint():
    table = Table(small_games.HINTS, 0).play_at_random(40, Random(0))
    seat, hints = table.state.turn, [[] for _ in range(5)]
    for mover, move, events in table.history().steps[1:]:
        if mover == seat and move.kind == "discard":
            hints = [*hints[: move.number], *hints[move.number + 1 :], []]
        elif mover != seat and move.kind != "discard":
            for place, told in enumerate(hints):
                told.append((move.kind[5:], move.number, place in events[0].places))
    hands = [it.cards_in(small_games.HELD[seat]) for it in samples_of(table, 30)]
    assert len(set(hands)) > 20
    assert sum(map(len, hints)) > 10
    for card, told in (it for hand in hands for it in zip(hand, hints, strict=True)):
        assert all((getattr(card, name) == value) is is_so for name, value, is_so in told)


@pytest.mark.parametrize(
    ("game", "moves"),
    [(small_games.CHEAT, 70), (replace(get_game("joker-poker"), sampler=None), 24)],
    ids=["cheat", "joker poker"],
)
def test_a_long_round_of_hidden_moves_or_of_rolls(game, moves):
    table = Table(game, 0, seats=4).play_at_random(moves, Random(0))
    state, samples = table.state, samples_of(table, 3)
    assert not state.is_over
    assert all(it.view(state.turn) == state.view(state.turn) for it in samples)
    assert len(set(map(layout, samples))) == 3


@pytest.mark.parametrize(("example", "moves"), [(hanabi, 45), (holdem, 9), (cheat, 150)])
def test_the_examples_of_other_shapes_are_sampled_late_in_sensible_play(example, moves):
    table = Table(example.GAME, 0, seats=3)
    for _ in range(moves):
        table.play(table.state.legal_moves()[greedy(turn_at(table))])
    state, samples = table.state, samples_of(table, 3)
    assert all(it.view(state.turn) == state.view(state.turn) for it in samples)
    assert len(set(map(layout, samples))) == 3


def test_the_answer_does_not_depend_on_what_the_process_has_sampled_before():
    turn = turn_at(Table(euchre.GAME, 3).play_at_random(54, Random(3)))
    first = evaluate_moves(turn, 4)
    assert evaluate_moves(turn, 4) == evaluate_moves(replace(turn), 4) == first
    derived._openings.clear()
    assert evaluate_moves(replace(turn), 4) == first


def test_a_sampled_state_with_secret_rolls_can_be_pickled():
    (state,) = samples_of(Table(small_games.DICE, 1), 1)
    twin = pickle.loads(pickle.dumps(state))
    assert twin.apply("roll", ours := []) is state.apply("roll", theirs := [])
    assert ours == theirs


def test_with_no_agreeing_deal_sampling_says_so_and_search_plays_as_greedy(monkeypatch):
    monkeypatch.setattr(derived, "_LEAST_EFFORT", 100)
    turn = turn_at(Table(hearts.GAME, 0).play_at_random(8, Random(0)))
    turn = replace(turn, view=replace(turn.view, points_taken=(9, 9, 9, 9)))
    with pytest.raises(NoDealFound):
        turn.sample_state()
    assert len(turn.legal_moves) > 1
    assert Search()(turn) == greedy(turn)


def test_events_without_their_moves_are_refused():
    table = Table(hearts.GAME, 0)
    with pytest.raises(ImpossibleHistory, match="every move of the game"):
        Sampler(table.game, table.options, 0, table.state.view(0), list(table.history()))


def test_scores_serve_as_standings_where_their_total_decides():
    games = [hearts.GAME, euchre.GAME, small_games.DICE]
    signs = [worth_of_a_point(it, it.resolve_options({}), it.max_seats) for it in games]
    assert signs == [-1, 1, 0]


async def test_a_remote_bot_samples_from_its_updates_alone(site, from_file):
    rounds = set()

    def bot(turn):
        assert turn.sample_state().view(turn.seat) == turn.view
        rounds.add(turn.history[0].round)
        return greedy(turn)

    seats = [Player(name="remote"), "search:12", "greedy", "greedy"]
    options = {"target": 5}  # No deal scores more than four.
    match = await site.client.create_match(from_file(EUCHRE), seats, options=options, seed="deals")
    await site.client.play(RemoteBot(bot), match.seats[0])
    assert len(rounds) > 1
