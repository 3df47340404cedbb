"""What a player of Hearts or Euchre can deduce about the others' hands, with no replaying."""

from collections import defaultdict

from cardhall.engine import CardsMoved, Chance
from cardhall.engine.history import Transcript
from cardhall.engine.places import HAND_OF
from cardhall.engine.playing_cards import JACK, QUEEN, Suit
from cardhall.engine.sampling import Sampler

SAME_COLOUR = ({Suit.CLUBS, Suit.SPADES}, {Suit.DIAMONDS, Suit.HEARTS})


class Table:
    """A game that is played move by move, with its transcript."""

    def __init__(self, game, seed, seats=None, **options):
        self.game, self.options = game, game.resolve_options(options)
        self.transcript, events = Transcript(game), []
        self.state = game.start(seats or game.max_seats, self.options, Chance(seed), events)
        self.transcript.add(None, None, events)
        self.rounds = defaultdict(list)  # Each move, with a spectator's view before it.

    def play(self, move):
        seat, view, events = self.state.turn, self.state.view(None), []
        self.rounds[self.state.round].append((seat, move, view))
        self.state.apply(move, events)
        self.transcript.add(seat, move, events, self.state.holds_answers)

    def play_at_random(self, moves, random):
        for _ in range(moves):
            if not self.state.is_over:
                self.play(random.choice(self.state.legal_moves()))
        return self

    def history(self):
        return self.transcript.seen_by(self.state.turn)

    def sampler(self):
        seat = self.state.turn
        return Sampler(self.game, self.options, seat, self.state.view(seat), self.history())


def contradictions(table, samples):
    """How many samples give a seat a card that it has shown it lacks, or deny it one it has."""
    state, lacks, holds = table.state, _lacking(table), _held(table)
    return sum(
        sample.view(state.turn) != state.view(state.turn)
        or any(lack(card) for seat, lack in lacks for card in sample.hand(seat))
        or any(card not in sample.hand(seat) for card, seat in holds.items())
        for sample in samples
    )


def _lacking(table):
    lacks, plays = [], [it for it in table.rounds[table.state.round] if it[1].kind == "play"]
    for number, (seat, move, view) in enumerate(plays):
        card, led, trump = move.cards[0], view.suit_led, getattr(view, "trump", None)
        if led is not None and _suit(card, trump) is not led:
            lacks.append((seat, lambda it, led=led, trump=trump: _suit(it, trump) is led))
        if table.game.id == "hearts":
            if led is None and card.suit is Suit.HEARTS and not view.hearts_broken:
                lacks.append((seat, lambda it: it.suit is not Suit.HEARTS))
            if number < 4 and _has_points(card):
                lacks.append((seat, lambda it: not _has_points(it)))
    return lacks


def _held(table):
    """Cards that were seen to enter a hand, and not to leave. Neither game lets one go unseen."""
    holds = {}
    for event in table.history():
        for card in event.cards if isinstance(event, CardsMoved) else ():
            holds.pop(card, None)
            if event.target in HAND_OF:
                holds[card] = event.target.seat
    return holds


def _suit(card, trump):
    return trump if card.rank == JACK and {card.suit, trump} in SAME_COLOUR else card.suit


def _has_points(card):
    return card.suit is Suit.HEARTS or (card.rank, card.suit) == (QUEEN, Suit.SPADES)
