"""Hold'em against PokerKit's, given the same deals and the same random moves."""

from collections import Counter
from functools import cache
from random import Random

import pytest
from pokerkit import Automation, NoLimitTexasHoldem, StandardHighHand

from cardhall.engine import CardsMoved, Chance
from example_games import holdem

GAMES = 1000
BY_HAND = (Automation.HOLE_DEALING, Automation.BOARD_DEALING, Automation.CARD_BURNING)
AUTOMATIONS = tuple(it for it in Automation if it not in BY_HAND)
AS_THEIRS = str.maketrans("♣♦♠♥", "cdsh")


def their_cards(cards):
    return "".join(card.name for card in cards).replace("10", "T").translate(AS_THEIRS)


def their_moves(theirs):
    moves = {"fold": None} if theirs.can_fold() else {}
    moves["call" if theirs.checking_or_calling_amount else "check"] = None
    if theirs.can_complete_bet_or_raise_to():
        moves["raise"] = (
            theirs.min_completion_betting_or_raising_to_amount,
            theirs.max_completion_betting_or_raising_to_amount,
        )
    return moves


def our_moves(ours):
    moves = {}
    for move in ours.legal_moves():
        numbers = (move.range.lowest, move.range.highest) if move.range else (move.number,) * 2
        moves[move.kind] = numbers if move.has_number else None
    return moves


def deal_board(theirs, events):
    """Our rules burn no card, which changes nothing when the deck is shuffled."""
    dealt = [it.cards for it in events if isinstance(it, CardsMoved) and it.target == holdem.BOARD]
    cards = [card for each in dealt for card in each]
    while theirs.can_burn_card("??"):
        theirs.burn_card("??")
        count = theirs.board_dealing_count
        theirs.deal_board(their_cards(cards[:count]))
        del cards[:count]
    assert not cards


def play_a_hand(seed, seen):
    random, events = Random(seed), []
    seats, blind = random.randint(2, 6), random.choice([1, 1, 5])
    options = holdem.HoldemOptions(small_blind=blind, hands=1)
    ours = holdem.Holdem(seats, options, Chance(seed.to_bytes(32)))
    # As some hands into a match. The dealer is the last seat, as in PokerKit.
    stacks = [random.randint(1, random.choice([12, 40, 200, 20_000])) for _ in range(seats)]
    ours.stacks = stacks.copy()
    ours.begin(events)
    blinds = blind, 2 * blind
    theirs = NoLimitTexasHoldem.create_state(AUTOMATIONS, True, 0, blinds, 2 * blind, stacks, seats)
    for seat in range(seats):
        theirs.deal_hole(their_cards(ours.hand(seat)), seat)
    deal_board(theirs, events)
    while not ours.is_over:
        moves, events = our_moves(ours), []
        assert (ours.turn, moves) == (theirs.actor_index, their_moves(theirs)), seed
        (kind,) = random.choices(list(moves), [1 if it == "fold" else 3 for it in moves])
        if kind == "raise":
            low, high = moves[kind]
            size = random.choice([low, low, min(low + 5, high), random.randint(low, high), high])
            ours.apply(f"raise {size}", events)
            theirs.complete_bet_or_raise_to(size)
        else:
            ours.apply(kind, events)
            theirs.fold() if kind == "fold" else theirs.check_or_call()
        deal_board(theirs, events)
    assert (theirs.status, theirs.stacks) == (False, ours.stacks), seed
    pushes = [it for it in theirs.operations if hasattr(it, "pot_index")]
    seen["side pots"] += len(pushes) > 1
    seen["split pots"] += any(sum(map(bool, it.amounts)) > 1 for it in pushes)
    seen["odd chips"] += any(len(set(it.amounts) - {0}) > 1 for it in pushes)


@pytest.mark.slow
def test_holdem(monkeypatch):
    evaluate = cache(StandardHighHand.from_game)  # A showdown asks about each hand many times.
    monkeypatch.setattr(StandardHighHand, "from_game", lambda *cards: evaluate(*map(tuple, cards)))
    seen = Counter()
    for seed in range(GAMES):
        play_a_hand(seed, seen)
    assert seen["side pots"] > 100
    assert seen["split pots"] > seen["odd chips"] > 5


def test_the_rare_hands_rank_alike():
    """From a few ranks or suits, so that most are full houses, fours of a kind or flushes."""
    random, hands = Random(0), []
    for ranks, suits in [((2, 3, 14), 4), ((2, 3, 4, 5, 6, 13, 14), 2)] * 60:
        cards = [it for it in holdem.CARDS if it.rank in ranks and it.suit <= suits]
        hands.append(random.sample(cards, 7))
    ours = [holdem.value_of(tuple(card.code for card in hand)) for hand in hands]
    theirs = [StandardHighHand.from_game(their_cards(hand)) for hand in hands]
    assert [sorted(ours).index(it) for it in ours] == [sorted(theirs).index(it) for it in theirs]
    assert {hand for hand, _ in ours} >= {it for it in holdem.Hand if it >= holdem.Hand.STRAIGHT}
