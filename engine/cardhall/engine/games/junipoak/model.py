"""Junipoak's options, view, events and result. junipoak.proto explains each field."""

from dataclasses import dataclass
from enum import IntEnum

from cardhall.engine import model, options
from cardhall.engine.cards import Card
from cardhall.engine.events import Event
from cardhall.engine.options import flag, number


@dataclass(frozen=True)
class Options(options.Options):
    shamrock: bool = flag("Play the Lucky Shamrock variation.")
    auto_call: bool = flag("The call is made for the holder, so there is no calling or busting.")
    holder_scores_zero: bool = flag("The holder scores 0 rather than their hand.")
    single_lap: bool = flag("The round also ends when the holder's next turn does.")
    losing_score: int = number("A total this high ends the game.", default=100, low=1, high=1000)
    max_rounds: int = number("The game ends after this many rounds.", default=100, low=1, high=1000)


class Marker(IntEnum):
    DRAW = 1
    NO_DRAW = 2


@dataclass(slots=True)
class Seat:
    hand_size: int
    pile_size: model.Implied[int]
    total: model.Implied[int]
    round_scores: model.Implied[tuple[int, ...]]
    shown: model.Implied[tuple[Card, ...]]


@dataclass(slots=True)
class View(model.View):
    seats: tuple[Seat, ...]
    centre: model.Implied[tuple[Card, ...]]
    round: model.Implied[int]
    dealer: model.SeatNumber
    scorekeeper: model.SeatNumber
    count: int
    target: int | None
    holder: model.SeatNumber | None
    marker: Marker
    called: bool
    bustable: bool


@dataclass(slots=True)
class CardCut(Event):
    seat: int
    card: Card


@dataclass(slots=True)
class CutDecided(Event):
    dealer: int
    scorekeeper: int


@dataclass(slots=True)
class CountChanged(Event):
    count: int


@dataclass(slots=True)
class HolderFound(Event):
    seat: int


@dataclass(slots=True)
class MarkerTurned(Event):
    marker: Marker


@dataclass(slots=True)
class Called(Event):
    seat: int


class PointsReason(IntEnum):
    BUSTED = 1
    BUSTER = 2
    SHAMROCK = 3


@dataclass(slots=True)
class PointsGiven(Event):
    seat: int
    points: int
    reason: PointsReason


@dataclass(slots=True)
class RoundScored(Event):
    round: int
    holder: int
    hand_values: tuple[int, ...]
    adjustments: tuple[int, ...]
    scores: tuple[int, ...]
    totals: tuple[int, ...]


class EndReason(IntEnum):
    LOSING_SCORE = 1
    MAX_ROUNDS = 2


@dataclass(frozen=True, slots=True)
class Result(model.Result):
    reason: EndReason
    losers: tuple[int, ...]
