"""cardhall conformance"""

import asyncio
import os
from dataclasses import asdict
from typing import Annotated

import typer

from cardhall.cli import flags
from cardhall.cli.failures import WrongUse
from cardhall.cli.terminal.output import note, print_json
from cardhall.conformance import drill
from cardhall.conformance.checks import CHECKS, GAMES, Check, Verdict, run_check
from cardhall.conformance.scenarios import CheckSettings
from cardhall.engine import GAME_IDS, get_game, load_games
from cardhall.match.printable import printable
from cardhall.processes import check_command

_NAMES = [check.name for check in CHECKS]


def command(
    program: Annotated[
        list[str], typer.Argument(metavar="-- COMMAND...", help="What starts the bot.")
    ],
    only: Annotated[
        list[str] | None, typer.Option(metavar="CHECK", help=f"Any of {', '.join(_NAMES)}.")
    ] = None,
    game: Annotated[
        list[str] | None, typer.Option("--game", metavar="GAME", help="Only these games.")
    ] = None,
    patience: Annotated[
        float, typer.Option(min=1, max=3600, help="Seconds for the bot to start, move or recover.")
    ] = 30,
    move_limit: Annotated[
        float, typer.Option(min=0.1, max=3600, help="Seconds on the clock in late-move.")
    ] = 2,
    json: flags.Json = False,
) -> None:
    """Check that a bot copes with all that a server can do to it.

    The command is run once for each check, with CARDHALL_SERVER and CARDHALL_TOKEN set.
    """
    if os.name == "posix":  # Elsewhere a bad command fails as it is started.
        check_command(program)
    load_games(drill.__name__)
    games = [get_game(game_id).id for game_id in game or GAME_IDS]
    plan = []
    for check in _chosen(only):
        if check.game_id is None:
            plan += [(check, game_id) for game_id in (games if check is GAMES else games[:1])]
        elif only or not game or check.game_id in games:
            plan.append((check, check.game_id))
    verdicts = asyncio.run(_run(plan, CheckSettings(program, patience, move_limit), json))
    passed = sum(verdict.passed for verdict in verdicts)
    if json:
        print_json({"passed": passed == len(plan), "checks": list(map(asdict, verdicts))})
    else:
        print(f"\n{passed} of {len(plan)} checks passed.")
    if passed < len(plan):
        raise typer.Exit(1)


def _chosen(names: list[str] | None) -> list[Check]:
    for name in names or ():
        if name not in _NAMES:
            raise WrongUse(f"there is no check {name!r}; the checks are {', '.join(_NAMES)}")
    return [check for check in CHECKS if not names or check.name in names]


async def _run(plan: list[tuple[Check, str]], settings: CheckSettings, json: bool) -> list[Verdict]:
    verdicts = []
    for check, game_id in plan:
        verdicts.append(await run_check(check, game_id, settings))
        if json:
            note(_described(verdicts[-1]))
        else:
            print(_described(verdicts[-1]), flush=True)
    return verdicts


def _described(verdict: Verdict) -> str:
    title = f"{verdict.check}: {verdict.game}" if verdict.check == GAMES.name else verdict.check
    lines = [f"{'pass' if verdict.passed else 'FAIL'}  {title:<26} {verdict.reason}"]
    lines += [f"      | {line}" for line in verdict.output]
    return "\n".join(map(printable, lines))
