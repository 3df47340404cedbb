"""cardhall tournament"""

from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

import typer
from google.protobuf.timestamp_pb2 import Timestamp

from cardhall import v1
from cardhall.cli import flags
from cardhall.cli.failures import Failure, WrongUse
from cardhall.cli.terminal.entrant_matches import show_own_matches
from cardhall.cli.terminal.output import note, print_json
from cardhall.cli.terminal.tournament_progress import Progress
from cardhall.cli.terminal.tournament_results import Outputs
from cardhall.processes import Endpoint
from cardhall.service.store import is_url
from cardhall.tournaments.errors import BadPlan
from cardhall.tournaments.files.plan import FORMATS, Plan, read_plan, read_toml
from cardhall.tournaments.reports.saving import save_reports
from cardhall.tournaments.runner.actions import Actions
from cardhall.tournaments.runner.following import follow
from cardhall.tournaments.runner.handle import TournamentHandle
from cardhall.tournaments.runner.host import Host
from cardhall.tournaments.runner.plan_run import open_plan


def _value(metavar: str, help: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=help, show_default=False)


def _switch(name: str, help: str) -> Any:
    return typer.Option(name, help=help)


def command(
    arguments: Annotated[
        list[str] | None,
        typer.Argument(metavar="[FILE.toml]", help="A plan, which flags override."),
    ] = None,
    game: Annotated[str | None, _value("GAME", "An id from `cardhall games`.", "--game")] = None,
    bots: Annotated[str | None, _value("A,B,...", "Built-in bots, or MODULE:FUNCTION.")] = None,
    commands: Annotated[
        list[str] | None, _value("NAME=COMMAND", "An outside bot to start.", "--command")
    ] = None,
    bridges: Annotated[
        list[str] | None,
        _value("NAME=COMMAND", "A program that reads lines, to start.", "--bridge"),
    ] = None,
    submissions: Annotated[
        Path | None, _value("FOLDER", "Handed-in folders and zips, to run in a sandbox.")
    ] = None,
    roster: Annotated[Path | None, _value("FILE.csv", "Entrants who connect to --server.")] = None,
    name_column: Annotated[str | None, _value("HEADING", "The roster's column of names.")] = None,
    players: Annotated[int | None, _value("N", "Seats at each table.")] = None,
    deals: Annotated[int | None, _value("N", "Deals for each table. [default: 100]")] = None,
    format: Annotated[str | None, _value("NAME", f"One of {', '.join(FORMATS)}.")] = None,
    rounds: Annotated[int | None, _value("N", "Rounds of a Swiss. [default: 5]")] = None,
    sprt: Annotated[
        str | None, _value("H0,H1", "Test the first bot's lead over the second, in Elo or points.")
    ] = None,
    adjusted: Annotated[bool, _switch("--adjusted", "Run the SPRT on scores less luck.")] = False,
    luck: Annotated[bool | None, typer.Option(help="Also rate with the luck taken out.")] = None,
    duplicate: Annotated[
        bool | None, typer.Option(help="Replay each deal with the seats rotated.")
    ] = None,
    matches_per_minute: Annotated[int | None, _value("N", "A ladder's rate. [default: 60]")] = None,
    anchor: Annotated[str | None, _value("BOT", "The built-in bot that a ladder rates 0.")] = None,
    move_seconds: Annotated[
        float | None, _value("S", "An outside bot's time for each move. [default: 10]")
    ] = None,
    bank_seconds: Annotated[float | None, _value("S", "Its extra time for a whole match.")] = None,
    show_up_seconds: Annotated[
        float | None, _value("S", "How long an entrant may be absent. [default: 60]")
    ] = None,
    max_timeouts: Annotated[
        int | None, _value("N", "Timeouts that forfeit a match. [default: 3]")
    ] = None,
    play_on: Annotated[
        bool, _switch("--play-on", "Play a match to its end even if all but one have forfeited.")
    ] = False,
    open_cards: flags.OpenCards = False,
    # These two change no match, but a tournament begun with them finds its folder by them.
    end_when_one_remains: Annotated[
        bool, typer.Option("--end-when-one-remains", hidden=True)
    ] = False,
    play_out_at_once: Annotated[bool, typer.Option("--play-out-at-once", hidden=True)] = False,
    seed: flags.Seed = None,
    option: flags.GameOptions = None,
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
        bool,
        _switch(
            "--replay-forfeits",
            "Play what was missed by absence or disqualification. Entrants' names may follow.",
        ),
    ] = False,
    replay_outage: Annotated[
        str | None,
        _value(
            "FROM[,TO]", "Play all of that time again, won or lost. Entrants' names may follow."
        ),
    ] = None,
    cancel: Annotated[
        bool, _switch("--cancel", "End it for good, once the matches under way have.")
    ] = False,
    disqualify: Annotated[str | None, _value("NAME", "Score an entrant last everywhere.")] = None,
    reissue: Annotated[str | None, _value("NAME", "Replace an entrant's token.")] = None,
    add: Annotated[list[str] | None, _value("NAME", "Add an entrant, and print its token.")] = None,
    practice: Annotated[
        str | None, _value("A,B,...", "Deal an entrant's bot an unrated match against these.")
    ] = None,
    token: Annotated[
        str | None, _value("TOKEN", "With no plan: an entrant's, or the owner's.", "--token")
    ] = None,
    tournament_id: Annotated[
        str | None, _value("ID", "With no plan: the tournament to follow.", "--id")
    ] = None,
    key: flags.Key = None,
    tls: flags.Tls = False,
    tls_ca: flags.TlsCa = None,
    json: flags.Json = False,
) -> None:
    """Find out which bot is really better.

    Try: cardhall tournament --game GAME --bots random,greedy,search --deals 200

    The same command resumes a tournament that was stopped. An entrant's --token shows its own
    matches and faults.
    """
    outputs = Outputs(json, report or [], logs)
    outputs.check()
    outage = _outage(replay_outage)
    replay_forfeits |= bool(outage)
    file, forgiven = _file_and_names(arguments or [], replay_forfeits)
    actions = Actions(
        start,
        pause,
        resume,
        cancel,
        replay_forfeits,
        disqualify,
        reissue,
        forgiven,
        add or (),
        outage=outage,
    )
    if practice is not None and (file or game or not token):
        raise WrongUse("--practice needs an entrant's --token, and no plan")
    if pause + resume + cancel > 1:
        raise WrongUse("give only one of --pause, --resume and --cancel")
    if file is None and game is None and (token or tournament_id):
        with flags.connect(server or flags.DEFAULT_SERVER, key, tls, tls_ca) as client:
            handle = TournamentHandle(client, tournament_id or "", token and token.strip())
            if practice is not None:
                return _start_practice(handle, practice, outputs)
            actions = replace(actions, matches_per_minute=matches_per_minute)
            return _run_without_plan(handle, actions, outputs)
    if file is None and game is None:
        raise WrongUse("give a TOML file, or --game and --bots; see cardhall tournament --help")
    if server and db:
        raise WrongUse("give --server or --db, not both: a server has its own database")
    if server and ray is not None:
        raise WrongUse("give --server or --ray, not both: a server plays its own matches")
    if not server and (pause or resume or reissue or add):
        raise WrongUse("that needs --server; on your own, Ctrl-C and the same command will do")

    given = {
        "game": game,
        "bots": _bots(bots, commands, bridges),
        "roster": roster and str(roster.absolute()),
        "name_column": name_column,
        "submissions": submissions and str(submissions.absolute()),
        "players": players,
        "deals": deals,
        "format": format,
        "rounds": rounds,
        "sprt": _hypotheses(sprt) | ({"adjusted": True} if adjusted else {}) or None,
        "luck": luck,
        "duplicate": duplicate,
        "seed": seed,
        "options": flags.option_values(option) or None,
        "concurrency": concurrency,
        "ladder": _given(matches_per_minute=matches_per_minute, anchor=anchor),
        "clock": _given(
            move_seconds=move_seconds, bank_seconds=bank_seconds, show_up_seconds=show_up_seconds
        ),
        "faults": _given(max_timeouts=max_timeouts),
        "table_rules": _given(
            play_on=play_on or None,
            open_cards=open_cards or None,
            end_when_one_remains=end_when_one_remains or None,
            play_out_at_once=play_out_at_once or None,
        ),
    }
    host = Host(Endpoint(server, tls, tls_ca) if server else None, key, db, ray)
    beside = Path(db).parent if db and not is_url(db) else Path()
    root = folder or beside / "tournaments"
    if not beside.is_dir():
        raise WrongUse(f"cannot use the database {db}: there is no folder {beside}")
    return _run(_plan(file, given), host, root, fresh, actions, outputs)


