"""A game's moves as numbered actions, and its views as arrays. Neither depends on the options."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from cardhall.engine import Card, Game, IllegalMove, Move, View, new_game
from cardhall.engine.moves import Takes
from cardhall.engine.registry import game_module

Observation: TypeAlias = NDArray[np.float32]
Mask: TypeAlias = NDArray[np.int8]
Policy: TypeAlias = Callable[[Observation, Mask], int]


class Spaces:
    def __init__(self, game: Game) -> None:
        self._game = game
        cards = sorted(game.notation.cards.values(), key=lambda card: card.code)

        self.actions: list[str] = []  # Each action's name.
        for kind, takes in game.notation.kinds.items():
            if takes is Takes.CARD:
                self.actions += [str(Move(kind, (card,))) for card in cards]
            elif takes is Takes.NUMBER:
                numbers = game_module(game, "encoding").NUMBERS
                self.actions += [str(Move(kind, number=each)) for each in numbers]
            else:
                self.actions.append(str(Move(kind)))
        self.picks: dict[int, Card] = {}
        if Takes.CARDS in game.notation.kinds.values():
            self.picks = dict(enumerate(cards, start=len(self.actions)))
            self.actions += [f"pick {card.name}" for card in cards]
        self._by_name = {name: action for action, name in enumerate(self.actions)}
        self._pick_of = {card.code: action for action, card in self.picks.items()}

        any_view = new_game(game.id, game.min_seats, seed="").view(0)
        self.observation_size = len(self.observe(any_view, 0, ()))

    def spell(self, move: Move) -> tuple[int, ...]:
        """The actions that make a move: one, or its cards picked lowest first and then its kind."""
        if self._game.notation.kinds[move.kind] is not Takes.CARDS:
            return (self._by_name[str(move)],)
        picks = sorted([self._pick_of[card.code] for card in move.cards])
        return (*picks, self._by_name[str(Move(move.kind))])

    def observe(self, view: View, seat: int, picked: Sequence[Card]) -> Observation:
        """The hand, the cards picked, the table, and each seat from the viewer's own leftwards."""
        encoding, seat_count = game_module(self._game, "encoding"), len(view.seats)
        values: list[float] = encoding.COUNTS(view.hand)
        if self.picks:
            values += encoding.COUNTS(picked)
        values += encoding.table(view)
        for step in range(seat_count):
            of_seat = [1.0, *encoding.seat(view, (seat + step) % seat_count)]
            values += of_seat
        values += [0.0] * len(of_seat) * (self._game.max_seats - seat_count)
        return np.array(values, dtype=np.float32).clip(-1, 1)


@cache
def spaces_for(game: Game) -> Spaces:
    return Spaces(game)


class Choice:
    """One of the legal moves, chosen an action at a time. No action leads to a dead end."""

    def __init__(self, spaces: Spaces, legal_moves: Sequence[Move]) -> None:
        self._spaces = spaces
        self._open = {spaces.spell(move): index for index, move in enumerate(legal_moves)}
        self.picked: list[Card] = []

    def mask(self) -> Mask:
        mask = np.zeros(len(self._spaces.actions), dtype=np.int8)
        for actions in self._open:
            mask[actions[0]] = 1
        return mask

    def take(self, action: int) -> int | None:
        """The index of the move that this action completes, or None if it only picks a card."""
        rest = {actions[1:]: index for actions, index in self._open.items() if actions[0] == action}
        if not rest:
            allowed = [
                f"{each} ({self._spaces.actions[each]})" for each in self.mask().nonzero()[0]
            ]
            raise IllegalMove(f"action {action} is masked out; choose from {', '.join(allowed)}")
        if () in rest:
            return rest[()]
        self._open = rest
        self.picked.append(self._spaces.picks[int(action)])
        return None
