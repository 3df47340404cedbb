"""The rules of Five Crowns Junior, the treasure-chip game."""

from collections.abc import Mapping
from typing import Final, Self, SupportsIndex

from cardhall.engine.cards import Place
from cardhall.engine.chance.secret import Chance
from cardhall.engine.events import RoundStarted
from cardhall.engine.games.five_crowns_junior.cards import (
    COLORS,
    NOTATION,
    deck_with,
    largest_group_size,
    largest_match,
    without,
)
from cardhall.engine.games.five_crowns_junior.model import (
    EndReason,
    Options,
    Result,
    RoundScored,
    Seat,
    View,
    WildTurned,
)
from cardhall.engine.hands import different
from cardhall.engine.moves.notation import Move
from cardhall.engine.places import DISCARD_PILE, DRAW_PILE, SHOWN_BY
from cardhall.engine.shared_piles import SharedPilesState
from cardhall.engine.states.state import ranks_by

HAND_SIZE: Final = 5
ROUNDS: Final = 5

DRAW_OR_TAKE: Final[tuple[Move, ...]] = (Move("draw"), Move("take"))
DISCARD: Final = [Move("discard", (card,)) for card in NOTATION.cards.values()]  # By code.
GO_OUT: Final = [Move("go_out", (card,)) for card in NOTATION.cards.values()]


