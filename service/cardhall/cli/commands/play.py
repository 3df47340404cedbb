"""cardhall play"""

import secrets
import sys
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from cardhall import v1
from cardhall.bots import UnknownBot, get_bot
from cardhall.bots.names import stand_in_for
from cardhall.bots.remote import RemoteBots
from cardhall.cli import flags
from cardhall.cli.commands.join import ForcedMoves, Name, come_back_later, report
from cardhall.cli.failures import Failure, WrongUse
from cardhall.cli.local_admin import local_admin
from cardhall.cli.own_server import own_server
from cardhall.cli.terminal.output import check_writable, note, writing
from cardhall.cli.terminal.person import Left, Person
from cardhall.client import Client
from cardhall.engine import Chance, Game, get_game
from cardhall.engine.chance.secret import seed_from_text
from cardhall.match.log import log_lines
from cardhall.match.milliseconds import SECOND, duration
from cardhall.processes import Endpoint, bridge_command, check_command
from cardhall.processes.seats import seated_commands

_PLAYERS = ("me", "command")
# On a server of its own, a match keeps nobody else waiting.
_NO_HURRY = v1.Timing(reaction_limit=duration(600 * SECOND))


def command(
    game_id: flags.GameId,
    program: Annotated[
        list[str] | None,
        typer.Argument(metavar="[-- COMMAND...]", help="The bot of each command or bridge seat."),
    ] = None,
    seats: Annotated[
        str | None,
        typer.Option(
            metavar="A,B,...",
            help="For each seat: me, a bot's name, command, bridge or open. [default: me,greedy]",
        ),
    ] = None,
    server: Annotated[
        str | None,
        typer.Option(metavar="ADDR", help="Without it, a server is started for the match."),
    ] = None,
    seed: flags.Seed = None,
    option: flags.GameOptions = None,
    log: Annotated[Path | None, typer.Option(metavar="FILE", help="Save the log here.")] = None,
    name: Name = "",
    forced_moves: ForcedMoves = False,
    label: flags.Labels = None,
    private: Annotated[
        bool, typer.Option("--private", help="Only the invited can see it.")
    ] = False,
    play_on: Annotated[
        bool, typer.Option("--play-on", help="When the others forfeit, play on against bots.")
    ] = False,
    open_cards: flags.OpenCards = False,
    key: flags.Key = None,
    db: flags.ServersDb = flags.DEFAULT_DB,
    tls: flags.Tls = False,
    tls_ca: flags.TlsCa = None,
    json: flags.Json = False,
) -> None:
    game = get_game(game_id)
    options = asdict(game.resolve_options(flags.option_values(option)))
    if seats is None:
        others = [stand_in_for(game)] * (game.min_seats - 1)
        seats = ",".join(["command" if program else "me", *others])
    plan = _read_seats(seats, game, hosted=server is not None)
    program = _command_for(plan, program)
    plan = ["command" if word == "bridge" else word for word in plan]
    game.check_seats(len(plan))
    if log is not None:
        check_writable(log)
    # With people at the table the server runs the bots, so the match survives this process.
    me = v1.Player(name=name, forced_moves=forced_moves)
    outsiders = {"me": me, "command": v1.Player(name="command"), "open": None}
    people = not outsiders.keys().isdisjoint(plan)
    occupants = [outsiders.get(it, it if people else v1.Player(name=it)) for it in plan]

    with ExitStack() as stack:
        if server:
            client = stack.enter_context(flags.connect(server, key, tls, tls_ca))
        else:
            own = stack.enter_context(own_server())
            client = stack.enter_context(Client(own.address, api_key=own.local_key))
        address, log_reader = server or client.address, client
        if log and server and not (key or open_cards or game.opens_cards):
            if (admin := local_admin(server, tls, tls_ca, db)) is None:
                raise WrongUse(
                    f"a log of {game.id} shows cards that stay hidden after the end, so --log "
                    "needs --open-cards, a --key, or a local server's --db"
                )
            log_reader = stack.enter_context(admin)
        labels = flags.pairs("--label", label)
        match = client.create_match(
            game.id,
            occupants,
            options=options,
            private=private,
            labels=labels,
            seed=seed,
            timing=None if server else _NO_HURRY,
            table_rules=v1.TableRules(play_on=play_on, open_cards=open_cards),
        )
        note(f"Match {match.match_id}")
        if "open" in plan:
            note(f"To take an open seat: cardhall join {match.invitation_code} --server {address}")
        mine, theirs = ([it for it in match.seats if plan[it.seat] == who] for who in _PLAYERS)
        endpoint = Endpoint(address, tls, tls_ca) if server else Endpoint(address)
        try:
            with seated_commands(client, program, endpoint, theirs) as failures:
                _play(client, match, plan, mine, seed, json)
        except Left:
            if server:
                raise come_back_later(mine, server) from None
            abort = v1.AbortMatchRequest(match_id=match.match_id)
            client.call(client.matches.AbortMatch, abort, match.owner_token)
            _save(client, match, log)
            raise Failure("you left before the end, so the match was aborted") from None
        _save(log_reader, match, log)
        report(client.get_match(match), mine, json)
        if failures:
            raise Failure(failures[0])


def _read_seats(seats: str, game: Game, hosted: bool) -> list[str]:
    plan = [word.strip().lower() for word in seats.split(",")]
    for word in plan:
        if word == "open" and not hosted:
            raise WrongUse("an open seat needs --server, so that somebody else can reach it")
        if word not in (*_PLAYERS, "bridge", "open"):
            try:
                get_bot(word, game)
            except UnknownBot as error:
                raise WrongUse(f"--seats takes me, open or a bot for each seat: {error}") from None
    return plan


def _command_for(plan: list[str], program: list[str] | None) -> list[str]:
    if bool(program) != ("command" in plan or "bridge" in plan):
        raise WrongUse("a command seat and a command go together: --seats command,greedy -- ./bot")
    if "command" in plan and "bridge" in plan:
        raise WrongUse("there is one command, so --seats takes command or bridge but not both")
    if not program:
        return []
    check_command(program)
    return bridge_command(program) if "bridge" in plan else program


def _play(
    client: Client,
    match: v1.NewMatch,
    plan: list[str],
    mine: list[v1.SeatAccess],
    seed: str | None,
    json: bool,
) -> None:
    if mine:
        Person(client, mine, sys.stderr if json else sys.stdout).play()
    elif "open" in plan or "command" in plan:
        for _ in client.watch(match, after=None):
            pass
    else:
        chance = Chance(secrets.token_bytes(32) if seed is None else seed_from_text(seed))
        client.play_many(
            RemoteBots(client.get_match(match), dict(enumerate(plan)), chance), match.seats
        )


def _save(client: Client, match: v1.NewMatch, path: Path | None) -> None:
    if path is not None:
        with writing(path) as file:
            file.writelines(log_lines(client.get_log(match)))
