"""A game that is nothing but the shapes of turn which the built-in games lack."""

from enum import Enum, auto
from typing import Final

from cardhall.engine import Chance, Game, Move, MoveForm, Notation, Options, TableState, Takes
from cardhall.engine.playing_cards import PlayingCard, Suit, playing_cards

RULES: Final = """Three times over: seat 0 bids, all choose a side at once, and then the other seats
and seat 0 have two chances to claim, of which the second is a short race. The game is drawn."""

_ROUNDS: Final = 3
_ASKED: Final = (2, 1, 0)  # The bot is last, so that `seat_to_act` does not name it.
_UNHURRIED_SECONDS: Final = 600
_RACE_SECONDS: Final = 0.5

NOTATION: Final = Notation(
    playing_cards([2, 3, 4], [Suit.SPADES]),
    {
        "bid": MoveForm(sizes=[]),
        **dict.fromkeys(["heads", "tails", "pass", "claim"], Takes.NOTHING),
    },
)


class Step(Enum):
    BID = auto()
    CHOOSE = auto()
    REACT = auto()
    RACE = auto()


class Drill(TableState[PlayingCard]):
    def __init__(self, seat_count: int, options: Options, chance: Chance) -> None:
        super().__init__(NOTATION, seat_count, chance)
        self.step = Step.BID
        self.rounds_left = _ROUNDS

    def _set_up(self) -> None:
        self._start_round(dealer=2, hand_size=1)

    def _list_moves(self) -> list[Move]:
        if self.step is Step.BID:
            return [NOTATION.between("bid", 4, 20_000)]
        if self.step is Step.CHOOSE:
            return [Move("heads"), Move("tails")]
        # A built-in bot would win every race before seat 0 had heard of it.
        return [] if self.step is Step.RACE and self.turn != 0 else [Move("claim")]

    def _make(self, move: Move) -> None:
        self.step = Step.CHOOSE
        self._ask_at_once(_ASKED)

    def _make_answers(self, answers: dict[int, Move]) -> None:
        if self.step is Step.CHOOSE:
            self.step = Step.REACT
            self._offer_reaction(_ASKED, Move("pass"), first_wins=False, seconds=_UNHURRIED_SECONDS)
        elif self.step is Step.REACT:
            self.step = Step.RACE
            self._offer_reaction(_ASKED, Move("pass"), first_wins=True, seconds=_RACE_SECONDS)
        else:
            self.step, self.rounds_left = Step.BID, self.rounds_left - 1
            if not self.rounds_left:
                self._finish([0] * self.seat_count)


DRILL: Final = Game(
    id="drill",
    title="Drill",
    summary="One of each shape of turn, for checking a bot.",
    min_seats=3,
    max_seats=3,
    rules_version=1,
    notation=NOTATION,
    options_type=Options,
    state_type=Drill,
    rules=RULES,
)
