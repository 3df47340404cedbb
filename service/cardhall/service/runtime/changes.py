"""The one path of every change to a match: check and apply, commit, then publish.

Moves by unary call or by stream, bots, timeouts, joins and forfeits all go through ChangeRunner.
"""

from contextlib import suppress
from time import perf_counter
from typing import Final

from cardhall.match.refusals import Refusal
from cardhall.service.runtime.commit_delay import CommitDelay
from cardhall.service.runtime.context import Runtime
from cardhall.service.runtime.draft import Draft
from cardhall.service.runtime.loaded import LoadedMatch
from cardhall.service.runtime.match_lock import LockWaiter
from cardhall.service.store import Append, Conflict, StoreError

ATTEMPTS: Final = 10  # When other servers keep changing the match first.

_ENTRIES_BETWEEN_YIELDS: Final = 256


class Change(LockWaiter):
    """A request to change a match. It holds the match's lock from its turn until it is done."""

    def __init__(self, runner: "ChangeRunner", match: LoadedMatch, attempts: int) -> None:
        self.runner = runner
        self.match = match
        self.attempts_left = attempts
        self.is_players_move = False
        self.has_read_store = False
        self.refusal: Refusal | None = None

    def act(self, draft: Draft) -> None:
        """Add entries to the draft, or raise a Refusal. It may be called more than once."""
        raise NotImplementedError

    def on_done(self, error: Exception | None) -> None:
        raise NotImplementedError

    def submit(self) -> None:
        self.match.lock.acquire(self)

    def on_lock_acquired(self) -> None:
        self.runner.add(self)


class ChangeRunner:
    """Changes that are ready together share one task, since a task each costs a fifth more CPU."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._ready: list[Change] = []
        self._delay = CommitDelay()

    def add(self, change: Change) -> None:
        if not self._ready:
            self._runtime.tasks.spawn(self._run())
        self._ready.append(change)
        if len(self._ready) == self._delay.enough:
            self._delay.end_step()

    async def _run(self) -> None:
        runtime = self._runtime
        changes = await self._next_group()
        is_out_of_touch = runtime.peers is not None and runtime.uptime.is_silent()
        drafts: list[tuple[Change, Draft]] = []
        appends: list[Append] = []
        entry_count, now = 0, runtime.clock.now()

        # 1. Check and apply.
        for change in changes:
            if entry_count >= _ENTRIES_BETWEEN_YIELDS:
                self.add(change)
            elif change.match.stale or (is_out_of_touch and not change.has_read_store):
                runtime.tasks.spawn(self._read_store_and_retry(change, None))
            else:
                try:
                    draft = self._draft_for(change, now)
                    entry_count += len(draft.positions)
                    if draft.positions or draft.due != change.match.due:
                        appends.append(draft.to_append())
                        drafts.append((change, draft))
                    elif runtime.peers is not None and not change.has_read_store:
                        # With nothing to write, only a read shows whether memory was up to date.
                        runtime.tasks.spawn(self._read_store_and_retry(change, None))
                    else:
                        self._finish(change, None, change.refusal, now)
                except Exception as error:
                    self._finish(change, None, error, now)
        if not appends:
            return

        # 2. Commit. The store puts whatever arrives together in one transaction.
        began = perf_counter()
        failures = await runtime.store.append_each(appends)
        runtime.metrics.commit_seconds.observe(perf_counter() - began)

        # 3. Publish.
        move_count, now = 0, runtime.clock.now()
        for index, (change, draft) in enumerate(drafts):
            if (failure := failures[index]) is None:
                move_count += draft.position.move_number - draft.start.move_number
                self._finish(change, draft, change.refusal, now)
            else:
                runtime.tasks.spawn(self._read_store_and_retry(change, failure))
        runtime.metrics.moves.inc(move_count)

    def _draft_for(self, change: Change, now: int) -> Draft:
        match, autoplay = change.match, self._runtime.autoplay
        position = match.position
        draft = Draft(position, match.record, max(now, position.time))
        if match.record.held:
            draft.give_back_the_wait()
        if position.timing.clocked or match.due is None or match.due <= draft.now:
            autoplay.advance(draft)
        overdue_count, record, change.refusal = len(draft.positions), draft.record, None
        try:
            change.act(draft)
            autoplay.advance(draft)
        except Refusal as refusal:
            # What was overdue stands, since the refusal may speak of it, as of a timeout.
            change.refusal = refusal
            draft = Draft(position, record, draft.now, draft.positions[:overdue_count])
        draft.due = autoplay.due(draft.position, draft.now)
        return draft

    def _finish(
        self, change: Change, committed: Draft | None, error: Exception | None, now: int
    ) -> None:
        match = change.match
        try:
            if committed is not None:
                match.publish(committed)
                if committed.changes_listing:
                    self._runtime.report_listing_change(committed, is_new=False)
            if error is change.refusal and not match.stale:
                match.schedule(now)
        except Exception as fault:  # The other changes of the group must still be finished.
            match.stale, error = True, fault
        match.lock.release()
        change.on_done(error)

    async def _read_store_and_retry(self, change: Change, failure: Exception | None) -> None:
        """Bring memory up to date, which after a failed commit publishes whatever landed."""
        runtime, match = self._runtime, change.match
        error: Exception | None = None
        try:
            if failure is None:
                if runtime.peers is not None:
                    await runtime.uptime.explain_silence()
                await match.catch_up()
            else:
                error = runtime.report_failed_commit(match.id, failure)
                match.stale, had_changed = True, False
                change.attempts_left -= 1
                with suppress(StoreError):
                    had_changed = await match.catch_up()
                if had_changed and isinstance(failure, Conflict) and change.attempts_left:
                    error = None  # Another server changed the match first.
        except Exception as raised:
            error = raised
        if error is None:
            change.has_read_store = True
            self.add(change)
        else:
            self._finish(change, None, error, runtime.clock.now())

    async def _next_group(self) -> list[Change]:
        ready = self._ready
        if all(it.is_players_move for it in ready) and self._delay.is_worthwhile(len(ready)):
            await self._delay.wait(ready)
        self._ready = []
        self._delay.count([it.match.id for it in ready if it.is_players_move])
        return ready
