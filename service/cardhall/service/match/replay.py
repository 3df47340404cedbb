"""From entries back to positions."""

import asyncio
from collections.abc import AsyncIterator, Iterable

from cardhall import v1
from cardhall.service.clock import millis
from cardhall.service.errors import bad_request
from cardhall.service.match import referee, wire
from cardhall.service.match.position import Position

_ENTRIES_BETWEEN_YIELDS = 50


def redo(before: Position, entry: v1.LogEntry) -> Position:
    """Do again what an entry says was done. What came of it is worked out, never read."""
    time = millis(entry.time)
    if time < before.time:
        raise bad_request("time", "is earlier than that of the line before")
    match entry.WhichOneof("kind"):
        case "move":
            made = entry.move
            return referee.move(before, time, made.seat, made.move, made.cause)
        case "join":
            fill_time = millis(entry.join.fill_time) or None
            return referee.join(before, time, entry.join.seat, entry.join.bot, fill_time)
        case "leave":
            return referee.leave(before, time, entry.leave.seat)
        case "start":
            return referee.start(before, time)
        case "forfeit":
            return referee.forfeit(before, time, entry.forfeit.seat, entry.forfeit.reason)
        case "clock_credit":
            return referee.credit_clock(before, time, millis(entry.clock_credit.credit))
        case "reseed":
            return referee.reseed(before, time, entry.secret)
        case "token_reissue":
            return referee.reissue_token(before, time, entry.token_reissue.seat)
        case "forced_moves":
            setting = entry.forced_moves
            return referee.set_forced_moves(before, time, setting.seat, setting.enabled)
        case "end":
            return referee.end(before, time, entry.end.outcome.status)
    raise bad_request("entry", "does not say what happened")


async def replayed(start: Position, entries: Iterable[v1.LogEntry]) -> AsyncIterator[Position]:
    """The position after each stored entry. A long log does not hold up the event loop."""
    position = start
    for entry in entries:
        position = redo(position, entry)
        if position.entry != entry:
            raise ValueError(f"entry {entry.number} of match {start.setup.match_id} is damaged")
        yield position
        if position.number % _ENTRIES_BETWEEN_YIELDS == 0:
            await asyncio.sleep(0)


def full_entry(position: Position) -> v1.LogEntry:
    """The position's entry as it is exported, with its events."""
    events = map(position.setup.codec.event_bytes, position.events)
    return v1.LogEntry.FromString(wire.entry_with_events(position.encoded, events))