def _file_and_names(arguments: list[str], takes_names: bool) -> tuple[Path | None, list[str]]:
    """A plan may stand before or after the names of --replay-forfeits."""
    if not takes_names:
        if len(arguments) > 1:
            raise WrongUse(f"give one plan, not both {arguments[0]} and {arguments[1]}")
        return Path(arguments[0]) if arguments else None, []
    plans = [it for it in arguments if it.lower().endswith(".toml") or Path(it).is_file()][:1]
    return Path(plans[0]) if plans else None, [it for it in arguments if it not in plans]


def _outage(text: str | None) -> list[Timestamp]:
    times = [] if text is None else text.split(",", 1)
    return list(filter(None, (flags.moment("--replay-outage", it.strip()) for it in times)))


def _given(**values: object) -> dict[str, object] | None:
    return {key: value for key, value in values.items() if value is not None} or None


def _start_practice(handle: TournamentHandle, bots: str, outputs: Outputs) -> None:
    names = [name.strip().lower() for name in bots.split(",")]
    match_id = handle.call("StartPracticeMatch", bots=names, on_stream=True).seats[0].match_id
    if outputs.json:
        print_json({"match_id": match_id})
    else:
        print(f"Practice match {match_id} is dealt to the bot that is connected with your token.")


def _run(
    plan: Plan, host: Host, root: Path, fresh: bool, actions: Actions, outputs: Outputs
) -> None:
    progress = Progress()
    try:
        with open_plan(plan, host, root, fresh, actions, progress) as run:
            if actions.then_leave:
                return outputs.confirm(run.handle, run.new_tokens)
            with progress:
                tournament = run.finish()
            outputs.deliver(run.handle, tournament)
            save_reports(tournament, run.folder.reports)
            note(f"\nReport: {run.folder.reports[0]}")
            _check_game(tournament)
    except KeyboardInterrupt:
        raise Failure(_how_to_resume(plan, host)) from None


