"""cardhall check-game"""

import sys
from traceback import print_exception
from typing import Annotated

import typer

from cardhall.cli import flags
from cardhall.cli.failures import Failure
from cardhall.testing import GameCheckFailed, check_game


def command(
    game_id: flags.GameId,
    games: Annotated[
        int | None, typer.Option(min=1, help="Unset means 100, or 4,000 moves.")
    ] = None,
    seed: Annotated[str, typer.Option(metavar="TEXT", help="The first game's seed.")] = "0",
) -> None:
    try:
        moves = check_game(game_id, games, seed)
    except GameCheckFailed as failure:
        if failure.__cause__:
            print_exception(failure.__cause__, file=sys.stdout)
        print(failure)
        raise Failure(f"to play it again, add --seed {failure.seed} --games 1") from None
    print(f"{game_id} passes every check, over {moves:,} moves of random play.")
