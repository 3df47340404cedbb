"""A tournament as it stands after the entries of its log. It records, and decides nothing."""

from collections import OrderedDict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Final

from cardhall import v1
from cardhall.arena import entries, terms
from cardhall.arena.bout import Bout, Deal, Fixture
from cardhall.arena.draw import Draw
from cardhall.arena.pairings import Table
from cardhall.arena.scoreboard import Scoreboard
from cardhall.arena.statistics.sprt import Sprt

OVER: Final = (
    v1.TOURNAMENT_STATUS_FINISHED,
    v1.TOURNAMENT_STATUS_CANCELLED,
    v1.TOURNAMENT_STATUS_EXPIRED,
)


@dataclass(slots=True)
class Entrant:
    name: str
    bot: str
    generation: int = 1  # Rises with each token issued, which makes the earlier ones void.
    byes: int = 0
    reported_faults: list[entries.FaultReported] = field(default_factory=list)


class Ledger:
    def __init__(self, tournament_id: str, created: entries.Created) -> None:
        self.id = tournament_id
        self.created = created
        self.settings = v1.TournamentSettings.FromString(bytes.fromhex(created.settings))
        self.draw = Draw(bytes.fromhex(created.seed))
        self.status = v1.TOURNAMENT_STATUS_REGISTERING
        self.status_time = created.time
        self.start_time: int | None = None
        self.entrants: list[Entrant] = []
        self.disqualified: set[int] = set()
        self.round = 0
        self.tables: list[Table] = []
        self.waiting_tables: OrderedDict[int, None] = OrderedDict()  # Longest waiting first.
        self.bouts: list[Bout] = []
        self.by_match_id: dict[str, Bout] = {}
        self.running: dict[int, Bout] = {}
        self.deals: dict[Deal, list[Bout]] = {}  # Only the bouts that count.
        self.ended_count = 0
        self._attempts: dict[Deal, int] = {}
        self._waiting_slots: dict[int, OrderedDict[int, None]] = {}
        self._scoreboard: Scoreboard | None = None

    @property
    def is_over(self) -> bool:
        return self.status in OVER

    @property
    def bots(self) -> list[str]:
        return [entrant.bot for entrant in self.entrants]

    @property
    def matches_per_deal(self) -> int:
        return self.settings.seat_count if self.settings.duplicate else 1

    @property
    def scoreboard(self) -> Scoreboard:
        """Kept up as results come in, and added up afresh after one is taken back."""
        if self._scoreboard is None:
            tested = self.settings.HasField("sprt")
            sprt = Sprt(self.settings.sprt, self.matches_per_deal) if tested else None
            self._scoreboard = Scoreboard(sprt, frozenset(self.disqualified))
            for deal, bouts in self.deals.items():
                for bout in bouts:
                    if bout.result is not None:
                        self._scoreboard.add_faults(bout)
                if self.is_complete(deal):
                    self._scoreboard.add_deal(bouts)
        return self._scoreboard

    def is_complete(self, deal: Deal) -> bool:
        return sum(bout.result is not None for bout in self.deals[deal]) == self.matches_per_deal

    def is_sealed(self, bout: Bout) -> bool:
        """Once false, false for good: a deal that is played again gets new cards."""
        return self.settings.duplicate and not bout.struck_out and not self.is_complete(bout.deal)

    def has_opened(self, match_id: str) -> bool:
        return match_id in self.by_match_id and not self.is_sealed(self.by_match_id[match_id])

    def is_built_in(self, table: int) -> bool:
        return all(self.entrants[entrant].bot for entrant in self.tables[table])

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

    def apply(self, entry: entries.Entry) -> None:
        match entry:
            case entries.Dealt():
                self._deal(entry)
            case entries.Ended():
                self._end(entry)
            case entries.Registered(name, bot):
                self.entrants.append(Entrant(name, bot))
            case entries.TokenReissued(entrant):
                self.entrants[entrant].generation += 1
            case entries.StatusChanged(time, status):
                self._change_status(time, v1.TournamentStatus.ValueType(status))
            case entries.RoundPaired(tables):
                self._pair(tables)
            case entries.StruckOut(table, number):
                self._strike_out(Deal(table, number))
            case entries.FaultReported():
                self.entrants[entry.entrant].reported_faults.append(entry)
                if entry.disqualified:
                    self.disqualified.add(entry.entrant)
                    self._scoreboard = None
            case entries.Reinstated(entrant):
                self.disqualified.discard(entrant)
                self._scoreboard = None

    def _change_status(self, time: int, status: v1.TournamentStatus.ValueType) -> None:
        self.status, self.status_time = status, time
        if status == v1.TOURNAMENT_STATUS_RUNNING and self.start_time is None:
            self.start_time = time
            self.settings.duplicate = terms.is_duplicate(self.settings, self.bots)
            self._scoreboard = None

    def _pair(self, tables: Sequence[Sequence[int]]) -> None:
        self.round += 1
        for table in tables:
            self.waiting_tables[len(self.tables)] = None
            self.tables.append(tuple(table))
        for resting in set(range(len(self.entrants))).difference(*tables):
            self.entrants[resting].byes += 1

    def _deal(self, dealt: entries.Dealt) -> None:
        table, slot, match_id, entrants = dealt
        slots = self._slots(table)
        del slots[slot], self.waiting_tables[table]
        if slots:
            self.waiting_tables[table] = None
        number, deal = len(self.bouts), self.deal_of(table, slot)
        siblings = self.deals.setdefault(deal, [])
        bout = Bout(number, deal, siblings[0].number if siblings else number, match_id, entrants)
        siblings.append(bout)
        self.bouts.append(bout)
        self.running[number] = bout
        if match_id:
            self.by_match_id[match_id] = bout

    def _end(self, result: entries.Ended) -> None:
        bout = self.running.pop(result.bout)
        if not result.ranks and not bout.struck_out:
            self._strike_out(bout.deal)  # An admin aborted or deleted the match.
        bout.result = result
        if bout.struck_out:
            return
        self.ended_count += 1
        if self._scoreboard is not None:
            self._scoreboard.add_faults(bout)
            if self.is_complete(bout.deal):
                self._scoreboard.add_deal(self.deals[bout.deal])

    def _strike_out(self, deal: Deal) -> None:
        for bout in self.deals.pop(deal):
            bout.struck_out = True
            self.ended_count -= bout.result is not None
        self._attempts[deal] = self._attempts.get(deal, 0) + 1
        slots, first = self._slots(deal.table), deal.number * self.matches_per_deal
        for slot in range(first, first + self.matches_per_deal):
            slots[slot] = None
            if self.settings.HasField("sprt"):
                slots.move_to_end(slot, last=False)  # The test can go no further without it.
        self.waiting_tables[deal.table] = None
        self._scoreboard = None

    def _slots(self, table: int) -> OrderedDict[int, None]:
        if table not in self._waiting_slots:
            order = self.draw.playing_order(table, self.settings.deals, self.matches_per_deal)
            self._waiting_slots[table] = OrderedDict.fromkeys(order)
        return self._waiting_slots[table]
