"""Hanabi: all play together, and each sees every hand but their own."""

from dataclasses import dataclass
from functools import lru_cache
from math import inf

from cardhall.engine import (
    Announcement,
    Card,
    Chance,
    Encoding,
    Game,
    Heuristic,
    Move,
    MoveForm,
    Notation,
    Options,
    Place,
    Points,
    Result,
    Style,
    TableState,
    Text,
    Zone,
    first_of,
)
from cardhall.engine.features import CardCounts, Features
from cardhall.engine.model import BySeat, Implied, SeatNumber, TableView
from cardhall.engine.places import DECK, DISCARD_PILE, face_up, facing_out

RULES = """Together, build a firework of each colour from 1 to 5. You see every hand but your own.
In turn, do one of three things. Play a card, by its place from 1: if it does not fit, a fuse burns.
Or discard one, which wins back a hint, as a finished firework does. A new card goes at the end.
Or spend one of 8 hints to show another player all their cards of one colour or rank, at least one.
After the last card is drawn, everybody has one more turn. Each card in a firework scores 1, and
25 wins. If the third fuse burns, the game is lost with a score of 0."""

COLOURS = {"red": "R", "yellow": "Y", "green": "G", "white": "W", "blue": "B"}
RANKS = {"ones": "1", "twos": "2", "threes": "3", "fours": "4", "fives": "5"}
MARKS = COLOURS | RANKS  # What a hint of each name finds in a card's name.
ANY_COLOUR, ANY_RANK = "".join(COLOURS.values()), "".join(RANKS.values())
COPIES, MOST_HINTS, PERFECT = [3, 2, 2, 2, 1], 8, 25

# A card's code is five times its colour's place, and one less than its rank.
CARDS = [
    Card(5 * place + rank, f"{letter}{rank + 1}", colour)
    for place, (colour, letter) in enumerate(COLOURS.items())
    for rank in range(5)
]
SLOT, HINT = MoveForm(numbers=range(1, 6)), MoveForm(numbers=range(5), choices=list(MARKS))
NOTATION = Notation(CARDS, {"play": SLOT, "discard": SLOT, "hint": HINT})
PLAYS, DISCARDS = ([Move(kind, number=it) for it in SLOT.numbers] for kind in ("play", "discard"))
HINTS = [{MARKS[it]: Move("hint", number=seat, choice=it) for it in MARKS} for seat in range(5)]
HAND = [facing_out("hand", seat) for seat in range(5)]
FIREWORKS = [face_up(f"{colour} firework") for colour in COLOURS]
COUNTS = CardCounts(NOTATION, most_copies=3)


@dataclass
class HanabiView(TableView):
    your_seat: Implied[int | None]
    hints: int
    fuses: int
    turns_left: int | None  # Once the last card has been drawn.
    # For each card, the colours and ranks that the hints leave open, as in "R/? YGWB/12".
    told: Implied[BySeat[str]]


@dataclass
class Told(Announcement):
    seat: SeatNumber
    hint: str
    cards: tuple[int, ...]  # Counting from 1.


@lru_cache(maxsize=4096)
def after_hint(told: str, mark: str, is_marked: bool) -> str:
    parts = told.split("/")
    part, every = (1, ANY_RANK) if mark.isdigit() else (0, ANY_COLOUR)
    parts[part] = mark if is_marked else parts[part].replace("?", every).replace(mark, "")
    return "/".join(parts)


