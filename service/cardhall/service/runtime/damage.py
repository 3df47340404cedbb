"""What has been found damaged: matches, tournaments, or the database at large."""

from collections.abc import Iterator
from contextlib import contextmanager

from cardhall import v1
from cardhall.engine.schema.oneofs import is_built_in
from cardhall.match.refusals import Reason, Refusal
from cardhall.match.replay.journal import digest_as_stored
from cardhall.match.replay.wrong_entries import WrongEntry
from cardhall.service.logger import Logger
from cardhall.service.metrics import Metrics
from cardhall.service.store import Damaged, StoreError, short_digest

_WHOLE_DATABASE = ""  # In place of an id.


class Damage:
    def __init__(self, log: Logger, metrics: Metrics) -> None:
        self._log = log
        self._metrics = metrics
        self._ids: set[str] = set()

    def __contains__(self, any_id: str) -> bool:
        return any_id in self._ids

    @property
    def is_widespread(self) -> bool:
        """Whether damage has stopped something other than a damaged match or tournament."""
        return _WHOLE_DATABASE in self._ids

    def report(self, match_id: str, cause: str) -> Refusal:
        """What to answer the caller."""
        return self._report("match", match_id, cause, Reason.MATCH_DAMAGED)

    def report_tournament(self, tournament_id: str, cause: str) -> Refusal:
        return self._report("tournament", tournament_id, cause, Reason.TOURNAMENT_DAMAGED)

    def report_if_damage(self, error: Exception) -> None:
        """For an error that no one match is to blame for, such as one from an index."""
        if isinstance(error, Damaged):
            self._note("database", _WHOLE_DATABASE, error.cause, {})

    @contextmanager
    def tolerating_store_errors(self) -> Iterator[None]:
        """Around work that will be tried again."""
        try:
            yield
        except StoreError as error:
            self.report_if_damage(error)

    def forget(self, any_id: str) -> None:
        """It has been deleted or restored."""
        if any_id in self._ids:
            self._ids.remove(any_id)
            self._metrics.damaged.set(len(self._ids))

    def _report(self, kind: str, any_id: str, cause: str, reason: Reason) -> Refusal:
        named = {f"{kind}_id": any_id}
        self._note(kind, any_id, cause, named)
        message = f"the stored data of {kind} {any_id} is damaged; an admin can delete it"
        return Refusal(reason, message, **named)

    def _note(self, kind: str, any_id: str, cause: str, named: dict[str, str]) -> None:
        if any_id not in self._ids:
            self._ids.add(any_id)
            self._metrics.damaged.set(len(self._ids))
            self._log.error(f"{kind} is damaged", cause=cause, **named)

    @contextmanager
    def guard(self, match_id: str) -> Iterator[None]:
        """Around loading and replaying a stored match, to turn any failure into MATCH_DAMAGED."""
        try:
            yield
        except Exception as error:
            if (cause := damage_shown_by(error)) is None:
                raise
            raise self.report(match_id, cause) from None


def lacks_its_rules(error: Exception) -> bool:
    """Whether a match's game is missing here or has changed, which leaves its data whole."""
    reasons = Reason.UNKNOWN_GAME, Reason.RULES_CHANGED
    return isinstance(error, Refusal) and error.reason in reasons


def blame_for(error: Exception, log: v1.Log, digest: int | None = None) -> Exception:
    """For a stored log that does not replay. Without a digest, its end must state one."""
    header = log.header
    if is_built_in(header.game_id) or lacks_its_rules(error):
        return error
    found = digest_as_stored(log)
    stated = log.entries[-1].end.digest if log.entries else ""
    if digest != short_digest(found) and stated != found.hex():
        return error
    where = f" at entry {error.number}" if isinstance(error, WrongEntry) else ""
    message = (
        f"{header.game_id} no longer plays match {header.match_id} as it was logged{where}: "
        f"version {header.rules_version} of its rules has been edited, stalls, or depends on "
        "something besides the seed and the moves, such as the order of a set. The match is "
        "whole, and waits until the server has the rules that it began with"
    )
    return Refusal(Reason.RULES_CHANGED, message, match_id=header.match_id, game_id=header.game_id)


def damage_shown_by(error: Exception) -> str | None:
    """What is wrong with the data that was being read, or None if the fault lies elsewhere.

    A changed byte can make parsing or the rules fail in any way. Their messages can name cards.
    """
    if isinstance(error, Damaged):
        return error.cause
    if isinstance(error, StoreError):
        return None
    if lacks_its_rules(error):
        return None
    return f"it does not replay ({type(error).__name__})"
