"""The client's side of many watches on one Play stream, with no I/O."""

from collections.abc import Iterable, Iterator

from cardhall import v1
from cardhall.client import _requests
from cardhall.client._errors import from_refusal


def resume_after(options: v1.WatchOptions, update: v1.Update) -> None:
    """With the last event's time, the server can tell if a failover has lost that event."""
    options.after_sequence = update.sequence
    if update.events:
        options.after_time.CopyFrom(update.events[-1].time)


class Watches:
    def __init__(
        self,
        matches: Iterable[_requests.Target],
        after: int | None,
        each_move: bool,
        described: bool,
    ) -> None:
        if isinstance(matches, str):
            raise TypeError("watch_many() takes a list of matches; watch() takes one")
        self._open: dict[int, v1.PlayCommand.Watch] = {}  # By tag.
        for tag, match in enumerate(matches, 1):
            match_id, token = _requests.locate(match)
            options = _requests.watch(match_id, after, each_move, described).options
            self._open[tag] = v1.PlayCommand.Watch(
                match_id=match_id, token=token or "", options=options
            )

    @property
    def all_over(self) -> bool:
        return not self._open

    def commands(self) -> list[v1.PlayCommand]:
        """What to send on a new stream, to carry on where the last one stopped."""
        return [v1.PlayCommand(tag=tag, watch=watch) for tag, watch in self._open.items()]

    def updates_in(self, response: v1.PlayResponse) -> Iterator[v1.Update]:
        """Raises a refusal when it comes to one."""
        for reply in response.replies:
            if reply.HasField("refusal"):
                raise from_refusal(reply.refusal)
            if reply.HasField("update") and reply.tag in self._open:
                resume_after(self._open[reply.tag].options, reply.update)
                if reply.update.HasField("outcome"):
                    del self._open[reply.tag]
                yield reply.update
