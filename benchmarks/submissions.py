"""What a contest of handed-in bots costs, and whether its clock is fair. Linux only.

Run from the checkout: python -m benchmarks.submissions [overhead busy]
docs/performance.md has the figures.
"""

import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from benchmarks.commands import CARDHALL

STUDENTS = 30
THINKER = """#!/usr/bin/python3
import sys, time
for line in sys.stdin:
    end = time.process_time() + 0.05
    while time.process_time() < end:
        pass
    print(0, flush=True)
"""


def contest(folder: Path, game: str, *flags: str) -> Any:
    command = CARDHALL, "tournament", "--game", game, "--submissions", "handed-in", "--json"
    done = subprocess.run([*command, *flags], cwd=folder, capture_output=True, check=True)
    return json.loads(done.stdout)


def children_cpu() -> float:
    """A program that is ended with its sandbox is waited for by nobody, so it is not in this."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def overhead(folder: Path) -> None:
    subprocess.run([CARDHALL, "new-bot", folder / "starter"], capture_output=True, check=True)
    (folder / "handed-in").mkdir()
    for number in range(STUDENTS):
        (folder / "handed-in" / f"student-{number}").symlink_to(folder / "starter")
    print("| Game | Matches | Cardhall's CPU a match | Wall time a match, programs included |")
    print("|---|---|---|---|")
    for game in ("five-crowns-melds", "joker-poker"):
        cpu, start = children_cpu(), time.monotonic()
        result = contest(folder, game, "--rounds", "17", "--deals", "2")
        assert not any(any(it["faults"].values()) for it in result["standings"])
        matches = result["matches"]
        cpu, wall = (children_cpu() - cpu) / matches, (time.monotonic() - start) / matches
        print(f"| {game} | {matches:,} | {1000 * cpu:.0f} ms | {1000 * wall:.0f} ms |", flush=True)


def busy(folder: Path) -> None:
    """Twins use half of their time for each move, beside two programs that never rest."""
    for name in ("castor", "pollux"):
        (folder / "handed-in" / name).mkdir(parents=True)
        (folder / "handed-in" / name / "run").write_text(THINKER)
    hogs = [subprocess.Popen(["timeout", "300", "sh", "-c", "while :; do :; done"]) for _ in "ab"]
    try:
        clock = "--move-seconds", "0.1", "--bank-seconds", "0"
        result = contest(folder, "joker-poker", *clock, "--deals", "10")
    finally:
        for hog in hogs:
            hog.terminate()
            hog.wait()
    print("| Twin | Score | Timeouts | CPU a move |\n|---|---|---|---|")
    for it in result["standings"]:
        timeouts, cpu = it["faults"]["timeouts"], 1000 * it["cpu_seconds_a_move"]
        print(f"| {it['name']} | {it['score']:.0%} | {timeouts} | {cpu:.1f} ms |")


if __name__ == "__main__":
    groups = {"overhead": overhead, "busy": busy}
    for name in sys.argv[1:] or groups:
        with tempfile.TemporaryDirectory() as scratch:
            groups[name](Path(scratch))
