"""A match as it stands after one entry of its log."""

from dataclasses import dataclass
from hashlib import sha256
from typing import Final, TypeAlias

from mypy_extensions import mypyc_attr

from cardhall import v1
from cardhall.engine import Chance, Event, State
from cardhall.service.clock import millis
from cardhall.service.match.setup import Setup, chance_from
from cardhall.service.match.timing import Timing

Cause: TypeAlias = v1.MoveMade.Cause.ValueType
PLAYER: Final = v1.MoveMade.CAUSE_PLAYER
FORCED: Final = v1.MoveMade.CAUSE_FORCED
TIMEOUT: Final = v1.MoveMade.CAUSE_TIMEOUT
COPIED: Final = v1.MoveMade.CAUSE_COPIED

_WAITING: Final = v1.MATCH_STATUS_WAITING
_RUNNING: Final = v1.MATCH_STATUS_RUNNING


@mypyc_attr(serializable=True)
class Made:
    """A move that an entry records."""

    __slots__ = ("cause", "encoded", "index", "seat", "time")

    def __init__(self, seat: int, index: int, cause: Cause, encoded: bytes, time: bytes) -> None:
        self.seat = seat
        self.index = index
        self.cause = cause
        self.encoded = encoded  # The MoveMade.
        self.time = time  # The entry's Timestamp.


@mypyc_attr(serializable=True)
class Common:
    """The parts of a position's update that are the same for every seat and spectator."""

    __slots__ = ("events", "progress", "table")

    def __init__(self, events: list[bytes], progress: bytes) -> None:
        self.events = events  # As a spectator sees them.
        self.progress = progress
        self.table = b""


@mypyc_attr(serializable=True)
@dataclass
class Seat:
    """Replaced, never changed. It is not frozen, which would make it slower to read compiled."""

    bank: int
    taken: bool = False
    bot: str = ""
    generation: int = 0  # Rises with each token issued, which makes the earlier ones void.
    fill_time: int | None = None
    forced_moves: bool = False
    timeouts: int = 0
    forfeited: bool = False


@mypyc_attr(serializable=True)
class Position:
    """Never changed once the referee gives it out, so a failed commit has nothing to undo."""

    def __init__(
        self, setup: Setup, seats: tuple[Seat, ...], chance: Chance, time: int, digest: bytes
    ) -> None:
        self.setup = setup
        self.timing: Timing = setup.timing
        self.seats = seats
        self.chance = chance
        self.time = time
        self.digest = digest
        self.state: State | None = None
        self.turn_start = 0  # When the seat to act begins to spend time.
        self.pause_end = 0
        self.sequence = 0
        self.outcome: v1.Outcome | None = None

        # The latest entry. Before the first, its number is 0 and it has no kind.
        self.number = 0
        self.kind: str | None = None
        self.encoded = b""  # The LogEntry, without its events.
        self.events: list[Event] = []  # What it made happen, with every card showing.
        self.made: Made | None = None

        self.common: Common | None = None  # What updates.py has made of it.

    def followed_by(self, kind: str, encoded: bytes, time: int, sequence: int) -> "Position":
        """The position after one more entry, for the referee to finish."""
        digest = sha256(self.digest + encoded).digest()
        after = Position(self.setup, self.seats, self.chance, time, digest)
        after.state = self.state
        after.turn_start = self.turn_start
        after.pause_end = self.pause_end
        after.sequence = sequence
        after.number = self.number + 1
        after.kind = kind
        after.encoded = encoded
        return after

    @classmethod
    def opening(cls, header: v1.LogHeader) -> "Position":
        setup = Setup.read(header)
        return cls(
            setup,
            seats=(Seat(bank=setup.timing.time_bank),) * header.seat_count,
            chance=chance_from(header.secret),
            time=millis(header.create_time),
            digest=sha256(header.SerializeToString(deterministic=True)).digest(),
        )

    @property
    def is_over(self) -> bool:
        return self.outcome is not None

    @property
    def move_number(self) -> int:
        return 0 if self.state is None else self.state.move_number

    @property
    def seat_to_act(self) -> int | None:
        return None if self.state is None or self.outcome is not None else self.state.seat_to_act

    @property
    def entry(self) -> v1.LogEntry:
        """Without its events."""
        return v1.LogEntry.FromString(self.encoded)

    @property
    def move_index(self) -> int:
        """Where the latest entry's move stood among the legal ones."""
        assert self.made is not None
        return self.made.index

    @property
    def status(self) -> v1.MatchStatus.ValueType:
        if self.outcome is not None:
            return self.outcome.status
        return _WAITING if self.state is None else _RUNNING

    @property
    def open_seats(self) -> list[int]:
        return [number for number, seat in enumerate(self.seats) if not seat.taken]

    @property
    def changes_seats(self) -> bool:
        """Whether the entry changed what viewers are told about the seats."""
        if self.made is not None:
            return self.made.cause == TIMEOUT
        return self.kind in ("join", "leave", "forfeit", "forced_moves")

    @property
    def deadline(self) -> int | None:
        """When the player to act runs out of time."""
        if self.seat_to_act is None or not self.timing.clocked:
            return None
        seat = self.seats[self.seat_to_act]
        if seat.bot or seat.forfeited:
            return None
        return self.turn_start + self.timing.move_limit + seat.bank

    @property
    def server_move(self) -> Cause | None:
        """Why the server will make the next move without waiting for a player, if it will."""
        if self.state is None or self.seat_to_act is None:
            return None
        seat = self.seats[self.seat_to_act]
        if seat.bot:
            return v1.MoveMade.CAUSE_BOT
        if seat.forfeited:
            return v1.MoveMade.CAUSE_STAND_IN
        if seat.forced_moves and len(self.state.legal_moves()) == 1:
            return FORCED
        return None
