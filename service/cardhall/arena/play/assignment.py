"""From a fixture to an ordinary match, and from that match back to a result."""

from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass

from cardhall import v1
from cardhall.arena import entries
from cardhall.arena.bout import Fixture
from cardhall.arena.ledger import Ledger
from cardhall.service.hall.draft import Draft
from cardhall.service.match import referee
from cardhall.service.match.position import Position
from cardhall.service.match.record import Occupant, Record
from cardhall.service.match.setup import new_header, new_secret

Forfeits = Mapping[int, v1.SeatForfeited.Reason.ValueType]  # By entrant.


@dataclass(frozen=True, slots=True)
class Assignment:
    """All that it takes to play a fixture. It can be pickled, to go to a worker process."""

    fixture: Fixture
    entrants: Sequence[int]  # These two are by seat.
    bots: Sequence[str]
    header: v1.LogHeader
    record: Record

    @classmethod
    def of(cls, ledger: Ledger, fixture: Fixture, now: int) -> "Assignment":
        settings, created = ledger.settings, ledger.created
        table, slot, attempt = fixture
        entrants = ledger.draw.seating(table, ledger.tables[table], slot)
        # Its id and salt are random, so neither they nor its commitment tell which deal it is.
        header = new_header(
            settings.game_id,
            settings.seat_count,
            settings.options,
            settings.timing,
            now,
            private=settings.private,
            origin=v1.Origin(chosen_seed=created.chosen_seed),
            secret=new_secret(ledger.draw.deal_seed(*ledger.deal_of(table, slot), attempt)),
            rules_version=created.rules_version,
        )
        record = Record(
            tuple(Occupant(ledger.entrants[entrant].name) for entrant in entrants),
            created.owner,
            created.creator,
            tournament_id=ledger.id,
            duplicate=settings.duplicate,
            max_errors=settings.max_errors,
        )
        return cls(fixture, entrants, [ledger.entrants[it].bot for it in entrants], header, record)

    def started(self, forfeits: Forfeits, forced_moves: Set[int]) -> Draft:
        """The match, just dealt."""
        opening = Position.opening(self.header)
        draft = Draft(opening, self.record, opening.time)
        for seat, (entrant, bot) in enumerate(zip(self.entrants, self.bots, strict=True)):
            if bot:
                draft.seat_bot(seat, bot)
            else:
                draft.seat_player(seat, self.record.occupants[seat], entrant in forced_moves)
        draft.add(referee.start(draft.position, draft.now))
        for seat, entrant in enumerate(self.entrants):
            if entrant in forfeits:
                draft.add(referee.forfeit(draft.position, draft.now, seat, forfeits[entrant]))
        return draft

    def dealt(self, match_id: str) -> entries.Dealt:
        return entries.Dealt(self.fixture.table, self.fixture.slot, match_id, self.entrants)

    def walkover(self, bout: int, forfeits: Forfeits) -> entries.Ended:
        reasons = [forfeits.get(entrant, 0) for entrant in self.entrants]
        ranks = [2 if reason and not all(reasons) else 1 for reason in reasons]
        nothing = [0] * len(reasons)
        return entries.Ended(bout, ranks, nothing, nothing, reasons)


def result_of(
    bout: int, match: v1.Match, errors: Mapping[int, int], log: Iterable[v1.LogEntry]
) -> entries.Ended:
    """`errors` is by seat. Only the forfeits are read from the log."""
    if match.status != v1.MATCH_STATUS_FINISHED:
        return entries.Ended(bout)
    reasons = {it.forfeit.seat: it.forfeit.reason for it in log if it.HasField("forfeit")}
    return entries.Ended(
        bout,
        list(match.outcome.ranks),
        [seat.timeouts for seat in match.seats],
        [errors.get(seat.seat, 0) for seat in match.seats],
        [reasons.get(seat.seat, 0) for seat in match.seats],
    )
