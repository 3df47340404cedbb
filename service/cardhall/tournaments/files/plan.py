"""A tournament as a TOML file describes it. docs/tournaments.md lists the keys."""

import os
import re
import shlex
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from math import ceil
from pathlib import Path
from typing import Any, Final

from google.protobuf.duration_pb2 import Duration
from msgspec.structs import asdict

from cardhall import v1
from cardhall.bots import UnknownBot, get_bot
from cardhall.engine import BadOption, game_ids, get_game
from cardhall.engine.protobuf import codec_for
from cardhall.match.milliseconds import DAY, SECOND, duration, millis
from cardhall.processes import bridge_command
from cardhall.processes.sandbox import SandboxLimits
from cardhall.processes.sandbox.confined import wall_seconds
from cardhall.processes.submissions.seat import CpuClock
from cardhall.service.tournament_host import Limits
from cardhall.tournaments.errors import BadPlan
from cardhall.tournaments.files.schema import (
    BotTable,
    ClockTable,
    FaultsTable,
    LadderTable,
    PlanTable,
    RulesTable,
    SandboxTable,
    SprtTable,
    read_table,
    wrong_value,
)
from cardhall.tournaments.files.submissions import Submissions
from cardhall.tournaments.files.text import Warn, read_text
from cardhall.tournaments.imported_bots import is_import_path
from cardhall.tournaments.state.settings import resolve_settings
from cardhall.workers.jobs import usable_cores

FORMATS: Final = ("round-robin", "gauntlet", "swiss", "sprt", "ladder")

_MATCHES_A_CORE: Final = 3  # Of submissions. A core has work while the others wait for a commit.
_SERVERS_GRACE_SECONDS: Final = 30


@dataclass(frozen=True)
class Contestant:
    """With neither a built-in bot nor a command, it connects by itself."""

    name: str
    bot: str = ""
    command: tuple[str, ...] = ()


@dataclass(frozen=True)
class Plan:
    settings: v1.TournamentSettings
    seed: str | None
    contestants: list[Contestant]
    roster: Path | None
    name_column: str | None
    restarts: int
    folder: Path  # Where its commands run, and where its paths begin.
    submissions: Submissions | None = None

    @property
    def is_ladder(self) -> bool:
        return self.settings.HasField("ladder")


def read_toml(path: Path, warn: Warn) -> dict[str, Any]:
    text = read_text(path, warn)
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise BadPlan(f"{path} is not valid TOML: {error}{_advice(text, str(error))}") from None


def _advice(text: str, error: str) -> str:
    place = re.search(r"at line (\d+)", error)
    line = text.split("\n")[int(place[1]) - 1] if place else text.rpartition("\n")[2]
    if re.search("[“”‘’]", line):  # noqa: RUF001
        advice = "; use straight quotes"
    elif "\xa0" in line:
        advice = "; it has a no-break space, so type its spaces again"
    elif "\\" in line:
        advice = "; put a path with backslashes in 'single quotes'"
    else:
        advice = "; text goes in quotes" if error.startswith("Invalid value") else ""
    return f", in `{line.strip()[:60]}`{advice}"


