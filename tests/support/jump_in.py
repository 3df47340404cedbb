"""A short game with seats that act at once, and a reaction that only some hands can make."""

from contextlib import contextmanager
from dataclasses import dataclass

from cardhall.engine import Game, Heuristic, Move, Notation, Options, TableState, Takes
from cardhall.engine.options import flag
from cardhall.engine.places import DISCARD_PILE, HAND_OF
from cardhall.engine.playing_cards import playing_cards
from cardhall.engine.registry import register_game, unregister_game
from cardhall.engine.view_encoding import view_encoding

CARDS = playing_cards(range(2, 8))
NOTATION = Notation(
    CARDS, {"discard": Takes.CARD, "play": Takes.CARD, "jump": Takes.CARD, "wait": Takes.NOTHING}
)


@dataclass(frozen=True)
class JumpInOptions(Options):
    race: bool = flag("The first jump wins. Otherwise the highest suit does.", default=True)


class JumpIn(TableState):
    """All discard at once. Then they play in turn, and anybody may jump in with the same rank."""

    def __init__(self, seat_count, options, chance):
        super().__init__(NOTATION, seat_count, chance)
        self.options, self.kind = options, "discard"

    def _set_up(self):
        self._start_round(dealer=self.seat_count - 1, hand_size=6)
        self._ask_at_once(range(self.seat_count))

    def _list_moves(self):
        cards = self.hand(self.turn)
        if self.kind == "jump":
            cards = [it for it in cards if it.rank == self.cards_in(DISCARD_PILE)[-1].rank]
        return NOTATION.each(self.kind, cards)

    def _make(self, move):
        self._shed(self.turn, move)
        self.kind, self.turn = "jump", self._left_of(self.turn)
        order = [(self.turn + step) % self.seat_count for step in range(self.seat_count)]
        self._offer_reaction(order, Move("wait"), first_wins=self.options.race, seconds=4)

    def _make_answers(self, answers):
        if self.kind == "jump":
            answers = dict(sorted(answers.items(), key=lambda it: it[1].codes)[-1:])
        self.kind = "play"
        for seat, move in answers.items():
            self._shed(seat, move)

    def _shed(self, seat, move):
        self._transfer(move.cards, HAND_OF[seat], DISCARD_PILE)
        if not self.hand(seat):
            self._finish([len(hand) for hand in self.hands], lowest_wins=True)


GAME = Game(
    id="jump-in",
    title="Jump In",
    summary="Shed your cards, in turn or out of it.",
    min_seats=2,
    max_seats=4,
    rules_version=1,
    notation=NOTATION,
    options_type=JumpInOptions,
    state_type=JumpIn,
    opens_cards=True,
    heuristic=Heuristic(lambda move, view, options: len(move.cards)),
    encoding=view_encoding(NOTATION, [DISCARD_PILE], scale=6),
)


@contextmanager
def registered():
    register_game(GAME)
    try:
        yield
    finally:
        unregister_game(GAME.id)
