"""cardhall simulate"""

import multiprocessing
import secrets
import time
from typing import Annotated

import typer

from cardhall.cli import flags
from cardhall.cli.terminal.output import print_json
from cardhall.engine import get_game
from cardhall.engine.chance.secret import seed_from_text
from cardhall.engine.registry import loaded_sources
from cardhall.engine.simulation import Tally, simulate
from cardhall.workers.jobs import start_worker


def command(
    game_id: flags.GameId,
    players: Annotated[
        int | None, typer.Option(help="How many seats. Unset means the fewest.")
    ] = None,
    games: Annotated[int, typer.Option(min=1, help="How many games.")] = 1000,
    seed: flags.Seed = None,
    option: flags.GameOptions = None,
    jobs: Annotated[int, typer.Option(min=1, max=256, help="How many processes.")] = 1,
    json: flags.Json = False,
) -> None:
    game, options = get_game(game_id), flags.option_values(option)
    game.resolve_options(options)
    players = game.min_seats if players is None else players
    game.check_seats(players)
    root = secrets.token_bytes(32) if seed is None else seed_from_text(seed)
    shares = [
        (game_id, players, options, root, range(job, games, jobs))
        for job in range(min(jobs, games))
    ]

    began, total = time.perf_counter(), Tally()
    if jobs == 1:
        total = _play_share(*shares[0])
    else:
        spawn = multiprocessing.get_context("spawn")
        with spawn.Pool(len(shares), start_worker, (loaded_sources(),)) as pool:
            for tally in pool.starmap(_play_share, shares):
                total.add(tally)
    figures = {
        "games": total.games,
        "mean_moves": total.moves / games,
        "mean_rounds": total.rounds / games,
        "mean_score": total.points / games / players,
        "moves_per_second": total.moves / (time.perf_counter() - began),
    }
    if json:
        print_json(figures)
        return
    print(f"{games:,} random games of {game.title} for {players}")
    print("A game: {mean_moves:.1f} moves, {mean_rounds:.2f} rounds".format(**figures))
    print("Mean score: {mean_score:.2f}\nSpeed: {moves_per_second:,.0f} moves/s".format(**figures))


def _play_share(
    game_id: str, players: int, options: dict[str, object], seed: bytes, numbers: range
) -> Tally:
    game = get_game(game_id)
    return simulate(game, players, game.resolve_options(options), seed, numbers)
