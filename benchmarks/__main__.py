"""`make bench`: Cardhall and each peer back to back, as the Markdown rows of docs/performance.md.

Name groups to run only those, or one bot of the first, as in `contest:go`.
"""

import os
import platform
import sys
import tempfile
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from statistics import median

import uvloop

from benchmarks import bots, browsers, commands, contest, engine, logs, same_game, server, updates
from cardhall.engine import COMPILED

RUNS = 3
Pairs = dict[str, tuple[float, float]]  # For each row, our figure and the one it is held against.

# By the start of a row's name: its unit, and what ours over theirs should be.
TARGETS = {
    **dict(contest.targets()),
    "playouts": ("a second", ""),
    "matches": ("a second", ""),
    "decisions": ("a second", ""),
    "simulate on every core": ("games/s", ""),
    "tournament": ("matches/s", ""),
    "random deals": ("a second", "≥ 0.75"),
    "a clone": ("µs", "≤ 4"),
    "server CPU": ("µs", "≤ 2"),
    "bytes": ("bytes", "≤ 1"),
    "simulate": ("moves/s", "≥ 1"),
    "loop": ("moves/s", "≥ 2"),
    "clone": ("µs", "≤ 1"),
    "step": ("steps/s", "≥ 2"),
    "logs: verify": ("s", "≤ 3"),
    "logs: matches-csv": ("s", "≤ 0.3"),
    "logs: decisions-parquet": ("s", ""),
    "logs": ("s", "≤ 4"),
    "every core against one": ("s", ""),
    "verify": ("s", "≤ 2"),
    "--help": ("ms", "≤ 3"),
    "CPU a move, shared": ("µs", "≤ 0.125"),
    "CPU a move, seat": ("µs", "≤ 0.6"),
    "CPU a move, unary": ("µs", "≤ 1.25"),
    "CPU a move, socket": ("µs", "≤ 0.5"),
    "CPU a move, connect": ("µs", "≤ 1.4"),
    "CPU for each spectator": ("µs", "≤ 0.4"),
    "memory a live match with two sockets": ("KB", "≤ 0.5"),
    "latency": ("ms", "≤ 1"),
    "memory": ("KB", "≤ 0.2"),
    "bare gRPC and fsync": ("ms", ""),
    "updates": ("a move", ""),
    "p99": ("ms", "≤ 1"),
    "": ("µs", ""),
}


async def engine_rows() -> Pairs:
    return engine.measure()


async def update_rows() -> Pairs:
    return updates.measure()


async def bot_rows() -> Pairs:
    return bots.measure()


async def server_rows() -> Pairs:
    echo, peer = await server.echo_costs(), server.boardgame_io("moves", 100, 100)
    rows = {}
    for style in server.GRPC_STYLES:
        ours = await server.cost_of_moves(style)
        rows[f"CPU a move, {style}"] = ours["cpu"], peer["server_cpu_us_per_move"]
        floor = ours["calls"] * echo["call"] + ours["messages"] * echo["message"]
        rows[f"bare gRPC against ours, {style}"] = floor, ours["cpu"]
    p50, fsync = (await server.lone_match())["p50"], server.fsync_milliseconds()
    rows["latency, p50"] = p50, server.boardgame_io("moves", 1, 10)["p50_ms"] + fsync
    rows["bare gRPC and fsync against our p50"] = echo["p50"] + fsync, p50
    return rows


async def scale_rows() -> Pairs:
    sizes = (100, 1000, 10_000)
    few, some, many = [await server.cost_of_moves("shared", size, moves=30) for size in sizes]
    peer = server.boardgame_io("rss", 100, 1000)
    long = await server.early_and_late()
    crowd = [await server.cost_of_moves("seat", 1, spectators=count) for count in (0, 100, 1000)]
    beside_bots = await server.lone_match(thinkers=8)
    return {
        "memory a live match": (many["kilobytes"], peer["rss_kb_per_match"]),
        "1,000 live matches against 100": (some["cpu"], few["cpu"]),
        "10,000 live matches against 100": (many["cpu"], few["cpu"]),
        "last 500 moves of 10,000 against the first": (long["last"], long["first"]),
        "100 spectators against none": (crowd[1]["cpu"], crowd[0]["cpu"]),
        "1,000 spectators against none": (crowd[2]["cpu"], crowd[0]["cpu"]),
        "updates sent to 1,000 spectators, against one each": (crowd[2]["messages"] - 3, 1000),
        "p99 beside search bots, against 50 ms": (beside_bots["p99"], 50),
    }


async def command_rows(folder: Path) -> Pairs:
    export = folder / "export.jsonl"
    if not export.exists():
        await commands.export_1000(export)
    return {
        "verify 1,000 matches": commands.verifying(export),
        "--help": commands.starting(),
        "simulate on every core, against one": commands.simulating_on_every_core(),
        "tournament on every core, against one": commands.tournament_on_every_core(folder),
    }


async def log_rows(folder: Path) -> Pairs:
    return logs.costs(folder) | logs.on_every_core(folder)


async def report(measure: Callable[[], Awaitable[Pairs]]) -> None:
    runs = [await measure() for _ in range(RUNS)]
    for name in runs[0]:
        unit, target = next(facts for start, facts in TARGETS.items() if name.startswith(start))
        ours, theirs = (median(each[name][side] for each in runs) for side in (0, 1))
        ratio = median(each[name][0] / each[name][1] for each in runs)
        if target:
            sign, bound = target.split()
            met = ratio >= float(bound) if sign == "≥" else ratio <= float(bound)
            target += ", met" if met else ", missed"
        print(
            f"| {name} | {_figure(ours)} {unit} | {_figure(theirs)} | {ratio:.3g} | {target} |",
            flush=True,
        )


def _figure(value: float) -> str:
    return f"{float(f'{value:.3g}'):,.0f}" if value >= 100 else f"{value:.3g}"


async def main(wanted: list[str]) -> None:
    cores = os.cpu_count() or 1
    if cores < 2 or sys.platform != "linux":
        sys.exit("The benchmarks need Linux and two cores: one for a server, one for its clients.")
    os.sched_setaffinity(0, range(1, cores))
    build = "compiled" if COMPILED else "pure Python"
    print(f"Python {platform.python_version()}, {build} engine, {cores} cores, medians of {RUNS}\n")
    print("| Row | Cardhall | Against | Ratio | Target |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        groups: dict[str, Callable[[], Awaitable[Pairs]]] = {
            "contest": contest.measure,
            "engine": engine_rows,
            "same-game": same_game.measure,
            "updates": update_rows,
            "bots": bot_rows,
            "commands": partial(command_rows, Path(scratch)),
            "logs": partial(log_rows, Path(scratch)),
            "server": server_rows,
            "scale": scale_rows,
            "browsers": browsers.move_rows,
            "crowds": browsers.crowd_rows,
        }
        known = groups | {f"contest:{bot}": partial(contest.measure, [bot]) for bot in contest.ROWS}
        for name in wanted or groups:
            if name not in known:
                sys.exit(f"There is no group {name!r}; the groups are {', '.join(known)}.")
            await report(known[name])


if __name__ == "__main__":
    uvloop.run(main(sys.argv[1:]))  # One loop throughout, since gRPC keeps hold of its first.
