"""The game's options, view, events and result. five_crowns_junior.proto explains each field."""

from dataclasses import dataclass
from enum import IntEnum

from cardhall.engine import model, options
from cardhall.engine.cards import Card
from cardhall.engine.events import Event
from cardhall.engine.games.five_crowns_junior.cards import Color
from cardhall.engine.options import number


@dataclass(frozen=True)
class Options(options.Options):
    stars_per_color: int = number("Starred cards in each colour.", default=2, low=0, high=5)
    max_laps: int = number(
        "A round in which nobody goes out ends after this many turns a seat.",
        default=30,
        low=1,
        high=1000,
    )


@dataclass(slots=True)
class Seat:
    hand_size: int
    shown: model.Implied[tuple[Card, ...]]
    treasure_chips: model.Implied[int]
    robby_chips: int
    round_scores: model.Implied[tuple[int, ...]]


@dataclass(slots=True)
class View(model.View):
    seats: tuple[Seat, ...]
    discard_pile: model.Implied[tuple[Card, ...]]
    draw_pile_size: model.Implied[int]
    round: model.Implied[int]
    dealer: model.SeatNumber
    wild: Color
    past_wilds: tuple[Color, ...]
    turns_taken: int
    went_out: model.SeatNumber | None


@dataclass(slots=True)
class WildTurned(Event):
    color: Color


@dataclass(slots=True)
class RoundScored(Event):
    round: int
    went_out: int | None
    match_sizes: tuple[int, ...]
    treasure_chips: tuple[int, ...]
    robby_chips: tuple[int, ...]


class EndReason(IntEnum):
    ALL_ROUNDS_PLAYED = 1


@dataclass(frozen=True, slots=True)
class Result(model.Result):
    reason: EndReason
    robby_chips: tuple[int, ...]
