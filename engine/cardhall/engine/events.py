"""What the rules make happen, and how much of it each viewer sees."""

from dataclasses import dataclass, field
from typing import Final

from cardhall.engine.cards import Card, Place


@dataclass(slots=True)
class Event:
    """Something that everybody sees, unless a subclass overrides seen_by().

    >>> @dataclass
    ... class TrumpNamed(Event):
    ...     suit: str
    """

    def seen_by(self, viewer: int | None) -> "Event":
        """This event as a seat saw it, or with None as a spectator did."""
        return self


@dataclass(slots=True)
class CardsMoved(Event):
    """Cards are seen where they land, on leaving a private place, and when taken from face up.

    >>> from cardhall.engine.places import HAND_OF
    >>> passed = CardsMoved(HAND_OF[0], HAND_OF[1], 1, (Card(0, "Q", "black"),))
    >>> [passed.seen_by(seat).cards for seat in range(3)]
    [(Q,), (Q,), ()]
    """

    source: Place
    target: Place
    count: int
    cards: tuple[Card, ...] = ()

    def seen_by(self, viewer: int | None) -> Event:
        source, target = self.source, self.target
        if target.face_up or (source.face_up and target.private):
            return self
        if viewer is not None and (target.is_seen_by(viewer) or source.is_held_by(viewer)):
            return self
        return CardsMoved(source, target, self.count)


@dataclass(slots=True)
class RoundStarted(Event):
    """Every card has gone back to the deck.

    >>> RoundStarted(round=2, dealer=1).seen_by(None)
    RoundStarted(round=2, dealer=1)
    """

    round: int
    dealer: int


# Marks a field that is only for descriptions. No message or log holds it, so its words may change.
WORDING: Final = {"wording": True}


@dataclass(slots=True)
class RoundScored(Event):
    round: int
    scores: tuple[int, ...]  # By seat, for this round alone.
    summary: str = field(default="", compare=False, repr=False, metadata=WORDING)
    details: tuple[str, ...] = field(default=(), compare=False, repr=False, metadata=WORDING)


@dataclass(slots=True)
class Announcement(Event):
    """A public event that tells something about hidden cards or moves, because the rules say so.

    `cardhall check-game` reports any other event that does as a leak.

    >>> @dataclass
    ... class HasNone(Announcement):
    ...     rank: int
    """


@dataclass(slots=True)
class PrivateEvent(Event):
    """An event for some seats only. Everybody else gets a Withheld in its place.

    >>> @dataclass
    ... class Peeked(PrivateEvent):
    ...     top_rank: int
    >>> Peeked(top_rank=7, seats=(1,)).seen_by(0)
    Withheld(seats=(1,))
    """

    seats: tuple[int, ...] = field(kw_only=True)

    def seen_by(self, viewer: int | None) -> Event:
        return self if viewer in self.seats else Withheld(self.seats)


@dataclass(slots=True)
class Withheld(Event):
    """These seats were told something that the viewer was not."""

    seats: tuple[int, ...]


# The events that every plug-in game has. Their order numbers them in its schema, so only append.
SHARED_EVENTS: Final[tuple[type[Event], ...]] = (CardsMoved, RoundStarted, RoundScored, Withheld)
