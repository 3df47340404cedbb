"""The state of a tournament whose tables each play a fixed number of deals."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count, takewhile
from typing import Final

from cardhall import v1
from cardhall.tournaments.state import entries
from cardhall.tournaments.state.base import BaseState
from cardhall.tournaments.state.matches import Deal, DealtMatch, Fixture
from cardhall.tournaments.state.scoreboard import Scoreboard, kind_of_forfeit
from cardhall.tournaments.state.settings import is_duplicate, seat_twice
from cardhall.tournaments.state.tables import Tables, WaitingSlots, gauntlet, round_robin
from cardhall.tournaments.statistics.sprt import Sprt, new_sprt
from cardhall.tournaments.statistics.tally import Totals
from cardhall.workers.slices import Sliced

_MOST_EXTRA_ABORTS: Final = 20


class TournamentState(BaseState):
    is_planned = True

    def __init__(self, tournament_id: str, created: entries.Created) -> None:
        super().__init__(tournament_id, created)
        self.tables = Tables(self.table_size)
        self.matches: list[DealtMatch] = []
        self.deals: dict[Deal, list[DealtMatch]] = {}  # Only the matches that count.
        self.incomplete_deals: set[Deal] = set()
        # By entrant, the numbers of the matches that it has forfeited since it was last reinstated.
        self._forfeited: dict[int, set[int]] = defaultdict(set)
        self.scoreboard = self._empty_scoreboard()
        self._needs_recount = False
        self._attempts: dict[Deal, int] = {}
        self._aborted_count = 0
        self._waiting_slots: dict[int, WaitingSlots] = {}  # For the tables that are under way.

    @property
    def game_keeps_failing(self) -> bool:
        """An aborted deal is played again, which a game that always fails would do for ever."""
        is_plug_in = self.settings.options.HasField("plug_in")
        return is_plug_in and self._aborted_count >= self.ended_count + _MOST_EXTRA_ABORTS

    @property
    def faults(self) -> Mapping[int, Counter[str]]:
        return self.scoreboard.faults

    @property
    def sprt(self) -> Sprt | None:
        return self.scoreboard.sprt

    @property
    def needs_swiss_round(self) -> bool:
        is_idle = not (self.tables.waiting_count or self.running)
        running = self.status == v1.TOURNAMENT_STATUS_RUNNING
        return running and is_idle and self.round < self.settings.swiss.rounds

    @property
    def final_status(self) -> int | None:
        if self.scoreboard.decided:
            return v1.TOURNAMENT_STATUS_FINISHED
        if self.game_keeps_failing:
            return v1.TOURNAMENT_STATUS_CANCELLED
        has_more = self.tables.waiting_count or self.running or self.needs_swiss_round
        return None if has_more else v1.TOURNAMENT_STATUS_FINISHED

    @property
    def matches_per_deal(self) -> int:
        return self.table_size if self.settings.duplicate else 1

    def totals(self) -> Totals:
        return self.scoreboard.tally.totals()

    def swiss_ranking(self) -> list[int]:
        """By share of the credit and not its sum, so that a bye moves nobody up or down."""
        shares = self.scoreboard.tally.shares()
        order = self.schedule.tie_break_order(len(self.entrants), self.round)
        return sorted(order, key=lambda entrant: -shares.get(entrant, 0.5))

    def over_forfeit_limit(self) -> list[int]:
        most = self.settings.max_forfeits
        return [
            entrant
            for entrant, forfeited in self._forfeited.items()
            if 0 < most <= len(forfeited) and entrant not in self.disqualified
        ]

    def replayable_matches(self) -> Iterable[DealtMatch]:
        return (match for match in self.matches if not match.voided)

    def spare_deals(self) -> list[Deal]:
        untested = self.scoreboard.untested if self.sprt and self.sprt.verdict else ()
        return sorted([*self.incomplete_deals, *(Deal(0, number) for number in untested)])

    def matches_from(self, number: int) -> Iterator[DealtMatch]:
        numbers = takewhile(lambda it: it < len(self.matches), count(number))
        return map(self.matches.__getitem__, numbers)

    def matches_back_from(self, number: int) -> Iterator[DealtMatch]:
        return map(self.matches.__getitem__, range(min(number, len(self.matches) - 1), -1, -1))

    def is_sealed(self, match: DealtMatch) -> bool:
        return self.settings.duplicate and not match.voided and match.deal in self.incomplete_deals

    def deal_of(self, table: int, slot: int) -> Deal:
        return Deal(table, slot // self.matches_per_deal)

    def fixtures_at(self, table: int) -> Iterator[Fixture]:
        """The matches that a table has yet to be dealt, in order."""
        for slot in self._slots(table):
            yield Fixture(table, slot, self._attempts.get(self.deal_of(table, slot), 0))

    def awaits(self, fixture: Fixture) -> bool:
        table, slot, attempt = fixture
        current = self._attempts.get(self.deal_of(table, slot), 0)
        return not self.is_over and attempt == current and slot in self._slots(table)

    def recount(self) -> Sliced[None]:
        """Until it is done, readers see the scoreboard as it was."""
        if self._needs_recount:
            scoreboard = self._empty_scoreboard()
            for deal, matches in self.deals.items():
                for match in matches:
                    if match.result is not None:
                        scoreboard.add_faults(match)
                if deal not in self.incomplete_deals:
                    scoreboard.add_deal(matches)
                yield
            self.scoreboard, self._needs_recount = scoreboard, False

    def _apply(self, entry: entries.Entry) -> Sliced[None] | None:
        settings, was_started = self.settings, self.start_time is not None
        match entry:
            case entries.Dealt():
                self._deal(entry)
            case entries.Ended():
                self._end(entry)
            case entries.DealVoided(table, number):
                self._void(Deal(table, number))
            case entries.RoundPaired(tables):
                return self._pair(tables)
            case entries.EveryTablePaired():
                self.round += 1
                size = len(self.entrants), self.table_size
                challengers = settings.gauntlet.challengers
                twice = seat_twice(settings, self.bots)
                return self.tables.add(
                    gauntlet(*size, challengers) if challengers else round_robin(*size, twice)
                )
            case _:
                if isinstance(entry, entries.Reinstated):
                    self._forfeited[entry.entrant].clear()
                disqualified_count = len(self.disqualified)
                super()._apply(entry)
                self._needs_recount |= len(self.disqualified) != disqualified_count
                if self.start_time is not None and not was_started:
                    settings.duplicate = is_duplicate(settings, self.bots)
                    self.scoreboard = self._empty_scoreboard()
        return None

    def _empty_scoreboard(self) -> Scoreboard:
        tested = self.settings.HasField("sprt")
        sprt = new_sprt(self.settings.sprt, self.matches_per_deal, self.scoring) if tested else None
        return Scoreboard(self.scoring, sprt, frozenset(self.disqualified))

    def _pair(self, tables: Sequence[Iterable[int]]) -> Sliced[None]:
        self.round += 1
        for resting in set(range(len(self.entrants))).difference(*tables):
            self.entrants[resting].byes += 1
        return self.tables.add(tables)

    def _deal(self, dealt: entries.Dealt) -> None:
        table, slot, match_id, entrants, time = dealt
        slots = self._slots(table)
        slots.remove(slot)
        self.tables.dequeue(table)
        if slots:
            self.tables.queue(table)
        else:
            del self._waiting_slots[table]
        number, deal = self.dealt_count, self.deal_of(table, slot)
        siblings = self.deals.setdefault(deal, [])
        first_of_deal = siblings[0].number if siblings else number
        match = DealtMatch(number, deal, first_of_deal, match_id, entrants, time=time)
        siblings.append(match)
        self.incomplete_deals.add(deal)
        self.matches.append(match)
        self.dealt_count += 1
        self._add_running(match)

    def _end(self, result: entries.Ended) -> None:
        match = self._pop_running(result.match_number)
        if not result.ranks and not match.voided:
            self._void(match.deal)  # Its game failed, or an admin aborted or deleted it.
            self._aborted_count += 1
        match.result = result
        if match.voided:
            return
        self.ended_count += 1
        for entrant, forfeit in zip(match.entrants, result.forfeits, strict=True):
            if forfeit and kind_of_forfeit(forfeit) == "forfeits":
                self._forfeited[entrant].add(match.number)
        siblings = self.deals[match.deal]
        if sum(it.result is not None for it in siblings) == self.matches_per_deal:
            self.incomplete_deals.remove(match.deal)
        if not self._needs_recount:
            self.scoreboard.add_faults(match)
            if match.deal not in self.incomplete_deals:
                self.scoreboard.add_deal(siblings)

    def _void(self, deal: Deal) -> None:
        for match in self.deals.pop(deal):
            match.voided = True
            for entrant in match.entrants:
                self._forfeited[entrant].discard(match.number)
            if match.result is not None:
                self.ended_count -= 1
                self._needs_recount = True
            elif match.number in self.running:
                self.running_voided.add(match.number)
        self.incomplete_deals.discard(deal)
        self._attempts[deal] = self._attempts.get(deal, 0) + 1
        slots = self._waiting_slots[deal.table] = self._slots(deal.table)
        first = deal.number * self.matches_per_deal
        for slot in range(first, first + self.matches_per_deal):
            slots.put_back(slot, first=self.settings.HasField("sprt"))  # The test waits for it.
        self.tables.queue(deal.table)

    def _slots(self, table: int) -> WaitingSlots:
        if not self.tables.is_waiting(table):
            return WaitingSlots(iter(()), 0)
        if table not in self._waiting_slots:
            deals, per_deal = self.settings.deals, self.matches_per_deal
            order = self.schedule.playing_order(table, deals, per_deal)
            self._waiting_slots[table] = WaitingSlots(order, deals * per_deal)
        return self._waiting_slots[table]
