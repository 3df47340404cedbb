"""Joker Poker's options, view, events and result. joker_poker.proto explains each field."""

from dataclasses import dataclass
from enum import IntEnum

from cardhall.engine import model, options
from cardhall.engine.cards import Card
from cardhall.engine.events import Event
from cardhall.engine.games.joker_poker.cards import Allowed
from cardhall.engine.options import flag, number


@dataclass(frozen=True)
class Options(options.Options):
    min_run: int = number("The fewest cards in a run.", default=3, low=2, high=13)
    ace_high: bool = flag("The ace follows the king instead of leading the 2.")
    any_suit_runs: bool = flag("A run on a 5 or 6 may use all four suits.")
    max_rolls: int = number("The game ends after this many rolls.", default=1000, low=1, high=10000)


@dataclass(slots=True)
class Seat:
    hand_size: int


@dataclass(slots=True)
class View(model.View):
    seats: tuple[Seat, ...]
    played_pile: model.Implied[tuple[Card, ...]]
    draw_pile_size: model.Implied[int]
    round: model.Implied[int]
    roller: model.SeatNumber
    roll: int
    allowed: Allowed


@dataclass(slots=True)
class DieRolled(Event):
    round: int
    roller: int
    roll: int
    allowed: Allowed


class EndReason(IntEnum):
    HAND_EMPTY = 1
    MAX_ROLLS = 2


@dataclass(frozen=True, slots=True)
class Result(model.Result):
    reason: EndReason
