"""Copies what a game's rules keep, as deepcopy() would, in a fraction of the time."""

from copy import deepcopy
from enum import Enum
from typing import Any, Final

from cardhall.engine.cards import Card, Place
from cardhall.engine.chance.secret import Chance
from cardhall.engine.moves.notation import Move, Notation
from cardhall.engine.options import Options
from cardhall.engine.tricks import Ranking

_CONSTANTS: Final = (int, str, float, Enum, Card, Place, Move, Options, Notation, Ranking, Chance)
_IS_CONSTANT: Final[dict[object, bool]] = {}  # By class, since isinstance() is slow for most.
_DEEPEST: Final = 8
_MOST_SEARCHED: Final = 24


def is_constant(value: object) -> bool:
    """Whether a copy can share it."""
    if value is None or type(value) is int or type(value) is bool:
        return True
    known = _IS_CONSTANT.get(type(value))
    if known is None:
        known = _IS_CONSTANT[type(value)] = isinstance(value, _CONSTANTS)
    return known


class Copier:
    """Whatever it reaches twice, it copies once, so that the copy shares what the original does."""

    def __init__(self, originals: list[Any], copies: list[Any]) -> None:
        """These have been copied already."""
        # Searching a short list by identity is several times as quick as deepcopy()'s dict.
        self._originals = originals
        self._copies = copies
        self._memo: dict[int, Any] | None = None
        self.splits = False  # Whether to copy a thing afresh each time that it is reached.

    def copy(self, value: Any, depth: int) -> Any:
        if is_constant(value):
            return value
        if depth > _DEEPEST:  # Compiled, a long chain of lists would overflow the stack.
            return deepcopy(value, self._as_memo())
        if type(value) is tuple:
            return self._copy_tuple(value, depth + 1)
        if not self.splits and (made := self._copy_made_of(value)) is not None:
            return made
        if type(value) is list:
            return self._copy_list(value, depth + 1)
        if type(value) is dict:
            return self._copy_dict(value, depth + 1)
        if type(value) is set and all(is_constant(it) for it in value):
            return self._note(value, value.copy())
        return deepcopy(value, self._as_memo())

    def _copy_tuple(self, items: tuple[Any, ...], depth: int) -> tuple[Any, ...]:
        for item in items:
            if not is_constant(item):
                return tuple([self.copy(it, depth) for it in items])
        return items

    def _copy_list(self, items: list[Any], depth: int) -> list[Any]:
        made: list[Any] = self._note(items, items.copy())
        for place, item in enumerate(items):
            if type(item) is not int:
                made[place] = self.copy(item, depth)
        return made

    def _copy_dict(self, items: dict[Any, Any], depth: int) -> dict[Any, Any]:
        made: dict[Any, Any] = self._note(items, {})
        for key, item in items.items():
            made[self.copy(key, depth)] = self.copy(item, depth)
        return made

    def _copy_made_of(self, value: object) -> Any:
        if self._memo is not None or len(self._originals) > _MOST_SEARCHED:
            return self._as_memo().get(id(value))
        for place, original in enumerate(self._originals):
            if original is value:
                return self._copies[place]
        return None

    def _note(self, original: object, made: Any) -> Any:
        if self._memo is None:
            self._originals.append(original)
            self._copies.append(made)
        else:
            self._memo[id(original)] = made
        return made

    def _as_memo(self) -> dict[int, Any]:
        if self.splits:
            return {}
        if self._memo is None:
            self._memo = {id(it): self._copies[at] for at, it in enumerate(self._originals)}
        return self._memo
