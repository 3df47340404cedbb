"""Kuhn poker: three cards, two players and one round of betting."""

from dataclasses import dataclass

from cardhall.engine import Chance, Event, Game, Move, Notation, Options, Points, TableState, Takes
from cardhall.engine.model import BySeat, TableView
from cardhall.engine.places import HAND_OF, SHOWN_BY
from cardhall.engine.playing_cards import JACK, KING, QUEEN, PlayingCard, Suit, playing_cards
from cardhall.engine.tracking import CardTracker
from cardhall.engine.view_encoding import view_encoding

RULES = """Each player puts one chip in the pot and is dealt a jack, a queen or a king.
In turn, check or bet one more chip. Facing a bet, call or fold.
Unless somebody folds, the higher card takes the pot."""

NOTATION = Notation(
    playing_cards([JACK, QUEEN, KING], [Suit.SPADES]),
    dict.fromkeys(["check", "bet", "fold", "call"], Takes.NOTHING),
)


@dataclass
class KuhnView(TableView):
    chips_in_pot: BySeat[int]


class KuhnPoker(TableState[PlayingCard]):
    def __init__(self, seat_count: int, options: Options, chance: Chance) -> None:
        super().__init__(NOTATION, seat_count, chance)
        self.chips = [1, 1]

    def _set_up(self) -> None:
        self._start_round(dealer=1, hand_size=1)

    def _list_moves(self) -> list[Move]:
        facing_a_bet = self.chips[0] != self.chips[1]
        return [Move("fold"), Move("call")] if facing_a_bet else [Move("check"), Move("bet")]

    def _make(self, move: Move) -> None:
        seat, other = self.turn, 1 - self.turn
        if move.kind in ("bet", "call"):
            self.chips[seat] += 1
        if move.kind == "fold":
            self._pay(winner=other)
        elif move.kind == "call" or (move.kind == "check" and seat == 1):
            self._show_down()
        else:
            self.turn = other

    def _show_down(self) -> None:
        ranks = [self.hand(seat)[0].rank for seat in (0, 1)]
        for seat in (0, 1):
            self._transfer(self.hand(seat), HAND_OF[seat], SHOWN_BY[seat])
        self._pay(winner=ranks.index(max(ranks)))

    def _pay(self, winner: int) -> None:
        won = self.chips[1 - winner]
        self._finish([won if seat == winner else -won for seat in (0, 1)])

    def view(self, viewer: int | None) -> KuhnView:
        return KuhnView(*self._cards_seen_by(viewer), chips_in_pot=tuple(self.chips))


def restore(state: KuhnPoker, view: KuhnView, events: list[Event], cards: CardTracker) -> None:
    """The sampler: it sets all of a blank state but the cards, which the tracker deals."""
    state.round, state.chips = 1, list(view.chips_in_pot)
    for event in events:
        cards.follow(event)


GAME = Game(
    id="kuhn-poker",
    title="Kuhn poker",
    summary="Bet on one card of three; the higher card takes the pot.",
    min_seats=2,
    max_seats=2,
    rules_version=1,
    notation=NOTATION,
    options_type=Options,
    state_type=KuhnPoker,
    view_type=KuhnView,
    points=Points("chips", bounds=lambda seats, options: (-2, 2)),
    rules=RULES,
    sampler=restore,
    encoding=view_encoding(NOTATION, scale=2),
)
