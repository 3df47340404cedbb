"""Every decision about a tournament but dealing. Each reads the state, and gives new entries."""

from collections.abc import Collection, Sequence

from cardhall import v1
from cardhall.engine import get_game
from cardhall.engine.text import counted
from cardhall.match.refusals import Reason, Refusal, bad_request
from cardhall.match.times import SECOND
from cardhall.service.extension import Limits, check_bot, check_text, check_workers_have
from cardhall.tournaments import imported_bots
from cardhall.tournaments.scheduling import pairings
from cardhall.tournaments.slices import Sliced
from cardhall.tournaments.state import entries
from cardhall.tournaments.state.base import BaseState
from cardhall.tournaments.state.entries import Entry
from cardhall.tournaments.state.formats import State
from cardhall.tournaments.state.ladder import LadderState
from cardhall.tournaments.state.matches import Deal
from cardhall.tournaments.state.settings import check_enough, check_size
from cardhall.tournaments.state.tournament import TournamentState

# What the owner asks for.


def register(
    state: BaseState,
    now: int,
    wanted: Sequence[v1.RegisterEntrantsRequest.Entrant],
    limits: Limits,
) -> list[Entry]:
    """An outside bot that is registered already is told that its token was fetched again."""
    if len(wanted) > limits.tournament_entrants:
        raise limits.exceeded("tournament_entrants", f"the request has {len(wanted)} entrants")
    known = {entrant.name: entrant.bot for entrant in state.entrants}
    new: dict[str, str] = {}
    is_ladder = isinstance(state, LadderState)
    for entrant in wanted:
        name = check_text(limits, "an entrant's name", entrant.name)
        if not name.strip():
            raise bad_request("name", "is required for each entrant")
        if name in new or known.get(name, entrant.bot) != entrant.bot:
            raise bad_request("name", f"{name!r} is taken by another entrant")
        if name not in known:
            is_imported = imported_bots.is_loaded(entrant.bot) and not is_ladder
            if entrant.bot and not is_imported:
                check_bot(limits, entrant.bot, get_game(state.settings.game_id))
            new[name] = entrant.bot
    if new and is_ladder:
        check_not_over(state)
    elif new and state.status != v1.TOURNAMENT_STATUS_REGISTERING:
        message = f"registration is closed, so {next(iter(new))!r} cannot be added"
        raise Refusal(Reason.TOURNAMENT_STARTED, message)
    bots = [*state.bots, *new.values()]
    check_size(state.settings, bots, limits)
    if not is_ladder and sum(map(bool, bots)) >= state.table_size:
        check_workers_have(state.settings.game_id, "bot", "a match of built-in bots alone")
    names = {entrant.name for entrant in wanted}
    again = [number for number, it in enumerate(state.entrants) if it.name in names and not it.bot]
    return [
        *(entries.TokenFetched(number, now) for number in again),
        *(entries.Registered(name, bot) for name, bot in new.items()),
    ]


def start(state: State, now: int) -> list[Entry]:
    if state.start_time is not None:
        return []
    check_not_over(state)
    check_enough(state.settings, state.bots)
    running = entries.StatusChanged(now, v1.TOURNAMENT_STATUS_RUNNING)
    if isinstance(state, LadderState):
        return [running]
    if state.settings.HasField("swiss"):  # The first round has no repeats to avoid, so is quick.
        ranking, seats = swiss_ranking(state), state.table_size
        return [running, entries.RoundPaired(pairings.swiss_round(ranking, seats, ()))]
    return [running, entries.EveryTablePaired()]


def pause(state: State, now: int) -> list[Entry]:
    return _switch(state, now, v1.TOURNAMENT_STATUS_PAUSED)


def resume(state: State, now: int) -> list[Entry]:
    return _switch(state, now, v1.TOURNAMENT_STATUS_RUNNING)


def cancel(state: State, now: int) -> list[Entry]:
    if state.status == v1.TOURNAMENT_STATUS_CANCELLED:
        return []
    check_not_over(state)
    return _close(state, now, v1.TOURNAMENT_STATUS_CANCELLED)


