"""The checks, and running one."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Final

from cardhall.conformance import faults
from cardhall.conformance.check_server import CheckServer, Fault
from cardhall.conformance.drill import DRILL
from cardhall.conformance.scenarios import CheckSettings, Failed, Scenario
from cardhall.processes.output_file import last_lines

_MOST_TRIES: Final = 5


@dataclass(frozen=True)
class Check:
    name: str
    play: Callable[[Scenario], Awaitable[str]] = Scenario.match
    faults: Sequence[Fault] = ()
    unknown_fields: bool = False
    conjunction: str = "though"  # In the report, between what the bot did and the faults.
    game_id: str | None = None  # If it needs a game of its own.


GAMES: Final = Check("games")
CHECKS: Final = (
    GAMES,
    Check("many-matches", Scenario.concurrent_tournament),
    Check("dropped-stream", faults=[faults.CUT_STREAM, faults.ENDED_STREAM]),
    Check("lost-acknowledgement", faults=[faults.LOST_ACKNOWLEDGEMENT, faults.LOST_MOVE]),
    Check("refused-move", faults=[faults.REFUSED_MOVE]),
    Check("restart", faults=[faults.RESTART]),
    Check("tournament-restart", Scenario.tournament, [faults.RESTART]),
    Check("late-move", Scenario.timed_match, [faults.LATE_MOVE]),
    Check("shapes", faults=[faults.LATE_REACTION], game_id=DRILL.id),
    Check("unknown-fields", unknown_fields=True),
    Check("final-error", Scenario.match_until_refused, [faults.REPLACED_TOKEN], conjunction="once"),
)


@dataclass(frozen=True)
class Verdict:
    check: str
    game: str
    passed: bool
    reason: str
    output: list[str] = field(default_factory=list)  # The bot's last lines, if it failed.


async def run_check(check: Check, game_id: str, settings: CheckSettings) -> Verdict:
    for attempt in range(_MOST_TRIES):
        with TemporaryDirectory(prefix="cardhall-") as folder:
            if verdict := await _try(check, game_id, settings, f"try {attempt}", Path(folder)):
                return verdict
    reason = f"In {_MOST_TRIES} matches it made too few moves for this to be checked."
    return Verdict(check.name, game_id, False, reason)


async def _try(
    check: Check, game_id: str, settings: CheckSettings, seed: str, folder: Path
) -> Verdict | None:
    """None if play was over before every fault had been injected."""
    output = folder / "output.txt"
    async with CheckServer(folder / "cardhall.db", check.faults, check.unknown_fields) as server:
        game = next(game for game in await server.client.list_games() if game.id == game_id)
        try:
            achieved = await check.play(Scenario(server, settings, game, seed, output))
        except Failed as failure:
            opening = f"After {server.last_fault.what_happened}, it" if server.last_fault else "It"
            return Verdict(check.name, game_id, False, f"{opening} {failure}.", last_lines(output))
    if server.faults_left:
        return None
    troubles = " and ".join(fault.what_happened for fault in check.faults)
    despite = f", {check.conjunction} {troubles}" if troubles else ""
    return Verdict(check.name, game_id, True, f"It {achieved}{despite}.")
