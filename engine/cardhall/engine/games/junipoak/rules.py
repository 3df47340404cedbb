"""The rules of Junipoak."""

from collections.abc import Mapping
from typing import Final, Self, SupportsIndex

from cardhall.engine.cards import Place
from cardhall.engine.chance.secret import Chance
from cardhall.engine.events import RoundStarted
from cardhall.engine.games.junipoak.cards import (
    HIGHEST,
    NOTATION,
    NUMBER_CARDS,
    SHAMROCK,
    can_make,
    hand_value,
    ways_to_make,
)
from cardhall.engine.games.junipoak.cut import cut_for_titles
from cardhall.engine.games.junipoak.model import (
    Called,
    CountChanged,
    EndReason,
    HolderFound,
    Marker,
    MarkerTurned,
    Options,
    PointsGiven,
    PointsReason,
    Result,
    RoundScored,
    Seat,
    View,
)
from cardhall.engine.hands import deal_from
from cardhall.engine.moves.notation import Move, MovesOfCards
from cardhall.engine.places import DECK, DISCARD_PILE, PILE_OF, SHOWN_BY
from cardhall.engine.states.state import State, ranks_by

HAND_SIZE: Final = 4
BUST_POINTS: Final = 5
SHAMROCK_BONUS: Final = -10

DRAW: Final = Move("draw")
PASS: Final = Move("pass")
CALL: Final = Move("call")
BUST: Final = Move("bust")
MUST_DRAW: Final[tuple[Move, ...]] = (DRAW,)
MUST_PASS: Final[tuple[Move, ...]] = (PASS,)
PLAY: Final = MovesOfCards(NOTATION, "play")
STARTS: Final = tuple([Move("start", number=count) for count in range(1, HIGHEST + 1)])


