"""Every decision about a tournament but dealing. Each reads the state, and gives new entries."""

from collections.abc import Collection, Sequence

from cardhall import v1
from cardhall.engine import get_game
from cardhall.engine.text import counted
from cardhall.match.milliseconds import SECOND
from cardhall.match.record import random_serial
from cardhall.match.refusals import Reason, Refusal, bad_request
from cardhall.service.tournament_host import Limits, check_bot, check_text, check_workers_have
from cardhall.tournaments import imported_bots
from cardhall.tournaments.scheduling import pairings, replays
from cardhall.tournaments.state import entries
from cardhall.tournaments.state.base import BaseState
from cardhall.tournaments.state.entries import Entry
from cardhall.tournaments.state.settings import check_enough, check_size, has_table_of_built_ins
from cardhall.workers.slices import Sliced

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
    for entrant in wanted:
        name = check_text(limits, "an entrant's name", entrant.name)
        if not name.strip():
            raise bad_request("name", "is required for each entrant")
        if name in new or known.get(name, entrant.bot) != entrant.bot:
            raise bad_request("name", f"{name!r} is taken by another entrant")
        if name not in known:
            is_imported = imported_bots.is_loaded(entrant.bot) and state.is_planned
            if entrant.bot and not is_imported:
                check_bot(limits, entrant.bot, get_game(state.settings.game_id))
            new[name] = entrant.bot
    if new and not state.is_planned:
        check_not_over(state)
    elif new and state.status != v1.TOURNAMENT_STATUS_REGISTERING:
        message = f"registration is closed, so {next(iter(new))!r} cannot be added"
        raise Refusal(Reason.TOURNAMENT_STARTED, message)
    bots = [*state.bots, *new.values()]
    check_size(state.settings, bots, limits)
    if state.is_planned and has_table_of_built_ins(state.settings, bots):
        check_workers_have(state.settings.game_id, "bot", "a match of built-in bots alone")
    names = {entrant.name for entrant in wanted}
    again = [number for number, it in enumerate(state.entrants) if it.name in names and not it.bot]
    return [
        *(entries.TokenFetched(number, now) for number in again),
        *(entries.Registered(name, bot, random_serial()) for name, bot in new.items()),
    ]


def start(state: BaseState, now: int) -> list[Entry]:
    if state.start_time is not None:
        return []
    check_not_over(state)
    check_enough(state.settings, state.bots)
    running = entries.StatusChanged(now, v1.TOURNAMENT_STATUS_RUNNING)
    if not state.is_planned:
        return [running]
    if state.settings.HasField("swiss"):  # The first round has no repeats to avoid, so is quick.
        order = state.schedule.tie_break_order(len(state.entrants), state.round)
        return [running, entries.RoundPaired(pairings.swiss_round(order, state.table_size, ()))]
    return [running, entries.EveryTablePaired()]


def pause(state: BaseState, now: int) -> list[Entry]:
    return _switch(state, now, v1.TOURNAMENT_STATUS_PAUSED)


def resume(state: BaseState, now: int) -> list[Entry]:
    return _switch(state, now, v1.TOURNAMENT_STATUS_RUNNING)


def cancel(state: BaseState, now: int) -> list[Entry]:
    """Matches under way are played out, or a bot could stall in those that it is losing."""
    if state.status == v1.TOURNAMENT_STATUS_CANCELLED or state.is_closing:
        return []
    check_not_over(state)
    if _awaits_results(state):
        return [entries.ClosingBegan(now)]
    return _close(state, now, v1.TOURNAMENT_STATUS_CANCELLED)


def replay_forfeits(
    state: BaseState, now: int, entrants: Collection[int], outage: replays.Outage | None
) -> Sliced[list[Entry]]:
    finished = state.status == v1.TOURNAMENT_STATUS_FINISHED
    if not finished:
        check_not_over(state)
    forgiven = set(entrants or range(len(state.entrants)))
    reinstated = replays.to_reinstate(state, forgiven, outage)
    deals = yield from replays.deals_to_replay(state, forgiven, reinstated, outage)
    new_entries: list[Entry] = [entries.Reinstated(it) for it in sorted(reinstated)]
    for deal in deals:
        new_entries.append(entries.DealVoided(*deal))
        yield
    if new_entries and (finished or state.status == v1.TOURNAMENT_STATUS_RUNNING):
        # Even if it is running, so that the absent get their full time to show up again.
        new_entries.append(entries.StatusChanged(now, v1.TOURNAMENT_STATUS_RUNNING))
    return new_entries


# What an entrant asks for.


def enter(state: BaseState, now: int, entrant: int, program: str) -> list[Entry]:
    """Only the latest program is sent seats, so none can be sent them off the record."""
    is_new = program != state.entrants[entrant].program and not state.is_over
    return [entries.ProgramEntered(entrant, program, now)] if is_new else []


# What happens with nobody asking.


def due(state: BaseState, limits: Limits) -> int | None:
    """When a server must next look at the tournament. 0 means at every sweep."""
    if state.running or state.is_closing or state.status == v1.TOURNAMENT_STATUS_RUNNING:
        return 0
    return None if state.is_over else state.status_time + limits.idle_tournament_seconds * SECOND


def overdue(state: BaseState, now: int, limits: Limits) -> list[Entry]:
    """The next step that is called for, if any: a disqualification or the end."""
    if state.is_over:
        return []
    if offenders := state.over_forfeit_limit():
        reason = f"forfeited {counted(state.settings.max_forfeits, 'time')}"
        return [entries.FaultReported(now, entrant, reason, True) for entrant in offenders]
    if state.is_closing:
        return [] if _awaits_results(state) else _close(state, now, v1.TOURNAMENT_STATUS_CANCELLED)
    if state.status != v1.TOURNAMENT_STATUS_RUNNING:
        expiry = due(state, limits)
        return _close(state, now, v1.TOURNAMENT_STATUS_EXPIRED) if expiry and expiry <= now else []
    return [] if (status := state.final_status) is None else _close(state, now, status)


def _awaits_results(state: BaseState) -> bool:
    return not all(match.voided or match.is_practice for match in state.running.values())


def _close(state: BaseState, now: int, status: int) -> list[Entry]:
    """Deals that were begun but do not count are voided, which unseals their logs."""
    voided = [entries.DealVoided(*deal) for deal in state.spare_deals()]
    return [*voided, entries.StatusChanged(now, status)]


def _switch(state: BaseState, now: int, status: int) -> list[Entry]:
    check_not_over(state)
    if state.start_time is None:
        raise Refusal(Reason.TOURNAMENT_NOT_STARTED, "the tournament has not started")
    return [] if state.status == status else [entries.StatusChanged(now, status)]


def check_not_over(state: BaseState) -> None:
    if state.is_over or state.is_closing:
        message = f"the tournament is {'closing' if state.is_closing else 'over'}"
        raise Refusal(Reason.TOURNAMENT_OVER, message)