def _how_to_resume(plan: Plan, host: Host) -> str:
    if not host.endpoint:
        return "stopped; the same command resumes the tournament"
    if plan.submissions or any(contestant.command for contestant in plan.contestants):
        now = datetime.now().astimezone().strftime("%Y-%m-%dT%H:%M:%S")
        return f"the tournament goes on without your bots; return with --replay-outage {now}"
    return "the tournament goes on; the same command returns to it"


def _run_without_plan(handle: TournamentHandle, actions: Actions, outputs: Outputs) -> None:
    progress = Progress()
    new_tokens = actions.carry_out(handle, progress.say)
    if handle.token and handle.token.startswith("entrant."):
        show_own_matches(handle, outputs)
    elif actions.then_leave:
        outputs.confirm(handle, new_tokens)
    else:
        tournament = handle.get()
        if tournament.closing or not tournament.settings.HasField("ladder"):  # That has no end.
            with progress:
                tournament = follow(handle, progress)
        outputs.deliver(handle, tournament)
        _check_game(tournament)


def _check_game(tournament: v1.Tournament) -> None:
    if tournament.game_failed:
        game = tournament.settings.game_id
        raise Failure(f"the game kept failing; to find out why, try: cardhall check-game {game}")


def _plan(file: Path | None, given: dict[str, Any]) -> Plan:
    values = read_toml(file, note) if file else {}
    for key, value in given.items():
        if isinstance(value, dict) and isinstance(values.get(key), dict):
            values[key] |= value
        elif value is not None:
            values[key] = value
    try:
        return read_plan(values, file.parent if file else Path())
    except BadPlan as error:
        raise BadPlan(f"{file}: {error}" if file else error) from None


def _bots(
    built_in: str | None, commands: list[str] | None, bridges: list[str] | None
) -> list[object] | None:
    """Commands come first, so that one is the challenger of a gauntlet or an SPRT."""
    listed: list[object] = []
    for key, values in (("command", commands), ("bridge", bridges)):
        for given in values or ():
            [(name, line)] = flags.pairs(f"--{key}", [given]).items()
            listed.append({"name": name, key: line})
    return [*listed, *filter(str.strip, (built_in or "").split(","))] or None


def _hypotheses(text: str | None) -> dict[str, float]:
    if text is None:
        return {}
    try:
        return dict(zip(("lead0", "lead1"), map(float, text.split(",")), strict=True))
    except ValueError:
        raise WrongUse(
            f"--sprt takes two leads, in Elo or the game's points, such as 0,20, not {text!r}"
        ) from None
