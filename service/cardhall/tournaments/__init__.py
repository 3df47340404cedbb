"""Tournaments between bots.

    from cardhall.tournaments import run_plan

    result = run_plan("league.toml")

Like a match, a tournament is a log, of which memory is a cache. `state` reads that log,
`scheduling` decides what to add to it, `runtime` commits those decisions, and `api` serves them.
`workers` plays matches among Python bots, `statistics` and `reports` give the result, and `runner`
takes a plan from `files` through all of it.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cardhall.processes import Endpoint
    from cardhall.tournaments.errors import BadPlan, TournamentError
    from cardhall.tournaments.runner.host import Host
    from cardhall.tournaments.runner.observer import Observer
    from cardhall.tournaments.runner.plan_run import run_plan

__all__ = ["BadPlan", "Endpoint", "Host", "Observer", "TournamentError", "run_plan"]


def __getattr__(name: str) -> object:
    # On first use, since every server and worker imports this package and needs none of these.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("cardhall.tournaments.runner.plan_run"), name)
