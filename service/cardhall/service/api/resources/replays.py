"""The matches that callers are stepping through, whether stored or from an opened file."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final
from weakref import WeakKeyDictionary

from cardhall import v1
from cardhall.match.milliseconds import SECOND
from cardhall.match.record import Record
from cardhall.match.refusals import Reason, Refusal
from cardhall.match.replay.journal import Journal
from cardhall.match.updates.checkpoints import Checkpoints
from cardhall.service.access.callers import Caller
from cardhall.service.api.resources.shared_cache import SharedCache
from cardhall.service.clock import Clock
from cardhall.service.limits import Limits
from cardhall.service.runtime.live import LiveMatch
from cardhall.workers.fair_slots import RestingSlots

_REPLAYS_AT_ONCE: Final = 4
_FILE_IDLE_TIME: Final = 15 * 60 * SECOND
# Estimates of what a checkpoints holds in memory, with its checkpoints.
_TIMELINE_BYTES: Final = 10_000
_TIMELINE_BYTES_PER_ENTRY: Final = 300


@dataclass(frozen=True, slots=True)
class OpenedLog:
    """A verified match from an uploaded file."""

    match: v1.Match
    log: v1.Log  # Without events.
    checkpoints: Checkpoints

    @property
    def record(self) -> Record:
        return Record.of_names(self.log.notes, len(self.match.seats))


class Replays:
    def __init__(self, limits: Limits, clock: Clock) -> None:
        # A call that replays entries on the event loop holds one of these meanwhile.
        self.slots = RestingSlots(per_caller=_REPLAYS_AT_ONCE)
        self._limits = limits
        self._cache = SharedCache(limits.replay_cache_bytes, clock)
        self._timelines: WeakKeyDictionary[LiveMatch, tuple[Journal, Checkpoints]] = (
            WeakKeyDictionary()
        )

    def timeline_of(self, match: LiveMatch) -> Checkpoints:
        """It lasts for as long as the match stays loaded."""
        journal, checkpoints = self._timelines.get(match, (None, None))
        if checkpoints is None or journal is not match.journal:
            checkpoints = Checkpoints(match.position.setup.header, match.journal.entry)
            self._timelines[match] = match.journal, checkpoints
        return checkpoints

    def keep_loaded(self, match: LiveMatch, caller: Caller) -> None:
        """For one that is being stepped through. An ended match is otherwise soon unloaded."""
        size, idle_time = _timeline_size(match.position.number), self._limits.idle_match_seconds
        self._cache.put(match, match, size, caller, idle_time * SECOND)

    def keep_file(
        self, file_id: str, matches: Sequence[tuple[bytes, bytes]], caller: Caller
    ) -> None:
        """Each match is a serialized v1.Match and a serialized v1.Log without events."""
        size = sum(len(match) + len(log) for match, log in matches) + _TIMELINE_BYTES
        if size > self._limits.replay_cache_bytes:
            raise self._limits.exceeded("replay_cache_bytes", "the file is too large to keep open")
        self._cache.put(file_id, matches, size, caller, _FILE_IDLE_TIME)

    def opened_log(self, log_id: str, caller: Caller) -> OpenedLog:
        file_id, _, number = log_id.partition("-")
        matches = self._cache.get(file_id) or ()
        opened: OpenedLog | None = self._cache.get((file_id, number))
        if opened is None:
            if not (number.isdecimal() and len(number) < 10 and int(number) < len(matches)):
                message = "this server does not have that log open; send its file to OpenLogFile"
                raise Refusal(Reason.UNKNOWN_LOG, message)
            match, serialized = matches[int(number)]
            log = v1.Log.FromString(serialized)
            checkpoints = Checkpoints(log.header, lambda entry: log.entries[entry - 1])
            opened = OpenedLog(v1.Match.FromString(match), log, checkpoints)
            self._cache.put(
                (file_id, number), opened, _timeline_size(len(log.entries)), caller, _FILE_IDLE_TIME
            )
        return opened

    def forget_idle(self) -> None:
        self._cache.forget_idle()


def log_id(file_id: str, number: int) -> str:
    """Names one of the matches given to keep_file()."""
    return f"{file_id}-{number}"


def _timeline_size(entries: int) -> int:
    return _TIMELINE_BYTES + entries * _TIMELINE_BYTES_PER_ENTRY
