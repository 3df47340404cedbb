"""What a viewer is sent. Every message is built up from what that viewer may know."""

from collections.abc import Sequence
from enum import Enum
from typing import Any, Final, Literal

from cardhall import v1
from cardhall.service.clock import duration, timestamp
from cardhall.service.match.position import Position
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
    """The events of the position's own entry."""
    entry, kind = position.entry, position.kind
    if kind not in _EVENT_FOR_ENTRY:
        return []
    what: dict[str, Any] = {_EVENT_FOR_ENTRY[kind]: getattr(entry, kind)}
    events = [v1.Event(sequence=entry.sequence, time=entry.time, **what)]
    if entry.move.cause == v1.MoveMade.CAUSE_FORCED and viewer not in (entry.move.seat, ALL_CARDS):
        events[0].move_made.cause = v1.MoveMade.CAUSE_PLAYER
    for sequence, event in enumerate(position.events, entry.sequence + 1):
        seen = position.setup.codec.encode_event(
            event if viewer is ALL_CARDS else event.seen_by(viewer)
        )
        events.append(v1.Event(sequence=sequence, time=entry.time, game_event=seen))
    return events


def update_for(
    position: Position,
    viewer: Viewer,
    events: Sequence[v1.Event],
    now: int,
    *,
    with_moves: bool,
    seats_from: Record | None = None,
) -> v1.Update:
    setup, state = position.setup, position.state
    seat = viewer if isinstance(viewer, int) else None
    update = v1.Update(
        match_id=setup.match_id,
        seat=seat,
        events=events,
        sequence=position.sequence,
        move_number=position.move_number,
        status=position.status,
        seat_to_act=position.seat_to_act,
        outcome=position.outcome,
        pause_end_time=timestamp(position.pause_end) if position.pause_end else None,
    )
    if seats_from is not None:
        update.seats.extend(_public_seats(position))
        personalize(update.seats, seats_from.occupants, position, seat)
    if state is None:
        return update
    view = state.open_view() if viewer is ALL_CARDS else state.view(seat)
    update.view.CopyFrom(setup.codec.encode_view(view))
    if with_moves and position.seat_to_act is not None and viewer in (state.turn, ALL_CARDS):
        for index, move in enumerate(state.legal_moves()):
            update.legal_moves.add(index=index, move=setup.codec.encode_move(move), label=str(move))
    if setup.timing.clocked:
        update.clock.CopyFrom(_clock(position, now))
    return update


def summary_of(position: Position) -> v1.Match:
    """What anybody who may see the match may know, less the names."""
    header = position.setup.header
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
        end_time=position.entry.time if position.is_over else None,
        outcome=position.outcome,
        digest=position.entry.end.digest,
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


def _clock(position: Position, now: int) -> v1.Clock:
    deadline = position.deadline
    return v1.Clock(
        turn_start_time=timestamp(position.turn_start),
        deadline=None if deadline is None else timestamp(deadline),
        banks=[duration(seat.bank) for seat in position.seats],
        server_time=timestamp(now),
    )
