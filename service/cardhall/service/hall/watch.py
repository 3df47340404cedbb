"""Following a match. A watcher is only a place in the log, so a slow one holds nothing up."""

from collections.abc import AsyncGenerator, Callable
from typing import Final

from cardhall import v1
from cardhall.service.clock import Clock
from cardhall.service.errors import Reason, Refusal, unknown_match
from cardhall.service.hall.live import LiveMatch
from cardhall.service.match.position import Position
from cardhall.service.match.updates import events_of, update_for

_MOST_EVENTS_IN_AN_UPDATE: Final = 500


async def follow(
    match: LiveMatch,
    viewer: int | None,
    options: v1.WatchOptions,
    clock: Clock,
    check_access: Callable[[Position], object],
) -> AsyncGenerator[v1.Update, None]:
    """Updates until the match is over, or `check_access` refuses one of its positions."""
    seen = _first_seen(match.position, options)
    cursor = match.position
    if seen < cursor.sequence:
        cursor = Position.opening(cursor.setup.header)
    events: list[v1.Event] = []
    seats_changed = True

    def update(position: Position, with_moves: bool) -> v1.Update:
        nonlocal events, seats_changed
        record = match.record if seats_changed else None
        made = update_for(
            position, viewer, events, clock.now(), with_moves=with_moves, seats_from=record
        )
        events, seats_changed = [], False
        return made

    match.watchers += 1
    try:
        while True:
            version, latest = match.changed.version, match.position
            if match.deleted:
                raise unknown_match(match.id)
            check_access(latest)
            async for position in match.positions_between(cursor, latest):
                if position.sequence < seen:
                    continue
                events += [event for event in events_of(position, viewer) if event.sequence > seen]
                seats_changed |= _shows_seat_change(position, viewer)
                enough = 1 if options.each_move else _MOST_EVENTS_IN_AN_UPDATE
                if len(events) >= enough and position.sequence < latest.sequence:
                    yield update(position, with_moves=False)
            cursor = latest
            if events or seats_changed:
                yield update(latest, with_moves=latest.server_move is None)
            if latest.is_over:
                return
            await match.changed.passed(version)
    finally:
        match.watchers -= 1


def _first_seen(position: Position, options: v1.WatchOptions) -> int:
    if options.from_now:
        return position.sequence - position.is_over  # Even a late watcher gets the end event.
    if options.after_sequence > position.sequence:
        message = f"the latest event is number {position.sequence}, not {options.after_sequence}"
        raise Refusal(Reason.BEYOND_END, message, sequence=position.sequence)
    return options.after_sequence


def _shows_seat_change(position: Position, viewer: int | None) -> bool:
    if position.kind == "forced_moves":
        return position.entry.forced_moves.seat == viewer
    return position.changes_seats
