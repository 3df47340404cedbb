"""The messages that every move needs, written straight to bytes."""

from collections.abc import Iterable
from typing import Final

from google.protobuf.timestamp_pb2 import Timestamp

from cardhall import v1
from cardhall.engine.schema.wire import Field, fields_of

_TIME: Final = fields_of(Timestamp)
_LOG: Final = fields_of(v1.Log)
_ENTRY: Final = fields_of(v1.LogEntry)
_MADE: Final = fields_of(v1.MoveMade)
_EVENT: Final = fields_of(v1.Event)
_UPDATE: Final = fields_of(v1.Update)
_LEGAL: Final = fields_of(v1.LegalMove)
_CLOCK: Final = fields_of(v1.Clock)
_WATCH: Final = fields_of(v1.WatchMatchResponse)
_RESPONSE: Final = fields_of(v1.PlayResponse)
_REPLY: Final = fields_of(v1.PlayReply)
_ACCEPTED: Final = fields_of(v1.SubmitMoveResponse)

# Every move writes these, so they are looked up once.
_MADE_SEAT: Final = _MADE["seat"]
_MADE_MOVE_NUMBER: Final = _MADE["move_number"]
_MADE_MOVE: Final = _MADE["move"]
_MADE_CAUSE: Final = _MADE["cause"]
_ENTRY_NUMBER: Final = _ENTRY["number"]
_ENTRY_TIME: Final = _ENTRY["time"]
_ENTRY_SEQUENCE: Final = _ENTRY["sequence"]
_ENTRY_MOVE: Final = _ENTRY["move"]
_LOG_ENTRIES: Final = _LOG["entries"]


class _Spans:
    """Remembers the last, since the moves of a batch have the same time."""

    def __init__(self) -> None:
        self.last = 0, b""


_SPANS: Final = _Spans()


def span(millis: int) -> bytes:
    """A Timestamp or a Duration, which are written alike."""
    known, encoded = _SPANS.last
    if known != millis:
        nanos = millis % 1000 * 1_000_000
        encoded = _TIME["seconds"].number(millis // 1000) + _TIME["nanos"].number(nanos)
        _SPANS.last = millis, encoded
    return encoded


# Entries. The digest covers these bytes, so their fields are in number order.


def move_made(seat: int, move_number: int, move: bytes, cause: int, bank: int | None) -> bytes:
    return b"%b%b%b%b%b%b" % (
        _MADE_SEAT.number(seat),
        _MADE_MOVE_NUMBER.number(move_number),
        _MADE_MOVE.head(len(move)),
        move,
        _MADE_CAUSE.number(cause),
        b"" if bank is None else _MADE["bank_left"].wrap(span(bank)),
    )


def move_entry(number: int, sequence: int, time: bytes, made: bytes) -> bytes:
    return b"%b%b%b%b%b%b" % (
        _ENTRY_NUMBER.number(number),
        _ENTRY_TIME.head(len(time)),
        time,
        _ENTRY_SEQUENCE.number(sequence),
        _ENTRY_MOVE.head(len(made)),
        made,
    )


def checksum(value: int | None) -> bytes:
    """To append to an entry."""
    return _ENTRY["checksum"].number(value)


def answer_entry(number: int, sequence: int, time: bytes, made: bytes) -> bytes:
    head = _ENTRY_NUMBER.number(number) + _ENTRY_TIME.wrap(time) + _ENTRY_SEQUENCE.number(sequence)
    return head + _ENTRY["answer"].wrap(made)


def entry_with_events(entry: bytes, events: Iterable[bytes]) -> bytes:
    return entry + b"".join([_ENTRY["events"].wrap(event) for event in events])


def log_of_entry(entry: bytes) -> bytes:
    return _LOG_ENTRIES.wrap(entry)


# Events.


def move_event(sequence: int, time: bytes, made: bytes) -> bytes:
    return _event(sequence, time, _EVENT["move_made"], made)


def game_event(sequence: int, time: bytes, event: bytes) -> bytes:
    return _event(sequence, time, _EVENT["game_event"], event)


def _event(sequence: int, time: bytes, field: Field, what: bytes) -> bytes:
    return b"%b%b%b%b%b" % (
        _EVENT["sequence"].number(sequence),
        _EVENT["time"].head(len(time)),
        time,
        field.head(len(what)),
        what,
    )


# The parts of an Update, to be joined in any order.


def update_progress(
    match_id: str, sequence: int, move_number: int, status: int, seat_to_act: int | None
) -> bytes:
    return b"%b%b%b%b%b" % (
        _UPDATE["match_id"].wrap(match_id.encode()),
        _UPDATE["sequence"].number(sequence),
        _UPDATE["move_number"].number(move_number),
        _UPDATE["status"].number(status),
        _UPDATE["seat_to_act"].number(seat_to_act),
    )


def add_news(seat: int | None, events: list[bytes], parts: list[bytes]) -> None:
    field = _UPDATE["events"]
    parts.append(_UPDATE["seat"].number(seat))
    for event in events:
        parts.append(field.head(len(event)))
        parts.append(event)


def add_view(view: bytes, parts: list[bytes]) -> None:
    parts.append(_UPDATE["view"].head(len(view)))
    parts.append(view)


def legal_move(move: bytes, label_and_range: bytes) -> bytes:
    """Less its index, which add_moves() gives it."""
    return _LEGAL["move"].wrap(move) + label_and_range


def add_moves(moves: list[bytes], parts: list[bytes]) -> None:
    field, index = _UPDATE["legal_moves"], _LEGAL["index"]
    for place, move in enumerate(moves):
        number = index.number(place)
        parts.append(field.head(len(number) + len(move)))
        parts.append(number)
        parts.append(move)


def update_clock(turn_start: int, deadline: int | None, banks: list[int], now: int) -> bytes:
    return _UPDATE["clock"].wrap(
        _CLOCK["turn_start_time"].wrap(span(turn_start))
        + (b"" if deadline is None else _CLOCK["deadline"].wrap(span(deadline)))
        + b"".join([_CLOCK["banks"].wrap(span(bank)) for bank in banks])
        + _CLOCK["server_time"].wrap(span(now))
    )


def watch_response(update: bytes) -> bytes:
    return _WATCH["update"].wrap(update)


# PlayResponses of one reply each, which join into a batch.


def update_reply(update: bytes, tag: int = 0) -> bytes:
    tagged, head = _REPLY["tag"].number(tag), _REPLY["update"].head(len(update))
    length = len(tagged) + len(head) + len(update)
    return b"%b%b%b%b" % (_RESPONSE["replies"].head(length), tagged, head, update)


def accepted_reply(tag: int, move_number: int, sequence: int) -> bytes:
    accepted = _ACCEPTED["move_number"].number(move_number) + _ACCEPTED["sequence"].number(sequence)
    tagged, head = _REPLY["tag"].number(tag), _REPLY["move_accepted"].head(len(accepted))
    length = len(tagged) + len(head) + len(accepted)
    return b"%b%b%b%b" % (_RESPONSE["replies"].head(length), tagged, head, accepted)
