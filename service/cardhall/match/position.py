"""A match as it stands after one entry of its log."""

from dataclasses import dataclass
from hashlib import sha256
from typing import Final, TypeAlias

from mypy_extensions import mypyc_attr

from cardhall import v1
from cardhall.engine import Chance, Event, Move, State
from cardhall.engine.history import Transcript
from cardhall.engine.states.question import Question
from cardhall.match.game_faults import GameFailed
from cardhall.match.setup import Setup, chance_from
from cardhall.match.time_control import TimeControl

Cause: TypeAlias = v1.MoveMade.Cause.ValueType
PLAYER: Final = v1.MoveMade.CAUSE_PLAYER
FORCED: Final = v1.MoveMade.CAUSE_FORCED
TIMEOUT: Final = v1.MoveMade.CAUSE_TIMEOUT
COPIED: Final = v1.MoveMade.CAUSE_COPIED
NO_REACTION: Final = v1.MoveMade.CAUSE_NO_REACTION

_WAITING: Final = v1.MATCH_STATUS_WAITING
_RUNNING: Final = v1.MATCH_STATUS_RUNNING


@mypyc_attr(serializable=True)
class RecordedMove:
    """A move or an answer that an entry records."""

    __slots__ = ("cause", "encoded", "index", "is_pass", "move", "seat", "time")

    def __init__(
        self, seat: int, move: Move, index: int, cause: Cause, encoded: bytes, time: bytes
    ) -> None:
        self.seat = seat
        self.move = move
        self.index = index
        self.cause = cause
        self.encoded = encoded  # The MoveMade.
        self.time = time  # The entry's Timestamp.
        self.is_pass = False  # Of a chance to react.


@mypyc_attr(serializable=True)
class PublicPart:
    """What a spectator is sent about a position. A seat is sent this, with its own parts put in."""

    __slots__ = ("events", "insiders", "progress", "table", "view")

    def __init__(self, progress: bytes, events: list[bytes], insiders: list[int]) -> None:
        self.progress = progress
        self.events = events
        self.insiders = insiders  # For each event, a bit for each seat that may see more of it.
        self.table: bytes | None = None  # The view without its hand, once it has been needed.
        self.view: bytes | None = None  # The whole view, likewise.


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
    forfeit_order: int = 0  # 1 for the first seat to forfeit, and so on. Seats may share one.
    setting_changes: int = 0  # How often forced moves have been turned on or off.

    @property
    def forfeited(self) -> bool:
        return self.forfeit_order > 0


