"""A game's moves as numbered actions, and its views as arrays. Neither depends on the options."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, Final, SupportsIndex, TypeAlias

import numpy as np
from mypy_extensions import mypyc_attr
from numpy.typing import NDArray

from cardhall.engine.cards import Card
from cardhall.engine.chance.secret import SEED_BYTES, Chance, as_int
from cardhall.engine.errors import BadGame, IllegalMove
from cardhall.engine.features import CardCounts, Features
from cardhall.engine.game import Game
from cardhall.engine.model import View
from cardhall.engine.moves.notation import HIGHEST, Move, MoveForm, Takes
from cardhall.engine.states.state import State

Observation: TypeAlias = NDArray[np.float32]
Mask: TypeAlias = NDArray[np.int8]
Policy: TypeAlias = Callable[[Observation, Mask], int]

_ARRAY_OF: Final[Any] = np.frombuffer
_FLOATS: Final = np.dtype(np.float32)
_FLAGS: Final = np.dtype(np.int8)
_RULED_OUT: Final = -1
_ROOM_TO_MEASURE: Final = 100_000  # More numbers than any observation has.


class _Kind:
    """The actions of one kind of move: one for each card, number and choice that it can have."""

    def __init__(self, form: MoveForm, numbers: Sequence[int], first_action: int) -> None:
        self.first_action = first_action
        self.has_card = form.takes is Takes.CARD
        self.is_picked = form.takes is Takes.CARDS
        self._has_sizes = bool(form.sizes)
        # A range has an action for each size that the game names, whatever numbers those are.
        self._numbers: list[int | str] = [""]
        if form.has_number:
            self._numbers = [*(form.sizes or form.numbers or numbers)]
        self._choices = list(form.choices) or [""]
        self._variants = len(self._numbers) * len(self._choices)

    def names(self, kind: str, cards: list[Card]) -> list[str]:
        """In the order of their actions, and without any cards that are picked."""
        return [
            Move(kind, choice=choice).label(card, str(number))
            for card in ([it.name for it in cards] if self.has_card else [""])
            for number in self._numbers
            for choice in self._choices
        ]

    def action_of(self, move: Move, index_of_card: list[int]) -> int:
        offset = index_of_card[move.codes[0]] * self._variants if self.has_card else 0
        if self._variants > 1:
            if self._has_sizes:
                size = HIGHEST if move.range is None else move.range.sizes[move.number]
                number = self._numbers.index(size)
            else:
                number = self._numbers.index(move.number) if move.has_number else 0
            offset += number * len(self._choices) + self._choices.index(move.choice)
        return self.first_action + offset


class Spaces:
    def __init__(self, game: Game) -> None:
        encoding = game.require(game.encoding, "encoding", "training")
        self._game = game
        self._counts: CardCounts = encoding.counts
        self._table, self._seat = encoding.table, encoding.seat
        self._table_in, self._seat_in = encoding.table_in, encoding.seat_in
        cards = sorted(game.notation.cards.values(), key=lambda card: card.code)

        self.actions: list[str] = []  # Each action's name.
        self._kinds: dict[str, _Kind] = {}
        for name, form in game.notation.forms.items():
            kind = self._kinds[name] = _Kind(form, encoding.numbers, len(self.actions))
            self.actions += kind.names(name, cards)
        self.first_pick = len(self.actions)
        self.pickable: list[int] = []  # The code of the card that each action from there picks.
        if Takes.CARDS in game.notation.kinds.values():
            self.pickable = [card.code for card in cards]
            self.actions += [f"pick {card.name}" for card in cards]
        self.observation_size = self._measure()

    def __reduce__(self) -> tuple[Any, ...]:
        return spaces_for, (self._game,)

    def state_size(self, seat_count: int) -> int:
        return seat_count * (1 + self.observation_size)

    def next_action(self, move: Move, picks_made: int) -> int:
        """A move is one action, or its cards picked lowest first and then its kind."""
        kind, index_of = self._kinds[move.kind], self._counts.index_of
        if kind.is_picked and picks_made < len(move.codes):
            codes = sorted(move.codes) if len(move.codes) > 1 else move.codes
            return self.first_pick + index_of[codes[picks_made]]
        return kind.action_of(move, index_of)

    def observe(self, view: View, seat: int, picked: Sequence[int]) -> Observation:
        out = Features(self.observation_size)
        self._write_view(view, seat, list(picked), out)
        return array_of(out)

    def write_state(self, state: State, seat: int, picked: list[int], out: Features) -> None:
        """Add the seat's observation, with no view built if the game's encoding needs none."""
        end = out.written + self.observation_size
        table, write_seat = self._table_in, self._seat_in
        if table is None or write_seat is None:
            self._write_view(state.view(seat), seat, picked, out)
        else:
            self._write_cards(state.hands[seat], picked, out)
            table(state, out)
            _write_seats(write_seat, state, seat, state.seat_count, out)
        if out.written > end:
            raise BadGame(f"the encoding of {self._game.id} must always write as many numbers")
        out.written = end

    def _write_view(self, view: View, seat: int, picked: list[int], out: Features) -> None:
        self._write_cards([card.code for card in view.hand], picked, out)
        self._table(view, out)
        _write_seats(self._seat, view, seat, len(view.seats), out)

    def _write_cards(self, hand: list[int], picked: list[int], out: Features) -> None:
        out.codes(self._counts, hand)
        if self.pickable:
            out.codes(self._counts, picked)

    def _measure(self) -> int:
        """The size of an observation of a full table."""
        game, out = self._game, Features(_ROOM_TO_MEASURE)
        state = game.start(game.max_seats, game.resolve_options({}), Chance(bytes(SEED_BYTES)))
        self._write_view(state.view(0), 0, [], out)
        return out.written


def _write_seats(
    write: Callable[[Any, int, Features], None], table: object, own: int, count: int, out: Features
) -> None:
    """From the viewer's own seat leftwards."""
    for step in range(count):
        out.flag(True)
        write(table, (own + step) % count, out)


