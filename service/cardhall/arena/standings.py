"""A tournament as its callers are shown it."""

import asyncio
from collections.abc import Set
from itertools import pairwise

from cardhall import v1
from cardhall.arena import terms
from cardhall.arena.ledger import Ledger
from cardhall.arena.statistics.tally import Tally
from cardhall.service.clock import timestamp


def summary_of(ledger: Ledger) -> v1.Tournament:
    """Everything but the standings."""
    finished = ledger.status == v1.TOURNAMENT_STATUS_FINISHED
    planned = terms.match_count(ledger.settings, ledger.bots)
    return v1.Tournament(
        tournament_id=ledger.id,
        settings=ledger.settings,
        status=ledger.status,
        chosen_seed=ledger.created.chosen_seed,
        entrant_count=len(ledger.entrants),
        match_count=ledger.ended_count if finished else planned,
        ended_count=ledger.ended_count,
        running_count=sum(not bout.struck_out for bout in ledger.running.values()),
        round=ledger.round,
        create_time=timestamp(ledger.created.time),
        start_time=None if ledger.start_time is None else timestamp(ledger.start_time),
        end_time=timestamp(ledger.status_time) if ledger.is_over else None,
    )


async def with_standings(ledger: Ledger, present: Set[int]) -> v1.Tournament:
    tournament, scoreboard = summary_of(ledger), ledger.scoreboard
    if scoreboard.sprt is not None:
        tournament.sprt.CopyFrom(scoreboard.sprt.to_message())
    standings = []
    for number, entrant in enumerate(ledger.entrants):
        faults = scoreboard.faults[number]
        standings.append(
            v1.Standing(
                entrant=number,
                name=entrant.name,
                bot=entrant.bot,
                connected=bool(entrant.bot) or number in present,
                disqualified=number in ledger.disqualified,
                matches=0,
                deals=0,
                byes=entrant.byes,
                faults=v1.Standing.Faults(
                    timeouts=faults["timeouts"],
                    errors=faults["errors"],
                    forfeits=faults["forfeits"],
                    absences=faults["absences"],
                    reported=len(entrant.reported_faults),
                ),
            )
        )
    if standings:
        tournament.standings.extend(
            await asyncio.to_thread(_rated, standings, scoreboard.tally.copy())
        )
    return tournament


def _rated(standings: list[v1.Standing], tally: Tally) -> list[v1.Standing]:
    """Adds the results, and puts the best first."""
    # On demand, so that a server which holds no tournament never loads NumPy and SciPy.
    from cardhall.arena.statistics.ratings import fit

    ratings = fit(tally, len(standings))
    for score, count in tally.deals.items():
        for entrant in score.entrants:
            standings[entrant].deals += count
            standings[entrant].matches += count * score.matches
    for entrant, share in tally.shares().items():
        standings[entrant].score = share
    met = tally.meetings
    for one, other in sorted({(one, other) for one, other, _ in met}):
        standings[one].meetings.add(
            opponent=other,
            wins=met[one, other, "wins"],
            draws=met[one, other, "draws"],
            losses=met[one, other, "losses"],
        )
    for entrant, standing in enumerate(standings):
        # Rounded, so that equal bots stay equal whatever the last bits of the fit.
        figures = float(ratings.elo[entrant]), *ratings.interval(entrant)
        standing.rating, standing.low, standing.high = (round(it, 3) + 0.0 for it in figures)
    ranked = sorted(standings, key=lambda it: (it.disqualified, -it.rating))
    for standing, following in pairwise(ranked):
        standing.beats_next = round(ratings.likelihood(standing.entrant, following.entrant), 6)
        standing.clear_of_next = ratings.is_clear_of(standing.entrant, following.entrant)
    return ranked