@mypyc_attr(serializable=True)
class Position:
    """A match after one entry of its log. It never changes, so a failed commit has nothing to undo.

    for position in positions_of(log):
        print(position.kind, position.move_number, position.seat_to_act)
    """

    def __init__(
        self,
        setup: Setup,
        seats: tuple[Seat, ...],
        chance: Chance,
        state: State | None,
        outcome: v1.Outcome | None,
        *,
        time: int,
        active_at: int,
        event_time: int,
        turn_start: int,
        pause_end: int,
        number: int,
        sequence: int,
        kind: str | None,
        encoded: bytes,
        digest: bytes,
        events: list[Event],
        recorded_move: RecordedMove | None,
        answers: tuple[RecordedMove, ...],
    ) -> None:
        self.setup = setup
        self.timing: TimeControl = setup.timing
        self.seats = seats
        self.chance = chance
        self.state = state  # None before the start.
        self.outcome = outcome
        self.answers = answers  # To the open question, as they came, until each is made as a move.

        self.time = time
        self.active_at = active_at  # When somebody last joined, left, moved or got time back.
        self.event_time = event_time  # Of the latest event. A secret entry is none.
        self.turn_start = turn_start  # When the seats to act begin to spend time.
        self.pause_end = pause_end

        # The latest entry. Before the first, its number is 0 and it has no kind.
        self.number = number
        self.sequence = sequence  # Of its last event.
        self.kind = kind
        self.encoded = encoded  # The LogEntry, without its events.
        self.digest = digest  # Of the log up to here.
        self.events = events  # What it made happen, with every card showing.
        self.recorded_move = recorded_move

        # Filled in by updates.py, when somebody is first sent this position.
        self.public_part: PublicPart | None = None
        self.described_part: PublicPart | None = None
        self.seat_views: dict[int, bytes] | None = None  # Those that the checksum has encoded.
        self.fault: GameFailed | None = None  # Why the game could not show it.

    def add_to(self, transcript: Transcript) -> None:
        """Add what the latest entry did in the game, if anything."""
        if (made := self.recorded_move) is not None:
            is_held = self.state is not None and self.state.holds_answers
            transcript.add(made.seat, made.move, self.events, is_held)
        elif self.kind in ("start", "reseed"):
            transcript.add(None, None, self.events)

    def followed_by(
        self,
        kind: str,
        encoded: bytes,
        time: int,
        events: list[Event],
        *,
        seats: tuple[Seat, ...] | None = None,
        chance: Chance | None = None,
        state: State | None = None,
        outcome: v1.Outcome | None = None,
        turn_start: int | None = None,
        pause_end: int | None = None,
        digest: bytes | None = None,
        recorded_move: RecordedMove | None = None,
        answers: tuple[RecordedMove, ...] | None = None,
    ) -> "Position":
        """The position after one more entry. Whatever is not given stays as it is."""
        is_activity = recorded_move is not None or kind in (
            "join",
            "leave",
            "start",
            "clock_credit",
            "answer",
        )
        is_secret = recorded_move is None and self.hides_entry(kind)
        return Position(
            self.setup,
            self.seats if seats is None else seats,
            self.chance if chance is None else chance,
            self.state if state is None else state,
            outcome,
            time=time,
            active_at=time if is_activity else self.active_at,
            event_time=self.event_time if is_secret else time,
            turn_start=self.turn_start if turn_start is None else turn_start,
            pause_end=self.pause_end if pause_end is None else pause_end,
            number=self.number + 1,
            sequence=self.sequence + (0 if is_secret else 1 + len(events)),
            kind=kind,
            encoded=encoded,
            digest=self.digest_with(encoded) if digest is None else digest,
            events=events,
            recorded_move=recorded_move,
            answers=self.answers if answers is None else answers,
        )

    def hides_entry(self, kind: str | None) -> bool:
        """Whether watchers are told nothing of an entry of this kind, here."""
        return kind == "forced_moves" or (kind == "answer" and self.reaction_end is not None)

    def digest_with(self, entry: bytes) -> bytes:
        return sha256(self.digest + entry).digest()

    @classmethod
    def opening(cls, header: v1.LogHeader) -> "Position":
        setup = Setup.read(header)
        return cls(
            setup,
            seats=(Seat(bank=setup.timing.time_bank),) * header.seat_count,
            chance=chance_from(header.secret),
            state=None,
            outcome=None,
            time=setup.created,
            active_at=setup.created,
            event_time=setup.created,
            turn_start=0,
            pause_end=0,
            number=0,
            sequence=0,
            kind=None,
            encoded=b"",
            digest=sha256(header.SerializeToString(deterministic=True)).digest(),
            events=[],
            recorded_move=None,
            answers=(),
        )

    @property
    def is_over(self) -> bool:
        return self.outcome is not None

    @property
    def move_number(self) -> int:
        return 0 if self.state is None else self.state.move_number

    @property
    def seat_to_act(self) -> int | None:
        if self.state is None or self.outcome is not None:
            return None
        if self.answers and (seats := self.seats_to_act):
            return seats[0]
        return self.state.seat_to_act

    @property
    def question(self) -> Question | None:
        return None if self.state is None or self.outcome is not None else self.state.open_question

    @property
    def seats_to_act(self) -> tuple[int, ...]:
        """As viewers are told: none in an ordinary turn, and all who were offered a reaction."""
        if (question := self.question) is None:
            return ()
        return question.waiting if question.is_reaction else self.awaited

    @property
    def awaited(self) -> tuple[int, ...]:
        """The seats that may act now. In a chance to react, this is secret."""
        if self.state is None or self.outcome is not None:
            return ()
        seats, question = self.state.seats_to_act, self.state.open_question
        if question is None or not self.answers:
            return seats
        if any(question.is_ended_by(answer.move) for answer in self.answers):
            return ()
        return tuple([seat for seat in seats if self.answer_of(seat) is None])

    def answer_of(self, seat: int) -> RecordedMove | None:
        for answer in self.answers:
            if answer.seat == seat:
                return answer
        return None

    def answer_to_make(self, time: int) -> tuple[Move, Cause] | None:
        """Once the open question is closed, the next move that follows from it, and its cause."""
        if self.state is None or self.question is None:
            return None
        if self.awaited:
            end = self.reaction_end
            if end is None or time < end or self.server_seats:
                return None
        if (answer := self.answer_of(self.state.turn)) is None:
            return self.state.legal_moves()[0], NO_REACTION
        return answer.move, answer.cause

    @property
    def latest_choice(self) -> RecordedMove | None:
        """The move or the answer that the latest entry records."""
        return self.answers[-1] if self.kind == "answer" else self.recorded_move

    @property
    def entry(self) -> v1.LogEntry:
        """Without its events."""
        return v1.LogEntry.FromString(self.encoded)

    @property
    def move_choice(self) -> int | Move:
        """The latest entry's move, as it is quickest to make again: by its index, if that tells."""
        made = self.recorded_move
        assert made is not None
        return made.move if made.move.is_above_lowest else made.index

    @property
    def status(self) -> v1.MatchStatus.ValueType:
        if self.outcome is not None:
            return self.outcome.status
        return _WAITING if self.state is None else _RUNNING

    @property
    def open_seats(self) -> list[int]:
        return [number for number, seat in enumerate(self.seats) if not seat.taken]

    @property
    def is_won_by_forfeit(self) -> bool:
        """Whether the table rules end the match here, whatever the state of its game."""
        if not (self.has_forfeit and self.setup.ends_when_one_remains):
            return False
        team_of, orders = self.setup.game.team_of, self.forfeit_orders
        return len({team_of(seat) for seat, order in enumerate(orders) if not order}) <= 1

    @property
    def has_forfeit(self) -> bool:
        return any(seat.forfeit_order for seat in self.seats)

    @property
    def forfeit_orders(self) -> list[int]:
        """By seat, the order of its team's first forfeit, or 0 if the team has none."""
        team_of = self.setup.game.team_of
        first: dict[int, int] = {}
        for number, seat in enumerate(self.seats):
            if order := seat.forfeit_order:
                first[team_of(number)] = min(order, first.get(team_of(number), order))
        return [first.get(team_of(number), 0) for number in range(len(self.seats))]

    @property
    def is_unpaced(self) -> bool:
        """Whether the table rules have the bots finish the match without pauses."""
        return (
            self.has_forfeit
            and self.setup.plays_out_at_once
            and all(seat.bot or seat.forfeited for seat in self.seats)
        )

    @property
    def changes_seats(self) -> bool:
        """Whether the entry changed what viewers are told about the seats."""
        if (choice := self.latest_choice) is not None:
            return choice.cause == TIMEOUT
        return self.kind in ("join", "leave", "forfeit", "forced_moves")

    @property
    def reaction_end(self) -> int | None:
        question = self.question
        if question is None or not question.is_reaction:
            return None
        return self.turn_start + self.timing.time_to_react(question.seconds)

    @property
    def has_clock(self) -> bool:
        return self.timing.clocked or self.reaction_end is not None

    @property
    def deadline(self) -> int | None:
        """When the first of the players to act runs out of time."""
        if not self.timing.clocked or self.reaction_end is not None:
            return self.reaction_end
        first: int | None = None
        for seat in self.awaited:
            if (deadline := self.deadline_of(seat)) and (first is None or deadline < first):
                first = deadline
        return first

    def deadline_of(self, awaited: int) -> int | None:
        seat = self.seats[awaited]
        if seat.bot or seat.forfeited:
            return None
        if not self.timing.clocked or self.reaction_end is not None:
            return self.reaction_end
        return self.turn_start + self.timing.move_limit + seat.bank

    @property
    def server_seats(self) -> list[int]:
        """The awaited seats for which the server will act without waiting for a player."""
        return [seat for seat in self.awaited if self.server_cause(seat) is not None]

    def server_cause(self, awaited: int) -> Cause | None:
        """Why the server will act for this seat, if it will."""
        seat = self.seats[awaited]
        if seat.bot:
            return v1.MoveMade.CAUSE_BOT
        if seat.forfeited:
            return v1.MoveMade.CAUSE_STAND_IN
        # A chance to react that closed at once would show that nobody could have answered.
        if seat.forced_moves and self.state is not None and self.reaction_end is None:
            return FORCED if len(self.state.for_seat(awaited).legal_moves()) == 1 else None
        return None

    def awaits_player(self, seat: int | None) -> bool:
        return seat is not None and seat in self.awaited and self.server_cause(seat) is None
