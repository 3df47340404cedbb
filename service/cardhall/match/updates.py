"""What a viewer is sent. Every message is built up from what that viewer may know."""

from collections.abc import Sequence
from typing import Any, Final

from cardhall import v1
from cardhall.engine import CardsMoved, Event
from cardhall.match import plug_in_updates, wire
from cardhall.match.position import FORCED, PLAYER, Position, SharedUpdate
from cardhall.match.record import Occupant, Record
from cardhall.match.setup import commitment_to
from cardhall.match.times import timestamp
from cardhall.match.viewer import ALL_CARDS as ALL_CARDS
from cardhall.match.viewer import Viewer as Viewer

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
    if position.setup.codec.is_plug_in:
        return _plug_in_events(position, viewer)
    shared = _shared_update(position).events
    if viewer is None or not shared:
        return shared
    # The spectator's events, with any that the viewer saw more of put in their place.
    events, made, everything = shared.copy(), position.recorded_move, viewer is ALL_CARDS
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
    setup, state, shared = position.setup, position.state, _shared_update(position)
    seat = None if viewer is ALL_CARDS else viewer
    parts = [shared.progress]
    wire.add_news(seat, events, parts)
    if seats_from is not None:
        seats = _public_seats(position)
        personalize(seats, seats_from.occupants, position, seat)
        header = setup.header
        facts = v1.Update(seats=seats, game_id=header.game_id, options=header.options)
        facts.rules_version = header.rules_version
        parts.append(facts.SerializeToString())
    if state is None:
        return b"".join(parts)

    codec, to_act = setup.codec, position.seat_to_act
    with_moves = with_moves and to_act is not None and (viewer == to_act or viewer is ALL_CARDS)
    if codec.is_plug_in:
        parts.append(plug_in_updates.table(position, viewer, with_moves))
    else:
        if viewer is ALL_CARDS:
            table = codec.table_bytes(state.open_view())
        else:
            table = shared.table = shared.table or codec.table_bytes(state.view(None))
        wire.add_view(codec.view_bytes(state.hand_of(seat), table), parts)
        if with_moves:
            wire.add_moves([codec.legal_move_bytes(it) for it in state.legal_moves()], parts)
    if position.timing.clocked:
        banks = [each.bank for each in position.seats]
        parts.append(wire.update_clock(position.turn_start, position.deadline, banks, now))
    return b"".join(parts)


def _shared_update(position: Position) -> SharedUpdate:
    shared = position.shared_update
    if shared is None:
        progress = wire.update_progress(
            position.setup.match_id,
            position.sequence,
            position.move_number,
            position.status,
            position.seat_to_act,
        )
        is_plug_in = position.setup.codec.is_plug_in
        if position.is_over or position.pause_end:
            pause_end = timestamp(position.pause_end) if position.pause_end else None
            rest = v1.Update(outcome=position.outcome, pause_end_time=pause_end)
            if is_plug_in:
                plug_in_updates.describe_ending(position, rest.outcome)
            progress += rest.SerializeToString()
        events = [] if is_plug_in else _spectators_events(position)
        shared = position.shared_update = SharedUpdate(events, progress)
    return shared


def _plug_in_events(position: Position, viewer: Viewer) -> list[bytes]:
    if position.kind not in _EVENT_FOR_ENTRY:
        return []
    entry = position.entry
    if position.recorded_move is not None:
        entry.move.CopyFrom(plug_in_updates.move_made(position, viewer))
    plug_in_updates.describe_ending(position, entry.end.outcome)
    events, time = [_event_for(entry)], wire.span(position.time)
    for event in plug_in_updates.game_events(position, viewer):
        events.append(wire.game_event(entry.sequence + len(events), time, event))
    return events


def _event_for(entry: v1.LogEntry) -> bytes:
    kind = str(entry.WhichOneof("kind"))
    what: dict[str, Any] = {_EVENT_FOR_ENTRY[kind]: getattr(entry, kind)}
    encoded: bytes = v1.Event(sequence=entry.sequence, time=entry.time, **what).SerializeToString()
    return encoded


def _spectators_events(position: Position) -> list[bytes]:
    made, kind = position.recorded_move, position.kind
    if made is not None and made.cause != FORCED:
        events = [
            wire.move_event(position.sequence - len(position.events), made.time, made.encoded)
        ]
    elif kind in _EVENT_FOR_ENTRY:
        entry = position.entry
        if made is not None:
            entry.move.cause = PLAYER  # That there was no choice says something about a hand.
        events = [_event_for(entry)]
    else:
        return []
    for index, event in enumerate(position.events):
        events.append(_game_event(position, index, event.seen_by(None)))
    return events


def _game_event(position: Position, index: int, seen: Event) -> bytes:
    sequence = position.sequence - len(position.events) + 1 + index
    time = position.recorded_move.time if position.recorded_move else wire.span(position.time)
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
        table_rules=header.table_rules if header.HasField("table_rules") else None,
        private=header.private,
        origin=header.origin,
        commitment=commitment_to(header.secret),
        create_time=header.create_time,
        end_time=last.time if position.is_over else None,
        outcome=position.outcome,
        digest=last.end.digest,
        update_time=timestamp(position.event_time),
        seat_to_act=position.seat_to_act,
        deadline=timestamp(deadline) if (deadline := position.deadline) else None,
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
