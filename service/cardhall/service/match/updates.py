"""What a viewer is sent. Every message is built up from what that viewer may know."""

from collections.abc import Sequence
from enum import Enum
from typing import Any, Final, Literal

from cardhall import v1
from cardhall.engine import CardsMoved, Event
from cardhall.service.clock import timestamp
from cardhall.service.match import wire
from cardhall.service.match.position import FORCED, PLAYER, Common, Position
from cardhall.service.match.record import Occupant, Record
from cardhall.service.match.setup import commitment_to


class _Sight(Enum):
    ALL_CARDS = "all cards"


ALL_CARDS: Final = _Sight.ALL_CARDS
Viewer = int | None | Literal[_Sight.ALL_CARDS]  # A seat, a spectator, or hindsight.

_EVENT_FOR_ENTRY: Final = {
    "join": "seat_joined",
    "leave": "seat_left",
    "start": "match_started",
    "move": "move_made",
    "forfeit": "seat_forfeited",
    "clock_credit": "clock_credited",
    "reseed": "reseeded",
    "token_reissue": "token_reissued",
    "end": "match_ended",
}


def events_of(position: Position, viewer: Viewer) -> list[v1.Event]:
    return [v1.Event.FromString(event) for event in encoded_events(position, viewer)]


def encoded_events(position: Position, viewer: Viewer) -> list[bytes]:
    """The events of the position's own entry."""
    common = _common(position).events
    if viewer is None or not common:
        return common
    # The spectator's events, with any that the viewer saw more of put in their place.
    events, made, everything = common.copy(), position.made, viewer is ALL_CARDS
    if made is not None and made.cause == FORCED and (everything or viewer == made.seat):
        events[0] = wire.move_event(
            position.sequence - len(position.events), made.time, made.encoded
        )
    for index, event in enumerate(position.events):
        if isinstance(event, CardsMoved) and (everything or event.target.seat == viewer):
            seen = event if viewer is ALL_CARDS else event.seen_by(viewer)
            events[index + 1] = _game_event(position, index, seen)
    return events


def encoded_update(
    position: Position,
    viewer: Viewer,
    events: list[bytes],
    now: int,
    with_moves: bool,
    seats_from: Record | None,
) -> bytes:
    setup, state, common = position.setup, position.state, _common(position)
    seat = None if viewer is ALL_CARDS else viewer
    parts = [common.progress]
    wire.add_news(seat, events, parts)
    if seats_from is not None:
        seats = _public_seats(position)
        personalize(seats, seats_from.occupants, position, seat)
        parts.append(v1.Update(seats=seats).SerializeToString())
    if state is None:
        return b"".join(parts)

    codec = setup.codec
    if viewer is ALL_CARDS:
        table = codec.table_bytes(state.open_view())
    else:
        table = common.table = common.table or codec.table_bytes(state.view(None))
    wire.add_view(codec.view_bytes(state.hand_of(seat), table), parts)
    to_act = position.seat_to_act
    if with_moves and to_act is not None and (viewer == to_act or viewer is ALL_CARDS):
        wire.add_moves([codec.legal_move_bytes(it) for it in state.legal_moves()], parts)
    if position.timing.clocked:
        banks = [each.bank for each in position.seats]
        parts.append(wire.update_clock(position.turn_start, position.deadline, banks, now))
    return b"".join(parts)


def _common(position: Position) -> Common:
    common = position.common
    if common is None:
        progress = wire.update_progress(
            position.setup.match_id,
            position.sequence,
            position.move_number,
            position.status,
            position.seat_to_act,
        )
        if position.is_over or position.pause_end:
            pause_end = timestamp(position.pause_end) if position.pause_end else None
            progress += v1.Update(
                outcome=position.outcome, pause_end_time=pause_end
            ).SerializeToString()
        common = position.common = Common(_spectators_events(position), progress)
    return common


def _spectators_events(position: Position) -> list[bytes]:
    made, kind = position.made, position.kind
    if made is not None and made.cause != FORCED:
        events = [
            wire.move_event(position.sequence - len(position.events), made.time, made.encoded)
        ]
    elif kind in _EVENT_FOR_ENTRY:
        entry = position.entry
        if made is not None:
            entry.move.cause = PLAYER  # That there was no choice says something about a hand.
        what: dict[str, Any] = {_EVENT_FOR_ENTRY[kind]: getattr(entry, kind)}
        events = [v1.Event(sequence=entry.sequence, time=entry.time, **what).SerializeToString()]
    else:
        return []
    for index, event in enumerate(position.events):
        events.append(_game_event(position, index, event.seen_by(None)))
    return events


def _game_event(position: Position, index: int, seen: Event) -> bytes:
    sequence = position.sequence - len(position.events) + 1 + index
    time = position.made.time if position.made else wire.span(position.time)
    return wire.game_event(sequence, time, position.setup.codec.event_bytes(seen))


def summary_of(position: Position) -> v1.Match:
    """What anybody who may see the match may know, less the names."""
    header, last = position.setup.header, position.entry
    return v1.Match(
        match_id=header.match_id,
        game_id=header.game_id,
        rules_version=header.rules_version,
        options=header.options,
        status=position.status,
        seats=_public_seats(position),
        move_number=position.move_number,
        sequence=position.sequence,
        timing=header.timing,
        private=header.private,
        origin=header.origin,
        commitment=commitment_to(header.secret),
        create_time=header.create_time,
        end_time=last.time if position.is_over else None,
        outcome=position.outcome,
        digest=last.end.digest,
    )


def personalize(
    seats: Sequence[v1.Seat],
    occupants: Sequence[Occupant],
    position: Position | None = None,
    viewer: int | None = None,
) -> None:
    """Add the names, and for the viewer's own seat what only it may know."""
    for seat, occupant in zip(seats, occupants, strict=True):
        if seat.taken:
            seat.name = occupant.name
    if position is not None and viewer is not None:
        seats[viewer].player_id = occupants[viewer].player_id
        seats[viewer].forced_moves = position.seats[viewer].forced_moves


def _public_seats(position: Position) -> list[v1.Seat]:
    return [
        v1.Seat(
            seat=number, taken=it.taken, bot=it.bot, forfeited=it.forfeited, timeouts=it.timeouts
        )
        for number, it in enumerate(position.seats)
    ]
