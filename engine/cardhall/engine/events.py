"""What the rules make happen. Only CardsMoved can hold a secret; every other event is public."""

from dataclasses import dataclass

from cardhall.engine.cards import Card, Place, Zone

_HAND = Zone.HAND  # Far quicker to read than an enum's member.


@dataclass(slots=True)
class Event:
    def seen_by(self, viewer: int | None) -> "Event":
        """This event as a seat saw it, or with None as a spectator did."""
        return self


@dataclass(slots=True)
class CardsMoved(Event):
    source: Place
    target: Place
    count: int
    cards: tuple[Card, ...] = ()

    def seen_by(self, viewer: int | None) -> Event:
        if self.target.face_up:
            return self
        if self.target.zone is _HAND and (self.source.face_up or self.target.seat == viewer):
            return self
        return CardsMoved(self.source, self.target, self.count)


@dataclass(slots=True)
class RoundStarted(Event):
    round: int
    dealer: int
