"""The rules of Five Crowns Junior, the sets-and-runs game."""

from typing import Final, Self, SupportsIndex

from cardhall.engine.chance.secret import Chance
from cardhall.engine.events import RoundStarted
from cardhall.engine.games.five_crowns_melds.cards import (
    FULL_DECK,
    NOTATION,
    SHORT_DECK,
    SMALLEST_MELD,
    melds_in,
    points_for,
    rank_of,
)
from cardhall.engine.games.five_crowns_melds.model import (
    EndReason,
    MeldScored,
    Options,
    Result,
    RoundScored,
    Seat,
    Shape,
    View,
)
from cardhall.engine.moves.notation import Move, MovesOfCards
from cardhall.engine.places import DISCARD_PILE, DRAW_PILE
from cardhall.engine.shared_piles import SharedPilesState
from cardhall.engine.states.state import ranks_by

HAND_SIZE: Final = 5

DRAW: Final = Move("draw")
END_TURN: Final = Move("end_turn")
MUST_DRAW: Final[tuple[Move, ...]] = (DRAW,)
MUST_END_TURN: Final[tuple[Move, ...]] = (END_TURN,)
MELD: Final = MovesOfCards(NOTATION, "meld")


class FiveCrownsMelds(SharedPilesState):
    def __init__(self, seat_count: int, options: Options, chance: Chance) -> None:
        super().__init__(NOTATION, seat_count, chance)
        self.options = options
        self.totals = [0] * seat_count
        self.round_points = [0] * seat_count
        self.has_drawn = False
        self.has_melded = False
        self.idle_turns = 0

    @property
    def dealer(self) -> int:
        return (self.round - 1) % self.seat_count

    # Set-up

    def deck(self) -> list[int]:
        return FULL_DECK if self.options.full_deck else SHORT_DECK

    def _set_up(self) -> None:
        self._start_round()

    def _start_round(self) -> None:
        self.round += 1
        if self._events is not None:
            self._events.append(RoundStarted(self.round, self.dealer))
        self._deal(f"round {self.round} deal", HAND_SIZE, turn_up=True)
        self.round_points = [0] * self.seat_count
        self.idle_turns = 0
        self._give_turn_to(self._left_of(self.dealer))

    # A turn

    def _give_turn_to(self, seat: int) -> None:
        self.turn = seat
        self.has_drawn = False
        self.has_melded = False

    def _list_moves(self) -> tuple[Move, ...]:
        may_draw = bool(self.draw_pile) and not self.has_drawn
        may_end_turn = self.has_melded or not may_draw
        melds = melds_in(self.hands[self.turn])
        if not melds and may_draw != may_end_turn:
            return MUST_DRAW if may_draw else MUST_END_TURN
        moves = [DRAW] if may_draw else []
        for meld in melds:
            moves.append(MELD.of(meld))
        if may_end_turn:
            moves.append(END_TURN)
        return tuple(moves)

    def _make(self, move: Move) -> None:
        if move.kind == "draw":
            self._take(self.turn, 1, self.draw_pile, DRAW_PILE)
            self.has_drawn = True
        elif move.kind == "end_turn":
            self._end_turn()
        else:
            self._meld(move.codes)

    def _meld(self, codes: list[int]) -> None:
        seat = self.turn
        self._lay(seat, codes, self.discard_pile, DISCARD_PILE)
        self.has_melded = True
        points = points_for(codes)
        self.round_points[seat] += points
        self.totals[seat] += points
        if self._events is not None:
            shape = Shape.SET if rank_of(codes[0]) == rank_of(codes[1]) else Shape.RUN
            self._events.append(MeldScored(seat, shape, points))
        if not self.hands[seat]:
            self._end_round(went_out=seat)

    def _end_turn(self) -> None:
        self.idle_turns = 0 if self.has_drawn or self.has_melded else self.idle_turns + 1
        if self.idle_turns == self.seat_count:
            self._end_round(went_out=None)
        else:
            self._give_turn_to(self._left_of(self.turn))

    # Scoring

    def _end_round(self, went_out: int | None) -> None:
        scores, totals = tuple(self.round_points), tuple(self.totals)
        self.score_sheet += (scores,)
        if self._events is not None:
            self._events.append(RoundScored(self.round, went_out, scores, totals))
        if self.round < self.options.rounds:
            if not self.stops_after_round:
                self._start_round()
        else:
            ranks = ranks_by([-total for total in totals])
            self._result = Result(totals, ranks, self.score_sheet, EndReason.ALL_ROUNDS_PLAYED)

    # Refusals

    def _why_not(self, move: Move) -> str:
        if move.kind == "draw":
            return "you have drawn this turn" if self.has_drawn else "the draw pile is empty"
        if move.kind == "end_turn":
            return "you must draw or meld before you end your turn"
        if len(move.cards) < SMALLEST_MELD:
            return f"a meld takes at least {SMALLEST_MELD} cards"
        cards = " ".join([card.name for card in move.cards])
        return f"{cards} is neither a set of one rank nor a run in one suit"

    # Views and copies

    def view(self, viewer: SupportsIndex | None) -> View:
        seats = [
            Seat(len(hand), self.totals[seat], self._scores_of(seat))
            for seat, hand in enumerate(self.hands)
        ]
        return View(
            hand=self.hand_of(viewer),
            seats=tuple(seats),
            discard_pile=NOTATION.faces(self.discard_pile),
            draw_pile_size=len(self.draw_pile),
            round=self.round,
            dealer=self.dealer,
            has_drawn=self.has_drawn,
            has_melded=self.has_melded,
            idle_turns=self.idle_turns,
        )

    def clone(self) -> Self:
        twin = super().clone()
        twin.options = self.options
        twin.totals = self.totals.copy()
        twin.round_points = self.round_points.copy()
        twin.has_drawn = self.has_drawn
        twin.has_melded = self.has_melded
        twin.idle_turns = self.idle_turns
        return twin
