"""A tournament's settings: their defaults, their checks, and what follows from them."""

from collections.abc import Sequence
from math import comb
from typing import Any, Final

from cardhall import v1
from cardhall.bots.names import stand_in_for
from cardhall.engine import get_game
from cardhall.engine.text import counted
from cardhall.match.milliseconds import SECOND, duration
from cardhall.match.refusals import Reason, Refusal, bad_request, engine_errors_as_refusals
from cardhall.match.setup import Setup, new_header
from cardhall.match.time_control import TimeControl, read_span
from cardhall.service.tournament_host import Limits, check_bot, check_text
from cardhall.tournaments.statistics.scoring import points_of

MOST_ROUNDS: Final = 1000
WIDEST_ELO: Final = 1000
HIGHEST_RATE: Final = 60_000

_LADDER_BANK: Final = 120 * SECOND
_PROVISIONAL_MATCHES: Final = 100


def resolve_settings(given: v1.TournamentSettings, limits: Limits) -> v1.TournamentSettings:
    """The settings, checked, with every default filled in but that of `duplicate`."""
    seat_count = given.seat_count if given.HasField("seat_count") else None
    header = new_header(
        given.game_id, seat_count, given.options, given.timing, now=0, table_rules=given.table_rules
    )
    if not TimeControl.read(header.timing).clocked:
        if given.HasField("ladder"):  # A bank alone bounds how long a bot can hold another's table.
            header.timing.time_bank.CopyFrom(duration(_LADDER_BANK))
        else:
            header.timing.move_limit.CopyFrom(duration(10 * SECOND))
    for count in ("deals", "max_errors", "max_forfeits", "concurrency"):
        if given.HasField(count) and not getattr(given, count):
            raise bad_request(count, "must be at least 1")
    show_up_limit = 60 * SECOND
    if given.HasField("show_up_limit"):
        show_up_limit = read_span("show_up_limit", given.show_up_limit)
    setup = Setup.read(header)
    with engine_errors_as_refusals():
        points = points_of(setup.game, header.seat_count, setup.options)
    settings = v1.TournamentSettings(
        name=check_text(limits, "name", given.name),
        game_id=header.game_id,
        seat_count=header.seat_count,
        options=header.options,
        deals=given.deals or (20_000 if given.HasField("sprt") else 100),
        duplicate=given.duplicate if given.HasField("duplicate") else None,
        timing=header.timing,
        max_errors=given.max_errors or min(3, limits.incidents_per_seat),
        max_forfeits=given.max_forfeits or None,
        show_up_limit=duration(show_up_limit),
        concurrency=given.concurrency or 256,
        private=given.private,
        team_count=0 if points and points.together else setup.game.team_count,
        points=points,
        measure_luck=given.measure_luck or not given.HasField("measure_luck"),
        table_rules=header.table_rules,
    )
    if settings.max_errors > limits.incidents_per_seat:
        raise limits.exceeded("incidents_per_seat", f"max_errors is {settings.max_errors}")
    _resolve_partner(given, settings, limits)
    _resolve_format(given, settings, limits)
    return settings


def _resolve_partner(
    given: v1.TournamentSettings, settings: v1.TournamentSettings, limits: Limits
) -> None:
    has_teams = table_size(settings) < settings.seat_count
    if given.partner and (given.fill_teams or not has_teams):
        raise bad_request("partner", "cannot be set, since no outside bot would have one")
    settings.fill_teams = (has_teams or settings.points.together) and given.fill_teams
    if has_teams and not given.fill_teams:
        game = get_game(settings.game_id)
        settings.partner = check_bot(limits, given.partner or stand_in_for(game), game)


def _resolve_format(
    given: v1.TournamentSettings, settings: v1.TournamentSettings, limits: Limits
) -> None:
    match given.WhichOneof("format"):
        case "gauntlet":
            settings.gauntlet.challengers = given.gauntlet.challengers or 1
        case "swiss":
            if given.swiss.rounds > MOST_ROUNDS:
                raise bad_request("swiss.rounds", f"must be from 1 to {MOST_ROUNDS}")
            settings.swiss.rounds = given.swiss.rounds or 5
        case "sprt":
            _resolve_sprt(given.sprt, settings)
            if settings.sprt.adjusted and not settings.measure_luck:
                raise bad_request("sprt.adjusted", "needs the tournament to measure luck")
        case "ladder":
            _resolve_ladder(given, settings, limits)
        case _:
            settings.round_robin.SetInParent()


def _resolve_ladder(
    given: v1.TournamentSettings, settings: v1.TournamentSettings, limits: Limits
) -> None:
    if given.duplicate:
        raise bad_request("duplicate", "cannot be set for a ladder, which plays single deals")
    for name in ("deals", "max_forfeits", "show_up_limit"):
        if given.HasField(name):
            raise bad_request(name, "cannot be set for a ladder, which has no end and no absences")
        settings.ClearField(name)
    game, asked = get_game(settings.game_id), given.ladder
    rate = asked.matches_per_minute if asked.HasField("matches_per_minute") else 60
    settings.duplicate = False
    settings.ladder.matches_per_minute = check_rate("ladder.matches_per_minute", rate)
    settings.ladder.anchor = check_bot(limits, asked.anchor or stand_in_for(game), game)
    settings.ladder.provisional_matches = asked.provisional_matches or _PROVISIONAL_MATCHES


