"""A match as it stands after one entry of its log."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any, Final, TypeAlias

from cardhall import v1
from cardhall.engine import Chance, Event, State
from cardhall.service.clock import millis
from cardhall.service.match.setup import Setup, chance_from

Cause: TypeAlias = v1.MoveMade.Cause.ValueType
PLAYER: Final = v1.MoveMade.CAUSE_PLAYER
FORCED: Final = v1.MoveMade.CAUSE_FORCED
TIMEOUT: Final = v1.MoveMade.CAUSE_TIMEOUT
COPIED: Final = v1.MoveMade.CAUSE_COPIED


@dataclass(slots=True)
class Made:
    """A move that an entry records."""

    seat: int
    index: int
    cause: Cause
    encoded: bytes  # The MoveMade.
    time: bytes  # The entry's Timestamp.


@dataclass(frozen=True, slots=True)
class Seat:
    bank: int
    taken: bool = False
    bot: str = ""
    generation: int = 0  # Rises with each token issued, which makes the earlier ones void.
    fill_time: int | None = None
    forced_moves: bool = False
    timeouts: int = 0
    forfeited: bool = False


@dataclass(slots=True)
class Position:
    """Never changed once made, so a failed commit has nothing to undo and readers need no lock."""

    setup: Setup
    seats: tuple[Seat, ...]
    chance: Chance
    time: int
    digest: bytes
    state: State | None = None
    turn_start: int = 0  # When the seat to act begins to spend time.
    pause_end: int = 0
    sequence: int = 0

    # The latest entry. Before the first, its number is 0 and it has no kind.
    number: int = 0
    kind: str | None = None
    encoded: bytes = b""  # The LogEntry, without its events.
    events: Sequence[Event] = ()  # What it made happen, with every card showing.
    made: Made | None = None

    outcome: v1.Outcome | None = None

    # Read several times a move, so worked out once.
    is_over: bool = field(init=False)
    move_number: int = field(init=False)
    seat_to_act: int | None = field(init=False)
    common: Any = field(init=False)  # What updates.py has made of it for all viewers alike.

    def __post_init__(self) -> None:
        state = self.state
        self.is_over = self.outcome is not None
        self.move_number = 0 if state is None else state.move_number
        self.seat_to_act = None if state is None or self.is_over else state.seat_to_act
        self.common = None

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
        return v1.MATCH_STATUS_WAITING if self.state is None else v1.MATCH_STATUS_RUNNING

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
        if self.seat_to_act is None or not self.setup.timing.clocked:
            return None
        seat = self.seats[self.seat_to_act]
        if seat.bot or seat.forfeited:
            return None
        return self.turn_start + self.setup.timing.move_limit + seat.bank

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
