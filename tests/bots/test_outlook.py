"""Search's use of an outlook, in the game that has one."""

from collections import Counter

from cardhall.bots import Search, greedy
from cardhall.bots.playouts import Playouts
from cardhall.engine import CardsMoved, get_game
from cardhall.engine.places import DECK, DISCARD_PILE, DRAW_PILE, HAND_OF
from tests.bots.test_bots import turn_in
from tests.engine.positions import arrange
from tests.engine.setups import Setup

SETUP = Setup(get_game("five-crowns-junior"), 2, {"stars_per_color": 0})


def turn_after(hand, theirs, discards, *exchanges):
    """Seat 0 is to discard. In each exchange, seat 1 took the top discard and gave up a card."""
    state = SETUP.start()
    piles = {DECK: list(state.notation.faces(state.deck()))}
    events = []

    def move(source, target, names):
        cards = tuple(state.notation.card(name) for name in names.split())
        for card in cards:
            piles[source].remove(card)
        piles.setdefault(target, []).extend(cards)
        events.append(CardsMoved(source, target, len(cards), cards))

    move(DECK, HAND_OF[0], hand)
    move(DECK, HAND_OF[1], theirs)
    move(DECK, DISCARD_PILE, discards)
    move(DECK, DRAW_PILE, " ".join(card.name for card in piles[DECK]))
    for taken, given in exchanges:
        move(DISCARD_PILE, HAND_OF[1], taken)
        move(HAND_OF[1], DISCARD_PILE, given)
    state.lay_out({place: [card.code for card in cards] for place, cards in piles.items()})
    return turn_in(SETUP, arrange(state, turn=0), events)


def after_a_blue_was_taken(spare="blue5 green5"):
    hand, theirs = f"pink1 pink2 pink3 pink4 {spare}", "blue1 blue2 green4 orange2 purple3"
    return turn_after(hand, theirs, "blue4", ("blue4", "green4"))


def blues_held(deal):
    hands = [deal().view(1).hand for _ in range(200)]
    return sum(card.name.startswith("blue") for hand in hands for card in hand) / len(hands)


def test_a_seat_that_took_a_card_is_dealt_more_that_go_with_it():
    turn = after_a_blue_was_taken()
    plain = blues_held(turn.sample_state)
    weighted = blues_held(Playouts(turn, 0).deal)
    assert weighted > plain + 0.3  # Four standard errors.


def test_weighted_deals_still_agree_with_what_the_seat_saw():
    turn = after_a_blue_was_taken()
    playouts = Playouts(turn, 0)
    for state in [playouts.deal() for _ in range(50)]:
        assert state.view(0) == turn.view
        assert "blue4" in [card.name for card in state.view(1).hand]
        assert Counter(card.code for pile in state.piles() for card in pile.cards) == Counter(
            state.deck()
        )


def test_search_keeps_back_the_colour_that_an_opponent_collects():
    for spare, safe in (("blue5 green5", "green5"), ("blue5 orange5", "orange5")):
        turn = after_a_blue_was_taken(spare=spare)
        assert str(turn.legal_moves[Search()(turn)]) == f"discard {safe}"


def test_search_gives_up_a_colour_whose_cards_are_gone():
    gone = "pink1 pink2 pink3 pink4 pink4 pink5 pink5"
    turn = turn_after(
        "pink1 pink2 pink3 blue4 blue5 green4", "green1 green2 orange3 orange4 purple5", gone
    )
    assert "pink" in str(turn.legal_moves[Search()(turn)])
    assert "pink" not in str(turn.legal_moves[greedy(turn)])
