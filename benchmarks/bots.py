"""Search, training and tournaments of built-in bots, each against the last release."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from random import Random
from subprocess import PIPE
from typing import Any, Final, NamedTuple
from unittest.mock import Mock, patch

from benchmarks import bot_workloads, release
from benchmarks.commands import CARDHALL, cpu_seconds_of
from cardhall.bots import Search, Turn
from cardhall.bots.playouts import Playouts
from cardhall.engine import GAME_IDS

DEALS: Final = 1000
FEW_DEALS: Final = 20  # Enough to start every worker.

Rows = dict[str, tuple[float, float]]


class Tally(NamedTuple):
    done: list[Any]  # In each slice.
    seconds: float


class Worker:
    """benchmarks/bot_workloads.py, running in one build of Cardhall."""

    def __init__(self, process: "subprocess.Popen[str]") -> None:
        self._process = process

    @classmethod
    @contextmanager
    def under(cls, python: str | Path) -> Iterator["Worker"]:
        command = [str(python), "-P", bot_workloads.__file__]
        with subprocess.Popen(command, stdin=PIPE, stdout=PIPE, text=True) as process:
            yield cls(process)

    def slice_of(self, game_id: str, work: str) -> tuple[Any, float]:
        assert self._process.stdout is not None
        print(game_id, work, file=self._process.stdin, flush=True)
        done, seconds = json.loads(self._process.stdout.readline())
        return done, seconds


def measure() -> Rows:
    rows: Rows = {}
    with Worker.under(sys.executable) as ours, Worker.under(release.python()) as theirs:
        for game_id in GAME_IDS:
            rows |= playouts(game_id, ours, theirs)
        for game_id in GAME_IDS:
            rows |= decisions(game_id, ours, theirs)
    for game_id in GAME_IDS:
        rows |= matches(game_id)
    return rows


def playouts(game_id: str, ours: Worker, theirs: Worker) -> Rows:
    """Both search the same turns with the same seeds, and so make the same playouts."""
    today, released = _in_turns(game_id, (ours, "search"), (theirs, "search"))
    if today.done != released.done:
        sys.exit(f"In {game_id}, search no longer chooses as the release does.")
    count = _playouts_in(bot_workloads.open_turns(game_id))
    return {f"playouts, {game_id}": (count / today.seconds, count / released.seconds)}


def decisions(game_id: str, ours: Worker, theirs: Worker) -> Rows:
    envs = "batch_env", "skip_forced", "gym_env"
    tallies = _in_turns(game_id, *[(ours, env) for env in envs], (theirs, "env"))
    *today, released = [sum(tally.done) / tally.seconds for tally in tallies]
    return {
        f"decisions by {env}, {game_id}": (rate, released)
        for env, rate in zip(envs, today, strict=True)
    }


def matches(game_id: str, deals: int = DEALS) -> Rows:
    """By the CPU time of the command and its workers. Start-up is what a few deals take."""
    luckless = _tournament(CARDHALL, game_id, deals, "--no-luck")  # The release measures none.
    (ours, our_start), (theirs, their_start) = (
        (_tournament(program, game_id, deals), _tournament(program, game_id, FEW_DEALS))
        for program in (CARDHALL, release.cardhall())
    )
    count = 2 * deals
    extra = count - 2 * FEW_DEALS
    released = extra / (theirs - their_start)
    return {
        f"matches, {game_id}": (extra / (ours - our_start), released),
        f"matches without luck, {game_id}": (extra / (luckless - our_start), released),
        f"matches with start-up, {game_id}": (count / ours, count / theirs),
    }


def _tournament(program: str | Path, game_id: str, deals: int, *more: str) -> float:
    flags = f"--game={game_id}", "--bots=greedy,random", f"--deals={deals}", "--seed=bench"
    with tempfile.TemporaryDirectory() as folder:
        return cpu_seconds_of(program, "tournament", *flags, *more, f"--db={folder}/bench.db")


def _in_turns(game_id: str, *sides: tuple[Worker, str]) -> list[Tally]:
    laps = [
        [worker.slice_of(game_id, work) for worker, work in sides]
        for _ in range(bot_workloads.SLICES)
    ]
    return [
        Tally([done for done, _ in slices], sum(seconds for _, seconds in slices))
        for slices in zip(*laps, strict=True)
    ]


def _playouts_in(turns: list[Turn]) -> int:
    spies: list[Mock] = []

    def spied(turn: Turn, random: Random) -> Mock:
        spies.append(Mock(wraps=Playouts(turn, random)))
        return spies[-1]

    with patch("cardhall.bots.search.Playouts", spied):
        for turn in turns:
            Search()(turn)
    return sum(spy.lead_after.call_count for spy in spies)
