"""A tiny game for one player, or for two or three together."""

from dataclasses import dataclass

from cardhall.engine import (
    Chance,
    Game,
    Heuristic,
    Move,
    Notation,
    Options,
    Points,
    TableState,
    Takes,
)
from cardhall.engine.model import TableView
from cardhall.engine.places import HAND_OF, face_up
from cardhall.engine.playing_cards import Suit, playing_cards
from cardhall.engine.view_encoding import view_encoding

HAND_SIZE = 3
NOTATION = Notation(playing_cards(range(2, 11), [Suit.SPADES]), {"play": Takes.CARD})
LADDER, FALLEN = face_up("ladder"), face_up("fallen")


@dataclass
class ClimbView(TableView):
    height: int


class Climb(TableState):
    def __init__(self, seat_count: int, options: Options, chance: Chance) -> None:
        super().__init__(NOTATION, seat_count, chance)
        self.height = 0

    def _set_up(self):
        self._start_round(dealer=self.seat_count - 1, hand_size=HAND_SIZE)

    def _list_moves(self):
        return [Move("play", (card,)) for card in self.hand(self.turn)]

    def _make(self, move):
        (card,) = move.cards
        self._transfer([card], HAND_OF[self.turn], LADDER if card.rank > self.height else FALLEN)
        self.height = max(self.height, card.rank)
        self.turn = self._left_of(self.turn)
        if not self.hand(self.turn):
            steps = len(self.cards_in(LADDER))
            self._finish_together(steps, won=steps >= 2 * self.seat_count)

    def view(self, viewer):
        return ClimbView(*self._cards_seen_by(viewer), height=self.height)


def restore(state, view, events, cards):
    state.round, state.height = 1, view.height
    for event in events:
        cards.follow(event)


def smallest_step(move, view, options):
    step = NOTATION.cards[move.cards[0].code].rank - view.height
    return -step if step > 0 else -20


GAME = Game(
    id="climb",
    title="Climb",
    summary="Play your cards in turn. Each that is the highest so far is a step; make two each.",
    min_seats=1,
    max_seats=3,
    team_count=1,
    points=Points("steps", bounds=lambda seats, options: (0, HAND_SIZE * seats)),
    rules_version=1,
    notation=NOTATION,
    options_type=Options,
    state_type=Climb,
    view_type=ClimbView,
    heuristic=Heuristic(smallest_step),
    sampler=restore,
    encoding=view_encoding(NOTATION, scale=10),
)
