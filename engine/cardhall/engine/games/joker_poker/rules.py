"""The rules of Joker Poker. Its played pile is the engine's discard pile."""

from typing import Final

from cardhall.engine.cards import DISCARD_PILE, DRAW_PILE
from cardhall.engine.chance import Chance
from cardhall.engine.games.joker_poker.cards import (
    ALLOWED_BY,
    NOTATION,
    PACK,
    RANKS,
    Allowed,
    is_joker,
    runs_from,
)
from cardhall.engine.games.joker_poker.model import (
    DieRolled,
    EndReason,
    Options,
    Result,
    Seat,
    View,
)
from cardhall.engine.moves import Move
from cardhall.engine.shared_piles import SharedPilesState
from cardhall.engine.state import codes_of, ranks_by

HAND_SIZE: Final = 7
SEATS_PER_PACK: Final = 3

DRAW: Final = Move("draw")
PASS: Final = Move("pass")
PLAY_ONE: Final = {code: Move("play", (card,)) for code, card in NOTATION.cards.items()}


class JokerPoker(SharedPilesState):
    def __init__(self, seat_count: int, options: Options, chance: Chance) -> None:
        super().__init__(NOTATION, seat_count, chance)
        self.options = options
        self.roll = 0
        self.reshuffles = 0

    @property
    def roller(self) -> int:
        return (self.round - 1) % self.seat_count

    # Set-up

    def deck(self) -> list[int]:
        return PACK * ((self.seat_count + SEATS_PER_PACK - 1) // SEATS_PER_PACK)

    def _set_up(self) -> None:
        self._deal("deal", HAND_SIZE, turn_up=False)
        self._start_round()

    # A round

    def _start_round(self) -> None:
        self.round += 1
        self.turn = self.roller
        self.roll = self._chance.roll(6, f"roll {self.round}")
        if self._events is not None:
            self._events.append(DieRolled(self.round, self.roller, self.roll, Allowed(self.roll)))

    def _list_moves(self) -> list[Move]:
        allowed = ALLOWED_BY[self.roll]
        singles = sorted(allowed.intersection(self.hands[self.turn]))
        if not singles:
            return [DRAW if self.draw_pile or len(self.discard_pile) >= 2 else PASS]
        runs = [Move("play", NOTATION.faces(run)) for run in self._runs(singles)]
        return [PLAY_ONE[code] for code in singles] + runs

    def _runs(self, singles: list[int]) -> list[list[int]]:
        hand, options = self.hands[self.turn], self.options
        jokers = [code for code in hand if is_joker(code) and code in singles]
        anchors = [code for code in singles if not is_joker(code)]
        if not self._any_suit_will_do():
            return runs_from(anchors, jokers, options.min_run, options.ace_high)
        naturals = [code for code in set(hand) if not is_joker(code)]
        runs = runs_from(naturals, jokers, options.min_run, options.ace_high)
        return [run for run in runs if not set(run).isdisjoint(anchors)]

    def _any_suit_will_do(self) -> bool:
        return self.options.any_suit_runs and self.roll >= Allowed.RED

    def _make(self, move: Move) -> None:
        if move.kind == "draw":
            if not self.draw_pile:
                self.reshuffles += 1
                self._reshuffle_discards(f"reshuffle {self.reshuffles}")
            self._take(self.turn, 1, self.draw_pile, DRAW_PILE)
        elif move.kind != "pass":
            self._lay(self.turn, codes_of(move), self.discard_pile, DISCARD_PILE)

        if not self.hands[self.turn]:
            self._end_game(EndReason.HAND_EMPTY)
        elif self._left_of(self.turn) != self.roller:
            self.turn = self._left_of(self.turn)
        elif self.round == self.options.max_rolls:
            self._end_game(EndReason.MAX_ROLLS)
        else:
            self._start_round()

    # The end

    def _end_game(self, reason: EndReason) -> None:
        cards_left = tuple([len(hand) for hand in self.hands])
        self._result = Result(cards_left, ranks_by(cards_left), (), reason)

    # Refusals

    def _why_not(self, move: Move) -> str:
        if move.kind == "play":
            return self._why_not_play(move)
        if self.legal_moves()[0].kind == "play":
            return "you hold a card that the roll allows, so you must play"
        return "there is nothing to draw" if move.kind == "draw" else "you can draw, so you must"

    def _why_not_play(self, move: Move) -> str:
        allowed, size = ALLOWED_BY[self.roll], len(move.cards)
        chart = Allowed(self.roll).name.lower()
        any_suit = size > 1 and self._any_suit_will_do()
        for card in move.cards:
            if card.code not in allowed and (is_joker(card.code) or not any_suit):
                return f"a roll of {self.roll} allows {chart}, not {card.name}"
        if not self.options.min_run <= size <= RANKS:
            return f"a run takes {self.options.min_run} to {RANKS} cards, not {size}"
        if all(is_joker(code) or code not in allowed for code in codes_of(move)):
            return f"a run needs a {chart} card that is not a joker"
        cards = " ".join([card.name for card in move.cards])
        ace = "high" if self.options.ace_high else "low"
        return f"{cards} are not consecutive ranks (the ace is {ace})"

    # Views and copies

    def view(self, viewer: int | None) -> View:
        return View(
            hand=self.hand_of(viewer),
            seats=tuple([Seat(len(hand)) for hand in self.hands]),
            played_pile=NOTATION.faces(self.discard_pile),
            draw_pile_size=len(self.draw_pile),
            round=self.round,
            roller=self.roller,
            roll=self.roll,
            allowed=Allowed(self.roll),
        )

    def clone(self) -> "JokerPoker":
        twin = JokerPoker(self.seat_count, self.options, self._chance)
        self._copy_piles_to(twin)
        twin.roll = self.roll
        twin.reshuffles = self.reshuffles
        return twin
