"""Standings from exported logs, as a tournament of those matches would have given them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from typing import Final

from cardhall import v1
from cardhall.tournaments.errors import TournamentError
from cardhall.tournaments.reports.rated_matches import RatedMatch
from cardhall.tournaments.reports.standings import with_results
from cardhall.tournaments.scheduling.assignment import needs_luck
from cardhall.tournaments.state.scoreboard import kind_of_forfeit
from cardhall.tournaments.statistics.meetings import LadderTotals, Meetings
from cardhall.tournaments.statistics.scoring import Played, Scoring
from cardhall.tournaments.statistics.tally import Tally

MOST_PLAYERS: Final = 2000  # The fit takes time as the cube of their number.


def standings_of(
    matches: Sequence[RatedMatch], recorded: Mapping[str, v1.Tournament]
) -> v1.Tournament:
    """For matches of one game at tables of one size. `recorded` has tournaments by their ids."""
    if len({len(match.sides) for match in matches}) > 1:
        raise TournamentError(f"the matches of {matches[0].game_id} have unlike numbers of teams")
    whole = recorded.get(matches[0].tournament_id)
    if len({it.tournament_id for it in matches}) > 1 or (
        whole and whole.ended_count != len(matches)
    ):
        whole = None
    deals = _deals(matches)
    tournament = deepcopy(whole) if whole else _tournament_of(matches, len(deals))
    number_of = _add_entrants(tournament, matches)
    barred = {
        (key, standing.name)
        for key, each in recorded.items()
        for standing in each.standings
        if standing.disqualified and not each.settings.HasField("ladder")
    }
    for name in {
        it.name for each in matches for it in each.sides if (each.tournament_id, it.name) in barred
    }:
        tournament.standings[number_of[name]].disqualified = True
    settings = tournament.settings
    scoring = Scoring.of(settings)

    def played(match: RatedMatch) -> Played:
        names, ranks, forfeits, scores, luck = list(zip(*match.sides, strict=True))[:5]
        out = [(match.tournament_id, name) in barred for name in names]
        own = scoring
        if scoring.in_points and match.points:  # A forfeit costs what its own options say.
            own = scoring._replace(least=match.points.least, most=match.points.most)
        results = own.results(ranks, () if None in scores else scores, forfeits, out)
        has_luck = not any(out) and (not whole or needs_luck(settings, match.has_luck_by_round))
        return Played([number_of[name] for name in names], results, luck if has_luck else ())

    anchor = matches[0].anchor
    if anchor in number_of and all(match.anchor == anchor for match in matches):
        settings.ladder.anchor = anchor
        in_order = sorted(matches, key=lambda it: it.number)
        stated = whole.standings if whole else ()
        totals = _ladder_totals(in_order, map(played, in_order), number_of, stated, scoring)
        return with_results(tournament, totals)
    settings.ClearField("ladder")  # Only its owner's export has the labels that say the versions.
    tally = Tally(scoring)
    for deal in deals:
        tally.add([*map(played, deal)])
    return with_results(tournament, tally.totals())


def _deals(matches: Sequence[RatedMatch]) -> list[list[RatedMatch]]:
    """A walkover belongs with the matches of its deal that were played."""
    cards_of = {(it.tournament_id, it.deal): it.cards for it in matches if it.cards}
    deals: dict[object, list[RatedMatch]] = defaultdict(list)
    for match in matches:
        deal = match.tournament_id, match.deal
        names = sorted(side.name for side in match.sides)
        deals[match.cards or cards_of.get(deal) or deal, *names].append(match)
    return list(deals.values())


def _tournament_of(matches: Sequence[RatedMatch], deal_count: int) -> v1.Tournament:
    settings = v1.TournamentSettings(
        game_id=matches[0].game_id,
        seat_count=matches[0].seat_count,
        deals=deal_count,
        duplicate=deal_count < len(matches),
        measure_luck=True,
    )
    if points := [match.points for match in matches if match.points]:
        settings.points.CopyFrom(points[0])
        settings.points.least = min(it.least for it in points)
        settings.points.most = max(it.most for it in points)
    return v1.Tournament(
        settings=settings,
        status=v1.TOURNAMENT_STATUS_FINISHED,
        chosen_seed=any(match.chosen_seed for match in matches),
        match_count=len(matches),
        ended_count=len(matches),
    )


def _add_entrants(tournament: v1.Tournament, matches: Sequence[RatedMatch]) -> dict[str, int]:
    """A standing for each name, with the faults that the matches show. Gives their numbers."""
    faults: dict[str, Counter[str]] = defaultdict(Counter)
    for side in (side for match in matches for side in match.sides):
        faults[side.name]["timeouts"] += side.timeouts
        faults[side.name][kind_of_forfeit(side.forfeit)] += bool(side.forfeit)
    for name in sorted(faults.keys() - {it.name for it in tournament.standings}):
        tournament.standings.add(name=name, faults={"errors": 0, "reported": 0})
    if (count := len(tournament.standings)) > MOST_PLAYERS:
        raise TournamentError(f"the logs name {count:,} players; the most is {MOST_PLAYERS:,}")
    tournament.entrant_count = count
    for number, standing in enumerate(tournament.standings):
        standing.entrant = number
        for kind in ("timeouts", "forfeits", "absences"):
            setattr(standing.faults, kind, faults[standing.name][kind])
    return {standing.name: standing.entrant for standing in tournament.standings}


def _ladder_totals(
    matches: Sequence[RatedMatch],
    results: Iterable[Played],
    number_of: Mapping[str, int],
    stated: Iterable[v1.Standing],
    scoring: Scoring,
) -> LadderTotals:
    """A player's present version is the one stated, or else the one in its latest match."""
    numbers, counts = {(matches[0].anchor, ""): 0}, Counter[int]()
    version_of, meetings = [0] * len(number_of), Meetings(scoring)
    for match, played in zip(matches, results, strict=True):
        versions = [numbers.setdefault((it.name, it.version), len(numbers)) for it in match.sides]
        meetings.add_match(played._replace(entrants=versions))
        counts.update(set(versions))
        for entrant, version in zip(played.entrants, versions, strict=True):
            version_of[entrant] = version
    for it in stated:
        version_of[number_of[it.name]] = numbers.setdefault((it.name, it.version), len(numbers))
    if len(numbers) > 2 * MOST_PLAYERS:
        raise TournamentError(f"the logs name {len(numbers):,} versions, which is too many to rate")
    listed = [(number_of[name], version, counts[it]) for (name, version), it in numbers.items()]
    size, provisional_matches = len(matches[0].sides), matches[0].provisional_matches
    return LadderTotals(size, listed, version_of, meetings.rows, provisional_matches, scoring)
