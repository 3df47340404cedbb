"""A match as it stands after one entry of its log."""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import TypeAlias

from cardhall import v1
from cardhall.engine import Chance, Event, State
from cardhall.service.clock import millis
from cardhall.service.match.setup import Setup, chance_from

Cause: TypeAlias = v1.MoveMade.Cause.ValueType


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
    entry: v1.LogEntry  # Without its events. Empty before the first entry.
    events: Sequence[Event]  # What that entry made happen, with every card showing.
    time: int
    sequence: int
    digest: bytes
    seats: tuple[Seat, ...]
    chance: Chance
    state: State | None = None
    outcome: v1.Outcome | None = None
    turn_start: int = 0  # When the seat to act begins to spend time.
    pause_end: int = 0
    move_index: int = 0  # Where the latest move stood among the legal ones.

    @classmethod
    def opening(cls, header: v1.LogHeader) -> "Position":
        setup = Setup.read(header)
        return cls(
            setup,
            entry=v1.LogEntry(),
            events=(),
            time=millis(header.create_time),
            sequence=0,
            digest=sha256(header.SerializeToString(deterministic=True)).digest(),
            seats=(Seat(bank=setup.timing.time_bank),) * header.seat_count,
            chance=chance_from(header.secret),
        )

    @property
    def number(self) -> int:
        return self.entry.number

    @property
    def kind(self) -> str | None:
        return self.entry.WhichOneof("kind")

    @property
    def is_over(self) -> bool:
        return self.outcome is not None

    @property
    def status(self) -> v1.MatchStatus.ValueType:
        if self.outcome is not None:
            return self.outcome.status
        return v1.MATCH_STATUS_WAITING if self.state is None else v1.MATCH_STATUS_RUNNING

    @property
    def move_number(self) -> int:
        return 0 if self.state is None else self.state.move_number

    @property
    def seat_to_act(self) -> int | None:
        return None if self.state is None or self.is_over else self.state.seat_to_act

    @property
    def open_seats(self) -> list[int]:
        return [number for number, seat in enumerate(self.seats) if not seat.taken]

    @property
    def changes_seats(self) -> bool:
        """Whether the entry changed what viewers are told about the seats."""
        if self.kind == "move":
            return self.entry.move.cause == v1.MoveMade.CAUSE_TIMEOUT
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
            return v1.MoveMade.CAUSE_FORCED
        return None
