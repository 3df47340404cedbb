"""The descriptions that a client can ask for, each as bytes to append to what it describes.

They are only for show, so where a game fails to give one, the match goes on without it.
"""

from collections.abc import Callable
from typing import Any, Final

from cardhall import v1
from cardhall.engine import Event, Move, State
from cardhall.engine.protobuf.description import Describer, describer_for
from cardhall.match.game_faults import GAME_ERRORS
from cardhall.match.position import Position
from cardhall.match.replay.loop import full_entry
from cardhall.match.updates.viewer import ALL_CARDS, Viewer

_PLAIN_ENDING: Final = "The game is over."


def of_move(position: Position, seen: Move) -> bytes:
    return describer_for(position.setup.game).move(seen, _label(position, seen))


def of_event(position: Position, seen: Event) -> bytes:
    return _unless_it_fails(position, lambda describer: describer.event(seen)) or b""


def of_view(position: Position, state: State, viewer: Viewer) -> bytes:
    def describe(describer: Describer) -> bytes:
        options = position.setup.options
        if viewer is ALL_CARDS:
            return describer.view(state, state.open_view(), None, options)
        return describer.view(state, state.view(viewer), viewer, options)

    return _unless_it_fails(position, describe) or b""


def describe_ending(position: Position, outcome: v1.Outcome) -> None:
    state = position.state
    if state is not None and outcome.HasField("result"):
        text = _unless_it_fails(position, lambda describer: describer.ending(state.result))
        outcome.result.description.text = text or _PLAIN_ENDING


def described_entry(position: Position) -> v1.LogEntry:
    """The entry as it is exported, described as for a spectator, with the secrets set apart."""
    entry, made = full_entry(position), position.recorded_move
    if made is not None:
        seen = position.setup.game.notation.as_seen_by_others(made.move)
        entry.move.move.MergeFromString(of_move(position, seen))
        if seen is not made.move:
            entry.move.move.description.secret_label = _label(position, made.move)
    for message, event in zip(entry.events, position.events, strict=True):
        _describe_logged_event(position, event, message)
    describe_ending(position, entry.end.outcome)
    return entry


def _describe_logged_event(position: Position, event: Event, message: v1.GameEvent) -> None:
    def describe(describer: Describer) -> None:
        message.MergeFromString(describer.event(event.seen_by(None)))
        if (whole := describer.sentence(event)) != message.description.text:
            told = [seat for seat in range(len(position.seats)) if event.seen_by(seat) == event]
            message.description.MergeFrom(v1.EventDescription(secret_text=whole, secret_seats=told))

    _unless_it_fails(position, describe)


def _label(position: Position, seen: Move) -> str:
    return _unless_it_fails(position, lambda describer: describer.label(seen)) or str(seen)


def _unless_it_fails(position: Position, describe: Callable[[Describer], Any]) -> Any:
    rules = position.setup.rules
    if rules.keeps_stalling:
        return None
    try:
        with rules.time_limit():
            return describe(describer_for(rules.game))
    except GAME_ERRORS as error:
        rules.fault(error)
        return None
