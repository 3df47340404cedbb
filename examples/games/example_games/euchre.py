"""Euchre for two partnerships, with 24 cards."""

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
    TableState,
    Takes,
    Text,
)
from cardhall.engine.model import BySeat, SeatNumber, TableView
from cardhall.engine.options import flag, number
from cardhall.engine.places import DECK, HAND_OF, face_down, face_up
from cardhall.engine.playing_cards import ACE, JACK, PlayingCard, Suit, playing_cards
from cardhall.engine.view_encoding import view_encoding

RULES = """Partners sit opposite each other. The first team to the target wins.
In turn, pass or order up the turned card: its suit is trump, and the dealer swaps a card for it.
If all four pass, each may name another suit instead. Whoever makes trump may play alone.
The highest trumps are the jack of trumps and then the other jack of its colour.
Follow suit if you can. The makers score 1 for three tricks, 2 for all five, or 4 for five alone.
If they take fewer than three, the other team scores 2."""

SEATS = range(4)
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

TURNED_UP = face_up("turned up")
KITTY = face_down("kitty")
PLAYED = [face_up("trick", seat) for seat in SEATS]
LAST_TRICK = face_up("last trick")
EARLIER_TRICKS = face_down("earlier tricks")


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


def suit_of(card: PlayingCard, trump: Suit | None) -> Suit:
    """The other jack of trump's colour is a trump."""
    same_colour = ({Suit.CLUBS, Suit.SPADES}, {Suit.DIAMONDS, Suit.HEARTS})
    return trump if trump and card.rank == JACK and {card.suit, trump} in same_colour else card.suit


def power_of(card: PlayingCard, trump: Suit | None, led: Suit | None) -> int:
    """The greatest takes the trick."""
    if suit_of(card, trump) is not trump:
        return card.rank if card.suit is led else 0
    return 40 + (card.suit is trump) if card.rank == JACK else 20 + card.rank


class Euchre(TableState[PlayingCard]):
    def __init__(self, seat_count: int, options: EuchreOptions, chance: Chance) -> None:
        super().__init__(NOTATION, seat_count, chance)
        self.options = options

    def _set_up(self) -> None:
        self.dealer = (self.round - 1) % 4
        self._start_round(self.dealer, hand_size=5)
        self._deal(1, DECK, TURNED_UP)
        self._deal(3, DECK, KITTY)
        self.turned = self.cards_in(TURNED_UP)[0]
        self.trump: Suit | None = None
        self.maker: int | None = None
        self.sits_out: int | None = None
        self.suit_led: Suit | None = None
        self.is_playing = False
        self.tricks = [0, 0, 0, 0]

    def _list_moves(self) -> list[Move]:
        hand = self.hand(self.turn)
        if self.cards_in(TURNED_UP):
            return [Move("pass"), Move("order_up")]
        if self.trump is None:
            names = [Move("name", choice=it.name.lower()) for it in Suit if it != self.turned.suit]
            is_stuck = self.turn == self.dealer and self.options.stick_the_dealer
            return names if is_stuck else [Move("pass"), *names]
        if len(hand) == 6:
            return [Move("discard", [card]) for card in hand if card != self.turned]
        if not self.is_playing:
            return [Move("keep_partner"), Move("go_alone")]
        following = [card for card in hand if suit_of(card, self.trump) is self.suit_led]
        return [Move("play", [card]) for card in following or hand]

    def _make(self, move: Move) -> None:
        seat = self.turn
        match move.kind:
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
            case "play":
                self._transfer(move.cards, HAND_OF[seat], PLAYED[seat])
                self.suit_led = self.suit_led or suit_of(CARDS[move.codes[0]], self.trump)
                self.turn = self._next_player(seat)
                if self.cards_in(PLAYED[self.turn]):
                    self._end_trick()

    def _pass(self) -> None:
        seat, self.turn = self.turn, self._left_of(self.turn)
        if seat == self.dealer and self.cards_in(TURNED_UP):
            self._deal(1, TURNED_UP, KITTY)
        elif seat == self.dealer:
            self._end_round(team=0, points=0)

    def _make_trump(self, suit: Suit) -> None:
        self.trump, self.maker = suit, self.turn
        self._emit(TrumpMade(self.turn, suit))

    def _next_player(self, seat: int) -> int:
        left = self._left_of(seat)
        return self._left_of(left) if left == self.sits_out else left

    def _end_trick(self) -> None:
        trick = {seat: card for seat in SEATS for card in self.cards_in(PLAYED[seat])}
        self.turn = max(trick, key=lambda it: power_of(trick[it], self.trump, self.suit_led))
        self.suit_led = None
        self._transfer(self.cards_in(LAST_TRICK), LAST_TRICK, EARLIER_TRICKS)
        for seat in trick:
            self._deal(1, PLAYED[seat], LAST_TRICK)
        self.tricks[self.turn] += 1
        self._emit(TrickTaken(self.turn))
        if sum(self.tricks) == 5:
            assert self.maker is not None
            makers = self.maker % 2
            taken = sum(self.tricks[makers::2])
            if taken < 3:
                self._end_round(1 - makers, points=2)
            else:
                self._end_round(
                    makers, points=1 if taken < 5 else 2 if self.sits_out is None else 4
                )

    def _end_round(self, team: int, points: int) -> None:
        self._score_round([points if seat % 2 == team else 0 for seat in SEATS])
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


def worth(move: Move, view: EuchreView, options: EuchreOptions) -> float:
    """Make trump with three of the suit. Win a trick cheaply, or else throw the weakest card."""
    lying = {pile.place: [CARDS[card.code] for card in pile.cards] for pile in view.piles}
    if move.kind in ("order_up", "name"):
        suit = Suit[move.choice.upper()] if move.choice else lying[TURNED_UP][0].suit
        return sum(suit_of(CARDS[card.code], suit) is suit for card in view.hand) - 2.5
    if not move.cards:
        return -1 if move.kind == "go_alone" else 0
    card = CARDS[move.codes[0]]
    strength = power_of(card, view.trump, card.suit)
    if move.kind == "play" and view.suit_led is None:
        return strength
    trick = [each for place in PLAYED for each in lying.get(place, [])]
    own, *others = [power_of(each, view.trump, view.suit_led) for each in [card, *trick]]
    return 100 * (bool(others) and own > max(others)) - strength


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
    text=Text(describe),
    heuristic=Heuristic(worth),
    encoding=view_encoding(NOTATION, [TURNED_UP, *PLAYED, LAST_TRICK], scale=10),
)
