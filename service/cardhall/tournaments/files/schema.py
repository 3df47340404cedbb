"""The keys of a plan and their types, and errors that name a key and what it must be."""

import json
import re
from collections.abc import Mapping
from difflib import get_close_matches
from typing import Annotated, Any, Final, TypeVar, get_args, get_type_hints

import msgspec
from msgspec import Meta, Struct

from cardhall.match.milliseconds import DAY, SECOND
from cardhall.tournaments.errors import BadPlan
from cardhall.tournaments.state.settings import HIGHEST_RATE, MOST_ROUNDS, WIDEST_ELO

TableType = TypeVar("TableType", bound=Struct)

_NO_NUL: Final = r"\A[^\x00]*\Z"


def _whole(low: int, high: int = 1_000_000_000) -> Meta:
    return Meta(ge=low, le=high, description=f"a whole number from {low} to {high:,}")


def _number(low: float, high: float) -> Meta:
    return Meta(ge=low, le=high, description=f"a number from {low:,} to {high:,}")


def _table(key: str) -> Meta:
    return Meta(description=f"a table, begun with [{key}]")


# Each description ends the sentence "KEY must be".
Text = Annotated[str, Meta(pattern=_NO_NUL, description="text in quotes")]
Flag = Annotated[bool, Meta(description="true or false")]
Count = Annotated[int, _whole(1)]
Seconds = Annotated[float, _number(0, 30 * DAY // SECOND)]
Lead = Annotated[float, _number(-(2**32), 2**32)]
Elo = Annotated[float, _number(-WIDEST_ELO, WIDEST_ELO)]
ErrorRate = Annotated[float, _number(0, 0.5)]
Command = Annotated[
    Text | list[Text], Meta(description='a command line, or a list such as ["python", "bot.py"]')
]
Bots = Annotated[
    list[str | dict[str, Any]],
    Meta(description="a list of built-in bots' names, or tables begun with [[bots]]"),
]


class PlanTable(Struct):
    name: Text = ""
    game: Any = None  # These two are checked against the game's own ranges.
    players: Any = None
    format: Text | None = None
    deals: Count | None = None
    rounds: Annotated[int, _whole(1, MOST_ROUNDS)] | None = None
    challengers: Count | None = None
    duplicate: Flag | None = None
    seed: Text | int | None = None
    concurrency: Count | None = None
    private: Flag = False
    luck: Flag | None = None
    roster: Text | None = None
    name_column: Text | None = None
    submissions: Text | None = None
    bots: Bots = []
    options: Annotated[dict[str, Any], _table("options")] = {}
    sprt: Annotated[dict[str, Any], _table("sprt")] = {}
    ladder: Annotated[dict[str, Any], _table("ladder")] = {}
    table_rules: Annotated[dict[str, Any], _table("table_rules")] = {}
    clock: Annotated[dict[str, Any], _table("clock")] = {}
    faults: Annotated[dict[str, Any], _table("faults")] = {}
    sandbox: Annotated[dict[str, Any], _table("sandbox")] = {}


class BotTable(Struct):
    name: Text | None = None
    builtin: Text = ""
    command: Command | None = None
    bridge: Command | None = None
    remote: Flag = False


class SprtTable(Struct):
    elo0: Elo | None = None
    elo1: Elo | None = None
    lead0: Lead | None = None
    lead1: Lead | None = None
    alpha: ErrorRate | None = None
    beta: ErrorRate | None = None
    adjusted: Flag = False


class LadderTable(Struct):
    matches_per_minute: Annotated[int, _whole(1, HIGHEST_RATE)] | None = None
    anchor: Text = ""


class RulesTable(Struct):
    play_on: Flag = False
    hints: Flag = False
    open_cards: Flag = False
    # These two change no match, but a tournament begun with them finds its folder by them.
    end_when_one_remains: Flag = False
    play_out_at_once: Flag = False


class ClockTable(Struct):
    move_seconds: Seconds | None = None
    bank_seconds: Seconds | None = None
    show_up_seconds: Seconds | None = None


class FaultsTable(Struct):
    max_timeouts: Count | None = None
    max_errors: Count | None = None
    max_forfeits: Count | None = None
    restarts: Annotated[int, _whole(0)] = 3


class SandboxTable(Struct):
    memory_mb: Annotated[int, _whole(16, 2**20)] | None = None
    processes: Annotated[int, _whole(1, 4096)] | None = None
    disk_mb: Annotated[int, _whole(1, 2000)] | None = None
    output_mb: Annotated[int, _whole(1, 1024)] | None = None
    build_seconds: Seconds | None = None


def read_table(values: Mapping[str, Any], kind: type[TableType], prefix: str = "") -> TableType:
    """`prefix` is the table's place in the plan, such as "clock."."""
    keys = kind.__struct_fields__
    if (unknown := next((key for key in values if key not in keys), None)) is not None:
        close = get_close_matches(unknown.lower(), keys, 1)
        hint = f"did you mean {close[0]}?" if close else f"expected {', '.join(keys)}"
        raise BadPlan(f"there is no key {prefix}{unknown[:60]}; {hint}")
    try:
        return msgspec.convert(values, kind)
    except msgspec.ValidationError as error:
        key = re.findall(r"at `\$\.(\w+)", str(error))[-1]
        expected = _description(get_type_hints(kind, include_extras=True)[key])
        raise wrong_value(values, key, expected, prefix) from None


def wrong_value(values: Mapping[str, Any], key: str, expected: str, prefix: str = "") -> BadPlan:
    if key not in values:
        return BadPlan(f"{prefix}{key} is missing; it must be {expected}")
    found = json.dumps(values[key], default=str, ensure_ascii=False)
    return BadPlan(f"{prefix}{key} must be {expected}, not {found[:60]}")


def _description(annotation: Any) -> str:
    """That of the type, or of the first in a union."""
    first, *rest = get_args(annotation)
    return str(rest[-1].description) if isinstance(rest[-1], Meta) else _description(first)
