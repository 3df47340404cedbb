from collections import Counter
from itertools import islice
from random import Random

import pytest

from cardhall.engine import CardsMoved, Chance, Zone, get_game
from cardhall.engine.chance.quick import stream_from
from cardhall.engine.events import RoundStarted
from cardhall.engine.games.joker_poker.cards import ALLOWED_BY
from cardhall.engine.places import DECK, DISCARD_PILE, HAND_OF
from cardhall.engine.sampling import Sampler
from cardhall.engine.shared_piles import is_reshuffle
from cardhall.engine.tracking import CardTracker, ImpossibleHistory
from tests.engine.positions import snapshot
from tests.engine.setups import Setup, every_game, every_setup


def sampler_for(setup, state, events):
    seat = state.turn
    history = [event.seen_by(seat) for event in events]
    return Sampler(setup.game, setup.options, seat, state.view(seat), history)


def layout(state):
    return {pile.place: [card.code for card in pile.cards] for pile in state.piles()}


def assert_differs_only_in_hidden_cards(sample, state):
    seat = state.turn
    assert (sample.view(seat), sample.legal_moves()) == (state.view(seat), state.legal_moves())
    assert Counter(code for codes in layout(sample).values() for code in codes) == Counter(
        state.deck()
    )
    sample.lay_out(layout(state))
    sample.move_number = state.move_number
    if hasattr(state, "wilds"):
        assert sorted(sample.wilds) == sorted(state.wilds)
        sample.wilds = state.wilds
    assert snapshot(sample) == snapshot(state)


@pytest.mark.slow
@every_setup
def test_a_sample_differs_from_the_truth_only_in_hidden_cards(setup):
    events, random = [], Random(1)
    for state, move in islice(setup.positions(events), 400):
        # Junipoak's view leaves the most unsaid while there is a holder.
        if move and (state.move_number % 19 == 0 or getattr(state, "holder", None) is not None):
            sample = sampler_for(setup, state, events).sample(random)
            assert_differs_only_in_hidden_cards(sample, state)
        if move and state.move_number % 90 == 45:
            state.reseed(Chance(random.randbytes(32)), events)


def test_the_dealer_can_sample_before_a_blind_start():
    setups = (Setup(get_game("junipoak"), 3, {"shamrock": True}, str(n)) for n in range(1000))
    setup, events = next(setup for setup in setups if setup.start().dealer_chooses), []
    state = setup.start(events)
    assert_differs_only_in_hidden_cards(sampler_for(setup, state, events).sample(Random(1)), state)


@every_game
def test_samples_do_not_depend_on_the_true_hidden_cards(game):
    """The twins have other cards to draw, and the sampler is even handed their true events."""
    setup, events = Setup(game, 3), []
    for state, _ in islice(setup.positions(events), 0, 40, 8):
        samples = []
        for seed in (1, 2):
            twin, truth = state.clone(), events.copy()
            twin.reseed(Chance(seed.to_bytes(32)), truth)
            sampler = Sampler(game, setup.options, twin.turn, twin.view(twin.turn), truth)
            samples.append((layout(twin), snapshot(sampler.sample(Random(7)))))
        (cards, sample), (other_cards, other_sample) = samples
        assert cards != other_cards
        assert sample == other_sample


@every_game
def test_any_unseen_card_is_as_likely_in_another_hand(game):
    setup, events, random = Setup(game, 2), [], Random(2)
    state = setup.start(events)
    sampler, other = sampler_for(setup, state, events), 1 - state.turn
    unseen = Counter(
        code
        for place, codes in layout(state).items()
        if not place.face_up and place != HAND_OF[state.turn]
        for code in codes
    )
    dealt = Counter(code for _ in range(1500) for code in sampler.sample(random).hands[other])
    for code, copies in unseen.items():
        expected = dealt.total() * copies / unseen.total()
        assert abs(dealt[code] - expected) < 4.5 * expected**0.5


