"""A tournament as a TOML file describes it. docs/tournaments.md lists the keys."""

import os
import re
import shlex
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from math import ceil
from pathlib import Path
from typing import Any, Final

from google.protobuf.duration_pb2 import Duration

from cardhall import v1
from cardhall.arena.files.sections import Section
from cardhall.arena.files.text import BadFile, Warn, read_text
from cardhall.arena.play.imported import is_import_path
from cardhall.arena.terms import MOST_ROUNDS, WIDEST_ELO
from cardhall.bots import UnknownBot, get_bot
from cardhall.engine import GAME_IDS, BadOption, get_game
from cardhall.engine.protobuf import codec_for
from cardhall.service.clock import DAY, SECOND, duration

FORMATS: Final = ("round-robin", "gauntlet", "swiss", "sprt")

_KEYS: Final = (
    *("name", "game", "players", "format", "deals", "rounds", "challengers", "duplicate", "seed"),
    *("concurrency", "private", "roster", "name_column"),
    *("bots", "options", "sprt", "clock", "faults"),
)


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


def read_toml(path: Path, warn: Warn) -> dict[str, Any]:
    text = read_text(path, warn)
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise BadFile(f"{path} is not valid TOML: {error}{_advice(text, str(error))}") from None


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
    top = Section(values, "", _KEYS)
    if top.get("game") not in GAME_IDS:
        raise top.wrong("game", f"one of {', '.join(GAME_IDS)}")
    game = get_game(values["game"])
    try:
        options = game.resolve_options(top.table("options"))
    except BadOption as error:
        named = str(error).startswith(error.option)
        raise BadFile(f"options{'.' if named else ': '}{error}") from None
    clock = top.section("clock", ("move_seconds", "bank_seconds", "show_up_seconds"))
    faults = top.section("faults", ("max_timeouts", "max_errors", "max_forfeits", "restarts"))
    settings = v1.TournamentSettings(
        name=top.text("name") or "",
        game_id=game.id,
        seat_count=top.whole("players", game.min_seats, game.max_seats),
        options=codec_for(game).encode_options(options),
        deals=top.whole("deals", 1),
        duplicate=top.flag("duplicate"),
        timing=v1.Timing(
            move_limit=_span(clock, "move_seconds"),
            time_bank=_span(clock, "bank_seconds"),
            max_timeouts=faults.whole("max_timeouts", 1),
        ),
        max_errors=faults.whole("max_errors", 1),
        max_forfeits=faults.whole("max_forfeits", 1),
        show_up_limit=_span(clock, "show_up_seconds"),
        concurrency=top.whole("concurrency", 1),
        private=bool(top.flag("private")),
        **_format(top),
    )
    seed = str(values["seed"]) if type(top.get("seed")) is int else top.text("seed")
    roster, restarts = top.text("roster"), faults.whole("restarts", 0)
    if not roster and not top.get("bots"):
        raise top.wrong("bots", 'a list such as ["random", "greedy"], unless there is a roster')
    return Plan(
        settings,
        seed,
        _contestants(top),
        folder / roster if roster else None,
        top.text("name_column"),
        3 if restarts is None else restarts,
        folder,
    )


def _format(top: Section) -> dict[str, Any]:
    implied = {"rounds": "swiss", "challengers": "gauntlet", "sprt": "sprt"}
    given = top.text("format") or next((implied[key] for key in implied if key in top), FORMATS[0])
    name = re.sub("[ _]", "-", given.strip().lower())
    if name not in FORMATS:
        raise top.wrong("format", f"one of {', '.join(FORMATS)}")
    for key, needed in implied.items():
        if key in top and name != needed:
            raise BadFile(f'{key} belongs to format = "{needed}", and the format is "{name}"')
    sprt = top.section("sprt", ("elo0", "elo1", "alpha", "beta"))
    terms: dict[str, dict[str, Any]] = {
        "round-robin": {},
        "gauntlet": {"challengers": top.whole("challengers", 1)},
        "swiss": {"rounds": top.whole("rounds", 1, MOST_ROUNDS)},
        "sprt": {key: sprt.number(key, -WIDEST_ELO, WIDEST_ELO) for key in ("elo0", "elo1")}
        | {key: sprt.number(key, 0, 0.5) for key in ("alpha", "beta")},
    }
    return {name.replace("-", "_"): terms[name]}


def _span(section: Section, key: str) -> Duration | None:
    seconds = section.number(key, 0, 30 * DAY // SECOND)
    return None if seconds is None else duration(ceil(round(seconds * SECOND, 6)))


def _contestants(top: Section) -> list[Contestant]:
    listed = top.get("bots") or []
    if not isinstance(listed, list) or not all(isinstance(it, str | dict) for it in listed):
        raise top.wrong("bots", "a list of built-in bots' names, or tables begun with [[bots]]")
    contestants: dict[str, Contestant] = {}
    for number, given in enumerate(listed, 1):
        path, values = f"bots[{number}].", {"builtin": given} if isinstance(given, str) else given
        section = Section(values, path, ("name", "builtin", "command", "remote"))
        bot, name = (section.text("builtin") or "").strip(), section.text("name")
        if bool(bot) + ("command" in section) + bool(section.flag("remote")) != 1:
            raise BadFile(f"{path[:-1]} must have just one of builtin, command and remote = true")
        if bot and not is_import_path(bot):
            bot = bot.lower()
            _check_built_in(bot, path[:-1])
        if name is None and bot:
            copies = (f"{bot} {copy}" if copy > 1 else bot for copy in range(1, number + 1))
            name = next(it for it in copies if it not in contestants)
        if not name or not name.strip() or name in contestants:
            raise section.wrong("name", "a name that no other bot has")
        contestants[name] = Contestant(name, bot, _command(section))
    return list(contestants.values())


def _check_built_in(bot: str, where: str) -> None:
    try:
        get_bot(bot)
    except UnknownBot as error:
        raise BadFile(f"{where}: {error}") from None


def _command(section: Section) -> tuple[str, ...]:
    words = section.get("command")
    if words is None:
        return ()
    if isinstance(words, str):
        try:
            words = shlex.split(words, posix=os.name == "posix")
        except ValueError:
            raise section.wrong("command", "a command line whose quotes are closed") from None
    is_text = isinstance(words, list) and all(isinstance(it, str) for it in words)
    if not (is_text and words and words[0]) or "\0" in "".join(words):
        raise section.wrong("command", 'a command line, or a list such as ["python", "bot.py"]')
    return tuple(words)
