"""What a viewer is sent. Every message is built up from what that viewer may know.

What is public is encoded once for each position, and a seat's own part when it is sent.
"""

from collections.abc import Sequence
from typing import Any, Final

from cardhall import v1
from cardhall.engine import Event, Move, State
from cardhall.engine.events import Withheld
from cardhall.engine.moves.ranges import without_sizes
from cardhall.engine.protobuf.codec import label_and_range_bytes
from cardhall.engine.protobuf.visibility import insiders_of
from cardhall.match import wire
from cardhall.match.game_faults import GAME_ERRORS
from cardhall.match.milliseconds import timestamp
from cardhall.match.position import FORCED, NO_REACTION, PLAYER, Position, PublicPart, RecordedMove
from cardhall.match.record import Occupant, Record
from cardhall.match.setup import commitment_to
from cardhall.match.updates import descriptions
from cardhall.match.updates.viewer import ALL_CARDS as ALL_CARDS
from cardhall.match.updates.viewer import Viewer as Viewer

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
    "answer": "seat_answered",
}


def events_of(position: Position, viewer: Viewer) -> list[v1.Event]:
    return [v1.Event.FromString(event) for event in encoded_events(position, viewer)]


def encoded_events(position: Position, viewer: Viewer, described: bool = False) -> list[bytes]:
    """The events of the position's own entry."""
    public = _public_part(position, described)
    events = public.events
    if viewer is None:
        return events
    for index, insiders in enumerate(public.insiders):
        if not isinstance(viewer, int) or insiders >> viewer & 1:
            if events is public.events:
                events = events.copy()
            if index == 0:
                events[0] = _entry_event(position, described, is_insider=True)
            else:
                events[index] = _game_event(position, index - 1, viewer, described)
    return events


def encoded_update(
    position: Position,
    viewer: Viewer,
    events: list[bytes],
    now: int,
    with_moves: bool,
    seats_from: Record | None,
    described: bool = False,
) -> bytes:
    """If the game fails to show the position, it has no view, and `position.fault` says why."""
    setup, state, public = position.setup, position.state, _public_part(position, described)
    seat = None if viewer is ALL_CARDS else viewer
    parts = [public.progress]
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

    if position.fault is None:  # A game that has failed is not asked again.
        chooser = state.turn if viewer is ALL_CARDS else seat
        try:
            with setup.rules.time_limit():
                wire.add_view(_view(position, state, public, viewer, described), parts)
                if with_moves and chooser is not None and _is_to_choose(position, state, chooser):
                    moves = _legal_moves(position, state.for_seat(chooser), described)
                    wire.add_moves(moves, parts)
                elif position.answers and seat is not None:
                    parts.append(_own_answer(position, seat, described))
        except GAME_ERRORS as error:
            position.fault = setup.rules.fault(error)
    if position.has_clock:
        banks = [each.bank for each in position.seats] if position.timing.clocked else []
        own = position.deadline_of(seat) if seat is not None and seat in position.awaited else None
        parts.append(wire.update_clock(position.turn_start, own or position.deadline, banks, now))
    return b"".join(parts)


def _is_to_choose(position: Position, state: State, seat: int) -> bool:
    """A replay can stand between the moves of answers, and then shows the next as still open."""
    return seat in position.awaited or (position.kind == "move" and seat == state.seat_to_act)


def _own_answer(position: Position, seat: int, described: bool) -> bytes:
    if (given := position.answer_of(seat)) is None:
        return b""
    move = v1.GameMove.FromString(_move(position, given.move, described))
    update = v1.Update(answer=v1.LegalMove(index=given.index, move=move, label=str(given.move)))
    answer: bytes = update.SerializeToString()
    return answer


def _public_part(position: Position, described: bool) -> PublicPart:
    public = position.described_part if described else position.public_part
    if public is not None:
        return public
    events: list[bytes] = []
    insiders: list[int] = []
    made, kind = position.recorded_move, position.kind
    if made is not None or (kind in _EVENT_FOR_ENTRY and not position.hides_entry(kind)):
        events.append(_entry_event(position, described, is_insider=False))
        insiders.append(1 << made.seat if made and _has_secret(position, made) else 0)
        for index, event in enumerate(position.events):
            events.append(_game_event(position, index, None, described))
            insiders.append(insiders_of(event))
    public = PublicPart(_progress(position, described), events, insiders)
    if described:
        position.described_part = public
    else:
        position.public_part = public
    return public


