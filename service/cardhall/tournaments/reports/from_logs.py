"""Standings from exported logs, as a tournament of those matches would have given them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from hashlib import sha256
from typing import Final, NamedTuple

from cardhall import v1
from cardhall.analysis.luck import luck_in
from cardhall.match.log import LogError, LoggedMatch
from cardhall.tournaments.errors import TournamentError
from cardhall.tournaments.reports.standings import with_results
from cardhall.tournaments.scheduling.assignment import (
    ANCHOR_LABEL,
    NUMBER_LABEL,
    PRACTICE_LABEL,
    PROVISIONAL_LABEL,
    VERSION_LABEL,
)
from cardhall.tournaments.state.scoreboard import kind_of_forfeit
from cardhall.tournaments.statistics.meetings import LadderTotals, Meetings
from cardhall.tournaments.statistics.tally import Tally, in_luck_units, luck_of_deal

MOST_PLAYERS: Final = 2000  # The fit takes time as the cube of their number.


class Side(NamedTuple):
    """A seat, or in a game of partnerships a team, and how it did in one match."""

    name: str
    rank: int
    luck: int
    timeouts: int
    forfeit: int  # A SeatForfeited.Reason, or 0.
    version: str = ""


class RatedMatch(NamedTuple):
    match_id: str
    game_id: str
    seat_count: int
    cards: bytes  # The same for matches with the same cards.
    chosen_seed: bool
    sides: Sequence[Side]  # In the order of their names.
    anchor: str = ""  # That of its ladder, if it has one.
    number: int = 0  # Its place in that ladder's order of dealing.
    provisional_matches: int = 0


class Skipped(NamedTuple):
    match_id: str
    why: str  # Follows a count, as in "3 not finished".


def rated_match(match: LoggedMatch) -> RatedMatch | Skipped | LogError:
    """All that standings need of a log. It can run in a worker."""
    header, notes = match.header, match.notes
    try:
        final = match.final()
    except LogError as error:
        return error
    if final.outcome is None or final.status != v1.MATCH_STATUS_FINISHED:
        return Skipped(header.match_id, "not finished")
    if header.origin.HasField("fork"):
        return Skipped(header.match_id, "forked from another match")
    if PRACTICE_LABEL in notes.labels:
        return Skipped(header.match_id, "played for practice")
    if notes.HasField("tournament") and not notes.tournament.counts:
        return Skipped(header.match_id, "voided by a tournament")
    sides = sorted(_sides(match, final.outcome.ranks), key=lambda side: side.name)
    if sides[0].name == sides[-1].name:
        return Skipped(header.match_id, "with one name in every seat")
    cards = sha256(header.secret.seed.encode() + header.options.SerializeToString()).digest()
    table = header.match_id, header.game_id, header.seat_count
    return RatedMatch(
        *table,
        cards,
        header.origin.chosen_seed,
        sides,
        notes.labels.get(ANCHOR_LABEL, ""),
        _number(notes.labels.get(NUMBER_LABEL, "")),
        _number(notes.labels.get(PROVISIONAL_LABEL, "")),
    )


def _number(label: str) -> int:
    return int(label) if label.isdecimal() and len(label) <= 12 else 0


def standings_of(matches: Sequence[RatedMatch]) -> v1.Tournament:
    """For matches of one game at tables of one size."""
    names = sorted({side.name for match in matches for side in match.sides})
    if len(names) > MOST_PLAYERS:
        raise TournamentError(f"the logs name {len(names):,} players; the most is {MOST_PLAYERS:,}")
    number_of = {name: number for number, name in enumerate(names)}
    deals: dict[object, list[Sequence[Side]]] = defaultdict(list)
    for match in matches:
        deals[match.cards, *(side.name for side in match.sides)].append(match.sides)
    tally = Tally()
    for deal in deals.values():
        tally.add(
            [{place: side.rank for place, side in enumerate(sides)} for sides in deal],
            luck_of_deal({place: side.luck for place, side in enumerate(sides)} for sides in deal),
            entrants=[number_of[side.name] for side in deal[0]],
        )
    faults = _faults(side for match in matches for side in match.sides)
    tournament = v1.Tournament(
        settings=v1.TournamentSettings(
            game_id=matches[0].game_id,
            seat_count=matches[0].seat_count,
            deals=len(deals),
            duplicate=len(deals) < len(matches),
            measure_luck=True,
        ),
        status=v1.TOURNAMENT_STATUS_FINISHED,
        chosen_seed=any(match.chosen_seed for match in matches),
        entrant_count=len(names),
        match_count=len(matches),
        ended_count=len(matches),
        standings=[
            v1.Standing(entrant=number, name=name, faults=v1.Standing.Faults(**faults[name]))
            for name, number in number_of.items()
        ],
    )
    anchor = matches[0].anchor
    if anchor in number_of and all(match.anchor == anchor for match in matches):
        tournament.settings.ladder.anchor = anchor
        return with_results(tournament, _ladder_totals(matches, number_of))
    return with_results(tournament, tally.totals())


def _ladder_totals(matches: Sequence[RatedMatch], number_of: Mapping[str, int]) -> LadderTotals:
    """A player's present version is the one in its latest match."""
    numbers, counts = {(matches[0].anchor, ""): 0}, Counter[int]()
    version_of, meetings = [0] * len(number_of), Meetings()
    for match in sorted(matches, key=lambda it: it.number):
        sides = match.sides
        versions = [numbers.setdefault((it.name, it.version), len(numbers)) for it in sides]
        meetings.add_match(versions, [it.rank for it in sides], [it.luck for it in sides])
        counts.update(versions)
        for side, version in zip(sides, versions, strict=True):
            version_of[number_of[side.name]] = version
    if len(numbers) > 2 * MOST_PLAYERS:
        raise TournamentError(f"the logs name {len(numbers):,} versions, which is too many to rate")
    listed = [(number_of[name], version, counts[it]) for (name, version), it in numbers.items()]
    return LadderTotals(
        len(matches[0].sides), listed, version_of, meetings.rows, matches[0].provisional_matches
    )


def _sides(match: LoggedMatch, ranks: Sequence[int]) -> Iterable[Side]:
    """Partners with different names are rated together, as "Ann & Bob"."""
    final = match.final()
    game, seats = final.setup.game, final.seats
    names = dict(enumerate(it.name or it.player_id for it in match.notes.occupants))
    luck = in_luck_units([seat.luck for seat in luck_in(match)]) or [0] * len(seats)
    entries = match.log().entries if any(seat.forfeited for seat in seats) else ()
    reasons = {it.forfeit.seat: it.forfeit.reason for it in entries if it.HasField("forfeit")}
    for team in range(game.team_count or len(seats)):
        own = [seat for seat in range(len(seats)) if game.team_of(seat) == team]
        yield Side(
            " & ".join(sorted({names.get(it) or seats[it].bot or "(no name)" for it in own})),
            ranks[team],
            luck[team],
            sum(seats[it].timeouts for it in own),
            max(reasons.get(it, 0) for it in own),
            match.notes.labels.get(VERSION_LABEL.format(seat=team), ""),
        )


def _faults(sides: Iterable[Side]) -> dict[str, Counter[str]]:
    faults: dict[str, Counter[str]] = defaultdict(Counter)
    for side in sides:
        faults[side.name]["timeouts"] += side.timeouts
        faults[side.name][kind_of_forfeit(side.forfeit)] += bool(side.forfeit)
    return faults
