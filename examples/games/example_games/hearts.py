"""Hearts for four, with passing and shooting the moon."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum

from cardhall.engine import (
    Announcement,
    Card,
    Chance,
    Event,
    Game,
    Heuristic,
    Move,
    MoveForm,
    Notation,
    Options,
    Style,
    Takes,
    Text,
)
from cardhall.engine.model import BySeat, SeatNumber, TableView
from cardhall.engine.moves import moves_of_any
from cardhall.engine.options import choice, flag, number
from cardhall.engine.places import HAND_OF, private
from cardhall.engine.playing_cards import PlayingCard, Suit, playing_cards
from cardhall.engine.style import counted
from cardhall.engine.trick_state import LAST_TRICK, PLAYED_BY, TrickState
from cardhall.engine.tricks import Ranking
from cardhall.engine.view_encoding import view_encoding

RULES = """Each heart that you take costs 1 point, and the queen of spades 13. Fewest points wins.
All first pass three cards: left, then right, then across, and in every fourth round not at all.
The two of clubs leads. Follow suit if you can. The highest card of the suit led takes the trick.
No points may be thrown on the first trick, and no heart led until a point has been played.
Take all 26 points, and everybody else scores them instead."""

SEATS = range(4)
ALL_POINTS = 26
CARDS = playing_cards()
NOTATION = Notation(CARDS, {"pass": MoveForm(Takes.CARDS, hides=["cards"]), "play": Takes.CARD})
RANKING = Ranking(CARDS)
TWO_OF_CLUBS, QUEEN_OF_SPADES = NOTATION.card("2♣"), NOTATION.card("Q♠")
POINTS = [13 if card is QUEEN_OF_SPADES else int(card.suit is Suit.HEARTS) for card in CARDS]

SET_ASIDE = [private("to pass", seat) for seat in SEATS]


class Direction(IntEnum):
    """How many seats to the left the cards go."""

    NOWHERE = 0
    LEFT = 1
    ACROSS = 2
    RIGHT = 3


ROTATION = [Direction.LEFT, Direction.RIGHT, Direction.ACROSS, Direction.NOWHERE]


@dataclass(frozen=True)
class HeartsOptions(Options):
    target: int = number("The game ends when a total reaches this.", default=100, low=1, high=200)
    passing: str = choice(
        "Where cards are passed.", "rotating", "left", "right", "across", "nowhere"
    )
    queen_breaks_hearts: bool = flag("Hearts may be led once the queen is out.", default=True)


@dataclass
class HeartsView(TableView):
    passing: Direction | None  # Until the cards have changed hands.
    you_passed: tuple[PlayingCard, ...]
    suit_led: Suit | None
    hearts_broken: bool
    points_taken: BySeat[int]


@dataclass
class HoldsTheLead(Announcement):
    """Everybody learns who has the two of clubs."""

    seat: SeatNumber


@dataclass
class TrickTaken(Event):
    seat: SeatNumber
    points: int


class Hearts(TrickState):
    def __init__(self, seat_count: int, options: HeartsOptions, chance: Chance) -> None:
        super().__init__(NOTATION, seat_count, chance, RANKING)
        self.options = options

    def _set_up(self) -> None:
        self._start_round(dealer=(self.round - 1) % 4, hand_size=13)
        self.points = [0, 0, 0, 0]
        self.passed: list[tuple[PlayingCard, ...]] = [(), (), (), ()]
        self.hearts_broken = False
        self.passing: Direction | None = ROTATION[(self.round - 1) % 4]
        if self.options.passing != "rotating":
            self.passing = Direction[self.options.passing.upper()]
        if self.passing is Direction.NOWHERE:
            self._start_play()
        else:
            self._ask_for_passes()

    def _ask_for_passes(self) -> None:
        self._ask_at_once([(self.turn + step) % 4 for step in SEATS])

    def _list_moves(self) -> Sequence[Move]:
        if self.passing:
            return moves_of_any("pass", self.hand(self.turn), 3)
        return NOTATION.each("play", self._following() or self._free_choice())

    def _free_choice(self) -> Sequence[Card]:
        """What a seat may play when it leads, or cannot follow suit."""
        hand = self.hand(self.turn)
        if len(hand) == 13:
            if self.suit_led is None:
                return [TWO_OF_CLUBS]
            return [card for card in hand if not POINTS[card.code]] or hand
        if self.suit_led or self.hearts_broken:
            return hand
        return RANKING.without(hand, Suit.HEARTS) or hand

    def _why_not(self, move: Move) -> str:
        if self.passing:
            return "you must pass three cards"
        return f"you must play one of {' '.join(it.cards[0].name for it in self.legal_moves())}"

    def _make(self, move: Move) -> None:
        if not self.hearts_broken and POINTS[move.codes[0]]:
            is_a_heart = move.cards[0] != QUEEN_OF_SPADES
            self.hearts_broken = is_a_heart or self.options.queen_breaks_hearts
        if trick := self._play_to_trick(move):
            self._score_trick(trick)

    def _make_answers(self, answers: dict[int, Move]) -> None:
        for seat, move in answers.items():
            self._transfer(move.cards, HAND_OF[seat], SET_ASIDE[seat])
            self.passed[seat] = self.cards_in(SET_ASIDE[seat])
        if self.passing and all(self.passed):
            for seat in SEATS:
                self._gather([SET_ASIDE[seat]], HAND_OF[(seat + self.passing) % 4])
            self._start_play()

    def _start_play(self) -> None:
        self.passing = None
        # A hand is sorted, and the two of clubs is the lowest card.
        self.turn = next(seat for seat in SEATS if self.hand(seat)[0] == TWO_OF_CLUBS)
        self._emit(HoldsTheLead(self.turn))

    def _score_trick(self, trick: Sequence[Card]) -> None:
        points = 0
        for card in trick:
            points += POINTS[card.code]
        self.points[self.turn] += points
        self._emit(TrickTaken(self.turn, points))
        if not self.hand(self.turn):
            self._end_round()

    def _end_round(self) -> None:
        scores, summary = self.points, "Each heart costs 1 point, and the queen of spades 13."
        if ALL_POINTS in self.points:
            scores = [ALL_POINTS - it for it in self.points]
            summary = f"Seat {scores.index(0)} shoots the moon, so all 26 points go to the others."
        self._score_round(scores, summary, [f"took {counted(it, 'point')}" for it in self.points])
        if max(self.scores) >= self.options.target:
            self._finish(self.scores, lowest_wins=True)
        else:
            self._set_up()

    def view(self, viewer: int | None) -> HeartsView:
        return HeartsView(
            *self._cards_seen_by(viewer),
            passing=self.passing,
            you_passed=() if viewer is None or self.passing else self.passed[viewer],
            suit_led=self.suit_led,
            hearts_broken=self.hearts_broken,
            points_taken=tuple(self.points),
        )


class HeartsVersion1(Hearts):
    """The seats passed one after another. It stays so that its matches replay."""

    def _ask_for_passes(self) -> None:
        pass

    def _make(self, move: Move) -> None:
        if self.passing:
            seat, self.turn = self.turn, self._left_of(self.turn)
            self._make_answers({seat: move})
        else:
            super()._make(move)


def describe(event: HoldsTheLead | TrickTaken, style: Style) -> str:
    if isinstance(event, HoldsTheLead):
        return f"{style.seat(event.seat)} has the two of clubs."
    return f"{style.seat(event.seat)} takes the trick, with {counted(event.points, 'point')}."


def goal(options: HeartsOptions) -> str:
    return f"Avoid hearts and the Q♠. When a total reaches {options.target}, the lowest wins."


def worth(move: Move, view: HeartsView, options: HeartsOptions) -> float:
    """Pass and throw away the most dangerous cards. Otherwise play the highest card that loses."""
    cards = [CARDS[code] for code in move.codes]
    card = cards[0]
    if view.passing or view.suit_led not in (None, card.suit):
        return sum(each.rank + POINTS[each.code] for each in cards)
    trick = [CARDS[it.code] for pile in view.piles if pile.place in PLAYED_BY for it in pile.cards]
    loses = any(each.suit is card.suit and each.rank > card.rank for each in trick)
    return (card.rank + POINTS[card.code]) * (1 if loses else -1)


GAME = Game(
    id="hearts",
    title="Hearts",
    summary="Avoid taking hearts and the queen of spades; the lowest total wins.",
    min_seats=4,
    max_seats=4,
    rules_version=2,
    notation=NOTATION,
    options_type=HeartsOptions,
    state_type=Hearts,
    view_type=HeartsView,
    event_types=(HoldsTheLead, TrickTaken),
    rules=RULES,
    text=Text(describe, goal=goal, ending=lambda *_: "A total has reached the target."),
    heuristic=Heuristic(worth),
    encoding=view_encoding(NOTATION, [*PLAYED_BY[:4], LAST_TRICK], scale=100),
)
VERSIONS = (replace(GAME, rules_version=1, state_type=HeartsVersion1), GAME)