def read_plan(values: Mapping[str, Any], folder: Path) -> Plan:
    top = read_table(values, PlanTable)
    if top.game not in game_ids():
        raise wrong_value(values, "game", f"one of {', '.join(game_ids())}")
    game = get_game(top.game)
    if top.players is not None and not (
        type(top.players) is int and top.players in game.seat_counts
    ):
        expected = f"a whole number from {game.min_seats} to {game.max_seats}"
        raise wrong_value(values, "players", expected)
    try:
        options = game.resolve_options(top.options)
    except BadOption as error:
        named = str(error).startswith(error.option)
        raise BadPlan(f"options{'.' if named else ': '}{error}") from None
    clock = read_table(top.clock, ClockTable, "clock.")
    faults = read_table(top.faults, FaultsTable, "faults.")
    rules = asdict(read_table(top.table_rules, RulesTable, "table_rules."))
    settings = v1.TournamentSettings(
        name=top.name,
        game_id=game.id,
        seat_count=top.players,
        options=codec_for(game).encode_options(options),
        deals=top.deals,
        duplicate=top.duplicate,
        timing=v1.Timing(
            move_limit=_duration(clock.move_seconds),
            time_bank=_duration(clock.bank_seconds),
            max_timeouts=faults.max_timeouts,
        ),
        max_errors=faults.max_errors,
        max_forfeits=faults.max_forfeits,
        show_up_limit=_duration(clock.show_up_seconds),
        concurrency=top.concurrency,
        private=top.private,
        table_rules=v1.TableRules(**rules) if any(rules.values()) else None,
        measure_luck=top.luck,
        **_format(top, values),
    )
    _check_ladder_keys(settings)
    if not (top.roster or top.bots or top.submissions or settings.HasField("ladder")):
        expected = 'a list such as ["random", "greedy"], unless there is a roster'
        raise wrong_value(values, "bots", expected)
    contestants, submissions = _contestants(top), None
    if top.submissions:
        submissions = _submissions(top, folder / top.submissions, settings, contestants)
        _fit_to_submissions(settings, submissions, has_others=bool(contestants))
    elif top.sandbox:
        raise BadPlan("[sandbox] is for submissions, and the plan has none")
    return Plan(
        settings,
        None if top.seed is None else str(top.seed),
        contestants,
        folder / top.roster if top.roster else None,
        top.name_column,
        faults.restarts,
        folder,
        submissions,
    )


def _submissions(
    top: PlanTable, path: Path, settings: v1.TournamentSettings, others: list[Contestant]
) -> Submissions:
    if top.roster or not all(it.bot and not is_import_path(it.bot) for it in others):
        raise BadPlan(
            "submissions meet only built-in bots and each other, since any other bot has another "
            "clock and can remember cards; put it among the submissions"
        )
    limits = asdict(read_table(top.sandbox, SandboxTable, "sandbox."))
    resolved = resolve_settings(settings, Limits())
    timing = resolved.timing
    submissions = Submissions(
        str(path.resolve()),
        CpuClock(millis(timing.move_limit) / SECOND, millis(timing.time_bank) / SECOND),
        SandboxLimits(**{key: value for key, value in limits.items() if value is not None}),
        [resolved.ladder.anchor, *(it.name for it in others)],
    )
    if not path.exists():
        raise BadPlan(f"there is no folder {path} of submissions")
    if not (submissions.by_name() or settings.HasField("ladder")):
        raise BadPlan(f"{path} holds no submissions; each is a folder or a zip")
    return submissions


def _fit_to_submissions(
    settings: v1.TournamentSettings, submissions: Submissions, has_others: bool
) -> None:
    """The plan's clock counts CPU time, so the server's is only a last resort."""
    clock = submissions.clock
    wall = wall_seconds(clock.move_seconds + clock.bank_seconds) + _SERVERS_GRACE_SECONDS
    settings.timing.move_limit.CopyFrom(duration(min(ceil(wall * SECOND), 30 * DAY)))
    settings.timing.reaction_limit.CopyFrom(settings.timing.move_limit)
    settings.timing.ClearField("time_bank")
    game = get_game(settings.game_id)
    settings.fill_teams = bool(game.team_count)  # Seats share no process.
    settings.concurrency = settings.concurrency or _MATCHES_A_CORE * usable_cores()
    if not (settings.HasField("duplicate") or settings.HasField("ladder")):
        settings.duplicate = game.has_opponents(settings.seat_count or game.min_seats)
    if settings.HasField("gauntlet") and has_others and not settings.gauntlet.challengers:
        settings.gauntlet.challengers = len(submissions.by_name())


