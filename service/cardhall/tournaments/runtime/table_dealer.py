"""Deals the matches of a tournament whose tables are fixed."""

from collections.abc import Callable
from typing import Final

from cardhall import v1
from cardhall.match.milliseconds import SECOND, millis
from cardhall.service.tournament_host import Append, TournamentHost
from cardhall.tournaments.runtime.batches import BatchRunner
from cardhall.tournaments.runtime.live import LiveTournament
from cardhall.tournaments.scheduling import pairings, selection
from cardhall.tournaments.scheduling.assignment import Assignment
from cardhall.tournaments.state.entries import Entry, RoundPaired
from cardhall.tournaments.state.tournament import TournamentState
from cardhall.tournaments.workers.executors import WorkerSetup
from cardhall.workers.slices import Sliced

_BATCH_LEASE: Final = 6 * SECOND
_LARGEST_QUICK_SWISS: Final = 24


class TableDealer:
    def __init__(
        self,
        tournament: LiveTournament[TournamentState],
        host: TournamentHost,
        worker_setup: WorkerSetup | None,
        wake: Callable[[], None],
    ) -> None:
        self._tournament = tournament
        self._host = host
        self._wake = wake
        self._batches = BatchRunner(tournament, host, worker_setup, wake)
        self._holds_batch_lease = False
        self._next_lease_request = 0
        self._is_pairing = False

    async def start_background_work(self) -> None:
        """Pairing, and the matches that need no outside bot."""
        state = self._tournament.state
        if state.needs_swiss_round and not self._is_pairing:
            self._is_pairing = True
            self._host.tasks.spawn(self._pair_next_round(state))
        if state.status == v1.TOURNAMENT_STATUS_RUNNING and self._batches.may_play():
            # One server at a time plays the built-in bots' matches, or each would play them all.
            if self._host.now() >= self._next_lease_request:
                self._holds_batch_lease = await self._host.take_lease(state.id, _BATCH_LEASE)
                self._next_lease_request = self._host.now() + _BATCH_LEASE // 3
            self._batches.start_batches(self._holds_batch_lease)

    def deal(self, most: int) -> Sliced[tuple[list[Entry], list[Append]]]:
        """Matches with outside bots, of which at most `most` need playing."""
        host, state, present = self._host, self._tournament.state, self._tournament.present
        capacities = {entrant: each.capacity for entrant, each in present.items()}
        seated = selection.for_outside_bots(state, capacities, self._late(state), most)
        del seated[host.take_creations(state.created.creator, len(seated)) :]
        forced_moves = {entrant for entrant, each in present.items() if each.forced_moves}
        new_entries: list[Entry] = []
        matches = []
        for number, (fixture, forfeits, walkover) in enumerate(seated, state.dealt_count):
            yield
            assignment = Assignment.of(state, fixture, host.now())
            if walkover:
                new_entries += assignment.dealt(""), assignment.walkover(number, forfeits)
            else:
                matches.append(host.new_match(assignment.started(forfeits, forced_moves)))
                new_entries.append(assignment.dealt(matches[-1].match_id))
        return new_entries, matches

    async def _pair_next_round(self, state: TournamentState) -> None:
        """Without the lock, since a large field takes seconds."""
        ranking, round = state.swiss_ranking(), state.round

        async def commit(state: TournamentState) -> None:
            is_current = state.round == round and state.swiss_ranking() == ranking
            if is_current and state.needs_swiss_round:
                await self._tournament.commit([RoundPaired(tables)])

        try:
            tables = await self._host.off_the_loop(
                pairings.swiss_round,
                *(ranking, state.table_size, state.tables.seats[:]),
                caller=state.created.creator,
                is_long=len(ranking) > _LARGEST_QUICK_SWISS,
            )
            await self._tournament.change(commit)
        finally:
            self._is_pairing = False
        self._wake()

    def _late(self, state: TournamentState) -> set[int]:
        """The outside bots that have been away too long, not counting when the server was."""
        attendance, limit = self._tournament.attendance, millis(state.settings.show_up_limit)
        late = set()
        for number, entrant in enumerate(state.entrants):
            if not entrant.bot and number not in self._tournament.present:
                seen = attendance[number].until if number in attendance else 0
                if self._host.uptime_since(max(seen, state.status_time)) >= limit:
                    late.add(number)
        return late
