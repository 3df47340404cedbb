"""check-game passes sound games, and catches each fault that is planted in one."""

from dataclasses import replace

import pytest

from cardhall.engine import COMPILED, GAME_IDS, get_game
from cardhall.match import game_faults
from cardhall.match.updates.viewer import ALL_CARDS
from cardhall.testing import GameCheckFailed, check, check_game, logs
from example_games import cheat, euchre, hearts, kuhn_poker
from tests.games.sources import AUCTION, CHEAT, EUCHRE, HEARTS, JUMP_IN, KUHN_POKER, game_from
from tests.support import jump_in

ENDS = "the game ends"
CONSERVED = "cards are conserved"
LISTED = "a move applies if and only if it is listed"
CLONES = "clones are independent"
MESSAGES = "messages round-trip"
REPLAY = "logs replay"
SECRECY = "nothing hidden is sent"
PARTS = "the optional parts work"

MAKE = "    def _make(self, move: Move) -> None:\n"


def added_method(text):
    return MAKE, f"    {text}\n\n{MAKE}"


# Each is the check that must catch it, a part of the reason, a game, and the edits to make.
FAULTS = {
    "passed cards are public": (
        *(SECRECY, "the move itself is sent whole", HEARTS),
        *(', hides=["cards"]', ""),
        *("default=100, low=1, high=200", "default=1, low=1, high=1"),
    ),
    "sealed bids are public": (
        *(SECRECY, "the move itself is sent whole", AUCTION),
        *(', hides=["number"]', ""),
    ),
    "a view has another's bid": (
        *(SECRECY, "depends on whether seat", AUCTION),
        *("None if viewer is None else self.bids.get(viewer)", "self.bids.get(self.peeker)"),
    ),
    "a view has the peeked card": (
        *(SECRECY, "depends on the cards dealt", AUCTION),
        *("lot and viewer == self.peeker", "lot"),
    ),
    "a score tells of a hidden card": (
        *(SECRECY, "depends on the cards dealt", KUHN_POKER),
        *("tuple(self.chips))", "tuple(len(h) and h[0] for h in self.hands))"),
        *("    sampler=restore,\n", ""),
    ),
    "an ordinary event has the peeked card": (
        *(SECRECY, "depends on the cards dealt", AUCTION),
        *("Peeked(PrivateEvent)", "Peeked(Announcement.__base__)"),
        *(", seats=(self.peeker,)", ""),
    ),
    "a refusal names a hidden card": (
        *(SECRECY, "refusal of", KUHN_POKER),
        *added_method("def _why_not(self, move): return f'not against {self.hand(1 - self.turn)}'"),
    ),
    "a turn is offered only to a seat that holds a card": (
        *(SECRECY, "whose turn it is", EUCHRE),
        "        seat, self.turn = self.turn, self._left_of(self.turn)\n",
        "        seat, self.turn = self.turn, self._left_of(self.turn)\n"
        "        while self.turn != self.dealer and self.hand(self.turn)[0].rank != 9:\n"
        "            self.turn = self._left_of(self.turn)\n",
        *("default=10, low=1, high=21", "default=1, low=1, high=1"),
    ),
    "a reaction is offered only to seats that could make it": (
        *(SECRECY, "whose turn it is", JUMP_IN),
        "        self._offer_reaction(order,",
        "        rank = move.cards[0].rank\n"
        "        able = [it for it in order if any(c.rank == rank for c in self.hand(it))]\n"
        "        self._offer_reaction(able or order,",
    ),
    "a view shows which seat is asked first": (
        *("seats that are asked at once may answer in any order", "depends on `turn`", CHEAT),
        *("player=self.player,", "player=self.turn,"),
    ),
    "a secret roll is in every view": (
        *(SECRECY, "depends on the roll 'bonus'", KUHN_POKER),
        *("tuple(self.chips))", "(*self.chips[:1], self._chance.roll(6, 'bonus')))"),
        *("    sampler=restore,\n", ""),
    ),
    "a secret roll of the set-up is in every view": (
        *(SECRECY, "depends on the roll 'bonus'", AUCTION),
        *("self.sold = 0", "self.sold, self.bonus = 0, chance.roll(6, 'bonus')"),
        *("None if viewer is None else self.bids.get(viewer)", "self.bonus"),
    ),
    "a hint of a suit comes with a view of the rank": (
        *(SECRECY, "the view's card_for_sale", AUCTION),
        *("Peeked(self.cards_in(LOT)[0],", "Peeked(self.cards_in(LOT)[0].suit,"),
        *("    card: PlayingCard\n", "    suit: Suit\n"),
        *("suits=[Suit.SPADES]", ""),
    ),
    "it never ends": (
        *(ENDS, "has not ended after 60 moves", KUHN_POKER),
        *(MAKE, f"{MAKE}        return\n"),
    ),
    "no legal move": (
        *(ENDS, "has no legal move", AUCTION),
        *("range(self.chips[self.turn] + 1)", "range(self.chips[self.turn])"),
        *("[CHIPS] * seat_count", "[0] * seat_count"),
    ),
    "a listed move raises": (
        *(LISTED, "ZeroDivisionError", AUCTION),
        *("self.bids[self.turn] = move.number", "self.bids[self.turn] = 0 // move.number"),
        *("(self.chips[self.turn] + 1)", "(1)"),
    ),
    "a card vanishes": (
        *(CONSERVED, "these cards are nowhere", AUCTION),
        *("self._deal(1, LOT, HAND_OF[buyer])", "self._codes_in(LOT).pop()"),
    ),
    "a card moves with no event": (
        *(CONSERVED, "with no CardsMoved event", AUCTION),
        "self._deal(1, LOT, HAND_OF[buyer])",
        "self._own_cards(buyer).append(self._codes_in(LOT).pop())",
    ),
    "a move is listed twice": (
        *(LISTED, "listed twice", KUHN_POKER),
        *('[Move("check"), Move("bet")]', '[Move("check"), Move("bet"), Move("bet")]'),
    ),
    "an unlisted move applies": (
        *(LISTED, "is not listed, but is accepted", KUHN_POKER),
        *added_method(
            "def index_of(self, move): return [*self.legal_moves(), move].index(move) % 2"
        ),
    ),
    "clones share a list": (
        *(CLONES, "changed the original", KUHN_POKER),
        *("        self.chips = [1, 1]\n", "        type(self).chips = [1, 1]\n"),
        *("    sampler=restore,\n", ""),
    ),
    "a view holds the wrong type": (
        *(MESSAGES, "tuple object expected; got list" if COMPILED else "comes back as", AUCTION),
        *("chips=tuple(self.chips)", "chips=list(self.chips)"),
    ),
    "it draws on the random module": (
        *(REPLAY, "", KUHN_POKER),
        *("import dataclass\n", "import dataclass\nfrom random import Random\nDICE = Random(0)\n"),
        *("_start_round(dealer=1", "_start_round(dealer=DICE.randrange(2)"),
    ),
    "the heuristic raises": (
        *(PARTS, "AttributeError", AUCTION),
        *(" if view.card_for_sale else 8", ""),
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_caught(fault, monkeypatch):
    monkeypatch.setattr(game_faults, "MOST_MOVES", 60)
    monkeypatch.setattr(check, "_SEEDS_TO_SHORTEN", 2)
    expected, reason, source, *edits = FAULTS[fault]
    with pytest.raises(GameCheckFailed) as caught:
        check_game(game_from(source, *edits))
    assert caught.value.check == expected, caught.value
    assert reason in str(caught.value)


@pytest.mark.slow
def test_it_says_what_each_announcement_and_private_event_reveals():
    lines = []
    check_game(game_from(AUCTION, "suits=[Suit.SPADES]", ""), games=15, report=lines.append)
    assert lines[:5] == [
        "Peeked reveals to the seats that it names:",
        "  in its card: the rank and suit of hidden cards",
        "  in the view's card_for_sale: the rank and suit of hidden cards",
        "BidsOpened reveals to everybody:",
        "  in its bids: hidden moves",
    ]


def test_a_game_that_wrongly_says_that_only_hands_are_private_is_caught():
    game = game_from(AUCTION, "view_type=", "only_hands_are_private=True, view_type=")
    with pytest.raises(GameCheckFailed, match="each viewer is sent its own view"):
        check_game(game)


def test_a_server_that_drops_private_view_fields_is_caught(monkeypatch):
    honest = logs.encoded_update
    monkeypatch.setattr(
        logs, "encoded_update", lambda it, _, *rest, **named: honest(it, None, *rest, **named)
    )
    with pytest.raises(GameCheckFailed, match="each viewer is sent its own view"):
        check_game(game_from(AUCTION))


@pytest.mark.slow
def test_a_server_that_sends_every_move_whole_is_caught(monkeypatch):
    honest = logs.encoded_events

    def leaky(position, viewer, described):
        whole, own = (honest(position, it, described) for it in (ALL_CARDS, viewer))
        return whole[:1] + own[1:]

    monkeypatch.setattr(logs, "encoded_events", leaky)
    with pytest.raises(GameCheckFailed, match=SECRECY):
        check_game(game_from(AUCTION))


@pytest.mark.slow
def test_a_failure_gives_the_shortest_playthrough_and_a_seed_that_repeats_it():
    lose_a_card = "self._deal(1, LOT, HAND_OF[buyer])", "self._codes_in(LOT).pop()"
    game = game_from(AUCTION, *lose_a_card, "max_seats=4", "max_seats=3")
    with pytest.raises(GameCheckFailed) as first:
        check_game(game)
    assert len(first.value.moves) == game.min_seats
    assert f"Seed {first.value.seed}, 2 seats" in str(first.value)
    assert f"   2. seat 1: {first.value.moves[1]}" in str(first.value)
    with pytest.raises(GameCheckFailed) as again:
        check_game(game, games=1, seed=first.value.seed)
    assert str(again.value) == str(first.value)


@pytest.mark.slow
@pytest.mark.parametrize(
    "example", [kuhn_poker, hearts, euchre, cheat, jump_in], ids=lambda it: it.GAME.id
)
def test_an_example_passes(example):
    assert check_game(example.GAME, games=1) > 0


@pytest.mark.slow
@pytest.mark.parametrize("game_id", GAME_IDS)
def test_a_built_in_game_passes_as_a_plug_in(game_id):
    """Under another id it has no arms of its own, and needs nothing else."""
    assert check_game(replace(get_game(game_id), id=f"{game_id}-plug-in"), games=1) > 0


def test_the_examples_are_short():
    assert len(KUHN_POKER.splitlines()) <= 100
    assert len(HEARTS.splitlines()) <= 300
    assert len(CHEAT.splitlines()) <= 300
