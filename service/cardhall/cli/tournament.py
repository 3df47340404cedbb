"""cardhall tournament"""

from pathlib import Path
from typing import Annotated, Any

import typer

from cardhall.arena.files.plan import FORMATS, Plan, read_plan, read_toml
from cardhall.arena.files.text import BadFile
from cardhall.cli import _flags
from cardhall.cli._failures import WrongUse
from cardhall.cli._output import note
from cardhall.cli._outside_bot import Venue
from cardhall.cli._tournament.actions import Actions
from cardhall.cli._tournament.desk import Desk
from cardhall.cli._tournament.following import follow
from cardhall.cli._tournament.own_matches import show_own_matches
from cardhall.cli._tournament.results import Outputs
from cardhall.cli._tournament.running import Host, run
from cardhall.service.store import is_url


def _value(metavar: str, help: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=help, show_default=False)


def _switch(name: str, help: str) -> Any:
    return typer.Option(name, help=help)


def command(
    file: Annotated[
        Path | None, typer.Argument(metavar="[FILE.toml]", help="A plan, which flags override.")
    ] = None,
    game: Annotated[str | None, _value("GAME", "An id from `cardhall games`.", "--game")] = None,
    bots: Annotated[str | None, _value("A,B,...", "Built-in bots, or MODULE:FUNCTION.")] = None,
    commands: Annotated[
        list[str] | None, _value("NAME=COMMAND", "An outside bot to start.", "--command")
    ] = None,
    roster: Annotated[Path | None, _value("FILE.csv", "Entrants who connect to --server.")] = None,
    name_column: Annotated[str | None, _value("HEADING", "The roster's column of names.")] = None,
    players: Annotated[int | None, _value("N", "Seats at each table.")] = None,
    deals: Annotated[int | None, _value("N", "Deals for each table. [default: 100]")] = None,
    format: Annotated[str | None, _value("NAME", f"One of {', '.join(FORMATS)}.")] = None,
    rounds: Annotated[int | None, _value("N", "Rounds of a Swiss. [default: 5]")] = None,
    sprt: Annotated[
        str | None, _value("ELO0,ELO1", "Test the first bot's lead over the second.")
    ] = None,
    duplicate: Annotated[
        bool | None, typer.Option(help="Replay each deal with the seats rotated.")
    ] = None,
    seed: _flags.Seed = None,
    option: _flags.GameOptions = None,
    concurrency: Annotated[int | None, _value("N", "The most matches at once.")] = None,
    report: Annotated[list[Path] | None, _value("FILE", "Save as .html, .csv or .json.")] = None,
    logs: Annotated[Path | None, _value("FILE", "Save the matches' logs.")] = None,
    db: Annotated[str | None, _value("PATH|URL", "Keep the tournament in this database.")] = None,
    folder: Annotated[
        Path | None, _value("PATH", "For tokens, reports and bots' output. [default: tournaments]")
    ] = None,
    fresh: Annotated[bool, _switch("--fresh", "Begin anew, rather than resume.")] = False,
    server: Annotated[str | None, _value("ADDR", "Without it, a server is started.")] = None,
    ray: Annotated[str | None, _value("ADDRESS", "Play the matches on this Ray cluster.")] = None,
    start: Annotated[bool, _switch("--start", "Do not wait for everybody to connect.")] = False,
    pause: Annotated[bool, _switch("--pause", "Stop dealing.")] = False,
    resume: Annotated[bool, _switch("--resume", "Deal again after --pause.")] = False,
    replay_forfeits: Annotated[
        bool, _switch("--replay-forfeits", "Play forfeited deals again, with new cards.")
    ] = False,
    cancel: Annotated[bool, _switch("--cancel", "End the tournament for good.")] = False,
    disqualify: Annotated[str | None, _value("NAME", "Score an entrant last everywhere.")] = None,
    reissue: Annotated[str | None, _value("NAME", "Replace an entrant's token.")] = None,
    token: Annotated[
        str | None, _value("TOKEN", "With no plan: an entrant's, or the owner's.", "--token")
    ] = None,
    tournament_id: Annotated[
        str | None, _value("ID", "With no plan: the tournament to follow.", "--id")
    ] = None,
    key: _flags.Key = None,
    tls: _flags.Tls = False,
    tls_ca: _flags.TlsCa = None,
    json: _flags.Json = False,
) -> None:
    """Find out which bot is really better.

    Try: cardhall tournament --game GAME --bots random,greedy,search --deals 200

    The same command resumes a tournament that was stopped. An entrant's --token shows its own
    matches and faults.
    """
    outputs = Outputs(json, report or [], logs)
    outputs.check()
    actions = Actions(start, pause, resume, cancel, replay_forfeits, disqualify, reissue)
    if pause + resume + cancel > 1:
        raise WrongUse("give only one of --pause, --resume and --cancel")
    if file is None and game is None and (token or tournament_id):
        with _flags.connect(server or _flags.DEFAULT_SERVER, key, tls, tls_ca) as client:
            return _visit(
                Desk(client, tournament_id or "", token and token.strip()), actions, outputs
            )
    if file is None and game is None:
        raise WrongUse("give a TOML file, or --game and --bots; see cardhall tournament --help")
    if server and db:
        raise WrongUse("give --server or --db, not both: a server has its own database")
    if server and ray is not None:
        raise WrongUse("give --server or --ray, not both: a server plays its own matches")
    if not server and (pause or resume or reissue):
        raise WrongUse("that needs --server; on your own, Ctrl-C and the same command will do")

    flags = {
        "game": game,
        "bots": _bots(bots, commands),
        "roster": roster and str(roster.absolute()),
        "name_column": name_column,
        "players": players,
        "deals": deals,
        "format": format,
        "rounds": rounds,
        "sprt": _hypotheses(sprt),
        "duplicate": duplicate,
        "seed": seed,
        "options": _flags.option_values(option) or None,
        "concurrency": concurrency,
    }
    host = Host(Venue(server, tls, tls_ca) if server else None, key, db, ray)
    beside = Path(db).parent if db and not is_url(db) else Path()
    root = folder or beside / "tournaments"
    if not beside.is_dir():
        raise WrongUse(f"cannot use the database {db}: there is no folder {beside}")
    try:
        return run(_plan(file, flags), host, root, fresh, actions, outputs)
    except BadFile as error:
        raise WrongUse(str(error)) from None