@every_game
def test_the_events_since_the_latest_deal_are_enough_and_fewer_are_refused(game):
    setup, events = Setup(game, 2), []
    for state, move in islice(setup.positions(events), 3, 200, 29):
        if move:
            starts = [i for i, event in enumerate(events) if isinstance(event, RoundStarted)]
            recent = events[max(starts, default=0) :]
            whole, part = (sampler_for(setup, state, each) for each in (events, recent))
            assert snapshot(whole.sample(Random(3))) == snapshot(part.sample(Random(3)))
            for too_few in ([], recent[4:]):
                with pytest.raises(ImpossibleHistory, match="every event since the deal"):
                    sampler_for(setup, state, too_few)


@pytest.mark.parametrize(
    ("game_id", "seats", "options"),
    [
        ("five-crowns-junior", 2, {"stars_per_color": 0, "max_laps": 150}),
        ("five-crowns-junior", 6, {"stars_per_color": 0, "max_laps": 60}),
        ("joker-poker", 3, {"min_run": 13}),
    ],
)
def test_samples_keep_taken_cards_in_hand_and_a_reshuffled_pile_to_its_cards(
    game_id, seats, options
):
    random, checked = Random(4), Counter()
    for seed in range(40):
        setup, events, read = Setup(get_game(game_id), seats, options, str(seed)), [], 0
        for state, move in islice(setup.positions(events), 500):
            for event in events[read:]:
                if not isinstance(event, CardsMoved):
                    continue
                cards = Counter(card.code for card in event.cards)
                if event.source == DECK:
                    taken, reshuffled = [Counter() for _ in range(seats)], None
                elif is_reshuffle(event):
                    reshuffled = cards
                elif event.source == DISCARD_PILE:
                    taken[event.target.seat] += cards
                elif event.source.zone is Zone.HAND:
                    taken[event.source.seat] -= cards
            read = len(events)
            if move and reshuffled and state.move_number % 7 == 0:
                sample = sampler_for(setup, state, events).sample(random)
                assert Counter(sample.draw_pile) <= reshuffled
                assert all(taken[seat] <= Counter(sample.hands[seat]) for seat in range(seats))
                checked.update(reshuffled=1, taken=any(taken))
        if checked["reshuffled"] >= 40:
            break
    assert checked["reshuffled"] >= 10
    assert checked["taken"] or game_id == "joker-poker"


@pytest.mark.parametrize("game_id", ["joker-poker", "junipoak"])
def test_a_seat_that_had_to_draw_held_no_card_that_it_could_play_alone(game_id):
    random, checked = Random(5), 0
    for seed in range(6):
        setup, events, stuck = Setup(get_game(game_id), 3, seed=str(seed)), [], None
        for state, move in islice(setup.positions(events), 20):
            if stuck and move:
                seat, playable = stuck
                sampler = sampler_for(setup, state, events)
                for _ in range(20):
                    # Only the card that it has just drawn can be one.
                    assert sum(code in playable for code in sampler.sample(random).hands[seat]) <= 1
                checked += 1
            playable = ALLOWED_BY[state.roll] if game_id == "joker-poker" else {state.count + 1}
            stuck = (state.turn, playable) if move and move.kind == "draw" else None
    assert checked > 10


def test_a_deal_is_found_when_the_first_choices_leave_a_slot_no_card():
    tracker = CardTracker([1, 2, 3])
    for seat, code in enumerate((1, 2, 3)):
        tracker.follow(CardsMoved(DECK, HAND_OF[seat], 1))
        tracker.rule_out(HAND_OF[seat], [code])
    dealer, random = tracker.dealer(), stream_from(6)
    deals = (dealer.by_place(dealer.deal(random)) for _ in range(50))
    assert {tuple(deal[HAND_OF[seat]][0] for seat in range(3)) for deal in deals} == {
        (2, 3, 1),
        (3, 1, 2),
    }
