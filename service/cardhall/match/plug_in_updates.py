"""A plug-in game's part of an update, made for each viewer and with its description.

In a built-in game only the hands are secret, so updates.py can share far more between viewers.
"""

from collections.abc import Callable
from functools import partial

from cardhall import v1
from cardhall.engine import BadGame, Event, Move
from cardhall.engine.description import describe_event, describe_move, describe_view
from cardhall.engine.events import Withheld
from cardhall.engine.text import Narrator
from cardhall.match.game_faults import GAME_ERRORS
from cardhall.match.position import FORCED, PLAYER, Position
from cardhall.match.replay import full_entry
from cardhall.match.time_limit import time_limit
from cardhall.match.viewer import ALL_CARDS, Viewer


def first_error(position: Position) -> BaseException | None:
    """What the game raises, if anything, when each seat and a spectator are sent this position."""
    try:
        for viewer in [None, *range(len(position.seats))]:
            _events(position, viewer)
            _view(position, viewer)
        _legal_moves(position)
    except GAME_ERRORS as error:
        return error
    return None


def move_made(position: Position, viewer: Viewer) -> v1.MoveMade:
    made, setup = position.entry.move, position.setup
    move = setup.codec.decode_move(made.move)
    if viewer is not ALL_CARDS and viewer != made.seat:
        move = setup.game.notation.as_seen_by_others(move)
        made.cause = PLAYER if made.cause == FORCED else made.cause
    made.move.CopyFrom(_described(position, move))
    return made


def game_events(position: Position, viewer: Viewer) -> list[bytes]:
    """Serialized GameEvents. Where the game fails they are withheld, so their numbers hold."""
    try:
        return _events(position, viewer)
    except GAME_ERRORS:
        return [position.setup.codec.event_bytes(Withheld(()))] * len(position.events)


def table(position: Position, viewer: Viewer, with_moves: bool) -> bytes:
    """An Update's view and legal moves. Where the game fails, the update goes without them."""
    try:
        return _view(position, viewer) + (_legal_moves(position) if with_moves else b"")
    except GAME_ERRORS:
        return b""


def describe_ending(position: Position, outcome: v1.Outcome) -> None:
    if position.state is not None and outcome.HasField("result"):
        try:
            with time_limit():
                text = Narrator(position.setup.game).ending(position.state.result)
            outcome.result.description.text = text
        except GAME_ERRORS:
            outcome.result.description.text = "The game is over."


def described_entry(position: Position) -> v1.LogEntry:
    """The entry as it is exported, with the descriptions that a spectator was sent."""
    entry = full_entry(position)
    if position.setup.codec.is_plug_in:
        if position.recorded_move is not None:
            entry.move.move.description.CopyFrom(move_made(position, None).move.description)
        for event, sent in zip(entry.events, game_events(position, None), strict=True):
            event.description.CopyFrom(v1.GameEvent.FromString(sent).description)
        describe_ending(position, entry.end.outcome)
    return entry


def _events(position: Position, viewer: Viewer) -> list[bytes]:
    encoded = []
    for index, event in enumerate(position.events):
        seen = event if viewer is ALL_CARDS else event.seen_by(viewer)
        key = "event", index, ALL_CARDS if seen is event else viewer
        encoded.append(_cached(position, key, partial(_event, position, seen)))
    return encoded


def _event(position: Position, seen: Event) -> bytes:
    described = v1.GameEvent(description=describe_event(position.setup.game, seen))
    return described.SerializeToString() + position.setup.codec.event_bytes(seen)


def _view(position: Position, viewer: Viewer) -> bytes:
    def encode() -> bytes:
        state, setup = position.state, position.setup
        assert state is not None
        seat = None if viewer is ALL_CARDS else viewer
        view = state.open_view() if viewer is ALL_CARDS else state.view(seat)
        message = setup.codec.encode_view(view)
        message.description.CopyFrom(describe_view(setup.game, state, view, seat))
        return v1.Update(view=message).SerializeToString()

    return _cached(position, ("view", viewer), encode)


def _legal_moves(position: Position) -> bytes:
    def encode() -> bytes:
        assert position.state is not None
        legal = [
            v1.LegalMove(index=index, move=_described(position, move), label=str(move))
            for index, move in enumerate(position.state.legal_moves())
        ]
        return v1.Update(legal_moves=legal).SerializeToString()

    return b"" if position.seat_to_act is None else _cached(position, ("moves",), encode)


def _described(position: Position, move: Move) -> v1.GameMove:
    message = position.setup.codec.encode_move(move)
    message.description.CopyFrom(describe_move(move))
    return message


def _cached(position: Position, key: tuple[object, ...], encode: Callable[[], bytes]) -> bytes:
    cache = position.encodings
    if cache is None:
        cache = position.encodings = {}
    if key not in cache:
        cache[key] = b""  # If the game fails, it is not asked again.
        with time_limit():
            cache[key] = encode()
    if not cache[key]:
        raise BadGame("it could not show this position")
    return cache[key]