class Hanabi(TableState[Card]):
    def __init__(self, seat_count: int, options: Options, chance: Chance) -> None:
        super().__init__(NOTATION, seat_count, chance)
        self.hints, self.fuses, self.score = MOST_HINTS, 3, 0
        self.turns_left: int | None = None

    @property
    def scores(self) -> tuple[int, ...]:
        return (self.score if self.fuses else 0,) * self.seat_count

    def deck(self) -> list[int]:
        return [card.code for card in CARDS for _ in range(COPIES[card.code % 5])]

    def _set_up(self) -> None:
        self._start_round(dealer=self.seat_count - 1, hand_size=0)
        size = 5 if self.seat_count <= 3 else 4
        self.told = [["?/?"] * size for _ in range(self.seat_count)]
        for seat in range(self.seat_count):
            self._deal(size, DECK, HAND[seat])

    def _list_moves(self) -> list[Move]:
        held = len(self.told[self.turn])
        moves = PLAYS[:held] + (DISCARDS[:held] if self.hints < MOST_HINTS else [])
        for seat in range(self.seat_count):
            if self.hints and seat != self.turn:
                marks = "".join([card.name for card in self.cards_in(HAND[seat])])
                moves += [move for mark, move in HINTS[seat].items() if mark in marks]
        return moves

    def _why_not(self, move: Move) -> str:
        if move.kind == "hint":
            return "hint at a card of another seat" if self.hints else "there are no hints left"
        if move.number > len(self.told[self.turn]):
            return f"you have no card {move.number}"
        return f"you cannot discard while there are {MOST_HINTS} hints"

    def _make(self, move: Move) -> None:
        if self.turns_left is not None:
            self.turns_left -= 1
        if move.kind == "hint":
            self._hint(move.number, move.choice)
        else:
            self._give_up(move.number - 1, is_played=move.kind == "play")
        if not self.fuses or self.score == PERFECT or self.turns_left == 0:
            self._finish_together(self.scores[0], won=self.score == PERFECT)
        elif move.kind != "hint" and self.turns_left is None:
            self._draw()
        self.turn = self._left_of(self.turn)

    def _hint(self, seat: int, hint: str) -> None:
        self.hints -= 1
        mark, told = MARKS[hint], self.told[seat]
        marked = [mark in card.name for card in self.cards_in(HAND[seat])]
        self.told[seat] = [after_hint(told[at], mark, it) for at, it in enumerate(marked)]
        self._emit(Told(seat, hint, tuple([at + 1 for at, it in enumerate(marked) if it])))

    def _give_up(self, index: int, is_played: bool) -> None:
        colour, lower_ranks = divmod(self.cards_in(HAND[self.turn])[index].code, 5)
        fits = is_played and len(self.cards_in(FIREWORKS[colour])) == lower_ranks
        self._transfer_at(index, HAND[self.turn], FIREWORKS[colour] if fits else DISCARD_PILE)
        del self.told[self.turn][index]
        self.score += fits
        self.fuses -= is_played and not fits
        if not is_played or (fits and lower_ranks == 4):
            self.hints = min(MOST_HINTS, self.hints + 1)

    def _draw(self) -> None:
        self._deal(1, DECK, HAND[self.turn])
        self.told[self.turn].append("?/?")
        if not self.cards_in(DECK):
            self.turns_left = self.seat_count

    def view(self, viewer: int | None) -> HanabiView:
        told = tuple([" ".join(each) for each in self.told])
        counts = self.hints, self.fuses, self.turns_left
        return HanabiView(*self._cards_seen_by(viewer), viewer, *counts, told)


def describe(event: Told, style: Style) -> str:
    which = f"card{'s' * (len(event.cards) > 1)} {', '.join(map(str, event.cards))}"
    return f"{style.seat(event.seat)}'s {which}: {event.hint}."


def ending(result: Result, style: Style) -> str:
    if result.team_won:
        return "All five fireworks are complete."
    return "The cards ran out." if result.scores[0] else "The last fuse burnt, or no card fitted."


def wording(move: Move, style: Style) -> str | None:
    return f"hint {style.seat(move.number)} {move.choice}" if move.kind == "hint" else None


def notes(view: HanabiView, place: Place) -> list[str] | None:
    """What the hints say of each card in a hand, as in "red, not 1 2"."""
    if place.seat is None:
        return None
    cards = [told.split("/") for told in view.told[place.seat].split()]
    return [", ".join([in_words(left) for left in parts if left != "?"]) for parts in cards]


def in_words(left: str) -> str:
    if len(left) == 1:
        return next((colour for colour, mark in COLOURS.items() if mark == left), left)
    every = ANY_RANK if left.isdigit() else ANY_COLOUR
    return "not " + " ".join([mark for mark in every if mark not in left])


@lru_cache(maxsize=1024)
def could_be(told: str) -> list[int]:
    colours, ranks = told.replace("?/", f"{ANY_COLOUR}/").replace("?", ANY_RANK).split("/")
    return [card.code for card in CARDS if card.name[0] in colours and card.name[1] in ranks]


def encode_table(view: HanabiView, out: Features) -> None:
    piles = {pile.place: pile.cards for pile in view.piles}
    out.codes(COUNTS, [card.code for place in FIREWORKS for card in piles.get(place, ())])
    out.cards(COUNTS, piles.get(DISCARD_PILE, ()))
    out.one_hot(view.your_seat, 5)  # A hint names its seat by number.
    for count, most in (view.hints, MOST_HINTS), (view.fuses, 3), (view.turns_left or 0, 5):
        out.number(count / most)