def _progress(position: Position, described: bool) -> bytes:
    progress = wire.update_progress(
        position.setup.match_id,
        position.sequence,
        position.move_number,
        position.status,
        position.seat_to_act,
    )
    if position.is_over or position.pause_end:
        pause_end = timestamp(position.pause_end) if position.pause_end else None
        rest = v1.Update(outcome=position.outcome, pause_end_time=pause_end)
        if described:
            descriptions.describe_ending(position, rest.outcome)
        progress += rest.SerializeToString()
    if (question := position.question) is not None:
        asked = v1.Update(seats_to_act=position.seats_to_act)
        if question.is_reaction:
            asked.reaction = v1.REACTION_FIRST_WINS if question.first_wins else v1.REACTION_GATHERED
        progress += asked.SerializeToString()
    return progress


def _entry_event(position: Position, described: bool, is_insider: bool) -> bytes:
    if (made := position.recorded_move) is not None:
        sequence = position.sequence - len(position.events)
        if is_insider or not _has_secret(position, made):
            move, cause = made.move, made.cause
            if not described:
                return wire.move_event(sequence, made.time, made.encoded)
        else:
            move = position.setup.rules.notation.as_seen_by_others(made.move)
            cause = NO_REACTION if made.is_pass else PLAYER if made.cause == FORCED else made.cause
        bank = position.seats[made.seat].bank if position.timing.clocked else None
        shown = _move(position, move, described)
        encoded = wire.move_made(made.seat, position.move_number - 1, shown, cause, bank)
        return wire.move_event(sequence, made.time, encoded)
    entry, kind = position.entry, str(position.kind)
    if described:
        descriptions.describe_ending(position, entry.end.outcome)
    told = v1.SeatAnswered(seat=entry.answer.seat) if kind == "answer" else getattr(entry, kind)
    what: dict[str, Any] = {_EVENT_FOR_ENTRY[kind]: told}
    event: bytes = v1.Event(sequence=entry.sequence, time=entry.time, **what).SerializeToString()
    return event


def _has_secret(position: Position, made: RecordedMove) -> bool:
    """That there was no choice says something about a hand, and so does a quick pass."""
    seen = position.setup.rules.notation.as_seen_by_others(made.move)
    return made.cause == FORCED or made.is_pass or seen is not made.move


def _move(position: Position, seen: Move, described: bool) -> bytes:
    encoded = position.setup.rules.codec.move_bytes(seen)
    return encoded + descriptions.of_move(position, seen) if described else encoded


def _game_event(position: Position, index: int, viewer: Viewer, described: bool) -> bytes:
    rules = position.setup.rules
    seen: Event = position.events[index]
    try:
        with rules.time_limit():
            seen = seen if viewer is ALL_CARDS else seen.seen_by(viewer)
            encoded = rules.codec.event_bytes(seen)
    except GAME_ERRORS as error:
        position.fault = rules.fault(error)
        encoded = rules.codec.event_bytes(Withheld(()))  # So that the numbers of events hold.
    else:
        if described:
            encoded += descriptions.of_event(position, seen)
    sequence = position.sequence - len(position.events) + 1 + index
    time = position.recorded_move.time if position.recorded_move else wire.span(position.time)
    return wire.game_event(sequence, time, encoded)


def _view(
    position: Position, state: State, public: PublicPart, viewer: Viewer, described: bool
) -> bytes:
    if viewer is None and public.view is not None:
        return public.view
    known = position.seat_views
    if known is not None and not described and isinstance(viewer, int) and viewer in known:
        return known[viewer]
    rules = position.setup.rules
    if viewer is ALL_CARDS:
        hand, table = state.hand_of(None), rules.codec.table_bytes(state.open_view())
    elif rules.only_hands_are_private:
        if public.table is None:
            public.table = rules.codec.table_bytes(state.view(None))
        hand, table = state.hand_of(viewer), public.table
    else:
        view = state.view(viewer)
        hand, table = view.hand, rules.codec.table_bytes(view)
    encoded = rules.codec.view_bytes(hand, table)
    if described:
        encoded += descriptions.of_view(position, state, viewer)
    if viewer is None:
        public.view = encoded
    return encoded


def _legal_moves(position: Position, state: State, described: bool) -> list[bytes]:
    if described:
        return [
            wire.legal_move(_move(position, it, True), label_and_range_bytes(it))
            for it in without_sizes(state.legal_moves())
        ]
    return position.setup.rules.codec.legal_moves_bytes(state.legal_moves())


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
        seats_to_act=sorted(position.seats_to_act),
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
