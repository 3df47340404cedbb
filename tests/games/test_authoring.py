"""What an author uses while writing a game: stacked decks, encodings and the manual's examples."""

import pickle
import sys
from dataclasses import dataclass, make_dataclass
from typing import Literal

import pytest

from cardhall import rl, v1
from cardhall.bots import get_bot, play_game, random
from cardhall.engine import GAME_IDS, BadGame, CardsMoved, MalformedMove, new_game
from cardhall.engine.features import Features
from cardhall.engine.model import BySeat, SeatNumber, SeatView, TableView
from cardhall.engine.places import DECK
from cardhall.engine.playing_cards import PlayingCard, Suit
from cardhall.engine.view_encoding import view_encoding
from cardhall.match import referee
from cardhall.match.position import PLAYER, Position
from cardhall.match.setup import new_header
from cardhall.testing import check_game, stacked_game
from example_games import hearts, kuhn_poker
from tests.games.sources import AUCTION, ROOT, blocks, game_from

PAGE = (ROOT / "docs/a-second-game.md").read_text(encoding="utf-8")
PROSPECTORS = "\n\n".join(blocks("python", PAGE))


def test_the_second_game_of_the_manual(installed):
    game = installed(game_from(PROSPECTORS))
    sys.modules[game.state_type.__module__].test_doubting_a_true_claim_loses()
    check_game(game, games=3)
    played = play_game(game, game.resolve_options({}), 1, [get_bot("search:30"), random])
    assert sorted(played.result.scores) == [-1, 0]
    env = rl.env(game.id, 2)
    env.reset(seed=1)
    assert env.last()[0]["action_mask"].tolist() == [1] * 24 + [0]


@pytest.mark.parametrize("game_id", GAME_IDS)
def test_any_game_deals_the_stack_first(game_id):
    state, events = new_game(game_id, 2, seed=3), []
    top = tuple(state.notation.cards[code] for code in state.deck()[:9:3])
    stacked = stacked_game(game_id, 2, deck=" ".join(it.name for it in top), events=events)
    moved = [it for it in events if isinstance(it, CardsMoved) and it.source == DECK]
    assert tuple(card for event in moved for card in event.cards)[:3] == top
    assert sorted(card.code for pile in stacked.piles() for card in pile.cards) == sorted(
        card.code for pile in state.piles() for card in pile.cards
    )


def test_each_deal_can_be_stacked_and_copies_meet_the_same():
    suits = [" ".join(it.name for it in hearts.CARDS if it.suit is suit) for suit in Suit]
    first = stacked_game(hearts.GAME, 4, deck=[suits[0], suits[3]], passing="nowhere")
    assert " ".join(card.name for card in first.hand(0)) == suits[0]
    for state in (first.clone(), pickle.loads(pickle.dumps(first)), first):
        while state.round == 1:
            state.apply(state.legal_moves()[0])
        assert " ".join(card.name for card in state.hand(0)) == suits[3]


def test_what_is_not_chosen_comes_from_the_seed():
    assert stacked_game("joker-poker", 2, seed=5).view(0) == new_game(
        "joker-poker", 2, seed=5
    ).view(0)
    state, rolls = stacked_game("joker-poker", 2, rolls=[6, 1, 4]), {}
    while state.round < 5:
        rolls[state.round] = state.view(0).roll
        state.apply(state.legal_moves()[-1])
    assert list(rolls.values())[:3] == [6, 1, 4]


@pytest.mark.parametrize(
    ("chosen", "error", "words"),
    [
        ({"deck": "as zz"}, MalformedMove, "'zz' is not a card"),
        ({"deck": "as 2s as"}, ValueError, "has 2 of A♠, but the deck has 1"),
        ({"rolls": [7]}, ValueError, "from 1 to 6, so it cannot be 7"),
        ({"rolls": [1.5]}, TypeError, "a roll must be a whole number"),
    ],
)
def test_a_stack_that_cannot_be_is_refused(chosen, error, words):
    with pytest.raises(error, match=words):
        stacked_game("joker-poker", 2, **chosen)


def test_a_game_that_never_shuffles_cannot_be_stacked():
    game = game_from(AUCTION, "self._start_round(dealer=self.seat_count - 1, hand_size=0)", "pass")
    with pytest.raises(ValueError, match="does not shuffle its whole deck"):
        stacked_game(game, 2, deck="as")