def encode_seat(view: HanabiView, seat: int, out: Features) -> None:
    cards = next((pile.cards for pile in view.piles if pile.place == HAND[seat]), ())
    told = view.told[seat].split()
    for at in range(5):
        out.cards(COUNTS, cards[at : at + 1])
        out.codes(COUNTS, could_be(told[at]) if at < len(told) else [])


@lru_cache(maxsize=65536)
def trust_in(told: str, fitting: tuple[int, ...]) -> int:
    """2 if a card surely fits, 1 if it may and a hint has pointed at it, and otherwise 0."""
    fits = [code in fitting for code in could_be(told)]
    was_pointed_at = any(part in MARKS.values() for part in told.split("/"))
    return 2 if all(fits) else int(was_pointed_at and any(fits))


@lru_cache(maxsize=6**5)
def progress(tops: frozenset[int]) -> tuple[set[int], tuple[int, ...]]:
    """From the fireworks' top cards: the cards that they hold, and those that would fit."""
    played = {code for top in tops for code in range(top - top % 5, top + 1)}
    return played, tuple(sorted({*range(0, 25, 5), *(top + 1 for top in tops)} - played - {25}))


def card_to_play(told: list[str], fitting: tuple[int, ...], fuses: int) -> int | None:
    """Greedy's convention: the newest that it trusts most. On the last fuse it must be sure."""
    trust, index = max([(trust_in(it, fitting), at) for at, it in enumerate(told)])
    return index if trust > (fuses == 1) else None


def plan(view: HanabiView) -> tuple[Move, bool]:
    """Greedy's move, and whether the convention demands it."""
    assert view.your_seat is not None
    tops = {it.cards[-1].code for it in view.piles if it.place.zone is Zone.FACE_UP}
    played, fitting = progress(frozenset(tops))
    own, seat = view.told[view.your_seat].split(), (view.your_seat + 1) % len(view.seats)
    cards = next(pile.cards for pile in view.piles if pile.place.seat == seat)
    told = view.told[seat].split()

    def gain(told: list[str]) -> int:
        index = card_to_play(told, fitting, view.fuses)
        return 0 if index is None else 1 if cards[index].code in fitting else -1

    so_far, index = gain(told), card_to_play(own, fitting, view.fuses)
    if index is not None and (so_far >= 0 or not view.hints):
        return PLAYS[index], True
    must_hint = view.hints == MOST_HINTS
    marks = "".join([it.name for it in cards if must_hint or so_far < 0 or it.code in fitting])
    if must_hint or (view.hints and marks and so_far < 1):
        outcomes = []
        for mark in dict.fromkeys(marks):
            after = [after_hint(told[at], mark, mark in it.name) for at, it in enumerate(cards)]
            outcomes.append((gain(after), sum([trust_in(it, fitting) == 2 for it in after]), mark))
        best, _, mark = max(outcomes)
        if best > so_far or must_hint:
            return HINTS[seat][mark], best > so_far
    spent = [played.issuperset(could_be(it)) for it in own]
    return DISCARDS[spent.index(True) if any(spent) else 0], any(spent)


def worth(move: Move, view: HanabiView, options: Options) -> float:
    """Search tries other moves only where the convention leaves a choice."""
    planned, is_demanded = plan(view)
    if move == planned:
        return inf if is_demanded else 2
    return {"hint": 1, "discard": 0, "play": -1}[move.kind]


GAME = Game(
    id="hanabi",
    title="Hanabi",
    summary="Build five fireworks together, from hands that only the others can see.",
    min_seats=2,
    max_seats=5,
    rules_version=1,
    notation=NOTATION,
    options_type=Options,
    state_type=Hanabi,
    view_type=HanabiView,
    event_types=(Told,),
    team_count=1,
    points=Points("cards", bounds=lambda seats, options: (0, PERFECT)),
    opens_cards=True,
    rules=RULES,
    on_timeout=first_of("discard", "hint"),
    text=Text(describe, ending=ending, move=wording, notes=notes),
    heuristic=Heuristic(worth, plain_move_in=lambda state: plan(state.view(state.turn))[0]),
    encoding=Encoding(COUNTS, encode_table, encode_seat),
)
