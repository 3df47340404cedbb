"""What is true of every game, checked in seeded random play at every seat count and option."""

import copy
import pickle
from collections import Counter, defaultdict
from itertools import islice
from random import Random

import pytest

from cardhall.engine import CardsMoved, Chance, IllegalMove, Move, Zone
from cardhall.engine.events import RoundStarted
from cardhall.engine.moves.notation import Takes
from cardhall.engine.places import DECK, HAND_OF
from cardhall.engine.text import Narrator
from tests.engine import brute_force
from tests.engine.positions import snapshot
from tests.engine.setups import Setup, every_game, every_setup

# The costlier checks stop here, in the few set-ups that go on for thousands of moves.
LONG = 500


def census(state):
    return Counter(card.code for pile in state.piles() for card in pile.cards)


def attempts(state, random):
    """A well-formed move of each kind, mostly from the seat's own cards and mostly illegal."""
    cards = [*state.view(state.turn).hand, random.choice(list(state.notation.cards.values()))]
    for kind, takes in state.notation.kinds.items():
        if takes is Takes.NOTHING:
            yield Move(kind)
        elif takes is Takes.NUMBER:
            yield Move(kind, number=random.randint(1, 12))
        else:
            size = 1 if takes is Takes.CARD else random.randint(1, min(4, len(cards)))
            yield Move(kind, tuple(random.sample(cards, size)))


def follow(events, places):
    """Move the cards as a frontend would, knowing only what the proto comments say."""
    for event in events:
        if isinstance(event, RoundStarted):
            places.clear()
        elif isinstance(event, CardsMoved):
            assert event.count == len(event.cards) > 0
            if event.source != DECK:
                source = places[event.source]
                # A reshuffle takes all but the top card; anything else comes off the top.
                reshuffle = event.source.face_up and event.target.zone is Zone.DRAW_PILE
                for card in event.cards:
                    from_top = len(source) - 1 - source[::-1].index(card)
                    del source[source.index(card) if reshuffle else from_top]
            if event.target != DECK:
                places[event.target] += event.cards
            if event.target.zone is Zone.HAND:
                places[event.target].sort(key=lambda card: card.code)
    events.clear()
    return {place: tuple(cards) for place, cards in places.items() if cards}


def laid_out(state):
    return {pile.place: pile.cards for pile in state.piles() if pile.cards}


@pytest.mark.slow
@every_setup
def test_games_end_with_a_result_and_replay_identically(setup):
    events, moves = [], []
    for state, move in islice(setup.positions(events), 100_000):
        assert state.is_over == (move is None) == (state.seat_to_act is None)
        moves.append(move)
    result = state.result
    assert state.move_number == len(moves) - 1
    assert len(result.scores) == len(result.ranks) == setup.seats
    assert all(rank == 1 + sum(other < rank for other in result.ranks) for rank in result.ranks)
    if result.rounds:
        assert result.scores == tuple(map(sum, zip(*result.rounds, strict=True)))

    replayed_events = []
    replayed, unheard = setup.start(replayed_events), setup.start()
    for move in moves[:-1]:
        replayed.apply(str(move), replayed_events)
        unheard.apply(move)
    assert replayed_events == events
    assert snapshot(replayed) == snapshot(unheard) == snapshot(state)


@pytest.mark.slow
@every_setup
def test_cards_are_conserved_and_events_account_for_every_one(setup):
    deck, events, places = census(setup.start()), [], defaultdict(list)
    for state, _ in islice(setup.positions(events), LONG):
        if state.move_number % 50 == 25:
            state.reseed(Chance(state.move_number.to_bytes(32)), events)
        assert census(state) == deck
        assert follow(events, places) == laid_out(state)


@pytest.mark.slow
@every_setup
def test_the_listed_moves_are_those_that_the_rules_allow(setup):
    made, options = [], setup.options
    for state, move in islice(setup.positions(), LONG):
        if move is not None:
            seat, view, legal = state.turn, state.view(state.turn), state.legal_moves()
            made = [each for each in made if each[2].round == view.round]
            assert len(set(legal)) == len(legal)
            assert set(legal) == brute_force.legal_moves(setup.game, options, view, seat, made)
            made.append((seat, move, view))


