"""Flags that several commands share, and reading their values."""

from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer
from google.protobuf.timestamp_pb2 import Timestamp

from cardhall import v1
from cardhall.cli.failures import WrongUse
from cardhall.client import Client, Retry

DEFAULT_SERVER = "127.0.0.1:50051"
DEFAULT_DB = "cardhall.db"


def game_id_of(id_or_file: str) -> str:
    if not id_or_file.endswith(".py"):
        return id_or_file
    from cardhall.engine import load_games  # Many commands have no use for the engine.

    first, *others = load_games(id_or_file)
    if others:
        raise WrongUse(f"{id_or_file} has several games; list it in CARDHALL_GAME_SOURCES")
    return first


Json = Annotated[bool, typer.Option("--json", help="Print one JSON value.")]
Db = Annotated[str, typer.Option(metavar="PATH|URL", help="A SQLite file, or postgresql://…")]
GameId = Annotated[
    str,
    typer.Argument(
        metavar="GAME",
        callback=game_id_of,
        help="An id from `cardhall games`, or a game's .py file.",
    ),
]
Seed = Annotated[str | None, typer.Option(metavar="TEXT", help="Makes the run repeatable.")]
OpenCards = Annotated[
    bool, typer.Option("--open-cards", help="After the end, let everybody see every card.")
]
GameOptions = Annotated[
    list[str] | None, typer.Option("--option", metavar="NAME=VALUE", help="A game option.")
]

Server = Annotated[str, typer.Option(metavar="ADDR", help="A host and port, or several: A,B.")]
Key = Annotated[str | None, typer.Option(help="An API key. CARDHALL_KEY keeps it out of `ps`.")]
ServersDb = Annotated[
    str,
    typer.Option(
        "--db", metavar="PATH|URL", help="A local server's database. Reading it makes you an admin."
    ),
]
Tls = Annotated[bool, typer.Option("--tls", help="Connect with TLS.")]
TlsCa = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Connect with TLS, trusting this authority.")
]

GameFilter = Annotated[str, typer.Option("--game", metavar="GAME", help="Only this game.")]
Statuses = Annotated[
    list[str] | None,
    typer.Option("--status", help="Only waiting, running, finished, aborted or expired ones."),
]
Since = Annotated[
    str | None, typer.Option(metavar="TIME", help="Created at or after this ISO date or time.")
]
Until = Annotated[str | None, typer.Option(metavar="TIME", help="Created before this.")]
Labels = Annotated[
    list[str] | None, typer.Option("--label", metavar="KEY=VALUE", help="A label of your own.")
]
PlayerId = Annotated[str, typer.Option("--player", metavar="ID", help="Only this player id's.")]
Tournament = Annotated[str, typer.Option(metavar="ID", help="Only this tournament's.")]
WaitingFor = Annotated[
    str, typer.Option(metavar="ID", help="Only those where this player id is to move.")
]
EndedSince = Annotated[str | None, typer.Option(metavar="TIME", help="Ended at or after this.")]
EndedBefore = Annotated[str | None, typer.Option(metavar="TIME", help="Ended before this.")]


def connect(
    server: str,
    key: str | Callable[[], str] | None,
    tls: bool,
    tls_ca: Path | None,
    retry: Retry | None = None,
) -> Client:
    return Client(server, api_key=key, tls=tls_ca.read_bytes() if tls_ca else tls, retry=retry)


def pairs(flag: str, given: list[str] | None) -> dict[str, str]:
    for pair in given or ():
        if "=" not in pair:
            raise WrongUse(f"{flag} takes NAME=VALUE, not {pair!r}")
    return dict(pair.split("=", 1) for pair in given or ())


def option_values(given: list[str] | None) -> dict[str, object]:
    """A value that is neither a flag nor a number stays text."""
    values: dict[str, object] = {}
    for name, text in pairs("--option", given).items():
        try:
            value: object = int(text)
        except ValueError:
            value = {"true": True, "false": False}.get(text.strip().lower(), text)
        values[name.strip().replace("-", "_")] = value
    return values


def match_filter(
    game: str,
    statuses: list[str] | None,
    since: str | None,
    until: str | None,
    labels: list[str] | None,
    player: str,
    tournament: str,
    waiting_for: str = "",
    ended_since: str | None = None,
    ended_before: str | None = None,
) -> v1.MatchFilter:
    return v1.MatchFilter(
        game_id=game,
        statuses=map(_status, statuses or ()),
        start_time=moment("--since", since),
        end_time=moment("--until", until),
        labels=pairs("--label", labels),
        player_id=player,
        tournament_id=tournament,
        waiting_for_player_id=waiting_for,
        ended_since=moment("--ended-since", ended_since),
        ended_before=moment("--ended-before", ended_before),
    )


def _status(word: str) -> v1.MatchStatus.ValueType:
    known = {name.split("_")[-1].lower(): value for name, value in v1.MatchStatus.items() if value}
    if word.lower() not in known:
        raise WrongUse(f"--status takes one of {', '.join(known)}, not {word!r}")
    return v1.MatchStatus.ValueType(known[word.lower()])


def moment(flag: str, text: str | None) -> Timestamp | None:
    """With no zone it is local time, which is also how times are shown."""
    if text is None:
        return None
    try:
        stamp = Timestamp()
        stamp.FromDatetime(datetime.fromisoformat(text).astimezone())
        return stamp
    except (ValueError, OverflowError):
        raise WrongUse(
            f"{flag} takes a date like 2026-12-25 or 2026-12-25T18:30, not {text!r}"
        ) from None
