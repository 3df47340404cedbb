"""Prints Cardhall's side of one group of rows as JSON, each as a cost, so that lower is better.

release.py runs it in today's checkout and in the release's, so it uses only what both have.
"""

import json
import sys
from pathlib import Path

import uvloop

from benchmarks import commands, engine, server

Costs = dict[str, float]


async def engine_costs(scratch: Path) -> Costs:
    """Microseconds a move, a clone or a step."""
    rows = engine.measure().items()
    return {name: ours if name.startswith("clone") else 1e6 / ours for name, (ours, _) in rows}


async def command_costs(scratch: Path) -> Costs:
    """Seconds."""
    export = scratch / "export.jsonl"
    if not export.exists():
        await commands.export_1000(export)
    return {
        "verify 1,000 matches": commands.cpu_seconds_of(commands.CARDHALL, "verify", export),
        "--help": commands.starting()[0] / 1000,
        "simulate 30,000 games": 30_000 / commands.simulating_on_every_core()[0],
        "tournament of 1,000 matches": 1000 / commands.tournament_on_every_core(scratch)[0],
    }


async def server_costs(scratch: Path) -> Costs:
    """Microseconds."""
    costs = {
        f"CPU a move, {style}": (await server.cost_of_moves(style))["cpu"]
        for style in ("shared", "seat", "unary")
    }
    return {**costs, "latency, p50": 1000 * (await server.lone_match())["p50"]}


async def scale_costs(scratch: Path) -> Costs:
    """Microseconds, or kilobytes."""
    many = await server.cost_of_moves("shared", 10_000, moves=30)
    crowd = await server.cost_of_moves("seat", 1, spectators=1000)
    return {
        "memory a live match": many["kilobytes"],
        "CPU a move, 10,000 live matches": many["cpu"],
        "CPU a move, last 500 of 10,000": (await server.early_and_late())["last"],
        "CPU a move, 1,000 spectators": crowd["cpu"],
        "p99 beside search bots": 1000 * (await server.lone_match(thinkers=8))["p99"],
    }


if __name__ == "__main__":
    groups = {
        "engine": engine_costs,
        "commands": command_costs,
        "server": server_costs,
        "scale": scale_costs,
    }
    print(json.dumps(uvloop.run(groups[sys.argv[1]](Path(sys.argv[2])))))
