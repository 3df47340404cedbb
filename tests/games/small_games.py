"""Games with kinds of secret that the examples lack, cut down to their secrets."""

from dataclasses import dataclass
from itertools import combinations

from cardhall.engine import (
    Announcement,
    Event,
    Game,
    Move,
    MoveForm,
    Notation,
    Options,
    PrivateEvent,
    TableState,
    Takes,
)
from cardhall.engine.model import TableView
from cardhall.engine.places import DECK, DISCARD_PILE, HAND_OF, face_down
from cardhall.engine.playing_cards import PlayingCard, Suit, playing_cards


def game_of(rules, seats, **fields):
    def start(seat_count, options, chance):
        return rules(rules.NOTATION, seat_count, chance)

    name = rules.__name__.lower()
    return Game(name, name, name, seats, seats, 1, rules.NOTATION, Options, start, **fields)


class Whist(TableState):
    """Follow suit. The dealer first buries one card of three, which the others do not see."""

    NOTATION = Notation(
        playing_cards([2, 3, 4], [Suit.CLUBS, Suit.DIAMONDS, Suit.SPADES])[:8],
        {"bury": MoveForm(Takes.CARD, hides=["cards"]), "play": Takes.CARD},
    )

    def _set_up(self):
        self._start_round(dealer=2, hand_size=2)
        self._deal(1, DECK, HAND_OF[2])
        self.turn = 2

    def _list_moves(self):
        hand, played = self.hand(self.turn), self.cards_in(DISCARD_PILE)
        if len(hand) == 3:
            return [Move("bury", [card]) for card in hand]
        led = played[-(len(played) % 3)].suit if len(played) % 3 else None
        return [Move("play", [card]) for card in [it for it in hand if it.suit is led] or hand]

    def _make(self, move):
        target = face_down("buried") if move.kind == "bury" else DISCARD_PILE
        self._transfer(move.cards, HAND_OF[self.turn], target)
        self.turn = self._left_of(self.turn)
        if not any(self.hands):
            self._finish([0, 0, 0])


PILE = face_down("pile")


class Cheat(TableState):
    NOTATION = Notation(
        playing_cards(),
        {
            "claim": MoveForm(Takes.CARDS, hides=["cards"]),
            "challenge": Takes.NOTHING,
            "believe": Takes.NOTHING,
        },
    )

    def _set_up(self):
        self._start_round(self.seat_count - 1, hand_size=len(self.deck()) // self.seat_count)
        self.rank, self.claimed, self.claimant = 2, (), 0

    def _list_moves(self):
        if self.claimed:
            return [Move("challenge"), Move("believe")]
        hand = self.hand(self.turn)
        return [Move("claim", cards) for size in (1, 2) for cards in combinations(hand, size)]

    def _make(self, move):
        if move.kind == "claim":
            self._transfer(move.cards, HAND_OF[self.turn], PILE)
            self.claimed, self.claimant = move.cards, self.turn
            self.turn = self._left_of(self.turn)
            return
        if move.kind == "challenge":
            self._transfer(self.claimed, PILE, DISCARD_PILE)
            is_true = all(card.rank == self.rank for card in self.claimed)
            for place in (DISCARD_PILE, PILE):
                taker = self.turn if is_true else self.claimant
                self._transfer(self.cards_in(place), place, HAND_OF[taker])
        self.rank, self.claimed = (self.rank - 1) % 13 + 2, ()
        if not all(self.hands):
            self._finish(map(len, self.hands), lowest_wins=True)


class SmallCheat(Cheat):
    NOTATION = Notation(playing_cards(range(2, 11), [Suit.CLUBS]), Cheat.NOTATION.forms)


@dataclass
class Drew(PrivateEvent):
    card: PlayingCard


@dataclass
class Hinted(Announcement):
    places: tuple[int, ...]


HELD = [face_down("held", seat) for seat in range(2)]


class Hints(TableState):
    """A seat sees the other's cards and not its own. A hint must touch a card."""

    NOTATION = Notation(
        playing_cards(range(2, 7)),
        {kind: MoveForm(numbers=range(7)) for kind in ("discard", "hint_rank", "hint_suit")},
    )

    def deck(self):
        copies = {2: 3, 6: 1}
        cards = self.notation.cards.values()
        return [it.code for it in cards for _ in range(copies.get(it.rank, 2))]

    def _set_up(self):
        self._start_round(dealer=1, hand_size=0)
        for seat in [0, 1] * 5:
            self._draw(seat)

    def _draw(self, seat):
        self._deal(1, DECK, HELD[seat])
        self._emit(Drew(self.cards_in(HELD[seat])[-1], seats=(1 - seat,)))

    def _list_moves(self):
        theirs = self.cards_in(HELD[1 - self.turn])
        return [
            *(Move("discard", number=place) for place in range(5)),
            *(Move("hint_rank", number=rank) for rank in sorted({it.rank for it in theirs})),
            *(Move("hint_suit", number=suit) for suit in sorted({it.suit for it in theirs})),
        ]

    def _make(self, move):
        seat, self.turn = self.turn, 1 - self.turn
        if move.kind != "discard":
            values = [getattr(it, move.kind[5:]) for it in self.cards_in(HELD[self.turn])]
            self._emit(Hinted(tuple(at for at, it in enumerate(values) if it == move.number)))
            return
        card = self._codes_in(HELD[seat]).pop(move.number)
        self._codes_in(DISCARD_PILE).append(card)
        self._report(HELD[seat], DISCARD_PILE, [card])
        self._draw(seat)
        if not self.cards_in(DECK):
            self._finish([0, 0])


@dataclass
class DiceView(TableView):
    your_die: int | None


@dataclass
class Summed(Announcement):
    total: int


@dataclass
class Rolled(Event):
    pips: int


class Dice(TableState):
    """Each seat has a secret die for the whole game. After a round, everybody hears their sum."""

    NOTATION = Notation(playing_cards([2], [Suit.CLUBS]), {"roll": Takes.NOTHING})

    def _set_up(self):
        self.dice = [self._chance.roll(4, f"die {seat}") for seat in range(3)]
        self._start_round(dealer=2, hand_size=0)

    def _list_moves(self):
        return [Move("roll")]

    def _make(self, move):
        self._emit(Rolled(self._chance.roll(6, f"move {self.move_number}")))
        self.turn = self._left_of(self.turn)
        if self.move_number == 4:
            self._emit(Summed(sum(self.dice)))
        if self.move_number == 9:
            self._finish(self.dice)
        elif self.turn == 0:
            self._start_round(dealer=2, hand_size=0)

    def view(self, viewer):
        return DiceView(*self._cards_seen_by(viewer), None if viewer is None else self.dice[viewer])


WHIST = game_of(Whist, 3)
CHEAT = game_of(Cheat, 4)
SMALL_CHEAT = game_of(SmallCheat, 3)
HINTS = game_of(Hints, 2, event_types=(Drew, Hinted))
DICE = game_of(Dice, 3, view_type=DiceView, event_types=(Summed, Rolled))
