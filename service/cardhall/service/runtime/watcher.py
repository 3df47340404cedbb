"""Following a match. A watcher is only a place in the log, so a slow one holds nothing up."""

from collections.abc import Callable
from typing import Final

from cardhall import v1
from cardhall.match.milliseconds import millis
from cardhall.match.position import Position, Seat
from cardhall.match.record import Record
from cardhall.match.refusals import Reason, Refusal, unknown_match
from cardhall.match.updates.encoding import encoded_events, encoded_update
from cardhall.service.clock import Clock
from cardhall.service.runtime.live import LiveMatch

_MOST_EVENTS_IN_AN_UPDATE: Final = 500
_ENTRIES_AT_A_TIME: Final = 50


class Watcher:
    """Gives a viewer's updates for as long as `check_access` accepts the match's seats."""

    def __init__(
        self,
        match: LiveMatch,
        viewer: int | None,
        options: v1.WatchOptions,
        clock: Clock,
        check_access: Callable[[Position, Record], object],
    ) -> None:
        self.match, self.viewer = match, viewer
        self.behind = True  # Whether the latest next_update() stopped short of the present.
        self.ended = False
        self.turns_only: bool = options.turns_only
        self._clock, self._check_access = clock, check_access
        self._checked: tuple[Seat, ...] = ()
        self._enough = 1 if options.each_move else _MOST_EVENTS_IN_AN_UPDATE
        self._described: bool = options.include_descriptions
        self._seen = _first_seen(match.position, options)
        self._cursor = match.position
        if self._seen < self._cursor.sequence:
            self._cursor = Position.opening(self._cursor.setup.header)
        self._events: list[bytes] = []
        self._has_news = False
        self._asked = -1  # The latest move number for which it was sent legal moves.
        self._seats_changed = True
        self._discards = match.discards
        # When the viewer says that its last event happened, until that has been checked.
        self._seen_time = millis(options.after_time) if options.after_sequence else 0
        self._check_seen_time(self._cursor)

    def next_update(self) -> bytes | None:
        """A serialized v1.Update, if one is ready after a bounded amount of work."""
        match, latest, position = self.match, self.match.position, self._cursor
        if match.deleted:
            raise unknown_match(match.id)
        if match.discards != self._discards:
            raise _history_lost(latest)
        if latest.seats is not self._checked:
            self._check_access(latest, match.record)
            self._checked = latest.seats
        self.behind, last = True, position.number + _ENTRIES_AT_A_TIME
        while position.number < latest.number:
            position = self._cursor = match.position_after(position)
            if position.sequence >= self._seen:
                self._take_in(position)
            if len(self._events) >= self._enough and position.sequence < latest.sequence:
                return self._update(with_moves=False)
            if position.number == last < latest.number:
                return None
        self._cursor, self.behind, self.ended = latest, False, latest.is_over
        if self._seats_changed or (self._has_news and self._wants_news_now(latest)):
            return self._update(with_moves=latest.awaits_player(self.viewer))
        return None

    def _wants_news_now(self, latest: Position) -> bool:
        if not self.turns_only or self.ended or len(self._events) >= self._enough:
            return True
        return latest.awaits_player(self.viewer)

    def _check_seen_time(self, position: Position) -> None:
        if self._seen_time and position.sequence >= self._seen:
            if position.event_time != self._seen_time:
                raise _history_lost(self.match.position)
            self._seen_time = 0

    def _take_in(self, position: Position) -> None:
        self._check_seen_time(position)
        events = encoded_events(position, self.viewer, self._described)
        already_seen = self._seen - (position.sequence - len(events))
        self._events += events[already_seen:] if already_seen > 0 else events
        if position.kind != "answer":
            self._has_news |= bool(events)
        elif position.answers[-1].seat == self.viewer:
            self._has_news = True
        elif events:
            # A simple client answers every update that has legal moves, so it gets them only once.
            is_choosing = self._asked == position.move_number and self.viewer in position.awaited
            self._has_news |= self._enough == 1 or not is_choosing
        if position.changes_seats:
            private = position.kind == "forced_moves"
            self._seats_changed |= not private or position.entry.forced_moves.seat == self.viewer

    def _update(self, with_moves: bool) -> bytes:
        events, record = self._events, self.match.record if self._seats_changed else None
        self._events, self._has_news, self._seats_changed = [], False, False
        position, viewer = self._cursor, self.viewer
        if with_moves:
            self._asked = position.move_number
        now = self._clock.now() if position.has_clock else 0
        update = encoded_update(position, viewer, events, now, with_moves, record, self._described)
        if position.fault is not None and position is self.match.position and not position.is_over:
            self.match.wake()  # To end it, since nobody can play a game that cannot be shown.
        return update


def _history_lost(latest: Position) -> Refusal:
    message = "the store has lost events that this watch was sent; watch again from the start"
    return Refusal(Reason.BEYOND_END, message, sequence=latest.sequence)


def _first_seen(position: Position, options: v1.WatchOptions) -> int:
    if options.from_now:
        return position.sequence - position.is_over  # Even a late watcher gets the end event.
    if options.after_sequence > position.sequence:
        message = f"the latest event is number {position.sequence}, not {options.after_sequence}"
        raise Refusal(Reason.BEYOND_END, message, sequence=position.sequence)
    return options.after_sequence
