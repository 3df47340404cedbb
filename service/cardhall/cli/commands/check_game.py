"""cardhall check-game"""

import asyncio
import sys
from pathlib import Path
from traceback import print_exception
from typing import Annotated

import typer

from cardhall.cli import flags
from cardhall.cli.failures import Failure
from cardhall.engine import get_game
from cardhall.service.runtime.offered_games import edit_found_in
from cardhall.service.store import open_store
from cardhall.testing import GameCheckFailed, check_game


def command(
    game_id: flags.GameId,
    games: Annotated[
        int | None, typer.Option(min=1, help="Unset means 100, or 4,000 moves.")
    ] = None,
    seed: Annotated[str, typer.Option(metavar="TEXT", help="The first game's seed.")] = "0",
    db: Annotated[
        str,
        typer.Option(metavar="PATH|URL", help="A database whose latest matches must still replay."),
    ] = flags.DEFAULT_DB,
) -> None:
    if (db != flags.DEFAULT_DB or Path(db).exists()) and (edit := asyncio.run(_edit(game_id, db))):
        raise Failure(f'{game_id} fails the check "logs replay": {edit}')
    try:
        moves = check_game(game_id, games, seed, report=print)
    except GameCheckFailed as failure:
        if failure.__cause__:
            print_exception(failure.__cause__, file=sys.stdout)
        print(failure)
        raise Failure(f"to play it again, add --seed {failure.seed} --games 1") from None
    print(f"{game_id} passes every check, over {moves:,} moves of random play.")


async def _edit(game_id: str, db: str) -> str:
    store = await open_store(db, serving=False)
    try:
        return await edit_found_in(store, get_game(game_id))
    finally:
        await store.close()
