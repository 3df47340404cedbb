"""The game's options, view, events and result. five_crowns_melds.proto explains each field."""

from dataclasses import dataclass
from enum import IntEnum

from cardhall.engine import model, options
from cardhall.engine.cards import Card
from cardhall.engine.events import Event
from cardhall.engine.options import flag, number


@dataclass(frozen=True)
class Options(options.Options):
    full_deck: bool = flag("Play with all 65 cards rather than the 40 from 3 to 10.")
    rounds: int = number("How many rounds are played.", default=5, low=1, high=100)


@dataclass(slots=True)
class Seat:
    hand_size: int
    total: model.Implied[int]
    round_scores: model.Implied[tuple[int, ...]]


@dataclass(slots=True)
class View(model.View):
    seats: tuple[Seat, ...]
    discard_pile: model.Implied[tuple[Card, ...]]
    draw_pile_size: model.Implied[int]
    round: model.Implied[int]
    dealer: model.SeatNumber
    has_drawn: bool
    has_melded: bool
    idle_turns: int


class Shape(IntEnum):
    SET = 1
    RUN = 2


@dataclass(slots=True)
class MeldScored(Event):
    seat: int
    shape: Shape
    points: int


@dataclass(slots=True)
class RoundScored(Event):
    round: int
    went_out: int | None
    scores: tuple[int, ...]
    totals: tuple[int, ...]


class EndReason(IntEnum):
    ALL_ROUNDS_PLAYED = 1


@dataclass(frozen=True, slots=True)
class Result(model.Result):
    reason: EndReason
