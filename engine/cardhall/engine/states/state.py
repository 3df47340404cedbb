"""What every game in progress can do, and the bookkeeping that they share."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Final, Self, SupportsIndex, cast

from mypy_extensions import i64, mypyc_attr

from cardhall.engine.cards import Card, Pile, Place
from cardhall.engine.chance.secret import Chance, as_int
from cardhall.engine.errors import BadGame, IllegalMove
from cardhall.engine.events import CardsMoved, Event
from cardhall.engine.hands import add_card, remove_card
from cardhall.engine.model import Result, View
from cardhall.engine.moves.families import MoveFamily
from cardhall.engine.moves.notation import Move, Notation
from cardhall.engine.moves.ranges import find, why_not_in_range, with_sizes
from cardhall.engine.places import HAND_OF, MOST_SEATS
from cardhall.engine.states.question import Question

_EVERY_SEAT: Final = 2**MOST_SEATS - 1
_LONGEST_REACTION: Final = 600


def ranks_by(standings: Sequence[int] | Sequence[tuple[int, int]]) -> tuple[int, ...]:
    """Rank 1 for the lowest standing. Tied seats share a rank: 1, 1, 3."""
    in_order: list[object] = [*sorted(standings)]
    return tuple([in_order.index(standing) + 1 for standing in standings])


@mypyc_attr(serializable=True, allow_interpreted_subclasses=True)
class State:
    """A game in progress, hidden cards and all. Get one from new_game() or Game.start().

    >>> from cardhall.engine import new_game
    >>> state = new_game("joker-poker", seats=2, seed=7)
    >>> state.apply(state.legal_moves()[0])
    >>> state
    <JokerPoker for 2 seats: round 1, move 1, seat 1 to act>
    """

    def __init__(self, notation: Notation, seat_count: int, chance: Chance) -> None:
        self.notation = notation
        self.seat_count = seat_count
        self.move_number = 0
        self.round = 0
        self.turn = 0  # Of several seats to act, the one that legal_moves() and apply() are for.
        self.open_question: Question | None = None  # While several seats are asked at once.
        self.hands: list[list[int]] = []  # Sorted. Clones share each until one changes it.
        self._shared: i64 = 0  # A bit for each seat whose cards a clone may also hold.
        self.score_sheet: tuple[tuple[int, ...], ...] = ()  # A row a round, if rounds are scored.
        # For playouts of one round: the rules need not deal the next. No clone inherits it.
        self.stops_after_round = False
        self._chance = chance
        self._result: Result | None = None
        self._legal: Sequence[Move] | None = None
        self._for_seats: dict[int, State] | None = None  # for_seat()'s answers.
        self._events: list[Event] | None = None  # None while nobody is listening.

    def __repr__(self) -> str:
        """It shows no cards, so that it is safe in a log."""
        now = "over" if self.is_over else f"seat {self.turn} to act"
        progress = f"round {self.round}, move {self.move_number}, {now}"
        return f"<{type(self).__name__} for {self.seat_count} seats: {progress}>"

    def __copy__(self) -> Self:
        """A shallow copy would share the piles, and so spoil the original."""
        return self.clone()

    # Compiled, the default pair would leave out the attributes of an interpreted subclass.

    def __getstate__(self) -> dict[str, Any]:
        compiled = [name for name in getattr(self, "__mypyc_attrs__", ()) if name != "__dict__"]
        return {name: getattr(self, name) for name in [*compiled, *getattr(self, "__dict__", ())]}

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        for name, value in attributes.items():
            setattr(self, name, value)

    @property
    def is_over(self) -> bool:
        return self._result is not None

    @property
    def seat_to_act(self) -> int | None:
        return self.turn if self._result is None else None

    @property
    def seats_to_act(self) -> tuple[int, ...]:
        """Every seat that is waited for, in the order in which apply() takes them."""
        if self._result is not None:
            return ()
        return (self.turn,) if self.open_question is None else self.open_question.waiting

    def for_seat(self, seat: int) -> "State":
        """The game with this one of the seats to act going first. Clone it before changing it."""
        if seat == self.turn:
            return self
        if seat not in self.seats_to_act:
            raise IllegalMove(f"seat {seat} is not to act")
        if self._for_seats is None:
            self._for_seats = {}
        if (twin := self._for_seats.get(seat)) is None:
            twin = self._for_seats[seat] = self.clone()
            twin.turn, twin._legal = seat, None
        return twin

    @property
    def holds_answers(self) -> bool:
        """Whether the latest move is an answer that the other seats may not see yet."""
        return self.open_question is not None and bool(self.open_question.answers)

    @property
    def result(self) -> Result:
        if self._result is None:
            raise ValueError("the game is not over")
        return self._result

    def legal_moves(self) -> Sequence[Move]:
        """Each once, in an order fixed by the rules version. Empty only when the game is over.

        A move with a range is listed at its lowest, and its other suggested sizes come last.
        """
        if self._legal is None:
            self._legal = _frozen(self._list_moves()) if self._result is None else ()
            if self.open_question is not None and (passing := self.open_question.pass_move):
                self._legal = (passing, *[move for move in self._legal if move != passing])
            if self.notation.has_ranges:
                self._legal = with_sizes(self._legal)
        return self._legal

    def allows(self, move: Move) -> bool:
        """Whether it is one of the legal moves, or has another number in the range of one."""
        return find(move, self.legal_moves()) >= 0

    def index_of(self, move: Move | str) -> int:
        """Where a move or its range is among the legal ones. Raises IllegalMove if nowhere."""
        if isinstance(move, str):
            move = self.notation.parse(move)
        legal = self.legal_moves()
        if (index := find(move, legal)) >= 0:
            return index
        if self._result is not None:
            raise IllegalMove("the game is over")
        number = move.number if move.has_number else None
        move = self.notation.move(move.kind, move.cards, number, move.choice)
        why = why_not_in_range(move, legal) or self._why_not_held(move.cards)
        raise IllegalMove(why or self._why_not(move))

    def apply(self, move: Move | str, events: list[Event] | None = None) -> None:
        """Make a move for the seat to act. What it causes is appended to `events`, if given."""
        is_listed = _is_one_of(move, self._legal)
        listed = cast(Move, move) if is_listed else _as_listed(self, move)
        self._events = events
        self._legal = None
        self.move_number += 1
        _play(self, listed)
        self._events = None

    def apply_unchecked(self, move: Move) -> None:
        """For playouts: make a move that is known to be legal, without listing the legal ones."""
        self._legal = None
        self.move_number += 1
        _play(self, move)

    def begin(self, events: list[Event] | None = None) -> None:
        """Set the game up and deal. Game.start() calls this."""
        self._events = events
        self._set_up()
        _turn_to_question(self)
        self._events = None

    def reseed(self, chance: Chance, events: list[Event] | None = None) -> None:
        """Shuffle again whatever nobody has seen, and take all later chance from a new source."""
        self._chance = chance
        self._events = events
        self._for_seats = None
        self._shuffle_unseen()
        self._events = None

    def view(self, viewer: Any) -> View:
        """What a seat knows, given its number, or with None what a spectator does."""
        raise NotImplementedError

    def open_view(self) -> View:
        """A spectator's view with every hand and face-down pile turned over."""
        hidden = tuple([pile for pile in self.piles() if not pile.place.face_up])
        return replace(self.view(None), hidden=hidden)

    def piles(self) -> list[Pile]:
        """Where every card really is."""
        return [Pile(place, self.notation.faces(codes)) for place, codes in self._places()]

    def lay_out(self, cards: Mapping[Place, list[int]]) -> None:
        """Put these cards, by code, in place of all that are there. Sampling builds states so."""
        self.hands = [sorted(cards.get(HAND_OF[seat], [])) for seat in range(self.seat_count)]
        self._lay_table(cards)
        self._legal = self._for_seats = None

    def deck(self) -> list[int]:
        """The code of every card in the game, in the order that a deal shuffles."""
        raise NotImplementedError

    def clone(self) -> Self:
        """An independent copy, which has the same cards to come."""
        twin = type(self).__new__(type(self))  # __init__ would only make lists to throw away.
        twin.notation = self.notation
        twin.seat_count = self.seat_count
        twin.move_number = self.move_number
        twin.round = self.round
        twin.turn = self.turn
        twin.open_question = self.open_question
        twin.hands = self.hands.copy()
        twin._shared = self._shared = _EVERY_SEAT
        twin.score_sheet = self.score_sheet
        twin.stops_after_round = False
        twin._chance = self._chance
        twin._result = self._result
        twin._legal = self._legal
        twin._for_seats = None
        twin._events = None
        return twin

    # What else a game's rules supply.

    def _set_up(self) -> None:
        raise NotImplementedError

    def _list_moves(self) -> Iterable[Move]:
        raise NotImplementedError

    def _why_not(self, move: Move) -> str:
        """Why a move made of the seat's own cards is not legal. It names nothing hidden."""
        return f"the rules do not allow {move} now"

    def _make(self, move: Move) -> None:
        raise NotImplementedError

    def _make_answers(self, answers: dict[int, Move]) -> None:
        """Make the moves of seats that were asked at once. Those that passed are left out."""
        raise BadGame("rules that ask several seats at once need a _make_answers()")

    def _table(self) -> list[tuple[Place, list[int]]]:
        """Every place but the hands, with its cards."""
        raise NotImplementedError

    def _lay_table(self, cards: Mapping[Place, list[int]]) -> None:
        """Give every place but the hands a copy of these cards."""
        raise NotImplementedError

    def _shuffle_unseen(self) -> None:
        raise NotImplementedError

    # What a game's rules can use.

    def _ask_at_once(self, seats: Iterable[SupportsIndex]) -> None:
        """Have each of these seats choose a move, unseen by the others, for _make_answers()."""
        self.open_question = Question(_asked(self, seats), self.turn, None, False, 0.0, {})

    def _offer_reaction(
        self,
        seats: Iterable[SupportsIndex],
        pass_move: Move,
        *,
        first_wins: bool,
        seconds: float = 10.0,
    ) -> None:
        """As _ask_at_once(), but each seat may also pass, as it does by staying silent.

        Ask every seat that might hold an answer, not only those that do: all see who is asked.
        """
        if not 0 < seconds <= _LONGEST_REACTION:
            raise BadGame(f"a chance to react lasts up to {_LONGEST_REACTION} seconds")
        asked = _asked(self, seats)
        self.open_question = Question(asked, self.turn, pass_move, first_wins, float(seconds), {})

    def _left_of(self, seat: int) -> int:
        return seat + 1 if seat + 1 < self.seat_count else 0

    def _places(self) -> list[tuple[Place, list[int]]]:
        return [(HAND_OF[seat], hand) for seat, hand in enumerate(self.hands)] + self._table()

    def hand_of(self, viewer: SupportsIndex | None) -> tuple[Card, ...]:
        if viewer is None:
            return ()
        seat = as_int(viewer)
        if not 0 <= seat < self.seat_count:
            raise ValueError(f"the seats are 0 to {self.seat_count - 1}, not {seat}")
        return self.notation.faces(self.hands[seat])

    def _report(self, source: Place, target: Place, codes: list[int]) -> None:
        if self._events is not None and codes:
            self._events.append(CardsMoved(source, target, len(codes), self.notation.faces(codes)))

    def _own_cards(self, seat: int) -> list[int]:
        """The seat's hand, safe to change."""
        bit = 1 << i64(seat)
        if self._shared & bit:
            self._shared ^= bit
            self._copy_cards_of(seat)
        return self.hands[seat]

    def _copy_cards_of(self, seat: int) -> None:
        self.hands[seat] = self.hands[seat].copy()

    def _take(self, seat: int, count: int, pile: list[int], source: Place) -> None:
        """Move cards from the top of a pile into a hand."""
        if self._events is not None:
            self._report(source, HAND_OF[seat], pile[len(pile) - count :][::-1])
        hand = self._own_cards(seat)
        cards: list[Any] = pile
        for _ in range(i64(count)):
            add_card(cards.pop(), hand)

    def _lay(self, seat: int, codes: list[int], pile: list[int], target: Place) -> None:
        """Move cards from a hand onto a face-up pile."""
        hand = self._own_cards(seat)
        cards: list[Any] = pile
        for code in codes:
            cards.append(remove_card(code, hand))
        if self._events is not None:
            self._report(HAND_OF[seat], target, codes)

    def _lay_hand(self, seat: int, pile: list[int], target: Place) -> None:
        hand, self.hands[seat] = self.hands[seat], []
        pile += hand
        if self._events is not None:
            self._report(HAND_OF[seat], target, hand)

    def _scores_of(self, seat: int) -> tuple[int, ...]:
        return tuple([scores[seat] for scores in self.score_sheet]) if self.score_sheet else ()

    def _why_not_held(self, cards: tuple[Card, ...]) -> str:
        hand = self.notation.faces(self.hands[self.turn])
        for card in cards:
            held = hand.count(card)
            if held == 0:
                return f"your hand has no {card.name}"
            if held < cards.count(card):
                return f"the move uses {card.name} {cards.count(card)} times; you hold {held}"
        return ""