def _format(top: PlanTable, values: Mapping[str, Any]) -> dict[str, Any]:
    implied = {"rounds": "swiss", "challengers": "gauntlet", "sprt": "sprt", "ladder": "ladder"}
    given = top.format or next((implied[key] for key in implied if key in values), FORMATS[0])
    name = re.sub("[ _]", "-", given.strip().lower())
    if name not in FORMATS:
        raise wrong_value(values, "format", f"one of {', '.join(FORMATS)}")
    for key, needed in implied.items():
        if key in values and name != needed:
            raise BadPlan(f'{key} belongs to format = "{needed}", and the format is "{name}"')
    fields: dict[str, dict[str, Any]] = {
        "round-robin": {},
        "gauntlet": {"challengers": top.challengers},
        "swiss": {"rounds": top.rounds},
        "sprt": _sprt(top),
        "ladder": asdict(read_table(top.ladder, LadderTable, "ladder.")),
    }
    return {name.replace("-", "_"): fields[name]}


def _sprt(top: PlanTable) -> dict[str, Any]:
    """A lead is in the game's own unit, which for places is Elo."""
    terms = asdict(read_table(top.sprt, SprtTable, "sprt."))
    for lead, elo in ("lead0", "elo0"), ("lead1", "elo1"):
        if get_game(top.game).points is None and terms[lead] is not None:
            terms[elo] = terms.pop(lead)
    return terms


def _check_ladder_keys(settings: v1.TournamentSettings) -> None:
    """The server refuses these too, but not by their names in a plan."""
    is_set = {
        "deals": settings.HasField("deals"),
        "faults.max_forfeits": settings.HasField("max_forfeits"),
        "clock.show_up_seconds": settings.HasField("show_up_limit"),
    }
    for key in filter(is_set.get, is_set) if settings.HasField("ladder") else ():
        raise BadPlan(f"{key} cannot be set for a ladder, which has no end and no absences")


def _duration(seconds: float | None) -> Duration | None:
    return None if seconds is None else duration(ceil(round(seconds * SECOND, 6)))


def _contestants(top: PlanTable) -> list[Contestant]:
    contestants: dict[str, Contestant] = {}
    for number, given in enumerate(top.bots, 1):
        where, values = f"bots[{number}]", {"builtin": given} if isinstance(given, str) else given
        table = read_table(values, BotTable, f"{where}.")
        bot, name = table.builtin.strip(), table.name
        if bool(bot) + (table.command is not None) + (table.bridge is not None) + table.remote != 1:
            kinds = "builtin, command, bridge and remote = true"
            raise BadPlan(f"{where} must have just one of {kinds}")
        if bot and not is_import_path(bot):
            bot = bot.lower()
            _check_built_in(bot, where)
        if name is None and bot:
            copies = (f"{bot} {copy}" if copy > 1 else bot for copy in range(1, number + 1))
            name = next(it for it in copies if it not in contestants)
        if not name or not name.strip() or name in contestants:
            raise wrong_value(values, "name", "a name that no other bot has", f"{where}.")
        contestants[name] = Contestant(name, bot, _command(table, f"{where}."))
    return list(contestants.values())


def _command(table: BotTable, prefix: str) -> tuple[str, ...]:
    if table.bridge is not None:
        return tuple(bridge_command(_words("bridge", table.bridge, prefix)))
    return () if table.command is None else _words("command", table.command, prefix)


def _check_built_in(bot: str, where: str) -> None:
    try:
        get_bot(bot)
    except UnknownBot as error:
        raise BadPlan(f"{where}: {error}") from None


def _words(key: str, command: str | list[str], prefix: str) -> tuple[str, ...]:
    wrong = partial(wrong_value, {key: command}, key, prefix=prefix)
    try:
        is_line = isinstance(command, str)
        words = shlex.split(str(command), posix=os.name == "posix") if is_line else command
    except ValueError:
        raise wrong("a command line whose quotes are closed") from None
    if not (words and words[0]):
        raise wrong("a command line that starts with a program")
    return tuple(words)