@dataclass
class Contract:
    strain: Literal["suit", "no trump"]
    score: int
    declarer: SeatNumber
    doubled_by: BySeat[bool]


@dataclass
class Stake:
    chips: int
    card: PlayingCard | None


@dataclass
class Chain:
    rest: "Chain | None"


def encoded(**fields):
    """The table's numbers and each seat's own, for a view with these (annotation, value) pairs."""
    kind = make_dataclass("Own", [(name, it[0]) for name, it in fields.items()], bases=(TableView,))
    view = kind((), (SeatView(0, 0),) * 2, (), *[it[1] for it in fields.values()])
    encoding, rows = view_encoding(kuhn_poker.NOTATION, scale=4), []
    for seat in (None, 0, 1):
        out = Features(20)
        encoding.table(view, out) if seat is None else encoding.seat(view, seat, out)
        rows.append(list(memoryview(out.buffer).cast("f"))[0 if seat is None else 2 : out.written])
    return rows


def test_a_text_from_a_fixed_set_is_encoded_as_flags():
    stage = Literal["bid", "play", "score"]
    assert encoded(now=(stage, "play"), next=(stage | None, None))[0] == [0, 1, 0, 0, 0, 0]
    assert encoded(past=(tuple[stage, ...], ("score", "bid")))[0] == [1, 0, 1]
    assert encoded(at=(BySeat[stage], ("bid", "score"))) == [[], [1, 0, 0], [0, 0, 1]]
    with pytest.raises(BadGame, match=r"now is one of .*, not 'deal'"):
        encoded(now=(stage, "deal"))


def test_a_nested_dataclass_is_encoded_field_by_field():
    contract, king = Contract("no trump", 2, 1, (True, False)), kuhn_poker.NOTATION.card("ks")
    assert encoded(contract=(Contract, contract)) == [[0, 1, 0.5], [0, 1], [1, 0]]
    assert encoded(contract=(Contract | None, contract)) == [[1, 0, 1, 0.5], [0, 1], [1, 0]]
    assert encoded(contract=(Contract | None, None)) == [[0] * 4, [0, 0], [0, 0]]
    stakes = BySeat[Stake], (Stake(1, None), Stake(4, king))
    assert encoded(stakes=stakes) == [[], [0.25, 0, 0, 0], [1, 0, 0, 1]]


@pytest.mark.parametrize(
    ("annotation", "words"),
    [
        (str, "field; make it a Literal"),
        (tuple[int, ...], "field; write"),
        (tuple[Stake, ...], "field; write"),
        (BySeat[Contract], "field.doubled_by; write"),
        (Chain, "field.rest.rest; write"),
    ],
)
def test_a_field_that_has_no_fixed_size_is_refused_by_name(annotation, words):
    with pytest.raises(BadGame, match=f"cannot encode {words}"):
        encoded(field=(annotation, None))


def test_a_literal_in_a_view_is_sent_as_text(installed):
    stage = '    stage: Literal["open", "sold"] = "open"\n'
    last = "    card_for_sale: PlayingCard | None\n"
    imports = "import dataclass\n", "import dataclass\nfrom typing import Literal\n"
    check_game(installed(game_from(AUCTION, last, last + stage, *imports)), games=1)


@pytest.mark.parametrize(("format_version", "chips"), [(3, (7, 10)), (2, (10, 10))])
def test_a_match_shares_a_list_as_play_in_process_does_unless_its_log_is_older(
    installed, format_version, chips
):
    shared = "self.chips = [CHIPS]", "self.chips = self.purses = [CHIPS]"
    game = installed(game_from(AUCTION, *shared, "self.chips[buyer] -=", "self.purses[buyer] -="))
    header = new_header(game.id, 2, v1.GameOptions(), v1.Timing(), 0)
    header.format_version = format_version
    position = referee.start(referee.join(referee.join(Position.opening(header), 0, 0), 0, 1), 0)
    for seat, bid in enumerate([3, 1]):
        position = referee.move(position, 0, seat, bid, PLAYER)
    assert position.state.view(0).chips == chips