class FiveCrownsJunior(SharedPilesState):
    def __init__(self, seat_count: int, options: Options, chance: Chance) -> None:
        super().__init__(NOTATION, seat_count, chance)
        self.options = options
        # These four are replaced, never changed, so clones share them.
        self.wilds: list[int] = []  # One a round.
        self.treasure_chips = [0] * seat_count
        self.robby_chips = [0] * seat_count
        self.shown: list[list[int]] = []
        self.turns_taken = 0
        self.reshuffles = 0
        self.went_out: int | None = None

    @property
    def dealer(self) -> int:
        return (self.round - 1) % self.seat_count

    @property
    def wild(self) -> int:
        return self.wilds[self.round - 1]

    # Set-up

    def deck(self) -> list[int]:
        return deck_with(self.options.stars_per_color)

    def _set_up(self) -> None:
        self.wilds = self._chance.shuffled(list(COLORS), "wilds")
        self._start_round()

    def _start_round(self) -> None:
        self.round += 1
        if self._events is not None:
            self._events += [RoundStarted(self.round, self.dealer), WildTurned(COLORS[self.wild])]
        self._deal(f"round {self.round} deal", HAND_SIZE, turn_up=True)
        self.shown = [[] for _ in range(self.seat_count)]
        self.turns_taken = 0
        self.reshuffles = 0
        self.went_out = None
        self.turn = self._left_of(self.dealer)

    # A turn

    def _list_moves(self) -> tuple[Move, ...]:
        hand = self.hands[self.turn]
        if len(hand) == HAND_SIZE:
            return DRAW_OR_TAKE
        choices = different(hand)
        moves = [DISCARD[code] for code in choices]
        if self.went_out is None and largest_group_size(hand, self.wild) >= HAND_SIZE:
            for code in choices:
                if largest_group_size(without(code, hand), self.wild) == HAND_SIZE:
                    moves.append(GO_OUT[code])
        return tuple(moves)

    def _make(self, move: Move) -> None:
        if move.kind == "draw":
            if not self.draw_pile:
                self.reshuffles += 1
                self._reshuffle_discards(f"round {self.round} reshuffle {self.reshuffles}")
            self._take(self.turn, 1, self.draw_pile, DRAW_PILE)
        elif move.kind == "take":
            self._take(self.turn, 1, self.discard_pile, DISCARD_PILE)
        else:
            self._lay(self.turn, move.codes, self.discard_pile, DISCARD_PILE)
            if move.kind == "go_out":
                self.went_out = self.turn
            self._end_turn()

    def _end_turn(self) -> None:
        if self.went_out is not None:
            self._lay_match(self.turn)
        self.turns_taken += 1
        self.turn = self._left_of(self.turn)
        if self.turn == self.went_out:
            self._end_round()
        elif self.went_out is None and self.turns_taken == self.options.max_laps * self.seat_count:
            for seat in range(self.seat_count):
                self._lay_match(seat)
            self._end_round()

    def _lay_match(self, seat: int) -> None:
        match = largest_match(self.hands[seat], self.wild)
        self._show(seat, match)

    def _show(self, seat: int, codes: list[int]) -> None:
        shown = self.shown.copy()
        shown[seat] = shown[seat].copy()
        self._lay(seat, codes, shown[seat], SHOWN_BY[seat])
        self.shown = shown

    # Scoring

    def _end_round(self) -> None:
        sizes = tuple([len(match) for match in self.shown])
        treasure = tuple([int(size == HAND_SIZE) for size in sizes])
        robby = tuple([HAND_SIZE - size for size in sizes])
        for seat in range(self.seat_count):
            self._show(seat, self.hands[seat].copy())
        self.treasure_chips = [had + treasure[seat] for seat, had in enumerate(self.treasure_chips)]
        self.robby_chips = [had + robby[seat] for seat, had in enumerate(self.robby_chips)]
        self.score_sheet += (treasure,)
        if self._events is not None:
            self._events.append(RoundScored(self.round, self.went_out, sizes, treasure, robby))

        if self.round < ROUNDS:
            if not self.stops_after_round:
                self._start_round()
            return
        chips = zip(self.treasure_chips, self.robby_chips, strict=True)
        self._result = Result(
            scores=tuple(self.treasure_chips),
            ranks=ranks_by([(-treasures, robbies) for treasures, robbies in chips]),
            rounds=self.score_sheet,
            reason=EndReason.ALL_ROUNDS_PLAYED,
            robby_chips=tuple(self.robby_chips),
        )

    # Refusals

    def _why_not(self, move: Move) -> str:
        hand = self.hands[self.turn]
        if len(hand) == HAND_SIZE:
            return "you must draw or take a card first"
        if move.kind != "go_out":
            return "you already have six cards; discard one"
        if self.went_out is not None:
            return f"seat {self.went_out} has already gone out this round"
        size = len(largest_match(without(move.cards[0].code, hand), self.wild))
        found = f"a match of {size}" if size else "no match"
        return f"the other five cards hold {found}; going out takes a match of {HAND_SIZE}"

    # Views and copies

    def view(self, viewer: SupportsIndex | None) -> View:
        seats = [
            Seat(
                len(self.hands[seat]),
                NOTATION.faces(self.shown[seat]),
                self.treasure_chips[seat],
                self.robby_chips[seat],
                self._scores_of(seat),
            )
            for seat in range(self.seat_count)
        ]
        return View(
            hand=self.hand_of(viewer),
            seats=tuple(seats),
            discard_pile=NOTATION.faces(self.discard_pile),
            draw_pile_size=len(self.draw_pile),
            round=self.round,
            dealer=self.dealer,
            wild=COLORS[self.wild],
            past_wilds=tuple([COLORS[self.wilds[past]] for past in range(self.round - 1)]),
            turns_taken=self.turns_taken,
            went_out=self.went_out,
        )

    def _table(self) -> list[tuple[Place, list[int]]]:
        return super()._table() + [(SHOWN_BY[seat], cards) for seat, cards in enumerate(self.shown)]

    def _lay_table(self, cards: Mapping[Place, list[int]]) -> None:
        super()._lay_table(cards)
        self.shown = [list(cards.get(SHOWN_BY[seat], [])) for seat in range(self.seat_count)]

    def _shuffle_unseen(self) -> None:
        super()._shuffle_unseen()
        later = self._chance.shuffled(self.wilds[self.round :], "reseed wilds")
        self.wilds = self.wilds[: self.round] + later

    def clone(self) -> Self:
        twin = super().clone()
        twin.options = self.options
        twin.wilds = self.wilds
        twin.treasure_chips = self.treasure_chips
        twin.robby_chips = self.robby_chips
        twin.shown = self.shown
        twin.turns_taken = self.turns_taken
        twin.reshuffles = self.reshuffles
        twin.went_out = self.went_out
        return twin