def _play(state: State, move: Move) -> None:
    if (question := state.open_question) is None:
        state._make(move)
    else:
        question = state.open_question = question.answered(state.turn, move)
        state._for_seats = None
        if question.is_ended_by(move) or not question.waiting:
            state.open_question, state.turn = None, question.turn
            state._make_answers(question.moves_to_make())
    if state.open_question is not None:
        _turn_to_question(state)


def _turn_to_question(state: State) -> None:
    if state._result is not None:
        state.open_question = None
    elif state.open_question is not None:
        state.turn, state._legal = state.open_question.waiting[0], None


def _asked(state: State, seats: Iterable[SupportsIndex]) -> tuple[int, ...]:
    asked = tuple([as_int(seat) for seat in seats])
    if not asked or len(set(asked) & set(range(state.seat_count))) != len(asked):
        raise BadGame("the seats that are asked at once must be one or more different seats")
    return asked


def _frozen(moves: Iterable[Move]) -> Sequence[Move]:
    if isinstance(moves, (tuple, list)) or not isinstance(moves, MoveFamily):
        return tuple(moves)
    return moves


def _is_one_of(move: object, legal: object) -> bool:
    """Most moves come straight from the list, and identity is far cheaper than equality."""
    return isinstance(legal, tuple) and any(listed is move for listed in legal)


def _as_listed(state: State, move: Move | str) -> Move:
    given = state.notation.parse(move) if isinstance(move, str) else move
    listed = state.legal_moves()[state.index_of(given)]
    return listed if listed.range is None else listed.with_number(given.number)


def codes_of(move: Move) -> list[int]:
    return move.codes.copy()
