"""From entries back to positions."""

from collections.abc import Iterable, Iterator
from itertools import chain

from cardhall import v1
from cardhall.match import referee, wire
from cardhall.match.milliseconds import millis
from cardhall.match.position import Position
from cardhall.match.refusals import Refusal, bad_request
from cardhall.match.replay.known_moves import redo_move
from cardhall.match.replay.wrong_entries import WrongEntry, difference


def redo(before: Position, entry: v1.LogEntry) -> Position:
    """Do again what an entry says was done. What came of it is worked out, never read."""
    time = millis(entry.time)
    if time < before.time:
        raise bad_request("time", "is earlier than that of the line before")
    match entry.WhichOneof("kind"):
        case "move":
            made = entry.move
            return redo_move(before, time, made.seat, made.move.SerializeToString(), made.cause)
        case "answer":
            given = entry.answer
            return referee.answer(before, time, given.seat, given.move, given.cause)
        case "join":
            fill_time = millis(entry.join.fill_time) or None
            return referee.join(before, time, entry.join.seat, entry.join.bot, fill_time)
        case "leave":
            return referee.leave(before, time, entry.leave.seat)
        case "start":
            return referee.start(before, time)
        case "forfeit":
            lost = entry.forfeit
            return referee.forfeit(before, time, lost.seat, lost.reason, lost.tied)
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
            return referee.end(before, time, entry.end.outcome.status, entry.end.outcome.game_fault)
    raise bad_request("entry", "does not say what happened")


def replay(
    start: Position, entries: Iterable[v1.LogEntry], has_events: bool = False
) -> Iterator[Position]:
    """The position after each entry. Raises WrongEntry unless it is the very one that play gives.

    A server stores entries without their events.
    """
    position = start
    for entry in entries:
        expected = position.number + 1
        if entry.number < expected:
            raise WrongEntry(expected, f"entry {entry.number} is repeated in its place")
        if entry.number > expected:
            raise WrongEntry(expected, f"it is missing; entry {entry.number} comes next")
        try:
            position = redo(position, entry)
        except Refusal as refusal:
            raise WrongEntry(expected, refusal.message) from None
        # Equal messages nearly always have equal bytes, which are far quicker to compare.
        true = full_entry_bytes(position) if has_events else position.encoded
        if true != entry.SerializeToString() and (parsed := v1.LogEntry.FromString(true)) != entry:
            raise WrongEntry(expected, difference(entry, parsed))
        yield position


def positions_in_journal(journal: bytes) -> Iterator[Position]:
    """The opening position of a stored log, and the one after each entry."""
    log = v1.Log.FromString(journal)
    opening = Position.opening(log.header)
    return chain([opening], replay(opening, log.entries))


def full_entry(position: Position) -> v1.LogEntry:
    """The position's entry as it is exported, with its events."""
    return v1.LogEntry.FromString(full_entry_bytes(position))


def full_entry_bytes(position: Position) -> bytes:
    events = map(position.setup.codec.event_bytes, position.events)
    return wire.entry_with_events(position.encoded, events)