@pytest.mark.slow
@every_setup
def test_a_move_applies_if_and_only_if_it_is_listed(setup):
    random = Random(0)
    for state, _ in islice(setup.positions(), LONG):
        before, legal, events = snapshot(state), state.legal_moves(), []
        for index, move in enumerate(legal):
            backwards = Move(move.kind, move.cards[::-1], move.number)
            assert state.index_of(backwards) == index
            state.clone().apply(backwards)
        for move in attempts(state, random):
            if move not in legal:
                with pytest.raises(IllegalMove, match=r"\w"):
                    state.apply(move, events)
        assert (snapshot(state), state.legal_moves(), events) == (before, legal, [])


@pytest.mark.slow
@every_setup
def test_a_clone_is_equal_and_independent(setup):
    expected = snapshot(setup.start())
    for state, move in islice(setup.positions(), LONG):
        twin = state.clone()
        assert snapshot(state) == snapshot(twin) == expected
        if move is not None:
            twin.apply(move)
            assert snapshot(state) == expected
            expected = snapshot(twin)


@every_game
def test_laying_out_or_reseeding_a_clone_leaves_the_original_alone(game):
    for state, _ in islice(Setup(game, 3).positions(), 0, LONG, 7):
        before, emptied = snapshot(state), state.clone()
        state.clone().reseed(Chance(bytes(32)))
        emptied.lay_out({})
        assert not laid_out(emptied)
        assert snapshot(state) == before


@every_game
@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_a_deep_copied_or_pickled_state_plays_on_the_same(game, duplicate):
    for state, move in islice(Setup(game, 2).positions(), 12):
        twin, clone = duplicate(state), state.clone()
        twin.apply(move)
        clone.apply(move)
        assert snapshot(twin) == snapshot(clone)


@every_setup
def test_reseeding_changes_nothing_that_anybody_has_seen(setup):
    viewers = [None, *range(setup.seats)]
    for state, _ in islice(setup.positions(), 0, LONG, 23):
        twin, again, events = state.clone(), state.clone(), []
        twin.reseed(Chance(bytes(32)), events)
        again.reseed(Chance(bytes(32)))
        assert snapshot(twin) == snapshot(again)
        assert twin._list_moves() == state._list_moves()
        for viewer in viewers:
            assert twin.view(viewer) == state.view(viewer)
            assert not any(event.seen_by(viewer).cards for event in events)


@every_game
def test_reseeding_changes_the_unseen_cards_and_all_later_chance(game):
    def later_events(state):
        events = []
        for _ in range(400):
            if not state.is_over:
                state.apply(state.legal_moves()[-1], events)
        return [event for event in events if not isinstance(event, CardsMoved) or event.cards]

    state = Setup(game, 2).start()
    twin = state.clone()
    twin.reseed(Chance(bytes(32)))
    assert laid_out(twin) != laid_out(state)
    same_cards_old_chance = twin.clone()
    same_cards_old_chance._chance = state._chance
    assert later_events(twin) != later_events(same_cards_old_chance)


@every_game
def test_views_show_ones_own_hand_and_only_the_open_view_shows_more(game):
    for state, _ in islice(Setup(game, 3).positions(), 0, LONG, 7):
        piles = {pile.place: pile.cards for pile in state.piles()}
        spectators = state.view(None)
        assert spectators.hand == spectators.hidden == ()
        for seat in range(3):
            view = state.view(seat)
            assert view.hand == piles[HAND_OF[seat]]
            view.hand = ()
            assert view == spectators
        hidden = {pile.place: pile.cards for pile in state.open_view().hidden}
        assert hidden == {place: cards for place, cards in piles.items() if not place.face_up}
    for seat in (-1, 3):
        with pytest.raises(ValueError, match="the seats are 0 to 2"):
            state.view(seat)


@every_setup
def test_everything_can_be_put_in_words(setup):
    narrator, events = Narrator(setup.game), []
    for state, move in islice(setup.positions(events), 0, LONG, 11):
        assert all(narrator.table(state.open_view()))
        assert narrator.ending(state.result) if move is None else narrator.move(move) == str(move)
    told = [narrator.event(event) for event in events if not isinstance(event, CardsMoved)]
    assert told
    assert all(sentence.endswith((".", '!"')) for sentence in told)
