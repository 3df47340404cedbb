"""Euchre for two partnerships, with 24 cards."""

from collections.abc import Sequence
from dataclasses import dataclass

from cardhall.engine import (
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
from cardhall.engine.options import flag, number
from cardhall.engine.places import DECK, HAND_OF, face_down, face_up
from cardhall.engine.playing_cards import ACE, JACK, Suit, playing_cards
from cardhall.engine.style import counted
from cardhall.engine.trick_state import LAST_TRICK, PLAYED_BY, TrickState
from cardhall.engine.tricks import Ranking
from cardhall.engine.view_encoding import view_encoding

RULES = """Partners sit opposite each other. The first team to the target wins.
In turn, pass or order up the turned card: its suit is trump, and the dealer swaps a card for it.
If all four pass, each may name another suit instead. Whoever makes trump may play alone.
The highest trumps are the jack of trumps and then the other jack of its colour.
Follow suit if you can. The makers score 1 for three tricks, 2 for all five, or 4 for five alone.
If they take fewer than three, the other team scores 2."""

SEATS = range(4)
TEAMS = "Red team", "Blue team"
MOST_ROUNDS = 100  # Without stick_the_dealer, everybody could pass for ever.
CARDS = {card.code: card for card in playing_cards(range(9, ACE + 1))}
NOTATION = Notation(
    CARDS.values(),
    {
        "pass": Takes.NOTHING,
        "order_up": Takes.NOTHING,
        "name": MoveForm(choices=[suit.name.lower() for suit in Suit]),
        "discard": MoveForm(Takes.CARD, hides=["cards"]),
        "go_alone": Takes.NOTHING,
        "keep_partner": Takes.NOTHING,
        "play": Takes.CARD,
    },
)

PASS_OR_ORDER_UP = Move("pass"), Move("order_up")
PARTNER_OR_ALONE = Move("keep_partner"), Move("go_alone")
NAMING = {suit: Move("name", choice=suit.name.lower()) for suit in Suit}

TURNED_UP = face_up("turned up")
KITTY = face_down("kitty")


@dataclass(frozen=True)
class EuchreOptions(Options):
    target: int = number("The points that win the game.", default=10, low=1, high=21)
    stick_the_dealer: bool = flag("The dealer may not pass a second time.", default=True)


@dataclass
class EuchreView(TableView):
    dealer: SeatNumber
    trump: Suit | None
    maker: SeatNumber | None
    sits_out: SeatNumber | None
    suit_led: Suit | None
    tricks: BySeat[int]


@dataclass
class TrumpMade(Event):
    seat: SeatNumber
    suit: Suit


@dataclass
class TrickTaken(Event):
    seat: SeatNumber


def ranking_with(trump: Suit) -> Ranking:
    """The highest trumps are the bowers: the jack of trumps, and then the other of its colour."""
    right = next(card for card in CARDS.values() if card.rank == JACK and card.suit is trump)
    bowers = [card for card in CARDS.values() if card.rank == JACK and card.ink == right.ink]
    return Ranking(
        CARDS.values(),
        trump,
        suit_of=lambda card: trump if card in bowers else card.suit,
        rank_of=lambda card: ACE + 1 + (card is right) if card in bowers else card.rank,
    )


NO_TRUMP = Ranking(CARDS.values())
RANKINGS = {suit: ranking_with(suit) for suit in Suit}


class Euchre(TrickState):
    def __init__(self, seat_count: int, options: EuchreOptions, chance: Chance) -> None:
        super().__init__(NOTATION, seat_count, chance, NO_TRUMP)
        self.options = options

    def _set_up(self) -> None:
        self.dealer = (self.round - 1) % 4
        self._start_round(self.dealer, hand_size=5)
        self._deal(1, DECK, TURNED_UP)
        self._deal(3, DECK, KITTY)
        self.turned = self.cards_in(TURNED_UP)[0]
        self.trump: Suit | None = None
        self.maker: int | None = None
        self.sits_out = None
        self.is_playing = False
        self.tricks = [0, 0, 0, 0]

    def _list_moves(self) -> Sequence[Move]:
        if self.is_playing:
            return NOTATION.each("play", self._following() or self.hand(self.turn))
        if self.cards_in(TURNED_UP):
            return PASS_OR_ORDER_UP
        if self.trump is None:
            names = [move for suit, move in NAMING.items() if suit is not self.turned.suit]
            is_stuck = self.turn == self.dealer and self.options.stick_the_dealer
            return names if is_stuck else [Move("pass"), *names]
        if len(hand := self.hand(self.turn)) == 6:
            return NOTATION.each("discard", [it for it in hand if it.code != self.turned.code])
        return PARTNER_OR_ALONE

    def _make(self, move: Move) -> None:
        seat = self.turn
        match move.kind:
            case "play":
                if self._play_to_trick(move):
                    self._score_trick()
            case "pass":
                self._pass()
            case "order_up":
                self._make_trump(self.turned.suit)
                self._deal(1, TURNED_UP, HAND_OF[self.dealer])
                self.turn = self.dealer
            case "name":
                self._make_trump(Suit[move.choice.upper()])
            case "discard":
                assert self.maker is not None
                self._transfer(move.cards, HAND_OF[seat], KITTY)
                self.turn = self.maker
            case "keep_partner" | "go_alone":
                self.sits_out = (seat + 2) % 4 if move.kind == "go_alone" else None
                self.is_playing, self.turn = True, self._next_player(self.dealer)

    def _pass(self) -> None:
        seat, self.turn = self.turn, self._left_of(self.turn)
        if seat == self.dealer and self.cards_in(TURNED_UP):
            self._deal(1, TURNED_UP, KITTY)
        elif seat == self.dealer:
            self._end_round(0, 0, "Everybody passed twice, so nobody scores.")

    def _make_trump(self, suit: Suit) -> None:
        self.trump, self.ranking, self.maker = suit, RANKINGS[suit], self.turn
        self._emit(TrumpMade(self.turn, suit))

    def _score_trick(self) -> None:
        self.tricks[self.turn] += 1
        self._emit(TrickTaken(self.turn))
        if sum(self.tricks) == 5:
            self._score_tricks()

    def _score_tricks(self) -> None:
        assert self.maker is not None
        makers = self.maker % 2
        taken = sum(self.tricks[makers::2])
        facts = f"Seat {self.maker} made trump, and the {TEAMS[makers]} took {taken} of 5 tricks"
        if taken < 3:
            self._end_round(1 - makers, 2, f"{facts}: a euchre, worth 2 to the other team.")
        elif taken < 5:
            self._end_round(makers, 1, f"{facts}, worth 1.")
        elif self.sits_out is None:
            self._end_round(makers, 2, f"{facts}: a march, worth 2.")
        else:
            self._end_round(makers, 4, f"{facts}: a march made alone, worth 4.")

    def _end_round(self, team: int, points: int, summary: str) -> None:
        scores = [points if seat % 2 == team else 0 for seat in SEATS]
        self._score_round(scores, summary, [counted(it, "trick") for it in self.tricks])
        if max(self.scores) >= self.options.target or self.round == MOST_ROUNDS:
            self._finish(self.scores)
        else:
            self._set_up()

    def view(self, viewer: int | None) -> EuchreView:
        return EuchreView(
            *self._cards_seen_by(viewer),
            dealer=self.dealer,
            trump=self.trump,
            maker=self.maker,
            sits_out=self.sits_out,
            suit_led=self.suit_led,
            tricks=tuple(self.tricks),
        )


def describe(event: TrumpMade | TrickTaken, style: Style) -> str:
    if isinstance(event, TrumpMade):
        return f"{style.seat(event.seat)} makes {event.suit.name.lower()} trump."
    return f"{style.seat(event.seat)} takes the trick."


def goal(options: EuchreOptions) -> str:
    return f"Make trump and take three tricks of five. The first team to {options.target} wins."


def worth(move: Move, view: EuchreView, options: EuchreOptions) -> float:
    """Make trump with three of the suit. Win a trick cheaply, or else throw the weakest card."""
    lying = {pile.place: [CARDS[card.code] for card in pile.cards] for pile in view.piles}
    if move.kind in ("order_up", "name"):
        suit = Suit[move.choice.upper()] if move.choice else lying[TURNED_UP][0].suit
        return len(RANKINGS[suit].following([CARDS[it.code] for it in view.hand], suit)) - 2.5
    if not move.cards or view.trump is None:
        return -1 if move.kind == "go_alone" else 0
    card, ranking = CARDS[move.codes[0]], RANKINGS[view.trump]
    strength = ranking.power(card, card.suit)
    if move.kind == "play" and view.suit_led is None:
        return strength
    trick = [each for place in PLAYED_BY[:4] for each in lying.get(place, [])]
    wins = bool(trick) and ranking.winner([*trick, card], view.suit_led) == len(trick)
    return 100 * wins - strength


GAME = Game(
    id="euchre",
    title="Euchre",
    summary="Make trump with your partner and take three tricks of five.",
    min_seats=4,
    max_seats=4,
    rules_version=1,
    notation=NOTATION,
    options_type=EuchreOptions,
    state_type=Euchre,
    view_type=EuchreView,
    event_types=(TrumpMade, TrickTaken),
    team_count=2,
    rules=RULES,
    text=Text(describe, goal=goal, teams=TEAMS, ending=lambda *_: "The higher total wins."),
    heuristic=Heuristic(worth),
    encoding=view_encoding(NOTATION, [TURNED_UP, *PLAYED_BY[:4], LAST_TRICK], scale=10),
)
