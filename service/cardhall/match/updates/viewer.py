"""Whose eyes a match is seen through."""

from enum import Enum
from typing import Final, Literal, TypeAlias


class _AllCards(Enum):
    ALL_CARDS = "all cards"


ALL_CARDS: Final = _AllCards.ALL_CARDS
Viewer: TypeAlias = int | Literal[_AllCards.ALL_CARDS] | None  # A seat, a spectator, or hindsight.
