"""Verifying, moving and studying logs, against `json.loads` of the same lines. Linux only."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.commands import CARDHALL, cpu_seconds_of
from benchmarks.server import cpu_seconds, on_cores
from tests.support.servers import ServerProcess

MATCHES = 2000

_CORES = os.cpu_count() or 1
_JSON_LOADS = """
import json, sys
for line in open(sys.argv[1]):
    json.loads(line)
"""
_READ_DECISIONS = """
import sys
from cardhall.match.log import read_decisions
for decision in read_decisions(sys.argv[1]):
    pass
"""


def costs(folder: Path, matches: int = MATCHES) -> dict[str, tuple[float, float]]:
    """CPU seconds on one core, start-up included. An export or import counts its server's too."""
    db, logs = _played(folder, matches), folder / "logs.jsonl"
    with on_cores([0]), ServerProcess(db) as server:

        def export(format: str, output: Path = folder / "table") -> float:
            before = cpu_seconds(server.process.pid)
            flags = "--server", server.address, "--format", format, "-o", output
            client = cpu_seconds_of(CARDHALL, "export", *flags)
            return client + cpu_seconds(server.process.pid) - before

        ours = {
            "logs: matches-csv": export("matches-csv"),
            "logs: export": export("jsonl", logs),
            "logs: verify": cpu_seconds_of(CARDHALL, "verify", logs),
            "logs: read_decisions": cpu_seconds_of(sys.executable, "-c", _READ_DECISIONS, logs),
            "logs: moves-csv": export("moves-csv"),
            "logs: decisions-parquet": export("decisions-parquet"),
            "logs: check": cpu_seconds_of(CARDHALL, "check", f"--db={db}"),
            "logs: import": _importing(logs),
        }
        parsing = cpu_seconds_of(sys.executable, "-c", _JSON_LOADS, logs)
    return {name: (seconds, parsing) for name, seconds in ours.items()}


def _importing(logs: Path) -> float:
    with tempfile.TemporaryDirectory() as folder:
        db = Path(folder, "empty.db")
        with ServerProcess(
            db, "--limit", f"import_bytes={2**30}", "--limit", f"message_bytes={2**26}"
        ) as server:
            before = cpu_seconds(server.process.pid)
            client = cpu_seconds_of(
                CARDHALL, "import", logs, f"--server={server.address}", f"--db={db}"
            )
            return client + cpu_seconds(server.process.pid) - before


def on_every_core(folder: Path, matches: int = MATCHES) -> dict[str, tuple[float, float]]:
    """Seconds by the wall clock, with every core and with one."""
    db, logs = _played(folder, matches), folder / "logs.jsonl"

    def seconds(*command: str | Path) -> float:
        began = time.perf_counter()
        subprocess.run([CARDHALL, *command], check=True, capture_output=True)
        return time.perf_counter() - began

    def export_and_verify(cores: int) -> tuple[float, float]:
        with on_cores(range(cores)), ServerProcess(db) as server:
            return seconds("export", "--server", server.address, "-o", logs), seconds(
                "verify", logs
            )

    exporting, verifying = zip(export_and_verify(_CORES), export_and_verify(1), strict=True)
    return {
        "every core against one: export": exporting,
        "every core against one: verify": verifying,
    }


def _played(folder: Path, matches: int) -> Path:
    """A database of two-seat Junipoak, greedy against random."""
    db = folder / "logs.db"
    if not db.exists():
        flags = "--game=junipoak", "--bots=greedy,random", f"--deals={matches // 2}", "--seed=bench"
        command = [CARDHALL, "tournament", *flags, f"--db={db}"]
        subprocess.run(command, check=True, capture_output=True, cwd=folder)
    return db
