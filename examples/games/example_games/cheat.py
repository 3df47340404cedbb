"""Cheat, or I Doubt It: a game of bluff, in which anybody may challenge out of turn."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from cardhall.engine import (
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
    TableState,
    Takes,
    Text,
)
from cardhall.engine.model import SeatNumber, TableView
from cardhall.engine.options import choice, number
from cardhall.engine.places import DECK, HAND_OF, face_down, face_up, private
from cardhall.engine.playing_cards import PlayingCard, playing_cards
from cardhall.engine.style import counted
from cardhall.engine.view_encoding import view_encoding

RULES = """Every card is dealt. The first player to be rid of theirs wins.
In your turn, lay one to four cards face down, one by one, and announce them as the rank now due.
Aces are due first, then twos, and so on to kings and round again. You may lie, and often must.
Anybody else may then challenge, and the cards are turned over.
If any is of another rank, you take the whole pile. If none is, the challenger takes it.
Either way, the next player lays the next rank. Your last cards win only if they stand.
If nobody has won when the turns run out, fewest cards wins."""

MOST_LAID = 4
CARDS = playing_cards()
NOTATION = Notation(
    CARDS,
    {
        "lay": MoveForm(Takes.CARD, hides=["cards"]),
        "announce": Takes.NOTHING,
        "challenge": Takes.NOTHING,
        "believe": Takes.NOTHING,
    },
)
ANNOUNCE, CHALLENGE, BELIEVE = Move("announce"), Move("challenge"), Move("believe")
RankName = Literal["A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K"]
RANKS: tuple[RankName, ...] = get_args(RankName)  # In the order in which they fall due.

LAID = [private("laid cards", seat) for seat in range(8)]
PILE = face_down("pile")
TURNED_OVER = face_up("turned over")


@dataclass(frozen=True)
class CheatOptions(Options):
    challenger: str = choice(
        "Of several who challenge, the nearest to the player's left or the first to speak.",
        "nearest",
        "first",
    )
    turns: int = number("The game ends after this many turns.", default=100, low=1, high=1000)


@dataclass
class CheatView(TableView):
    player: SeatNumber
    rank_due: RankName
    announced: bool
    turns_left: int


@dataclass
class Announced(Event):
    seat: SeatNumber
    count: int
    rank: RankName


@dataclass
class Challenged(Event):
    seat: SeatNumber
    was_a_lie: bool
    taker: SeatNumber
    cards_taken: int


class Cheat(TableState[PlayingCard]):
    def __init__(self, seat_count: int, options: CheatOptions, chance: Chance) -> None:
        super().__init__(NOTATION, seat_count, chance)
        self.options = options
        self.turns_taken = 0
        self.announced = False

    @property
    def player(self) -> int:
        return self.turns_taken % self.seat_count

    @property
    def rank_due(self) -> RankName:
        return RANKS[self.turns_taken % len(RANKS)]

    def _set_up(self) -> None:
        self._start_round(dealer=self.seat_count - 1, hand_size=len(CARDS) // self.seat_count)
        for seat in range(len(CARDS) % self.seat_count):
            self._deal(1, DECK, HAND_OF[seat])

    def _list_moves(self) -> Sequence[Move]:
        if self.announced:
            return [CHALLENGE]
        lays = NOTATION.each("lay", self.hand(self.turn))
        return [ANNOUNCE, *lays] if self.cards_in(LAID[self.turn]) else lays

    def _why_not(self, move: Move) -> str:
        if self.announced:
            return "you may only challenge or believe"
        return "you must lay a card, and then announce it or lay more"

    def _make(self, move: Move) -> None:
        seat = self.turn
        if move.kind == "lay":
            self._transfer(move.cards, HAND_OF[seat], LAID[seat])
        count = len(self.cards_in(LAID[seat]))
        if move == ANNOUNCE or count == MOST_LAID or not self.hand(seat):
            self.announced = True
            self._emit(Announced(seat, count, self.rank_due))
            others = [(seat + step) % self.seat_count for step in range(1, self.seat_count)]
            self._offer_reaction(others, BELIEVE, first_wins=self.options.challenger == "first")

    def _make_answers(self, answers: dict[int, Move]) -> None:
        if answers:
            self._turn_over(challenger=next(iter(answers)))
        else:
            self._gather([LAID[self.player]], PILE)
        has_won = not self.hand(self.player)
        self.announced = False
        self.turns_taken += 1
        self.turn = self.player
        if has_won or self.turns_taken == self.options.turns:
            self._finish([len(hand) for hand in self.hands], lowest_wins=True)

    def _turn_over(self, challenger: int) -> None:
        laid = self.cards_in(LAID[self.player])
        self._gather([LAID[self.player]], TURNED_OVER)
        was_a_lie = any(rank_of(card) != self.rank_due for card in laid)
        taker = self.player if was_a_lie else challenger
        self._emit(Challenged(challenger, was_a_lie, taker, len(laid + self.cards_in(PILE))))
        self._gather([TURNED_OVER, PILE], HAND_OF[taker])

    def view(self, viewer: int | None) -> CheatView:
        return CheatView(
            *self._cards_seen_by(viewer),
            player=self.player,
            rank_due=self.rank_due,
            announced=self.announced,
            turns_left=self.options.turns - self.turns_taken,
        )


def rank_of(card: Card) -> str:
    return card.name[:-1]


def describe(event: Announced | Challenged, style: Style) -> str:
    if isinstance(event, Announced):
        cards = counted(event.count, "card")
        return f"{style.seat(event.seat)} announces {cards} of rank {event.rank}."
    verdict = "It was a lie" if event.was_a_lie else "It was true"
    return f"{verdict}: {style.seat(event.taker)} takes {counted(event.cards_taken, 'card')}."


def worth(move: Move, view: CheatView, options: CheatOptions) -> float:
    """Tell the truth if possible, and challenge a certain lie or a winning play."""
    laid = sum(pile.size for pile in view.piles if pile.place == LAID[view.player])
    if move == CHALLENGE:
        held = sum(rank_of(card) == view.rank_due for card in view.hand)
        return 1 if held + laid > MOST_LAID or view.seats[view.player].hand_size == 0 else -1
    if move.kind != "lay":
        return 0
    # A lie sheds the card whose rank will be the last to come round to this seat.
    due = RANKS.index(view.rank_due)
    coming: list[str] = [
        RANKS[(due + turn * len(view.seats)) % len(RANKS)] for turn in range(len(RANKS))
    ]
    wait = coming.index(rank_of(move.cards[0]))
    return 1 if wait == 0 else wait - len(RANKS)


GAME = Game(
    id="cheat",
    title="Cheat",
    summary="Shed your cards face down, lie about them, and catch the others lying.",
    min_seats=3,
    max_seats=len(LAID),
    rules_version=1,
    notation=NOTATION,
    options_type=CheatOptions,
    state_type=Cheat,
    view_type=CheatView,
    event_types=(Announced, Challenged),
    rules=RULES,
    text=Text(describe, goal=lambda options: "Be the first to be rid of your cards."),
    heuristic=Heuristic(worth, standings=lambda view: [-seat.hand_size for seat in view.seats]),
    encoding=view_encoding(NOTATION, LAID, scale=100),
)
