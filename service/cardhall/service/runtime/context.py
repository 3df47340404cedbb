"""What all of a server's matches share."""

from collections.abc import Callable, Sequence

from cardhall import v1
from cardhall.match.record import Record
from cardhall.service.background import Tasks
from cardhall.service.clock import Clock
from cardhall.service.limits import Limits
from cardhall.service.logger import Logger
from cardhall.service.metrics import Metrics
from cardhall.service.runtime.autoplay import Autoplay
from cardhall.service.runtime.damage import Damage
from cardhall.service.runtime.draft import Draft
from cardhall.service.runtime.offered_games import OfferedGames
from cardhall.service.runtime.rebuilding import HeldMatches
from cardhall.service.runtime.signal import Signal
from cardhall.service.runtime.uptime import Uptime
from cardhall.service.store import Append, Conflict, Damaged, Store, StoreError
from cardhall.workers.fair_slots import FairSlots
from cardhall.workers.pool import WorkerPool

_BOT_MATCHES_AT_ONCE = 4


class Runtime:
    def __init__(self, store: Store, clock: Clock, limits: Limits, log: Logger) -> None:
        self.store = store
        self.peers = store.peers
        self.clock = clock
        self.limits = limits
        self.log = log
        self.metrics = Metrics()
        self.damage = Damage(log, self.metrics)
        self.held_matches = HeldMatches(store, self.damage, log)
        self.games = OfferedGames(log)
        self.tasks = Tasks(log, self.damage.report_if_damage)
        self.workers = WorkerPool()
        self.uptime = Uptime(store, clock)
        self.autoplay = Autoplay(limits, self.uptime)
        self.lobby_changed = Signal()
        self.bot_slots = FairSlots(_BOT_MATCHES_AT_ONCE)
        self.on_match_end: list[Callable[[str, Record], None]] = []
        self.on_table_change: list[Callable[[Draft], None]] = []  # Of one that had not started.
        self.closing = False

    @property
    def healthy(self) -> bool:
        """A store that has frozen reports no failure, but the server's beats stop landing."""
        is_failing = not self.store.healthy or self.uptime.is_silent()
        return not (is_failing or self.damage.is_widespread or self.closing)

    def report_failed_commit(self, match_id: str, failure: Exception) -> Exception:
        """Log and count a store's failure, and give the error for the caller."""
        if isinstance(failure, Damaged):  # The match has loaded, so the damage is not its own.
            self.metrics.commit_failures.inc()
            self.damage.report_if_damage(failure)
        elif isinstance(failure, StoreError) and not isinstance(failure, Conflict):
            self.metrics.commit_failures.inc()
            self.log.error("commit failed", match_id=match_id, cause=failure.cause)
        return failure

    def report_listing_change(self, draft: Draft, is_new: bool) -> None:
        position = draft.position
        log = self.log.bind(match_id=position.setup.match_id, game=position.setup.game.id)
        if is_new:
            self.metrics.matches_created.inc()
            log.info("match created", seats=len(position.seats))
        if position.is_over:
            status = v1.MatchStatus.Name(position.status).removeprefix("MATCH_STATUS_").lower()
            self.metrics.matches_ended.labels(status).inc()
            log.info("match ended", status=status, moves=position.move_number)
            for listener in self.on_match_end:
                listener(position.setup.match_id, draft.record)
        if draft.start.state is None:
            self.lobby_changed.fire()
            for follow in self.on_table_change:
                follow(draft)

    def count_new(self, matches: Sequence[Append]) -> None:
        """Account for matches that were written with their tournament, some played to the end."""
        self.metrics.matches_created.inc(len(matches))
        self.metrics.moves.inc(sum(match.move_number for match in matches))
        if finished := sum(match.due is None for match in matches):
            self.metrics.matches_ended.labels("finished").inc(finished)
