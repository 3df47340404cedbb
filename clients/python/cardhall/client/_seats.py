"""The client's side of a Play stream, with no I/O: what each seat has seen and still owes."""

from collections.abc import Awaitable, Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Final, TypeAlias

import grpc

from cardhall import v1
from cardhall.client import _requests
from cardhall.client._errors import CardhallError, from_refusal
from cardhall.client._watches import resume_after

# Is given each update in which it must move, with the game, its options, and every new event.
Bot: TypeAlias = Callable[[v1.Update], _requests.Choice]
AsyncBot: TypeAlias = Callable[[v1.Update], _requests.Choice | Awaitable[_requests.Choice]]
Observer: TypeAlias = Callable[[v1.Update], object]
_Refusals: TypeAlias = list[tuple[int, v1.Error]]  # Each with its command's tag.

_COMMANDS_IN_A_REQUEST: Final = 1000
# The match went on without the move, and an update says how.
_LATE_MOVE_REASONS: Final = (
    "STALE_MOVE",
    "TIMED_OUT",
    "SEAT_FORFEITED",
    "MATCH_OVER",
    "NOT_ATTACHED",
)


class News:
    """What a response holds, less the acknowledgements."""

    def __init__(self, response: v1.PlayResponse) -> None:
        self.updates: list[v1.Update] = []
        self.refusals: _Refusals = []
        for reply in response.replies:
            if (kind := reply.WhichOneof("kind")) == "update":
                self.updates.append(reply.update)
            elif kind == "refusal":
                self.refusals.append((reply.tag, reply.refusal))


@dataclass(frozen=True)
class TurnObserver:
    """An observer that needs only the updates with a turn or an outcome."""

    observe: Observer

    def __call__(self, update: v1.Update) -> object:
        return self.observe(update)


@dataclass(slots=True)
class _Seat:
    tag: int
    access: v1.SeatAccess
    resume_from: v1.WatchOptions
    game: v1.Update = field(default_factory=v1.Update)  # Only its id, rules version and options.
    unread: v1.Update | None = None  # Events and seats that the bot has not seen.
    turn: v1.Update = field(default_factory=v1.Update)  # The latest that the bot was given.
    asked: int = -1  # The latest move number that the bot was given.
    answer: v1.PlayCommand | None = None  # Kept until a later update, in case it must be resent.


