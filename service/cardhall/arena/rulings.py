"""Every decision about a tournament but dealing. Each reads the ledger, and gives new entries."""

from collections.abc import Collection, Sequence

from cardhall import v1
from cardhall.arena import entries, pairings, terms
from cardhall.arena.entries import Entry
from cardhall.arena.ledger import Ledger
from cardhall.arena.play import imported
from cardhall.engine.text import counted
from cardhall.service.api.checks import check_bot, check_text
from cardhall.service.clock import SECOND
from cardhall.service.errors import Reason, Refusal, bad_request
from cardhall.service.limits import Limits

# What the owner asks for.


def register(
    ledger: Ledger, wanted: Sequence[v1.RegisterEntrantsRequest.Entrant], limits: Limits
) -> list[Entry]:
    known = {entrant.name: entrant.bot for entrant in ledger.entrants}
    new: dict[str, str] = {}
    for entrant in wanted:
        name = check_text(limits, "an entrant's name", entrant.name)
        if not name.strip():
            raise bad_request("name", "is required for each entrant")
        if name in new or known.get(name, entrant.bot) != entrant.bot:
            raise bad_request("name", f"{name!r} is taken by another entrant")
        if name not in known:
            is_built_in = entrant.bot and not imported.is_loaded(entrant.bot)
            new[name] = check_bot(limits, entrant.bot) if is_built_in else entrant.bot
    if new and ledger.status != v1.TOURNAMENT_STATUS_REGISTERING:
        message = f"registration is closed, so {next(iter(new))!r} cannot be added"
        raise Refusal(Reason.TOURNAMENT_STARTED, message)
    terms.check_size(ledger.settings, [*ledger.bots, *new.values()], limits)
    return [entries.Registered(name, bot) for name, bot in new.items()]


def start(ledger: Ledger, now: int) -> list[Entry]:
    if ledger.start_time is not None:
        return []
    _check_not_over(ledger)
    terms.check_enough(ledger.settings, ledger.bots)
    return [entries.StatusChanged(now, v1.TOURNAMENT_STATUS_RUNNING), _next_round(ledger)]


def pause(ledger: Ledger, now: int) -> list[Entry]:
    return _switch(ledger, now, v1.TOURNAMENT_STATUS_PAUSED)


def resume(ledger: Ledger, now: int) -> list[Entry]:
    return _switch(ledger, now, v1.TOURNAMENT_STATUS_RUNNING)


def cancel(ledger: Ledger, now: int) -> list[Entry]:
    if ledger.status == v1.TOURNAMENT_STATUS_CANCELLED:
        return []
    _check_not_over(ledger)
    return _close(ledger, now, v1.TOURNAMENT_STATUS_CANCELLED)


def replay_forfeits(ledger: Ledger, now: int, entrants: Collection[int]) -> list[Entry]:
    finished = ledger.status == v1.TOURNAMENT_STATUS_FINISHED
    if not finished:
        _check_not_over(ledger)
    forgiven = set(entrants or range(len(ledger.entrants)))
    made: list[Entry] = [entries.Reinstated(it) for it in sorted(forgiven & ledger.disqualified)]
    for deal, bouts in ledger.deals.items():
        seated = forgiven.intersection(ledger.tables[deal.table])
        if any(bout.forfeited_by(entrant) for bout in bouts for entrant in seated):
            made.append(entries.StruckOut(*deal))
    if made and ledger.status != v1.TOURNAMENT_STATUS_PAUSED:
        # Even if it is running, so that the absent get their full time to show up again.
        made.append(entries.StatusChanged(now, v1.TOURNAMENT_STATUS_RUNNING))
    return made


# What happens with nobody asking.


def due(ledger: Ledger, limits: Limits) -> int | None:
    """When a server must next look at the tournament. 0 means at every sweep."""
    if ledger.running or ledger.status == v1.TOURNAMENT_STATUS_RUNNING:
        return 0
    return None if ledger.is_over else ledger.status_time + limits.idle_tournament_seconds * SECOND


def overdue(ledger: Ledger, now: int, limits: Limits) -> list[Entry]:
    """The next step that is called for, if any: a disqualification, a new round or the end."""
    if ledger.is_over:
        return []
    if disqualifications := _disqualifications(ledger, now):
        return disqualifications
    if ledger.status != v1.TOURNAMENT_STATUS_RUNNING:
        expiry = due(ledger, limits)
        return _close(ledger, now, v1.TOURNAMENT_STATUS_EXPIRED) if expiry and expiry <= now else []
    if ledger.scoreboard.decided:
        return _close(ledger, now, v1.TOURNAMENT_STATUS_FINISHED)
    if ledger.waiting_tables or ledger.running:
        return []
    if ledger.round < ledger.settings.swiss.rounds:
        return [_next_round(ledger)]
    return _close(ledger, now, v1.TOURNAMENT_STATUS_FINISHED)


def _disqualifications(ledger: Ledger, now: int) -> list[Entry]:
    most = ledger.settings.max_forfeits
    return [
        entries.FaultReported(now, entrant, f"forfeited {counted(most, 'time')}", True)
        for entrant, faults in ledger.scoreboard.faults.items()
        if 0 < most <= faults["forfeits"] and entrant not in ledger.disqualified
    ]


def _next_round(ledger: Ledger) -> entries.RoundPaired:
    settings, count = ledger.settings, len(ledger.entrants)
    if settings.HasField("swiss"):
        # By share of the points and not their sum, so that a bye neither lifts nor sinks anybody.
        shares = ledger.scoreboard.tally.shares()
        ranking = sorted(ledger.draw.lots(count, ledger.round), key=lambda it: -shares.get(it, 0.5))
        tables = pairings.swiss_round(ranking, settings.seat_count, ledger.tables)
    elif settings.HasField("gauntlet"):
        tables = pairings.gauntlet(count, settings.seat_count, settings.gauntlet.challengers)
    else:
        tables = pairings.round_robin(count, settings.seat_count)
    return entries.RoundPaired(tables)


def _close(ledger: Ledger, now: int, status: int) -> list[Entry]:
    """Deals that were begun but do not count are struck out, which unseals their logs."""
    sprt = ledger.scoreboard.sprt
    unreached = sum(sprt.counts) if sprt and sprt.verdict else ledger.settings.deals
    spare = [it for it in ledger.deals if it.number >= unreached or not ledger.is_complete(it)]
    return [*(entries.StruckOut(*deal) for deal in spare), entries.StatusChanged(now, status)]


def _switch(ledger: Ledger, now: int, status: int) -> list[Entry]:
    _check_not_over(ledger)
    if ledger.start_time is None:
        raise Refusal(Reason.TOURNAMENT_NOT_STARTED, "the tournament has not started")
    return [] if ledger.status == status else [entries.StatusChanged(now, status)]


def _check_not_over(ledger: Ledger) -> None:
    if ledger.is_over:
        raise Refusal(Reason.TOURNAMENT_OVER, "the tournament is over")
