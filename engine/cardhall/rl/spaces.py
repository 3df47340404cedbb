"""A game's moves as numbered actions, and its views as arrays. Neither depends on the options."""

from collections.abc import Callable, Sequence
from functools import cache
from operator import index as as_integer
from typing import Any, Final, SupportsIndex, TypeAlias

import numpy as np
from mypy_extensions import mypyc_attr
from numpy.typing import NDArray

from cardhall.engine import Card, Game, IllegalMove, Move, View, new_game
from cardhall.engine.features import CardCounts, Features
from cardhall.engine.moves import Takes
from cardhall.engine.registry import game_module

Observation: TypeAlias = NDArray[np.float32]
Mask: TypeAlias = NDArray[np.int8]
Policy: TypeAlias = Callable[[Observation, Mask], int]

_ARRAY_OF: Final[Any] = np.frombuffer
_FLOATS: Final = np.dtype(np.float32)
_FLAGS: Final = np.dtype(np.int8)
_ROOM_TO_MEASURE: Final = 10_000  # More numbers than any observation has.


class Spaces:
    def __init__(self, game: Game) -> None:
        self._game = game
        self._encoding = game_module(game, "encoding")
        self._counts: CardCounts = self._encoding.COUNTS
        cards = sorted(game.notation.cards.values(), key=lambda card: card.code)

        self.actions: list[str] = []  # Each action's name.
        self._kinds: dict[str, _Kind] = {}
        for kind, takes in game.notation.kinds.items():
            self._kinds[kind] = _Kind(len(self.actions), is_picked=takes is Takes.CARDS)
            if takes is Takes.CARD:
                self.actions += [str(Move(kind, (card,))) for card in cards]
            elif takes is Takes.NUMBER:
                self.actions += [str(Move(kind, number=each)) for each in self._encoding.NUMBERS]
            else:
                self.actions.append(str(Move(kind)))
        self._first_pick = len(self.actions)
        self.picks: dict[int, Card] = {}
        if Takes.CARDS in game.notation.kinds.values():
            self.picks = dict(enumerate(cards, start=self._first_pick))
            self.actions += [f"pick {card.name}" for card in cards]
        self.observation_size = self._measure()

    def __reduce__(self) -> tuple[Any, ...]:
        return spaces_for, (self._game,)

    def next_action(self, move: Move, picks_made: int) -> int:
        """A move is one action, or its cards picked lowest first and then its kind."""
        kind, index_of = self._kinds[move.kind], self._counts.index_of
        if kind.is_picked:
            if picks_made == len(move.codes):
                return kind.first_action
            return self._first_pick + index_of[sorted(move.codes)[picks_made]]
        if move.number:
            return kind.first_action + int(self._encoding.NUMBERS.index(move.number))
        return kind.first_action + (index_of[move.codes[0]] if move.codes else 0)

    def observe(self, view: View, seat: int, picked: Sequence[Card]) -> Observation:
        """The hand, the cards picked, the table, and each seat from the viewer's own leftwards."""
        out = Features(self.observation_size)
        self._write(view, seat, tuple(picked), out)
        observation: Observation = _ARRAY_OF(out.buffer, _FLOATS)
        return observation

    def _write(self, view: View, seat: int, picked: tuple[Card, ...], out: Features) -> None:
        out.cards(self._counts, view.hand)
        if self.picks:
            out.cards(self._counts, picked)
        self._encoding.table(view, out)
        seat_count = len(view.seats)
        for step in range(seat_count):
            out.flag(True)
            self._encoding.seat(view, (seat + step) % seat_count, out)

    def _measure(self) -> int:
        """The size of an observation of a full table."""
        out = Features(_ROOM_TO_MEASURE)
        self._write(new_game(self._game.id, self._game.max_seats, seed="").view(0), 0, (), out)
        return out.written


class _Kind:
    def __init__(self, first_action: int, is_picked: bool) -> None:
        self.first_action = first_action
        self.is_picked = is_picked


@cache
def spaces_for(game: Game) -> Spaces:
    return Spaces(game)


@mypyc_attr(serializable=True)
class Choice:
    """One of the legal moves, chosen an action at a time. No action leads to a dead end."""

    def __init__(self, spaces: Spaces, legal_moves: Sequence[Move]) -> None:
        self._spaces = spaces
        self._moves = tuple(legal_moves)
        self._open = list(range(len(self._moves)))  # The moves that the picks so far can lead to.
        self._actions = [spaces.next_action(move, 0) for move in self._moves]  # For each open one.
        self.picked: list[Card] = []

    def mask(self) -> Mask:
        flags = bytearray(len(self._spaces.actions))
        for action in self._actions:
            flags[action] = 1
        mask: Mask = _ARRAY_OF(flags, _FLAGS)
        return mask

    def take(self, action: SupportsIndex) -> int | None:
        """The index of the move that this action completes, or None if it only picks a card."""
        taken = as_integer(action)
        rest = [self._open[at] for at, action in enumerate(self._actions) if action == taken]
        if not rest:
            allowed = [
                f"{each} ({self._spaces.actions[each]})" for each in self.mask().nonzero()[0]
            ]
            raise IllegalMove(f"action {taken} is masked out; choose from {', '.join(allowed)}")
        if taken not in self._spaces.picks:
            return rest[0]
        self._open = rest
        self.picked.append(self._spaces.picks[taken])
        self._actions = [self._spaces.next_action(self._moves[at], len(self.picked)) for at in rest]
        return None