def _visit(desk: Desk, actions: Actions, outputs: Outputs) -> None:
    actions.carry_out(desk)
    if desk.token and desk.token.startswith("entrant."):
        show_own_matches(desk, outputs)
    elif not actions.then_leave:
        outputs.deliver(desk, follow(desk))


def _plan(file: Path | None, flags: dict[str, Any]) -> Plan:
    values = read_toml(file, note) if file else {}
    for key, value in flags.items():
        if isinstance(value, dict) and isinstance(values.get(key), dict):
            values[key] |= value
        elif value is not None:
            values[key] = value
    try:
        return read_plan(values, file.parent if file else Path())
    except BadFile as error:
        raise BadFile(f"{file}: {error}" if file else error) from None


def _bots(built_in: str | None, commands: list[str] | None) -> list[object] | None:
    """Commands come first, so that one is the challenger of a gauntlet or an SPRT."""
    listed: list[object] = []
    for given in commands or ():
        [(name, line)] = _flags.pairs("--command", [given]).items()
        listed.append({"name": name, "command": line})
    return [*listed, *filter(str.strip, (built_in or "").split(","))] or None


def _hypotheses(text: str | None) -> dict[str, float] | None:
    if text is None:
        return None
    try:
        return dict(zip(("elo0", "elo1"), map(float, text.split(",")), strict=True))
    except ValueError:
        raise WrongUse(f"--sprt takes two Elo differences, such as 0,20, not {text!r}") from None
