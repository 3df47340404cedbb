"""The checks, and running one."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Final

from cardhall.cli._conformance import traps
from cardhall.cli._conformance.program import last_lines
from cardhall.cli._conformance.stage import Stage, Trap
from cardhall.cli._conformance.trials import Failed, Terms, Trial

_MOST_TRIES: Final = 5


@dataclass(frozen=True)
class Check:
    name: str
    play: Callable[[Trial], Awaitable[str]] = Trial.match
    traps: Sequence[Trap] = ()
    from_the_future: bool = False


GAMES: Final = Check("games")
CHECKS: Final = (
    GAMES,
    Check("many-matches", Trial.tournament),
    Check("dropped-stream", traps=[traps.CUT_STREAM, traps.ENDED_STREAM]),
    Check("lost-acknowledgement", traps=[traps.LOST_ACKNOWLEDGEMENT, traps.LOST_MOVE]),
    Check("restart", traps=[traps.RESTART]),
    Check("tournament-restart", Trial.tournament, [traps.RESTART]),
    Check("late-move", Trial.timed_match, [traps.LATE_MOVE]),
    Check("unknown-fields", from_the_future=True),
)


@dataclass(frozen=True)
class Verdict:
    check: str
    game: str
    passed: bool
    reason: str
    output: list[str] = field(default_factory=list)  # The bot's last lines, if it failed.


async def run_check(check: Check, game_id: str, terms: Terms) -> Verdict:
    for attempt in range(_MOST_TRIES):
        with TemporaryDirectory(prefix="cardhall-") as folder:
            if verdict := await _try(check, game_id, terms, f"try {attempt}", Path(folder)):
                return verdict
    reason = f"In {_MOST_TRIES} matches it made too few moves for this to be checked."
    return Verdict(check.name, game_id, False, reason)


async def _try(check: Check, game_id: str, terms: Terms, seed: str, folder: Path) -> Verdict | None:
    """None if play was over before every trap had sprung."""
    output = folder / "output.txt"
    async with Stage(folder / "cardhall.db", check.traps, check.from_the_future) as stage:
        game = next(game for game in await stage.client.list_games() if game.id == game_id)
        try:
            achieved = await check.play(Trial(stage, terms, game, seed, output))
        except Failed as failure:
            opening = f"After {stage.last_trap.what_happened}, it" if stage.last_trap else "It"
            return Verdict(check.name, game_id, False, f"{opening} {failure}.", last_lines(output))
    if stage.traps_left:
        return None
    troubles = " and ".join(trap.what_happened for trap in check.traps)
    despite = f", though {troubles}" if troubles else ""
    return Verdict(check.name, game_id, True, f"It {achieved}{despite}.")