def replay_forfeits(state: State, now: int, entrants: Collection[int]) -> Sliced[list[Entry]]:
    finished = state.status == v1.TOURNAMENT_STATUS_FINISHED
    if not finished:
        check_not_over(state)
    forgiven = set(entrants or range(len(state.entrants)))
    new_entries: list[Entry] = [
        entries.Reinstated(it) for it in sorted(forgiven & state.disqualified)
    ]
    if isinstance(state, LadderState):
        return new_entries
    voided: set[Deal] = set()
    for entrant in sorted(forgiven):
        for deal in state.forfeited_deals[entrant]:
            if deal not in voided:
                voided.add(deal)
                new_entries.append(entries.DealVoided(*deal))
            yield
    if new_entries and state.status != v1.TOURNAMENT_STATUS_PAUSED:
        # Even if it is running, so that the absent get their full time to show up again.
        new_entries.append(entries.StatusChanged(now, v1.TOURNAMENT_STATUS_RUNNING))
    return new_entries


# What an entrant asks for.


def choose_version(state: LadderState, entrant: int, name: str, limits: Limits) -> list[Entry]:
    known = state.version_numbers[entrant]
    if state.is_over or known.get(name) == state.version_of[entrant]:
        return []
    if name not in known:
        check_text(limits, "version", name)
        if len(known) > limits.entrant_versions:  # The unnamed one is not counted.
            raise limits.exceeded("entrant_versions", "this entrant can name no more versions")
        if len(state.versions) - len(state.entrants) >= limits.ladder_versions:
            raise limits.exceeded("ladder_versions", "this ladder can hold no more versions")
    return [entries.VersionChosen(entrant, name)]


# What happens with nobody asking.


def due(state: BaseState, limits: Limits) -> int | None:
    """When a server must next look at the tournament. 0 means at every sweep."""
    if state.running or state.status == v1.TOURNAMENT_STATUS_RUNNING:
        return 0
    return None if state.is_over else state.status_time + limits.idle_tournament_seconds * SECOND


def overdue(state: State, now: int, limits: Limits) -> list[Entry]:
    """The next step that is called for, if any: a disqualification or the end."""
    if state.is_over:
        return []
    if isinstance(state, TournamentState) and (disqualifications := _disqualifications(state, now)):
        return disqualifications
    if state.status != v1.TOURNAMENT_STATUS_RUNNING:
        expiry = due(state, limits)
        return _close(state, now, v1.TOURNAMENT_STATUS_EXPIRED) if expiry and expiry <= now else []
    if isinstance(state, LadderState):
        return []
    if state.scoreboard.decided:
        return _close(state, now, v1.TOURNAMENT_STATUS_FINISHED)
    if state.game_keeps_failing:
        return _close(state, now, v1.TOURNAMENT_STATUS_CANCELLED)
    if state.tables.waiting_count or state.running or needs_swiss_round(state):
        return []
    return _close(state, now, v1.TOURNAMENT_STATUS_FINISHED)


def _disqualifications(state: TournamentState, now: int) -> list[Entry]:
    most = state.settings.max_forfeits
    return [
        entries.FaultReported(now, entrant, f"forfeited {counted(most, 'time')}", True)
        for entrant, faults in state.scoreboard.faults.items()
        if 0 < most <= faults["forfeits"] and entrant not in state.disqualified
    ]


def needs_swiss_round(state: TournamentState) -> bool:
    is_idle = not (state.tables.waiting_count or state.running)
    running = state.status == v1.TOURNAMENT_STATUS_RUNNING
    return running and is_idle and state.round < state.settings.swiss.rounds


def swiss_ranking(state: TournamentState) -> list[int]:
    """By share of the points and not their sum, so that a bye neither lifts nor sinks anybody."""
    shares = state.scoreboard.tally.shares()
    order = state.schedule.tie_break_order(len(state.entrants), state.round)
    return sorted(order, key=lambda entrant: -shares.get(entrant, 0.5))


def _close(state: State, now: int, status: int) -> list[Entry]:
    """Deals that were begun but do not count are voided, which unseals their logs."""
    if isinstance(state, LadderState):
        return [entries.StatusChanged(now, status)]
    scoreboard = state.scoreboard
    untested = scoreboard.untested if scoreboard.sprt and scoreboard.sprt.verdict else ()
    spare = sorted([*state.incomplete_deals, *(Deal(0, number) for number in untested)])
    return [*(entries.DealVoided(*deal) for deal in spare), entries.StatusChanged(now, status)]


def _switch(state: State, now: int, status: int) -> list[Entry]:
    check_not_over(state)
    if state.start_time is None:
        raise Refusal(Reason.TOURNAMENT_NOT_STARTED, "the tournament has not started")
    return [] if state.status == status else [entries.StatusChanged(now, status)]


def check_not_over(state: BaseState) -> None:
    if state.is_over:
        raise Refusal(Reason.TOURNAMENT_OVER, "the tournament is over")