def check_rate(field: str, matches_per_minute: int) -> int:
    if not 1 <= matches_per_minute <= HIGHEST_RATE:
        raise bad_request(field, f"must be from 1 to {HIGHEST_RATE:,}")
    return matches_per_minute


def _resolve_sprt(given: v1.TournamentSettings.Sprt, settings: v1.TournamentSettings) -> None:
    points, sprt = settings.points, settings.sprt
    if points.together:
        raise bad_request("sprt", f"tests one bot against another, and {settings.game_id} has none")
    if table_size(settings) != 2:
        raise bad_request("sprt", f"is played at tables of 2, not {table_size(settings)}")
    low, high, unit, widest, default = "elo0", "elo1", "places", float(WIDEST_ELO), 20.0
    if span := points.most - points.least:
        low, high, unit, widest, default = "lead0", "lead1", points.unit, 0.99 * span, span / 20
    defaults: dict[str, Any] = {low: 0, high: default, "alpha": 0.05, "beta": 0.05}
    chosen = {field.name: value for field, value in given.ListFields()}
    if wrong := chosen.keys() - {*defaults, "adjusted"}:
        message = f"does not apply to a game played for {unit}: set {low} and {high}"
        raise bad_request(f"sprt.{min(wrong)}", message)
    sprt.CopyFrom(v1.TournamentSettings.Sprt(**defaults | chosen))
    for name in (low, high):
        if not -widest <= getattr(sprt, name) <= widest:
            raise bad_request(f"sprt.{name}", f"must be from {-widest:g} to {widest:g}")
    least, most = getattr(sprt, low), getattr(sprt, high)
    if most <= least:
        raise bad_request(f"sprt.{high}", f"({most:g}) must be above sprt.{low} ({least:g})")
    for name in ("alpha", "beta"):
        if not 1e-9 <= getattr(sprt, name) < 0.5:
            raise bad_request(f"sprt.{name}", "must be above 0 and below 0.5")


def table_size(settings: v1.TournamentSettings) -> int:
    """How many entrants play in a match. With partnerships, one for each team."""
    return settings.team_count or settings.seat_count


def is_duplicate(settings: v1.TournamentSettings, bots: Sequence[str]) -> bool:
    """`bots` has each entrant's built-in bot, which is empty for an outside one."""
    if settings.HasField("duplicate"):
        return settings.duplicate
    return all(bots) and not settings.points.together  # Partners share their luck in any seat.


def seat_twice(settings: v1.TournamentSettings, bots: Sequence[str]) -> list[int]:
    """The entrants that also play with themselves. An outside bot would see both hands."""
    if not (
        settings.points.together and settings.WhichOneof("format") in ("round_robin", "ladder")
    ):
        return []
    return [entrant for entrant, bot in enumerate(bots) if bot or settings.fill_teams]


def has_table_of_built_ins(settings: v1.TournamentSettings, bots: Sequence[str]) -> bool:
    return sum(map(bool, bots)) >= (1 if seat_twice(settings, bots) else table_size(settings))


def match_count(settings: v1.TournamentSettings, bots: Sequence[str]) -> int:
    entrants, seats = len(bots), table_size(settings)
    if settings.HasField("swiss"):
        tables = settings.swiss.rounds * (entrants // seats)
    elif challengers := settings.gauntlet.challengers:
        tables = challengers * comb(max(0, entrants - challengers), seats - 1)
    elif twice := len(seat_twice(settings, bots)):
        tables = sum(
            comb(entrants - twice, seats - filled) * comb(twice + filled - 1, filled)
            for filled in range(seats + 1)
        )
    else:
        tables = comb(entrants, seats)
    return tables * settings.deals * (seats if is_duplicate(settings, bots) else 1)


def check_size(settings: v1.TournamentSettings, bots: Sequence[str], limits: Limits) -> None:
    if len(bots) > limits.tournament_entrants:
        raise limits.exceeded("tournament_entrants", f"there would be {len(bots)} entrants")
    if settings.HasField("sprt") and len(bots) > 2:
        raise bad_request("sprt", f"tests one bot against one other, and there are {len(bots)}")
    if (count := match_count(settings, bots)) > limits.tournament_matches:
        remedy = "fewer deals" if settings.HasField("swiss") else "fewer deals or a Swiss"
        raise limits.exceeded(
            "tournament_matches", f"it would take {count:,} matches: try {remedy}"
        )


def check_enough(settings: v1.TournamentSettings, bots: Sequence[str]) -> None:
    if not (settings.HasField("ladder") or match_count(settings, bots)):
        needed = table_size(settings) + max(0, settings.gauntlet.challengers - 1)
        message = (
            f"with tables of {table_size(settings)} the tournament needs {needed} entrants, "
            f"and it has {counted(len(bots), 'entrant')}"
        )
        raise Refusal(Reason.TOO_FEW_ENTRANTS, message)