@cache
def spaces_for(game: Game) -> Spaces:
    return Spaces(game)


def array_of(features: Features) -> Observation:
    array: Observation = _ARRAY_OF(features.buffer, _FLOATS)
    return array


@mypyc_attr(serializable=True)
class Choice:
    """One of the legal moves, chosen an action at a time. No action leads to a dead end."""

    def __init__(
        self, spaces: Spaces, legal_moves: Sequence[Move], skip_forced: bool = False
    ) -> None:
        self._spaces = spaces
        self._moves = tuple(legal_moves)
        self._skip_forced = skip_forced
        self.picked: list[int] = []  # By code.
        # For each move, the action that leads on to it, unless the picks have ruled it out.
        self._actions = [spaces.next_action(move, 0) for move in self._moves]
        if skip_forced:
            self._make_forced_picks()

    @property
    def is_open(self) -> bool:
        return bool(self._moves)

    def allows(self, action: int) -> bool:
        return action != _RULED_OUT and action in self._actions

    def mask(self) -> Mask:
        flags = bytearray(len(self._spaces.actions))
        self.mark(flags, 0)
        mask: Mask = _ARRAY_OF(flags, _FLAGS)
        return mask

    def mark(self, flags: bytearray, start: int) -> None:
        for action in self._actions:
            if action != _RULED_OUT:
                flags[start + action] = 1

    def refusal(self, action: int) -> str:
        allowed = [f"{each} ({self._spaces.actions[each]})" for each in self.mask().nonzero()[0]]
        return f"action {action} is masked out; choose from {', '.join(allowed)}"

    def take(self, action: SupportsIndex) -> int | None:
        """The index of the move that this action completes, or None if there is more to choose."""
        taken = as_int(action)
        if not self.allows(taken):
            raise IllegalMove(self.refusal(taken))
        if taken < self._spaces.first_pick or (self._skip_forced and self._leading(taken) == 1):
            return self._actions.index(taken)
        self._pick(taken)
        if self._skip_forced:
            self._make_forced_picks()
        return None

    def _leading(self, action: int) -> int:
        """How many moves this action leads on to."""
        return self._actions.count(action)

    def _pick(self, action: int) -> None:
        spaces = self._spaces
        self.picked.append(spaces.pickable[action - spaces.first_pick])
        self._actions = [
            spaces.next_action(move, len(self.picked))
            if self._actions[at] == action
            else _RULED_OUT
            for at, move in enumerate(self._moves)
        ]

    def _make_forced_picks(self) -> None:
        """While several moves are left and all of them go on with the same card."""
        while self._spaces.pickable and len(self._moves) > 1:
            action = max(self._actions)
            if not 1 < self._leading(action) == len(self._moves) - self._leading(_RULED_OUT):
                return
            self._pick(action)
