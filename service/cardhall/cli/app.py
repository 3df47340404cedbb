"""Finds the subcommand, runs it, and turns every failure into one line and an exit code."""

import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from keyword import iskeyword
from typing import Annotated, Any, Final

import typer

from cardhall.cli.failures import Failure, WrongUse, complain, explain

COMMANDS: Final = {
    "serve": "Start a server.",
    "games": "List the games and their options.",
    "play": "Play a match, or have bots play one.",
    "join": "Take a seat in a match, or return to one.",
    "simulate": "Play random games in process and report their averages.",
    "new-game": "Write a package with a small game, to change into your own.",
    "check-game": "Check that a game ends, replays and keeps its secrets.",
    "matches": "List a server's matches.",
    "feed": "Print or post what happens in an API key's matches.",
    "export": "Save matches that are over, as logs or as tables.",
    "import": "Verify logs and store them on a server.",
    "replay": "Show a logged match move by move.",
    "verify": "Check logs by playing them again from their seeds.",
    "review": "Find the mistakes in logged matches.",
    "tournament": "Find out which bot is really better.",
    "new-bot": "Write a starter bot, to hand in to a contest.",
    "rate": "Rate the players of some logs, as a tournament would.",
    "debug": "Hand a bot one position of a log again.",
    "conformance": "Check that a bot copes with all that a server can do to it.",
    "bridge": "Make a bot of a program that reads lines.",
    "protos": "Write out the protocol's .proto files.",
    "keys": "Make, list, rotate and revoke API keys.",
    "backup": "Copy a database while its server runs.",
    "check": "Look for damage in a database.",
    "recover": "Make a sound SQLite file from a damaged one, and say what was lost.",
    "migrate": "Copy a SQLite file into PostgreSQL, and verify the copy.",
    "delete": "Delete matches from a server for good.",
    "erase": "Erase a player's name and id from a server.",
}


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if arguments is None else arguments) or ["--help"]
    # gRPC's core would add lines of its own to ours.
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # Not every console has "♥".
    try:
        return _command_line(arguments[0]).main(arguments, "cardhall", standalone_mode=False) or 0
    except typer.Abort:
        return 1
    except Exception as error:
        failure = _as_failure(error)
        complain(str(failure))
        return 2 if isinstance(failure, WrongUse) else 1


def _as_failure(error: Any) -> Failure:
    if isinstance(error, typer.TyperException) and hasattr(error, "format_message"):
        return WrongUse(error.format_message())
    return explain(error)


def _command_line(wanted: str) -> Any:
    app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
    app.callback()(_root)
    for name, summary in COMMANDS.items():
        command: Any = _not_loaded
        if name == wanted:
            module = name.replace("-", "_") + "_" * iskeyword(name)
            command = import_module(f"cardhall.cli.commands.{module}").command
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name, help=summary)
        else:
            app.command(name, help=command.__doc__ or summary, short_help=summary)(command)
    root: Any = typer.main.get_command(app)
    for command in root.commands.values():
        _read_environment(command)
    return root


def _read_environment(command: Any) -> None:
    """Let CARDHALL_HTTP_PORT stand for --http-port, and so on."""
    for parameter in command.params:
        flags = [flag for flag in parameter.opts if flag.startswith("--")]
        if flags and flags[0] != "--help":
            parameter.envvar = "CARDHALL_" + flags[0][2:].upper().replace("-", "_")
            parameter.show_envvar = False
    for subcommand in getattr(command, "commands", {}).values():
        _read_environment(subcommand)


def _show_version(asked: bool) -> None:
    if asked:
        version = import_module("importlib.metadata").version("cardhall")
        engine = "compiled" if import_module("cardhall.engine").COMPILED else "pure-Python"
        print(f"cardhall {version} ({engine} engine)")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """An authoritative server for hidden-information card games.

    Any flag can also be a variable: CARDHALL_SERVER stands for --server.
    """


def _not_loaded() -> None:
    raise WrongUse("the command must come first")
