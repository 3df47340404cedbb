"""The checks of a playthrough as a match: its log, and the views that are sent."""

from io import BytesIO
from typing import Final

from cardhall import v1
from cardhall.engine import State
from cardhall.engine.history import Step
from cardhall.match import referee
from cardhall.match.log import log_lines, read_logs, verify
from cardhall.match.position import Position
from cardhall.match.replay.loop import full_entry
from cardhall.match.updates.encoding import encoded_events, encoded_update
from cardhall.testing.playthrough import Playthrough, after_move, checking, require
from cardhall.testing.rules import snapshot
from cardhall.testing.secrecy import CHECK as SECRECY

_LONGEST_MATCH: Final = 300  # Moves. A longer game is played as a match only so far,
_LONGEST_LOG: Final = 100  # and its log is checked as one that was aborted here.
_VIEWS_CHECKED: Final = 12


def check_log(play: Playthrough, last_state: State) -> list[Position]:
    """Returns the position after the deal and after each move."""
    with checking("logs replay", 0):
        *before, position = play.start_match()
    positions = [position]
    for made, (_, move) in enumerate(play.moves[:_LONGEST_MATCH], 1):
        with checking("logs replay", made):
            after = after_move(positions[-1], move)
            require(after, f"{move} is not legal when the same seed is played again")
            assert after is not None
            require(not after.is_over, after.entry.end.outcome.game_fault)
            positions.append(after)
    with checking("logs replay", len(positions) - 1):
        logged = positions[: _LONGEST_LOG + 1]
        end = referee.end(logged[-1], 0, v1.MATCH_STATUS_ABORTED)
        entries = [full_entry(it) for it in [*before[1:], *logged, end]]
        text = "".join(log_lines(v1.Log(header=end.setup.header, entries=entries)))
        verify(next(read_logs(BytesIO(text.encode()))))
        replayed = positions[-1].state
        assert replayed is not None
        same = len(play.moves) > _LONGEST_MATCH or snapshot(replayed) == snapshot(last_state)
        require(same, "the same seed and moves give another game")
    for made, position in enumerate(positions[:_VIEWS_CHECKED]):
        with checking("each viewer is sent its own view", made):
            _check_views(play, position)
        with checking(SECRECY, made):
            _check_events(play, position)
    return positions


def _update_for(position: Position, viewer: int | None) -> bytes:
    """All that the viewer can ask to be sent."""
    events = encoded_events(position, viewer, described=True)
    update = encoded_update(position, viewer, events, 0, True, None, described=True)
    require(position.fault is None, str(position.fault))
    return update


def _check_events(play: Playthrough, position: Position) -> None:
    made, codec = position.recorded_move, position.setup.codec
    step = (
        Step(made.seat, made.move, position.events) if made else Step(None, None, position.events)
    )
    for viewer in play.viewers:
        entry, *caused = map(v1.Event.FromString, encoded_events(position, viewer, True))
        move = codec.decode_move(entry.move_made.move) if made else None
        sent = Step(step.seat, move, [codec.decode_event(it.game_event) for it in caused])
        seen = step.seen_by(viewer, play.game.notation)
        require(sent == seen, f"the viewer sees {seen}, but what is sent is {sent}")


def _check_views(play: Playthrough, position: Position) -> None:
    assert position.state is not None
    for viewer in play.viewers:
        view = position.state.view(viewer)
        sent = position.setup.codec.decode_view(
            v1.Update.FromString(_update_for(position, viewer)).view
        )
        require(sent == view, f"the view is {view}, but what is sent is {sent}")
