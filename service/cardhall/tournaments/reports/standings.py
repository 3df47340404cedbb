"""A tournament as its callers are shown it."""

from collections.abc import Set

from cardhall import v1
from cardhall.match.milliseconds import timestamp
from cardhall.tournaments.state.base import BaseState
from cardhall.tournaments.state.settings import match_count
from cardhall.tournaments.statistics.meetings import LadderTotals
from cardhall.tournaments.statistics.tally import Totals


def summary_of(state: BaseState) -> v1.Tournament:
    """Everything but the standings."""
    has_no_plan = state.status == v1.TOURNAMENT_STATUS_FINISHED or not state.is_planned
    planned = match_count(state.settings, state.bots)
    was_cancelled = state.status == v1.TOURNAMENT_STATUS_CANCELLED
    game_failed = was_cancelled and state.game_keeps_failing
    return v1.Tournament(
        tournament_id=state.id,
        settings=state.settings,
        status=state.status,
        chosen_seed=state.created.chosen_seed,
        entrant_count=len(state.entrants),
        match_count=state.ended_count if has_no_plan else planned,
        ended_count=state.ended_count,
        running_count=len(state.running) - len(state.running_voided),
        round=state.round,
        create_time=timestamp(state.created.time),
        start_time=None if state.start_time is None else timestamp(state.start_time),
        end_time=timestamp(state.status_time) if state.is_over else None,
        game_failed=game_failed,
        closing=state.is_closing,
    )


def with_entrants(state: BaseState, present: Set[int]) -> v1.Tournament:
    """With a standing for each entrant, in order of registration and with no results yet."""
    tournament = summary_of(state)
    if state.sprt is not None:
        tournament.sprt.CopyFrom(state.sprt.to_message())
    versions = state.version_names()
    for number, entrant in enumerate(state.entrants):
        faults, (moves, cpu_seconds, timeouts) = state.faults[number], entrant.thinking
        thinking = v1.Thinking(moves=int(moves), cpu_seconds=cpu_seconds, timeouts=int(timeouts))
        tournament.standings.add(
            entrant=number,
            name=entrant.name,
            bot=entrant.bot,
            version=versions[number],
            connected=bool(entrant.bot) or number in present,
            disqualified=number in state.disqualified,
            byes=entrant.byes,
            thinking=thinking if moves else None,
            faults=v1.Standing.Faults(
                timeouts=faults["timeouts"] + thinking.timeouts,
                errors=faults["errors"],
                forfeits=faults["forfeits"],
                absences=faults["absences"],
                reported=entrant.reported_count,
            ),
        )
    return tournament


def with_results(tournament: v1.Tournament, totals: Totals | LadderTotals) -> v1.Tournament:
    """Adds the results to with_entrants(), and puts the best first. It can run in a worker."""
    # On demand, so that a server which holds no tournament never loads NumPy and SciPy.
    from cardhall.tournaments.statistics.ladder import add_ladder_results
    from cardhall.tournaments.statistics.standings import add_results

    if isinstance(totals, LadderTotals):
        add_ladder_results(tournament, totals)
    elif tournament.standings:
        add_results(tournament, totals)
    return tournament