class Junipoak(State):
    def __init__(self, seat_count: int, options: Options, chance: Chance) -> None:
        super().__init__(NOTATION, seat_count, chance)
        self.options = options
        self.dealer = 0
        self.scorekeeper = 0
        self.totals = [0] * seat_count
        self.own_piles: list[list[int]] = []  # Clones share each, like its hand.
        self.shown: list[list[int]] = []
        self._clear_table()

    def _clear_table(self) -> None:
        self.centre: list[int] = []
        self.adjustments = [0] * self.seat_count
        self.count = 0
        self.dealer_chooses = False
        self.holder: int | None = None
        self.no_draw = False
        self.has_drawn = False
        self.may_call = False
        self.called = False
        self.bustable = False
        self.holder_came_round = False

    # Set-up

    def deck(self) -> list[int]:
        return [*NUMBER_CARDS, SHAMROCK] if self.options.shamrock else NUMBER_CARDS

    def _set_up(self) -> None:
        titles = cut_for_titles(self.seat_count, self._chance, self._events)
        self.dealer = titles.dealer
        self.scorekeeper = titles.scorekeeper
        self._start_round()

    def _start_round(self) -> None:
        self.round += 1
        self._clear_table()
        if self._events is not None:
            self._events.append(RoundStarted(self.round, self.dealer))
        deck = self._chance.shuffled(self.deck(), f"round {self.round} deal")
        self.hands = [[] for _ in range(self.seat_count)]
        self._deal_piles(deck, [len(deck) // self.seat_count] * self.seat_count)
        self.centre = deck  # The card left over, in the variation.
        self._report(DECK, DISCARD_PILE, deck)
        if deck == [SHAMROCK]:
            # The dealer chooses blind, so nobody takes a hand yet.
            self._give(self.dealer, SHAMROCK_BONUS, PointsReason.SHAMROCK)
            self.dealer_chooses = True
            self.turn = self.dealer
        else:
            self._open(deck[0] if deck else 0)

    def _deal_piles(self, deck: list[int], sizes: list[int]) -> None:
        self.own_piles = []
        for seat, size in enumerate(sizes):
            self.own_piles.append(deal_from(deck, size))
            self._report(DECK, PILE_OF[seat], self.own_piles[seat])

    def _open(self, count: int) -> None:
        self.dealer_chooses = False
        if count:
            self._set_count(count)
        for seat in range(self.seat_count):
            self._take_own(seat, HAND_SIZE)
        self.turn = self._left_of(self.dealer)

    def _take_own(self, seat: int, count: int) -> None:
        self._own_cards(seat)
        self._take(seat, count, self.own_piles[seat], PILE_OF[seat])

    def _copy_cards_of(self, seat: int) -> None:
        super()._copy_cards_of(seat)
        self.own_piles[seat] = self.own_piles[seat].copy()

    # A turn

    def _can_play(self) -> bool:
        return not self.has_drawn and can_make(self.count + 1, self.hands[self.turn])

    def may_draw(self) -> bool:
        return bool(self.own_piles[self.turn]) and not self.no_draw

    def _list_moves(self) -> tuple[Move, ...]:
        if self.dealer_chooses:
            return STARTS
        if self._can_play():
            ways = ways_to_make(self.count + 1, self.hands[self.turn])
            if not (self.may_call or self.bustable):
                return tuple([PLAY.of_bundle(way) for way in ways])
            moves = [PLAY.of_bundle(way) for way in ways]
        elif self.may_call or self.bustable:
            moves = [DRAW if self.may_draw() else PASS]
        else:
            return MUST_DRAW if self.may_draw() else MUST_PASS
        if self.may_call:
            moves.append(CALL)
        if self.bustable:
            moves.append(BUST)
        return tuple(moves)

    def _make(self, move: Move) -> None:
        if move.codes:
            self._play(move.codes)
        elif move.kind == "draw":
            self._draw()
        elif move.kind == "pass":
            self._end_turn()
        elif move.kind == "call":
            self._call()
        elif move.kind == "bust":
            self._bust()
        else:
            self._open(move.number)

    def _play(self, codes: list[int]) -> None:
        seat = self.turn
        self._lay(seat, codes, self.centre, DISCARD_PILE)
        self._set_count(self.count + 1)
        missing = HAND_SIZE - len(self.hands[seat])
        if missing > 0 and self.may_draw():
            self._take_from_pile(min(missing, len(self.own_piles[seat])))
        if self._is_holder(seat) and len(self.hands[seat]) < HAND_SIZE and not self.no_draw:
            self.no_draw = True
            if self._events is not None:
                self._events.append(MarkerTurned(Marker.NO_DRAW))

    def _draw(self) -> None:
        self._take_from_pile(1)
        if self.may_call:
            self.has_drawn = True
        else:
            self._end_turn()

    def _set_count(self, count: int) -> None:
        self.count = count
        if self._events is not None:
            self._events.append(CountChanged(count))

    def _end_turn(self) -> None:
        if self.may_call:
            self.may_call = False
            self.bustable = True
        self.has_drawn = False
        if self.holder_came_round and self._is_holder(self.turn) and self.options.single_lap:
            self._end_round(self.turn)
            return
        self.turn = self._left_of(self.turn)
        if self._is_holder(self.turn):
            self.bustable = False
            self.holder_came_round = True
            if not self._can_play():
                self._end_round(self.turn)

    # The holder, calling and busting

    def _is_holder(self, seat: int) -> bool:
        holder = self.holder
        return holder is not None and holder == seat

    def _take_from_pile(self, count: int) -> None:
        seat = self.turn
        self._take_own(seat, count)
        if self.own_piles[seat] or self.holder is not None:
            return
        self.holder = seat
        self.may_call = True
        if self._events is not None:
            self._events.append(HolderFound(seat))
        if self.options.auto_call:
            self._call()

    def _call(self) -> None:
        self.may_call = False
        self.called = True
        if self._events is not None:
            self._events.append(Called(self.turn))

    def _bust(self) -> None:
        assert self.holder is not None
        self.bustable = False
        self._give(self.holder, BUST_POINTS, PointsReason.BUSTED)
        self._give(self.turn, -BUST_POINTS, PointsReason.BUSTER)

    def _give(self, seat: int, points: int, reason: PointsReason) -> None:
        self.adjustments[seat] += points
        self.totals[seat] += points
        if self._events is not None:
            self._events.append(PointsGiven(seat, points, reason))

    # Scoring

    def _end_round(self, holder: int) -> None:
        values = [hand_value(hand) for hand in self.hands]
        shown: list[list[int]] = [[] for _ in range(self.seat_count)]
        scores = self.adjustments.copy()
        for seat in range(self.seat_count):
            self._lay_hand(seat, shown[seat], SHOWN_BY[seat])
            keeps_hand = seat == holder and not self.options.holder_scores_zero
            points = values[seat] if keeps_hand else values[seat] - values[holder]
            scores[seat] += points
            self.totals[seat] += points
        self.score_sheet += (tuple(scores),)
        if self._events is not None:
            breakdown = tuple(values), tuple(self.adjustments), tuple(scores), tuple(self.totals)
            self._events.append(RoundScored(self.round, holder, *breakdown))

        limit = self.options.losing_score
        losers = tuple([seat for seat, total in enumerate(self.totals) if total >= limit])
        if losers or self.round == self.options.max_rounds:
            reason = EndReason.LOSING_SCORE if losers else EndReason.MAX_ROUNDS
            totals = tuple(self.totals)
            self._result = Result(totals, ranks_by(totals), self.score_sheet, reason, losers)
            self.shown = shown
        elif self.stops_after_round and not self.options.shamrock:  # Its deal can give points.
            self._clear_table()
        else:
            self.dealer = self._left_of(self.dealer)
            self._start_round()

    # Refusals

    def _why_not(self, move: Move) -> str:
        if self.dealer_chooses:
            return f"the Shamrock is up, so the dealer must start the count at 1 to {HIGHEST}"
        if move.kind == "start":
            return "the count is chosen only when the Shamrock is turned up"
        if move.kind in ("call", "bust") and self.options.auto_call:
            return "with auto_call there is no calling or busting"
        if move.kind == "call":
            return "only the holder calls, once, in the turn in which their pile ran out"
        if move.kind == "bust":
            return "there is no holder to bust for failing to call"
        if move.kind == "play":
            return self._why_not_play(move)
        if self._can_play():
            return f"you can make {self.count + 1}, so you must play"
        if move.kind == "pass":
            return "you may draw, so you cannot pass"
        return "the marker is on No-Draw" if self.own_piles[self.turn] else "your pile is empty"

    def _why_not_play(self, move: Move) -> str:
        if self.has_drawn:
            return "you cannot play after drawing"
        codes = move.codes
        total = sum([code for code in codes if code != SHAMROCK])
        makes = f"{total + 1} to {total + HIGHEST}" if SHAMROCK in codes else str(total)
        cards = " + ".join([card.name for card in move.cards])
        return f"{cards} makes {makes}; the target is {self.count + 1}"

    # Views and copies

    def view(self, viewer: SupportsIndex | None) -> View:
        seats = [
            Seat(
                len(self.hands[seat]),
                len(self.own_piles[seat]),
                self.totals[seat],
                self._scores_of(seat),
                NOTATION.faces(self.shown[seat]) if self.shown else (),
            )
            for seat in range(self.seat_count)
        ]
        return View(
            hand=self.hand_of(viewer),
            seats=tuple(seats),
            centre=NOTATION.faces(self.centre),
            round=self.round,
            dealer=self.dealer,
            scorekeeper=self.scorekeeper,
            count=self.count,
            target=None if self.dealer_chooses else self.count + 1,
            holder=self.holder,
            marker=Marker.NO_DRAW if self.no_draw else Marker.DRAW,
            called=self.called,
            bustable=self.bustable,
        )

    def _table(self) -> list[tuple[Place, list[int]]]:
        piles = [(PILE_OF[seat], pile) for seat, pile in enumerate(self.own_piles)]
        shown = [(SHOWN_BY[seat], cards) for seat, cards in enumerate(self.shown)]
        return [*piles, (DISCARD_PILE, self.centre), *shown]

    def _lay_table(self, cards: Mapping[Place, list[int]]) -> None:
        self.own_piles = [list(cards.get(PILE_OF[seat], [])) for seat in range(self.seat_count)]
        self.centre = list(cards.get(DISCARD_PILE, []))
        self.shown = [list(cards.get(SHOWN_BY[seat], [])) for seat in range(len(self.shown))]

    def _shuffle_unseen(self) -> None:
        unseen: list[int] = []
        for seat, pile in enumerate(self.own_piles):
            self._report(PILE_OF[seat], DECK, pile)
            unseen += pile
        sizes = [len(pile) for pile in self.own_piles]
        self._deal_piles(self._chance.shuffled(unseen, "reseed"), sizes)

    def clone(self) -> Self:
        twin = super().clone()
        twin.options = self.options
        twin.dealer = self.dealer
        twin.scorekeeper = self.scorekeeper
        twin.totals = self.totals.copy()
        twin.own_piles = self.own_piles.copy()
        twin.shown = self.shown
        twin.centre = self.centre.copy()
        twin.adjustments = self.adjustments.copy()
        twin.count = self.count
        twin.dealer_chooses = self.dealer_chooses
        twin.holder = self.holder
        twin.no_draw = self.no_draw
        twin.has_drawn = self.has_drawn
        twin.may_call = self.may_call
        twin.called = self.called
        twin.bustable = self.bustable
        twin.holder_came_round = self.holder_came_round
        return twin
