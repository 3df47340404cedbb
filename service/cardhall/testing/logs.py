"""The checks of a playthrough as a match: its log, and the views that are sent."""

from io import BytesIO
from typing import Final

from cardhall import v1
from cardhall.engine import State
from cardhall.match import referee
from cardhall.match.log import log_lines, read_logs, verify
from cardhall.match.position import Position
from cardhall.match.replay.loop import full_entry
from cardhall.match.updates.encoding import encoded_events, encoded_update
from cardhall.testing.playthrough import Playthrough, after_move, checking, require
from cardhall.testing.rules import snapshot

_LONGEST_LOG: Final = 300  # Moves. A longer game's log is checked as one that was aborted there.
_VIEWS_CHECKED: Final = 12


def check_log(play: Playthrough, last_state: State) -> list[Position]:
    """Returns the position after the deal and after each move."""
    with checking("logs replay", 0):
        *before, position = play.start_match()
    positions = [position]
    for made, (_, move) in enumerate(play.moves[:_LONGEST_LOG], 1):
        with checking("logs replay", made):
            after = after_move(positions[-1], move)
            require(after, f"{move} is not legal when the same seed is played again")
            assert after is not None
            require(not after.is_over, after.entry.end.outcome.game_fault)
            positions.append(after)
    with checking("logs replay", len(positions) - 1):
        end = referee.end(positions[-1], 0, v1.MATCH_STATUS_ABORTED)
        entries = [full_entry(it) for it in [*before[1:], *positions, end]]
        text = "".join(log_lines(v1.Log(header=end.setup.header, entries=entries)))
        replayed = verify(next(read_logs(BytesIO(text.encode())))).state
        assert replayed is not None
        same = len(play.moves) > _LONGEST_LOG or snapshot(replayed) == snapshot(last_state)
        require(same, "the same seed and moves give another game")
    for made, position in enumerate(positions[:_VIEWS_CHECKED]):
        with checking("each viewer is sent its own view", made):
            _check_views(play, position)
    return positions


def update_for(position: Position, viewer: int | None) -> bytes:
    """All that the viewer can ask to be sent."""
    events = encoded_events(position, viewer, described=True)
    update = encoded_update(position, viewer, events, 0, True, None, described=True)
    require(position.fault is None, str(position.fault))
    return update


def _check_views(play: Playthrough, position: Position) -> None:
    assert position.state is not None
    for viewer in play.viewers:
        view = position.state.view(viewer)
        sent = position.setup.codec.decode_view(
            v1.Update.FromString(update_for(position, viewer)).view
        )
        require(sent == view, f"the view is {view}, but what is sent is {sent}")
