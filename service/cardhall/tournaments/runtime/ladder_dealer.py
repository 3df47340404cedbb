"""Deals a ladder's matches, records its ratings over time, and keeps its log short."""

from collections.abc import Sequence
from random import Random
from typing import Final

from cardhall.match.milliseconds import SECOND
from cardhall.service.tournament_host import Append, TournamentHost
from cardhall.tournaments.reports.ladder import history_rows
from cardhall.tournaments.runtime.live import LiveTournament
from cardhall.tournaments.scheduling.assignment import Assignment
from cardhall.tournaments.scheduling.ladder import (
    Candidate,
    TableShares,
    candidates,
    draw_table,
    has_better_opponent,
    unsettled_built_ins,
)
from cardhall.tournaments.state.entries import Entry, LadderDealt, RatingsRecorded
from cardhall.tournaments.state.ladder import LadderState
from cardhall.workers.slices import Sliced

_MOST_AT_ONCE: Final = 64
_MOST_BUILT_IN_TABLES: Final = 16  # Slow built-in bots must not fill the ladder's concurrency.
_LONGEST_WAIT: Final = 10 * SECOND  # For a better opponent.
_RECORDING_INTERVAL: Final = 10 * SECOND  # For each hundred versions, since a fit takes longer.


class LadderDealer:
    def __init__(self, tournament: LiveTournament[LadderState], host: TournamentHost) -> None:
        self._tournament = tournament
        self._host = host
        self._waiting_since: dict[int, int] = {}
        self._is_recording = False

    async def start_background_work(self) -> None:
        state, now = self._tournament.state, self._host.now()
        if state.wants_snapshot:
            await self._tournament.save_snapshot(state.snapshot())
            state.entries_since_snapshot = 0
        interval = _RECORDING_INTERVAL * (1 + len(state.versions) // 100)
        is_due = state.is_over or now >= state.recorded_time + interval
        if is_due and not self._is_recording and any(it.has_new_results for it in state.versions):
            self._is_recording = True
            self._host.tasks.spawn(self._record_ratings(state, now))

    def deal(self, most: int) -> Sliced[tuple[list[Entry], list[Append]]]:
        host, state, present = self._host, self._tournament.state, self._tournament.present
        now, deal_time = host.now(), state.next_deal_time
        new_entries: list[Entry] = []
        matches: list[Append] = []
        if now < deal_time:
            return new_entries, matches
        built_in = {number for number, entrant in enumerate(state.entrants) if entrant.bot}
        connected = candidates(state, sorted((built_in | present.keys()) - state.disqualified))
        capacities = {entrant: each.capacity for entrant, each in present.items()}
        shares = TableShares(state, capacities, len(connected), now)
        unsettled = unsettled_built_ins(state, built_in)
        built_in_tables = sum(built_in.issuperset(it.entrants) for it in state.running.values())
        forced_moves = {entrant for entrant, each in present.items() if each.forced_moves}
        random = Random(state.schedule.deal_seed(1, state.dealt_count, 0))
        holding_out: set[int] = set()
        passed_over: set[int] = set()  # No table was found for these, but they may join another's.
        while now >= deal_time and len(matches) < min(most, _MOST_AT_ONCE):
            yield
            free = [it for it in connected if shares.has_room(it.entrant)]
            free = [it for it in free if it.entrant not in holding_out]
            firsts = [it for it in free if not it.is_built_in and it.entrant not in passed_over]
            if not firsts and built_in_tables < _MOST_BUILT_IN_TABLES:
                firsts = [it for it in free if it.entrant in unsettled - passed_over]
            if not firsts:
                break
            table = draw_table(firsts, free, state.table_size, random, shares.may_meet)
            if len(table) < state.table_size:
                passed_over.add(table[0].entrant)
                continue
            if waiting := self._who_should_wait(table, connected, shares, now):
                holding_out |= waiting
                continue
            if not host.take_creations(state.created.creator, 1):
                break
            entrants, number = [it.entrant for it in table], state.dealt_count + len(matches)
            assignment = Assignment.in_ladder(state, number, entrants, now)
            matches.append(host.new_match(assignment.started({}, forced_moves)))
            versions = [state.version_of[entrant] for entrant in entrants]
            new_entries.append(LadderDealt(now, matches[-1].match_id, versions))
            deal_time = state.deal_time_after(deal_time, now)
            shares.seat(entrants)
            built_in_tables += built_in.issuperset(entrants)
            for entrant in entrants:
                self._waiting_since.pop(entrant, None)
        return new_entries, matches

    def _who_should_wait(
        self,
        table: Sequence[Candidate],
        connected: Sequence[Candidate],
        shares: TableShares,
        now: int,
    ) -> set[int]:
        """Nobody waits for a slow opponent, which could otherwise hold everybody up."""
        running_of = self._tournament.state.running_of
        busy = [
            it
            for it in connected
            if not shares.has_room(it.entrant)
            and all(now - match.time < _LONGEST_WAIT for match in running_of[it.entrant].values())
        ]
        return {
            it.entrant
            for it in table
            if not it.is_built_in
            and has_better_opponent(
                it, table, [each for each in busy if shares.may_meet(it.entrant, each.entrant)]
            )
            and now - self._waiting_since.setdefault(it.entrant, now) < _LONGEST_WAIT
        }

    async def _record_ratings(self, state: LadderState, now: int) -> None:
        """Without the lock, since a fit of many versions takes seconds."""
        tournament, totals = self._tournament, state.totals()
        versions = [number for number, it in enumerate(state.versions) if it.has_new_results]
        before = tournament.discards, state.recorded_time

        async def commit(state: LadderState) -> None:
            if (tournament.discards, state.recorded_time) == before:
                await tournament.commit([RatingsRecorded(now, rows)])
                await tournament.update_listing()

        try:
            if await self._host.take_lease(state.id, _RECORDING_INTERVAL):
                caller, is_long = state.created.creator, totals.is_large
                rows = await self._host.off_the_loop(
                    history_rows, totals, versions, caller=caller, is_long=is_long
                )
                await tournament.change(commit)
        finally:
            self._is_recording = False
