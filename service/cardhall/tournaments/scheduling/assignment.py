"""From a fixture to an ordinary match, and from that match back to a result."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from typing import Final

from cardhall import v1
from cardhall.engine import get_game
from cardhall.match import referee
from cardhall.match.milliseconds import millis
from cardhall.match.position import Position
from cardhall.match.record import Occupant, Record
from cardhall.match.setup import new_header, new_secret, redealt
from cardhall.service.tournament_host import Draft
from cardhall.tournaments.state import entries
from cardhall.tournaments.state.base import BaseState, Entrant
from cardhall.tournaments.state.entries import NO_ENTRANT
from cardhall.tournaments.state.ladder import LadderState
from cardhall.tournaments.state.matches import Fixture
from cardhall.tournaments.state.tournament import TournamentState
from cardhall.tournaments.statistics.scoring import in_luck_units

Forfeits = Mapping[int, v1.SeatForfeited.Reason.ValueType]  # By entrant.

# The labels of a ladder's matches.
NUMBER_LABEL: Final = "ladder.number"
ANCHOR_LABEL: Final = "ladder.anchor"
PROVISIONAL_LABEL: Final = "ladder.provisional_matches"
PRACTICE_LABEL: Final = "ladder.practice"
VERSION_LABEL: Final = "ladder.version.{seat}"


@dataclass(frozen=True)  # With slots, it would pickle far more slowly.
class Assignment:
    """All that it takes to play a fixture. It can be pickled, to go to a worker process."""

    fixture: Fixture
    entrants: Sequence[int]  # By seat, or with partnerships by team.
    bots: Sequence[str]  # By seat.
    header: v1.LogHeader
    record: Record
    measures_luck: bool = False

    @classmethod
    def of(cls, state: TournamentState, fixture: Fixture, now: int) -> "Assignment":
        (assignment,) = cls.of_each(state, [fixture], now)
        return assignment

    @classmethod
    def of_each(
        cls, state: TournamentState, fixtures: Iterable[Fixture], now: int
    ) -> Iterator["Assignment"]:
        """Those with the same seating share all but their headers, and so pickle it once."""
        first_with: dict[Sequence[int], Assignment] = {}
        for fixture in fixtures:
            table, slot, attempt = fixture
            entrants = state.schedule.seating(table, state.tables[table], slot)
            seed = state.schedule.deal_seed(*state.deal_of(table, slot), attempt)
            if like := first_with.get(entrants):
                header = redealt(like.header, seed)
                yield cls(fixture, entrants, like.bots, header, like.record, like.measures_luck)
            else:
                players = [state.entrants[entrant] for entrant in entrants]
                first_with[entrants] = cls._of_players(state, fixture, entrants, players, seed, now)
                yield first_with[entrants]

    @classmethod
    def in_ladder(
        cls,
        state: LadderState,
        number: int,
        entrants: Sequence[int],
        now: int,
        practice_bots: Sequence[str] = (),
    ) -> "Assignment":
        """The bots take the places of NO_ENTRANT. Its labels say all that rating it needs."""
        labels = {NUMBER_LABEL: str(number + 1), ANCHOR_LABEL: state.settings.ladder.anchor}
        if provisional_matches := state.settings.ladder.provisional_matches:
            labels[PROVISIONAL_LABEL] = str(provisional_matches)
        labels |= {PRACTICE_LABEL: "true"} if practice_bots else {}
        bots = (Entrant(bot, bot) for bot in practice_bots)
        players = [next(bots) if it == NO_ENTRANT else state.entrants[it] for it in entrants]
        for seat, entrant in enumerate(entrants):
            if entrant != NO_ENTRANT and (name := state.versions[state.version_of[entrant]].name):
                labels[VERSION_LABEL.format(seat=seat)] = name
        # With random cards, a number that is used again after a failover repeats no deal.
        seed = state.schedule.deal_seed(0, number, 0) if state.created.chosen_seed else None
        made = cls._of_players(state, Fixture(0, number, 0), entrants, players, seed, now)
        return replace(made, record=replace(made.record, labels=labels))

    @classmethod
    def _of_players(
        cls,
        state: BaseState,
        fixture: Fixture,
        entrants: Sequence[int],
        players: Sequence[Entrant],
        seed: bytes | None,
        now: int,
    ) -> "Assignment":
        settings, created = state.settings, state.created
        # Its id and salt are random, so neither they nor its commitment tell which deal it is.
        header = new_header(
            settings.game_id,
            settings.seat_count,
            settings.options,
            settings.timing,
            now,
            private=settings.private,
            origin=v1.Origin(chosen_seed=created.chosen_seed),
            secret=new_secret(seed),
            rules_version=created.rules_version,
            table_rules=settings.table_rules,
        )
        team_size = settings.seat_count // len(players)  # Teams take the seats in turn.
        record = Record(
            tuple(Occupant(player.name) for player in players) * team_size,
            created.owner,
            created.creator,
            tournament_id=state.id,
            duplicate=settings.duplicate,
            max_errors=settings.max_errors,
        )
        partners = [it.bot or settings.partner for it in players]
        bots = [it.bot for it in players] + partners * (team_size - 1)
        return cls(fixture, entrants, bots, header, record, measures_luck(state))

    def entrant_at(self, seat: int) -> int:
        return self.entrants[seat % len(self.entrants)]

    def started(self, forfeits: Forfeits, forced_moves: Set[int]) -> Draft:
        """The match, just dealt."""
        opening = Position.opening(self.header)
        draft = Draft(opening, self.record, opening.time)
        by_seat = list(map(self.entrant_at, range(len(self.bots))))
        for seat, (entrant, bot) in enumerate(zip(by_seat, self.bots, strict=True)):
            if bot:
                draft.seat_bot(seat, bot)
            else:
                draft.seat_player(seat, self.record.occupants[seat], entrant in forced_moves)
        draft.add(referee.start(draft.position, draft.now))
        forfeit_together(draft, self.entrants, forfeits)
        return draft

    def dealt(self, match_id: str) -> entries.Dealt:
        time = millis(self.header.create_time)
        return entries.Dealt(self.fixture.table, self.fixture.slot, match_id, self.entrants, time)

    def walkover(self, number: int, forfeits: Forfeits) -> entries.Ended:
        reasons = [forfeits.get(entrant, 0) for entrant in self.entrants]
        ranks = [2 if reason and not all(reasons) else 1 for reason in reasons]
        nothing = [0] * len(reasons)
        return entries.Ended(
            number, ranks, nothing, nothing, reasons, time=millis(self.header.create_time)
        )


def forfeit_together(draft: Draft, entrants: Sequence[int], forfeits: Forfeits) -> None:
    """These entrants share a rank, which the order of their seats must not decide."""
    tied = False
    for seat, place in enumerate(draft.position.seats):
        reason = forfeits.get(entrants[seat % len(entrants)])
        if reason and not (place.bot or place.forfeited or draft.position.is_over):
            draft.add(referee.forfeit(draft.position, draft.now, seat, reason, tied))
            tied = draft.position.setup.ranks_forfeits_in_order


def measures_luck(state: BaseState) -> bool:
    game = get_game(state.settings.game_id, state.created.rules_version)
    return needs_luck(state.settings, game.luck.rounds is not None)


def needs_luck(settings: v1.TournamentSettings, is_by_round: bool) -> bool:
    """Luck that is all in the deal is the same in each match of it, so duplicate cancels it."""
    cancels = settings.duplicate and not (is_by_round or settings.points.together)
    return settings.measure_luck and not cancels


def result_of(
    state: BaseState,
    number: int,
    match: v1.Match,
    errors: Mapping[int, int],
    log: Iterable[v1.LogEntry],
    luck: Sequence[float],
) -> entries.Ended:
    """`errors` is by seat. Only the forfeits are read from the log."""
    if match.status != v1.MATCH_STATUS_FINISHED:
        return entries.Ended(number)
    reasons = {it.forfeit.seat: it.forfeit.reason for it in log if it.HasField("forfeit")}
    result = entries.Ended(
        number,
        list(match.outcome.ranks),
        [seat.timeouts for seat in match.seats],
        [errors.get(seat.seat, 0) for seat in match.seats],
        [reasons.get(seat.seat, 0) for seat in match.seats],
        in_luck_units(luck),
        time=millis(match.end_time),
        scores=list(match.outcome.result.scores) if state.scoring.in_points else (),
    )
    return _by_team(result, state.table_size)


def _by_team(result: entries.Ended, team_count: int) -> entries.Ended:
    """Partners share a rank, and their faults are added up."""
    if len(result.ranks) <= team_count:
        return result
    teams = [slice(team, None, team_count) for team in range(team_count)]
    return result._replace(
        ranks=result.ranks[:team_count],
        luck=result.luck[:team_count],
        scores=result.scores[:team_count],
        timeouts=[sum(result.timeouts[seats]) for seats in teams],
        errors=[sum(result.errors[seats]) for seats in teams],
        forfeits=[max(result.forfeits[seats]) for seats in teams],
    )
