"""The rules of Joker Poker. Its played pile is the engine's discard pile."""

from functools import lru_cache
from typing import Final, Self, SupportsIndex

from mypy_extensions import i64

from cardhall.engine.chance.secret import Chance
from cardhall.engine.games.joker_poker.cards import (
    ALLOWED_BY,
    CHART,
    NOTATION,
    PACK,
    RANKS,
    Allowed,
    allowed_cards,
    is_joker,
    may_hold_a_run,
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
from cardhall.engine.hands import codes_in, different, has_one_card, lowest_in
from cardhall.engine.moves.notation import Move, MovesOfCards
from cardhall.engine.places import DISCARD_PILE, DRAW_PILE
from cardhall.engine.shared_piles import SharedPilesState
from cardhall.engine.states.state import ranks_by

HAND_SIZE: Final = 7
SEATS_PER_PACK: Final = 3
FIRST_COLOR_ROLL: Final[int] = Allowed.RED.value

MUST_DRAW: Final[tuple[Move, ...]] = (Move("draw"),)
MUST_PASS: Final[tuple[Move, ...]] = (Move("pass"),)
PLAY_ONE: Final = [Move("play", (card,)) for card in NOTATION.cards.values()]  # By code.
MUST_PLAY: Final[list[tuple[Move, ...]]] = [(move,) for move in PLAY_ONE]
PLAY_RUN: Final = MovesOfCards(NOTATION, "play")


@lru_cache(maxsize=1024)  # Making one costs as much as a tenth of a playout.
def _result_of(cards_left: tuple[int, ...], reason: EndReason) -> Result:
    return Result(cards_left, ranks_by(cards_left), (), reason)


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
            self._events.append(DieRolled(self.round, self.roller, self.roll, CHART[self.roll]))

    def _list_moves(self) -> tuple[Move, ...]:
        allowed = allowed_cards(self.roll, self.hands[self.turn])
        if not allowed:
            return MUST_DRAW if self.draw_pile or len(self.discard_pile) >= 2 else MUST_PASS
        may_play_a_run = self.may_play_a_run(allowed)
        if has_one_card(allowed) and not may_play_a_run:
            return MUST_PLAY[lowest_in(allowed)]
        singles = codes_in(allowed)
        moves = [PLAY_ONE[code] for code in singles]
        if may_play_a_run:
            for run in self._runs(singles):
                moves.append(PLAY_RUN.of(run))
        return tuple(moves)

    def may_play_a_run(self, allowed: i64) -> bool:
        """If not, the seat to act has only these single cards to play."""
        if self._any_suit_will_do():
            return True
        return not has_one_card(allowed) and may_hold_a_run(allowed, self.options.min_run)

    def _runs(self, singles: list[int]) -> list[list[int]]:
        hand, options = self.hands[self.turn], self.options
        anchors = singles
        jokers: list[int] = []
        if is_joker(singles[-1]):  # A roll allows one colour of joker at most.
            anchors, jokers = singles[:-1], [code for code in hand if code == singles[-1]]
        if not self._any_suit_will_do():
            return runs_from(anchors, jokers, options.min_run, options.ace_high)
        naturals = [code for code in different(hand) if not is_joker(code)]
        runs = runs_from(naturals, jokers, options.min_run, options.ace_high)
        return [run for run in runs if not set(run).isdisjoint(anchors)]

    def _any_suit_will_do(self) -> bool:
        return self.roll >= FIRST_COLOR_ROLL and self.options.any_suit_runs

    def _make(self, move: Move) -> None:
        if move.kind == "draw":
            if not self.draw_pile:
                self.reshuffles += 1
                self._reshuffle_discards(f"reshuffle {self.reshuffles}")
            self._take(self.turn, 1, self.draw_pile, DRAW_PILE)
        elif move.kind != "pass":
            self._lay(self.turn, move.codes, self.discard_pile, DISCARD_PILE)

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
        self._result = _result_of(tuple([len(hand) for hand in self.hands]), reason)

    # Refusals

    def _why_not(self, move: Move) -> str:
        if move.kind == "play":
            return self._why_not_play(move)
        if self.legal_moves()[0].kind == "play":
            return "you hold a card that the roll allows, so you must play"
        return "there is nothing to draw" if move.kind == "draw" else "you can draw, so you must"

    def _why_not_play(self, move: Move) -> str:
        allowed, size = ALLOWED_BY[self.roll], len(move.cards)
        chart = CHART[self.roll].name.lower()
        any_suit = size > 1 and self._any_suit_will_do()
        for card in move.cards:
            if card.code not in allowed and (is_joker(card.code) or not any_suit):
                return f"a roll of {self.roll} allows {chart}, not {card.name}"
        if not self.options.min_run <= size <= RANKS:
            return f"a run takes {self.options.min_run} to {RANKS} cards, not {size}"
        if all(is_joker(code) or code not in allowed for code in move.codes):
            return f"a run needs a {chart} card that is not a joker"
        cards = " ".join([card.name for card in move.cards])
        ace = "high" if self.options.ace_high else "low"
        return f"{cards} are not consecutive ranks (the ace is {ace})"

    # Views and copies

    def view(self, viewer: SupportsIndex | None) -> View:
        return View(
            hand=self.hand_of(viewer),
            seats=tuple([Seat(len(hand)) for hand in self.hands]),
            played_pile=NOTATION.faces(self.discard_pile),
            draw_pile_size=len(self.draw_pile),
            round=self.round,
            roller=self.roller,
            roll=self.roll,
            allowed=CHART[self.roll],
        )

    def clone(self) -> Self:
        twin = super().clone()
        twin.options = self.options
        twin.roll = self.roll
        twin.reshuffles = self.reshuffles
        return twin