class Seats:
    def __init__(
        self, seats: Iterable[v1.SeatAccess], on_update: Observer | None, described: bool
    ) -> None:
        self.outcomes: dict[str, v1.Outcome] = {}
        self._on_update = on_update
        self._described = bool(described)
        self._tags = count(1)
        self._playing = {
            (access.match_id, access.seat): self._new_seat(next(self._tags), access)
            for access in seats
        }

    @property
    def all_over(self) -> bool:
        return not self._playing

    def resuming_commands(self) -> list[v1.PlayCommand]:
        """What to send on a new stream, to carry on where the last one stopped."""
        commands = []
        for seat in self._playing.values():
            commands.append(_attach(seat))
            if seat.answer is not None:
                commands.append(seat.answer)
        return commands

    def add(self, seats: Iterable[v1.SeatAccess]) -> list[v1.PlayCommand]:
        """What to send to play those of these seats that are new."""
        commands = []
        for access in seats:
            key = access.match_id, access.seat
            if key not in self._playing and access.match_id not in self.outcomes:
                self._playing[key] = self._new_seat(next(self._tags), access)
                commands.append(_attach(self._playing[key]))
        return commands

    def refused_turn(self, tag: int) -> v1.Update | None:
        """The turn whose answer was refused, with no events, unless the match has moved on."""
        seat = next((each for each in self._playing.values() if each.tag == tag), None)
        if seat is None or seat.answer is None:
            return None
        seat.answer, again = None, v1.Update()
        again.CopyFrom(seat.turn)
        del again.events[:]
        return again

    def turns_in(self, news: News) -> list[v1.Update]:
        """The updates that a bot must now answer. Raises a refusal that play cannot go on from."""
        if news.refusals:
            self._restart_lost_histories(news.refusals)
            for _, refusal in news.refusals:
                if refusal.reason not in _LATE_MOVE_REASONS:
                    raise from_refusal(refusal)  # Before any update counts as seen.
        latest: dict[tuple[str, int], v1.Update] = {}
        for update in news.updates:
            key = update.match_id, update.seat
            if (seat := self._playing.get(key)) is not None:
                if key in latest:
                    _keep_unread(seat, latest[key])
                self._record(seat, update)
                latest[key] = update
        turns = []
        for key, update in latest.items():
            seat = self._playing[key]
            if update.HasField("outcome"):
                self.outcomes[update.match_id] = update.outcome
                del self._playing[key]
            elif update.legal_moves and update.move_number > seat.asked:
                turns.append(_turn(seat, update))
            else:
                _keep_unread(seat, update)
        if any(turn.reaction for turn in turns):  # A race among our seats goes in the game's order.
            turns.sort(key=lambda turn: [*turn.seats_to_act, turn.seat].index(turn.seat))
        return turns

    def answer(self, turn: v1.Update, choice: _requests.Choice) -> v1.PlayCommand:
        seat = self._playing[turn.match_id, turn.seat]
        move = v1.PlayCommand.Move(seat=turn.seat, request=_requests.move(turn, choice))
        seat.answer = v1.PlayCommand(tag=seat.tag, move=move)
        return seat.answer

    def answer_if_due(self, turn: v1.Update, choice: _requests.Choice) -> list[v1.PlayCommand]:
        """No command if, while the bot thought, the match ended or the seat had another turn."""
        seat = self._playing.get((turn.match_id, turn.seat))
        return [self.answer(turn, choice)] if seat and seat.asked == turn.move_number else []

    def drop_lost_matches(self, refusals: _Refusals) -> None:
        """A tournament goes on without a match that was deleted, or lost in a failover."""
        if lost := {tag: it for tag, it in refusals if it.reason == "UNKNOWN_MATCH"}:
            self._playing = {key: it for key, it in self._playing.items() if it.tag not in lost}
            refusal = lost.popitem()[1]
            raise CardhallError(grpc.StatusCode.UNAVAILABLE, refusal.reason, refusal.message)

    def _restart_lost_histories(self, refusals: _Refusals) -> None:
        """After a failover has lost events, their seats start afresh on a new stream."""
        if lost := {tag: it for tag, it in refusals if it.reason == "BEYOND_END"}:
            for key, seat in self._playing.items():
                if seat.tag in lost:
                    self._playing[key] = self._new_seat(seat.tag, seat.access)
            refusal = lost.popitem()[1]
            raise CardhallError(grpc.StatusCode.UNAVAILABLE, refusal.reason, refusal.message)

    def _new_seat(self, tag: int, access: v1.SeatAccess) -> _Seat:
        turns_only = self._on_update is None or isinstance(self._on_update, TurnObserver)
        options = v1.WatchOptions(include_descriptions=self._described, turns_only=turns_only)
        return _Seat(tag, access, options)

    def _record(self, seat: _Seat, update: v1.Update) -> None:
        resume_after(seat.resume_from, update)
        if update.game_id:
            seat.game = v1.Update(
                game_id=update.game_id, rules_version=update.rules_version, options=update.options
            )
        if update.move_number > seat.asked:
            seat.answer = None
        if self._on_update is not None:
            self._on_update(update)


def _keep_unread(seat: _Seat, update: v1.Update) -> None:
    unread = seat.unread = seat.unread or v1.Update()
    unread.events.extend(update.events)
    if update.seats:
        del unread.seats[:]
        unread.seats.extend(update.seats)


def _turn(seat: _Seat, update: v1.Update) -> v1.Update:
    turn = v1.Update()
    turn.CopyFrom(update)
    if not update.game_id:
        turn.MergeFrom(seat.game)
    if (unread := seat.unread) is not None:
        _keep_unread(seat, update)
        del turn.events[:], turn.seats[:]
        turn.MergeFrom(unread)
    seat.unread, seat.turn, seat.asked = None, turn, update.move_number
    return turn


def _attach(seat: _Seat) -> v1.PlayCommand:
    attach = v1.PlayCommand.Attach(token=seat.access.token, options=seat.resume_from)
    return v1.PlayCommand(tag=seat.tag, attach=attach)


def in_batches(commands: Sequence[v1.PlayCommand]) -> Iterator[v1.PlayRequest]:
    for start in range(0, len(commands), _COMMANDS_IN_A_REQUEST):
        yield v1.PlayRequest(commands=commands[start : start + _COMMANDS_IN_A_REQUEST])
